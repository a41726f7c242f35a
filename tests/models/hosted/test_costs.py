"""What a request reserves, and what it is then counted as."""

import base64
import json
import random
import socket
import string

import anyio
import pytest

from debate.errors import TransientError
from debate.models.hosted.tokens import max_tokens_in
from tests.loopback import Fault, in_turn
from tests.models.support import CLAUDE, GPT, HOSTED, SCHEMA, RecordingObserver, ask
from tests.support.speeches import AGAINST, FOR
from tests.support.tokens import dense_tokens

pytestmark = pytest.mark.anyio

_chance = random.Random(0)
TEXTS = {
    "figures": "\n".join(f"{row},{_chance.random() * 1e4:.2f}, 7 3" for row in range(100)),
    "japanese": "宿題は廃止すべきです。憂鬱な薔薇の價値を議論する。" * 40,
    "thai": "ควรยกเลิกการบ้านหรือไม่ " * 40,
    "emoji": "👩‍👩‍👧🇯🇵🧮" * 60,
    "base64": base64.b64encode(_chance.randbytes(900)).decode(),
    "code": "for (i=0;i<n;++i) {\n\tx[i]=y[i]*0.5f;\n}\n" * 40,
}
PROSE = "\n".join((*FOR, *AGAINST))


@pytest.mark.parametrize("spec", HOSTED)
async def test_the_reservation_covers_any_script(server, make_registry, spec):
    server.count = dense_tokens
    for name, text in TEXTS.items():
        observer = RecordingObserver()
        reply = await make_registry(use_cache=False).get(spec).complete(ask(text), observer)
        assert observer.estimates[0].usage.input_tokens >= reply.usage.input_tokens > len(text) / 3, name


def test_prose_is_bounded_far_below_its_bytes_but_random_letters_are_not():
    assert max_tokens_in(PROSE) < 0.55 * len(PROSE)
    assert max_tokens_in("".join(_chance.choices(string.ascii_lowercase, k=1000))) > 750


async def test_the_reservation_has_the_schema_the_surcharge_and_the_higher_tier(server, make_registry):
    async def reserved(spec, **changes):
        await make_registry(use_cache=False).get(spec).complete(ask(**changes), observer := RecordingObserver())
        assert observer.reserved == [observer.estimates[0].usage.cost_usd]
        return observer.estimates[0].usage

    plain = await reserved(CLAUDE)
    assert (await reserved(CLAUDE, schema=SCHEMA)).input_tokens > plain.input_tokens + len(json.dumps(SCHEMA))
    assert (await reserved(CLAUDE, recurs=True)).cost_usd == pytest.approx(plain.cost_usd + plain.input_tokens * 5e-7)
    assert (await reserved("anthropic:claude-haiku-5-5", system="7" * 101_000)).cost_usd > 101_000 * 5e-7


async def test_documents_that_the_service_has_counted_are_reserved_at_that_count(server, registry):
    documents, observer = "\n".join([PROSE] * 200), RecordingObserver()
    server.count = dense_tokens
    for text in ("Open.", TEXTS["figures"], TEXTS["figures"] * 2):
        await registry.get(GPT).complete(ask(text, system=documents), observer)

    pairs = zip(observer.estimates, observer.calls, strict=True)
    first, *later = [estimate.usage.input_tokens / call.usage.input_tokens for estimate, call in pairs]
    assert first > 1.5
    assert all(1 <= ratio < 1.02 for ratio in later)


async def test_an_embedding_reserves_for_its_script(server, registry):
    await registry.embedder("openai:text-embedding-3-small").embed([TEXTS["thai"]], observer := RecordingObserver())
    assert observer.reserved[0] >= dense_tokens(TEXTS["thai"]) * 2e-8


@pytest.mark.parametrize("spec", HOSTED)
@pytest.mark.parametrize("kind", ["stall", "disconnect", "html"])
async def test_a_call_with_no_counts_costs_its_reservation(server, make_registry, spec, kind):
    server.respond, observer = in_turn(Fault(kind)), RecordingObserver()
    limits = {"attempts": 1, "deadline_seconds": 0.05 if kind == "stall" else 60}
    with pytest.raises(TransientError):
        await make_registry(use_cache=False, limits=limits).get(spec).complete(ask(), observer)
    assert observer.calls[0].usage == observer.estimates[0].usage


async def test_a_cancelled_call_costs_its_reservation(server, registry):
    server.respond, observer = in_turn(Fault("stall")), RecordingObserver()
    async with anyio.create_task_group() as group:
        group.start_soon(registry.get(GPT).complete, ask(), observer)
        while not server.requests:  # noqa: ASYNC110 (the server's threads add to it)
            await anyio.sleep(0.01)
        group.cancel_scope.cancel()
    assert observer.calls[0].usage.cost_usd == observer.reserved[0]


@pytest.mark.parametrize("spec", HOSTED)
async def test_a_call_that_was_refused_or_never_connected_costs_nothing(server, make_registry, monkeypatch, spec):
    server.respond, observer = in_turn(Fault("unavailable")), RecordingObserver()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for _ in range(2):
            with pytest.raises(TransientError):
                await make_registry(use_cache=False, limits={"attempts": 1}).get(spec).complete(ask(), observer)
            for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
                monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert ([call.usage.cost_usd for call in observer.calls], len(server.requests)) == ([0, 0], 1)


@pytest.mark.parametrize("spec", HOSTED)
@pytest.mark.parametrize("answer", ["It pays. " * 4000, "1234567890" * 1000, Fault("no_finish")], ids=range(3))
async def test_a_stream_that_overruns_or_breaks_off_stays_within_its_reservation(server, make_registry, spec, answer):
    server.count, server.respond, observer = dense_tokens, in_turn(answer, "Whole."), RecordingObserver()
    observer.has_budget = True

    reply = await make_registry(capabilities={spec: {"thinking_room": 0}}).get(spec).complete(ask(), observer)

    assert dense_tokens(reply.text) <= observer.calls[0].usage.output_tokens == 439
    assert observer.calls[0].usage.cost_usd <= observer.reserved[0]


@pytest.mark.parametrize(
    ("completion", "total", "output"), [(100, 2600, 2100), (2100, 2600, 2100), (100, None, 2100), (2100, None, 2100)]
)
async def test_reasoning_is_counted_once_wherever_it_is_reported(server, registry, observer, completion, total, output):
    usage = {"prompt_tokens": 500, "completion_tokens": completion, "total_tokens": total}
    usage["completion_tokens_details"] = {"reasoning_tokens": 2000}
    choice = {"delta" if observer.streaming else "message": {"content": "Adopt it."}, "finish_reason": "stop"}
    document = json.dumps({"choices": [choice], "usage": usage})
    server.respond = in_turn(Fault("raw", f"data: {document}\n\n" if observer.streaming else document))

    replies = [await registry.get(GPT).complete(ask(attempt=attempt), observer) for attempt in range(2)]

    assert (replies[0].usage.output_tokens, replies[0].usage.cost_usd) == (output, pytest.approx(0.011))
    assert observer.reserved[1] >= replies[1].usage.cost_usd  # the cap did not limit the first
