"""Coaching by a model that cannot follow a rubric: yes-or-no questions, and single sentences after a prefill."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from debate.coach.prompts import MAX_NOTE_CHARACTERS, CoachContext, CoachPrompts, cut_middle, truncate_sentences
from debate.core.catalog import fill
from debate.core.conversations import Notes
from debate.core.events import Advice, Suggestion
from debate.engine.cleaning.flaws import looped, overlap
from debate.engine.client import Completion
from debate.engine.context import RunContext
from debate.engine.memory.recall import Line, commitments
from debate.errors import ModelError
from debate.models.protocol import Message, Request
from debate.text import sentences
from debate.text.safe import one_line

_LINE_TOKENS = 70
_SENTENCE_ENDS = tuple(".!?。！？")


@dataclass(frozen=True)
class SmallCoach:
    model: str
    ctx: RunContext
    prompts: CoachPrompts
    context_tokens = None

    def advice_request(self, context: CoachContext, attempt: int) -> Request:
        """Asks what the other person thinks. Shown the user's line too, the model attributes that view to them."""
        lines = [line for line in context.lines if line.speaker != self.prompts("me")] or context.lines
        return self._sentence_request(
            lines, self.prompts("small-intent"), self.prompts("small-intent-start"), self.model
        )

    async def read_advice(self, context: CoachContext, answer: Completion) -> tuple[Advice, bool]:
        """The remaining requests are sent one at a time, so that each reuses the cached prefix of the last."""
        prompts, replies = self.prompts, []
        mine, theirs = self._last_lines(context.lines)
        for move in prompts.debate_moves if context.setting else prompts.moves:
            task = fill(move.task, position=context.position)
            build = partial(self._sentence_request, context.lines, task, move.start)
            if example := self._first_sentence(await self.ctx.client.ask(self.model, build, "coach"), mine, theirs):
                replies.append(Suggestion(approach=move.approach, reasoning=move.reasoning, example=example))
        if not replies:
            raise ModelError(f"{self.model} wrote no usable reply. Name a larger model.")
        scores = [
            (check, check.score(odds))
            for check in prompts.checks
            if mine and (odds := await self._odds_of_yes(check.question, mine)) is not None
        ]
        all_answered = scores and len(scores) == len(prompts.checks)
        faults = tuple(check.improvement for check, score in scores if score < 0.5)
        advice = Advice(
            # In tens from 20 to 80: so few questions cannot justify an extreme score.
            score=20 + 10 * round(6 * sum(score for _, score in scores) / len(scores)) if all_answered else None,
            strengths=tuple(check.strength for check, score in scores if score >= 0.5),
            improvements=faults or ((prompts("small-advice"),) if scores else ()),
            intent=(self._first_sentence(answer) or None) if theirs else None,
            replies=tuple(replies),
            caveat=prompts("small-caveat-request" if context.request else "small-caveat"),
        )
        return advice, True

    async def update_notes(self, old: Notes, lines: Sequence[Line]) -> Notes:
        """A small model confuses the speakers, so the notes are quotations, chosen without a model call."""

        def quote(line: Line) -> str:
            return f"“{truncate_sentences(one_line(line.text).replace(' | ', ' / '), 140, self.prompts.language)}”"

        def key_quotes(*, user: bool) -> list[str]:
            own = [line for line in lines if (line.speaker == self.prompts("me")) == user]
            return [quote(line) for line in commitments(own, self.ctx.phrases)[-2:] or own[-1:]]

        return Notes(
            user=_extend_note(old.user, key_quotes(user=True)),
            partner=_extend_note(old.partner, key_quotes(user=False)),
            summary=_extend_note(old.summary, [f"{line.speaker}: {quote(line)}" for line in (*lines[:1], *lines[-2:])]),
        )

    def _last_lines(self, lines: Sequence[Line]) -> tuple[str, str]:
        """The user's last line and the other person's. Shown more, a small model confuses the speakers."""
        last = {line.speaker == self.prompts("me"): line.text for line in lines}
        return cut_middle(last.get(True, ""), _LINE_TOKENS), cut_middle(last.get(False, ""), _LINE_TOKENS)

    def _sentence_request(self, lines: Sequence[Line], task: str, prefill: str, model: str) -> Request:
        mine, theirs = self._last_lines(lines)
        said = [self.prompts(key, text=text) for key, text in (("small-mine", mine), ("small-theirs", theirs)) if text]
        if lines[-1].speaker == self.prompts("me"):
            said.reverse()
        request = self._request("\n".join((*said, task)), max_tokens=45)
        return replace(request, prefill=prefill) if self.ctx.settings.profile(model).anchor else request

    def _request(self, text: str, *, max_tokens: int) -> Request:
        system, messages = self.prompts("small-shared"), (Message("user", text),)
        return Request(system=system, messages=messages, max_tokens=max_tokens, sampling={"temperature": 0})

    def _first_sentence(self, answer: Completion, *originals: str) -> str:
        """The reply's first sentence, or "" if it is unfinished, loops, or copies one of `originals`."""
        language = self.prompts.language
        text = one_line(answer.reply.text).rpartition(': "')[2].strip('"“”「」')
        first = next(iter(sentences.split(text.replace('"', ""), language)), "").strip()
        copied = any(overlap(first, line, language=language) > 0.6 for line in originals)
        return first if first.endswith(_SENTENCE_ENDS) and not copied and not looped(first, language) else ""

    async def _odds_of_yes(self, question: str, text: str) -> float | None:
        yes, no = self.prompts("small-yes"), self.prompts("small-no")
        request = self._request(self.prompts("small-check", text=text, question=question), max_tokens=16)

        def build(model: str) -> Request:
            return replace(request, choices=(yes, no)) if model.startswith("local:") else request

        reply = (await self.ctx.client.ask(self.model, build, "coach")).reply
        if total := sum(reply.odds.values()):
            return reply.odds[yes] / total
        words = re.sub("[,.、。]", " ", reply.text).casefold().split()
        return {yes.casefold(): 1.0, no.casefold(): 0.0}.get(words[0]) if words else None


def _extend_note(note: str, more: Sequence[str]) -> str:
    """Append `more`, dropping the oldest quotations to fit. The first part stays: the user may have written it."""
    parts = list(dict.fromkeys((*filter(None, note.split(" | ")), *more)))
    while len(" | ".join(parts)) > MAX_NOTE_CHARACTERS:
        del parts[next((at for at in range(1, len(parts)) if parts[at].endswith("”")), -1)]
    return " | ".join(parts)
