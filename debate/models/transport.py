"""The HTTP client beneath every SDK."""

import functools
from urllib.request import getproxies

import httpx2

from debate.models.routes import Service

# A whole request has a deadline of its own, which a timeout for each read would only muddle.
TIMEOUT = httpx2.Timeout(None, connect=10)
_LANE_WIDTH = 8
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=30)
_NEUTRAL_HEADERS = ("host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent")
# Reading the certificates takes 70 ms, so every client shares one reading.
_certificates = functools.cache(httpx2.create_ssl_context)


def http_client(service: Service) -> httpx2.AsyncClient:
    # A proxy named in the environment cannot reach this machine's own servers.
    trust_env = not (service.on_this_machine and service.base_url.startswith("http://"))
    return httpx2.AsyncClient(
        transport=None if trust_env and getproxies() else _Lanes(),
        verify=_certificates(),
        timeout=TIMEOUT,
        limits=_LIMITS,
        follow_redirects=False,  # a redirect would carry a key in a custom header to another host
        trust_env=trust_env,
        event_hooks={"request": [_keep_neutral_headers] if service.dialect == "compatible" else []},
    )


class _Lanes(httpx2.AsyncBaseTransport):
    """Several small pools. One pool goes through all of its connections twice for each request."""

    def __init__(self) -> None:
        self._waiting: dict[httpx2.AsyncHTTPTransport, int] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        lane = next((lane for lane, count in self._waiting.items() if count < _LANE_WIDTH), None)
        lane = lane or httpx2.AsyncHTTPTransport(verify=_certificates(), limits=_LIMITS)
        self._waiting[lane] = self._waiting.get(lane, 0) + 1
        try:
            return await lane.handle_async_request(request)
        finally:
            self._waiting[lane] -= 1

    async def aclose(self) -> None:
        for lane in self._waiting:
            await lane.aclose()


async def _keep_neutral_headers(request: httpx2.Request) -> None:
    """OpenAI's SDK adds an organisation, a project and custom headers from the environment. They are OpenAI's."""
    for name in list(request.headers):
        if name not in _NEUTRAL_HEADERS and name != "authorization":
            del request.headers[name]
