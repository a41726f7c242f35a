import contextlib
import os
import pickle
import sqlite3
import subprocess
import sys
import time
from dataclasses import fields
from pathlib import Path

import anyio
import pytest

from debate.errors import StoreError, UnknownModelError
from debate.models.protocol import Message, Request
from debate.records import Call
from tests.loopback import KEYS, in_turn
from tests.models.support import GPT, HOSTED, SCHEMA, RecordingObserver, Scripted, ask

pytestmark = pytest.mark.anyio

RERUN = """
import sys, anyio, pathlib
from debate.models.registry import ModelRegistry
from tests.models.support import HOSTED, RecordingObserver, ask, services
async def main():
    pool = ModelRegistry(services(), home=pathlib.Path(sys.argv[1]), embedded=None)
    for spec in HOSTED:
        pool.require_key(spec)
        await pool.get(spec).check()
        await pool.get(spec).complete(ask(), RecordingObserver())
    await pool.aclose()
anyio.run(main)
print(sorted({"openai", "anthropic", "google.genai", "httpx2", "genai_prices"} & set(sys.modules)))
"""


def database(home):
    return contextlib.closing(sqlite3.connect(home / "cache" / "cache.db", isolation_level=None))


async def test_a_rerun_makes_no_request_and_imports_no_sdk(server, make_registry, tmp_path):
    registry = make_registry()
    for spec in HOSTED:
        await registry.get(spec).check()
        await registry.get(spec).complete(ask(), RecordingObserver())
    command = [sys.executable, "-c", RERUN, str(tmp_path)]
    rerun = await anyio.run_process(command, cwd=Path(__file__).parents[2], stderr=subprocess.STDOUT, check=False)
    assert rerun.stdout.decode().strip() == "[]"
    assert (len(server.requests), len(server.lookups)) == (3, 3)
    stored = b"".join(file.read_bytes() for file in registry.cache.folder.iterdir())
    assert not any(key.encode() in stored for key in KEYS.values())
    assert os.name == "nt" or registry.cache.folder.stat().st_mode & 0o777 == 0o700


async def test_a_hit_keeps_the_reply_and_costs_nothing(server, make_registry):
    first = await make_registry().get(GPT).complete(ask(), RecordingObserver())
    observer = RecordingObserver(streaming=True)
    assert await make_registry().get(GPT).complete(ask(), observer) == first
    assert (observer.calls, observer.reserved, observer.deltas) == (
        [Call(model=GPT, cached=True, served="gpt-6.1-terra")],
        [],
        [first.text],
    )


async def test_every_field_the_model_and_the_endpoint_are_in_the_key(server, make_registry, monkeypatch):
    registry = make_registry()
    await registry.get(GPT).complete(ask(), RecordingObserver())
    others = {"system": "x", "messages": (Message("user", "x"),), "max_tokens": 1, "sampling": {"temperature": 0.1}}
    others |= {"schema": SCHEMA, "prefill": "x", "choices": ("x",), "recurs": True, "repeat": 1, "attempt": 1}
    others |= {"stop": ("x",), "grammar": "x", "ceiling": 1, "shared": 1, "head": "x", "search": True}
    for field in fields(Request):
        assert not registry.is_cached(GPT, ask(**{field.name: others[field.name]})), field.name
    assert registry.is_cached(GPT, ask())
    assert not registry.is_cached("openai:gpt-6-luna", ask())
    assert not make_registry(capabilities={GPT + "*": {"effort": "high"}}).is_cached(GPT, ask())
    monkeypatch.setenv("OPENAI_BASE_URL", server.endpoint)
    assert not make_registry().is_cached(GPT, ask())


async def test_identical_requests_are_paid_for_once(server, registry):
    server.respond = in_turn("One.", "Two.")
    observer = RecordingObserver()
    async with anyio.create_task_group() as group:
        for _ in range(3):
            group.start_soon(registry.get(GPT).complete, ask(), observer)
    assert [call.cached for call in observer.calls] == [False, True, True]


async def test_a_passed_check_is_forgotten_when_the_model_goes(server, registry):
    await registry.get(GPT).check()
    server.retired.add("gpt-6.1-terra")
    with pytest.raises(UnknownModelError):
        await registry.get(GPT).complete(ask(), RecordingObserver())
    with pytest.raises(UnknownModelError):
        await registry.get(GPT).check()


async def test_switched_off_it_neither_reads_nor_writes(make_registry):
    off = make_registry(use_cache=False).cache
    off.put("a", "1")
    assert (off.get("a"), off.figures().entries, off.folder.exists()) == (None, 0, False)
    make_registry().cache.put("a", "1")
    assert (off.get("a"), off.figures().entries) == (None, 1)


async def test_each_layer_expires(make_registry, monkeypatch):
    both, memory = make_registry().cache, make_registry(cache={"disk_days": 0}).cache
    both.put("a", "1")
    memory.put("a", "1")
    now = time.time()
    for hours, expected in ((23, ("1", "1")), (25, ("1", None)), (167, ("1", None)), (169, (None, None))):
        monkeypatch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
        assert (both.get("a"), memory.get("a")) == expected
    assert both.figures().entries == 0


async def test_a_pickled_row_is_a_miss(make_registry, tmp_path):
    make_registry().cache.put("a", "long " * 20_000)
    assert make_registry().cache.get("a") == "long " * 20_000
    with database(tmp_path) as connection:
        connection.execute("UPDATE Cache SET mode = 4, value = ?", (pickle.dumps("unpickled"),))
    assert make_registry().cache.get("a") is None


@pytest.mark.parametrize("damage", ["corrupt", "not a folder", "locked"])
async def test_a_broken_cache_is_a_miss_with_one_notice(damage, make_registry, tmp_path, monkeypatch):
    monkeypatch.setattr("debate.models.cache._LOCK_SECONDS", 0.01)
    folder = tmp_path / "cache"
    with contextlib.ExitStack() as held:
        if damage == "not a folder":
            folder.touch()
        else:
            folder.mkdir()
            if damage == "locked":
                held.enter_context(database(tmp_path)).execute("BEGIN EXCLUSIVE")
            else:
                (folder / "cache.db").write_bytes(b"rubbish" * 1000)
        model, observer = make_registry(Scripted("One.", "Two.")).get("local"), RecordingObserver()
        assert [(await model.complete(ask(text), observer)).text for text in "aba"] == ["One.", "Two.", "One."]
    assert [str(folder) in notice for notice in observer.notices] == [True]


async def test_clearing_repairs_a_corrupt_cache(make_registry):
    cache = make_registry().cache
    cache.folder.mkdir()
    (cache.folder / "cache.db").write_bytes(b"rubbish" * 1000)
    with pytest.raises(StoreError, match="delete it"):
        cache.figures()
    cache.clear()
    cache.put("a", "1")
    assert cache.figures().entries == 1
    assert cache.figures().bytes > 0
    cache.clear()
    assert (cache.get("a"), cache.figures().entries) == (None, 0)
