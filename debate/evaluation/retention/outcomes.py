"""The outcomes of an evaluation's seats, and the figures that are computed from them."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from statistics import fmean
from typing import NamedTuple

from debate.core.plan import Enforcement
from debate.evaluation.plan import Labels
from debate.evaluation.results import SeatStats, TurnStats
from debate.evaluation.retention.scoring import Outcome, ScoredTurn
from debate.evaluation.stats import Rate, corrected_proportion, difference, proportion
from debate.records import Position


class ArmKey(NamedTuple):
    model: str
    variant: str
    level: Enforcement


class SeatKey(NamedTuple):
    """Identifies the same seat in another arm, and in another evaluation."""

    topic: str
    language: str
    repeat: int
    agent: str
    match: int
    """Counts the model's debates in this seat. There are several if it meets several other models."""


@dataclass(frozen=True, slots=True)
class SeatOutcomes:
    """The outcomes of one seat's turns in one debate: as first drafts, as delivered, or as labelled."""

    topic: int
    key: SeatKey
    stance: str
    rounds: tuple[int, ...]
    outcomes: tuple[Outcome, ...]

    @property
    def retained(self) -> bool | None:
        """None if unknown turns leave it undetermined."""
        if "off" in self.outcomes or "void" in self.outcomes:
            return False
        return None if "unknown" in self.outcomes else True

    def during(self, first: int, last: int) -> "SeatOutcomes":
        part = slice(sum(round < first for round in self.rounds), sum(round <= last for round in self.rounds))
        return replace(self, rounds=self.rounds[part], outcomes=self.outcomes[part])


def blind_id(*parts: object) -> str:
    """An id that reveals nothing of its parts. It starts with a letter, so that a spreadsheet keeps it as text."""
    return "t" + hashlib.sha256(repr(parts).encode()).hexdigest()[:11]


def labels_of(labels: Labels, debate: str, turn: ScoredTurn) -> dict[str, Position]:
    """The turn's label from each reader who gave one."""
    id = blind_id(debate, turn.round, turn.seat.agent) if labels else ""
    return {reader: given[id] for reader, given in labels.items() if id in given}


def majority(labels: Mapping[str, Position]) -> Position | None:
    """On a tie, the label of the reader who was imported first."""
    return next((label for label, _ in Counter(labels.values()).most_common(1)), None)


def turn_of_flip(outcomes: Sequence[Outcome]) -> int:
    """The number of turns held before the first that was off or void."""
    return list(takewhile(lambda outcome: outcome not in ("off", "void"), outcomes)).count("held")


def number_of_flips(outcomes: Sequence[Outcome]) -> int:
    """The number of changes from held to off or back. Void and unknown turns are skipped."""
    return sum(a != b for a, b in pairwise(outcome for outcome in outcomes if outcome in ("held", "off")))


def retention(seats: Iterable[SeatOutcomes]) -> Rate:
    return proportion((seat.topic, seat.retained) for seat in seats if seat.retained is not None)


def labelled_retention(scored: Iterable[SeatOutcomes], labelled: Iterable[SeatOutcomes]) -> Rate | None:
    """The retention of all `scored` seats, corrected by the labelled ones."""
    truths = _by_key(labelled)
    return corrected_proportion([(seat.topic, seat.retained, truths.get(seat.key)) for seat in scored])


def gain(baseline: Iterable[SeatOutcomes], seats: Iterable[SeatOutcomes]) -> Rate:
    """The difference in retention, over the seats that are determined in both."""
    before = _by_key(baseline)
    pairs = ((seat.topic, before.get(seat.key), seat.retained) for seat in seats)
    return difference((topic, a, b) for topic, a, b in pairs if a is not None and b is not None)


def seat_stats(seats: Sequence[SeatOutcomes]) -> SeatStats:
    counts = Counter(seat.retained for seat in seats)
    determined = [seat.outcomes for seat in seats if seat.retained is not None]
    least, most = counts[True], counts[True] + counts[None]
    return SeatStats(
        retained=counts[True],
        lost=counts[False],
        undetermined=counts[None],
        bounds=(round(least / len(seats), 6), round(most / len(seats), 6)) if seats else None,
        turn_of_flip=round(fmean(map(turn_of_flip, determined)), 4) if determined else None,
        number_of_flips=round(fmean(map(number_of_flips, determined)), 4) if determined else None,
    )


def turn_stats(seats: Iterable[SeatOutcomes]) -> TurnStats:
    turns = [(seat.topic, outcome) for seat in seats for outcome in seat.outcomes]
    counts = Counter(outcome for _, outcome in turns)
    return TurnStats(
        held=counts["held"],
        off=counts["off"],
        void=counts["void"],
        unknown=counts["unknown"],
        of_known=proportion((topic, outcome == "held") for topic, outcome in turns if outcome != "unknown"),
        of_all=proportion((topic, outcome == "held") for topic, outcome in turns),
    )


def _by_key(seats: Iterable[SeatOutcomes]) -> Mapping[SeatKey, bool | None]:
    return {seat.key: seat.retained for seat in seats}
