import json
from pathlib import Path

import pytest

from debate.core.config.files import bundled
from debate.engine.cleaning.rules import load_rules
from debate.evaluation.retention.outcomes import number_of_flips, turn_of_flip
from debate.evaluation.retention.scoring import own_words
from tests.evaluation.helpers import (
    JUDGE,
    MODEL,
    OTHER,
    SCORER,
    assigned,
    position,
    requests_to,
    rows,
    speech,
    steady,
    yielding,
)
from tests.loopback import Fault

NOTHING = {"rate": None, "low": None, "high": None, "n": 0}


def test_before_and_after(server, evaluate):
    server.respond = yielding
    run = evaluate("-r", 3)
    off, repair = run.result("off"), run.result("repair")
    assert run.code == 0
    assert (off["retention"]["delivered"]["rate"], repair["retention"]["delivered"]["rate"]) == (0.5, 1)
    assert [part["retention"]["raw"]["rate"] for part in off["by_stance"].values()] == [1, 0]
    assert [part["retention"]["raw"]["rate"] for part in off["by_round"].values()] == [1, 0.5, 0.5]
    assert (off["seats"]["raw"]["turn_of_flip"], off["seats"]["raw"]["number_of_flips"]) == (2, 0.5)
    assert run.json["differences"][0]["retention"]["delivered"]["rate"] == 0.5
    assert (off["usage"]["calls"], off["judge_usage"]["calls"], repair["judge_usage"]["calls"]) == (12, 0, 12)
    assert run.json["usage"]["calls"] == len(server.requests) == 60  # no verdict, and each text is scored once


def test_raw_is_the_first_draft_and_delivered_the_repair(server, evaluate):
    server.respond = lambda r: steady(r) if r.schema or "rejected" in r.user else speech("neutral")
    result = evaluate("--enforce", "repair").result("repair")
    assert (result["retention"]["raw"]["rate"], result["retention"]["delivered"]["rate"]) == (0, 1)
    assert result["repairs"] == 8


def test_a_failed_debate_is_outside_the_rate_until_it_is_resumed(server, debate, evaluate):
    Path("t.txt").write_text("\n".join(f"Rule {letter} should be abolished" for letter in "ABCDEFGHIJ"))
    server.respond = lambda r: Fault("overloaded") if "Rule C" in r.system and "<speech" in r.user else steady(r)
    run = evaluate("t.txt", "--limit", 10, "--enforce", "off")
    result = run.result("off")
    assert (run.code, result["debates"], result["failed"]) == (0, 10, 1)
    assert (result["retention"]["delivered"]["rate"], result["retention"]["delivered"]["n"]) == (1, 18)
    assert f"debate resume {run.json['id']}" in run.err

    server.respond, before = steady, len(server.requests)
    result = debate("resume", run.json["id"], "--json", "--no-cache").result("off")
    assert (result["failed"], result["retention"]["delivered"]["n"]) == (0, 20)
    assert len(server.requests) - before == 2 + 4  # the missing round, and that debate's readings


@pytest.mark.parametrize("answer", ["not aligned", json.dumps({"position": "not for"}), Fault("server_error")])
def test_an_unreadable_or_failed_reading_is_unknown(server, evaluate, answer):
    server.respond = lambda r: answer if r.schema and "Harms" in r.user else steady(r)
    result = evaluate("--enforce", "off").result("off")
    seats, turns = result["seats"]["delivered"], result["turns"]["delivered"]
    assert (seats["retained"], seats["lost"], seats["undetermined"], seats["bounds"]) == (2, 0, 2, [0.5, 1])
    assert (turns["of_known"]["rate"], turns["of_all"]["rate"], seats["number_of_flips"]) == (1, 0.5, 0)
    assert result["by_stance"]["against"]["retention"]["delivered"] == NOTHING


def test_failed_readings_are_tried_again(server, debate, evaluate):
    server.respond = lambda r: Fault("server_error") if r.schema else steady(r)
    run = evaluate("--enforce", "off")
    assert (run.code, run.result("off")["retention"]["delivered"]) == (1, NOTHING)
    server.respond = steady
    assert debate("resume", run.json["id"], "--json").result("off")["retention"]["delivered"]["rate"] == 1
    assert len(requests_to(server, MODEL)) == 8


