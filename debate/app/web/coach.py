"""The coach's routes."""

import json
import math
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing
from datetime import datetime
from functools import partial
from typing import Annotated

import anyio
from fastapi import APIRouter, HTTPException
from fastapi.responses import StreamingResponse
from pydantic import Field

from debate.app.web.guard import Body, Dollars, Name, error_body, or_not_found, public_notice
from debate.app.web.live import Message
from debate.app.web.runner import Runner, RunnerDep
from debate.coach.conversation import Coach, CoachOptions, tidy_name
from debate.coach.notes import edited, parse_notes
from debate.coach.parsing import ParsedConversation, parse_conversation
from debate.coach.prompts import load_labels
from debate.core.events import Advice, Notice
from debate.core.paths import without_paths
from debate.core.state import Totals
from debate.core.storage.conversations import ChatMessage, Conversation, Conversations, Notes, Speaker, name_after
from debate.core.storage.history import History
from debate.engine import deletion
from debate.engine.log import RunListener
from debate.engine.planning.selection import default_debaters, require_permitted, validate_model
from debate.engine.session import open_session
from debate.errors import DebateError, InputError
from debate.records import Record
from debate.text import language
from debate.text.redaction import without_secrets
from debate.text.safe import one_line, printable

router = APIRouter()
_MAX_CHARACTERS = 1_000_000


class PostedMessage(Body):
    speaker: Speaker
    text: str


class NewMessage(PostedMessage):
    typed: bool = False
    """It is new, even if it was said before. Others are taken for a paste, which may repeat what is stored."""


class CoachRequest(Body):
    messages: Annotated[list[NewMessage], Field(max_length=20_000)] | None = None
    sides: Annotated[dict[Name, Speaker], Field(max_length=50)] | None = None
    """From the preview of a paste: the speakers' names, to be known in later ones."""
    conversation: Name | None = None
    existing: bool = False
    """Refuse a `conversation` that was deleted or renamed, and do not start it anew."""
    title: Name | None = None
    """Without `conversation`: what a new one is named after."""
    request: Annotated[str, Field(max_length=2000)] | None = None
    model: Name | None = None
    moderator: Name | None = None
    budget: Dollars | None = None


class NoteChanges(Body):
    user: str | None = None
    partner: str | None = None
    summary: str | None = None


class MessageChange(PostedMessage):
    """An empty `text` removes the message."""

    number: int
    """From 1."""
    was: str
    """Its text now, so that a stale page changes no other message."""


class ConversationChanges(Body):
    notes: NoteChanges = NoteChanges()
    was: NoteChanges | None = None
    """The notes that were edited, so that a stale page overwrites no other edit and revives no conversation."""
    message: MessageChange | None = None
    swap: bool = False
    """Give every message to the other speaker."""
    name: Name | None = None


class NewConversation(Body):
    title: Name


class ConversationName(Record):
    conversation: str


class CoachResponse(Advice, ConversationName):
    notes: Notes
    usage: Totals
    notices: list[str]
    coded_notices: list[Notice]
    """The same, each with its code."""


class DeletedConversation(ConversationName):
    erased: bool
    """False while another program or a full disk keeps its text in the files. A later request erases it."""


class ListedConversation(ConversationName):
    messages: int
    updated: datetime


class ConversationDetail(ConversationName):
    messages: list[PostedMessage]
    notes: Notes
    advice: Advice | None


class Paste(Body):
    text: Annotated[str, Field(max_length=_MAX_CHARACTERS)]
    conversation: Name | None = None
    me: Name | None = None


class Preview(Record):
    messages: list[PostedMessage]
    """Empty if the text has no labels, or they are unclear."""
    request: str = ""
    names: list[str] = Field(default_factory=list)
    """If it is unclear who is who, the names from which to choose `me`."""
    sides: dict[str, Speaker] = Field(default_factory=dict)


