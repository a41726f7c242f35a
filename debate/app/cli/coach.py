"""The coach in a terminal: its input loop, and the list of conversations."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import aclosing, closing, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import anyio

from debate.app.cli.console import Keyboard, at_terminal, err, money, notice, out, print_json, say
from debate.app.cli.live import advice_text, notes_text
from debate.coach.conversation import Coach, CoachOptions, forget_vectors, parse_notes, tidy_name
from debate.coach.parsing import ParsedConversation
from debate.core.conversations import Conversations
from debate.core.events import Advice
from debate.core.files import home
from debate.core.history import History
from debate.core.plan import RunOptions
from debate.engine.log import RunListener
from debate.engine.session import open_session
from debate.errors import DebateError, InputError, LeftError
from debate.inputs.files import decode, open_input

# Be coached at the terminal: on one stretch, or on one after another.

_MEGABYTES = 2
_KEYS = "Paste the conversation (Me: … / Them: …), and end with a blank line or Ctrl-D."
_COMMANDS = "/ask TEXT asks the coach, /notes shows the notes, /note user=TEXT sets one, /quit leaves."


@dataclass(frozen=True, kw_only=True)
class CoachInput:
    text: str | None = None
    file: Path | None = None
    encoding: str | None = None
    request: str = ""
    notes: Sequence[str] = ()
    as_json: bool = False


class _Notices(RunListener):
    """While `held` is a list, someone is typing, and notices wait in it."""

    held: list[str] | None = None

    def notice(self, text: str) -> None:
        if self.held is None:
            notice(text)
        else:
            self.held.append(text)

    def retrying(self, agent: str | None, message: str) -> None:
        self.notice(message)


async def coach(order: CoachInput, choices: CoachOptions, run_options: RunOptions) -> None:
    parse_notes(order.notes)
    text, notices = _given(order), _Notices()
    async with open_session(run_options, notices) as session, aclosing(Coach(choices, session)) as exchange:
        if text is None and order.notes and not order.request:
            exchange.write_notes(order.notes)
            _show_notes(exchange, as_json=order.as_json)
            return
        exchange.models()  # before anything is typed or stored
        if text is None and not (order.request and exchange.conversation.model):
            notice(_KEYS, "dim")
            if not (order.as_json or order.request):
                await _converse(exchange, notices)
                _sign_off(exchange)
                return
            try:
                text = await Keyboard().passage()
            except LeftError:
                raise KeyboardInterrupt from None
        advice = await _advise(exchange, exchange.read(text or "", order.request), order)
        await exchange.take_notes()
        if order.as_json:
            kept, usage = exchange.conversation.notes.model_dump(), exchange.usage.model_dump()
            print_json({"conversation": exchange.name, **advice.model_dump(), "notes": kept, "usage": usage})
        _sign_off(exchange)


def _given(order: CoachInput) -> str | None:
    """None where the text is still to be typed, or none is needed."""
    if order.file and order.text is not None:
        raise InputError("Give the conversation as TEXT or with --file, not both. A request goes in --ask.")
    if path := Path("-") if order.text == "-" else order.file:
        source = open_input(path, encoding=order.encoding, max_megabytes=_MEGABYTES)
        if source.kind in ("xlsx", "json"):
            raise InputError(f"{source.name} is not plain text. Copy the messages into a .txt file, as Me: and Them:")
        return source.text
    if order.text is not None or order.notes or sys.stdin is None or at_terminal():
        return order.text
    raw = sys.stdin.buffer.read(_MEGABYTES * 1_000_000 + 1)
    if len(raw) > _MEGABYTES * 1_000_000:
        raise InputError(f"Standard input is larger than {_MEGABYTES} MB, the limit. Give it in several parts.")
    return decode(raw, source="standard input", encoding=order.encoding)


async def _advise(exchange: Coach, stretch: ParsedConversation, order: CoachInput) -> Advice:
    exchange.keep(stretch)
    exchange.write_notes(order.notes)
    mine = sum(said.speaker == "user" for said in stretch.messages)
    counts = f": read {mine} of your messages and {len(stretch.messages) - mine} of theirs" if stretch.messages else ""
    notice(f"Conversation {exchange.name}{counts}", "dim")
    try:
        with err().status("", spinner="line") if err().is_terminal else nullcontext():
            advice = await exchange.advise(stretch.request)
    except DebateError as error:
        error.args = (f"{error}\nYour text is kept, and giving it again does not double it: {_again(exchange)}",)
        raise
    if not order.as_json:
        out().print(advice_text(advice, exchange.language))
    return advice


async def _converse(exchange: Coach, notices: _Notices) -> None:
    notice(_COMMANDS, "dim")
    keyboard, advised, rejected = Keyboard(commands=True), False, ""
    while (text := await _listen(keyboard, exchange, notices, noting=advised, start=rejected)) is not None:
        advised, rejected = False, ""
        command, _, rest = text.partition(" ")
        try:
            if command in ("/notes", "/note"):
                exchange.write_notes([rest] if rest else [])
                _show_notes(exchange, as_json=False)
            elif command == "/ask" or not text.startswith("/"):
                rejected = text
                stretch = exchange.read("", rest) if command == "/ask" else exchange.read(text)
                rejected = ""
                if keyboard.edits:
                    notice(text if len(text) < 2000 else f"{text[:2000]}…", "")
                advised = bool(await _advise(exchange, stretch, CoachInput()))
            else:
                notice(_COMMANDS, "")
        except DebateError as error:
            notice(f"Error: {error}", "red")


async def _listen(keyboard: Keyboard, exchange: Coach, notices: _Notices, *, noting: bool, start: str) -> str | None:
    """The next passage, or None if the user leaves. The notes are rewritten while they type."""
    notices.held, passage = [], None
    try:
        async with anyio.create_task_group() as group:
            if noting:
                group.start_soon(exchange.take_notes)
            with suppress(LeftError):
                passage = await keyboard.passage(start=start)
        return passage
    finally:
        held, notices.held = notices.held, None
        for text in held:
            notice(text)


def _show_notes(exchange: Coach, *, as_json: bool) -> None:
    kept = exchange.conversation.notes.model_dump()
    if as_json:
        print_json({"conversation": exchange.name, "notes": kept})
    else:
        out().print(notes_text(kept, exchange.language))
        if exchange.name:
            notice(f"Conversation {exchange.name}", "dim")


def _sign_off(exchange: Coach) -> None:
    if (usage := exchange.usage).calls:
        tokens = usage.input_tokens + usage.output_tokens
        notice(
            f"{usage.calls} calls, {tokens:,} tokens, {money(usage.cost_usd)}. Go on with: {_again(exchange)}", "dim"
        )


def _again(exchange: Coach) -> str:
    return f"debate coach -c {shlex.quote(exchange.name or '')}"


# List, show and delete the coach's conversations, with no model call.


def show_list(*, as_json: bool) -> None:
    with closing(History(home())) as history:
        listed = Conversations(history).listed()
    if as_json:
        print_json([{"conversation": n, "messages": count, "updated": at.isoformat()} for n, count, at in listed])
        return
    if not listed:
        notice("There are no conversations. Start one with: debate coach", "")
    for name, count, updated in listed:
        say(f"{updated.astimezone():%Y-%m-%d %H:%M}  {count:>5} messages  {name}")


def show_conversation(name: str | None, *, as_json: bool) -> None:
    with closing(History(home())) as history:
        store = Conversations(history)
        conversation = store.get(_required(name, "--show"))
        messages, notes = store.messages(conversation.name), conversation.notes.model_dump()
    if as_json:
        print_json({"conversation": conversation.name, "messages": [m._asdict() for m in messages], "notes": notes})
        return
    for speaker, text in messages:
        indented = text.replace("\n", "\n  ")  # so that no line of a message can pass for another's
        say(f"{'Me' if speaker == 'user' else 'Them'}: {indented}")
    out().print("", notes_text(notes, conversation.language or "en"))


def delete_conversation(name: str | None, *, as_json: bool) -> None:
    name = _required(name, "--delete")
    with closing(History(home())) as history:
        Conversations(history).delete(name)
    forget_vectors()
    if as_json:
        print_json({"conversation": name})
    else:
        say(f"Deleted {name}.")


def _required(name: str | None, option: str) -> str:
    if name is None:
        raise InputError(f"{option} needs a conversation, as in: debate coach -c NAME {option}")
    return tidy_name(name)
