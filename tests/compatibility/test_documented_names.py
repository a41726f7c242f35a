"""Each name that the last release's manual shows is still there, or has its upgrade step in the changelog."""

from pathlib import Path

import pytest

from tests.compatibility.public_names import KINDS, as_documented
from tests.compatibility.stored_home import ReleasedHome

CHANGELOG = Path(__file__).parents[2] / "CHANGELOG.md"


@pytest.mark.parametrize("kind", KINDS)
def test_a_documented_name_is_kept_or_in_the_changelog(kind, user):
    home = ReleasedHome(2)

    present = as_documented(KINDS[kind](user.command, user.server, home.restore_history()))

    gone = [name for name in home.read("names.json")[kind] if name not in present]
    assert [name for name in gone if f"`{name}`" not in CHANGELOG.read_text(encoding="utf-8")] == []
