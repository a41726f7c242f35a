"""Wrappers that validate replies, keep an account's rate limits, and retry."""

import random
from collections.abc import Awaitable, Callable
from dataclasses import replace

import anyio
from aiolimiter import AsyncLimiter

from debate.core.settings import Limits
from debate.errors import ModelError, TransientError
from debate.models.protocol import (
    Model,
    Observer,
    OutputCapError,
    ReasoningFilter,
    Reply,
    Request,
    SettingError,
    Wrapper,
)
from debate.records import Call, Usage

# One request to any model: announced before, accounted for after, and its reply let through only if usable.


class Validated(Wrapper):
    """`quote` gives a request's worst-case cost. `room` is what a retry adds when thinking spent the cap."""

    def __init__(self, inner: Model, *, quote: Callable[[Request], Awaitable[float | None]], room: int) -> None:
        super().__init__(inner)
        self._quote = quote
        self._room = room
        self._reasons_unmarked = False

    async def complete(self, request: Request, observer: Observer) -> Reply:
        worst = await self._quote(request)
        relay = _Relay(observer, ReasoningFilter(wary=self._reasons_unmarked))
        failure = None
        await observer.reserve(self.name, worst)
        try:
            reply = await self.inner.complete(request, relay)
            relay.usage = reply.usage
            reply = self._vet(request, reply)
            relay.text("", last=True)
            return reply
        except BaseException as error:
            failure = (str(error) or type(error).__name__) if isinstance(error, Exception) else "cancelled"
            raise
        finally:
            observer.settle(Call(model=self.name, usage=relay.usage, error=failure), worst)

    def _vet(self, request: Request, reply: Reply) -> Reply:
        if request.choices:
            if not reply.odds:
                raise TransientError(f"{self.name} gave no odds for the choices.")
            return reply
        # Half of a surrogate pair is valid in JSON, but could be neither printed nor stored.
        text = reply.text.encode(errors="replace").decode()
        opening = request.prefill if text.startswith(request.prefill) else ""
        written = text.removeprefix(opening)
        speech = self._speech(request, written)
        if not speech and reply.truncated:
            raise OutputCapError(
                f"{self.name} spent its whole output cap on thinking and gave no answer.",
                max_tokens=request.max_tokens * 2 + self._room,
            )
        if not speech:
            raise TransientError(f"{self.name} gave an empty reply.")
        if reply.truncated and request.schema is not None:
            raise OutputCapError(
                f"The output cap cut the JSON from {self.name}.", max_tokens=request.max_tokens * 2 + 256
            )
        gap = written[: len(written) - len(written.lstrip())] if opening else ""
        text = opening + gap + speech
        return reply if text == reply.text else reply.model_copy(update={"text": text})

    def _speech(self, request: Request, written: str) -> str:
        bare = written.strip()
        if request.schema is not None and bare.startswith("{") and bare.endswith("}"):
            return bare  # a tag inside JSON is a quotation
        reasoning_filter = ReasoningFilter()
        reasoning_filter.feed(written, last=True)
        self._reasons_unmarked |= reasoning_filter.unopened
        return reasoning_filter.speech


class _Relay(Observer):
    """Passes on speech and notices, and keeps the usage that an adapter reports for a request that failed."""

    def __init__(self, observer: Observer, reasoning_filter: ReasoningFilter) -> None:
        self.streaming = observer.streaming
        self.usage = Usage()
        self._observer = observer
        self._reasoning_filter = reasoning_filter

    def text(self, delta: str, *, last: bool = False) -> None:
        if self.streaming and (speech := self._reasoning_filter.feed(delta, last=last)):
            self._observer.text(speech.encode(errors="replace").decode())

    def notice(self, message: str) -> None:
        self._observer.notice(message)

    def settle(self, call: Call, reserved_usd: float | None) -> None:
        self.usage = call.usage


# Keep every model of one account inside that account's limits.


