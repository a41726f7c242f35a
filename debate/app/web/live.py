"""A running debate's drafts and notices, and the stream of messages that one client gets."""

from collections.abc import AsyncGenerator, Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import anyio
import anyio.lowlevel
import anyio.to_thread

from debate.app.web.guard import public, public_notice
from debate.core.events import Event, Extended, Notice, OptionsChosen, Problem, Turn
from debate.core.model_name import ModelName
from debate.core.plan import Plan
from debate.core.state import Debate
from debate.core.storage.history import History
from debate.core.verdict import Analysed, Verdict
from debate.engine.log import RunListener
from debate.engine.planning.time_left import TimeLeft
from debate.errors import Coded
from debate.models.local import download
from debate.report.brief import changes
from debate.report.summary import summarise

Message = dict[str, Any]

_PAGE_SIZE = 100
_POLL_SECONDS = 0.15  # for debates of another process, which cannot signal changes
_IDLE_POLL_SECONDS = 0.5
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
        self.notes: list[Notice] = []
        self.launched = anyio.Event()
        """Set once the debate is stored as running, or has failed to start."""
        self.changed = anyio.Event()
        """Set, and replaced, whenever there is something new here or in the store."""
        self.debate: Debate | None = None
        self.time_left = TimeLeft()

    def notify(self) -> None:
        changed, self.changed = self.changed, anyio.Event()
        changed.set()

    def planned(self, plan: Plan) -> None:
        for model in map(ModelName, dict.fromkeys(plan.models)):
            if model.kind == "embedded" and not download.is_downloaded(model.id):
                self.notice(Coded(f"{model.name} is downloaded first, which can take several minutes.", "download"))

    def event(self, debate: Debate, event: Event) -> None:
        self.debate = debate
        self.time_left.follow(debate, event)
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
        self.notice(Coded(message, "retry"))

    def notice(self, text: str) -> None:
        self.notes.append(public_notice(text))
        self.notify()

    async def ask_human(self, agent: str, round: int) -> str:
        assert self.debate and self.debate.motion
        seat = self.debate.plan.seat(agent)
        self.pending = pending = _PendingTurn(agent, round, self.debate.motion.claim_of(seat) if seat.camp else None)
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


async def stream_events(
    id: str, after: int, history: History, live_state: Callable[[str], LiveState | None], *, stay: bool
) -> AsyncGenerator[Message]:
    """One client's messages: stored events after `after`, and live changes. Ends when the debate has stopped.

    With `stay`, it ends only when the stopped debate changes again. Raises `InputError` if the debate is deleted.
    """
    cursor, is_behind = None, True
    yield _plan_message(id, history)
    while True:
        # These reads have no `await` between them, so drafts and events agree. The status is read first: a debate
        # that has stopped by then has no further events.
        live = live_state(id)
        changed = live.changed if live else None
        stopped = not live and history.find(id).status != "running"
        events = history.events(id, after=after, limit=_PAGE_SIZE)
        messages = [_event_message(id, seq, event, history) for seq, event in enumerate(events, after + 1)]
        after += len(events)
        is_behind |= bool(events)
        if is_behind and len(events) < _PAGE_SIZE and not stopped:
            messages.append(_progress_message(id, history, live))
            is_behind = False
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
            yield _progress_message(id, history, None)
            yield {"type": "end", "status": status}
            while stay and history.find(id) and not history.events(id, after=after, limit=1):  # noqa: ASYNC110
                await anyio.sleep(_IDLE_POLL_SECONDS)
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
        yield from (note.model_dump() | {"type": "note"} for note in live.notes[self._notes :])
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


def _progress_message(id: str, history: History, live: LiveState | None) -> Message:
    """The cost is the report's, so it includes the calls that a killed process had in flight."""
    debate = (live and live.debate) or history.debate(id)
    return {"type": "progress", "cost_usd": debate.usage.cost_usd, "seconds_left": live and live.time_left.seconds}


def _event_message(id: str, seq: int, event: Event, history: History) -> Message:
    derived: Message = {"text": event.text} if isinstance(event, Turn) else {}
    if isinstance(event, Verdict | Analysed):
        debate = history.debate(id, limit=seq)
        derived = {"summary": asdict(summarise(debate)), "changes": list(map(asdict, changes(debate)))}
    if isinstance(event, OptionsChosen | Extended):  # the seats or the rounds are new
        derived = {"plan": _plan_message(id, history)}
    if isinstance(event, Extended):  # the plan message names the documents
        event = event.model_copy(update={"sources": ()})
    return {"seq": seq, **public(event).model_dump(mode="json"), **derived}


def _plan_message(id: str, history: History) -> Message:
    stored = history.debate(id).plan
    plan = public(stored.model_copy(update={"sources": ()}))
    return {
        "type": "plan",
        "id": id,
        "topic": plan.topic,
        "language": plan.language,
        "format": plan.format,
        "notes": [note.model_dump() for note in plan.notes],
        "context": plan.context,
        "web": plan.web,
        "rounds": [phase.model_dump(include={"label", "in_turn", "expects"}) for phase in plan.phases],
        "seats": [
            {
                "agent": seat.agent,
                "label": seat.label,
                "stance": seat.stance_name,
                "camp": seat.camp,
                "option": seat.option,
                "model": seat.model,
                "persona": seat.stance.persona or None,
            }
            for seat in plan.seats
        ],
        "moderators": plan.moderators,
        "judge": plan.judge,
        "sources": [source.name for source in stored.sources],
        "budget": history.run_options(id).budget_usd,
    }
