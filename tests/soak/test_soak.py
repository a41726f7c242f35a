"""A small soak test. A locked history and a newer one are tested in tests/core/test_history.py."""

import sys

import pytest

from tests.soak import trials

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def test_a_fifth_of_the_calls_fail(tmp_path):
    counts = trials.storm(tmp_path, debates=12, seed=1)

    assert counts["debates"] == 12
    assert counts["kinds of fault"] > 15


def test_questions_and_extensions_until_the_budget_ends(tmp_path):
    assert trials.follow_ups(tmp_path, debates=2, seed=1)["steps done"] > 0


@posix
def test_killed_at_random_moments(tmp_path):
    assert trials.kills(tmp_path, times=3, seed=1)["debates"] >= 1


@posix
def test_a_full_disk(tmp_path):
    assert "with its 0 turns" not in trials.full_disk(tmp_path, room=250_000)


def test_a_corrupt_cache(tmp_path):
    assert trials.corrupt_cache(tmp_path, seed=1)
