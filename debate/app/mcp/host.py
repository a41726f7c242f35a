"""Run the work that tool calls request: within the budget, and in the background if calls may not last."""

from collections.abc import Awaitable, Callable
from functools import partial

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from debate.app.jobs import Jobs
from debate.app.mcp.progress import ProgressReporter, SendProgress
from debate.app.mcp.results import DebateResult, error_message, find_debate, outcome_of, running_outcome
from debate.core.plan import HUMAN, RunOptions
from debate.core.state import Debate
from debate.core.storage.history import History
from debate.engine import followup, lifecycle
from debate.engine.log import RunListener
from debate.engine.planning.planning import DebateOptions, make_plan
from debate.engine.planning.selection import require_permitted
from debate.engine.session import Session, open_session
from debate.errors import BudgetError, InputError, StoppedError

_Work = Callable[[RunListener], Awaitable[DebateResult]]
_POLL_SECONDS = 0.5


class Host:
    """With `wait_seconds`, work runs in `tasks`, and a call returns after that long at the latest."""

    def __init__(self, session: Session, limit_usd: float, tasks: TaskGroup, wait_seconds: float | None) -> None:
        self._session = session
        self._limit_usd = limit_usd
        self._wait_seconds = wait_seconds
        self._jobs = Jobs[ProgressReporter, DebateResult](tasks)

    async def start(
        self, topic: str, debate_options: DebateOptions, budget_usd: float | None, send: SendProgress
    ) -> DebateResult:
        models = [seat.partition("=")[2].strip() for seat in debate_options.seats]
        if HUMAN in models:
            raise InputError("A call cannot seat `human`. Seat a model; the user can take a seat with `debate run`.")
        require_permitted(models, self._session.settings)
        id = History.new_id()
        run_options = self._session.run_options.model_copy(update={"budget_usd": self._budget(budget_usd)})

        async def begin(session: Session) -> Debate:
            # Choosing the embedded model may query the hub, which must not block the other calls.
            prepare = partial(make_plan, topic, debate_options, session)
            return await lifecycle.begin(id, await anyio.to_thread.run_sync(prepare, abandon_on_cancel=True), session)

        return await self._run(id, partial(self._debate, run_options, begin), send)

    async def resume(self, id: str, budget_usd: float | None, send: SendProgress) -> DebateResult:
        if self._jobs.is_running(id):
            return await self.wait(id, send)
        id, run_options = self._stored(id, budget_usd)
        return await self._run(id, partial(self._debate, run_options, partial(lifecycle.resume_in, id)), send)

    async def extend(
        self, id: str, rounds: int, note: str | None, budget_usd: float | None, send: SendProgress, *, web: bool
    ) -> DebateResult:
        id, run_options = self._stored(id, budget_usd)
        extend = partial(lifecycle.extend_in, id, rounds=rounds, note=note, web=web)
        return await self._run(id, partial(self._debate, run_options, extend), send)

    async def ask(
        self, id: str, question: str, seat: str | None, budget_usd: float | None, send: SendProgress
    ) -> DebateResult:
        id, run_options = self._stored(id, budget_usd)
        budget, spent = run_options.budget_usd or 0, find_debate(id).spent_usd

        async def work(listener: RunListener) -> DebateResult:
            async with open_session(run_options, listener, parent=self._session) as session:
                if budget_usd is not None:
                    session.history.set_run_options(id, run_options)
                try:
                    debate, _ = await followup.ask_in(
                        id, question, session, seat=seat, budget_usd=max(0, budget - spent)
                    )
                except BudgetError:
                    raise InputError(
                        f"The answer could pass this debate's budget of ${budget:g}, of which ${spent:.4f} is spent. "
                        f"`budget_usd` can be at most the user's limit of ${self._limit_usd:g}."
                    ) from None
            return outcome_of(debate, answered=True)

        return await self._run(id, work, send)

    async def wait(self, id: str, send: SendProgress) -> DebateResult:
        """Wait for work that an earlier call left running, or for a debate that another call or process runs."""
        id = id if id in self._jobs else find_debate(id).id
        job = self._jobs.get(id)

        async def until_done() -> None:
            with anyio.move_on_after(self._wait_seconds):
                if job:
                    await job.done.wait()
                while not job and self._session.history.find(id).status == "running":  # noqa: ASYNC110
                    await anyio.sleep(_POLL_SECONDS)

        await (job.listener if job else ProgressReporter()).during(until_done, send)
        if job is None:
            debate = find_debate(id)
            budget = self._session.history.run_options(id).budget_usd or 0
            return (
                running_outcome(id)
                if debate.status == "running"
                else outcome_of(self._require_complete(debate, budget))
            )
        if job.done.is_set() and self._jobs.get(id) is job:
            del self._jobs[id]
        if job.error:
            raise job.error
        return job.result or running_outcome(id)

    async def _run(self, id: str, work: _Work, send: SendProgress) -> DebateResult:
        progress = ProgressReporter()
        if self._wait_seconds is None:
            return await progress.during(partial(work, progress), send)
        if self._jobs.is_running(id):
            raise InputError(f"Debate {id} is still running. Call wait_debate first.")
        self._jobs.start(id, progress, work)
        return await self.wait(id, send)

    async def _debate(
        self, run_options: RunOptions, run: Callable[[Session], Awaitable[Debate]], listener: RunListener
    ) -> DebateResult:
        async with open_session(run_options, listener, parent=self._session) as session:
            debate = await run(session)
        return outcome_of(self._require_complete(debate, run_options.budget_usd))

    def _stored(self, id: str, budget_usd: float | None) -> tuple[str, RunOptions]:
        """The full id, and the debate's own options with a budget that is within the limit."""
        folder = self._session.run_options.folder
        id, stored = lifecycle.stored_run_options(find_debate(id).id, RunOptions(folder=folder))
        return id, stored.model_copy(update={"budget_usd": self._budget(budget_usd, stored.budget_usd)})

    def _budget(self, requested: float | None, stored: float | None = None) -> float:
        if requested is None:
            return self._limit_usd if stored is None else min(stored, self._limit_usd)
        if requested > self._limit_usd:
            raise InputError(
                f"`budget_usd` is {requested:g}, and the user's limit is ${self._limit_usd:g} for each debate. "
                "Give less, or leave it out. Only the user can raise the limit, with `debate mcp --budget USD`."
            )
        return requested

    def _require_complete(self, debate: Debate, budget_usd: float | None) -> Debate:
        if debate.status == "complete":
            return debate
        reason = f"The next call could pass its budget of ${budget_usd:g}."
        if debate.error_code != "budget-reached":
            reason = debate.reason or ""
            if debate.error_code == "open-question":
                reason = error_message(InputError(code="open-question", topic=debate.plan.topic))
            fix = "Once the cause is fixed, resume_debate continues it."
        elif budget_usd == self._limit_usd:
            fix = f"That is the user's limit. Only they can go past it, with: debate resume {debate.id} --budget USD"
        else:
            fix = f"To continue, call resume_debate with a higher `budget_usd`, of at most {self._limit_usd:g}."
        raise StoppedError(f"Debate {debate.id} stopped, and get_report shows what it has. {reason} {fix}", debate.id)
