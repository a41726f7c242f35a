"""What is sent to which model, and what is learnt from a refusal."""

import json

import anyio
import pytest

from debate.errors import ModelError, UnknownModelError
from debate.models.hosted.pricing import Pricing
from debate.models.hosted.services import find_service
from tests.loopback import Fault, in_turn
from tests.models.support import CLAUDE, GEMINI, GPT, HOSTED, OLLAMA, SCHEMA, RecordingObserver, ask, services

pytestmark = pytest.mark.anyio

WISHES = {"temperature": 0.3, "top_p": 0.8, "frequency_penalty": 0.5}


async def test_the_shipped_capabilities_are_accepted_at_once(server, registry):
    takes_sampling = {
        "openai": {"gpt-6.1-terra": True, "gpt-6-luna": True, "gpt-5.4-mini": True, "gpt-4.1": True}
        | {"gpt-6.2-sol": False, "gpt-6.3-astra": False},
        "anthropic": dict.fromkeys(("claude-sonnet-5-5", "claude-haiku-5-5", "claude-sonnet-5-6"), False)
        | dict.fromkeys(("claude-opus-5-5", "claude-opus-5", "claude-haiku-4-5"), False),
        "google": {"gemini-4-hydrogen": False, "gemini-3.5-flash-lite": False},
        "ollama": {"llama3.2": True},
    }
    observer = RecordingObserver()
    for provider, models in takes_sampling.items():
        for name, takes in models.items():
            reply = await registry.get(f"{provider}:{name}").complete(ask(sampling=WISHES, schema=SCHEMA), observer)
            assert (WISHES.items() <= reply.sent.items()) == takes, name
            assert ("temperature" in json.dumps(server.requests[-1].body)) == takes, name
    assert not any(call.error for call in observer.calls)


@pytest.mark.parametrize("spec", ["openai:gpt-6.2-sol", CLAUDE, GEMINI])
async def test_refused_parameters_are_dropped_once_and_cost_no_attempt(spec, server, make_registry, observer):
    registry = make_registry(use_cache=False, capabilities={spec: {"sampling": list(WISHES)}}, limits={"attempts": 1})
    refused = ["frequency_penalty"] if spec == GEMINI else list(WISHES)
    async with anyio.create_task_group() as group:
        for _ in range(3):
            group.start_soon(registry.get(spec).complete, ask(sampling=WISHES), observer)
    assert sorted(notice.split("`")[1] for notice in observer.notices) == sorted(refused)
    server.requests.clear()
    reply = await registry.get(spec).complete(ask(sampling=WISHES), observer)
    assert [name for name in WISHES if name not in reply.sent] == refused
    assert len(server.requests) == 1
    assert not observer.retries


@pytest.mark.parametrize(
    ("spec", "refusal", "setting"),
    [(GPT, "reasoning_effort", "effort"), (CLAUDE, "thinking.type", "thinking"), (GEMINI, "Thinking level", "effort")],
)
async def test_a_refused_thinking_setting_is_replaced_by_thinking_room(spec, refusal, setting, server, registry):
    server.respond = in_turn(Fault("refused_parameter", refusal), "Adopt it.")
    reply = await registry.get(spec).complete(ask(), RecordingObserver())
    assert setting not in reply.sent
    assert server.requests[1].cap > 4096


@pytest.mark.parametrize("spec", HOSTED)
async def test_refusing_what_was_not_sent_ends_the_loop(spec, server, registry):
    server.respond = in_turn(Fault("refused_parameter", "temperature"))
    with pytest.raises(ModelError, match="rejected"):
        await registry.get(spec).complete(ask(sampling=WISHES), RecordingObserver())
    assert len(server.requests) <= 2


async def test_a_plain_server_gets_only_what_it_accepts(server, registry):
    def respond(request):
        for name in ("stream_options", "response_format", "temperature"):
            if name in request.body:
                return Fault("raw", json.dumps({"error": {"message": f"No {name}", "param": "model"}}), status=400)
        if request.system:
            return Fault("bad_request", "System role not supported")
        if request.cap > 1000:
            return Fault(
                "bad_request", "The maximum context length is 1024 tokens (9 in the prompt, 2348 in the completion)."
            )
        return '{"a": "b"}'

    server.respond = respond
    observer = RecordingObserver(streaming=True)
    reply = await registry.get(OLLAMA).complete(ask(schema=SCHEMA, sampling=WISHES), observer)
    assert reply.sent == {"top_p": 0.8, "frequency_penalty": 0.5, "max_tokens": 300, "effort": "none"}
    assert server.requests[-1].user.startswith("You argue for.")
    assert server.requests[-1].user.endswith(json.dumps(SCHEMA))
    assert len(observer.notices) == 5
    assert reply.usage.output_tokens > 0


