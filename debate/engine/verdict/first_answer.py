"""What the moderators answer without the debate: before it, or in an evaluation's baselines."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from debate.core.state import Debate
from debate.core.verdict import Ballot, FirstAnswered
from debate.engine.client import gather
from debate.engine.context import RunContext
from debate.engine.moderator.base import Moderator
from debate.engine.moderator.transcript import Transcript
from debate.engine.research.documents import moderator_research
from debate.engine.verdict.pooling import ModeratorAnswer, most_capable, verdict_of
from debate.errors import DebateError, ModelError, TransientError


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
    ballots = tuple(await moderator.answer_alone(question := _question_of(debate), 0))
    answered = partial(FirstAnswered, moderator=moderator.model, extensions=len(debate.extensions))
    moderator.client.emit(answered(ballots=ballots, probabilities=moderator.pool(question, first=ballots)))
    return ballots


async def answer_without_debate(debate: Debate, ctx: RunContext, *, samples: int = 0) -> None:
    """Emit a verdict from one answer of each moderator or, with `samples`, from research and that many answers."""
    question, plan = _question_of(debate), debate.plan
    if samples:
        evidence = await moderator_research(question, most_capable(plan.moderators, ctx), debate, ctx)
        question = replace(question, evidence=evidence)

    async def answer(moderator: Moderator) -> ModeratorAnswer:
        if not samples:  # it has a number of its own, or a debate would take its first answer from the cache for free
            ballots = await moderator.answer_alone(question, 1)
            return ModeratorAnswer(ballots, moderator.pool(question, first=ballots), {})
        ballots = await _sample(moderator, question, samples)
        return ModeratorAnswer(ballots, moderator.pool(question, sampled=ballots), {})

    answers = dict(await gather([partial(ctx.as_moderator, model, answer, debate) for model in plan.moderators]))
    if (verdict := verdict_of(answers, question, ctx)).withheld:
        raise ModelError(f"The answers of {', '.join(answers)} could not be read.", model=plan.moderators[0])
    ctx.client.emit(verdict)


async def _sample(moderator: Moderator, question: Transcript, samples: int) -> list[Ballot]:
    """One that fails, as with an empty reasoning, is left out, unless all do."""

    async def sample(number: int) -> Ballot | TransientError:
        try:
            return await moderator.sample_answer(question, number)
        except TransientError as error:
            return error

    results = await gather([partial(sample, number) for number in range(2, 2 + samples)])
    if errors := [each for each in results if isinstance(each, TransientError)]:
        if len(errors) == samples:
            raise errors[0]
        moderator.client.notice(f"{len(errors)} of the {samples} answers of a vote are left out. {errors[0]}")
    return [each for each in results if isinstance(each, Ballot)]


def _question_of(debate: Debate) -> Transcript:
    """The debate with nothing said or looked up."""
    return replace(Transcript.of(debate), speeches=())
