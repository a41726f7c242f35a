"""A debate as its plan and events tell it. Engine, screen, report and statistics all read this one view."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from debate.errors import ErrorCode
from debate.events import Called, Changed, Event, Motion, Notice, Reported, Scored, Status, Summary, Turn, Verdict
from debate.plan import Plan
from debate.records import Call, Record


class Totals(Record):
    """`calls` counts requests that went out, failed ones too; `cached_calls` counts answers from the cache."""

    calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    """None if any call's price is unknown."""


def total(calls: Iterable[Call]) -> Totals:
    every = list(calls)
    made = [call.usage for call in every if not call.cached]
    costs = [usage.cost_usd for usage in made if usage.cost_usd is not None]
    return Totals(
        calls=len(made),
        cached_calls=len(every) - len(made),
        input_tokens=sum(usage.input_tokens for usage in made),
        output_tokens=sum(usage.output_tokens for usage in made),
        cost_usd=round(sum(costs), 8) if len(costs) == len(made) else None,
    )


@dataclass
class Debate:
    id: str
    plan: Plan
    created: datetime
    status: Status = "running"
    reason: str | None = None
    """Why it stopped."""
    error_code: ErrorCode | None = None
    motion: Motion | None = None
    calls: list[Called] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    summaries: list[Summary] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    """Oldest first."""
    scores: dict[tuple[str, int, str], Scored] = field(default_factory=dict)
    """By scorer, round and agent."""
    report: str | None = None
    _turns: dict[tuple[int, str], Turn] = field(default_factory=dict)

    def apply(self, event: Event) -> None:
        match event:
            case Motion():
                self.motion = event
            case Turn():
                self._turns[event.round, event.agent] = event
            case Called():
                self.calls.append(event)
            case Notice():
                self.notices.append(event.text)
            case Summary():
                self.summaries.append(event)
            case Verdict():
                self.verdicts.append(event)
            case Scored():
                self.scores[event.scorer, event.round, event.agent] = event
            case Changed():
                self.status, self.reason, self.error_code = event.status, event.reason, event.code
            case Reported():
                self.report = event.path

    @property
    def turns(self) -> list[Turn]:
        """By round and seat, whatever the order in which they finished. Failed turns are among them."""
        place = {seat.agent: index for index, seat in enumerate(self.plan.seats)}
        return sorted(self._turns.values(), key=lambda turn: (turn.round, place[turn.agent]))

    @property
    def speeches(self) -> list[Turn]:
        """The turns that were heard."""
        return [turn for turn in self.turns if turn.status != "failed"]

    def has_spoken(self, round: int, agent: str) -> bool:
        turn = self._turns.get((round, agent))
        return turn is not None and turn.status != "failed"

    def summary_through(self, round: int) -> Summary | None:
        """The newest summary that tells of no round after `round`."""
        return next((summary for summary in reversed(self.summaries) if summary.last_round <= round), None)

    def is_summarised(self, turn: Turn) -> bool:
        return any(summary.first_round <= turn.round <= summary.last_round for summary in self.summaries)

    @property
    def verdict(self) -> Verdict | None:
        return self.verdicts[-1] if self.verdicts else None

    @property
    def usage(self) -> Totals:
        return total(called.call for called in self.calls)
