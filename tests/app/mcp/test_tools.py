import re
import threading
from functools import partial

import anyio
import pytest

import debate
from debate.app.mcp import progress
from debate.app.mcp.results import FIRST_PAGE_CHARACTERS, PAGE_CHARACTERS
from debate.core.plan import RunOptions
from debate.core.storage.history import History
from debate.engine.client import gather
from debate.models.local import download
from debate.models.local.llama import EmbeddedModel
from tests.app.mcp.assistant import DEBATE, in_process
from tests.loopback import Fault, Page
from tests.support.cast import wanted
from tests.support.speeches import AGAINST, FOR, TOPIC
from tests.support.user import TIMEOUT_SECONDS, write

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("provider")]

DEAR = DEBATE | {"agents": ["for=ollama:pro", "against=ollama:dear"]}


def id_in(message):
    return re.search(r"Debate (\w{8}) stopped", message)[1]


async def test_bad_input_is_refused_with_its_fix_before_any_request(provider, tmp_path):
    def seating(model):
        return {"agents": ["for=ollama:pro", f"against={model}"]}

    cases = [
        (seating(" human "), "Seat a model"),
        (seating(f"local:{tmp_path}"), "local.models"),
        (seating("local:someone/unlisted"), "local.models"),
        (seating("nli:someone/unlisted"), "local.models"),
        (seating(f"openai:{provider.endpoint}"), "SERVICE:NAME"),
        (seating("google:../files"), "SERVICE:NAME"),
        (seating("openai:unpriced"), "`prices`"),
        ({"agents": ["for=ollama:pro"]}, "Give that many `agents`"),
        ({"agents": ["for=ollama:pro", "ollama:con"]}, "STANCE=MODEL"),
        ({"options": ["Tea"]}, "Give 2 to 4 `options`"),
        ({"options": ["Tea", "tea"]}, "Each option"),
        ({"options": ["Tea", "x" * 401]}, "details in `topic`"),
        ({"options": ["Tea", "Milk", "Juice"]}, "leave `agents` out"),
        ({"topic": " "}, "The topic is empty"),
        ({"topic": "x" * 2001}, "only the background that matters"),
        ({"rounds": 201}, "200"),
        ({"budget_usd": -1}, "budget_usd"),
        ({"budget": 0.1}, "Its fields are"),
    ]
    async with in_process() as assistant:
        for change, fix in cases:
            message = await assistant.refusal("start_debate", **DEBATE | change)
            assert fix in message
            assert not re.search(r" --?[a-z]", message)
        for tool in ("get_report", "resume_debate"):
            assert "list_debates shows" in await assistant.refusal(tool, id="absent")
        assert (await assistant.ask("list_debates"))["total"] == 0
    assert not provider.requests


async def test_the_web_is_searched_only_when_asked_for(provider, monkeypatch):
    provider.on_search = lambda request: [Page("https://a.example/", "Hours", "Homework takes 12 hours.")]
    async with in_process() as assistant:
        plain = await assistant.ask("start_debate", **DEBATE)
        assert not any(request.is_search for request in provider.requests)
        searched = await assistant.ask("start_debate", **DEBATE, web=True)
        extended = await assistant.ask("extend_debate", id=plain["id"], web=True)
        assert "Web: 1 page" in searched["markdown"] and "Web: 1 page" in extended["markdown"]
        monkeypatch.delenv("OPENAI_API_KEY")
        monkeypatch.delenv("ANTHROPIC_API_KEY")
        assert "`web` needs a way to search" in await assistant.refusal("start_debate", **DEBATE, web=True)


async def test_a_lowered_budget_stays_until_a_resume_gives_another(cast):
    cast["dear"] = AGAINST
    async with in_process(limit_usd=10) as assistant:
        stopped = await assistant.refusal("start_debate", **DEAR, budget_usd=0.5)
        assert "higher `budget_usd`, of at most 10" in stopped
        assert "budget of $0.5" in await assistant.refusal("resume_debate", id=id_in(stopped))
        outcome = await assistant.ask("resume_debate", id=id_in(stopped), budget_usd=10)
    assert 0 < outcome["cost_usd"] < 10


@pytest.mark.parametrize("budget", [None, 100])
async def test_no_resume_passes_the_limit_whatever_the_debate_began_with(budget, provider, cast):
    cast["dear"] = Fault("overloaded")
    with pytest.raises(debate.StoppedError) as stopped:
        await debate.arun(**DEAR, budget=budget)
    provider.requests.clear()
    async with in_process() as assistant:
        assert "limit is $1 " in await assistant.refusal("resume_debate", id=stopped.value.id, budget_usd=100)
        assert "Only they can go past it" in await assistant.refusal("resume_debate", id=stopped.value.id)
    assert not provider.requests


