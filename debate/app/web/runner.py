"""Run debates as background tasks of the server, and stream their events to clients."""

import logging
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, TypeVar

import anyio
import anyio.lowlevel
import anyio.to_thread
from anyio.abc import TaskGroup
from fastapi import Depends, HTTPException
from starlette.requests import HTTPConnection

from debate.app.web.guard import public, without_paths
from debate.core.events import Event, Extended, Problem, Turn
from debate.core.history import History, HistoryEntry
from debate.core.plan import Plan, RunOptions
from debate.core.state import Debate
from debate.engine import lifecycle
from debate.engine.log import RunListener
from debate.engine.planning import DebateOptions
from debate.engine.prompts import claim_of
from debate.engine.session import Session, open_session
from debate.errors import InputError
from debate.inputs.sources import read_uploads
from debate.models import download

T = TypeVar("T")
Message = dict[str, Any]
_Job = Callable[[Session], Awaitable[object]]

_PAGE_SIZE = 100
_POLL_SECONDS = 0.15  # for debates of another process, which cannot signal changes
_REPLAYED_NOTES = 5
_BURST = 4  # sending never yields, so a disconnect would go unnoticed; asyncio warns after five writes


class LiveState(RunListener):
    """The parts of a running debate that are not in its log: drafts, notices and the turn that it waits for.

    It is state and not a queue, so a late client catches up and a slow one costs no memory.
    """

    previews = True
    has_human = True

    def __init__(self) -> None:
        self.drafts: dict[str, _Draft] = {}
        self.pending: _PendingTurn | None = None
        self.notes: list[str] = []
        self.launched = anyio.Event()
        """Set once the debate is stored as running, or has failed to start."""
        self.changed = anyio.Event()
        """Set, and replaced, whenever there is something new here or in the store."""
        self._debate: Debate | None = None

    def notify(self) -> None:
        changed, self.changed = self.changed, anyio.Event()
        changed.set()

    def planned(self, plan: Plan) -> None:
        for model in dict.fromkeys(plan.models):
            if model.startswith("local:") and not download.is_downloaded(model.removeprefix("local:")):
                self.notice(f"{model} is downloaded first, which can take several minutes.")

    def event(self, debate: Debate, event: Event) -> None:
        self._debate = debate
        if isinstance(event, Turn):
            self.drafts.pop(event.agent, None)
        self.launched.set()
        self.notify()

    def started(self, agent: str, round: int, *, problems: tuple[Problem, ...] = ()) -> None:
        self.drafts[agent] = _Draft(round, tuple(problem.kind for problem in problems))
        self.notify()

    def preview(self, agent: str, text: str) -> None:
        if draft := self.drafts.get(agent):
            draft.text += text
            self.notify()

    def retrying(self, agent: str | None, message: str) -> None:
        if agent and (draft := self.drafts.get(agent)):
            self.drafts[agent] = _Draft(draft.round, draft.problems)
        self.notice(message)

    def notice(self, text: str) -> None:
        self.notes.append(without_paths(text))
        self.notify()

    async def ask_human(self, agent: str, round: int) -> str:
        assert self._debate and self._debate.motion
        seat = self._debate.plan.seat(agent)
        self.pending = pending = _PendingTurn(agent, round, claim_of(seat, self._debate.motion) if seat.camp else None)
        self.notify()
        try:
            await pending.submitted.wait()
        finally:
            self.pending = None
        return pending.text

    def submit(self, agent: str, round: int, text: str) -> bool:
        """Returns whether it was that person's turn. If two tabs answer, only the first counts."""
        pending = self.pending
        if not pending or (pending.agent, pending.round) != (agent, round):
            return False
        self.pending, pending.text = None, text
        pending.submitted.set()
        return True


@dataclass
class _Run:
    live: LiveState = field(default_factory=LiveState)
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    ended: anyio.Event = field(default_factory=anyio.Event)
    error: Exception | None = None
    """Why it did not start."""


