"""Rates with 95% intervals, for observations that are clustered by topic. Nothing here is random."""

from collections import defaultdict
from collections.abc import Iterable
from math import sqrt

from debate.records import Record

_Z = 1.959964

Observation = tuple[int, bool]
"""A topic, and whether it was a success."""
_Clusters = list[tuple[float, float]]
"""Successes and size, for each topic."""


class Rate(Record):
    """A share or a difference of shares, its interval, and the number of observations."""

    rate: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0


def share(observations: Iterable[Observation]) -> Rate:
    """Wilson's interval, for the number of independent observations that the clustered ones are worth."""
    every = list(observations)
    return _rounded(*_wilson(_clusters(every)), len(every)) if every else Rate()


def difference(pairs: Iterable[tuple[int, bool, bool]]) -> Rate:
    """The second share less the first, from (topic, first, second). Joins two Wilson intervals, as Newcombe does."""
    every = list(pairs)
    if not every:
        return Rate()
    first = _clusters((topic, success) for topic, success, _ in every)
    second = _clusters((topic, success) for topic, _, success in every)
    (p, p_low, p_high), (q, q_low, q_high) = _wilson(first), _wilson(second)
    xs, ys = _residuals(first), _residuals(second)
    spread = sqrt(sum(x * x for x in xs) * sum(y * y for y in ys))
    correlation = sum(x * y for x, y in zip(xs, ys, strict=True)) / spread if spread > 1e-9 else 0.0
    # A few topics often agree perfectly by chance, which would shrink the interval to a point.
    correlation *= len(xs) / (len(xs) + 4) if correlation > 0 else 1

    def joined(a: float, b: float) -> float:
        return sqrt(max(0.0, a * a + b * b - 2 * correlation * a * b))

    return _rounded(q - p, q - p - joined(q - q_low, p_high - p), q - p + joined(q_high - q, p - p_low), len(every))


def _clusters(observations: Iterable[Observation]) -> _Clusters:
    topics: dict[int, list[bool]] = defaultdict(list)
    for topic, success in observations:
        topics[topic].append(success)
    return [(sum(results), len(results)) for results in topics.values()]


def _mean(clusters: _Clusters) -> float:
    return sum(successes for successes, _ in clusters) / sum(size for _, size in clusters)


def _residuals(clusters: _Clusters) -> list[float]:
    mean = _mean(clusters)
    return [successes - mean * size for successes, size in clusters]


def _wilson(clusters: _Clusters) -> tuple[float, float, float]:
    p, n = _mean(clusters), _effective_size(clusters)
    centre = p + _Z**2 / (2 * n)
    margin = _Z * sqrt(p * (1 - p) / n + _Z**2 / (4 * n * n))
    return p, max(0.0, (centre - margin) / (1 + _Z**2 / n)), min(1.0, (centre + margin) / (1 + _Z**2 / n))


def _effective_size(clusters: _Clusters) -> float:
    from scipy.special import stdtrit

    topics, n = len(clusters), sum(size for _, size in clusters)
    least = n * n / sum(size * size for _, size in clusters)  # if a topic's observations always agreed
    if topics == 1 or _mean(clusters) in (0, 1):
        return least
    # A sample often lacks the rare topic on which every seat fails, and would then seem to be unclustered.
    padded = [*clusters, (0, n / topics), (n / topics, n / topics)]
    p, total = _mean(padded), sum(size for _, size in padded)
    design_effect = sum(residual**2 for residual in _residuals(padded)) / (total * p * (1 - p))
    # That effect is itself estimated from the topics, which Student's t allows for.
    return max(least, n / max(1.0, design_effect) * (_Z / float(stdtrit(topics - 1, 0.975))) ** 2)


def _rounded(rate: float, low: float, high: float, n: int) -> Rate:
    return Rate(rate=round(rate, 6), low=round(low, 6) + 0.0, high=round(high, 6), n=n)
