"""Terminal input and output. Results go to stdout and notices to stderr, always as plain text."""

import json
import sys
from collections.abc import Callable
from functools import cache

from rich.console import Console
from rich.text import Text

from debate.errors import InputError, LeftError
from debate.report.wording import dollars
from debate.text.safe import printable

_QUIT = "/quit"
_MAX_PASSAGE_BYTES = 5_000_000


@cache
def out() -> Console:
    return _console(stderr=False)


@cache
def err() -> Console:
    return _console(stderr=True)


def say(text: str, style: str = "") -> None:
    """Print a line of results, never wrapped, so that a path or command can be copied."""
    out().print(Text(printable(text), style), soft_wrap=True)


def say_wrapped(text: str) -> None:
    """Print prose, which a terminal would otherwise break in the middle of a word."""
    out().print(Text(printable(text)), soft_wrap=not out().is_terminal)


def notice(text: str, style: str = "yellow") -> None:
    err().print(Text(printable(text), style), soft_wrap=True)


def print_json(document: object) -> None:
    readable = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    text = json.dumps(document, ensure_ascii=not readable, indent=2)
    # JSON lets C1 control codes through, and some terminals obey them.
    sys.stdout.write(text.translate({code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}) + "\n")
    sys.stdout.flush()


def money(usd: float | None) -> str:
    return "cost unknown" if usd is None else dollars(usd)


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


class Keyboard:
    """Reads typed or piped passages. A blank line or Ctrl-D ends one; with `commands`, so does a `/command`."""

    def __init__(self, *, commands: bool = False) -> None:
        self.uses_editor = at_terminal() and sys.stderr.isatty()
        """Whether passages are typed into an editor, which clears itself afterwards."""
        self._commands = commands
        self._has_quit = False

    async def passage(self, *, start: str = "") -> str:
        """The next non-blank passage. Raises `LeftError` for `/quit`, Ctrl-C in the editor, and the end of input."""
        import anyio.to_thread

        while not self._has_quit:
            if self.uses_editor:
                text = await _edit(self._is_ended, start=start)
            else:
                # In a thread, so that model calls continue and Ctrl-C still works.
                text = await anyio.to_thread.run_sync(self._read, abandon_on_cancel=True)
            before, _, last = printable(text).strip().rpartition("\n")
            self._has_quit |= last.strip().casefold() == _QUIT
            if text := (before if last.strip().casefold() == _QUIT else f"{before}\n{last}").strip():
                return text
        raise LeftError("The participant quit.")

    def _is_ended(self, text: str) -> bool:
        """Whether Enter after `text` ends the passage."""
        last = text.rpartition("\n")[2].strip().casefold()
        return not last or last == _QUIT or (self._commands and text.startswith("/"))

    def _read(self) -> str:
        from debate.inputs.files import decode

        raw = b""
        while line := sys.stdin.buffer.readline(_MAX_PASSAGE_BYTES) if sys.stdin else b"":
            raw += line
            if len(raw) >= _MAX_PASSAGE_BYTES:
                raise InputError("Standard input has 5 MB with no blank line. End each turn with one.")
            if self._is_ended(line.decode(errors="replace").rstrip("\n")):
                break
        else:
            self._has_quit = not (raw and at_terminal())  # a terminal can be read again after Ctrl-D
        return decode(raw, source="standard input")


async def _edit(is_ended: Callable[[str], bool], *, start: str = "") -> str:
    """Read text until Ctrl-D, or Enter at the end of a text for which `is_ended` is true.

    Unlike the terminal's own line editing, this accepts long lines and keeps the blank lines in a paste.
    """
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
        output.enable_cpr = False  # only menus need the cursor position, and not every terminal reports it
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


def _console(*, stderr: bool) -> Console:
    terminal = None if (sys.stderr if stderr else sys.stdout).isatty() else False
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, force_terminal=terminal)
