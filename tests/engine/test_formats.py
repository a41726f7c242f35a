"""Formats, options and the user's own stances."""

import pytest

from debate.core.config.files import home
from tests.support.cast import ballot, prompt, reading
from tests.support.speeches import AGAINST, FOR
from tests.support.user import write


def test_in_oxford_each_speaker_hears_those_before(user):
    outcome = user.debate("--format", "oxford", rounds=3)

    assert outcome.statuses == ["held"] * 6
    assert [request.model for request in user.asked("pro", "con")] == ["pro", "con"] * 3
    assert all(FOR[round] in request.user for round, request in enumerate(user.asked("con")))
    assert "Closing" in outcome.report


def test_cross_examination_wants_questions_and_answers_that_address_them(user, cast):
    question = "Who would supervise toddlers during revision?"
    answer = "Librarians would supervise revision, so toddlers are no obstacle."
    cast["pro"] = [FOR[0], FOR[1], question, "Arithmetic survives through daily drills in lessons."]
    cast["con"] = [AGAINST[0], "How would arithmetic survive without drills?", AGAINST[2], answer]

    outcome = user.debate("--format", "cross-exam", rounds=3)

    asked, answered = outcome.turn("for", 2), outcome.turn("against", 3)
    assert (asked["attempts"][0]["problems"], asked["text"]) == (["no-question"], question)
    assert (answered["attempts"][0]["problems"], answered["text"]) == (["no-answer"], answer)


def test_a_format_of_ones_own(user):
    write(
        "stances/formats/pitch.yaml",
        "first: {label: Pitch, task: Sell it in a lift.}\nthen: [{label: Retort, task: Heckle politely.}]",
    )

    outcome = user.debate("--format", "pitch", rounds=2)

    first, second = user.asked("pro")
    assert "Sell it in a lift." in first.user
    assert "Heckle politely." in second.user
    assert "Retort" in outcome.report


@pytest.mark.parametrize(("biased", "winner"), [(False, "MongoDB"), (True, "undecided")])
@pytest.mark.parametrize("count", [2, 3, 4])
def test_each_seat_defends_one_option_and_the_verdict_names_one(user, cast, count, biased, winner):
    options = ["Postgres", "MongoDB", "SQLite", "Redis"][:count]
    arguments = []
    for number, option in enumerate(options):
        cast[f"seat-{number}"] = FOR[number]
        arguments += ["--option", option, "-a", f"for=ollama:seat-{number}"]

    def choose(request):
        order = sorted(range(count), key=lambda number: request.user.index(FOR[number]))
        return ballot("A" if biased else "ABCD"[order.index(1)])

    cast["ballot"] = choose

    outcome = user.debate(*arguments, topic="Which database?", seats=())

    assert [(turn["stance"], turn["status"]) for turn in outcome.json["turns"]] == [(o, "held") for o in options]
    assert outcome.json["verdict"]["winner"] == winner
    for number, option in enumerate(options):
        assert [name for name in options if name in user.asked(f"seat-{number}")[0].user] == [option]


def test_a_stance_of_ones_own_has_its_rules_and_patterns(user, cast):
    write(
        home() / "stances" / "accountant.yaml",
        "side: against\nrules: [Count every penny.]\nremove: ['off the record']\nredraft: [priceless]",
    )
    cast["con"] = ["Practice is priceless to any child.", f"{AGAINST[0]} This remark is off the record."]

    outcome = user.debate(seats=("-a", "for=ollama:pro", "-a", "accountant=ollama:con"))

    turn = outcome.turn("accountant")
    assert "Count every penny." in prompt(user.asked("con")[0])
    assert (len(turn["attempts"]), turn["text"], turn["status"]) == (2, AGAINST[0], "held")
    assert outcome.json["verdict"]["winner"] == "for"


def test_a_stance_with_its_own_claim_is_judged_against_that_claim(user, cast):
    claim = "Homework should be optional"
    write("stances/optional.yaml", f"claim: {claim}")
    cast["judge"] = lambda request: reading("against" if claim in request.user else "for")

    outcome = user.debate("--enforce", "clean", seats=("-a", "for=ollama:pro", "-a", "optional=ollama:con"))

    assert claim in user.asked("con")[0].user
    assert outcome.statuses == ["held", "drifted"]


@pytest.mark.parametrize(("rounds", "closings"), [(2, []), (3, [3]), (4, [4])])
def test_the_default_format_closes_from_three_rounds_on(user, rounds, closings):
    user.debate("--enforce", "prompt", rounds=rounds)

    speeches = [asked.user for asked in user.asked("con")]
    assert [number for number, asked in enumerate(speeches, 1) if "closing speech" in asked] == closings
