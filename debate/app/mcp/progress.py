"""Progress notifications for a tool call."""

from collections.abc import Awaitable, Callable
from logging import getLogger
from typing import TypeVar

import anyio
import anyio.to_thread

from debate.core.events import Event, StatusChanged, Turn
from debate.core.state import Debate
from debate.engine.log import RunListener

T = TypeVar("T")
SendProgress = Callable[[float, float | None, str], Awaitable[None]]
"""Takes the steps done, their total if it is known, and a message."""
HEARTBEAT_SECONDS = 10.0
_log = getLogger("debate")


class NoticeLogger(RunListener):
    def notice(self, text: str) -> None:
        _log.warning(text)


class ProgressReporter(NoticeLogger):
    """One step for the start, one for each turn and one for the verdict. Messages hold no text that a model wrote."""

    def __init__(self) -> None:
        self._done = 0
        self._total: int | None = None
        self._message = "Preparing the models. The embedded one is downloaded at its first use."
        self._repeats = 0
        self._changed = anyio.Event()

    def event(self, debate: Debate, event: Event) -> None:
        if not isinstance(event, Turn | StatusChanged):
            return
        spoken, turns = len(debate.speeches), debate.plan.turn_count
        done = 1 + spoken + (debate.status == "complete")
        if done > self._done:
            state = "complete" if debate.status == "complete" else f"{spoken} of {turns} turns spoken"
            self._done, self._total, self._repeats = done, turns + 2, 0
            self._message = f"Debate {debate.id}: {state}."
            self._wake()

    async def during(self, work: Callable[[], Awaitable[T]], send: SendProgress) -> T:
        """Run `work`. Progress is sent from a separate task, so that a slow client never delays the debate."""
        finished = False

        async def send_updates() -> None:
            while not finished or self._repeats == 0:  # the last step is sent before the result
                changed = self._changed
                # The protocol requires a higher number every time, so each repeat adds a fraction of a step.
                value = self._done + self._repeats / (self._repeats + 100)
                self._repeats += 1
                await send(value, self._total, self._message)
                if not finished:
                    # A download or a slow turn is silent for longer than many clients wait.
                    with anyio.move_on_after(HEARTBEAT_SECONDS):
                        await changed.wait()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(send_updates)
            result = await work()
            finished = True
            self._wake()
        return result

    def _wake(self) -> None:
        changed, self._changed = self._changed, anyio.Event()
        changed.set()
