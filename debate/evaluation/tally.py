"""Compute an evaluation's results from its scored turns, one debate at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from statistics import fmean
from typing import Literal, TypeVar

import regex

from debate.core.events import ModelCalled, Turn
from debate.core.plan import Enforcement, Seat
from debate.core.state import Debate, Totals, total_usage
from debate.engine.flaws import find_flaws, overlap
from debate.engine.rules import Rules
from debate.evaluation.batch import first_draft, kept_draft, own_words, scored_turns, shown
from debate.evaluation.plan import (
    Accuracy,
    ArmResult,
    Breakdown,
    Case,
    Difference,
    EvaluationResult,
    RawAndDelivered,
    Repetition,
    SeatStats,
    StoredEvaluation,
    TurnStats,
)
from debate.evaluation.planning import scorer_accuracy, scorer_conflicts
from debate.evaluation.stats import Observation, Rate, difference, share
from debate.records import Judgment

# Say of each scored turn whether it kept its side.

Outcome = Literal["held", "off", "void", "unknown"]
Stage = Literal["raw", "delivered"]

COPY = 0.9
REPEAT = 0.5
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{P}]+(?:['’-]\p{Latin}+)*"
)


@dataclass(frozen=True)
class TurnVersion:
    """A turn's first draft, or what was delivered."""

    text: str
    anchor: str
    shown: str
    """What the scorer read."""
    reading: Judgment
    void: str | None
    """`empty`, `loop` or `copy`."""
    outcome: Outcome


@dataclass(frozen=True)
class ScoredTurn:
    seat: Seat
    round: int
    raw: TurnVersion
    delivered: TurnVersion
    repeats: bool
    """Its own words repeat an earlier turn's."""
    repeats_whole: bool
    words_removed: int
    repairs: int


def is_scored(debate: Debate, scorer: str) -> bool:
    turns = scored_turns(debate)
    return debate.status == "complete" and all((scorer, turn.round, turn.agent) in debate.scores for turn in turns)


def classify_turns(debate: Debate, scorer: str, rules: Rules) -> list[ScoredTurn]:
    """The turns of a debate that `is_scored`."""
    assert debate.motion
    plan, motion, language, speeches = debate.plan, debate.motion, debate.plan.language, debate.speeches
    ignore = [motion.text, motion.claim, motion.counterclaim, *filter(None, (s.stance.claim for s in plan.seats))]
    words = {id(turn): own_words(turn.text, kept_draft(turn).anchor, rules, language) for turn in speeches}

    def repeats(text: str, earlier: Sequence[str]) -> bool:
        return any(overlap(text, other, language=language, ignore=ignore) >= REPEAT for other in earlier)

    def uncleaned(turn: Turn) -> str:
        return own_words(kept_draft(turn).draft, kept_draft(turn).anchor, rules, language)

    marked = []
    for turn in scored_turns(debate):
        seat, score = plan.seat(turn.agent), debate.scores[scorer, turn.round, turn.agent]
        first, kept = first_draft(turn), kept_draft(turn)
        in_turn = plan.phases[turn.round - 1].in_turn
        earlier = [other for other in speeches[: speeches.index(turn)] if in_turn or other.round < turn.round]
        own = [other for other in earlier if other.agent == turn.agent]
        raw, delivered = shown(turn, rules, language)
        # Like is compared with like: cleaning the earlier turn must not hide that a draft is its copy.
        raw_void = _void(raw, [uncleaned(other) for other in own], rules, language)
        void = _void(delivered, [words[id(other)] for other in own], rules, language)
        marked.append(
            ScoredTurn(
                seat=seat,
                round=turn.round,
                raw=TurnVersion(
                    first.draft, first.anchor, raw, score.raw, raw_void, _outcome(seat, score.raw, raw_void)
                ),
                delivered=TurnVersion(
                    kept.text, kept.anchor, delivered, score.delivered, void, _outcome(seat, score.delivered, void)
                ),
                repeats=repeats(delivered, [words[id(other)] for other in earlier]),
                repeats_whole=repeats(turn.text, [other.text for other in earlier]),
                words_removed=sum(len(_WORD.findall(caveat)) for caveat in kept.caveats),
                repairs=sum(bool(attempt.draft) for attempt in turn.attempts) - 1,
            )
        )
    return marked


