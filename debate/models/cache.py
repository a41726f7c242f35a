"""The response cache, in memory and on disk. A disk error counts as a miss."""

import contextlib
import hashlib
import json
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import anyio
import diskcache
from cachetools import TLRUCache
from pydantic import ValidationError

from debate.core.config.settings import CacheSettings
from debate.core.storage.erasure import erase_deleted
from debate.errors import AccountError, Coded, StoreError, UnknownModelError
from debate.models.protocol import Model, Observer, Reply, Request, ServerInfo, Wrapper
from debate.records import Call

T = TypeVar("T")

_LOCK_SECONDS = 2
_MEMORY_ENTRIES = 1024
_BACKOFF_SECONDS = 30
_CHECK_SECONDS = 60
VECTORS = "vectors"
"""The tag of every embedding. As a key, it stands for all of them: they are keyed by text, and runs share them."""


@dataclass(frozen=True)
class CacheStats:
    entries: int
    bytes: int
    folder: Path


class ResponseCache:
    """The disk is used from the event loop, since handing a row to a thread costs more than writing it."""

    def __init__(self, folder: Path, settings: CacheSettings, *, enabled: bool = True) -> None:
        self.folder = folder
        self._database = folder / diskcache.core.DBNAME
        memory_seconds = settings.memory_hours * 3600 if enabled else 0
        self._disk_seconds = settings.disk_days * 86400 if enabled else 0
        self.enabled = bool(memory_seconds or self._disk_seconds)
        self._memory: TLRUCache[str, tuple[str, float]] = TLRUCache(
            _MEMORY_ENTRIES, ttu=lambda key, entry, now: min(entry[1], now + memory_seconds), timer=lambda: time.time()
        )
        self._disk: _DiskCache | None = None
        self._retry_at: dict[str, float] = {}
        self._problem: str | None = None
        self._reported = False

    def get(self, key: str) -> str | None:
        if entry := self._memory.get(key):
            return entry[0]
        if self._disk_seconds and (stored := self._on_disk("read", lambda disk: disk.get(key))):
            self._memory[key] = stored
            return stored[0]
        return None

    def put(self, key: str, value: str, tag: str | None = None) -> None:
        self._memory[key] = value, float("inf")
        if self._disk_seconds:
            self._on_disk("written", lambda disk: disk.put(key, value, self._disk_seconds, tag))

    def take_problem(self) -> str | None:
        """The first disk error. It is returned only once."""
        if self._reported or self._problem is None:
            return None
        self._reported = True
        return self._problem

    def figures(self) -> CacheStats:
        """What is on disk and has not expired. Raises `StoreError` if the cache cannot be read."""
        if not self.folder.exists():
            return CacheStats(0, 0, self.folder)
        try:
            return CacheStats(*_DiskCache(self.folder).measure_and_close(), self.folder)
        except Exception as error:
            raise StoreError(self._describe("read", error)) from None

    def erase(self, keys: Iterable[str]) -> str | None:
        """Remove these entries, or raise `StoreError`. Returns any obstacle to erasing their text from the files."""
        if not self.folder.is_dir():
            return None
        try:
            with contextlib.closing(_DiskCache(self.folder)) as disk:
                disk.delete(keys)
        except Exception as error:
            raise StoreError(self._describe("written", error)) from None
        return erase_deleted(self._database)

    def forget(self) -> None:
        """Empty the layer in memory, and open the disk anew, after entries were erased from outside."""
        self._memory.clear()
        self.close()

    def clear(self) -> str | None:
        """As `erase`, for every entry. It also repairs a corrupt cache, and works on a full disk."""
        self.forget()
        self._retry_at.clear()
        if not self.folder.is_dir():
            return None
        # The file stays if it can: a server may have it open. Windows would refuse to remove it, and elsewhere the
        # server would go on reading the removed file.
        with contextlib.suppress(Exception):
            with contextlib.closing(_DiskCache(self.folder)) as disk:
                disk.clear()
            return erase_deleted(self._database)
        try:
            shutil.rmtree(self.folder)
        except OSError as error:
            raise StoreError(
                f"Cannot clear {self.folder}: {error.strerror or error}. Close any program that holds it, or delete it."
            ) from None
        return None

    def close(self) -> None:
        """Close the database. The next use opens it again."""
        disk, self._disk = self._disk, None
        if disk:
            disk.close()

    def _on_disk(self, verb: str, action: "Callable[[_DiskCache], T]") -> T | None:
        if time.monotonic() < self._retry_at.get(verb, 0.0):
            return None
        try:
            self._disk = self._disk or _DiskCache(self.folder)
            return action(self._disk)
        except Exception as error:  # a damaged database can make diskcache raise anything
            self._problem = self._problem or self._describe(verb, error)
            # Each attempt on a locked database takes seconds. Reads back off separately: a full disk is readable.
            self._retry_at[verb] = time.monotonic() + _BACKOFF_SECONDS
            return None

    def _describe(self, verb: str, error: Exception) -> str:
        return (
            f"The response cache in {self.folder} cannot be {verb} ({str(error) or 'it is locked'}), so replies may "
            "be paid for again. Close any program that holds it, check its permissions and free space, or delete it."
        )


