"""The HTTP client beneath every SDK."""

import functools
from urllib.request import getproxies

import httpx2

from debate.models.hosted.services import Service

# There is no read timeout, because each request has an overall deadline.
TIMEOUT = httpx2.Timeout(None, connect=10)
_POOL_SIZE = 8
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=30)
_STANDARD_HEADERS = ("host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent")
# Loading the certificates takes 70 ms, so all clients share one SSL context.
ssl_context = functools.cache(httpx2.create_ssl_context)


def http_client(service: Service) -> httpx2.AsyncClient:
    # A proxy named in the environment cannot reach this machine's own servers.
    trust_env = not (service.on_this_machine and service.base_url.startswith("http://"))
    return httpx2.AsyncClient(
        transport=None if trust_env and getproxies() else _ShardedTransport(),
        verify=ssl_context(),
        timeout=TIMEOUT,
        limits=_LIMITS,
        follow_redirects=False,  # a redirect would carry a key in a custom header to another host
        trust_env=trust_env,
        event_hooks={"request": [_strip_openai_headers] if service.dialect == "compatible" else []},
    )


class _ShardedTransport(httpx2.AsyncBaseTransport):
    """Spreads requests over small connection pools, because a pool scans all its connections twice per request."""

    def __init__(self) -> None:
        self._active: dict[httpx2.AsyncHTTPTransport, int] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        pool = next((pool for pool, count in self._active.items() if count < _POOL_SIZE), None)
        pool = pool or httpx2.AsyncHTTPTransport(verify=ssl_context(), limits=_LIMITS)
        self._active[pool] = self._active.get(pool, 0) + 1
        try:
            return await pool.handle_async_request(request)
        finally:
            self._active[pool] -= 1

    async def aclose(self) -> None:
        for pool in self._active:
            await pool.aclose()


async def _strip_openai_headers(request: httpx2.Request) -> None:
    """Remove the organisation, project and custom headers that OpenAI's SDK adds from the environment."""
    for name in list(request.headers):
        if name not in _STANDARD_HEADERS and name != "authorization":
            del request.headers[name]
