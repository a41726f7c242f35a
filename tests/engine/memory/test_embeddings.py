"""Recall by meaning, through the real SDKs."""

import pytest

from debate.core.events import ModelCalled, Notice
from debate.engine.budget import Budget
from debate.engine.memory.embeddings import embedding_model
from debate.engine.memory.recall import Line
from debate.errors import UnknownModelError
from debate.records import Passage, Source
from tests.loopback import KEYS, Fault

pytestmark = pytest.mark.anyio

FACT = Line(1, "Me", "My physician forbade running until the knee has healed completely.")
LINES = [FACT, *(Line(n, "Them", f"The weather on day {n} was mild, and the garden grew.") for n in range(2, 130))]
QUESTION = "What did the doctor say?"
HOSTED = ["openai:text-embedding-3-small", "google:gemini-embedding-001", "ollama:nomic-embed-text"]
DIARY = (Source(name="diary", passages=tuple(Passage(place="", text=line.text) for line in reversed(LINES))),)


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


@pytest.mark.parametrize(
    ("setting", "models", "expected"),
    [
        (None, ["openai:gpt", "ollama:granite"], None),
        (None, ["openai:gpt", "local:some/model"], "local"),
        ("off", ["local:some/model"], None),
        (HOSTED[0], ["local:some/model"], HOSTED[0]),
    ],
)
def test_only_the_embedded_model_brings_embeddings_by_default(setting, models, expected):
    assert embedding_model(setting, models) == expected


async def test_a_model_that_cannot_be_fetched_leaves_one_notice(user, ctx, events, monkeypatch):
    def refuse(name):
        raise UnknownModelError(f"Cannot download {name}.")

    monkeypatch.setattr("debate.models.local.download.fetch", refuse)
    context = ctx(sources=DIARY, models=["local"])

    assert await context.library.search.find("knee", 100) == [len(LINES) - 1]
    assert (await context.memory.recall(LINES, ["And the knee?"], budget_tokens=100)).passages == (FACT,)
    [notice] = of(Notice, events)
    assert "Cannot download" in notice.text


async def test_documents_are_embedded_only_if_they_do_not_fit(user, ctx):
    user.configure(memory={"embedding": HOSTED[0]})
    user.server.vector = lambda text: [1, 0] if "physician" in text or "doctor" in text else [0, 3]
    search = ctx(sources=DIARY).library.search

    assert len(await search.fill(QUESTION, 10_000)) == len(LINES)
    assert not user.server.embeddings
    assert len(LINES) - 1 in await search.fill(QUESTION, 100)


async def test_of_a_long_document_only_a_part_and_the_matches_are_embedded(user, ctx, monkeypatch):
    monkeypatch.setattr("debate.engine.memory.search._EMBEDDED_TOKENS", 150)
    user.configure(memory={"embedding": HOSTED[0]})

    assert await ctx(sources=DIARY).library.search.find("knee", 40) == [len(LINES) - 1]
    sent = [text for request in user.server.embeddings for text in request.user.splitlines()]
    assert FACT.text in sent
    assert len(sent) < 15


@pytest.mark.parametrize("model", ["anthropic:claude-haiku-5-5", "human", "text-embedding-3-small"])
def test_a_name_that_gives_no_embeddings_is_refused_before_any_call(user, model):
    user.configure(memory={"embedding": model})

    outcome = user.debate()

    assert (outcome.code, user.server.requests) == (2, [])
    assert model in outcome.err


async def test_more_texts_than_the_memory_holds_are_still_embedded_once(user, ctx, monkeypatch):
    monkeypatch.setattr("debate.models.embeddings._MEMORY_ENTRIES", 10)
    user.configure(memory={"embedding": HOSTED[0]})
    memory = ctx().memory

    for _ in range(2):
        await memory.recall(LINES, [QUESTION], budget_tokens=60)

    assert sum(len(request.user.splitlines()) for request in user.server.embeddings) == len(LINES) + 1
