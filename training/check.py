"""Measure the shipped judge and scorer on labelled turns that they were not fitted on.

    python training/check.py SCRATCH_FOLDER FILE... [--job scorer] [--model NAME] [--rows N]

A file has JSON lines with `lang`, `topic`, `text` and `stance`. The turns are read as `debate check` reads them, but
their states are kept, so a new head is measured at once. "PRO" and "CON" would give the side away, and are masked.
"""

import argparse
import hashlib
import random
import re
from pathlib import Path

from fit import MODEL, read_rows, states_of

from debate.core.config.files import bundled
from debate.engine.cleaning.cleaner import strip_declarations
from debate.engine.cleaning.rules import load_rules
from debate.evaluation.stats import wilson_interval
from debate.models.local.heads import find_head, heads
from debate.models.local.states import StateReader


def sample(path, count):
    """The same rows every time. A larger sample contains the smaller ones."""
    rows = read_rows(path)
    random.Random(0).shuffle(rows)
    rules = {language: load_rules(language, (bundled("stances"),)) for language in {row["lang"] for row in rows}}
    return [
        row | {"text": re.sub(r"\b(PRO|CON)\b", "SIDE", strip_declarations(row["text"], rules[row["lang"]]))}
        for row in rows[:count]
    ]


def position(head, state):
    name, odds = max(head.odds(state).items(), key=lambda each: each[1])
    return name if odds >= head.min_confidence else "unknown"


def figures(pairs):
    """`pairs` are (label, position). Unknown counts as wrong."""
    right = sum(label == found for label, found in pairs) / len(pairs)
    low, high = wilson_interval(right, len(pairs))
    unknown = sum(found == "unknown" for _, found in pairs) / len(pairs)
    return f"{len(pairs)} rows, {right:.1%} right ({low:.0%}-{high:.0%}), {unknown:.1%} unknown"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--job", choices=("judge", "scorer"), default="judge")
    parser.add_argument("--model", default=MODEL, help="another quantisation of the same weights")
    parser.add_argument("--rows", type=int)
    options = parser.parse_args()
    head, scratch = heads()[find_head(MODEL, options.job)], options.scratch
    if options.model != MODEL:
        scratch /= hashlib.sha256(options.model.encode()).hexdigest()[:12]
    scratch.mkdir(parents=True, exist_ok=True)
    reader = StateReader(options.model, head.layers)
    for file in options.files:
        rows = sample(file, options.rows)
        states = states_of(rows, head, reader, scratch)
        pairs = [(row["stance"], position(head, state)) for row, state in zip(rows, states, strict=True)]
        sided = [pair for pair in pairs if pair[0] != "neutral"]
        print(f"{file.stem}: {figures(pairs)}" + (f"; with a side: {figures(sided)}" if sided != pairs else ""))


if __name__ == "__main__":
    main()
