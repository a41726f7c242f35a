"""Combine answers into one probability for each camp."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from debate.core.verdict import Probabilities, most_probable

_CLOSE = 0.06  # a lead below this is undecided: with two camps, 47% to 53%


def pooled(answers: Iterable[Probabilities], camps: Sequence[str]) -> Probabilities:
    """The mean of the answers that could be read. Empty if there is none."""
    readable = [each for each in answers if each]
    return {camp: round(fmean(each[camp] for each in readable), 4) for camp in camps} if readable else {}


def winner_of(probabilities: Probabilities) -> str | None:
    """The most probable camp, `undecided` if it is close, or None if there are no probabilities."""
    if not probabilities:
        return None
    first, second = sorted(probabilities.values(), reverse=True)[:2]
    return most_probable(probabilities) if round(first - second, 4) >= _CLOSE else "undecided"
