"""The verdict: the claims are checked, each moderator answers the question, and their answers are pooled."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from debate.core.events import Turn
from debate.core.result import claims_of
from debate.core.state import Debate
from debate.core.verdict import MODERATOR, Analysed, Analysis, Ballot, Claim, Verdict
from debate.engine.client import gather
from debate.engine.context import RunContext
from debate.engine.moderator.base import Moderator
from debate.engine.moderator.transcript import Transcript
from debate.engine.research.documents import moderator_research
from debate.engine.verdict.claim_check import check_speeches
from debate.engine.verdict.first_answer import first_ballots
from debate.engine.verdict.pooling import ModeratorAnswer, most_capable, verdict_of
from debate.engine.verdict.reasons import give_reasons
from debate.errors import BudgetError, Coded, ContextError, DebateError, ModelError

T = TypeVar("T")

_MAX_HALVINGS = 4
_SILENT = {"empty", "loop"}
_NOT_ARGUED = {*_SILENT, "defection", "other-side", "no-side", "repeats-self", "repeats-other", "no-answer"}


@dataclass(frozen=True)
class _Outcome:
    verdict: Verdict
    claims: Sequence[Claim] = ()
    """The moderator's own."""
    analysis_error: DebateError | None = None


async def conclude(
    debate: Debate, moderators: Sequence[str], ctx: RunContext, *, explaining: bool = True
) -> DebateError | None:
    """Check the claims, and then emit the verdict. Returns the quota or budget that stopped its analysis, if any.

    Without `explaining`, the answer is the same, but nothing is written that is only for the report.
    """
    lead, transcript = most_capable(moderators, ctx), Transcript.of(debate)
    is_broken = _lacks_a_side(transcript)
    evidence = () if is_broken else await moderator_research(transcript, lead, debate, ctx)
    checked = await check_speeches(debate, lead, ctx)
    transcript = replace(transcript, claims=checked.claims, evidence=evidence)
    if is_broken:
        outcome = _Outcome(Verdict(moderators=tuple(moderators), winner=None, withheld="broken"))
    else:
        decide = partial(_decide_and_explain if explaining else _decide, moderators, debate, ctx)
        outcome = await _fitting(decide, transcript, moderators, ctx)
    if outcome.verdict.withheld == "unreadable":
        raise ModelError(
            f"There is no verdict: the answers of {', '.join(outcome.verdict.moderators)} could not be read as a "
            f"choice. Ask again, or ask another model: debate rejudge {debate.id} --moderator MODEL",
            model=outcome.verdict.moderators[0],
        )
    # Only now, so that a `rejudge` that fails changes nothing.
    ctx.client.emit(checked.model_copy(update={"claims": (*checked.claims, *outcome.claims)}))
    ctx.client.emit(outcome.verdict)
    return outcome.analysis_error


async def add_analysis(debate: Debate, ctx: RunContext) -> DebateError | None:
    """Emit the analysis that the newest verdict lacks. Returns as `conclude` does."""
    claims = [claim for claim in claims_of(debate) if claim.agent != MODERATOR]
    transcript = Transcript.of(debate, claims=claims, evidence=debate.evidence)
    model = most_capable(debate.plan.moderators, ctx)
    analysis = await _fitting(partial(_analyse, model, debate, ctx), transcript, [model], ctx)
    if not isinstance(analysis, Analysis):
        return analysis
    ctx.client.emit(Analysed(analysis=analysis))
    return None


async def choose_winner(debate: Debate, moderators: Sequence[str], ctx: RunContext) -> None:
    """Emit a verdict on who argued better. Asked who is right, a moderator would give each model one of its two sides.

    A side that said nothing is voted on like any other.
    """
    transcript = replace(Transcript.of(debate, evidence=debate.evidence), compares_debaters=True)
    outcome = await _fitting(partial(_decide, moderators, debate, ctx), transcript, moderators, ctx)
    ctx.client.emit(outcome.verdict)


async def _fitting(
    job: Callable[[Transcript], Awaitable[T]], transcript: Transcript, moderators: Sequence[str], ctx: RunContext
) -> T:
    """Shorten the transcript until it fits. A user's own server often has less context than its profile says."""
    widest = max(map(ctx.profile, moderators), key=lambda profile: profile.reads_tokens)
    for _ in range(_MAX_HALVINGS):
        try:
            return await job(transcript)
        except ContextError:
            transcript = transcript.halved(widest)
            if len(transcript.extracts(transcript.max_tokens or 0)) < len(transcript.plan.seats):
                raise  # some seat would be left out entirely
    return await job(transcript)


