"""Call models for one run, with its budget, fallbacks, and an event for every call."""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest
from typing import TypeVar

import anyio
from pydantic import ValidationError

from debate.core.events import CallStarted, Event, ModelCalled, Notice, Purpose
from debate.engine.budget import Budget
from debate.engine.log import RunListener
from debate.errors import AccountError, Coded, DebateError, ModelError, TransientError, UnknownModelError
from debate.models.protocol import Observer, OnFailure, Reply, Request
from debate.models.registry import ModelRegistry
from debate.models.replies import parse_json
from debate.models.structured import StructuredReply, schema_of
from debate.records import Call

T = TypeVar("T")
R = TypeVar("R", bound=StructuredReply)


@dataclass(frozen=True)
class Completion:
    request: Request
    reply: Reply
    cached: bool


class ModelClient:
    def __init__(
        self,
        registry: ModelRegistry,
        budget: Budget,
        emit: Callable[[Event], None],
        listener: RunListener,
        fallback: Sequence[str] = (),
    ) -> None:
        self.registry = registry
        self.budget = budget
        self.emit = emit
        self.listener = listener
        self.coach: Callable[[str], Awaitable[None]] | None = None
        """Advises the person in a seat on their last turn."""
        self.early: list[EarlyCall] = []
        """Requests that were sent ahead, and that no caller has come to yet."""
        self.fallback = fallback
        self.on_sending: Callable[[], None] = lambda: None
        """Called when a paid request goes out."""
        self._unavailable: dict[str, ModelError] = {}
        self._notices: set[str] = set()

    def notice(self, text: str) -> None:
        """Log `text`, once."""
        if text not in self._notices:
            self._notices.add(text)
            self.emit(Notice.of(text))

    def is_unavailable(self, model: str) -> bool:
        return model in self._unavailable

    async def ask_human(self, agent: str, round: int) -> str:
        """The coach advises just before, when the replies to the person's last turn are known."""
        if self.coach:
            await self.coach(agent)
        return await self.listener.ask_human(agent, round)

    async def ask(
        self,
        model: str,
        request: Request,
        purpose: Purpose,
        *,
        agent: str | None = None,
        accepts: Callable[[Reply], bool] = lambda reply: True,
    ) -> Completion:
        """A reply that fails `accepts` is still returned, but is not cached. A `ModelError` has `model` as a fact."""
        if model in self._unavailable:
            raise self._unavailable[model]
        early = next((each for each in self.early if (each.model, each.request) == (model, request)), None)
        observer = early.observer if early else CallObserver(self, purpose, agent, accepts)
        observer.on_failure = self.on_failure(model, purpose)
        try:
            if early:
                self.early.remove(early)
                observer.release()
            reply = await (early.result() if early else self.registry.get(model).complete(request, observer))
        except ModelError as error:
            error.facts["model"] = model
            # A key or a proxy may allow the model and not its search.
            if isinstance(error, AccountError | UnknownModelError) and not request.search:
                self._unavailable[model] = error
            raise
        return Completion(request, reply, observer.cached)

    async def ask_for(
        self,
        output: type[R],
        model: str,
        request: Request,
        purpose: Purpose,
        *,
        accepts: Callable[[R], object] = lambda value: True,
        tries: int = 2,
    ) -> R | None:
        """The reply as `output`. None if `tries` replies were unreadable or failed `accepts`."""
        schema = schema_of(output)

        @cache
        def read(text: str) -> R | None:
            try:
                value = output.model_validate(parse_json(text, schema))
            except ValidationError:
                return None
            return value if value.model_fields_set and accepts(value) else None

        def is_readable(reply: Reply) -> bool:
            return not reply.truncated and read(reply.text) is not None

        requests = [replace(request, schema=schema, attempt=attempt) for attempt in range(tries)]
        # An unreadable first reply is not cached, so a rerun starts at the attempt that was.
        cached = [each for each in requests[1:] if self.registry.is_cached(model, each)]
        for each in (*cached, *(each for each in requests if each not in cached)):
            reply = (await self.ask(model, each, purpose, accepts=is_readable)).reply
            if is_readable(reply):
                return read(reply.text)
        return None

    async def with_fallback(self, model: str, job: Callable[[str], Awaitable[T]], *, agent: str | None = None) -> T:
        """Do `job` with `model`, or else with the first fallback that does not fail."""
        chain = list(dict.fromkeys((model, *self.fallback)))
        failures: list[ModelError] = []
        for name, following in zip_longest(chain, chain[1:]):
            try:
                return await job(name)
            except ModelError as error:
                error.facts.setdefault("model", name)
                failures.append(error)
                if following:
                    self.notice(Coded(f"{error} Falling back to {following}.", "fallback", model=name, other=following))
                    self.listener.retrying(agent, f"{name} → {following}")
        if len(failures) == 1:
            raise failures[0]
        raise ModelError(" ".join(map(str, failures)), code=failures[0].code, model=model)

    async def require_budget(self, model: str, request: Request) -> None:
        """Raise `BudgetError` if `request` would not be sent now, even with the lowest output cap."""
        await self.budget.reserve(model, least := await self.registry.least_cost(model, request))
        self.budget.settle(least, 0)

    def on_failure(self, model: str, purpose: Purpose) -> OnFailure:
        """Judges and scorers use no fallback, so that their results stay comparable. Nor can a search."""
        if purpose == "judge":
            return "skip"
        has_fallback = purpose not in ("score", "search") and self.fallback and model != self.fallback[-1]
        return "fall back" if has_fallback else "stop"


