"""On a child's PYTHONPATH: refuse, before it happens, any use of a socket beyond 127.0.0.1, and log it."""

import os
import sys
from pathlib import Path


def _audit(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1", "::1"):
        with Path(os.environ["STRAY_LOG"]).open("a") as log:
            log.write(f"{event} {host!r} {sys.argv}\n")
        raise RuntimeError(f"{host!r} is not the loopback address")


sys.addaudithook(_audit)
