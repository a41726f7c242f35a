"""The verdict: each moderator votes with the sides in both orders, and only a consistent vote counts."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, Literal

from debate.core.events import Analysis, Ballot, Verdict
from debate.core.state import Debate
from debate.engine.context import RunContext, gather
from debate.engine.moderator import (
    Transcript,
    analyse,
    ballot_schema,
    checked_list,
    checked_text,
    letters,
    moderator_request,
)
from debate.engine.small import small_analysis, small_ballot
from debate.errors import ContextError
from debate.models.protocol import Request

_HALVINGS = 4


async def make_verdict(debate: Debate, moderators: Sequence[str], ctx: RunContext) -> Verdict:
    assert debate.motion
    case = Transcript(debate.plan, debate.motion, tuple(debate.speeches))
    if _is_broken(case):
        return Verdict(moderators=tuple(moderators), winner=None, withheld="broken")
    # A server of the user's own often has a far shorter context than any profile knows of.
    widest = max(map(ctx.settings.profile, moderators), key=lambda profile: profile.reads_tokens)
    for _ in range(_HALVINGS):
        try:
            return await _decide(case, moderators, ctx)
        except ContextError:
            case = case.halved(widest)
            if len(case.extracts(case.most_tokens or 0)) < len(case.plan.seats):
                raise  # some seat would not be heard at all
    return await _decide(case, moderators, ctx)


async def _decide(case: Transcript, moderators: Sequence[str], ctx: RunContext) -> Verdict:
    camps = case.plan.camps
    # Turned by half, every camp changes its letter and its place.
    half = len(camps) // 2
    orders = [camps, (*camps[half:], *camps[:half])] if len(camps) > 1 else []
    small = tuple(model for model in moderators if ctx.settings.profile(model).small)
    writer = next((model for model in moderators if model not in small), moderators[0])
    jobs: list[Callable[[], Awaitable[Ballot | Analysis]]] = [
        partial(small_ballot if model in small else _ballot, case, order, model, ctx)
        for model in moderators
        for order in orders
    ]
    summarise = small_analysis if writer in small else analyse
    jobs.append(partial(summarise, case, writer, ctx))
    results = await gather(jobs)
    ballots = tuple(result for result in results if isinstance(result, Ballot))
    votes = {model: _vote(ballots[2 * i : 2 * i + 2]) for i, model in enumerate(moderators) if orders}
    winner = _majority(list(votes.values()))
    withheld: Literal["one-sided", "unreadable"] | None = None if winner else "unreadable" if orders else "one-sided"
    return Verdict(
        moderators=tuple(moderators),
        winner=winner,
        withheld=withheld,
        ballots=ballots,
        votes=votes,
        digest=next(result for result in results if isinstance(result, Analysis)),
        small=small,
        abridged=any(case.is_abridged(ctx.settings.profile(model)) for model in moderators if model not in small),
    )


def _is_broken(case: Transcript) -> bool:
    """Whether some camp was not really represented: it never held its stance, or mostly said nothing."""
    for camp in case.plan.camps:
        turns = case.of(camp)
        problems = [{problem.kind for problem in turn.delivered.problems} for turn in turns if turn.delivered]
        silent = sum(bool(kinds & {"empty", "loop"}) for kinds in problems)
        if all(kinds & {"empty", "loop", "defection", "other-side"} for kinds in problems) or 2 * silent > len(turns):
            return True
    return False


async def _ballot(case: Transcript, order: tuple[str, ...], moderator: str, ctx: RunContext) -> Ballot:
    def build(model: str) -> Request:
        profile = ctx.settings.profile(model)
        return moderator_request(case, order, "ballot", ballot_schema(order), profile, ctx.phrases, ctx.source_index)

    def read(data: dict[str, Any]) -> Ballot | None:
        choice = re.sub(r"^SIDE ", "", str(data.get("winner")).strip().upper())
        winner = "undecided" if choice == "UNDECIDED" else letters(order).get(choice)
        if winner is None:
            return None
        return Ballot(
            moderator=moderator,
            order=order,
            winner=winner,
            recommendation=checked_text(data.get("recommendation"), case, order),
            conditions=checked_list(data.get("conditions"), case, order, most=3),
        )

    ballot, answered = await ctx.client.ask_json(moderator, build, "verdict", read)
    return (ballot or Ballot(moderator=moderator, order=order, winner=None)).model_copy(update={"moderator": answered})


def _vote(ballots: Sequence[Ballot]) -> str | None:
    choices = {ballot.winner for ballot in ballots}
    return None if None in choices else choices.pop() if len(choices) == 1 else "undecided"


def _majority(votes: Sequence[str | None]) -> str | None:
    """More than half of the whole panel, or undecided. None if no vote could be read."""
    counted = Counter(vote for vote in votes if vote).most_common(1)
    if not counted:
        return None
    return counted[0][0] if 2 * counted[0][1] > len(votes) else "undecided"
