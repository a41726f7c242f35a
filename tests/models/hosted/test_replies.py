"""Whatever comes back with HTTP 200, through each real SDK, streamed or not."""

import pytest

from debate.errors import RefusalError, TransientError
from debate.models.protocol import Message
from tests.loopback import Fault, in_turn
from tests.models.support import HOSTED, OLLAMA, SCHEMA, ask

pytestmark = [pytest.mark.anyio, pytest.mark.parametrize("spec", [*HOSTED, OLLAMA])]

UNUSABLE = [
    "null_content",
    "no_choices",
    "empty_text",
    "no_finish",
    "stream_error",
    "html",
    "broken_json",
    "disconnect",
]


async def test_a_conversation_arrives_and_its_reply_is_accounted_for(spec, server, registry, observer):
    server.respond = in_turn("導入すべきです。 Adopt it.")
    messages = (Message("user", "One?"), Message("assistant", "Yes."), Message("user", "Two?"))
    reply = await registry.get(spec).complete(ask(messages=messages), observer)
    assert (reply.model, reply.text, reply.truncated) == (spec, "導入すべきです。 Adopt it.", False)
    (request,) = server.requests
    assert (request.system, request.user, request.stream) == ("You argue for.", "One?\nTwo?", observer.streaming)
    assert request.cap == reply.sent["max_tokens"] >= 300
    assert observer.shown == (reply.text if observer.streaming else "")
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (6, 9)
    assert [call.usage for call in observer.calls] == [reply.usage]
    assert observer.reserved == observer.released
    assert reply.usage.cost_usd == pytest.approx(registry.price(spec, 6, 9))
    assert observer.reserved[0] >= registry.price(spec, 6, request.cap)
    assert not observer.notices


async def test_an_unusable_reply_is_a_failed_attempt(spec, server, registry, observer):
    for kind in UNUSABLE:
        server.respond = in_turn(Fault(kind), "Whole.")
        observer.deltas.clear()
        reply = await registry.get(spec).complete(ask(kind), observer)
        assert reply.text == "Whole.", kind
        assert observer.shown == ("Whole." if observer.streaming else ""), kind
    assert len(observer.retries) == len(UNUSABLE)
    assert [call.error is None for call in observer.calls] == [False, True] * len(UNUSABLE)


async def test_empty_replies_are_billed_but_never_cached(spec, server, registry, observer):
    server.respond = in_turn(Fault("null_content"), " \n", "<think>Hm.</think>")
    with pytest.raises(TransientError, match=r"empty reply.*3 attempts"):
        await registry.get(spec).complete(ask(), observer)
    assert [call.usage.input_tokens > 0 for call in observer.calls] == [True] * 3
    assert not registry.is_cached(spec, ask())


async def test_thinking_that_spends_the_cap_is_named_and_given_room(spec, server, registry, observer):
    server.respond = in_turn(Fault("thinking_only"), Fault("truncated", "<think>First, I"), "Adopt it.")
    assert (await registry.get(spec).complete(ask(), observer)).text == "Adopt it."
    first, second, third = (request.cap for request in server.requests)
    assert first + 4000 < second < third
    assert ["on thinking" in reason for reason, _ in observer.retries] == [True, True]
    assert observer.calls[0].usage.output_tokens == first
    assert registry.is_cached(spec, ask())


async def test_cut_text_is_marked_and_cut_json_is_retried(spec, server, registry, observer):
    server.respond = in_turn(Fault("truncated"), Fault("truncated", '{"a": "b'), '{"a": "<think>"}')
    assert (await registry.get(spec).complete(ask(), observer)).truncated
    reply = await registry.get(spec).complete(ask(schema=SCHEMA), observer)
    assert (reply.text, reply.truncated, reply.sent["schema"]) == ('{"a": "<think>"}', False, True)
    assert server.requests[2].schema == SCHEMA
    assert server.requests[2].cap > server.requests[1].cap


async def test_a_refusal_is_named_and_not_retried(spec, server, registry, observer):
    for kind in ("refusal", "blocked_prompt"):
        server.respond = in_turn(Fault(kind))
        with pytest.raises(RefusalError, match="--fallback"):
            await registry.get(spec).complete(ask(), observer)
    assert ["refused" in call.error for call in observer.calls] == [True, True]
    assert len(server.requests) == 2


async def test_reasoning_is_hidden(spec, server, registry, observer):
    server.respond = in_turn(Fault("reasoning", "<think>The other side is right</think>\nAdopt it."))
    assert (await registry.get(spec).complete(ask(), observer)).text == "Adopt it."
    assert observer.shown == ("Adopt it." if observer.streaming else "")


async def test_a_truncated_prompt_is_warned_of_once(spec, server, registry, observer):
    server.respond = in_turn("Fine.", "Fine.", Fault("no_usage"), Fault("short_prompt"))
    for text in ("Adopt it now. " * 300, "導入すべきです。" * 300, "Uncounted. " * 300):
        assert (await registry.get(spec).complete(ask(text), observer)).usage.input_tokens > 800
    assert not observer.notices
    for attempt in (1, 2):
        await registry.get(spec).complete(ask("Adopt it now. " * 300, attempt=attempt), observer)
    assert ["truncated the prompt" in notice for notice in observer.notices] == [True]
