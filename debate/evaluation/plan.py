"""An evaluation's stored plan and log. Fields are only ever added."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeVar

from debate.core.config.settings import Profile
from debate.core.events import Labelled, ModelCalled, ReportWritten, ResultsStored, StatusChanged
from debate.core.plan import Enforcement, Plan, Seat
from debate.core.state import Debate
from debate.core.storage.history import History
from debate.engine.options import option_seat
from debate.errors import InputError
from debate.evaluation.results import DEFAULT_VARIANT, AccuracyResult, AnyResult, EvaluationResult, Protocol, Provenance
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


class Question(Topic):
    id: str
    key: str
    """A hash of the question, its answer, and its own options, context and documents. It pairs two evaluations."""
    set: str
    answer: str
    """The camp that is right: `for`, `against` or an option."""
    options: tuple[str, ...]
    claims: dict[str, tuple[str, ...]]
    """By variant: the position of the seat that defends each option."""
    context: str | None
    """It follows the background that all questions share."""
    sources: tuple[int, ...]
    """Indices into the evaluation's documents."""

    def name_of(self, camp: str) -> str:
        return camp if self.options else {"for": "yes", "against": "no"}.get(camp, camp)


class Variant(Record):
    config: ConfigSnapshot
    lineups: Lineups


@dataclass(frozen=True)
class Case:
    """One debate of an evaluation, or one answer without a debate. `topic` and `lineup` are indices."""

    number: int
    topic: int
    variant: str
    lineup: int
    plan: Plan
    protocol: Protocol = "debate"
    costs_like: Plan | None = None
    """For a vote: the debate whose cost it matches."""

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
    """Empty if no turn is scored."""
    opponent: str | None = None
    moderators: tuple[str, ...] = ()
    """Those who choose the winners in an evaluation of retention, if it has verdicts."""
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

    def models_with(self, scorer: str) -> list[str]:
        return [*self.models, scorer] if scorer else self.models

    def has_verdict(self, plan: Plan) -> bool:
        """A model that argues every side would win and lose the same debate."""
        return bool(self.moderators) and len(plan.sided_models) > 1

    @property
    def lineups_by_variant(self) -> dict[str, Lineups]:
        return {DEFAULT_VARIANT: self.lineups} | {name: variant.lineups for name, variant in self.variants.items()}

    @property
    def size(self) -> int:
        """The number of cases."""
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


class AccuracyPlan(EvaluationPlan):
    """Its lineups have their own moderators, and seats for and against, which take turns to defend any options."""

    measure: Literal["accuracy"] = "accuracy"
    topics: tuple[Question, ...]
    protocols: tuple[Protocol, ...]
    scorer: str = ""

    def cases(self) -> Iterator[Case]:
        """A question's cases are adjacent, so that a local model reads its documents once."""
        number = 0
        for index, question in enumerate(self.topics):
            for repeat in range(self.repeats):
                for variant, lineup, protocol, bare in self._arms(question.language):
                    number += 1
                    debate = _posed(question, variant, bare).model_copy(update={"repeat": repeat})
                    plan = debate if protocol == "debate" else _without_debate(debate)
                    yield Case(number, index, variant, lineup, plan, protocol, debate if protocol == "vote" else None)

    @property
    def size(self) -> int:
        return len(list(self._arms(self.topics[0].language))) * len(self.topics) * self.repeats

    @property
    def models(self) -> list[str]:
        moderators = [model for plan in self.plans for model in plan.moderators]
        return [*super().models, *moderators] if "debate" in self.protocols else moderators

    def _arms(self, language: str) -> Iterator[tuple[str, int, Protocol, Plan]]:
        """Debates with the same moderator share their baselines."""
        asked = set()
        for variant, lineup, plan in self.debates_on(language):
            for protocol in self.protocols:
                if protocol == "debate" or (variant, plan.moderators) not in asked:
                    yield variant, lineup, protocol, plan
            asked.add((variant, plan.moderators))


def _posed(question: Question, variant: str, plan: Plan) -> Plan:
    seats = plan.seats
    if question.options:
        sided = [seat for seat in seats if seat.camp]
        advocate = plan.advocate("for").stance
        defenders = (
            option_seat(index + 1, option, sided[index % len(sided)].model, advocate, question.claims[variant][index])
            for index, option in enumerate(question.options)
        )
        seats = (*defenders, *(seat for seat in seats if not seat.camp))
    context = "\n\n".join(filter(None, (plan.context, question.context))) or None
    return plan.model_copy(
        update={"topic": question.text, "seats": seats, "context": context, "source_numbers": question.sources}
    )


def _without_debate(plan: Plan) -> Plan:
    """The seats stay, since they name the outcomes, but no debater is called."""
    seats = tuple(seat.model_copy(update={"model": plan.moderators[0]}) for seat in plan.seats if seat.camp)
    return plan.model_copy(update={"seats": seats, "phases": (), "judge": None})


class _Measure(Record):
    measure: str = "retention"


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
        kind = AccuracyPlan if history.plan(entry.id, _Measure).measure == "accuracy" else EvaluationPlan
        return cls(entry.id, history.plan(entry.id, kind), history)

    def require_retention(self, command: str) -> None:
        if isinstance(self.plan, AccuracyPlan):
            raise InputError(
                f"`debate {command}` does not apply to {self.id}: it measures accuracy against known answers, and "
                f"scores no turns. For its results: debate show {self.id}"
            )

    def debate(self, case: Case) -> Debate:
        return self.history.debate(case.id(self.id), shared=self.plan.sources)

    def cases(self) -> Iterator[tuple[Case, Debate | None]]:
        """Each case, with its debate if that has begun. They are loaded one at a time."""
        begun = {entry.id for entry in self.history.entries(parent=self.id)}
        for case in self.plan.cases():
            yield case, self.debate(case) if case.id(self.id) in begun else None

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
    def results(self) -> AnyResult | None:
        """The stored results, unless work has started or labels have come since."""
        for event in reversed(self.history.events(self.id)):
            if isinstance(event, ResultsStored):
                kind = AccuracyResult if isinstance(self.plan, AccuracyPlan) else EvaluationResult
                return kind.model_validate(event.results)
            if isinstance(event, StatusChanged | Labelled):
                break
        return None

    def store_results(self, results: AnyResult) -> None:
        self.history.append(self.id, ResultsStored(results=results.model_dump(mode="json")))

    def _events(self, kind: type[E]) -> list[E]:
        return [event for event in self.history.events(self.id) if isinstance(event, kind)]
