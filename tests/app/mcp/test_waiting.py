"""Calls that return before their work is done, and the tools that carry a debate on."""

import threading

import pytest

from tests.app.mcp.assistant import DEBATE, in_process
from tests.loopback import Fault
from tests.support.cast import prompt
from tests.support.speeches import AGAINST, FOR
from tests.support.user import TIMEOUT_SECONDS

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("provider")]


async def finished(assistant, outcome):
    while outcome["status"] == "running":
        outcome = await assistant.ask("wait_debate", id=outcome["id"])
    return outcome


async def test_a_slow_debate_returns_running_and_goes_on(cast):
    release = threading.Event()
    cast["con"] = lambda request: release.wait(TIMEOUT_SECONDS) and AGAINST[0]
    async with in_process(wait_seconds=0.05) as assistant:
        first = await assistant.ask("start_debate", **DEBATE)
        again = await assistant.ask("wait_debate", id=first["id"])
        release.set()
        done = await finished(assistant, first)
        assert await assistant.ask("wait_debate", id=first["id"]) == done
        cast["pro"] = "It would still pay."
        asked = await finished(assistant, await assistant.ask("ask_debate", id=first["id"], question="And then?"))

    assert [each["status"] for each in (first, again, done)] == ["running", "running", "complete"]
    assert (done["winner"], asked["answer"]) == ("for", "It would still pay.")


async def test_a_failure_in_the_background_reaches_the_call_that_waits(cast):
    cast["con"] = Fault("quota")
    async with in_process(wait_seconds=0) as assistant:
        id = (await assistant.ask("start_debate", **DEBATE))["id"]
        while not (result := await assistant.client.call_tool("wait_debate", {"id": id})).is_error:
            assert result.structured_content["status"] == "running"

    assert "resume_debate" in result.content[0].text


async def test_context_advisers_and_an_extension(provider, cast):
    cast["cfo"] = "I advise waiting a quarter, since payroll takes most of what we have."
    seats = {"agents": [*DEBATE["agents"], "CFO=ollama:cfo"], "personas": ["CFO: guards the cash"]}
    async with in_process() as assistant:
        id = (await assistant.ask("start_debate", **DEBATE | seats, context="We have 12 staff."))["id"]
        extended = await assistant.ask("extend_debate", id=id, note="The board said no")
        report = await assistant.ask("get_report", id=id)

    assert "We have 12 staff." in prompt(provider.requests[0])
    assert extended["status"] == "complete"
    assert all(text in report["markdown"] for text in ("The board said no", "guards the cash", FOR[1]))


async def test_questions_and_extensions_count_against_the_debates_limit(provider, cast):
    cast["dear"] = AGAINST
    async with in_process(limit_usd=50) as assistant:
        done = await assistant.ask("start_debate", **DEBATE | {"agents": ["for=ollama:pro", "against=ollama:dear"]})
        provider.requests.clear()
        tight = {"id": done["id"], "budget_usd": done["cost_usd"] + 0.01}

        assert "could pass" in await assistant.refusal("ask_debate", **tight, question="Why?", seat="against")
        assert "limit is $50" in await assistant.refusal("extend_debate", id=done["id"], budget_usd=51)

    assert not provider.requests
