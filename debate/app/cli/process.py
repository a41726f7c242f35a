"""Set up the process, so that signals and closed pipes lose no work."""

import errno
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def guard_output() -> None:
    """A reader that leaves, as `head` does, must not stop a debate whose calls are already being paid for."""
    for name in ("stdout", "stderr"):
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            setattr(sys, name, _Output(stream))


def interrupt_on_termination() -> None:
    """Make `kill` and a closed terminal act as Ctrl-C does."""
    signal.signal(signal.SIGTERM, _interrupt)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # `nohup` ignores it
        signal.signal(signal.SIGHUP, _hang_up)


class _Output(io.TextIOWrapper):
    """A standard stream that discards its text once nobody reads it."""

    def __init__(self, stream: io.TextIOWrapper) -> None:
        super().__init__(
            stream.buffer,
            stream.encoding,
            errors="replace",  # the code page may lack a character
            line_buffering=stream.line_buffering,
            write_through=stream.write_through,
        )
        self._original = stream  # if collected, it would close the buffer
        # Windows reports a closed pipe as EINVAL. EIO means a closed terminal, but on a file it is a real failure.
        self._closed_codes = (errno.EIO,) if stream.isatty() else (errno.EPIPE, errno.EINVAL)

    def write(self, text: str) -> int:
        with self._discard_if_closed():
            super().write(text)
        return len(text)

    def flush(self) -> None:
        with self._discard_if_closed():
            super().flush()

    @contextmanager
    def _discard_if_closed(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in self._closed_codes:
                raise
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self.fileno())


def _hang_up(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # the shell and the system each send one, and a second would force the exit
    _interrupt()


def _interrupt(*_: object) -> None:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.raise_signal(signal.SIGINT)
        return
    # A script's background job ignores SIGINT. Raised between two steps of the event loop, KeyboardInterrupt
    # cancels the tasks, which then record how they ended.
    import asyncio

    try:
        asyncio.get_running_loop().call_soon_threadsafe(signal.default_int_handler, signal.SIGINT, None)
    except RuntimeError:
        raise KeyboardInterrupt from None
