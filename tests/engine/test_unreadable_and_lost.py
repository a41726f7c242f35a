"""Unreadable answers, tight budgets, killed calls, and settings or storage that changed."""

import os
import shutil
import tempfile
import threading
from pathlib import Path

import pytest

from debate.core.config.files import home
from debate.core.storage.history import History
from debate.errors import StoreError
from tests.loopback import Fault
from tests.support.cast import ballot, digest, favouring
from tests.support.speeches import AGAINST, FOR, TOPIC
from tests.support.user import SEATS, TIMEOUT_SECONDS, write

HOSTED = ("-a", "for=openai:gpt-6.1-terra", "-a", "against=anthropic:claude-sonnet-5-5")


def test_an_unreadable_verdict_fails_is_not_cached_and_is_asked_for_again(user, cast):
    user.keep_cache()
    cast["ballot"] = "I cannot decide."

    failed = user.debate()
    cast["ballot"] = favouring("for")
    resumed = user.command("resume", failed.json["id"], "--json")

    assert (failed.code, failed.json["status"], failed.json["verdict"]) == (1, "failed", None)
    assert "could not be read" in failed.json["reason"]
    assert (resumed.code, resumed.json["verdict"]["winner"], resumed.json["earlier_verdicts"]) == (0, "for", [])


def test_a_rerun_does_not_pay_again_for_an_answer_that_took_two_attempts(user, cast):
    user.keep_cache()
    cast["digest"] = ["No idea.", digest()]
    user.debate()

    assert user.debate().json["usage"]["calls"] == 0


def test_an_unreadable_rejudge_leaves_the_good_verdict(user, cast):
    id = user.debate().json["id"]
    cast["ballot"] = "I cannot decide."

    assert user.command("rejudge", id, "--moderator", "ollama:other").code == 1
    shown = user.command("show", id, "--json").json
    assert (shown["status"], shown["verdict"]["winner"]) == ("complete", "for")


@pytest.mark.parametrize("answer", [Fault("truncated", '{"questions": ['), Fault("server_error"), "No idea."])
def test_the_verdict_stands_without_its_analysis(user, cast, answer):
    cast["digest"] = answer

    done = user.debate()

    assert (done.code, done.json["verdict"]["winner"], done.json["analysis"]) == (0, "for", None)
    assert "The analysis is missing" in done.report.split("\n## ")[1]
    cast["digest"] = digest(risks=["A dip."])
    assert user.command("resume", done.json["id"], "--json").json["analysis"]["risks"] == ["A dip."]


@pytest.mark.parametrize(
    "pleasantry",
    [
        "I appreciate your kind words. I look forward to our next conversation. Take care!",
        "It was a pleasure talking with you. Feel free to reach out any time. Stay well!",
    ],
)
def test_a_farewell_is_drafted_again(user, cast, pleasantry):
    cast["pro"] = [pleasantry, FOR[0]]

    turn = user.debate().turn("for")

    assert (turn["text"], turn["attempts"][0]["problems"]) == (FOR[0], ["empty"])


@pytest.mark.parametrize("rounds", [1, 3])
@pytest.mark.parametrize("share", [2, 0.5])
def test_twice_the_cost_is_enough_and_no_budget_is_passed(user, cast, rounds, share):
    budget = share * user.debate("--no-cache", seats=HOSTED, rounds=rounds).json["usage"]["cost_usd"]
    cast["pro"], cast["con"] = FOR, AGAINST

    done = user.debate("--no-cache", "--budget", str(budget), seats=HOSTED, rounds=rounds).json

    assert (done["status"] == "complete") == (share > 1)
    assert done["usage"]["cost_usd"] <= budget


def test_a_call_in_flight_at_a_kill_is_counted(user, cast):
    arrived, killed = threading.Barrier(5), threading.Event()

    def hang(request):
        arrived.wait(TIMEOUT_SECONDS)
        killed.wait(TIMEOUT_SECONDS)
        return "Too late."

    cast["pro"] = cast["con"] = cast["first"] = hang
    process = user.start("run", TOPIC, *HOSTED, "-r", "1")
    arrived.wait(TIMEOUT_SECONDS)
    process.kill()
    process.wait()
    killed.set()
    (entry,) = user.command("list", "--json").json
    lost = user.command("show", entry["id"], "--json").json["usage"]
    cast["pro"], cast["con"], cast["first"] = FOR, AGAINST, ballot("A")

    resumed = user.command("resume", entry["id"], "--json").json["usage"]

    assert (lost["calls"], lost["cost_usd"] > 0) == (4, True)
    assert resumed["calls"] == len(user.server.requests)


def test_a_changed_profile_is_noticed_on_resume(user, cast):
    cast["con"] = [Fault("quota"), AGAINST[0]]
    id = user.debate().json["id"]
    user.configure(profiles={"mine": {"models": ["ollama:con"], "words": 40}})

    notices = user.command("resume", id, "--json").json["notices"]

    assert [text for text in notices if "profiles for ollama:con have changed" in text] != []


def test_config_yml_is_named(user):
    write("config.yml", "rounds: 1")

    assert "config.yml is not read" in user.command("run", TOPIC, *SEATS, "--dry-run").err


@pytest.mark.skipif(not hasattr(os, "seteuid"), reason="needs POSIX permissions")
def test_a_read_only_home_can_be_read(user):
    id = user.debate().json["id"]
    with tempfile.TemporaryDirectory() as name:  # not under pytest's folder, which only its owner may enter
        shutil.copyfile(home() / "history.sqlite3", Path(name, "history.sqlite3"))
        Path(name, "history.sqlite3").chmod(0o444)
        Path(name).chmod(0o555)
        owner = os.geteuid()
        os.seteuid(owner or 65534)  # root may write anywhere
        try:
            with History(Path(name)) as history:
                assert [entry.id for entry in history.entries()] == [id]
                assert history.debate(id).verdict.winner == "for"
                with pytest.raises(StoreError, match="permissions"):
                    history.delete(id)
        finally:
            os.seteuid(owner)