async def _decide_and_explain(
    moderators: Sequence[str], debate: Debate, ctx: RunContext, transcript: Transcript
) -> _Outcome:
    lead = most_capable(moderators, ctx)

    async def decide() -> _Outcome:
        verdict = (await _decide(moderators, debate, ctx, transcript)).verdict
        if verdict.withheld:
            return _Outcome(verdict)
        writer = most_capable(verdict.moderators, ctx)  # a fallback, if one has stood in
        return _Outcome(*await give_reasons(verdict, transcript, writer, debate, ctx))

    jobs: list[Callable[[], Awaitable[Any]]] = [decide, partial(_analyse, lead, debate, ctx, transcript)]
    # A lean moderator's analysis goes on from the debate's prefix, which its ballots on the documents replace.
    if ctx.profile(lead).lean and debate.plan.sources:
        analysis, outcome = [await job() for job in reversed(jobs)]
    else:
        outcome, analysis = await gather(jobs)
    update = {"digest": analysis} if isinstance(analysis, Analysis) else {"lacks_analysis": True}
    error = analysis if isinstance(analysis, DebateError) else None
    return _Outcome(outcome.verdict.model_copy(update=update), outcome.claims, error)


async def _decide(moderators: Sequence[str], debate: Debate, ctx: RunContext, transcript: Transcript) -> _Outcome:
    plan, lead = transcript.plan, most_capable(moderators, ctx)
    has_sides = len(plan.camps) > 1

    async def answer(member: Moderator) -> ModeratorAnswer:
        if not has_sides:
            return ModeratorAnswer([await member.advise(transcript)] if plan.is_panel else [], {}, {})
        before: Sequence[Ballot] = ()
        failure = None
        try:
            before = () if transcript.compares_debaters else await first_ballots(member, debate)
        except ContextError:
            raise
        except ModelError as error:
            failure = error
        ballots = await member.vote(transcript, before)
        if failure:
            ctx.client.notice(Coded(f"The verdict has no first answer. {failure}", "first-answer-missing"))
        is_readable = any(ballot.probabilities for ballot in ballots)
        own = member.pool(transcript, first=before, final=ballots) if is_readable else {}
        return ModeratorAnswer(ballots, own, member.pool(transcript, first=before))

    # Recommendations cannot be pooled, so the most capable moderator's comes first.
    voters = dict.fromkeys((lead, *moderators)) if plan.is_panel else moderators
    # A fallback for two moderators has one vote.
    answers = dict(await gather([partial(ctx.as_moderator, model, answer, debate) for model in voters]))
    return _Outcome(verdict_of(answers, transcript, ctx))


async def _analyse(
    model: str, debate: Debate, ctx: RunContext, transcript: Transcript
) -> Analysis | DebateError | None:
    """A failure must not cost the verdict. One that only the user can mend is returned, and others are notices."""
    try:
        return (await ctx.as_moderator(model, lambda moderator: moderator.analyse(transcript), debate))[1]
    except ContextError:
        raise
    except (ModelError, BudgetError) as error:
        if error.code in ("account", "budget-reached"):
            return error
        ctx.client.notice(Coded(f"The analysis is missing. {error}", "analysis-missing"))
        return None


def _lacks_a_side(transcript: Transcript) -> bool:
    """Whether some camp mostly said nothing, or never argued its stance. A panel needs one adviser who spoke.

    With documents, one camp that argued is enough: the other may have found nothing in them to argue from.
    """
    plan = transcript.plan

    def problems(turns: Sequence[Turn]) -> list[set[str]]:
        spoken = [turn.delivered for turn in turns if plan.phases[turn.round - 1].expects != "questions"]
        return [{problem.kind for problem in attempt.problems} for attempt in spoken if attempt]

    def is_silent(turns: Sequence[Turn]) -> bool:
        return 2 * sum(bool(kinds & _SILENT) for kinds in problems(turns)) > len(problems(turns))

    def has_argued(turns: Sequence[Turn]) -> bool:
        return any(not kinds & _NOT_ARGUED for kinds in problems(turns)) and not is_silent(turns)

    if plan.is_panel:
        return not any(has_argued([t for t in transcript.speeches if t.agent == seat.agent]) for seat in plan.seats)
    camps = [transcript.turns_of(camp) for camp in plan.camps]
    return any(map(is_silent, camps)) or not (any if plan.sources else all)(map(has_argued, camps))
