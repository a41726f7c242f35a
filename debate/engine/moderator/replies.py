"""The structured replies of the standard moderator."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, OnErrorOmit, create_model, model_validator

from debate.engine.moderator.transcript import LETTERS
from debate.models.structured import StructuredReply

Texts = tuple[OnErrorOmit[str], ...]
_Percent = Annotated[
    float,
    Field(ge=0, le=100),
    BeforeValidator(lambda value: value.strip().removesuffix("%") if isinstance(value, str) else value),
]


class Odds(StructuredReply):
    """A field for each letter. Shares and percentages are both read, since only their ratios count."""

    @model_validator(mode="after")
    def _require_one(self) -> "Odds":
        if not any(self.model_dump().values()):
            raise ValueError("No answer has any probability")
        return self


class Estimate(StructuredReply):
    assessment: str = ""
    probabilities: Odds


class DecidingFigure(StructuredReply):
    label: str
    value: Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)]


class Reasons(StructuredReply):
    assessment: str = ""
    recommendation: str = ""
    steps: Texts = ()
    figures: tuple[OnErrorOmit[DecidingFigure], ...] = ()
    conditions: Texts = ()
    objection: str = ""


class Vote(Reasons, Estimate):
    """Fields are inherited from the right, so the probabilities follow the assessment and precede the reasons."""

    changed_by: str = ""


@cache
def with_letters(reply: type[Estimate], camps: int) -> type[Any]:
    """`reply` with a probability for each of that many letters."""
    fields: dict[str, Any] = dict.fromkeys(LETTERS[:camps], (_Percent, ...))
    return create_model(reply.__name__, __base__=reply, probabilities=create_model("Odds", __base__=Odds, **fields))


class KeyQuestion(StructuredReply):
    question: str
    evidence: str = ""


class Point(StructuredReply):
    turn: str | int = ""
    point: str = ""
    quote: str = ""
    fate: Literal["answered", "dropped", "conceded"] | None = None


class Digest(StructuredReply):
    questions: tuple[OnErrorOmit[KeyQuestion], ...] = ()
    arguments: tuple[OnErrorOmit[Point], ...] = ()
    common_ground: Texts = ()
    dissent: Texts = ()
    risks: Texts = ()
    next_steps: Texts = ()
    missed: Texts = ()
