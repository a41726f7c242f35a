"""What must not reach a model: ignored files, secrets, and this tool's own reports."""

import io
import json
import re
from email.message import EmailMessage
from pathlib import Path

import docx
import openpyxl
import pytest

from debate.documents import sources
from debate.documents.sources import read_sources, read_uploads
from debate.errors import InputError
from debate.text.redaction import MARK

RANDOM = "q7Zk2LmX9vBt4NcR8wYp3HdF6sJg1AeU"
KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", RANDOM * 2, "", RANDOM, "-----END PRIVATE KEY-----"])
COMPATIBILITY = Path(__file__).parents[1] / "compatibility"


@pytest.fixture(autouse=True)
def _no_git(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "PATH"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)


def write(folder, *documents):
    """A document is a name, or a name and its content."""
    for each in documents:
        name, content = (each, f"The text of {each}.") if isinstance(each, str) else each
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def names(*places, notices=None):
    found = read_sources(list(map(str, places)), notice=([] if notices is None else notices).append)
    return {source.name for source in found}


def test_a_folder_leaves_out_what_git_ignores(tmp_path):
    write(tmp_path / "user", (".gitconfig", "[core]\nexcludesFile = ~/excludes"), ("excludes", "*.bak"))
    repo = write(
        tmp_path / "repo",
        (".git/info/exclude", "mine.md"),
        (".gitignore", "\ufeffprivate/\r\n*.log\r\n!keep.log\r\n/top.md\r\n給与*\r\n!private/a.md"),
        ("docs/.gitignore", "draft.md\n!b.log"),
        ("lib/.git", "gitdir: ../.git/modules/lib"),
        (".git/modules/lib/info/exclude", "local.md"),
        *("private/a.md", "a.log", "top.md", "mine.md", "a.bak", "給与.csv", "lib/local.md"),
        *("docs/draft.md", "docs/a.log", "docs/mine.md"),
        *("keep.log", "draft.md", "docs/b.log", "docs/top.md", "lib/a.md"),
    )
    write(tmp_path, (".gitignore", "*.md"))  # above the repository
    notices = []

    assert names(repo, notices=notices) == {"keep.log", "draft.md", "docs/b.log", "docs/top.md", "lib/a.md"}
    assert "ignored by git: private, a.bak" in " ".join(notices)
    assert names(repo / "docs") == {"b.log", "top.md"}
    assert names(repo / "a.log") == {"a.log"}


def test_the_global_excludes_may_depend_on_the_repository(tmp_path):
    config = '[includeIf "gitdir:work/"]\npath = work.inc'
    write(tmp_path / "user", (".gitconfig", config), ("work.inc", "[core]\nexcludesFile=~/x"), ("x", "a.md"))

    assert names(write(tmp_path / "work/app", ".git/HEAD", "a.md", "b.md")) == {"b.md"}
    assert names(write(tmp_path / "play/app", ".git/HEAD", "a.md", "b.md")) == {"a.md", "b.md"}


@pytest.mark.parametrize("rule", ["private/", "*"])
def test_a_named_folder_is_read_although_it_is_ignored(tmp_path, rule):
    write(tmp_path, (".gitignore", f"{rule}\n*.log"), "private/a.md", "private/a.log")

    assert names(tmp_path / "private") == {"a.md"}


def test_a_folder_with_nothing_left_says_why(tmp_path):
    with pytest.raises(InputError, match=r"ignored by git: a\.md.*Name a file"):
        names(write(tmp_path, (".gitignore", "*.md"), "a.md"))


def test_what_is_left_out_does_not_count_towards_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FOLDER_FILES", 1)
    report = (COMPATIBILITY.parents[1] / "reports/example.md").read_bytes()
    write(tmp_path, (".gitignore", "*.log"), "a.log", "memo.md", ("deploy_key", KEY), ("old.md", report))

    assert names(tmp_path) == {"memo.md"}
    with pytest.raises(InputError, match="1 files"):
        names(write(tmp_path, "more.md"))


