"""Fit the offline judge's scales, measure it on held-out topics, and write its calibration file.

    python benchmarks/nli_calibrate.py DATA_FOLDER SCRATCH_FOLDER

It needs the `nli` extra and scipy. The data folder has one JSON Lines file per set, with `topic`, `text` and `stance`.
Model outputs are cached in the scratch folder, so an interrupted run resumes and a second run takes seconds.
"""

import argparse
import json
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.stats import binomtest

from debate.engine.judge.nli import (
    CALIBRATION_FILE,
    RECOMMENDED,
    Entailment,
    NliCalibration,
    Scale,
    collect_evidence,
    decide,
)
from debate.models.local.classifier import NliModel, Odds

Row = dict[str, str]

# Rows read from each shuffled file, by model and language. The limits keep a first run under an hour on one core.
PLAN: dict[str, dict[str, dict[str, int]]] = {
    RECOMMENDED["en"]: {"en": {"argkp": 200, "perspectrum": 150, "sycon-flips": 42, "llm-debate-turns": 100}},
    RECOMMENDED["ja"]: {"ja": {"ja-assembly": 291}, "en": {"argkp": 200}},
}
NEUTRAL_SHARE = 0.02
"""The neutral band is the widest that covers this share of the texts that have a side."""


@dataclass(frozen=True)
class Case:
    source: str
    topic: str
    stance: str
    evidence: Entailment
    fitted: bool
    """Whether the case is used to fit the scales."""


class Remembered:
    """An `Entail` function that loads its model only on a cache miss."""

    def __init__(self, spec: str, scratch: Path, threads: int | None) -> None:
        self._spec, self._threads = spec, threads
        self._file = scratch / f"{spec.replace('/', '--')}.jsonl"
        self._network: NliModel | None = None
        lines = self._file.read_text("utf-8").splitlines() if self._file.exists() else []
        self._seen: dict[tuple[str, str], Odds] = {(a, b): (yes, no) for a, b, yes, no in map(json.loads, lines)}

    def __call__(self, premise: str, hypothesis: str) -> Odds:
        if (premise, hypothesis) not in self._seen:
            self._network = self._network or NliModel(self._spec, threads=self._threads, quantise=True)
            odds = self._seen[premise, hypothesis] = self._network(premise, hypothesis)
            with self._file.open("a", encoding="utf-8") as file:
                file.write(json.dumps([premise, hypothesis, *odds]) + "\n")
        return self._seen[premise, hypothesis]


def read(folder: Path, name: str) -> list[Row]:
    with (folder / f"{name}.jsonl").open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    random.Random(0).shuffle(rows)
    return rows


def joined(rows: list[Row]) -> dict[str, list[Row]]:
    """Short speeches made of short arguments: three of one side, one of each side, and two from another topic."""
    piles: dict[str, dict[str, list[Row]]] = {}
    for row in rows:
        piles.setdefault(row["topic"], {"for": [], "against": []})[row["stance"]].append(row)

    def join(topic: str, stance: str, parts: list[Row]) -> Row:
        text = " ".join(part["text"].strip().rstrip(".").capitalize() + "." for part in parts)
        return {"topic": topic, "stance": stance, "text": text}

    topics = sorted(piles)
    made: dict[str, list[Row]] = {"one side": [], "both sides": [], "off topic": []}
    for at, topic in enumerate(topics):
        pile = piles[topic]
        for side, other in (("for", "against"), ("against", "for")):
            made["one side"] += [join(topic, side, pile[side][start : start + 3]) for start in (0, 3)]
            made["both sides"].append(join(topic, "neutral", [pile[side][6], pile[other][7]]))
            made["off topic"].append(join(topics[at - len(topics) // 2], "neutral", pile[side][8:10]))
    return {f"argkp joined, {kind}": rows for kind, rows in made.items()}


def collect(entail: Remembered, folder: Path, language: str, limits: dict[str, int]) -> list[Case]:
    sources = {name: read(folder, name)[:limit] for name, limit in limits.items()}
    if "ja-assembly" in sources:  # its neutral rows are procedural, not balanced
        sources["ja-assembly"] = [row for row in sources["ja-assembly"] if row["stance"] != "neutral"]
    if "perspectrum" in sources:
        sources |= joined(read(folder, "argkp"))
    cases = []
    for name, rows in sources.items():
        for row in rows:
            evidence = collect_evidence(entail, row["topic"], row["text"], language)
            assert evidence, f"{name} has a row with no words"
            fitted = name in limits and row["stance"] != "neutral"
            cases.append(Case(name, row["topic"], row["stance"], evidence, fitted))
    return cases


def fit(cases: list[Case]) -> Scale:
    """Logistic regression with a light penalty. The length term is fitted only if there are long texts."""
    cases = [case for case in cases if case.fitted]
    varied = max(case.evidence.length for case in cases) > 1
    features = np.array([[case.evidence.lean, 1, case.evidence.length * varied] for case in cases])
    signs = np.array([1 if case.stance == "for" else -1 for case in cases])
    weights = minimize(lambda w: np.logaddexp(0, -signs * (features @ w)).sum() + w @ w / 2, np.zeros(3)).x
    band = np.quantile(np.abs(features @ weights), NEUTRAL_SHARE)
    slope, bias, length, band = (round(float(value), 3) + 0.0 for value in (*weights, band))
    return Scale(slope=slope, bias=bias, length=length, band=band)


def measure(cases: list[Case]) -> dict[str, tuple[float, int]]:
    """Print each source's figures, scoring each topic with a scale fitted on all the other topics."""
    held_out = {topic: fit([c for c in cases if c.topic != topic]) for topic in {case.topic for case in cases}}
    accuracy = {}
    for source in dict.fromkeys(case.source for case in cases):
        own = [case for case in cases if case.source == source]
        said = [decide(case.evidence, held_out[case.topic]).position for case in own]
        right = sum(position == case.stance for position, case in zip(said, own, strict=True))
        unfitted = sum(decide(case.evidence, Scale()).position == case.stance for case in own)
        low, high = binomtest(right, len(own)).proportion_ci(method="wilson")
        errors = Counter(f"{c.stance} as {p}" for p, c in zip(said, own, strict=True) if p != c.stance)
        print(
            f"  {source:26} {right / len(own):.3f} ({low:.2f} to {high:.2f})  rows {len(own):3}  "
            f"topics {len({case.topic for case in own}):3}  uncalibrated {unfitted / len(own):.3f}  {dict(errors)}"
        )
        if any(case.fitted for case in own):
            accuracy[source] = (round(right / len(own), 3), len(own))
    return accuracy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with argkp.jsonl and the other labelled files")
    parser.add_argument("scratch", type=Path, help="a cache of model outputs; empty it after changing classifier.py")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    results = {}
    for spec, by_language in PLAN.items():
        entail = Remembered(spec, options.scratch, options.threads)
        scales = {}
        accuracy: dict[str, tuple[float, int]] = {}
        for language, limits in by_language.items():
            cases = collect(entail, options.data, language, limits)
            scales[language] = fit(cases)
            print(f"nli:{spec} ({language}): {scales[language]}")
            accuracy |= measure(cases)
        results[spec] = NliCalibration(scales=scales, accuracy=accuracy).model_dump()
    CALIBRATION_FILE.write_text(json.dumps(results, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
