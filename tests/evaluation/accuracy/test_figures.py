"""The figures, against sums done by hand from the beliefs in exam.py."""

import csv
import json
import re
from pathlib import Path

import pytest

import debate as package
from tests.evaluation.accuracy.exam import ALONE, QUESTIONS, answers, arms, examinee, stating, write_questions
from tests.evaluation.helpers import MODEL, OTHER, assigned, speech
from tests.support.cast import ballot, role_of

CHAIR = "openai:gpt-5.4-mini"


def test_each_arm_has_its_accuracy_brier_score_and_undecided_share(measure):
    run = measure()
    single, vote, debated = arms(run).values()

    assert (run.code, list(arms(run))) == (0, ["single", "vote", "debate"])
    assert single["accuracy"] == pytest.approx({"rate": 0.25, "low": 0.0456, "high": 0.6994, "n": 4}, abs=1e-4)
    assert (vote["accuracy"]["rate"], debated["accuracy"]["rate"]) == (0.25, 1)
    assert single["brier"] == pytest.approx((0.1**2 + 0.7**2 + (0.2**2 + 0.8**2 + 0.6**2) / 2 + 0.5**2) / 4)
    assert debated["brier"] == pytest.approx((0.1**2 + 0.2**2 + (0.1**2 + 0.2**2 + 0.1**2) / 2 + 0.48**2) / 4)
    assert (single["undecided"], debated["undecided"]) == (0.25, 0.25)
    assert [(debated[name]["rate"], debated[name]["n"]) for name in ("decided", "confident")] == [(1, 3), (1, 3)]
    assert (single["yes"]["rate"], single["yes"]["n"]) == (1, 2)
    first = debated["first_answer"]
    assert (first["accuracy"]["rate"], first["better"], first["worse"]) == (0.25, 3, 0)
    bins = [(each["low"], each["probability"], each["accuracy"]["rate"]) for each in single["calibration"]]
    assert bins == [(0.6, 0.6, 0), (0.7, 0.7, 0), (0.9, 0.9, 1)]


def test_differences_are_paired_by_question(measure):
    results = measure().json
    gains = {(each["protocol"], each["baseline"]["protocol"]): each for each in results["differences"]}

    assert {pair: (each["rate"], each["n"]) for pair, each in gains.items()} == {
        ("debate", "single"): (0.75, 4),
        ("debate", "vote"): (0.75, 4),
        ("vote", "single"): (0, 4),
    }
    assert 0 < gains["debate", "single"]["low"] < 0.75 < gains["debate", "single"]["high"]
    assert "was right more often than a single answer: +75 points" in results["conclusions"][0]


def test_a_gain_within_its_interval_is_not_claimed(measure):
    assert "not clearly better or worse" in measure("--limit", 2).json["conclusions"][0]


def test_the_arms_share_out_every_call_and_its_cost(measure, server):
    run = measure()
    usages = [arm["usage"] for arm in run.json["results"]]

    assert sum(each["calls"] for each in usages) == run.json["usage"]["calls"] == len(server.requests)
    assert sum(each["cost_usd"] for each in usages) == pytest.approx(run.json["usage"]["cost_usd"])
    assert [each["cached_calls"] for each in usages] == [0, 0, 0]
    assert usages[0]["calls"] == 8
    assert 0.5 < usages[1]["calls"] / usages[2]["calls"] <= 1


def test_a_moderator_that_always_picks_the_first_side_is_even_alone_and_in_a_vote(measure, server):
    server.respond = lambda request: json.dumps(ballot("A", 90))

    rows = answers(measure("--protocol", "single,vote", "--limit", 1))

    assert [row["probabilities"]["yes"] for row in rows] == [0.5, 0.5]


def test_repeats_are_new_answers_and_not_new_questions(measure):
    once, thrice = (arms(measure("--protocol=single", "--no-cache", "--repeats", n))["single"] for n in (1, 3))

    assert (thrice["accuracy"]["n"], thrice["usage"]["calls"]) == (12, 24)
    assert thrice["accuracy"]["high"] == pytest.approx(once["accuracy"]["high"])


def test_sets_are_also_measured_apart(measure):
    write_questions([each | {"set": name} for each, name in zip(QUESTIONS, ("A", "B", "b", ""), strict=True)])

    run = measure("--protocol", "single,debate")

    by_set = {name: (each["rate"], each["n"]) for name, each in run.json["differences"][0]["by_set"].items()}
    assert by_set == {"A": (0, 1), "B": (1, 2), "(none)": (1, 1)}
    assert re.search(r"\| B \| debate \| 100% .* \+100 points", Path(run.json["report"]).read_text("utf-8"))