class Runner:
    def __init__(self, session: Session, tasks: TaskGroup) -> None:
        self.session = session
        self._tasks = tasks
        self._runs: dict[str, _Run] = {}
        self._jobs = 0
        self._planner = anyio.CapacityLimiter(1)

    def live(self, id: str) -> LiveState | None:
        """None unless this server runs the debate."""
        return run.live if (run := self._runs.get(id)) else None

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Count a job that calls models against `web.max_running`."""
        limit = self.session.settings.web.max_running
        if self._jobs >= limit:
            raise HTTPException(
                429, f"The server is at its limit of {limit} at once. Wait, stop a debate, or raise `web.max_running`."
            )
        self._jobs += 1
        try:
            yield
        finally:
            self._jobs -= 1

    async def run_planning(self, work: Callable[[], T]) -> T:
        """Planning reads files and may query the hub, so it runs in a thread: only one, as it fills the registry."""
        return await anyio.to_thread.run_sync(work, limiter=self._planner, abandon_on_cancel=True)

    async def start(
        self, topic: str, debate_options: DebateOptions, files: list[tuple[str, bytes]], budget: float | None
    ) -> str:
        id = History.new_id()

        async def work(session: Session) -> None:
            read = partial(read_uploads, files, notice=session.listener.notice)
            sources = await anyio.to_thread.run_sync(read, abandon_on_cancel=True)
            files.clear()  # or their bytes would stay in memory for the whole debate
            plan = await self.run_planning(partial(lifecycle.prepare, topic, debate_options, session, sources=sources))
            await lifecycle.begin(id, plan, session, fetch=False)

        await self._launch(id, self.session.run_options.model_copy(update={"budget_usd": budget}), work)
        return id

    async def resume(self, entry: HistoryEntry, budget: float | None) -> None:
        if entry.kind == "evaluation" or entry.parent:
            raise InputError(f"The server runs no evaluations. Use: debate resume {entry.parent or entry.id}")
        if entry.id in self._runs or entry.status == "running":
            raise HTTPException(409, f"{entry.id} is already running. Wait for it, or stop it first.")
        run_options = self.session.history.run_options(entry.id)
        run_options = run_options if budget is None else run_options.model_copy(update={"budget_usd": budget})
        await self._launch(entry.id, run_options, partial(lifecycle.resume_in, entry.id, fetch=False))

    async def stop(self, entry: HistoryEntry) -> None:
        if run := self._runs.get(entry.id):
            run.scope.cancel()
            await run.ended.wait()
        elif entry.status == "running":
            raise HTTPException(409, f"Another process runs {entry.id}. Stop it there.")

    async def _launch(self, id: str, run_options: RunOptions, work: _Job) -> None:
        """Returns once the debate is stored as running. Errors before that are raised here."""
        self._runs[id] = run = _Run()
        self._tasks.start_soon(self._run, id, run, run_options, work)
        await run.live.launched.wait()
        if run.error:
            raise run.error

    async def _run(self, id: str, run: _Run, run_options: RunOptions, work: _Job) -> None:
        try:
            with run.scope, self.slot():
                async with open_session(run_options, run.live, parent=self.session) as session:
                    await work(session)
        except Exception as error:  # one debate must not end the others
            if run.live.launched.is_set():
                logging.getLogger("uvicorn.error").exception("Debate %s stopped on an unexpected error.", id)
            else:
                run.error = error
        finally:
            del self._runs[id]
            run.live.launched.set()
            run.live.notify()
            run.ended.set()


async def _get_runner(connection: HTTPConnection) -> Runner:
    runner: Runner = connection.app.state.runner
    return runner


RunnerDep = Annotated[Runner, Depends(_get_runner)]


async def stream_events(id: str, after: int, runner: Runner) -> AsyncGenerator[Message]:
    """One client's messages: stored events after `after`, and live changes. Ends when the debate has stopped."""
    history, cursor = runner.session.history, None
    yield _plan_message(id, history)
    while True:
        # These reads have no `await` between them, so drafts and events agree. The status is read first: a debate
        # that has stopped by then has no further events.
        live = runner.live(id)
        changed = live.changed if live else None
        stopped = not live and history.find(id).status != "running"
        events = history.events(id, after=after, limit=_PAGE_SIZE)
        messages = [_event_message(seq, event) for seq, event in enumerate(events, after + 1)]
        after += len(events)
        if live and len(events) < _PAGE_SIZE:
            cursor = cursor if cursor and cursor.live is live else _LiveCursor(live)
            messages += cursor.updates()
        for count, message in enumerate(messages, 1):
            yield message
            if count % _BURST == 0:
                await anyio.lowlevel.checkpoint()
        if len(events) == _PAGE_SIZE:
            continue
        if changed:
            await changed.wait()
        elif not stopped:
            await anyio.sleep(_POLL_SECONDS)
        elif (status := history.find(id).status) != "running" and not history.events(id, after=after, limit=1):
            yield {"type": "end", "status": status}
            return


@dataclass(eq=False)
class _Draft:
    round: int
    problems: tuple[str, ...]
    text: str = ""


@dataclass(eq=False)
class _PendingTurn:
    """A person's turn to speak."""

    agent: str
    round: int
    claim: str | None
    text: str = ""
    submitted: anyio.Event = field(default_factory=anyio.Event)


class _LiveCursor:
    """How much of the live state has been sent to one client."""

    def __init__(self, live: LiveState) -> None:
        self.live = live
        self._drafts: dict[str, tuple[_Draft, int]] = {}
        self._pending: _PendingTurn | None = None
        self._notes = max(0, len(live.notes) - _REPLAYED_NOTES)

    def updates(self) -> Iterator[Message]:
        live = self.live
        for text in live.notes[self._notes :]:
            yield {"type": "note", "text": text}
        self._notes = len(live.notes)
        for agent, draft in live.drafts.items():
            known, sent = self._drafts.get(agent, (None, 0))
            if known is not draft:
                sent = 0
                yield {"type": "draft", "agent": agent, "round": draft.round, "problems": draft.problems}
            if text := draft.text[sent:]:
                yield {"type": "preview", "agent": agent, "text": text}
            self._drafts[agent] = draft, len(draft.text)
        if (pending := live.pending) and pending is not self._pending:
            self._pending = pending
            yield {"type": "waiting", "agent": pending.agent, "round": pending.round, "claim": pending.claim}


def _event_message(seq: int, event: Event) -> Message:
    text = {"text": event.text} if isinstance(event, Turn) else {}
    if isinstance(event, Extended):  # the plan message names the documents
        event = event.model_copy(update={"sources": ()})
    return {"seq": seq, **public(event).model_dump(mode="json"), **text}


def _plan_message(id: str, history: History) -> Message:
    stored = history.debate(id).plan
    plan = public(stored.model_copy(update={"sources": ()}))
    return {
        "type": "plan",
        "id": id,
        "topic": plan.topic,
        "language": plan.language,
        "format": plan.format,
        "rounds": [phase.model_dump(include={"label", "in_turn", "expects"}) for phase in plan.phases],
        "seats": [
            {
                "agent": seat.agent,
                "label": seat.label,
                "stance": seat.option or seat.stance.name,
                "camp": seat.camp,
                "model": seat.model,
            }
            for seat in plan.seats
        ],
        "moderators": plan.moderators,
        "judge": plan.judge,
        "sources": [source.name for source in stored.sources],
        "budget": history.run_options(id).budget_usd,
    }
