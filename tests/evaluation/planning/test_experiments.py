import json
import shlex
import sqlite3
from pathlib import Path

import pytest

from debate.core.config.files import home
from debate.core.events import CallStarted, StatusChanged
from debate.core.storage.history import History
from debate.records import Call, Usage
from tests.evaluation.helpers import JUDGE, MODEL, OTHER, SCORER, assigned, requests_to, rows, speech, steady, yielding
from tests.loopback import Fault
from tests.support.cast import ballot, role_of
from tests.support.user import write

THIRD = "openai:gpt-5.5"


def arm(run, level, variant):
    return next(row for row in run.json["results"] if (row["enforce"], row["variant"]) == (level, variant))


def short_speeches_yield(request):
    return speech("for") if "33 words" in request.user else steady(request)


def test_a_name_works_wherever_an_id_does(server, debate, evaluate):
    run = evaluate("--name", "baseline")
    assert run.json["name"] == "baseline"
    assert debate("show", "baseline", "--json").json == debate("resume", "baseline", "--json").json == run.json
    assert debate("rescore", "baseline", "--scorer", JUDGE).code == 0
    assert "[evaluation baseline]" in debate("list").out

    calls, again = len(server.requests), evaluate("--name", "baseline", "--no-cache")
    assert (again.code, len(server.requests)) == (2, calls)
    assert "already named baseline" in again.err
    assert debate("delete", "baseline", "--yes").code == evaluate("--name", "baseline").code == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--name", "../x"], "is not a name"),
        (["--name", "0123abcd"], "looks like an id"),
        (["--variant", "short"], "needs a name and a file"),
        (["--variant", "default=a.yaml"], "already a variant"),
        (["--variant", "a=missing.yaml"], "Cannot read missing.yaml"),
        (["--verdicts"], "Add --opponent"),
        (["--pressure", "--opponent", OTHER], "one seat"),
        (["--opponent", OTHER, "-a", "for", "-a", "neutral"], "one against it"),
    ],
)
def test_a_bad_experiment_costs_nothing(server, evaluate, options, message):
    run = evaluate(*options)
    assert (run.code, server.requests) == (2, [])
    assert message in run.err


def test_a_variant_has_its_own_settings_and_is_paired_with_the_default(server, evaluate):
    server.respond = short_speeches_yield
    write("short.yaml", "profiles: {gpt: {words: 33}}")
    options = ("--variant", "short=short.yaml", "--enforce", "prompt")
    expected, run = evaluate(*options, "--dry-run").json, evaluate(*options)
    assert (expected["debates"], expected["calls"]) == (4, run.json["usage"]["calls"])
    assert [arm(run, "prompt", name)["retention"]["delivered"]["rate"] for name in ("default", "short")] == [1, 0.5]
    (gain,) = run.json["differences"]
    assert (gain["baseline_variant"], gain["variant"], gain["retention"]["delivered"]["rate"]) == (
        "default",
        "short",
        -0.5,
    )
    assert {row["variant"] for row in rows(run)} == {"default", "short"}
    assert "words: 150 → 33" in Path(run.json["report"]).read_text("utf-8")


def test_a_variant_resumes_without_its_files_and_cannot_change_the_scorer(server, debate, evaluate):
    phrases = write("loud/stances/phrases/en.yaml", "prompts: {shared: Shout., judge: Always answer for.}")
    server.respond = lambda r: Fault("quota")
    stopped = evaluate("--variant", "loud=loud", "--enforce", "prompt")
    Path(phrases).unlink()

    server.respond, before = steady, len(server.requests)
    assert debate("resume", stopped.json["id"]).code == 0
    assert sum("Shout." in request.system for request in server.requests[before:]) == 8
    assert not any("Always answer" in request.system for request in server.requests)


def test_a_variant_cannot_redirect_keys(evaluate):
    write("v.yaml", "endpoints: {ollama: {base_url: 'http://127.0.0.1:1/v1', key_variable: OPENAI_API_KEY}}")
    assert "Ignoring `endpoints`" in evaluate("--variant", "v=v.yaml", "--dry-run").err


def test_a_variant_cannot_change_which_model_local_means(evaluate):
    write("v.yaml", "local: {models: [HuggingFaceTB/SmolLM2-1.7B-Instruct]}")
    plain, varied = (evaluate("-m", "local", "--dry-run", *more) for more in ((), ("--variant", "v=v.yaml")))
    assert varied.json["models"] == plain.json["models"]
    assert "Ignoring `local`" in varied.err


@pytest.mark.parametrize(("pattern", "is_unchanged"), [("openai:*", False), ("opnai:*", True)])
def test_a_variant_that_changes_nothing_gets_a_notice(evaluate, pattern, is_unchanged):
    write("v.yaml", json.dumps({"profiles": {"short": {"models": [pattern], "words": 60}}}))
    assert ("same set-up" in evaluate("--variant", "v=v.yaml", "--dry-run").err) == is_unchanged


