import pytest

from debate.evaluation.report.formatting import format_interval
from debate.evaluation.stats import Rate


@pytest.mark.parametrize(
    ("rate", "low", "high", "shown"),
    [
        (0.992, 0.83, 0.9997, "99.2% (83-100)"),
        (0.9997, 0.9902, 1, "99.9% (99-100)"),
        (0.0002, 0.0001, 0.004, "0.1% (0-0.4)"),
        (0.625, 0.3, 0.996, "63% (30-99.6)"),
    ],
)
def test_a_bound_may_round_to_an_end_and_a_rate_may_not(rate, low, high, shown):
    assert format_interval(Rate(rate=rate, low=low, high=high, n=9)) == shown
