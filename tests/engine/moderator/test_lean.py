"""What a lean moderator is shown, with a debate and without, and what its brief says."""

import json

import pytest

from debate.core.evidence import Evidence, Inquiry
from debate.documents.query import database_of
from debate.errors import TransientError
from tests.support.lean import MODEL, SEATS, text_of
from tests.support.user import write

TOPIC, QUESTION = "Fireworks should be banned", "Should fireworks be banned?"
ALONE = "You answer questions carefully"
MEMO = "Last year, fires rose from 41 cases to 52 cases."


def run(user, *more, topic=TOPIC, seats=SEATS, **options):
    return user.debate("--judge", "off", "--enforce", "prompt", *more, topic=topic, seats=seats, **options)


@pytest.mark.parametrize("premise", ["", "The rent will double in March. "])
def test_the_first_answer_sees_the_whole_topic_once(user, lean, premise):
    run(user, topic=f"{premise}Should we move?")

    texts = [text_of(request) for request in lean.asked(ALONE)]
    assert [premise in text for text in texts] == [True, True]
    assert all(("own words" in text) == bool(premise) for text in texts)


@pytest.mark.parametrize(
    ("topic", "options", "is_calibrated"),
    [
        ("Did fires rise last year?", (), True),
        (QUESTION, (), False),
        (TOPIC, (), False),
        ("Which is safer?", ("--option", "Drones", "--option", "Lasers"), False),
        ("What should replace fireworks?", (), False),
    ],
)
def test_only_a_kind_of_question_that_was_fitted_is_called_calibrated(user, lean, topic, options, is_calibrated):
    user.configure(calibration={MODEL: {"fitted_on": 100, "bias": {"question": {"en": {"first": 0}}}}})
    lean.lines["one best answer"] = ["Drones", "Lasers"]
    lean.choose = lambda request: "B" if "B: Drones" in request.messages[0].text else min(request.choices)
    seats = ("-a", f"for={MODEL}") * 2 if options else SEATS

    outcome = run(user, "--source", write("memo.md", MEMO), *options, topic=topic, seats=seats)

    assert outcome.json["verdict"]["probabilities"]
    assert ("This is calibrated" in outcome.report) == is_calibrated


@pytest.mark.parametrize("has_documents", [False, True])
def test_with_documents_the_ballot_and_its_reason_have_no_speech(user, lean, has_documents):
    lean.lines["You are Against."] = ["They delight crowds."]

    outcome = run(user, *(("--source", write("memo.md", MEMO)) if has_documents else ()), rounds=1)

    last = [lean.asked(task)[-1] for task in ("Which is right?", "Give the reason", "no speaker mentioned")]
    assert ["delight crowds" in text_of(each) for each in last] == [not has_documents, not has_documents, True]
    assert ("not shown the speeches" in outcome.report) == has_documents


@pytest.mark.parametrize("second", ["fires rose to 52 cases.", "fires rose to 88 cases."])
def test_a_reason_with_an_invented_figure_is_written_again_or_left_out(user, lean, second):
    lean.lines["Give the reason"] = ["fires rose to 77 cases.", second]
    lean.choose = lambda request: "true" if "true" in request.choices else min(request.choices)

    outcome = run(user, "--source", write("memo.md", MEMO), rounds=1)

    assert outcome.json["verdict"]["reasoning"] == ("Because fires rose to 52 cases." if "52" in second else "")
    assert "77 cases" not in outcome.report and "88 cases" not in outcome.report


def test_the_briefs_figures_are_the_winners_own_in_the_documents_words(user, lean):
    lean.lines["You are For."] = ["My opponent says that fires rose from 41 cases.", "Sadly, fires rose to 52 cases."]
    lean.choose = lambda request: "true" if "true" in request.choices else min(request.choices)

    outcome = run(user, "--source", write("memo.md", MEMO), rounds=2)

    assert [claim["status"] for claim in outcome.json["claims"]] == ["supported", "supported"]
    assert [(each["label"], each["value"]) for each in outcome.json["verdict"]["figures"]] == [(MEMO, "52 cases")]


@pytest.mark.parametrize(("first", "second", "status"), [(52, 41, "supported"), (41, 52, "unsupported")])
def test_a_comparison_of_two_true_figures_is_checked(user, lean, first, second, status):
    lean.lines["You are For."] = f"The {first} cases of fire far exceed the {second} cases."
    lean.choose = lambda request: "true" if "true" in request.choices else min(request.choices)

    outcome = run(user, "--source", write("memo.md", MEMO), rounds=1)

    assert outcome.json["claims"][0]["status"] == status


def test_options_that_are_named_for_and_against_are_not_put_as_yes_and_no(user, lean):
    options = ("--option", "for", "--option", "against")

    run(user, *options, topic="Should we vote for the ban or against it?", seats=("-a", f"for={MODEL}") * 2)

    assert {request.choices for request in lean.asked(ALONE)} == {("A", "B")}


def evaluate(user, *more, **question):
    file = write("questions.jsonl", json.dumps({"question": QUESTION, "answer": "no"} | question))
    return user.command("eval", file, "-m", MODEL, "-r", "1", "--judge", "off", "--json", *more).json


def test_a_vote_reasons_with_each_option_listed_first(user, lean):
    evaluate(user, "--protocol", "vote", question="Which is safer?", options=["Drones", "Lasers"], answer="Drones")

    tasks = [request.messages[0].text for request in lean.asked("Reason about it") if not request.choices]
    assert 2 * sum("Drones / Lasers" in task for task in tasks) == len(tasks) > 0
    assert 2 * sum("Lasers / Drones" in task for task in tasks) == len(tasks)


