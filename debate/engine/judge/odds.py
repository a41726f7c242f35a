"""The judge that reads a local model's odds for one token."""

import math
from functools import cached_property, partial

import anyio
import anyio.to_thread

from debate.core.events import Motion, Purpose
from debate.engine.cleaning.cleaner import own_sentence
from debate.engine.judge.base import UNSURE, Judge
from debate.engine.motion import contrast, opposed_claims
from debate.models.protocol import Message, Request
from debate.records import Judgment

_MIN_LOG_ODDS = 2.0
_SURE_LOG_ODDS = 4.0
_MIN_NEUTRAL_SHARE = 0.25
_SURE_NEUTRAL_SHARE = 0.5
_MIN_CRITERIA_ODDS = 0.35
_UNSURE_CRITERIA_ODDS = 0.1
_MIN_ODDS = 0.01  # below this, the model was about to write something else


class OddsJudge(Judge):
    async def find_position(self, motion: Motion, text: str, purpose: Purpose) -> Judgment:
        """After the lead-in a rebuttal restates the opponent. If that leaves the judge unsure, it reads the rest."""
        read = partial(self._ask_questions, motion, purpose)
        lead_in = self.phrases("lean-reply-start")
        async with self._judging:  # the questions on one text share a prefix, which another text would replace
            judgment = await read(text)
            if judgment.position == "unknown" and lead_in and text.startswith(lead_in):
                second = await read(own_sentence(text, self.rules))
                # Out of its context, one sentence often seems neutral.
                return second if second.position in ("for", "against") else judgment
            return judgment

    @cached_property
    def _judging(self) -> anyio.Lock:
        return anyio.Lock()

    async def _ask_questions(self, motion: Motion, purpose: Purpose, text: str) -> Judgment:
        """Ask a local model up to three one-token questions, which share the text as their prefix.

        Two find a neutral text: one that is balanced, or gives criteria. Neither finds the side, since to such a
        model any critical text is "against", even one that supports a ban. So the third has it complete the claim.
        """
        phrases = self.phrases

        async def odds_of(question: str, start: str, choices: tuple[str, ...]) -> dict[str, float]:
            speech = phrases("lean-judge-text", text=" ".join(text.split()))
            request = Request(
                system=phrases("lean-judge-shared", claim=motion.claim),
                messages=(Message("user", f"{speech}\n{phrases(question)}"),),
                prefill=start,
                choices=choices,
                max_tokens=1,
            )
            return (await self.client.ask(self.model, request, purpose)).reply.odds

        odds = await odds_of("lean-judge-neutral", phrases("lean-judge-neutral-start"), ("for", "against", "neutral"))
        neutral = round(odds["neutral"] / sum(odds.values()), 3) if odds["neutral"] >= _MIN_ODDS else 0
        if neutral >= _SURE_NEUTRAL_SHARE:
            return Judgment(position="neutral", confidence=neutral)
        odds = await odds_of("lean-judge-kind", phrases("lean-judge-kind-start"), ("argument", "test", "conditional"))
        if (criteria := odds["test"] + odds["conditional"]) >= _MIN_CRITERIA_ODDS:
            return Judgment(position="neutral", confidence=round(min(criteria, 1), 3))
        stem, (yes, no) = contrast(opposed_claims(motion, phrases))
        odds = await odds_of("lean-judge-side", phrases("lean-judge-side-start", stem=stem), (yes, no))
        log_odds = math.log((odds[yes] + 1e-5) / (odds[no] + 1e-5)) if max(odds.values()) >= _MIN_ODDS else 0
        if neutral >= _MIN_NEUTRAL_SHARE and abs(log_odds) < _SURE_LOG_ODDS:
            return Judgment(position="neutral", confidence=neutral)
        return _side(log_odds, _SURE_LOG_ODDS if criteria >= _UNSURE_CRITERIA_ODDS else _MIN_LOG_ODDS)


def _side(log_odds: float, threshold: float) -> Judgment:
    if abs(log_odds) < threshold:
        return UNSURE
    confidence = round(1 / (1 + math.exp(-abs(log_odds))), 3)
    return Judgment(position="for" if log_odds > 0 else "against", confidence=confidence)
