"""Run debates as background tasks of the server, and stream their events to listeners."""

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
from debate.core.events import Event, Problem, Turn
from debate.core.history import History, HistoryEntry
from debate.core.plan import Plan
from debate.core.state import Debate
from debate.engine import lifecycle
from debate.engine.log import RunListener
from debate.engine.planning import DebateOptions
from debate.engine.prompts import claim_of
from debate.engine.session import Session, models_of
from debate.errors import InputError
from debate.inputs.documents import read_uploads
from debate.models import download

# What is true of a running debate and in no log: its drafts, and whom it waits for.
#
# It is kept as state, not as a queue. So a late listener catches up, and a slow one costs no memory.


@dataclass(eq=False)
class Draft:
    round: int
    problems: tuple[str, ...]
    text: str = ""


@dataclass(eq=False)
class PendingTurn:
    """A person's turn to speak."""

    agent: str
    round: int
    claim: str | None
    said: str = ""
    spoken: anyio.Event = field(default_factory=anyio.Event)


class LiveState(RunListener):
    previews = True
    has_human = True

    def __init__(self) -> None:
        self.drafts: dict[str, Draft] = {}
        self.floor: PendingTurn | None = None
        self.notes: list[str] = []
        self.begun = anyio.Event()
        """Set once the debate is stored as running, or has ended without."""
        self.changed = anyio.Event()
        """Set, and replaced, whenever there is something new here or in the store."""
        self._debate: Debate | None = None

    def wake(self) -> None:
        changed, self.changed = self.changed, anyio.Event()
        changed.set()

    def planned(self, plan: Plan) -> None:
        for model in dict.fromkeys(models_of(plan)):
            if model.startswith("local:") and not download.is_downloaded(model.removeprefix("local:")):
                self.notice(f"{model} is downloaded first, which can take several minutes.")

    def event(self, debate: Debate, event: Event) -> None:
        self._debate = debate
        if isinstance(event, Turn):
            self.drafts.pop(event.agent, None)
        self.begun.set()
        self.wake()

    def started(self, agent: str, round: int, *, problems: tuple[Problem, ...] = ()) -> None:
        self.drafts[agent] = Draft(round, tuple(problem.kind for problem in problems))
        self.wake()

    def preview(self, agent: str, text: str) -> None:
        if draft := self.drafts.get(agent):
            draft.text += text
            self.wake()

    def retrying(self, agent: str | None, message: str) -> None:
        if agent and (draft := self.drafts.get(agent)):
            self.drafts[agent] = Draft(draft.round, draft.problems)
        self.notice(message)

    def notice(self, text: str) -> None:
        self.notes.append(without_paths(text))
        self.wake()

    async def ask_human(self, agent: str, round: int) -> str:
        assert self._debate and self._debate.motion
        seat = self._debate.plan.seat(agent)
        self.floor = floor = PendingTurn(agent, round, claim_of(seat, self._debate.motion) if seat.camp else None)
        self.wake()
        try:
            await floor.spoken.wait()
        finally:
            self.floor = None
        return floor.said

    def say(self, agent: str, round: int, text: str) -> bool:
        """Whether it was that person's turn. Of two tabs that answer, only the first is heard."""
        floor = self.floor
        if not floor or (floor.agent, floor.round) != (agent, round):
            return False
        self.floor, floor.said = None, text
        floor.spoken.set()
        return True


# Run debates as tasks of the server, which outlive the requests that start them.

T = TypeVar("T")


@dataclass
class _Run:
    live: LiveState = field(default_factory=LiveState)
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    ended: anyio.Event = field(default_factory=anyio.Event)
    refused: Exception | None = None
    """Why it did not begin."""


