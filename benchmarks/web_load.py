"""Run concurrent debates on `debate serve`, each with a listener, against a loopback provider with 1 s of latency.

    python benchmarks/web_load.py [--debates 200] [--concurrency 1000] [--profile FILE]

Provider, server and listeners are three processes. The server is the real command, with one addition: it records the
time just before each commit. The monotonic clock is the same for all processes of a Linux or macOS machine.
"""

import argparse
import asyncio
import itertools
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

LATENCY_SECONDS = 1
DEADLINE_SECONDS = 300
SEATS = ["for=ollama:pro", "against=ollama:con", "neutral=ollama:mid"]


def provide() -> None:
    from tests.loopback import Loopback, Received
    from tests.support.cast import Cast, honest_judge
    from tests.support.speeches import AGAINST, FOR, NEUTRAL, ending

    def unheard(speeches: list[str]) -> Any:
        """Debates overlap, so a seat's next speech is chosen from its prompt, not from a counter."""

        def speak(request: Received) -> str:
            heard = [at for at, text in enumerate(speeches) if ending(text) in request.user]
            return speeches[(max(heard, default=-1) + 1) % len(speeches)]

        return speak

    cast = Cast()
    cast["pro"], cast["con"], cast["mid"], cast["judge"] = (
        unheard(FOR),
        unheard(AGAINST),
        unheard(NEUTRAL),
        honest_judge,
    )

    def respond(request: Received) -> Any:
        time.sleep(LATENCY_SECONDS)
        return cast(request)

    Loopback.request_queue_size = 4096
    with Loopback(respond) as server:
        print(server.env()["OLLAMA_HOST"], flush=True)
        time.sleep(2 * DEADLINE_SECONDS)


def serve(figures: Path, profile: str | None) -> None:
    import cProfile

    from debate.app.cli.main import invoke
    from debate.core.storage.history import History

    commits: dict[str, list[float]] = defaultdict(list)
    append = History.append

    def timed(history: History, id: str, *events: Any) -> None:
        commits[id] += [time.monotonic()] * len(events)
        append(history, id, *events)

    History.append = timed
    profiler = cProfile.Profile()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if profile:
        profiler.runcall(invoke, ["serve", "--port", "0"])
        profiler.dump_stats(profile)
    else:
        invoke(["serve", "--port", "0"])
    used = resource.getrusage(resource.RUSAGE_SELF)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    figures.write_text(json.dumps({"commits": commits, "peak": peak, "cpu": used.ru_utime + used.ru_stime}))


async def listen_to_all(address: str, debates: int) -> list[dict[str, Any]]:
    import httpx2
    from websockets.asyncio.client import connect

    async def one(client: httpx2.AsyncClient, number: int) -> dict[str, Any]:
        # Each debate has a unique topic, to avoid cache hits.
        topic = f"Homework should be abolished in district {number}"
        body = {"topic": topic, "agents": SEATS, "rounds": 3, "moderator": "ollama:chair", "judge": "ollama:reader"}
        id = (await client.post("api/debates", json=body)).raise_for_status().json()["id"]
        heard: dict[str, Any] = {"id": id, "events": [], "status": "cut off"}
        async with connect(f"ws{address[4:]}api/debates/{id}/events", proxy=None, open_timeout=None) as socket:
            heard["connected"] = time.monotonic()
            async for text in socket:
                now, message = time.monotonic(), json.loads(text)
                if "seq" in message:
                    heard["events"].append((message["seq"], now))
                elif message["type"] == "end":
                    heard["status"] = message["status"]
        return heard

    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    async with httpx2.AsyncClient(base_url=address, limits=limits, timeout=None, trust_env=False) as client:
        async with asyncio.timeout(DEADLINE_SECONDS):
            return await asyncio.gather(*(one(client, number) for number in range(debates)))


@contextmanager
def started(folder: str, env: dict[str, str], *arguments: str) -> Iterator[str]:
    """Run this file as a subprocess in another role, and yield the address that it prints."""
    command = [sys.executable, str(Path(__file__).resolve()), *arguments]
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.send_signal(signal.SIGINT) if "--serve" in arguments else process.kill()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


def show(heard: list[dict[str, Any]], figures: dict[str, Any]) -> None:
    commits = figures["commits"]
    wanted = {id: list(range(1, len(times) + 1)) for id, times in commits.items()}
    got = {each["id"]: [seq for seq, _ in each["events"]] for each in heard}
    # Events committed before their listener connected are also timed from their commit.
    delays = sorted(1000 * (at - commits[each["id"]][seq - 1]) for each in heard for seq, at in each["events"])
    edges = sorted(edge for times in commits.values() for edge in ((times[0], 1), (times[-1], -1)))
    p50, p95, p99 = (delays[int(share * (len(delays) - 1))] for share in (0.5, 0.95, 0.99))
    print(f"debates          {dict(Counter(each['status'] for each in heard))} in {edges[-1][0] - edges[0][0]:.0f} s")
    print(f"peak concurrency {max(itertools.accumulate(step for _, step in edges))}")
    print(f"events           {sum(map(len, wanted.values()))}")
    print(f"lost             {sum(len(set(wanted[id]) - set(got[id])) for id in wanted)}")
    print(f"wrong sequence   {sum(got[id] != wanted[id] for id in wanted)} listeners")
    print(f"peak memory      {figures['peak'] / 1e6:.0f} MB")
    print(f"commit to listener  95th percentile {p95:.0f} ms")
    print(f"                    median {p50:.0f}, 99th {p99:.0f}, longest {delays[-1]:.0f}")
    print(f"server CPU       {figures['cpu']:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--debates", type=int, default=200)
    parser.add_argument("--concurrency", type=int, default=1000, help="`limits.concurrency`; at 1000, no call waits")
    parser.add_argument("--profile", help="write the server's cProfile statistics to this file")
    parser.add_argument("--provide", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--serve", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.provide:
        return provide()
    if options.serve:
        return serve(options.serve, options.profile)

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096 if hard < 0 else min(4096, hard)), hard))
    load = os.getloadavg()[0]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(f"limits: {{concurrency: {options.concurrency}}}")
        figures = Path(folder, "figures.json")
        env = os.environ | {"DEBATE_HOME": folder, "DEBATE_TOKEN": ""}
        profile = ["--profile", str(Path(options.profile).absolute())] if options.profile else []
        with (
            started(folder, env, "--provide") as provider,
            started(folder, env | {"OLLAMA_HOST": provider}, "--serve", str(figures), *profile) as address,
        ):
            heard = asyncio.run(listen_to_all(address, options.debates))
        show(heard, json.loads(figures.read_text()))
    print(f"load average     {load:.1f} before, {os.getloadavg()[0]:.1f} after, on {os.cpu_count()} cores")
    return None


if __name__ == "__main__":
    main()
