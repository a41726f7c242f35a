"""The first screen says what was decided, and never more than the verdict supports."""

from typing import Any

import pytest

from debate.core.events import StatusChanged, Turn
from debate.core.plan import Seat, Stance
from debate.core.verdict import Analysis, Argument, Ballot
from debate.report.render import markdown
from debate.report.summary import headline
from tests.report.samples import MODELS, MODERATOR, ballots, debate, english, turn, verdict


def test_the_first_screen_is_enough_to_decide_from() -> None:
    top = markdown(english()).partition("## What decides it")[0]
    for part in [
        "# Our 80-person company should keep remote work",
        "Asked as: Should our",
        "**For: Our company should keep remote work**",
        "- New hires spend their first month with a mentor.",
        "whichever side it read first",
        "1 of 6 turns drifted",
        "claims](#claims)",
        "advocacy is not its belief",
    ]:
        assert part in top
    assert top.count("\n") < 40


@pytest.mark.parametrize(
    ("answers", "why"),
    [
        (("for", "against"), "changed with the order"),
        (("for", None), "only one of the two orders"),
        (("undecided", "undecided"), "judged even"),
    ],
)
def test_undecided_says_why(answers: tuple[str, str | None], why: str) -> None:
    undecided = debate(verdict("undecided", ballots=ballots(*answers)))
    assert headline(undecided).startswith("Undecided: ")
    assert why in headline(undecided)
    assert why in markdown(undecided)


def test_a_split_panel_shows_both_leanings_as_leanings() -> None:
    cast = ballots("for", "for", "a:one") + ballots("against", "against", "b:two")
    votes = {"a:one": "for", "b:two": "against"}
    report = markdown(debate(verdict("undecided", moderators=tuple(votes), ballots=cast, votes=votes)))
    assert "did not agree" in report
    assert "A panel of 2 voted: For 1, Against 1." in report
    assert "not the verdict: Against**\n>\n> Reasons for against.\n>\n> - Condition: Terms of against." in report


def test_the_reasons_are_the_winners() -> None:
    votes = {"a:one": "against", "b:two": "for", "c:three": "for"}
    cast = tuple(ballot for name, vote in votes.items() for ballot in ballots(vote, vote, name))
    report = markdown(debate(verdict("for", moderators=tuple(votes), ballots=cast, votes=votes)))
    assert "Reasons for for." in report
    assert "Reasons for against." not in report
    assert "For 2, Against 1" in report


@pytest.mark.parametrize(("withheld", "why"), [("one-sided", "Fewer"), ("broken", "silent"), ("unreadable", "read")])
def test_a_withheld_verdict_says_why(withheld: str, why: str) -> None:
    none = debate(verdict(None, withheld=withheld, ballots=(), votes={}))
    assert headline(none).startswith("No verdict: ")
    assert why in headline(none)
    assert "How stable" not in markdown(none)


def test_a_small_moderator_is_called_weak_evidence() -> None:
    cast = tuple(Ballot(moderator=MODERATOR, order=each.order, winner="against") for each in ballots("for", "for"))
    extract = Argument(camp="for", round=1, agent="for", point="It works.", quote="It works.")
    small = verdict("against", ballots=cast, small=(MODERATOR,), digest=Analysis(arguments=(extract,)))
    judged = debate(turn(1, "for", "It works."), small)
    assert headline(judged) == "Against: Our company should end remote work (weak evidence: a small model's choice)"
    assert "A small model chose between short extracts" in markdown(judged)
    assert markdown(judged).count("It works.") == 3  # the point against, the extract and the speech


@pytest.mark.parametrize(
    ("seat", "camp", "line"),
    [
        ({"option": "Postgres", "stance": Stance(name="for", label="For", side="for")}, "Postgres", "Postgres"),
        ({"stance": Stance(name="cfo", label="Finance", claim="Cut rent")}, "cfo", "Finance: Cut rent"),
    ],
)
def test_options_and_own_stances_can_win(seat: dict[str, Any], camp: str, line: str) -> None:
    assert headline(debate(verdict(camp), seats=(Seat(agent="a", label="A", model="x:y", **seat),))) == line


def test_cautions_and_earlier_verdicts() -> None:
    model = MODELS["for"]
    own = verdict(moderators=(model,), ballots=ballots("for", "for", model), votes={model: "for"}, abridged=True)
    report = markdown(debate(verdict("against"), own))
    assert "One model both debated and moderated" in report
    assert "shortened to fit" in report
    assert f"- {MODERATOR}: Against" in report


def test_a_stopped_debate_says_so_first() -> None:
    failed = Turn(round=1, agent="against", status="failed", error="Quota spent.")
    stopped = debate(
        turn(1, "for", "Keep it."), failed, StatusChanged(status="failed", reason="Quota spent."), motion=None
    )
    top, _, rest = markdown(stopped).partition("\n## ")
    assert "Quota spent." in top
    assert "1 of 6. To go on, run `debate resume 7f3a9c21`" in top
    assert "there is no speech" in rest
    assert "Recommendation" not in rest
    assert headline(stopped) == "This debate failed before its end"
