"""Erase a debate, an evaluation or a conversation, with its documents and whatever the caches hold of it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from debate.core.config.files import home
from debate.core.config.settings import CacheSettings
from debate.core.events import ModelCalled, ReportWritten
from debate.core.evidence import EvidenceFound
from debate.core.storage.conversations import Conversations
from debate.core.storage.erasure import VECTORS_FOLDER
from debate.core.storage.history import History, HistoryEntry
from debate.errors import InputError, StoreError
from debate.models.cache import ResponseCache


@dataclass(frozen=True)
class Deleted:
    id: str
    kind: str
    reports: list[str]
    """The report files, which are left."""
    cache_cleared: bool
    """The whole cache was emptied, because the log does not say which entries were this run's."""
    obstacle: str | None
    """Why its text is not yet erased from the disk."""


def delete(id: str, confirm: Callable[[HistoryEntry], bool]) -> Deleted | None:
    """None if `confirm` declines."""
    with History() as history:
        entry = history.find(id)
        if entry.parent:
            raise InputError(f"{entry.id} is part of an evaluation. To erase all of it: debate delete {entry.parent}")
        if entry.status == "running":
            raise InputError(
                f"{entry.id} is running. Wait for it or stop it, and then delete it.",
                code="already-running",
                id=entry.id,
            )
        if not confirm(entry):
            return None
        with history.claim(entry.id):
            keys, reports = _traces(entry.id, history)
            try:
                # The cache goes first: once the log is gone, nothing says which entries to erase.
                in_cache = _cache(home()).clear() if None in keys else _cache(home()).erase(filter(None, keys))
                in_history = history.delete(entry.id)
            except StoreError as error:
                raise StoreError(f"{entry.id} is not deleted. {error}") from None
        return Deleted(entry.id, entry.kind, reports, cache_cleared=None in keys, obstacle=in_history or in_cache)


def delete_conversation(name: str) -> str | None:
    """Returns any obstacle to erasing its text from the disk."""
    with History() as history:
        conversations = Conversations(history)
        conversations.get(name)
        in_cache = clear_vectors()
        return conversations.delete(name) or in_cache


def clear_vectors() -> str | None:
    """Erase all the coach's embeddings: they are keyed by text, not by conversation, and are recomputed when needed."""
    return _cache(home() / VECTORS_FOLDER).clear()


def _cache(parent: Path) -> ResponseCache:
    return ResponseCache(parent / "cache", CacheSettings(memory_hours=0, disk_days=0))


def _traces(id: str, history: History) -> tuple[set[str | None], list[str]]:
    """The run's cache keys, with None for any that is unknown, and its reports."""
    keys: set[str | None] = set()
    reports = []
    for run in (id, *(debate.id for debate in history.entries(parent=id))):
        try:
            events = history.events(run)
        except StoreError:  # a damaged debate can be deleted too
            keys.add(None)
            continue
        calls = [event for event in events if isinstance(event, ModelCalled)]
        # Earlier releases did not mark their vectors.
        keys |= {None if call.purpose == "embedding" and not call.cache_key else call.cache_key for call in calls}
        keys |= {key for event in events if isinstance(event, EvidenceFound) for key in event.cache_keys}
        reports += [event.path for event in events if isinstance(event, ReportWritten)]
    return keys, list(dict.fromkeys(reports))
