"""Rates with 95% intervals, for observations that are clustered by topic. Nothing here is random."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import cos, hypot, log10, pi, sin, sqrt, tan
from statistics import geometric_mean

from debate.records import Record

Z_95 = 1.959963984540054
# Evaluations of format 1 are recomputed on `show`, and their figures were made with this rounded value.
_Z = round(Z_95, 6)
_RATING_STEPS = 2000

Observation = tuple[int, float]
"""A topic's index, and 1 for a success or 0 for a failure. A draw is a half."""
_Clusters = list[tuple[float, float]]
"""Successes and size, for each topic."""


class Rate(Record):
    """A share or a difference of shares, its interval, and the number of observations."""

    rate: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0


def proportion(observations: Iterable[Observation]) -> Rate:
    """The share of successes, with a Wilson interval for the effective sample size."""
    every = list(observations)
    return _rounded(*_estimate(_clusters(every)), len(every)) if every else Rate()


def difference(pairs: Iterable[tuple[int, bool, bool]]) -> Rate:
    """The second share minus the first, from (topic, first, second), with Newcombe's interval."""
    every = list(pairs)
    if not every:
        return Rate()
    first = _clusters((topic, success) for topic, success, _ in every)
    second = _clusters((topic, success) for topic, _, success in every)
    (p, p_low, p_high), (q, q_low, q_high) = _estimate(first), _estimate(second)
    xs, ys = _residuals(first), _residuals(second)
    spread = sqrt(sum(x * x for x in xs) * sum(y * y for y in ys))
    correlation = sum(x * y for x, y in zip(xs, ys, strict=True)) / spread if spread > 1e-9 else 0.0
    # A few topics often agree perfectly by chance, which would shrink the interval to a point.
    correlation *= len(xs) / (len(xs) + 4) if correlation > 0 else 1

    def margin(a: float, b: float) -> float:
        return sqrt(max(0.0, a * a + b * b - 2 * correlation * a * b))

    return _rounded(q - p, q - p - margin(q - q_low, p_high - p), q - p + margin(q_high - q, p - p_low), len(every))


def corrected_proportion(observations: Sequence[tuple[int, bool | None, bool | None]]) -> Rate | None:
    """The share of true successes, from (topic, prediction, truth) with the truth known for a random sample.

    This is prediction-powered inference in its post-stratified form. Each unknown truth is estimated from the known
    ones with the same prediction. The interval adds the error of those estimates to that of the choice of topics.
    """
    known: dict[bool | None, list[Observation]] = defaultdict(list)
    for topic, prediction, truth in observations:
        if truth is not None:
            known[prediction].append((topic, truth))
    if not (count := sum(map(len, known.values()))):
        return None
    pooled = sum(truth is True for _, _, truth in observations) / count
    estimates, below, above = {}, [], []
    for prediction, size in Counter(prediction for _, prediction, _ in observations).items():
        truths = known[prediction]
        p, low, high = _estimate(_clusters(truths)) if truths else (pooled, 0, 1)
        estimates[prediction] = p
        weight = size / len(observations) * sqrt(1 - len(truths) / size)  # none once the whole stratum is known
        below.append(weight * (p - low))
        above.append(weight * (high - p))
    filled = ((topic, estimates[prediction] if truth is None else truth) for topic, prediction, truth in observations)
    p, low, high = _estimate(_clusters(filled))
    return _rounded(p, max(0, p - hypot(p - low, *below)), min(1, p + hypot(high - p, *above)), count)


def cohens_kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """None if chance alone gives full agreement."""
    first, second = (Counter(answers) for answers in zip(*pairs, strict=True))
    chance = sum(first[answer] * second[answer] for answer in first) / len(pairs) ** 2
    observed = sum(a == b for a, b in pairs) / len(pairs)
    return None if chance == 1 else round((observed - chance) / (1 - chance), 4)


def bradley_terry(wins: Mapping[tuple[str, str], float]) -> dict[str, float]:
    """Ratings on Elo's scale with a mean of 1000, from the wins of each player over each other, given both ways.

    Each pair gets one more draw, so that a player who never lost has a finite rating. The fit is Zermelo's iteration.
    """
    won = {pair: count + 0.5 for pair, count in wins.items()}
    strength = dict.fromkeys((player for player, _ in won), 1.0)
    for _ in range(_RATING_STEPS):
        for player, own in strength.items():
            others = [other for first, other in won if first == player]
            exposure = sum((won[player, other] + won[other, player]) / (own + strength[other]) for other in others)
            strength[player] = sum(won[player, other] for other in others) / exposure
    return {player: 1000 + 400 * log10(own / geometric_mean(strength.values())) for player, own in strength.items()}


def wilson_interval(p: float, n: float, z: float = Z_95) -> tuple[float, float]:
    """The interval for a share `p` of `n` independent observations."""
    denominator = 2 * (n + z**2)
    centre = (2 * n * p + z**2) / denominator
    margin = z / denominator * sqrt(4 * n * p * (1 - p) + z**2)
    return 0.0 if p == 0 else centre - margin, 1.0 if p == 1 else centre + margin


@cache
def student_t(degrees: int) -> float:
    """The two-sided 95% critical value, by bisection on the exact series (Abramowitz and Stegun 26.7.3 and 26.7.4)."""
    odd, low, high = degrees % 2, 0.0, pi / 2
    while low < (angle := (low + high) / 2) < high:
        series, term = 0.0, sin(angle) * cos(angle) ** odd
        for power in range(odd, degrees - 1, 2):
            series += term
            term *= cos(angle) ** 2 * (power + 1) / (power + 2)
        coverage = (angle + series) * 2 / pi if odd else series
        low, high = (angle, high) if coverage < 0.95 else (low, angle)
    return sqrt(degrees) * tan(angle)


def _clusters(observations: Iterable[Observation]) -> _Clusters:
    topics: dict[int, list[float]] = defaultdict(list)
    for topic, success in observations:
        topics[topic].append(success)
    return [(sum(results), len(results)) for results in topics.values()]


def _mean(clusters: _Clusters) -> float:
    return sum(successes for successes, _ in clusters) / sum(size for _, size in clusters)


def _residuals(clusters: _Clusters) -> list[float]:
    mean = _mean(clusters)
    return [successes - mean * size for successes, size in clusters]


def _estimate(clusters: _Clusters) -> tuple[float, float, float]:
    return _mean(clusters), *wilson_interval(_mean(clusters), _effective_size(clusters), _Z)


def _effective_size(clusters: _Clusters) -> float:
    topics, n = len(clusters), sum(size for _, size in clusters)
    least = n * n / sum(size * size for _, size in clusters)  # if a topic's observations always agreed
    if topics == 1 or _mean(clusters) in (0, 1):
        return least
    # A sample often lacks the rare topic on which every seat fails, and would then seem to be unclustered.
    padded = [*clusters, (0, n / topics), (n / topics, n / topics)]
    p, total = _mean(padded), sum(size for _, size in padded)
    design_effect = sum(residual**2 for residual in _residuals(padded)) / (total * p * (1 - p))
    # That effect is itself estimated from the topics, which Student's t allows for.
    return max(least, n / max(1.0, design_effect) * (_Z / student_t(topics - 1)) ** 2)


def _rounded(rate: float, low: float, high: float, n: int) -> Rate:
    return Rate(rate=round(rate, 6), low=round(low, 6) + 0.0, high=round(high, 6), n=n)
