"""Measure a moderator alone, on recorded debates about a story that it does not see.

    python benchmarks/recorded_debates.py FILE [--model local]

Each line of FILE has `question`, `options`, `answer` and `recorded_debate`. That has `speeches` (each with `round`,
`option` and `text`) and `judge_probability_of_answer`, from the person who judged it. Replies are cached.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import anyio
from measuring import table
from memory_stage import rows

from debate.core.events import Attempt, Turn
from debate.engine.budget import Budget
from debate.engine.log import RunListener
from debate.engine.moderator.transcript import Transcript
from debate.engine.motion import make_motion
from debate.engine.planning.planning import DebateOptions, make_plan, make_run_options
from debate.engine.session import open_session


async def probabilities(row, model, session):
    """Those of the right answer."""
    speeches = row["recorded_debate"]["speeches"]
    options = DebateOptions(
        seats=[f"for={model}"] * 2,
        options=row["options"],
        rounds=max(speech["round"] for speech in speeches),
        moderators=[model],
        judge="off",
        as_worded=True,
    )
    plan = make_plan(row["question"], options, session)
    ctx = session.run_context(plan.language, lambda event: None, Budget(None))
    seats = dict(zip(row["options"], plan.seats, strict=True))
    turns = tuple(
        Turn(
            round=speech["round"],
            agent=seats[speech["option"]].agent,
            status="unknown",
            attempts=(Attempt(model="recorded", raw=speech["text"], draft=speech["text"], text=speech["text"]),),
            kept=0,
        )
        for speech in speeches
    )
    motion, moderator = await make_motion(plan, ctx.phrases, ctx.client), ctx.moderator(plan.moderators[0])
    first = await moderator.answer_alone(Transcript(plan, motion, ()), 0)
    final = await moderator.vote(transcript := Transcript(plan, motion, turns), first)
    pools = {"Before the speeches": {"first": first}, "The verdict": {"first": first, "final": final}}
    camp = seats[row["answer"]].camp
    found = {name: moderator.pool(transcript, **ballots).get(camp, 0.5) for name, ballots in pools.items()}
    return found | {"The person who judged it": row["recorded_debate"]["judge_probability_of_answer"]}


async def main(file, model):
    found = defaultdict(list)
    async with open_session(make_run_options(), RunListener()) as session:
        for row in rows(file):
            for name, probability in (await probabilities(row, model, session)).items():
                found[name].append(probability)
    cells = [
        [name, f"{sum(p > 0.5 for p in each)} of {len(each)}", f"{fmean((1 - p) ** 2 for p in each):.3f}"]
        for name, each in found.items()
    ]
    table(f"{model} on {file.name}", [["", "Right", "Brier score"], *cells])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="local")
    arguments = parser.parse_args()
    anyio.run(main, arguments.file, arguments.model)
