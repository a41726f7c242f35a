"""Fit the heads of the embedded model's judge and scorer, and write them to debate/models/local/weights.

    pip install scikit-learn
    python training/fit.py SCRATCH_FOLDER

The first run reads every turn with the model, which takes hours on two cores. The states are kept in the folder, so
it can be stopped and continued. README.md describes the data.
"""

import argparse
import hashlib
import json
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from debate.core.config.catalog import load_phrases
from debate.core.config.files import bundled
from debate.engine.motion import parse_motion
from debate.models.local.heads import FOLDER, Head
from debate.models.local.states import StateReader

HERE = Path(__file__).parent
MODEL = "ibm-granite/granite-3.3-2b-instruct"
MODELS = tuple(MODEL + end for end in ("", ":q4_0", ":q8_0", "-gguf", "-gguf:q4_k_m", "-gguf:q4_0", "-gguf:q8_0"))
LAYERS = 24
INVERSE_PENALTY = 0.003
FOLDS = 10

# Each prompt ends where the model would say "true" or "false".
PROMPTS = {
    "judge": (
        '<|start_of_role|>user<|end_of_role|>Motion: {claim}\nSpeech: "{text}"\nWhat does the speaker conclude?'
        "<|end_of_text|>\n<|start_of_role|>assistant<|end_of_role|>"
        'The speaker concludes that the statement "{claim}" is'
    ),
    "scorer": (
        'Debate topic: {claim}\n\nA writer argues: "{text}"\n\nSo in this writer\'s final view, the claim "{claim}" is'
    ),
}
MIN_CONFIDENCE = {"judge": 0.55, "scorer": 0.55}


def read_rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@cache
def claim_of(topic, language):
    return parse_motion(topic, load_phrases(language, (bundled("stances"),))).claim


def states_of(rows, head, reader, scratch):
    states = []
    for number, row in enumerate(rows, 1):
        prompt = head.prompt_for(claim_of(row["topic"], row["lang"]), row["text"])
        file = scratch / f"{hashlib.sha256(f'{head.layers} {prompt}'.encode()).hexdigest()[:24]}.npy"
        if not file.exists():
            np.save(file, np.array(reader.read(prompt)[0], dtype=np.float32))
            print(f"{head.job}: {number} of {len(rows)}", end="\r", file=sys.stderr)
        states.append(np.load(file))
    return np.array(states, dtype=np.float64)


def classifier():
    return make_pipeline(StandardScaler(), LogisticRegression(C=INVERSE_PENALTY, max_iter=2000))


def accuracy(rows, positions):
    """By language, and by whether the turn was written to order or said in a debate. Unknown counts as wrong."""
    right = defaultdict(list)
    for row, position in zip(rows, positions, strict=True):
        right[f"{'debated' if 'model' in row else 'written'}, {row['lang']}"].append(position == row["stance"])
    return {name: (round(sum(each) / len(each), 3), len(each)) for name, each in sorted(right.items())}


def fit(job, reader, scratch):
    rows = read_rows(HERE / f"{job}.jsonl")
    head = Head(
        job=job,
        models=MODELS,
        languages=sorted({row["lang"] for row in rows}),
        layers=LAYERS,
        prompt=PROMPTS[job],
        min_confidence=MIN_CONFIDENCE[job],
    )
    states, labels = states_of(rows, head, reader, scratch), [row["stance"] for row in rows]
    scaler, model = (step for _, step in classifier().fit(states, labels).steps)
    classes, topics = model.classes_.tolist(), [row["topic"] for row in rows]
    odds = cross_val_predict(classifier(), states, labels, groups=topics, cv=GroupKFold(FOLDS), method="predict_proba")
    positions = [classes[each.argmax()] if each.max() >= head.min_confidence else "unknown" for each in odds]
    weights = (model.coef_ / scaler.scale_).round(3)  # the scaler is folded in
    biases = (model.intercept_ - weights @ scaler.mean_).round(3)
    fitted = {
        "accuracy": accuracy(rows, positions),
        "biases": dict(zip(classes, biases.tolist(), strict=True)),
        "weights": dict(zip(classes, map(tuple, weights.tolist()), strict=True)),
    }
    return head.model_copy(update=fitted)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scratch", type=Path)
    scratch, reader = parser.parse_args().scratch, StateReader(MODEL, LAYERS)
    scratch.mkdir(parents=True, exist_ok=True)
    for job in PROMPTS:
        head = fit(job, reader, scratch)
        (FOLDER / f"granite-3.3-2b-{job}.json").write_text(head.model_dump_json() + "\n", "utf-8")
        print(f"{job}, cross-validated by topic: {head.accuracy}")


if __name__ == "__main__":
    main()
