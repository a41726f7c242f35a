"""Read one document: text, Markdown, source code, HTML, email, tables, Office files and PDF."""

import io
import re
import zipfile
from dataclasses import replace
from itertools import groupby, islice
from pathlib import PurePath

from debate.documents.formats.body import DocumentBody
from debate.documents.formats.sheets import is_xls, read_csv, read_sheets
from debate.documents.grids import GridRow, read_grid
from debate.documents.limits import check_length, check_tables, too_large
from debate.documents.own_output import OWN_OUTPUT, is_own_output
from debate.documents.passages import SourceParagraph, split_passages
from debate.documents.pictures import read_picture
from debate.documents.tables import cell_lines, with_cell_lines
from debate.errors import Coded, InputError
from debate.inputs.files import OLD_OFFICE, Notice, decode, reject_unsupported
from debate.records import Passage, Scan
from debate.text import language
from debate.text.redaction import MARK, is_only_secrets, names_secret, without_secrets
from debate.text.safe import strip_invisible

BINARY_SUFFIXES = (".pdf", ".docx", ".doc", ".xlsx", ".pptx", ".ppt", ".odt")

_FORMATS = "PDF, .docx, .xlsx, .pptx or text"
_MAX_MAIL_DEPTH = 3
_HEADING = re.compile(r"#{1,6} [^\n]*|[^\n]+\n(?:={3,}|-{3,})")
_WEB_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_MAIL = re.compile(rb"(?:[\w-]+:.*\n|[ \t].*\n){0,999}?(?i:MIME-Version): ?1")
_TABLE_ROW = re.compile(r"\s*\|.*\|\s*")
_TABLE_RULE = re.compile(r"[\s|:-]+")
_PICTURE_DATA = re.compile(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+")


class LeftOutError(InputError):
    """A readable file that must not be used. `reason` completes "skipped as"."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


def read_document(
    raw: bytes, label: str, suffix: str, notice: Notice, *, named: bool = True, scans: list[Scan] | None = None
) -> tuple[Passage, ...]:
    """The passages of one file, without its secrets. Messages call it `label`, and `suffix` is in lower case.

    A report of this tool is read only if the user `named` it. A picture or scanned pages are added to `scans`.
    """
    if scans is not None and (picture := read_picture(raw, label)):
        scans.append(picture)
        return ()
    paragraphs = _read_paragraphs(raw, label, suffix, notice, scans=scans)
    check_tables(label, [each.table for each in paragraphs if each.table])
    paragraphs = [
        replace(each, text=strip_invisible(cell_lines(each.table) if each.table else each.text)) for each in paragraphs
    ]
    text = "\n".join(each.text for each in paragraphs)  # whole, because a key can span paragraphs and pages
    if not named and is_own_output(text):
        raise LeftOutError(f"{label} was {OWN_OUTPUT}.", OWN_OUTPUT)
    cleaned = without_secrets(text)
    is_bare_password = names_secret(PurePath(label).stem) and re.fullmatch(r"\s*[!-~]+\s*", text)
    if is_bare_password or (cleaned != text and is_only_secrets(cleaned)):
        raise LeftOutError(f"{label} holds only a key, token or password, which is never sent.", "a key or password")
    lines = iter(cleaned.split("\n"))
    paragraphs = [replace(each, text="\n".join(islice(lines, each.text.count("\n") + 1))) for each in paragraphs]
    sample = " ".join(each.text[:200] for each in paragraphs[:30])
    paragraphs = [
        replace(each, text="", table=with_cell_lines(each.table, each.text)) if each.table else each
        for each in paragraphs
        if each.text.strip()
    ]
    marks = sum((cell_lines(each.table) if each.table else each.text).count(MARK) for each in paragraphs)
    if cleaned != text or marks > text.count(MARK):
        notice(
            Coded(
                f"{label}: what looks like a key, token or password is replaced by {MARK}.",
                "document-secret",
                name=label,
            )
        )
    if not (passages := split_passages(paragraphs, language.detect(sample))) and not scans:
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
            paragraphs += read_grid([_markdown_row(line, number, numbered[0][0]) for number, line in numbered])
        elif kind != "":
            body = "\n".join(line.rstrip() for _, line in numbered)
            paragraphs.append(SourceParagraph(body, "line", numbered[0][0], heading=bool(_HEADING.fullmatch(body))))
    return paragraphs


def _markdown_row(line: str, number: int, first: int) -> GridRow:
    """Markdown demands a header, so above two columns it may be just the first labelled value."""
    cells = [cell.replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line.strip())[1:-1]]
    return GridRow(cells, "line", number, is_header=number == first and len(cells) > 2)


def _read_paragraphs(
    raw: bytes, label: str, suffix: str, notice: Notice, depth: int = 0, *, scans: list[Scan] | None = None
) -> list[SourceParagraph]:
    """`depth` counts the emails that the file is attached within."""
    if raw.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in raw[:1024]):
        from debate.documents.formats.pdf.read import read_pdf

        return read_pdf(raw, label, notice, scans)
    if is_xls(raw):
        return read_sheets(raw, label, notice)
    if raw.startswith(b"PK\x03\x04"):
        return _read_archive(raw, label, suffix, notice)
    if raw.startswith(OLD_OFFICE):
        raise InputError(
            f"{label} cannot be read: it is an old (.doc, .ppt, .msg) or password-protected Office file. "
            f"Save it as {_FORMATS}, with no password."
        )
    reject_unsupported(raw, label)
    if raw and suffix in BINARY_SUFFIXES:
        raise InputError(f"{label} is not a readable {suffix} file. Save it again as {_FORMATS}.")
    if raw.strip() and (suffix == ".eml" or (not suffix and _MAIL.match(raw))):
        return _read_mail(raw, label, notice, depth)
    # The default advice is --encoding, which cannot apply to several documents at once.
    text = decode(raw, source=label, fix="Save it as UTF-8 text, PDF or .docx.")
    if (
        suffix in (".html", ".htm", ".xhtml")
        or _WEB_PAGE.match(text)
        or (suffix == ".xls" and "<table" in text.lower())
    ):
        from debate.documents.formats.html import add_html

        add_html(text, body := DocumentBody(label), notice)
        return body.paragraphs
    if suffix in (".csv", ".tsv", ".xls") and (tables := read_csv(text, label)):  # some exports call text .xls
        return tables
    return read_plain(text, label)


def _read_archive(raw: bytes, label: str, suffix: str, notice: Notice) -> list[SourceParagraph]:
    from debate.documents.formats.opendocument import OpenDocumentReader
    from debate.documents.formats.powerpoint import PowerPointReader
    from debate.documents.formats.word import WordReader

    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            folders = {path.partition("/")[0] for path in archive.namelist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(f"{label} is damaged. Save or download it again.") from None
    if "xl" in folders or suffix in (".xlsx", ".xlsm"):
        return read_sheets(raw, label, notice)
    for folder, reader in (("word", WordReader), ("ppt", PowerPointReader), ("content.xml", OpenDocumentReader)):
        if folder in folders:
            return reader.read(raw, label, notice)
    kind = f"an e-book. Save it as {_FORMATS}" if "mimetype" in folders else "an archive. Unpack it first"
    raise InputError(f"{label} cannot be read: it is {kind}.")


def _read_mail(raw: bytes, label: str, notice: Notice, depth: int) -> list[SourceParagraph]:
    from debate.documents.folders import is_skipped_name
    from debate.documents.formats.mail import add_mail

    def attach(content: bytes, written: str) -> None:
        name = without_secrets(strip_invisible(written))
        try:
            if is_skipped_name(name) or names_secret(PurePath(name).stem):
                raise InputError(f"{name} is hidden, generated or possibly secret. Save it, and give that file.")
            found = _read_paragraphs(content, name, PurePath(name).suffix.lower(), notice, depth + 1)
            if not found:
                raise InputError(f"{name} holds no text.")
            if is_own_output("\n".join(cell_lines(each.table) if each.table else each.text for each in found)):
                raise InputError(f"{name} was {OWN_OUTPUT}.")
        except InputError as error:
            notice(Coded(f"{label}: an attachment is left out. {error}", "document-omission", name=label))
        else:
            body.add_attachment(found, name[-80:])

    if depth >= _MAX_MAIL_DEPTH:
        raise too_large(label, f"{_MAX_MAIL_DEPTH} emails within each other")
    add_mail(raw, body := DocumentBody(label), notice, attach)
    return body.paragraphs