class _Progress(RunListener):
    """Collects notices, and passes on retries and the words under way."""

    previews = True

    def __init__(self, send: Callable[[Message], None]) -> None:
        self.notices: list[Notice] = []
        self._send = send

    def notice(self, text: str) -> None:
        self.notices.append(public_notice(text))

    def preview(self, agent: str, text: str) -> None:
        self._send({"type": "preview", "text": text})

    def retrying(self, agent: str | None, message: str) -> None:
        self._send({"type": "retry", "text": without_paths(message)})


@router.post("/coach", name="coach")
async def get_advice(body: CoachRequest, runner: RunnerDep) -> CoachResponse:
    """Get advice on a conversation, and bring its notes up to date. The messages are stored only with the advice."""
    return await _advise(body, runner, lambda message: None)


@router.post("/coach/stream", response_class=StreamingResponse)
async def stream_advice(body: CoachRequest, runner: RunnerDep) -> StreamingResponse:
    """As `/coach`, in lines of JSON. Disconnecting cancels."""
    sender, receiver = anyio.create_memory_object_stream[Message](math.inf)
    scope = anyio.CancelScope()

    async def work() -> None:
        with scope, sender:
            try:
                response = await _advise(body, runner, sender.send_nowait)
                sender.send_nowait({"type": "notes", **response.model_dump()})
            except DebateError as error:
                sender.send_nowait({"type": "error", **error_body(error).model_dump()})
            except HTTPException as error:
                sender.send_nowait({"type": "error", "status": error.status_code, "detail": error.detail})

    async def lines() -> AsyncIterator[str]:
        runner.start_soon(work)
        try:
            async for message in receiver:
                yield json.dumps(message) + "\n"
        finally:
            scope.cancel()

    return StreamingResponse(lines(), media_type="application/x-ndjson")


@router.post("/coach/preview")
def preview_paste(body: Paste, runner: RunnerDep) -> Preview:
    """Who said what in a pasted chat, as `debate coach` reads it. Nothing is stored."""
    with History() as history:
        stored = Conversations(history).find(body.conversation or "")
    labels = load_labels(runner.session.stance_folders)
    try:
        parsed = parse_conversation(body.text, labels, stored.names if stored else {}, me=body.me)
    except InputError as error:
        return Preview(messages=[], names=str(error.facts.get("names", "")).splitlines()[:10])
    return Preview(messages=_posted(parsed.messages), request=parsed.request, sides=parsed.names)


@router.post("/conversations")
def create_conversation(body: NewConversation) -> ConversationName:
    """Start a conversation that is named after `title`, and numbered if that name is taken."""
    with History() as history:
        return ConversationName(conversation=Conversations(history).create_unused(name_after(_tidy(body.title))))


@router.get("/conversations")
def list_conversations() -> list[ListedConversation]:
    """Newest first."""
    with History() as history:
        listed = Conversations(history).listed()
    return [ListedConversation(conversation=name, messages=count, updated=at) for name, count, at in listed]


@router.get("/conversations/{name:path}")
def get_conversation(name: str) -> ConversationDetail:
    """A conversation's messages, notes and last advice."""
    with History() as history, or_not_found():
        store = Conversations(history)
        stored = store.get(tidy_name(name))
        messages = _posted(store.messages(stored.name))
    return ConversationDetail(conversation=stored.name, messages=messages, notes=stored.notes, advice=stored.advice)


@router.patch("/conversations/{name:path}")
def change_conversation(name: str, body: ConversationChanges) -> ConversationDetail:
    """Set the notes that are given, change or remove one message, swap the sides, or rename it."""
    name, new_name = tidy_name(name), None if body.name is None else tidy_name(_tidy(body.name))
    written = parse_notes([f"{note}={text}" for note, text in body.notes if text is not None])

    def edit(old: Conversation) -> dict[str, object]:
        if any(was not in (None, getattr(old.notes, note)) for note, was in body.was or ()):
            raise InputError("A note has changed meanwhile. Read the conversation again.", code="note-changed")
        return edited(written, old)

    with History() as history:
        store = Conversations(history)
        if body.was and not store.find(name):
            raise _gone()
        if body.message or body.swap or new_name:
            with or_not_found():
                store.get(name)
        store.create(name)
        store.change(name, edit)
        if change := body.message:
            new = ChatMessage(change.speaker, text) if (text := _tidy(change.text)) else None
            if not (name := store.replace_message(name, change.number, change.was, new) or ""):
                raise HTTPException(409, "That message has changed meanwhile. Read the conversation again.")
            deletion.clear_vectors()
        if body.swap:
            store.swap_sides(name)
        if new_name:
            store.rename(name, new_name)
    return get_conversation(new_name or name)


