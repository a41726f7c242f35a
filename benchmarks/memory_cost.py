"""Compare the text sent in a debate of 50 rounds with that sent in one of 5.

    python benchmarks/memory_cost.py DATA_FOLDER

Speeches are real turns from `llm-debates-full.jsonl`, cut to the 150 words that the prompt asks for. The moderator is
scripted: each summary is filler of the maximum length, which is the most expensive case. No draft is repaired.
"""

import argparse
import json
from itertools import cycle
from pathlib import Path

import anyio
from memory_stage import Actor, rows, staged, text_of

from debate.engine.planning.planning import DebateOptions
from debate.engine.rounds.loop import run_debate
from debate.models.protocol import Request
from debate.text.sentences import truncate_tokens

STANCES = ("for", "against", "neutral")


def moderate(request: Request) -> str:
    if request.schema is None:
        return " ".join(request.messages[0].text.rpartition("\n[")[2].partition("</")[0].split()[2:])
    fields = request.schema["properties"]
    return json.dumps({name: [] if field["type"] == "array" else "undecided" for name, field in fields.items()})


async def sent(filler: list[str], seats: int, rounds: int, settings: dict[str, object]) -> dict[str, int]:
    """Characters sent, for each subset of calls."""
    speeches = cycle(filler)
    speaker = Actor("ollama:speaker", lambda request: next(speeches))
    judge = Actor("ollama:judge", lambda request: '{"position": "unknown"}')
    moderator = Actor("ollama:moderator", moderate)
    cast = [f"{stance}={speaker.name}" for stance in STANCES[:seats]]
    debate_options = DebateOptions(seats=cast, rounds=rounds, moderators=[moderator.name], judge=judge.name)
    async with staged("en", debate_options, [speaker, judge, moderator], settings) as (debate, ctx):
        await run_debate(debate, ctx)
    summaries = [request for request in moderator.heard if request.schema is None]
    assert len(summaries) == len(debate.summaries), debate.notices
    jobs = {
        "all": speaker.heard + moderator.heard + judge.heard,
        "unjudged": speaker.heard + moderator.heard,
        "alone": speaker.heard + summaries,
    }
    return {job: sum(len(text_of(request)) for request in requests) for job, requests in jobs.items()}


async def main(data: Path, budget: int | None, speech_tokens: int) -> None:
    filler = [truncate_tokens(row["text"], speech_tokens, "en") for row in rows(data / "llm-debates-full.jsonl")]
    print(f"{sum(len(text.split()) for text in filler) / len(filler):.0f} words per speech")
    print("| Seats | Memory | Characters, 5 rounds | 50 | All calls | No judge | Speeches and summaries alone |")
    memory = {"memory": {"tokens": budget}} if budget else {}
    for seats in (3, 2):
        for name, settings in (("window only", {"memory": {"tokens": 0}}), ("memory", memory)):
            few, many = [await sent(filler, seats, rounds, settings) for rounds in (5, 50)]
            ratios = " | ".join(f"{many[job] / few[job]:.1f}" for job in few)
            print(f"| {seats} | {name} | {few['all']:,} | {many['all']:,} | {ratios} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tokens", type=int, help="override `memory.tokens`")
    parser.add_argument("--speech-tokens", type=int, default=300, help="300 is about 150 words of this filler")
    options = parser.parse_args()
    anyio.run(main, options.data, options.tokens, options.speech_tokens)
