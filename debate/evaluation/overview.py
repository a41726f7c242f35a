"""Sum what every evaluation reports, whatever it measures: calls, failures, and which model beat which."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import Any

from debate.core.events import ModelCalled, Notice
from debate.core.state import Debate, Totals, total_usage
from debate.errors import Coded, ErrorCode
from debate.evaluation.plan import Case, StoredEvaluation
from debate.evaluation.results import Failure, HeadToHead, Rating
from debate.evaluation.stats import Observation, bradley_terry, proportion

_WITHHELD = "The verdict was withheld, because a side never argued its position."


class Overview:
    def __init__(self, stored: StoredEvaluation) -> None:
        self._stored = stored
        self._usage = Totals()
        self._failures: Counter[tuple[str, ErrorCode | None]] = Counter()
        self._served: dict[str, set[str]] = defaultdict(set)
        self._wins: dict[tuple[str, str], list[Observation]] = defaultdict(list)

    def add(self, case: Case, debate: Debate) -> None:
        self._usage = add_calls(self._usage, debate.calls)
        for call in (called.call for called in debate.calls):
            if call.served:
                self._served[call.model].add(call.served)
        if reason := failure_of(debate):
            self._failures[reason, debate.error_code] += 1
        elif debate.verdict and debate.verdict.winner:
            self._add_wins(case, debate.verdict.winner)

    @property
    def failures(self) -> tuple[Failure, ...]:
        commonest = self._failures.most_common(10)
        return tuple(Failure(reason=reason, code=code, debates=count) for (reason, code), count in commonest)

    def fields(self, warnings: Sequence[str]) -> dict[str, Any]:
        """Those of `CommonResult`, except the counts of cases."""
        stored, provenance = self._stored, self._stored.plan.provenance
        served = {model: tuple(sorted(names)) for model, names in sorted(self._served.items())}
        renamed = [
            Coded(
                f"{model} answered under several names, so it may have changed: {', '.join(names)}.",
                "model-changed",
                model=model,
            )
            for model, names in served.items()
            if len(names) > 1
        ]
        return {
            "id": stored.id,
            "name": stored.plan.name,
            "status": stored.history.find(stored.id).status,
            "reason": stored.last_change.reason,
            "report": stored.report,
            "warnings": (*warnings, *renamed),
            "coded_warnings": tuple(map(Notice.of, (*warnings, *renamed))),
            "failures": self.failures,
            "head_to_head": [
                HeadToHead(model=model, opponent=opponent, wins=proportion(wins))
                for (model, opponent), wins in self._wins.items()
            ],
            "ratings": self._ratings(),
            "usage": self._usage,
            "provenance": provenance and provenance.model_copy(update={"served": served}),
        }

    def _add_wins(self, case: Case, winner: str) -> None:
        """Between two models of which both or neither argued for the winner, it is a draw."""
        winners = {seat.model for seat in case.plan.seats if seat.camp == winner}
        for model, opponent in permutations(case.plan.sided_models, 2):
            is_draw = (model in winners) == (opponent in winners)
            self._wins[model, opponent].append((case.topic, 0.5 if is_draw else float(model in winners)))

    def _ratings(self) -> list[Rating]:
        ratings = bradley_terry({pair: sum(won for _, won in wins) for pair, wins in self._wins.items()})
        debates = Counter(model for (model, _), wins in self._wins.items() for _ in wins)
        ranked = sorted(ratings, key=lambda model: -round(ratings[model]))
        return [Rating(model=model, rating=round(ratings[model]), debates=debates[model]) for model in ranked]


def failure_of(debate: Debate) -> str | None:
    """Why a case that has ended has no result."""
    if debate.status == "failed":
        return debate.reason or "It failed."
    return _WITHHELD if debate.verdict and debate.verdict.withheld == "broken" else None


def add_calls(totals: Totals, calls: Iterable[ModelCalled]) -> Totals:
    more = total_usage(called.call for called in calls)
    costs = totals.cost_usd, more.cost_usd
    return Totals(
        calls=totals.calls + more.calls,
        cached_calls=totals.cached_calls + more.cached_calls,
        input_tokens=totals.input_tokens + more.input_tokens,
        output_tokens=totals.output_tokens + more.output_tokens,
        cost_usd=None if None in costs else round(sum(filter(None, costs)), 8),
    )
