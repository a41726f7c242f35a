"""One real Chromium for all these tests, and for each a fresh page that must keep to its server and log no error."""

import os
import shutil
import threading
from importlib.util import find_spec

import pytest

from tests.app.web.support import TIMEOUT_SECONDS
from tests.support.speeches import AGAINST

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Without a graphics card, an animation takes a core.
_CONTEXT = {"locale": "en-GB", "reduced_motion": "reduce"}
_TIMEOUT_SECONDS_MS = 30_000


def _lacking(reason: str) -> None:
    """CI must not pass by skipping."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


# Playwright runs an event loop in this thread, so it must be gone before another file's async tests begin.
@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        _lacking("The browser tests need `chromium` on PATH.")
    if find_spec("playwright") is None:
        _lacking("The browser tests need the `playwright` package.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=_TIMEOUT_SECONDS_MS)
    return expect


@pytest.fixture
def errors():
    """What the console logged. A test that expects an entry takes it out."""
    return []


@pytest.fixture
def visit(browser, site, errors):
    """Opens an address of the site, with Playwright's options for a context."""
    origin, asked, contexts = f"127.0.0.1:{site.base_url.port}", [], []

    def log(message):
        # A half-filled form gets no estimate, and Chromium logs that response.
        if message.type == "error" and not message.location["url"].endswith("/api/estimate"):
            errors.append(message.text)

    def visit(address: str = "/", **options):
        context = browser.new_context(base_url=f"http://{origin}", **_CONTEXT | options)
        contexts.append(context)
        context.set_default_timeout(_TIMEOUT_SECONDS_MS)
        page = context.new_page()
        page.on("request", lambda request: asked.append(request.url))
        page.on("websocket", lambda socket: asked.append(socket.url))
        page.on("console", log)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert [url for url in asked if not url.startswith((f"http://{origin}/", f"ws://{origin}/", "blob:"))] == []
    assert errors == []


@pytest.fixture
def gate(cast, site):
    """Holds the seat against in its second round, until it is set."""
    gate, speeches = threading.Event(), iter(AGAINST)

    def speak(request):
        if "<speech" in request.user:
            gate.wait(TIMEOUT_SECONDS)
        return next(speeches)

    cast["con"] = speak
    yield gate
    gate.set()
