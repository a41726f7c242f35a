"""The task that every contender runs: python CONTENDER.py DEBATES AT_ONCE [VARIANT]."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

MODEL = "gpt-6-luna"
ROUNDS = 3
BRIEFS = {
    "supporter": "Support the motion and answer the others, in 120 words.",
    "opponent": "Oppose the motion and answer the others, in 120 words.",
    "analyst": "Weigh both sides and end on criteria, in 120 words.",
}
CHAIR = "You chair this debate. Name the stronger side, with your reasons."
VARIANT = sys.argv[3] if len(sys.argv) > 3 else ""


def keep(topic: str, lines: list[str]) -> None:
    Path(f"{topic}.txt").write_text("\n\n".join(lines))


async def hold_all(hold: Callable[[str], Awaitable[object]]) -> None:
    """Each debate has a unique topic, to avoid cache hits."""
    debates, at_once = map(int, sys.argv[1:3])
    topics = (f"Homework should be abolished in district {number}" for number in range(debates))

    async def lane() -> None:
        for topic in topics:
            await hold(topic)

    await asyncio.gather(*(lane() for _ in range(at_once)))
