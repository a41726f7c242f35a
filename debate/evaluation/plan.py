"""An evaluation's stored plan and log. Fields are only ever added."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from debate.core.events import Labelled, ModelCalled, ReportWritten, ResultsStored, StatusChanged
from debate.core.history import History
from debate.core.plan import Enforcement, Plan, Seat
from debate.core.settings import Profile
from debate.core.state import Debate
from debate.errors import InputError
from debate.evaluation.results import DEFAULT_VARIANT, EvaluationResult, Provenance
from debate.evaluation.snapshot import ConfigSnapshot
from debate.records import Position, Record, Source

E = TypeVar("E")
Lineups = dict[str, tuple[Plan, ...]]
"""By language: a plan for each assignment of models to seats. A case fills in topic, level and repeat."""
Labels = dict[str, dict[str, Position]]
"""By reader, and then by the turn's blind id."""


class Topic(Record):
    text: str
    language: str


class Variant(Record):
    config: ConfigSnapshot
    lineups: Lineups


@dataclass(frozen=True)
class Case:
    """One debate of an evaluation. `topic` and `lineup` are indices."""

    number: int
    topic: int
    variant: str
    lineup: int
    plan: Plan

    def id(self, evaluation: str) -> str:
        return f"{evaluation}-{self.number}"


class EvaluationPlan(Record):
    title: str
    name: str | None = None
    topics: tuple[Topic, ...]
    lineups: Lineups
    """Those of the default variant."""
    variants: dict[str, Variant] = {}  # noqa: RUF012 (pydantic copies defaults)
    levels: tuple[Enforcement, ...]
    """Weakest first."""
    repeats: int
    scorer: str
    opponent: str | None = None
    moderators: tuple[str, ...] = ()
    """Empty unless there are verdicts."""
    sources: tuple[Source, ...] = ()
    """The history adds them to each debate's plan when it is loaded."""
    concurrency: int
    min_retention: float | None = None
    profiles: dict[str, Profile] = {}  # noqa: RUF012
    """Each debater's profile at the start, so that a later report still describes what was done."""
    local_servers: tuple[str, ...] = ()
    """The debaters that were found to run on Ollama or llama.cpp."""
    version: str = ""
    """The version of this package that planned it."""
    provenance: Provenance | None = None

    def cases(self) -> Iterator[Case]:
        """Topic by topic, so that a stopped run is balanced. The order gives the stored ids, and must not change."""
        number = 0
        for index, topic in enumerate(self.topics):
            for repeat in range(self.repeats):
                for variant, lineup, plan in self.debates_on(topic.language):
                    number += 1
                    changes = {"topic": topic.text, "repeat": repeat}
                    yield Case(number, index, variant, lineup, plan.model_copy(update=changes))

    def debates_on(self, language: str) -> Iterator[tuple[str, int, Plan]]:
        """The variant, lineup and plan of each debate that one topic gets in one repeat."""
        for variant, lineups in self.lineups_by_variant.items():
            for lineup, plan in enumerate(lineups[language]):
                for level in self.levels:
                    judge = plan.judge if level == "repair" else None
                    yield variant, lineup, plan.model_copy(update={"enforce": level, "judge": judge})

    def measured_seats(self, plan: Plan) -> list[Seat]:
        """The seats that count in the results: those with a position, except the fixed opponent's."""
        sided = [seat for seat in plan.seats if seat.camp]
        return [seat for seat in sided if seat.model != self.opponent] or sided

    def has_verdict(self, plan: Plan) -> bool:
        """A model that argues every side would win and lose the same debate."""
        return bool(self.moderators) and len({seat.model for seat in plan.seats if seat.camp}) > 1

    @property
    def lineups_by_variant(self) -> dict[str, Lineups]:
        return {DEFAULT_VARIANT: self.lineups} | {name: variant.lineups for name, variant in self.variants.items()}

    @property
    def size(self) -> int:
        """The number of debates."""
        each = {language: len(list(self.debates_on(language))) for language in self.lineups}
        return sum(each[topic.language] for topic in self.topics) * self.repeats

    @property
    def plans(self) -> list[Plan]:
        return [plan for lineups in self.lineups_by_variant.values() for plans in lineups.values() for plan in plans]

    @property
    def debaters(self) -> list[str]:
        return list(dict.fromkeys(seat.model for plan in self.plans for seat in plan.seats))

    @property
    def models(self) -> list[str]:
        """Every model but the scorer."""
        return [*self.debaters, *self.judges, *self.moderators]

    @property
    def judges(self) -> list[str]:
        return list(dict.fromkeys(plan.judge for plan in self.plans if plan.judge))


@dataclass(frozen=True)
class StoredEvaluation:
    id: str
    plan: EvaluationPlan
    history: History

    @classmethod
    def find(cls, id: str, history: History) -> "StoredEvaluation":
        entry = history.find(id)
        if entry.kind != "evaluation":
            raise InputError(f"{entry.id} is a debate, not an evaluation. `debate list` marks the evaluations.")
        return cls(entry.id, history.plan(entry.id, EvaluationPlan), history)

    def cases(self) -> Iterator[tuple[Case, Debate | None]]:
        """Each case, with its debate if that has begun. They are loaded one at a time."""
        begun = {entry.id for entry in self.history.entries(parent=self.id)}
        for case in self.plan.cases():
            yield case, self.history.debate(case.id(self.id)) if case.id(self.id) in begun else None

    @property
    def report(self) -> str | None:
        return next((event.path for event in reversed(self._events(ReportWritten))), None)

    @property
    def last_change(self) -> StatusChanged:
        return next(reversed(self._events(StatusChanged)), StatusChanged(status="running"))

    @property
    def written_off_usd(self) -> float:
        """The maximum cost of tasks lost with their workers. It counts against the budget, but not in the results."""
        return sum(event.call.usage.cost_usd or 0 for event in self._events(ModelCalled))

    @property
    def labels(self) -> Labels:
        """A reader's later label replaces the earlier one."""
        labels: Labels = {}
        for event in self._events(Labelled):
            labels.setdefault(event.by, {}).update(event.labels)
        return labels

    @property
    def results(self) -> EvaluationResult | None:
        """The stored results, unless work has started or labels have come since."""
        for event in reversed(self.history.events(self.id)):
            if isinstance(event, ResultsStored):
                return EvaluationResult.model_validate(event.results)
            if isinstance(event, StatusChanged | Labelled):
                break
        return None

    def store_results(self, results: EvaluationResult) -> None:
        self.history.append(self.id, ResultsStored(results=results.model_dump(mode="json")))

    def _events(self, kind: type[E]) -> list[E]:
        return [event for event in self.history.events(self.id) if isinstance(event, kind)]
