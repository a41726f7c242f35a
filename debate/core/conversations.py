"""The coach's conversations, in the history's file."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from typing import Literal, NamedTuple

from debate.core.erasure import erase_deleted
from debate.core.events import Advice
from debate.core.history import History
from debate.errors import InputError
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
    written: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    """For each note, the sentences that the user wrote. A rewrite keeps them."""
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
            return [ConversationEntry(name, size, datetime.fromisoformat(updated)) for name, size, updated in rows]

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

    def create_unused(self, name: str) -> str:
        """Create a conversation, and return its name: `name`, numbered if that is taken."""
        with self._transaction():
            names = (f"{name} ({number})" if number > 1 else name for number in count(1))
            self.create(unused := next(each for each in names if not self.find(each)))
        return unused

    def replace_message(self, name: str, number: int, was: str, new: ChatMessage | None) -> bool:
        """Change or remove the message with this number, from 1. False if its text is not `was` any more."""
        with self._transaction() as db:
            state, messages = self.get(name), self.messages(name)
            if not 0 < number <= len(messages) or messages[number - 1].text != was:
                return False
            messages[number - 1 : number] = [new] if new else []
            self._rewrite(db, state, messages, first_change=number - 1)
        erase_deleted(self._history.path)
        return True

    def change(self, name: str, update: Callable[[Conversation], dict[str, object]]) -> Conversation:
        """Set the fields that `update` returns for the stored state."""
        with self._transaction() as db:
            old = self.get(name)
            new = old.model_copy(update=update(old))
            db.execute(
                "UPDATE conversations SET updated = ?, state = ? WHERE name = ?", (_now(), new.model_dump_json(), name)
            )
        return new

    def add(self, name: str, pasted: Sequence[ChatMessage]) -> int:
        """Store the messages of `pasted` that are new, in their order, and return their number."""
        with self._transaction() as db:
            state, known = self.get(name), self.messages(name)
            before, after = new_messages(pasted, known)
            self._rewrite(db, state, [*before, *known, *after], first_change=0 if before else len(known))
        return len(before) + len(after)

    def delete(self, name: str) -> str | None:
        """Returns any obstacle to erasing its text."""
        with self._transaction() as db:
            self.get(name)
            db.execute("DELETE FROM messages WHERE conversation = ?", (name,))
            db.execute("DELETE FROM conversations WHERE name = ?", (name,))
        return erase_deleted(self._history.path)

    def _rewrite(
        self, db: sqlite3.Connection, state: Conversation, messages: list[ChatMessage], *, first_change: int
    ) -> None:
        """Store `messages` from the index `first_change` on. The notes do not cover those yet."""
        name, state = state.name, state.model_copy(update={"noted": min(state.noted, first_change)})
        db.execute("DELETE FROM messages WHERE conversation = ? AND number > ?", (name, first_change))
        rows = [(name, number, *each) for number, each in enumerate(messages[first_change:], first_change + 1)]
        db.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        db.execute("UPDATE conversations SET state = ? WHERE name = ?", (state.model_dump_json(), name))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._history.database() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db


def new_messages(
    pasted: Sequence[ChatMessage], known: Sequence[ChatMessage]
) -> tuple[Sequence[ChatMessage], Sequence[ChatMessage]]:
    """The messages of `pasted` that come before `known`, and those that come after it."""
    codes = {message: f"{number:x}," for number, message in enumerate({*pasted, *known})}
    new, old = ("," + "".join(codes[message] for message in each) for each in (pasted, known))

    def is_overlap(messages: Sequence[ChatMessage]) -> bool:
        """One short line, such as "OK", may well be said twice."""
        return len(messages) > 1 or any(len(message.text.encode()) > 20 for message in messages)

    if is_overlap(known) and (at := new.find(old)) >= 0:
        first = new.count(",", 0, at)
        return pasted[:first], pasted[first + len(known) :]
    if old.endswith(new) or (len(pasted) > 1 and new in old):
        return (), ()
    for size in range(min(len(pasted), len(known)), 0, -1):
        if pasted[size - 1] == known[-1] and pasted[:size] == known[-size:] and is_overlap(pasted[:size]):
            return (), pasted[size:]
        if size > 1 and pasted[-1] == known[size - 1] and pasted[-size:] == known[:size]:
            return pasted[:-size], ()
    return (), pasted


def _now() -> str:
    return datetime.now(UTC).isoformat()