class Cached(Wrapper):
    """Answers repeated requests from the cache.

    `origin` returns whatever affects a reply besides the model's name and the request, such as the endpoint.
    """

    def __init__(self, inner: Model, cache: ResponseCache, origin: Callable[[], str]) -> None:
        super().__init__(inner)
        self._cache = cache
        self._origin = origin
        self._server: ServerInfo | None = None
        self._check_key = self._digest("check ")
        self._in_flight: dict[str, anyio.Event] = {}
        self._check_lock = anyio.Lock(fast_acquire=True)
        self._checked_until = float("-inf")

    async def complete(self, request: Request, observer: Observer) -> Reply:
        if not self._cache.enabled:
            return await self.inner.complete(request, observer)
        key = observer.cache_key = self._key(request)
        # Identical concurrent requests would each be billed, and a rerun could replay only one of their replies.
        while pending := self._in_flight.get(key):
            await pending.wait()
        self._in_flight[key] = anyio.Event()
        try:
            return await self._complete(key, request, observer)
        finally:
            self._in_flight.pop(key).set()
            if problem := self._cache.take_problem():
                observer.notice(Coded(problem, "cache-failed"))

    def contains(self, request: Request) -> bool:
        return self._stored_reply(self._key(request)) is not None

    async def check(self, occasion: str = "") -> ServerInfo | None:
        """Success is cached for `occasion`, so a rerun needs no request. Other occasions reuse it for a minute."""
        if not self._cache.enabled:
            return await self.inner.check()
        self._check_key = key = self._digest(f"check {occasion}")
        if stored := self._cache.get(key):
            return None if stored == "passed" else ServerInfo.model_validate_json(stored)
        async with self._check_lock:  # debates that start together share one look-up
            if anyio.current_time() >= self._checked_until:
                self._server = await self.inner.check()
                if self._server and self._server.kind == "unreachable":
                    return self._server
                self._checked_until = anyio.current_time() + _CHECK_SECONDS
        self._cache.put(key, self._server.model_dump_json() if self._server else "passed")
        return self._server

    async def _complete(self, key: str, request: Request, observer: Observer) -> Reply:
        if (reply := self._stored_reply(key)) and observer.accepts(reply):
            observer.settle(Call(model=self.name, cached=True, served=reply.served), None)
            if observer.streaming and reply.text:
                observer.text(reply.text)
            return reply
        try:
            reply = await self.inner.complete(request, observer)
        except (AccountError, UnknownModelError):
            self._checked_until = float("-inf")
            self._cache.put(self._check_key, "")  # so that the next run checks again before it spends anything
            raise
        if observer.accepts(reply):
            self._cache.put(key, reply.model_dump_json())
        return reply

    def _stored_reply(self, key: str) -> Reply | None:
        if stored := self._cache.get(key):
            with contextlib.suppress(ValidationError):
                return Reply.model_validate_json(stored)
        return None

    def _key(self, request: Request) -> str:
        # A schema's keys stay in their order, which is the order in which the model answers.
        return self._digest(
            vars(request)
            | {
                "messages": [(each.role, each.text, *filter(None, [each.picture.hex()])) for each in request.messages],
                "sampling": sorted((name, float(value)) for name, value in request.sampling.items()),
            }
        )

    def _digest(self, content: object) -> str:
        return hashlib.sha256(json.dumps([self._origin(), self.name, content], default=dict).encode()).hexdigest()


class _DiskCache:
    """A diskcache that stores only text. Blocking, and for use from one thread."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_mode & 0o077:
            folder.chmod(0o700)
        # On opening a locked database diskcache waits a minute, whatever its timeout.
        with contextlib.closing(sqlite3.connect(folder / diskcache.core.DBNAME, timeout=_LOCK_SECONDS)) as probe:
            probe.execute("BEGIN IMMEDIATE")
        # By default it keeps up to 96 MB of the file in memory, which a long batch fills and never reads again.
        self._cache = diskcache.Cache(
            str(folder),
            timeout=_LOCK_SECONDS,
            disk=_TextDisk,
            sqlite_mmap_size=0,
            sqlite_cache_size=256,
            sqlite_secure_delete=1,
        )

    def get(self, key: str) -> tuple[str, float] | None:
        """The value and the time at which it expires."""
        value, expiry = self._cache.get(key, expire_time=True)
        return None if value is None else (value, float(expiry or "inf"))

    def put(self, key: str, value: str, seconds: float, tag: str | None) -> None:
        self._cache.set(key, value, expire=seconds, tag=tag)

    def delete(self, keys: Iterable[str]) -> None:
        with self._cache.transact():
            for key in keys:
                if key == VECTORS:
                    self._cache.evict(VECTORS)
                self._cache.delete(key)

    def clear(self) -> None:
        self._cache.clear()

    def measure_and_close(self) -> tuple[int, int]:
        """Live entries, and bytes on disk."""
        with contextlib.closing(self):
            self._cache.expire()
            return len(self._cache), self._cache.volume()

    def close(self) -> None:
        self._cache.close()


class _TextDisk(diskcache.Disk):  # type: ignore[misc]
    """diskcache unpickles any row that says it is a pickle, which would let the folder's writers run code here."""

    def get(self, key: object, raw: bool) -> object:
        return key

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> str | None:
        return value if mode == diskcache.core.MODE_RAW and isinstance(value, str) else None

    def store(self, value: str, read: bool, key: object = None) -> tuple[int, int, None, str]:
        return 0, diskcache.core.MODE_RAW, None, value

    def remove(self, file_path: str) -> None:
        """No value is stored in a file, so never delete a file that a row names."""
