"""Run and score the debates that an evaluation still lacks. Starting, resuming and rescoring all use `Batch`."""

from collections.abc import Awaitable, Callable, Container, Iterable
from functools import partial
from typing import Protocol

import anyio
import anyio.lowlevel

from debate.core.events import Event, ModelCalled, Notice, StatusChanged
from debate.core.plan import Plan, RunOptions
from debate.core.state import Debate
from debate.engine.client import Budget, gather
from debate.engine.log import EventLog, RunListener
from debate.engine.rounds import run_round
from debate.engine.session import Session
from debate.errors import AccountError, BudgetError, DebateError, ModelError, UnknownModelError
from debate.evaluation.plan import Case, Evaluation, StoredEvaluation
from debate.evaluation.planning import is_classifier
from debate.evaluation.scoring import score_debate, unscored_turns

Step = int | str
"""A unit of work on a debate: the number of a round to run, or the name of a scorer to apply."""


class EvaluationListener(RunListener):
    """The hooks through which an interface follows an evaluation."""

    def models_chosen(self, evaluation: Evaluation, scorer: str) -> None:
        """The models are about to be checked or downloaded."""

    def stored(self, id: str) -> None:
        """From here on the evaluation can be resumed."""

    def stage_started(self, name: str, done: int, total: int) -> None:
        """A pass over the debates begins."""

    def advanced(self, *, failed: bool) -> None:
        """One more debate has been through this pass."""

    def spent(self, usd: float | None) -> None:
        """More was paid. `usd` is None if the price is unknown."""

    def event(self, debate: Debate, event: Event) -> None:
        if isinstance(event, ModelCalled) and not event.call.cached:
            self.spent(event.call.usage.cost_usd)
        elif isinstance(event, Notice):
            self.notice(event.text)


class Executor(Protocol):
    local_servers: set[str]
    """The models that `check` found on a real Ollama or llama.cpp server."""

    """Runs steps, in this process or on a cluster."""

    async def check(self, model: str) -> None:
        """Raises `InputError` for a model that is unavailable, and `AccountError` for a key that is refused."""

    async def run(self, debate: Debate, step: Step, log: EventLog, budget: Budget) -> None: ...


class LocalExecutor:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.local_servers: set[str] = set()

    async def check(self, model: str) -> None:
        self._session.registry.require_key(model)
        await self._session.check_models([model])
        if (server := self._session.registry.server(model)) and server.is_known:
            self.local_servers.add(model)

    async def run(self, debate: Debate, step: Step, log: EventLog, budget: Budget) -> None:
        ctx = self._session.run_context(debate.plan.language, log.emit, budget, sources=debate.plan.sources)
        await (run_round(debate, step, ctx) if isinstance(step, int) else score_debate(debate, step, ctx))


