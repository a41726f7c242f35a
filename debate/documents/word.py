"""Read a Word document as its reader sees it: with tracked changes accepted, and without hidden or struck text."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from debate.documents.grids import GridRow, number_paragraphs, read_grid
from debate.documents.limits import MAX_UNPACKED_MEGABYTES, check_length, too_large
from debate.documents.passages import SourceParagraph
from debate.errors import InputError
from debate.inputs.files import Notice, to_transitional
from debate.text.scripts import lowered, raised

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_COLUMNS = 63  # the most that Word allows
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Tracked deletions, furigana, formatting, and the second copy that Word keeps of each text box.
_SKIPPED = {f"{_W}{tag}" for tag in ("del", "moveFrom", "rt", "pPr", "rPr")} | {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
}
_OTHER_ARCHIVES = {
    "ppt/presentation.xml": "a PowerPoint file. Export it as PDF",
    "mimetype": "an OpenDocument or EPUB file. Save it as .docx or PDF",
}
_OMITTING = ("strike", "dstrike", "vanish")
_MAX_STYLE_DEPTH = 20


def read_word(raw: bytes, name: str, notice: Notice) -> list[SourceParagraph]:
    """Numbered paragraphs. Each table row counts as one."""
    import docx

    try:
        # The XML is walked directly: python-docx's own paragraphs leave out tracked insertions and content controls.
        document = docx.Document(_repack(raw, name))
        reader = _Reader(document.styles.element)
        blocks = [block for block in reader.blocks(document.element.body) if block.text or block.table]
    except InputError:
        raise
    except Exception:  # zipfile, zlib, lxml and python-docx each have errors of their own
        raise InputError(f"{name} is damaged, or not a plain .docx. Open it in Word and save it as .docx.") from None
    check_length(name, sum(len(block.text) for block in blocks))
    if reader.omitted:
        notice(f"{name}: text that is struck through or hidden is left out.")
    return number_paragraphs(blocks)


class _Reader:
    def __init__(self, styles: Any) -> None:
        self.omitted = False
        self._styles = {style.get(f"{_W}styleId"): style for style in styles.iterfind(f"{_W}style")}
        self._formats: dict[str | None, dict[str, str]] = {}

    def blocks(self, parent: Any) -> Iterator[SourceParagraph]:
        """Each paragraph and table row, not yet numbered."""
        for element in parent:
            if element.tag == f"{_W}p":
                is_heading = (element.style or "").startswith(("Heading", "Title"))
                yield SourceParagraph(self._text(element).strip(), "¶", 0, is_heading)
            elif element.tag == f"{_W}tbl":
                yield from read_grid([GridRow([*self._cells(row)], "¶", 0) for row in _children(element, "tr")])
            elif element.tag not in _SKIPPED:
                yield from self.blocks(element)

    def _cells(self, row: Any) -> Iterator[str]:
        for cell in _children(row, "tc"):
            yield from (self._text(cell), *[""] * (min(cell.grid_span, _COLUMNS) - 1))

    def _text(self, element: Any, paragraph_style: str | None = None) -> str:
        if element.tag in _SKIPPED:
            return ""
        if element.tag == f"{_W}t":
            return str(element.text or "")
        style = element.style if element.tag == f"{_W}p" else paragraph_style
        inner = _CHARACTERS.get(element.tag) or "".join(self._text(child, style) for child in element)
        if element.tag != f"{_W}r":
            return f"\n{inner}\n" if element.tag == f"{_W}p" else inner
        own = _run_format(element)
        look = self._style_format(style) | self._style_format(own.get("rStyle")) | own
        if any(look.get(name, "0") not in ("0", "false", "off") for name in _OMITTING):
            self.omitted |= bool(inner.strip())
            return ""
        position = look.get("vertAlign")
        return raised(inner) if position == "superscript" else lowered(inner) if position == "subscript" else inner

    def _style_format(self, id: str | None) -> dict[str, str]:
        """With what it inherits."""
        if id not in self._formats:
            look: dict[str, str] = {}
            style = self._styles.get(id)
            for _ in range(_MAX_STYLE_DEPTH):
                if style is not None:
                    look = _run_format(style) | look
                    style = self._styles.get(style.basedOn_val)
            self._formats[id] = look
        return self._formats[id]


def _run_format(element: Any) -> dict[str, str]:
    properties = element.iterfind(f"{_W}rPr/*")
    return {each.tag.removeprefix(_W): each.get(f"{_W}val", "1") for each in properties}


def _children(parent: Any, tag: str) -> Iterator[Any]:
    """Also those that a content control wraps."""
    for element in parent:
        yield from [element] if element.tag == f"{_W}{tag}" else _children(element, tag)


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
                copy.writestr(path, to_transitional(file.read(size)))
    return repacked
