"""The Python API, sync and async."""

import asyncio
import pickle
import signal
import threading
import time
from pathlib import Path

import pytest

import debate
from debate.core.storage.history import History
from debate.engine.log import RunListener
from debate.engine.planning.planning import make_run_options
from debate.engine.session import Session, open_session
from tests.loopback import Fault
from tests.models.support import Scripted
from tests.support.cast import favouring
from tests.support.speeches import AGAINST, FOR, TOPIC
from tests.support.user import TIMEOUT_SECONDS, write

SMALL = {"agents": ["for=ollama:pro", "against=ollama:con"], "rounds": 1}


def test_run_returns_what_the_command_would_print_and_prints_nothing(user, capsys):
    result = debate.run(TOPIC, **SMALL, sources=[Path(write("memo.md", "Pupils sleep badly."))], out="mine")

    assert tuple(capsys.readouterr()) == ("", "")
    assert isinstance(result, debate.Result)
    assert (result.verdict.winner, [turn.text for turn in result.turns]) == ("for", [FOR[0], AGAINST[0]])
    assert Path(result.report).parent.name == "mine"
    assert result.model_dump(mode="json") == user.command("show", result.id, "--json").json


def test_debates_run_side_by_side_in_one_event_loop(user):
    async def both():
        return await asyncio.gather(debate.arun(TOPIC, **SMALL), debate.arun("Exams should be abolished", **SMALL))

    first, second = asyncio.run(both())

    assert (first.status, second.status) == ("complete", "complete")
    assert first.id != second.id


def test_concurrent_debates_share_the_account_but_each_reads_its_config(user, cast):
    user.configure(limits={"concurrency": 1})
    at_once, most = [], []

    def speak(request):
        at_once.append(request)
        time.sleep(0.02)
        most.append(len(at_once))
        at_once.pop()
        return FOR[0]

    async def later():
        await asyncio.sleep(0)
        user.configure(out="elsewhere")
        return await debate.arun("Uniforms should be abolished", **SMALL)

    async def both():
        others = ({}, {"cache": False}, {"config": write("other.yaml", "repairs: 1")})
        await asyncio.gather(
            *(debate.arun(f"{TOPIC} by {2030 + at}", **SMALL, **more) for at, more in enumerate(({}, *others)))
        )

    async def edited_between():
        return await asyncio.gather(debate.arun("Grades should be abolished", **SMALL), later())

    cast["pro"] = speak
    asyncio.run(both())
    assert max(most) == 1
    assert sorted(request.model for request in user.server.lookups) == ["con"] * 3 + ["pro"] * 3  # of four debates
    assert [Path(result.report).parent.name for result in asyncio.run(edited_between())] == ["reports", "elsewhere"]


def test_overlapping_debates_share_the_weights_and_follow_a_changed_key(user, monkeypatch):
    options, listener = make_run_options(), RunListener()
    seats = {"agents": ["for=openai:pro", "against=openai:con"], "rounds": 1}

    async def overlap():
        async with open_session(options, listener) as first:
            monkeypatch.setenv("SET_BY_A_LIBRARY", "1")
            async with open_session(options, listener) as second:
                assert second.registry is first.registry
            await debate.arun(TOPIC, **seats)
            monkeypatch.setenv("OPENAI_API_KEY", "revoked-key")
            with pytest.raises(debate.StoppedError, match="not accepted"):
                await debate.arun("Exams should be abolished", **seats)
            async with open_session(options, listener) as third:
                for session in (first, third):
                    session.registry.get("local:acme/tiny")

    made = []
    monkeypatch.setattr(Session, "make_embedded", lambda spec: made.append(spec) or Scripted())
    asyncio.run(overlap())

    assert len(made) == 1


def test_the_sync_call_works_inside_a_running_loop_as_in_a_notebook(user):
    async def cell():
        return debate.run(TOPIC, **SMALL)

    assert asyncio.run(cell()).status == "complete"


def test_interrupting_a_notebook_cell_stops_the_debate(user, cast):
    release = threading.Event()

    def interrupt(request):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        release.wait(TIMEOUT_SECONDS)
        return AGAINST[0]

    async def cell():
        with pytest.raises(KeyboardInterrupt):
            debate.run(TOPIC, **SMALL)

    cast["con"] = interrupt
    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)  # asyncio keeps SIGINT for itself
    try:
        asyncio.run(cell())
    finally:
        release.set()
        signal.signal(signal.SIGUSR1, before)

    with History() as history:
        assert [run.status for run in history.entries()] == ["interrupted"]
    assert not user.asked("ballot")


def test_a_stopped_debate_raises_with_its_id_and_resumes(user, cast):
    cast["con"] = [Fault("quota"), AGAINST[0]]

    with pytest.raises(debate.StoppedError, match="quota") as stopped:
        debate.run(TOPIC, **SMALL)

    assert debate.resume(pickle.loads(pickle.dumps(stopped.value)).id).status == "complete"
    assert len(user.asked("pro")) == 1


def test_resume_takes_a_fallback_for_a_model_that_stays_down(user, cast):
    cast["con"], cast["spare"] = Fault("quota"), AGAINST
    with pytest.raises(debate.StoppedError) as stopped:
        debate.run(TOPIC, **SMALL)

    assert debate.resume(stopped.value.id, fallback="ollama:spare").turns[1].model == "ollama:spare"


def test_a_cancelled_debate_is_kept_as_interrupted(user, cast):
    reached = threading.Event()
    cast["con"] = lambda request: reached.set() or Fault("stall")

    async def cancel():
        task = asyncio.create_task(debate.arun(TOPIC, **SMALL))
        await asyncio.to_thread(reached.wait, TIMEOUT_SECONDS)
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    cast["con"] = AGAINST

    (entry,) = user.command("list", "--json").json
    assert entry["status"] == "interrupted"
    assert asyncio.run(debate.aresume(entry["id"])).status == "complete"


def test_notices_go_to_the_logger(user, cast, caplog):
    cast["judge"] = Fault("refusal")

    result = debate.run(TOPIC, **SMALL)

    assert result.notices
    assert [record.message for record in caplog.records if record.name == "debate"] == result.notices


def test_mistakes_raise_before_any_request(user):
    with pytest.raises(debate.InputError, match="1 to 200"):
        debate.run(TOPIC, **SMALL | {"rounds": 0})
    with pytest.raises(TypeError, match="ronuds"):
        debate.run(TOPIC, **SMALL, ronuds=2)

    assert not user.server.requests


def test_every_public_name_exists():
    assert all(getattr(debate, name) for name in debate.__all__)
    assert not hasattr(debate, "absent")


def test_a_notebook_shows_the_brief(user, cast):
    cast["ballot"] = favouring("for", recommendation="Pay $5 to <b>them</b>, or $9.")
    result = debate.run(TOPIC, **SMALL)

    shown = result._repr_html_()

    assert "Pay $5 to &lt;b&gt;them&lt;/b&gt;, or $9." in shown and "80%" in shown and FOR[0] not in shown
    assert pickle.loads(pickle.dumps(result)) == debate.load(result.id)
    extended = debate.extend(result.id)
    assert extended._repr_html_() and result._repr_html_() is None
    user.command("delete", result.id, "--yes")
    assert extended._repr_html_() is None
