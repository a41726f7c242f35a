"""Stop before a spending limit rather than after it."""

import anyio

from debate.errors import BudgetError


class Budget:
    """Each request holds its worst-case cost until it ends, so requests in parallel cannot pass the limit together."""

    def __init__(self, limit_usd: float | None, *, spent_usd: float = 0.0) -> None:
        self.limit_usd = limit_usd
        self.spent_usd = spent_usd
        self._held: list[float] = []
        self._settled: anyio.Event | None = None

    async def reserve(self, model: str, worst_case_usd: float | None) -> None:
        if self.limit_usd is None or worst_case_usd == 0:
            return
        if worst_case_usd is None:
            raise BudgetError(f"The price of {model} is unknown, so no budget can be kept. Add it under `prices`.")
        while self.spent_usd + sum(self._held) + worst_case_usd > self.limit_usd:
            if not self._held:
                raise BudgetError(
                    f"Stopped before the budget of ${self.limit_usd:g}: ${self.spent_usd:.4f} is spent, and the next "
                    f"call could cost ${worst_case_usd:.4f}. Go on with a higher --budget.",
                    code="budget-reached",
                )
            self._settled = self._settled or anyio.Event()
            await self._settled.wait()  # requests mostly cost far less than their worst case
        self._held.append(worst_case_usd)

    def settle(self, reserved_usd: float | None, cost_usd: float | None) -> None:
        self.spent_usd += cost_usd or 0.0
        if reserved_usd in self._held:
            self._held.remove(reserved_usd)
        if self._settled:
            self._settled.set()
            self._settled = None
