import re
from pathlib import Path

import pytest

from debate.errors import InputError, StoreError
from debate.report.files import require_writable, save


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Shouldn't we keep remote work?", "shouldnt-we-keep-remote-work-"),
        ("リモートワークは続けるべきか？", "リモートワークは続けるべきか-"),
        ('../../CON: <a>|"b"*\x00\n\ud800', "con-a-b-"),
        ("🙂 ?", ""),
        ("長" * 500, "長" * 24 + "-"),
        ("wonderful " * 50, "wonderful-" * 7),
    ],
    ids=range(6),
)
def test_any_topic_gives_a_safe_name(tmp_path: Path, title: str, slug: str) -> None:
    path = save("報告\n", tmp_path / "new", title=title, id="7f3a")
    assert path.parent == tmp_path / "new"
    assert re.fullmatch(rf"\d{{4}}-\d\d-\d\d-{slug}7f3a\.md", path.name)
    assert path.read_bytes() == "報告\n".encode()


def test_a_report_never_replaces_another(tmp_path: Path) -> None:
    paths = [save(text, tmp_path, title="a", id="b") for text in "xyz"]
    assert [path.read_text() for path in paths] == ["x", "y", "z"]
    assert paths[2].name.endswith("-a-b-3.md")


def test_a_file_in_the_folders_place_is_refused_with_the_fix(tmp_path: Path) -> None:
    (taken := tmp_path / "taken").touch()
    with pytest.raises(InputError, match=r"it is a file.*--out"):
        require_writable(taken)
    with pytest.raises(StoreError, match="--out"):
        save("", taken, title="a", id="b")


def test_the_check_creates_the_folder_and_leaves_it_empty(tmp_path: Path) -> None:
    require_writable(tmp_path / "a" / "b")
    assert not list((tmp_path / "a" / "b").iterdir())
