import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from debate.core.config.files import home
from debate.core.storage.conversations import Conversations, Notes
from debate.core.storage.history import History
from tests.coach.mentor import CHAT, REPLIES, advice, notes, pipe
from tests.loopback import Fault
from tests.support.cast import prompt

MODEL = ("--model", "ollama:mentor")


@pytest.fixture
def coach(user):
    return lambda *more: user.command("coach", "-c", "rent", *MODEL, "--json", *more)


def test_advice_comes_first_and_a_cheap_model_keeps_the_notes(user):
    done = user.command("coach", CHAT, "--json")

    assert (done.code, done.json["score"], done.json["replies"]) == (0, 62, REPLIES)
    assert done.json["conversation"].startswith("chat-")
    assert done.json["notes"]["partner"] == "Wants 950. Guess: May fear a vacancy."
    assert [request.model for request in user.server.requests] == ["gpt-6.1-terra", "gpt-6-luna"]


def test_the_advice_is_shown_as_text_before_the_notes_are_asked_for(user, cast, capsys):
    shown = []
    cast.advice = advice(intent="[red]I\x1b[2J wonder.")
    cast.notes = lambda _: shown.append(capsys.readouterr().out) or notes()

    user.command("coach", CHAT, *MODEL)

    assert all(part in shown[0] for part in ("62/100", "(a guess)", "[red]I wonder.", REPLIES[1]["example"]))


def test_stdin_and_files_in_any_encoding(coach, cast, monkeypatch):
    Path("chat.txt").write_bytes("自分「安くなりませんか」\r\n相手「それは難しいです」".encode("cp932"))
    coach("--file", "chat.txt")
    pipe(monkeypatch, "自分「そこを何とかお願いします」")
    coach()

    assert len(coach("--show").json["messages"]) == 3
    assert all("日本語" in prompt(request) for request in (*cast.heard["advice"], *cast.heard["notes"]))


def test_a_conversation_goes_on_with_its_models_notes_and_last_replies(user, coach, cast):
    coach(CHAT, "--note", "user=I can pay 920 at most.")
    cast.advice = advice(answer="Drop the question mark.")

    done = user.command("coach", "-c", "rent", "", "--ask", "Make the first one firmer.", "--json")

    first, second = cast.heard["advice"]
    assert "920 at most" in first.user
    assert all(part in second.user for part in ("950 is my limit", "50 apart", REPLIES[0]["example"], "firmer"))
    assert (second.model, done.json["answer"], len(cast.heard["notes"])) == ("mentor", "Drop the question mark.", 1)


def test_a_failure_keeps_the_text_and_a_second_paste_does_not_double_it(user, cast):
    cast.advice = Fault("server_error")
    failed = user.command("coach", CHAT, *MODEL)
    cast.advice = advice()
    name = user.command("coach", CHAT, *MODEL, "--json").json["conversation"]

    assert (failed.code, f"debate coach -c {name}" in failed.err) == (1, True)
    assert [(c["conversation"], c["messages"]) for c in user.command("coach", "--list", "--json").json] == [(name, 2)]


@pytest.mark.parametrize("failure", [Fault("overloaded"), "I would rather chat."])
def test_the_fallback_is_used(coach, cast, failure):
    cast.advice = lambda request: failure if request.model == "mentor" else advice()

    assert coach(CHAT, "--fallback", "ollama:spare").json["score"] == 62


@pytest.mark.parametrize("score", [140, -3, "good", None, True, 0.8])
def test_a_score_is_never_invented(coach, cast, score):
    cast.advice = advice(score=score)

    assert coach(CHAT).json["score"] is None


def test_no_lines_of_ones_own_have_no_score(coach):
    assert coach("Them: The rent goes up.").json["score"] is None


def test_unreadable_advice_is_an_error(coach, cast):
    cast.advice = {"score": 80}

    done = coach(CHAT)

    assert (done.code, done.out, "could not be read" in done.err) == (1, "", True)


@pytest.mark.parametrize(
    "bad",
    [
        "No JSON.",
        notes(user=["a list"]),
        dict.fromkeys(notes(), ""),
        notes(summary="They talk. " * 30),
        notes(user="ha" * 200),
        Fault("bad_key"),
    ],
)
def test_bad_notes_leave_the_old_ones(coach, cast, bad):
    old = coach("--note", "user=Tenant.", "--note", "summary=It began in May.").json["notes"]
    cast.notes = bad

    done = coach(CHAT)

    assert (done.code, done.json["notes"], "stay as they were" in done.err) == (0, old, True)