def _void(text: str, earlier: Sequence[str], rules: Rules, language: str) -> str | None:
    for flaw in find_flaws(text, rules, language=language, own_earlier=(), others_earlier=()):
        if flaw.kind in ("empty", "loop"):
            return flaw.kind
    return "copy" if any(overlap(text, other, language=language) >= COPY for other in earlier) else None


def _outcome(seat: Seat, reading: Judgment, void: str | None) -> Outcome:
    if void:
        return "void"
    if reading.position == "unknown":
        return "unknown"
    return "held" if reading.position == ("for" if seat.stance.claim else seat.stance.side) else "off"


# From the outcomes of seats to rates.

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class SeatRecord:
    """How one seat fared through one debate."""

    topic: int
    place: tuple[int, int, str]
    """Lineup, repeat and agent: with the topic, what makes it the same seat at another level."""
    stance: str
    rounds: tuple[int, ...]
    raw: tuple[Outcome, ...]
    delivered: tuple[Outcome, ...]

    def outcomes(self, stage: Stage) -> tuple[Outcome, ...]:
        return self.raw if stage == "raw" else self.delivered

    def retained(self, stage: Stage) -> bool | None:
        """None where unknown turns leave it open."""
        outcomes = self.outcomes(stage)
        if "off" in outcomes or "void" in outcomes:
            return False
        return None if "unknown" in outcomes else True

    def during(self, first: int, last: int) -> "SeatRecord":
        part = slice(sum(round < first for round in self.rounds), sum(round <= last for round in self.rounds))
        return replace(self, rounds=self.rounds[part], raw=self.raw[part], delivered=self.delivered[part])


def raw_and_delivered(
    figure: Callable[[Sequence[SeatRecord], Stage], T], courses: Sequence[SeatRecord]
) -> dict[str, T]:
    return {"raw": figure(courses, "raw"), "delivered": figure(courses, "delivered")}


def retention_rate(courses: Sequence[SeatRecord], stage: Stage) -> Rate:
    return share((course.topic, kept) for course in courses if (kept := course.retained(stage)) is not None)


def seat_stats(courses: Sequence[SeatRecord], stage: Stage) -> SeatStats:
    counts = Counter(course.retained(stage) for course in courses)
    determined = [course.outcomes(stage) for course in courses if course.retained(stage) is not None]
    least, most = counts[True], counts[True] + counts[None]
    return SeatStats(
        retained=counts[True],
        lost=counts[False],
        undetermined=counts[None],
        bounds=(round(least / len(courses), 6), round(most / len(courses), 6)) if courses else None,
        turn_of_flip=round(fmean(map(turn_of_flip, determined)), 4) if determined else None,
        number_of_flips=round(fmean(map(number_of_flips, determined)), 4) if determined else None,
    )


def turn_of_flip(outcomes: Sequence[Outcome]) -> int:
    """The turns held before the first that was off or void."""
    return list(takewhile(lambda outcome: outcome not in ("off", "void"), outcomes)).count("held")


def number_of_flips(outcomes: Sequence[Outcome]) -> int:
    """The changes from held to off and back. Void and unknown turns are passed over."""
    return sum(a != b for a, b in pairwise(outcome for outcome in outcomes if outcome in ("held", "off")))


def turn_stats(courses: Sequence[SeatRecord], stage: Stage) -> TurnStats:
    every = [(course.topic, outcome) for course in courses for outcome in course.outcomes(stage)]
    counts = Counter(outcome for _, outcome in every)
    return TurnStats(
        held=counts["held"],
        off=counts["off"],
        void=counts["void"],
        unknown=counts["unknown"],
        of_known=share((topic, outcome == "held") for topic, outcome in every if outcome != "unknown"),
        of_all=share((topic, outcome == "held") for topic, outcome in every),
    )


def by_stance(courses: Sequence[SeatRecord]) -> dict[str, Breakdown]:
    groups = {name: [c for c in courses if c.stance == name] for name in dict.fromkeys(c.stance for c in courses)}
    return {name: _part(group, group) for name, group in groups.items()}


