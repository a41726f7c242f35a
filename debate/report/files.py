"""Save a report in the reports folder, or export it to a file that the user names."""

import itertools
import os
import re
import secrets
import stat
import sys
import unicodedata
from contextlib import suppress
from datetime import date
from pathlib import Path

from debate.core.result import to_result
from debate.core.state import Debate
from debate.errors import InputError, StoreError
from debate.report.render import compose, compose_brief, document_html, document_markdown

SUFFIXES = (".md", ".html", ".docx", ".json")

_SLUG_BYTES = 72
_ID_BYTES = 48
_BRIEF_FIELDS = {"format", "id", "status", "topic", "motion", "context", "language", "verdict", "analysis"}


def export(debate: Debate, path: Path, *, brief: bool = False, force: bool = False) -> None:
    """Write the report in the format that the suffix names. Only `force` replaces a file."""
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        raise InputError(
            f"PDF is not written directly. Export {path.stem}.html, open it in a browser, and print it to PDF."
        )
    if suffix not in SUFFIXES:
        raise InputError(f"The suffix of {path} names no format. End the name with one of: {', '.join(SUFFIXES)}")
    write(path, exported(debate, suffix, brief=brief), replace=force)


def exported(debate: Debate, suffix: str, *, brief: bool) -> bytes:
    if suffix == ".json":
        return (to_result(debate).model_dump_json(indent=2, include=_BRIEF_FIELDS if brief else None) + "\n").encode()
    document = compose_brief(debate) if brief else compose(debate)
    if suffix == ".docx":
        from debate.report.word import document_docx

        return document_docx(document)
    return (document_html if suffix == ".html" else document_markdown)(document).encode("utf-8", "replace")


def write(path: Path, content: bytes, *, replace: bool = True) -> None:
    """Write the whole file or nothing. Without `replace`, a name that is taken is refused, even by a broken link."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if replace:
            _replace(Path(os.path.realpath(path)), content)
        elif not _write_new(path, content):
            raise InputError(f"{path} already exists. Name another file, or add --force to replace it.")
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(
            f"Cannot write {path}: {cause}. Name a file that you may write, and that is not open."
        ) from None


def holds(path: Path, text: str) -> bool:
    with suppress(OSError):
        return path.read_bytes() == text.encode("utf-8", "replace")
    return False


def save(text: str, folder: Path, *, title: str, id: str) -> Path:
    """Write `text` to a new file `DATE-TITLE-ID` in `folder`, numbered if that name is taken."""
    stem = "-".join(filter(None, [date.today().isoformat(), _slug(title.lower(), _SLUG_BYTES), _slug(id, _ID_BYTES)]))
    content = text.encode("utf-8", "replace")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path, number = folder / f"{stem}.md", itertools.count(2)
        while not _write_new(path, content):
            path = folder / f"{stem}-{next(number)}.md"
    except OSError as error:
        raise StoreError(
            f"Cannot write the report in {folder}: {error.strerror or error}. "
            "Free some space there, or choose another folder with --out."
        ) from error
    return path


def require_writable(folder: Path) -> None:
    """Create `folder` and check that a file can be made in it, before a debate is paid for."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _write_new(probe := _draft_path(folder), b"")
        probe.unlink()
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror or error
        raise InputError(f"Cannot write reports in {folder}: {cause}. Choose another folder with --out.") from error


def _draft_path(folder: Path) -> Path:
    """Not from `tempfile`: on Windows it hangs in an unwritable folder, and its folders shut other users out."""
    return folder / f".debate-{secrets.token_hex(8)}.tmp"


def _replace(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a full disk leaves the old one."""
    old = path.stat() if os.path.lexists(path) else None
    if old and not stat.S_ISREG(old.st_mode):
        raise OSError(None, "it is not a regular file")
    _write_new(draft := _draft_path(path.parent), content, like=old)
    try:
        draft.replace(path)
    except BaseException:
        _remove(draft)
        raise


def _write_new(path: Path, content: bytes, *, like: os.stat_result | None = None) -> bool:
    """False if the name is taken. The file gets the owner and permissions of `like` before it gets any content."""
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            if like:
                _copy_permissions(like, path)
            file.write(content)
    except BaseException:
        _remove(path)  # a partial report could be mistaken for a complete one
        raise
    return True


def _copy_permissions(old: os.stat_result, path: Path) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # a user may choose among their own groups, and only root the owner
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)
    if path.stat().st_mode != old.st_mode:  # a file system with fixed permissions may refuse any chmod
        path.chmod(stat.S_IMODE(old.st_mode))


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.chmod(0o600)  # Windows does not remove a read-only file
    path.unlink(missing_ok=True)


def _slug(text: str, limit: int) -> str:
    """Part of a file name that every system accepts, of at most `limit` bytes."""
    encoding = sys.getfilesystemencoding()
    text = re.sub("['’]", "", unicodedata.normalize("NFKC", text)).encode(encoding, "ignore").decode(encoding)
    slug = "-".join("".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text).split())
    cut = slug.encode()[:limit].decode(errors="ignore")
    if re.match(r"[a-z0-9]", slug[len(cut) :]):
        cut = re.sub(r"-[a-z0-9]{1,20}$", "", cut)
    return cut.strip("-")
