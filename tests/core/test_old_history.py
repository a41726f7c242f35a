"""A history that format 1 wrote opens, reads and resumes in every later version."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from debate.core.config.files import home
from tests.support.speeches import AGAINST, DEFECTION, FOR, HEDGE, JAPANESE_AGAINST, JAPANESE_TOPIC, TOPIC

COMPLETE, STOPPED = "aaaa0001", "bbbb0002"


@pytest.fixture(autouse=True)
def _old_history(user):
    with closing(sqlite3.connect(home() / "history.sqlite3")) as database:
        database.executescript(Path(__file__).with_name("history-format-1.sql").read_text(encoding="utf-8"))


def test_it_is_listed(user):
    listed = [(entry["id"], entry["status"], entry["topic"]) for entry in user.command("list", "--json").json]

    assert listed == [(STOPPED, "failed", JAPANESE_TOPIC), (COMPLETE, "complete", TOPIC)]


def test_its_turns_repairs_and_verdicts_are_shown(user):
    shown = user.command("show", COMPLETE, "--json")
    user.command("export", COMPLETE, "page.html")

    assert [turn["text"] for turn in shown.json["turns"]] == [FOR[0], AGAINST[0], FOR[1], AGAINST[1]]
    assert shown.turn("for")["attempts"][0]["removed"] == [HEDGE]
    assert shown.turn("against", 2)["attempts"][0]["raw"] == DEFECTION
    assert (shown.json["earlier_verdicts"][0]["winner"], shown.json["verdict"]["winner"]) == ("for", "against")
    assert "Evenings are lost." in Path("page.html").read_text(encoding="utf-8")


def test_its_stopped_debate_resumes(user, cast):
    cast["con"] = JAPANESE_AGAINST[1]

    resumed = user.command("resume", STOPPED, "--json")

    assert (resumed.code, resumed.statuses) == (0, ["held"] * 4)
    assert [request.model for request in user.asked("pro", "con")] == ["con"]


def test_its_conversation_is_shown_with_its_notes(user):
    shown = user.command("coach", "-c", "rent", "--show", "--json").json

    assert shown["messages"][1] == {"speaker": "partner", "text": "950 is my limit."}
    assert shown["notes"]["summary"] == "They are 50 apart."
