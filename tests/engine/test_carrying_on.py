"""`ask`, `extend`, `resume --replace` and `delete`."""

from pathlib import Path

import pytest

import debate
from debate.core.config.files import home
from debate.core.storage.history import History
from debate.engine.deletion import delete
from tests.loopback import Fault
from tests.support.cast import favouring, prompt
from tests.support.speeches import AGAINST, DEFECTION, FOR
from tests.support.user import write


@pytest.fixture
def id(user):
    id = user.debate().json["id"]
    user.server.requests.clear()
    return id


def report_of(id):
    return Path(debate.load(id).report).read_text(encoding="utf-8")


def test_an_answer_cites_turns_is_stored_and_is_seen_by_the_next_question(user, cast, id):
    cast["pro"] = ["It would still pay [T1], despite [T2] and [T9].", "Then start with one class."]

    first = user.command("ask", id, "What if our budget halves?", "--json").json
    second = debate.ask(id, "And then?")

    assert first["answer"] == "It would still pay [For, round 1], despite [Against, round 1] and."
    assert (first["by"], second.usage.calls) == ("moderator", 1)
    assert all(text in prompt(user.server.requests[1]) for text in (FOR[0], "budget halves", "It would still pay"))
    assert [each.question for each in debate.load(id).questions] == ["What if our budget halves?", "And then?"]
    assert "Then start with one class." in report_of(id)


def test_a_seat_answers_in_its_stance_and_is_asked_again_if_it_defects(user, cast, id):
    cast["con"] = [DEFECTION, AGAINST[1]]

    answered = user.command("ask", id, "Will you give in?", "--seat", "against", "--json").json

    assert (answered["by"], answered["answer"]) == ("against", AGAINST[1])


def test_a_failed_answer_is_not_stored(user, cast, id):
    cast["pro"] = Fault("refusal")

    assert user.command("ask", id, "Why?").code == 1
    assert (debate.load(id).status, debate.load(id).questions) == ("complete", [])


def test_a_report_that_the_user_edited_is_kept(user, id):
    edited = write(debate.load(id).report, "My notes")

    debate.ask(id, "Why?")

    assert Path(edited).read_text(encoding="utf-8") == "My notes"
    assert "Why?" in report_of(id)


def test_an_extension_pays_only_for_new_turns_and_says_what_changed(user, cast, id):
    cast["ballot"] = favouring("against", recommendation="Keep it for now.")

    done = user.command(
        "extend", id, "--note", "The board said no", "--source", write("new.md", "Marks fell."), "--json"
    )

    assert [turn["text"] for turn in done.json["turns"]] == [FOR[0], AGAINST[0], FOR[1], AGAINST[1]]
    assert len(user.asked("pro", "con")) == 2
    for request in user.asked("pro", "con", "ballot"):
        assert "The board said no" in prompt(request)
        assert "Marks fell." in prompt(request)
    assert (done.json["earlier_verdicts"][0]["winner"], done.json["verdict"]["winner"]) == ("for", "against")
    changed = done.report.split("## What changed")[1].split("\n## ")[0]
    assert all(part in changed for part in ("The board said no", "new.md", "Try it for a term."))


def test_a_stopped_extension_resumes(user, cast, id):
    cast["con"] = Fault("quota")
    with pytest.raises(debate.StoppedError):
        debate.extend(id)
    assert "debate resume" in user.command("extend", id).err
    cast["con"] = AGAINST[1]

    result = debate.resume(id)

    assert (len(result.turns), len(result.earlier_verdicts), result.verdict.winner) == (4, 1, "for")
    assert len(user.asked("pro")) == 1


def test_a_model_is_replaced_and_the_report_says_who_spoke_when(user, cast):
    cast["con"], cast["spare"] = [AGAINST[0], Fault("quota")], AGAINST[1]
    id = user.debate(rounds=2).json["id"]

    done = user.command("resume", id, "--replace", "ollama:con=ollama:spare", "--json")

    assert [turn["model"] for turn in done.json["turns"] if turn["agent"] == "against"] == [
        "ollama:con",
        "ollama:spare",
    ]
    assert "ollama:con, round 1" in done.report
    assert "ollama:spare, round 2" in done.report


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ask", "  "), "question is empty"),
        (("ask", "Why?", "--seat", "chair"), "for, against"),
        (("extend", "-r", "0"), "rounds"),
        (("extend", "--source", "missing.pdf"), "missing.pdf"),
        (("resume", "--replace", "ollama:other=ollama:spare"), "ollama:other"),
        (("delete",), "--yes"),
    ],
)
def test_bad_input_makes_no_call_and_changes_nothing(user, id, arguments, message, monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    before = debate.load(id)

    refused = user.command(arguments[0], id, *arguments[1:])

    assert (refused.code, user.server.requests, debate.load(id)) == (2, [], before)
    assert message in refused.err


def test_deleting_erases_the_text_and_the_cache_and_leaves_the_rest(user, cast):
    user.keep_cache()
    other = user.debate(topic="Uniforms should be abolished").json["id"]
    cast["pro"] = f"{FOR[0]} Zanzibar agrees."
    done = user.debate("--source", write("memo.md", "The Quokka merger is secret."))

    deleted = user.command("delete", done.json["id"], "--yes")

    stored = b"".join(path.read_bytes() for path in home().rglob("*") if path.is_file())
    assert b"Quokka" not in stored
    assert b"Zanzibar" not in stored
    assert done.json["report"] in deleted.out
    assert "Zanzibar" in done.report
    assert [entry["id"] for entry in user.command("list", "--json").json] == [other]
    user.server.requests.clear()
    user.debate(topic="Uniforms should be abolished")
    assert user.server.requests == []


def test_a_running_debate_is_not_deleted(user, cast):
    refusals = []

    def speak(request):
        with History() as history, pytest.raises(debate.InputError, match="is running") as refused:
            delete(history.entries()[0].id, lambda entry: True)
        refusals.append(refused.value)
        return FOR[0]

    cast["pro"] = speak

    assert (user.debate().code, len(refusals)) == (0, 1)
