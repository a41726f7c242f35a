"""Read a PDF's text layer, and join its wrapped lines into paragraphs."""

import io
import logging
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import islice, pairwise
from typing import Any

import regex

from debate.documents.limits import MAX_PAGES, MAX_UNPACKED_MEGABYTES, check_length, too_large
from debate.documents.passages import SourceParagraph
from debate.errors import InputError
from debate.inputs.files import Notice
from debate.text.scripts import raised

_JAPANESE = r"[\p{Han}\p{Hiragana}\p{Katakana}ー、。「」（），．]"
_LIST_ITEM = regex.compile(r"[•●○■□◆▪‣・※]|[-*–] |\(?\d{1,2}[.)] |[（(]\d{1,2}[)）]|[①-⑳]")
_SENTENCE_END = regex.compile(r"""[.!?:。！？]["'”’」』)）]?\Z""")
_HYPHENATED = regex.compile(r"(\p{L}+)[-‐]\Z")
# A line-end hyphen after these words is part of a compound, so it stays.
_PREFIXES = frozenset(("self", "non", "well", "full", "part", "long", "short", "high", "low", "cross", "half", "all"))
_NUMBERS = frozenset(("two", "three", "four", "five", "twenty", "thirty", "forty", "fifty", "sixty", "eighty"))
# Fonts map glyphs to ligatures, and to the radicals that look like common kanji (⼈ for 人).
_GLYPHS = regex.compile(r"[\ufb00-\ufb06\u2f00-\u2fd5]")
# NFKC leaves the first group alone, and gives the second group's traditional Chinese forms.
_RADICALS = str.maketrans(
    "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻫⻬⻭⻮⻯⻰⻲⻳" + "⼾⾭⿈⿊",
    "母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟麦黄斉齐歯齿竜龙亀龟" + "戸青黄黒",
)
_UNKNOWN_GLYPH = regex.compile(r"\(cid:\d+\)")
_SUPERSCRIPT_SIZE, _SUPERSCRIPT_RISE = 0.85, 0.2  # of the size of the character before

# A scan often carries a page number or a scanner's stamp as real text.
_STAMP_LETTERS = 30
_OCR_FIX = "Run it through OCR (such as ocrmypdf), or attach the original document."

# pdfminer logs every flaw that it works around, and Python prints such logs unless they have a handler.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


def read_pdf(raw: bytes, name: str, notice: Notice) -> list[SourceParagraph]:
    try:
        pages = _read_pages(raw, name)
    except InputError:
        raise
    except Exception as error:  # pdfminer raises all kinds of built-in errors on damaged files
        raise InputError(
            f"{name} is a damaged PDF ({str(error)[:100] or type(error).__name__}). Export or print it to PDF again."
        ) from None
    if not any(pages):
        raise InputError(
            f"{name} has no readable text layer: it seems to be scanned, or blank. {_OCR_FIX}", code="document-scanned"
        )
    if missing := [number for number, page in enumerate(pages, start=1) if page is None]:
        notice(f"{name}: no text could be read on {_page_list(missing)} of {len(pages)}, probably scanned. {_OCR_FIX}")
    known = set(regex.findall(r"\p{L}+(?:-\p{L}+)?", "\n".join(page or "" for page in pages).lower()))
    return [
        SourceParagraph(text, "p.", number)
        for number, page in enumerate(pages, start=1)
        for text in unwrap(page or "", known)
    ]


def unwrap(page: str, known: Set[str]) -> list[str]:
    """Join the lines of a PDF page into paragraphs. The words in `known` decide whether a line-end hyphen stays."""
    page = _GLYPHS.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), page.translate(_RADICALS))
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


def _read_pages(raw: bytes, name: str) -> list[str | None]:
    """Each page's text: empty for a blank page, None for one that shows something unreadable."""
    from pdfminer.converter import PDFPageAggregator
    from pdfminer.pdfdocument import PDFEncryptionError
    from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
    from pdfminer.pdfpage import PDFPage

    try:
        pages = list(islice(PDFPage.get_pages(io.BytesIO(raw)), MAX_PAGES + 1))
    except PDFEncryptionError:
        raise InputError(
            f"{name} is encrypted. Open it with its password and save a copy without one.", code="document-encrypted"
        ) from None
    if len(pages) > MAX_PAGES:
        raise too_large(name, f"{MAX_PAGES:,} pages")
    device = PDFPageAggregator(resources := PDFResourceManager())
    texts: list[str | None] = []
    characters, room = 0, MAX_UNPACKED_MEGABYTES * 1_000_000
    for page in pages:
        for stream in page.contents:
            if (room := room - _unpacked_size(stream, room)) < 0:
                raise too_large(name, f"{MAX_UNPACKED_MEGABYTES} MB unpacked, not counting pictures")
        PDFPageInterpreter(resources, device).process_page(page)
        text, has_picture = _page_text(device.get_result())
        check_length(name, characters := characters + len(text))
        texts.append(text if _is_readable(text, has_picture) else None)
    return texts


def _unpacked_size(reference: Any, limit: int) -> int:
    """pdfminer would unpack a stream whole, whatever its size."""
    from pdfminer.pdftypes import stream_value

    stream = stream_value(reference)
    data = stream.rawdata or b""
    try:
        return len(zlib.decompressobj().decompress(data, limit + 1))
    except zlib.error:  # not compressed, or encrypted
        return len(data)


def _page_text(page: Any) -> tuple[str, bool]:
    """The lines in the order drawn, and whether there is a picture. Layout analysis would take a table by columns."""
    from pdfminer.layout import LAParams, LTChar, LTImage

    items = list(_flatten(page))
    characters = [item for item in items if isinstance(item, LTChar)]
    lines = page.group_objects(LAParams(char_margin=1000, line_overlap=0.3), characters) if characters else ()
    parts = ["".join(_line_text(line)) for line in lines]
    if sum(len(part) == 1 for part in parts) > max(10, len(parts) * 0.8):  # vertical writing
        parts = ["".join(each.get_text() for each in characters)]
    text = _UNKNOWN_GLYPH.sub("\ufffd", "\n".join(parts)).strip()
    return text, any(isinstance(item, LTImage) for item in items)


def _flatten(container: Iterable[Any]) -> Iterator[Any]:
    for item in container:
        yield from _flatten(item) if isinstance(item, Iterable) else [item]


def _line_text(line: Iterable[Any]) -> Iterator[str]:
    base = None
    for item in line:
        if not hasattr(item, "size"):  # a space that pdfminer inferred
            yield item.get_text()
        elif base and item.size < base.size * _SUPERSCRIPT_SIZE and item.y0 > base.y0 + base.size * _SUPERSCRIPT_RISE:
            yield raised(item.get_text())
        else:
            base = item
            yield item.get_text()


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


def _is_readable(text: str, has_picture: bool) -> bool:
    letters = len(regex.findall(r"[\p{L}\p{N}]", text))
    if len(regex.findall(r"(?!\s)[\p{Cc}\p{Co}\ufffd]", text)) > letters // 3:
        return False  # a font that does not say which letters its glyphs are
    return letters >= _STAMP_LETTERS or not has_picture


def _page_list(numbers: Sequence[int]) -> str:
    label = ", ".join(map(str, numbers[:10])) + (f" and {len(numbers) - 10} more" if len(numbers) > 10 else "")
    return f"page {label}" if len(numbers) == 1 else f"pages {label}"
