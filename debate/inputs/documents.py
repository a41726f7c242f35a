"""Read one document: text, Markdown, source code, HTML, tables, Word and PDF."""

import io
import logging
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

import regex

from debate.errors import InputError
from debate.inputs.cells import SEPARATOR, labelled_rows
from debate.inputs.files import InputFile, Notice, decode, reject_unsupported
from debate.inputs.passages import SourceParagraph, split_passages
from debate.inputs.tables import DataTable, read_delimited, read_workbook
from debate.records import Passage
from debate.text import language

# Size limits. A document's whole text is stored with the debate and indexed for every run.
MAX_UNPACKED_MEGABYTES = 30
MAX_PAGES = 1_000
MAX_CHARACTERS = 2_000_000
MAX_HTML_CHARACTERS = 5_000_000

_HEADING = re.compile(r"#{1,6} [^\n]*|[^\n]+\n(?:={3,}|-{3,})")
_WEB_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_TABLE_ROW = re.compile(r"\s*\|.*\|\s*")
_TABLE_RULE = re.compile(r"[\s|:-]+")
_PICTURE_DATA = re.compile(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+")

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_COLUMNS = 63  # the most that Word allows
_WORD_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Tracked deletions, furigana, formatting, and the second copy that Word keeps of each text box.
_WORD_SKIPPED = {f"{_W}{tag}" for tag in ("del", "moveFrom", "rt", "pPr")} | {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
}
_OTHER_ARCHIVES = {
    "ppt/presentation.xml": "a PowerPoint file. Export it as PDF",
    "mimetype": "an OpenDocument or EPUB file. Save it as .docx or PDF",
}

_JAPANESE = r"[\p{Han}\p{Hiragana}\p{Katakana}ー、。「」（），．]"
_LIST_ITEM = regex.compile(r"[•●○■□◆▪‣・※]|[-*–] |\(?\d{1,2}[.)] |[（(]\d{1,2}[)）]|[①-⑳]")
_SENTENCE_END = regex.compile(r"""[.!?:。！？]["'”’」』)）]?\Z""")
_HYPHENATED = regex.compile(r"(\p{L}+)[-‐]\Z")
# A line-end hyphen after these words is part of a compound, so it stays.
_PREFIXES = frozenset(("self", "non", "well", "full", "part", "long", "short", "high", "low", "cross", "half", "all"))
_NUMBERS = frozenset(("two", "three", "four", "five", "twenty", "thirty", "forty", "fifty", "sixty", "eighty"))
# Fonts map glyphs to ligatures, and to the radicals that look like common kanji (⼈ for 人).
_GLYPHS = regex.compile(r"[\ufb00-\ufb06\u2f00-\u2fd5]")

# A scan often carries a page number or a scanner's stamp as real text.
_STAMP_LETTERS = 30
_OCR_FIX = "Run it through OCR (such as ocrmypdf), or attach the original document."

# pypdf logs every flaw that it works around, and Python prints such logs unless they have a handler.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

_INVISIBLE = regex.compile(r"\x1b\[[\d;]*[A-Za-z]|(?![\n\t])[\p{Cc}\p{Cs}\u00ad\u200b\ufeff]")


def read_document(raw: bytes, label: str, suffix: str, notice: Notice) -> tuple[Passage, ...]:
    """The passages of one file. Messages call it `label`, and `suffix` is in lower case."""
    paragraphs = _read_paragraphs(raw, label, suffix, notice)
    paragraphs = [replace(each, text=strip_invisible(each.text)) for each in paragraphs]
    sample = " ".join(each.text[:200] for each in paragraphs[:30])
    if not (passages := split_passages(paragraphs, language.detect(sample))):
        raise InputError(f"{label} is empty: it holds no text. Check that it was saved, and is not only pictures.")
    return passages


def read_plain(text: str, name: str) -> list[SourceParagraph]:
    """The paragraphs of prose, Markdown or source code, and the rows of its Markdown tables."""
    text = _PICTURE_DATA.sub("", text)
    _check_length(name, len(text))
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


def unwrap(page: str, known: Set[str]) -> list[str]:
    """Join the lines of a PDF page into paragraphs. The words in `known` decide whether a line-end hyphen stays."""
    page = _GLYPHS.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), page)
    lines = [regex.sub(rf"(?<={_JAPANESE}) (?={_JAPANESE})", "", " ".join(line.split())) for line in page.splitlines()]
    widths = sorted(_width(line) for line in lines if line)
    full = widths[len(widths) * 4 // 5] if widths else 0
    paragraphs: list[str] = []
    for above, line in pairwise(["", *lines]):
        if line and _continues(above, line, full):
            paragraphs[-1] = _join_lines(paragraphs[-1], line, known)
        elif line:
            paragraphs.append(line)
    return paragraphs


def _read_paragraphs(raw: bytes, label: str, suffix: str, notice: Notice) -> list[SourceParagraph]:
    if raw.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in raw[:1024]):
        return _read_pdf(raw, label, notice)
    if raw.startswith(b"PK\x03\x04"):
        if suffix in (".xlsx", ".xlsm") or _is_workbook(raw):
            return _read_tables(read_workbook(InputFile(label, "xlsx", raw=raw), notice, as_shown=True), label)
        return _read_word(raw, label)
    reject_unsupported(raw, label, formats=".docx, .xlsx or PDF")
    if raw and suffix in (".pdf", ".docx", ".doc", ".xlsx", ".xls", ".pptx", ".ppt", ".odt"):
        raise InputError(f"{label} is not a readable {suffix} file. Save it again as PDF, .docx, .xlsx or .txt.")
    # The default advice is --encoding, which cannot apply to several documents at once.
    text = decode(raw, source=label, fix="Save it as UTF-8 text, PDF or .docx.")
    if suffix in (".html", ".htm", ".xhtml") or _WEB_PAGE.match(text):
        return _read_html(text, label)
    if suffix in (".csv", ".tsv"):
        _check_length(label, len(text))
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
            _check_length(name, characters := characters + len(text))
    return paragraphs


