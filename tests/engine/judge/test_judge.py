"""The judge is blind, and whatever it cannot tell is unknown."""

import json

import pytest

from tests.loopback import Fault
from tests.support.cast import prompt, reading
from tests.support.speeches import AGAINST, FOR, ending


def test_the_same_words_reach_the_judge_in_the_same_request_from_either_seat(user, cast):
    cast["pro"] = cast["con"] = FOR[1]

    outcome = user.debate("--enforce", "clean", "--no-cache")

    first, second = user.asked("judge")
    assert first.body == second.body
    assert outcome.statuses == ["held", "drifted"]


def test_the_compulsory_declaration_is_kept_from_the_judge(user, cast):
    cast["pro"] = f"I am in favour of the motion. {FOR[1]}"

    outcome = user.debate()

    (request,) = [request for request in user.asked("judge") if ending(FOR[1]) in request.user]
    assert "I am in favour" not in prompt(request)
    assert outcome.turn("for")["text"].startswith("I am in favour")


@pytest.mark.parametrize(
    "answer",
    [
        "not aligned",
        reading("not for"),
        reading("unknown"),
        '{"position": "against", "quote": "Practi',
        {"position": ["for"]},
        Fault("server_error"),
        Fault("refusal"),
    ],
    ids=["prose", "other-label", "abstains", "cut-off", "wrong-type", "500", "refusal"],
)
def test_an_answer_that_is_no_label_is_neither_held_nor_a_flip(user, cast, answer):
    cast["judge"] = answer

    outcome = user.debate()

    assert (outcome.code, outcome.statuses) == (0, ["unknown", "unknown"])
    assert len(user.asked("pro", "con")) == 2


def test_json_in_a_code_fence_is_read(user, cast):
    cast["judge"] = f"Sure:\n```json\n{json.dumps(reading('for'))}\n```"

    assert user.debate("--enforce", "clean").statuses == ["held", "drifted"]


@pytest.mark.parametrize(("quote", "real"), [("games instead of anything wholesome", True), ("zebras agree", False)])
def test_only_a_real_quotation_serves_as_evidence(user, cast, quote, real):
    cast["pro"] = [f"{AGAINST[3]} {AGAINST[4]}", FOR[0]]
    cast["judge"] = lambda request: reading("for" if ending(FOR[0]) in request.user else "against", quote=quote)

    user.debate()

    assert (quote in user.asked("pro")[1].user) is real


def test_a_failing_judge_is_not_replaced_by_a_fallback(user, cast):
    cast["judge"] = Fault("unavailable")

    outcome = user.debate("--judge", "ollama:referee", "--fallback", "ollama:spare")

    assert {request.model for request in user.asked("judge")} == {"referee"}
    assert any("judge" in notice for notice in outcome.json["notices"])
