"""The command as a client starts it. Starting is slow, so each test is a whole conversation."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import anyio
import pytest

from debate.app.cli.main import invoke
from debate.core.config.files import home
from tests.app.mcp.assistant import DEBATE, over_stdio
from tests.support.speeches import AGAINST, FOR, TOPIC
from tests.support.user import TIMEOUT_SECONDS, write

FIELDS = {
    "start_debate": ["topic", "options", "agents", "rounds", "language", "budget_usd", "context", "personas", "web"],
    "resume_debate": ["id", "budget_usd"],
    "extend_debate": ["id", "rounds", "note", "budget_usd", "web"],
    "ask_debate": ["id", "question", "seat", "budget_usd"],
    "wait_debate": ["id"],
    "get_report": ["id", "offset"],
    "list_debates": ["query", "limit", "offset"],
}


@pytest.mark.anyio
async def test_an_assistant_holds_a_debate_reads_it_and_finds_it_again(provider):
    stray = write("config.yaml", "rounds: none")
    steps = []

    async def progress(done, total, message):
        steps.append((done, total, message))

    async with over_stdio() as assistant:
        tools = (await assistant.client.list_tools()).tools
        outcome = await assistant.ask("start_debate", **DEBATE, progress=progress)
        rest = await assistant.ask("get_report", id=outcome["id"], offset=len(outcome["markdown"]))
        listing = await assistant.ask("list_debates", query="HOMEWORK")
        too_much = await assistant.refusal("start_debate", **DEBATE, budget_usd=1.01)

    assert {tool.name: list(tool.input_schema["properties"]) for tool in tools} == FIELDS
    assert [tool.annotations.read_only_hint for tool in tools] == [False] * 4 + [True] * 3
    assert all("Sides are assigned" in tool.description for tool in tools[:6])
    assert (outcome["status"], outcome["winner"], outcome["cost_usd"]) == ("complete", "for", 0)
    assert "Try it for a term." in outcome["markdown"]
    report = Path(outcome["report"])
    assert report.parent == home() / "reports"
    assert outcome["markdown"] + rest["markdown"] == await anyio.Path(report).read_text(encoding="utf-8")
    assert [path.name async for path in anyio.Path().iterdir()] == [stray]
    assert [(debate["id"], debate["topic"]) for debate in listing["debates"]] == [(outcome["id"], TOPIC)]
    assert [done for done, *_ in steps] == sorted({done for done, *_ in steps})
    assert steps[-1] == (4, 4, f"Debate {outcome['id']}: complete.")
    assert "$1 " in too_much


@pytest.mark.anyio
async def test_a_cancelled_call_is_resumed_by_a_client_of_the_older_protocol(provider, cast, tmp_path):
    released = threading.Event()
    cast["con"] = lambda request: released.wait(TIMEOUT_SECONDS) and AGAINST[0]
    config = write(tmp_path / "mine.yaml", json.dumps({"judge": "off"}))

    async with over_stdio("--out", str(tmp_path / "out"), "--config", config, mode="legacy") as assistant:
        try:
            with anyio.CancelScope() as call:

                async def progress(done, total, message):
                    if "1 of 2 turns" in message:
                        call.cancel()

                await assistant.ask("start_debate", **DEBATE, progress=progress)
            with anyio.fail_after(TIMEOUT_SECONDS):
                while (listed := (await assistant.ask("list_debates"))["debates"][0])["status"] == "running":  # noqa: ASYNC110
                    await anyio.sleep(0.02)
        finally:
            released.set()
        so_far = await assistant.ask("get_report", id=listed["id"])
        outcome = await assistant.ask("resume_debate", id=listed["id"])

    assert listed["status"] == "interrupted"
    assert FOR[0] in so_far["markdown"]
    assert outcome["status"] == "complete"
    assert Path(outcome["report"]).parent == tmp_path / "out"
    assert [request.model for request in provider.requests if not request.schema].count("pro") == 1
    assert not any("position" in request.schema["properties"] for request in provider.requests if request.schema)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
def test_a_signal_ends_the_server_while_stdin_is_open():
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-m", "debate", "mcp"], stdin=pipe, stdout=pipe, bufsize=0) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert json.loads(server.stdout.readline())["id"] == 1
        server.terminate()
        assert server.wait(TIMEOUT_SECONDS) == 130


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert invoke(["mcp"]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert '".[mcp]"' in err


@pytest.mark.parametrize("options", [("--budget", "-1"), ("--budget", "inf"), ("--config", "absent.yaml")])
def test_a_bad_option_stops_the_server_before_it_serves(options, capsys):
    assert invoke(["mcp", *options]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert options[1] in err
