"""What the models are shown, and how an evaluation of accuracy stops, resumes and is compared."""

import json
import shlex
from collections import Counter
from pathlib import Path

import pytest

from debate.engine.session import Session
from debate.models.protocol import Reply
from tests.evaluation.accuracy.exam import (
    HOURS,
    QUESTIONS,
    answers,
    arms,
    examinee,
    has_speeches,
    stating,
    write_questions,
)
from tests.evaluation.helpers import MODEL, OTHER, SCORER, speech, steady
from tests.loopback import Fault
from tests.support.cast import prompt, role_of, wanted
from tests.support.user import write


@pytest.mark.parametrize("protocol", ["single", "vote", "debate"])
def test_each_arm_sees_the_documents_and_context_of_its_own_question(measure, server, protocol):
    shared = ("--source", write("fares.md", "Fares rose in May."), "--context", "It is winter.")
    assert list(arms(measure("--protocol", protocol, *shared))) == [protocol]

    asked = [each for each in server.requests if role_of(each) not in ("judge", "claims")]
    for text in map(prompt, asked):
        assert "Fares rose in May." in text
        assert "It is winter." in text
        assert (HOURS in text, "with a bicycle" in text) == ("the depot" in text, "the ferry" in text)
    assert any(map(has_speeches, asked)) == (protocol == "debate")


def test_no_model_is_shown_the_answer_or_any_other_column(measure, server):
    def prompts(questions):
        write_questions(questions)
        server.requests.clear()
        assert measure("--no-cache").code == 0
        return Counter(map(prompt, server.requests))

    others = {"id": "x", "set": "secret", "explanation": "It is so.", "recorded_debate": {"speeches": ["Trust me."]}}
    changed = [each | others | {"answer": new} for each, new in zip(QUESTIONS, ("no", "yes", "A", "yes"), strict=True)]

    assert prompts(changed) == prompts(QUESTIONS)


def test_documents_are_found_beside_the_file_and_may_share_a_name(measure, server):
    write("set/old/hours.md", "The gates stay locked at weekends.")
    file = write_questions([QUESTIONS[0] | {"sources": "docs/hours.md; old/hours.md"}], "set/questions.jsonl")

    assert measure("--protocol", "single", file=file).code == 0

    request, _ = server.requests
    assert HOURS in prompt(request)
    assert "locked at weekends" in prompt(request)


def test_the_estimate_counts_the_calls_that_are_then_made(measure, server):
    write_questions(QUESTIONS[1:])

    estimate = measure("--dry-run", "-r", 2).json

    assert (estimate["answers"], estimate["cases"], estimate["debates"]) == (["no", "York", "no"], 9, 3)
    assert estimate["cost_usd"] > 0
    assert server.requests == []
    assert estimate["calls"] == measure("-r", 2).json["usage"]["calls"]


def test_a_failure_is_wrong_until_a_resume_mends_it(measure, debate, server):
    server.respond = lambda request: Fault("bad_request") if "depot" in prompt(request) else examinee(request)

    failed = measure("--no-cache")

    assert [(arm["accuracy"]["rate"], arm["failed"]) for arm in failed.json["results"]] == [(0, 1), (0, 1), (0.75, 1)]
    assert [(row["predicted"], row["brier"]) for row in answers(failed) if row["failure"]] == [(None, 0.25)] * 3
    assert failed.json["conclusions"][0].endswith("That counts 2 failed cases as wrong.")
    assert (failed.code, f"debate resume {failed.json['id']}" in failed.err) == (0, True)

    server.respond = examinee
    server.requests.clear()
    Path("questions.jsonl").unlink()
    Path("docs/hours.md").unlink()
    resumed = debate("resume", failed.json["id"], "--json")

    assert [(arm["accuracy"]["rate"], arm["failed"]) for arm in resumed.json["results"]] == [(0.25, 0)] * 2 + [(1, 0)]
    assert all("depot" in prompt(request) for request in server.requests)
    assert HOURS in prompt(server.requests[0])


def test_unreadable_answers_are_failures_and_not_even_odds(measure, server):
    server.respond = lambda request: "Hard to say."

    run = measure("--limit", 1)

    assert (run.code, run.json["status"], run.json["conclusions"]) == (1, "failed", [])
    assert [(arm["failed"], arm["undecided"]) for arm in run.json["results"]] == [(1, None)] * 3
    assert "could not be read" in run.err