class CallObserver(Observer):
    """Connects one request to the run's budget, log and listener. With `held`, its text waits there for `release`."""

    def __init__(
        self,
        client: ModelClient,
        purpose: Purpose,
        agent: str | None = None,
        accepts: Callable[[Reply], bool] = lambda reply: True,
        *,
        held: list[str] | None = None,
    ) -> None:
        self.has_budget = client.budget.limit_usd is not None
        self.streaming = agent is not None and client.listener.previews
        self.cached = False
        self.calls: list[Call] = []
        self._held = held
        self._client = client
        self._purpose: Purpose = purpose
        self._agent = agent
        self._accepts = accepts
        self._started: str | None = None

    def accepts(self, reply: Reply) -> bool:
        return self._accepts(reply)

    async def allowance(self, worst_case_usd: float) -> float:
        return await self._client.budget.allowance(worst_case_usd)

    def sending(self, estimate: Call) -> None:
        self._started = secrets.token_hex(4)
        self._client.emit(CallStarted(id=self._started, purpose=self._purpose, estimate=estimate))
        self._client.on_sending()

    def text(self, delta: str) -> None:
        if self._held is not None:
            self._held.append(delta)
        elif self._agent:
            self._client.listener.preview(self._agent, delta)

    def release(self) -> None:
        held, self._held = self._held, None
        if held:
            self.text("".join(held))

    def retrying(self, model: str, reason: str, wait: float) -> None:
        agent = self._agent if self._held is None else None
        if self._held:
            self._held.clear()
        self._client.listener.retrying(agent, f"{reason} Trying again in {wait:.0f} s.")

    def notice(self, message: str) -> None:
        self._client.notice(message)

    async def reserve(self, model: str, worst_case_usd: float | None) -> None:
        await self._client.budget.reserve(model, worst_case_usd)

    def settle(self, call: Call, reserved_usd: float | None) -> None:
        self.cached = call.cached
        self.calls.append(call)
        self._client.budget.settle(reserved_usd, call.usage.cost_usd)
        self._client.emit(
            ModelCalled(purpose=self._purpose, call=call, cache_key=self.cache_key, started=self._started)
        )


class EarlyCall:
    """A request that is sent before its caller comes to it. See `rounds/ahead.py`."""

    def __init__(self, model: str, request: Request, observer: CallObserver) -> None:
        self.model = model
        self.request = request
        self.observer = observer
        self._outcome: Reply | DebateError
        self._done = anyio.Event()

    async def send(self, registry: ModelRegistry) -> None:
        try:
            self._outcome = await registry.get(self.model).complete(self.request, self.observer)
        except DebateError as error:
            self._outcome = error
        self._done.set()

    async def result(self) -> Reply:
        await self._done.wait()
        if isinstance(self._outcome, DebateError):
            raise self._outcome
        return self._outcome


async def gather(jobs: Sequence[Callable[[], Awaitable[T]]]) -> list[T]:
    """Run `jobs` concurrently. A `DebateError` is raised only after all have ended, since their calls are paid for."""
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
        # One that may pass by itself must not hide one that the user has to mend.
        raise errors[min(errors, key=lambda index: (isinstance(errors[index], TransientError), index))]
    return [results[index] for index in range(len(jobs))]
