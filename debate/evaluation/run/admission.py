"""Start a debate only if the budget is likely to finish it, and the rest of its topic."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean

import anyio

from debate.core.state import Totals
from debate.engine.budget import Budget
from debate.errors import BudgetError
from debate.evaluation.plan import Case

_MARGIN = 1.1  # debates vary in cost


class Admission:
    """Costs are learnt from the debates that finish. So the first runs alone, and then the rest of its topic."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._costs: dict[Hashable, list[float]] = defaultdict(list)
        self._running: dict[int, Case] = {}
        self._ended = anyio.Event()

    def record(self, case: Case, usage: Totals) -> None:
        """`case` is complete and scored. A debate from the cache says nothing of the cost of the next."""
        if usage.calls > usage.cached_calls:
            self._costs[_kind(case)].append(usage.cost_usd or 0)

    async def start(self, case: Case, new_topic: Sequence[Case]) -> None:
        """Wait until `case` may start. If it is its topic's first, `new_topic` has all the cases on that topic."""
        limit = self._budget.limit_usd
        while limit is not None and self._running and not self._has_room(case, new_topic, limit):
            await self._ended.wait()
        if limit is not None and self._costs and new_topic and not self._fits(new_topic, limit):
            raise BudgetError(
                f"Stopped before the budget of ${limit:g}: ${self._budget.spent_usd:.4f} is spent, and the next "
                f"topic would cost about ${self._expected(new_topic):.4f}. Go on with a higher --budget.",
                code="budget-reached",
            )
        self._running[case.number] = case

    def end(self, case: Case) -> None:
        self._running.pop(case.number, None)
        self._ended.set()
        self._ended = anyio.Event()

    def _has_room(self, case: Case, new_topic: Sequence[Case], limit_usd: float) -> bool:
        is_known = self._costs and all(_kind(each) in self._costs for each in new_topic)
        return bool(is_known) and self._fits(new_topic or [case], limit_usd)

    def _fits(self, cases: Sequence[Case], limit_usd: float) -> bool:
        """Running debates count in full, though part of their cost is already spent."""
        return self._budget.spent_usd + self._expected([*self._running.values(), *cases]) <= limit_usd

    def _expected(self, cases: Sequence[Case]) -> float:
        means = {kind: fmean(costs) for kind, costs in self._costs.items()}
        return _MARGIN * sum(means.get(_kind(case), max(means.values())) for case in cases)


def _kind(case: Case) -> Hashable:
    return case.variant, case.lineup, case.protocol, case.plan.enforce
