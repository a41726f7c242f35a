"""Erase deleted rows from SQLite files, where they stay readable in unused space and in the write-ahead log."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

VECTORS_FOLDER = "coach-vectors"
WAIT_SECONDS = 2.0

_DATABASES = ("history.sqlite3", "cache/cache.db", f"{VECTORS_FOLDER}/cache/cache.db")
_USED_BYTES = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


def erase_deleted(database: Path) -> str | None:
    """None once nothing deleted is left in the files. Otherwise the obstacle, and `finish_erasing` tries again."""
    return _erase(database, WAIT_SECONDS)


def finish_erasing(home: Path) -> None:
    """Retry each erasure that met an obstacle, without waiting for other programs."""
    for database in (home / name for name in _DATABASES):
        with suppress(OSError):
            if _marker(database).exists():
                _erase(database, 0)


def _marker(database: Path) -> Path:
    """An empty file, which even a full disk has room for."""
    return database.with_name(f"{database.name}.erasing")


def _erase(database: Path, seconds: float) -> str | None:
    obstacle = _rewrite(database, seconds)
    with suppress(OSError):
        if obstacle:
            _marker(database).touch()
        else:
            _marker(database).unlink()
    return obstacle


def _rewrite(database: Path, seconds: float) -> str | None:
    in_use = f"another program is using {database}"
    try:
        with closing(sqlite3.connect(database, timeout=seconds, isolation_level=None)) as db:
            # VACUUM copies the whole database into the log, so it starts only if the log can be emptied and has room.
            if not _empty_log(db):
                return in_use
            if shutil.disk_usage(database.parent).free < 2 * db.execute(_USED_BYTES).fetchone()[0]:
                return f"the disk has too little free space to rewrite {database}"
            db.execute("VACUUM")
            if not _empty_log(db):
                return in_use
    except (sqlite3.Error, OSError) as error:
        is_busy = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
        return in_use if is_busy else f"{database} cannot be rewritten ({error})"
    return None


def _empty_log(db: sqlite3.Connection) -> bool:
    """A checkpoint that a reader blocks raises nothing, and only sets a flag in its result."""
    is_blocked, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_blocked
