"""Read the user's documents: plain text, Markdown, Word and PDF."""

import io
import logging
import re
import sys
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import regex

from debate.errors import InputError
from debate.inputs.files import decode
from debate.inputs.passages import SourceParagraph, split_passages
from debate.records import Source
from debate.text import language

# How large a document may be. Its whole text is stored with the debate and indexed for every run.

FILE_MEGABYTES = 50
UNPACKED_MEGABYTES = 30
PAGES = 1_000
CHARACTERS = 2_000_000


def too_large(name: str, limit: str) -> InputError:
    return InputError(f"{name} is too large: the limit is {limit}. Save the part that matters as a file of its own.")


def check_length(name: str, characters: int) -> None:
    if characters > CHARACTERS:
        raise too_large(name, f"{CHARACTERS:,} characters of text")


# Read plain text and Markdown into paragraphs that know their line.

_HEADING = re.compile(r"#{1,6} [^\n]*|[^\n]+\n(?:={3,}|-{3,})")
_WEB_PAGE = re.compile(r"\s*<(?:!doctype html|html|\?xml)", re.IGNORECASE)
_PICTURE_DATA = re.compile(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+")
# `decode` also suggests --encoding, which cannot serve several documents at once.
_ENCODING_ADVICE = re.compile(r"(?:Save it as UTF-8, or|Add --encoding) .*")


def read_plain(raw: bytes, name: str) -> list[SourceParagraph]:
    try:
        text = decode(raw, source=name)
    except InputError as error:
        raise InputError(_ENCODING_ADVICE.sub("Save it as UTF-8 text, PDF or .docx.", str(error))) from None
    if _WEB_PAGE.match(text):
        raise InputError(f"{name} cannot be read: it is HTML or XML. Print it to PDF, or save it as plain text.")
    text = _PICTURE_DATA.sub("", text)
    check_length(name, len(text))
    return list(_plain_paragraphs(text))


def _plain_paragraphs(text: str) -> Iterator[SourceParagraph]:
    # Not `splitlines`, which also breaks at form feeds and so counts lines as no editor does.
    lines = enumerate(re.split(r"\r\r\n|\r\n|\r|\n", text), start=1)
    for filled, group in groupby(lines, key=lambda line: bool(line[1].strip())):
        if filled:
            numbered = list(group)
            body = "\n".join(line.rstrip() for _, line in numbered)
            yield SourceParagraph(body, "line", numbered[0][0], heading=bool(_HEADING.fullmatch(body)))


# Read a Word document into numbered paragraphs. A table's rows count as paragraphs.

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SIGNS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Tracked deletions, furigana, formatting, and the second copy that Word keeps of each text box.
_UNSEEN = {f"{_W}{tag}" for tag in ("del", "moveFrom", "rt", "pPr")} | {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
}
_OTHER_ARCHIVES = {
    "xl/workbook.xml": "an Excel workbook. Save the sheet as CSV or PDF",
    "ppt/presentation.xml": "a PowerPoint file. Export it as PDF",
    "mimetype": "an OpenDocument or EPUB file. Save it as .docx or PDF",
}


def read_word(raw: bytes, name: str) -> list[SourceParagraph]:
    import docx

    try:
        # The XML is walked directly: python-docx's own paragraphs leave out tracked insertions and content controls.
        blocks = [block for block in _blocks(docx.Document(_repack(raw, name)).element.body) if block[0].strip()]
    except InputError:
        raise
    except Exception:  # zipfile, zlib, lxml and python-docx each have errors of their own
        raise InputError(f"{name} is damaged, or not a plain .docx. Open it in Word and save it as .docx.") from None
    check_length(name, sum(len(text) for text, _ in blocks))
    return [
        SourceParagraph(text.strip(), "¶", number, heading) for number, (text, heading) in enumerate(blocks, start=1)
    ]


def _repack(raw: bytes, name: str) -> io.BytesIO:
    """The archive with its pictures emptied. python-docx would unpack every member whole, whatever its size."""
    repacked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(raw)) as archive, zipfile.ZipFile(repacked, "w") as copy:
        members = {member.filename: member for member in archive.infolist()}
        if not any(path.startswith("word/") for path in members):
            kinds = (kind for path, kind in _OTHER_ARCHIVES.items() if path in members)
            raise InputError(f"{name} cannot be read: it is {next(kinds, 'an archive. Unpack it first')}.")
        room = UNPACKED_MEGABYTES * 1_000_000
        for path, member in members.items():
            size = member.file_size if path.endswith((".xml", ".rels")) else 0
            room -= size
            if room < 0:
                raise too_large(name, f"{UNPACKED_MEGABYTES} MB unpacked, pictures aside")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile  # Word writes no other kind, and no other can be unpacked within a bound
            with archive.open(member) as file:
                copy.writestr(path, file.read(size))
    return repacked


