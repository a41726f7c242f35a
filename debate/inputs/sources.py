"""Collect the user's documents from files, folders, web addresses and uploads."""

import mimetypes
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from debate.errors import InputError
from debate.inputs.documents import read_document, strip_invisible
from debate.inputs.files import Notice, read_bytes
from debate.inputs.limits import MAX_CHARACTERS, too_large
from debate.records import Source

MAX_FILE_MEGABYTES = 50
MAX_FOLDER_FILES = 200
MAX_DOWNLOAD_MEGABYTES = 10
MAX_DOWNLOAD_SECONDS = 30
MAX_REDIRECTS = 5

_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
# In a folder: hidden files, Office's lock files, generated files, and files that usually hold keys.
_SKIPPED = (
    *(".*", "~$*", "node_modules", "__pycache__", "venv", "*.lock", "*-lock.json", "*.min.js"),
    *("*.env", "*.pem", "*.key", "id_rsa*", "id_ecdsa*", "id_ed25519*", "credentials*", "secrets.*"),
)
_MAX_NAMED = 5  # in a notice


class _File(NamedTuple):
    label: str
    """How messages refer to it."""
    name: str
    """How citations refer to it."""
    raw: bytes
    suffix: str
    folder: str = ""
    """The folder that it was found in. Such a file is skipped if it cannot be read."""


def read_sources(places: Sequence[str], *, notice: Notice, earlier: Sequence[Source] = ()) -> tuple[Source, ...]:
    """The documents at `places`: paths, http(s) addresses, or `-` for standard input.

    `earlier` are the documents that a debate already has. Omissions are reported to `notice`.
    """
    return _build_sources(_open_all(places, notice), notice, earlier)


def read_uploads(
    files: Iterable[tuple[str, bytes]], *, notice: Notice, earlier: Sequence[Source] = ()
) -> tuple[Source, ...]:
    """As `read_sources`, for documents given by name and content. Nothing is opened or fetched."""
    return _build_sources(
        (_File(name, Path(name).name, raw, Path(name).suffix) for name, raw in files), notice, earlier
    )


def _build_sources(files: Iterable[_File], notice: Notice, earlier: Sequence[Source]) -> tuple[Source, ...]:
    sources = {source.name: source for source in earlier}
    unreadable: dict[str, list[str]] = {}
    characters: dict[str, int] = {}
    for file in files:
        try:
            passages = read_document(file.raw, file.label, file.suffix.lower(), notice)
        except InputError as error:
            if not file.folder:
                error.code, error.facts["name"] = error.code or "document", file.name
                raise
            unreadable.setdefault(file.folder, []).append(file.name)
            continue
        characters[file.folder] = characters.get(file.folder, 0) + sum(len(passage.text) for passage in passages)
        if file.folder and characters[file.folder] > MAX_CHARACTERS:
            raise _folder_too_large(file.folder, f"{MAX_CHARACTERS:,} characters of text")
        if any(source.passages == passages for source in sources.values()):
            notice(f"{file.label} repeats an earlier source, and is used once.")
            continue
        name = _unused_name(" ".join(strip_invisible(file.name).split()), sources.keys())
        sources[name] = Source(name=name, passages=passages)
    for folder, names in unreadable.items():
        if folder not in characters:
            raise InputError(f"{folder} holds no readable document. Give one of its files with --source to see why.")
        notice(f"{folder}: skipped as unreadable or empty: {_listed(names)}. Give one with --source to see why.")
    return tuple(sources.values())[len(earlier) :]


def _unused_name(base: str, used: Collection[str]) -> str:
    names = (f"{base} ({number})" if number > 1 else base for number in range(1, len(used) + 2))
    return next(name for name in names if name not in used)


def _open_all(places: Sequence[str], notice: Notice) -> Iterator[_File]:
    for index, place in enumerate(places):
        path = Path(place).expanduser() if place.startswith("~/") else Path(place)
        if place in places[:index]:  # standard input can be read only once
            notice(f"{_public(place)} repeats an earlier source, and is used once.")
        elif _ADDRESS.match(place):
            yield _download(place)
        elif place == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError("--source - reads standard input, but nothing is piped in. Pipe in a document.")
            yield _File("standard input", "stdin", _read_file(place, "standard input"), "")
        elif place and os.path.isdir(path):  # noqa: PTH112 (`Path.is_dir` raises for a name that is too long)
            yield from _open_folder(path, place, notice)
        else:
            yield _File(place, path.name, _read_file(place, place), path.suffix)


