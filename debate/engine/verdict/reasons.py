"""The reasons that the brief gives for the most probable camp."""

from functools import partial

from debate.core.state import Debate
from debate.core.verdict import Ballot, Claim, Verdict
from debate.engine.client import gather
from debate.engine.context import RunContext
from debate.engine.moderator.base import Moderator
from debate.engine.moderator.lean import LeanModerator
from debate.engine.moderator.transcript import Transcript
from debate.engine.motion import motion_for
from debate.engine.verdict.claim_check import check_reasons
from debate.errors import BudgetError, Coded, ContextError, ModelError

_ATTEMPTS = 3


async def give_reasons(
    verdict: Verdict, transcript: Transcript, model: str, debate: Debate, ctx: RunContext
) -> tuple[Verdict, list[Claim]]:
    """`verdict` with checked reasons, and their claims. They are a ballot's if one has them, or else by `model`."""
    reasons = verdict.ballot_for(verdict.leaning or verdict.winner)
    if reasons is None and verdict.leaning:
        try:
            explain = partial(_explain, verdict=verdict, transcript=transcript, debate=debate, ctx=ctx)
            _, reasons = await ctx.as_moderator(model, explain, debate)
        except ContextError:
            raise
        except (ModelError, BudgetError) as error:  # the ballots are paid for
            ctx.client.notice(Coded(f"The verdict has no reasons. {error}", "reasons-missing"))
    if reasons:
        reasons, claims = await check_reasons(reasons, model, debate, ctx)
        return verdict.model_copy(update={"reasons": reasons}), claims
    if verdict.leaning:
        return verdict, []
    # After a tie, the brief gives each side's ballot.
    checked = await gather([partial(check_reasons, ballot, model, debate, ctx) for ballot in verdict.ballots])
    claims = list({claim.text: claim for _, own in checked for claim in own}.values())
    return verdict.model_copy(update={"ballots": tuple(ballot for ballot, _ in checked)}), claims


async def _explain(
    moderator: Moderator, verdict: Verdict, transcript: Transcript, debate: Debate, ctx: RunContext
) -> Ballot:
    """A small model may invent a figure, or give the other side's point as its reason. It is then asked again."""
    camp = verdict.leaning
    assert camp
    reasons = await moderator.explain(transcript, camp, has_changed=verdict.has_changed)
    if not isinstance(moderator, LeanModerator):
        return reasons
    for attempt in range(1, _ATTEMPTS + 1):
        if not await _argues_against(camp, reasons.reasoning, transcript, ctx):
            checked, _ = await check_reasons(reasons, moderator.model, debate, ctx)
            if checked.reasoning == reasons.reasoning:
                return reasons
        reasoning = await moderator.reason_again(transcript, camp, attempt) if attempt < _ATTEMPTS else ""
        reasons = reasons.model_copy(update={"reasoning": reasoning})
    return reasons


async def _argues_against(camp: str, text: str, transcript: Transcript, ctx: RunContext) -> bool:
    """The judge reads `text` as it reads a speech."""
    plan = transcript.plan
    seat = plan.advocate(camp)
    if not plan.judge or (seat.option and not ctx.judge(plan.judge).reads_answers):
        return False
    judgment = await ctx.judge(plan.judge).read(motion_for(seat, transcript.motion, ctx.phrases), text)
    return judgment.position == {"for": "against", "against": "for"}[seat.stance.expected_position or "for"]
