"""Save a report in the reports folder, or export it to a file that the user names."""

import itertools
import re
import sys
import tempfile
import unicodedata
from contextlib import suppress
from datetime import date
from pathlib import Path

from debate.core.result import to_result
from debate.core.state import Debate
from debate.errors import InputError, StoreError
from debate.report.render import compose, compose_brief, document_html, document_markdown, markdown

SUFFIXES = (".md", ".html", ".docx", ".json")

_SLUG_BYTES = 72
_ID_BYTES = 48
_BRIEF_FIELDS = {"format", "id", "status", "topic", "motion", "context", "language", "verdict", "analysis"}


def export(debate: Debate, path: Path, *, brief: bool = False) -> None:
    """Write the report in the format that the suffix names, replacing any file at `path`."""
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        raise InputError(
            f"PDF is not written directly. Export {path.stem}.html, open it in a browser, and print it to PDF."
        )
    if suffix not in SUFFIXES:
        raise InputError(f"The suffix of {path} names no format. End the name with one of: {', '.join(SUFFIXES)}")
    write(path, exported(debate, suffix, brief=brief))


def exported(debate: Debate, suffix: str, *, brief: bool) -> bytes:
    if suffix == ".json":
        return (to_result(debate).model_dump_json(indent=2, include=_BRIEF_FIELDS if brief else None) + "\n").encode()
    document = compose_brief(debate) if brief else compose(debate)
    if suffix == ".docx":
        from debate.report.word import document_docx

        return document_docx(document)
    return (document_html if suffix == ".html" else document_markdown)(document).encode("utf-8", "replace")


def write(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a full disk leaves the old one."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.resolve().parent) as folder:
            draft = Path(folder, "report")
            draft.write_bytes(content)
            draft.replace(path.resolve())
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(
            f"Cannot write {path}: {cause}. Name a file that you may write, and that is not open."
        ) from None


def is_saved(debate: Debate) -> bool:
    """Whether the debate's report file holds what would be written now, so that nobody's edits are in it."""
    with suppress(OSError):
        return bool(debate.report) and Path(str(debate.report)).read_bytes() == markdown(debate).encode(
            "utf-8", "replace"
        )
    return False


def save(text: str, folder: Path, *, title: str, id: str, suffix: str = ".md") -> Path:
    """Write `text` to a new file `DATE-TITLE-ID` in `folder`, numbered if that name is taken."""
    stem = "-".join(filter(None, [date.today().isoformat(), _slug(title.lower(), _SLUG_BYTES), _slug(id, _ID_BYTES)]))
    content = text.encode("utf-8", "replace")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path, number = folder / f"{stem}{suffix}", itertools.count(2)
        while not _write_new(path, content):
            path = folder / f"{stem}-{next(number)}{suffix}"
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
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror or error
        raise InputError(f"Cannot write reports in {folder}: {cause}. Choose another folder with --out.") from error


def _write_new(path: Path, content: bytes) -> bool:
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except OSError:
        # A partial report could be mistaken for a complete one.
        path.unlink(missing_ok=True)
        raise
    return True


def _slug(text: str, limit: int) -> str:
    """Part of a file name that every system accepts, of at most `limit` bytes."""
    encoding = sys.getfilesystemencoding()
    text = re.sub("['’]", "", unicodedata.normalize("NFKC", text)).encode(encoding, "ignore").decode(encoding)
    slug = "-".join("".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text).split())
    cut = slug.encode()[:limit].decode(errors="ignore")
    if re.match(r"[a-z0-9]", slug[len(cut) :]):
        cut = re.sub(r"-[a-z0-9]{1,20}$", "", cut)
    return cut.strip("-")
