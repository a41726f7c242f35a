"""Debates with injected faults, killed processes and damaged storage. Each trial asserts invariants and returns counts.

The tests run them at a small size, and benchmarks/soak.py at full size.
"""

import asyncio
import json
import os
import random
import re
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from unittest import mock

import debate
from debate.core.result import to_result
from debate.core.storage.history import History
from tests.loopback import KEYS, Loopback
from tests.soak.speakers import answer
from tests.soak.weather import HOLLOW, POISON, Weather
from tests.support.cast import prompt
from tests.support.tokens import dense_tokens
from tests.support.user import TIMEOUT_SECONDS

STANCES = ("for", "against", "neutral")
CONFIG = {"limits": {"backoff_seconds": 0.01, "deadline_seconds": 3, "concurrency": 64}}
CAUSES = {
    "key": "key",
    "quota": "quota",
    "unknown model": "does not exist|not found|does not know|retired",
    "refusal": "refus|declin|block",
    "context": "too long|context",
    "attempts spent": "Gave up after",
    "unreadable verdict": "no verdict",
    "no sentence": "no finished sentence|said nothing",
}
_MOST_RESUMES = 40


@contextmanager
def stage(folder: Path, respond, **settings) -> Iterator[Loopback]:
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps(CONFIG | settings))
    with Loopback(respond) as server, chdir(folder), mock.patch.dict(os.environ, server.env(), DEBATE_HOME=str(folder)):
        yield server


def stored(id: str | None = None) -> debate.Result | None:
    """The debate with this id, or the newest one."""
    with History(Path.cwd()) as history:
        id = id or next((entry.id for entry in history.entries()), None)
        return to_result(history.debate(id)) if id else None


def spoken(result: debate.Result | None) -> set[tuple[int, str, str]]:
    return {(t.round, t.agent, t.text) for t in result.turns if t.status != "failed"} if result else set()


