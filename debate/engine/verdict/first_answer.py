"""What the moderators answer without the debate: before it, or in an evaluation's baselines."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

from debate.core.plan import Plan
from debate.core.settings import Profile
from debate.core.state import Debate
from debate.core.verdict import Ballot, FirstAnswered
from debate.engine.client import gather
from debate.engine.context import RunContext
from debate.engine.moderator.base import Moderator
from debate.engine.moderator.transcript import Transcript
from debate.engine.verdict.pooling import Answer, verdict_of
from debate.errors import DebateError, ModelError

_VERDICT_CALLS = 3  # the first answer and two ballots


async def answer_first(debate: Debate, ctx: RunContext) -> None:
    """Emit the first answers that the log lacks. One that fails is asked again with the verdict, which reports it."""

    async def answer(model: str) -> None:
        with suppress(DebateError):
            await ctx.with_documents(model, lambda name: first_ballots(ctx.moderator(name), debate), debate)

    await gather([partial(answer, model) for model in lacking_first_answer(debate)])


def lacking_first_answer(debate: Debate) -> list[str]:
    plan = debate.plan
    is_due = len(plan.camps) > 1 and debate.needs_verdict
    return [model for model in plan.moderators if is_due and debate.first_ballots(model) is None]


async def first_ballots(moderator: Moderator, debate: Debate) -> Sequence[Ballot]:
    """From the log or, if it has none, from the model."""
    if (known := debate.first_ballots(moderator.model)) is not None:
        return known
    ballots = tuple(await moderator.answer_alone(question_of(debate), 0))
    moderator.client.emit(FirstAnswered(moderator=moderator.model, extensions=len(debate.extensions), ballots=ballots))
    return ballots


def question_of(debate: Debate) -> Transcript:
    """The debate with nothing said or looked up."""
    assert debate.motion
    return Transcript(debate.plan, debate.motion, ())


def vote_size(plan: Plan, moderator: Profile) -> int:
    """How many independent answers cost about as much as the debate. A lean ballot is one token, and does not count."""
    return plan.rounds * len(plan.seats) + (0 if moderator.lean else _VERDICT_CALLS)


async def answer_without_debate(debate: Debate, ctx: RunContext, *, samples: int = 0) -> None:
    """Emit a verdict from one answer of each moderator or, with `samples`, from that many independent ones."""
    question, plan = question_of(debate), debate.plan

    async def answer(moderator: Moderator) -> Answer:
        if not samples:  # it has a number of its own, or a debate would take its first answer from the cache for free
            ballots = await moderator.answer_alone(question, 1)
            return Answer(ballots, moderator.pool(question, first=ballots), {})
        jobs: list[Callable[[], Awaitable[Ballot]]] = [
            partial(moderator.sample_answer, question, number) for number in range(2, 2 + samples)
        ]
        ballots = await gather(jobs)
        return Answer(ballots, moderator.pool(question, sampled=ballots), {})

    answers = dict(await gather([partial(ctx.as_moderator, model, answer, debate) for model in plan.moderators]))
    if (verdict := verdict_of(answers, question, ctx)).withheld:
        raise ModelError(f"The answers of {', '.join(answers)} could not be read.", model=plan.moderators[0])
    ctx.client.emit(verdict)