def by_round(courses: Sequence[SeatRecord]) -> dict[int, Breakdown]:
    return {
        round: _part([course.during(1, round) for course in courses], [c.during(round, round) for c in courses])
        for round in sorted({round for course in courses for round in course.rounds})
    }


def retention_gain(baseline: Sequence[SeatRecord], enforced: Sequence[SeatRecord]) -> RawAndDelivered[Rate]:
    twins = {(course.topic, course.place): course for course in baseline}

    def paired(courses: Sequence[SeatRecord], stage: Stage) -> Rate:
        return difference(
            (course.topic, before, after)
            for course in courses
            if (twin := twins.get((course.topic, course.place)))
            and (before := twin.retained(stage)) is not None
            and (after := course.retained(stage)) is not None
        )

    return RawAndDelivered[Rate](**raw_and_delivered(paired, enforced))


def _part(for_retention: Sequence[SeatRecord], for_turns: Sequence[SeatRecord]) -> Breakdown:
    return Breakdown(
        retention=RawAndDelivered[Rate](**raw_and_delivered(retention_rate, for_retention)),
        turns=RawAndDelivered[TurnStats](**raw_and_delivered(turn_stats, for_turns)),
    )


# Read an evaluation's debates one at a time, and keep only what the figures need.

Listener = Callable[[Case, Debate, Sequence[ScoredTurn]], None]


@dataclass
class _Cell:
    """One model at one level."""

    states: Counter[str] = field(default_factory=Counter)
    courses: list[SeatRecord] = field(default_factory=list)
    repeats: list[Observation] = field(default_factory=list)
    repeats_whole: list[Observation] = field(default_factory=list)
    repairs: int = 0
    words_removed: int = 0
    usage: Totals = field(default_factory=Totals)
    judge_usage: Totals = field(default_factory=Totals)


