"""Find out whether the `ollama` and `llamacpp` endpoints really are those servers, and share a server's time."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from debate.models.hosted.services import Service
from debate.models.protocol import Model, Observer, Reply, Request, ServerInfo, Wrapper

_INFO_PATHS = {"ollama": "/api/version", "llamacpp": "/props"}
_MIN_OLLAMA_VERSION = (0, 12, 11)  # the first with token probabilities
_MIN_SHARED_CHARACTERS = 120
_MIN_GAIN = 0.02  # of a deadline: moving hundreds of timers after every reply would block the event loop


def can_identify(service: Service) -> bool:
    return service.name in _INFO_PATHS


async def identify(service: Service) -> ServerInfo:
    """A proxy, or an older version of the server, is `other`. It is then used as any compatible endpoint."""
    import httpx2

    from debate.models.hosted.transport import http_client

    try:
        async with http_client(service) as client:
            reply = await client.get(service.root + _INFO_PATHS[service.name], headers=service.headers)
        if reply.is_server_error:  # llama.cpp answers 503 while it loads its model
            return ServerInfo(kind="unreachable")
        if service.name == "ollama":
            version = tuple(map(int, re.findall(r"\d+", reply.json()["version"])))
            return ServerInfo(kind="ollama" if version >= _MIN_OLLAMA_VERSION else "other")
        return ServerInfo(kind="llamacpp", context_tokens=reply.json()["default_generation_settings"]["n_ctx"] or None)
    except httpx2.HTTPError:
        return ServerInfo(kind="unreachable")
    except (ValueError, TypeError, LookupError):
        return ServerInfo(kind="other")


class QueuedDeadlines:
    """Deadlines that do not count the time spent in a server's queue.

    A user's own server may answer one request at a time. So whenever a request ends in time, the deadlines of the
    others start again, up to `max_restarts` times each.
    """

    def __init__(self, max_restarts: int) -> None:
        self._max_restarts = max_restarts
        self._restarts: dict[anyio.CancelScope, int] = {}

    @asynccontextmanager
    async def limit(self, seconds: float) -> AsyncIterator[None]:
        """As `anyio.move_on_after`."""
        with anyio.move_on_after(seconds) as scope:
            self._restarts[scope] = 0
            try:
                yield
            finally:
                del self._restarts[scope]
            deadline = anyio.current_time() + seconds
            for other, count in self._restarts.items():
                if count < self._max_restarts and deadline - other.deadline > _MIN_GAIN * seconds:
                    self._restarts[other] += 1
                    other.deadline = deadline


class PrefixQueue(Wrapper):
    """Runs requests that share a long prefix one after another, in order.

    llama.cpp keeps one prompt in each slot. Sent together, they would go to different slots, and each would
    process the prefix again. On a CPU that costs more than batching gains.
    """

    def __init__(self, inner: Model) -> None:
        super().__init__(inner)
        self._pending: dict[anyio.Event, str] = {}

    async def complete(self, request: Request, observer: Observer) -> Reply:
        start = "".join((request.system, *(message.text for message in request.messages)))[:_MIN_SHARED_CHARACTERS]
        earlier = [event for event, other in self._pending.items() if request.recurs and other == start]
        self._pending[done := anyio.Event()] = start
        try:
            for event in earlier:
                await event.wait()
            return await self.inner.complete(request, observer)
        finally:
            del self._pending[done]
            done.set()