def _blocks(parent: Any) -> Iterator[tuple[str, bool]]:
    """Each paragraph's or row's text, and whether it is a heading."""
    for element in parent:
        if element.tag == f"{_W}p":
            yield _text(element), (element.style or "").startswith(("Heading", "Title"))
        elif element.tag == f"{_W}tr":
            cells = [" ".join(_text(cell).split()) for cell in element if cell.tag != f"{_W}trPr"]
            yield " | ".join(cells) if any(cells) else "", False
        elif element.tag not in _UNSEEN:
            yield from _blocks(element)


def _text(element: Any) -> str:
    if element.tag in _UNSEEN:
        return ""
    if element.tag == f"{_W}t":
        return str(element.text or "")
    inner = _SIGNS.get(element.tag) or "".join(_text(child) for child in element)
    return f"\n{inner}\n" if element.tag == f"{_W}p" else inner


# Mend the line wraps and hyphenation of a printed page, of which a PDF keeps only the lines.

_WIDE = r"[\p{Han}\p{Hiragana}\p{Katakana}ー、。「」（），．]"
_ITEM = regex.compile(r"[•●○■□◆▪‣・※]|[-*–] |\(?\d{1,2}[.)] |[（(]\d{1,2}[)）]|[①-⑳]")
_STOP = regex.compile(r"""[.!?:。！？]["'”’」』)）]?\Z""")
_BROKEN = regex.compile(r"(\p{L}+)[-‐]\Z")
_PREFIXES = frozenset(("self", "non", "well", "full", "part", "long", "short", "high", "low", "cross", "half", "all"))
_NUMBERS = frozenset(("two", "three", "four", "five", "twenty", "thirty", "forty", "fifty", "sixty", "eighty"))
# Fonts map glyphs to ligatures, and to the radicals that look like common kanji (⼈ for 人).
_GLYPHS = regex.compile(r"[\ufb00-\ufb06\u2f00-\u2fd5]")


def vocabulary(text: str) -> frozenset[str]:
    """The words of a document, which show whether a hyphen at a line's end belongs to the word."""
    return frozenset(regex.findall(r"\p{L}+(?:-\p{L}+)?", text.lower()))


