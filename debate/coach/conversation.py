"""One conversation with the coach: store the messages, advise, and update the notes."""

import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from debate.coach.advice import advise
from debate.coach.parsing import FORM, ParsedConversation, new_messages, parse_conversation
from debate.coach.prompts import (
    WINDOW,
    CoachContext,
    CoachPrompts,
    latest,
    lines_block,
    load_coach_prompts,
    load_labels,
    notes_block,
    shortened,
)
from debate.core.conversations import Conversation, Conversations, Notes
from debate.core.events import Advice, Event, ModelCalled, Notice
from debate.core.files import home
from debate.core.state import Totals, total_usage
from debate.engine.client import Budget
from debate.engine.context import RunContext
from debate.engine.flaws import looped
from debate.engine.memory import Memory
from debate.engine.planning import cheap_model_for, choose_language, default_debaters, validate_model
from debate.engine.prompts import TEXT, join_blocks, object_of
from debate.engine.recall import Line, commitments
from debate.engine.session import Session
from debate.errors import BudgetError, InputError, ModelError
from debate.models.protocol import Message, Request
from debate.models.registry import ModelRegistry
from debate.records import Call
from debate.text import sentences
from debate.text.language import is_foreign
from debate.text.safe import one_line

# The coach's own cache. The shared one is off, since replies quote a conversation and would outlive its deletion.

_FOLDER = "coach-vectors"


def vector_pool(session: Session) -> ModelRegistry:
    """For `memory.embedding` alone, so that each exchange does not embed the whole conversation again."""
    settings = session.settings
    return ModelRegistry(settings, home=home() / _FOLDER, embedded=session.registry.get, threads=settings.local.threads)


def forget_vectors() -> None:
    """All of them, as they are filed by text and not by conversation. The others' are made again when needed."""
    shutil.rmtree(home() / _FOLDER, ignore_errors=True)


# Keep three short notes: about the user, about the other side, and the story so far.

MOST_CHARACTERS = 500
_GUESS_CHARACTERS = 160
# Guesses have fields of their own, so that marking them does not depend on the model.
_SCHEMA = object_of(user=TEXT, user_guesses=TEXT, partner=TEXT, partner_guesses=TEXT, summary=TEXT)


def parse_notes(given: Sequence[str]) -> dict[str, str]:
    """The notes that the user gives as NAME=TEXT."""
    notes = {}
    for each in given:
        name, equals, text = each.partition("=")
        name, text = name.strip().casefold(), one_line(text)
        if not equals or name not in Notes.model_fields:
            raise InputError(f"`{each[:40]}` names no note. Write user=TEXT, partner=TEXT or summary=TEXT.")
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"The note `{name}` has {len(text):,} characters. Shorten it to {MOST_CHARACTERS}.")
        notes[name] = text
    return notes


async def rewrite_notes(
    old: Notes, lines: Sequence[Line], model: str, ctx: RunContext, wording: CoachPrompts
) -> Notes | None:
    """`old` with `lines` worked in, by two calls at most. None, and a notice, if the model fails."""
    profile = ctx.settings.profile(model)
    if profile.small:
        return _quoting(old, lines, ctx, wording)
    shown = latest(lines, min(ctx.settings.context.tokens, profile.reads_tokens))
    earlier = await ctx.memory.fold(old.summary, lines[: len(lines) - len(shown)], model=model)
    request = _request(old.model_copy(update={"summary": earlier or old.summary}), shown, wording)
    try:
        notes, model = await ctx.client.ask_json(model, lambda _: request, "notes", lambda d: _read(d, old, wording))
    except (ModelError, BudgetError) as error:
        ctx.client.notice(f"The notes stay as they were. {error}")
        return None
    if notes is None:
        ctx.client.notice(f"The notes stay as they were: {model} wrote none that can be used. Try another --moderator.")
    return notes


def _request(old: Notes, lines: Sequence[Line], wording: CoachPrompts) -> Request:
    parts = (
        notes_block(old, wording),
        lines_block(lines, wording),
        wording("rewrite"),
        wording("language"),
    )
    return Request(
        system=join_blocks(wording("keeper"), wording("language")),
        messages=(Message("user", join_blocks(*parts)),),
        max_tokens=1500,
        sampling={"temperature": 0},
        schema=_SCHEMA,
    )


