"""Compare time, CPU and memory with the bare SDK, AutoGen and LangGraph, on a loopback provider with 1 s of latency.

    pip install -r benchmarks/requirements.txt    # a framework that is not installed is skipped
    python benchmarks/side_by_side.py [--repeats 3] [--debates 200] [--only NAME]

Each figure covers a whole process, including imports, and is the median of interleaved runs.
"""

import argparse
import sys
from dataclasses import astuple
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from measuring import Cost, new_home, table
from provider import LOOK_UP_SHARE, provider

LATENCY = 1.0
AT_ONCE = 50
# The other frameworks have no per-account concurrency limit, so ours is raised.
CONFIG = "limits: {concurrency: 1000}"
# The script, its variant, the package that it needs, and the number of sequential calls.
CONTENDERS = {
    "bare SDK": ("on_sdk", "", "openai", 4),
    "AutoGen": ("on_autogen", "", "autogen_agentchat", 10),
    "LangGraph": ("on_langgraph", "", "langgraph", 4),
    "LangGraph, checkpoints": ("on_langgraph", "checkpoints", "langgraph", 4),
    "debate, judge off": ("on_debate", "", "debate", 4 + LOOK_UP_SHARE),
    "debate, judge on": ("on_debate", "judge", "debate", 4 + LOOK_UP_SHARE),
}


def measure(name: str, debates: int, at_once: int, latency: float = LATENCY) -> tuple[Cost, int]:
    """Also returns the number of calls that the provider answered."""
    script, variant, _, _ = CONTENDERS[name]
    path = Path(__file__).resolve().with_name("contenders") / f"{script}.py"
    with provider(latency) as server, new_home(server.env(), CONFIG) as home:
        return home.cost(sys.executable, path, str(debates), str(at_once), variant), len(server.requests)


def medians(names: list[str], repeats: int, debates: int, at_once: int) -> dict[str, tuple[Cost, float]]:
    runs = [{name: measure(name, debates, at_once) for name in names} for _ in range(repeats)]
    figures = {name: [(*astuple(run[name][0]), run[name][1]) for run in runs] for name in names}
    middles = {name: [median(column) for column in zip(*rows, strict=True)] for name, rows in figures.items()}
    return {name: (Cost(*middle[:3]), middle[3]) for name, middle in middles.items()}


def beside(value: float, bare: float, unit: str) -> str:
    return f"{value / bare:.2f} ({value:.{0 if unit == 'MB' else 2}f} {unit})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--debates", type=int, default=200)
    parser.add_argument("--only", default="", help="besides the bare SDK, only contenders with this in their name")
    options = parser.parse_args()
    wanted = [name for name in CONTENDERS if name == "bare SDK" or options.only in name]
    names = [name for name in wanted if find_spec(CONTENDERS[name][2])]
    for name in wanted:
        if name in names:
            measure(name, 1, 1, latency=0)  # warm up the bytecode and file system caches
        else:
            print(f"{name} is not installed.")

    alone = medians(names, options.repeats, 1, 1)
    bare, _ = alone["bare SDK"]
    rows = [
        (name, beside(cost.seconds, bare.seconds, "s"), f"{CONTENDERS[name][3] * LATENCY:.1f} s", f"{calls:.0f}")
        for name, (cost, calls) in alone.items()
    ]
    table("One debate, 3 seats, 3 rounds", [("", "wall time", "critical path", "calls"), *rows])

    crowd = medians(names, options.repeats, options.debates, AT_ONCE)
    bare, bare_calls = crowd["bare SDK"]
    rows = [
        (
            name,
            beside(1000 * cost.cpu / calls, 1000 * bare.cpu / bare_calls, "ms"),
            beside(cost.cpu, bare.cpu, "s"),
            beside(cost.megabytes, bare.megabytes, "MB"),
            beside(cost.seconds, bare.seconds, "s"),
        )
        for name, (cost, calls) in crowd.items()
    ]
    heading = ("", "CPU per call", "total CPU", "peak memory", "wall time")
    table(f"{options.debates} debates, {AT_ONCE} at once", [heading, *rows])


if __name__ == "__main__":
    main()
