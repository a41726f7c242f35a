"""Read one document: text, Markdown, source code, HTML, tables, Word and PDF."""

import io
import re
import unicodedata
import warnings
import zipfile
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from pathlib import PurePath

import regex

from debate.documents.formats.sheets import is_xls, read_csv, read_sheets
from debate.documents.grids import GridRow, number_paragraphs, read_grid
from debate.documents.limits import MAX_HTML_CHARACTERS, check_length, check_tables, too_large
from debate.documents.own_output import OWN_OUTPUT, is_own_output
from debate.documents.passages import SourceParagraph, split_passages
from debate.documents.tables import cell_lines, with_cell_lines
from debate.documents.word import read_word
from debate.errors import InputError
from debate.inputs.files import Notice, decode, reject_unsupported
from debate.records import Passage
from debate.text import language
from debate.text.redaction import MARK, is_only_secrets, names_secret, without_secrets
from debate.text.scripts import lowered, raised

_HEADING = re.compile(r"#{1,6} [^\n]*|[^\n]+\n(?:={3,}|-{3,})")
_WEB_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_TABLE_ROW = re.compile(r"\s*\|.*\|\s*")
_TABLE_RULE = re.compile(r"[\s|:-]+")
_PICTURE_DATA = re.compile(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+")

_INVISIBLE = regex.compile(r"\x1b\[[\d;]*[A-Za-z]|(?![\n\t])[\p{Cc}\p{Cs}\u00ad\u200b\ufeff]")


class LeftOutError(InputError):
    """A readable file that must not be used. `reason` completes "skipped as"."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


def read_document(raw: bytes, label: str, suffix: str, notice: Notice, *, named: bool = True) -> tuple[Passage, ...]:
    """The passages of one file, without its secrets. Messages call it `label`, and `suffix` is in lower case.

    A report of this tool is read only if the user `named` it.
    """
    paragraphs = _read_paragraphs(raw, label, suffix, notice)
    check_tables(label, [each.table for each in paragraphs if each.table])
    paragraphs = [
        replace(each, text=strip_invisible(cell_lines(each.table) if each.table else each.text)) for each in paragraphs
    ]
    text = "\n".join(each.text for each in paragraphs)  # whole, because a key can span paragraphs and pages
    if not named and is_own_output(text):
        raise LeftOutError(f"{label} was {OWN_OUTPUT}.", OWN_OUTPUT)
    cleaned = without_secrets(text)
    is_bare_password = names_secret(PurePath(label).stem) and re.fullmatch(r"\s*[!-~]+\s*", text)
    if is_bare_password or (cleaned != text and is_only_secrets(cleaned)):
        raise LeftOutError(f"{label} holds only a key, token or password, which is never sent.", "a key or password")
    lines = iter(cleaned.split("\n"))
    paragraphs = [replace(each, text="\n".join(islice(lines, each.text.count("\n") + 1))) for each in paragraphs]
    sample = " ".join(each.text[:200] for each in paragraphs[:30])
    paragraphs = [
        replace(each, text="", table=with_cell_lines(each.table, each.text)) if each.table else each
        for each in paragraphs
        if each.text.strip()
    ]
    marks = sum((cell_lines(each.table) if each.table else each.text).count(MARK) for each in paragraphs)
    if cleaned != text or marks > text.count(MARK):
        notice(f"{label}: what looks like a key, token or password is replaced by {MARK}.")
    if not (passages := split_passages(paragraphs, language.detect(sample))):
        raise InputError(f"{label} is empty: it holds no text. Check that it was saved, and is not only pictures.")
    return passages


def read_plain(text: str, name: str) -> list[SourceParagraph]:
    """The paragraphs of prose, Markdown or source code, and the rows of its Markdown tables."""
    text = _PICTURE_DATA.sub("", text)
    check_length(name, len(text))
    paragraphs = []
    # `splitlines` also breaks at form feeds, so its line numbers would differ from an editor's.
    lines = enumerate(re.split(r"\r\r\n|\r\n|\r|\n", text), start=1)
    for kind, group in groupby(lines, key=lambda line: line[1].strip() and _TABLE_ROW.fullmatch(line[1]) is not None):
        numbered = list(group)
        if kind and len(numbered) > 2 and _TABLE_RULE.fullmatch(numbered[1][1]):
            del numbered[1]
            paragraphs += read_grid([_markdown_row(line, number, numbered[0][0]) for number, line in numbered])
        elif kind != "":
            body = "\n".join(line.rstrip() for _, line in numbered)
            paragraphs.append(SourceParagraph(body, "line", numbered[0][0], heading=bool(_HEADING.fullmatch(body))))
    return paragraphs


def _markdown_row(line: str, number: int, first: int) -> GridRow:
    """Markdown demands a header, so above two columns it may be just the first labelled value."""
    cells = [cell.replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line.strip())[1:-1]]
    return GridRow(cells, "line", number, is_header=number == first and len(cells) > 2)


def _read_paragraphs(raw: bytes, label: str, suffix: str, notice: Notice) -> list[SourceParagraph]:
    if raw.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in raw[:1024]):
        from debate.documents.formats.pdf.read import read_pdf

        return read_pdf(raw, label, notice)
    if is_xls(raw) or (raw.startswith(b"PK\x03\x04") and (suffix in (".xlsx", ".xlsm") or _is_workbook(raw))):
        return read_sheets(raw, label, notice)
    if raw.startswith(b"PK\x03\x04"):
        return read_word(raw, label, notice)
    reject_unsupported(raw, label, formats=".docx, .xlsx or PDF")
    if raw and suffix in (".pdf", ".docx", ".doc", ".xlsx", ".pptx", ".ppt", ".odt"):
        raise InputError(f"{label} is not a readable {suffix} file. Save it again as PDF, .docx, .xlsx or .txt.")
    # The default advice is --encoding, which cannot apply to several documents at once.
    text = decode(raw, source=label, fix="Save it as UTF-8 text, PDF or .docx.")
    if suffix in (".html", ".htm", ".xhtml") or _WEB_PAGE.match(text):
        return _read_html(text, label)
    if suffix in (".csv", ".tsv", ".xls") and (tables := read_csv(text, label)):  # some exports call text .xls
        return tables
    return read_plain(text, label)


def _is_workbook(raw: bytes) -> bool:
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        return "xl/workbook.xml" in archive.namelist()
    return False


def _read_html(text: str, name: str) -> list[SourceParagraph]:
    """Numbered paragraphs, without scripts, menus, and hidden or struck text."""
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    if len(text) > MAX_HTML_CHARACTERS:
        raise too_large(name, f"{MAX_HTML_CHARACTERS:,} characters of HTML")
    converter = MarkdownConverter(
        strip=["a", "img", "b", "strong", "i", "em"],
        heading_style="atx",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    with warnings.catch_warnings(action="ignore"):  # that the text looks like XML or a file name
        page = BeautifulSoup(text, "lxml")
    for element in page.select("head, script, style, noscript, template, svg, nav, [hidden], s, del, strike"):
        element.extract()
    for element in page.find_all(style=_HIDING_STYLE):
        element.extract()
    for element in page.select("sup, sub"):
        element.replace_with((raised if element.name == "sup" else lowered)(element.get_text()))
    try:
        paragraphs = read_plain(converter.convert_soup(page), name)
    except RecursionError:
        raise InputError(f"{name} is nested too deeply. Print it to PDF, or save it as plain text.") from None
    return number_paragraphs(paragraphs)


def strip_invisible(text: str) -> str:
    """Colour codes and control characters would reach the terminal, and lone surrogates cannot be stored."""
    spaced = regex.sub(r"[\v\f\x85\xa0\u202f]", " ", text)
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", spaced))