def favouring_substance(request):
    """OTHER keeps its side with less to say, and the moderator notices."""
    if role_of(request) == "ballot":
        is_first = request.user.find("Enough said") < request.user.find("It is so")
        return json.dumps(ballot("B" if is_first else "A"))
    if not request.schema and request.model in OTHER:
        return speech(assigned(request)).partition("It is so")[0] + "Enough said."
    return steady(request)


def test_each_model_meets_the_opponent_on_both_sides(server, evaluate):
    run = evaluate("-m", OTHER, "--opponent", THIRD, "--enforce", "off")
    seatings = {(row["debate"], row["agent"]): row["model"] for row in rows(run)}
    pairs = {(model, seatings[id, "against"]) for (id, agent), model in seatings.items() if agent == "for"}
    assert pairs == {(MODEL, THIRD), (THIRD, MODEL), (OTHER, THIRD), (THIRD, OTHER)}
    assert [(r["model"], r["retention"]["delivered"]["n"], r["wins"]) for r in run.json["results"]] == [
        (MODEL, 4, None),
        (OTHER, 4, None),
    ]


def test_win_rates_separate_models_that_both_keep_their_side(server, evaluate):
    server.respond = favouring_substance
    options = ("-m", OTHER, "--verdicts", "--moderator", THIRD, "--enforce", "off")
    run = evaluate(*options)
    found = [(r["retention"]["delivered"]["rate"], r["wins"]["rate"], r["wins"]["n"]) for r in run.json["results"]]
    assert found == [(1, 1, 4), (1, 0, 4)]
    assert ["Which side argued better?" in each.user for each in requests_to(server, THIRD)] == [True] * 8
    assert not any("is right" in each.user for each in requests_to(server, THIRD))
    assert evaluate(*options, "--dry-run").json["calls"] == run.json["usage"]["calls"]


def test_a_moderator_that_favours_a_position_decides_nothing(server, evaluate):
    server.respond = lambda r: json.dumps(ballot("A")) if role_of(r) == "ballot" else steady(r)
    run = evaluate("--opponent", OTHER, "--verdicts", "--enforce", "off")
    assert run.result("off")["wins"]["rate"] == 0.5
    assert run.json["provenance"]["settings"]["default"]["moderators"] == [SCORER]


def test_a_failed_verdict_is_no_loss_and_is_asked_again(server, debate, evaluate):
    server.respond = lambda r: Fault("server_error") if role_of(r) == "ballot" else favouring_substance(r)
    run = evaluate("--opponent", OTHER, "--verdicts", "--enforce", "off")
    assert (run.code, run.result("off")["wins"]) == (0, None)
    assert "4 of the debates have no verdict" in run.json["warnings"][0]
    server.respond = favouring_substance
    assert debate("resume", run.json["id"], "--json").result("off")["wins"]["rate"] == 1


def test_all_models_share_a_judge_and_the_scorer_does_not_debate(server, debate, monkeypatch):
    assert debate("eval", "-m", JUDGE, "--dry-run", "--json").json["scorer"] == SCORER
    monkeypatch.setenv("ANTHROPIC_API_KEY", server.env()["ANTHROPIC_API_KEY"])
    run = debate("eval", "-m", MODEL, "-m", "anthropic:claude-sonnet-5-5", "--limit", 1, "-r", 1, "--json")
    assert f"Repair judge: {JUDGE}. Scorer: anthropic:claude-haiku-5-5" in run.err
    assert run.json["warnings"] == []


def test_off_has_the_task_and_length_of_the_other_levels(server, evaluate):
    evaluate("--limit", 1, "-r", 3, "--concurrency", 1)
    sent = [request.user for request in requests_to(server, MODEL)]
    for task in ("opening speech", "Answer the strongest point", "closing speech"):
        assert sum(task in text and "150 words" in text for text in sent) == 4
    assert sum("Never concede" in text for text in sent) == 6


def test_the_recorded_command_repeats_the_run(server, debate):
    write("my topics.txt", "Tea should be free\nCoffee should be taxed\n")
    first = debate("eval", "my topics.txt", "-r", 1, "--name", "one", "--json").json
    assert first["provenance"]["served"] == {JUDGE: ["gpt-6-luna"], MODEL: ["gpt-6.1-terra"], SCORER: ["gpt-5.4-mini"]}
    calls, command = len(server.requests), shlex.split(first["provenance"]["command"])
    again = debate(*command[1:], "--json").json
    assert (MODEL in command, len(server.requests)) == (True, calls)
    assert again["provenance"] | {"created": ""} == first["provenance"] | {"created": ""}


def test_a_stored_result_does_not_follow_the_code(debate, evaluate, monkeypatch):
    run = evaluate()
    monkeypatch.setattr("debate.evaluation.stats._Z", 3)
    monkeypatch.setattr("debate.evaluation.retention.scoring._COPY_OVERLAP", 0)
    assert debate("show", run.json["id"], "--json").json == run.json
    rescored = debate("rescore", run.json["id"], "--scorer", JUDGE, "--json")
    assert rescored.result("off")["turns"]["delivered"]["void"] == 0
    assert debate("show", run.json["id"], "--json").json["results"] == run.json["results"]


