"""An evaluation as the history holds it."""

from collections.abc import Iterator
from dataclasses import dataclass

from debate.errors import InputError
from debate.evaluation.plan import Case, Evaluation
from debate.events import Called, Changed, Reported
from debate.log import Debate
from debate.store import History


@dataclass(frozen=True)
class Stored:
    id: str
    plan: Evaluation
    history: History

    @classmethod
    def find(cls, id: str, history: History) -> "Stored":
        entry = history.find(id)
        if entry.kind != "evaluation":
            raise InputError(f"{entry.id} is a debate, not an evaluation. `debate list` marks the evaluations.")
        return cls(entry.id, history.plan(entry.id, Evaluation), history)

    def cases(self) -> Iterator[tuple[Case, Debate | None]]:
        """Each case, with its debate if that has begun. They are loaded one at a time."""
        begun = {entry.id for entry in self.history.entries(parent=self.id)}
        for case in self.plan.cases():
            yield case, self.history.debate(case.id(self.id)) if case.id(self.id) in begun else None

    @property
    def report(self) -> str | None:
        paths = [event.path for event in self.history.events(self.id) if isinstance(event, Reported)]
        return paths[-1] if paths else None

    @property
    def last_change(self) -> Changed:
        """Why it stopped."""
        changes = [event for event in self.history.events(self.id) if isinstance(event, Changed)]
        return changes[-1] if changes else Changed(status="running")

    @property
    def written_off_usd(self) -> float:
        """The most that lost workers can have spent. It counts against the budget, and in no figure."""
        events = self.history.events(self.id)
        return sum(event.call.usage.cost_usd or 0 for event in events if isinstance(event, Called))
