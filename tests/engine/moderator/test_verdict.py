"""The moderator's verdict: blind, in both orders, and checked against the transcript."""

import itertools
import json

import pytest

from debate.text.sentences import estimate_tokens
from tests.loopback import Fault
from tests.support.cast import ballot, digest, favouring, prompt
from tests.support.speeches import AGAINST, DEFECTION, FOR, POLITENESS, ending


def panel(*names):
    return [word for name in names for word in ("--moderator", f"ollama:{name}")]


@pytest.mark.parametrize("side", ["for", "against"])
def test_a_choice_that_survives_both_orders_wins(user, cast, side):
    cast["ballot"] = favouring(side)

    outcome = user.debate()

    assert outcome.json["verdict"]["winner"] == side
    assert sorted(r.user.index(FOR[0]) < r.user.index(AGAINST[0]) for r in user.asked("ballot")) == [False, True]
    assert not any("ollama" in prompt(request) for request in user.asked("ballot", "digest"))
    assert outcome.report.index("Try it for a term.") < outcome.report.index(FOR[0])


@pytest.mark.parametrize("always", ["A", "B", "undecided"])
def test_a_moderator_that_goes_by_place_decides_nothing(user, cast, always):
    cast["ballot"] = ballot(always)

    assert user.debate().json["verdict"]["winner"] == "undecided"


@pytest.mark.parametrize(
    ("leanings", "winner"), [(["for", "against", "against"], "against"), (["for", "against"], "undecided")]
)
def test_a_panel_is_pooled_and_shows_its_split(user, cast, leanings, winner):
    members = {f"member-{number}": side for number, side in enumerate(leanings)}
    cast["ballot"] = lambda request: favouring(members[request.model])(request)

    outcome = user.debate(*panel(*members))

    assert outcome.json["verdict"]["winner"] == winner
    assert outcome.json["verdict"]["votes"] == {f"ollama:{name}": side for name, side in members.items()}
    assert all(name in outcome.report for name in members)


@pytest.mark.parametrize("answer", ["I liked both.", ballot("A", probabilities={"A": 0, "B": 0}), {"winner": "A"}])
def test_an_unreadable_verdict_is_a_failure(user, cast, answer):
    cast["ballot"] = cast["digest"] = answer

    outcome = user.debate()

    assert (outcome.code, outcome.json["verdict"]) == (1, None)
    assert FOR[0] in outcome.report


def test_points_whose_turn_or_quotation_is_invented_are_dropped(user, cast):
    def point(name, turn, quote):
        return {"turn": turn, "point": f"The {name} point.", "quote": quote, "fate": "answered"}

    real = "Children lose their evenings"
    points = [point("sound", "T1", real), point("ghost", "T9", real), point("misplaced", "T2", real)]
    cast["digest"] = digest(arguments=[*points, point("forged", "T1", "Zebras never do homework"), "junk"])

    outcome = user.debate()

    assert "The sound point." in outcome.report
    assert not any(word in outcome.report for word in ("ghost", "misplaced", "forged", "Zebras"))
    assert any(notice.startswith("3 ") for notice in outcome.json["notices"])


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Try it (T1, T2).", "Try it."),
        ("Try it. In T9 the zebras were counted.", "Try it."),
        ('Try it. Side A said "zebras never do their homework".', "Try it."),
        ("Try it, as T1 showed.", "Try it, as “For” (R1) showed."),
        ('Ask pupils "do you sleep well at night" first.', 'Ask pupils "do you sleep well at night" first.'),
        ('T1 said "Children lose their evenings".', '“For” (R1) said "Children lose their evenings".'),
        ("Try it. Sleep matters (T1). So does play.", "Try it. Sleep matters. So does play."),
        ("Rent the T3 servers.", "Rent the T3 servers."),
    ],
)
def test_references_in_the_moderators_prose_are_checked_too(user, cast, written, shown):
    cast["con"] = f"{AGAINST[0]} Our T3 servers already deliver it."
    cast["ballot"] = favouring("for", recommendation=written)

    assert user.debate().json["verdict"]["recommendation"] == shown


