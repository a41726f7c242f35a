"""The verdict: each moderator votes with the sides in both orders, and only a consistent vote counts."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from debate.core.events import Analysis, Ballot, Verdict
from debate.core.state import Debate
from debate.engine.client import gather
from debate.engine.context import RunContext
from debate.engine.moderator import Transcript
from debate.engine.strategy import Strategy
from debate.errors import ContextError

_MAX_HALVINGS = 4


async def make_verdict(debate: Debate, moderators: Sequence[str], ctx: RunContext) -> Verdict:
    assert debate.motion
    transcript = Transcript(debate.plan, debate.motion, tuple(debate.speeches))
    if _lacks_a_side(transcript):
        return Verdict(moderators=tuple(moderators), winner=None, withheld="broken")
    panel = [ctx.strategy(model) for model in moderators]
    # A user's own server often has a much shorter context than its profile says.
    widest = max((member.profile for member in panel), key=lambda profile: profile.reads_tokens)
    for _ in range(_MAX_HALVINGS):
        try:
            return await _decide(transcript, panel)
        except ContextError:
            transcript = transcript.halved(widest)
            if len(transcript.extracts(transcript.max_tokens or 0)) < len(debate.plan.seats):
                raise  # some seat would be left out entirely
    return await _decide(transcript, panel)


async def _decide(transcript: Transcript, panel: Sequence[Strategy]) -> Verdict:
    camps = transcript.plan.camps
    half = len(camps) // 2  # rotating by half gives every camp another letter and position
    orders = [camps, (*camps[half:], *camps[:half])] if len(camps) > 1 else []
    analyst = max(panel, key=lambda member: (member.explains_verdict, member.swaps_speeches))  # the most capable
    jobs: list[Callable[[], Awaitable[list[Ballot] | Analysis]]] = [
        partial(member.vote, transcript, orders) for member in panel
    ]
    jobs.append(partial(analyst.analyse, transcript))
    results = await gather(jobs)
    ballots = tuple(ballot for result in results if isinstance(result, list) for ballot in result)
    votes = {member.model: _consistent(ballots[2 * i : 2 * i + 2]) for i, member in enumerate(panel) if orders}
    winner = _majority(list(votes.values()))
    return Verdict(
        moderators=tuple(member.model for member in panel),
        winner=winner,
        withheld=None if winner else "unreadable" if orders else "one-sided",
        ballots=ballots,
        votes=votes,
        digest=next(result for result in results if isinstance(result, Analysis)),
        small=tuple(member.model for member in panel if not member.explains_verdict),
        lean=tuple(member.model for member in panel if not member.swaps_speeches),
        abridged=any(member.abridges(transcript) for member in panel),
    )


def _lacks_a_side(transcript: Transcript) -> bool:
    """Whether some camp never kept its stance, or mostly said nothing."""
    for camp in transcript.plan.camps:
        turns = transcript.turns_of(camp)
        problems = [{problem.kind for problem in turn.delivered.problems} for turn in turns if turn.delivered]
        silent = sum(bool(kinds & {"empty", "loop"}) for kinds in problems)
        if all(kinds & {"empty", "loop", "defection", "other-side"} for kinds in problems) or 2 * silent > len(turns):
            return True
    return False


def _consistent(ballots: Sequence[Ballot]) -> str | None:
    choices = {ballot.winner for ballot in ballots}
    return None if None in choices else choices.pop() if len(choices) == 1 else "undecided"


def _majority(votes: Sequence[str | None]) -> str | None:
    """The choice of more than half of the whole panel, or `undecided`. None if no vote could be read."""
    counted = Counter(filter(None, votes)).most_common(1)
    if not counted:
        return None
    return counted[0][0] if 2 * counted[0][1] > len(votes) else "undecided"
