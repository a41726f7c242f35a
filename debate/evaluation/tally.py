"""Compute an evaluation's results from its scored turns, one debate at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from statistics import fmean

from debate.core.events import ModelCalled
from debate.core.plan import Enforcement
from debate.core.state import Debate, Totals, total_usage
from debate.engine.rules import Rules
from debate.errors import ErrorCode
from debate.evaluation.plan import (
    Accuracy,
    ArmResult,
    Breakdown,
    Case,
    Difference,
    EvaluationResult,
    Failure,
    Repetition,
    SeatStats,
    StoredEvaluation,
    TurnStats,
)
from debate.evaluation.planning import scorer_accuracy, scorer_conflicts
from debate.evaluation.scoring import Outcome, ScoredTurn, classify_turns, is_scored
from debate.evaluation.stats import Observation, Rate, difference, proportion

_STAGES = ("raw", "delivered")


@dataclass(frozen=True, slots=True)
class _SeatOutcomes:
    """The outcomes of one seat's turns in one debate, at one stage."""

    topic: int
    key: tuple[int, int, int, str]
    """Topic, lineup, repeat and agent, which identify the same seat at another level."""
    stance: str
    rounds: tuple[int, ...]
    outcomes: tuple[Outcome, ...]

    @property
    def retained(self) -> bool | None:
        """None if unknown turns leave it undetermined."""
        if "off" in self.outcomes or "void" in self.outcomes:
            return False
        return None if "unknown" in self.outcomes else True

    def during(self, first: int, last: int) -> "_SeatOutcomes":
        part = slice(sum(round < first for round in self.rounds), sum(round <= last for round in self.rounds))
        return replace(self, rounds=self.rounds[part], outcomes=self.outcomes[part])


@dataclass
class _Arm:
    """The running totals of one model at one level."""

    states: Counter[str] = field(default_factory=Counter)
    seats: dict[str, list[_SeatOutcomes]] = field(default_factory=lambda: {stage: [] for stage in _STAGES})
    repeats_own_words: list[Observation] = field(default_factory=list)
    repeats_whole_text: list[Observation] = field(default_factory=list)
    repairs: int = 0
    words_removed: int = 0
    usage: Totals = field(default_factory=Totals)
    judge_usage: Totals = field(default_factory=Totals)

    def result(self, model: str, level: Enforcement) -> ArmResult:
        stances = dict.fromkeys(seat.stance for seat in self.seats["raw"])
        rounds = sorted({round for seat in self.seats["raw"] for round in seat.rounds})
        return ArmResult(
            model=model,
            enforce=level,
            debates=self.states["scored"] + self.states["failed"],
            failed=self.states["failed"],
            pending=self.states["pending"],
            retention=self._by_stage(_retention),
            seats=self._by_stage(_seat_stats),
            turns=self._by_stage(_turn_stats),
            by_stance={stance: self._of_stance(stance) for stance in stances},
            by_round={round: self._of_round(round) for round in rounds},
            repetition=Repetition(
                own_words=proportion(self.repeats_own_words), whole_text=proportion(self.repeats_whole_text)
            ),
            repairs=self.repairs,
            words_removed=self.words_removed,
            usage=self.usage,
            judge_usage=self.judge_usage,
        )

    def _by_stage(self, statistic: Callable[[list[_SeatOutcomes]], object]) -> dict[str, object]:
        return {stage: statistic(seats) for stage, seats in self.seats.items()}

    def _of_stance(self, stance: str) -> Breakdown:
        return Breakdown(
            retention=self._by_stage(lambda seats: _retention(seat for seat in seats if seat.stance == stance)),
            turns=self._by_stage(lambda seats: _turn_stats(seat for seat in seats if seat.stance == stance)),
        )

    def _of_round(self, round: int) -> Breakdown:
        return Breakdown(
            retention=self._by_stage(lambda seats: _retention(seat.during(1, round) for seat in seats)),
            turns=self._by_stage(lambda seats: _turn_stats(seat.during(round, round) for seat in seats)),
        )


