"""The first answer, the probabilities, and the brief that gives them."""

import re
import threading
from pathlib import Path

import pytest

from debate.core.config.settings import Bias, Calibration
from debate.core.verdict import Ballot
from debate.engine.moderator.odds import pool_odds
from tests.loopback import Fault
from tests.support.cast import at_first_sight, ballot, favouring, odds, prompt, wanted
from tests.support.speeches import AGAINST, DEFECTION, FOR
from tests.support.user import SEATS, TOPIC, write

MEMO = "Complaints rose from 410 to 520 last term.\n\nIn the survey, 62% of parents opposed the change."


def brief_of(user, outcome):
    assert user.command("export", outcome.json["id"], "brief.md", "--brief", "--force").code == 0
    return Path("brief.md").read_text(encoding="utf-8")


def test_the_first_answer_has_the_documents_and_no_speech(user):
    verdict = user.debate("--source", write("memo.md", MEMO), "--context", "We have two schools.").json["verdict"]

    first, _ = user.asked("first")
    assert "62% of parents" in prompt(first)
    assert "We have two schools." in prompt(first)
    assert not any(speech in prompt(first) for speech in (*FOR, *AGAINST))
    assert verdict["first_answer"] == {"winner": "for", "probabilities": {"for": 0.6, "against": 0.4}}


def test_the_first_answer_does_not_hold_up_the_speeches(user, cast):
    spoken = threading.Event()

    def speak(request):
        spoken.set()
        return FOR[0]

    cast["pro"] = speak
    cast["first"] = lambda request: at_first_sight(request, 80 if spoken.wait(30) else 20)

    assert user.debate().json["verdict"]["first_answer"]["winner"] == "for"


def test_the_report_says_what_changed_the_first_answer(user, cast):
    cast["ballot"] = favouring("against", changed_by="The survey of parents showed it.")

    outcome = user.debate()

    assert outcome.json["verdict"]["changed_by"] == "The survey of parents showed it."
    assert (
        "changed the moderator's first answer, which was “For” (60%). The survey of parents showed it."
        in outcome.report
    )


def test_a_cause_of_change_is_dropped_if_nothing_changed(user, cast):
    cast["ballot"] = favouring("for", changed_by="The survey of parents showed it.")

    outcome = user.debate()

    assert outcome.json["verdict"]["changed_by"] is None
    assert "was the same before the debate" in outcome.report


def test_a_first_answer_that_failed_is_asked_again_with_the_verdict(user, cast):
    user.configure(limits={"attempts": 1})
    cast["first"] = lambda request: Fault("server") if len(user.asked("first")) < 3 else at_first_sight(request, 30)

    assert user.debate().json["verdict"]["first_answer"]["winner"] == "against"


def test_an_unreadable_first_answer_is_unknown_and_the_verdict_stands(user, cast):
    cast["first"] = "Hard to say."

    verdict = user.debate().json["verdict"]

    assert (verdict["winner"], verdict["first_answer"]) == ("for", None)


def test_a_resumed_debate_keeps_its_first_answer(user, cast):
    cast["con"] = Fault("quota")
    id = user.debate("--no-cache", "--moderator", "openai:chair").json["id"]
    cast["con"] = AGAINST

    assert user.command("resume", id, "--json").json["verdict"]["first_answer"]["winner"] == "for"
    assert len(user.asked("first")) == 2


def test_an_extension_has_a_first_answer_that_knows_its_note(user, cast):
    first = user.debate()
    cast["ballot"] = favouring("against")

    extended = user.command("extend", first.json["id"], "--note", "The budget is gone.", "--json")

    assert ["The budget is gone." in prompt(each) for each in user.asked("first")] == [False] * 2 + [True] * 2
    assert re.search(r"before: For.*\(80%\).*after: Against.*\(80%\)", brief_of(user, extended), re.DOTALL)


