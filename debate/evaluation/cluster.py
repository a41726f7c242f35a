"""Run rounds on the workers of a Dask cluster. Only the coordinator writes to the history."""

import json
import secrets
import tempfile
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from concurrent.futures import CancelledError
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import anyio
from anyio.from_thread import BlockingPortal, start_blocking_portal
from pydantic import Field

from debate import errors
from debate.core.events import Event, ModelCalled
from debate.core.files import bundled
from debate.core.plan import Plan, RunOptions
from debate.core.settings import Settings
from debate.core.state import Debate
from debate.engine.client import Budget
from debate.engine.context import gather
from debate.engine.log import RunListener
from debate.engine.session import Session
from debate.errors import BudgetError, DebateError, ErrorCode, InputError, ModelError, StoppedError
from debate.evaluation.batch import Emit, LocalExecutor
from debate.records import Call, Record, Usage

# What passes between the coordinator and a worker. No key, and no address to which one would be sent.


class WorkerConfig(Record):
    """The coordinator's settings, under which every worker must debate."""

    config: str
    """JSON, without `providers` and `endpoints`."""
    stances: tuple[dict[str, str], ...]
    """The user's own stance folders, the one that wins last: each file's bytes in hex, by its relative path."""
    use_cache: bool
    workers: int


class Task(Record):
    """Play `round` of a debate, or else have `scorer` read it."""

    id: str
    plan: Plan
    created: datetime
    events: tuple[Event, ...]
    round: int | None = None
    scorer: str | None = None
    allowance_usd: float | None = None


class TaskResult(Record):
    events: tuple[Event, ...] = ()
    error: tuple[str, str] | None = None
    """The name of a class in `debate.errors`, and the message."""
    code: ErrorCode | None = None
    facts: dict[str, str | float] = Field(default_factory=dict)
    lost: bool = False
    """Another worker had begun this task, and died with it."""

    @classmethod
    def failed(cls, error: DebateError, events: tuple[Event, ...] = ()) -> Self:
        kind = next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
        return cls(events=events, error=(kind.__name__, str(error)), code=error.code, facts=error.facts)

    def raise_error(self) -> None:
        if self.error:
            kind: type[DebateError] = getattr(errors, self.error[0], DebateError)
            error = kind(self.error[1])
            error.code, error.facts = self.code, self.facts
            raise error


# The functions that run on a worker. They take and return JSON, and keep nothing but their models.


def check_on_worker(worker_config: str, model: str) -> str:
    async def look_up(here: LocalExecutor) -> TaskResult:
        await here.check(model)
        return TaskResult()

    return _run(worker_config, look_up)


def run_on_worker(worker_config: str, task_json: str, ticket: str | None) -> str:
    """Dask silently runs a dead worker's task again. With a `ticket`, the second run only says that it is one."""
    if ticket:
        from distributed import Event as Flag

        begun = Flag(ticket)
        if begun.is_set():
            return TaskResult(lost=True).model_dump_json()
        begun.set()
    task = Task.model_validate_json(task_json)
    debate = Debate(task.id, task.plan, task.created)
    for event in task.events:
        debate.apply(event)
    new: list[Event] = []

    def emit(event: Event) -> None:
        new.append(event)
        debate.apply(event)

    async def work(here: LocalExecutor) -> TaskResult:
        try:
            if task.round:
                await here.play(debate, task.round, emit, Budget(task.allowance_usd))
            if task.scorer:
                await here.score(debate, task.scorer, emit, Budget(task.allowance_usd))
        except DebateError as error:
            return TaskResult.failed(error, tuple(new))
        return TaskResult(events=tuple(new))

    return _run(worker_config, work)


@dataclass
class _Post:
    """A workspace and the event loop that its limits and connections belong to."""

    portal: BlockingPortal
    here: LocalExecutor
    closing: ExitStack
    busy: int = 0


_posts: dict[str, _Post] = {}
_lock = threading.Lock()


def _run(worker_config: str, work: Callable[[LocalExecutor], Awaitable[TaskResult]]) -> str:
    try:
        post = _enter(worker_config)
        try:
            return post.portal.call(work, post.here).model_dump_json()
        finally:
            with _lock:
                post.busy -= 1
    except DebateError as error:
        return TaskResult.failed(error).model_dump_json()


def _enter(worker_config: str) -> _Post:
    with _lock:
        if worker_config not in _posts:
            # An earlier evaluation's models would stay in memory for as long as the worker lives.
            for idle in [key for key, post in _posts.items() if not post.busy]:
                _posts.pop(idle).closing.close()
            _posts[worker_config] = _open(WorkerConfig.model_validate_json(worker_config))
        _posts[worker_config].busy += 1
        return _posts[worker_config]


