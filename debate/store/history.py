"""Read and append to the history."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from debate.errors import InputError, StoreError
from debate.events import Changed, Event, Status
from debate.log import Debate
from debate.plan import Plan, Setup
from debate.records import Record
from debate.store import locks, schema

Kind = Literal["debate", "evaluation"]
R = TypeVar("R", bound=Record)

_ENTRY = "SELECT id, kind, parent, topic, status, created FROM runs"


@dataclass(frozen=True)
class Entry:
    id: str
    kind: Kind
    parent: str | None
    """The evaluation that a debate belongs to."""
    topic: str
    status: Status
    created: datetime


class History:
    def __init__(self, home: Path) -> None:
        self.path = home / "history.sqlite3"
        self._locks = home / "locks"
        try:
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise InputError(f"Cannot create {home}: {error.strerror}. Point DEBATE_HOME at another folder.") from None
        self._gave_up_waiting = False
        with self._translated():
            self._db = schema.connect(self.path)

    def close(self) -> None:
        self._db.close()

    @staticmethod
    def new_id() -> str:
        return secrets.token_hex(4)

    @contextmanager
    def claim(self, id: str) -> Iterator[None]:
        """Be the only process that works on `id`. The system frees the claim if the process dies."""
        with locks.hold(self._locks, id):
            yield

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        """For the tables that other parts of the store keep. Errors become ours."""
        with self._translated():
            yield self._db

    def create(self, id: str, kind: Kind, topic: str, plan: Record, setup: Setup, *, parent: str | None = None) -> None:
        row = (id, kind, parent, topic, datetime.now(UTC).isoformat(), setup.model_dump_json(), plan.model_dump_json())
        with self._translated():
            self._db.execute(
                "INSERT INTO runs (id, kind, parent, topic, status, created, setup, plan) "
                "VALUES (?, ?, ?, ?, 'running', ?, ?, ?)",
                row,
            )

    def append(self, id: str, *events: Event) -> None:
        """Commit `events` at once, all or none."""
        with self._translated(), self._db:
            self._begin()
            for event in events:
                self._db.execute(
                    "INSERT INTO events SELECT :id, coalesce(max(seq), 0) + 1, :body FROM events WHERE run = :id",
                    {"id": id, "body": event.model_dump_json()},
                )
                if isinstance(event, Changed):
                    self._db.execute("UPDATE runs SET status = ? WHERE id = ?", (event.status, id))

    def change_setup(self, id: str, setup: Setup) -> None:
        with self._translated():
            self._db.execute("UPDATE runs SET setup = ? WHERE id = ?", (setup.model_dump_json(), id))

    def entries(self, *, parent: str | None = None) -> list[Entry]:
        """Debates and evaluations, or the debates of the evaluation `parent`. Newest first."""
        with self._translated():
            rows = self._db.execute(f"{_ENTRY} WHERE parent IS ? ORDER BY number DESC", (parent,)).fetchall()
        return [self._entry(*row) for row in rows]

    def find(self, id: str) -> Entry:
        """The entry with this id, or the only one whose id starts so."""
        id = id.encode(errors="replace").decode()  # an argument may hold bytes that are no text
        with self._translated():
            rows = (
                self._db.execute(f"{_ENTRY} WHERE id = ?", (id,)).fetchall()
                or self._db.execute(
                    f"{_ENTRY} WHERE parent IS NULL AND ?1 != '' AND substr(id, 1, length(?1)) = ?1 LIMIT 2", (id,)
                ).fetchall()
            )
        if len(rows) != 1:
            problem = "Several ids start with" if rows else "Nothing in the history has the id"
            raise InputError(f"{problem} `{id[:40]}`. `debate list` shows the ids.", code="unknown-id", id=id[:40])
        return self._entry(*rows[0])

    def setup(self, id: str) -> Setup:
        return self._column(id, "setup", Setup)

    def plan(self, id: str, kind: type[R]) -> R:
        return self._column(id, "plan", kind)

    def events(self, id: str, *, after: int = 0, limit: int = -1) -> list[Event]:
        """Events are numbered from 1 with no gaps, so the first of these has the number `after` + 1."""
        with self._translated():
            rows = self._db.execute(
                "SELECT body FROM events WHERE run = ? AND seq > ? ORDER BY seq LIMIT ?", (id, after, limit)
            )
            return [_events().validate_json(body) for (body,) in rows]

    def debate(self, id: str) -> Debate:
        entry = self.find(id)
        debate = Debate(entry.id, self.plan(entry.id, Plan), entry.created)
        for event in self.events(entry.id):
            debate.apply(event)
        if debate.status == "running":
            debate.status = entry.status
        return debate

    def _begin(self) -> None:
        """Once the wait for a lock has run out, the other seats' commits do not each wait as long again."""
        try:
            self._db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            self._gave_up_waiting = True
            self._db.execute("PRAGMA busy_timeout = 200")
            raise
        if self._gave_up_waiting:
            self._gave_up_waiting = False
            self._db.execute(f"PRAGMA busy_timeout = {schema.BUSY_SECONDS * 1000:.0f}")

    def _column(self, id: str, column: Literal["setup", "plan"], kind: type[R]) -> R:
        with self._translated():
            return kind.model_validate_json(
                self._db.execute(f"SELECT {column} FROM runs WHERE id = ?", (id,)).fetchone()[0]
            )

    def _entry(self, id: str, kind: Kind, parent: str | None, topic: str, status: Status, created: str) -> Entry:
        if status == "running" and not locks.is_held(self._locks, parent or id):  # its process was killed
            status = "interrupted"
        return Entry(id, kind, parent, topic, status, datetime.fromisoformat(created))

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except ValidationError:
            raise StoreError(
                f"A record in {self.path} is damaged, or from a newer version of debate. Upgrade."
            ) from None
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"Cannot use the history at {self.path}: {error}. {_fix(error)}") from None


def _fix(error: Exception) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return "Close the program that holds it."
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return "Restore it from a backup, or move it away to start a new one."
    return "Check the free disk space and the permissions, or point DEBATE_HOME at another folder."


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Event)