@pytest.mark.parametrize(
    ("stated", "winner", "share"),
    [
        ([{"A": 90, "B": 10}, {"A": 30, "B": 70}], "for", 0.8),
        ([{"A": 0.9, "B": 0.1}, {"A": "60%", "B": "40%"}], "for", 0.65),
        ([{"A": 40, "B": 60}, {"A": 45, "B": 55}], "undecided", 0.475),
        ([{"A": 30, "B": 70}, {"A": -5, "B": 105}], "against", 0.3),
    ],
)
def test_the_orders_are_pooled(user, cast, stated, winner, share):
    def answer(request):
        is_for_first = favouring("for")(request)["probabilities"]["A"] > 50
        return ballot("A", probabilities=stated[not is_for_first])

    cast["ballot"] = answer

    verdict = user.debate().json["verdict"]

    assert verdict["winner"] == winner
    assert verdict["probabilities"] == pytest.approx({"for": share, "against": 1 - share})


def test_a_close_result_says_which_way_it_leans_and_why(user, cast):
    cast["ballot"] = favouring("against", percent=52, assessment="Practice matters slightly more.")

    outcome = user.debate()

    assert outcome.json["verdict"]["winner"] == "undecided"
    assert "Undecided, leaning to “Against”" in outcome.report
    assert "Practice matters slightly more." in brief_of(user, outcome)


def test_a_pooled_answer_that_no_ballot_gave_gets_reasons_of_its_own(user, cast):
    def answer(request):
        letters = dict(re.findall(r"Side ([A-C]) holds: (\w+)", request.user)[at][::-1] for at in range(3))
        shares = (50, 45, 5) if letters["Tea"] == "A" else (5, 45, 50)
        return ballot("A", probabilities=dict(zip(map(letters.get, ("Tea", "Milk", "Cola")), shares, strict=True)))

    cast["ballot"], cast["advice"] = answer, {"assessment": "Both ballots rank it high."}
    seats = ("-a", "for=ollama:pro", "-a", "for=ollama:con", "-a", "for=ollama:mid", "--judge", "off")

    verdict = user.debate("--option", "Tea", "--option", "Milk", "--option", "Cola", seats=seats).json["verdict"]

    assert (verdict["winner"], verdict["reasoning"]) == ("Milk", "Both ballots rank it high.")


def test_with_documents_a_side_that_found_no_case_does_not_cost_the_answer(user, cast):
    cast["con"] = DEFECTION

    outcome = user.debate("--source", write("memo.md", MEMO))

    assert outcome.json["verdict"]["probabilities"]
    assert "drifted from its stance" in brief_of(user, outcome)


def test_the_moderators_figures_are_checked(user, cast):
    findings = {
        "62%": {"status": "supported", "quote": "62% of parents opposed the change"},
        "27%": {"status": "derived", "calculation": "(520 - 410) / 410 * 100"},
        "900": {"status": "contradicted", "quote": "Complaints rose from 410 to 520 last term."},
        "41%": {"status": "unsupported"},
    }

    def read(request):
        claims = re.findall(r'<claim id="(\d+)">\n(.*)', request.user)
        return {"claims": [{"id": int(id)} | findings[key] for id, text in claims for key in findings if key in text]}

    rows = {"Parents opposed": "62%", "Rise in complaints": "27%", "Complaints now": "900", "Rise in grades": "41%"}
    figures = [{"label": label, "value": value} for label, value in rows.items()]
    cast["claims"] = read
    cast["ballot"] = favouring("for", figures=figures, assessment="Complaints reached 900. Pupils are tired.")

    outcome = user.debate("--source", write("memo.md", MEMO))

    assert outcome.json["verdict"]["reasoning"] == "Pupils are tired."
    assert {claim["agent"] for claim in outcome.json["claims"]} == {"moderator"}
    assert re.findall(r"> \| (.*) \| (\d+%?) \| (.*) \|", brief_of(user, outcome)) == [
        ("Parents opposed", "62%", "memo.md, line 1-3"),
        ("Rise in complaints", "27%", "Computed"),
        ("Rise in grades", "41%", "No source found"),
    ]


def test_the_brief_keeps_a_plans_steps_and_has_no_model_or_evidence_id(user, cast):
    cast["research"] = wanted(queries=["SELECT SUM(cost) AS total FROM costs"])
    assessment = "It is cheap [E1]. Pens cost least [E1]. Books cost most [costs.csv, row 2; E1]."
    cast["ballot"] = favouring("for", steps=["Tell the parents.", "Run a trial."], assessment=assessment)

    brief = brief_of(user, user.debate("--source", write("costs.csv", "item,cost\nbooks,120\npens,30\n")))

    assert "> 1. Tell the parents.\n> 2. Run a trial." in brief
    assert "It is cheap (costs.csv" in brief and "Pens cost least. Books" in brief
    assert not re.search(r"ollama|E1", brief)


