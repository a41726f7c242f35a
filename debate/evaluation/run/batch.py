"""Run and score the debates that an evaluation still lacks. Starting, resuming and rescoring all use `Batch`."""

from collections.abc import Awaitable, Callable, Container, Iterator
from functools import partial
from itertools import groupby

import anyio

from debate.core.events import Event, ModelCalled, Notice, StatusChanged
from debate.core.plan import Plan, RunOptions
from debate.core.state import Debate
from debate.engine.budget import Budget
from debate.engine.log import EventLog, RunListener
from debate.errors import AccountError, BudgetError, DebateError, ModelError, UnknownModelError
from debate.evaluation.plan import Case, EvaluationPlan, StoredEvaluation
from debate.evaluation.planning.roles import is_classifier
from debate.evaluation.retention.scoring import unscored_turns
from debate.evaluation.run.admission import Admission
from debate.evaluation.run.executor import ChoosingWinner, Executor, Scoring, missing_steps


class EvaluationListener(RunListener):
    """The hooks through which an interface follows an evaluation."""

    def models_chosen(self, evaluation: EvaluationPlan, scorer: str) -> None:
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


class Batch:
    """One process's work on one claimed evaluation. Only the debates in progress are in memory.

    Without `debating` it only scores. A budget in `options` is then for the scoring alone; else the stored one holds.
    """

    def __init__(
        self, stored: StoredEvaluation, scorer: str, options: RunOptions, listener: EvaluationListener, debating: bool
    ) -> None:
        self._stored = stored
        self._scorer = scorer
        self._options = options
        self._listener = listener
        has_own_budget = not debating and options.budget_usd is not None
        limit = options.budget_usd if debating or has_own_budget else stored.history.run_options(stored.id).budget_usd
        self._budget = Budget(limit, spent_usd=0 if has_own_budget else stored.written_off_usd)
        self._admission = Admission(self._budget)
        self._gives_verdicts = debating
        self._created: set[int] = set()
        self._debated: set[int] = set()
        self._scored: set[int] = set()
        self._unavailable: dict[str, ModelError] = {}
        self._error: DebateError | None = None
        for case, debate in stored.cases():
            if not debate:
                continue
            self._created.add(case.number)
            debate.count_lost_calls()  # under this process's claim, a killed debate reads as running
            if not has_own_budget:
                self._budget.spent_usd += debate.spent_usd
            if debating:
                listener.spent(debate.usage.cost_usd)
            if debate.status == "complete":
                self._debated.add(case.number)
                if not ((scorer and unscored_turns(debate, scorer)) or self._needs_verdict(debate)):
                    self._scored.add(case.number)
                    self._admission.record(case, debate.usage)
        self._debating = debating and len(self._debated) < stored.plan.size

    @property
    def is_done(self) -> bool:
        return len(self._scored) == self._stored.plan.size

    @property
    def models(self) -> list[str]:
        """The models that the work needs."""
        plan = self._stored.plan
        if self._debating:
            return plan.models_with(self._scorer)
        readers = [self._scorer, *(plan.moderators if self._gives_verdicts else ())]
        return readers if self._debated != self._scored else []

    async def run(self, executor: Executor, refused: dict[str, AccountError]) -> DebateError | None:
        """Returns the error that stopped the batch, if any. `refused` comes from `check_models`."""
        plan = self._stored.plan
        for model, refusal in refused.items():
            if model in (self._scorer, *plan.judges, *plan.moderators):
                return refusal
            self._mark_unavailable(model, refusal)
        # A classifier would compete with the embedded model for the CPU, so it runs after all the debates.
        is_last = is_classifier(self._scorer)
        if not is_last:
            await self._score_the_rest(executor)
        if self._debating and not self._error:
            self._listener.stage_started("Debating" if self._scorer else "Answering", len(self._debated), plan.size)
            await self._for_cases(set(range(1, plan.size + 1)) - self._debated, partial(self._debate, executor))
        error, self._error = self._error, None
        if is_last and (not error or isinstance(error, BudgetError | ModelError)):
            self._gives_verdicts &= not error  # the scores cost nothing, but a verdict would
            await self._score_the_rest(executor)
        return error or self._error

    async def _score_the_rest(self, executor: Executor) -> None:
        if unscored := self._debated - self._scored:
            self._listener.stage_started("Scoring", len(self._scored), len(self._debated))
            await self._for_cases(unscored, partial(self._score, executor))

    async def _for_cases(self, numbers: Container[int], work: Callable[[Case], Awaitable[bool]]) -> None:
        cases, choosing = self._with_new_topics(numbers), anyio.Lock()

        async def next_case() -> Case | None:
            async with choosing:
                case, new_topic = (None, []) if self._error else next(cases, (None, []))
                if case and case.number not in self._debated:
                    await self._admission.start(case, new_topic)
                    if self._error:  # it came while this case waited
                        self._admission.end(case)
                        return None
                return case

        async def worker() -> None:
            try:
                while case := await next_case():
                    try:
                        self._listener.advanced(failed=not await work(case))
                    finally:
                        self._admission.end(case)
            except DebateError as error:
                self._error = self._error or error

        async with anyio.create_task_group() as group:
            for _ in range(self._stored.plan.concurrency):
                group.start_soon(worker)

    def _with_new_topics(self, numbers: Container[int]) -> Iterator[tuple[Case, list[Case]]]:
        """Each of these cases. The first on a topic that has not begun comes with all the cases of that repeat."""
        for _, group in groupby(self._stored.plan.cases(), key=lambda case: (case.topic, case.plan.repeat)):
            cases = list(group)
            is_new = not any(case.number in self._created for case in cases)
            yield from (
                (case, cases if is_new and case is cases[0] else []) for case in cases if case.number in numbers
            )

    async def _debate(self, executor: Executor, case: Case) -> bool:
        history, id = self._stored.history, case.id(self._stored.id)
        if case.number not in self._created:
            history.create(id, "debate", case.plan.topic, case.plan, self._options, parent=self._stored.id)
        debate = self._stored.debate(case)
        log = EventLog(self._listener, debate, history)
        log.emit(StatusChanged(status="running"))
        if known := self._blocking_error(case.plan):
            log.emit(StatusChanged(status="failed", reason=str(known), code=known.code))
            return False
        try:
            for step in missing_steps(case, debate):
                await executor.run(debate, step, log, self._budget)
        except ModelError as error:
            log.emit(StatusChanged(status="failed", reason=str(error), code=error.code))
            self._listener.notice(f"{'A debate' if case.protocol == 'debate' else 'An answer'} failed. {error}")
            if isinstance(error, AccountError | UnknownModelError):
                self._mark_unavailable(str(error.facts["model"]), error)
            return False
        except BudgetError:
            log.emit(StatusChanged(status="interrupted"))
            raise
        log.emit(StatusChanged(status="complete"))
        self._debated.add(case.number)
        if is_classifier(self._scorer):
            await self._choose_winner(executor, debate)
        else:
            await self._score(executor, case, debate)
        self._admission.record(case, debate.usage)
        return True

    async def _score(self, executor: Executor, case: Case, debate: Debate | None = None) -> bool:
        debate = debate or self._stored.debate(case)
        log = EventLog(self._listener, debate, self._stored.history)
        if self._scorer:
            await executor.run(debate, Scoring(scorer=self._scorer), log, self._budget)
        await self._choose_winner(executor, debate)
        self._scored.add(case.number)  # failed scores and verdicts are retried by the next resume
        return True

    async def _choose_winner(self, executor: Executor, debate: Debate) -> None:
        if self._needs_verdict(debate):
            log = EventLog(self._listener, debate, self._stored.history)
            try:
                await executor.run(debate, ChoosingWinner(moderators=self._stored.plan.moderators), log, self._budget)
            except ModelError as error:
                self._listener.notice(f"A verdict failed. {error}")

    def _needs_verdict(self, debate: Debate) -> bool:
        is_decided = debate.verdict and debate.verdict.winner
        return self._gives_verdicts and self._stored.plan.has_verdict(debate.plan) and not is_decided

    def _mark_unavailable(self, model: str, error: ModelError) -> None:
        """Stop calling `model`, and stop the batch if no debate can run any more."""
        self._unavailable[model] = error
        if all(map(self._blocking_error, self._stored.plan.plans)):
            self._error = self._error or error

    def _blocking_error(self, plan: Plan) -> ModelError | None:
        needed = (*(seat.model for seat in plan.seats), *plan.moderators)
        return next((self._unavailable[model] for model in needed if model in self._unavailable), None)
