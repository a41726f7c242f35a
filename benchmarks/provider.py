"""The tests' loopback server as a provider for benchmarks: a fixed delay, then a valid answer."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.loopback import Loopback, Received
from tests.soak.speakers import answer

LOOK_UP_SHARE = 0.1  # of the latency: a lookup runs no model


@contextmanager
def provider(latency: float, reply: Callable[[Received], str] = answer) -> Iterator[Loopback]:
    def respond(request: Received) -> str:
        time.sleep(latency)
        return reply(request)

    with Loopback(respond) as server:
        server.on_lookup = lambda request: time.sleep(latency * LOOK_UP_SHARE)
        yield server