def ballots(*shares):
    return [Ballot(moderator="m", order=(), winner="for", probabilities={"for": p, "against": 1 - p}) for p in shares]


@pytest.mark.parametrize(
    ("first", "final", "bias", "expected"),
    [
        ((0.9, 0.1), (), Bias(), 0.5),  # a liking for one position cancels
        ((0.9, 0.9), (), Bias(), 0.75),
        ((0.9, 0.9), (0.9, 0.9), Bias(), 0.9),
        ((0.5, 0.5), (0.9, 0.9), Bias(final=2.1972), 0.5),
        ((1.0,), (0.0,), Bias(), 0.5),
    ],
)
def test_token_odds_are_pooled_in_log_space_without_their_lean(first, final, bias, expected):
    weights = Calibration(first=0.5, final=0.5, alone=0.5)

    pooled = pool_odds(("for", "against"), weights, bias, first=ballots(*first), final=ballots(*final), sampled=())

    assert pooled == pytest.approx({"for": expected, "against": 1 - expected}, abs=1e-4)


@pytest.mark.parametrize(
    ("finding", "source"),
    [
        ({"status": "supported", "quote": "The budget is $50,000"}, "Your own words"),
        ({"status": "unsupported"}, "No source found"),
    ],
)
def test_a_figure_is_the_users_own_only_if_the_reader_finds_it_in_the_context(user, cast, finding, source):
    cast["ballot"] = favouring("for", figures=[{"label": "Budget", "value": "$50,000"}])
    cast["claims"] = {"claims": [{"id": 1} | finding]}

    assert f"| Budget | $50,000 | {source} |" in user.debate("--context", "The budget is $50,000.").report


def test_a_figure_that_the_user_only_asked_about_is_checked(user, cast):
    cast["ballot"] = favouring("for", figures=[{"label": "Parents opposed", "value": "12%"}])
    cast["claims"] = {"claims": [{"id": 1, "status": "contradicted", "quote": "62% of parents opposed the change"}]}

    outcome = user.debate("--source", write("memo.md", MEMO), topic="Did 12% of parents oppose the change?")

    assert outcome.json["verdict"]["figures"] == []


def test_a_first_answer_that_goes_by_place_is_even_and_is_not_recalled(user, cast):
    cast["first"] = {"probabilities": odds("A", 90)}

    assert user.debate().json["verdict"]["first_answer"]["probabilities"] == {"for": 0.5, "against": 0.5}
    assert not any("Before the debate" in request.user for request in user.asked("ballot"))


def test_a_tie_gives_each_sides_checked_reasons(user, cast):
    figures = [{"label": "Parents opposed", "value": "62%"}]
    cast["ballot"] = ballot("A", 60, assessment="Complaints reached 900. Pupils are tired.", figures=figures)
    wrong = {"id": 1, "status": "contradicted", "quote": "Complaints rose from 410 to 520 last term."}
    cast["claims"] = {"claims": [wrong, {"id": 2, "status": "supported", "quote": "62% of parents opposed the change"}]}

    outcome = user.debate("--source", write("memo.md", MEMO))

    box = "\n".join(line for line in brief_of(user, outcome).splitlines() if line.startswith(">"))
    assert box.count("Pupils are tired.") == box.count("| 62% | memo.md") == 2
    assert "For: 50%" in box and "900" not in box + outcome.json["verdict"]["reasoning"]


def test_the_terminal_gives_each_sides_reason_after_a_tie(user, cast):
    cast["ballot"] = ballot("A", 60, recommendation="Try it for one term.")

    printed = user.command("run", TOPIC, *SEATS, "-r", "1").out

    assert "A leaning, not the verdict: For: Try it for one term." in printed
    assert "A leaning, not the verdict: Against: Try it for one term." in printed


def test_a_first_answer_that_keeps_failing_does_not_cost_the_verdict(user, cast):
    cast["first"] = Fault("refusal")

    result = user.debate().json

    assert (result["verdict"]["winner"], result["verdict"]["first_answer"]) == ("for", None)
    assert any("no first answer" in notice for notice in result["notices"])
