"""Run an evaluation's steps on the workers of a Dask cluster.

Only the coordinator writes to the history. Messages are JSON, and hold no keys and no addresses that receive keys.
"""

import secrets
import tempfile
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, asynccontextmanager
from datetime import datetime
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import anyio
from anyio.from_thread import start_blocking_portal
from pydantic import Field

from debate import errors
from debate.core.config.settings import load_config
from debate.core.events import AllowanceSettled, CallStarted, Event, ModelCalled, Notice, StatusChanged
from debate.core.plan import Plan, RunOptions
from debate.core.state import Debate
from debate.engine.budget import Budget
from debate.engine.client import gather
from debate.engine.log import EventLog, RunListener
from debate.engine.session import Session, open_session
from debate.errors import BudgetError, DebateError, ErrorCode, InputError, ModelError, StoppedError
from debate.evaluation.run.executor import ChoosingWinner, LocalExecutor, Round, Scoring, Step, local_executor
from debate.evaluation.snapshot import ConfigSnapshot
from debate.inputs.files import ignore
from debate.records import Call, Record, Usage

_TIMEOUT_SECONDS = 10
_MIN_ALLOWANCE_USD = 0.001
_BOOKKEEPING = (CallStarted, ModelCalled, AllowanceSettled, StatusChanged, Notice)
"""The events that a worker does not need."""

_worker_sessions: dict[str, "_WorkerSession"] = {}
"""On a worker, by `WorkerConfig` as JSON. They keep models loaded between tasks."""
_worker_lock = threading.Lock()


class WorkerConfig(Record):
    """The coordinator's settings, which every worker must use."""

    default: ConfigSnapshot
    variants: dict[str, ConfigSnapshot]
    use_cache: bool
    workers: int


class Task(Record):
    id: str
    plan: Plan
    created: datetime
    events: tuple[Event, ...]
    step: Step
    allowance_usd: float | None


class TaskResult(Record):
    events: tuple[Event, ...] = ()
    error: tuple[str, str] | None = None
    """The name of a class in `debate.errors`, and the message."""
    code: ErrorCode | None = None
    facts: dict[str, str | float] = Field(default_factory=dict)
    local_servers: frozenset[str] = frozenset()
    lost: bool = False
    """Another worker began this task and died."""

    def raise_error(self) -> None:
        if self.error:
            kind: type[DebateError] = getattr(errors, self.error[0], DebateError)
            error = kind(self.error[1])
            error.code, error.facts = self.code, self.facts
            raise error


@asynccontextmanager
async def connect(
    address: str, session: Session, id: str, variants: Mapping[str, ConfigSnapshot]
) -> AsyncIterator["ClusterExecutor"]:
    """An executor for the evaluation `id`, on the cluster at `address`."""
    if not find_spec("distributed"):
        raise InputError('--cluster needs Dask. Run in the checkout: pip install ".[cluster]"')
    from distributed import Client

    fix = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
    # Given no host, Dask starts a cluster of its own, or asks the network which address this machine has.
    host = address.rpartition("://")[2].strip()
    if not host or host.startswith(":") or address.startswith("inproc"):
        raise InputError(f"--cluster names no host. {fix}")
    try:
        client = await Client(address, asynchronous=True, set_as_default=False, timeout=_TIMEOUT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address[:200]}: {error}. {fix}") from None
    try:
        try:
            await client.wait_for_workers(1, timeout=_TIMEOUT_SECONDS)
        except TimeoutError:
            raise InputError(f"The cluster has no workers. Start some with: dask worker {address}") from None
        yield ClusterExecutor(client, list(await client.nthreads()), session, id, variants)
    finally:
        with anyio.move_on_after(_TIMEOUT_SECONDS, shield=True):
            await client.close()


