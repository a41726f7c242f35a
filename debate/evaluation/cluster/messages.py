"""What passes between the coordinator and a worker. No key, and no address to which one would be sent."""

from datetime import datetime
from typing import Self

from pydantic import Field

from debate import errors
from debate.errors import DebateError, ErrorCode
from debate.events import Event
from debate.plan import Plan
from debate.records import Record


class Outfit(Record):
    """The coordinator's settings, under which every worker must debate."""

    config: str
    """JSON, without `providers` and `endpoints`."""
    stances: tuple[dict[str, str], ...]
    """The user's own stance folders, the one that wins last: each file's bytes in hex, by its relative path."""
    use_cache: bool
    workers: int


class Task(Record):
    """Play `round` of a debate, or else have `scorer` read it."""

    id: str
    plan: Plan
    created: datetime
    events: tuple[Event, ...]
    round: int | None = None
    scorer: str | None = None
    allowance_usd: float | None = None


class Return(Record):
    events: tuple[Event, ...] = ()
    error: tuple[str, str] | None = None
    """The name of a class in `debate.errors`, and the message."""
    code: ErrorCode | None = None
    facts: dict[str, str | float] = Field(default_factory=dict)
    lost: bool = False
    """Another worker had begun this task, and died with it."""

    @classmethod
    def failed(cls, error: DebateError, events: tuple[Event, ...] = ()) -> Self:
        kind = next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
        return cls(events=events, error=(kind.__name__, str(error)), code=error.code, facts=error.facts)

    def raise_error(self) -> None:
        if self.error:
            kind: type[DebateError] = getattr(errors, self.error[0], DebateError)
            error = kind(self.error[1])
            error.code, error.facts = self.code, self.facts
            raise error
