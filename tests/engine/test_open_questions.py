"""An open question gets options, which the seats propose."""

import importlib.util
import pkgutil
from pathlib import Path

import pytest

import debate.coach
import debate.engine
import debate.evaluation
from debate.errors import TransientError
from debate.models.structured import StructuredReply
from tests.loopback import Fault
from tests.support.cast import ballot, prompt
from tests.support.lean import SEATS as LEAN_SEATS
from tests.support.speeches import AGAINST
from tests.support.user import write

QUESTION = "How should we make retries safe?"
ANSWERS = {"pro": "Use idempotency keys", "con": "Retry only reads", "mid": "Deduplicate on the server"}
THREE = ("-a", "for=ollama:pro", "-a", "against=ollama:con", "-a", "neutral=ollama:mid")


@pytest.fixture(autouse=True)
def _proposals(cast):
    cast["proposal"] = lambda request: {"proposal": f"{ANSWERS[request.model]}."}


def ask(user, *more, topic=QUESTION, **options):
    return user.debate("--judge", "off", *more, topic=topic, **options)


def test_each_seat_proposes_with_the_documents_and_defends_its_own_answer(user, cast):
    cast["ballot"] = lambda request: ballot("A" if "Side A holds: The best answer is: Retry" in request.user else "B")

    outcome = ask(user, "--source", write("api.md", "A charge is a POST with no key."))

    assert outcome.json["options"] == [ANSWERS["pro"], ANSWERS["con"]]
    assert [(turn["model"], turn["stance"]) for turn in outcome.json["turns"]] == [
        (f"ollama:{model}", ANSWERS[model]) for model in ("pro", "con")
    ]
    for request in user.asked("proposal"):
        assert "A charge is a POST" in prompt(request)
        assert not any(answer in prompt(request) for answer in ANSWERS.values())
    assert outcome.json["verdict"]["probabilities"] == {ANSWERS["pro"]: 0.2, ANSWERS["con"]: 0.8}
    assert "> 1. Retry only reads: 80%\n> 2. Use idempotency keys: 20%" in outcome.report


def test_duplicates_are_merged_and_an_alternative_is_added(user, cast):
    cast["select"] = {"distinct": [2], "alternatives": ["Never retry", "Pray"]}

    assert ask(user).json["options"] == ["Never retry", ANSWERS["con"]]


@pytest.mark.parametrize(("is_default", "options"), [(True, 3), (False, 2)])
def test_the_neutral_seat_takes_a_third_option_unless_the_user_chose_it(user, is_default, options):
    user.configure(seats=list(THREE[1::2]))

    outcome = ask(user, seats=() if is_default else THREE)

    assert outcome.json["options"] == list(ANSWERS.values())[:options]
    assert len(outcome.json["turns"]) == 3


def test_spare_seats_share_an_option(user):
    seats = [word for seat in ("for=ollama:pro", "against=ollama:con") * 2 for word in ("-a", seat)]

    turns = ask(user, seats=seats).json["turns"]

    assert [turn["stance"] for turn in turns] == [ANSWERS["pro"], ANSWERS["con"]] * 2
    assert len({turn["agent"] for turn in turns}) == 4


def test_the_only_answer_is_argued_for_and_against(user, cast):
    cast["proposal"] = {"proposal": "Use idempotency keys"}

    outcome = ask(user)

    assert (outcome.json["options"], outcome.json["motion"]) == ([], "The best answer is: Use idempotency keys")
    assert any("only one answer" in notice for notice in outcome.json["notices"])


@pytest.mark.parametrize("proposal", ["I would rather not.", {"proposal": "Undecided"}, {"proposal": "word " * 200}])
def test_without_a_usable_proposal_the_user_is_asked_for_options(user, cast, proposal):
    cast["proposal"] = proposal

    outcome = ask(user)

    assert outcome.code == 1
    assert "--option A --option B" in outcome.json["reason"]


def test_a_resumed_debate_keeps_its_options(user, cast):
    cast["con"] = Fault("quota")
    id = ask(user, "--no-cache").json["id"]
    cast["con"] = AGAINST

    resumed = user.command("resume", id, "--json").json

    assert (resumed["status"], resumed["options"]) == ("complete", [ANSWERS["pro"], ANSWERS["con"]])
    assert len(user.asked("proposal")) == 2


