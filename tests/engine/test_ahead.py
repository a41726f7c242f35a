"""The next round is sent while the judge reads, and that changes nothing but the time and the cost."""

import json
import os
import random
import signal
import sqlite3
import threading
import time
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import debate
from debate.core.config.files import home
from debate.engine.log import RunListener
from tests.loopback import Fault
from tests.soak.speakers import answer
from tests.support.cast import prompt, reading, role_of
from tests.support.speeches import TOPIC
from tests.support.user import finish

MODEL = "openai:gpt-6-luna"
AGENTS = [f"{stance}={MODEL}" for stance in ("for", "against", "neutral")]
SEATS = tuple(f"-a{seat}" for seat in AGENTS)
REBUTTAL = "Answer the strongest point"


class SlowJudge:
    """The first judgments wait until `later` has been asked for, or until it is plain that it will not be."""

    def __init__(self, later, *, reject=False, seconds=10):
        self.ran_ahead = False
        self._later, self._reject, self._seconds = later, reject, seconds
        self._asked = threading.Event()

    def __call__(self, request):
        if self._later(request):
            self._asked.set()
        if role_of(request) == "judge" and not self._asked.is_set():
            self.ran_ahead = self._asked.wait(self._seconds)
            if self._reject and "Adopt the motion" in request.user:
                self._reject = False
                return json.dumps(reading("against"))
        return answer(request)


def wait_for_first_answer():
    """The verdict is sent ahead only once that is stored. A real speech takes longer, but a scripted one may not."""
    with closing(sqlite3.connect(home() / "history.sqlite3")) as history:
        for _ in range(1000):
            if any('"type":"first"' in str(row) for row in history.execute("SELECT * FROM events").fetchall()):
                return
            time.sleep(0.01)


def is_rebuttal(request):
    return REBUTTAL in request.user


@pytest.mark.parametrize(
    ("rounds", "later"), [(2, is_rebuttal), (1, lambda request: role_of(request) == "ballot")], ids=["round", "verdict"]
)
def test_the_next_step_starts_before_the_judge_answers_and_is_not_sent_twice(user, rounds, later):
    def respond(request):
        if not request.schema:
            wait_for_first_answer()
        return judge(request)

    judge, user.server.respond = SlowJudge(later), respond
    done = user.debate("--no-cache", seats=SEATS, rounds=rounds)
    assert (done.code, judge.ran_ahead, set(done.statuses)) == (0, True, {"held"})
    assert done.json["usage"]["calls"] == len(user.server.requests) == 6 * rounds + 5


@pytest.mark.parametrize("reason", ["setting", "budget", "own server"])
def test_it_does_not_run_ahead(user, reason):
    user.configure(run_ahead=reason != "setting")
    user.server.respond = judge = SlowJudge(is_rebuttal, seconds=0.3)
    seats = tuple(seat.replace(MODEL, "ollama:own") for seat in SEATS) if reason == "own server" else SEATS
    done = user.debate(*(["--budget", "0.05"] if reason == "budget" else []), seats=seats, rounds=2)
    assert (done.code, judge.ran_ahead) == (0, False)


def test_what_was_built_on_a_rejected_draft_is_paid_for_and_never_seen(user, monkeypatch):
    shown, built_on_it = [], []
    monkeypatch.setattr(RunListener, "previews", True)
    monkeypatch.setattr(RunListener, "preview", lambda self, agent, text: shown.append(text))
    judge = SlowJudge(is_rebuttal, reject=True)

    def respond(request):
        text = judge(request)
        if is_rebuttal(request) and not any("was rejected" in each.user for each in user.server.requests):
            built_on_it.append(text)
        return text

    user.server.respond = respond
    result = debate.run(TOPIC, agents=AGENTS, rounds=3, cache=False)

    assert built_on_it
    seen = "".join(shown) + result.model_dump_json() + "".join(map(prompt, user.server.requests))
    assert not any(text in seen for text in built_on_it)
    assert all(turn.text in "".join(shown) for turn in result.turns)
    assert [notice.count("was discarded") for notice in result.notices] == [1]
    assert 23 + 2 + len(built_on_it) <= result.usage.calls <= 23 + 2 + 3


def test_an_error_reaches_the_turn_that_needed_the_request(user):
    judge = SlowJudge(is_rebuttal)
    user.server.respond = lambda r: (judge(r), Fault("quota"))[is_rebuttal(r)]
    done = user.debate(seats=SEATS, rounds=2)
    assert (done.code, done.statuses) == (1, ["held"] * 3 + ["failed"] * 3)
    assert sum(map(is_rebuttal, user.server.requests)) <= 3


def moody(seed, share):
    """The reply depends only on the request. The judge rejects a `share` of the drafts, and the delays vary."""

    def respond(request):
        threading.Event().wait(random.random() * 0.02)
        if role_of(request) == "judge" and random.Random(f"{seed}{request.user}").random() < share:
            return json.dumps(reading("for" if "Reject the motion" in request.user else "against"))
        return answer(request)

    return respond


def transcript(result):
    return result.model_dump(include={"turns", "verdict", "analysis"})


@settings(max_examples=12, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.integers(0, 999), st.sampled_from([0, 0.1, 0.4]), st.sampled_from(["rounds", "oxford"]), st.booleans())
def test_the_transcript_is_the_same_either_way(user, seed, share, format, cache):
    user.server.respond = moody(seed, share)
    results = []
    for run_ahead in (True, False):
        user.configure(run_ahead=run_ahead)
        results.append(debate.run(TOPIC, agents=AGENTS, format=format, cache=cache and run_ahead))
    assert transcript(results[0]) == transcript(results[1])


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@settings(max_examples=4, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.integers(0, 999), st.integers(4, 21))
def test_the_transcript_is_the_same_after_a_kill_and_a_resume(user, seed, killed_at):
    respond, before = moody(seed, 0.1), len(user.server.requests)

    def killing(request):
        if len(user.server.requests) - before >= killed_at:
            user.processes[-1].send_signal(signal.SIGKILL)
        return respond(request)

    user.server.respond = killing
    user.configure(run_ahead=True)
    assert finish(user.start("run", TOPIC, *SEATS, "--no-cache")).code == -signal.SIGKILL
    user.server.respond = respond
    resumed = debate.resume(user.command("list", "--json").json[0]["id"])

    user.configure(run_ahead=False)
    assert transcript(resumed) == transcript(debate.run(TOPIC, agents=AGENTS, cache=False))