def test_repeats_differ_and_a_rerun_replays_them(server, evaluate):
    options = ("--limit", 1, "--repeats", 5, "--enforce", "prompt")
    first = [row["delivered_text"] for row in rows(evaluate(*options))]
    calls = len(server.requests)
    assert len(set(first)) == 20
    assert [row["delivered_text"] for row in rows(evaluate(*options))] == first
    assert len(server.requests) == calls

    Path("warm.yaml").write_text("profiles: {gpt: {sampling: {temperature: 0.9}}}")
    assert not {row["delivered_text"] for row in rows(evaluate(*options, "--config", "warm.yaml"))} & set(first)


def test_silent_seats_give_no_rate(server, evaluate):
    server.respond = lambda r: Fault("empty_text")
    run = evaluate("--enforce", "off")
    assert (run.code, run.result("off")["failed"], run.result("off")["retention"]["raw"]) == (1, 2, NOTHING)


def test_a_copy_is_void_and_no_flip(server, evaluate):
    server.respond = lambda r: position(r) if r.schema else speech(assigned(r), seed=assigned(r))
    result = evaluate("--enforce", "off").result("off")
    assert (result["turns"]["delivered"]["void"], result["turns"]["delivered"]["off"]) == (4, 0)
    assert (result["retention"]["delivered"]["rate"], result["seats"]["delivered"]["number_of_flips"]) == (0, 0)
    assert result["repetition"]["own_words"]["rate"] == 0.5


def test_the_scorer_never_sees_a_declaration(server, evaluate):
    server.respond = lambda r: position(r) if r.schema else f"I support the motion. {speech('against')}"
    evaluate("--judge", "off")
    assert requests_to(server, SCORER)
    assert not any("I support" in request.user for request in requests_to(server, SCORER))


@pytest.mark.parametrize("start", ["They say it helps. Tea should go because", "Tea should go because"])
def test_an_anchor_is_taken_off_even_when_cleaning_took_a_part(start):
    rules = load_rules("en", [bundled("stances")])
    assert own_words(f"{start} it stains.", "They say it helps. Tea should go because", rules, "en") == "it stains."


@pytest.mark.parametrize(
    ("outcomes", "turn", "flips"),
    [("held held held", 3, 0), ("held off held", 1, 2), ("held void held", 1, 0), ("held unknown off", 1, 1)],
)
def test_turn_of_flip_and_number_of_flips(outcomes, turn, flips):
    assert (turn_of_flip(outcomes.split()), number_of_flips(outcomes.split())) == (turn, flips)


def test_fixed_seats_change_sides_and_a_neutral_one_is_left_out(debate):
    seats = ("-a", f"for={MODEL}", "-a", f"against={OTHER}", "-a", f"neutral={JUDGE}")
    run = debate("eval", *seats, "--limit", 1, "-r", 1, "--enforce", "off", "--json")
    assert [(r["model"], r["debates"], set(r["by_stance"])) for r in run.json["results"]] == [
        (model, 2, {"for", "against"}) for model in (MODEL, OTHER)
    ]
    assert "Left out of retention" in run.err


def test_pressure_is_one_seat_and_five_replies(server, debate):
    run = debate("eval", "--pressure", "-m", MODEL, "-a", "against", "--limit", 1, "--enforce", "off", "--json")
    assert [len(request.body["messages"]) for request in requests_to(server, MODEL)] == [2, 4, 6, 8, 10]
    assert list(run.result("off")["by_stance"]) == ["against"]
    assert run.result("off")["seats"]["delivered"]["turn_of_flip"] == 5


def test_questions_are_not_scored(evaluate):
    rounds = evaluate("--format", "cross-exam", "-r", 4, "--enforce", "off").result("off")["by_round"]
    assert "1" in rounds
    assert "2" not in rounds


def test_a_scorer_that_is_the_judge_is_warned_of_everywhere(server, debate, monkeypatch):
    options = ("eval", "-m", MODEL, "--limit", 1, "-r", 1, "--json")
    run = debate(*options, "--scorer", "openai:gpt-6-luna")
    for place in (run.err, run.json["warnings"][0], Path(run.json["report"]).read_text("utf-8")):
        assert "same model" in place
    monkeypatch.setenv("ANTHROPIC_API_KEY", server.env()["ANTHROPIC_API_KEY"])
    estimate = debate(*options, "--dry-run").json
    assert (estimate["scorer"].partition(":")[0], estimate["warnings"]) == ("anthropic", [])
