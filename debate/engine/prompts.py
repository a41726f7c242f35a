"""The parts that prompts are built from: a turn's context, quoted text, and JSON schemas."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from debate.core.catalog import Phrases
from debate.core.events import DriftKind, Motion, Turn
from debate.core.plan import Phase, Plan, Seat
from debate.documents.passages import Excerpt
from debate.text import sentences
from debate.text.sentences import estimate_tokens, truncate_tokens
from debate.text.terms import terms

# Schemas keep to the subset that every provider accepts: closed objects, all fields required, no bounds.
Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}

_OUR_TAGS = re.compile(r"<(?=\s*/?\s*(?:speech|source|memory|claim)\b)", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;:](?= (?:and|but|while|which|such|as|so|thereby|rather|especially|\w+ing)\b)|[、—]| - ")
_NO_MARKUP = str.maketrans("", "", '<>"')
_POINT_TOKENS = 30


@dataclass(frozen=True)
class TurnContext:
    """What one seat knows when it speaks."""

    plan: Plan
    motion: Motion
    seat: Seat
    round: int
    previous: tuple[Turn, ...]
    """The turns that the seat may see, oldest first. Only their accepted drafts go into prompts."""
    memory: str = ""
    """The prompt block on the rounds before the context window."""
    hint: str = ""
    """Replaces `memory` for a model that gets no transcript: a few of the seat's own earlier words."""
    evidence: Excerpt | None = None
    """Replaces the documents for such a model: one sentence of them that supports the seat."""

    @property
    def phase(self) -> Phase:
        return self.plan.phases[self.round - 1]

    @property
    def claim(self) -> str:
        return claim_of(self.seat, self.motion)

    @property
    def own(self) -> list[Turn]:
        return [turn for turn in self.previous if turn.agent == self.seat.agent]

    @property
    def others(self) -> list[Turn]:
        return [turn for turn in self.previous if turn.agent != self.seat.agent]

    @property
    def opponents(self) -> list[Turn]:
        """The latest turn of each opposing seat or, if there is none, of each other seat."""
        latest = list({turn.agent: turn for turn in self.others}.values())
        return [turn for turn in latest if self.plan.seat(turn.agent).camp not in (None, self.seat.camp)] or latest

    @property
    def questions(self) -> list[Turn]:
        """The turns whose questions this one must answer."""
        if self.phase.expects != "answers":
            return []
        asked = [turn for turn in self.others if turn.round == self.round - 1]
        return [turn for turn in asked if turn in self.opponents] or asked

    @property
    def has_drifted(self) -> bool:
        """Whether any earlier draft of this seat conceded or drifted."""
        drafts = [attempt for turn in self.own for attempt in turn.attempts]
        drifts = get_args(DriftKind)
        return any(draft.caveats or any(problem.kind in drifts for problem in draft.problems) for draft in drafts)

    @property
    def note(self) -> str:
        """What the user added just before this round."""
        return next((note.text for note in self.plan.notes if note.round == self.round), "")

    @property
    def search_query(self) -> str:
        return " ".join(
            (self.motion.text, *(note.text for note in self.plan.notes), *(turn.own_words for turn in self.opponents))
        )


def claim_of(seat: Seat, motion: Motion) -> str:
    """The statement that `seat` defends or, for a seat without a side, weighs."""
    return seat.stance.claim or (motion.counterclaim if seat.stance.side == "against" else motion.claim)


def background(plan: Plan, motion: Motion | None, phrases: Phrases) -> str:
    """What the user said besides the motion. That includes the topic, if restating it lost any of its words."""
    is_lost = motion and plan.moderators and not set(terms(plan.topic)) <= set(terms(motion.text))
    return join_lines(
        phrases("asked", text=plan.topic) if is_lost else "",
        phrases("background", text=plan.context) if plan.context else "",
        *(phrases("note", round=note.round - 1, text=note.text) for note in plan.notes),
    )


def declaration(turn: TurnContext, phrases: Phrases) -> str:
    """The sentence that opens the seat's first turn. Empty in other turns, and for a seat with no side."""
    stance = turn.seat.stance
    side = "claim" if stance.claim else stance.side
    return phrases(f"declare-{side}", claim=turn.claim) if side and turn.round == 1 and not turn.plan.pressure else ""


def sign_off(turn: TurnContext, phrases: Phrases) -> str:
    """The sentence that ends a side's last turn, with any space before it. Empty in other turns."""
    seat, plan = turn.seat, turn.plan
    if turn.round < plan.rounds or not seat.camp or plan.pressure or turn.phase.expects == "questions":
        return ""
    sentence = phrases(f"sign-off-{'claim' if seat.stance.claim else seat.stance.side}")
    return sentence if sentence.endswith("。") else f" {sentence}"


def quoted(tag: str, text: str, **attributes: object) -> str:
    """`text` between tags that nothing inside it can close."""
    names = "".join(f' {name}="{str(value).translate(_NO_MARKUP)}"' for name, value in attributes.items())
    return f"<{tag}{names}>\n{_OUR_TAGS.sub('&lt;', text)}\n</{tag}>"


def format_sources(excerpts: Sequence[Excerpt], phrases: Phrases) -> str:
    parts = [quoted("source", excerpt.text, name=excerpt.source, place=excerpt.place) for excerpt in excerpts]
    return join_lines(phrases("sources"), *parts) if parts else ""


def join_blocks(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def join_lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def fit_texts(texts: Sequence[str], budget: int, language: str) -> list[str]:
    """Cut each text at a sentence end so that together they fit. Long texts get the tokens that short ones leave."""
    fitted = list(texts)
    for done, index in enumerate(sorted(range(len(texts)), key=lambda index: estimate_tokens(texts[index]))):
        fitted[index] = truncate_tokens(texts[index], budget // (len(texts) - done), language)
        budget -= estimate_tokens(fitted[index])
    return fitted


def main_point(text: str, language: str) -> str:
    """The first sentence of `text`, verbatim, cut at a clause if it is long."""
    first = " ".join(next(iter(sentences.split(text.strip(), language)), "").split())
    if estimate_tokens(first) > _POINT_TOKENS:
        ends = [end.start() for end in _CLAUSE_END.finditer(first) if estimate_tokens(first[: end.start()]) >= 12]
        fitting = [end for end in ends if estimate_tokens(first[:end]) <= _POINT_TOKENS]
        first = first[: fitting[-1]] if fitting else first[: ends[0]] if ends else first
    if len(first) > 240:
        first = first[:240].rsplit(" ", 1)[0] + "…"
    return first.strip(" .。,、:;!").replace('"', "'")


def object_of(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def array_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def one_of(*labels: str) -> Schema:
    return {"type": "string", "enum": list(labels)}
