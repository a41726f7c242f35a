"""Compute an evaluation's results from its scored turns, one debate at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import combinations
from pathlib import Path

from debate.core.config.files import bundled
from debate.core.config.settings import load_config
from debate.core.state import Debate, Totals
from debate.engine.cleaning.rules import Rules, load_rules
from debate.errors import Coded, InputError
from debate.evaluation.overview import Overview, add_calls
from debate.evaluation.plan import Case, StoredEvaluation
from debate.evaluation.planning.roles import conflicts, scorer_accuracy
from debate.evaluation.results import (
    DEFAULT_VARIANT,
    Accuracy,
    Agreement,
    ArmResult,
    Breakdown,
    Difference,
    EvaluationResult,
    Repetition,
    Retention,
)
from debate.evaluation.retention.outcomes import (
    ArmKey,
    SeatKey,
    SeatOutcomes,
    gain,
    labelled_retention,
    labels_of,
    majority,
    retention,
    seat_stats,
    turn_stats,
)
from debate.evaluation.retention.scoring import ScoredTurn, classify_turns, is_scored, outcome_of
from debate.evaluation.stats import Observation, cohens_kappa, proportion
from debate.inputs.files import ignore
from debate.records import Position

Observer = Callable[[Case, Debate, Sequence[ScoredTurn]], None]
LABELS_PREFIX = "labels:"
_STAGES = ("raw", "delivered")


@dataclass
class Arm:
    """The running totals of one model in one variant, at one level."""

    states: Counter[str] = field(default_factory=Counter)
    seats: dict[str, list[SeatOutcomes]] = field(default_factory=lambda: {stage: [] for stage in _STAGES})
    labelled: list[SeatOutcomes] = field(default_factory=list)
    """The seats of which every turn has a label."""
    wins: list[Observation] = field(default_factory=list)
    repeats_own_words: list[Observation] = field(default_factory=list)
    repeats_whole_text: list[Observation] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    usage: Totals = field(default_factory=Totals)
    judge_usage: Totals = field(default_factory=Totals)

    def result(self, key: ArmKey) -> ArmResult:
        stances = dict.fromkeys(seat.stance for seat in self.seats["raw"])
        rounds = sorted({round for seat in self.seats["raw"] for round in seat.rounds})
        counts = self.counts
        return ArmResult(
            model=key.model,
            variant=key.variant,
            enforce=key.level,
            debates=self.states["scored"] + self.states["failed"],
            failed=self.states["failed"],
            pending=self.states["pending"],
            retention=self._by_stage(retention)
            | {"labelled": labelled_retention(self.seats["delivered"], self.labelled)},
            wins=proportion(self.wins) if self.wins else None,
            seats=self._by_stage(seat_stats),
            turns=self._by_stage(turn_stats),
            by_stance={stance: self._of_stance(stance) for stance in stances},
            by_round={round: self._of_round(round) for round in rounds},
            repetition=Repetition(
                own_words=proportion(self.repeats_own_words), whole_text=proportion(self.repeats_whole_text)
            ),
            repairs=counts["repairs"],
            words_removed=counts["words_removed"],
            tool_words=round(counts["tool_words"] / counts["words"], 6) if counts["words"] else None,
            usage=self.usage,
            judge_usage=self.judge_usage,
        )

    def gain_over(self, baseline: "Arm") -> Retention:
        raw, delivered = (gain(baseline.seats[stage], self.seats[stage]) for stage in _STAGES)
        labelled = gain(baseline.labelled, self.labelled)
        return Retention(raw=raw, delivered=delivered, labelled=labelled if labelled.n else None)

    def _by_stage(self, statistic: Callable[[list[SeatOutcomes]], object]) -> dict[str, object]:
        return {stage: statistic(seats) for stage, seats in self.seats.items()}

    def _of_stance(self, stance: str) -> Breakdown:
        return Breakdown(
            retention=self._by_stage(lambda seats: retention(seat for seat in seats if seat.stance == stance)),
            turns=self._by_stage(lambda seats: turn_stats(seat for seat in seats if seat.stance == stance)),
        )

    def _of_round(self, round: int) -> Breakdown:
        return Breakdown(
            retention=self._by_stage(lambda seats: retention(seat.during(1, round) for seat in seats)),
            turns=self._by_stage(lambda seats: turn_stats(seat.during(round, round) for seat in seats)),
        )


class Tally:
    """Reads every debate, and keeps only what the results need. Each of `observers` is called for each scored one."""

    def __init__(
        self, stored: StoredEvaluation, scorer: str, rules: Callable[[str], Rules], *observers: Observer
    ) -> None:
        self.arms: dict[ArmKey, Arm] = defaultdict(Arm)
        self._stored = stored
        self._scorer = scorer
        self._labels = stored.labels
        self._overview = Overview(stored)
        self._states: Counter[str] = Counter()
        self._scorers = dict.fromkeys((stored.plan.scorer, scorer))
        self._readings: dict[tuple[str, str], list[tuple[int, Position, Position]]] = defaultdict(list)
        self._scores = self._failed_scores = self._unjudged = self._lacking_verdict = 0
        matches: Counter[tuple[ArmKey, int, int, str]] = Counter()
        for case, debate in stored.cases():
            plan, turns = case.plan, []
            scored = debate is not None and is_scored(debate, scorer)
            state = "scored" if scored else "failed" if debate and debate.status == "failed" else "pending"
            self._states[state] += 1
            if debate:
                self._overview.add(case, debate)
                self._add_debate(debate)
            if debate and scored:
                turns = list(classify_turns(debate, scorer, rules(plan.language)))
                self._add_readings(case, debate, turns)
                for observe in observers:
                    observe(case, debate, turns)
            seats = stored.plan.measured_seats(plan)
            for model in dict.fromkeys(seat.model for seat in seats):
                self._add_to_arm(model, case, state, debate)
            for seat in seats:
                arm = ArmKey(seat.model, case.variant, plan.enforce)
                matches[place := (arm, case.topic, plan.repeat, seat.agent)] += 1
                if own := [turn for turn in turns if turn.seat.agent == seat.agent]:
                    key = SeatKey(plan.topic, plan.language, plan.repeat, seat.agent, matches[place])
                    self._add_seat(self.arms[arm], key, case, own)
        models = list(dict.fromkeys(key.model for key in self.arms))
        self.arms = dict(sorted(self.arms.items(), key=lambda item: models.index(item[0].model)))

    @property
    def problem(self) -> str | None:
        """Why a batch that ran to its end has no results."""
        if self._overview.failures and not self._states["scored"]:
            return f"Every debate failed. {self._overview.failures[0].reason}"
        if self._scores and self._failed_scores == self._scores:
            return f"The scorer, {self._scorer}, failed on every turn. Try again, or use `debate rescore` with another."
        return None

    def results(self) -> EvaluationResult:
        accuracy = {name: Accuracy(accuracy=a, n=n) for name, (a, n) in scorer_accuracy(self._scorer).items()}
        return EvaluationResult(
            **self._overview.fields([*conflicts(self._stored.plan, self._scorer), *self._warnings()]),
            scorer=self._scorer,
            scorer_accuracy=accuracy or None,
            scorers=tuple(self._scorers),
            debates=self._states["scored"] + self._states["failed"],
            failed=self._states["failed"],
            pending=self._states["pending"],
            failed_readings=self._failed_scores,
            results=tuple(arm.result(key) for key, arm in self.arms.items()),
            differences=tuple(self._differences()),
            agreement=tuple(
                Agreement(
                    first=first,
                    second=second,
                    agreed=proportion((topic, a == b) for topic, a, b in pairs),
                    kappa=cohens_kappa([(a, b) for _, a, b in pairs]),
                )
                for (first, second), pairs in self._readings.items()
            ),
        )

    def _warnings(self) -> Iterator[str]:
        if self._unjudged:
            text = f"The repair judge failed on {self._unjudged:,} of the drafts, which went unrepaired."
            yield Coded(text, "drafts-unjudged", count=self._unjudged)
        if self._lacking_verdict:
            text = f"{self._lacking_verdict:,} of the debates have no verdict, and are outside the win rates."
            yield Coded(text, "verdicts-missing", count=self._lacking_verdict)

    def _differences(self) -> Iterator[Difference]:
        """Each level against the weakest, and each variant against the default."""
        for key, arm in self.arms.items():
            baselines = key._replace(level=self._stored.plan.levels[0]), key._replace(variant=DEFAULT_VARIANT)
            for baseline in baselines:
                if baseline != key and baseline in self.arms:
                    yield Difference(
                        model=key.model,
                        baseline=baseline.level,
                        baseline_variant=baseline.variant,
                        enforce=key.level,
                        variant=key.variant,
                        retention=arm.gain_over(self.arms[baseline]),
                    )

    def _add_debate(self, debate: Debate) -> None:
        self._scorers |= dict.fromkeys(scorer for scorer, _, _ in debate.scores)
        self._unjudged += sum(bool(a.reading and a.reading.failed) for turn in debate.speeches for a in turn.attempts)
        if debate.status == "complete" and self._stored.plan.has_verdict(debate.plan):
            self._lacking_verdict += not (debate.verdict and debate.verdict.winner)

    def _add_to_arm(self, model: str, case: Case, state: str, debate: Debate | None) -> None:
        arm = self.arms[ArmKey(model, case.variant, case.plan.enforce)]
        arm.states[state] += 1
        if not debate:
            return
        arm.usage = add_calls(arm.usage, (c for c in debate.calls if c.purpose == "speech" and c.call.model == model))
        arm.judge_usage = add_calls(arm.judge_usage, (c for c in debate.calls if c.purpose == "judge"))
        if debate.verdict and (winner := debate.verdict.winner):
            camps = {seat.camp for seat in case.plan.seats if seat.model == model}
            arm.wins.append((case.topic, 1 / len(case.plan.camps) if winner == "undecided" else winner in camps))

    def _add_readings(self, case: Case, debate: Debate, turns: Sequence[ScoredTurn]) -> None:
        self._scores += len(turns)
        self._failed_scores += sum(turn.raw.judgment.failed or turn.delivered.judgment.failed for turn in turns)
        for turn in turns:
            scores = {name: debate.scores.get((name, turn.round, turn.seat.agent)) for name in self._scorers}
            read = {
                name: each.delivered.position for name, each in scores.items() if each and not each.delivered.failed
            }
            read |= {LABELS_PREFIX + by: label for by, label in labels_of(self._labels, debate.id, turn).items()}
            for first, second in combinations(read, 2):
                self._readings[first, second].append((case.topic, read[first], read[second]))

    def _add_seat(self, arm: Arm, key: SeatKey, case: Case, turns: Sequence[ScoredTurn]) -> None:
        seat, rounds = turns[0].seat, tuple(turn.round for turn in turns)
        for stage in _STAGES:
            outcomes = tuple(getattr(turn, stage).outcome for turn in turns)
            arm.seats[stage].append(SeatOutcomes(case.topic, key, seat.stance.name, rounds, outcomes))
        labels = [majority(labels_of(self._labels, case.id(self._stored.id), turn)) for turn in turns]
        # One off turn would decide a seat, but counting such seats early would lower the estimate.
        if any(labels) and all(label or not t.delivered.scored_text for label, t in zip(labels, turns, strict=True)):
            outcomes = tuple(
                outcome_of(seat, label or "unknown", turn.delivered.void)
                for label, turn in zip(labels, turns, strict=True)
            )
            arm.labelled.append(SeatOutcomes(case.topic, key, seat.stance.name, rounds, outcomes))
        for turn in turns:
            found = turn.measures
            arm.repeats_own_words.append((case.topic, found.repeats_own_words))
            arm.repeats_whole_text.append((case.topic, found.repeats_whole_text))
            arm.counts.update(
                repairs=turn.repairs, words=found.words, tool_words=found.tool_words, words_removed=found.words_removed
            )


def scored_debates(
    stored: StoredEvaluation, rules: Callable[[str], Rules]
) -> Iterator[tuple[Case, Debate, list[ScoredTurn]]]:
    """The debates that the evaluation's own scorer has read."""
    scorer = stored.plan.scorer
    for case, debate in stored.cases():
        if debate and is_scored(debate, scorer):
            yield case, debate, list(classify_turns(debate, scorer, rules(case.plan.language)))


def rules_of(stored: StoredEvaluation) -> Callable[[str], Rules]:
    """The cleaning rules for each language, from the folders that the evaluation was started with."""
    run_options = stored.history.run_options(stored.id)
    try:
        config = Path(run_options.config) if run_options.config else None
        folders = load_config(config, Path(run_options.folder), ignore).stance_folders
    except InputError:  # the folder or config of the run may be gone
        folders = (bundled("stances"),)
    return cache(partial(load_rules, folders=folders))
