"""Background, personas, the length of a speech, and the dry run."""

import pytest

from tests.support.cast import digest, prompt
from tests.support.lean import MODEL, text_of
from tests.support.speeches import TOPIC

PANEL = ("--persona", "CFO: guards the cash", "--persona", "CMO: wants reach", "-a", "CFO=ollama:cfo")
PANEL += ("-a", "CMO=ollama:cmo")
QUESTION = "How do we grow next year?"


@pytest.fixture
def advisers(cast):
    cast["cfo"] = "I advise waiting a quarter, since payroll takes most of what we have in the bank."
    cast["cmo"] = "I advise a campaign in spring, since our buyers renew their contracts then."


def test_the_context_reaches_every_seat_and_the_moderator_but_not_the_judge(user):
    done = user.debate("--context", "We teach 300 pupils.", "--judge", "ollama:judge")

    assert all("We teach 300 pupils." in prompt(request) for request in user.asked("pro", "con", "ballot", "digest"))
    assert not any("300" in prompt(request) for request in user.asked("judge"))
    assert done.json["context"] == "We teach 300 pupils."
    assert "We teach 300 pupils." in done.report


def test_background_in_the_topic_survives_the_motion(user, cast):
    cast["restate"] = {"motion": "We should hire a salesperson", "counterclaim": "We should not hire a salesperson"}

    user.debate(topic="We have 9 months of cash and 12 staff. Should we hire a salesperson?")

    assert all("9 months of cash" in prompt(request) for request in user.asked("pro", "con", "ballot"))


def test_a_panel_has_a_recommendation_and_no_winner(user, cast, advisers):
    cast["advice"] = {
        "assessment": "Cash is short.",
        "recommendation": "Wait a quarter.",
        "conditions": ["Sales hold."],
        "objection": "The CMO fears a lost season.",
    }
    cast["digest"] = digest(missed=["Nobody asked the customers."], next_steps=["Forecast the cash."])

    done = user.debate(topic=QUESTION, seats=PANEL)

    assert [turn["agent"] for turn in done.json["turns"]] == ["CFO", "CMO"]
    assert "guards the cash" in prompt(user.asked("cfo")[0])
    assert (done.json["verdict"]["winner"], done.json["verdict"]["reasoning"]) == (None, "Cash is short.")
    assert done.json["analysis"]["missed"] == ["Nobody asked the customers."]
    brief = done.report.split("\n## ")[1]
    parts = ("Wait a quarter.", "Cash is short.", "Sales hold.", "The CMO fears a lost season.", "Forecast the cash.")
    assert [brief.index(part) for part in parts] == sorted(brief.index(part) for part in parts)


def test_a_persona_sits_beside_the_sides(user, advisers):
    done = user.debate("--persona", "CFO: guards the cash", "-a", "CFO=ollama:cfo")

    assert [turn["agent"] for turn in done.json["turns"]] == ["for", "against", "CFO"]
    assert done.json["verdict"]["winner"] == "for"


def test_words_sets_the_length_asked_for(user):
    user.debate("--words", "45")

    assert "45 words" in prompt(user.asked("pro")[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--persona", "CFO"), "a name, a colon and a brief"),
        (("--persona", "A: x", "--persona", "a: y"), "Two personas"),
        (("--persona", "for: x"), "cannot be named"),
        (("--persona", "A: x", "--persona", "B: x", "--persona", "C: x"), "2 to 4 seats"),
        (("--words", "0"), "--words"),
        (("--context", "x " * 20_000), "limit"),
    ],
)
def test_bad_input_is_refused_before_any_call(user, arguments, message):
    refused = user.debate(*arguments)

    assert (refused.code, user.server.requests) == (2, [])
    assert message in refused.err


def test_a_dry_run_predicts_the_calls_and_makes_none(user):
    seats = ("-a", "for=openai:gpt-6-luna", "-a", "against=anthropic:claude-haiku-5-5")

    planned = user.debate("--dry-run", rounds=2, seats=seats).json

    assert (user.server.requests, user.command("list", "--json").json) == ([], [])
    assert [seat["model"] for seat in planned["seats"]] == ["openai:gpt-6-luna", "anthropic:claude-haiku-5-5"]
    assert planned["calls"] == user.debate(rounds=2, seats=seats).json["usage"]["calls"]


def test_the_terminal_ends_with_the_recommendation_the_report_and_what_comes_next(user):
    shown = user.command("run", TOPIC, "-a", "for=ollama:pro", "-a", "against=ollama:con", "-r", "1")

    end = shown.out[shown.out.index("Try it for a term.") :] + shown.err
    assert all(part in end for part in ("Report: ", "debate ask ", "debate extend ", "debate export "))


def test_advisers_are_not_prompted_as_debaters_and_may_agree(user, cast, advisers):
    agreeing = "The CMO is right, and I agree with that plan. A small campaign fits what payroll leaves us."
    cast["cfo"] = ["I advise waiting a quarter, since payroll takes most of what we have.", agreeing]

    done = user.debate(topic=QUESTION, seats=PANEL, rounds=2)

    assert done.turn("CFO", 2)["text"] == agreeing
    for text in map(prompt, user.asked("cfo")):
        assert "advisers may come to agree" in text and f"Question: {QUESTION}" in text and "guards the cash" in text
        assert not any(word in text for word in ("formal debate", "Motion:", "opponent", "wants reach"))


def test_lean_advisers_have_a_task_for_each_stage_and_no_debaters_rules(user, lean):
    user.debate(
        "--enforce", "prompt", topic=QUESTION, rounds=3, seats=(*PANEL[:4], "-a", f"CFO={MODEL}", "-a", f"CMO={MODEL}")
    )

    tasks = ('Start with "I advise"', "changes your advice", "your final advice")
    for task, text in zip(tasks, map(text_of, lean.asked("You are CFO.")), strict=True):
        assert task in text and "guards the cash" in text and text.startswith("Advisers discuss")
        assert "never concede" not in text
