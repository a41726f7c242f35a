from functools import partial

import pytest

import debate
from debate.errors import InputError
from tests.coach.mentor import REPLIES, pipe
from tests.loopback import Fault
from tests.support.cast import prompt
from tests.support.speeches import AGAINST, DEFECTION, HEDGE, TOPIC
from tests.support.user import write

SEATS = ("-a", "for=human", "-a", "against=ollama:con")


@pytest.fixture
def types(monkeypatch):
    return partial(pipe, monkeypatch)


def test_a_persons_words_stand_as_typed(user, types):
    first = f"For: Drop it.\n{HEDGE}"
    types(f"\n{first}\n\n\n{DEFECTION}")

    done = user.debate(rounds=2, seats=SEATS)

    turns = [done.turn("for", round) for round in (1, 2)]
    assert [(t["text"], t["model"], len(t["attempts"])) for t in turns] == [
        (first, "human", 1),
        (DEFECTION, "human", 1),
    ]
    assert (done.code, len(user.asked("judge"))) == (0, 2)
    assert ["Drop it." in request.user for request in user.asked("con")] == [False, True]


def test_the_person_reads_a_rounds_speech_only_after_speaking(user, types):
    types("One.\n\nTwo.\n\n")

    err = user.debate(rounds=2, seats=("-a", "against=ollama:con", "-a", "for=human")).err

    before, between, after = err.split("Your turn")
    assert (AGAINST[0] in before, AGAINST[0] in between, AGAINST[1] in between) == (False, True, False)
    assert AGAINST[1] in after


@pytest.mark.parametrize("typed", ["One.\n\n", "One.", "One.\n\n/quit\nNever read.\n\n", "One.\r\n/quit\r\n"])
def test_leaving_keeps_everything_and_resuming_goes_on(user, types, typed):
    types(typed)
    left = user.debate(rounds=2, seats=SEATS)
    types("Two.\n")
    resumed = user.command("resume", left.json["id"], "--json")

    assert (left.code, left.json["status"], "debate resume" in left.err) == (130, "interrupted", True)
    assert [turn["text"] for turn in resumed.json["turns"]] == ["One.", AGAINST[0], "Two.", AGAINST[1]]
    assert AGAINST[0] in resumed.err.partition("Your turn")[0]


def test_a_rerun_asks_the_person_again(user, types):
    user.keep_cache()
    for text in ("One.", "Another."):
        types(text)
        assert user.debate(seats=SEATS).turn("for")["text"] == text


def test_two_people_get_a_moderator_and_do_not_see_each_other_early(user, types):
    types("Abolish it.\n\nKeep it.\n\n")

    done = user.debate(seats=("-a", "for=human", "-a", "against=human"))

    assert (done.code, {request.model for request in user.server.requests}) == (0, {"gpt-6.1-terra"})
    assert "Abolish it." not in done.err.rpartition("Your turn")[0]


def test_a_persona_can_be_the_opponent(user, types):
    write("stances/head.yaml", "side: against\nrules: You are a weary head teacher.")
    types("Abolish it.")

    done = user.debate(seats=("-a", "for=human", "-a", "head=ollama:con"))

    assert done.turn("head")["status"] == "held"
    assert "weary head teacher" in user.asked("con")[0].user


@pytest.mark.parametrize("option", ["--moderator", "--judge", "--fallback"])
def test_a_person_takes_no_other_role(user, option):
    done = user.debate(option, "human")

    assert (done.code, "can only take a seat" in done.err) == (2, True)


def test_evaluations_and_the_api_seat_nobody(user, types):
    types("")
    stopped = user.debate(seats=SEATS).json["id"]

    assert "needs a person" in user.command("eval", "-m", "human", "--limit", "1").err
    with pytest.raises(InputError, match="needs a person"):
        debate.run(TOPIC, agents=["for=human", "against=ollama:con"])
    with pytest.raises(InputError, match="needs a person"):
        debate.resume(stopped)


def test_the_coach_follows_each_turn_once_it_is_answered(user, cast, types):
    types("One.\n\nTwo.\n\n")

    done = user.debate("--coach", rounds=2, seats=SEATS)

    first = prompt(cast.heard["advice"][0])
    assert all(part in first for part in (TOPIC, "Me: One.", AGAINST[0]))
    assert [part.count(REPLIES[0]["example"]) for part in done.err.split("Your turn")] == [0, 1, 1]
    assert done.json["usage"]["calls"] == len(user.server.requests)


@pytest.mark.parametrize("failure", [Fault("server_error"), "No JSON."])
def test_a_failing_coach_stops_nothing(user, cast, types, failure):
    cast.advice = failure
    types("One.\n\n")
    left = user.debate(rounds=2, seats=SEATS)
    types("Two.")

    done = user.command("resume", left.json["id"], "--coach", "--json")

    assert (done.code, "The coach has no advice" in done.err) == (0, True)


def test_the_coach_needs_a_person(user):
    done = user.debate("--coach")

    assert (done.code, "-a for=human" in done.err) == (2, True)
