"""Measure start-up time against importing OpenAI's SDK, and scaling with the number of debates run and stored.

python benchmarks/scale.py [--debates 2000] [--stored 10000]
"""

import argparse
import json
import sqlite3
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from statistics import median

from measuring import DEBATE, Home, new_home, table
from provider import provider
from side_by_side import AT_ONCE, measure

MODEL = "openai:gpt-6-luna"
RUN = (*DEBATE, "run", "Homework should be abolished", *(f"-a{side}={MODEL}" for side in ("for", "against", "neutral")))
YARDSTICK = {"import openai": (sys.executable, "-c", "import openai")}
REPEATS = 7


def timed(title: str, home: Home, commands: Mapping[str, Sequence[str]]) -> None:
    commands = YARDSTICK | dict(commands)
    runs = [[home.cost(*command).seconds for command in commands.values()] for _ in range(REPEATS)]
    seconds = [median(column) for column in zip(*runs, strict=True)]
    rows = [(name, f"{took / seconds[0]:.2f}", f"{took:.2f}") for name, took in zip(commands, seconds, strict=True)]
    table(title, [("", "ratio", "seconds"), *rows])


def multiply(home: Home, id: str, total: int) -> None:
    """Fill the history with copies of one debate and its events."""
    with closing(sqlite3.connect(home.folder / "history.sqlite3")) as history, history:
        (present,) = history.execute("SELECT count(*) FROM runs").fetchone()
        copies = [{"new": f"{number:08x}", "old": id} for number in range(total - present)]
        columns = "kind, parent, topic, status, created, setup, plan"
        history.executemany(
            f"INSERT INTO runs (id, {columns}) SELECT :new, {columns} FROM runs WHERE id = :old", copies
        )
        history.executemany("INSERT INTO events SELECT :new, seq, body FROM events WHERE run = :old", copies)


def start_up(stored: int) -> None:
    with provider(0) as server, new_home(server.env()) as home:
        id = json.loads(home.output(*RUN, "--json"))["id"]
        paid = len(server.requests)
        reading = {"debate list": (*DEBATE, "list"), "debate show": (*DEBATE, "show", id)}
        timed("Start-up", home, {"debate --help": (*DEBATE, "--help"), **reading, "a cached rerun": RUN})
        assert len(server.requests) == paid, "A rerun made a request."
        multiply(home, id, stored)
        timed(f"{stored:,} stored debates", home, reading)


def growth(debates: int) -> None:
    few, many = (measure("debate, judge off", count, AT_ONCE, latency=0.1)[0] for count in (debates // 10, debates))
    rows = [
        (
            name,
            f"{getattr(few, field):.0f}",
            f"{getattr(many, field):.0f}",
            f"{getattr(many, field) / getattr(few, field):.2f}",
        )
        for name, field in (("wall time, s", "seconds"), ("CPU, s", "cpu"), ("peak memory, MB", "megabytes"))
    ]
    table(f"Ten times the debates, {AT_ONCE} at once, 0.1 s of latency", [("", debates // 10, debates, "ratio"), *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--debates", type=int, default=2000, help="0 leaves this part out")
    parser.add_argument("--stored", type=int, default=10_000)
    options = parser.parse_args()
    start_up(options.stored)
    if options.debates:
        growth(options.debates)


if __name__ == "__main__":
    main()
