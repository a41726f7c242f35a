"""Wrappers that validate replies, apply an account's rate limits, retry, and pace a server's requests."""

import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import anyio
import anyio.lowlevel
from aiolimiter import AsyncLimiter

from debate.core.config.settings import Limits
from debate.errors import AccountError, BudgetError, ModelError, TransientError
from debate.models.hosted.errors import duration
from debate.models.protocol import (
    DeadlineError,
    Model,
    Observer,
    OnFailure,
    OutputCapError,
    Reply,
    Request,
    SettingError,
    Wrapper,
)
from debate.models.replies import ReasoningFilter, is_bare_json
from debate.records import CANCELLED, Call, Usage

_MAX_REJECTED_PARAMETERS = 12
_MAX_PAUSE_SECONDS = 0.25
MIN_CEILING_TOKENS = 200  # with less, a reply would be paid for and then cut
_MAX_OVERLOAD_BACKOFF = 15  # times the first wait
_MIN_PATIENCE_SECONDS = 120
_LOST = "no reply was recorded, so it counts as its worst case"


class Validated(Wrapper):
    """Reserves a request's cost, records the call, and rejects unusable replies.

    `quote` gives the worst case; without it the model is free. `thinking_room` is the number of tokens that
    a retry adds when thinking used up the output cap.
    """

    def __init__(
        self, inner: Model, *, quote: Callable[[Request], Awaitable[Usage]] | None = None, thinking_room: int = 0
    ) -> None:
        super().__init__(inner)
        self._quote = quote
        self._thinking_room = thinking_room
        self._omits_opening_tag = False

    async def complete(self, request: Request, observer: Observer) -> Reply:
        request, worst = await self._within_budget(request, observer)
        filtering = _FilteringObserver(observer, worst, ReasoningFilter(buffer=self._omits_opening_tag))
        failure = served = None
        await observer.reserve(self.name, worst.cost_usd)
        try:
            if worst.cost_usd != 0:
                observer.sending(Call(model=self.name, usage=worst, error=_LOST))
            reply = await self.inner.complete(request, filtering)
            filtering.usage, served = reply.usage, reply.served
            reply = self._validate(request, reply)
            filtering.text("", last=True)
            return reply
        except BaseException as error:
            failure = (str(error) or type(error).__name__) if isinstance(error, Exception) else CANCELLED
            raise
        finally:
            observer.settle(Call(model=self.name, usage=filtering.usage, error=failure, served=served), worst.cost_usd)

    async def _within_budget(self, request: Request, observer: Observer) -> tuple[Request, Usage]:
        """The request and its worst case. Most replies are far below their cap, so it is lowered to fit the budget."""
        if not (quote := self._quote):
            return request, Usage()
        worst = await quote(request)
        if not worst.cost_usd or (allowed := await observer.allowance(worst.cost_usd)) >= worst.cost_usd:
            return request, worst
        worst = await quote(request)  # the replies that it waited for may have lowered the bound
        if (worst.cost_usd or 0) <= allowed:
            return request, worst
        floor = MIN_CEILING_TOKENS
        least, more = [(await quote(replace(request, ceiling=cap))).cost_usd or 0 for cap in (floor, floor + 1)]
        extra = int((allowed - least) / (more - least)) - 1 if more > least else 0
        request = replace(request, ceiling=floor + max(0, extra))
        return request, await quote(request)

    def _validate(self, request: Request, reply: Reply) -> Reply:
        if request.search:
            return reply
        if request.choices:
            if not reply.odds:
                raise TransientError(f"{self.name} gave no odds for the choices.")
            return reply
        # Half of a surrogate pair is valid in JSON, but could be neither printed nor stored.
        text = reply.text.encode(errors="replace").decode()
        prefill = request.prefill if text.startswith(request.prefill) else ""
        generated = text.removeprefix(prefill)
        answer, truncated = self._strip_reasoning(request, generated, reply.truncated)
        if truncated and request.ceiling:
            raise BudgetError(
                f"What was left of the budget was too little for a whole reply from {self.name}. "
                "Go on with a higher --budget.",
                code="budget-reached",
            )
        if not answer and truncated:
            raise OutputCapError(
                f"{self.name} spent its whole output cap on thinking and gave no answer.",
                max_tokens=request.max_tokens * 2 + self._thinking_room,
            )
        if not answer:
            raise TransientError(f"{self.name} gave an empty reply.")
        if truncated and request.schema is not None:
            raise OutputCapError(
                f"The output cap cut the JSON from {self.name}.", max_tokens=request.max_tokens * 2 + 256
            )
        gap = generated[: len(generated) - len(generated.lstrip())] if prefill else ""
        text = prefill + gap + answer
        is_same = (text, truncated) == (reply.text, reply.truncated)
        return reply if is_same else reply.model_copy(update={"text": text, "truncated": truncated})

    def _strip_reasoning(self, request: Request, generated: str, truncated: bool) -> tuple[str, bool]:
        """The answer, and whether the cap cut it."""
        if request.schema is not None and is_bare_json(generated.strip()):
            return generated.strip(), truncated
        reasoning_filter = ReasoningFilter(buffer=self._omits_opening_tag and not request.prefill)
        reasoning_filter.feed(generated, last=True)
        self._omits_opening_tag |= reasoning_filter.saw_unopened
        truncated &= not reasoning_filter.ended
        return "" if truncated and reasoning_filter.is_unfinished_thinking else reasoning_filter.answer, truncated


