"""Open a file or standard input, detect its type, and decode its text."""

import codecs
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from debate.errors import InputError

# Turn bytes into text: UTF-8, UTF-16, CP932 or Windows-1252, and a refusal rather than a guess.
#
# General detectors take short CP932 for Korean or Chinese. Here each candidate must look like the writing it serves.

# The UTF-32 mark begins with the UTF-16 one, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 200_000
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_KANA = re.compile("[ぁ-ゖァ-ヺ]")
_FULL_WIDTH_RUN = re.compile("[\u3000-\u9fff\uff01-\uff5e]{2,}")
_NOT_WESTERN = re.compile(
    r"[À-ÿ]{4}|[^\x00-\x7f\xa0…—–•·]{5}"  # another alphabet
    r"|[ƒ†‡ˆ‰¤¦¨¬¯¸˜]|[ÂÃ][^\x00-\x7fÀ-ÿ]|â€"  # CP932, or UTF-8 in part
    r"|[a-z][À-ÖØ-ÞŠŒŽŸ]|[A-Za-z][‚„‹›¡¢£¥§©±³¹¼-¿][a-z]"  # accents of Mac, DOS and Central European code pages
)
_FIX = "Save it as UTF-8, or name its encoding with --encoding (such as cp932 or cp1252)."


def decode(raw: bytes, *, source: str, encoding: str | None = None) -> str:
    """The text in `raw`, with its line ends as they are. A byte-order mark is dropped, and outranks `encoding`."""
    named = next((name for mark, name in _MARKS if raw.startswith(mark)), encoding)
    text = _decode_as(raw, named, source) if named else _detect(raw, source)
    if _is_binary(text):
        raise InputError(f"{source} holds binary data, not text. {_FIX}")
    return text.lstrip("\ufeff")


def _decode_as(raw: bytes, encoding: str, source: str) -> str:
    try:
        # What people call Shift JIS is Windows' superset of it, with ① and 髙.
        windows = encoding.lower() == "windows-31j" or codecs.lookup(encoding).name == "shift_jis"
        return raw.decode("cp932" if windows else encoding)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}, line {line}: this is not valid {encoding}. {_FIX}") from None
    except (LookupError, ValueError):
        raise InputError(f"--encoding {encoding} is not known. Try utf-8, utf-16, cp932 or cp1252.") from None


def _detect(raw: bytes, source: str) -> str:
    if b"\0" in raw and (text := _unmarked_utf16(raw)):
        return text
    if b"\x1b$B" in raw:  # seven-bit, so it would pass for UTF-8
        raise InputError(f"{source} seems to be in ISO-2022-JP. Save it as UTF-8, or add --encoding iso2022_jp.")
    try:
        return raw.decode("utf-8")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
    if _is_binary(raw[:_SAMPLE].decode("latin-1")):
        raise InputError(f"{source} holds binary data, not text. {_FIX}")
    if _is_mostly_utf8(raw[:_SAMPLE]):
        raise InputError(f"{source}, line {line}: this line is damaged, or not in UTF-8 like the rest. {_FIX}")
    japanese, western = _reading(raw, "cp932", _is_japanese), _reading(raw, "cp1252", _is_western)
    if japanese and western and not _KANA.search(japanese):
        raise InputError(f"{source} could be Japanese or Western text. Add --encoding cp932 or --encoding cp1252.")
    if text := japanese or western or _unmarked_utf16(raw):
        return text
    raise InputError(f"{source}, line {line}: this is not UTF-8, UTF-16, CP932 or Windows-1252 text. {_FIX}")


def _reading(raw: bytes, encoding: str, plausible: Callable[[str], bool]) -> str | None:
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError:
        return None
    # Only lines beyond ASCII tell encodings apart, and they may come late in the file.
    telling = "\n".join(line for line in text.split("\n") if not line.isascii())
    return text if plausible((telling if not encoding.startswith("utf") else text)[:_SAMPLE]) else None


def _unmarked_utf16(raw: bytes) -> str | None:
    return _reading(raw, "utf-16-le", _is_familiar) or _reading(raw, "utf-16-be", _is_familiar)


