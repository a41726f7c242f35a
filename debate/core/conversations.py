"""The coach's conversations, in the history's file."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from debate.core.events import Advice
from debate.core.history import History
from debate.errors import InputError, StoreError
from debate.records import Record

Speaker = Literal["user", "partner"]


class ChatMessage(NamedTuple):
    speaker: Speaker
    text: str


class Notes(Record):
    user: str = ""
    partner: str = ""
    summary: str = ""


class Conversation(Record):
    """A conversation's state, without its messages. It is stored, so fields are only added, with defaults."""

    name: str
    language: str | None = None
    names: dict[str, Speaker] = {}  # noqa: RUF012 (pydantic copies defaults)
    """The speaker for each name in the pasted text, in lower case."""
    model: str | None = None
    moderator: str | None = None
    notes: Notes = Notes()
    noted: int = 0
    """How many messages the notes cover."""
    advice: Advice | None = None


class ConversationEntry(NamedTuple):
    name: str
    messages: int
    updated: datetime


class Conversations:
    """Each change reads and writes in one transaction, so several processes can share a conversation."""

    def __init__(self, history: History) -> None:
        self._history = history

    def listed(self) -> list[ConversationEntry]:
        """Newest first."""
        with self._history.database() as db:
            rows = db.execute(
                "SELECT name, (SELECT count(*) FROM messages WHERE conversation = name), updated "
                "FROM conversations ORDER BY updated DESC"
            )
            return [ConversationEntry(name, count, datetime.fromisoformat(updated)) for name, count, updated in rows]

    def find(self, name: str) -> Conversation | None:
        with self._history.database() as db:
            row = db.execute("SELECT state FROM conversations WHERE name = ?", (name,)).fetchone()
            return Conversation.model_validate_json(row[0]) if row else None

    def get(self, name: str) -> Conversation:
        if found := self.find(name):
            return found
        raise InputError(f"No conversation is named `{name}`. `debate coach --list` shows the names.")

    def messages(self, name: str) -> list[ChatMessage]:
        with self._history.database() as db:
            rows = db.execute("SELECT speaker, text FROM messages WHERE conversation = ? ORDER BY number", (name,))
            return [ChatMessage(*row) for row in rows]

    def create(self, name: str) -> None:
        """Create the conversation, unless it exists."""
        with self._history.database() as db:
            state = Conversation(name=name).model_dump_json()
            db.execute("INSERT OR IGNORE INTO conversations VALUES (?, ?, ?)", (name, _now(), state))

    def change(self, name: str, update: Callable[[Conversation], dict[str, object]]) -> Conversation:
        """Set the fields that `update` returns for the stored state."""
        with self._transaction() as db:
            old = self.get(name)
            new = old.model_copy(update=update(old))
            db.execute(
                "UPDATE conversations SET updated = ?, state = ? WHERE name = ?", (_now(), new.model_dump_json(), name)
            )
        return new

    def add(self, name: str, select_new: Callable[[list[ChatMessage]], Sequence[ChatMessage]]) -> int:
        """Append the messages that `select_new` returns for the stored ones, and return their number."""
        with self._transaction() as db:
            self.get(name)
            known = self.messages(name)
            rows = [(name, number, *message) for number, message in enumerate(select_new(known), len(known) + 1)]
            db.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        return len(rows)

    def delete(self, name: str) -> None:
        with self._transaction() as db:
            self.get(name)
            db.execute("DELETE FROM messages WHERE conversation = ?", (name,))
            db.execute("DELETE FROM conversations WHERE name = ?", (name,))
        # Deleted rows stay readable in free pages and in the write-ahead log until both are rewritten.
        with self._history.database() as db:
            db.execute("VACUUM")
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise StoreError(
                    f"`{name}` is deleted, but traces of it stay on the disk while another program reads "
                    f"{self._history.path}. Close that program."
                )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._history.database() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db


def _now() -> str:
    return datetime.now(UTC).isoformat()
