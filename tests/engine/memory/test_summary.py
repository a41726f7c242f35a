"""Folding lines into the summary."""

import pytest

from debate.core.events import Notice
from debate.engine.budget import Budget
from debate.engine.memory.recall import Line
from debate.engine.summaries import update_summary
from debate.text.sentences import estimate_tokens
from tests.loopback import Fault
from tests.support.cast import prompt
from tests.support.speeches import AGAINST, FOR, JAPANESE_FOR, JAPANESE_TOPIC, TOPIC

pytestmark = pytest.mark.anyio

LINES = [Line(1, "For", FOR[0]), Line(1, "Against", AGAINST[0])]
GOOD = "For says that homework takes evenings. Against says that practice fixes a skill."
SMALL = "local:HuggingFaceTB/SmolLM2-360M-Instruct"


async def test_the_request_holds_the_old_summary_the_motion_and_the_language(user, ctx):
    user.cast["chair"] = "賛成側は、宿題が睡眠を奪うと主張しています。"
    lines = [Line(1, "賛成", JAPANESE_FOR[0])]

    summary = await update_summary(ctx("ja"), "Topic: cats", lines, model="ollama:chair", subject=JAPANESE_TOPIC)

    assert summary == "賛成側は、宿題が睡眠を奪うと主張しています。"
    [request] = user.asked("chair")
    assert all(part in prompt(request) for part in ("Topic: cats", JAPANESE_TOPIC, "日本語", JAPANESE_FOR[0]))


@pytest.mark.parametrize(
    "answer",
    [
        Fault("empty_text"),
        Fault("server_error"),
        Fault("refusal"),
        Fault("truncated", "Homework takes the"),
        "Homework must go. " * 9,
        '{"summary": "Homework must go."}',
        "宿題について議論しています。",
        "Sorry, I am unable to help with that request.",
    ],
)
async def test_unusable_output_gives_no_summary_and_a_notice(user, ctx, events, answer):
    user.cast["chair"] = answer

    assert await update_summary(ctx(), "Old.", LINES, model="ollama:chair", subject=TOPIC) is None
    assert any(isinstance(event, Notice) and "summary" in event.text for event in events)


async def test_a_summary_that_the_budget_cannot_pay_is_skipped(user, ctx):
    assert await update_summary(ctx(budget=Budget(0)), "", LINES, model="openai:gpt-6-luna") is None
    assert not user.server.requests


async def test_request_and_summary_are_bounded(user, ctx):
    user.configure(profiles={"short": {"models": "ollama:chair", "reads_tokens": 400}})
    user.cast["chair"] = " ".join(FOR + AGAINST)
    lines = [Line(number, "For", " ".join(FOR)) for number in range(200)]

    summary = await update_summary(ctx(), "", lines, model="ollama:chair", budget_tokens=200)

    assert summary.startswith(FOR[0])
    assert summary.endswith(".")
    assert estimate_tokens(summary) <= 60
    assert estimate_tokens(user.asked("chair")[0].user) < 550


async def test_a_fallback_gets_the_task_of_its_own_size(user, ctx):
    user.cast["smollm2"], user.cast["chair"] = Fault("server_error"), GOOD

    assert await update_summary(ctx(fallback=("ollama:chair",)), "", LINES, model="ollama:smollm2") == GOOD
    assert len(user.asked("chair")) == 1
