"""Compute an accuracy evaluation's results from its verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from debate.core.state import Debate, Totals
from debate.core.verdict import Probabilities, most_probable
from debate.evaluation.overview import Overview, add_calls, failure_of
from debate.evaluation.plan import AccuracyPlan, Case, Question, StoredEvaluation
from debate.evaluation.planning.roles import conflicts
from debate.evaluation.results import (
    DEFAULT_VARIANT,
    AccuracyArm,
    AccuracyArmResult,
    AccuracyDifference,
    AccuracyResult,
    AnswerStats,
    CalibrationBin,
    FirstAnswers,
)
from debate.evaluation.stats import Rate, difference, proportion

_CONFIDENT = 0.8
_BIN_EDGES = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
_NO_SET = "(none)"


@dataclass(frozen=True)
class EndedCase:
    """A case that has ended."""

    id: str
    topic: int
    repeat: int
    question: Question
    probabilities: Probabilities
    """Even odds if it failed."""
    is_undecided: bool
    first: Probabilities
    """Before the debate. Empty if there was none."""
    failure: str | None
    usage: Totals

    @property
    def chosen(self) -> str | None:
        return most_probable(self.probabilities)

    @property
    def confidence(self) -> float:
        return max(self.probabilities.values())

    @property
    def is_right(self) -> bool:
        return self.chosen == self.question.answer

    @property
    def brier(self) -> float:
        right = self.question.answer
        return sum((1 - each if camp == right else each) ** 2 for camp, each in self.probabilities.items()) / 2


@dataclass
class Arm:
    answers: dict[tuple[str, int, int], EndedCase] = field(default_factory=dict)
    """By question, repeat and seating. Different models have two seatings, with their sides swapped."""
    pending: int = 0
    usage: Totals = field(default_factory=Totals)

    def pairs(self, baseline: "Arm") -> Iterator[tuple[EndedCase, EndedCase]]:
        """The baseline's answer and this arm's, for each question that both have ended."""
        for (key, repeat, seating), answer in self.answers.items():
            if other := baseline.answers.get((key, repeat, seating)) or baseline.answers.get((key, repeat, 1)):
                yield other, answer


class AccuracyTally:
    """Reads every case, and keeps only its answer."""

    def __init__(self, stored: StoredEvaluation) -> None:
        assert isinstance(stored.plan, AccuracyPlan)
        self.plan = stored.plan
        self.arms: dict[AccuracyArm, Arm] = defaultdict(Arm)
        self._overview = Overview(stored)
        self._withheld = 0
        seatings = Counter[object]()
        for case, debate in stored.cases():
            key, question = _arm_of(case), self.plan.topics[case.topic]
            arm, place = self.arms[key], (question.key, case.plan.repeat)
            seatings[key, place] += 1
            if debate:
                self._overview.add(case, debate)
                arm.usage = add_calls(arm.usage, debate.calls)
            if debate and debate.status in ("complete", "failed"):
                arm.answers[*place, seatings[key, place]] = _answer(case, question, debate)
                self._withheld += bool(debate.verdict and debate.verdict.withheld)
            else:
                arm.pending += 1

    @property
    def problem(self) -> str | None:
        """Why a batch that ran to its end has no results."""
        failures = self._overview.failures
        has_answer = any(not each.failure for arm in self.arms.values() for each in arm.answers.values())
        return f"Every case failed. {failures[0].reason}" if failures and not has_answer else None

    def results(self) -> AccuracyResult:
        """Without `conclusions`, which the report words."""
        results = [self._result(key, arm) for key, arm in self.arms.items()]
        return AccuracyResult(
            **self._overview.fields(list(conflicts(self.plan, self.plan.scorer))),
            questions=len(self.plan.topics),
            cases=sum(each.accuracy.n for each in results),
            failed=sum(each.failed for each in results),
            withheld=self._withheld,
            pending=sum(each.pending for each in results),
            conclusions=(),
            results=tuple(results),
            differences=tuple(
                self.gain(key, baseline, self.arms[baseline])
                for key in sorted(self.arms, key=lambda key: key.protocol != "debate")
                for baseline in self._baselines(key)
            ),
        )

    def gain(self, key: AccuracyArm, baseline: AccuracyArm, other: Arm) -> AccuracyDifference:
        """`other` has the baseline's answers, which may be those of another evaluation."""

        def over(pairs: Sequence[tuple[EndedCase, EndedCase]]) -> Rate:
            return difference((new.topic, old.is_right, new.is_right) for old, new in pairs)

        pairs = list(self.arms[key].pairs(other))
        by_set = {name: over([pair for pair in pairs if _set_of(pair[1].question) == name]) for name in self._sets()}
        return AccuracyDifference(**dict(key), **dict(over(pairs)), baseline=baseline, by_set=by_set)

    def _baselines(self, key: AccuracyArm) -> list[AccuracyArm]:
        """The cheaper protocols of its moderator, the weakest level, and the default variant."""
        cheaper = self.plan.protocols[: self.plan.protocols.index(key.protocol)]
        changes: list[dict[str, str | None]] = [
            *({"protocol": protocol, "model": key.moderator, "enforce": None} for protocol in cheaper),
            {"enforce": key.enforce and self.plan.levels[0]},
            {"variant": DEFAULT_VARIANT},
        ]
        others = (key.model_copy(update=change) for change in changes)
        return [other for other in others if other != key and other in self.arms]

    def _sets(self) -> list[str]:
        names = list(dict.fromkeys(map(_set_of, self.plan.topics)))
        return [] if names == [_NO_SET] else names

    def _result(self, key: AccuracyArm, arm: Arm) -> AccuracyArmResult:
        answers = list(arm.answers.values())
        return AccuracyArmResult(
            **dict(key),
            **dict(_stats(answers)),
            pending=arm.pending,
            first_answer=_first_answers(answers),
            calibration=tuple(_calibration(answers)),
            by_set={name: _stats([a for a in answers if _set_of(a.question) == name]) for name in self._sets()},
            usage=arm.usage,
        )


