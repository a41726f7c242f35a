"""Fetch a web address within limits. One that a stranger chose is fetched only if it is public."""

import logging
import socket
from contextlib import suppress
from importlib.metadata import version
from ipaddress import IPv6Address, ip_address, ip_network
from typing import NamedTuple

import anyio
import httpx2

from debate.documents.limits import too_large
from debate.errors import InputError
from debate.text.redaction import public_address

MAX_MEGABYTES = 10
MAX_SECONDS = 30
MAX_REDIRECTS = 5

_CONNECT_SECONDS = 5  # for each of a host's addresses
_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
_PORTS = (80, 443)
_AZURE_PLATFORM = ip_address("168.63.129.16")  # global by its number, but served by the machine's own host


class Download(NamedTuple):
    raw: bytes
    media_type: str
    url: httpx2.URL
    """Where the redirects end."""


async def download(address: str, label: str, fix: str, transport: httpx2.AsyncBaseTransport | None = None) -> Download:
    """Raises `InputError`, which calls the address `label` and ends with `fix`. A `transport` uses no proxy."""

    def has_no_secret(record: logging.LogRecord) -> bool:
        return not any(public_address(str(each)) != str(each) for each in record.args or ())

    log = logging.getLogger("httpx2")  # it logs each request's whole address
    # Some sites, such as Wikipedia, refuse a library's default.
    headers = {"User-Agent": f"debate-orchestrator/{version('debate-orchestrator')}"}
    raw = bytearray()
    log.addFilter(has_no_secret)
    try:
        with anyio.fail_after(MAX_SECONDS):
            async with httpx2.AsyncClient(timeout=None, headers=headers, transport=transport) as client:
                request = client.build_request("GET", address)
                # Followed here, because the client would read each redirect's body whole, whatever its size.
                for _ in range(MAX_REDIRECTS + 1):
                    reply = await client.send(request, stream=True)
                    if reply.next_request is None:
                        break
                    await reply.aclose()
                    request = reply.next_request
                else:
                    raise InputError(f"{label} redirects more than {MAX_REDIRECTS} times, the limit. {fix}")
                if not reply.is_success:
                    raise InputError(f"Cannot fetch {label}: HTTP {reply.status_code}. {fix}")
                async for data in reply.aiter_bytes():
                    raw += data
                    if len(raw) > MAX_MEGABYTES * 1_000_000:
                        raise too_large(label, f"{MAX_MEGABYTES} MB for an address")
                media_type = reply.headers.get("content-type", "").partition(";")[0].strip().lower()
                return Download(bytes(raw), media_type, reply.url)
    except TimeoutError:
        raise InputError(f"{label} took more than {MAX_SECONDS} s, the limit. {fix}") from None
    except (httpx2.InvalidURL, UnicodeError, OverflowError):  # their messages can quote part of a password
        raise InputError(f"Cannot fetch {label}: the address is not valid. {fix}") from None
    except httpx2.HTTPError as error:
        raise InputError(f"Cannot fetch {label}: {str(error) or type(error).__name__}. {fix}") from None
    finally:
        log.removeFilter(has_no_secret)


class PublicTransport(httpx2.AsyncBaseTransport):
    """Checks every request, and so every redirect. It connects to the IP address that it checked: a second look-up
    of the name could give another.
    """

    def __init__(self, inner: httpx2.AsyncBaseTransport) -> None:
        self._inner = inner

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url, host = request.url, request.url.raw_host.decode()
        if url.port not in (None, *_PORTS):
            raise httpx2.ConnectError("its port is not 80 or 443")
        addresses = await resolve(host) if url.scheme in ("http", "https") and not url.userinfo else []
        if not (addresses and all(map(is_public, addresses))):
            raise httpx2.ConnectError("it has no public address")
        extensions = {"sni_hostname": host, "timeout": httpx2.Timeout(None, connect=_CONNECT_SECONDS).as_dict()}
        # A connection is known by its IP address, so it must not be used again for another name's certificate.
        headers = {**request.headers, "connection": "close"}
        for address in addresses:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                pinned = httpx2.Request("GET", url.copy_with(host=address), headers=headers, extensions=extensions)
                return await self._inner.handle_async_request(pinned)
        raise httpx2.ConnectError("there is no connection")

    async def aclose(self) -> None:
        await self._inner.aclose()


async def resolve(host: str) -> list[str]:
    """Its IP addresses; none if it is unknown."""
    try:
        return [entry[4][0] for entry in await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except OSError:
        return []


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):  # some stand for an IPv4 address
        if inner := ip_address(ip.packed[12:]) if ip in _NAT64 else ip.sixtofour:
            return is_public(str(inner))
        return ip.is_global and ip in _UNICAST
    return ip.is_global and not ip.is_multicast and ip != _AZURE_PLATFORM
