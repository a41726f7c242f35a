"""Bad input gets one message with the fix and exit code 2, before any request."""

import shlex
from pathlib import Path

import pytest

from tests.support.speeches import TOPIC
from tests.support.user import SEATS, write

TWO = " ".join(SEATS)


def assert_refused(user, outcome, *words):
    assert (outcome.code, outcome.out, user.server.requests) == (2, "", [])
    assert outcome.err.count("Error:") == 1
    assert "Traceback" not in outcome.err
    assert len(outcome.err) < 1000
    assert all(word in outcome.err for word in words), outcome.err


@pytest.mark.parametrize(
    ("topic", "word"),
    [("", "empty"), (" \n\u200b?", "empty"), ("word " * 9000, "2,000")],
    ids=["empty", "blank", "huge"],
)
def test_topics(user, topic, word):
    assert_refused(user, user.debate(topic=topic), word)


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ("-a for=ollama:pro", "2 to 4"),
        ("-a for=ollama:pro " * 5, "2 to 4"),
        ("--agents 1", "2 to 4"),
        ("--agents 5", "2 to 4"),
        (f"{TWO} --agents 3", "--agents"),
        ("-a for=ollama:pro -a agianst=ollama:con", "`against`"),
        ("-a ollama:pro -a ollama:con", "STANCE=MODEL"),
        ("-a for=gpt-6-luna -a against=ollama:con", "openai:gpt-6-luna"),
        ("-a for= -a against=ollama:con", "openai:NAME"),
        ("-a for=nli:some/repo -a against=ollama:con", "--judge"),
        ("-a for=mistral:large -a against=ollama:con", "MISTRAL_API_KEY"),
        (f"{TWO} --fallback openrouter:spare", "OPENROUTER_API_KEY"),
        (f"{TWO} --moderator off", "off"),
        (f"{TWO} -r 0", "1 to 200"),
        (f"{TWO} -r 201", "1 to 200"),
        (f"{TWO} -r three", "--rounds"),
        (f"{TWO} --enforce hard", "repair"),
        (f"{TWO} --format oxfrod", "`oxford`"),
        (f"{TWO} --format cross-exam -r 2 --lang Klingonese", "French"),
        (f"{TWO} --budget -1", "--budget"),
        (f"{TWO} --budget nan", "--budget"),
        (f"{TWO} --budget 1 --moderator openai:unheard-of", "prices"),
        (f"{TWO} --option Postgres", "2 to 4"),
        (f"{TWO} --option Postgres --option postgres", "different"),
        (f"{TWO} --option a --option b --option c", "3 options"),
        (f"{TWO} --source absent.md", "absent.md"),
        (f"{TWO} --config absent.yaml", "absent.yaml"),
        (f"{TWO} --config .", "Cannot read"),
    ],
)
def test_arguments(user, arguments, word):
    assert_refused(user, user.command("run", TOPIC, *shlex.split(arguments)), word)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("rounds: [1,\nagents: 2: 3", "line"),
        ("rounds: 2\n\tagents: 2", "line 2"),
        ("ronuds: 2", "`rounds`"),
        ("context: {tokns: 100}", "`tokens`"),
        ("profiles: {gpt: {sampling: {temprature: 1}}}", "temperature"),
        ("rounds: 2\nrounds: 3", "twice"),
        ("rounds: many", "`rounds`"),
        ("seats: []", "2 to 4"),
        ("profiles: {mine: {models: '*', cleaning: [absent]}}", "absent"),
        ("rounds: !!python/object/apply:int ['2']", "YAML"),
    ],
)
def test_config_files(user, text, word):
    write("config.yaml", text)
    seats = () if "seats" in text else SEATS

    assert_refused(user, user.debate(seats=seats), word)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("side: against\nremove: ['(unclosed']", "(unclosed"),
        ("side: against\nredraft: ['(a|aa)+$']", "(a|aa)+$"),
        ("side: sideways", "`side`"),
        ("rulez: [Be firm.]", "`rules`"),
        ("side: for\nclaim: Tea is best", "`claim`"),
        ("", "`rules`"),
    ],
)
def test_stance_files(user, text, word):
    write("stances/mine.yaml", text)

    assert_refused(user, user.debate(seats=("-a", "for=ollama:pro", "-a", "mine=ollama:con")), "mine.yaml", word)


def test_a_missing_key(user, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")

    assert_refused(user, user.debate("--judge", "anthropic:claude-haiku-5-5"), "ANTHROPIC_API_KEY")


def test_a_key_pasted_into_the_config_is_not_echoed(user):
    user.configure(endpoints={"mine": {"base_url": user.server.endpoint, "key_variable": "sk-pasted-secret"}})

    outcome = user.debate()

    assert_refused(user, outcome, "key_variable")
    assert "pasted" not in outcome.err


def test_a_report_folder_that_cannot_be_made(user):
    assert_refused(user, user.debate("-o", f"{write('file', '')}/reports"), "--out")


def test_a_home_that_cannot_be_made(user, monkeypatch):
    monkeypatch.setenv("DEBATE_HOME", f"{write('file', '')}/home")

    assert_refused(user, user.debate(), "DEBATE_HOME")


def test_a_working_folder_that_was_deleted(user):
    Path.cwd().rmdir()

    assert_refused(user, user.debate(), "folder")


@pytest.mark.parametrize("id", ["ffff", "", "%", "\udc83"], ids=["absent", "empty", "wildcard", "undecodable"])
@pytest.mark.parametrize("command", ["show", "resume"])
def test_unknown_ids(user, command, id):
    assert_refused(user, user.command(command, id), "debate list")


def test_an_unknown_cache_action(user):
    assert_refused(user, user.command("cache", "purge"), "debate cache clear")
