"""Erase a debate or an evaluation, with its documents and its cached replies."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from debate.core.events import ModelCalled, ReportWritten
from debate.core.files import home
from debate.core.history import History, HistoryEntry
from debate.core.settings import CacheSettings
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


def delete(id: str, confirm: Callable[[HistoryEntry], bool]) -> Deleted | None:
    """None if `confirm` declines."""
    with closing(History(home())) as history:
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
        with (
            history.claim(entry.id),
            closing(ResponseCache(home() / "cache", CacheSettings(memory_hours=0, disk_days=0))) as cache,
        ):
            keys, reports = _traces(entry.id, history)
            # The cache goes first: once the log is gone, nothing says which entries to erase.
            if None in keys:
                cache.clear()
            else:
                cache.erase(filter(None, keys))
            history.delete(entry.id)
        return Deleted(entry.id, entry.kind, reports, cache_cleared=None in keys)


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
        keys |= {None if e.purpose == "embedding" else e.cache_key for e in events if isinstance(e, ModelCalled)}
        reports += [event.path for event in events if isinstance(event, ReportWritten)]
    return keys, list(dict.fromkeys(reports))
