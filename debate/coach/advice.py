"""Ask a model for advice and notes on a conversation, or on a person's turns in a debate."""

from debate.coach.adviser import Adviser, OnPart
from debate.coach.lean import LeanAdviser
from debate.coach.prompts import CoachContext, CoachPrompts, load_coach_prompts
from debate.core.events import Advice
from debate.core.model_name import ModelName
from debate.core.state import Debate
from debate.core.storage.conversations import Notes
from debate.engine.context import RunContext
from debate.engine.memory.recall import Line
from debate.engine.session import Session
from debate.errors import BudgetError, Coded, InputError, ModelError


async def advise(
    context: CoachContext, model: str, ctx: RunContext, prompts: CoachPrompts, on_part: OnPart = lambda advice: None
) -> Advice:
    """Raises `ModelError` if neither `model` nor a fallback gives advice that can be read."""
    return await ctx.client.with_fallback(model, lambda name: _adviser(name, ctx, prompts).advise(context, on_part))


async def write_notes(
    context: CoachContext, noted: int, model: str, ctx: RunContext, prompts: CoachPrompts
) -> Notes | None:
    """As `Adviser.write_notes`. A failure is logged as a notice, not raised."""
    problem = f"{model} wrote none that can be used. Try another --moderator."
    try:
        if notes := await ctx.client.with_fallback(
            model, lambda name: _adviser(name, ctx, prompts).write_notes(context, noted)
        ):
            return notes
    except (ModelError, BudgetError) as error:
        problem = str(error)
    ctx.client.notice(Coded(f"The notes stay as they were. {problem}", "notes-unchanged"))
    return None


def _adviser(model: str, ctx: RunContext, prompts: CoachPrompts) -> Adviser:
    """A lean model at a server is often large enough to give the whole advice, with a score."""
    is_lean = ModelName(model).kind == "embedded" and ctx.profile(model).lean
    return (LeanAdviser if is_lean else Adviser)(model, ctx, prompts)


async def coach_seat(debate: Debate, session: Session, ctx: RunContext, agent: str) -> None:
    """Have the moderator advise the person in the seat `agent`. A failure is logged as a notice, not raised."""
    plan, seat = debate.plan, debate.plan.seat(agent)
    last_round = max((turn.round for turn in debate.speeches if turn.agent == agent), default=0)
    if not last_round or not debate.motion:
        return
    visible = [turn for turn in debate.speeches if turn.round <= last_round or plan.phases[turn.round - 1].in_turn]
    try:
        prompts = load_coach_prompts(plan.language, session.stance_folders)
        lines = [
            Line(turn.round, prompts("me") if turn.agent == agent else plan.seat(turn.agent).label, turn.text)
            for turn in sorted(visible, key=lambda t: (t.round, _order_in_round(debate, t.round, t.agent, agent)))
        ]
        position = debate.motion.claim_of(seat) if seat.camp else seat.label
        setting = prompts("debate", motion=debate.motion.text, position=position)
        summary = debate.summary_through(last_round)
        notes = Notes(summary=summary.text if summary else "")
        context = CoachContext(lines=lines, notes=notes, setting=setting)
        advice = await advise(context, plan.moderators[0], ctx, prompts)
    except (ModelError, BudgetError, InputError) as error:
        ctx.client.notice(f"The coach has no advice this time. {error}")
    else:
        ctx.client.listener.advice_ready(agent, advice)


def _order_in_round(debate: Debate, round: int, speaker: str, person: str) -> int:
    """Within a round the opponent comes last, as the one to be answered."""
    if debate.plan.phases[round - 1].in_turn or speaker == person:
        return 0
    return 1 if debate.plan.seat(speaker).camp in (None, debate.plan.seat(person).camp) else 2
