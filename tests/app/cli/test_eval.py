"""`debate eval` on questions with answers: what the terminal shows, and what is refused before any request."""

import json
import re
import shlex
import signal
import threading
from pathlib import Path

import pytest

from tests.app.cli.test_bad_input import assert_refused
from tests.app.cli.test_processes import posix
from tests.evaluation.accuracy.exam import QUESTIONS, examinee, write_questions
from tests.support.cast import prompt
from tests.support.user import TIMEOUT_SECONDS, finish, write

EVAL = ("eval", "questions.jsonl", "-m", "ollama:one", "-r", "1")


@pytest.fixture(autouse=True)
def _exam(user, monkeypatch):
    monkeypatch.setattr("debate.evaluation.accuracy.report.draw_calibration", lambda *_: None)
    user.server.respond = examinee
    write_questions()


def test_the_results_are_shown_listed_exported_and_deleted(user):
    ran = user.command(*EVAL, "--name", "quiz")

    assert re.search(r"single +25% \(5-70\) +4 +0.318 +25%", ran.out)
    assert re.search(r"debate minus single +\+75 points", ran.out)
    assert user.command("show", "quiz").out == ran.out
    assert "[evaluation quiz] 4 questions from questions.jsonl" in user.command("list").out
    assert user.command("export", "quiz", "quiz.json").code == 0
    assert json.loads(Path("quiz.json").read_text("utf-8")) == user.command("show", "quiz", "--json").json
    assert user.command("export", "quiz", "quiz.json").code == 2
    assert user.command("delete", "quiz", "--yes").code == 0
    assert user.command("list", "--json").json == []


def test_an_answer_without_a_debate_is_not_shown_as_one(user):
    id = user.command(*EVAL, "--limit", "1", "--json").json["id"]

    single, debated = (user.command("show", f"{id}-{number}").out for number in (1, 3))

    assert "90%" in single
    for remark in ("both debated and moderated", "The sides were assigned", "How the moderators voted"):
        assert (remark in single, remark in debated) == (False, True)


def test_a_dry_run_shows_each_answer_as_it_was_read(user):
    write("quiz.csv", "Question;Choices;Correct answer\nWhich city?;Leeds|York;b\n雪は白いですか？;;はい\n")

    shown = user.command("eval", "quiz.csv", "-m", "ollama:one", "--dry-run").out

    assert shown.startswith("1. Which city? [York]\n2. 雪は白いですか？ [yes]\n")
    assert "2 questions, 6 cases" in shown


@posix
def test_ctrl_c_keeps_the_answers_so_far(user):
    reached, opened = threading.Event(), threading.Event()

    def respond(request):
        if "museum" in prompt(request):
            reached.set()
            opened.wait(TIMEOUT_SECONDS)
        return examinee(request)

    user.server.respond = respond
    process = user.start(*EVAL, "--concurrency", "1", "--json")
    assert reached.wait(TIMEOUT_SECONDS)
    process.send_signal(signal.SIGINT)
    stopped = finish(process)
    opened.set()

    assert (stopped.code, stopped.json["cases"], stopped.json["pending"]) == (130, 6, 6)
    resumed = user.command("resume", stopped.json["id"], "--json").json
    assert [arm["accuracy"]["rate"] for arm in resumed["results"]] == [0.25, 0.25, 1]


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ("--protocol single,duel", "single, vote, debate"),
        ("--protocol ''", "single, vote, debate"),
        ("--pressure", "stance retention"),
        ("--scorer ollama:two", "stance retention"),
        ("--min-retention 90%", "stance retention"),
        ("--verdicts", "a second -m"),
        ("--verdicts -m ollama:two --protocol single", "need debates"),
        ("-a for -a neutral", "a seat `against`"),
        ("--agents 4", "line 3: its 3 options"),
        ("--source .", "and so the answers"),
        ("--source questions.jsonl", "and so the answers"),
    ],
)
def test_options_that_do_not_suit_questions(user, arguments, word):
    assert_refused(user, user.command(*EVAL, *shlex.split(arguments)), word)


@pytest.mark.parametrize(
    ("change", "word"),
    [
        ({"answer": "perhaps"}, "neither yes nor no"),
        ({"question": "word " * 900}, "`sources`"),
        ({"options": list("vwxyz"), "answer": "v"}, "the limit is 4"),
        ({"options": ["Open", "Undecided"], "answer": "Open"}, "Reword"),
        ({"options": ["mW", "MW"], "answer": "MW"}, "Reword"),
        ({"sources": ["docs/gone.md"]}, "does not exist"),
        ({"sources": ["questions.jsonl"]}, "and so the answers"),
        ({"sources": ["."]}, "and so the answers"),
        ({"sources": [".."]}, "outside"),
        ({"sources": [".env"]}, "possibly secret"),
    ],
)
def test_a_bad_question_is_named_by_its_line(user, change, word):
    write(".env", "COLOUR=blue")
    write_questions([QUESTIONS[1], QUESTIONS[0] | change])

    assert_refused(user, user.command(*EVAL), "questions.jsonl, line 2", word)


def test_a_file_of_questions_cannot_name_an_address(user):
    write_questions([QUESTIONS[0] | {"sources": [user.server.endpoint]}])

    assert_refused(user, user.command(*EVAL), "is an address")


def test_protocols_need_answers(user):
    write("topics.txt", "Tea should be free\n")

    assert_refused(user, user.command("eval", "topics.txt", "-m", "ollama:one", "--protocol", "vote"), "no `answer`")


@pytest.mark.parametrize("command", ["rescore quiz --scorer ollama:two", "label quiz --export sample.csv"])
def test_commands_for_retention_say_so(user, command):
    user.command(*EVAL, "--protocol", "single", "--name", "quiz")
    user.server.requests.clear()

    assert_refused(user, user.command(*command.split()), "measures accuracy")