class ClusterExecutor:
    """Sends each step to a worker with an allowance from the budget, and stores the events that come back."""

    def __init__(
        self, client: Any, workers: list[str], session: Session, id: str, variants: Mapping[str, ConfigSnapshot]
    ) -> None:
        self._client = client
        self._workers = workers
        self.local_servers: set[str] = set()
        self._session = session
        self._id = id
        self._config = WorkerConfig(
            default=ConfigSnapshot.of(session.config),
            variants=variants,
            use_cache=session.run_options.use_cache,
            workers=len(workers),
        ).model_dump_json()

    async def check(self, model: str) -> None:
        async def check_on(address: str) -> None:
            result = await self._submit(_check_on_worker, model, workers=[address], allow_other_workers=True)
            result.raise_error()
            self.local_servers |= result.local_servers

        await gather([partial(check_on, address) for address in self._workers])

    async def run(self, debate: Debate, step: Step, log: EventLog, budget: Budget) -> None:
        """A task that uses up its allowance returns what it has, and is sent again with twice as much."""
        wanted_usd = 0.0 if budget.limit_usd is None else self._first_allowance(debate.plan, step)
        while True:
            allowance, is_last = await _reserve(budget, wanted_usd)
            result, id = TaskResult(lost=True), secrets.token_hex(4)
            if allowance:  # in case this process is killed
                log.emit(CallStarted(id=id, purpose="speech", estimate=_lost_task(allowance)))
            try:
                result = await self._run_task(debate, step, allowance)
            finally:
                self._settle(budget, allowance, result)
                log.emit(*([AllowanceSettled(started=id)] if allowance else []), *result.events)
            if result.lost:
                continue
            try:
                return result.raise_error()
            except BudgetError:
                if is_last:
                    raise BudgetError(
                        f"Stopped before the budget of ${budget.limit_usd:g}: ${budget.spent_usd:.4f} is spent, "
                        "and the next call could cost more than the rest. Continue with a higher --budget.",
                        code="budget-reached",
                    ) from None
                wanted_usd = max(2 * wanted_usd, _MIN_ALLOWANCE_USD)

    async def _run_task(self, debate: Debate, step: Step, usd: float | None) -> TaskResult:
        from distributed import Event as Flag

        events = tuple(each for each in self._session.history.events(debate.id) if not isinstance(each, _BOOKKEEPING))
        task = Task(id=debate.id, plan=debate.plan, created=debate.created, events=events, step=step, allowance_usd=usd)
        flag = f"debate-{secrets.token_hex(8)}" if usd else None
        result = await self._submit(_run_on_worker, task.model_dump_json(), flag)
        if flag:
            await Flag(flag, client=self._client).clear()
        return result

    async def _submit(self, function: Callable[..., str], *arguments: str | None, **placement: object) -> TaskResult:
        from distributed import KilledWorker

        try:
            future = self._client.submit(function, self._config, *arguments, pure=False, **placement)
            return TaskResult.model_validate_json(await future)
        except KilledWorker:
            raise ModelError("Several workers died on the same task. See their logs; memory may be short.") from None
        except (CancelledError, OSError):
            raise StoppedError("The connection to the Dask scheduler was lost. Start the cluster again.") from None

    def _settle(self, budget: Budget, allowance: float | None, result: TaskResult) -> None:
        if result.lost and allowance:
            budget.settle(allowance, allowance)
            self._session.history.append(self._id, ModelCalled(purpose="speech", call=_lost_task(allowance)))
            self._session.listener.notice("A task never came back. Its maximum cost is taken from the budget.")
        else:
            calls = [event.call for event in result.events if isinstance(event, ModelCalled)]
            budget.settle(allowance, sum(call.usage.cost_usd or 0 for call in calls))

    def _first_allowance(self, plan: Plan, step: Step) -> float:
        """Enough for one long call to each model. Most calls are far shorter, which leaves room."""
        if isinstance(step, Round):
            models = [*plan.round_models, *plan.moderators]
        elif isinstance(step, Scoring):
            models = 2 * [step.scorer]
        else:
            models = 2 * list(step.moderators if isinstance(step, ChoosingWinner) else plan.moderators)
        return sum(map(self._session.registry.long_call_cost, models))


def _lost_task(allowance: float) -> Call:
    return Call(model="cluster", usage=Usage(cost_usd=allowance), error="The task never came back.")


async def _reserve(budget: Budget, wanted_usd: float) -> tuple[float | None, bool]:
    """Reserve a task's allowance. Returns it, and whether it is the last of the budget."""
    if budget.limit_usd is None:
        return None, False
    try:
        await budget.reserve("the cluster", wanted_usd)
    except BudgetError:
        rest = max(0.0, budget.limit_usd - budget.spent_usd - 1e-9)
        await budget.reserve("the cluster", rest)
        return rest, True
    return wanted_usd, False


class _WorkerSession:
    """A session on a worker, and the event loop that its limits and connections belong to."""

    def __init__(self, config: WorkerConfig) -> None:
        self.running_tasks = 0
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="debate-worker-"))
            options = RunOptions(folder=folder, use_cache=config.use_cache)
            self.portal = stack.enter_context(start_blocking_portal())
            sent = stack.enter_context(config.default.restored(load_config(None, Path(folder), ignore).settings))
            opening = open_session(options, RunListener(), share=config.workers, config=sent)
            session = stack.enter_context(self.portal.wrap_async_context_manager(opening))
            self.executor = stack.enter_context(local_executor(session, config.variants))
            self.close = stack.pop_all().close


def _check_on_worker(config: str, model: str) -> str:
    return _call_on_worker(config, lambda executor: executor.check(model), EventLog(RunListener()))


def _run_on_worker(config: str, task_json: str, flag: str | None) -> str:
    """Dask silently reruns a dead worker's task. With a `flag`, the rerun does nothing but report the task as lost."""
    if flag:
        from distributed import Event as Flag

        started = Flag(flag)
        if started.is_set():
            return TaskResult(lost=True).model_dump_json()
        started.set()
    task = Task.model_validate_json(task_json)
    debate = Debate(task.id, task.plan, task.created)
    for event in task.events:
        debate.apply(event)
    log = EventLog(RunListener(), debate)
    return _call_on_worker(
        config, lambda executor: executor.run(debate, task.step, log, Budget(task.allowance_usd)), log
    )


def _call_on_worker(config: str, work: Callable[[LocalExecutor], Awaitable[None]], log: EventLog) -> str:
    """Run `work` in the session for `config`. Returns a `TaskResult` with the events of `log`, even after an error."""
    try:
        with _worker_lock:
            if config not in _worker_sessions:
                # Otherwise an earlier evaluation's models would stay in memory until the worker exits.
                for idle in [key for key, other in _worker_sessions.items() if not other.running_tasks]:
                    _worker_sessions.pop(idle).close()
                _worker_sessions[config] = _WorkerSession(WorkerConfig.model_validate_json(config))
            session = _worker_sessions[config]
            session.running_tasks += 1
        try:
            session.portal.call(work, session.executor)
        finally:
            with _worker_lock:
                session.running_tasks -= 1
    except DebateError as error:
        kind = next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
        result = TaskResult(events=tuple(log.events), error=(kind, str(error)), code=error.code, facts=error.facts)
        return result.model_dump_json()
    return TaskResult(
        events=tuple(log.events), local_servers=frozenset(session.executor.local_servers)
    ).model_dump_json()
