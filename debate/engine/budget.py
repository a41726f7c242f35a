"""The spending limit of a run."""

import anyio
import anyio.to_thread

from debate.errors import BudgetError


class Budget:
    """A spending limit. Each request reserves its worst-case cost, so parallel requests cannot pass it together."""

    def __init__(self, limit_usd: float | None, *, spent_usd: float = 0.0) -> None:
        self.limit_usd = limit_usd
        self.spent_usd = spent_usd
        self._reserved: list[float] = []
        self._settled: anyio.Event | None = None

    async def allowance(self, worst_case_usd: float) -> float:
        """Wait until `worst_case_usd` fits or nothing else is reserved. Returns as much of it as fits."""
        if self.limit_usd is None:
            return worst_case_usd
        while self._reserved and self.spent_usd + sum(self._reserved) + worst_case_usd > self.limit_usd:
            self._settled = self._settled or anyio.Event()
            await self._settled.wait()  # most requests cost far less than their worst case
        return min(worst_case_usd, self.limit_usd - self.spent_usd)

    async def reserve(self, model: str, worst_case_usd: float | None) -> None:
        if self.limit_usd is None or worst_case_usd == 0:
            return
        if worst_case_usd is None:
            message = f"The price of {model} is unknown, so no budget can be kept. Add it under `prices`."
            raise BudgetError(message, code="unknown-price", model=model)
        if await self.allowance(worst_case_usd) < worst_case_usd:
            raise BudgetError(
                f"Stopped before the budget of ${self.limit_usd:g}: ${self.spent_usd:.4f} is spent, and the next "
                f"call could cost ${worst_case_usd:.4f}. Go on with a higher --budget.",
                code="budget-reached",
            )
        self._reserved.append(worst_case_usd)

    def settle(self, reserved_usd: float | None, cost_usd: float | None) -> None:
        self.spent_usd += cost_usd or 0.0
        if reserved_usd in self._reserved:
            self._reserved.remove(reserved_usd)
        if self._settled:
            self._settled.set()
            self._settled = None
