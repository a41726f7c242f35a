"""The coach's conversations, in the history's file."""

import re
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from typing import Literal, NamedTuple

from debate.core.events import Advice
from debate.core.storage.erasure import erase_deleted
from debate.core.storage.history import History
from debate.errors import InputError
from debate.records import Record
from debate.text.safe import one_line

Speaker = Literal["user", "partner"]
_OTHER: dict[Speaker, Speaker] = {"user": "partner", "partner": "user"}
_TITLE_CHARACTERS = 36
_STOCK_PHRASE_BYTES = 20


class ChatMessage(NamedTuple):
    speaker: Speaker
    text: str


class MessageBatch(NamedTuple):
    """Messages that the user gave together. A paste may repeat what is stored, but what is typed is always new."""

    messages: Sequence[ChatMessage]
    is_pasted: bool = True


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
    originals: tuple[tuple[Speaker, int], ...] = ()
    """Once a message has been edited or removed: a mark for each as it was first given, to know it in a later paste."""

    def own_note(self, name: str) -> str:
        """The sentences that the user wrote into a note. Before format 3, they were stored without their spacing."""
        return "".join(
            each if each[-1].isspace() or not each[-1].isascii() else f"{each} " for each in self.written.get(name, ())
        ).strip()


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
            self.create(unused := self._unused(name))
        return unused

    def rename(self, name: str, new: str) -> None:
        with self._transaction() as db:
            state = self.get(name)
            if new != name and self.find(new):
                raise InputError(f"A conversation is already named `{new}`. Choose another name.", code="name-taken")
            self._rewrite(db, state, self.messages(name), first_change=state.noted, name=new)
        erase_deleted(self._history.path)

    def replace_message(self, name: str, number: int, was: str, new: ChatMessage | None) -> str | None:
        """Change or remove the message with this number, from 1. None if its text is not `was` any more.

        Returns the conversation's name, which changes too if it was made from that text.
        """
        with self._transaction() as db:
            state, messages = self.get(name), self.messages(name)
            if not 0 < number <= len(messages) or messages[number - 1].text != was:
                return None
            state = state.model_copy(update={"originals": state.originals or tuple(map(_mark, messages))})
            messages[number - 1 : number] = [new] if new else []
            title = name_after(messages[0].text if messages else "")
            if title != name_after(was) and re.fullmatch(rf"{re.escape(name_after(was))}( \(\d+\))?", name):
                name = self._unused(title)
            self._rewrite(db, state, messages, first_change=number - 1, name=name)
        erase_deleted(self._history.path)
        return name

    def swap_sides(self, name: str) -> None:
        """Give every message and name to the other speaker. The advice and the coach's notes were for the wrong one."""
        with self._transaction() as db:
            state = self.get(name)
            update = {
                "names": {each: _OTHER[side] for each, side in state.names.items()},
                "originals": tuple((_OTHER[side], mark) for side, mark in state.originals),
                "notes": Notes(**{note: state.own_note(note) for note in state.written}),
                "advice": None,
            }
            messages = [ChatMessage(_OTHER[speaker], text) for speaker, text in self.messages(name)]
            self._rewrite(db, state.model_copy(update=update), messages, first_change=0)

    def change(self, name: str, update: Callable[[Conversation], dict[str, object]]) -> Conversation:
        """Set the fields that `update` returns for the stored state."""
        with self._transaction() as db:
            old = self.get(name)
            new = old.model_copy(update=update(old))
            db.execute(
                "UPDATE conversations SET updated = ?, state = ? WHERE name = ?", (_now(), new.model_dump_json(), name)
            )
        return new

    def with_batches(self, name: str, batches: Sequence[MessageBatch]) -> list[ChatMessage]:
        """The messages that `add` would leave."""
        return _merged(self.find(name) or Conversation(name=name), self.messages(name), batches)[1]

    def add(self, name: str, batches: Sequence[MessageBatch]) -> int:
        """Store the messages that are new, in their order, and return their number."""
        with self._transaction() as db:
            known = self.messages(name)
            state, messages = _merged(self.get(name), known, batches)
            self._rewrite(db, state, messages, first_change=len(known) if messages[: len(known)] == known else 0)
        return len(messages) - len(known)

    def delete(self, name: str) -> str | None:
        """Returns any obstacle to erasing its text."""
        with self._transaction() as db:
            self.get(name)
            db.execute("DELETE FROM messages WHERE conversation = ?", (name,))
            db.execute("DELETE FROM conversations WHERE name = ?", (name,))
        return erase_deleted(self._history.path)

    def _unused(self, name: str) -> str:
        names = (f"{name} ({number})" if number > 1 else name for number in count(1))
        return next(each for each in names if not self.find(each))

    def _rewrite(
        self,
        db: sqlite3.Connection,
        state: Conversation,
        messages: list[ChatMessage],
        *,
        first_change: int,
        name: str | None = None,
    ) -> None:
        """Store `messages`, under `name` if that is given. The notes do not cover those from `first_change` on."""
        old, name = state.name, name or state.name
        state = state.model_copy(update={"name": name, "noted": min(state.noted, first_change)})
        kept = first_change if name == old else 0
        db.execute("DELETE FROM messages WHERE conversation = ? AND number > ?", (old, kept))
        db.execute("UPDATE conversations SET name = ?, state = ? WHERE name = ?", (name, state.model_dump_json(), old))
        rows = [(name, number, *each) for number, each in enumerate(messages[kept:], kept + 1)]
        db.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._history.database() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db


