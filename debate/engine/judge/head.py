"""The judge that reads the embedded model's hidden state with a trained head."""

from dataclasses import dataclass

from debate.core.events import Motion, Purpose
from debate.engine.judge.base import UNSURE, Judge
from debate.models.local.heads import heads
from debate.models.protocol import Message, Request
from debate.records import Judgment, Position

_POSITIONS: tuple[Position, ...] = ("for", "against", "neutral")


@dataclass(frozen=True)
class HeadJudge(Judge):
    head: str
    """Its key in `heads`."""

    reads_answers = False

    async def find_position(self, motion: Motion, text: str, purpose: Purpose) -> Judgment:
        head = heads()[self.head]
        prompt = Message("user", head.prompt_for(motion.claim, text))
        request = Request(system="", messages=(prompt,), head=self.head, choices=_POSITIONS, max_tokens=1)
        odds = (await self.client.ask(self.model, request, purpose)).reply.odds
        position = max(_POSITIONS, key=odds.__getitem__)
        if odds[position] < head.min_confidence:
            return UNSURE
        return Judgment(position=position, confidence=round(odds[position], 3))