@pytest.mark.parametrize(("kind", "proposals"), [("yes-no", 0), ("open", 2)])
def test_the_moderator_tells_the_kind_of_a_question_that_grammar_cannot(user, cast, kind, proposals):
    cast["kind"] = {"kind": kind}

    outcome = ask(user, topic="Should we retry every failed charge or only the ones that timed out?")

    assert len(user.asked("proposal")) == len(outcome.json["options"]) == proposals


def test_a_figure_in_a_proposed_option_is_not_the_users(user, cast):
    cast["proposal"] = lambda request: {"proposal": f"{ANSWERS[request.model]}, which cuts failures by 40%"}
    cast["con"] = f"{AGAINST[0]} It cuts failures by 40%."
    cast["ballot"] = ballot("A", 50, figures=[{"label": "Fewer failures", "value": "40%"}])

    result = ask(user).json

    assert [figure["status"] for figure in result["verdict"]["figures"]] == ["unchecked"]
    assert "It cuts failures by 40%." in [claim["text"] for claim in result["claims"]]


@pytest.mark.parametrize("fault", ["refusal", "server_error"])
def test_one_proposer_that_fails_does_not_end_the_debate(user, cast, fault):
    cast["proposal"] = lambda request: Fault(fault) if request.model == "con" else {"proposal": ANSWERS["pro"]}
    cast["select"] = {"distinct": [1], "alternatives": ["Never retry"]}

    result = ask(user).json

    assert (result["status"], result["options"]) == ("complete", [ANSWERS["pro"], "Never retry"])
    assert any(notice.startswith("ollama:con proposed no answer") for notice in result["notices"])


def test_no_structured_reply_has_a_field_that_claude_may_refuse():
    for package in (debate.engine, debate.coach, debate.evaluation):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if "StructuredReply" in Path(importlib.util.find_spec(module.name).origin).read_text("utf-8"):
                importlib.import_module(module.name)
    replies = StructuredReply.__subclasses__()
    for reply in replies:
        replies += reply.__subclasses__()

    assert "Proposed" in {reply.__name__ for reply in replies}
    assert [reply for reply in replies if "reasoning" in reply.model_fields] == []


@pytest.mark.parametrize("kind", ["Hard to say.", {"kind": "both"}])
def test_a_question_whose_kind_cannot_be_read_is_restated_and_gets_no_options(user, cast, kind):
    cast["kind"], cast["restate"] = kind, {"motion": "We should retry every failed charge", "negation": ""}

    result = ask(user, topic="Should we retry every failed charge or only the ones that timed out?").json

    assert (result["motion"], result["options"]) == ("We should retry every failed charge", [])


def test_a_lean_model_proposes_one_sentence_for_each_seat_with_the_documents(user, lean):
    lean.lines["one best answer"] = ["Use keys. They are cheap.", "Retry only reads"]

    outcome = ask(user, "--enforce", "prompt", "--source", write("api.md", "A charge is a POST."), seats=LEAN_SEATS)

    assert sorted(outcome.json["options"]) == ["Retry only reads", "Use keys"]
    assert sorted(request.sampling["temperature"] for request in lean.asked("one best answer")) == [0, 0.8]
    assert all("A charge is a POST." in request.system for request in lean.asked("one best answer"))


@pytest.mark.parametrize("miss", ["Add keys", TransientError("The reply was empty.")], ids=["same", "empty"])
def test_a_lean_model_merges_like_proposals_and_tries_twice_for_an_alternative(user, lean, miss):
    lean.lines |= {"one best answer": ["Use keys", "Send keys"], "entirely different": [miss, "Never retry"]}
    lean.choose = lambda request: (max if request.messages[0].text.count("keys") > 1 else min)(request.choices)

    options = ask(user, "--enforce", "prompt", seats=LEAN_SEATS).json["options"]

    assert (len(options), options[0].endswith(" keys"), options[1]) == (2, True, "Never retry")
