"""A debate's state, built from its plan and events, and the public `Result` made from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from debate.core.events import (
    Attempt,
    Event,
    ModelCalled,
    Motion,
    Notice,
    ReportWritten,
    Status,
    StatusChanged,
    Summary,
    Turn,
    TurnScored,
    TurnStatus,
    Verdict,
)
from debate.core.plan import Plan
from debate.errors import ErrorCode
from debate.records import Call, Position, Record


class Totals(Record):
    """`calls` counts requests that went out, failed ones too; `cached_calls` counts answers from the cache."""

    calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    """None if any call's price is unknown."""


def total_usage(calls: Iterable[Call]) -> Totals:
    calls = list(calls)
    sent = [call.usage for call in calls if not call.cached]
    costs = [usage.cost_usd for usage in sent if usage.cost_usd is not None]
    return Totals(
        calls=len(sent),
        cached_calls=len(calls) - len(sent),
        input_tokens=sum(usage.input_tokens for usage in sent),
        output_tokens=sum(usage.output_tokens for usage in sent),
        cost_usd=round(sum(costs), 8) if len(costs) == len(sent) else None,
    )


@dataclass
class Debate:
    """The one view of a debate that the engine, interfaces, reports and statistics all read."""

    id: str
    plan: Plan
    created: datetime
    status: Status = "running"
    reason: str | None = None
    """Why it stopped."""
    error_code: ErrorCode | None = None
    motion: Motion | None = None
    calls: list[ModelCalled] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    summaries: list[Summary] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    """Oldest first."""
    scores: dict[tuple[str, int, str], TurnScored] = field(default_factory=dict)
    """By scorer, round and agent."""
    report: str | None = None
    _turns: dict[tuple[int, str], Turn] = field(default_factory=dict)

    def apply(self, event: Event) -> None:
        match event:
            case Motion():
                self.motion = event
            case Turn():
                self._turns[event.round, event.agent] = event
            case ModelCalled():
                self.calls.append(event)
            case Notice():
                self.notices.append(event.text)
            case Summary():
                self.summaries.append(event)
            case Verdict():
                self.verdicts.append(event)
            case TurnScored():
                self.scores[event.scorer, event.round, event.agent] = event
            case StatusChanged():
                self.status, self.reason, self.error_code = event.status, event.reason, event.code
            case ReportWritten():
                self.report = event.path

    @property
    def turns(self) -> list[Turn]:
        """By round and seat, whatever the order in which they finished. Failed turns are among them."""
        seat_index = {seat.agent: index for index, seat in enumerate(self.plan.seats)}
        return sorted(self._turns.values(), key=lambda turn: (turn.round, seat_index[turn.agent]))

    @property
    def speeches(self) -> list[Turn]:
        """The turns that did not fail."""
        return [turn for turn in self.turns if turn.status != "failed"]

    def has_spoken(self, round: int, agent: str) -> bool:
        turn = self._turns.get((round, agent))
        return turn is not None and turn.status != "failed"

    def summary_through(self, round: int) -> Summary | None:
        """The newest summary that covers no round after `round`."""
        return next((summary for summary in reversed(self.summaries) if summary.last_round <= round), None)

    def is_summarised(self, turn: Turn) -> bool:
        return any(summary.first_round <= turn.round <= summary.last_round for summary in self.summaries)

    @property
    def verdict(self) -> Verdict | None:
        return self.verdicts[-1] if self.verdicts else None

    @property
    def usage(self) -> Totals:
        return total_usage(called.call for called in self.calls)


class AttemptResult(Record):
    model: str
    raw: str
    anchor: str
    sign_off: str = ""
    removed: list[str]
    sent: dict[str, Any]
    truncated: bool
    position: Position | None
    """The position that the judge found; None if it was not asked."""
    problems: list[str]
    kept: bool


class TurnResult(Record):
    round: int
    agent: str
    stance: str
    model: str
    text: str
    status: TurnStatus
    attempts: list[AttemptResult]
    error: str | None
    summarised: bool
    """Whether the summary covers this turn. `text` is still the original."""


class VerdictResult(Record):
    winner: str
    recommendation: str | None
    conditions: list[str]
    votes: dict[str, str | None]
    """Each moderator's result over both orders."""


class Result(Record):
    """The `--json` document and the Python API's result (see docs/python.md). Fields are only ever added."""

    format: Literal[1] = 1
    id: str
    status: Status
    reason: str | None
    topic: str
    motion: str | None
    language: str
    report: str | None
    turns: list[TurnResult]
    summary: str | None
    verdict: VerdictResult | None
    earlier_verdicts: list[VerdictResult]
    usage: Totals
    notices: list[str]


def to_result(debate: Debate) -> Result:
    return Result(
        id=debate.id,
        status=debate.status,
        reason=debate.reason,
        topic=debate.plan.topic,
        motion=debate.motion.text if debate.motion else None,
        language=debate.plan.language,
        report=debate.report,
        turns=[_turn_result(turn, debate) for turn in debate.turns],
        summary=debate.summaries[-1].text if debate.summaries else None,
        verdict=_verdict_result(debate.verdict) if debate.verdict else None,
        earlier_verdicts=[verdict for earlier in debate.verdicts[:-1] if (verdict := _verdict_result(earlier))],
        usage=debate.usage,
        notices=debate.notices,
    )


def _turn_result(turn: Turn, debate: Debate) -> TurnResult:
    seat = debate.plan.seat(turn.agent)
    return TurnResult(
        round=turn.round,
        agent=turn.agent,
        stance=seat.option or seat.stance.name,
        model=turn.delivered.model if turn.delivered else seat.model,
        text=turn.text,
        status=turn.status,
        attempts=[_attempt_result(attempt, kept=index == turn.kept) for index, attempt in enumerate(turn.attempts)],
        error=turn.error,
        summarised=debate.is_summarised(turn),
    )


def _attempt_result(attempt: Attempt, *, kept: bool) -> AttemptResult:
    return AttemptResult(
        model=attempt.model,
        raw=attempt.raw,
        anchor=attempt.anchor,
        sign_off=attempt.sign_off,
        removed=list(attempt.removed),
        sent=attempt.sent,
        truncated=attempt.truncated,
        position=attempt.reading.position if attempt.reading else None,
        problems=[problem.kind for problem in attempt.problems],
        kept=kept,
    )


def _verdict_result(verdict: Verdict) -> VerdictResult | None:
    if verdict.winner is None:
        return None
    ballot = next((ballot for ballot in verdict.ballots if ballot.winner == verdict.winner), None)
    return VerdictResult(
        winner=verdict.winner,
        recommendation=(ballot.recommendation or None) if ballot else None,
        conditions=list(ballot.conditions) if ballot else [],
        votes=verdict.votes,
    )
