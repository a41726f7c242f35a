"""Record the events of a run, and pass them to whoever displays it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from debate.core.events import Advice, Event, ModelCalled, Notice, Problem, StatusChanged
from debate.core.plan import Plan
from debate.core.state import Debate, Totals, total_usage
from debate.core.storage.history import History
from debate.errors import Coded, DebateError, LeftError, StoreError


class RunListener:
    """The hooks through which an interface follows a run. The defaults do nothing."""

    previews: bool = False
    """Whether to stream drafts to `preview`. Previews are never stored, and include drafts that are later rejected."""
    has_human: bool = False
    """Whether a person can answer `ask_human`."""

    def planned(self, plan: Plan) -> None:
        """The models are chosen, and about to be checked or downloaded."""

    def event(self, debate: Debate, event: Event) -> None:
        """`event` has been stored, and `debate` includes it."""

    def started(self, agent: str, round: int, *, problems: tuple[Problem, ...] = ()) -> None:
        """A seat starts a draft; `problems` are those of its previous one."""

    async def ask_human(self, agent: str, round: int) -> str:
        """The speech of the person in the seat. Raises `LeftError` if they leave instead."""
        raise LeftError("No human participant is connected.")

    def advice_ready(self, agent: str, advice: Advice) -> None:
        """The coach has advice for the person in the seat."""

    def preview(self, agent: str, text: str) -> None:
        """More of the seat's draft arrived."""

    def retrying(self, agent: str | None, message: str) -> None:
        """A request failed and will be sent again. Discard its preview."""

    def notice(self, text: str) -> None:
        """A notice that belongs to no debate's log."""


class EventLog:
    """Where a run sends its events. With a `history` they are stored; without one they are kept in `events`."""

    def __init__(self, listener: RunListener, debate: Debate | None = None, history: History | None = None) -> None:
        self.events: list[Event] = []
        self._listener = listener
        self._debate = debate
        self._history = history

    def emit(self, *events: Event) -> None:
        """Store `events` in one transaction, then apply them to the debate and tell the listener."""
        if self._history and self._debate:
            self._history.append(self._debate.id, *events)
        else:
            self.events += events
        for event in events:
            if self._debate:
                self._debate.apply(event)
                self._listener.event(self._debate, event)
            elif isinstance(event, Notice):
                self._listener.notice(Coded(event.text, event.code, **event.facts))

    @property
    def usage(self) -> Totals:
        """The calls in `events`."""
        return total_usage(event.call for event in self.events if isinstance(event, ModelCalled))


@contextmanager
def record_stop(record: Callable[[StatusChanged], None]) -> Iterator[None]:
    """If the block raises, record why the debate or evaluation stopped, and raise again."""
    try:
        yield
    except BaseException as error:
        with suppress(StoreError):  # the disk may be the cause, and the caller must still see the first error
            record(status_after(error))
        raise


def status_after(error: BaseException) -> StatusChanged:
    if isinstance(error, LeftError) or not isinstance(error, Exception):
        return StatusChanged(status="interrupted")
    if isinstance(error, DebateError):
        model = str(error.facts.get("model", "")) or None
        return StatusChanged(status="failed", reason=str(error), code=error.code, model=model)
    return StatusChanged(status="failed", reason="The run stopped on an unexpected error.")
