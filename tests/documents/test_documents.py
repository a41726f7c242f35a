import gzip
import io
import re
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.documents import sources
from debate.documents.formats import office
from debate.documents.passages import MAX_PASSAGE_TOKENS, excerpts_of, split_passages
from debate.documents.read import read_plain
from debate.documents.sources import read_sources
from debate.errors import InputError
from debate.records import Source
from debate.text.sentences import estimate_tokens
from debate.text.terms import find_quote
from tests.support.pdfs import PICTURE, pdf, text_at

PARAGRAPH = "The lease on the office ends in spring, and the landlord wants a long renewal. " * 3


def read(folder: Path, name: str, raw: bytes, notices: list[str] | None = None) -> Source:
    (folder / name).write_bytes(raw)
    return read_sources([str(folder / name)], notice=pytest.fail if notices is None else notices.append)[0]


def archive(path: str, size: int = 1) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr(path, b" " * size)
    return file.getvalue()


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp932", "\r")])
def test_text_is_placed_by_line(tmp_path: Path, encoding: str, newline: str) -> None:
    text = f"# これは見出し\n\n{PARAGRAPH}\n\n\n## Costs\n\n{PARAGRAPH}\n".replace("\n", newline)
    source = read(tmp_path, "memo.md", text.encode(encoding))
    assert [(each.place, each.text[:8]) for each in source.passages] == [
        ("line 1-3", "# これは見出し"),
        ("line 6-8", "## Costs"),
    ]


def test_colour_codes_are_dropped(tmp_path: Path) -> None:
    assert read(tmp_path, "log.txt", b"\x1b[32mRent fell.\x1b[0m").passages[0].text == "Rent fell."


def test_names_are_unique_and_repeats_are_read_once(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    paths = [tmp_path / folder / "memo.txt" for folder in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.write_text(f"From {path.parent.name}.")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Piped.")))
    notices: list[str] = []
    sources = read_sources([*map(str, paths), "-", "-"], notice=notices.append)
    assert [source.name for source in sources] == ["memo.txt", "memo.txt (2)", "stdin"]
    assert len(notices) == 1


def test_a_docx_gives_tables_and_tracked_insertions(tmp_path: Path) -> None:
    document = docx.Document()
    paragraph = document.add_paragraph("Rent is ")._p
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>low</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>high.</w:t></w:r></w:ins>"))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Attrition", "12%"), strict=True):
        cell.text = text
    document.save(file := io.BytesIO())
    passages = excerpts_of(read(tmp_path, "a.docx", file.getvalue()))
    assert [(each.place, each.text) for each in passages] == [("¶ 1", "Rent is high."), ("¶ 2", "Attrition | 12%")]


