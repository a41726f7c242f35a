"""Time and tokens of the default debate when the judge rejects one draft in nine, with and without running ahead.

    python benchmarks/run_ahead.py

Each of the nine drafts is rejected once. A cancelled request counts in full, as if the service had finished it.
"""

import json
import threading
from statistics import fmean

from measuring import DEBATE, new_home, table
from provider import provider

from debate.text.sentences import estimate_tokens
from tests.soak.speakers import answer
from tests.support.cast import prompt, reading, role_of

LATENCY = 1.0
MODEL = "openai:gpt-6-luna"
SEATS = ("for", "against", "neutral")
OPTIONS = (*(f"-a{stance}={MODEL}" for stance in SEATS), "--moderator", MODEL, "--judge", MODEL)


def measure(rejected: int, run_ahead: bool) -> tuple[float, int]:
    """`rejected` counts the judge's answers from 0."""
    judged, lock = [], threading.Lock()

    def respond(request):
        if role_of(request) == "judge":
            with lock:
                judged.append(request)
                if len(judged) == rejected + 1:
                    is_for = json.loads(answer(request))["position"] == "for"
                    return json.dumps(reading("against" if is_for else "for"))
        return answer(request)

    with provider(LATENCY, respond) as server, new_home(server.env(), json.dumps({"run_ahead": run_ahead})) as home:
        seconds = home.cost(*DEBATE, "run", "Homework should be abolished", *OPTIONS).seconds
        return seconds, sum(estimate_tokens(prompt(each) + answer(each)) for each in server.requests)


def main() -> None:
    runs = [(measure(draft, True), measure(draft, False)) for draft in range(3 * len(SEATS))]
    groups = {f"in round {round + 1}": runs[3 * round : 3 * round + 3] for round in range(3)} | {"anywhere": runs}
    rows = []
    for name, pairs in groups.items():
        seconds, tokens = ([fmean(pair[side][figure] for pair in pairs) for side in (0, 1)] for figure in (0, 1))
        rows.append((name, f"{seconds[0] / seconds[1]:.2f} ({seconds[0]:.1f} s)", f"{tokens[0] / tokens[1]:.2f}"))
    table("Running ahead, relative to not doing so", [("rejected draft", "wall time", "tokens"), *rows])


if __name__ == "__main__":
    main()
