"""Measure the response cache's savings, and how much of each prompt a provider's prompt cache could reuse.

python benchmarks/money.py
"""

import os
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from measuring import table

import debate

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from debate.text.sentences import estimate_tokens
from tests.soak.speakers import answer, speech
from tests.soak.trials import STANCES, stage, topic
from tests.support.cast import prompt, role_of

MODEL = "openai:gpt-6-luna"
CAST = {"agents": [f"{stance}={MODEL}" for stance in STANCES], "moderator": MODEL, "judge": MODEL}
# Ten new debates; then five of them again, and the other five with two more rounds.
MIX = {"10 new": (range(10), 3), "5 repeated": (range(5), 3), "5 extended to 5 rounds": (range(5, 10), 5)}
LEAST_CACHED = 1024  # tokens, at OpenAI
LATENCY = 0.05  # so that a round's requests overlap, as they do with a real provider


def slowly(request):
    time.sleep(LATENCY)
    return answer(request)


def spent(*, cache: bool) -> dict[str, tuple[int, int]]:
    """Calls and tokens for each part of the mix."""
    parts = {}
    with tempfile.TemporaryDirectory() as folder, stage(Path(folder), slowly):
        for name, (numbers, rounds) in MIX.items():
            used = [debate.run(topic(number), rounds=rounds, cache=cache, **CAST).usage for number in numbers]
            parts[name] = sum(u.calls for u in used), sum(u.input_tokens + u.output_tokens for u in used)
    return parts | {"all": tuple(map(sum, zip(*parts.values(), strict=True)))}


def prefixes(*, memo_words: int) -> list[tuple[str, ...]]:
    """A prefix counts only after a request containing it was answered, because it is not cached before then."""
    answered: list[str] = []
    sizes = defaultdict(list)

    def respond(request):
        text = prompt(request)
        starts = (os.path.commonprefix([text, earlier]) for earlier in answered)  # noqa: RUF071 (no paths)
        shared = max(starts, key=len, default="")
        role = {"judge": "judge", "ballot": "verdict", "digest": "verdict", "claims": "verdict"}.get(
            role_of(request), "speeches"
        )
        sizes[role].append((estimate_tokens(text), estimate_tokens(shared)))
        reply = slowly(request)
        answered.append(text)
        return reply

    with tempfile.TemporaryDirectory() as folder, stage(Path(folder), respond):
        Path("memo.txt").write_text("\n\n".join(speech("neutral", str(seed)) for seed in range(memo_words // 120)))
        debate.run(topic(0), sources=["memo.txt"] if memo_words else [], **CAST)
    rows = []
    for role, pairs in sizes.items():
        whole = sum(size for size, _ in pairs)
        shares = (sum(shared for _, shared in pairs if shared >= least) / whole for least in (0, LEAST_CACHED))
        rows.append((f"{role}, {memo_words or 'no'} words of memo", whole // len(pairs), *(f"{s:.0%}" for s in shares)))
    return rows


def saving(paid: int, full: int) -> str:
    return f"{paid:,} of {full:,} ({1 - paid / full:.0%} saved)"


def main() -> None:
    without, cached = spent(cache=False), spent(cache=True)
    rows = [(name, *map(saving, cached[name], without[name])) for name in without]
    table("The response cache, 3 seats, judge on", [("", "calls", "tokens"), *rows])
    heading = ("", "tokens per prompt", "stable prefix", f"in prefixes of {LEAST_CACHED:,} or more")
    table("One debate of 3 rounds", [heading, *prefixes(memo_words=0), *prefixes(memo_words=2400)])


if __name__ == "__main__":
    main()
