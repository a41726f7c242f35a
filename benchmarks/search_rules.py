"""Measure how often the rule that decides a question is among the passages chosen for a small model's prompt.

    python benchmarks/search_rules.py DATA_FOLDER [--tuning] [--tokens 1000]

The folder holds `questions/rules.jsonl`, with `id`, `question`, `context` and `sources`, and those sources.
`search_labels.json` gives the lines of each deciding rule (model-labelled). A rule counts only if all of it is chosen.
"""

import argparse
import json
from pathlib import Path

import anyio
from memory_stage import rows

from debate.documents.sources import read_sources
from debate.engine.budget import Budget
from debate.engine.log import RunListener
from debate.engine.planning.planning import make_run_options
from debate.engine.session import open_session

LABELS = json.loads(Path(__file__).with_name("search_labels.json").read_text("utf-8"))


async def main(options: argparse.Namespace) -> None:
    folder = options.data / "questions"
    questions = rows(folder / "rules.jsonl")[slice(0, 50) if options.tuning else slice(50, 90)]
    sources = read_sources([str(folder / name) for name in questions[0]["sources"]], notice=print)
    async with open_session(make_run_options(), RunListener()) as session:
        for name, models in (("words", []), ("words and embeddings", ["local"])):
            ctx = session.run_context("en", lambda event: None, Budget(None), sources=sources, models=models)
            missed = []
            for row in questions:
                _, first, last = LABELS[row["id"]]
                chosen = await ctx.library.search.fill(f"{row['question']} {row['context']}", options.tokens)
                if not set(ctx.sources.at(f"line {first}-{last}")) <= set(chosen):
                    missed.append(row["id"])
            assert bool(ctx.memory.embeddings.model) == bool(models), "The embedding model failed or is configured."
            print(f"| {name} | {len(questions) - len(missed)}/{len(questions)} | missed: {', '.join(missed)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tokens", type=int, default=1000)
    parser.add_argument("--tuning", action="store_true", help="use the rows that the ranking was tuned on")
    anyio.run(main, parser.parse_args())
