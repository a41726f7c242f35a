"""A debate's state, built from its plan and events."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from pydantic import Field

from debate.core.events import (
    AllowanceSettled,
    Answered,
    CallStarted,
    Event,
    Extended,
    ModelCalled,
    ModelReplaced,
    Motion,
    Notice,
    OptionsChosen,
    Proposal,
    ReportWritten,
    Status,
    StatusChanged,
    Summary,
    Turn,
    TurnScored,
)
from debate.core.evidence import (
    DocumentsShown,
    Evidence,
    EvidenceFound,
    Inquiry,
    ResearchAsked,
    SourceRead,
    sources_read,
)
from debate.core.plan import Note, Plan
from debate.core.verdict import Analysed, Ballot, ClaimsChecked, FirstAnswered, Probabilities, Verdict, pooled
from debate.errors import ErrorCode
from debate.records import Call, Record, Source


class Totals(Record):
    """`calls` counts requests that went out, failed ones too; `cached_calls` counts answers from the cache."""

    calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    """None if any call's price is unknown."""
    searches: int = Field(default=0, exclude_if=lambda value: not value)
    """Web searches that a provider billed."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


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
        searches=sum(usage.searches for usage in sent),
    )


@dataclass(frozen=True)
class Extension:
    event: Extended
    first_round: int
    verdicts_before: int


@dataclass
class ResearchStep:
    asked: ResearchAsked
    found: tuple[Evidence, ...] | None = None
    """None until its look-ups have been run."""


@dataclass
class Debate:
    """The one view of a debate that the engine, interfaces, reports and statistics all read."""

    id: str
    plan: Plan
    """The stored plan, with the extensions and replaced models so far."""
    created: datetime
    status: Status = "running"
    reason: str | None = None
    """Why it stopped."""
    error_code: ErrorCode | None = None
    failed_model: str | None = None
    motion: Motion | None = None
    proposals: tuple[Proposal, ...] = ()
    calls: list[ModelCalled] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    summaries: list[Summary] = field(default_factory=list)
    shown: list[DocumentsShown] = field(default_factory=list)
    research: dict[Inquiry, list[ResearchStep]] = field(default_factory=dict)
    evidence: list[Evidence] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    """Oldest first."""
    checked: ClaimsChecked | None = None
    extensions: list[Extension] = field(default_factory=list)
    answers: list[Answered] = field(default_factory=list)
    scores: dict[tuple[str, int, str], TurnScored] = field(default_factory=dict)
    """By scorer, round and agent."""
    report: str | None = None
    _before_options: Plan | None = None
    _first_answers: dict[tuple[str, int], FirstAnswered] = field(default_factory=dict)
    _turns: dict[tuple[int, str], Turn] = field(default_factory=dict)
    _in_flight: dict[str, CallStarted] = field(default_factory=dict)

    def apply(self, event: Event) -> None:
        match event:
            case Motion():
                self.motion = event
            case OptionsChosen():
                self._before_options = self.plan
                self.proposals, self.plan = event.proposals, self.plan.model_copy(update={"seats": event.seats})
            case FirstAnswered():
                self._first_answers[event.moderator, event.extensions] = event
            case Turn():
                self._turns[event.round, event.agent] = event
            case CallStarted():
                self._in_flight[event.id] = event
            case ModelCalled():
                self._in_flight.pop(event.started or "", None)
                self.calls.append(event)
            case AllowanceSettled():
                self._in_flight.pop(event.started, None)
            case Notice():
                self.notices.append(event.text)
            case Summary():
                self.summaries.append(event)
            case DocumentsShown():
                self.shown.append(event)
            case ResearchAsked():
                self.research.setdefault(event.inquiry, []).append(ResearchStep(event))
            case EvidenceFound():
                self.research[event.inquiry][-1].found = event.evidence
                self.evidence += event.evidence
            case Verdict():
                self.verdicts.append(event)
            case Analysed():
                update = {"digest": event.analysis, "lacks_analysis": False}
                self.verdicts = [*self.verdicts[:-1], self.verdicts[-1].model_copy(update=update)]
            case ClaimsChecked():
                self.checked = event
            case Extended():
                self._extend(event)
            case ModelReplaced():
                self.plan = self.plan.with_model(event.old, event.new)
                self._before_options = self._before_options and self._before_options.with_model(event.old, event.new)
            case Answered():
                self.answers.append(event)
            case TurnScored():
                self.scores[event.scorer, event.round, event.agent] = event
            case StatusChanged():
                self.status, self.reason, self.error_code = event.status, event.reason, event.code
                self.failed_model = event.model
                self.count_lost_calls()
            case ReportWritten():
                self.report = event.path

    def with_turns(self, turns: Iterable[Turn]) -> "Debate":
        """A copy that also has `turns`, for reading only."""
        return replace(self, _turns=self._turns | {(turn.round, turn.agent): turn for turn in turns})

    def with_extension(self, event: Extended) -> "Debate":
        """A copy with these rounds added, for reading only."""
        copy = replace(self, extensions=list(self.extensions))
        copy.apply(event)
        return copy

    def count_lost_calls(self) -> None:
        """Count by their estimates the calls that were in flight when the process died."""
        self.calls += (ModelCalled(purpose=each.purpose, call=each.estimate) for each in self._in_flight.values())
        self._in_flight.clear()

    @property
    def has_calls_in_flight(self) -> bool:
        return bool(self._in_flight)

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

    def first_ballots(self, moderator: str) -> tuple[Ballot, ...] | None:
        """Its first answer on the present background and documents. None if it has not been asked."""
        answered = self._first_answers.get((moderator, len(self.extensions)))
        return answered.ballots if answered else None

    @property
    def first_probabilities(self) -> Probabilities:
        """The pooled first answers, even if no verdict followed."""
        if self.verdict and self.verdict.first_answer:
            return self.verdict.first_answer.probabilities
        answers = (each for each in self._first_answers.values() if each.extensions == len(self.extensions))
        return pooled((each.probabilities for each in answers), self.plan.camps)

    def summary_through(self, round: int) -> Summary | None:
        """The newest summary that covers no round after `round`."""
        return next((summary for summary in reversed(self.summaries) if summary.last_round <= round), None)

    def is_summarised(self, turn: Turn) -> bool:
        return any(summary.first_round <= turn.round <= summary.last_round for summary in self.summaries)

    @property
    def sources_read(self) -> list[SourceRead]:
        return sources_read(self.plan.sources, self.shown, self.evidence)

    @property
    def pages(self) -> list[Evidence]:
        """What was found on the web."""
        return [each for each in self.evidence if each.is_page]

    @property
    def references(self) -> tuple[Source, ...]:
        """What claims are checked against: the documents, and then the text of the web pages."""
        return (*self.plan.sources, *(page.as_source() for page in self.pages))

    def web_step(self, round: int) -> int | None:
        """The rounds between the `run` or `extend` that added `round` and it. None if that had no `--web`."""
        starts = [(1, self.plan.web), *((each.first_round, each.event.web) for each in self.extensions)]
        first, is_on = max(start for start in starts if start[0] <= round)
        return round - first if is_on else None

    @property
    def verdict(self) -> Verdict | None:
        return self.verdicts[-1] if self.verdicts else None

    @property
    def earlier_verdicts(self) -> list[Verdict]:
        return self.verdicts[:-1]

    @property
    def needs_verdict(self) -> bool:
        """Whether there is no verdict yet, or rounds have been added since the newest."""
        return len(self.verdicts) == (self.extensions[-1].verdicts_before if self.extensions else 0)

    @property
    def first_plan(self) -> Plan:
        """`plan` without the extensions and the proposed options."""
        if self._before_options:
            return self._before_options
        if not self.extensions:
            return self.plan
        plan, rounds = self.plan, self.extensions[0].first_round - 1
        documents = len(plan.sources) - sum(len(each.event.sources) for each in self.extensions)
        notes = tuple(note for note in plan.notes if note.round <= rounds)
        return plan.model_copy(
            update={"phases": plan.phases[:rounds], "sources": plan.sources[:documents], "notes": notes}
        )

    @property
    def is_over(self) -> bool:
        """Whether every turn has been spoken."""
        return len(self.speeches) == self.plan.turn_count

    @property
    def usage(self) -> Totals:
        return total_usage(called.call for called in self.calls)

    @property
    def spent_usd(self) -> float:
        """The cost of the calls whose price is known."""
        return sum(called.call.usage.cost_usd or 0 for called in self.calls)

    def _extend(self, event: Extended) -> None:
        plan, first = self.plan, self.plan.rounds + 1
        self.extensions.append(Extension(event, first, len(self.verdicts)))
        notes = (*plan.notes, Note(round=first, text=event.note)) if event.note else plan.notes
        self.plan = plan.model_copy(
            update={"phases": plan.phases + event.phases, "sources": plan.sources + event.sources, "notes": notes}
        )