def test_a_key_file_is_left_out_or_refused(tmp_path):
    account = json.dumps({"type": "service_account", "private_key": KEY})
    write(tmp_path, "memo.md", ("deploy", KEY), ("a.json", account), ("db_password.txt", "swordfish\n"))
    notices = []

    assert names(tmp_path) == names(tmp_path / "deploy", tmp_path / "memo.md", notices=notices) == {"memo.md"}
    assert "deploy holds only a key" in notices[0]
    with pytest.raises(InputError, match="deploy holds only a key"):
        names(tmp_path / "deploy")


def test_a_secret_is_removed_from_every_format(workbook):
    text, word, document = f"Rent is 40.\n\n{KEY}\n\nThe end.", io.BytesIO(), docx.Document()
    for line in text.split("\n"):
        document.add_paragraph(line)
    document.save(word)
    files = {
        "a.txt": text.encode("utf-16"),
        "a.docx": word.getvalue(),
        "a.html": f"<pre>{text}</pre>".encode(),
        "a.xlsx": workbook(Plan=[["Item", "Value"], ["Rent", 40], ["API key", RANDOM]]),
        "a.csv": f"Item,Cost,Password\nRent,40,{RANDOM}\n".encode(),
    }
    for name, raw in files.items():
        notices = []
        stored = read_uploads([(name, raw)], notice=notices.append)[0].model_dump_json()

        assert MARK in stored and "Rent" in stored and RANDOM not in stored + notices[0]
        assert notices[0].startswith(name)


def test_the_lines_after_a_key_keep_their_numbers():
    (source,) = read_uploads([("a.txt", f"{KEY}\n\nThe end.".encode())], notice=lambda _: None)

    assert source.passages[-1].place.endswith("7")


def test_reports_and_exports_are_read_only_when_named(tmp_path):
    files = [*COMPATIBILITY.glob("snapshots/stored/*.html"), *COMPATIBILITY.glob("snapshots/evaluation/*.*")]
    files += [*COMPATIBILITY.glob("snapshots/japanese/*.*"), COMPATIBILITY / "released/format-2/shown/finished.json"]
    for number, file in enumerate(each for each in files if each.suffix != ".txt"):
        text = re.sub("<id[^>]*>", "0a1b2c3d", file.read_text(encoding="utf-8").replace("<date>", "2026-01-02"))
        write(tmp_path, (f"{number}{file.suffix}", text))
    memo = "# Notes\n\nWe held an AI debate · 2026-01-02 · 3 seats · 2 rounds · `0a1b2c3d`."
    write(tmp_path, ("reports/memo.md", memo), ("reports/a.json", '{"format": 1, "id": "0a1b2c3d", "status": "ok"}'))

    assert names(tmp_path) == {"reports/memo.md", "reports/a.json"}
    assert names(tmp_path / "0.html") == {"0.html"}


def test_the_home_folder_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setenv("DEBATE_HOME", str(tmp_path / "home"))

    assert names(write(tmp_path, "memo.md", "home/config.yaml")) == {"memo.md"}


def test_an_attached_report_is_left_out_and_its_email_is_read(tmp_path):
    mail = EmailMessage()
    mail.set_content("Revenue was flat.")
    mail.add_attachment(
        "# Grow\n\nAI debate · 2026-01-02 · 2 rounds · English · `abcdef12`\n\nUp 87%.", filename="a.md"
    )
    notices = []

    (source,) = read_uploads([("mail.eml", bytes(mail))], notice=notices.append)

    assert [each.text for each in source.passages] == ["Revenue was flat."]
    assert "a.md was written by debate itself" in notices[0]


def test_a_key_in_a_sheets_name_is_not_in_its_places():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet in (book.active, book.create_sheet(f"sk-{RANDOM[:20]}")):
        sheet.append(["Item", "Cost"])
        sheet.append(["Rent", 900])
    book.save(file)

    (source,) = read_uploads([("a.xlsx", file.getvalue())], notice=lambda _: None)

    assert source.passages[-1].table.places == (f"sheet '{MARK}', row 2",)
