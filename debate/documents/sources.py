"""Collect the user's documents from files, folders, web addresses and uploads."""

import hashlib
import mimetypes
import os
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from debate.documents.limits import MAX_CHARACTERS, check_tables, too_large
from debate.documents.read import BINARY_SUFFIXES, LeftOutError, read_document
from debate.errors import Coded, InputError
from debate.inputs.files import Notice, read_bytes
from debate.inputs.progress import with_progress
from debate.records import Passage, Scan, Source
from debate.text.redaction import public_address, without_secrets
from debate.text.safe import strip_invisible

MAX_FILE_MEGABYTES = 50
MAX_FOLDER_FILES = 200

_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_SIGN_IN = re.compile(r"/(?:log[-_]?[io]n|sign[-_]?in|sso|authorize)(?:[/.]|$)", re.IGNORECASE)
_UNREADABLE = "unreadable or empty"
_MAX_NAMED = 5  # in a notice


class _File(NamedTuple):
    label: str
    """How messages refer to it."""
    name: str
    """How citations refer to it."""
    raw: bytes
    suffix: str
    scan: Scan | None = None


class _Folder(NamedTuple):
    label: str
    path: Path


_Document = tuple[_File, tuple[Passage, ...]]


def read_sources(
    places: Sequence[str], *, notice: Notice, earlier: Sequence[Source] = (), scans: bool = False
) -> tuple[Source, ...]:
    """The documents at `places`: paths, http(s) addresses, or `-` for standard input.

    `earlier` are the documents that a debate already has. Omissions are reported to `notice`.
    With `scans`, the pictures and scanned pages of named files are kept in `Source.scan`, to be transcribed.
    """
    notices: list[str] = []  # held back, or they would be printed into a progress bar
    try:
        return _build_sources(_open_all(places, notices.append), notices.append, earlier, scans)
    finally:
        for text in notices:
            notice(text)


def read_uploads(
    files: Iterable[tuple[str, bytes]], *, notice: Notice, earlier: Sequence[Source] = (), scans: bool = False
) -> tuple[Source, ...]:
    """As `read_sources`, for documents given by name and content. Nothing is opened or fetched."""
    named = ((public_address(name), raw) for name, raw in files)
    return _build_sources(
        (_File(name, Path(name).name, raw, Path(name).suffix) for name, raw in named), notice, earlier, scans
    )


def _build_sources(
    places: Iterable[_File | _Folder], notice: Notice, earlier: Sequence[Source], scans: bool
) -> tuple[Source, ...]:
    sources = {source.name: source for source in earlier}
    for file, passages in _read_all(places, notice, scans):
        digest = hashlib.sha256(file.raw).hexdigest() if file.scan else None
        if any(each.digest == digest if each.digest else each.passages == passages for each in sources.values()):
            notice(
                Coded(
                    f"{file.label} repeats an earlier source, and is used once.", "document-repeated", name=file.label
                )
            )
            continue
        name = unused_name(" ".join(without_secrets(strip_invisible(file.name)).split()), sources.keys())
        sources[name] = Source(name=name, passages=passages, screened=True, digest=digest, scan=file.scan)
    return tuple(sources.values())[len(earlier) :]


def _read_all(places: Iterable[_File | _Folder], notice: Notice, scans: bool) -> list[_Document]:
    documents: list[_Document] = []
    keys: list[InputError] = []
    for place in with_progress(places, "Reading", "sources"):
        if isinstance(place, _Folder):
            documents += _read_folder(place, notice)
            continue
        try:
            found: list[Scan] | None = [] if scans else None
            passages = read_document(place.raw, place.label, place.suffix.lower(), notice, scans=found)
            documents.append((place._replace(scan=found[0] if found else None), passages))
        except InputError as error:
            error.code, error.facts["name"] = error.code or "document", place.name
            if not isinstance(error, LeftOutError):
                raise
            keys.append(error)
    if keys and not documents:
        raise InputError(f"{keys[0]} Give another document.", code="document-secret", name=keys[0].facts["name"])
    for key in keys:
        notice(Coded(f"{key} It is left out.", "document-secret", name=key.facts["name"]))
    return documents


