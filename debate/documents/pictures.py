"""Pictures and scanned pages: prepare them for a model that can see, and add its text to their document."""

import io
import re
import threading
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from debate.errors import Coded, InputError
from debate.inputs.files import Notice
from debate.records import Passage, Scan, Source

MARK = "transcribed"
_PICTURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP", re.DOTALL)
_LONG_SIDE = 1568  # pixels; the services shrink anything larger
_NARROWEST = 400  # pixels, after shrinking
_PDFIUM = threading.Lock()  # it is not thread-safe


def read_picture(raw: bytes, label: str) -> Scan | None:
    """None unless `raw` is a PNG, JPEG, GIF or WebP file."""
    if not _PICTURE.match(raw):
        return None
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):  # about its size or metadata
            picture = ImageOps.exif_transpose(Image.open(io.BytesIO(raw)))
            is_large = min(picture.size) > _NARROWEST
            picture.thumbnail((_LONG_SIDE, _LONG_SIDE))
            jpeg = _jpeg(picture)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"{label} is a picture that is damaged or too large. Save it again, smaller.") from None
    if is_large and min(picture.size) < _NARROWEST:
        raise InputError(f"{label} is a picture too long to stay legible for a model. Cut it into pages.")
    return Scan(label=label, raw=jpeg, pages=(0,))


def jpegs_of(scan: Scan) -> list[bytes]:
    """One for each of its pages."""
    if scan.pages == (0,):
        return [scan.raw]
    import pypdfium2

    try:
        with _PDFIUM, pypdfium2.PdfDocument(scan.raw) as document:
            document.init_forms()
            pages = (document[number - 1] for number in scan.pages)
            return [_jpeg(page.render(_LONG_SIDE / max(page.get_size())).to_pil()) for page in pages]
    except (pypdfium2.PdfiumError, ValueError) as error:
        raise InputError(f"{scan.label} is a damaged PDF ({error}). Export or print it to PDF again.") from None


def with_transcripts(source: Source, pages: Mapping[int, Sequence[Passage]]) -> tuple[Passage, ...]:
    """The passages of `source` and of its transcribed pages, in the order of the pages."""
    passages = list(source.passages)
    for number, transcript in pages.items():
        place = f"p. {number}, {MARK}" if number else MARK
        for each in transcript:
            table = each.table and each.table.model_copy(update={"places": (place,) * len(each.table.rows)})
            passages.append(each.model_copy(update={"place": place, "table": table}))
    return tuple(sorted(passages, key=lambda each: int(re.findall(r"\d+", f"{each.place} 0")[0])))


def report_unread(label: str, pages: Sequence[int], total: int, reason: str, notice: Notice) -> None:
    """A notice for some of a PDF's pages. Raises `InputError` if `total` is 0, which means that nothing was read."""
    fix = f"{reason} Run it through OCR (such as ocrmypdf), or attach the original document.".strip()
    if not total:
        what = "has no readable text layer: it seems to be scanned, or blank" if pages[0] else "is a picture"
        raise InputError(f"{label} {what}. {fix}", code="document-scanned", name=label)
    listed = ", ".join(map(str, pages[:10])) + (f" and {len(pages) - 10} more" if len(pages) > 10 else "")
    notice(
        Coded(
            f"{label}: no text could be read on page{'s' * (len(pages) > 1)} {listed} of {total}, probably scanned. "
            f"{fix}",
            "document-pages",
            name=label,
        )
    )


def _jpeg(picture: Any) -> bytes:
    """On white, and without metadata such as the place where a photo was taken."""
    from PIL import Image

    picture, plain = picture.convert("RGBA"), Image.new("RGB", picture.size, "white")
    plain.paste(picture, mask=picture)
    plain.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()
