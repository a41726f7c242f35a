"""Web searches at Anthropic and OpenAI, and seats on the Responses API."""

import io

import pytest
from PIL import Image

from debate.errors import ModelError, RefusalError, TransientError
from debate.models.protocol import Message
from tests.loopback import Fault, Page, in_turn
from tests.loopback.search import PAUSED, RESULT_TOKENS
from tests.models.support import CLAUDE, GPT, SCHEMA, RecordingObserver, ask

pytestmark = pytest.mark.anyio

PAGES = [Page("https://a.example/", "Listed"), Page("https://b.example/x", "Cited", "It&#x27;s 12 hours for 1,2...")]
PRO = "openai:gpt-5.4-pro"


@pytest.mark.parametrize(("model", "passages"), [(CLAUDE, ("It's 12 hours for …",)), (GPT, ())])
async def test_a_search_gives_pages_and_no_summary_and_has_a_fee(server, registry, observer, model, passages):
    server.on_search = in_turn(PAGES)

    reply = await registry.get(model).complete(ask(search=True), observer)

    cited, listed, _ = reply.hits
    assert (cited.url, cited.title, cited.passages) == ("https://b.example/x", "Cited", passages)
    assert (listed.url, listed.passages, reply.text) == ("https://a.example/", (), "")
    assert reply.usage.searches == 1
    assert reply.usage.cost_usd == pytest.approx(registry.price(model, RESULT_TOKENS, 100) + 0.01)
    assert reply.usage.cost_usd < observer.reserved[0]
    body = server.requests[0].body
    assert (body.get("max_tool_calls") or body["tools"][0]["max_uses"]) == 1 and not body.get("store")


async def test_a_model_with_a_price_of_the_users_still_has_the_fee(server, make_registry, observer):
    registry = make_registry(prices={"openai:own": {"input": 0, "output": 0}})

    assert (await registry.get("openai:own").complete(ask(search=True), observer)).usage.cost_usd == 0.01


@pytest.mark.parametrize(("model", "words"), [(CLAUDE, "too_many_requests"), (GPT, "failed")])
async def test_an_error_with_http_200_is_a_failure_whose_tokens_count(server, registry, observer, model, words):
    server.on_search = in_turn(Fault("search_error", "too_many_requests"))

    with pytest.raises(ModelError, match=words):
        await registry.get(model).complete(ask(search=True), observer)

    [call] = observer.calls
    assert (call.failed, call.usage.searches, call.usage.input_tokens) == (True, 0, RESULT_TOKENS)


@pytest.mark.parametrize(("second", "hits"), [(PAGES, 3), (Fault("pause_turn"), 0)])
async def test_a_paused_reply_is_sent_back_once(server, registry, observer, second, hits):
    server.on_search = in_turn(Fault("pause_turn"), second)

    reply = await registry.get(CLAUDE).complete(ask(search=True), observer)

    assert (len(reply.hits), len(server.requests), reply.usage.input_tokens) == (hits, 2, 2 * RESULT_TOKENS)
    assert server.requests[1].turns[-1] == {"role": "assistant", "content": PAUSED}


async def test_a_search_does_not_raise_the_worst_case_of_other_calls(server, registry):
    before, after = RecordingObserver(), RecordingObserver()
    await registry.get(CLAUDE).complete(ask("One."), before)
    await registry.get(CLAUDE).complete(ask(search=True), RecordingObserver())
    await registry.get(CLAUDE).complete(ask("Two."), after)

    assert after.reserved[0] < 1.05 * before.reserved[0]


async def test_a_model_that_chat_refuses_is_called_on_responses_from_then_on(server, registry, observer):
    server.respond = in_turn("Adopt it.", '{"a": "b"}')
    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "JPEG")

    first = await registry.get(PRO).complete(ask(), observer)
    shown = observer.shown
    second = ask(schema=SCHEMA, messages=(Message("user", "Read it.", picture.getvalue()),))
    await registry.get(PRO).complete(second, observer)

    assert first.text == "Adopt it." and shown == (first.text if observer.streaming else "")
    assert first.usage.cost_usd > 0 and observer.calls[0].usage.cost_usd == 0 and not observer.retries
    assert [request.is_responses for request in server.requests] == [False, True, True]
    last = server.requests[-1]
    assert (last.system, last.schema, last.body["store"], len(last.pictures)) == ("You argue for.", SCHEMA, False, 1)


async def test_responses_reads_the_documents_from_the_prompt_cache(server, registry, observer):
    documents, model = "A long contract. " * 400, registry.get("openai:gpt-6-luna-codex")
    sampling = {"temperature": 0.3, "frequency_penalty": 0.5}

    for text in ("One.", "Two."):
        reply = await model.complete(ask(text, system=documents, shared=len(documents), sampling=sampling), observer)

    assert reply.usage.cached_input_tokens > 1000 and len(server.requests) == 3
    assert "frequency_penalty" not in reply.sent and reply.sent["temperature"] == 0.3


@pytest.mark.parametrize(
    ("kind", "error"),
    [("refusal", RefusalError), ("blocked_prompt", RefusalError)]
    + [(kind, TransientError) for kind in ("no_finish", "stream_error", "thinking_only", "empty_text", "html")],
)
async def test_a_reply_on_responses_that_is_not_whole_is_no_speech(server, registry, observer, kind, error):
    server.respond = in_turn(Fault(kind))

    with pytest.raises(error):
        await registry.get(PRO).complete(ask(), observer)


async def test_a_cut_reply_on_responses_is_marked(server, registry, observer):
    server.respond = in_turn(Fault("truncated"))

    assert (await registry.get(PRO).complete(ask(), observer)).truncated
