"""The history: plans and their append-only events, in one SQLite file that several processes may share."""

import json
import os
import secrets
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import TypeAdapter, ValidationError

from debate.core.config.files import home
from debate.core.events import Event, Status, StatusChanged
from debate.core.plan import Plan, RunOptions
from debate.core.state import Debate
from debate.core.storage.erasure import erase_deleted, finish_erasing
from debate.errors import ErrorCode, InputError, StoreError
from debate.records import Record, Source
from debate.text.scripts import search_form

BUSY_SECONDS = 15
_EFFECTIVE_IDS = os.access in os.supports_effective_ids

# Migration N takes a file from version N - 1 to N. One that has been released is never edited.
MIGRATIONS: dict[int, tuple[str, ...]] = {
    1: (
        """CREATE TABLE runs (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            kind TEXT NOT NULL,
            parent TEXT,
            topic TEXT NOT NULL,
            status TEXT NOT NULL,
            created TEXT NOT NULL,
            setup TEXT NOT NULL,
            plan TEXT NOT NULL
        )""",
        "CREATE INDEX runs_by_parent ON runs (parent, number)",
        """CREATE TABLE events (
            run TEXT NOT NULL REFERENCES runs (id),
            seq INTEGER NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (run, seq)
        )""",
        """CREATE TABLE conversations (
            name TEXT PRIMARY KEY,
            updated TEXT NOT NULL,
            state TEXT NOT NULL
        )""",
        """CREATE TABLE messages (
            conversation TEXT NOT NULL REFERENCES conversations (name),
            number INTEGER NOT NULL,
            speaker TEXT NOT NULL,
            text TEXT NOT NULL,
            PRIMARY KEY (conversation, number)
        )""",
    ),
    2: (),  # the tables are the same, but a reader of format 1 would not know the new events and plan fields
    3: (),  # likewise
}

Kind = Literal["debate", "evaluation"]
R = TypeVar("R", bound=Record)

_NAME = "CASE WHEN kind = 'evaluation' AND json_valid(plan) THEN json_extract(plan, '$.name') END"
_SELECT_ENTRIES = f"SELECT id, kind, parent, topic, status, created, {_NAME} FROM runs"
_SELECT_TEXTS = """
    SELECT id, topic || ' ' || coalesce(json_extract(plan, '$.name'), '')
        || ' ' || coalesce(
            (SELECT group_concat(json_extract(value, '$.option'), ' ') FROM json_each(plan, '$.seats')), '')
        || ' ' || coalesce(
            (SELECT json_extract(body, '$.text') FROM events WHERE run = runs.id AND body LIKE '{"type":"motion"%'), '')
    FROM runs WHERE parent IS NULL AND json_valid(plan)
"""


@dataclass(frozen=True)
class HistoryEntry:
    id: str
    kind: Kind
    parent: str | None
    """The evaluation that a debate belongs to."""
    topic: str
    status: Status
    created: datetime
    name: str | None
    """The name that the user gave to an evaluation."""