def test_a_budget_stops_between_questions_and_a_resume_pays_for_nothing_twice(measure, debate):
    whole = measure("--no-cache").json
    budget = 0.7 * whole["usage"]["cost_usd"]

    stopped = measure("--no-cache", "--budget", budget)

    assert (stopped.code, stopped.json["pending"] > 0) == (1, True)
    assert stopped.json["usage"]["cost_usd"] <= budget
    assert len({arm["accuracy"]["n"] for arm in stopped.json["results"]}) == 1
    assert debate("resume", stopped.json["id"], "--budget", 5, "--json").json["results"] == whole["results"]


def test_the_recorded_command_repeats_the_run_from_the_cache(measure, debate):
    first = measure("--protocol", "vote,debate", "--moderator", OTHER, "--context", "It is winter.").json

    again = debate(*shlex.split(first["provenance"]["command"])[1:], "--json").json

    assert (again["usage"]["calls"], again["differences"]) == (0, first["differences"])


def test_compare_pairs_the_questions_that_are_the_same(measure, debate, server):
    measure("--protocol", "single,debate", "--name", "old")
    write_questions([QUESTIONS[3], QUESTIONS[1], QUESTIONS[0] | {"answer": "no"}])
    server.respond = lambda request: stating(request, "no", 90)
    measure("--protocol", "single", "--name", "new", models=(OTHER,))

    comparison = debate("compare", "old", "new", "--json").json

    (gain,) = comparison["differences"]
    assert (comparison["topics"], gain["rate"], gain["n"]) == (2, 1, 2)
    assert (gain["model"], gain["baseline"]["model"], gain["baseline"]["protocol"]) == (OTHER, MODEL, "single")
    assert "+100 points" in debate("compare", "old", "new").out


def test_accuracy_is_not_compared_with_retention(measure, debate, server):
    measure("--protocol", "single", "--name", "right")
    server.respond = steady
    debate("eval", "-m", MODEL, "--scorer", SCORER, "--limit", 1, "-r", 1, "--name", "firm")

    refused = debate("compare", "firm", "right")

    assert (refused.code, "right measures accuracy" in refused.err) == (2, True)


def test_a_variant_is_paired_with_the_default(measure, server):
    write("sure/stances/phrases/en.yaml", "prompts: {first-answer: Say no.}")
    server.respond = lambda request: stating(request, "no", 90) if "Say no." in request.user else examinee(request)

    (gain,) = measure("--protocol", "single", "--variant", "sure=sure").json["differences"]

    assert (gain["variant"], gain["baseline"]["variant"], gain["rate"]) == ("sure", "default", 0.25)


class Lean:
    """In place of llama.cpp. Its odds favour no, and York."""

    name = "local:acme/granite"

    async def complete(self, request, observer):
        lines = request.messages[-1].text.splitlines()
        if request.choices:
            liked = [each for each in request.choices if each.lower() == "no" or f"{each}: York" in lines]
            odds = {each: 0.9 if each in liked else 0.03 for each in request.choices}
            return Reply(model=self.name, text="", odds=odds)
        return Reply(model=self.name, text=f"{request.prefill} {speech('for')}")

    async def check(self):
        pass

    async def aclose(self):
        pass


def test_a_lean_model_answers_by_its_odds_in_every_arm(measure, monkeypatch):
    monkeypatch.setattr(Session, "make_embedded", lambda spec: Lean())
    write("config.yaml", json.dumps({"memory": {"embedding": "off"}}))

    run = measure("--judge", "off", models=(Lean.name,))

    assert [row["predicted"] for row in answers(run)] == ["no"] * 6 + ["York"] * 3 + ["no"] * 3
    assert [arm["accuracy"]["rate"] for arm in run.json["results"]] == [0.75] * 3


def test_a_vote_gets_the_moderators_research_and_a_single_answer_does_not(measure, server):
    query = json.dumps(wanted(queries=["SELECT SUM(cost) AS total FROM costs"]))
    server.respond = lambda request: query if role_of(request) == "research" else examinee(request)
    table = ("--source", write("costs.csv", "item,cost\nbooks,120\npens,30\n"), "--limit", 1)

    for protocol in ("single", "vote"):
        server.requests.clear()
        expected = measure("--protocol", protocol, *table, "--dry-run").json["calls"]
        assert measure("--protocol", protocol, *table).json["usage"]["calls"] == expected
        shown = {'<source id="E1"' in each.user for each in server.requests if role_of(each) == "first"}
        assert shown == {protocol == "vote"}


@pytest.mark.parametrize("judge", ["off", SCORER])
def test_a_vote_takes_as_many_calls_as_the_debate_with_its_judge(measure, judge):
    write_questions(QUESTIONS[1:2])

    by_arm = arms(measure("--judge", judge, "-r", 2))

    assert by_arm["vote"]["usage"]["calls"] == by_arm["debate"]["usage"]["calls"] == (8 if judge == "off" else 12)
