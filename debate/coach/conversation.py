"""One conversation with the coach: store the messages, advise, and update the notes."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from debate.coach.advice import advise, write_notes
from debate.coach.adviser import OnPart
from debate.coach.notes import coach_part, edited, parse_notes, rewritten, user_part
from debate.coach.parsing import FORMAT_HELP, ParsedConversation, parse_conversation
from debate.coach.prompts import (
    MAX_SHOWN_MESSAGES,
    CoachContext,
    CoachPrompts,
    cut_middle,
    load_coach_prompts,
    load_labels,
)
from debate.core.config.files import home
from debate.core.events import Advice, ModelCalled, Purpose
from debate.core.state import Totals
from debate.core.storage.conversations import ChatMessage, Conversation, Conversations, name_after
from debate.core.storage.erasure import VECTORS_FOLDER
from debate.engine.budget import Budget
from debate.engine.context import RunContext
from debate.engine.log import EventLog
from debate.engine.memory.embeddings import Embeddings, embedding_model
from debate.engine.memory.memory import Memory
from debate.engine.memory.recall import Line
from debate.engine.planning.planning import choose_language
from debate.engine.planning.selection import cheap_model_for, default_debaters, validate_model
from debate.engine.session import Session
from debate.errors import Coded, InputError
from debate.models.registry import ModelRegistry
from debate.text.redaction import without_secrets
from debate.text.safe import one_line

_NAME_PREFIX = "chat-"
_MAX_NAME_CHARACTERS = 60
_MAX_REQUEST_CHARACTERS = 2000


@dataclass(frozen=True, kw_only=True)
class CoachOptions:
    name: str | None = None
    title: str = ""
    """What a new conversation is named after. Without it, a name is generated."""
    me: str | None = None
    model: str | None = None
    moderator: str | None = None
    fallback: Sequence[str] = ()
    language: str | None = None


class Coach:
    """One conversation. It keeps the models that answered, so one that began locally stays local unless asked."""

    def __init__(self, options: CoachOptions, session: Session) -> None:
        self.store = Conversations(session.history)
        self.name = None if options.name is None else tidy_name(options.name)
        self.options = options
        self._session = session
        self._budget = Budget(session.run_options.budget_usd)
        # Replies are not cached: they quote the conversation, and would outlive its deletion. Embeddings have a
        # cache of their own, so that each exchange does not embed the whole conversation again.
        self._vectors = ModelRegistry(session.settings, home=home() / VECTORS_FOLDER, embedded=session.registry.get)
        self._log = EventLog(session.listener)
        self._last_run: tuple[str, RunContext, CoachPrompts] | None = None
        self._language = choose_language(options.language, "") if options.language else None

    @property
    def conversation(self) -> Conversation:
        return (self.store.find(self.name) if self.name else None) or Conversation(name=self.name or "")

    @property
    def usage(self) -> Totals:
        return self._log.usage

    async def aclose(self) -> None:
        await self._vectors.aclose()

    def models(self, languages: Sequence[str] = ()) -> list[str]:
        """The models for advice, for notes, and the fallbacks. Raises `InputError` if one cannot be used."""
        options, session = self.options, self._session
        named = (*self._chosen_models(), *(options.fallback or session.settings.fallback))
        return [validate_model(model, languages, session) for model in named]

    def write_notes(self, given: Sequence[str]) -> None:
        if written := parse_notes(given):
            self.store.change(self._ensure_created(), partial(edited, written))

    def parse(self, text: str, request: str = "") -> ParsedConversation:
        """Parse and check pasted text, without storing it."""
        labels, names = load_labels(self._session.stance_folders), self.conversation.names
        parsed = ParsedConversation(names=names)
        if text.strip():
            parsed = parse_conversation(without_secrets(text), labels, names, me=self.options.me)
        if parsed.request:
            parsed.notices.append(f"Taken as your words to the coach: {cut_middle(parsed.request, 40)}")
        parsed.request = one_line(f"{parsed.request} {without_secrets(request)}")
        if len(parsed.request) > _MAX_REQUEST_CHARACTERS:
            raise InputError(
                f"Over {_MAX_REQUEST_CHARACTERS:,} characters belong to no speaker. Shorten them. {FORMAT_HELP}"
            )
        if not parsed.messages and not (self.name and self.store.messages(self.name)):
            raise InputError(f"There is no conversation to coach yet. {FORMAT_HELP}")
        return parsed

    def keep(self, parsed: ParsedConversation) -> int:
        """Store the messages, and return how many are new."""
        self.name = self.name or (None if self.options.title else self._find_unanswered(parsed))
        self.store.change(name := self._ensure_created(), lambda _: {"names": parsed.names})
        added = self.store.add(name, parsed.batches)
        notice = self._session.listener.notice
        for text in parsed.notices:
            notice(text)
        if known := len(parsed.messages) - added:
            notice(
                Coded(
                    f"Already in the conversation, and not added again: {known} of the messages.",
                    "messages-known",
                    count=known,
                )
            )
        if added > MAX_SHOWN_MESSAGES:
            notice(
                Coded(
                    f"The coach reads about the last {MAX_SHOWN_MESSAGES} messages in full, and recalls earlier ones.",
                    "messages-recalled",
                )
            )
        return added

    async def advise(self, request: str, on_part: OnPart, unsaved: ParsedConversation | None = None) -> Advice:
        """The messages of `unsaved` are stored only if there is advice."""
        session, conversation = self._session, self.conversation
        messages = self.store.with_batches(self.name or "", unsaved.batches if unsaved else ())
        existed = bool(self.name and self.store.find(self.name))
        spoken = choose_language(None, " ".join(message.text[:500] for message in messages[-MAX_SHOWN_MESSAGES:]))
        asked = choose_language(None, request)  # someone may ask in Japanese about an English negotiation
        language = self._language or conversation.language or (spoken if asked == "en" else asked)
        model, moderator, *fallback = self.models((language, spoken))
        prompts = load_coach_prompts(language, session.stance_folders)
        ctx = session.run_context(language, self._log.emit, self._budget, fallback=tuple(fallback))
        embedding = embedding_model(ctx.settings.memory.embedding, (model, moderator))
        ctx = replace(ctx, memory=Memory(ctx.phrases, Embeddings(embedding, ctx.client, self._vectors)))
        self._last_run = moderator, ctx, prompts
        earlier = conversation.advice.replies if conversation.advice and request else ()
        context = CoachContext(
            lines=_lines(messages, prompts),
            notes=coach_part(conversation),
            own_notes=user_part(conversation),
            request=request,
            suggested="\n".join(f"{n}. {cut_middle(reply.example, 150)}" for n, reply in enumerate(earlier, 1)),
        )
        advice = await advise(context, model, ctx, prompts, on_part)
        if existed:
            self.store.get(conversation.name)  # one that was deleted meanwhile must not come back
        if unsaved:
            self.keep(unsaved)
        fields: dict[str, object] = {"advice": advice, "language": self._language or conversation.language}
        if self._has_answered(model, "coach") and (chosen := self._chosen_models()[0]) != conversation.model:
            fields |= {"model": chosen, "moderator": None}
        self.store.change(self._ensure_created(), lambda _: fields)
        return advice

    async def take_notes(self) -> None:
        """Update the notes, after `advise`. A note that the user edits meanwhile is not overwritten."""
        assert self._last_run
        moderator, ctx, prompts = self._last_run
        before, lines = self.conversation, _lines(self.store.messages(self.name or ""), prompts)
        if len(lines) <= before.noted:
            return
        context = CoachContext(lines=lines, notes=coach_part(before), own_notes=user_part(before))
        if new := await write_notes(context, before.noted, moderator, ctx, prompts):

            def merged(now: Conversation) -> dict[str, object]:
                kept = self.options.moderator if self._has_answered(moderator, "notes") else None
                notes = rewritten(new, before.notes, now)
                return {"notes": notes, "noted": len(lines), "moderator": kept or now.moderator}

            self.store.change(before.name, merged)

    @property
    def language(self) -> str:
        """The language of the last advice."""
        return self._last_run[2].language if self._last_run else self._language or self.conversation.language or "en"

    def _chosen_models(self) -> tuple[str, str]:
        options, stored = self.options, self.conversation
        model = options.model or stored.model or default_debaters(self._session)[0]
        kept = stored.moderator if model == stored.model else None
        return model, options.moderator or kept or cheap_model_for(model, self._session)

    def _has_answered(self, model: str, purpose: Purpose) -> bool:
        calls = (
            event.call for event in self._log.events if isinstance(event, ModelCalled) and event.purpose == purpose
        )
        return any(call.model == model and not call.error for call in calls)

    def _ensure_created(self) -> str:
        if not self.name and self.options.title:
            self.name = self.store.create_unused(name_after(self.options.title))
        while not self.name:
            name = _NAME_PREFIX + secrets.token_hex(3)
            self.name = None if self.store.find(name) else name
        self.store.create(self.name)
        return self.name

    def _find_unanswered(self, parsed: ParsedConversation) -> str | None:
        """A conversation with exactly these messages and no advice, so that rerunning a failed command reuses it."""
        for name, size, _ in self.store.listed():
            is_candidate = name.startswith(_NAME_PREFIX) and size == len(parsed.messages)
            if is_candidate and not self.store.get(name).advice and self.store.messages(name) == parsed.messages:
                return name
        return None


def _lines(messages: Sequence[ChatMessage], prompts: CoachPrompts) -> list[Line]:
    speakers = {"user": prompts("me"), "partner": prompts("them")}
    return [Line(number, speakers[message.speaker], message.text) for number, message in enumerate(messages, 1)]


def tidy_name(name: str) -> str:
    if not 0 < len(name := one_line(name)) <= _MAX_NAME_CHARACTERS:
        raise InputError(f"A conversation's name has 1 to {_MAX_NAME_CHARACTERS} characters, as in: -c landlord")
    return name
