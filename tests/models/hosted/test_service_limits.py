"""Quotas, overloads and refusals as the services word them, and replies that go wrong in their own ways."""

import json
import socket

import pytest
from huggingface_hub import HfApi

from debate.errors import AccountError, ContextError, RefusalError, TransientError, UnknownModelError
from debate.models.local import download
from debate.models.protocol import Reply
from debate.models.replies import parse_json
from tests.loopback import Fault, in_turn
from tests.models.support import CLAUDE, GEMINI, GPT, HOSTED, OLLAMA, SCHEMA, RecordingObserver, Scripted, ask

pytestmark = pytest.mark.anyio


def refusing(status, message):
    return Fault("raw", json.dumps({"error": {"code": status, "message": message}}), status=status)


def chat(**message):
    return Fault("raw", json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}))


async def complete(registry, model, request=None, observer=None):
    return await registry.get(model).complete(request or ask(), observer or RecordingObserver())


@pytest.mark.parametrize("model", HOSTED)
async def test_an_overload_is_waited_out_for_about_a_minute(server, make_registry, model, monkeypatch):
    async def no_sleep(seconds):
        pass

    monkeypatch.setattr("debate.models.wrappers.anyio.sleep", no_sleep)
    server.respond, observer = in_turn(Fault("unavailable")), RecordingObserver()

    with pytest.raises(TransientError, match="overloaded"):
        await complete(make_registry(limits={"backoff_seconds": 1}), model, observer=observer)

    assert 60 <= sum(wait for _, wait in observer.retries) <= 75


async def test_configured_attempts_hold_in_an_overload(server, make_registry):
    server.respond = in_turn(Fault("overloaded"))

    with pytest.raises(TransientError, match="3 attempts"):
        await complete(make_registry(limits={"attempts": 3}), CLAUDE)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("model", "fault", "kind", "words"),
    [
        (GPT, Fault("rate_limit", wait=86400), AccountError, r"wait of 24 h\. Resume after 20"),
        (
            GEMINI,
            refusing(429, "20 requests per day on the free tier. Please retry in 7h12m3s"),
            AccountError,
            "daily quota.*debate resume` in 7 h 13 min.*=google:gemini-3.5-flash-lite",
        ),
        (GEMINI, refusing(429, "Quota exceeded, limit: 0. Please retry in 20s."), AccountError, "daily quota"),
        (CLAUDE, refusing(400, "You have reached your specified API usage limits."), AccountError, "Raise that limit"),
        (CLAUDE, refusing(400, "anthropic-workspace-id is required"), AccountError, "ANTHROPIC_WORKSPACE_ID"),
        (OLLAMA, refusing(404, "This model is only supported in v1/responses."), UnknownModelError, "Chat Completions"),
        (
            OLLAMA,
            refusing(413, "Request too large on tokens per minute (TPM): Limit 3000, Requested 9000"),
            ContextError,
            "3,000 tokens per minute",
        ),
        *(
            (GEMINI, Fault("raw", json.dumps({"candidates": [{"finishReason": reason}]})), RefusalError, reason)
            for reason in ("ESCALATION", "PUP_LIMITED_DISABLED")
        ),
    ],
)
async def test_what_no_retry_can_mend_is_named_at_once(server, registry, model, fault, kind, words):
    server.respond = in_turn(fault)

    with pytest.raises(kind, match=words):
        await complete(registry, model)
    assert len(server.requests) == 1


async def test_a_limit_per_minute_lowers_the_cap_of_this_request_and_the_next(server, registry):
    def respond(request):
        wanted = 252 + request.cap
        too_large = refusing(413, f"Request too large on tokens per minute (TPM): Limit 2000, Requested {wanted}")
        return "Adopt it." if wanted <= 2000 else too_large

    server.respond = respond

    replies = [await complete(registry, OLLAMA, ask(text)) for text in ("One?", "Two?")]

    assert ([reply.text for reply in replies], len(server.requests)) == (["Adopt it."] * 2, 3)