class RateLimiter:
    """Adaptive concurrency and rate limits for one account. `share` is the number of processes that use it."""

    def __init__(self, limits: Limits, share: int = 1) -> None:
        self._max_concurrency = max(1, limits.concurrency // share)
        self._concurrency = float(self._max_concurrency)
        self._max_wait = limits.max_wait_seconds
        self.patience = max(_MIN_PATIENCE_SECONDS, limits.max_wait_seconds * (limits.tries - 1))
        """A service that asks for a longer wait would only refuse every retry."""
        self._paused_until = float("-inf")
        self._reduced_at = float("-inf")
        self.slots = anyio.CapacityLimiter(self._max_concurrency)
        self._rate = None
        if limits.requests_per_minute:
            per_minute = limits.requests_per_minute / share
            burst = max(1.0, per_minute / 10)  # services measure over short intervals, and reject large bursts
            self._rate = AsyncLimiter(burst, 60 * burst / per_minute)

    async def wait(self) -> float:
        """Wait for any Retry-After time and for the rate limit. Returns the time at which the request starts."""
        await self._wait_for_pause()
        if self._rate:
            await self._rate.acquire()
            await self._wait_for_pause()
        return anyio.current_time()

    def succeeded(self) -> None:
        if self._concurrency < self._max_concurrency:
            self._resize(self._concurrency + 1 / self._concurrency)

    def failed(self, error: TransientError, started: float) -> None:
        now = anyio.current_time()
        if error.wait and error.rate_limited:  # an outage of one model must not hold up the account's others
            self._paused_until = max(self._paused_until, now + min(error.wait, self._max_wait))
        # Requests that started before the last reduction must not reduce the limit again.
        if error.rate_limited and started >= self._reduced_at:
            self._reduced_at = now
            self._resize(self._concurrency / 2)

    async def _wait_for_pause(self) -> None:
        while (until := self._paused_until) > anyio.current_time():  # noqa: ASYNC110 (a new hint may extend it)
            await anyio.sleep_until(until)

    def _resize(self, concurrency: float) -> None:
        self._concurrency = min(max(1.0, concurrency), self._max_concurrency)
        self.slots.total_tokens = int(self._concurrency)


class Limited(Wrapper):
    def __init__(self, inner: Model, limiter: RateLimiter) -> None:
        super().__init__(inner)
        self._limiter = limiter

    async def complete(self, request: Request, observer: Observer) -> Reply:
        async with self._limiter.slots:
            started = await self._limiter.wait()
            try:
                reply = await self.inner.complete(request, observer)
            except TransientError as error:
                if error.wait and error.wait > self._limiter.patience:
                    when = datetime.now() + timedelta(seconds=min(error.wait, 365 * 86400))
                    fix = f"Resume after {when:%Y-%m-%d %H:%M}, or use another model."
                    raise AccountError(f"{error} It asks for a wait of {duration(error.wait)}. {fix}") from None
                self._limiter.failed(error, started)
                raise
            self._limiter.succeeded()
            return reply


@dataclass
class _Outage:
    message: str
    """Of its first error, so that it gives one notice."""
    retry_at: float = 0


class Retrying(Wrapper):
    """Once the attempts have run out, a caller that can do without the model gets one attempt, until it answers."""

    def __init__(self, inner: Model, limits: Limits) -> None:
        super().__init__(inner)
        self._limits = limits
        self._outages: dict[OnFailure, _Outage] = {}

    async def complete(self, request: Request, observer: Observer) -> Reply:
        if (outage := self._outages.get(observer.on_failure)) and anyio.current_time() < outage.retry_at:
            raise TransientError(outage.message)
        failures: list[TransientError] = []
        while True:
            try:
                reply = await self._send(request, observer)
            except TransientError as error:
                failures.append(error)
            else:
                self._outages.pop(observer.on_failure, None)
                return reply
            if self._is_spent(failures, observer):
                raise self._give_up(failures, observer)
            last = failures[-1]
            if isinstance(last, OutputCapError):
                request = replace(request, max_tokens=last.max_tokens)
            delay = self._delay(last, len(failures))
            observer.retrying(self.name, str(last), delay)
            await anyio.sleep(delay)

    def _give_up(self, failures: list[TransientError], observer: Observer) -> TransientError:
        last = failures[-1]
        error = self._final_error(last, len(failures))
        if observer.on_failure == "stop" or isinstance(last, OutputCapError) or last.rate_limited:
            return error
        outage = self._outages.setdefault(observer.on_failure, _Outage(str(error)))
        # Finding that a model still does not answer takes a whole deadline, so that is tried seldom.
        rest = self._limits.deadline_seconds * self._limits.tries if isinstance(last, DeadlineError) else last.wait
        outage.retry_at = anyio.current_time() + (rest or 0)
        return TransientError(outage.message)

    async def _send(self, request: Request, observer: Observer) -> Reply:
        """Resend without each parameter that the service rejects. It reports them one at a time."""
        for _ in range(_MAX_REJECTED_PARAMETERS):
            try:
                return await self.inner.complete(request, observer)
            except SettingError as error:
                rejection = error
        raise ModelError(f"{rejection} Correct this model's entry under `capabilities` in your config.")

    def _is_spent(self, failures: list[TransientError], observer: Observer) -> bool:
        if observer.on_failure in self._outages and not isinstance(failures[-1], OutputCapError):
            return True
        if observer.on_failure == "fall back":
            return len(failures) >= self._limits.tries
        others = sum(not failure.overloaded for failure in failures)
        return others >= self._limits.tries or len(failures) >= self._limits.overload_tries

    def _delay(self, error: TransientError, number: int) -> float:
        if isinstance(error, OutputCapError):
            return 0.0  # the service is healthy; only the request has to change
        factor = min(2.0 ** (number - 1), _MAX_OVERLOAD_BACKOFF) if error.overloaded else 2.0 ** (number - 1)
        backoff = self._limits.backoff_seconds * factor * random.uniform(1, 1.25)
        return min(max(backoff, error.wait or 0), self._limits.max_wait_seconds)

    def _final_error(self, last: TransientError, attempts: int) -> TransientError:
        if isinstance(last, OutputCapError):
            fix = "Raise its `thinking_room` under `capabilities` in your config, or use another model."
        elif last.rate_limited:
            fix = "Try again later, or lower `limits.concurrency` or `limits.requests_per_minute` in your config."
        else:
            fix = "Try again later, or use another model (`debate run` takes --fallback)."
        count = "1 attempt" if attempts == 1 else f"{attempts} attempts"
        return TransientError(f"{last} Gave up after {count}. {fix}", wait=last.wait, rate_limited=last.rate_limited)


class Pacer:
    """Starts requests one at a time, with pauses that grow with the event loop's load.

    Hundreds of requests that start together also end together, and would block the loop for seconds.
    """

    def __init__(self) -> None:
        self._lock = anyio.Lock()

    async def wait(self) -> None:
        async with self._lock:
            start = anyio.current_time()
            await anyio.lowlevel.checkpoint()
            # Reading the reply will take about twice the work of sending the request.
            await anyio.sleep(min(2 * (anyio.current_time() - start), _MAX_PAUSE_SECONDS))


class Paced(Wrapper):
    def __init__(self, inner: Model, pacer: Pacer) -> None:
        super().__init__(inner)
        self._pacer = pacer

    async def complete(self, request: Request, observer: Observer) -> Reply:
        await self._pacer.wait()
        return await self.inner.complete(request, observer)


class _FilteringObserver(Observer):
    """Forwards text (without reasoning) and notices, and records the usage of a request that failed."""

    def __init__(self, observer: Observer, worst_case: Usage, reasoning_filter: ReasoningFilter) -> None:
        self.streaming, self.has_budget = observer.streaming, observer.has_budget
        self.worst_case = worst_case
        self.usage = Usage()
        self._observer = observer
        self._reasoning_filter = reasoning_filter

    def text(self, delta: str, *, last: bool = False) -> None:
        if self.streaming and (answer := self._reasoning_filter.feed(delta, last=last)):
            self._observer.text(answer.encode(errors="replace").decode())

    def notice(self, message: str) -> None:
        self._observer.notice(message)

    def settle(self, call: Call, reserved_usd: float | None) -> None:
        self.usage = call.usage
