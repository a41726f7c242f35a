"""The main loop: do whatever the log still lacks. Starting and resuming are the same code."""

from functools import partial

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from debate.claims.statements import find_statements
from debate.core.plan import HUMAN, Plan
from debate.core.state import Debate
from debate.documents.passages import SourceIndex
from debate.engine.cleaning.flaws import find_flaws
from debate.engine.client import gather
from debate.engine.context import RunContext, cleaner_for
from debate.engine.options import set_motion
from debate.engine.research.documents import research, seat_research
from debate.engine.research.web import research_web
from debate.engine.rounds.ahead import RunAhead, can_run_ahead
from debate.engine.rounds.turn import DraftWatcher, next_turns, take_turn
from debate.engine.summaries import Summariser
from debate.engine.verdict.conclusion import add_analysis, conclude
from debate.engine.verdict.first_answer import answer_first
from debate.errors import DebateError, first_of

_SAMPLE = "It costs 12 dollars."
_compiled: set[str] = set()


async def run_debate(debate: Debate, ctx: RunContext) -> None:
    """`ctx.client.emit` must apply each event to `debate`."""

    async def run_rounds(background: TaskGroup) -> None:
        summariser = Summariser(debate, ctx, background)
        watcher = RunAhead(debate, ctx, background) if can_run_ahead(debate.plan, ctx) else None
        for round in range(1, debate.plan.rounds + 1):
            await summariser.before(round)
            await run_round(debate, round, ctx, watcher)
        summariser.stop()

    try:
        async with anyio.create_task_group() as background:
            background.start_soon(_compile_patterns, debate.plan, ctx)
            await set_motion(debate, ctx)
            await gather([partial(answer_first, debate, ctx), partial(run_rounds, background)])
            if debate.plan.moderators and (error := await _moderate(debate, ctx)):
                raise error
            background.cancel_scope.cancel()
    except BaseExceptionGroup as errors:
        raise first_of(errors) from None  # callers tell errors apart by their type


async def run_round(debate: Debate, round: int, ctx: RunContext, watcher: DraftWatcher | None = None) -> None:
    take = partial(take_turn, debate=debate, ctx=ctx, watcher=watcher or DraftWatcher())
    while turns := next_turns(debate, round):
        # People go first, so they see no speech of this round, and none is paid for if they leave.
        for turn in turns:
            if turn.seat.model == HUMAN:
                await take(turn)
        await research_web(debate, round, ctx)
        jobs = [job for turn in turns for job in seat_research(turn, turn.seat.model, debate, ctx)]
        await research(jobs, debate, ctx)
        await gather([partial(take, turn) for turn in turns if turn.seat.model != HUMAN])


async def _moderate(debate: Debate, ctx: RunContext) -> DebateError | None:
    if debate.needs_verdict:
        return await conclude(debate, debate.plan.moderators, ctx)
    return await add_analysis(debate, ctx) if debate.verdicts[-1].lacks_analysis else None


async def _compile_patterns(plan: Plan, ctx: RunContext) -> None:
    """While the first replies are awaited. On first use, it would delay the second round and the verdict."""

    def use_them() -> None:
        for seat in plan.seats:
            cleaner_for(seat.stance, ctx.profile(seat.model), ctx.rules).clean(_SAMPLE)
        find_flaws(_SAMPLE, ctx.rules, language=plan.language, own_earlier=[_SAMPLE], others_earlier=())
        find_statements(_SAMPLE, SourceIndex((), plan.language))

    if plan.language not in _compiled:
        ctx.client.on_sending = (sent := anyio.Event()).set
        await sent.wait()
        _compiled.add(plan.language)
        await anyio.to_thread.run_sync(use_them, abandon_on_cancel=True)
