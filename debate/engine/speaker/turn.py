"""What a seat knows when it speaks, and the sentences that open and close its case."""

from dataclasses import dataclass
from typing import get_args

from debate.core.config.catalog import Phrases
from debate.core.events import DriftKind, Motion, Turn
from debate.core.evidence import Evidence
from debate.core.plan import Phase, Plan, Seat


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
    evidence: tuple[Evidence, ...] = ()

    @property
    def phase(self) -> Phase:
        return self.plan.phases[self.round - 1]

    @property
    def claim(self) -> str:
        return self.motion.claim_of(self.seat)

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
