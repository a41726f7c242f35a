"""Predict when a debate on a local model will end, from its pace so far."""

import time
from collections.abc import Callable

from debate.core.events import Event, ModelCalled
from debate.core.model_name import ModelName
from debate.core.plan import HUMAN, Plan
from debate.core.state import Debate

_VERDICT_TURNS = 2.7  # the last judgments and the verdict take about as long as this many turns


class TimeLeft:
    """Follows the events of one run. A local model does one thing at a time, so every turn takes about as long."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._drafted: list[float] = []
        self._unspoken = 0
        self._end: float | None = None

    def follow(self, debate: Debate, event: Event) -> None:
        plan = debate.plan
        if not (isinstance(event, ModelCalled) and event.purpose == "speech" and _is_local(plan)):
            return
        if not self._drafted:
            self._unspoken = plan.turn_count - len(debate.speeches)
        # A turn is stored only once it is judged, so drafts are counted too. A repair adds a draft and no turn.
        later = (plan.rounds - 1 - len(debate.speeches) // len(plan.seats)) * len(plan.seats)
        self._unspoken = max(self._unspoken - 1, later)
        if event.call.cached:
            return
        self._drafted.append(now := self._clock())
        if len(self._drafted) > 1:  # the first draft also waits for the weights and the documents
            pace = (now - self._drafted[0]) / (len(self._drafted) - 1)
            self._end = now + pace * (self._unspoken + _VERDICT_TURNS)

    @property
    def seconds(self) -> float | None:
        """None until the pace is known, and once the predicted end has passed."""
        left = self._end - self._clock() if self._end is not None else 0
        return left if left > 0 else None


def _is_local(plan: Plan) -> bool:
    """A person's time cannot be predicted."""
    models = [ModelName(seat.model) for seat in plan.seats]
    is_slow = any(model.kind == "embedded" or model.provider in ("ollama", "llamacpp") for model in models)
    return is_slow and all(model.name != HUMAN for model in models)