class History:
    """The history in `folder`, or in the user's home. A `with` block closes it."""

    def __init__(self, folder: Path | None = None) -> None:
        folder = folder or home()
        self.path = folder / "history.sqlite3"
        self._locks = folder / "locks"
        try:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            message = f"Cannot create {folder}: {error.strerror}. Point DEBATE_HOME at another folder."
            raise InputError(message) from None
        self._timed_out = False
        with _store_errors(self.path):
            try:
                self._db = _connect(self.path)
            except (sqlite3.OperationalError, OSError):
                if os.access(folder, os.W_OK, effective_ids=_EFFECTIVE_IDS) and _is_writable(self.path):
                    raise
                self._db = _read_only_copy(self.path)
        finish_erasing(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @staticmethod
    def new_id() -> str:
        return secrets.token_hex(4)

    @contextmanager
    def claim(self, id: str) -> Iterator[None]:
        """Lock `id` against other processes. The system releases the lock if this one dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._locks / f"{id}.lock")
        try:
            lock.acquire(timeout=0.5)  # longer than `_is_locked` holds it
        except Timeout:
            message = f"Another process is already working on {id}. Wait for it, or stop it first."
            raise StoreError(message, code="already-running", id=id) from None
        except OSError as error:
            message = f"Cannot write to {self._locks}: {error.strerror}. Point DEBATE_HOME at another folder."
            raise StoreError(message) from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        """The connection. Database and validation errors in the block are raised as `StoreError`."""
        with _store_errors(self.path):
            yield self._db

    def create(
        self, id: str, kind: Kind, topic: str, plan: Record, options: RunOptions, *, parent: str | None = None
    ) -> None:
        row = (
            id,
            kind,
            parent,
            topic,
            datetime.now(UTC).isoformat(),
            options.model_dump_json(),
            plan.model_dump_json(),
        )
        with _store_errors(self.path):
            self._db.execute(
                "INSERT INTO runs (id, kind, parent, topic, status, created, setup, plan) "
                "VALUES (?, ?, ?, ?, 'running', ?, ?, ?)",
                row,
            )

    def append(self, id: str, *events: Event) -> None:
        """Commit `events` at once, all or none."""
        with _store_errors(self.path), self._db:
            self._begin()
            for event in events:
                self._db.execute(
                    "INSERT INTO events SELECT :id, coalesce(max(seq), 0) + 1, :body FROM events WHERE run = :id",
                    {"id": id, "body": event.model_dump_json()},
                )
                if isinstance(event, StatusChanged):
                    self._db.execute("UPDATE runs SET status = ? WHERE id = ?", (event.status, id))

    def set_run_options(self, id: str, options: RunOptions) -> None:
        with _store_errors(self.path):
            self._db.execute("UPDATE runs SET setup = ? WHERE id = ?", (options.model_dump_json(), id))

    def delete(self, id: str) -> str | None:
        """Delete the run `id` and, for an evaluation, its debates. Returns any obstacle to erasing their text."""
        with _store_errors(self.path), self._db:
            self._begin()
            runs = "SELECT id FROM runs WHERE id = ?1 OR parent = ?1"
            self._db.execute(f"DELETE FROM events WHERE run IN ({runs})", (id,))
            self._db.execute("DELETE FROM runs WHERE id = ?1 OR parent = ?1", (id,))
        return erase_deleted(self.path)

    def entries(self, *, parent: str | None = None) -> list[HistoryEntry]:
        """Debates and evaluations, or the debates of the evaluation `parent`. Newest first."""
        with _store_errors(self.path):
            rows = self._db.execute(f"{_SELECT_ENTRIES} WHERE parent IS ? ORDER BY number DESC", (parent,)).fetchall()
        return [self._entry(*row) for row in rows]

    def search(self, query: str) -> list[HistoryEntry]:
        """The entries whose topic, motion and options hold every word of `query`. A word may also start the id."""
        if not (words := search_form(query).split()):
            return self.entries()
        with _store_errors(self.path):
            texts = {id: search_form(text) for id, text in self._db.execute(_SELECT_TEXTS)}
        return [
            entry
            for entry in self.entries()
            if all(word in texts.get(entry.id, "") or (len(word) > 3 and entry.id.startswith(word)) for word in words)
        ]

    def stop_code(self, id: str) -> ErrorCode | None:
        """The code of the error that last stopped the run."""
        with _store_errors(self.path):
            row = self._db.execute(
                """SELECT body FROM events WHERE run = ? AND body LIKE '{"type":"changed"%' ORDER BY seq DESC""", (id,)
            ).fetchone()
            return StatusChanged.model_validate_json(row[0]).code if row else None

    def find(self, id: str) -> HistoryEntry:
        """The entry with this id or name, or the only one whose id starts with it."""
        id = id.encode(errors="replace").decode()  # an argument may hold undecodable bytes
        with _store_errors(self.path):
            rows = (
                self._db.execute(f"{_SELECT_ENTRIES} WHERE id = ?", (id,)).fetchall()
                or self._db.execute(f"{_SELECT_ENTRIES} WHERE parent IS NULL AND {_NAME} = ?", (id,)).fetchall()
                or self._db.execute(
                    f"{_SELECT_ENTRIES} WHERE parent IS NULL AND ?1 != '' AND substr(id, 1, length(?1)) = ?1 LIMIT 2",
                    (id,),
                ).fetchall()
            )
        if len(rows) != 1:
            problem = "Several ids start with" if rows else "Nothing in the history has the id"
            raise InputError(f"{problem} `{id[:40]}`. `debate list` shows the ids.", code="unknown-id", id=id[:40])
        return self._entry(*rows[0])

    def run_options(self, id: str) -> RunOptions:
        return self._column(id, "setup", RunOptions)

    def plan(self, id: str, kind: type[R]) -> R:
        return self._column(id, "plan", kind)

    def events(self, id: str, *, after: int = 0, limit: int = -1) -> list[Event]:
        """Events are numbered from 1 with no gaps, so the first of these has the number `after` + 1."""
        with _store_errors(self.path):
            rows = self._db.execute(
                "SELECT body FROM events WHERE run = ? AND seq > ? ORDER BY seq LIMIT ?", (id, after, limit)
            )
            return [_event_adapter().validate_json(body) for (body,) in rows]

    def debate(
        self,
        id: str,
        transform: Callable[[Any], Any] = lambda record: record,
        *,
        limit: int = -1,
        shared: tuple[Source, ...] | None = None,
    ) -> Debate:
        """Rebuild a stored debate, from up to `limit` events. Its plan and events pass through `transform` first.

        `shared` are the documents of its evaluation, for a caller that has already loaded them.
        """
        entry = self.find(id)
        if entry.kind == "evaluation":
            raise InputError(f"{entry.id} is an evaluation, not a debate. For its results: debate show {entry.id}")
        plan = self.plan(entry.id, Plan)
        if entry.parent and not plan.sources:
            plan = plan.with_shared(self._shared_sources(entry.parent) if shared is None else shared)
        debate = Debate(entry.id, transform(plan), entry.created)
        for event in self.events(entry.id, limit=limit):
            debate.apply(transform(event))
        if debate.status == "running":
            debate.status = entry.status
        if debate.has_calls_in_flight and not _is_locked(self._locks, entry.parent or entry.id):
            debate.count_lost_calls()
        return debate

    @contextmanager
    def claim_debate(self, id: str) -> Iterator[Debate]:
        """Claim the debate with this full id. Any call still in flight then belongs to a process that died."""
        with self.claim(id):
            debate = self.debate(id)
            debate.count_lost_calls()
            yield debate

    def _shared_sources(self, evaluation: str) -> tuple[Source, ...]:
        """The documents of an evaluation, which stores them once for all its debates."""
        with _store_errors(self.path):
            query = "SELECT json_extract(plan, '$.sources') FROM runs WHERE id = ?"
            (listed,) = self._db.execute(query, (evaluation,)).fetchone()
            return tuple(map(Source.model_validate, json.loads(listed or "[]")))

    def _begin(self) -> None:
        """Begin a transaction. After one timeout, wait only briefly, so that each seat does not wait in full again."""
        try:
            self._db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            self._timed_out = True
            self._db.execute("PRAGMA busy_timeout = 200")
            raise
        if self._timed_out:
            self._timed_out = False
            self._db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")

    def _column(self, id: str, column: Literal["setup", "plan"], kind: type[R]) -> R:
        with _store_errors(self.path):
            return kind.model_validate_json(
                self._db.execute(f"SELECT {column} FROM runs WHERE id = ?", (id,)).fetchone()[0]
            )

    def _entry(
        self, id: str, kind: Kind, parent: str | None, topic: str, status: Status, created: str, name: str | None
    ) -> HistoryEntry:
        if status == "running" and not _is_locked(self._locks, parent or id):  # its process was killed
            status = "interrupted"
        return HistoryEntry(id, kind, parent, topic, status, datetime.fromisoformat(created), name)


def _connect(path: Path) -> sqlite3.Connection:
    if not path.exists():
        path.touch(mode=0o600)
    connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
    try:
        if _format_version(connection, path) < max(MIGRATIONS):
            _use_write_ahead_log(connection)
            _migrate(connection, path)
        # With the write-ahead log, commits survive a killed process; only a power cut can lose the last ones.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = ON")  # overwrites deleted rows even if the file cannot be rewritten
    except BaseException:
        connection.close()
        raise
    return connection


def _is_writable(path: Path) -> bool:
    return not path.exists() or os.access(path, os.W_OK, effective_ids=_EFFECTIVE_IDS)


def _read_only_copy(path: Path) -> sqlite3.Connection:
    """Even to read a file with a write-ahead log, SQLite has to write beside it. An old format is migrated too."""
    with tempfile.TemporaryDirectory() as folder:
        for file in filter(Path.exists, (path, path.with_name(f"{path.name}-wal"))):
            shutil.copyfile(file, Path(folder, file.name))
        copy = sqlite3.connect("", isolation_level=None)
        with closing(_connect(Path(folder, path.name))) as source:
            source.backup(copy)
    copy.execute("PRAGMA query_only = ON")
    return copy


def _format_version(connection: sqlite3.Connection, path: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > max(MIGRATIONS):
        raise StoreError(
            f"{path} was written by a newer version of debate (format {version}; this one reads up to "
            f"{max(MIGRATIONS)}). Upgrade, or point DEBATE_HOME at another folder."
        )
    return version


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # SQLite does not wait for the lock that this needs, and two first runs may start together.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
        else:
            return


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for version in range(_format_version(connection, path) + 1, max(MIGRATIONS) + 1):
            for statement in MIGRATIONS[version]:
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {version}")


def _is_locked(folder: Path, id: str) -> bool:
    from filelock import FileLock, Timeout

    try:
        with FileLock(folder / f"{id}.lock", timeout=0):
            return False
    except Timeout:
        return True
    except OSError:
        return False


@contextmanager
def _store_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except ValidationError:
        raise StoreError(f"A record in {path} is damaged, or from a newer version of debate. Upgrade.") from None
    except (sqlite3.Error, OSError) as error:
        raise StoreError(f"Cannot use the history at {path}: {error}. {_suggest_fix(error)}") from None


def _suggest_fix(error: Exception) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return "Close the program that holds it."
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return "Restore it from a backup, or move it away to start a new one."
    return "Check the free disk space and the permissions, or point DEBATE_HOME at another folder."


@cache
def _event_adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)
