"""Read one document: text, Markdown, source code, HTML, tables, Word and PDF."""

import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from pathlib import PurePath

from debate.documents.cells import SEPARATOR, labelled_rows
from debate.documents.limits import MAX_HTML_CHARACTERS, check_length, too_large
from debate.documents.own_output import OWN_OUTPUT, is_own_output
from debate.documents.passages import SourceParagraph, split_passages
from debate.documents.pdf import read_pdf
from debate.documents.word import read_word
from debate.errors import InputError
from debate.inputs.files import InputFile, Notice, decode, reject_unsupported
from debate.inputs.tables import DataTable, read_delimited, read_workbook
from debate.records import Passage
from debate.text import language
from debate.text.redaction import MARK, is_only_secrets, names_secret, without_secrets
from debate.text.safe import strip_invisible
from debate.text.scripts import lowered, raised

_HEADING = re.compile(r"#{1,6} [^\n]*|[^\n]+\n(?:={3,}|-{3,})")
_WEB_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_TABLE_ROW = re.compile(r"\s*\|.*\|\s*")
_TABLE_RULE = re.compile(r"[\s|:-]+")
_PICTURE_DATA = re.compile(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+")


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
    paragraphs = [replace(each, text=strip_invisible(each.text)) for each in paragraphs]
    text = "\n".join(each.text for each in paragraphs)  # whole, because a key can span paragraphs and pages
    if not named and is_own_output(text):
        raise LeftOutError(f"{label} was {OWN_OUTPUT}.", OWN_OUTPUT)
    cleaned = without_secrets(text)
    is_bare_password = names_secret(PurePath(label).stem) and re.fullmatch(r"\s*[!-~]+\s*", text)
    if is_bare_password or (cleaned != text and is_only_secrets(cleaned)):
        raise LeftOutError(f"{label} holds only a key, token or password, which is never sent.", "a key or password")
    if cleaned != text:
        notice(f"{label}: what looks like a key, token or password is replaced by {MARK}.")
        lines = iter(cleaned.split("\n"))
        paragraphs = [replace(each, text="\n".join(islice(lines, each.text.count("\n") + 1))) for each in paragraphs]
        paragraphs = [each for each in paragraphs if each.text.strip()]
    sample = " ".join(each.text[:200] for each in paragraphs[:30])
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
            rows = labelled_rows([re.split(r"(?<!\\)\|", line.strip())[1:-1] for _, line in numbered])
            paragraphs += [SourceParagraph(row, "line", numbered[index][0], alone=True) for index, row in rows]
        elif kind != "":
            body = "\n".join(line.rstrip() for _, line in numbered)
            paragraphs.append(SourceParagraph(body, "line", numbered[0][0], heading=bool(_HEADING.fullmatch(body))))
    return paragraphs


def _read_paragraphs(raw: bytes, label: str, suffix: str, notice: Notice) -> list[SourceParagraph]:
    if raw.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in raw[:1024]):
        return read_pdf(raw, label, notice)
    if raw.startswith(b"PK\x03\x04"):
        if suffix in (".xlsx", ".xlsm") or _is_workbook(raw):
            return _read_tables(read_workbook(InputFile(label, "xlsx", raw=raw), notice, as_shown=True), label)
        return read_word(raw, label, notice)
    reject_unsupported(raw, label, formats=".docx, .xlsx or PDF")
    if raw and suffix in (".pdf", ".docx", ".doc", ".xlsx", ".xls", ".pptx", ".ppt", ".odt"):
        raise InputError(f"{label} is not a readable {suffix} file. Save it again as PDF, .docx, .xlsx or .txt.")
    # The default advice is --encoding, which cannot apply to several documents at once.
    text = decode(raw, source=label, fix="Save it as UTF-8 text, PDF or .docx.")
    if suffix in (".html", ".htm", ".xhtml") or _WEB_PAGE.match(text):
        return _read_html(text, label)
    if suffix in (".csv", ".tsv"):
        check_length(label, len(text))
        if table := read_delimited(InputFile(label, "csv", text.removesuffix("\x1a")), lambda _: True):
            return _read_tables([table], label)
    return read_plain(text, label)


def _is_workbook(raw: bytes) -> bool:
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        return "xl/workbook.xml" in archive.namelist()
    return False


def _read_tables(tables: Sequence[DataTable], name: str) -> list[SourceParagraph]:
    paragraphs, characters = [], 0
    for table in tables:
        sheet = f"{table.sheet}{SEPARATOR}" if len(tables) > 1 else ""
        for index, text in labelled_rows([row.cells for row in table.rows]):
            unit, _, number = table.rows[index].place.rpartition(" ")
            paragraphs.append(SourceParagraph(sheet + text, unit, int(number), alone=True))
            check_length(name, characters := characters + len(text))
    return paragraphs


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
    return [replace(each, unit="¶", number=number) for number, each in enumerate(paragraphs, start=1)]
