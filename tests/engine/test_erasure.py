"""Deleting says truly whether the text is gone from the disk, and the next command finishes what could not be done."""

import errno
import sqlite3
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from debate.core.config.files import home
from debate.core.config.settings import CacheSettings
from debate.core.storage.conversations import ChatMessage, Conversations, MessageBatch
from debate.core.storage.history import History
from debate.models.cache import ResponseCache
from tests.support.speeches import FOR

SECRET = "Zanzibar"


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr("debate.core.storage.erasure.WAIT_SECONDS", 0)


@pytest.fixture
def id(user, cast):
    user.keep_cache()
    cast["pro"] = f"{FOR[0]} {SECRET} agrees."
    return user.debate().json["id"]


def holders():
    return [path.name for path in home().rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def store_conversation(*texts):
    with History() as history:
        Conversations(history).create("flat")
        Conversations(history).add("flat", [MessageBatch([ChatMessage("user", text) for text in texts])])


@contextmanager
def reading(name):
    with closing(sqlite3.connect(home() / name, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM sqlite_master").fetchall()
        yield reader


@pytest.mark.parametrize("name", ["history.sqlite3", "cache/cache.db"])
def test_a_reader_delays_the_erasure_of_a_debate_until_the_next_command(user, id, name):
    with reading(name) as reader:
        deleted = user.command("delete", id, "--yes")
        assert (deleted.code, "Deleted" in deleted.out) == (0, False)
        assert "may remain on the disk, because another program" in deleted.err
        assert user.command("list", "--json").json == []

        reader.execute("COMMIT")
        user.command("list")
        assert (holders(), list(home().rglob("*.erasing"))) == ([], [])


def test_a_reader_delays_the_erasure_of_a_conversation_until_the_next_command(user):
    store_conversation(f"I come from {SECRET}.")
    with reading("history.sqlite3") as reader:
        deleted = user.command("coach", "-c", "flat", "--delete", "--json")
        assert (deleted.code, deleted.json["erased"]) == (0, False)

        reader.execute("COMMIT")
        user.command("list")
        assert holders() == []


def test_a_reader_delays_the_erasure_of_a_cleared_cache(user, id):
    with reading("cache/cache.db"):
        cleared = user.command("cache", "clear", "--json")
    assert (cleared.code, cleared.json["entries"], cleared.json["erased"]) == (0, 0, False)


def test_a_removed_message_is_erased(user):
    with History() as history:
        store_conversation("Hello.", SECRET)
        Conversations(history).replace_message("flat", 2, SECRET, None)
        assert holders() == []


def test_with_no_room_to_rewrite_the_files_the_deletion_still_succeeds(user, id, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1000))
        deleted = user.command("delete", id, "--yes", "--json")
    assert (deleted.code, deleted.json["erased"], "free space" in deleted.err) == (0, False, True)
    assert (user.command("list", "--json").json, holders(), list(home().rglob("*.erasing"))) == ([], [], [])


def test_a_cache_that_a_server_holds_is_cleared_in_place(user, monkeypatch):
    def refuse(folder):
        raise PermissionError(errno.EACCES, "The file is being used by another process")

    monkeypatch.setattr("debate.models.cache.shutil", SimpleNamespace(rmtree=refuse))
    with closing(ResponseCache(home() / "cache", CacheSettings(memory_hours=0, disk_days=1))) as held:
        held.put("key", SECRET)
        assert user.command("cache", "clear", "--json").json["erased"]
        assert (held.get("key"), holders()) == (None, [])
