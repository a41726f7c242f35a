"""Keep the rolling summary of a long debate or conversation up to date."""

from collections.abc import Callable, Sequence

import anyio
import anyio.lowlevel
from anyio.abc import TaskGroup

from debate.core.events import Summary
from debate.core.plan import HUMAN
from debate.core.state import Debate
from debate.engine.client import Completion
from debate.engine.context import RunContext
from debate.engine.memory.memory import SummaryUpdate, lines_of
from debate.engine.memory.recall import Line, summary_tokens
from debate.errors import BudgetError, Coded, ModelError

BATCH_ROUNDS = 4


def batch_ends(debate: Debate, ctx: RunContext) -> list[int]:
    """The last round of each batch that is not yet summarised, and whose summary a later round would read.

    The openings are a batch of their own. The ends are fixed, so that a rerun sends the same requests.
    """
    plan = debate.plan
    read = any(ctx.speaker(seat.model).uses_summary(plan) for seat in plan.seats if seat.model != HUMAN)
    if not (read and plan.moderators and plan.memory_tokens) or plan.pressure:
        return []
    done = debate.summaries[-1].last_round if debate.summaries else 0
    return [end for end in range(1, plan.rounds - plan.context_rounds, BATCH_ROUNDS) if end > done]


async def summarise(debate: Debate, end: int, ctx: RunContext, *, on_miss: Callable[[], None] | None = None) -> None:
    """Add the rounds through `end` to the summary. A batch that failed is included once more, and then skipped."""
    plan, old = debate.plan, debate.summary_through(end)
    first = max(old.last_round if old else 0, end - 2 * BATCH_ROUNDS) + 1
    text = await update_summary(
        ctx,
        old.text if old else "",
        lines_of((turn for turn in debate.speeches if first <= turn.round <= end), plan),
        model=plan.moderators[0],
        subject=debate.motion.text if debate.motion else plan.topic,
        budget_tokens=plan.memory_tokens,
        on_miss=on_miss,
    )
    if text:
        ctx.client.emit(Summary(first_round=first, last_round=end, text=text))


async def update_summary(
    ctx: RunContext,
    summary: str,
    lines: Sequence[Line],
    *,
    model: str,
    subject: str = "",
    budget_tokens: int = 400,
    on_miss: Callable[[], None] | None = None,
) -> str | None:
    """`summary` with `lines` added, sized for a recall with the same `budget_tokens`.

    If `model` fails or writes nothing usable, this logs a notice and returns None. `on_miss` is called first if
    the reply is not in the cache.
    """
    if not (lines := [line for line in lines if line.text.strip()]):
        return summary
    update = SummaryUpdate(summary, lines, subject, summary_tokens(budget_tokens), ctx.phrases)

    async def write(name: str) -> Completion:
        return await ctx.client.ask(name, update.request(ctx.profile(name)), "summary")

    if on_miss and not ctx.client.registry.is_cached(model, update.request(ctx.profile(model))):
        on_miss()
        await anyio.lowlevel.checkpoint()  # it may have cancelled this task
    try:
        completion = await ctx.client.with_fallback(model, write)
    except (ModelError, BudgetError) as error:
        ctx.client.notice(Coded(f"The summary was not updated. {error}", "summary-missing"))
        return None
    if (text := update.read(completion.reply)) is None:
        ctx.client.notice(
            Coded(
                f"{model} wrote no usable summary, so the old one stands. Try another --moderator.", "summary-missing"
            )
        )
    return text


class Summariser:
    """Summarises each batch in the background as soon as it is complete, well before a prompt needs it."""

    def __init__(self, debate: Debate, ctx: RunContext, tasks: TaskGroup) -> None:
        self._debate = debate
        self._ctx = ctx
        self._tasks = tasks
        self._ends = batch_ends(debate, ctx)
        self._round = 0
        self._cache_only = True
        self._busy = False
        self._scope = anyio.CancelScope()

    def stop(self) -> None:
        """No later prompt needs a summary."""
        self._scope.cancel()

    async def before(self, round: int) -> None:
        """Start what is due. This waits for the cache, so that a rerun gets the same prompts, but not for a model."""
        if all(self._debate.has_spoken(round, seat.agent) for seat in self._debate.plan.seats):
            return
        # In the last round a summary would come too late, and a debate that has just resumed may fail again at once.
        self._cache_only = not self._round or round == self._debate.plan.rounds
        self._round = round
        if not self._busy and self._ends and self._ends[0] < round:
            self._busy, proceed = True, anyio.Event()
            self._tasks.start_soon(self._work, proceed)
            await proceed.wait()

    async def _work(self, proceed: anyio.Event) -> None:
        try:
            while self._ends and self._ends[0] < self._round:
                with anyio.CancelScope() as scope:
                    self._scope = scope
                    on_miss = scope.cancel if self._cache_only else proceed.set
                    await summarise(self._debate, self._ends[0], self._ctx, on_miss=on_miss)
                if scope.cancel_called:
                    break
                del self._ends[0]
        finally:
            self._busy = False
            proceed.set()
