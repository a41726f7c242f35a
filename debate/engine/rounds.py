"""The main loop: do whatever the log still lacks. Starting and resuming are the same code."""

from functools import partial

import anyio

from debate.core.plan import HUMAN
from debate.core.state import Debate
from debate.engine.ahead import RunAhead, can_run_ahead
from debate.engine.client import gather
from debate.engine.context import RunContext
from debate.engine.motion import make_motion
from debate.engine.research import research, seat_research
from debate.engine.summaries import Summariser
from debate.engine.turn import DraftWatcher, next_turns, take_turn
from debate.engine.verdict import add_analysis, conclude
from debate.errors import DebateError


async def run_debate(debate: Debate, ctx: RunContext) -> None:
    """`ctx.client.emit` must apply each event to `debate`."""
    try:
        async with anyio.create_task_group() as background:
            summariser = Summariser(debate, ctx, background)
            watcher = RunAhead(debate, ctx, background) if can_run_ahead(debate.plan, ctx) else None
            for round in range(1, debate.plan.rounds + 1):
                await summariser.before(round)
                await run_round(debate, round, ctx, watcher)
            summariser.stop()
            if debate.plan.moderators and (error := await _moderate(debate, ctx)):
                raise error
            background.cancel_scope.cancel()
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from None  # callers tell errors apart by their type


async def run_round(debate: Debate, round: int, ctx: RunContext, watcher: DraftWatcher | None = None) -> None:
    plan = debate.plan
    if debate.motion is None:
        ctx.client.emit(await make_motion(plan, ctx.phrases, ctx.client))
    take = partial(take_turn, debate=debate, ctx=ctx, watcher=watcher or DraftWatcher())
    while turns := next_turns(debate, round):
        # People go first, so they see no speech of this round, and none is paid for if they leave.
        for turn in turns:
            if turn.seat.model == HUMAN:
                await take(turn)
        jobs = [job for turn in turns for job in seat_research(turn, turn.seat.model, debate, ctx)]
        await research(jobs, debate, ctx)
        await gather([partial(take, turn) for turn in turns if turn.seat.model != HUMAN])


async def _moderate(debate: Debate, ctx: RunContext) -> DebateError | None:
    if debate.needs_verdict:
        return await conclude(debate, debate.plan.moderators, ctx)
    return await add_analysis(debate, ctx) if debate.verdicts[-1].lacks_analysis else None