def name_after(text: str) -> str:
    """A conversation's first words are easier to find again than a generated name."""
    words = one_line(text).lstrip(". ")
    return words[:_TITLE_CHARACTERS].strip() + "…" * (len(words) > _TITLE_CHARACTERS) or "…"


def new_messages(
    pasted: Sequence[ChatMessage], known: Sequence[ChatMessage], originals: Sequence[tuple[Speaker, int]] = ()
) -> tuple[Sequence[ChatMessage], Sequence[ChatMessage]]:
    """The messages of `pasted` that come before `known`, and those that come after it."""
    marks, now = list(map(_mark, pasted)), set(map(_mark, known))

    def is_original(at: int, place: int) -> bool:
        """A paste may have some messages as they were first given, and others as they were corrected."""
        return marks[at] == originals[place] or (marks[at] in now and originals[place] not in now)

    overlaps = (
        _overlap(pasted, len(known), lambda at, place: pasted[at] == known[place]),
        _overlap(pasted, len(originals), is_original),
    )
    stored = max(overlaps, key=len)
    return pasted[: stored.start], pasted[stored.stop :]


def _overlap(pasted: Sequence[ChatMessage], size: int, is_same: Callable[[int, int], bool]) -> range:
    """The longest part of `pasted` that matches the `size` stored messages where the two are laid over each other."""
    parts = {shift: range(max(0, -shift), min(len(pasted), size - shift)) for shift in range(size, -len(pasted), -1)}
    for shift, part in sorted(parts.items(), key=lambda each: -len(each[1])):
        if part and is_same(part[-1], part[-1] + shift) and all(is_same(at, at + shift) for at in part):
            # Stock phrases, such as "OK", or "Any news?" and "Not yet.", may well be said again.
            weight = len(part) + any(len(pasted[at].text.encode()) > _STOCK_PHRASE_BYTES for at in part)
            if part.stop + shift == size and (weight > 1 or len(pasted) == 1):
                return part
            if weight > 2 or (part.start > 0 and len(part) > 1):
                return part
    return range(0)


def _merged(
    state: Conversation, messages: list[ChatMessage], batches: Sequence[MessageBatch]
) -> tuple[Conversation, list[ChatMessage]]:
    originals = state.originals
    for given, is_pasted in batches:
        before, after = new_messages(given, messages, originals) if is_pasted else ((), given)
        messages = [*before, *messages, *after]
        originals = originals and (*map(_mark, before), *originals, *map(_mark, after))
    return state.model_copy(update={"originals": originals}), messages


def _mark(message: ChatMessage) -> tuple[Speaker, int]:
    """16 bits are enough to line a paste up, and too few to keep a text that was removed."""
    return message.speaker, zlib.crc32(one_line(message.text).encode()) & 0xFFFF


def _now() -> str:
    return datetime.now(UTC).isoformat()
