"""The coach in a terminal: its input loop, and the list of conversations."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from pathlib import Path

import anyio
from rich.status import Status
from rich.text import Text

from debate.app.cli.console import Keyboard, at_terminal, err, money, notice, out, print_json, say
from debate.app.cli.history import warn_of_traces
from debate.app.cli.live import advice_parts, render_notes
from debate.coach.conversation import Coach, CoachOptions, tidy_name
from debate.coach.notes import parse_notes
from debate.coach.parsing import ParsedConversation
from debate.core.events import Advice
from debate.core.plan import RunOptions
from debate.core.storage.conversations import Conversations
from debate.core.storage.history import History
from debate.engine import deletion
from debate.engine.log import RunListener
from debate.engine.session import open_session
from debate.errors import DebateError, InputError, LeftError
from debate.inputs.files import decode, open_input
from debate.text.safe import one_line

_MAX_MEGABYTES = 2
_PASTE_HELP = "Paste the conversation (Me: … / Them: …), and end with a blank line or Ctrl-D."
_COMMAND_HELP = "/ask TEXT asks the coach, /notes shows the notes, /note user=TEXT sets one, /quit leaves."


@dataclass(frozen=True, kw_only=True)
class CoachInput:
    text: str | None = None
    file: Path | None = None
    encoding: str | None = None
    request: str = ""
    notes: Sequence[str] = ()
    as_json: bool = False


class _Printer(RunListener):
    """Prints notices, or collects them in `held` while the user is typing. A spinner shows the words under way."""

    held: list[str] | None = None

    def __init__(self) -> None:
        self._spinner: Status | None = None
        self._draft = ""
        self.previews = err().is_terminal

    def spin(self, is_on: bool) -> None:
        """While it spins, Rich would send standard output to its own console."""
        if self._spinner:
            self._spinner.stop()
        self._spinner, self._draft = err().status("", spinner="line") if is_on and err().is_terminal else None, ""
        if self._spinner:
            self._spinner.start()

    def preview(self, agent: str, text: str) -> None:
        self._draft += text
        if self._spinner:
            self._spinner.update(Text(one_line(self._draft), "dim"))

    def notice(self, text: str) -> None:
        if self.held is None:
            notice(text)
        else:
            self.held.append(text)

    def retrying(self, agent: str | None, message: str) -> None:
        self.notice(message)


async def coach(given: CoachInput, options: CoachOptions, run_options: RunOptions) -> None:
    """Advise on the given text, or else on each passage that the user types."""
    parse_notes(given.notes)
    text, notices = _read_input(given), _Printer()
    async with open_session(run_options, notices) as session, aclosing(Coach(options, session)) as coach:
        if text is None and given.notes and not given.request:
            coach.write_notes(given.notes)
            _show_notes(coach, as_json=given.as_json)
            return
        coach.models()  # before anything is typed or stored
        if text is None and not (given.request and coach.store.messages(coach.name or "")):
            notice(_PASTE_HELP, "dim")
            if not (given.as_json or given.request):
                await _interact(coach, notices)
                _show_usage(coach)
                return
            try:
                text = await Keyboard().passage()
            except LeftError:
                raise KeyboardInterrupt from None
        advice = await _advise(coach, coach.parse(text or "", given.request), given, notices)
        await coach.take_notes()
        if given.as_json:
            notes, usage = coach.conversation.notes.model_dump(), coach.usage.model_dump()
            print_json({"conversation": coach.name, **advice.model_dump(), "notes": notes, "usage": usage})
        _show_usage(coach)


def show_list(*, as_json: bool) -> None:
    with History() as history:
        listed = Conversations(history).listed()
    if as_json:
        print_json([{"conversation": n, "messages": count, "updated": at.isoformat()} for n, count, at in listed])
        return
    if not listed:
        notice("There are no conversations. Start one with: debate coach", "")
    for name, count, updated in listed:
        say(f"{updated.astimezone():%Y-%m-%d %H:%M}  {count:>5} messages  {name}")


def show_conversation(name: str | None, *, as_json: bool) -> None:
    with History() as history:
        store = Conversations(history)
        conversation = store.get(_require_name(name, "--show"))
        messages, notes = store.messages(conversation.name), conversation.notes.model_dump()
    if as_json:
        print_json({"conversation": conversation.name, "messages": [m._asdict() for m in messages], "notes": notes})
        return
    for speaker, text in messages:
        indented = text.replace("\n", "\n  ")  # so that no line of a message looks like another message
        say(f"{'Me' if speaker == 'user' else 'Them'}: {indented}")
    out().print("", render_notes(notes, conversation.language or "en"))


def delete_conversation(name: str | None, *, as_json: bool) -> None:
    name = _require_name(name, "--delete")
    warn_of_traces(obstacle := deletion.delete_conversation(name))
    if as_json:
        print_json({"conversation": name, "erased": obstacle is None})
    else:
        say(f"Removed {name}. Its erasure is not yet finished." if obstacle else f"Deleted {name}.")


def _read_input(given: CoachInput) -> str | None:
    """The conversation's text. None if it is still to be typed, or is not needed."""
    if given.file and given.text is not None:
        raise InputError("Give the conversation as TEXT or with --file, not both. A request goes in --ask.")
    if path := Path("-") if given.text == "-" else given.file:
        source = open_input(path, encoding=given.encoding, max_megabytes=_MAX_MEGABYTES)
        if source.kind in ("xlsx", "json"):
            raise InputError(f"{source.name} is not plain text. Copy the messages into a .txt file, as Me: and Them:")
        return source.text
    if given.text is not None or given.notes or sys.stdin is None or at_terminal():
        return given.text
    raw = sys.stdin.buffer.read(_MAX_MEGABYTES * 1_000_000 + 1)
    if len(raw) > _MAX_MEGABYTES * 1_000_000:
        raise InputError(f"Standard input is larger than {_MAX_MEGABYTES} MB, the limit. Give it in several parts.")
    return decode(raw, source="standard input", encoding=given.encoding)