def _read(data: dict[str, Any], old: Notes, wording: CoachPrompts) -> Notes | None:
    values = {name: data.get(name, None if name in Notes.model_fields else "") for name in _SCHEMA["properties"]}
    language = wording.language
    if not all(isinstance(value, str) and not _loops(value, language) for value in values.values()):
        return None
    texts = {name: one_line(str(value)) if any(map(str.isalnum, str(value))) else "" for name, value in values.items()}
    if not any(texts[name] for name in Notes.model_fields) or is_foreign(" ".join(texts.values()), language):
        return None
    notes = {}
    for name, before in old.model_dump().items():
        guess = _cut(texts.get(f"{name}_guesses", "").removeprefix(wording("guess")), _GUESS_CHARACTERS, language)
        marked = f" {wording('guess')} {guess}" if guess else ""
        facts = _cut(texts[name], MOST_CHARACTERS - len(marked), language)
        notes[name] = (facts + marked).strip() if facts or not before else before
    return Notes(**notes)


def _loops(text: str, language: str) -> bool:
    """A loop may be one endless word, which has no sentences to count."""
    return bool(looped(text, language)) or (len(text) >= 40 and len(set(text)) < 6)


def _cut(text: str, most: int, language: str) -> str:
    kept = ""
    for sentence in sentences.split(text.strip(), language):
        if len((kept + sentence).rstrip()) > most:
            return kept.rstrip() or sentence[: most - 1] + "…"
        kept += sentence
    return kept


def _quoting(old: Notes, lines: Sequence[Line], ctx: RunContext, wording: CoachPrompts) -> Notes:
    """A small model mixes up who said what, so its notes are the speakers' own words, and cost no call."""

    def said(own: Sequence[Line]) -> list[str]:
        return [_quote(line.text, wording) for line in commitments(own, ctx.phrases)[-2:] or own[-1:]]

    story = [f"{line.speaker}: {_quote(line.text, wording)}" for line in (*lines[:1], *lines[-2:])]
    return Notes(
        user=_extended(old.user, said([line for line in lines if line.speaker == wording("me")])),
        partner=_extended(old.partner, said([line for line in lines if line.speaker != wording("me")])),
        summary=_extended(old.summary, story),
    )


def _quote(text: str, wording: CoachPrompts) -> str:
    return f"“{_cut(one_line(text).replace(' | ', ' / '), 140, wording.language)}”"


def _extended(note: str, more: Sequence[str]) -> str:
    """The oldest parts make room, but for the first, which the user may have written."""
    parts = list(dict.fromkeys((*filter(None, note.split(" | ")), *more)))
    while len(" | ".join(parts)) > MOST_CHARACTERS:
        del parts[next((at for at in range(1, len(parts)) if parts[at].endswith("”")), -1)]
    return " | ".join(parts)


# One conversation with the coach: store what was pasted, advise, then bring the notes up to date.

_GENERATED = "chat-"
_NAME_CHARACTERS = 60
_REQUEST_CHARACTERS = 2000


@dataclass(frozen=True, kw_only=True)
class CoachOptions:
    name: str | None = None
    me: str | None = None
    model: str | None = None
    moderator: str | None = None
    fallback: Sequence[str] = ()
    language: str | None = None


def tidy_name(name: str) -> str:
    if not 0 < len(name := one_line(name)) <= _NAME_CHARACTERS:
        raise InputError(f"A conversation's name has 1 to {_NAME_CHARACTERS} characters, as in: -c landlord")
    return name