class Batch:
    """One process's work on one claimed evaluation. Only the debates in progress are in memory.

    Without `debating` it only scores, and the budget covers the scoring alone.
    """

    def __init__(
        self, stored: StoredEvaluation, scorer: str, options: RunOptions, listener: EvaluationListener, debating: bool
    ) -> None:
        self._stored = stored
        self._scorer = scorer
        self._options = options
        self._listener = listener
        self._budget = Budget(options.budget_usd, spent_usd=stored.written_off_usd if debating else 0)
        self._created: set[int] = set()
        self._debated: set[int] = set()
        self._scored: set[int] = set()
        self._unavailable: dict[str, ModelError] = {}
        self._error: DebateError | None = None
        for case, debate in stored.cases():
            if not debate:
                continue
            self._created.add(case.number)
            if debating:
                self._budget.spent_usd += sum(called.call.usage.cost_usd or 0 for called in debate.calls)
                listener.spent(debate.usage.cost_usd)
            if debate.status == "complete":
                self._debated.add(case.number)
                if not unscored_turns(debate, scorer):
                    self._scored.add(case.number)
        self._debating = debating and len(self._debated) < stored.plan.size

    @property
    def is_done(self) -> bool:
        return len(self._scored) == self._stored.plan.size

    @property
    def models(self) -> list[str]:
        """The models that the work needs."""
        if self._debating:
            return [*self._stored.plan.debaters, *self._stored.plan.judges, self._scorer]
        return [self._scorer] if self._debated != self._scored else []

    async def run(self, executor: Executor, refused: dict[str, AccountError]) -> DebateError | None:
        """Returns the error that stopped the batch, if any. `refused` comes from `check_models`."""
        plan = self._stored.plan
        for model, refusal in refused.items():
            if model == self._scorer or model in plan.judges:
                return refusal
            self._mark_unavailable(model, refusal)
        if self._debating:
            self._listener.stage_started("Debating", len(self._debated), plan.size)
            await self._for_cases(set(range(1, plan.size + 1)) - self._debated, partial(self._debate, executor))
        error, self._error = self._error, None
        # A classifier costs nothing, so it scores even a stopped batch.
        can_score = not error or (is_classifier(self._scorer) and isinstance(error, BudgetError | ModelError))
        if can_score and (unscored := self._debated - self._scored):
            self._listener.stage_started("Scoring", len(self._scored), len(self._debated))
            await self._for_cases(unscored, partial(self._score, executor))
        return error or self._error

    async def _for_cases(self, numbers: Container[int], work: Callable[[Case], Awaitable[bool]]) -> None:
        cases = (case for case in self._stored.plan.cases() if case.number in numbers)

        async def worker() -> None:
            while not self._error and (case := next(cases, None)):
                try:
                    self._listener.advanced(failed=not await work(case))
                except DebateError as error:
                    self._error = self._error or error
                await anyio.lowlevel.checkpoint()  # cached replies never wait, and Ctrl-C must still get through

        async with anyio.create_task_group() as group:
            for _ in range(self._stored.plan.concurrency):
                group.start_soon(worker)

    async def _debate(self, executor: Executor, case: Case) -> bool:
        history, id = self._stored.history, case.id(self._stored.id)
        if case.number not in self._created:
            history.create(id, "debate", case.plan.topic, case.plan, self._options, parent=self._stored.id)
        debate = history.debate(id)
        log = EventLog(self._listener, debate, history)
        log.emit(StatusChanged(status="running"))
        if known := self._blocking_error(case.plan):
            log.emit(StatusChanged(status="failed", reason=str(known), code=known.code))
            return False
        try:
            for round in range(1, case.plan.rounds + 1):
                if not all(debate.has_spoken(round, seat.agent) for seat in case.plan.seats):
                    await executor.run(debate, round, log, self._budget)
        except ModelError as error:
            log.emit(StatusChanged(status="failed", reason=str(error), code=error.code))
            self._listener.notice(f"A debate failed. {error}")
            if isinstance(error, AccountError | UnknownModelError):
                self._mark_unavailable(str(error.facts["model"]), error)
            return False
        except BudgetError:
            log.emit(StatusChanged(status="interrupted"))
            raise
        log.emit(StatusChanged(status="complete"))
        self._debated.add(case.number)
        # A classifier would compete with the embedded model for the CPU, so it runs after all the debates.
        if not is_classifier(self._scorer):
            await self._score(executor, case, debate)
        return True

    async def _score(self, executor: Executor, case: Case, debate: Debate | None = None) -> bool:
        debate = debate or self._stored.history.debate(case.id(self._stored.id))
        await executor.run(debate, self._scorer, EventLog(self._listener, debate, self._stored.history), self._budget)
        self._scored.add(case.number)  # failed scores are retried by the next resume
        return True

    def _mark_unavailable(self, model: str, error: ModelError) -> None:
        """Stop calling `model`, and stop the batch if no debate can run any more."""
        self._unavailable[model] = error
        if all(map(self._blocking_error, self._stored.plan.plans)):
            self._error = self._error or error

    def _blocking_error(self, plan: Plan) -> ModelError | None:
        return next((self._unavailable[seat.model] for seat in plan.seats if seat.model in self._unavailable), None)


async def check_models(models: Iterable[str], executor: Executor) -> dict[str, AccountError]:
    """Look the models up and load the local ones, at no charge. Returns those whose key is refused."""
    refused = {}

    async def check(model: str) -> None:
        try:
            await executor.check(model)
        except AccountError as error:
            refused[model] = error

    await gather([partial(check, model) for model in dict.fromkeys(models)])
    return refused
