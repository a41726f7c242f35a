"""Terminal input and output. Results go to stdout and notices to stderr, always as plain text."""

import json
import os
import sys
from collections.abc import Callable
from functools import cache

import anyio.to_thread
from rich.console import Console
from rich.text import Text

from debate.errors import InputError, LeftError
from debate.inputs.files import decode
from debate.text.safe import printable

# Results go to stdout and notices to stderr. Whatever is printed stays text, on any code page.


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A reader that leaves, as `head` does, must not end a debate whose calls are already being paid for."""
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, self.file.fileno())
        os.close(nowhere)


@cache
def out() -> Console:
    return _Console(markup=False, emoji=False, highlight=False, force_terminal=None if sys.stdout.isatty() else False)


@cache
def err() -> Console:
    terminal = None if sys.stderr.isatty() else False
    return _Console(stderr=True, markup=False, emoji=False, highlight=False, force_terminal=terminal)


def say(text: str, style: str = "") -> None:
    """A line of results, never broken, so that a path or command can be copied."""
    out().print(Text(printable(text), style), soft_wrap=True)


def notice(text: str, style: str = "yellow") -> None:
    err().print(Text(printable(text), style), soft_wrap=True)


def print_json(document: object) -> None:
    readable = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    text = json.dumps(document, ensure_ascii=not readable, indent=2)
    # JSON lets C1 control codes through, and some terminals obey them.
    sys.stdout.write(text.translate({code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}) + "\n")
    sys.stdout.flush()


def money(usd: float | None) -> str:
    return "cost unknown" if usd is None else f"${usd:.4f}" if 0 < usd < 1 else f"${usd:.2f}"


# Read what a person types or pipes in, one passage at a time.

QUIT = "/quit"
_MOST_BYTES = 5_000_000


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


class Keyboard:
    """A blank line or Ctrl-D ends a passage. With `commands`, so does a first line that starts with a slash."""

    def __init__(self, *, commands: bool = False) -> None:
        self.edits = at_terminal() and sys.stderr.isatty()
        """Whether passages are typed into an editor, which clears itself afterwards."""
        self._commands = commands
        self._left = False

    async def passage(self, *, start: str = "") -> str:
        """Never blank. Raises `LeftError` for `/quit`, Ctrl-C in the editor, and the end of input."""
        while not self._left:
            if self.edits:
                text = await edit(self._is_ended, start=start)
            else:
                # In a thread, so that calls under way go on and Ctrl-C is heard.
                text = await anyio.to_thread.run_sync(self._read, abandon_on_cancel=True)
            before, _, last = printable(text).strip().rpartition("\n")
            self._left |= last.strip().casefold() == QUIT
            if text := (before if last.strip().casefold() == QUIT else f"{before}\n{last}").strip():
                return text
        raise LeftError("The person left.")

    def _is_ended(self, text: str) -> bool:
        """Whether Enter after `text` ends the passage."""
        last = text.rpartition("\n")[2].strip().casefold()
        return not last or last == QUIT or (self._commands and text.startswith("/"))

    def _read(self) -> str:
        raw = b""
        while line := sys.stdin.buffer.readline(_MOST_BYTES) if sys.stdin else b"":
            raw += line
            if len(raw) >= _MOST_BYTES:
                raise InputError("Standard input goes on for 5 MB with no blank line. End each turn with one.")
            if self._is_ended(line.decode(errors="replace").rstrip("\n")):
                break
        else:
            self._left = not (raw and at_terminal())  # a terminal can be read again after Ctrl-D
        return decode(raw, source="standard input")


# A small editor on stderr. Unlike the terminal's own, it takes long lines, and keeps a paste's blank lines.


async def edit(is_ended: Callable[[str], bool], *, start: str = "") -> str:
    """The text, once Enter is pressed at its end and `is_ended` agrees, or Ctrl-D is pressed."""
    from prompt_toolkit import PromptSession
    from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
    from prompt_toolkit.output import create_output
    from prompt_toolkit.output.vt100 import Vt100_Output

    keys = KeyBindings()

    @keys.add("enter")
    def _enter(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.document.is_cursor_at_the_end and is_ended(buffer.text):
            event.app.exit(result=buffer.text)
        else:
            buffer.insert_text("\n")

    @keys.add("c-d")
    def _end(event: KeyPressEvent) -> None:
        if event.current_buffer.text.strip():
            event.app.exit(result=event.current_buffer.text)
        else:
            event.app.exit(exception=LeftError)

    output = create_output(sys.stderr)
    if isinstance(output, Vt100_Output):
        output.enable_cpr = False  # only menus need the cursor's place, and not every terminal tells it
    session = PromptSession[str](
        "> ",
        multiline=True,
        prompt_continuation="  ",
        key_bindings=keys,
        output=output,
        erase_when_done=True,
        interrupt_exception=LeftError,
    )
    return await session.prompt_async(default=start, set_exception_handler=False)