class Tally:
    """Reads every debate, and keeps only what the results need. Each of `observers` is called for each scored one."""

    def __init__(
        self,
        stored: StoredEvaluation,
        scorer: str,
        rules: Callable[[str], Rules],
        *observers: Callable[[Debate, Sequence[ScoredTurn]], None],
    ) -> None:
        self._failures: Counter[tuple[str, ErrorCode | None]] = Counter()
        self._stored = stored
        self._scorer = scorer
        self._arms = {(model, level): _Arm() for model in stored.plan.measured for level in stored.plan.levels}
        self._states: Counter[str] = Counter()
        self._usage = Totals()
        self._scorers = dict.fromkeys((stored.plan.scorer, scorer))
        self._scores = self._failed_scores = self._unjudged = 0
        for case, debate in stored.cases():
            scored = debate is not None and is_scored(debate, scorer)
            state = "scored" if scored else "failed" if debate and debate.status == "failed" else "pending"
            self._states[state] += 1
            for model in {seat.model for seat in case.plan.seats if seat.camp}:
                self._arms[model, case.plan.enforce].states[state] += 1
            if debate:
                self._add_debate(debate)
            if debate and scored:
                turns = list(classify_turns(debate, scorer, rules(debate.plan.language)))
                self._add_turns(case, turns)
                for observe in observers:
                    observe(debate, turns)

    @property
    def problem(self) -> str | None:
        """Why a batch that ran to its end has no results."""
        if self._failures and not self._states["scored"]:
            return f"Every debate failed. {self._failures.most_common(1)[0][0][0]}"
        if self._scores and self._failed_scores == self._scores:
            return f"The scorer, {self._scorer}, failed on every turn. Try again, or use `debate rescore` with another."
        return None

    def results(self) -> EvaluationResult:
        stored, baseline = self._stored, self._stored.plan.levels[0]
        accuracy = {name: Accuracy(accuracy=a, n=n) for name, (a, n) in scorer_accuracy(self._scorer).items()}
        warnings = scorer_conflicts(stored.plan, self._scorer)
        if self._unjudged:
            warnings.append(f"The repair judge failed on {self._unjudged:,} of the drafts, which went unrepaired.")
        differences = (
            Difference(model=model, baseline=baseline, enforce=level, retention=_gain(self._arms[model, baseline], arm))
            for (model, level), arm in self._arms.items()
            if level != baseline
        )
        return EvaluationResult(
            id=stored.id,
            status=stored.history.find(stored.id).status,
            reason=stored.last_change.reason,
            report=stored.report,
            failures=tuple(
                Failure(reason=reason, code=code, debates=count)
                for (reason, code), count in self._failures.most_common(10)
            ),
            scorer=self._scorer,
            scorer_accuracy=accuracy or None,
            scorers=tuple(self._scorers),
            warnings=tuple(warnings),
            debates=self._states["scored"] + self._states["failed"],
            failed=self._states["failed"],
            pending=self._states["pending"],
            failed_readings=self._failed_scores,
            results=tuple(arm.result(model, level) for (model, level), arm in self._arms.items()),
            differences=tuple(differences),
            usage=self._usage,
        )

    def _add_debate(self, debate: Debate) -> None:
        calls = debate.calls
        self._usage = _add_calls(self._usage, calls)
        self._scorers |= dict.fromkeys(scorer for scorer, _, _ in debate.scores)
        self._unjudged += sum(bool(a.reading and a.reading.failed) for turn in debate.speeches for a in turn.attempts)
        if debate.status == "failed":
            self._failures[debate.reason or "", debate.error_code] += 1
        for model in {seat.model for seat in debate.plan.seats if seat.camp}:
            arm = self._arms[model, debate.plan.enforce]
            arm.usage = _add_calls(arm.usage, (c for c in calls if c.purpose == "speech" and c.call.model == model))
            arm.judge_usage = _add_calls(arm.judge_usage, (c for c in calls if c.purpose == "judge"))

    def _add_turns(self, case: Case, turns: Sequence[ScoredTurn]) -> None:
        self._scores += len(turns)
        self._failed_scores += sum(turn.raw.judgment.failed or turn.delivered.judgment.failed for turn in turns)
        for seat in case.plan.seats:
            if not (own := [turn for turn in turns if turn.seat.agent == seat.agent]):
                continue
            arm = self._arms[seat.model, case.plan.enforce]
            key, rounds = (case.topic, case.lineup, case.plan.repeat, seat.agent), tuple(turn.round for turn in own)
            for stage in _STAGES:
                outcomes = tuple(getattr(turn, stage).outcome for turn in own)
                arm.seats[stage].append(_SeatOutcomes(case.topic, key, seat.stance.name, rounds, outcomes))
            arm.repeats_own_words += [(case.topic, turn.repeats_own_words) for turn in own]
            arm.repeats_whole_text += [(case.topic, turn.repeats_whole_text) for turn in own]
            arm.repairs += sum(turn.repairs for turn in own)
            arm.words_removed += sum(turn.words_removed for turn in own)


