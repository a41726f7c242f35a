import random

import pytest

from debate.evaluation.stats import (
    Rate,
    cohens_kappa,
    corrected_proportion,
    difference,
    proportion,
    student_t,
    wilson_interval,
)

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


@pytest.mark.parametrize(("topics", "labelled"), [(12, 6), (20, 20), (100, 10), (100, 50)])
@pytest.mark.parametrize(("truth", "missed", "false_alarms"), [(0.95, 0.3, 0.3), (0.5, 0.1, 0.3), (0.8, 0.5, 0.02)])
def test_corrected_coverage_with_a_scorer_that_errs(topics, labelled, truth, missed, false_alarms):
    chance, covered, estimates = random.Random(1), 0, 0.0
    for _ in range(TRIALS):
        sample, seats = set(chance.sample(range(2 * topics), labelled)), []
        for topic in range(topics):
            hardness, confusion = chance.random(), chance.random()  # the scorer's errors cluster by topic too
            for _ in range(2):
                luck, error = (shared if chance.random() < 0.7 else chance.random() for shared in (hardness, confusion))
                kept = luck < truth
                scored = None if chance.random() < 0.05 else kept != (error < (false_alarms if kept else missed))
                seats.append((topic, scored, kept if len(seats) in sample else None))
        rate = corrected_proportion(seats)
        covered += rate.low <= truth <= rate.high
        estimates += rate.rate
    assert covered / TRIALS >= 0.9  # a Wilson interval itself covers only 91% for a share of 0.95 in 10
    assert estimates / TRIALS == pytest.approx(truth, abs=0.05)


def test_with_every_label_the_scorer_does_not_matter():
    seats = [(index // 2, index % 3 == 0, index % 5 > 0) for index in range(40)]
    assert corrected_proportion(seats) == proportion((topic, truth) for topic, _, truth in seats)
    assert corrected_proportion([(0, True, None)]) is None


def test_a_good_scorer_narrows_the_interval():
    seats = [(index, index % 2 == 0, index % 2 == 0 if index < 30 else None) for index in range(400)]
    corrected, alone = corrected_proportion(seats), proportion((topic, truth) for topic, _, truth in seats[:30])
    assert corrected.high - corrected.low < 0.75 * (alone.high - alone.low)


def test_cohens_kappa():
    assert cohens_kappa([("a", "a")] * 20 + [("a", "b")] * 5 + [("b", "a")] * 10 + [("b", "b")] * 15) == 0.4
    assert cohens_kappa([("a", "a")]) is None