def command(*arguments: str, **options) -> subprocess.Popen[str]:
    program = [sys.executable, "-m", "debate", *arguments]
    return subprocess.Popen(program, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def ended(process: subprocess.Popen[str]) -> tuple[int, str]:
    _, said = process.communicate(timeout=TIMEOUT_SECONDS)
    assert "Traceback" not in said and "unexpected" not in said, said
    return process.returncode, said


def topic(number: int) -> str:
    return f"District {number} should abolish homework"


def run(number: int) -> tuple[str, ...]:
    return ("run", topic(number), *(f"-a{name}=ollama:speaker" for name in STANCES))


def storm(folder: Path, *, debates: int, seed: int, rate: float = 0.2, at_once: int = 12) -> Counter[str]:
    """Debates on all three SDKs, each resumed until it is complete."""
    weather, counts = Weather(seed, rate), Counter[str]()
    numbers = iter(range(debates))

    async def hold(number: int) -> None:
        work, kept = debate.arun(topic(number)), set()
        for _ in range(_MOST_RESUMES):
            try:
                result = await work
                break
            except debate.StoppedError as stop:
                cause = next((name for name, words in CAUSES.items() if re.search(words, str(stop))), None)
                assert cause, f"A stop named no cause: {stop}"
                counts[f"stops: {cause}"] += 1
                assert kept <= (kept := spoken(stored(stop.id))), "A committed turn was lost."
                work = debate.aresume(stop.id)
        else:
            raise AssertionError(f"Debate {number} never ended.")
        assert kept <= spoken(result) and len(spoken(result)) == 9, "A turn was lost."
        for turn in result.turns:
            assert turn.text.strip() and POISON not in turn.text, f"A failed reply was used as a speech: {turn.text}"
            assert turn.status == "drifted" or turn.text not in [text.strip() for text in HOLLOW], turn
            counts[f"turns: {turn.status}"] += 1
        counts["debates"] += 1
        counts["calls recorded"] += result.usage.calls

    async def lane() -> None:
        for number in numbers:
            await hold(number)

    async def lanes() -> None:
        await asyncio.gather(*(lane() for _ in range(at_once)))

    with stage(folder, weather) as server:
        asyncio.run(lanes())
    assert not weather.poisoned_prompts, "A failed reply was included in a later prompt."
    asked, times = weather.delivered.most_common(1)[0]
    assert times == 1, f"A valid answer was paid for twice: {asked[:200]} … {asked[-300:]}"
    assert counts["calls recorded"] == len(server.requests), "The history and the provider count different calls."
    for path in filter(Path.is_file, folder.rglob("*")):
        content = path.read_bytes()
        assert not any(key.encode() in content for key in KEYS.values()), f"A key reached {path}."
    return counts + Counter({"faults injected": weather.faults.total(), "kinds of fault": len(weather.faults)})


def follow_ups(folder: Path, *, debates: int, seed: int, rate: float = 0.1) -> Counter[str]:
    """Debates on a table of figures and a memo with a token, with questions and extensions until the budget ends."""
    weather, chance, counts = Weather(seed, rate), random.Random(seed), Counter[str]()
    token = "ghp_" + "".join(chance.choices("abcdefghABCDEFGH0123456789", k=36))
    billed = Counter[int]()

    def respond(request):
        assert token not in prompt(request), "A token was sent."
        if isinstance(reply := weather(request), str):  # at $1 and $4 a million, with a token for each digit
            billed[number] += dense_tokens(request.system + request.user) + 4 * dense_tokens(reply)
        return reply

    with stage(folder, respond, prices={"*": {"input": 1, "output": 4}}) as server:
        server.count = dense_tokens
        rows = (",".join(str(chance.randrange(10**6)) for _ in range(5)) for _ in range(100))
        Path("figures.csv").write_text("\n".join(["a,b,c,d,e", *rows]))
        Path("memo.md").write_text(f"We mark homework online, and sign in with {token} each day.")
        for number in range(debates):
            budget, verdicts = chance.uniform(0.05, 1.2), 0
            with suppress(debate.StoppedError):
                debate.run(topic(number), rounds=1, budget=budget, sources=["figures.csv", "memo.md"])
            for step in range(6):
                before = stored()
                work = [partial(debate.ask, before.id, f"What of case {step}?"), partial(debate.extend, before.id)]
                try:
                    chance.choice(work)() if before.status == "complete" else debate.resume(before.id)
                    counts["steps done"] += 1
                except debate.DebateError as error:
                    counts["steps refused" if isinstance(error, debate.InputError) else "steps stopped"] += 1
                    assert not isinstance(error, debate.InputError) or stored() == before, "A refusal changed it."
                after = stored()
                assert verdicts <= (verdicts := len(after.earlier_verdicts) + bool(after.verdict))
                assert after.verdict or not before.verdict, "A verdict was lost."
                assert billed[number] / 1e6 <= after.usage.cost_usd + 1e-6 <= budget + 1e-6, "The budget was passed."
            counts["debates"] += 1
    return counts


def kills(folder: Path, *, times: int, seed: int) -> Counter[str]:
    """SIGKILL at a random moment, then resume, which may be killed too. The cache is off, to test the history alone."""
    chance, counts, answers = random.Random(seed), Counter[str](), []
    due, left = threading.Event(), 0

    def respond(request):
        nonlocal left
        answers.append(sound := answer(request))
        left -= 1
        if left <= 0:
            due.set()
        time.sleep(0.01)
        return sound

    with stage(folder, respond):
        before = None
        while counts["kills"] < times or (before and before.status != "complete"):
            going_on = before and before.status != "complete"
            kept, first = spoken(before) if going_on else set(), len(answers)
            left = chance.randrange(22 - 2 * len(kept))  # at 0, it dies while it starts
            due.set() if not left else due.clear()
            pause = chance.uniform(0, 0.05 if left else 1.5)
            process = command(*(("resume", before.id) if going_on else run(counts["debates"])), "--no-cache")
            if counts["kills"] < times:
                while process.poll() is None and not due.wait(0.01):
                    pass
                time.sleep(pause)
                process.kill()
            code, said = ended(process)
            assert code in (0, -9), said
            after = stored()
            assert kept <= spoken(after), "A committed turn was lost."
            assert not {text for _, _, text in kept} & set(answers[first:]), "A committed turn was paid for again."
            assert not after or after.status in ("interrupted", "complete")
            if after and after.status == "complete" and (going_on or not before or after.id != before.id):
                assert len(spoken(after)) == 9 and Path(after.report).is_file()
                counts["debates"] += 1
            counts["kills"] += code == -9
            before = after
    return counts


def full_disk(folder: Path, *, room: int) -> str:
    """No file may grow past `room` bytes, which fails writes as a full disk does."""
    import resource

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    with stage(folder, answer) as server:
        code, said = ended(command(*run(0), "--no-cache", preexec_fn=limit))
        assert code == 1 and "space" in said, said
        kept, first = spoken(before := stored()), len(server.requests)
        assert ended(command(*(("resume", before.id) if before else run(0))))[0] == 0
        assert kept <= spoken(stored())
        assert not {text for _, _, text in kept} & set(map(answer, server.requests[first:]))
    return f"stopped with the reason; resumed with its {len(kept)} turns"


def corrupt_cache(folder: Path, *, seed: int) -> str:
    with stage(folder, answer):
        assert ended(command(*run(0)))[0] == 0
        before = spoken(stored())
        for path in (folder / "cache").iterdir():
            path.write_bytes(random.Random(seed).randbytes(path.stat().st_size))
        code, said = ended(command(*run(0)))
        assert code == 0 and said.count("response cache") == 1, said
        assert spoken(stored()) == before
    return "continued without it, after one notice"


def locked_store(folder: Path) -> str:
    """Another program takes the write lock in the second round, and keeps it."""
    holder = sqlite3.connect(":memory:")
    taking = threading.Lock()

    def respond(request):
        nonlocal holder
        if 'round="1"' in request.user and taking.acquire(blocking=False):
            holder = sqlite3.connect(folder / "history.sqlite3", isolation_level=None, check_same_thread=False)
            holder.execute("BEGIN IMMEDIATE")
        return answer(request)

    with stage(folder, respond) as server:
        start = time.monotonic()
        code, said = ended(command(*run(0)))
        waited = time.monotonic() - start
        holder.close()
        assert code == 1 and "locked" in said, said
        kept = spoken(before := stored())
        assert len(kept) == 3 and ended(command("resume", before.id))[0] == 0 and kept <= spoken(stored())
        again = len(server.requests) - len({json.dumps(request.body) for request in server.requests})
    return f"stopped after {waited:.0f} s with the reason; resumed, with {again} uncommitted calls made again"


def newer_store(folder: Path) -> str:
    with stage(folder, answer) as server:
        path = folder / "history.sqlite3"
        with closing(sqlite3.connect(path)) as history:
            history.execute("PRAGMA user_version = 99")
        content = path.read_bytes()
        code, said = ended(command(*run(0)))
        assert code == 1 and "newer version" in said, said
        assert path.read_bytes() == content and not server.requests
    return "rejected and left unchanged, before any call"
