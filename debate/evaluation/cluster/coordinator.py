"""Hand rounds to the workers, each with a part of the budget, and store what comes back."""

import secrets
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any

import anyio

from debate.calls.budget import Budget
from debate.conduct.kit import together
from debate.config.files import bundled
from debate.errors import BudgetError, InputError, ModelError, StoppedError
from debate.evaluation.cluster import worker
from debate.evaluation.cluster.messages import Outfit, Return, Task
from debate.evaluation.venue import Emit
from debate.events import Called
from debate.log import Debate
from debate.records import Call, Usage
from debate.service.workspace import Workspace

_PATIENCE_SECONDS = 10
_PROMPT_TOKENS = 4000
_LEAST_ALLOWANCE_USD = 0.001


@asynccontextmanager
async def connected(address: str, workspace: Workspace, id: str) -> AsyncIterator["Cluster"]:
    """The cluster at `address`, working for the evaluation `id`."""
    if not find_spec("distributed"):
        raise InputError('--cluster needs Dask. Run in the checkout: pip install ".[cluster]"')
    from distributed import Client

    fix = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
    # Given no host, Dask starts a cluster of its own, or asks the network which address this machine has.
    host = address.rpartition("://")[2].strip()
    if not host or host.startswith(":") or address.startswith("inproc"):
        raise InputError(f"--cluster names no host. {fix}")
    try:
        client = await Client(address, asynchronous=True, set_as_default=False, timeout=_PATIENCE_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address[:200]}: {error}. {fix}") from None
    try:
        try:
            await client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            raise InputError(f"The cluster has no workers. Start some with: dask worker {address}") from None
        yield Cluster(client, list(await client.nthreads()), workspace, id)
    finally:
        with anyio.move_on_after(_PATIENCE_SECONDS, shield=True):
            await client.close()


class Cluster:
    def __init__(self, client: Any, workers: list[str], workspace: Workspace, id: str) -> None:
        self._client = client
        self._workers = workers
        self._workspace = workspace
        self._id = id
        self._outfit = _outfit(workspace, len(workers)).model_dump_json()

    async def check(self, model: str) -> None:
        async def on(address: str) -> None:
            (await self._submit(worker.check, model, workers=[address], allow_other_workers=True)).raise_error()

        await together([partial(on, address) for address in self._workers])

    async def play(self, debate: Debate, round: int, emit: Emit, budget: Budget) -> None:
        models = [model for seat in debate.plan.seats for model in (seat.model, debate.plan.judge) if model]
        await self._work(debate, emit, budget, self._usual_usd(models), round=round)

    async def score(self, debate: Debate, scorer: str, emit: Emit, budget: Budget) -> None:
        await self._work(debate, emit, budget, self._usual_usd([scorer] * 2), scorer=scorer)

    async def _work(
        self,
        debate: Debate,
        emit: Emit,
        budget: Budget,
        wanted_usd: float,
        *,
        round: int | None = None,
        scorer: str | None = None,
    ) -> None:
        """A task that outgrows its allowance comes back with what it has, and goes out again with twice as much."""
        while True:
            allowance, is_all = await _allow(budget, wanted_usd)
            events = (*filter(None, [debate.motion]), *debate.turns, *debate.scores.values())
            task = Task(
                id=debate.id,
                plan=debate.plan,
                created=debate.created,
                events=events,
                round=round,
                scorer=scorer,
                allowance_usd=allowance,
            )
            returned = Return(lost=True)
            try:
                returned = await self._perform(task)
            finally:
                self._settle(budget, allowance, returned)
            if returned.lost:
                continue
            emit(*returned.events)
            try:
                return returned.raise_error()
            except BudgetError:
                if is_all:
                    raise BudgetError(
                        f"Stopped before the budget of ${budget.limit_usd:g}: ${budget.spent_usd:.4f} is spent, "
                        "and the next call could cost more than the rest. Go on with a higher --budget.",
                        code="budget-reached",
                    ) from None
                wanted_usd = max(2 * wanted_usd, _LEAST_ALLOWANCE_USD)

    async def _perform(self, task: Task) -> Return:
        from distributed import Event as Flag

        ticket = f"debate-{secrets.token_hex(8)}" if task.allowance_usd else None
        returned = await self._submit(worker.perform, task.model_dump_json(), ticket)
        if ticket:
            await Flag(ticket, client=self._client).clear()
        return returned

    async def _submit(self, function: Callable[..., str], *arguments: str | None, **placement: object) -> Return:
        from distributed import KilledWorker

        try:
            future = self._client.submit(function, self._outfit, *arguments, pure=False, **placement)
            return Return.model_validate_json(await future)
        except KilledWorker:
            raise ModelError("Several workers died on the same task. See their logs; memory may be short.") from None
        except (CancelledError, OSError):
            raise StoppedError("The connection to the Dask scheduler was lost. Start the cluster again.") from None

    def _settle(self, budget: Budget, allowance: float | None, returned: Return) -> None:
        if returned.lost and allowance:
            budget.settle(allowance, allowance)
            call = Call(model="cluster", usage=Usage(cost_usd=allowance), error="The task never came back.")
            self._workspace.history.append(self._id, Called(purpose="speech", call=call))
            self._workspace.watcher.notice(
                "A task never came back. The most that it could cost is taken from the budget."
            )
        else:
            calls = [event.call for event in returned.events if isinstance(event, Called)]
            budget.settle(allowance, sum(call.usage.cost_usd or 0 for call in calls))

    def _usual_usd(self, models: Iterable[str]) -> float:
        """Enough for one call to each model at its longest. Calls are mostly far shorter, which leaves room."""
        settings, usd = self._workspace.settings, 0.0
        if self._workspace.setup.budget_usd is not None:
            for model in models:
                cap = settings.profile(model).max_tokens + settings.capability(model).thinking_room
                usd += self._workspace.pool.price(model, _PROMPT_TOKENS, cap) or 0
        return usd


async def _allow(budget: Budget, wanted_usd: float) -> tuple[float | None, bool]:
    """Reserve a task's allowance, and say whether that is all there is."""
    if budget.limit_usd is None:
        return None, False
    try:
        await budget.reserve("the cluster", wanted_usd)
    except BudgetError:
        rest = max(0.0, budget.limit_usd - budget.spent_usd - 1e-9)
        await budget.reserve("the cluster", rest)
        return rest, True
    return wanted_usd, False


def _outfit(workspace: Workspace, workers: int) -> Outfit:
    own = [folder for folder in workspace.stance_folders if folder != bundled("stances").resolve()]
    return Outfit(
        config=workspace.settings.model_dump_json(exclude={"providers", "endpoints"}, exclude_unset=True),
        stances=tuple(
            {path.relative_to(folder).as_posix(): path.read_bytes().hex() for path in sorted(folder.rglob("*.yaml"))}
            for folder in own
        ),
        use_cache=workspace.setup.use_cache,
        workers=workers,
    )
