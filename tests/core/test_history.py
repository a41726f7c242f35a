"""The history: its event log, and files that are newer, damaged or in use."""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.core.config.files import home
from debate.core.events import Attempt, ModelCalled, Notice, StatusChanged, Turn
from debate.core.plan import Phase, Plan, RunOptions, Seat, Stance
from debate.core.storage.history import MIGRATIONS, History
from debate.errors import InputError, StoreError
from debate.records import Call, Usage

AGENTS = ("for", "against")
PLAN = Plan(
    topic="Tea is best",
    language="en",
    seats=tuple(Seat(agent=name, label=name, model="m", stance=Stance(name=name, label=name)) for name in AGENTS),
    format="rounds",
    phases=(Phase(label="Round", task="Speak."),) * 3,
    enforce="repair",
    repairs=2,
    context_rounds=2,
    context_tokens=100,
    judge=None,
    moderators=(),
)

for record in (Attempt, Turn, ModelCalled, StatusChanged):
    record.model_rebuild()  # records are built at first use, and until then hypothesis cannot see their fields

texts = st.text(st.sampled_from("a \n\0'\"\\%宿😀\x1b\u2028"), max_size=8)
attempts = st.builds(Attempt, model=texts, raw=texts, draft=texts, text=texts)
places = {"round": st.integers(1, 3), "agent": st.sampled_from(AGENTS)}
usages = st.builds(Usage, input_tokens=st.integers(0, 10**6), cost_usd=st.none() | st.floats(0, 10))
events = st.one_of(
    st.builds(Turn, **places, status=st.just("held"), attempts=st.tuples(attempts), kept=st.just(0)),
    st.builds(Turn, **places, status=st.just("failed"), error=texts),
    st.builds(ModelCalled, call=st.builds(Call, model=texts, usage=usages, cached=st.booleans())),
    st.builds(Notice, text=texts),
    st.builds(StatusChanged, reason=texts),
)


def create(history, id=None):
    id = id or History.new_id()
    history.create(id, "debate", PLAN.topic, PLAN, RunOptions(folder="."))
    return id


def database():
    return closing(sqlite3.connect(home() / "history.sqlite3", isolation_level=None))


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(st.lists(events, max_size=4), max_size=6))
def test_any_log_reads_back_as_it_was_written(batches):
    log = [event for batch in batches for event in batch]
    with History() as writer, History() as reader:
        id = create(writer)
        for batch in batches:
            writer.append(id, *batch)
        debate = reader.debate(id)

        assert reader.events(id) == log
        assert debate.status == reader.find(id).status != "running"

    latest = {(event.round, AGENTS.index(event.agent)): event for event in log if isinstance(event, Turn)}
    calls = [event.call for event in log if isinstance(event, ModelCalled)]
    assert debate.turns == [latest[place] for place in sorted(latest)]
    assert debate.usage.calls + debate.usage.cached_calls == len(calls)
    assert (debate.usage.cost_usd is None) == any(call.usage.cost_usd is None and not call.cached for call in calls)


def test_concurrent_writers_in_a_new_home_lose_nothing():
    def work(number):
        with History() as history:
            id = create(history)
            for line in range(10):
                history.append(id, Notice(text=f"{number}.{line}"))
            return history.debate(id).notices

    with ThreadPoolExecutor(4) as threads:
        written = list(threads.map(work, range(4)))

    assert written == [[f"{number}.{line}" for line in range(10)] for number in range(4)]


def test_an_id_may_be_shortened_while_it_is_the_only_one():
    with History() as history:
        create(history, "abc1")
        create(history, "abd2")

        assert history.find("abc").id == "abc1"
        with pytest.raises(InputError, match="Several"):
            history.find("ab")


def test_a_migration_applies_wholly_or_not_at_all(monkeypatch):
    with History() as history:
        id = create(history)
    number, step = max(MIGRATIONS) + 1, "ALTER TABLE runs ADD COLUMN note TEXT"

    monkeypatch.setitem(MIGRATIONS, number, (step, "NOT SQL"))
    with pytest.raises(StoreError):
        History()
    monkeypatch.setitem(MIGRATIONS, number, (step,))

    with History() as history:
        assert history.debate(id).plan == PLAN


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_the_history_is_private():
    with History() as history:
        assert history.path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("damage", "fix"), [("newer", "Upgrade"), ("corrupt", "backup")])
def test_an_unusable_history_is_named_and_left_alone_before_anything_is_paid_for(user, damage, fix):
    path = home() / "history.sqlite3"
    with database() as db:
        db.execute("PRAGMA user_version = 999")
    if damage == "corrupt":
        path.write_bytes(b"not a database " * 100)
    before = path.read_bytes()

    for outcome in (user.debate(), user.command("list")):
        assert outcome.code == 1
        assert all(word in outcome.err for word in (str(path), fix))
    assert (path.read_bytes(), user.server.requests) == (before, [])


def test_a_locked_history_can_be_read_and_stops_a_debate_before_it_is_paid_for(user, monkeypatch):
    monkeypatch.setattr("debate.core.storage.history.BUSY_SECONDS", 0.01)
    History().close()

    with database() as db:
        db.execute("BEGIN IMMEDIATE")
        listed, ran = user.command("list"), user.debate()

    assert (listed.code, ran.code, user.server.requests) == (0, 1, [])
    assert "Close the program" in ran.err


def test_a_history_that_fails_midway_keeps_what_it_has(user, monkeypatch):
    History().close()
    with database() as db:
        db.execute(
            "CREATE TRIGGER full BEFORE INSERT ON events WHEN NEW.seq > 8 BEGIN SELECT RAISE(FAIL, 'disk is full'); END"
        )
        stopped = user.debate(rounds=2)
        db.execute("DROP TRIGGER full")

    assert (stopped.code, stopped.json["status"]) == (1, "failed")
    assert "disk is full" in stopped.err
    assert user.command("resume", stopped.json["id"], "--json").statuses == ["held"] * 4


def test_a_damaged_record_affects_only_its_own_debate(user):
    damaged, sound = user.debate().json["id"], user.debate().json["id"]
    with database() as db:
        db.execute("UPDATE events SET body = '{' WHERE run = ? AND seq = 2", (damaged,))

    outcome = user.command("show", damaged)

    assert outcome.code == 1
    assert "damaged" in outcome.err
    assert (user.command("show", sound).code, len(user.command("list", "--json").json)) == (0, 2)
