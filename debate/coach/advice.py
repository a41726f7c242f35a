"""Ask a model for advice on a conversation, or on a person's turns in a debate."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

from debate.coach.prompts import CoachContext, CoachPrompts, fit_context, load_coach_prompts
from debate.coach.small import SmallCoach
from debate.coach.standard import StandardCoach
from debate.core.conversations import Notes
from debate.core.events import Advice
from debate.core.state import Debate
from debate.engine.client import Completion
from debate.engine.context import RunContext
from debate.engine.memory.recall import Line
from debate.engine.prompts import claim_of
from debate.engine.session import Session
from debate.errors import BudgetError, InputError, ModelError
from debate.models.protocol import Request

_ATTEMPTS = 2


class CoachStrategy(Protocol):
    """How one model is asked for advice and notes."""

    @property
    def context_tokens(self) -> int | None:
        """How much of `CoachContext.shown` the model can read. None if it uses neither that nor the memory."""

    def advice_request(self, context: CoachContext, attempt: int) -> Request: ...

    async def read_advice(self, context: CoachContext, answer: Completion) -> tuple[Advice | None, bool]:
        """The advice, if `answer` gives any, and whether it is complete. This may make further calls."""

    async def update_notes(self, old: Notes, lines: Sequence[Line]) -> Notes | None:
        """`old` updated with `lines`. If the model fails, logs a notice and returns None."""


def get_strategy(model: str, ctx: RunContext, prompts: CoachPrompts) -> CoachStrategy:
    return (SmallCoach if ctx.profile(model).small else StandardCoach)(model, ctx, prompts)


async def advise(
    context: CoachContext, model: str, fallback: Sequence[str], ctx: RunContext, prompts: CoachPrompts
) -> Advice:
    """Raises `ModelError` if neither `model` nor a fallback gives advice that can be read."""
    chain = list(dict.fromkeys((model, *fallback)))
    if limits := [limit for name in chain if (limit := get_strategy(name, ctx, prompts).context_tokens)]:
        context = await fit_context(context, min(limits), ctx, prompts)

    def build(attempt: int, name: str) -> Request:
        return get_strategy(name, ctx, prompts).advice_request(context, attempt)

    while True:
        incomplete = None
        for attempt in range(_ATTEMPTS):
            answer = await ctx.client.ask(chain[0], partial(build, attempt), "coach")
            answered = answer.reply.model
            advice, is_complete = await get_strategy(answered, ctx, prompts).read_advice(context, answer)
            if advice and is_complete:
                return advice
            incomplete = advice or incomplete
        if incomplete:
            return incomplete
        chain = chain[chain.index(answered) + 1 if answered in chain else 1 :]
        if not chain:
            raise ModelError(f"The advice from {answered} could not be read, twice. Try again, or name another model.")
        ctx.client.notice(f"The advice from {answered} could not be read. Falling back to {chain[0]}.")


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
        position = claim_of(seat, debate.motion) if seat.camp else seat.label
        setting = prompts("debate", motion=debate.motion.text, position=position)
        summary = debate.summary_through(last_round)
        notes = Notes(summary=summary.text if summary else "")
        context = CoachContext(lines=lines, notes=notes, setting=setting, position=position)
        advice = await advise(context, plan.moderators[0], plan.fallback, ctx, prompts)
    except (ModelError, BudgetError, InputError) as error:
        ctx.client.notice(f"The coach has no advice this time. {error}")
    else:
        ctx.client.listener.advice_ready(agent, advice)


def _order_in_round(debate: Debate, round: int, speaker: str, person: str) -> int:
    """Within a round the opponent comes last, as the one to be answered."""
    if debate.plan.phases[round - 1].in_turn or speaker == person:
        return 0
    return 1 if debate.plan.seat(speaker).camp in (None, debate.plan.seat(person).camp) else 2
