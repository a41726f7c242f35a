"""Trained linear heads, which classify a text by a model's hidden state at the last token of a prompt.

They read a middle layer. That is as accurate as the last one, and the layers after it need not be computed.
"""

import hashlib
import math
from collections.abc import Sequence
from functools import cache
from operator import mul
from pathlib import Path
from typing import Literal

from debate.core.config.catalog import fill
from debate.records import Record

Job = Literal["judge", "scorer"]

FOLDER = Path(__file__).with_name("weights")
_MAX_TEXT_BYTES = 3300  # a token has at least one byte, so this leaves room for the claim in the context


class Head(Record):
    """`training/fit.py` writes these files."""

    job: Job
    models: tuple[str, ...]
    """The ids of the models whose state it can read, in lower case. It means nothing for other weights."""
    languages: tuple[str, ...]
    """Those of its training data."""
    layers: int
    prompt: str
    """Read with no chat template. It has the placeholders `{claim}` and `{text}`."""
    min_confidence: float
    """Below this, the position is unknown."""
    accuracy: dict[str, tuple[float, int]] = {}  # noqa: RUF012 (pydantic copies defaults)
    """The share right and the number of rows, for each set of turns that it was not fitted on."""
    biases: dict[str, float] = {}  # noqa: RUF012
    weights: dict[str, tuple[float, ...]] = {}  # noqa: RUF012

    def prompt_for(self, claim: str, text: str) -> str:
        """Control tokens are broken up in the values, where they would end the message."""
        claim, text = (" ".join(each.split()).replace("<|", "< |") for each in (claim, text))
        return fill(self.prompt, claim=claim, text=_without_middle(text))

    def odds(self, state: Sequence[float]) -> dict[str, float]:
        scores = {name: sum(map(mul, row, state)) + self.biases[name] for name, row in self.weights.items()}
        powers = {name: math.exp(score - max(scores.values())) for name, score in scores.items()}
        return {name: power / sum(powers.values()) for name, power in powers.items()}


@cache
def heads() -> dict[str, Head]:
    """By a digest of the file, which is part of a request, so that no cached reply outlives its weights."""
    files = (path.read_bytes() for path in sorted(FOLDER.glob("*.json")))
    return {hashlib.sha256(raw).hexdigest()[:12]: Head.model_validate_json(raw) for raw in files}


def find_head(model_id: str, job: Job) -> str | None:
    """Its key in `heads`."""
    wanted = model_id.casefold()
    return next((key for key, head in heads().items() if head.job == job and wanted in head.models), None)


def _without_middle(text: str) -> str:
    """A long speech states its side at the start, and its conclusion at the end."""
    raw, start = text.encode(errors="replace"), _MAX_TEXT_BYTES // 3
    if len(raw) <= _MAX_TEXT_BYTES:
        return text
    return " ... ".join(part.decode(errors="ignore") for part in (raw[:start], raw[start - _MAX_TEXT_BYTES :]))
