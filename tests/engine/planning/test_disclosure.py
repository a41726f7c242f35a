"""What leaves the machine is said first, and holds no secret."""

import pytest

from debate.core.config.files import home
from debate.core.storage.history import History
from tests.support.cast import prompt
from tests.support.speeches import TOPIC
from tests.support.user import SEATS, write

TOKEN = "ghp_" + "a1B2c3D4" * 5
MIXED = ("-a", "for=openai:gpt-6-luna", "-a", "against=ollama:con", "--fallback", "anthropic:claude-haiku-5-5")


@pytest.fixture
def folder():
    for number in range(8):
        write(f"docs/memo-{number}.md", f"School {number} marks homework for {number + 3} hours a week.")
    return ("--source", "docs")


@pytest.mark.parametrize("more", [(), ("--dry-run",)])
def test_every_document_and_every_service_is_named(user, folder, more):
    done = user.command("run", TOPIC, *MIXED, *folder, "-r", "1", *more)

    (line,) = [line for line in (done.out + done.err).splitlines() if "goes to" in line]
    assert [word for word in ("openai", "anthropic", *(f"memo-{n}.md" for n in range(8))) if word not in line] == []
    assert "ollama" not in line


def test_a_local_dry_run_sends_nothing_anywhere_and_expects_the_lean_calls(user, folder):
    def expected(*models):
        return user.command(
            "run", TOPIC, "-a", f"for={models[0]}", "-a", f"against={models[1]}", *folder, "--dry-run", "--json"
        ).json

    served, embedded = expected("ollama:pro", "ollama:con"), expected("local", "local")

    assert (served["destinations"], len(served["sources"])) == ([], 8)
    assert served["calls"] - embedded["calls"] == 6 * 2  # the trained judge asks one question a turn, not three


def test_a_question_to_another_service_says_that_it_gets_the_documents(user, folder):
    id = user.debate(*folder).json["id"]

    assert "goes to openai" in user.command("ask", id, "Why?", "--model", "openai:gpt-6-luna").err


def test_a_secret_in_what_the_user_types_is_neither_sent_nor_stored(user):
    id = user.debate("--context", f"We log in with {TOKEN}.", topic=f"We should revoke {TOKEN}").json["id"]
    user.command("ask", id, f"Is {TOKEN} safe?")
    user.command("extend", id, "--note", f"It is now {TOKEN}")

    assert len(user.server.requests) > 8
    assert not any(TOKEN in prompt(request) for request in user.server.requests)
    assert not any(TOKEN.encode() in file.read_bytes() for file in home().glob("history.*"))


def test_a_secret_in_a_document_that_an_earlier_release_stored_is_not_sent(user):
    id = user.command(
        "run", TOPIC, *SEATS, "-r", "1", "--source", write("a.md", "Log in with XYZ daily."), "--json"
    ).json["id"]
    with History() as history, history.database() as database:
        database.execute(
            "UPDATE runs SET plan = json_remove(replace(plan, 'XYZ', ?), '$.sources[0].screened')", (TOKEN,)
        )

    user.command("extend", id)

    assert "Log in with [secret removed] daily." in prompt(user.asked("pro")[-1])
    assert not any(TOKEN in prompt(request) for request in user.server.requests)