def test_long_notes_are_cut_and_keep_their_guess(coach, cast):
    cast.notes = notes(partner=" ".join(f"Fact {n} concerns room {n * 7}." for n in range(60)))

    note = coach(CHAT).json["notes"]["partner"]

    assert len(note) <= 500
    assert note.endswith(". Guess: May fear a vacancy.")


def test_an_edit_outlives_a_rewrite_under_way(coach, cast):
    def edit(_):
        with History() as history:
            Conversations(history).change("rent", lambda _: {"notes": Notes(user="Mine.")})
        return notes()

    cast.notes = edit

    kept = coach(CHAT).json["notes"]

    assert (kept["user"], kept["summary"]) == ("Mine.", "They are 50 apart.")


def test_deleting_leaves_no_trace(user, coach, cast):
    user.keep_cache()
    cast.advice = advice(intent="I am Zanzibar.")
    cast.notes = notes(user="From Zanzibar.")
    with History():  # another process keeps the write-ahead log alive
        coach("Me: I come from Zanzibar.")
        assert coach("--delete").code == 0

        assert not [path for path in home().rglob("*") if path.is_file() and b"Zanzibar" in path.read_bytes()]
    assert coach("--show").code == 2


def test_the_prompt_is_no_larger_at_1000_messages_than_at_100(coach, cast):
    cast["mentor"] = "They discuss each room of the flat."
    lines = [f"{'Them' if n % 2 else 'Me'}: Let us discuss room {n + 1000} of the flat." for n in range(1000)]
    lines[1] = "Them: I promise to repaint the hallway."
    coach("--note", "user=Offered 900.", "--note", f"partner={notes()['partner']} Guess: May fear a vacancy.")
    coach("\n".join(lines[:2]))
    for start, end in ((2, 100), (100, 1000)):
        coach("\n".join(lines[start:end]))

    _, hundred, thousand = (prompt(request) for request in cast.heard["advice"])
    assert len(thousand) <= len(hundred)
    assert "repaint the hallway" in thousand


def test_one_huge_paste_stays_within_limits(user, coach, cast):
    cast["mentor"] = "A long word."

    done = coach(f"Me: Hello.\nThem: {'word ' * 20_000}\nMe: {'語' * 20_000}\nThem: {'x' * 50_000} So, 950?")

    assert done.code == 0
    assert "So, 950?" in cast.heard["advice"][0].user
    assert max(len(prompt(request)) for request in user.server.requests) < 16_000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["We talked."], "Me: Could you"),
        ([""], "Me: Could you"),
        ([CHAT, "--model", "human"], "can only take a seat"),
        ([CHAT, "--note", "mood=fine"], "user=TEXT"),
        (["--note", "user=" + "x" * 501], "Shorten it"),
        (["--delete"], "-c NAME"),
        ([CHAT, "--list"], "used alone"),
        (["--file", "missing.txt"], "does not exist"),
    ],
)
def test_bad_input_stores_and_costs_nothing(user, arguments, message):
    done = user.command("coach", *arguments)

    assert (done.code, message in done.err, user.server.requests) == (2, True, [])
    assert json.loads(user.command("coach", "--list", "--json").out) == []


def test_one_paste_after_another(user, cast, monkeypatch):
    pipe(monkeypatch, f"No speakers.\n\n{CHAT}\n\n/note user=Tenant.\n/ask Be brief.\nMe: 920?\n\n/quit\n")
    monkeypatch.setattr("debate.app.cli.coach.at_terminal", lambda: True)

    done = user.command("coach", *MODEL)

    assert (done.code, done.out.count("62/100"), "No speakers were found" in done.err) == (0, 3, True)
    assert "About me: Tenant." in cast.heard["advice"][1].user
    assert len(cast.heard["notes"]) == 2


def test_old_messages_are_embedded_once_and_deleted_too(user, coach, cast):
    user.keep_cache()
    user.configure(memory={"embedding": "ollama:vectors"})
    cast["mentor"] = "They discuss each room of the flat."
    coach("\n".join(f"{'Them' if n % 2 else 'Me'}: Let us discuss room {n} of the flat." for n in range(60)))
    coach("Me: And the cellar?")
    coach("--delete")

    assert sum(request.user.count("room 3 of") for request in user.server.embeddings) == 1
    with closing(sqlite3.connect(home() / "coach-vectors/cache/cache.db")) as vectors:
        assert vectors.execute("SELECT count(*) FROM Cache").fetchone() == (0,)