def _read_html(text: str, name: str) -> list[SourceParagraph]:
    """Numbered paragraphs, without scripts, menus and hidden elements."""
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
    for element in page.select("head, script, style, noscript, template, svg, nav, [hidden]"):
        element.extract()
    try:
        paragraphs = read_plain(converter.convert_soup(page), name)
    except RecursionError:
        raise InputError(f"{name} is nested too deeply. Print it to PDF, or save it as plain text.") from None
    return [replace(each, unit="¶", number=number) for number, each in enumerate(paragraphs, start=1)]


def strip_invisible(text: str) -> str:
    """Colour codes and control characters would reach the terminal, and lone surrogates cannot be stored."""
    spaced = regex.sub(r"[\v\f\x85\xa0\u202f]", " ", text)
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", spaced))


def too_large(name: str, limit: str) -> InputError:
    return InputError(f"{name} is too large: the limit is {limit}. Save the part that matters as a file of its own.")


def _check_length(name: str, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise too_large(name, f"{MAX_CHARACTERS:,} characters of text")


def _read_word(raw: bytes, name: str) -> list[SourceParagraph]:
    """Numbered paragraphs. Each table row counts as one."""
    import docx

    try:
        # The XML is walked directly: python-docx's own paragraphs leave out tracked insertions and content controls.
        blocks = [block for block in _word_blocks(docx.Document(_repack(raw, name)).element.body) if block.text]
    except InputError:
        raise
    except Exception:  # zipfile, zlib, lxml and python-docx each have errors of their own
        raise InputError(f"{name} is damaged, or not a plain .docx. Open it in Word and save it as .docx.") from None
    _check_length(name, sum(len(block.text) for block in blocks))
    return [replace(block, number=number) for number, block in enumerate(blocks, start=1)]


def _repack(raw: bytes, name: str) -> io.BytesIO:
    """The archive with its pictures emptied. python-docx would unpack every member whole, whatever its size."""
    repacked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(raw)) as archive, zipfile.ZipFile(repacked, "w") as copy:
        members = {member.filename: member for member in archive.infolist()}
        if not any(path.startswith("word/") for path in members):
            kinds = (kind for path, kind in _OTHER_ARCHIVES.items() if path in members)
            raise InputError(f"{name} cannot be read: it is {next(kinds, 'an archive. Unpack it first')}.")
        remaining = MAX_UNPACKED_MEGABYTES * 1_000_000
        for path, member in members.items():
            size = member.file_size if path.endswith((".xml", ".rels")) else 0
            remaining -= size
            if remaining < 0:
                raise too_large(name, f"{MAX_UNPACKED_MEGABYTES} MB unpacked, not counting pictures")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile  # Word writes no other kind, and no other can be unpacked within a bound
            with archive.open(member) as file:
                copy.writestr(path, file.read(size))
    return repacked


def _word_blocks(parent: Any) -> Iterator[SourceParagraph]:
    """Each paragraph and table row, not yet numbered."""
    for element in parent:
        if element.tag == f"{_W}p":
            is_heading = (element.style or "").startswith(("Heading", "Title"))
            yield SourceParagraph(_word_text(element).strip(), "¶", 0, is_heading)
        elif element.tag == f"{_W}tbl":
            rows = [list(_word_cells(row)) for row in _word_children(element, "tr")]
            yield from (SourceParagraph(text, "¶", 0, alone=True) for _, text in labelled_rows(rows))
        elif element.tag not in _WORD_SKIPPED:
            yield from _word_blocks(element)


