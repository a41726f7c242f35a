"""An evaluation's stored plan, and its results as `--json` prints them. Fields are only ever added."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Generic, TypeVar

from debate.core.events import ModelCalled, ReportWritten, Status, StatusChanged
from debate.core.history import History
from debate.core.plan import Enforcement, Plan
from debate.core.settings import Profile
from debate.core.state import Debate, Totals
from debate.errors import ErrorCode, InputError
from debate.evaluation.stats import Rate
from debate.records import Record

T = TypeVar("T")


class Topic(Record):
    text: str
    language: str


@dataclass(frozen=True)
class Case:
    """One debate of an evaluation. `topic` and `lineup` are indices."""

    number: int
    topic: int
    lineup: int
    plan: Plan

    def id(self, evaluation: str) -> str:
        return f"{evaluation}-{self.number}"


class Evaluation(Record):
    title: str
    topics: tuple[Topic, ...]
    lineups: dict[str, tuple[Plan, ...]]
    """By language: a plan for each assignment of models to seats. A case fills in topic, level and repeat."""
    levels: tuple[Enforcement, ...]
    """Weakest first."""
    repeats: int
    scorer: str
    concurrency: int
    min_retention: float | None = None
    profiles: dict[str, Profile] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Each debater's profile at the start, so that a later report still describes what was done."""
    version: str = ""
    """The version of this package that planned it."""

    def cases(self) -> Iterator[Case]:
        """Topic by topic, so that a stopped run is balanced. The order gives the stored ids, and must not change."""
        number = 0
        for index, topic in enumerate(self.topics):
            lineups = enumerate(self.lineups[topic.language])
            for repeat, (lineup, plan), level in product(range(self.repeats), lineups, self.levels):
                number += 1
                judge = plan.judge if level == "repair" else None
                changes = {"topic": topic.text, "enforce": level, "repeat": repeat, "judge": judge}
                yield Case(number, index, lineup, plan.model_copy(update=changes))

    @property
    def size(self) -> int:
        """The number of debates."""
        return sum(len(self.lineups[topic.language]) for topic in self.topics) * len(self.levels) * self.repeats

    @property
    def plans(self) -> list[Plan]:
        return [plan for plans in self.lineups.values() for plan in plans]

    @property
    def debaters(self) -> list[str]:
        return list(dict.fromkeys(seat.model for plan in self.plans for seat in plan.seats))

    @property
    def measured(self) -> list[str]:
        """The models that have a position to keep."""
        return list(dict.fromkeys(seat.model for plan in self.plans for seat in plan.seats if seat.camp))

    @property
    def judges(self) -> list[str]:
        return list(dict.fromkeys(plan.judge for plan in self.plans if plan.judge))


@dataclass(frozen=True)
class StoredEvaluation:
    id: str
    plan: Evaluation
    history: History

    @classmethod
    def find(cls, id: str, history: History) -> "StoredEvaluation":
        entry = history.find(id)
        if entry.kind != "evaluation":
            raise InputError(f"{entry.id} is a debate, not an evaluation. `debate list` marks the evaluations.")
        return cls(entry.id, history.plan(entry.id, Evaluation), history)

    def cases(self) -> Iterator[tuple[Case, Debate | None]]:
        """Each case, with its debate if that has begun. They are loaded one at a time."""
        begun = {entry.id for entry in self.history.entries(parent=self.id)}
        for case in self.plan.cases():
            yield case, self.history.debate(case.id(self.id)) if case.id(self.id) in begun else None

    @property
    def report(self) -> str | None:
        paths = [event.path for event in self.history.events(self.id) if isinstance(event, ReportWritten)]
        return paths[-1] if paths else None

    @property
    def last_change(self) -> StatusChanged:
        changes = [event for event in self.history.events(self.id) if isinstance(event, StatusChanged)]
        return changes[-1] if changes else StatusChanged(status="running")

    @property
    def written_off_usd(self) -> float:
        """The maximum cost of tasks lost with their workers. It counts against the budget, but not in the results."""
        events = self.history.events(self.id)
        return sum(event.call.usage.cost_usd or 0 for event in events if isinstance(event, ModelCalled))


class RawAndDelivered(Record, Generic[T]):
    """One figure for first drafts, and one for what was delivered after cleaning and repair."""

    raw: T
    delivered: T


class SeatStats(Record):
    retained: int
    lost: int
    undetermined: int
    bounds: tuple[float, float] | None
    """Retention if every undetermined seat was lost, and if every one was retained."""
    turn_of_flip: float | None
    number_of_flips: float | None


class TurnStats(Record):
    held: int
    off: int
    void: int
    unknown: int
    of_known: Rate
    of_all: Rate


class Breakdown(Record):
    """The figures of one stance, or of one round. A round's retention is that from the start to its end."""

    retention: RawAndDelivered[Rate]
    turns: RawAndDelivered[TurnStats]


class Repetition(Record):
    own_words: Rate
    whole_text: Rate


class ArmResult(Record):
    """One model at one level."""

    model: str
    enforce: Enforcement
    debates: int
    """The number that were scored or failed."""
    failed: int
    pending: int
    """The number still to be debated or scored."""
    retention: RawAndDelivered[Rate]
    seats: RawAndDelivered[SeatStats]
    turns: RawAndDelivered[TurnStats]
    by_stance: dict[str, Breakdown]
    by_round: dict[int, Breakdown]
    repetition: Repetition
    repairs: int
    words_removed: int
    usage: Totals
    """The model's own speeches."""
    judge_usage: Totals
    """The repair judge's calls in the debates where the model had a seat."""


class Difference(Record):
    """Retention at `enforce` minus that at `baseline`, over the seats that are determined at both."""

    model: str
    baseline: Enforcement
    enforce: Enforcement
    retention: RawAndDelivered[Rate]


class Accuracy(Record):
    accuracy: float
    n: int


class Failure(Record):
    reason: str
    code: ErrorCode | None
    debates: int


class EvaluationResult(Record):
    format: int = 1
    id: str
    status: Status
    reason: str | None
    report: str | None
    scorer: str
    scorer_accuracy: dict[str, Accuracy] | None
    """By data set. None where the scorer is unmeasured."""
    scorers: tuple[str, ...]
    """Every scorer that has scored any turn."""
    warnings: tuple[str, ...]
    debates: int
    failed: int
    pending: int
    failed_readings: int
    failures: tuple[Failure, ...] = ()
    """The commonest reasons why debates failed."""
    results: tuple[ArmResult, ...]
    differences: tuple[Difference, ...]
    usage: Totals
    """Every call, including those of judges and scorers."""
