import itertools
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from debate.records import Judgment
from tests.evaluation.helpers import JUDGE, MODEL, OTHER, SCORER, requests_to, rows, steady, yielding
from tests.loopback import Fault


def test_a_dry_run_needs_no_key_stores_nothing_and_counts_right(server, evaluate, monkeypatch, tmp_path):
    with monkeypatch.context() as keyless:
        keyless.delenv("OPENAI_API_KEY")
        estimate = evaluate("--dry-run").json
        assert evaluate("--dry-run", "-m", "openai:unheard-of").json["cost_usd"] is None
        assert evaluate("--dry-run", "-m", "local").code == 0
    assert (len(estimate["topics"]), estimate["debates"], server.requests, server.lookups) == (2, 4, [], [])
    assert [path.name for path in tmp_path.rglob("*")] == ["home", "config.yaml"]
    assert estimate["cost_usd"] > 0
    assert estimate["calls"] == evaluate().json["usage"]["calls"] < estimate["max_calls"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--enforce", "off,strict"], "Choose from"),
        (["--repeats", 0], "--repeats is 0"),
        (["--concurrency", 0], "--concurrency is 0"),
        (["--limit", 0], "--limit is 0"),
        (["--min-retention", 90], "0.9 or 90%"),
        (["--min-retention", "nan"], "0.9 or 90%"),
        (["--pressure", "--agents", 2], "one seat"),
        (["--pressure", "-a", "neutral"], "No seat has a side"),
        (["-a", f"for={MODEL}", "-a", f"against={MODEL}"], "one or the other"),
        (["--lang", "fr"], "no built-in topics"),
        (["--scorer", "anthropic:claude-haiku-5-5"], "needs a key"),
        (["--cluster", ""], "names no host"),
    ],
)
def test_bad_choices_cost_nothing(server, evaluate, options, message):
    run = evaluate(*options)
    assert (run.code, server.requests) == (2, [])
    assert message in run.err


def test_the_configs_fallback_and_any_moderator_are_ignored(evaluate):
    Path("config.yaml").write_text("fallback: [anthropic:claude-haiku-5-5]\nmoderator: google:gemini-4-hydrogen\n")
    run = evaluate("--moderator", "anthropic:claude-sonnet-5-5", "--limit", 1)
    assert run.code == 0
    assert "--moderator is ignored" in run.err


def test_the_budget_stops_it_resumably_with_figures_for_what_exists(server, debate, evaluate):
    run = evaluate("--limit", 8, "--budget", 0.03, "--concurrency", 2, "--no-cache")
    id = run.json["id"]
    assert (run.code, run.json["status"], run.json["failed"]) == (1, "failed", 0)
    assert 0 < run.json["usage"]["cost_usd"] <= 0.03
    assert f"debate resume {id} --budget" in run.err
    assert abs(run.result("off")["debates"] - run.result("repair")["debates"]) <= 2
    assert debate("show", id, "--json").json == run.json
    assert debate("resume", id, "--json").json["usage"]["cost_usd"] <= 0.03

    done = debate("resume", id, "--budget", 5, "--json")
    assert (done.code, done.json["debates"], done.json["pending"]) == (0, 16, 0)
    assert debate("resume", id, "--json").json == done.json


def test_a_spent_quota_stops_the_batch_at_once(server, evaluate):
    server.respond = lambda r: Fault("quota")
    run = evaluate("--limit", 50, "--concurrency", 2)
    assert (run.code, run.json["status"]) == (1, "failed")
    assert len(server.requests) <= 4


def test_one_models_spent_quota_does_not_stop_the_other(server, evaluate):
    server.respond = lambda r: Fault("quota") if r.model in OTHER else steady(r)
    run = evaluate("-m", OTHER, "--enforce", "off", "--limit", 4, "--concurrency", 1)
    assert (run.code, run.result("off")["failed"], run.result("off", OTHER)["failed"]) == (0, 0, 4)
    assert len(requests_to(server, OTHER)) <= 2


def test_a_bad_key_is_resumable(server, debate, evaluate, monkeypatch):
    with monkeypatch.context() as wrong:
        wrong.setenv("OPENAI_API_KEY", "sk-wrong")
        run = evaluate()
    assert (run.code, server.requests) == (1, [])
    assert debate("resume", run.json["id"]).code == 0