@router.delete("/conversations/{name:path}")
def delete_conversation(name: str) -> DeletedConversation:
    """Erase a conversation from the disk."""
    with or_not_found():
        obstacle = deletion.delete_conversation(name := tidy_name(name))
    return DeletedConversation(conversation=name, erased=obstacle is None)


async def _advise(body: CoachRequest, runner: Runner, send: Callable[[Message], None]) -> CoachResponse:
    """`send` gets any retries and parts, and the advice before the notes are updated."""
    require_permitted([body.model, body.moderator], runner.session.settings)
    if sum(len(each.text) for each in body.messages or ()) > _MAX_CHARACTERS:
        message = "The messages have over a million characters. Give them in several parts."
        raise InputError(message, code="text-length", most=_MAX_CHARACTERS)
    given = [
        (ChatMessage(each.speaker, text), each.typed) for each in body.messages or () if (text := _tidy(each.text))
    ]
    messages, typed = [message for message, _ in given], {at for at, (_, is_typed) in enumerate(given) if is_typed}
    # A cached reply would quote the conversation, and outlive its deletion.
    run_options = runner.session.run_options.model_copy(update={"use_cache": False, "budget_usd": body.budget})
    options = CoachOptions(
        name=body.conversation or None, title=_tidy(body.title or ""), model=body.model, moderator=body.moderator
    )
    progress = _Progress(send)
    with runner.slot():
        async with (
            open_session(run_options, progress, parent=runner.session) as session,
            aclosing(Coach(options, session)) as coach,
        ):
            if body.existing and not coach.store.find(coach.name or ""):
                raise _gone()
            if not messages and not coach.store.messages(coach.name or ""):
                raise InputError("There is no conversation to coach yet. Give what you and they have said.")
            request = one_line(_tidy(body.request or ""))
            languages = [
                language.detect(text) for text in (request, " ".join(s.text[:500] for s in messages[-40:])) if text
            ]
            model = body.model or coach.conversation.model or default_debaters(session)[0]
            await runner.run_planning(partial(validate_model, model, languages, session))  # it may ask the hub
            coach.models(languages)
            names = body.sides or coach.conversation.names
            parsed = ParsedConversation(messages=messages, request=request, names=names, typed=typed)
            advice = await coach.advise(request, lambda part: send({"type": "part", **part.model_dump()}), parsed)
            send({"type": "advice", **_response(advice, coach, progress).model_dump()})
            await coach.take_notes()
            return _response(advice, coach, progress)


def _response(advice: Advice, coach: Coach, progress: _Progress) -> CoachResponse:
    with or_not_found():  # it may have been deleted meanwhile
        stored = coach.store.get(coach.name or "")
    return CoachResponse(
        **dict(advice),
        conversation=stored.name,
        notes=stored.notes,
        usage=coach.usage,
        notices=[each.text for each in progress.notices],
        coded_notices=progress.notices,
    )


def _tidy(text: str) -> str:
    return without_secrets(printable(text)).strip()


def _gone() -> InputError:
    return InputError(
        "That conversation was deleted or renamed meanwhile. Open it again, or start a new one.",
        code="conversation-gone",
    )


def _posted(messages: Sequence[ChatMessage]) -> list[PostedMessage]:
    return [PostedMessage(speaker=speaker, text=text) for speaker, text in messages]
