from types import SimpleNamespace

import pytest

from debate.core.events import ModelCalled
from debate.engine.planning.time_left import TimeLeft


class Run:
    def __init__(self, *models):
        seats = [SimpleNamespace(model=model) for model in models]
        plan = SimpleNamespace(rounds=3, seats=seats, turn_count=3 * len(seats))
        self.debate = SimpleNamespace(plan=plan, speeches=[])
        self.now = 0
        self.left = TimeLeft(lambda: self.now)

    def draft(self, seconds, *, cached=False, kept=True):
        self.now += seconds
        self.left.follow(
            self.debate, ModelCalled.model_construct(purpose="speech", call=SimpleNamespace(cached=cached))
        )
        self.debate.speeches += [None] * kept
        return self.left.seconds


def test_it_counts_down_at_the_pace_after_the_first_draft():
    run = Run("local:a/b", "ollama:c")
    assert [run.draft(100), run.draft(10), run.draft(10)] == [None, pytest.approx(67), pytest.approx(57)]
    run.now += 7
    assert run.left.seconds == pytest.approx(50)
    run.now += 51
    assert run.left.seconds is None


def test_a_repair_is_not_taken_for_progress():
    run = Run("local:a/b", "local:a/b")
    run.draft(10)
    assert run.draft(10, kept=False) == run.draft(10) == pytest.approx(67)


def test_cached_drafts_say_nothing_of_the_pace():
    run = Run("local:a/b", "local:a/b")
    assert [run.draft(0, cached=True), run.draft(0, cached=True), run.draft(10)] == [None] * 3
    assert run.draft(10) == pytest.approx(47)


@pytest.mark.parametrize("models", [("openai:a", "openai:a"), ("human", "local:a/b")])
def test_hosted_models_and_people_get_no_prediction(models):
    run = Run(*models)
    assert [run.draft(10), run.draft(10)] == [None, None]
