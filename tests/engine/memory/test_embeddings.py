"""Recall by meaning, through the real SDKs and, where it is on disk, a real local model."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from debate.core.events import ModelCalled, Notice
from debate.engine.budget import Budget
from debate.engine.memory.recall import Line
from debate.models.embeddings import _require_safe_modules
from tests.loopback import KEYS, Fault

pytestmark = pytest.mark.anyio

FACT = Line(1, "Me", "My physician forbade running until the knee has healed completely.")
LINES = [FACT, *(Line(n, "Them", f"The weather on day {n} was mild, and the garden grew.") for n in range(2, 130))]
QUESTION = "What did the doctor say?"
HOSTED = ["openai:text-embedding-3-small", "google:gemini-embedding-001", "ollama:nomic-embed-text"]
WEIGHTS = try_to_load_from_cache("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "model.safetensors")


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


@pytest.mark.parametrize("model", HOSTED)
async def test_a_paraphrase_is_found_and_each_text_is_paid_for_once(user, ctx, events, model):
    user.configure(memory={"embedding": model}, prices={model: {"input": 1, "output": 0}})
    user.keep_cache()
    user.server.vector = lambda text: [1, 0] if "physician" in text or "doctor" in text else [0, 3]
    budget = Budget(1)

    found = await ctx(budget=budget).memory.recall(LINES, [QUESTION], budget_tokens=60)
    again = await ctx().memory.recall(LINES, [QUESTION], budget_tokens=60)

    assert FACT in found.passages
    assert again == found
    assert sum(len(request.user.splitlines()) for request in user.server.embeddings) == len(LINES) + 1
    assert [(e.purpose, e.call.cached) for e in of(ModelCalled, events)] == [
        ("embedding", c) for c in (False, False, True)
    ]
    assert budget.spent_usd == pytest.approx(sum(e.call.usage.input_tokens for e in of(ModelCalled, events)) / 1e6)
    assert budget.spent_usd > 0


@pytest.mark.parametrize("model", HOSTED[:2])
@pytest.mark.parametrize(
    ("fault", "requests"),
    [
        (Fault("bad_key"), 1),
        (Fault("unavailable"), 8),
        (Fault("html"), 1),
        (Fault("raw", '{"data": [{"embedding": [1]}], "embeddings": [{"values": [1]}]}'), 1),
    ],
)
async def test_a_failing_embedder_falls_back_to_full_text(user, ctx, events, model, fault, requests):
    user.configure(memory={"embedding": model})
    user.server.on_embed = lambda request: fault
    memory = ctx().memory

    for question in ("And the knee?", "Has the knee healed?"):
        assert (await memory.recall(LINES, [question], budget_tokens=100)).passages == (FACT,)

    [notice] = of(Notice, events)
    assert "full text" in notice.text
    assert len(user.server.embeddings) == requests
    assert not any(key in str(events) for key in KEYS.values())


async def test_the_budget_stops_the_request(user, ctx, events):
    user.configure(memory={"embedding": HOSTED[0]})

    await ctx(budget=Budget(0)).memory.recall(LINES, [QUESTION], budget_tokens=100)

    assert not user.server.embeddings
    assert "budget" in of(Notice, events)[0].text


async def test_without_torch_the_notice_names_the_extra(user, ctx, events, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    user.configure(memory={"embedding": "local:some/model"})

    assert (await ctx().memory.recall(LINES, ["And the knee?"], budget_tokens=100)).passages == (FACT,)
    assert "nli extra" in of(Notice, events)[0].text


@pytest.mark.parametrize("model", ["anthropic:claude-haiku-5-5", "local", "text-embedding-3-small"])
def test_a_name_that_gives_no_embeddings_is_refused_before_any_call(user, model):
    user.configure(memory={"embedding": model})

    outcome = user.debate()

    assert (outcome.code, user.server.requests) == (2, [])
    assert model in outcome.err


@pytest.mark.skipif(
    not (isinstance(WEIGHTS, str) and find_spec("sentence_transformers")),
    reason="needs the nli extra and the model on disk",
)
async def test_a_real_model_finds_a_paraphrase_in_either_language(user, ctx, events):
    user.configure(memory={"embedding": f"local:{Path(WEIGHTS).parent}"}, local={"threads": 1})
    memory = ctx().memory

    for question in (QUESTION, "お医者さんは何と言いましたか。"):
        assert (await memory.recall(LINES[:20], [question], budget_tokens=55)).passages == (FACT,)
    assert not of(Notice, events)


@pytest.mark.parametrize(
    ("module", "problem"), [("custom.Pooling", "not supported"), ("sentence_transformers.models.Dense", "safetensors")]
)
def test_a_local_model_with_custom_code_or_pickled_weights_is_rejected(tmp_path, module, problem):
    (tmp_path / "modules.json").write_text(json.dumps([{"type": module, "path": "2_Dense"}]))
    with pytest.raises(ValueError, match=problem):
        _require_safe_modules(tmp_path)


async def test_more_texts_than_the_memory_holds_are_still_embedded_once(user, ctx, monkeypatch):
    monkeypatch.setattr("debate.models.embeddings._MEMORY_ENTRIES", 10)
    user.configure(memory={"embedding": HOSTED[0]})
    memory = ctx().memory

    for _ in range(2):
        await memory.recall(LINES, [QUESTION], budget_tokens=60)

    assert sum(len(request.user.splitlines()) for request in user.server.embeddings) == len(LINES) + 1