def _is_familiar(text: str) -> bool:
    """Other bytes read as UTF-16 give a jumble of ideographs, with no kana or line ends among them."""
    known = len(text.encode("cp1252", "ignore"))
    if _KANA.search(text) or "\n" in text:
        known = max(known, len(text.encode("cp932", "ignore").decode("cp932")))
    return known >= 0.8 * len(text) and not _is_binary(text)


def _is_binary(text: str) -> bool:
    sample = text[:_SAMPLE]
    return len(_CONTROL.findall(sample)) > max(2, len(sample) // 25)


def _is_mostly_utf8(raw: bytes) -> bool:
    wide = "".join(_NON_ASCII.findall(raw.decode("utf-8", "replace")))
    return wide.count("\ufffd") * 4 <= len(wide) > 0


def _is_japanese(text: str) -> bool:
    """Western text read as CP932 gives lone kanji inside Latin words; EUC and GBK give half-width kana."""
    wide = sum(map(len, _NON_ASCII.findall(text)))
    in_runs = "".join(_FULL_WIDTH_RUN.findall(text))
    if kana := len(_KANA.findall(in_runs)):
        return kana * 20 >= wide or len(in_runs) * 2 >= wide
    everyday = sum(char.encode("cp932") < b"\x98\x73" for char in in_runs)  # up to the end of JIS level 1
    return everyday >= 0.7 * wide


def _is_western(text: str) -> bool:
    return len(_NOT_WESTERN.findall(text)) * 20 <= len(_NON_ASCII.findall(text))


# Open a file or standard input, and tell what kind of content it holds.

Notice = Callable[[str], None]
Kind = Literal["text", "markdown", "csv", "json", "yaml", "xlsx"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".yaml", ".yml"), "yaml"),
}
_SIGNATURES = {
    b"%PDF-": "a PDF. Copy its text into a .txt or .csv file",
    b"\xd0\xcf\x11\xe0": "an old (.xls, .doc) or password-protected Office file. Save it as plain .xlsx or .csv",
    b"{\\rtf": "rich text. Save it as plain text",
    b"\x1f\x8b": "compressed. Unpack it first",
    b"PAR1\x15": "a Parquet file. Export it as CSV or JSON Lines",
}
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|table)", re.IGNORECASE)
_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*["{\[]|\[\s*\]\s*\Z)')
_FENCED = re.compile(r"(\s*)```(\w*)[ \t]*(?=[\r\n])(.*[\r\n])```\s*", re.DOTALL)


@dataclass(frozen=True)
class InputFile:
    name: str
    kind: Kind
    text: str = ""
    raw: bytes = b""
    """A workbook's bytes; every other kind has `text`."""


def ignore(_message: str) -> None:
    """The notice of a caller who wants none."""


def open_input(path: Path, *, encoding: str | None, max_megabytes: int) -> InputFile:
    """The content of `path`, or of standard input for `-`."""
    name = "standard input" if str(path) == "-" else str(path)
    raw = _read(path, max_megabytes * 1_000_000 + 1)
    if len(raw) > max_megabytes * 1_000_000:
        raise InputError(f"{name} is larger than {max_megabytes} MB, the limit. Split it into smaller files.")
    if raw.startswith(b"PK\x03\x04"):
        return InputFile(name, "xlsx", raw=raw)
    for signature, what in _SIGNATURES.items():
        if raw.startswith(signature):
            raise InputError(f"{name} cannot be read: it is {what}.")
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
    return InputFile(name, _by_content(text, kind), text)


def _by_content(text: str, kind: Kind) -> Kind:
    """Standard input has no extension, and people save anything as .txt."""
    if kind != "yaml" and _JSON.match(text):
        return "json"
    if kind == "text" and re.search(r"^ {0,3}\|? ?:?-{3,}:? ?\|", text, re.MULTILINE):
        return "markdown"
    if kind == "text" and re.search(r"^ {0,8}- (?:topic|motion): ", text, re.MULTILINE):
        return "yaml"
    return kind


def _read(path: Path, size: int) -> bytes:
    try:
        if str(path) == "-":
            return sys.stdin.buffer.read(size)
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name one file inside it.")
        with path.open("rb") as file:
            return file.read(size)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from None
