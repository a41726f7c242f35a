"""Errors from the services, through each real SDK."""

import traceback

import anyio
import pytest

from debate.errors import AccountError, BudgetError, ContextError, ModelError, TransientError, UnknownModelError
from tests.loopback import KEYS, Fault, in_turn
from tests.models.support import HOSTED, RecordingObserver, ask

pytestmark = [pytest.mark.anyio, pytest.mark.parametrize("spec", HOSTED)]


async def test_each_attempt_is_one_request(spec, server, registry, observer):
    for kind, attempts in {"rate_limit": 3, "server_error": 3, "unavailable": 8, "overloaded": 8}.items():
        server.requests.clear()
        server.respond = in_turn(Fault(kind))
        with pytest.raises(TransientError, match=f"Gave up after {attempts} attempts") as caught:
            await registry.get(spec).complete(ask(), observer)
        assert len(server.requests) == attempts
        assert caught.value.rate_limited == (kind == "rate_limit")
    assert [call.usage.cost_usd for call in observer.calls] == [0] * 22
    assert observer.reserved == observer.released


async def test_lasting_errors_are_not_retried_and_name_the_fix(spec, server, registry, observer):
    cases = [
        (Fault("quota"), AccountError, "is spent.*(Add credit|when it renews)"),
        (Fault("bad_key"), AccountError, "valid key in [A-Z]+_API_KEY"),
        (Fault("restricted_key"), AccountError, "permissions"),
        (Fault("unknown_model"), UnknownModelError, "retired"),
        (Fault("context"), ContextError, "shorter"),
        (Fault("bad_request", "Your credit balance is too low"), AccountError, "is spent"),
        (Fault("bad_request", "No\x1b[2J way."), ModelError, r"No\[2J way"),
        (Fault("raw", "", status=307), ModelError, "redirects"),
    ]
    for fault, error, words in cases:
        server.respond = in_turn(fault)
        with pytest.raises(error, match=words):
            await registry.get(spec).complete(ask(), observer)
    assert len(server.requests) == len(cases)


async def test_an_echoed_key_is_shown_nowhere(spec, server, registry, caplog):
    caplog.set_level("DEBUG")
    server.respond = in_turn(Fault("bad_key"))
    observer = RecordingObserver()
    with pytest.raises(AccountError, match=r"\[key\]") as caught:
        await registry.get(spec).complete(ask(), observer)
    assert caught.value.__context__ is None
    shown = (
        "".join(traceback.format_exception(caught.value)) + repr(observer.calls) + repr(vars(registry)) + caplog.text
    )
    assert not any(key in shown for key in KEYS.values())


async def test_a_wait_hint_is_honoured_up_to_the_cap(spec, server, make_registry, observer):
    server.respond = in_turn(Fault("rate_limit", wait=0.01), Fault("rate_limit", wait=100), "Adopt it.")
    await make_registry(use_cache=False, limits={"max_wait_seconds": 0.02}).get(spec).complete(ask(), observer)
    assert [wait for _, wait in observer.retries] == [0.01, 0.02]


async def test_a_stalled_request_meets_its_deadline(spec, server, make_registry, observer):
    server.respond = in_turn(Fault("stall"))
    model = make_registry(use_cache=False, limits={"deadline_seconds": 0.05, "attempts": 2}).get(spec)
    with pytest.raises(TransientError, match="deadline_seconds"):
        await model.complete(ask(), observer)
    assert len(observer.calls) == 2


async def test_a_cancelled_request_is_settled(spec, server, registry, observer):
    server.respond = in_turn(Fault("stall"))
    async with anyio.create_task_group() as group:
        group.start_soon(registry.get(spec).complete, ask(), observer)
        while not server.requests:  # noqa: ASYNC110 (filled by another thread)
            await anyio.sleep(0.005)
        group.cancel_scope.cancel()
    (call,) = observer.calls
    assert call.error == "cancelled"
    assert call.usage.cost_usd > 0
    assert observer.reserved == observer.released


async def test_the_budget_stops_a_request_before_it_goes(spec, server, registry):
    class Broke(RecordingObserver):
        async def reserve(self, model, worst_case_usd):
            raise BudgetError("No.")

    observer = Broke()
    with pytest.raises(BudgetError):
        await registry.get(spec).complete(ask(), observer)
    assert not server.requests
    assert not observer.calls


async def test_the_look_up_fails_only_when_it_is_sure(spec, server, make_registry):
    model = make_registry(use_cache=False).get(spec)
    name = spec.partition(":")[2]
    for inconclusive in (
        None,
        Fault("restricted_key"),
        Fault("unavailable"),
        Fault("html"),
        Fault("raw", '{"error": {"message": "Missing scopes: api.model.read"}}', status=401),
        Fault("raw", '{"detail": "Not Found"}', status=404),
        Fault("raw", f'{{"error": {{"message": "Invalid URL (GET /v1/models/{name})"}}}}', status=404),
    ):
        server.on_lookup = lambda request, fault=inconclusive: fault
        await model.check()
    assert [request.model for request in server.lookups] == [name] * 7
    server.on_lookup = lambda request: Fault("bad_key")
    with pytest.raises(AccountError):
        await model.check()
    server.retired.add(name)
    with pytest.raises(UnknownModelError):
        await model.check()
    assert not server.requests