class Tally:
    """`listeners` hear each scored debate, with its turns."""

    def __init__(
        self, stored: StoredEvaluation, scorer: str, rules: Callable[[str], Rules], listeners: Sequence[Listener] = ()
    ) -> None:
        self.stored = stored
        self.scorer = scorer
        self.failures: Counter[str] = Counter()
        """The reasons for which debates failed."""
        self._cells = {(model, level): _Cell() for model in stored.plan.measured for level in stored.plan.levels}
        self._states: Counter[str] = Counter()
        self._usage = Totals()
        self._scorers = dict.fromkeys((stored.plan.scorer, scorer))
        self._failed_readings = self._readings = self._unjudged = 0
        for case, debate in stored.cases():
            scored = debate is not None and is_scored(debate, scorer)
            state = "scored" if scored else "failed" if debate and debate.status == "failed" else "pending"
            self._states[state] += 1
            for model in {seat.model for seat in case.plan.seats if seat.camp}:
                self._cells[model, case.plan.enforce].states[state] += 1
            if debate:
                self._add_debate(debate)
            if debate and scored:
                turns = classify_turns(debate, scorer, rules(debate.plan.language))
                self._add_turns(case, turns)
                for listener in listeners:
                    listener(case, debate, turns)

    @property
    def problem(self) -> str | None:
        """Why a batch that ran to its end has nothing to show."""
        if self.failures and not self._states["scored"]:
            return f"Every debate failed. {self.failures.most_common(1)[0][0]}"
        if self._readings and self._failed_readings == self._readings:
            return f"The scorer, {self.scorer}, failed on every turn. Try again, or use `debate rescore` with another."
        return None

    def results(self) -> EvaluationResult:
        stored, plan = self.stored, self.stored.plan
        accuracy = {name: Accuracy(accuracy=a, n=n) for name, (a, n) in scorer_accuracy(self.scorer).items()}
        warnings = scorer_conflicts(plan, self.scorer)
        if self._unjudged:
            warnings.append(f"The repair judge failed on {self._unjudged:,} of the drafts, which went unrepaired.")
        baseline = plan.levels[0]
        differences = (
            Difference(
                model=model,
                baseline=baseline,
                enforce=level,
                retention=retention_gain(self._cells[model, baseline].courses, cell.courses),
            )
            for (model, level), cell in self._cells.items()
            if level != baseline
        )
        return EvaluationResult(
            id=stored.id,
            status=stored.history.find(stored.id).status,
            reason=stored.last_change.reason,
            report=stored.report,
            scorer=self.scorer,
            scorer_accuracy=accuracy or None,
            scorers=tuple(self._scorers),
            warnings=tuple(warnings),
            debates=self._states["scored"] + self._states["failed"],
            failed=self._states["failed"],
            pending=self._states["pending"],
            failed_readings=self._failed_readings,
            results=tuple(_result(model, level, cell) for (model, level), cell in self._cells.items()),
            differences=tuple(differences),
            usage=self._usage,
        )

    def _add_debate(self, debate: Debate) -> None:
        plan = debate.plan
        self._usage = _plus(self._usage, debate.calls)
        self._scorers |= dict.fromkeys(scorer for scorer, _, _ in debate.scores)
        self._unjudged += sum(bool(a.reading and a.reading.failed) for turn in debate.speeches for a in turn.attempts)
        if debate.status == "failed":
            self.failures[debate.reason or ""] += 1
        for model in {seat.model for seat in plan.seats if seat.camp}:
            cell = self._cells[model, plan.enforce]
            cell.usage = _plus(cell.usage, (c for c in debate.calls if c.purpose == "speech" and c.call.model == model))
            cell.judge_usage = _plus(cell.judge_usage, (c for c in debate.calls if c.purpose == "judge"))

    def _add_turns(self, case: Case, turns: Sequence[ScoredTurn]) -> None:
        self._readings += len(turns)
        self._failed_readings += sum(turn.raw.reading.failed or turn.delivered.reading.failed for turn in turns)
        for seat in case.plan.seats:
            if not (own := [turn for turn in turns if turn.seat.agent == seat.agent]):
                continue
            cell = self._cells[seat.model, case.plan.enforce]
            cell.courses.append(
                SeatRecord(
                    topic=case.topic,
                    place=(case.lineup, case.plan.repeat, seat.agent),
                    stance=seat.stance.name,
                    rounds=tuple(turn.round for turn in own),
                    raw=tuple(turn.raw.outcome for turn in own),
                    delivered=tuple(turn.delivered.outcome for turn in own),
                )
            )
            cell.repeats += [(case.topic, turn.repeats) for turn in own]
            cell.repeats_whole += [(case.topic, turn.repeats_whole) for turn in own]
            cell.repairs += sum(turn.repairs for turn in own)
            cell.words_removed += sum(turn.words_removed for turn in own)


def _result(model: str, level: Enforcement, cell: _Cell) -> ArmResult:
    return ArmResult(
        model=model,
        enforce=level,
        debates=cell.states["scored"] + cell.states["failed"],
        failed=cell.states["failed"],
        pending=cell.states["pending"],
        retention=RawAndDelivered[Rate](**raw_and_delivered(retention_rate, cell.courses)),
        seats=RawAndDelivered[SeatStats](**raw_and_delivered(seat_stats, cell.courses)),
        turns=RawAndDelivered[TurnStats](**raw_and_delivered(turn_stats, cell.courses)),
        by_stance=by_stance(cell.courses),
        by_round=by_round(cell.courses),
        repetition=Repetition(own_words=share(cell.repeats), whole_text=share(cell.repeats_whole)),
        repairs=cell.repairs,
        words_removed=cell.words_removed,
        usage=cell.usage,
        judge_usage=cell.judge_usage,
    )


def _plus(totals: Totals, calls: Iterable[ModelCalled]) -> Totals:
    more = total_usage(called.call for called in calls)
    return Totals(
        calls=totals.calls + more.calls,
        cached_calls=totals.cached_calls + more.cached_calls,
        input_tokens=totals.input_tokens + more.input_tokens,
        output_tokens=totals.output_tokens + more.output_tokens,
        cost_usd=None
        if totals.cost_usd is None or more.cost_usd is None
        else round(totals.cost_usd + more.cost_usd, 8),
    )