async def test_the_cap_is_renamed_and_never_dropped(server, make_registry, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.endpoint)
    monkeypatch.setenv("PROXY_KEY", server.env()["OPENAI_API_KEY"])
    registry = make_registry(endpoints={"proxy": {"base_url": f"{server.url}/openai/v1", "key_variable": "PROXY_KEY"}})
    await registry.get(GPT).complete(ask(), RecordingObserver())
    assert server.requests[-1].body["max_tokens"] == 300
    await registry.get("proxy:gpt-6-luna").complete(ask(), RecordingObserver())
    assert server.requests[-1].body["max_completion_tokens"] > 300


@pytest.mark.parametrize("key", [None, "the-endpoints-own-key"])
async def test_an_endpoint_gets_nothing_of_openais(key, server, make_registry, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: private\nauthorization: Bearer private")
    monkeypatch.setenv("OWN_KEY", key or "")
    model = make_registry(endpoints={"own": {"base_url": server.endpoint, "key_variable": key and "OWN_KEY"}}).get(
        "own:a/b"
    )
    await model.check()
    await model.complete(ask(), RecordingObserver())
    for request in (*server.lookups, *server.requests):
        assert "private" not in str(request.headers)
        assert (request.key, request.model) == (key or "none", "a/b")


async def test_a_retired_claude_is_found_though_still_listed(server, registry):
    server.on_lookup = lambda request: Fault("raw", '{"lifecycle": "retired"}')
    with pytest.raises(UnknownModelError, match="is retired"):
        await registry.get(CLAUDE).check()


def test_patterns_layer_with_the_most_specific_on_top():
    settings = services(capabilities={"gpt-6-luna-2*": {"thinking_room": 7}, "openai:*": {"effort": "high"}})
    luna = settings.capability("openai:gpt-6-luna-2026")
    assert (luna.thinking_room, luna.effort, "top_p" in luna.sampling) == (7, "none", True)
    assert settings.capability("openai:new").effort == "high"
    assert settings.capability("anthropic:claude-haiku-4-5").effort is None


async def test_claude_is_asked_to_cache_only_a_long_start_that_recurs(server, make_registry):
    long = "A document. " * 300
    for changes in ({"system": long, "recurs": True}, {"system": long}, {"recurs": True}):
        await make_registry().get(CLAUDE).complete(ask(**changes), RecordingObserver())

    assert ["ephemeral" in str(request.body) for request in server.requests] == [True, False, False]
    assert server.requests[0].system == long


async def test_gpt_is_asked_to_cache_only_a_start_that_recurs(server, registry):
    observer = RecordingObserver()
    for spec, recurs in ((GPT, True), (GPT, False), ("openai:gpt-5.5", True), (OLLAMA, True)):
        await registry.get(spec).complete(ask(recurs=recurs), observer)

    marked = [{"type": "text", "text": "You argue for.", "prompt_cache_breakpoint": {"mode": "explicit"}}]
    assert [request.body["messages"][0]["content"] for request in server.requests] == [marked, *["You argue for."] * 3]
    options = [request.body.get("prompt_cache_options") for request in server.requests]
    assert (options, observer.notices) == ([{"mode": "explicit"}] * 2 + [None] * 2, [])


@pytest.mark.parametrize("name", ["prompt_cache_options", "messages[0].content[0].prompt_cache_breakpoint"])
async def test_both_cache_settings_are_dropped_if_one_is_refused(server, registry, name):
    server.respond = in_turn(Fault("refused_parameter", name), "Adopt it.")
    await registry.get(GPT).complete(ask(recurs=True), RecordingObserver())
    assert ["prompt_cache" in str(request.body) for request in server.requests] == [True, False]


def test_a_copy_of_earlier_defaults_gets_the_corrected_price_and_effort():
    copied = {"anthropic:claude-sonnet-5-6": {"input": 2, "output": 10}}
    settings, spec = services(prices=copied, capabilities={"google:*": {"effort": "low"}}), next(iter(copied))
    pricing = Pricing(find_service(spec, settings), spec, settings.given_price(spec))

    assert [pricing.cost(1000, 0, read=1000), pricing.cost(1000, 0, written=1000)] == pytest.approx([1e-4, 25e-4])
    assert settings.capability("google:gemini-3.5-flash-lite").effort is None
    assert services(prices={spec: {"input": 1, "output": 10}}).given_price(spec).input == 1