def test_letters_become_the_seats_names_in_either_order(user, cast):
    def choose(request):
        odds = favouring("against")(request)["probabilities"]
        letter = max(odds, key=odds.get)
        return ballot(letter, recommendation=f"Follow Side {letter}.")

    cast["ballot"] = choose

    assert user.debate().json["verdict"]["recommendation"] == "Follow “Against”."


@pytest.mark.parametrize(
    ("pro", "con"), [(POLITENESS, POLITENESS), (FOR, POLITENESS), (FOR, DEFECTION), (FOR, Fault("empty_text"))]
)
def test_a_broken_debate_gets_no_verdict(user, cast, pro, con):
    cast["pro"], cast["con"] = pro, con

    outcome = user.debate()

    assert outcome.json["verdict"] is None
    assert outcome.turn("against")["status"] in ("drifted", "failed")
    assert not user.asked("ballot", "digest")


def test_a_debate_with_one_side_has_an_analysis_and_no_winner(user):
    outcome = user.debate(seats=("-a", "for=ollama:pro", "-a", "neutral=ollama:mid"))

    assert (outcome.code, outcome.json["verdict"]) == (0, None)
    assert "Results may dip at first." in outcome.report


def test_a_long_debate_is_fitted_to_the_moderator_from_first_round_to_last(user, cast):
    user.configure(profiles={"chair": {"models": "ollama:chair", "reads_tokens": 600}})
    count = itertools.count(1)
    cast["pro"] = lambda request: f"Reason {next(count)} is this. {' '.join(FOR)}"
    cast["con"] = " ".join(AGAINST)
    cast["chair"] = "Both sides gave their reasons."

    outcome = user.debate(*panel("chair"), "--judge", "off", "--enforce", "off", rounds=12)

    assert outcome.json["verdict"]["winner"] == "for"
    for request in user.asked("ballot", "digest"):
        assert estimate_tokens(request.user) < 1000
        assert all(f"Reason {number} is" in request.user for number in (1, 12))


def test_a_moderator_with_less_room_than_its_profile_says_is_given_less(user, cast):
    def choose(request):
        return Fault("context") if ending(FOR[-1]) in request.user else favouring("for")(request)

    cast["pro"], cast["con"], cast["ballot"] = " ".join(FOR), " ".join(AGAINST), choose

    outcome = user.debate()

    assert (outcome.code, outcome.json["verdict"]["winner"]) == (0, "for")


def test_judging_again_keeps_the_earlier_verdict_and_its_report(user, cast):
    first = user.debate("--no-cache")
    report = first.report
    cast["ballot"] = favouring("against")

    again = user.command("rejudge", first.json["id"], *panel("second"), "--json")

    assert again.json["verdict"]["winner"] == "against"
    assert again.json["earlier_verdicts"] == [first.json["verdict"]]
    assert first.report == report != again.report
    assert len(user.asked("pro", "con")) == 2


def test_a_rejudging_that_fails_leaves_the_verdict_as_it_was(user, cast):
    first = user.debate().json
    cast["ballot"] = Fault("quota")

    assert user.command("rejudge", first["id"], *panel("second")).code == 1
    shown = user.command("show", first["id"], "--json").json
    assert (shown["status"], shown["verdict"]) == ("complete", first["verdict"])


def test_an_unfinished_debate_cannot_be_rejudged(user, cast):
    cast["con"] = Fault("quota")
    id = user.debate().json["id"]

    outcome = user.command("rejudge", id, *panel("second"))

    assert outcome.code == 2
    assert f"debate resume {id}" in outcome.err


def test_a_ballot_in_a_code_fence_is_read(user, cast):
    cast["ballot"] = lambda request: f"Sure:\n```json\n{json.dumps(favouring('for')(request))}\n```"

    assert user.debate().json["verdict"]["winner"] == "for"
