"""Where a model's prompts go, and Ollama's own API: its cloud and its context."""

import json

import pytest

from debate.errors import ContextError
from tests.loopback import OllamaModel
from tests.models.support import GPT, OLLAMA, SCHEMA, RecordingObserver, ask

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("spec", "env", "destination"),
    [
        *((spec, {}, None) for spec in ("local", "local:a/b", "human", "nli:a/b", "nli:a/b+local", "vllm:a", OLLAMA)),
        *((f"ollama:{name}", {}, None) for name in ("cloud", "word-cloud", "cloud-writer:7b", "a:cloudy")),
        *((f"ollama:{name}", {}, "ollama (ollama.com)") for name in ("glm:cloud", "gpt-oss:120b-cloud", "a:8b:Cloud")),
        (OLLAMA, {"OLLAMA_HOST": "box.test"}, "ollama (box.test:11434)"),
        (GPT, {"OPENAI_BASE_URL": ""}, "openai (api.openai.com)"),
        (GPT, {"OPENAI_BASE_URL": "http://me:secret@box.test/v1"}, "openai (box.test)"),
        (GPT, {"OPENAI_BASE_URL": "http://localhost:4000/v1"}, "openai (localhost:4000)"),
        ("lab:a", {}, "lab (lab.test:8000)"),
    ],
)
async def test_the_destination_is_known_with_no_request(server, make_registry, monkeypatch, spec, env, destination):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    registry = make_registry(endpoints={"lab": {"base_url": "http://lab.test:8000/v1"}})

    assert (registry.spec(spec).destination, server.lookups) == (destination, [])


@pytest.mark.parametrize(("name", "host"), [("glm:cloud", None), ("copy", "https://ollama.com:443")])
async def test_a_model_in_ollamas_cloud_is_treated_as_hosted(server, make_registry, name, host):
    server.ollama[name] = OllamaModel(remote_host=host)
    server.respond, spec = lambda request: '{"a": "b"}', f"ollama:{name}"

    for attempt in range(2):  # the second registry has its look-up from the cache
        registry, observer = make_registry(), RecordingObserver()
        await registry.check(spec, "")
        assert (registry.spec(spec).destination, registry.price(spec, 9, 9)) == ("ollama (ollama.com)", None)
        assert not registry.spec(spec).gives_odds

        reply = await registry.get(spec).complete(ask(schema=SCHEMA, attempt=attempt), observer)
        assert (observer.reserved, reply.usage.cost_usd, server.requests[-1].schema) == ([None], None, None)
        assert server.requests[-1].user.endswith(json.dumps(SCHEMA))
        assert "ollama.com" in observer.notices[0]


async def test_ollama_gets_more_context_after_a_refusal_up_to_the_maximum_of_its_model(server, registry):
    server.ollama["a"], server.count = OllamaModel(context_length=20_000), len
    model, observer = registry.get("ollama:a"), RecordingObserver()

    for digits in (9000, 100):
        assert (await model.complete(ask("7" * digits), observer)).usage.cost_usd == 0
    with pytest.raises(ContextError):
        await model.complete(ask("7" * 21_000), observer)

    contexts = [request.body["options"]["num_ctx"] for request in server.requests]
    assert (contexts, observer.retries) == ([4096, 8192, 16_384, 16_384, 16_384, 20_000], [])