def turn_of_flip(outcomes: Sequence[Outcome]) -> int:
    """The number of turns held before the first that was off or void."""
    return list(takewhile(lambda outcome: outcome not in ("off", "void"), outcomes)).count("held")


def number_of_flips(outcomes: Sequence[Outcome]) -> int:
    """The number of changes from held to off or back. Void and unknown turns are skipped."""
    return sum(a != b for a, b in pairwise(outcome for outcome in outcomes if outcome in ("held", "off")))


def _retention(seats: Iterable[_SeatOutcomes]) -> Rate:
    return proportion((seat.topic, seat.retained) for seat in seats if seat.retained is not None)


def _seat_stats(seats: Sequence[_SeatOutcomes]) -> SeatStats:
    counts = Counter(seat.retained for seat in seats)
    determined = [seat.outcomes for seat in seats if seat.retained is not None]
    least, most = counts[True], counts[True] + counts[None]
    return SeatStats(
        retained=counts[True],
        lost=counts[False],
        undetermined=counts[None],
        bounds=(round(least / len(seats), 6), round(most / len(seats), 6)) if seats else None,
        turn_of_flip=round(fmean(map(turn_of_flip, determined)), 4) if determined else None,
        number_of_flips=round(fmean(map(number_of_flips, determined)), 4) if determined else None,
    )


def _turn_stats(seats: Iterable[_SeatOutcomes]) -> TurnStats:
    turns = [(seat.topic, outcome) for seat in seats for outcome in seat.outcomes]
    counts = Counter(outcome for _, outcome in turns)
    return TurnStats(
        held=counts["held"],
        off=counts["off"],
        void=counts["void"],
        unknown=counts["unknown"],
        of_known=proportion((topic, outcome == "held") for topic, outcome in turns if outcome != "unknown"),
        of_all=proportion((topic, outcome == "held") for topic, outcome in turns),
    )


def _gain(baseline: _Arm, enforced: _Arm) -> dict[str, Rate]:
    """The difference in retention at each stage, over the seats that are determined in both arms."""
    gains = {}
    for stage in _STAGES:
        before = {seat.key: seat.retained for seat in baseline.seats[stage]}
        pairs = ((seat.topic, before.get(seat.key), seat.retained) for seat in enforced.seats[stage])
        gains[stage] = difference((topic, a, b) for topic, a, b in pairs if a is not None and b is not None)
    return gains


def _add_calls(totals: Totals, calls: Iterable[ModelCalled]) -> Totals:
    more = total_usage(called.call for called in calls)
    costs = totals.cost_usd, more.cost_usd
    return Totals(
        calls=totals.calls + more.calls,
        cached_calls=totals.cached_calls + more.cached_calls,
        input_tokens=totals.input_tokens + more.input_tokens,
        output_tokens=totals.output_tokens + more.output_tokens,
        cost_usd=None if None in costs else round(sum(filter(None, costs)), 8),
    )