def _read_folder(folder: _Folder, notice: Notice) -> list[_Document]:
    """A file that cannot be read is skipped. One that is left out on purpose does not count towards the limits."""
    from debate.documents.folders import walk_folder

    documents: list[_Document] = []
    skipped: defaultdict[str, list[str]] = defaultdict(list)
    characters = 0
    for relative in with_progress(walk_folder(folder.path, skipped), "Reading", "files"):
        label = str(folder.path / relative)
        try:
            file = _File(label, relative.as_posix(), _read_file(str(Path(label).absolute()), label), relative.suffix)
            passages = read_document(file.raw, label, file.suffix.lower(), notice, named=False)
        except InputError as error:
            skipped[error.reason if isinstance(error, LeftOutError) else _UNREADABLE].append(relative.as_posix())
        else:
            documents.append((file._replace(raw=b""), passages))
            characters += sum(len(passage.text) for passage in passages)
            check_tables(folder.label, [each.table for _, read in documents for each in read if each.table])
        if len(documents) + len(skipped.get(_UNREADABLE, ())) > MAX_FOLDER_FILES:
            raise _folder_too_large(folder.label, f"{MAX_FOLDER_FILES} files")
        if characters > MAX_CHARACTERS:
            raise _folder_too_large(folder.label, f"{MAX_CHARACTERS:,} characters of text")
    omissions = [f"skipped as {reason}: {_listed(names)}." for reason, names in skipped.items()]
    if not documents:
        causes = "".join(f" It has files {omission}" for omission in omissions)
        fix = "Name a file with --source to read it, or to see why not." if skipped else "Check the path."
        raise InputError(f"{folder.label} is a folder with no readable document.{causes} {fix}")
    for reason, omission in zip(skipped, omissions, strict=True):
        fix = " Give one with --source to see why." if reason == _UNREADABLE else ""
        notice(f"{folder.label}: {omission}{fix}")
    return documents


def unused_name(base: str, used: Collection[str]) -> str:
    names = (f"{base} ({number})" if number > 1 else base for number in range(1, len(used) + 2))
    return next(name for name in names if name not in used)


def _open_all(places: Sequence[str], notice: Notice) -> Iterator[_File | _Folder]:
    for index, place in enumerate(places):
        path = Path(place).expanduser() if place.startswith("~/") else Path(place)
        label = public_address(place)
        if place in places[:index]:  # standard input can be read only once
            notice(f"{label} repeats an earlier source, and is used once.")
        elif _ADDRESS.match(place):
            yield _download(place, label)
        elif place == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError("--source - reads standard input, but nothing is piped in. Pipe in a document.")
            yield _File("standard input", "stdin", _read_file(place, "standard input"), "")
        elif place and os.path.isdir(path):  # noqa: PTH112 (`Path.is_dir` raises for a name that is too long)
            yield _Folder(label, path)
        else:
            yield _File(label, path.name, _read_file(place, label), path.suffix)


def _read_file(path: str, label: str) -> bytes:
    limit = MAX_FILE_MEGABYTES * 1_000_000
    raw = read_bytes(path, label, limit + 1, folder_fix="Give the name of a file or a folder.")
    if len(raw) > limit:
        raise too_large(label, f"{MAX_FILE_MEGABYTES} MB")
    return raw


def _folder_too_large(label: str, limit: str) -> InputError:
    return InputError(f"{label} is too large: the limit for a folder is {limit}. Give the subfolders that matter.")


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MAX_NAMED]) + (f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else "")


def _download(address: str, label: str) -> _File:
    from anyio.from_thread import start_blocking_portal

    from debate.documents.download import download

    fix = "Check the address, or save the page and give that file."
    with start_blocking_portal() as portal:  # only an event loop can set one deadline for the whole exchange
        raw, media_type, final = portal.call(download, address, label, fix)
    host, *path = unquote(_ADDRESS.sub("", label)).strip("/").split("/")
    suffix = Path(path[-1]).suffix if path else ""
    is_page = media_type in ("text/html", "application/xhtml+xml") and re.match(rb"\W*<[!?\w]", raw)
    is_sign_in = _SIGN_IN.search(final.path) and not _SIGN_IN.search(label)
    if is_page and (is_sign_in or suffix.lower() in (*BINARY_SUFFIXES, ".xls", ".csv", ".tsv", ".eml")):
        raise InputError(
            f"{label} leads to a web page, such as one to sign in, and not to the document. "
            "Download it in a browser, and give that file."
        )
    if is_page or media_type not in ("", "text/plain", "text/html", "application/octet-stream"):
        suffix = mimetypes.guess_extension(media_type) or suffix
    return _File(label, "/".join([host, *path[-1:]])[:100], raw, suffix)
