"""Coaching by a model that can follow a rubric and answer in JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from debate.coach.prompts import (
    MAX_NOTE_CHARACTERS,
    CoachContext,
    CoachPrompts,
    latest_lines,
    lines_block,
    notes_block,
    truncate_sentences,
)
from debate.core.conversations import Notes
from debate.core.events import Advice, Suggestion
from debate.engine.cleaning.flaws import looped
from debate.engine.client import Completion
from debate.engine.context import RunContext
from debate.engine.memory.recall import Line
from debate.engine.prompts import TEXT, array_of, join_blocks, object_of, quoted
from debate.engine.summaries import update_summary
from debate.errors import BudgetError, ModelError
from debate.models.protocol import Message, Request
from debate.models.replies import parse_json
from debate.text.language import is_foreign
from debate.text.safe import one_line, printable

# The reasons come before the score, so that it follows from them.
_ADVICE_SCHEMA = object_of(
    strengths=array_of(TEXT),
    improvements=array_of(TEXT),
    score={"type": "integer"},
    intent=TEXT,
    replies=array_of(object_of(approach=TEXT, why=TEXT, example=TEXT)),  # Claude may refuse `reasoning`
    answer=TEXT,
)
# Guesses have fields of their own, so that marking them does not depend on the model.
_NOTES_SCHEMA = object_of(user=TEXT, user_guesses=TEXT, partner=TEXT, partner_guesses=TEXT, summary=TEXT)
_MAX_FIELD_CHARACTERS = 2000  # a longer field is runaway output
_MAX_GUESS_CHARACTERS = 160


@dataclass(frozen=True)
class StandardCoach:
    model: str
    ctx: RunContext
    prompts: CoachPrompts

    @property
    def context_tokens(self) -> int:
        return min(self.ctx.settings.context.tokens, self.ctx.profile(self.model).reads_tokens)

    def advice_request(self, context: CoachContext, attempt: int) -> Request:
        prompts = self.prompts
        parts = (
            notes_block(context.notes, prompts),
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
            schema=_ADVICE_SCHEMA,
            attempt=attempt,
        )

    async def read_advice(self, context: CoachContext, answer: Completion) -> tuple[Advice | None, bool]:
        data, language = parse_json(answer.reply.text, _ADVICE_SCHEMA) or {}, self.prompts.language
        scored = any(line.speaker == self.prompts("me") for line in context.shown)

        def text(value: object) -> str:
            usable = isinstance(value, str) and len(value) <= _MAX_FIELD_CHARACTERS and not looped(value, language)
            return one_line(str(value)) if usable else ""

        def texts(name: str) -> tuple[str, ...]:
            value = data.get(name)
            items = value if isinstance(value, list) else [value]
            return tuple(dict.fromkeys(filter(None, map(text, items))))[:5] if scored else ()

        given = data.get("replies")
        replies = [
            Suggestion(
                approach=text(item.get("approach")),
                reasoning=text(item.get("why") or item.get("reasoning")),
                example=example,
            )
            for item in (given if isinstance(given, list) else ())
            if isinstance(item, dict) and text(item.get("example")) and (example := printable(item["example"]).strip())
        ]
        if not replies:
            return None, False
        advice = Advice(
            score=_parse_score(data.get("score")) if scored else None,
            strengths=texts("strengths"),
            improvements=texts("improvements"),
            intent=text(data.get("intent")) or None,
            replies=tuple(dict.fromkeys(replies))[:3],
            answer=(text(data.get("answer")) or None) if context.request else None,
        )
        reasons = " ".join(reply.reasoning for reply in replies)
        complete = (advice.score is not None or not scored) and advice.intent and len(advice.replies) >= 2
        return advice, bool(complete) and not is_foreign(reasons, language)

    async def update_notes(self, old: Notes, lines: Sequence[Line]) -> Notes | None:
        client, prompts = self.ctx.client, self.prompts
        shown = latest_lines(lines, self.context_tokens)
        earlier = await update_summary(self.ctx, old.summary, lines[: len(lines) - len(shown)], model=self.model)
        current = old.model_copy(update={"summary": earlier or old.summary})
        parts = notes_block(current, prompts), lines_block(shown, prompts), prompts("rewrite"), prompts("language")
        request = Request(
            system=join_blocks(prompts("keeper"), prompts("language")),
            messages=(Message("user", join_blocks(*parts)),),
            max_tokens=1500,
            sampling={"temperature": 0},
            schema=_NOTES_SCHEMA,
        )
        try:
            notes, model = await client.ask_json(
                self.model, lambda _: request, "notes", partial(_read_notes, old, prompts)
            )
        except (ModelError, BudgetError) as error:
            client.notice(f"The notes stay as they were. {error}")
            return None
        if notes is None:
            client.notice(f"The notes stay as they were: {model} wrote none that can be used. Try another --moderator.")
        return notes


def _read_notes(old: Notes, prompts: CoachPrompts, data: dict[str, Any]) -> Notes | None:
    values = {name: data.get(name, None if name in Notes.model_fields else "") for name in _NOTES_SCHEMA["properties"]}
    language = prompts.language
    if not all(isinstance(value, str) and not _is_looping(value, language) for value in values.values()):
        return None
    texts = {name: one_line(str(value)) if any(map(str.isalnum, str(value))) else "" for name, value in values.items()}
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


def _is_looping(text: str, language: str) -> bool:
    """A loop may be one endless word, which has no sentences to count."""
    return bool(looped(text, language)) or (len(text) >= 40 and len(set(text)) < 6)


def _parse_score(value: object) -> int | None:
    """A number outside the scale is rejected, not clamped: its meaning is unknown."""
    match = re.fullmatch(r"([0-9]{1,3})(?:\.0+)?(?: ?/ ?100)?", str(value).strip())
    return int(match[1]) if match and int(match[1]) <= 100 else None