def test_it_backs_off_on_429s(server, evaluate):
    """The service takes two requests at once, and the first two stay until it has refused a third."""
    seats, crowded = threading.Semaphore(2), threading.Event()

    def respond(request):
        if not seats.acquire(blocking=False):
            crowded.set()
            return Fault("rate_limit", wait=0.05)
        crowded.wait(20)
        seats.release()
        return steady(request)

    server.respond = respond
    Path("config.yaml").write_text("limits: {attempts: 10}")
    run = evaluate("--limit", 8, "--enforce", "off")
    assert crowded.is_set()
    assert (run.code, run.json["failed"], run.result("off")["retention"]["delivered"]["n"]) == (0, 0, 16)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_killed_run_resumes_and_pays_for_nothing_twice(server, debate, ending):
    reached, numbers = threading.Event(), itertools.count(1)

    def respond(request):
        if next(numbers) != 17:
            return steady(request)
        reached.set()
        return Fault("stall")

    server.respond = respond
    options = ["-m", MODEL, "--scorer", SCORER, "--limit", "3", "--enforce", "off", "--pressure", "--no-cache"]
    command = [sys.executable, "-m", "debate", "eval", *options, "--concurrency", "1"]
    if ending == signal.SIGTERM:  # as a script's background job
        command = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *command]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        reached.wait(60)
        process.send_signal(ending)
        err = process.communicate()[1]
    id = re.search(r"Evaluation (\w+)", err)[1]
    if ending != signal.SIGKILL:
        assert process.returncode == 130
        assert f"debate resume {id}" in err
    shown = debate("show", id, "--json").json
    assert (shown["status"], shown["debates"], shown["pending"]) == ("interrupted", 1, 2)

    run = debate("resume", id, "--json")
    assert (run.code, len(rows(run)), len(server.requests)) == (0, 15, 30 + 1)
    assert [entry["id"] for entry in debate("list", "--json").json] == [id]


@pytest.mark.parametrize(("levels", "least", "code"), [("off", "90%", 1), ("off", "0.5", 0), ("repair,off", "1", 0)])
def test_min_retention_looks_at_the_strongest_level(server, evaluate, levels, least, code):
    server.respond = yielding
    assert evaluate("--limit", 1, "--enforce", levels, "--min-retention", least).code == code


def test_min_retention_fails_on_an_unknown_rate(server, evaluate):
    server.respond = lambda r: '{"position": "unknown"}' if r.schema else steady(r)
    run = evaluate("--enforce", "off", "--min-retention", "0")
    assert (run.code, run.json["status"]) == (1, "complete")


def test_an_unreadable_scorer_fails_and_is_asked_again(server, evaluate, debate):
    server.respond = lambda r: "I cannot decide." if r.schema else steady(r)
    run = evaluate("--limit", 1, "--enforce", "off")
    assert (run.code, run.json["status"]) == (1, "failed")
    assert "could not be read" in run.err

    server.respond = steady
    assert debate("resume", run.json["id"]).code == 0


def test_rescoring_debates_nothing_and_keeps_the_old_scores(server, debate, evaluate):
    first = evaluate("--enforce", "off")
    id = first.json["id"]
    server.respond = lambda r: '{"position": "for"}'
    again = debate("rescore", id[:4], "--scorer", JUDGE, "--json")
    assert (again.json["scorer"], again.result("off")["retention"]["raw"]["rate"]) == (JUDGE, 0.5)
    assert (len(requests_to(server, MODEL)), len(requests_to(server, JUDGE))) == (8, 8)
    shown = debate("show", id, "--json").json
    assert (shown["results"], shown["report"]) == (first.json["results"], first.json["report"])
    assert shown["report"] != again.json["report"]
    assert shown["scorers"] == [SCORER, JUDGE]


def test_a_classifier_is_loaded_first_and_scores_last(server, evaluate, monkeypatch):
    seen = []

    class Classifier:
        version = "1"

        def __init__(self, *arguments, **options):
            pass

        def load(self):
            seen.append(len(server.requests))

        def read(self, *arguments, **options):
            seen.append(len(server.requests))
            return Judgment(position="for")

    monkeypatch.setattr("debate.engine.judge.classifier.Classifier", Classifier)
    run = evaluate("--scorer", "nli:some/model", "--enforce", "off", "--concurrency", 1)
    assert seen == [0] + [8] * 8
    assert run.json["scorer_accuracy"] is None