def _open(worker_config: WorkerConfig) -> _Post:
    with ExitStack() as closing:
        folder = Path(closing.enter_context(tempfile.TemporaryDirectory(prefix="debate-worker-")))
        portal = closing.enter_context(start_blocking_portal())
        session = portal.call(_session, worker_config, folder)
        closing.callback(portal.call, session.aclose)
        return _Post(portal, LocalExecutor(session), closing.pop_all())


def _session(worker_config: WorkerConfig, folder: Path) -> Session:
    config = folder / "config.yaml"
    config.write_text(worker_config.config, encoding="utf-8")
    layers = [folder / f"stances-{number}" for number in range(len(worker_config.stances))]
    for layer, files in zip(layers, worker_config.stances, strict=True):
        for name, content in files.items():
            (layer / name).parent.mkdir(parents=True, exist_ok=True)
            (layer / name).write_bytes(bytes.fromhex(content))
    run_options = RunOptions(folder=str(folder), config=str(config), use_cache=worker_config.use_cache)
    session = Session(run_options, RunListener(), share=worker_config.workers)
    # The worker's own profiles and stances would make a result depend on where it was computed.
    sent = Settings.model_validate(json.loads(worker_config.config) | {"providers": {}})
    session.settings = session.settings.model_copy(update={"profiles": sent.profiles})
    session.stance_folders = (bundled("stances"), *layers)
    return session


# Hand rounds to the workers, each with a part of the budget, and store what comes back.

_PATIENCE_SECONDS = 10
_PROMPT_TOKENS = 4000
_LEAST_ALLOWANCE_USD = 0.001


@asynccontextmanager
async def connected(address: str, session: Session, id: str) -> AsyncIterator["ClusterExecutor"]:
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
        yield ClusterExecutor(client, list(await client.nthreads()), session, id)
    finally:
        with anyio.move_on_after(_PATIENCE_SECONDS, shield=True):
            await client.close()


class ClusterExecutor:
    def __init__(self, client: Any, workers: list[str], session: Session, id: str) -> None:
        self._client = client
        self._workers = workers
        self._session = session
        self._id = id
        self._worker_config = _worker_config(session, len(workers)).model_dump_json()

    async def check(self, model: str) -> None:
        async def on(address: str) -> None:
            (await self._submit(check_on_worker, model, workers=[address], allow_other_workers=True)).raise_error()

        await gather([partial(on, address) for address in self._workers])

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
            returned = TaskResult(lost=True)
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

    async def _perform(self, task: Task) -> TaskResult:
        from distributed import Event as Flag

        ticket = f"debate-{secrets.token_hex(8)}" if task.allowance_usd else None
        returned = await self._submit(run_on_worker, task.model_dump_json(), ticket)
        if ticket:
            await Flag(ticket, client=self._client).clear()
        return returned

    async def _submit(self, function: Callable[..., str], *arguments: str | None, **placement: object) -> TaskResult:
        from distributed import KilledWorker

        try:
            future = self._client.submit(function, self._worker_config, *arguments, pure=False, **placement)
            return TaskResult.model_validate_json(await future)
        except KilledWorker:
            raise ModelError("Several workers died on the same task. See their logs; memory may be short.") from None
        except (CancelledError, OSError):
            raise StoppedError("The connection to the Dask scheduler was lost. Start the cluster again.") from None

    def _settle(self, budget: Budget, allowance: float | None, returned: TaskResult) -> None:
        if returned.lost and allowance:
            budget.settle(allowance, allowance)
            call = Call(model="cluster", usage=Usage(cost_usd=allowance), error="The task never came back.")
            self._session.history.append(self._id, ModelCalled(purpose="speech", call=call))
            self._session.listener.notice(
                "A task never came back. The most that it could cost is taken from the budget."
            )
        else:
            calls = [event.call for event in returned.events if isinstance(event, ModelCalled)]
            budget.settle(allowance, sum(call.usage.cost_usd or 0 for call in calls))

    def _usual_usd(self, models: Iterable[str]) -> float:
        """Enough for one call to each model at its longest. Calls are mostly far shorter, which leaves room."""
        settings, usd = self._session.settings, 0.0
        if self._session.run_options.budget_usd is not None:
            for model in models:
                cap = settings.profile(model).max_tokens + settings.capability(model).thinking_room
                usd += self._session.registry.price(model, _PROMPT_TOKENS, cap) or 0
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


def _worker_config(session: Session, workers: int) -> WorkerConfig:
    own = [folder for folder in session.stance_folders if folder != bundled("stances").resolve()]
    return WorkerConfig(
        config=session.settings.model_dump_json(exclude={"providers", "endpoints"}, exclude_unset=True),
        stances=tuple(
            {path.relative_to(folder).as_posix(): path.read_bytes().hex() for path in sorted(folder.rglob("*.yaml"))}
            for folder in own
        ),
        use_cache=session.run_options.use_cache,
        workers=workers,
    )
