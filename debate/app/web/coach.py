"""The coach's routes."""

from contextlib import aclosing, closing
from datetime import datetime
from functools import partial
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from debate.app.web.guard import Body, Dollars, Name, or_not_found, without_paths
from debate.app.web.runner import RunnerDep
from debate.coach.conversation import Coach, CoachOptions, forget_vectors, parse_notes, tidy_name
from debate.coach.parsing import ParsedConversation
from debate.core.conversations import ChatMessage, Conversations, Notes, Speaker
from debate.core.events import Advice
from debate.core.files import home
from debate.core.history import History
from debate.core.state import Totals
from debate.engine.log import RunListener
from debate.engine.selection import default_debaters, require_permitted, validate_model
from debate.engine.session import open_session
from debate.errors import InputError
from debate.records import Record
from debate.text import language
from debate.text.safe import one_line, printable

router = APIRouter()


class PostedMessage(Body):
    speaker: Speaker
    text: str


class CoachRequest(Body):
    messages: Annotated[list[PostedMessage], Field(max_length=2000)] | None = None
    conversation: Name | None = None
    request: Annotated[str, Field(max_length=2000)] | None = None
    model: Name | None = None
    moderator: Name | None = None
    budget: Dollars | None = None


class NoteChanges(Body):
    user: str | None = None
    partner: str | None = None
    summary: str | None = None


class ConversationChanges(Body):
    notes: NoteChanges


class ConversationName(Record):
    conversation: str


class CoachResponse(Advice, ConversationName):
    notes: Notes
    usage: Totals
    notices: list[str]


class ListedConversation(ConversationName):
    messages: int
    updated: datetime


class ConversationDetail(ConversationName):
    messages: list[PostedMessage]
    notes: Notes
    advice: Advice | None


class _NoticeCollector(RunListener):
    def __init__(self) -> None:
        self.messages: list[str] = []

    def notice(self, text: str) -> None:
        self.messages.append(without_paths(text))


@router.post("/coach", name="coach")
async def get_advice(body: CoachRequest, runner: RunnerDep) -> CoachResponse:
    """Add messages to a conversation, get advice on it, and bring its notes up to date."""
    require_permitted([body.model, body.moderator], runner.session.settings)
    messages = [
        ChatMessage(each.speaker, text) for each in body.messages or () if (text := printable(each.text).strip())
    ]
    if sum(len(message.text) for message in messages) > 1_000_000:
        raise InputError("The messages have over a million characters. Give them in several parts.")
    # A cached reply would quote the conversation, and outlive its deletion.
    run_options = runner.session.run_options.model_copy(update={"use_cache": False, "budget_usd": body.budget})
    notices = _NoticeCollector()
    options = CoachOptions(name=body.conversation or None, model=body.model, moderator=body.moderator)
    with runner.slot():
        async with (
            open_session(run_options, notices, parent=runner.session) as session,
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
            coach.keep(ParsedConversation(messages=messages, names=coach.conversation.names))
            advice = await coach.advise(request)
            await coach.take_notes()
            with or_not_found():  # it may have been deleted meanwhile
                stored = coach.store.get(coach.name or "")
    return CoachResponse(
        **dict(advice), conversation=stored.name, notes=stored.notes, usage=coach.usage, notices=notices.messages
    )


@router.get("/conversations")
def list_conversations() -> list[ListedConversation]:
    """Newest first."""
    with closing(History(home())) as history:
        listed = Conversations(history).listed()
    return [ListedConversation(conversation=name, messages=count, updated=at) for name, count, at in listed]


@router.get("/conversations/{name:path}")
def get_conversation(name: str) -> ConversationDetail:
    """A conversation's messages, notes and last advice."""
    with closing(History(home())) as history, or_not_found():
        store = Conversations(history)
        stored = store.get(tidy_name(name))
        messages = [PostedMessage(speaker=speaker, text=text) for speaker, text in store.messages(stored.name)]
    return ConversationDetail(conversation=stored.name, messages=messages, notes=stored.notes, advice=stored.advice)


@router.patch("/conversations/{name:path}")
def change_conversation(name: str, body: ConversationChanges) -> ConversationDetail:
    """Set the notes that are given."""
    name = tidy_name(name)
    written = parse_notes([f"{note}={text}" for note, text in body.notes if text is not None])
    with closing(History(home())) as history:
        store = Conversations(history)
        store.create(name)
        store.change(name, lambda old: {"notes": old.notes.model_copy(update=written)})
    return get_conversation(name)


@router.delete("/conversations/{name:path}")
def delete_conversation(name: str) -> ConversationName:
    """Erase a conversation from the disk."""
    with closing(History(home())) as history, or_not_found():
        Conversations(history).delete(name := tidy_name(name))
    forget_vectors()
    return ConversationName(conversation=name)
