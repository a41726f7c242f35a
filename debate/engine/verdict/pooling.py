"""Combine the moderators' answers into a verdict."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from debate.core.verdict import Ballot, FirstAnswer, Probabilities, Verdict, most_probable, pooled
from debate.engine.context import RunContext
from debate.engine.moderator.transcript import Transcript

_CLOSE = 0.06  # a lead below this is undecided: with two camps, 47% to 53%


class ModeratorAnswer(NamedTuple):
    """One moderator's."""

    ballots: Sequence[Ballot]
    probabilities: Probabilities
    first: Probabilities


def verdict_of(answers: Mapping[str, ModeratorAnswer], transcript: Transcript, ctx: RunContext) -> Verdict:
    """`answers` are by moderator."""
    plan, panel = transcript.plan, [ctx.moderator(model) for model in answers]
    has_sides = len(plan.camps) > 1
    ballots = tuple(ballot for each in answers.values() for ballot in each.ballots)
    probabilities = pooled((each.probabilities for each in answers.values()), plan.camps)
    before = pooled((each.first for each in answers.values()), plan.camps)
    is_readable = any(ballot.recommendation for ballot in ballots) if plan.is_panel else bool(probabilities)
    return Verdict(
        moderators=tuple(answers),
        winner=winner_of(probabilities),
        withheld=None if is_readable else "unreadable" if ballots else "one-sided",
        probabilities=probabilities,
        first_answer=FirstAnswer(winner=winner, probabilities=before) if (winner := winner_of(before)) else None,
        calibrated=has_sides and all(member.is_calibrated(transcript) for member in panel),
        ballots=ballots,
        votes={model: winner_of(each.probabilities) for model, each in answers.items() if has_sides},
        lean=tuple(member.model for member in panel if member.profile.lean),
        abridged=any(member.reads_extracts(transcript) for member in panel),
    )


def most_capable(moderators: Sequence[str], ctx: RunContext) -> str:
    """The first that is not lean, or else the first."""
    return min(moderators, key=lambda model: ctx.profile(model).lean)


def winner_of(probabilities: Probabilities) -> str | None:
    """The most probable camp, `undecided` if it is close, or None if there are no probabilities."""
    if not probabilities:
        return None
    first, second = sorted(probabilities.values(), reverse=True)[:2]
    return most_probable(probabilities) if round(first - second, 4) >= _CLOSE else "undecided"