def unwrap(page: str, known: Set[str]) -> list[str]:
    """The paragraphs of `page`, each on one line."""
    page = _GLYPHS.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), page)
    lines = [regex.sub(rf"(?<={_WIDE}) (?={_WIDE})", "", " ".join(line.split())) for line in page.splitlines()]
    widths = sorted(_width(line) for line in lines if line)
    full = widths[len(widths) * 4 // 5] if widths else 0
    paragraphs: list[str] = []
    for above, line in pairwise(["", *lines]):
        if line and _runs_on(above, line, full):
            paragraphs[-1] = _join(paragraphs[-1], line, known)
        elif line:
            paragraphs.append(line)
    return paragraphs


def _width(line: str) -> int:
    return 2 * len(line) - len(line.encode("latin-1", "ignore"))


def _runs_on(above: str, line: str, full: int) -> bool:
    if not above or _ITEM.match(line):
        return False
    if _STOP.search(above):
        return _width(above) >= 0.9 * full
    if line[0].islower() or above.endswith((",", "、", "-", "\u00ad")):
        return True
    # The rows of a table are as wide as each other, and end in numbers.
    is_row = all(regex.search(r"\d[%円人]?\Z", each) for each in (above, line))
    return _width(above) >= 0.75 * full and not is_row


def _join(start: str, line: str, known: Set[str]) -> str:
    if start.endswith("\u00ad"):
        return start[:-1] + line
    if (broken := _BROKEN.search(start[-40:])) and (rest := regex.match(r"\p{Ll}+", line)):
        head = broken[1].lower()
        compound = f"{head}-{rest[0]}" in known or head in _PREFIXES | _NUMBERS or "-" in start[-40:-1].split(" ")[-1]
        return start + line if compound and head + rest[0] not in known else start[:-1] + line
    if regex.search(_WIDE, start[-1] + line[0]) or regex.search(r"\w[-–]\Z", start[-2:]):
        return start + line
    return f"{start} {line}"


# Read the text layer of a PDF into paragraphs that know their page.

# A scan often carries a page number or a scanner's stamp as real text.
_STAMP_LETTERS = 30
_OCR = "Run it through OCR (such as ocrmypdf), or attach the original document."

# pypdf logs every flaw that it works around, and Python prints such logs unless they have a handler.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read_pdf(raw: bytes, name: str, notice: Callable[[str], None]) -> list[SourceParagraph]:
    try:
        pages = _pages(raw, name)
    except InputError:
        raise
    except Exception as error:  # pypdf raises all kinds of built-in errors on damaged files
        raise InputError(f"{name} is a damaged PDF ({error}). Export or print it to PDF again.") from None
    if not any(pages):
        raise InputError(f"{name} has no readable text layer: it seems to be scanned, or blank. {_OCR}")
    if missing := [number for number, page in enumerate(pages, start=1) if page is None]:
        notice(f"{name}: no text could be read on {_listing(missing)} of {len(pages)}, probably scanned. {_OCR}")
    known = vocabulary("\n".join(page or "" for page in pages))
    return [
        SourceParagraph(text, "p.", number)
        for number, page in enumerate(pages, start=1)
        for text in unwrap(page or "", known)
    ]


def _pages(raw: bytes, name: str) -> list[str | None]:
    """Each page's text: empty for a blank page, None for one that shows something unreadable."""
    import pypdf

    reader = pypdf.PdfReader(io.BytesIO(raw))
    if reader.is_encrypted and not reader.decrypt(""):
        raise InputError(f"{name} is encrypted. Open it with its password and save a copy without one.")
    if len(reader.pages) > PAGES:
        raise too_large(name, f"{PAGES:,} pages")
    pages: list[str | None] = []
    characters = unpacked = 0
    for page in reader.pages:
        contents = page.get_contents()
        drawing = b"" if contents is None else contents.get_data()
        unpacked += len(drawing)
        if unpacked > UNPACKED_MEGABYTES * 1_000_000:
            raise too_large(name, f"{UNPACKED_MEGABYTES} MB unpacked, pictures aside")
        text = page.extract_text().strip()
        characters += len(text)
        check_length(name, characters)
        pages.append(text if _is_readable(text, drawing) else None)
    return pages


def _is_readable(text: str, drawing: bytes) -> bool:
    letters = len(regex.findall(r"[\p{L}\p{N}]", text))
    if len(regex.findall(r"(?!\s)[\p{Cc}\p{Co}\ufffd]", text)) > letters // 3:
        return False  # a font that does not say which letters its glyphs are
    return letters >= _STAMP_LETTERS or not regex.search(rb"\s(?:Do|BI)\b", drawing)


def _listing(numbers: Sequence[int]) -> str:
    shown = ", ".join(map(str, numbers[:10])) + (f" and {len(numbers) - 10} more" if len(numbers) > 10 else "")
    return f"page {shown}" if len(numbers) == 1 else f"pages {shown}"


# Open the user's documents, tell their kind from their content, and name them.

_UNSUPPORTED = {
    (b"\xd0\xcf\x11\xe0",): "an old (.doc, .xls) or password-protected Office file. Save it as plain .docx or PDF",
    (b"{\\rtf",): "rich text. Save it as .docx or plain text",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*"): "a picture. Turn it into text with OCR",
    (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a"): "compressed. Unpack it first",
}
_INVISIBLE = regex.compile(r"\x1b\[[\d;]*[A-Za-z]|(?![\n\t])[\p{Cc}\p{Cs}\u00ad\u200b\ufeff]")


def read_sources(paths: Sequence[str], *, notice: Callable[[str], None]) -> tuple[Source, ...]:
    """The documents at `paths` (`-` is standard input), cut into passages. `notice` hears of anything left out."""
    return _read(_opened(paths), notice)


def read_uploads(files: Iterable[tuple[str, bytes]], *, notice: Callable[[str], None]) -> tuple[Source, ...]:
    """As `read_sources`, for documents given by name and content. No file is opened."""
    return _read(((name, name, raw) for name, raw in files), notice)


def _opened(paths: Sequence[str]) -> Iterator[tuple[str, str, bytes]]:
    known: dict[str, bytes] = {}  # standard input can be read only once
    for path in paths:
        shown, name = ("standard input", "stdin") if path == "-" else (path, path)
        if path not in known:
            known[path] = _bytes(path, shown)
        yield shown, name, known[path]


def _read(files: Iterable[tuple[str, str, bytes]], notice: Callable[[str], None]) -> tuple[Source, ...]:
    """Each file is what messages call it, its name or path, and its content."""
    sources: dict[str, Source] = {}
    seen: set[bytes] = set()
    for shown, path, raw in files:
        if raw in seen:
            notice(f"{shown} repeats an earlier source, and is used once.")
            continue
        seen.add(raw)
        paragraphs = [replace(each, text=_visible(each.text)) for each in _paragraphs(raw, shown, notice)]
        sample = " ".join(each.text[:200] for each in paragraphs[:30])
        cut = split_passages(paragraphs, language.detect(sample))
        if not cut:
            raise InputError(f"{shown} is empty: it holds no text. Check that it was saved, and is not only pictures.")
        name = base = " ".join(_visible(Path(path).name).split())
        number = 1
        while name in sources:
            number += 1
            name = f"{base} ({number})"
        sources[name] = Source(name=name, passages=cut)
    return tuple(sources.values())


def _bytes(path: str, shown: str) -> bytes:
    limit = FILE_MEGABYTES * 1_000_000
    if regex.match(r"https?://", path):
        raise InputError(f"{shown} is a web address. Save the page as PDF or text, and give that file.")
    try:
        if path == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError("--source - reads standard input, but nothing is piped in. Pipe in a document.")
            raw = sys.stdin.buffer.read(limit + 1)
        else:
            file = Path(path).expanduser() if path.startswith("~/") else Path(path)
            if file.is_dir():
                raise InputError(f"{shown or '.'} is a folder. Give each file in it with its own --source.")
            with file.open("rb") as stream:
                raw = stream.read(limit + 1)
    except (FileNotFoundError, ValueError):
        raise InputError(f"{shown} does not exist. Check the path.") from None
    except OSError as error:
        raise InputError(f"Cannot read {shown}: {error.strerror}. Check the path and its permissions.") from None
    if len(raw) > limit:
        raise too_large(shown, f"{FILE_MEGABYTES} MB")
    return raw


def _paragraphs(raw: bytes, shown: str, notice: Callable[[str], None]) -> list[SourceParagraph]:
    suffix = Path(shown).suffix.lower()
    if raw.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in raw[:1024]):
        return read_pdf(raw, shown, notice)
    if raw.startswith(b"PK\x03\x04"):
        return read_word(raw, shown)
    for signatures, kind in _UNSUPPORTED.items():
        if raw.startswith(signatures):
            raise InputError(f"{shown} cannot be read: it is {kind}.")
    if raw and suffix in (".pdf", ".docx", ".doc", ".xlsx", ".xls", ".pptx", ".ppt", ".odt"):
        raise InputError(f"{shown} is not a readable {suffix} file. Save it again as PDF, .docx or .txt.")
    return read_plain(raw, shown)


def _visible(text: str) -> str:
    """Colour codes and control characters would reach the terminal, and lone surrogates cannot be stored."""
    spaced = regex.sub(r"[\v\f\x85\xa0\u202f]", " ", text)
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", spaced))
