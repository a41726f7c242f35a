"""What the commands print, and where."""

import re
from importlib.metadata import version
from pathlib import Path

import pytest

from debate.app.cli.live import Screen
from debate.core.config.files import home
from debate.core.storage.history import History
from tests.loopback import KEYS, Fault
from tests.support.speeches import AGAINST, FOR, TOPIC
from tests.support.user import SEATS, write


def test_a_pipe_gets_plain_results_on_stdout_and_notices_on_stderr(user, cast):
    cast["con"] = [Fault("unavailable"), *AGAINST]

    outcome = user.command("run", TOPIC, *SEATS, "-r", "2")

    (report,) = Path("reports").absolute().iterdir()
    assert outcome.code == 0
    assert all(text in outcome.out for text in (TOPIC, *FOR[:2], *AGAINST[:2], "held", str(report)))
    assert all(text in outcome.err and text not in outcome.out for text in ("Trying again", "tokens"))
    assert "\x1b" not in outcome.out + outcome.err


def test_the_json_has_the_documented_fields_and_show_repeats_it_with_no_request(user):
    document = user.debate().json
    user.server.requests.clear()

    turn = document["turns"][0]
    assert document.keys() >= {"id", "status", "topic", "motion", "language", "report", "turns", "verdict", "usage"}
    assert turn.keys() >= {"round", "agent", "stance", "model", "text", "status", "attempts"}
    assert turn["attempts"][0].keys() >= {"raw", "removed", "sent"}
    assert document["usage"].keys() >= {"calls", "cached_calls", "input_tokens", "output_tokens", "cost_usd"}
    assert (document["format"], document["status"], turn["round"]) == (1, "complete", 1)
    assert user.command("show", document["id"][:5], "--json").json == document
    assert "Homework must stay." in user.command("show", document["id"]).out
    assert not user.server.requests


def test_list_is_newest_first(user, cast):
    assert user.command("list", "--json").json == []
    first = user.debate().json["id"]
    cast["con"] = Fault("quota")
    second = user.debate(topic="Exams should be abolished").json["id"]

    listed = [(entry["id"], entry["status"], entry["topic"]) for entry in user.command("list", "--json").json]

    assert listed == [(second, "failed", "Exams should be abolished"), (first, "complete", TOPIC)]
    assert [line.split()[0] for line in user.command("list").out.splitlines()] == [second, first]


def test_text_that_looks_like_markup_stays_text_everywhere(user, cast):
    odd = "[/bold] [red]red[/red] :smile: \x1b[31m \x9b2J <script>alert(1)</script> {motion}"
    topic = f"../../Homework {odd} should be abolished"
    cast["restate"] = {"motion": topic, "negation": ""}
    cast["pro"] = f"{FOR[0]} Worksheets print {odd} today."

    ran = user.command("run", topic, *SEATS, "-r", "1")
    id = user.command("list", "--json").json[0]["id"]
    listed, shown = user.command("list"), user.command("show", id)
    as_json = user.command("show", id, "--json")
    user.command("export", id, "page.html")

    for outcome in (ran, listed, shown, as_json):
        assert outcome.code == 0
        assert "[red]red[/red]" in outcome.out
        assert ":smile:" in outcome.out
        assert not re.search("[\x1b\x9b]", outcome.out + outcome.err)
    assert Path(as_json.json["report"]).parent == Path.cwd() / "reports"
    assert not re.search(r"(?<!\\)<script", as_json.report)
    assert "<script>alert" not in Path("page.html").read_text(encoding="utf-8")


def test_keys_are_never_stored_or_shown_even_when_a_service_echoes_them(user, cast):
    user.keep_cache()
    for role, speeches in (("pro", FOR), ("con", AGAINST), ("mid", FOR)):
        cast[role] = [speeches[0], Fault("bad_key")]

    outcome = user.command("run", TOPIC, "--enforce", "clean", "--json")

    files = [path for folder in (home(), Path.cwd()) for path in folder.rglob("*") if path.is_file()]
    everything = b"".join(path.read_bytes() for path in files) + (outcome.out + outcome.err).encode()
    assert outcome.statuses[3:] == ["failed"] * 3
    assert not [key for key in KEYS.values() if key.encode() in everything]


def test_export_replaces_a_file_only_with_force(user):
    memo = Path(write("memo.md", "My memo."))
    id = user.debate("--source", "memo.md").json["id"]

    refused = user.command("export", id, "memo.md", "--brief")
    assert (refused.code, "--force" in refused.err, memo.read_text()) == (2, True, "My memo.")
    assert user.command("export", id, "memo.md", "--force").code == 0
    assert TOPIC in memo.read_text(encoding="utf-8")


def states(outcome):
    return {finding["subject"]: finding["state"] for finding in outcome.json}


def test_doctor_pays_and_downloads_nothing_and_a_missing_key_is_no_problem(user, monkeypatch):
    monkeypatch.delenv("GOOGLE_API_KEY")

    outcome = user.command("doctor", "-m", "local", "-m", "ollama:pro", "--json")

    assert (outcome.code, user.server.requests) == (0, [])
    assert (states(outcome)["google"], states(outcome)["ollama:pro"]) == ("absent", "ok")
    assert not Path("reports").exists()


def test_doctor_finds_what_would_stop_a_debate(user, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-a-mistyped-key-123456")
    user.server.retired.add("gpt-old")
    user.configure(moderator="openai:gpt-old", judge="off", seats=["for=mistral:large", "against"])
    write("stances/mine.yml", "side: for\nremove: ['(']")
    write("stances/formats/mine.yaml", "first: {label: Pitch}")

    outcome = user.command("doctor", "--json")

    problems = {subject for subject, state in states(outcome).items() if state == "problem"}
    assert outcome.code == 1
    assert {name for name in problems if not name.startswith("anthropic:")} == {
        "stances",
        "formats",
        "openai:gpt-old",
        "mistral:large",
    }
    assert any(name.startswith("anthropic:") for name in problems)
    assert "mistyped" not in outcome.out


def test_version(user):
    outcome = user.command("--version")

    assert (outcome.code, outcome.out) == (0, f"debate {version('debate-orchestrator')}\n")


@pytest.mark.parametrize("command", ["run", "resume", "rejudge", "list", "show", "init", "doctor", "cache"])
def test_help(user, command):
    outcome = user.command(command, "--help")

    assert outcome.code == 0
    assert f"debate {command}" in outcome.out


@pytest.mark.parametrize(("second", "is_announced"), [("ollama:chair", False), ("local:absent.gguf", True)])
def test_only_a_panel_with_a_missing_model_is_said_to_be_prepared(user, capsys, second, is_announced):
    with History() as history:
        plan = history.debate(user.debate().json["id"]).plan
    present = f"local:{write('present.gguf', 'GGUF')}"

    Screen(quiet=True).planned(plan.model_copy(update={"moderators": (present, second)}))

    assert ("Preparing the model" in capsys.readouterr().err) == is_announced
