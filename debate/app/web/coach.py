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

from debate.app.web.guard import Body, Dollars, Name, error_body, or_not_found
from debate.app.web.live import Message
from debate.app.web.runner import Runner, RunnerDep
from debate.coach.conversation import Coach, CoachOptions, name_after, tidy_name
from debate.coach.notes import edited, parse_notes
from debate.coach.parsing import ParsedConversation, parse_conversation
from debate.coach.prompts import load_labels
from debate.core.conversations import ChatMessage, Conversations, Notes, Speaker
from debate.core.events import Advice
from debate.core.history import History
from debate.core.paths import without_paths
from debate.core.state import Totals
from debate.engine import deletion
from debate.engine.log import RunListener
from debate.engine.planning.selection import default_debaters, require_permitted, validate_model
from debate.engine.session import open_session
from debate.errors import DebateError, InputError
from debate.records import Record
from debate.text import language
from debate.text.safe import one_line, printable

router = APIRouter()
_MAX_CHARACTERS = 1_000_000


class PostedMessage(Body):
    speaker: Speaker
    text: str


class CoachRequest(Body):
    messages: Annotated[list[PostedMessage], Field(max_length=20_000)] | None = None
    conversation: Name | None = None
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
    message: MessageChange | None = None


class NewConversation(Body):
    title: Name


class ConversationName(Record):
    conversation: str


class CoachResponse(Advice, ConversationName):
    notes: Notes
    usage: Totals
    notices: list[str]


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


class _Progress(RunListener):
    """Collects notices, and passes on retries."""

    def __init__(self, send: Callable[[Message], None]) -> None:
        self.notices: list[str] = []
        self._send = send

    def notice(self, text: str) -> None:
        self.notices.append(without_paths(text))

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
    return Preview(messages=_posted(parsed.messages), request=parsed.request)


@router.post("/conversations")
def create_conversation(body: NewConversation) -> ConversationName:
    """Start a conversation that is named after `title`, and numbered if that name is taken."""
    with History() as history:
        return ConversationName(conversation=Conversations(history).create_unused(name_after(body.title)))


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
    """Set the notes that are given, and change or remove one message."""
    name = tidy_name(name)
    written = parse_notes([f"{note}={text}" for note, text in body.notes if text is not None])
    with History() as history:
        store = Conversations(history)
        if change := body.message:
            new = ChatMessage(change.speaker, text) if (text := printable(change.text).strip()) else None
            with or_not_found():
                if not store.replace_message(name, change.number, change.was, new):
                    raise HTTPException(409, "That message has changed meanwhile. Read the conversation again.")
            deletion.clear_vectors()
        store.create(name)
        store.change(name, partial(edited, written))
    return get_conversation(name)


@router.delete("/conversations/{name:path}")
def delete_conversation(name: str) -> DeletedConversation:
    """Erase a conversation from the disk."""
    with or_not_found():
        obstacle = deletion.delete_conversation(name := tidy_name(name))
    return DeletedConversation(conversation=name, erased=obstacle is None)


async def _advise(body: CoachRequest, runner: Runner, send: Callable[[Message], None]) -> CoachResponse:
    """`send` gets any retries, and the advice before the notes are updated."""
    require_permitted([body.model, body.moderator], runner.session.settings)
    messages = [
        ChatMessage(each.speaker, text) for each in body.messages or () if (text := printable(each.text).strip())
    ]
    if sum(len(message.text) for message in messages) > _MAX_CHARACTERS:
        message = "The messages have over a million characters. Give them in several parts."
        raise InputError(message, code="text-length", most=_MAX_CHARACTERS)
    # A cached reply would quote the conversation, and outlive its deletion.
    run_options = runner.session.run_options.model_copy(update={"use_cache": False, "budget_usd": body.budget})
    options = CoachOptions(
        name=body.conversation or None, title=body.title or "", model=body.model, moderator=body.moderator
    )
    progress = _Progress(send)
    with runner.slot():
        async with (
            open_session(run_options, progress, parent=runner.session) as session,
            aclosing(Coach(options, session)) as coach,
        ):
            if not messages and not coach.store.messages(coach.name or ""):
                raise InputError("There is no conversation to coach yet. Give what you and they have said.")
            request = one_line(body.request or "")
            languages = [
                language.detect(text) for text in (request, " ".join(s.text[:500] for s in messages[-40:])) if text
            ]
            model = body.model or coach.conversation.model or default_debaters(session)[0]
            await runner.run_planning(partial(validate_model, model, languages, session))  # it may ask the hub
            coach.models(languages)
            parsed = ParsedConversation(messages=messages, request=request, names=coach.conversation.names)
            advice = await coach.advise(request, parsed)
            send({"type": "advice", **_response(advice, coach, progress).model_dump()})
            await coach.take_notes()
            return _response(advice, coach, progress)


def _response(advice: Advice, coach: Coach, progress: _Progress) -> CoachResponse:
    with or_not_found():  # it may have been deleted meanwhile
        stored = coach.store.get(coach.name or "")
    return CoachResponse(
        **dict(advice), conversation=stored.name, notes=stored.notes, usage=coach.usage, notices=progress.notices
    )


def _posted(messages: Sequence[ChatMessage]) -> list[PostedMessage]:
    return [PostedMessage(speaker=speaker, text=text) for speaker, text in messages]
