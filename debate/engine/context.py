"""What a run needs besides its plan."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

import anyio
from anyio.abc import TaskGroup

from debate.core.catalog import Phrases
from debate.core.plan import Stance
from debate.core.settings import Profile, Settings
from debate.engine.cleaner import Cleaner
from debate.engine.client import ModelClient
from debate.engine.judge import Judges
from debate.engine.memory import Memory
from debate.engine.rules import Rules
from debate.errors import DebateError
from debate.inputs.passages import SourceIndex

T = TypeVar("T")


@dataclass(frozen=True)
class RunContext:
    settings: Settings
    phrases: Phrases
    rules: Rules
    source_index: SourceIndex
    judges: Judges
    client: ModelClient
    memory: Memory


def cleaner_for(stance: Stance, profile: Profile, rules: Rules) -> Cleaner:
    """Raises `InputError` for a pattern that does not compile or runs away."""
    return Cleaner(
        rules,
        side=stance.side if stance.side != "neutral" else None,
        groups=(*stance.cleaning, *profile.cleaning),
        remove=stance.remove,
        redraft=stance.redraft,
        source=f"stances/{stance.name}.yaml",
    )


async def gather(jobs: Sequence[Callable[[], Awaitable[T]]]) -> list[T]:
    """Run `jobs` at once. One that fails does not cancel the others, which are already being paid for."""
    results: dict[int, T] = {}
    errors: dict[int, DebateError] = {}

    async def run(index: int) -> None:
        try:
            results[index] = await jobs[index]()
        except DebateError as error:
            errors[index] = error

    async with anyio.create_task_group() as group:
        for index in range(len(jobs)):
            group.start_soon(run, index)
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(jobs))]


@asynccontextmanager
async def background() -> AsyncIterator[TaskGroup]:
    """For work that nobody waits for: what is still under way at the end is cancelled."""
    try:
        async with anyio.create_task_group() as group:
            yield group
            group.cancel_scope.cancel()
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from None  # callers tell errors apart by their type
