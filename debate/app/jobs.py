"""The work that a server runs in the background, by the id of its debate."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import anyio
from anyio.abc import TaskGroup

L = TypeVar("L")
T = TypeVar("T")


@dataclass
class Job(Generic[L, T]):
    listener: L
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    done: anyio.Event = field(default_factory=anyio.Event)
    result: T | None = None
    error: Exception | None = None


class Jobs(dict[str, Job[L, T]]):
    """A job stays listed until the server removes it."""

    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks

    def start(self, id: str, listener: L, work: Callable[[L], Awaitable[T]]) -> Job[L, T]:
        self[id] = job = Job[L, T](listener)

        async def run() -> None:
            try:
                with job.scope:
                    job.result = await work(listener)
            except Exception as error:  # one job must not end the others
                job.error = error
            finally:
                job.done.set()

        self._tasks.start_soon(run)
        return job

    def is_running(self, id: str) -> bool:
        return id in self and not self[id].done.is_set()