async def test_the_workspace_is_sent_and_openai_is_told_not_to_store(server, registry, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")

    for model in (CLAUDE, GPT, OLLAMA):
        await complete(registry, model)

    assert server.requests[0].headers["anthropic-workspace-id"] == "wrkspc_1"
    assert [request.body.get("store") for request in server.requests] == [None, False, None]


async def test_a_look_up_that_cannot_tell_does_not_stop_the_run(server, make_registry):
    server.on_lookup = lambda request: Fault("unknown_model")
    registry = make_registry(endpoints={"groq": {"base_url": server.endpoint}})

    await registry.check("groq:openai/gpt-oss-20b", "")
    with pytest.raises(UnknownModelError):
        await registry.check("groq:llama", "")


async def test_a_connection_error_has_advice_for_its_own_endpoint(server, make_registry):
    server.respond = in_turn(Fault("disconnect"))

    with pytest.raises(TransientError, match=r"the vllm server .*`endpoints.vllm.base_url`") as failed:
        await complete(make_registry(endpoints={"vllm": {"base_url": server.endpoint}}), "vllm:a")
    assert "ollama" not in str(failed.value).lower()


async def test_json_is_read_from_the_reasoning_field_but_a_speech_is_not(server, registry):
    server.respond = in_turn(chat(content="", reasoning_content='Let me see. {"a": "b"}'))

    assert json.loads((await complete(registry, OLLAMA, ask(schema=SCHEMA))).text) == {"a": "b"}
    with pytest.raises(TransientError, match="empty reply"):
        await complete(registry, OLLAMA)


@pytest.mark.parametrize(
    "token", ["<|im_end|>", "<|eot_id|>", "<end_of_turn>", "</s>", "<|end|>", "<|endoftext|>", "</response>"]
)
async def test_a_speech_ends_before_an_end_token(make_registry, observer, token):
    cut = Reply(model="local", text=f"Firms should keep it.{token}\nuser\nAnd now <think>x</think> the", truncated=True)

    reply = await complete(make_registry(Scripted(cut)), "local", observer=observer)

    assert (reply.text, reply.truncated) == ("Firms should keep it.", False)
    assert observer.shown in ("", reply.text)


@pytest.mark.parametrize(
    "text",
    [
        "It ends at `</s>` there.",
        "It was <s>cheap</s> dear.",
        "See:\n```\n<|im_end|>\n```",
        "It sends <response>ok</response> back.",
    ],
)
async def test_a_quoted_end_token_stays(make_registry, text):
    assert (await complete(make_registry(Scripted(text)), "local")).text == text


async def test_the_tags_around_an_answer_are_removed(make_registry):
    wrapped = Scripted("<think>Hm.</think><response>Keep it.</response>")

    assert (await complete(make_registry(wrapped), "local")).text == "Keep it."


@pytest.mark.parametrize(
    ("first", "cut", "is_kept"),
    [
        ("Hm.</think>Keep it.", "So there are two points. Let me list", False),
        ("Keep it.", "Okay, the user wants a rebuttal. Let me list", False),
        ("Keep it.", "So there are two points. Let me list", True),
    ],
)
async def test_thinking_that_the_cap_cut_is_retried_with_room(make_registry, first, cut, is_kept):
    model = Scripted(first, Reply(model="local", text=cut, truncated=True), "Hm.</think>It pays.")
    registry = make_registry(model)

    replies = [await complete(registry, "local", ask(text)) for text in ("One?", "Two?")]

    assert replies[1].text == (cut if is_kept else "It pays.")
    assert is_kept or model.requests[2].max_tokens > 2 * model.requests[1].max_tokens


@pytest.mark.parametrize(
    "text",
    [
        '{"position": "against"} Correction: {"position": "for"}',
        """{"position": "against"} No: {'position': 'For',} As in {"position": "for|against"} and {"x": 1}""",
    ],
)
def test_the_last_object_that_fits_the_schema_is_taken(text):
    schema = {"properties": {"quote": {}, "position": {"enum": ["for", "against"]}}}

    assert parse_json(text, schema)["position"].lower() == "for"


@pytest.mark.parametrize("model", [*HOSTED, OLLAMA])
async def test_a_stream_that_ignores_the_cap_is_closed(server, registry, model):
    server.respond, observer = in_turn("It pays. " * 10_000), RecordingObserver()
    observer.has_budget = True

    reply = await complete(registry, model, observer=observer)

    assert (server.requests[0].stream, reply.truncated) == (True, True)
    assert len(reply.text) / 4 < 1.25 * server.requests[0].cap + 80


def test_a_hub_that_does_not_answer_times_out(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        api = HfApi(endpoint=f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setattr("huggingface_hub.model_info", api.model_info)
        monkeypatch.setattr(download, "HUB_SECONDS", 0.2)
        with pytest.raises(UnknownModelError, match="timed out"):
            download.list_hub_files("acme/model")