class Coach:
    """A conversation keeps its models, so one that began on this machine does not move to a service unasked."""

    def __init__(self, choices: CoachOptions, session: Session) -> None:
        self.store = Conversations(session.history)
        self.name = None if choices.name is None else tidy_name(choices.name)
        self._choices = choices
        self._session = session
        self._budget = Budget(session.run_options.budget_usd)
        self._vectors = vector_pool(session)
        self._calls: list[Call] = []
        self._ready: tuple[str, RunContext, CoachPrompts] | None = None
        self._language = choose_language(choices.language, "") if choices.language else None

    @property
    def conversation(self) -> Conversation:
        return (self.store.find(self.name) if self.name else None) or Conversation(name=self.name or "")

    @property
    def usage(self) -> Totals:
        return total_usage(self._calls)

    async def aclose(self) -> None:
        await self._vectors.aclose()

    def models(self, languages: Sequence[str] = ()) -> list[str]:
        """The coach, the keeper of the notes, and the fallbacks. Raises `InputError` for one that cannot be used."""
        choices, session = self._choices, self._session
        named = (*self._named(), *(choices.fallback or session.settings.fallback))
        return [validate_model(model, languages, session) for model in named]

    def write_notes(self, given: Sequence[str]) -> None:
        if written := parse_notes(given):
            self.store.change(self._opened(), lambda old: {"notes": old.notes.model_copy(update=written)})

    def read(self, text: str, request: str = "") -> ParsedConversation:
        """Nothing is stored yet."""
        labels, names = load_labels(self._session.stance_folders), self.conversation.names
        stretch = (
            parse_conversation(text, labels, names, me=self._choices.me)
            if text.strip()
            else ParsedConversation(names=names)
        )
        if stretch.request:
            stretch.notices.append(f"Taken as your words to the coach: {shortened(stretch.request, 40)}")
        stretch.request = one_line(f"{stretch.request} {request}")
        if len(stretch.request) > _REQUEST_CHARACTERS:
            raise InputError(f"Over {_REQUEST_CHARACTERS:,} characters belong to no speaker. Shorten them. {FORM}")
        if not stretch.messages and not (self.name and self.store.messages(self.name)):
            raise InputError(f"There is no conversation to coach yet. {FORM}")
        return stretch

    def keep(self, stretch: ParsedConversation) -> int:
        """Store the stretch, and return how many of its messages are new."""
        self.name = self.name or self._unanswered(stretch)
        model, moderator = self._named()
        fields: dict[str, object] = {"names": stretch.names, "model": model, "moderator": moderator}
        self.store.change(name := self._opened(), lambda _: fields)
        added = self.store.add(name, partial(new_messages, stretch.messages))
        for text in stretch.notices:
            self._session.listener.notice(text)
        if known := len(stretch.messages) - added:
            self._session.listener.notice(f"Already in the conversation, and not added again: {known} of the messages.")
        if added > WINDOW:
            self._session.listener.notice(
                f"The coach reads about the last {WINDOW} messages in full, and recalls from the earlier ones."
            )
        return added

    async def advise(self, request: str) -> Advice:
        name, session = self._opened(), self._session
        conversation, messages = self.store.get(name), self.store.messages(name)
        spoken = choose_language(None, " ".join(said.text[:500] for said in messages[-WINDOW:]))
        asked = choose_language(None, request)  # someone may ask in Japanese about an English negotiation
        language = self._language or conversation.language or (spoken if asked == "en" else asked)
        model, moderator, *fallback = self.models((language, spoken))
        wording = load_coach_prompts(language, session.stance_folders)
        ctx = session.run_context(language, self._emit, self._budget, fallback=tuple(fallback))
        ctx = replace(ctx, memory=Memory(ctx.settings, ctx.phrases, ctx.client, self._vectors))
        self._ready = moderator, ctx, wording
        earlier = conversation.advice.replies if conversation.advice and request else ()
        scene = CoachContext(
            lines=self._lines(wording),
            notes=conversation.notes,
            request=request,
            suggested="\n".join(f"{n}. {shortened(reply.example, 150)}" for n, reply in enumerate(earlier, 1)),
        )
        advice = await advise(scene, model, fallback, ctx, wording)
        self.store.change(name, lambda old: {"advice": advice, "language": self._language or old.language})
        return advice

    async def take_notes(self) -> None:
        """Follows `advise`. A note that the user edits meanwhile keeps the edit."""
        assert self._ready
        moderator, ctx, wording = self._ready
        before, lines = self.conversation, self._lines(wording)
        if len(lines) <= before.noted:
            return
        if new := await rewrite_notes(before.notes, lines[before.noted :], moderator, ctx, wording):

            def merged(now: Conversation) -> dict[str, object]:
                edited = {name: text for name, text in now.notes if text != getattr(before.notes, name)}
                return {"notes": Notes(**new.model_dump() | edited), "noted": len(lines)}

            self.store.change(before.name, merged)

    @property
    def language(self) -> str:
        """That of the last advice."""
        return self._ready[2].language if self._ready else self._language or self.conversation.language or "en"

    def _named(self) -> tuple[str, str]:
        choices, stored = self._choices, self.conversation
        model = choices.model or stored.model or default_debaters(self._session)[0]
        kept = stored.moderator if model == stored.model else None
        return model, choices.moderator or kept or cheap_model_for(model, self._session)

    def _opened(self) -> str:
        while not self.name:
            name = _GENERATED + secrets.token_hex(3)
            self.name = None if self.store.find(name) else name
        self.store.create(self.name)
        return self.name

    def _unanswered(self, stretch: ParsedConversation) -> str | None:
        """The conversation that this very stretch began, if it failed: the same command may simply be run again."""
        for name, size, _ in self.store.listed():
            alike = name.startswith(_GENERATED) and size == len(stretch.messages)
            if alike and not self.store.get(name).advice and self.store.messages(name) == stretch.messages:
                return name
        return None

    def _lines(self, wording: CoachPrompts) -> list[Line]:
        speakers = {"user": wording("me"), "partner": wording("them")}
        messages = self.store.messages(self.name or "")
        return [Line(number, speakers[said.speaker], said.text) for number, said in enumerate(messages, 1)]

    def _emit(self, event: Event) -> None:
        if isinstance(event, ModelCalled):
            self._calls.append(event.call)
        elif isinstance(event, Notice):
            self._session.listener.notice(event.text)
