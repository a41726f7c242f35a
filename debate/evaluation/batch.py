"""Do whatever an evaluation's debates still lack. Starting, resuming and scoring again are the same thing."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial

import anyio
import anyio.lowlevel

from debate.calls.budget import Budget
from debate.conduct.kit import together
from debate.errors import AccountError, BudgetError, DebateError, ModelError, UnknownModelError
from debate.evaluation.plan import Case
from debate.evaluation.progress import Progress
from debate.evaluation.scorers import is_classifier
from debate.evaluation.scoring import unread
from debate.evaluation.stored import Stored
from debate.evaluation.venue import Venue
from debate.events import Called, Changed, Event, Notice
from debate.log import Debate
from debate.plan import Plan, Setup


class Batch:
    """One process's work on one claimed evaluation. Only the debates in hand are in memory."""

    def __init__(self, stored: Stored, scorer: str, setup: Setup, progress: Progress, *, debating: bool) -> None:
        """Without `debating` it only scores, and the budget is for that alone."""
        self._stored = stored
        self._scorer = scorer
        self._setup = setup
        self._progress = progress
        self._debating = debating
        self._budget = Budget(setup.budget_usd, spent_usd=stored.written_off_usd if debating else 0)
        self._begun: set[int] = set()
        self._debated: set[int] = set()
        self._scored: set[int] = set()
        self._lost: dict[str, ModelError] = {}
        self._stop: DebateError | None = None
        for case, debate in stored.cases():
            if debate:
                self._survey(case, debate)

    @property
    def is_done(self) -> bool:
        return len(self._scored) == self._stored.plan.size

    async def run(self, venue: Venue, refused: dict[str, AccountError]) -> None:
        """`refused` is what `check` found. Raises whatever stopped the batch."""
        plan = self._stored.plan
        for model, error in refused.items():
            if model == self._scorer or model in plan.judges:
                raise error
            self._lose(model, error)
        if self._debating and len(self._debated) < plan.size:
            cases = (case for case in plan.cases() if case.number not in self._debated)
            self._progress.stage("Debating", len(self._debated), plan.size)
            await self._each(cases, partial(self._debate, venue))
        stop, self._stop = self._stop, None
        # A classifier costs nothing, so even a stopped batch gets its figures.
        if not stop or (is_classifier(self._scorer) and isinstance(stop, BudgetError | ModelError)):
            waiting = self._debated - self._scored
            if waiting:
                self._progress.stage("Scoring", len(self._scored), len(self._debated))
                await self._each((case for case in plan.cases() if case.number in waiting), partial(self._read, venue))
        if stop := stop or self._stop:
            raise stop

    def models(self) -> list[str]:
        """Those that the remaining work needs."""
        plan = self._stored.plan
        more = self._debating and len(self._debated) < plan.size
        return (
            [*plan.debaters, *plan.judges, self._scorer] if more else [self._scorer] * (self._debated != self._scored)
        )

    def _survey(self, case: Case, debate: Debate) -> None:
        self._begun.add(case.number)
        if self._debating:
            self._budget.spent_usd += sum(called.call.usage.cost_usd or 0 for called in debate.calls)
            self._progress.spent(debate.usage.cost_usd)
        if debate.status == "complete":
            self._debated.add(case.number)
            if not unread(debate, self._scorer):
                self._scored.add(case.number)

    async def _each(self, cases: Iterator[Case], work: Callable[[Case], Awaitable[bool]]) -> None:
        async def lane() -> None:
            while not self._stop and (case := next(cases, None)):
                try:
                    self._progress.advanced(failed=not await work(case))
                except DebateError as error:
                    self._stop = self._stop or error
                await anyio.lowlevel.checkpoint()  # cached answers never wait, and Ctrl-C must still get through

        async with anyio.create_task_group() as lanes:
            for _ in range(self._stored.plan.concurrency):
                lanes.start_soon(lane)

    async def _debate(self, venue: Venue, case: Case) -> bool:
        history, id = self._stored.history, case.id(self._stored.id)
        if case.number not in self._begun:
            history.create(id, "debate", case.plan.topic, case.plan, self._setup, parent=self._stored.id)
        debate = history.debate(id)
        emit = partial(self._emit, debate)
        emit(Changed(status="running"))
        if known := self._loss(case.plan):
            emit(Changed(status="failed", reason=str(known)))
            return False
        try:
            for round in range(1, case.plan.rounds + 1):
                if not all(debate.has_spoken(round, seat.agent) for seat in case.plan.seats):
                    await venue.play(debate, round, emit, self._budget)
        except ModelError as error:
            emit(Changed(status="failed", reason=str(error)))
            self._blame(error)
            return False
        except BudgetError:
            emit(Changed(status="interrupted"))
            raise
        emit(Changed(status="complete"))
        self._debated.add(case.number)
        # A classifier would fight the embedded model for the processor, so it waits until the debating is over.
        if not is_classifier(self._scorer):
            await self._read(venue, case, debate)
        return True

    async def _read(self, venue: Venue, case: Case, debate: Debate | None = None) -> bool:
        debate = debate or self._stored.history.debate(case.id(self._stored.id))
        await venue.score(debate, self._scorer, partial(self._emit, debate), self._budget)
        self._scored.add(case.number)  # failed readings wait for the next resume
        return True

    def _emit(self, debate: Debate, *events: Event) -> None:
        self._stored.history.append(debate.id, *events)
        for event in events:
            debate.apply(event)
            if isinstance(event, Called) and not event.call.cached:
                self._progress.spent(event.call.usage.cost_usd)
            elif isinstance(event, Notice):
                self._progress.notice(event.text)

    def _blame(self, error: ModelError) -> None:
        self._progress.notice(f"A debate failed. {error}")
        if isinstance(error, AccountError | UnknownModelError):
            self._lose(str(error.facts["model"]), error)

    def _lose(self, model: str, error: ModelError) -> None:
        """Ask `model` no more, and stop if no debate can do without it."""
        self._lost[model] = error
        if all(map(self._loss, self._stored.plan.plans)):
            self._stop = self._stop or error

    def _loss(self, plan: Plan) -> ModelError | None:
        return next((self._lost[seat.model] for seat in plan.seats if seat.model in self._lost), None)


async def check(models: list[str], venue: Venue) -> dict[str, AccountError]:
    """Look the models up and load the local ones, at no charge. Returns those whose key is refused."""
    refused = {}

    async def look_up(model: str) -> None:
        try:
            await venue.check(model)
        except AccountError as error:
            refused[model] = error

    await together([partial(look_up, model) for model in dict.fromkeys(models)])
    return refused