async def test_a_failed_debate_names_its_cause_and_is_resumed(provider, cast):
    cast["con"] = Fault("overloaded")
    async with in_process() as assistant:
        message = await assistant.refusal("start_debate", **DEBATE)
        assert "ollama:con" in message
        assert "resume_debate" in message
        cast["con"] = AGAINST
        outcome = await assistant.ask("resume_debate", id=id_in(message))
        provider.requests.clear()
        assert await assistant.ask("resume_debate", id=outcome["id"]) == outcome
    assert not provider.requests


async def test_a_long_report_comes_in_pieces_that_add_up(monkeypatch):
    text = "# Long\n\n" + "宿題" * 9000 + "\n\n## More\n\n" + "A line of words.\n" * 2000
    monkeypatch.setattr("debate.report.markdown", lambda debate: text)
    async with in_process() as assistant:
        pieces = [await assistant.ask("start_debate", **DEBATE)]
        while offset := pieces[-1]["next_offset"]:
            pieces.append(await assistant.ask("get_report", id=pieces[0]["id"], offset=offset))
        assert "Start from 0" in await assistant.refusal("get_report", id=pieces[0]["id"], offset=len(text) + 1)
    assert "".join(piece["markdown"] for piece in pieces) == text
    assert len(pieces[0]["markdown"]) <= FIRST_PAGE_CHARACTERS
    assert all(len(piece["markdown"]) <= PAGE_CHARACTERS for piece in pieces)
    assert pieces[-2]["markdown"].endswith("\n")


async def test_the_history_is_searched_and_paged_without_evaluations():
    run_options = RunOptions(folder=".")
    with History() as history:
        history.create("batch", "evaluation", "Tea topics", run_options, run_options)
        for number in range(25):
            history.create(
                f"d{number}", "debate", f"Green ＴＥＡ {'x' * 500}" if number < 3 else "Milk", run_options, run_options
            )
    async with in_process() as assistant:
        first = await assistant.ask("list_debates")
        rest = await assistant.ask("list_debates", offset=first["next_offset"])
        found = await assistant.ask("list_debates", query="tea green", limit=2)
        assert "50" in await assistant.refusal("list_debates", limit=51)
        for tool in ("get_report", "resume_debate"):
            assert "is an evaluation" in await assistant.refusal(tool, id="batch")
    assert (len(first["debates"]), len(rest["debates"]), rest["next_offset"]) == (20, 5, None)
    assert ([listed["id"] for listed in found["debates"]], found["total"]) == (["d2", "d1"], 3)
    assert len(found["debates"][0]["topic"]) == 200


async def test_progress_keeps_rising_while_a_model_is_silent(cast, monkeypatch):
    monkeypatch.setattr(progress, "HEARTBEAT_SECONDS", 0.01)
    released, steps = threading.Event(), []
    cast["con"] = lambda request: released.wait(TIMEOUT_SECONDS) and AGAINST[0]

    async def note(done, total, message):
        steps.append(done)
        if sum(int(step) == 2 for step in steps) == 3:
            released.set()

    async with in_process() as assistant:
        await assistant.ask("start_debate", **DEBATE, progress=note)
    assert released.is_set()
    assert steps == sorted(set(steps))


async def test_calls_at_once_load_the_embedded_model_once(monkeypatch):
    loads, both_speak = [], threading.Barrier(2, timeout=TIMEOUT_SECONDS)

    class Llama:
        def handle_chat_completions(self, body, receive):
            if "response_format" not in body and "logprobs" not in body and not met.is_set():
                both_speak.wait()
                met.set()
            receive({"choices": [{"delta": {"content": FOR[1]}, "finish_reason": "stop"}]})

    met = threading.Event()
    monkeypatch.setattr(download, "is_downloaded", lambda name: True)
    monkeypatch.setattr(download, "fetch", lambda name: None)
    monkeypatch.setattr(EmbeddedModel, "_load", lambda self: loads.append(self) or Llama())
    arguments = DEBATE | {"agents": ["for=ollama:pro", "against=local"]}
    async with in_process() as assistant:
        calls = [
            partial(assistant.ask, "start_debate", **arguments | {"topic": f"{TOPIC} {when}"})
            for when in ("now", "soon")
        ]
        with anyio.fail_after(TIMEOUT_SECONDS):
            outcomes = await gather(calls)
    assert len({outcome["id"] for outcome in outcomes}) == 2
    assert len(loads) == 1


async def test_an_outcome_has_the_fields_of_the_python_result(cast):
    cast["proposal"] = lambda request: {"proposal": f"Ask {request.model}"}
    cast["research"] = [wanted(queries=["SELECT SUM(Hours) FROM hours"]), wanted()]
    sheet = write("hours.csv", "Region,Hours\nnorth,3\nsouth,4")
    result = await debate.arun("Who should we ask?", agents=DEBATE["agents"], rounds=1, judge="off", sources=[sheet])

    async with in_process() as assistant:
        outcome = await assistant.ask("wait_debate", id=result.id)

    expected = result.model_dump(mode="json", include={"options", "sources", "evidence"})
    expected |= result.verdict.model_dump(mode="json", include={"probabilities", "first_answer"})
    assert {name: outcome[name] for name in expected} == expected
    assert all(expected.values())
