"""A model's abilities, and the one place that reads its name."""

import re
from pathlib import Path

import pytest

import debate
from debate.core.paths import model_name
from debate.errors import InputError
from debate.models.hosted.pricing import Pricing
from debate.models.spec import ModelSpec
from tests.loopback import OllamaModel
from tests.models.support import GPT, services

pytestmark = pytest.mark.anyio
READS_A_NAME = re.compile(
    r"""(startswith|removeprefix)\(\(?f?"(local|nli|ollama|llamacpp|openai|anthropic|google|\{\w+\}):(?! )"""
    r"""|(model|spec|name|judge|scorer|moderator)\.r?(partition|split)\("[:+]|"\+local|[=!]= "(local|nli)\""""
)


def test_only_one_module_takes_a_models_name_apart():
    root = Path(debate.__file__).parent
    readers = {
        file.relative_to(root).as_posix() for file in root.rglob("*.py") if READS_A_NAME.search(file.read_text("utf-8"))
    }

    assert readers == {"core/model_name.py", "models/local/download.py"}  # the second reads a hub's OWNER/REPO:FILE


@pytest.mark.parametrize(
    ("name", "kind", "odds", "billing", "remote"),
    [
        ("local:a/b", "embedded", True, "free", False),
        ("ollama:a", "hosted", True, "free", False),
        ("llamacpp:a", "hosted", True, "free", False),
        ("vllm:a", "hosted", False, "free", False),
        ("ollama:a:cloud", "hosted", False, "unknown", True),
        (GPT, "hosted", False, "priced", True),
        ("nli:a/b+local", "classifier", False, "free", False),
        ("human", "human", False, "free", False),
    ],
)
def test_abilities(name, kind, odds, billing, remote):
    spec = ModelSpec.presumed(name, services())

    assert (spec.kind, spec.gives_odds, spec.billing, spec.is_remote) == (kind, odds, billing, remote)


def test_a_classifier_may_name_a_second_judge_whose_folders_no_report_shows():
    spec = ModelSpec("nli:a/b+local:/home/me/c.gguf", services())

    assert (spec.first, spec.id, spec.second) == ("nli:a/b", "a/b", "local:/home/me/c.gguf")
    assert model_name(spec.name) == "nli:a/b+local:c.gguf"


def test_the_context_window_with_no_look_up():
    settings = services(local={"context_tokens": 3000}, capabilities={"vllm:set": {"context_tokens": 5000}})
    names = ("openai:gpt-4o", "local:a/b", "vllm:set", "vllm:other", "openai:unheard-of", "human")

    assert [ModelSpec(name, settings).context_tokens for name in names] == [128_000, 3000, 5000, None, None, None]
    assert ModelSpec("vllm:set", settings).profile().reads_tokens == 2000


@pytest.mark.parametrize(
    ("name", "window"), [("anthropic:a", 7000), ("google:a", 8000), ("ollama:a", 9000), ("openai:gpt-4o", 128_000)]
)
async def test_the_look_up_finds_the_context_window_and_caches_it(server, make_registry, monkeypatch, name, window):
    server.model_entry = {"max_input_tokens": 7000, "inputTokenLimit": 8000}
    server.ollama["a"] = OllamaModel(context_length=9000)
    first, second = make_registry(), make_registry()
    await first.check(name, "")
    server.lookups.clear()
    monkeypatch.setattr(Pricing, "_calculate", lambda *_: pytest.fail("The price data was loaded."))
    await second.check(name, "")

    assert (first.spec(name).context_tokens, second.spec(name).context_tokens, server.lookups) == (window, window, [])


def test_a_provider_without_a_client_is_refused():
    with pytest.raises(InputError, match=r"`acme` is none of .* under `endpoints`"):
        services(providers={"acme": {"default": "a", "cheap": "b", "key_variables": ["ACME_KEY"]}})
