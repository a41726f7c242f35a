"""Let one request write the documents to a service's prompt cache, so that the others read them from there."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from cachetools import TTLCache

from debate.models.protocol import Request
from debate.text.sentences import estimate_tokens

_MIN_TOKENS = 512  # no service caches less
_ENTRY_SECONDS = 280  # Anthropic's entries last five minutes from their last use, and the others' longer
_MAX_WAIT_SECONDS = 60
_MAX_ENTRIES = 1000


class CacheWrites:
    """For one model. An entry can be read once a reply has begun, and until then each request pays to write it."""

    def __init__(self) -> None:
        self._begun: TTLCache[int, anyio.Event] = TTLCache(_MAX_ENTRIES, _ENTRY_SECONDS)

    @asynccontextmanager
    async def turn(self, request: Request) -> AsyncIterator[anyio.Event | None]:
        """The first request gets an event, which it sets when its reply begins. The others wait for that."""
        documents = request.system[: request.shared]
        if estimate_tokens(documents) < _MIN_TOKENS:
            yield None
            return
        key = hash(documents)
        if begun := self._begun.get(key):
            self._begun[key] = begun
            with anyio.move_on_after(_MAX_WAIT_SECONDS):
                await begun.wait()
            yield None
            return
        begun = self._begun[key] = anyio.Event()
        try:
            yield begun
        finally:
            if not begun.is_set():  # it failed, so the next to come is the first again
                self._begun.pop(key, None)
                begun.set()