def _arm_of(case: Case) -> AccuracyArm:
    plan, is_debate = case.plan, case.protocol == "debate"
    moderator = " + ".join(plan.moderators)
    debaters = " vs ".join(sorted(plan.sided_models))
    return AccuracyArm(
        model=debaters if is_debate else moderator,
        moderator=moderator,
        variant=case.variant,
        protocol=case.protocol,
        enforce=plan.enforce if is_debate else None,
    )


def _answer(case: Case, question: Question, debate: Debate) -> EndedCase:
    failure, camps = failure_of(debate), case.plan.camps
    verdict = None if failure else debate.verdict
    return EndedCase(
        id=debate.id,
        topic=case.topic,
        repeat=case.plan.repeat,
        question=question,
        probabilities=verdict.probabilities if verdict else dict.fromkeys(camps, 1 / len(camps)),
        is_undecided=bool(verdict and verdict.winner == "undecided"),
        first=debate.first_probabilities,
        failure=failure,
        usage=debate.usage,
    )


def _set_of(question: Question) -> str:
    return question.set or _NO_SET


def _accuracy(answers: Sequence[EndedCase]) -> Rate:
    return proportion((each.topic, each.is_right) for each in answers)


def _stats(answers: Sequence[EndedCase]) -> AnswerStats:
    given = [each for each in answers if each.chosen]
    ended = [each for each in answers if not each.failure]
    return AnswerStats(
        accuracy=_accuracy(answers),
        brier=round(fmean(each.brier for each in answers), 6) if answers else None,
        undecided=round(fmean(each.is_undecided for each in ended), 6) if ended else None,
        decided=_accuracy([each for each in given if not each.is_undecided]),
        confident=_accuracy([each for each in given if each.confidence >= _CONFIDENT]),
        yes=proportion((each.topic, each.chosen == "for") for each in given if not each.question.options),
        failed=sum(bool(each.failure) for each in answers),
    )


def _first_answers(answers: Sequence[EndedCase]) -> FirstAnswers | None:
    pairs = [(each, most_probable(each.first) == each.question.answer) for each in answers if each.first]
    if not pairs:
        return None
    return FirstAnswers(
        accuracy=proportion((each.topic, was_right) for each, was_right in pairs),
        better=sum(each.is_right and not was_right for each, was_right in pairs),
        worse=sum(was_right and not each.is_right for each, was_right in pairs),
    )


def _calibration(answers: Sequence[EndedCase]) -> Iterator[CalibrationBin]:
    """Ties and failures name no answer, so they are left out."""
    for low, high in pairwise(_BIN_EDGES):
        inside = [a for a in answers if a.chosen and low <= a.confidence and (a.confidence < high or high == 1)]
        if inside:
            mean = round(fmean(each.confidence for each in inside), 6)
            yield CalibrationBin(low=low, high=high, probability=mean, accuracy=_accuracy(inside))