async def _advise(coach: Coach, parsed: ParsedConversation, given: CoachInput, printer: _Printer) -> Advice:
    coach.keep(parsed)
    coach.write_notes(given.notes)
    mine = sum(message.speaker == "user" for message in parsed.messages)
    counts = f": read {mine} of your messages and {len(parsed.messages) - mine} of theirs" if parsed.messages else ""
    notice(f"Conversation {coach.name}{counts}", "dim")
    printed: set[object] = set()

    def show(advice: Advice, *, is_whole: bool = False) -> None:
        printer.spin(False)
        for key, part in advice_parts(advice, coach.language).items():
            if not (given.as_json or key in printed):
                printed.add(key)
                out().print(part)
        printer.spin(not is_whole)

    try:
        printer.spin(True)
        advice = await coach.advise(parsed.request, show)
    except DebateError as error:
        error.args = (
            f"{error}\nYour text is kept, and giving it again does not double it: {_continue_command(coach)}",
        )
        raise
    finally:
        printer.spin(False)
    show(advice, is_whole=True)
    if not given.as_json:
        out().print()
    return advice


async def _interact(coach: Coach, notices: _Printer) -> None:
    notice(_COMMAND_HELP, "dim")
    keyboard, advised, rejected = Keyboard(commands=True), False, ""
    while (text := await _next_passage(keyboard, coach, notices, update_notes=advised, start=rejected)) is not None:
        advised, rejected = False, ""
        command, _, rest = text.partition(" ")
        try:
            if command in ("/notes", "/note"):
                coach.write_notes([rest] if rest else [])
                _show_notes(coach, as_json=False)
            elif command == "/ask" or not text.startswith("/"):
                rejected = text
                parsed = coach.parse("", rest) if command == "/ask" else coach.parse(text)
                rejected = ""
                if keyboard.uses_editor:
                    notice(text if len(text) < 2000 else f"{text[:2000]}…", "")
                advised = bool(await _advise(coach, parsed, CoachInput(), notices))
            else:
                notice(_COMMAND_HELP, "")
        except DebateError as error:
            notice(f"Error: {error}", "red")


async def _next_passage(
    keyboard: Keyboard, coach: Coach, notices: _Printer, *, update_notes: bool, start: str
) -> str | None:
    """The next passage, or None if the user leaves. The notes are rewritten while they type."""
    notices.held, passage = [], None
    try:
        async with anyio.create_task_group() as group:
            if update_notes:
                group.start_soon(coach.take_notes)
            with suppress(LeftError):
                passage = await keyboard.passage(start=start)
        return passage
    finally:
        held, notices.held = notices.held, None
        for text in held:
            notice(text)


def _show_notes(coach: Coach, *, as_json: bool) -> None:
    notes = coach.conversation.notes.model_dump()
    if as_json:
        print_json({"conversation": coach.name, "notes": notes})
    else:
        out().print(render_notes(notes, coach.language))
        if coach.name:
            notice(f"Conversation {coach.name}", "dim")


def _show_usage(coach: Coach) -> None:
    if (usage := coach.usage).calls:
        summary = f"Calls: {usage.calls}, {usage.tokens:,} tokens, {money(usage.cost_usd)}"
        notice(f"{summary}. Go on with: {_continue_command(coach)}", "dim")


def _continue_command(coach: Coach) -> str:
    """A model that has not answered is not stored, and without it a private text might go to a hosted one."""
    model = coach.options.model if coach.options.model != coach.conversation.model else None
    return shlex.join(["debate", "coach", "-c", coach.name or "", *(["--model", model] if model else [])])


def _require_name(name: str | None, option: str) -> str:
    if name is None:
        raise InputError(f"{option} needs a conversation, as in: debate coach -c NAME {option}")
    return tidy_name(name)
