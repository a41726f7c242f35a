"""The judge that asks any chat model for a structured reply."""

from typing import Annotated

from pydantic import Field

from debate.core.events import Motion, Purpose
from debate.engine.judge.base import UNSURE, Judge
from debate.engine.prompts.blocks import join_blocks, quoted
from debate.errors import ModelError
from debate.models.protocol import Message, Request
from debate.models.structured import Lowered, StructuredReply
from debate.records import Judgment, Position
from debate.text.terms import find_quote

_MIN_CONFIDENCE = 0.7


class Reading(StructuredReply):
    quote: str = ""
    position: Annotated[Position, Lowered]
    confidence: float | None = Field(None, ge=0, le=1, strict=True)
    concrete: bool | None = Field(None, strict=True)


class ChatJudge(Judge):
    async def find_position(self, motion: Motion, text: str, purpose: Purpose) -> Judgment:
        """The embedded model counts only if it is sure and quotes the text."""
        model, phrases = self.model, self.phrases
        request = Request(
            system=join_blocks(phrases("judge"), phrases("language")),
            messages=(Message("user", join_blocks(phrases("motion", motion=motion.text), quoted("speech", text))),),
            max_tokens=400,
            sampling={"temperature": 0},
        )
        reading = await self.client.ask_for(Reading, model, request, purpose, tries=1)
        if reading is None:
            raise ModelError(f"The answer of {model} could not be read: it is not the JSON that was asked for.")
        quote = find_quote(reading.quote, text)
        is_embedded = self.client.registry.spec(model).kind == "embedded"
        if is_embedded and not (quote and (reading.confidence or 0) >= _MIN_CONFIDENCE):
            return UNSURE
        return Judgment(
            position=reading.position, confidence=reading.confidence, quote=quote, concrete=reading.concrete
        )
