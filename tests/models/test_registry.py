"""Names, keys, prices, and the embedded model's place among the wrappers."""

import re

import pytest

from debate.errors import AccountError, InputError, TransientError
from debate.models.hosted.services import find_service
from debate.models.protocol import Reply
from tests.models.support import CLAUDE, GEMINI, GPT, OLLAMA, RecordingObserver, Scripted, ask, services

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("spec", "guess"),
    [
        ("opneai:gpt-6-luna", "openai:gpt-6-luna"),
        ("OpenAI: x", "openai:x"),
        ("openai/gpt-6-luna", "openai:gpt-6-luna"),
        ("gpt-6-luna", "openai:gpt-6-luna"),
        ("gemini:gemini-4-neon", "google:gemini-4-neon"),
        ("anthropic:", CLAUDE),
        ("locl", "local"),
        ("local:", "local"),
        ("", None),
    ],
)
async def test_a_malformed_name_gets_the_forms_and_a_guess(spec, guess, registry):
    with pytest.raises(InputError, match="The forms are openai:NAME") as caught:
        registry.get(spec)
    assert re.findall(r"Did you mean `(.*?)`", str(caught.value)) == ([guess] if guess else [])


async def test_keys(server, registry, monkeypatch):
    assert registry.keyed_providers() == ["openai", "anthropic", "google"]
    monkeypatch.setenv("OPENAI_API_KEY", " ")
    monkeypatch.delenv("GOOGLE_API_KEY")
    monkeypatch.setenv("GEMINI_API_KEY", "abc\n")
    assert registry.keyed_providers() == ["anthropic", "google"]
    for spec in (GEMINI, OLLAMA, "local", "local:a/b", "human", "nli:a/b"):
        registry.require_key(spec)
    for spec, variable in ((GPT, "OPENAI_API_KEY"), ("mistral:x", "MISTRAL_API_KEY")):
        with pytest.raises(InputError, match=variable):
            registry.require_key(spec)
    with pytest.raises(AccountError, match="OPENAI_API_KEY"):
        await registry.get(GPT).complete(ask(), RecordingObserver())
    monkeypatch.setenv("OPENAI_API_KEY", "two\nlines")
    with pytest.raises(InputError, match="Copy the key"):
        registry.require_key(GPT)
    assert not server.requests


async def test_prices(make_registry):
    registry = make_registry(prices={"vllm:rented*": {"input": 1, "output": 2}})
    assert registry.price(GPT, 1000, 1000) == pytest.approx(0.006)
    assert registry.price(GPT, 1_000_000, 0) > 1  # the dearer tier for long prompts
    assert registry.price("vllm:rented-7b", 1_000_000, 1_000_000) == pytest.approx(3)
    assert registry.price("mistral:mistral-large-latest", 1000, 1000) > 0
    assert [registry.price(spec, 9, 9) for spec in ("local", OLLAMA, "llamacpp:x")] == [0, 0, 0]
    assert [registry.price(spec, 9, 9) for spec in ("openai:unheard-of", "openrouter:unheard/of")] == [None, None]
    reply = await registry.get("openai:unheard-of").complete(ask(), observer := RecordingObserver())
    assert (reply.usage.cost_usd, observer.reserved) == (None, [None])


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434/v1"),
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":99", "http://127.0.0.1:99/v1"),
        ("[::1]", "http://[::1]:11434/v1"),
        ("box.test:99", "http://box.test:99/v1"),
        ("https://box.test/ollama/", "https://box.test/ollama/v1"),
        ("http://box.test:99/v1", "http://box.test:99/v1"),
    ],
)
def test_ollama_host_is_honoured(host, url, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert find_service(OLLAMA, services()).base_url == url


def test_a_bad_address_in_the_environment_is_named(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "example.test/v1")
    with pytest.raises(InputError, match="OPENAI_BASE_URL"):
        find_service(GPT, services())


@pytest.mark.parametrize(
    ("endpoints", "words"),
    [
        ({"openai": {"base_url": "http://a.test"}}, "is taken"),
        ({"a:b": {"base_url": "http://a.test"}}, "letters"),
        ({"own": {"base_url": "a.test:80"}}, "whole address"),
        ({"own": {"base_url": "http://a.test", "key_variable": "sk-pasted"}}, "not its value"),
    ],
)
def test_bad_endpoints_are_refused(endpoints, words):
    with pytest.raises(InputError, match=words) as caught:
        services(endpoints=endpoints)
    assert "sk-pasted" not in str(caught.value)


async def test_the_embedded_model_is_validated_retried_and_cached(make_registry, observer):
    local = Scripted(TransientError("Busy."), "", "<think>No.</think> Adopt it.")
    registry = make_registry(local)
    assert registry.get("local") is registry.get("local")
    assert (await registry.get("local").complete(ask(), observer)).text == "Adopt it."
    assert observer.shown == ("Adopt it." if observer.streaming else "")
    assert observer.reserved == observer.released == [0, 0, 0]
    assert registry.is_cached("local", ask())
    local.fingerprint = "weights-2"
    assert not registry.is_cached("local", ask())


async def test_odds_and_prefills(make_registry):
    local = Scripted(Reply(model="local", text="", odds={"Yes": 1}), "Yes, because", "Yes, because it \ud83d pays. ")
    model = make_registry(local).get("local")
    assert (await model.complete(ask(choices=("Yes", "No")), RecordingObserver())).odds == {"Yes": 1}
    assert (await model.complete(ask(prefill="Yes, because"), RecordingObserver())).text == "Yes, because it ? pays."


async def test_a_model_seen_to_reason_unmarked_is_held_back_from_then_on(make_registry):
    model = make_registry(Scripted(*["They are right.</think>Adopt it."] * 2)).get("local")
    assert (await model.complete(ask(), RecordingObserver())).text == "Adopt it."
    await model.complete(ask(attempt=1), observer := RecordingObserver(streaming=True))
    assert observer.shown == "Adopt it."
