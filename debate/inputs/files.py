"""Read a file or standard input, decode its text and identify its format."""

import codecs
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from debate.errors import InputError
from debate.text.redaction import public_address

Notice = Callable[[str], None]
Kind = Literal["text", "markdown", "csv", "json", "yaml", "xlsx"]

OLD_OFFICE = b"\xd0\xcf\x11\xe0"

_KINDS: dict[str, Kind] = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".yaml", ".yml"), "yaml"),
}
# Checked before decoding: PDF and RTF can be plain ASCII.
_SIGNATURES = {
    b"%PDF-": "a PDF. Copy its text into a .txt or .csv file",
    OLD_OFFICE: "an old (.xls, .doc) or password-protected Office file. Save it as plain .xlsx or .csv",
    b"{\\rtf": "rich text. Save it as plain text",
    b"PAR1\x15": "a Parquet file. Export it as CSV or JSON Lines",
}
# These only word the error for binary data. A text may start with the same letters, as "BMW should…" does.
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|BM|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(?:heic|avif)", re.DOTALL)
_ARCHIVES = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!", b"PK")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# Colour codes and the DOS end-of-file mark occur in text, but chardet counts them as binary data.
_TEXT_CONTROLS = re.compile(rb"\x1b(?=\[)|\x1a\Z")
_ENCODING_FIX = "Save it as UTF-8, or name its encoding with --encoding (such as cp932 or cp1252)."
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|table)", re.IGNORECASE)
_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*["{\[]|\[\s*\]\s*\Z)')
_FENCED = re.compile(r"(\s*)```(\w*)[ \t]*(?=[\r\n])(.*[\r\n])```\s*", re.DOTALL)


@dataclass(frozen=True)
class InputFile:
    name: str
    kind: Kind
    text: str = ""
    raw: bytes = b""
    """Set for workbooks only. Every other kind has `text`."""


def open_input(path: Path, *, encoding: str | None, max_megabytes: int) -> InputFile:
    """The content of `path`, or of standard input for `-`."""
    name = "standard input" if str(path) == "-" else public_address(str(path))
    raw = read_bytes(str(path), name, max_megabytes * 1_000_000 + 1, folder_fix="Name one file inside it.")
    if len(raw) > max_megabytes * 1_000_000:
        raise InputError(f"{name} is larger than {max_megabytes} MB, the limit. Split it into smaller files.")
    if raw.startswith(b"PK\x03\x04"):
        return InputFile(name, "xlsx", raw=raw)
    reject_unsupported(raw, name)
    text = decode(raw, source=name, encoding=encoding).removesuffix("\x1a")  # the end-of-file mark of DOS
    if not text.strip():
        raise InputError(f"{name} is empty. Check that it was saved or exported.")
    suffix = path.suffix.lower()
    if _MARKUP.match(text):
        raise InputError(f"{name} cannot be read: it is HTML or XML. Save it as .csv, .xlsx or plain text.")
    if suffix in (".xlsx", ".xls", ".pdf", ".docx", ".toml"):
        raise InputError(f"{name} cannot be read as {suffix}. Save it as .csv, .txt or a real .xlsx workbook.")
    kind = _KINDS.get(suffix, "text")
    if (fenced := _FENCED.fullmatch(text)) and "\n```" not in fenced[3]:  # copied from a chat
        text, kind = fenced[1] + fenced[3], _KINDS.get(f".{fenced[2]}", kind)
    return InputFile(name, _detect_kind(text, kind), text)


def ignore(_message: str) -> None:
    """The default `Notice`, which discards the message."""


def read_bytes(path: str, name: str, size: int, *, folder_fix: str) -> bytes:
    """Up to `size` bytes of `path`, or of standard input for `-`. Errors refer to the file as `name`."""
    try:
        if path == "-":
            return sys.stdin.buffer.read(size)
        file = Path(path).expanduser() if path.startswith("~/") else Path(path)
        if file.is_dir():
            raise InputError(f"{name or '.'} is a folder. {folder_fix}")
        with file.open("rb") as stream:
            return stream.read(size)
    except (FileNotFoundError, ValueError):
        raise InputError(f"{name} does not exist. Check the path.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check the path and its permissions.") from None


def reject_unsupported(raw: bytes, name: str) -> None:
    """Raise InputError for a known format that cannot be read as text."""
    for signature, description in _SIGNATURES.items():
        if raw.startswith(signature):
            raise InputError(f"{name} cannot be read: it is {description}.")


def decode(raw: bytes, *, source: str, encoding: str | None = None, fix: str = _ENCODING_FIX) -> str:
    """The text in `raw`, with line endings unchanged. A byte-order mark overrides `encoding` and is removed."""
    if not encoding or raw.startswith(_BYTE_ORDER_MARKS):
        import chardet

        encoding = chardet.detect(
            _TEXT_CONTROLS.sub(b" ", raw),
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            prefer_superset=True,
            max_bytes=len(raw) + 1,  # the first non-ASCII character may come late in the file
        )["encoding"]
    if not encoding:
        raise _binary_error(raw, source, fix)
    try:
        # Files called Shift JIS are usually in its Windows superset, which adds ① and 髙.
        windows = encoding.lower() == "windows-31j" or codecs.lookup(encoding).name == "shift_jis"
        return raw.decode("cp932" if windows else encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}, line {line}: this is not valid {encoding}. {fix}") from None
    except (LookupError, ValueError):
        raise InputError(f"--encoding {encoding} is not known. Try utf-8, utf-16, cp932 or cp1252.") from None


def _binary_error(raw: bytes, source: str, fix: str) -> InputError:
    if _PICTURE.match(raw):
        return InputError(f"{source} cannot be read: it is a picture. Turn it into text with OCR.")
    if raw.startswith(_ARCHIVES):
        return InputError(f"{source} cannot be read: it is compressed. Unpack it first.")
    return InputError(f"{source} holds binary data, not text. {fix}")


def _detect_kind(text: str, kind: Kind) -> Kind:
    """Content can override the extension: standard input has none, and any format may be saved as .txt."""
    if kind != "yaml" and _JSON.match(text):
        return "json"
    if kind == "text" and re.search(r"^ {0,3}\|? ?:?-{3,}:? ?\|", text, re.MULTILINE):
        return "markdown"
    if kind == "text" and re.search(r"^ {0,8}(?:- (?:topic|motion|question|answer)|  answer): ", text, re.MULTILINE):
        return "yaml"
    return kind


def to_transitional(xml: bytes) -> bytes:
    """A part of a Strict Open XML file with the usual namespaces, which are the only ones that its libraries know."""
    return re.sub(rb"http://purl\.oclc\.org/ooxml/(\w+)/", rb"http://schemas.openxmlformats.org/\1/2006/", xml)
