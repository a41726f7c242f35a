"""Run debates as background tasks of the server."""

import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Annotated, TypeVar

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup
from fastapi import Depends, HTTPException
from starlette.requests import HTTPConnection

from debate.app.jobs import Jobs
from debate.app.web.live import LiveState
from debate.core.events import Notice
from debate.core.plan import RunOptions
from debate.core.result import Answer
from debate.core.storage.history import History, HistoryEntry
from debate.documents.sources import read_uploads
from debate.engine import followup, lifecycle
from debate.engine.log import RunListener
from debate.engine.planning.disclosure import transcription_notice
from debate.engine.planning.estimate import DryRun, dry_run_in
from debate.engine.planning.planning import DebateOptions, make_plan
from debate.engine.session import Session, open_session
from debate.errors import InputError
from debate.records import Source

T = TypeVar("T")
_Work = Callable[[Session], Awaitable[object]]


class DebateEstimate(DryRun):
    notices: list[Notice]
    """Such as the parts of a document that are left out."""


class Runner:
    def __init__(self, session: Session, tasks: TaskGroup) -> None:
        self.session = session
        self._tasks = tasks
        self._jobs = Jobs[LiveState, None](tasks)
        self._slots_taken = 0
        self._planner = anyio.CapacityLimiter(1)

    def live(self, id: str) -> LiveState | None:
        """None unless this server runs the debate."""
        return job.listener if (job := self._jobs.get(id)) else None

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Count a job that calls models against `web.max_running`."""
        limit = self.session.settings.web.max_running
        if self._slots_taken >= limit:
            raise HTTPException(
                429, f"The server is at its limit of {limit} at once. Wait, stop a debate, or raise `web.max_running`."
            )
        self._slots_taken += 1
        try:
            yield
        finally:
            self._slots_taken -= 1

    def start_soon(self, work: Callable[[], Awaitable[None]]) -> None:
        """Run `work` in the background. An error in it is logged, and does not end the server."""

        async def guarded() -> None:
            try:
                await work()
            except Exception:
                logging.getLogger("uvicorn.error").exception("A request stopped on an unexpected error.")

        self._tasks.start_soon(guarded)

    async def run_planning(self, work: Callable[[], T]) -> T:
        """Planning reads files and may query the hub, so it runs in a thread: only one, as it fills the registry."""
        return await anyio.to_thread.run_sync(work, limiter=self._planner, abandon_on_cancel=True)

    async def start(
        self, topic: str, debate_options: DebateOptions, files: list[tuple[str, bytes]], budget: float | None
    ) -> str:
        id = History.new_id()

        async def work(session: Session) -> None:
            sources = await _read(files, session)
            plan = await self.run_planning(partial(make_plan, topic, debate_options, session, sources=sources))
            await lifecycle.begin(id, plan, session, fetch=False)

        await self._launch(id, self.session.run_options.model_copy(update={"budget_usd": budget}), work)
        return id

    async def estimate(
        self, topic: str, debate_options: DebateOptions, files: list[tuple[str, bytes]]
    ) -> DebateEstimate:
        with self.slot():
            async with open_session(self.session.run_options, heard := LiveState(), parent=self.session) as session:
                work = partial(dry_run_in, topic, debate_options, session, await _read(files, session))
                plan, expected = await self.run_planning(work)
        scans = filter(None, (transcription_notice(source, plan.language) for source in plan.sources))
        return DebateEstimate(**dict(expected), notices=[*heard.notes, *map(Notice.of, scans)])

    async def repeat(self, entry: HistoryEntry) -> str:
        run_options = self._stored_options(entry, None).model_copy(update={"use_cache": False})
        id, original = History.new_id(), self.session.history.debate(entry.id)
        await self._launch(id, run_options, partial(lifecycle.repeat, original, id))
        return id

    async def resume(self, entry: HistoryEntry, budget: float | None, replace: Sequence[str]) -> None:
        work = partial(lifecycle.resume_in, entry.id, replace=replace, fetch=False)
        await self._launch(entry.id, self._stored_options(entry, budget), work)

    async def extend(
        self,
        entry: HistoryEntry,
        rounds: int,
        note: str | None,
        files: list[tuple[str, bytes]],
        budget: float | None,
        *,
        web: bool,
    ) -> None:
        async def work(session: Session) -> None:
            sources = await _read(files, session, session.history.debate(entry.id).plan.sources)
            await lifecycle.extend_in(
                entry.id, session, rounds=rounds, note=note, sources=sources, web=web, fetch=False
            )

        await self._launch(entry.id, self._stored_options(entry, budget), work)

    async def ask(
        self, entry: HistoryEntry, question: str, seat: str | None, model: str | None, budget: float | None
    ) -> Answer:
        run_options = self._stored_options(entry, None)
        with self.slot():
            async with open_session(run_options, RunListener(), parent=self.session) as session:
                _, answer = await followup.ask_in(
                    entry.id, question, session, seat=seat, model=model, budget_usd=budget
                )
                return answer

    async def stop(self, entry: HistoryEntry) -> None:
        if job := self._jobs.get(entry.id):
            job.scope.cancel()
            await job.done.wait()
        elif entry.status == "running":
            raise InputError(f"Another process runs {entry.id}. Stop it there.", code="runs-elsewhere")

    def _stored_options(self, entry: HistoryEntry, budget: float | None) -> RunOptions:
        """The options of a debate that is not running."""
        if entry.kind == "evaluation" or entry.parent:
            raise InputError(f"The server runs no evaluations. Use: debate resume {entry.parent or entry.id}")
        if self._jobs.is_running(entry.id) or entry.status == "running":
            message = f"{entry.id} is already running. Wait for it, or stop it first."
            raise InputError(message, code="already-running", id=entry.id)
        run_options = self.session.history.run_options(entry.id)
        return run_options if budget is None else run_options.model_copy(update={"budget_usd": budget})

    async def _launch(self, id: str, run_options: RunOptions, work: _Work) -> None:
        """Returns once the debate is stored as running. Errors before that are raised here."""

        async def run(live: LiveState) -> None:
            try:
                with self.slot():
                    async with open_session(run_options, live, parent=self.session) as session:
                        await work(session)
            except Exception:
                if not live.launched.is_set():
                    raise
                logging.getLogger("uvicorn.error").exception("Debate %s stopped on an unexpected error.", id)
            finally:
                del self._jobs[id]
                live.launched.set()
                live.notify()

        job = self._jobs.start(id, LiveState(), run)
        await job.listener.launched.wait()
        if job.error:
            raise job.error


async def _read(files: list[tuple[str, bytes]], session: Session, earlier: Sequence[Source] = ()) -> tuple[Source, ...]:
    read = partial(read_uploads, files, notice=session.listener.notice, earlier=earlier, scans=True)
    sources = await anyio.to_thread.run_sync(read, abandon_on_cancel=True)
    files.clear()  # or their bytes would stay in memory for the whole debate
    return sources


async def _get_runner(connection: HTTPConnection) -> Runner:
    runner: Runner = connection.app.state.runner
    return runner


RunnerDep = Annotated[Runner, Depends(_get_runner)]
