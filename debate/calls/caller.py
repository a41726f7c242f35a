"""Ask models on behalf of one debate, so that every call is budgeted and logged."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

from debate.calls.budget import Budget
from debate.calls.watcher import Watcher
from debate.errors import AccountError, ModelError, UnknownModelError
from debate.events import Called, Event, Notice, Purpose
from debate.models.pool import Pool
from debate.models.protocol import Observer, Reply, Request
from debate.models.structured import parse_json
from debate.records import Call

T = TypeVar("T")


@dataclass(frozen=True)
class Answer:
    request: Request
    reply: Reply
    cached: bool


class Caller:
    def __init__(
        self, pool: Pool, budget: Budget, emit: Callable[[Event], None], watcher: Watcher, fallback: Sequence[str] = ()
    ) -> None:
        self.budget = budget
        self.emit = emit
        self.watcher = watcher
        self.coach: Callable[[str], Awaitable[None]] | None = None
        """Advises the person in a seat on their last turn."""
        self._pool = pool
        self._fallback = fallback
        self._lost: dict[str, ModelError] = {}
        self._noticed: set[str] = set()

    def notice(self, text: str) -> None:
        """Log `text`, once."""
        if text not in self._noticed:
            self._noticed.add(text)
            self.emit(Notice(text=text))

    async def hear(self, agent: str, round: int) -> str:
        """Ask a person. The coach comes just before, when the answers to their last turn are in."""
        if self.coach:
            await self.coach(agent)
        return await self.watcher.hear(agent, round)

    async def ask(
        self, model: str, build: Callable[[str], Request], purpose: Purpose, *, agent: str | None = None
    ) -> Answer:
        """Ask `model`, then each fallback. `build` makes the request anew for each, as each is asked in its own way."""
        # Another reader would change what a judgement means, so judges and scorers have no stand-ins.
        chain = [model] if purpose in ("judge", "score") else list(dict.fromkeys((model, *self._fallback)))
        failures: list[str] = []
        for name, following in pairwise(chain):
            try:
                return await self._ask_one(name, build(name), purpose, agent)
            except ModelError as error:
                failures.append(str(error))
                self.notice(f"{error} Falling back to {following}.")
                self.watcher.retrying(agent, f"{name} → {following}")
        try:
            return await self._ask_one(chain[-1], build(chain[-1]), purpose, agent)
        except ModelError as error:
            raise (ModelError(" ".join((*failures, str(error)))) if failures else error) from None

    async def ask_json(
        self,
        model: str,
        build: Callable[[str], Request],
        purpose: Purpose,
        read: Callable[[dict[str, Any]], T | None],
        *,
        tries: int = 2,
    ) -> tuple[T | None, str]:
        """What `read` makes of the reply, or None after `tries` unreadable ones; and the model that answered."""
        for attempt in range(tries):
            answer = await self.ask(model, partial(_numbered, build, attempt), purpose)
            data = None if answer.reply.truncated else parse_json(answer.reply.text)
            value = None if data is None else read(data)
            if value is not None:
                break
        return value, answer.reply.model

    async def _ask_one(self, model: str, request: Request, purpose: Purpose, agent: str | None) -> Answer:
        if model in self._lost:
            raise self._lost[model]
        follower = _Follower(self, purpose, agent)
        try:
            reply = await self._pool.get(model).complete(request, follower)
        except (AccountError, UnknownModelError) as error:
            error.facts["model"] = model
            self._lost[model] = error
            raise
        return Answer(request, reply, follower.cached)


def _numbered(build: Callable[[str], Request], attempt: int, model: str) -> Request:
    return replace(build(model), attempt=attempt)


class _Follower(Observer):
    def __init__(self, caller: Caller, purpose: Purpose, agent: str | None) -> None:
        self.streaming = agent is not None and caller.watcher.previews
        self.cached = False
        self._caller = caller
        self._purpose: Purpose = purpose
        self._agent = agent

    def text(self, delta: str) -> None:
        if self._agent:
            self._caller.watcher.preview(self._agent, delta)

    def retrying(self, model: str, reason: str, wait: float) -> None:
        self._caller.watcher.retrying(self._agent, f"{reason} Trying again in {wait:.0f} s.")

    def notice(self, message: str) -> None:
        self._caller.notice(message)

    async def reserve(self, model: str, worst_case_usd: float | None) -> None:
        await self._caller.budget.reserve(model, worst_case_usd)

    def settle(self, call: Call, reserved_usd: float | None) -> None:
        self.cached = call.cached
        self._caller.budget.settle(reserved_usd, call.usage.cost_usd)
        self._caller.emit(Called(purpose=self._purpose, call=call))
