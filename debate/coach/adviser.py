"""Ask one model for advice and for notes, and check its replies."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from pydantic import AliasChoices, BeforeValidator, Field, OnErrorOmit

from debate.coach.prompts import (
    MAX_NOTE_CHARACTERS,
    CoachContext,
    CoachPrompts,
    fit_context,
    latest_lines,
    lines_block,
    notes_block,
    truncate_sentences,
)
from debate.core.events import Advice, Suggestion
from debate.core.storage.conversations import Notes
from debate.engine.cleaning.flaws import looped
from debate.engine.context import RunContext
from debate.engine.prompts.blocks import join_blocks, quoted
from debate.engine.summaries import update_summary
from debate.errors import ModelError
from debate.models.protocol import Message, Request
from debate.models.structured import StructuredReply
from debate.text.language import is_foreign
from debate.text.safe import one_line, printable

_MAX_FIELD_CHARACTERS = 2000  # a longer field is runaway output
_MAX_GUESS_CHARACTERS = 160

OnPart = Callable[[Advice], None]
"""Gets the advice so far, from a model that writes it part by part."""

Texts = Annotated[tuple[OnErrorOmit[str], ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Way(StructuredReply):
    approach: str = ""
    why: str = Field("", validation_alias=AliasChoices("why", "reasoning"))  # Claude may refuse to give `reasoning`
    example: str


class AdviceReply(StructuredReply):
    """The reasons come before the score, so that it follows from them. One outside its scale has no known meaning."""

    strengths: Texts = ()
    improvements: Texts = ()
    score: Annotated[int | None, Field(ge=0, le=100), BeforeValidator(lambda v: re.sub(r" ?/ ?100$", "", str(v)))] = (
        None
    )
    intent: str = ""
    replies: tuple[OnErrorOmit[Way], ...]
    answer: str = ""


class NotesReply(StructuredReply):
    """Guesses have fields of their own, so that marking them does not depend on the model."""

    user: str
    user_guesses: str = ""
    partner: str
    partner_guesses: str = ""
    summary: str


@dataclass(frozen=True)
class Adviser:
    model: str
    ctx: RunContext
    prompts: CoachPrompts

    @property
    def context_tokens(self) -> int:
        return min(self.ctx.settings.context.tokens, self.ctx.profile(self.model).reads_tokens)

    async def advise(self, context: CoachContext, on_part: OnPart) -> Advice:
        """Incomplete advice is asked for again, and kept if no better comes. Raises `ModelError` if there is none."""
        context = await fit_context(context, self.context_tokens, self.ctx, self.prompts)
        given: list[Advice] = []

        def is_complete(reply: AdviceReply) -> bool:
            advice = self._read(reply, context)
            if advice.replies:
                given.append(advice)
            reasons = " ".join(each.reasoning for each in advice.replies)
            has_all = (
                advice.intent and len(advice.replies) >= 2 and (advice.score is not None or not self._scores(context))
            )
            return bool(has_all) and not is_foreign(reasons, self.prompts.language)

        await self.ctx.client.ask_for(AdviceReply, self.model, self._request(context), "coach", accepts=is_complete)
        if not given:
            raise ModelError(
                f"The advice from {self.model} could not be read, twice. Try again, or name another model."
            )
        return given[-1]

    def _scores(self, context: CoachContext) -> bool:
        return any(line.speaker == self.prompts("me") for line in context.shown)

    def _request(self, context: CoachContext) -> Request:
        prompts = self.prompts
        parts = (
            notes_block(context.notes, context.own_notes, prompts),
            context.memory,
            lines_block(context.shown, prompts),
            f"{prompts('suggested')}\n{quoted('memory', context.suggested)}" if context.suggested else "",
            prompts("advise"),
            prompts("request", request=context.request) if context.request else "",
        )
        return Request(
            system=join_blocks(prompts("shared"), context.setting, prompts("language")),
            messages=(Message("user", join_blocks(*parts, prompts("language"))),),
            max_tokens=2000,
            sampling={"temperature": 0.4},
        )

    def _read(self, reply: AdviceReply, context: CoachContext) -> Advice:
        scored = self._scores(context)

        def text(value: str) -> str:
            usable = len(value) <= _MAX_FIELD_CHARACTERS and not looped(value, self.prompts.language)
            return one_line(value) if usable else ""

        def texts(values: Sequence[str]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(filter(None, map(text, values))))[:5] if scored else ()

        replies = [
            Suggestion(approach=text(each.approach), reasoning=text(each.why), example=printable(each.example).strip())
            for each in reply.replies
            if text(each.example)
        ]
        return Advice(
            score=reply.score if scored else None,
            strengths=texts(reply.strengths),
            improvements=texts(reply.improvements),
            intent=text(reply.intent) or None,
            replies=tuple(dict.fromkeys(replies))[:3],
            answer=(text(reply.answer) or None) if context.request else None,
        )

    async def write_notes(self, context: CoachContext, noted: int) -> Notes | None:
        """The coach's part of the notes, which cover `noted` lines so far. None if it writes none that can be used."""
        prompts, old, lines = self.prompts, context.notes, context.lines[noted:]
        shown = latest_lines(lines, self.context_tokens)
        earlier = await update_summary(self.ctx, old.summary, lines[: len(lines) - len(shown)], model=self.model)
        notes = notes_block(old.model_copy(update={"summary": earlier or old.summary}), context.own_notes, prompts)
        parts = notes, lines_block(shown, prompts), prompts("rewrite"), prompts("language")
        request = Request(
            system=join_blocks(prompts("keeper"), prompts("language")),
            messages=(Message("user", join_blocks(*parts)),),
            max_tokens=1500,
            sampling={"temperature": 0},
        )
        read = partial(_read_notes, old, prompts)
        reply = await self.ctx.client.ask_for(NotesReply, self.model, request, "notes", accepts=read)
        return read(reply) if reply else None


def _read_notes(old: Notes, prompts: CoachPrompts, reply: NotesReply) -> Notes | None:
    values: dict[str, str] = reply.model_dump()
    language = prompts.language
    if any(is_looping(value, language) for value in values.values()):
        return None
    texts = {name: one_line(value) if any(map(str.isalnum, value)) else "" for name, value in values.items()}
    if not any(texts[name] for name in Notes.model_fields) or is_foreign(" ".join(texts.values()), language):
        return None
    notes = {}
    for name, before in old.model_dump().items():
        guess = texts.get(f"{name}_guesses", "").removeprefix(prompts("guess"))
        guess = truncate_sentences(guess, _MAX_GUESS_CHARACTERS, language)
        marked = f" {prompts('guess')} {guess}" if guess else ""
        facts = truncate_sentences(texts[name], MAX_NOTE_CHARACTERS - len(marked), language)
        notes[name] = (facts + marked).strip() if facts or not before else before
    return Notes(**notes)


def is_looping(text: str, language: str) -> bool:
    """A loop may be one endless word, which has no sentences to count."""
    return bool(looped(text, language)) or (len(text) >= 40 and len(set(text)) < 6)
