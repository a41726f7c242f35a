import random

import pytest

from debate.evaluation.stats import Rate, difference, proportion, student_t, wilson_interval

TRIALS = 300


def test_nothing_observed():
    assert proportion([]) == difference([]) == Rate(rate=None, low=None, high=None, n=0)


def test_unanimous_topics_count_once_each():
    rate = proportion((topic, True) for topic in range(20) for _ in range(10))
    assert (rate.rate, rate.high, rate.n) == (1, 1, 200)
    assert rate.low == pytest.approx(20 / (20 + 1.96**2), abs=1e-4)


@pytest.mark.parametrize("outcomes", [[True] * 6, [False] * 6, [True, False] * 3, [True]])
def test_no_interval_is_a_point(outcomes):
    gain = difference((topic, outcome, outcome) for topic, outcome in enumerate(outcomes))
    rate = proportion(enumerate(outcomes))
    assert gain.low < -0.1 < 0.1 < gain.high
    assert rate.high - rate.low > 0.3


@pytest.mark.parametrize(("topics", "seats"), [(8, 2), (20, 2), (20, 10)])
@pytest.mark.parametrize(("before", "after"), [(0.5, 0.5), (0.3, 0.9), (0.9, 0.97)])
def test_coverage_when_topics_differ(topics, seats, before, after):
    chance, covered, gains, widths = random.Random(1), 0, 0, 0.0
    for _ in range(TRIALS):
        pairs = []
        for topic in range(topics):
            hardness = chance.random()  # most seats share their topic's luck, at both levels
            for _ in range(seats):
                first, second = (hardness if chance.random() < 0.7 else chance.random() for _ in range(2))
                pairs.append((topic, first < before, second < after))
        rate, gain = proportion((topic, second) for topic, _, second in pairs), difference(pairs)
        covered += rate.low <= after <= rate.high
        gains += gain.low <= after - before <= gain.high
        widths += rate.high - rate.low
    assert min(covered, gains) / TRIALS >= 0.92
    assert widths / TRIALS < 2 / topics**0.5


@pytest.mark.parametrize(
    ("degrees", "value"), [(1, 12.7062047362), (2, 4.3026527297), (9, 2.2621571628), (30, 2.0422724563)]
)
def test_student_t(degrees, value):
    assert student_t(degrees) == pytest.approx(value, abs=1e-9)


def test_wilson_interval():
    assert wilson_interval(1, 1) == (0.20654931437723745, 1)
    assert wilson_interval(0, 10)[0] == 0
    assert wilson_interval(0.5, 100) == pytest.approx((0.403832, 0.596168), abs=1e-6)