class Runner:
    def __init__(self, session: Session, tasks: TaskGroup) -> None:
        self.session = session
        self._tasks = tasks
        self._runs: dict[str, _Run] = {}
        self._places = 0
        self._planner = anyio.CapacityLimiter(1)

    def live(self, id: str) -> LiveState | None:
        """None unless this server runs the debate."""
        return run.live if (run := self._runs.get(id)) else None

    @contextmanager
    def place(self) -> Iterator[None]:
        """One of the places for work that calls models."""
        most = self.session.settings.web.max_running
        if self._places >= most:
            raise HTTPException(
                429, f"The server is at its limit of {most} at once. Wait, stop a debate, or raise `web.max_running`."
            )
        self._places += 1
        try:
            yield
        finally:
            self._places -= 1

    async def planned(self, work: Callable[[], T]) -> T:
        """Planning reads files and may ask the hub, so it is done in a thread; one, as it fills the shared pool."""
        return await anyio.to_thread.run_sync(work, limiter=self._planner, abandon_on_cancel=True)

    async def start(
        self, topic: str, debate_options: DebateOptions, files: list[tuple[str, bytes]], budget: float | None
    ) -> str:
        id = History.new_id()

        async def work(live: LiveState) -> None:
            session = self.session.beside(self.session.run_options.model_copy(update={"budget_usd": budget}), live)
            sources = await anyio.to_thread.run_sync(
                partial(read_uploads, files, notice=live.notice), abandon_on_cancel=True
            )
            files.clear()  # or their bytes would stay in memory for the whole debate
            plan = await self.planned(partial(lifecycle.prepare, topic, debate_options, session, sources=sources))
            await lifecycle.begin(id, plan, session, fetch=False)

        await self._launch(id, work)
        return id

    async def resume(self, entry: HistoryEntry, budget: float | None) -> None:
        if entry.kind == "evaluation" or entry.parent:
            raise InputError(f"The server runs no evaluations. Use: debate resume {entry.parent or entry.id}")
        if entry.id in self._runs or entry.status == "running":
            raise HTTPException(409, f"{entry.id} is already running. Wait for it, or stop it first.")
        run_options = self.session.history.run_options(entry.id)
        run_options = run_options if budget is None else run_options.model_copy(update={"budget_usd": budget})
        await self._launch(
            entry.id, lambda live: lifecycle.resume_in(entry.id, self.session.beside(run_options, live), fetch=False)
        )

    async def stop(self, entry: HistoryEntry) -> None:
        if run := self._runs.get(entry.id):
            run.scope.cancel()
            await run.ended.wait()
        elif entry.status == "running":
            raise HTTPException(409, f"Another process runs {entry.id}. Stop it there.")

    async def _launch(self, id: str, work: Callable[[LiveState], Awaitable[object]]) -> None:
        """Returns once the debate is stored as running. What goes wrong before that is raised here."""
        self._runs[id] = run = _Run()
        self._tasks.start_soon(self._hold, id, run, work)
        await run.live.begun.wait()
        if run.refused:
            raise run.refused

    async def _hold(self, id: str, run: _Run, work: Callable[[LiveState], Awaitable[object]]) -> None:
        try:
            with run.scope, self.place():
                await work(run.live)
        except Exception as error:  # one debate must not end the others
            if run.live.begun.is_set():
                logging.getLogger("uvicorn.error").exception("Debate %s stopped on an unexpected error.", id)
            else:
                run.refused = error
        finally:
            del self._runs[id]
            run.live.begun.set()
            run.live.wake()
            run.ended.set()


async def _runner(connection: HTTPConnection) -> Runner:
    runner: Runner = connection.app.state.runner
    return runner


TheRunner = Annotated[Runner, Depends(_runner)]
"""How a route asks for the server's runner."""


# One listener's messages: stored events from its own cursor, and what is new in the live state.

Message = dict[str, Any]

_PAGE = 100
_POLL_SECONDS = 0.15  # another process cannot wake a listener
_OLD_NOTES = 5
_BURST = 4  # sending never pauses, so it would not notice a listener that has left; asyncio warns after five


async def stream_events(id: str, after: int, runner: Runner) -> AsyncGenerator[Message]:
    """Ends when the debate has stopped, and all of it is told."""
    history, seen = runner.session.history, None
    yield _plan(id, history)
    while True:
        # All of this is read with no pause, so that drafts and events agree. The status comes first: a debate
        # that has stopped by then has no events to come.
        live = runner.live(id)
        changed = live.changed if live else None
        stopped = not live and history.find(id).status != "running"
        events = history.events(id, after=after, limit=_PAGE)
        messages = [_stored(seq, event) for seq, event in enumerate(events, after + 1)]
        after += len(events)
        if live and len(events) < _PAGE:
            seen = seen if seen and seen.live is live else _Seen(live)
            messages += seen.news()
        for count, message in enumerate(messages, 1):
            yield message
            if count % _BURST == 0:
                await anyio.lowlevel.checkpoint()
        if len(events) == _PAGE:
            continue
        if changed:
            await changed.wait()
        elif not stopped:
            await anyio.sleep(_POLL_SECONDS)
        elif (status := history.find(id).status) != "running" and not history.events(id, after=after, limit=1):
            yield {"type": "end", "status": status}
            return


class _Seen:
    """How much of the live state one listener has been told."""

    def __init__(self, live: LiveState) -> None:
        self.live = live
        self._drafts: dict[str, tuple[Draft, int]] = {}
        self._floor: PendingTurn | None = None
        self._notes = max(0, len(live.notes) - _OLD_NOTES)

    def news(self) -> Iterator[Message]:
        live = self.live
        for text in live.notes[self._notes :]:
            yield {"type": "note", "text": text}
        self._notes = len(live.notes)
        for agent, draft in live.drafts.items():
            known, told = self._drafts.get(agent, (None, 0))
            if known is not draft:
                told = 0
                yield {"type": "draft", "agent": agent, "round": draft.round, "problems": draft.problems}
            if text := draft.text[told:]:
                yield {"type": "preview", "agent": agent, "text": text}
            self._drafts[agent] = draft, len(draft.text)
        if (floor := live.floor) and floor is not self._floor:
            self._floor = floor
            yield {"type": "waiting", "agent": floor.agent, "round": floor.round, "claim": floor.claim}


def _stored(seq: int, event: Event) -> Message:
    text = {"text": event.text} if isinstance(event, Turn) else {}
    return {"seq": seq, **public(event).model_dump(mode="json"), **text}


def _plan(id: str, history: History) -> Message:
    stored = history.plan(id, Plan)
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