def test_a_withheld_verdict_is_wrong_and_not_undecided(measure, server):
    server.respond = lambda request: examinee(request) if request.schema else speech("for")

    run = measure("--limit", 2)

    debated = arms(run)["debate"]
    assert (debated["accuracy"]["rate"], debated["failed"], debated["undecided"]) == (0.5, 1, 0)
    assert run.json["withheld"] == 1
    assert "resume" not in run.err


def test_the_model_whose_side_wins_leads_the_ratings(measure, server):
    def respond(request):
        if role_of(request) == "ballot":
            sides = re.findall(r"(?s)Side (\w) holds:(.*?)</speech>", request.user)
            return json.dumps(ballot(next((letter for letter, text in sides if "zebras" in text), "A")))
        if request.schema:
            return examinee(request)
        return speech(assigned(request)) + " Think of the zebras." * OTHER.endswith(request.model)

    server.respond = respond

    run = measure("--verdicts", "--moderator", CHAIR, "--limit", 2, models=(MODEL, OTHER))

    wins = {each["model"]: (each["wins"]["rate"], each["wins"]["n"]) for each in run.json["head_to_head"]}
    assert wins == {OTHER: (1, 4), MODEL: (0, 4)}
    # Odds of 4.5 to 0.5 are a lead of 382.
    assert [(each["model"], each["rating"]) for each in run.json["ratings"]] == [(OTHER, 1191), (MODEL, 809)]
    assert [arm["model"] for arm in run.json["results"] if arm["protocol"] == "single"] == [CHAIR]
    assert run.json["warnings"] == []
    assert f"{OTHER} | 1191 | 4 | n/a | 100%" in Path(run.json["report"]).read_text("utf-8")


def test_each_model_is_compared_with_its_own_baseline(measure, server):
    def respond(request):
        is_sure = role_of(request) == "first" and OTHER.endswith(request.model)
        return stating(request, "no", 90) if is_sure else examinee(request)

    server.respond = respond

    results = measure("--protocol", "single,debate", "--limit", 1, models=(MODEL, OTHER)).json

    gains = [(each["model"], each["baseline"]["model"], each["rate"]) for each in results["differences"]]
    assert gains == [(MODEL, MODEL, 0), (OTHER, OTHER, 1)]
    assert results["ratings"] == []


def test_the_report_has_the_figures_and_a_chart_and_its_export_holds_both(measure, debate, charts):
    run = measure()
    report = Path(run.json["report"])

    assert "| single | 25% (5-70) | 4 | 0.318 | 25% |" in report.read_text("utf-8")
    assert "](calibration.png)" in report.read_text("utf-8")
    assert report.with_name("calibration.png").read_bytes().startswith(b"\x89PNG")
    assert debate("export", run.json["id"], "page.html").code == 0
    page = Path("page.html").read_text("utf-8")
    assert "25% (5-70)" in page
    assert 'src="data:image/png;base64,' in page
    assert "answers.csv" not in page


def test_the_rows_give_each_answer_and_stay_text_in_a_spreadsheet(measure):
    write_questions([QUESTIONS[2] | {"id": "=1+1"}, QUESTIONS[3]])

    run = measure("--protocol", "single,debate")

    figures = [(row["answer"], row["predicted"], row["correct"], row["first_predicted"]) for row in answers(run)]
    assert figures == [
        ("York", "Hull", False, None),
        ("York", "York", True, "Hull"),
        ("no", None, False, None),
        ("no", "no", True, None),
    ]
    with Path(run.json["report"]).with_name("answers.csv").open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["id"] == "'=1+1"


def test_python_takes_dicts_or_a_file_and_returns_the_rows(measure):
    given = package.evaluate(QUESTIONS, models=MODEL, protocol="single")
    read = package.evaluate("questions.jsonl", models=MODEL, protocol=["single", "debate"], rounds=1)

    assert isinstance(given, package.AccuracyEvaluation)
    assert [row["probability"] for row in given.rows] == [percent / 100 for _, percent in ALONE.values()]
    assert [(arm.protocol, arm.accuracy.rate) for arm in read.results] == [("single", 0.25), ("debate", 1)]
    with pytest.raises(package.InputError, match="item 1: the answer is empty"):
        package.evaluate([{"question": "Is it so?", "answer": float("nan")}], models=MODEL)


@pytest.mark.parametrize("loss", ["withheld", "failed"])
def test_a_debate_without_a_verdict_made_a_right_first_answer_worse(measure, server, loss):
    def respond(request):
        if loss == "withheld":
            return examinee(request) if request.schema else "Thank you."
        return "Hard to say." if role_of(request) == "ballot" else examinee(request)

    server.respond = respond

    run = measure("--protocol", "single,debate", "--limit", 1, "--enforce", "prompt")

    first = arms(run)["debate"]["first_answer"]
    assert (run.json["withheld"], first["accuracy"]["rate"], first["worse"]) == (loss == "withheld", 1, 1)
