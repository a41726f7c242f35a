"""Read an email: its headers, its text and its attachments."""

import codecs
import email
import re
from collections.abc import Callable, Iterator
from email.header import decode_header
from email.message import Message
from typing import cast

from debate.documents.formats.body import DocumentBody
from debate.documents.formats.html import add_html
from debate.documents.limits import too_large
from debate.errors import InputError
from debate.inputs.files import Notice, decode

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_MAX_PARTS = 200
# Mail programs name these charsets and write their supersets.
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949", "x-sjis": "cp932"}
_JIS_RUN = re.compile(rb"\x1b(\$[@B]|\([BJI])([^\x1b]*)")


def add_mail(raw: bytes, body: DocumentBody, notice: Notice, attach: Callable[[bytes, str], None]) -> None:
    """`attach` is given the content and the name of each attachment."""
    try:
        _add_message(email.message_from_bytes(raw.removeprefix(codecs.BOM_UTF8).lstrip()), body, notice, attach)
    except InputError:
        raise
    except RecursionError:
        raise too_large(body.name, f"{_MAX_PARTS} parts and attachments") from None
    except (ValueError, TypeError):  # from malformed parameters
        raise InputError(f"{body.name} has a damaged header. Save the message again, or print it to PDF.") from None


def _add_message(message: Message, body: DocumentBody, notice: Notice, attach: Callable[[bytes, str], None]) -> None:
    if not any(name in message for name in (*_HEADERS, "Content-Type")):
        raise InputError(f"{body.name} has no email headers. Save the message again, or name the file .txt.")
    if len(list(message.walk())) > _MAX_PARTS:
        raise too_large(body.name, f"{_MAX_PARTS} parts and attachments")
    for part, is_start in _parts(message, True):
        if is_start:
            charset = next(filter(None, part.get_charsets()), None)
            headers = [(key, value) for key in _HEADERS for value in part.get_all(key, ())]
            body.add("\n".join(f"{key}: {_header(value, body.name, charset)}" for key, value in headers))
            continue
        content, kind = cast(bytes, part.get_payload(decode=True) or b""), part.get_content_type()
        name = _header(part.get_filename(""), body.name)
        if name or (kind not in ("text/plain", "text/html") and part.get_content_maintype() != "multipart"):
            attach(content, name or kind.replace("/", "."))
        elif kind == "text/html":
            add_html(_decode(content, part.get_content_charset(), body.name), body, notice)
        else:
            text = re.sub(r"\r\r\n|\r\n?", "\n", _decode(content, part.get_content_charset(), body.name))
            if str(part.get_param("format")).lower() == "flowed":  # a space ends each line that was wrapped
                text = re.sub(r" \n(?=[^>\n])", "" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
            for paragraph in re.split(r"\n[ \t]*\n", text):
                body.add(paragraph)


def _parts(part: Message, is_message: bool) -> Iterator[tuple[Message, bool]]:
    """The parts with content. Each message, which may be a forwarded one, comes first with True for its headers."""
    if is_message:
        yield part, True
    if not part.is_multipart():
        yield part, False
        return
    inner = cast(list[Message], part.get_payload())
    if part.get_content_subtype() == "alternative":  # the richest comes last, and only HTML keeps tables
        texts = [each for each in inner if each.is_multipart() or each.get_content_subtype() in ("plain", "html")]
        inner = [each for each in texts if str(each.get_payload()).strip()][-1:]
    for each in inner:
        yield from _parts(each, part.get_content_maintype() == "message")


def _header(value: str, name: str, charset: str | None = None) -> str:
    """`charset` is for a header that was not encoded, and so names none."""
    try:
        text = ""
        for piece, own in decode_header(value):
            raw = piece.encode() if isinstance(piece, str) else piece
            text += _decode(raw, charset if own == "unknown-8bit" else own, name)
    except (email.errors.HeaderParseError, UnicodeError):
        text = str(value)
    return " ".join(text.split())


def _decode(raw: bytes, charset: str | None, name: str) -> str:
    if raw.isascii() and re.search(rb"\x1b\$[@B]|\x1b\(I", raw):
        raw, charset = _JIS_RUN.sub(_to_shift_jis, raw), "cp932"
    try:
        return decode(raw, source=name, encoding=_SUPERSETS.get(charset or "", charset or "utf-8"))
    except InputError:  # the charset is missing or wrong
        return decode(raw, source=name, fix="Save the message as PDF or text.")


def _to_shift_jis(run: re.Match[bytes]) -> bytes:
    """Python's ISO-2022-JP lacks ①, ㈱, 髙 and half-width kana, which Windows writes. Its cp932 has them."""
    if run[1].startswith(b"("):
        return bytes(byte | 0x80 if run[1] == b"(I" and byte > 0x20 else byte for byte in run[2])
    converted = bytearray()
    for row, cell in zip(run[2][::2], run[2][1::2], strict=False):
        converted.append((row + 1) // 2 + (0x70 if row < 0x5F else 0xB0))
        converted.append(cell + (0x7E if row % 2 == 0 else 0x1F if cell < 0x60 else 0x20))
    return bytes(converted)
