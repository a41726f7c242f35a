"""A debate's status, verdict and cost say what really happened, whatever is done under its id."""

import errno
import threading
from pathlib import Path

import pytest

from tests.loopback import Fault
from tests.support.cast import digest, favouring, reading
from tests.support.speeches import AGAINST, FOR
from tests.support.user import TIMEOUT_SECONDS, write

BENCH = ("--moderator", "ollama:chair", "--judge", "ollama:reader")
ANSWER = "Then a trial matters more."


@pytest.fixture
def finished(user, cast):
    """The id of a complete debate with a budget of $1, on models with a price."""
    user.configure(prices={"*": {"input": 1, "output": 4}})
    cast["chair"] = ANSWER
    return user.debate(*BENCH, "--budget", "1").json["id"]


@pytest.fixture
def spent(user, finished):
    """The same, with none of its budget left."""
    cost = user.command("show", finished, "--json").json["usage"]["cost_usd"]
    user.command("resume", finished, "--budget", str(cost))
    user.server.requests.clear()
    return finished


def shown(user, id):
    return user.command("show", id, "--json").json


FOLLOW_UPS = [("ask", "Why?"), ("rejudge", "--moderator", "ollama:second"), ("extend", "--note", "A new fact")]


@pytest.mark.parametrize("follow_up", FOLLOW_UPS, ids=lambda each: each[0])
def test_a_spent_budget_holds_until_it_is_raised(user, spent, follow_up):
    before, command = shown(user, spent), (follow_up[0], spent, *follow_up[1:])

    refused = user.command(*command)

    assert refused.code != 0 and "--budget" in refused.err
    assert (user.server.requests, shown(user, spent)) == ([], before)
    assert user.command(*command, "--budget", "2").code == 0
    assert user.command("ask", spent, "And then?").code == 0


def test_the_budget_of_one_question_does_not_lower_that_of_the_debate(user, finished):
    assert user.command("ask", finished, "Why?", "--budget", "0.000001").code == 1
    assert user.command("ask", finished, "Why?").code == 0


def test_a_killed_question_counts_in_the_usage_and_the_budget(user, cast, finished):
    arrived, killed = threading.Event(), threading.Event()
    cast["chair"] = lambda request: (arrived.set(), killed.wait(TIMEOUT_SECONDS), ANSWER)[-1]
    before = shown(user, finished)["usage"]

    process = user.start("ask", finished, "Why?")
    assert arrived.wait(TIMEOUT_SECONDS)
    process.kill(), process.wait(), killed.set()

    after = shown(user, finished)
    assert (after["status"], after["usage"]["calls"]) == ("complete", before["calls"] + 1)
    assert after["usage"]["cost_usd"] > before["cost_usd"] + 0.004
    user.command("resume", finished, "--budget", str(after["usage"]["cost_usd"]))
    assert user.command("ask", finished, "Why?").code == 1


def test_an_extension_with_a_refused_key_changes_nothing(user, monkeypatch):
    done = user.debate(seats=("-a", "for=openai:gpt-6-luna", "-a", "against=ollama:con"))
    monkeypatch.setenv("OPENAI_API_KEY", "a-key-that-was-revoked")

    refused = user.command("extend", done.json["id"])

    assert (refused.code, shown(user, done.json["id"])) == (2, done.json)


def test_the_last_verdict_is_shown_and_exported_while_an_extension_is_unfinished(user, cast, finished):
    cast["con"] = Fault("quota")

    stopped = user.command("extend", finished, "--json")
    user.command("export", finished, "brief.md", "--brief")

    assert (stopped.code, stopped.json["verdict"]["winner"], stopped.json["earlier_verdicts"]) == (1, "for", [])
    for text in (stopped.report, Path("brief.md").read_text(encoding="utf-8")):
        assert "Try it for a term." in text and "up to round 1" in text
    cast["con"], cast["ballot"] = AGAINST[1], favouring("against")
    resumed = user.command("resume", finished, "--json").json
    assert (resumed["verdict"]["winner"], resumed["earlier_verdicts"][0]["winner"]) == ("against", "for")


