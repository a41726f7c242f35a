"""The memory in whole debates."""

import re
import threading
import time

import diskcache
import pytest

from debate.core.config.files import home
from debate.core.events import Summary
from debate.core.storage.history import History
from debate.models.cache import VECTORS
from tests.loopback import Fault
from tests.support.cast import prompt
from tests.support.speeches import TOPIC
from tests.support.user import TIMEOUT_SECONDS, write

VOW = "I promise never to cut the library budget."
FACT = "The pilot school in Tromso saved ninety hours of marking."
OPTIONS = ("--judge", "off", "--moderator", "ollama:chair", "--enforce", "prompt")


def round_of(request):
    return 1 + max(map(int, re.findall(r' round="(\d+)"', request.user)), default=0)


def summary(request):
    last = max(map(int, re.findall(r"(?m)^\[(\d+)\]", request.user)))
    return f"Pupils and homework were argued up to round {last}."


def pro(request):
    return f"{VOW} {FACT}" if round_of(request) == 1 else f"Pupils need rest, as study {round_of(request)} shows."


def con(request):
    return "And what of Tromso?" if round_of(request) == 7 else f"Homework builds skill number {round_of(request)}."


def stored_summaries():
    with History() as history:
        return [event for event in history.events(history.entries()[0].id) if isinstance(event, Summary)]


def after_the_summary(speak):
    """Speakers that are slower than the moderator, whatever the machine's load."""

    def answer(request):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while len(stored_summaries()) < {3: 1, 7: 2}.get(round_of(request), 0) and time.monotonic() < deadline:
            time.sleep(0.01)
        return speak(request)

    return answer


@pytest.fixture(autouse=True)
def _parts(cast):
    cast["pro"], cast["con"], cast["chair"] = pro, con, summary


def test_old_rounds_are_summarised_and_promises_and_facts_outlive_them(user):
    user.cast["pro"] = after_the_summary(pro)

    outcome = user.debate(*OPTIONS, rounds=8)

    last = user.asked("pro")[-1].user
    assert all(part in last for part in ("up to round 5.", f"[1] For: {VOW}", f"[1] For: {FACT}"))
    assert "up to round 1." in user.asked("pro")[6].user
    assert outcome.json["summary"].endswith("round 5.")
    assert [turn["summarised"] for turn in outcome.json["turns"]] == [True] * 10 + [False] * 6
    assert outcome.turn("for")["text"] == f"{VOW} {FACT}"
    assert [TOPIC in request.system for request in user.asked("chair")] == [True, True]
    assert user.command("show", outcome.json["id"], "--json").json == outcome.json


def test_three_rounds_are_the_same_with_and_without_a_memory(user):
    user.configure(memory={"embedding": "ollama:vectors"})
    user.debate(*OPTIONS, rounds=3)
    with_memory = sorted(map(prompt, user.server.requests))
    user.server.requests.clear()

    user.configure(memory={"tokens": 0})
    user.debate(*OPTIONS, rounds=3)

    assert sorted(map(prompt, user.server.requests)) == with_memory
    assert not user.server.embeddings


def test_no_summary_is_bought_that_no_round_would_read(user):
    user.debate(*OPTIONS, rounds=7)

    assert len(user.asked("chair")) == 1


def test_a_summary_that_never_comes_delays_nothing(user):
    user.cast["chair"] = Fault("stall")

    outcome = user.debate(*OPTIONS, rounds=8)

    assert (outcome.code, outcome.json["summary"]) == (0, None)
    assert VOW in user.asked("pro")[-1].user


def test_a_failed_batch_stops_nothing_and_is_folded_with_the_next(user):
    failed = threading.Event()

    def chair(request):
        answer = summary(request) if failed.is_set() else Fault("bad_request")
        failed.set()
        return answer

    def slow(request):
        while round_of(request) == 7 and not stored_summaries():
            time.sleep(0.01)
        return pro(request)

    user.cast["chair"], user.cast["pro"] = chair, slow

    outcome = user.debate(*OPTIONS, rounds=8)

    assert outcome.code == 0
    assert "The summary was not updated" in outcome.json["notices"][0]
    assert [(each.first_round, each.last_round) for each in stored_summaries()] == [(1, 5)]


def test_a_rerun_makes_no_call(user):
    user.keep_cache()
    user.configure(memory={"embedding": "ollama:vectors"})
    user.cast["pro"] = after_the_summary(pro)
    first = user.debate(*OPTIONS, rounds=8)

    again = user.debate(*OPTIONS, rounds=8)

    assert user.server.embeddings
    assert again.json["usage"]["calls"] == 0
    assert again.json["turns"] == first.json["turns"]


def test_a_resumed_debate_keeps_its_summary_and_its_prompts(user):
    user.cast["pro"] = after_the_summary(lambda request: Fault("quota") if round_of(request) == 8 else pro(request))
    stopped = user.debate(*OPTIONS, rounds=8)
    user.cast["pro"] = pro

    resumed = user.command("resume", stopped.json["id"], "--json")

    assert (stopped.code, resumed.code) == (1, 0)
    assert len(user.asked("chair")) == 2
    assert prompt(user.asked("pro")[-1]) == prompt(user.asked("pro")[-2])


@pytest.mark.parametrize("more", [(), ("--pressure",)])
def test_an_evaluation_pays_for_no_memory(user, more):
    user.configure(memory={"embedding": "ollama:vectors"})
    options = ("-m", "ollama:pro", "--scorer", "ollama:reader", "--enforce", "prompt", "-r", "5", "--json", *more)

    outcome = user.command("eval", write("topics.txt", TOPIC), *options)

    assert outcome.code == 0
    assert not user.server.embeddings
    assert not any("You keep a summary" in request.system for request in user.server.requests)
    assert any("<memory>" in request.user for request in user.asked("pro")) == (not more)


def test_deleting_a_debate_erases_its_vectors_and_keeps_the_replies_of_others(user):
    user.keep_cache()
    user.configure(memory={"embedding": "ollama:vectors"})
    user.debate(*OPTIONS, "--context", "Another school.", rounds=1)
    entries = user.command("cache", "--json").json["entries"]
    embedded = user.debate(*OPTIONS, rounds=5)

    deleted = user.command("delete", embedded.json["id"], "--yes", "--json")

    assert user.server.embeddings
    assert not deleted.json["cache_cleared"]
    with diskcache.Cache(str(home() / "cache")) as cache:
        assert len(cache) >= entries > 0
        assert cache.evict(VECTORS) == 0
