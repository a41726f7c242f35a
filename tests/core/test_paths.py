import pytest

from debate.core.paths import without_paths


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (r"Cannot use /a/b/c.db or C:\a\d.", "Cannot use c.db or d."),
        ("Cannot read '/home/o'neil/OneDrive - Acme/m.gguf'", "Cannot read 'm.gguf'"),
        ("ファイル/home/太郎/memo.txtを開けません", "ファイルmemo.txtを開けません"),
        ("--config /a/b.yaml --source docs/c.md", "--config b.yaml --source docs/c.md"),
    ],
)
def test_a_path_is_cut_to_its_last_name(message, shown):
    assert without_paths(message) == shown


@pytest.mark.parametrize("message", ["See https://x.example/a/b, and/or a/b/c.", "賛成/反対/中立", "local:org/repo"])
def test_other_slashes_stay(message):
    assert without_paths(message) == message


def test_a_home_with_a_long_name(monkeypatch, tmp_path):
    monkeypatch.setenv("DEBATE_HOME", str(folder := tmp_path / "all of my own files" / "debate"))
    assert without_paths(f"Cannot use {folder / 'history.sqlite3'}.") == "Cannot use history.sqlite3."