@pytest.mark.parametrize("format", ["rounds", "cross-exam"])
def test_there_is_no_verdict_if_every_draft_is_neutral(user, cast, format):
    cast["judge"] = reading("neutral")
    cast["pro"] = lambda request: "Which study shows it?" if "question" in request.user else FOR[0]
    cast["con"] = lambda request: "When would they practise?" if "question" in request.user else AGAINST[0]

    done = user.debate("--format", format, rounds=3)

    assert (done.code, done.json["verdict"], user.asked("ballot")) == (0, None, [])
    assert "No verdict" in done.report


@pytest.mark.parametrize("moderators", [["chair"], ["chair", "deputy"]])
def test_a_fallback_that_moderates_is_named_and_has_one_vote(user, cast, moderators):
    cast["ballot"] = lambda request: favouring("for")(request) if request.model == "spare" else Fault("quota")
    panel = [word for name in moderators for word in ("--moderator", f"ollama:{name}")]

    done = user.debate(*panel, "--fallback", "ollama:spare")

    assert done.json["verdict"]["votes"] == {"ollama:spare": "for"}
    assert "Moderator ollama:spare chose" in done.report
    assert "no readable answer" not in done.report


@pytest.mark.parametrize("panel", [False, True])
def test_a_long_recommendation_is_accepted(user, cast, panel):
    text = " ".join(f"In week {number}, survey the parents and compare the marks." for number in range(1, 41))
    cast["ballot"] = favouring("for", recommendation=text)
    cast["advice"] = {"assessment": "Close.", "recommendation": text, "conditions": [text]}
    advisers = ("--persona", "A: thrift", "--persona", "B: reach", "-a", "A=ollama:mid", "-a", "B=ollama:people")

    done = user.debate(seats=advisers) if panel else user.debate()

    assert (done.code, done.json["verdict"]["recommendation"]) == (0, text)


def test_a_quota_that_ends_on_the_analysis_keeps_the_verdict_and_resumes(user, cast):
    cast["digest"] = Fault("quota")

    stopped = user.command("run", "Homework should be abolished", "-a", "for=ollama:pro", "-a", "against=ollama:con")
    id = user.command("list", "--json").json[0]["id"]
    cast["digest"] = digest(next_steps=["Choose a school."])
    user.server.requests.clear()
    resumed = user.command("resume", id, "--json").json

    assert stopped.code == 1 and f"debate resume {id}" in stopped.err
    assert "Try it for a term." in stopped.out and "next steps are missing" in stopped.out
    assert (resumed["status"], resumed["analysis"]["next_steps"]) == ("complete", ["Choose a school."])
    assert (resumed["earlier_verdicts"], len(user.server.requests)) == ([], 1)


@pytest.mark.parametrize("is_edited", [False, True])
def test_an_answer_is_printed_though_the_report_cannot_be_written(user, cast, finished, monkeypatch, is_edited):
    def fill_disk(request):
        monkeypatch.setattr(
            Path, "open", lambda path, mode="r", *a, **k: full() if "x" in mode else real(path, mode, *a, **k)
        )
        return ANSWER

    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    real, cast["chair"] = Path.open, fill_disk
    if is_edited:
        write(shown(user, finished)["report"], "My own notes")

    asked = user.command("ask", finished, "Why?")

    assert (asked.code, ANSWER in asked.out, "No space left" in asked.err) == (0, True, True)
    assert shown(user, finished)["questions"][0]["answer"] == ANSWER


@pytest.mark.parametrize(("position", "code"), [("against", 0), ("for", 1)])
def test_the_judge_decides_whether_an_answer_that_admits_an_error_changes_sides(user, cast, finished, position, code):
    cast["con"], cast["judge"] = f"I was wrong. {AGAINST[1]}", reading(position)

    assert user.command("ask", finished, "Were you wrong?", "--seat", "against").code == code
