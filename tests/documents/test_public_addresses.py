"""The guard on addresses that a search gives. The resolver and the transport are fakes, so nothing is sent."""

from ipaddress import ip_address

import httpx2
import pytest

from debate.documents import download as fetching
from debate.documents.download import PublicTransport, download
from debate.errors import InputError

pytestmark = pytest.mark.anyio

PUBLIC, PUBLIC_6 = "93.184.216.34", "2606:2800:220:1::1"
NOT_PUBLIC = (
    *("127.0.0.1", "0.0.0.0", "10.0.0.5", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"),
    *("::1", "::", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1"),
    *("::ffff:10.0.0.5", "::10.0.0.5", "64:ff9b::10.0.0.5", "2002:a00:5::1"),
    *("168.63.129.16", "64:ff9b::168.63.129.16"),
)


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Network:
    def __init__(self):
        self.names = {"site.example": [PUBLIC], "inner.example": ["10.0.0.5"]}
        self.location = None
        self.requests = []

    async def resolve(self, host):
        try:
            return [str(ip_address(host))]
        except ValueError:
            return self.names.get(host, [])

    def answer(self, request):
        self.requests.append(request)
        if request.url.host == PUBLIC_6:
            raise httpx2.ConnectError("no route")
        if self.location and request.url.path == "/":
            return httpx2.Response(302, headers={"location": self.location})
        return httpx2.Response(200, text="Text.")

    async def get(self, address):
        return await download(address, "the page", "", PublicTransport(httpx2.MockTransport(self.answer)))


@pytest.fixture
def network(monkeypatch):
    monkeypatch.setattr(fetching, "resolve", (network := Network()).resolve)
    return network


@pytest.mark.parametrize("address", NOT_PUBLIC)
async def test_a_name_with_any_address_that_is_not_public_is_refused(network, address):
    network.names["site.example"] = [PUBLIC, address]

    with pytest.raises(InputError, match="no public address"):
        await network.get("http://site.example/")

    assert network.requests == []


@pytest.mark.parametrize(
    "location",
    ["http://inner.example/x", "//10.0.0.5/x", "http://[::1]/x", "http://unknown.example/x", "ftp://site.example/x"],
)
async def test_a_redirect_is_checked_again(network, location):
    network.location = location

    with pytest.raises(InputError):
        await network.get("http://site.example/")

    assert [request.url.host for request in network.requests] == [PUBLIC]


async def test_the_connection_goes_to_the_address_that_was_checked(network):
    network.names["site.example"], network.location = [PUBLIC_6, PUBLIC], "/moved"

    page = await network.get("https://site.example/")

    last = network.requests[-1]
    assert (page.raw, str(page.url)) == (b"Text.", "https://site.example/moved")
    assert (last.url.host, last.headers["host"], last.extensions["sni_hostname"]) == (PUBLIC, *["site.example"] * 2)


async def test_a_name_that_turns_private_between_requests_is_refused(network, monkeypatch):
    answers, network.location = iter([[PUBLIC], ["127.0.0.1"]]), "/again"

    async def resolve(host):
        return next(answers)

    monkeypatch.setattr(fetching, "resolve", resolve)

    with pytest.raises(InputError, match="no public address"):
        await network.get("http://site.example/")

    assert len(network.requests) == 1


async def test_only_the_ports_of_the_web_are_used(network):
    network.location = "http://site.example:8080/x"

    for address in ("https://site.example:22/x", "http://site.example/"):
        with pytest.raises(InputError, match="not 80 or 443"):
            await network.get(address)
    await network.get("http://site.example:443/x")

    assert [request.url.port for request in network.requests] == [None, 443]