class RateLimiter:
    """How hard one account may be pressed just now. `share` is how many processes divide it."""

    def __init__(self, limits: Limits, share: int = 1) -> None:
        self._most = max(1, limits.concurrency // share)
        self._window = float(self._most)
        self._longest_wait = limits.max_wait_seconds
        self._closed_until = float("-inf")
        self._shrunk_at = float("-inf")
        self.slots = anyio.CapacityLimiter(self._most)
        self._rate = None
        if limits.requests_per_minute:
            per_minute = limits.requests_per_minute / share
            burst = max(1.0, per_minute / 10)  # services meter in slices, so a minute's worth at once is refused
            self._rate = AsyncLimiter(burst, 60 * burst / per_minute)

    async def turn(self) -> float:
        """Wait out hints and the rate limit. Returns the time at which the request may start."""
        await self._reopening()
        if self._rate:
            await self._rate.acquire()
            await self._reopening()
        return anyio.current_time()

    def succeeded(self) -> None:
        if self._window < self._most:
            self._resize(self._window + 1 / self._window)

    def failed(self, error: TransientError, started: float) -> None:
        now = anyio.current_time()
        if error.wait:
            self._closed_until = max(self._closed_until, now + min(error.wait, self._longest_wait))
        # Requests that were already on their way when the window shrank are no news.
        if error.rate_limited and started >= self._shrunk_at:
            self._shrunk_at = now
            self._resize(self._window / 2)

    async def _reopening(self) -> None:
        while (until := self._closed_until) > anyio.current_time():  # noqa: ASYNC110 (a new hint may extend it)
            await anyio.sleep_until(until)

    def _resize(self, window: float) -> None:
        self._window = min(max(1.0, window), self._most)
        self.slots.total_tokens = int(self._window)


class Limited(Wrapper):
    def __init__(self, inner: Model, allowance: RateLimiter) -> None:
        super().__init__(inner)
        self._allowance = allowance

    async def complete(self, request: Request, observer: Observer) -> Reply:
        async with self._allowance.slots:
            started = await self._allowance.turn()
            try:
                reply = await self.inner.complete(request, observer)
            except TransientError as error:
                self._allowance.failed(error, started)
                raise
            self._allowance.succeeded()
            return reply


# Ask again after a failure that may pass.

_MOST_SETTINGS = 12


class Retrying(Wrapper):
    def __init__(self, inner: Model, limits: Limits) -> None:
        super().__init__(inner)
        self._limits = limits

    async def complete(self, request: Request, observer: Observer) -> Reply:
        import tenacity  # a rerun from the cache never gets here

        def announce(state: tenacity.RetryCallState) -> None:
            observer.retrying(self.name, str(failures[-1]), state.upcoming_sleep)

        async def attempt() -> Reply:
            nonlocal request
            try:
                return await self._negotiate(request, observer)
            except TransientError as error:
                failures.append(error)
                if isinstance(error, OutputCapError):
                    request = replace(request, max_tokens=error.max_tokens)
                raise

        failures: list[TransientError] = []
        retrying = tenacity.AsyncRetrying(
            sleep=anyio.sleep,
            stop=tenacity.stop_after_attempt(self._limits.attempts),
            wait=lambda state: self._wait(failures[-1], state.attempt_number),
            retry=tenacity.retry_if_exception_type(TransientError),
            before_sleep=announce,
        )
        try:
            return await retrying(attempt)
        except tenacity.RetryError:
            raise self._given_up(failures[-1]) from None

    async def _negotiate(self, request: Request, observer: Observer) -> Reply:
        """A service names one refused setting at a time."""
        for _ in range(_MOST_SETTINGS):
            try:
                return await self.inner.complete(request, observer)
            except SettingError as error:
                refusal = error
        raise ModelError(f"{refusal} Correct this model's entry under `capabilities` in your config.")

    def _wait(self, error: TransientError, number: int) -> float:
        if isinstance(error, OutputCapError):
            return 0.0  # the service is well; only the request has to change
        backoff = self._limits.backoff_seconds * 2.0 ** (number - 1) * random.uniform(1, 1.25)
        return min(max(backoff, error.wait or 0), self._limits.max_wait_seconds)

    def _given_up(self, last: TransientError) -> TransientError:
        if isinstance(last, OutputCapError):
            fix = "Raise its `thinking_room` under `capabilities` in your config, or use another model."
        elif last.rate_limited:
            fix = "Try again later, or lower `limits.concurrency` or `limits.requests_per_minute` in your config."
        else:
            fix = "Try again later, or use another model (`debate run` takes --fallback)."
        count = "1 attempt" if self._limits.attempts == 1 else f"{self._limits.attempts} attempts"
        return TransientError(f"{last} Gave up after {count}. {fix}", wait=last.wait, rate_limited=last.rate_limited)