SALES = "Year,Sales\n2023,410\n2024,520\n"
GROWTH = {"question": "By how much did sales grow?", "options": ["26.8%", "21.2%"], "answer": "26.8%"}
CONFIRMED = "A calculator confirms (520 - 410) / 410 * 100 = 26.8"


@pytest.fixture
def calculating(lean):
    lean.lines |= {"Formula:": "change / old sales", "With the figures:": "(520 - 410) / 410 * 100 ="}
    write("sales.csv", SALES)
    return lean


@pytest.mark.parametrize("protocol", ["single", "vote", "debate"])
def test_a_vote_and_a_debate_are_told_which_option_a_calculation_gives(user, calculating, protocol):
    evaluate(user, "--protocol", protocol, "--enforce", "prompt", sources=["sales.csv"], **GROWTH)

    ballot = text_of(calculating.asked("Answer with one letter")[-1])
    assert (CONFIRMED in ballot, "which is the figure in: 26.8%" in ballot) == (protocol != "single",) * 2
    assert "figure in: 21.2%" not in ballot


@pytest.mark.parametrize(("others", "failed"), [(["They are loud."], 0), ([], 1)])
def test_a_vote_fails_only_if_all_its_answers_do(user, lean, others, failed):
    lean.lines["Reason about it"] = [TransientError("The reply was empty."), *others]

    (arm,) = evaluate(user, "--protocol", "vote")["results"]

    assert (arm["failed"], arm["accuracy"]["rate"]) == (failed, 1 - failed)


def test_to_compare_debaters_it_is_asked_who_argued_better(user, lean):
    models = ("-m", "ollama:pro", "-m", "ollama:con", "--scorer", "ollama:judge", "--moderator", MODEL)

    user.command("eval", write("topics.txt", TOPIC), *models, "--verdicts", "--enforce", "off", "-r", "1")

    assert [request.choices for request in lean.asked("Which side argued better")] == [("A", "B")] * 4
    assert len(lean.requests) == 4


@pytest.mark.parametrize(
    ("last", "objection"),
    [("Festivals unite villages.", "They delight crowds."), (MEMO, MEMO)],
    ids=["plain", "sourced"],
)
def test_the_point_against_is_never_a_false_one_and_if_possible_a_supported_one(user, lean, last, objection):
    lean.lines["You are Against."] = ["Fires fell to 12 cases.", "They delight crowds.", last]
    lean.choose = lambda request: "false" if "false" in request.choices else min(request.choices)

    outcome = run(user, "--source", write("memo.md", MEMO), rounds=3)

    assert (outcome.json["verdict"]["winner"], outcome.json["claims"][0]["status"]) == ("for", "contradicted")
    assert outcome.report.partition("The strongest point against")[2].strip("*>\n ").startswith(objection)


def test_a_calculation_names_its_formula_first_and_uses_only_the_documents_figures(user, calculating):
    calculating.lines["With the figures:"] = "(1,520 - 410) / 2 ="
    write("sales.csv", SALES.replace("520", '"1,520"'))

    outcome = run(user, "--source", "sales.csv")

    formula, figures = calculating.asked("Write the formula")[-2:]
    assert (formula.prefill, figures.prefill) == ("Formula:", "Formula: change / old sales\nWith the figures:")
    assert '"1,520"' in figures.grammar and "2024" not in figures.grammar
    assert outcome.json["evidence"][0]["request"] == "SELECT (1520 - 410) / 2"
    assert "\n(1520 - 410) / 2 = 555\n" in text_of(calculating.asked("Which is right?")[-1])


def test_plain_arithmetic_contradicts_no_claim(user, calculating):
    calculating.lines |= {"With the figures:": "520 - 410 =", "You are For.": "Bonuses came to 110 pounds."}
    calculating.choose = lambda request: "false" if "false" in request.choices else min(request.choices)

    outcome = run(user, "--source", "sales.csv", rounds=1)

    assert calculating.asked("SELECT 520 - 410 →") and outcome.json["claims"][0]["status"] == "unsupported"


def test_naming_ones_option_is_not_an_argument_for_it(user, lean):
    reason = "遅配率が低く、顧客との信頼関係を維持できます。"
    lean.lines = {
        "相手は、": f"安いと述べました。しかし、私は現在の業者を選びます。{reason}",
        "": "破損が少ないからです。",
    }
    options = ("--option", "現在の業者", "--option", "新しい業者")

    outcome = user.debate(
        "--judge", "off", *options, topic="どちらの業者を使うべきか", seats=("-a", f"for={MODEL}") * 2, rounds=3
    )

    arguments = outcome.report.partition("### 現在の業者")[2].partition("###")[0]
    assert f"- {reason}" in arguments and "選びます" not in arguments


@pytest.mark.parametrize("options", [["27%", "26.8%"], ["12%", "40%"]], ids=["both", "neither"])
def test_a_result_that_is_not_one_options_alone_confirms_none(user, calculating, options):
    question = GROWTH | {"options": options, "answer": options[0]}

    evaluate(user, "--protocol", "vote", sources=["sales.csv"], **question)

    assert calculating.asked("410 * 100 = 26.8") and not calculating.asked("A calculator confirms")


@pytest.mark.parametrize(
    ("query", "equation"),
    [("SELECT (2 - 5) / 2", "(2 - 5) / 2 = -1.5"), ("SELECT MAX(2, 5)", ""), ("SELECT 1 / 0", "")],
)
def test_only_plain_arithmetic_with_a_result_is_an_equation(query, equation):
    text, inquiry = database_of(()).run(query).text, Inquiry(agent=None, round=1)

    assert Evidence(id="E1", inquiry=inquiry, kind="query", request=query, text=text).equation == equation