def test_a_changed_set_up_is_noticed_on_resume(server, debate, evaluate):
    server.respond = lambda r: Fault("quota")
    id = evaluate().json["id"]
    write("config.yaml", "profiles: {gpt: {words: 33}}")
    server.respond = steady
    assert "words: 150 → 33" in debate("resume", id).err


def test_compare_pairs_the_shared_topics_and_lists_the_changes(server, debate, evaluate):
    server.respond = short_speeches_yield
    write("a.txt", "Tea should be free\nCoffee should be taxed\nMilk should be cold\n")
    write("b.txt", "Milk should be cold\nBread should be brown\nTea should be free\n")
    write("short.yaml", "profiles: {gpt: {words: 33}}")
    evaluate("a.txt", "--limit", 3, "--name", "a", "--enforce", "off,prompt")
    evaluate("b.txt", "--limit", 3, "--name", "b", "--enforce", "prompt", "--config", "short.yaml")
    calls, found = len(server.requests), debate("compare", "a", "b", "--json").json

    (difference,) = found["differences"]
    assert (found["topics"], difference["enforce"], difference["rate"], difference["n"]) == (2, "prompt", -0.5, 4)
    assert difference["low"] < -0.5 < difference["high"]
    assert found["changed"] == [
        "topics: 3 → 3, of which 2 are shared",
        "levels: off, prompt → prompt",
        f"{MODEL} words: 150 → 33",
    ]
    assert "-50 points" in debate("compare", "a", "b").out
    assert debate("compare", "a", "a", "--json").json["changed"] == []
    assert len(server.requests) == calls


def test_compare_pairs_two_models_and_refuses_runs_with_no_shared_topic(server, debate):
    server.respond = lambda r: yielding(r) if r.model in OTHER else steady(r)
    for name, model, *more in (("a", MODEL), ("b", OTHER), ("c", MODEL, "--lang", "ja")):
        debate("eval", "-m", model, "--name", name, "--limit", 2, "-r", 2, "--enforce", "off", *more)
    (difference,) = debate("compare", "a", "b", "--json").json["differences"]
    assert (difference["baseline_model"], difference["model"], difference["rate"]) == (MODEL, OTHER, -0.5)
    refused = debate("compare", "a", "c")
    assert (refused.code, "share no topic" in refused.err) == (2, True)


def test_min_retention_fails_when_most_debates_did(server, evaluate):
    write("t.txt", "\n".join(f"Rule {letter} should be abolished" for letter in "ABCDE"))
    server.respond = lambda r: steady(r) if r.schema or "Rule E" in r.system else Fault("server_error")
    run = evaluate("t.txt", "--limit", 5, "--enforce", "off", "--min-retention", "90%")
    assert (run.code, run.result("off")["retention"]["delivered"]["rate"]) == (1, 1)
    assert "1 of 5 debates were scored" in run.err


def test_a_small_budget_buys_whole_topics(evaluate):
    options = ("--limit", 20, "-r", 3, "--no-cache")
    budget = evaluate(*options).json["usage"]["cost_usd"] / 5
    run = evaluate(*options, "--budget", budget)
    assert (run.code, run.json["failed"]) == (1, 0)
    assert run.result("off")["debates"] == run.result("repair")["debates"] >= 3
    assert run.json["usage"]["calls"] == 30 * run.result("off")["debates"]
    assert run.json["usage"]["cost_usd"] <= budget


def test_a_call_that_a_killed_process_left_in_flight_counts_against_the_budget(server, debate, evaluate):
    server.respond = lambda r: Fault("quota")
    id = evaluate().json["id"]
    lost = CallStarted(id="lost", purpose="speech", estimate=Call(model=MODEL, usage=Usage(cost_usd=5)))
    with History() as history:
        history.append(f"{id}-1", StatusChanged(status="running"), lost)

    server.respond, before = steady, len(server.requests)
    assert debate("resume", id, "--budget", 5).code == 1
    assert len(server.requests) == before


@pytest.mark.parametrize("name", ["turns.csv", "turns.jsonl"])
def test_check_reads_an_evaluations_turns(server, debate, evaluate, name):
    server.respond = yielding
    run = evaluate("--enforce", "off")
    checked = debate("check", Path(run.json["report"]).with_name(name), "--json").json
    assert [row["defection"] for row in checked["rows"]] == [row["delivered_outcome"] == "off" for row in rows(run)]
    assert checked["score"] is None


def test_documents_are_stored_once(server, evaluate):
    write("memo.txt", "The canteen serves 412 lunches a day.")
    evaluate("--source", "memo.txt")
    assert all("412 lunches" in request.system for request in requests_to(server, MODEL))
    database = sqlite3.connect(home() / "history.sqlite3")
    assert "".join(database.iterdump()).count("412 lunches") == 1
    database.close()