def word_file(*runs: tuple[str, dict]) -> bytes:
    document = docx.Document()
    document.styles.add_style("Secret", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    paragraph = document.add_paragraph()
    for text, look in runs:
        run = paragraph.add_run(text, look.pop("style", None))
        for name, value in look.items():
            setattr(run.font, name, value)
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_struck_and_hidden_word_text_is_left_out_with_a_notice(tmp_path: Path) -> None:
    raw = word_file(
        ("The fee is ", {}),
        ("$90 ", {"strike": True}),
        ("$80 ", {"double_strike": True}),
        ("$70.", {"strike": False}),
        (" Our floor is $50.", {"hidden": True}),
        (" Or $40.", {"style": "Secret"}),
    )
    notices: list[str] = []
    assert read(tmp_path, "a.docx", raw, notices).passages[0].text == "The fee is $70."
    assert "struck through or hidden" in notices[0]


@pytest.mark.parametrize("is_strict", [False, True])
def test_word_superscripts_do_not_join_a_figure(tmp_path: Path, is_strict: bool) -> None:
    raw = word_file(
        ("Staff grew to 40", {}), ("2", {"superscript": True}), (" of 10", {}), ("6", {"superscript": True})
    )
    text = read(tmp_path, "a.docx", as_strict(raw) if is_strict else raw).passages[0].text
    assert text == "Staff grew to 40² of 10⁶"
    assert not find_quote("Staff grew to 402", text)
    assert find_quote("Staff grew to 40²", text)


def as_strict(raw: bytes) -> bytes:
    usual = rb"schemas\.openxmlformats\.org/(wordprocessingml|spreadsheetml|officeDocument|drawingml)/2006/"
    with zipfile.ZipFile(io.BytesIO(raw)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(usual, rb"purl.oclc.org/ooxml/\1/", old.read(name)))
    return file.getvalue()


def test_a_strict_workbook_is_read(tmp_path: Path) -> None:
    book = openpyxl.Workbook()
    for row in (["Item", "Cost"], ["Tools", 45]):
        book.active.append(row)
    book.save(file := io.BytesIO())
    assert next(excerpts_of(read(tmp_path, "a.xlsx", as_strict(file.getvalue())))).text == "Item: Tools | Cost: 45"


def test_an_html_fragment_is_read_as_it_is_shown(tmp_path: Path) -> None:
    raw = b'<div style="color:red">Fee <s>$90</s>$70<sup>2</sup>.<span style="display: none">Floor $50.</span></div>'
    assert read(tmp_path, "m.html", raw).passages[0].text == "Fee $70²."


REFUSED = {
    "bomb.pdf": (pdf(" " * 31_000_000), "30 MB unpacked"),
    "empty.txt": (b" \n", "is empty"),
    "binary.txt": (bytes(range(256)), "binary data"),
    "photo.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(20), "a picture"),
    "memo.gz": (gzip.compress(b"Rent fell.", mtime=0), "compressed"),
    "old.doc": (b"\xd0\xcf\x11\xe0", "old .*Office"),
    "book.xlsx": (archive("xl/workbook.xml"), "damaged workbook"),
    "page.html": (b"<!DOCTYPE html><script>show()</script>", "is empty"),
    "text.pdf": (b"Not found", "not a readable .pdf"),
    "cut.pdf": (pdf(text_at(50, 700, "Rent fell."))[:200], "damaged"),
    "scan.pdf": (pdf(PICTURE), "scanned"),
    "locked.pdf": (pdf("", password="secret"), "encrypted"),
    "cut.docx": (archive("word/document.xml")[:40], "damaged"),
    "bomb.docx": (archive("word/document.xml", 1_000_001), "1 MB unpacked"),
    "long.txt": (b"a " * 1_000_001, "2,000,000 characters"),
    "huge.txt": (b"a" * 3_000_001, "3 MB"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, name: str) -> None:
    monkeypatch.setattr(office, "MAX_UNPACKED_MEGABYTES", 1)
    monkeypatch.setattr(sources, "MAX_FILE_MEGABYTES", 3)
    raw, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}") as refusal:
        read(tmp_path, name, raw)
    assert "--encoding" not in str(refusal.value)


def test_a_path_must_be_a_file(tmp_path: Path) -> None:
    for path, cause in ((tmp_path, "is a folder"), (tmp_path / "gone.md", "does not exist")):
        with pytest.raises(InputError, match=cause):
            read_sources([str(path)], notice=pytest.fail)


PARTS = [
    "Rent is high. ",
    "word ",
    "\n",
    "\n\n",
    "# ",
    "離職率は下がった。",
    "あ" * 70,
    "x" * 300,
    " " * 200,
    "「",
    "」",
]


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), max_size=40).map("".join))
def test_passages_are_short_lose_nothing_and_start_where_they_say(text: str) -> None:
    cut = split_passages(read_plain(text, "memo"), "en")
    assert "".join("".join(each.text for each in cut).split()) == "".join(text.split())
    for each in cut:
        assert 0 < estimate_tokens(each.text) <= MAX_PASSAGE_TOKENS
        lines = [text.split("\n")[int(number) - 1] for number in each.place.removeprefix("line ").split("-")]
        assert each.text.split()[0] in lines[0]
        assert each.text.split()[-1] in lines[-1]