def _word_cells(row: Any) -> Iterator[str]:
    for cell in _word_children(row, "tc"):
        yield from (_word_text(cell), *[""] * (min(cell.grid_span, _WORD_COLUMNS) - 1))


def _word_children(parent: Any, tag: str) -> Iterator[Any]:
    """Also those that a content control wraps."""
    for element in parent:
        yield from [element] if element.tag == f"{_W}{tag}" else _word_children(element, tag)


def _word_text(element: Any) -> str:
    if element.tag in _WORD_SKIPPED:
        return ""
    if element.tag == f"{_W}t":
        return str(element.text or "")
    inner = _WORD_CHARACTERS.get(element.tag) or "".join(_word_text(child) for child in element)
    return f"\n{inner}\n" if element.tag == f"{_W}p" else inner


def _width(line: str) -> int:
    return 2 * len(line) - len(line.encode("latin-1", "ignore"))


def _continues(above: str, line: str, full: int) -> bool:
    if not above or _LIST_ITEM.match(line):
        return False
    if _SENTENCE_END.search(above):
        return _width(above) >= 0.9 * full
    if line[0].islower() or above.endswith((",", "、", "-", "\u00ad")):
        return True
    # The rows of a table are as wide as each other, and end in numbers.
    is_row = all(regex.search(r"\d[%円人]?\Z", each) for each in (above, line))
    return _width(above) >= 0.75 * full and not is_row


def _join_lines(start: str, line: str, known: Set[str]) -> str:
    if start.endswith("\u00ad"):
        return start[:-1] + line
    if (broken := _HYPHENATED.search(start[-40:])) and (rest := regex.match(r"\p{Ll}+", line)):
        head = broken[1].lower()
        compound = f"{head}-{rest[0]}" in known or head in _PREFIXES | _NUMBERS or "-" in start[-40:-1].split(" ")[-1]
        return start + line if compound and head + rest[0] not in known else start[:-1] + line
    if regex.search(_JAPANESE, start[-1] + line[0]) or regex.search(r"\w[-–]\Z", start[-2:]):
        return start + line
    return f"{start} {line}"


def _read_pdf(raw: bytes, name: str, notice: Notice) -> list[SourceParagraph]:
    try:
        pages = _pdf_pages(raw, name)
    except InputError:
        raise
    except Exception as error:  # pypdf raises all kinds of built-in errors on damaged files
        raise InputError(f"{name} is a damaged PDF ({error}). Export or print it to PDF again.") from None
    if not any(pages):
        raise InputError(f"{name} has no readable text layer: it seems to be scanned, or blank. {_OCR_FIX}")
    if missing := [number for number, page in enumerate(pages, start=1) if page is None]:
        notice(f"{name}: no text could be read on {_page_list(missing)} of {len(pages)}, probably scanned. {_OCR_FIX}")
    known = set(regex.findall(r"\p{L}+(?:-\p{L}+)?", "\n".join(page or "" for page in pages).lower()))
    return [
        SourceParagraph(text, "p.", number)
        for number, page in enumerate(pages, start=1)
        for text in unwrap(page or "", known)
    ]


def _pdf_pages(raw: bytes, name: str) -> list[str | None]:
    """Each page's text: empty for a blank page, None for one that shows something unreadable."""
    import pypdf

    reader = pypdf.PdfReader(io.BytesIO(raw))
    if reader.is_encrypted and not reader.decrypt(""):
        raise InputError(f"{name} is encrypted. Open it with its password and save a copy without one.")
    if len(reader.pages) > MAX_PAGES:
        raise too_large(name, f"{MAX_PAGES:,} pages")
    pages: list[str | None] = []
    characters = unpacked = 0
    for page in reader.pages:
        contents = page.get_contents()
        drawing = b"" if contents is None else contents.get_data()
        unpacked += len(drawing)
        if unpacked > MAX_UNPACKED_MEGABYTES * 1_000_000:
            raise too_large(name, f"{MAX_UNPACKED_MEGABYTES} MB unpacked, not counting pictures")
        text = page.extract_text().strip()
        characters += len(text)
        _check_length(name, characters)
        pages.append(text if _is_readable(text, drawing) else None)
    return pages


def _is_readable(text: str, drawing: bytes) -> bool:
    letters = len(regex.findall(r"[\p{L}\p{N}]", text))
    if len(regex.findall(r"(?!\s)[\p{Cc}\p{Co}\ufffd]", text)) > letters // 3:
        return False  # a font that does not say which letters its glyphs are
    return letters >= _STAMP_LETTERS or not regex.search(rb"\s(?:Do|BI)\b", drawing)


def _page_list(numbers: Sequence[int]) -> str:
    label = ", ".join(map(str, numbers[:10])) + (f" and {len(numbers) - 10} more" if len(numbers) > 10 else "")
    return f"page {label}" if len(numbers) == 1 else f"pages {label}"
