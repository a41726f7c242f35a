"""Trained linear heads, which classify a text by the embedded model's hidden state at the last token of a prompt."""

import hashlib
import math
from collections.abc import Sequence
from functools import cache
from operator import mul
from pathlib import Path

from debate.core.catalog import fill
from debate.records import Record

FOLDER = Path(__file__).with_name("weights")


class Head(Record):
    """`training/judge/fit.py` writes these files."""

    job: str
    models: tuple[str, ...]
    """The ids of the models whose hidden state it was fitted or checked on. It means nothing for other weights."""
    prompt: str
    """With the model's chat template, and the placeholders `{claim}` and `{text}`."""
    weights: dict[str, tuple[float, ...]]
    biases: dict[str, float]

    def prompt_for(self, claim: str, text: str) -> str:
        """The template's control tokens are broken up in the values, where they would end the message."""
        values = {"claim": claim, "text": text}
        return fill(self.prompt, **{key: " ".join(each.split()).replace("<|", "< |") for key, each in values.items()})

    def odds(self, state: Sequence[float]) -> dict[str, float]:
        scores = {name: sum(map(mul, row, state)) + self.biases[name] for name, row in self.weights.items()}
        powers = {name: math.exp(score - max(scores.values())) for name, score in scores.items()}
        return {name: power / sum(powers.values()) for name, power in powers.items()}


@cache
def heads() -> dict[str, Head]:
    """By a digest of the file, which is part of a request, so that no cached reply outlives its weights."""
    files = (path.read_bytes() for path in sorted(FOLDER.glob("*.json")))
    return {hashlib.sha256(raw).hexdigest()[:12]: Head.model_validate_json(raw) for raw in files}


def find_head(model_id: str, job: str) -> str | None:
    """Its key in `heads`."""
    wanted = model_id.casefold()
    return next((key for key, head in heads().items() if head.job == job and wanted in head.models), None)
