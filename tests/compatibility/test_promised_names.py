"""Every released public name is still there. Names may be added; `released/names` is never edited."""

import pytest

from tests.compatibility.public_names import KINDS
from tests.compatibility.stored_home import RELEASED


@pytest.mark.parametrize("kind", KINDS)
def test_no_released_name_is_gone(kind, user, ids):
    promised = (RELEASED / f"names/{kind}.txt").read_text(encoding="utf-8").splitlines()

    present = KINDS[kind](user.command, user.server, ids)

    assert [name for name in promised if name not in present] == []
