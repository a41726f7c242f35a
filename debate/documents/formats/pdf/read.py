"""Read a PDF's text layer and form fields."""

import io
import logging
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

import regex
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import stream_value

from debate.documents.formats.pdf.drawing import Drawing
from debate.documents.formats.pdf.layout import Page, lift_running_lines, new_page
from debate.documents.formats.pdf.paragraphs import paragraphs_of
from debate.documents.limits import MAX_PAGES, MAX_UNPACKED_MEGABYTES, check_length, too_large
from debate.documents.passages import SourceParagraph
from debate.documents.pictures import report_unread
from debate.errors import InputError
from debate.inputs.files import Notice
from debate.inputs.progress import with_progress
from debate.records import Scan

# A scan often carries a page number or a scanner's stamp as real text.
_STAMP_LETTERS = 30

# pdfminer logs every flaw that it works around, and Python prints such logs unless they have a handler.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


def read_pdf(raw: bytes, name: str, notice: Notice, scans: list[Scan] | None = None) -> list[SourceParagraph]:
    """Pages with no text layer are added to `scans`, or else reported."""
    try:
        pages = list(_read_pages(raw, name))
    except InputError:
        raise
    except Exception as error:  # pdfminer raises all kinds of built-in errors on damaged files
        raise InputError(
            f"{name} is a damaged PDF ({str(error)[:100] or type(error).__name__}). Export or print it to PDF again."
        ) from None
    missing = tuple(number for number, page in enumerate(pages, start=1) if page is None)
    has_text = any(page and (page.pieces or page.grids) for page in pages)
    if missing and scans is not None:
        scans.append(Scan(label=name, raw=raw, pages=missing, total=len(pages)))
    elif missing or not has_text:
        report_unread(name, missing or [1], len(pages) if has_text else 0, "", notice)
    readable = [page or new_page([], [], [], 0) for page in pages]
    lift_running_lines(readable)
    return list(paragraphs_of(readable))


def _read_pages(raw: bytes, name: str) -> Iterator[Page | None]:
    """None stands for a page that shows something unreadable."""
    try:
        pages = list(islice(PDFPage.get_pages(io.BytesIO(raw)), MAX_PAGES + 1))
    except PDFEncryptionError:
        raise InputError(
            f"{name} is encrypted. Open it with its password and save a copy without one.", code="document-encrypted"
        ) from None
    if len(pages) > MAX_PAGES:
        raise too_large(name, f"{MAX_PAGES:,} pages")
    has_fields = b"/Widget" in raw or any("AcroForm" in page.doc.catalog for page in pages)  # links are slow to read
    drawing = Drawing(resources := PDFResourceManager())
    characters, room = 0, MAX_UNPACKED_MEGABYTES * 1_000_000
    for page in with_progress(pages, "Reading", "pages"):
        for stream in page.contents:
            if (room := room - _unpacked_size(stream, room)) < 0:
                raise too_large(name, f"{MAX_UNPACKED_MEGABYTES} MB unpacked, not counting pictures")
        PDFPageInterpreter(resources, drawing).process_page(page)
        fields = list(drawing.fields(page)) if has_fields else []
        text = " ".join([*(piece.text for piece in drawing.pieces), *(field[1] for field in fields)])
        check_length(name, characters := characters + len(text))
        width, height = page.mediabox[2] - page.mediabox[0], page.mediabox[3] - page.mediabox[1]
        corner = complex(height, width) if page.rotate % 180 else complex(width, height)
        is_readable = _is_readable(text, drawing.has_picture)
        yield new_page(drawing.pieces, drawing.rules, fields, corner) if is_readable else None


def _unpacked_size(reference: Any, limit: int) -> int:
    """pdfminer would unpack a stream whole, whatever its size."""
    stream = stream_value(reference)
    data = stream.rawdata or b""
    try:
        return len(zlib.decompressobj().decompress(data, limit + 1))
    except zlib.error:  # not compressed, or encrypted
        return len(data)


def _is_readable(text: str, has_picture: bool) -> bool:
    letters = len(regex.findall(r"[\p{L}\p{N}]", text))
    if len(regex.findall(r"(?!\s)[\p{Cc}\p{Co}\ufffd]", text)) > letters // 3:
        return False  # a font that does not say which letters its glyphs are
    return letters >= _STAMP_LETTERS or not has_picture