def _read_file(path: str, label: str) -> bytes:
    limit = MAX_FILE_MEGABYTES * 1_000_000
    raw = read_bytes(path, label, limit + 1, folder_fix="Give the name of a file or a folder.")
    if len(raw) > limit:
        raise too_large(label, f"{MAX_FILE_MEGABYTES} MB")
    return raw


def _open_folder(folder: Path, label: str, notice: Notice) -> Iterator[_File]:
    """Links are not followed, since they may lead out of the folder."""
    paths: list[Path] = []
    skipped: list[str] = []

    def is_wanted(path: Path) -> bool:
        unwanted = path.is_symlink() or any(fnmatch(path.name.lower(), pattern) for pattern in _SKIPPED)
        if unwanted or not (path.is_file() or path.is_dir()):
            skipped.append(path.name)
            return False
        return True

    for parent, folders, files in os.walk(folder, onerror=lambda error: skipped.append(Path(error.filename).name)):
        folders[:] = [name for name in sorted(folders) if is_wanted(Path(parent, name))]
        paths += filter(is_wanted, (Path(parent, name) for name in sorted(files)))
        if len(paths) > MAX_FOLDER_FILES:
            raise _folder_too_large(label, f"{MAX_FOLDER_FILES} files")
    if not paths:
        raise InputError(f"{label} is a folder with no documents, apart from hidden files. Check the path.")
    if skipped:
        notice(f"{label}: skipped as hidden, linked, generated or possibly secret: {_listed(skipped)}.")
    for path in paths:
        try:
            raw = _read_file(str(path), str(path))
        except InputError:
            raw = b""  # reported with the files that are empty
        yield _File(str(path), path.relative_to(folder).as_posix(), raw, path.suffix, label)


def _folder_too_large(label: str, limit: str) -> InputError:
    return InputError(f"{label} is too large: the limit for a folder is {limit}. Give the subfolders that matter.")


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MAX_NAMED]) + (f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else "")


def _public(address: str) -> str:
    """Without the password and the query, which may hold a key."""
    return re.sub(r"(?<=://)[^/?#]*@|[?#].*", "", address, flags=re.DOTALL) if _ADDRESS.match(address) else address


def _download(address: str) -> _File:
    from anyio.from_thread import start_blocking_portal

    label = _public(address)
    with start_blocking_portal() as portal:  # only an event loop can set one deadline for the whole exchange
        raw, media_type = portal.call(_fetch, address, label)
    host, *path = unquote(_ADDRESS.sub("", label)).strip("/").split("/")
    suffix = Path(path[-1]).suffix if path else ""
    if media_type not in ("", "text/plain", "application/octet-stream"):
        suffix = mimetypes.guess_extension(media_type) or suffix
    return _File(label, "/".join([host, *path[-1:]])[:100], raw, suffix)


async def _fetch(address: str, label: str) -> tuple[bytes, str]:
    import anyio
    import httpx2

    fix = "Check the address, or save the page and give that file."
    raw = bytearray()
    try:
        with anyio.fail_after(MAX_DOWNLOAD_SECONDS):
            async with httpx2.AsyncClient(timeout=None) as client:
                request = client.build_request("GET", address)
                # Followed here, because the client would read each redirect's body whole, whatever its size.
                for _ in range(MAX_REDIRECTS + 1):
                    reply = await client.send(request, stream=True)
                    if reply.next_request is None:
                        break
                    await reply.aclose()
                    request = reply.next_request
                else:
                    raise InputError(f"{label} redirects more than {MAX_REDIRECTS} times, the limit. {fix}")
                if not reply.is_success:
                    raise InputError(f"Cannot fetch {label}: HTTP {reply.status_code}. {fix}")
                async for data in reply.aiter_bytes():
                    raw += data
                    if len(raw) > MAX_DOWNLOAD_MEGABYTES * 1_000_000:
                        raise too_large(label, f"{MAX_DOWNLOAD_MEGABYTES} MB for an address")
                return bytes(raw), reply.headers.get("content-type", "").partition(";")[0].strip().lower()
    except TimeoutError:
        raise InputError(f"{label} took more than {MAX_DOWNLOAD_SECONDS} s, the limit. {fix}") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError, OverflowError) as error:
        raise InputError(f"Cannot fetch {label}: {str(error) or type(error).__name__}. {fix}") from None
