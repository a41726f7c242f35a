"""Send the next requests while the judge still reads the drafts that they are built on.

The debate itself runs as it would without this. When it comes to a request that was sent ahead, it takes that reply.
So nothing that was built on a rejected draft can reach a turn, the screen or the verdict.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from anyio.abc import TaskGroup

from debate.core.events import Attempt, Purpose, Turn
from debate.core.plan import Plan
from debate.core.state import Debate, total_usage
from debate.engine.client import CallObserver, Completion, EarlyCall, ModelClient, gather
from debate.engine.context import RunContext
from debate.engine.log import RunListener
from debate.engine.rounds.turn import DraftWatcher, next_turns, recalls, with_memory
from debate.engine.speaker.turn import TurnContext
from debate.engine.verdict.conclusion import conclude
from debate.engine.verdict.first_answer import lacking_first_answer
from debate.errors import DebateError
from debate.models.protocol import Reply, Request
from debate.report.wording import dollars, get_wording


def can_run_ahead(plan: Plan, ctx: RunContext) -> bool:
    """Not with a person in a seat, or on models that would take the processor from each other."""
    speakers = [*(seat.model for seat in plan.seats), *plan.moderators]
    return bool(ctx.settings.run_ahead and plan.judge) and all(ctx.client.registry.spec(m).is_remote for m in speakers)


@dataclass
class _Guess:
    """The work that is built on one set of unjudged drafts."""

    drafts: list[tuple[int, str]]
    """Their rounds and agents."""
    calls: list[EarlyCall] = field(default_factory=list)
    is_running: bool = False
    is_discarded: bool = False
    """Requests already sent are left to end, since one that is cancelled counts as its worst case."""


class RunAhead(DraftWatcher):
    def __init__(self, debate: Debate, ctx: RunContext, tasks: TaskGroup) -> None:
        self._debate = debate
        self._ctx = ctx
        self._tasks = tasks
        self._drafts: dict[tuple[int, str], Turn] = {}
        self._guess: _Guess | None = None
        self._needed_repair = any(attempt.problems for turn in debate.turns for attempt in turn.attempts)

    def passed_rules(self, turn: TurnContext, attempt: Attempt) -> None:
        if self._needed_repair:
            return
        agent = turn.seat.agent
        drafts = self._drafts = {key: each for key, each in self._drafts.items() if not self._debate.has_spoken(*key)}
        drafts[turn.round, agent] = Turn(round=turn.round, agent=agent, status="unknown", attempts=(attempt,), kept=0)
        spoken = [seat for seat in turn.plan.seats if self._debate.has_spoken(turn.round, seat.agent)]
        is_last = turn.phase.in_turn or len(spoken) + len(drafts) == len(turn.plan.seats)
        if is_last and not self._is_budget_tight(turn.round):
            self._guess = _Guess(list(drafts))
            self._tasks.start_soon(self._work, self._guess, self._debate.with_turns(drafts.values()), turn.round)

    def rejected(self) -> None:
        self._needed_repair = True
        guess, self._guess = self._guess, None
        if guess and not self._is_confirmed(guess):
            guess.is_discarded = True
            self._ctx.client.early = [early for early in self._ctx.client.early if early not in guess.calls]
            if not guess.is_running:
                self._report(guess)

    async def _work(self, guess: _Guess, assumed: Debate, round: int) -> None:
        client = _AheadClient(self._ctx.client, guess, partial(self._is_confirmed, guess))
        ctx = replace(self._ctx, client=client, _judges={})
        if guess.is_discarded or self._is_confirmed(guess):  # the judge answered from the cache
            return
        guess.is_running = True
        try:
            with suppress(DebateError):  # the debate gets the error when it comes to that request
                await _run_next_step(assumed, round, ctx)
        finally:
            guess.is_running = False
            if guess.is_discarded:
                self._report(guess)

    def _report(self, guess: _Guess) -> None:
        """Say what the discarded requests cost. They are in the debate's usage like any others."""
        usage = total_usage(call for early in guess.calls for call in early.observer.calls)
        if usage.calls:
            wording, tokens = get_wording(self._debate.plan.language), usage.tokens
            cost = "" if usage.cost_usd is None else f", {dollars(usage.cost_usd)}"
            self._ctx.client.notice(wording("screen.discarded", calls=usage.calls, tokens=f"{tokens:,}", cost=cost))

    def _is_confirmed(self, guess: _Guess) -> bool:
        return not guess.is_discarded and all(self._debate.has_spoken(*draft) for draft in guess.drafts)

    def _is_budget_tight(self, round: int) -> bool:
        """Whether the rest of the debate, if all its calls were long, could take half of what is left."""
        budget, plan = self._ctx.client.budget, self._debate.plan
        if budget.limit_usd is None:
            return False
        models = plan.round_models * (plan.rounds - round + 1) + [*plan.moderators] * 4
        longest = max((called.call.usage.input_tokens for called in self._debate.calls), default=0)
        rest = sum(self._ctx.client.registry.long_call_cost(model, longest) for model in models)
        return budget.limit_usd - budget.spent_usd < 2 * rest


class _AheadClient(ModelClient):
    """It records its calls with the debate's client, and drops every other event."""

    def __init__(self, real: ModelClient, guess: _Guess, is_confirmed: Callable[[], bool]) -> None:
        super().__init__(real.registry, real.budget, lambda event: None, RunListener(), real.fallback)
        self._real = real
        self._guess = guess
        self._is_confirmed = is_confirmed

    async def ask(
        self,
        model: str,
        request: Request,
        purpose: Purpose,
        *,
        agent: str | None = None,
        accepts: Callable[[Reply], bool] = lambda reply: True,
    ) -> Completion:
        if self._guess.is_discarded or self._is_confirmed() or self._real.is_unavailable(model):
            raise DebateError("The debate sends this request itself.")
        early = EarlyCall(model, request, CallObserver(self._real, purpose, agent, accepts, held=[]))
        early.observer.on_failure = self._real.on_failure(model, purpose)
        self._guess.calls.append(early)
        self._real.early.append(early)
        await early.send(self.registry)
        return Completion(request, await early.result(), early.observer.cached)


async def _run_next_step(assumed: Debate, round: int, ctx: RunContext) -> None:
    plan = assumed.plan
    if any(ctx.needs_research(model, assumed) for model in (*(seat.model for seat in plan.seats), *plan.moderators)):
        return  # the next requests depend on what the research finds
    if assumed.is_over:
        if not lacking_first_answer(assumed):  # one that is on its way would be paid for twice
            await conclude(assumed, assumed.plan.moderators, ctx)
        return
    turns = next_turns(assumed, round) or next_turns(assumed, round + 1)
    if turns[0].round > round and assumed.web_step(round + 1) == 1:
        return  # the sides may search again first
    if not (ctx.memory.embeddings.model and recalls(turns[0])):  # embeddings would be paid for twice
        await gather([partial(_first_draft, turn, assumed, ctx) for turn in turns])


async def _first_draft(turn: TurnContext, debate: Debate, ctx: RunContext) -> None:
    turn, model = await with_memory(turn, debate, ctx), turn.seat.model
    await ctx.open_documents(model, debate)
    turn = replace(turn, evidence=tuple(debate.evidence))
    await ctx.client.ask(model, ctx.speaker(model).request(turn, 0, ()), "speech", agent=turn.seat.agent)
