"""Backoff, and the limits that an account's models share. No test here waits for the clock."""

import anyio
import pytest

from debate.core.config.settings import Limits
from debate.errors import TransientError
from debate.models.hosted.servers import QueuedDeadlines
from debate.models.protocol import DeadlineError
from debate.models.wrappers import Limited, RateLimiter, Retrying
from tests.loopback import Fault, in_turn
from tests.models.support import CLAUDE, GPT, RecordingObserver, Scripted, ask

pytestmark = pytest.mark.anyio


@pytest.fixture
def sleeps(monkeypatch):
    """Sleeping moves a fake clock, and is written down here."""
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr(anyio, "current_time", lambda: sum(slept))
    monkeypatch.setattr(anyio, "sleep", sleep)
    monkeypatch.setattr(anyio, "sleep_until", lambda deadline: sleep(deadline - sum(slept)))
    return slept


async def test_backoff_doubles_with_jitter(sleeps):
    await Retrying(Scripted(TransientError("a"), TransientError("b"), "Yes."), Limits()).complete(
        ask(), RecordingObserver()
    )
    first, second = sleeps
    assert 1 <= first <= 1.25
    assert 2 <= second <= 2.5


async def test_a_hint_holds_back_the_whole_account_and_no_other(server, make_registry, sleeps):
    server.respond = in_turn(Fault("rate_limit", wait=100), "Yes.")
    registry = make_registry(use_cache=False, limits={"attempts": 1})
    with pytest.raises(TransientError):
        await registry.get(GPT).complete(ask(), RecordingObserver())
    await registry.get(CLAUDE).complete(ask(), RecordingObserver())
    assert not any(sleeps)
    await registry.get("openai:gpt-6-luna").complete(ask(), RecordingObserver())
    assert sum(sleeps) == 60


async def test_an_outage_holds_back_no_other_model_of_the_account(server, make_registry, sleeps):
    server.respond = in_turn(Fault("unavailable", wait=30), "Yes.")
    registry = make_registry(limits={"attempts": 1})
    with pytest.raises(TransientError):
        await registry.get("openai:gpt-6-luna").complete(ask(), RecordingObserver())
    await registry.get(GPT).complete(ask(), RecordingObserver())
    assert not any(sleeps)


async def test_a_model_that_timed_out_rests_while_its_caller_can_do_without_it(sleeps):
    model, observer = Scripted(*[DeadlineError("Late.")] * 3, "Yes."), RecordingObserver()
    retrying, observer.on_failure = Retrying(model, Limits()), "skip"
    for _ in range(2):
        with pytest.raises(TransientError, match="Late"):
            await retrying.complete(ask(), observer)
    assert len(model.requests) == 3
    sleeps.append(900)
    assert (await retrying.complete(ask(), observer)).text == "Yes."


class Crowd(Scripted):
    inside = most = 0

    async def complete(self, request, observer):
        self.inside += 1
        self.most = max(self.most, self.inside)
        for _ in range(5):
            await anyio.lowlevel.checkpoint()
        self.inside -= 1
        return await super().complete(request, observer)


async def press(limiter, *answers):
    """Send them all at once. Returns how many were under way together."""
    crowd = Crowd(*answers)

    async def one():
        try:
            await Limited(crowd, limiter).complete(ask(), RecordingObserver())
        except TransientError:
            return

    async with anyio.create_task_group() as group:
        for _ in answers:
            group.start_soon(one)
    return crowd.most


async def test_a_wave_of_429s_halves_concurrency_once_and_success_restores_it():
    limiter = RateLimiter(Limits(concurrency=8))
    assert await press(limiter, *[TransientError("429", rate_limited=True)] * 8) == 8
    assert await press(limiter, *[TransientError("503")] * 8) == 4
    assert await press(limiter, *["Yes."] * 100) == 8


async def test_workers_divide_the_limits():
    assert await press(RateLimiter(Limits(concurrency=8), share=4), *["Yes."] * 8) == 2
    assert await press(RateLimiter(Limits(concurrency=2), share=4), *["Yes."] * 8) == 1
    limiter = RateLimiter(Limits(requests_per_minute=0.002), share=2)
    await limiter.wait()
    with anyio.move_on_after(0.01) as waiting:
        await limiter.wait()
    assert waiting.cancelled_caught


async def test_time_in_a_queue_does_not_count_against_a_deadline(monkeypatch):
    deadlines, added = QueuedDeadlines(max_restarts=1), []
    async with deadlines.limit(60):
        first = anyio.current_effective_deadline()
        for ended_after in (0.5, 10, 20):  # too soon to be worth a restart; a restart; one too many
            monkeypatch.setattr(anyio, "current_time", lambda now=first - 60 + ended_after: now)
            async with deadlines.limit(60):
                pass
            added.append(anyio.current_effective_deadline() - first)
    assert added == pytest.approx([0, 10, 10])
