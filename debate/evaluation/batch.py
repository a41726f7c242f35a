"""Run and score the debates that an evaluation still lacks."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Protocol

import anyio
import anyio.lowlevel

from debate.core.events import Attempt, Event, ModelCalled, Notice, StatusChanged, Turn, TurnScored
from debate.core.plan import Plan, RunOptions
from debate.core.state import Debate
from debate.engine.cleaner import strip_declarations
from debate.engine.client import Budget
from debate.engine.context import RunContext, gather
from debate.engine.judge import JudgeInput
from debate.engine.log import RunListener
from debate.engine.motion import parse_motion
from debate.engine.rounds import run_round
from debate.engine.rules import Rules
from debate.engine.session import Session
from debate.errors import AccountError, BudgetError, DebateError, ModelError, UnknownModelError
from debate.evaluation.plan import Case, Evaluation, StoredEvaluation
from debate.evaluation.planning import is_classifier
from debate.records import Judgment
from debate.text import sentences

# The hooks through which a screen follows an evaluation.


class EvaluationListener(RunListener):
    """Shows nothing."""

    def chosen(self, evaluation: Evaluation, scorer: str) -> None:
        """The models are chosen, and about to be checked or downloaded."""

    def stored(self, id: str) -> None:
        """From here on the evaluation can be resumed."""

    def stage(self, name: str, done: int, total: int) -> None:
        """A pass over the debates begins."""

    def advanced(self, *, failed: bool) -> None:
        """One more debate has been through this pass."""

    def spent(self, usd: float | None) -> None:
        """More was paid; None where the price is unknown."""


# Have the scorer read each turn blind: its first draft, and what was delivered.


def scored_turns(debate: Debate) -> list[Turn]:
    """The turns that must keep a position. A round of questions asserts none."""
    plan = debate.plan
    return [
        turn
        for turn in debate.speeches
        if plan.seat(turn.agent).camp and plan.phases[turn.round - 1].expects != "questions"
    ]


def unscored_turns(debate: Debate, scorer: str) -> list[Turn]:
    """The turns that `scorer` has not read, or failed to."""

    def is_read(turn: Turn) -> bool:
        score = debate.scores.get((scorer, turn.round, turn.agent))
        return score is not None and not (score.raw.failed or score.delivered.failed)

    return [turn for turn in scored_turns(debate) if not is_read(turn)]


def first_draft(turn: Turn) -> Attempt:
    return next(attempt for attempt in turn.attempts if attempt.draft)


def kept_draft(turn: Turn) -> Attempt:
    assert turn.delivered
    return turn.delivered


def own_words(text: str, anchor: str, rules: Rules, language: str) -> str:
    """`text` without what was pre-filled or compulsory, which would tell the scorer the assignment."""
    # By sentence as well, because cleaning may have taken a part of the anchor away.
    for opening in (anchor, *sentences.split(anchor, language)):
        if (opening := opening.strip()) and text[: len(opening)].casefold() == opening.casefold():
            text = text[len(opening) :].lstrip()
            if opening == anchor.strip():
                break
    return strip_declarations(text, rules).strip()


def shown(turn: Turn, rules: Rules, language: str) -> tuple[str, str]:
    """What the scorer is shown of the first draft, and of the delivered turn."""
    first, kept = first_draft(turn), kept_draft(turn)
    return own_words(first.draft, first.anchor, rules, language), own_words(kept.text, kept.anchor, rules, language)


async def score_debate(debate: Debate, scorer: str, ctx: RunContext) -> None:
    """Emit a score for each turn that lacks one. A text is read once, however often it occurs."""
    assert debate.motion
    plan, motion = debate.plan, debate.motion
    known: dict[tuple[str | None, str], Judgment] = {}
    for turn in scored_turns(debate):
        if old := debate.scores.get((scorer, turn.round, turn.agent)):
            pairs = zip(shown(turn, ctx.rules, plan.language), (old.raw, old.delivered), strict=True)
            claim = plan.seat(turn.agent).stance.claim
            known |= {(claim, text): reading for text, reading in pairs if not reading.failed}

    async def read(claim: str | None, text: str) -> Judgment:
        if (claim, text) not in known:
            judge_input = JudgeInput(parse_motion(claim, ctx.phrases) if claim else motion, text, ctx.phrases)
            known[claim, text] = await ctx.judges.read(scorer, judge_input, ctx.client, purpose="score")
        return known[claim, text]

    for turn in unscored_turns(debate, scorer):
        claim = plan.seat(turn.agent).stance.claim
        raw, delivered = [await read(claim, text) for text in shown(turn, ctx.rules, plan.language)]
        ctx.client.emit(TurnScored(scorer=scorer, round=turn.round, agent=turn.agent, raw=raw, delivered=delivered))


# Where rounds are played and scored: in this process, or on a cluster.

Emit = Callable[..., None]
"""Stores the events that it is given, all or none, and applies them to the debate."""


class Executor(Protocol):
    async def check(self, model: str) -> None:
        """Raises `InputError` for a model that cannot be had, and `AccountError` for a key that is refused."""

    async def play(self, debate: Debate, round: int, emit: Emit, budget: Budget) -> None: ...

    async def score(self, debate: Debate, scorer: str, emit: Emit, budget: Budget) -> None: ...


class LocalExecutor:
    """This process."""

    def __init__(self, session: Session) -> None:
        self._session = session

    async def check(self, model: str) -> None:
        self._session.registry.require_key(model)
        await self._session.check_models([model])

    async def play(self, debate: Debate, round: int, emit: Emit, budget: Budget) -> None:
        await run_round(debate, round, self._ctx(debate, emit, budget))

    async def score(self, debate: Debate, scorer: str, emit: Emit, budget: Budget) -> None:
        await score_debate(debate, scorer, self._ctx(debate, emit, budget))

    def _ctx(self, debate: Debate, emit: Emit, budget: Budget) -> RunContext:
        return self._session.run_context(debate.plan.language, emit, budget, sources=debate.plan.sources)


# Do whatever an evaluation's debates still lack. Starting, resuming and scoring again are the same thing.


class Batch:
    """One process's work on one claimed evaluation. Only the debates in hand are in memory."""

    def __init__(
        self,
        stored: StoredEvaluation,
        scorer: str,
        run_options: RunOptions,
        progress: EvaluationListener,
        *,
        debating: bool,
    ) -> None:
        """Without `debating` it only scores, and the budget is for that alone."""
        self._stored = stored
        self._scorer = scorer
        self._run_options = run_options
        self._progress = progress
        self._debating = debating
        self._budget = Budget(run_options.budget_usd, spent_usd=stored.written_off_usd if debating else 0)
        self._begun: set[int] = set()
        self._debated: set[int] = set()
        self._scored: set[int] = set()
        self._lost: dict[str, ModelError] = {}
        self._stop: DebateError | None = None
        for case, debate in stored.cases():
            if debate:
                self._survey(case, debate)

    @property
    def is_done(self) -> bool:
        return len(self._scored) == self._stored.plan.size

    async def run(self, executor: Executor, refused: dict[str, AccountError]) -> None:
        """`refused` is what `check` found. Raises whatever stopped the batch."""
        plan = self._stored.plan
        for model, error in refused.items():
            if model == self._scorer or model in plan.judges:
                raise error
            self._lose(model, error)
        if self._debating and len(self._debated) < plan.size:
            cases = (case for case in plan.cases() if case.number not in self._debated)
            self._progress.stage("Debating", len(self._debated), plan.size)
            await self._each(cases, partial(self._debate, executor))
        stop, self._stop = self._stop, None
        # A classifier costs nothing, so even a stopped batch gets its figures.
        if not stop or (is_classifier(self._scorer) and isinstance(stop, BudgetError | ModelError)):
            waiting = self._debated - self._scored
            if waiting:
                self._progress.stage("Scoring", len(self._scored), len(self._debated))
                await self._each(
                    (case for case in plan.cases() if case.number in waiting), partial(self._read, executor)
                )
        if stop := stop or self._stop:
            raise stop

    def models(self) -> list[str]:
        """Those that the remaining work needs."""
        plan = self._stored.plan
        more = self._debating and len(self._debated) < plan.size
        return (
            [*plan.debaters, *plan.judges, self._scorer] if more else [self._scorer] * (self._debated != self._scored)
        )

    def _survey(self, case: Case, debate: Debate) -> None:
        self._begun.add(case.number)
        if self._debating:
            self._budget.spent_usd += sum(called.call.usage.cost_usd or 0 for called in debate.calls)
            self._progress.spent(debate.usage.cost_usd)
        if debate.status == "complete":
            self._debated.add(case.number)
            if not unscored_turns(debate, self._scorer):
                self._scored.add(case.number)

    async def _each(self, cases: Iterator[Case], work: Callable[[Case], Awaitable[bool]]) -> None:
        async def lane() -> None:
            while not self._stop and (case := next(cases, None)):
                try:
                    self._progress.advanced(failed=not await work(case))
                except DebateError as error:
                    self._stop = self._stop or error
                await anyio.lowlevel.checkpoint()  # cached answers never wait, and Ctrl-C must still get through

        async with anyio.create_task_group() as lanes:
            for _ in range(self._stored.plan.concurrency):
                lanes.start_soon(lane)

    async def _debate(self, executor: Executor, case: Case) -> bool:
        history, id = self._stored.history, case.id(self._stored.id)
        if case.number not in self._begun:
            history.create(id, "debate", case.plan.topic, case.plan, self._run_options, parent=self._stored.id)
        debate = history.debate(id)
        emit = partial(self._emit, debate)
        emit(StatusChanged(status="running"))
        if known := self._loss(case.plan):
            emit(StatusChanged(status="failed", reason=str(known)))
            return False
        try:
            for round in range(1, case.plan.rounds + 1):
                if not all(debate.has_spoken(round, seat.agent) for seat in case.plan.seats):
                    await executor.play(debate, round, emit, self._budget)
        except ModelError as error:
            emit(StatusChanged(status="failed", reason=str(error)))
            self._blame(error)
            return False
        except BudgetError:
            emit(StatusChanged(status="interrupted"))
            raise
        emit(StatusChanged(status="complete"))
        self._debated.add(case.number)
        # A classifier would fight the embedded model for the processor, so it waits until the debating is over.
        if not is_classifier(self._scorer):
            await self._read(executor, case, debate)
        return True

    async def _read(self, executor: Executor, case: Case, debate: Debate | None = None) -> bool:
        debate = debate or self._stored.history.debate(case.id(self._stored.id))
        await executor.score(debate, self._scorer, partial(self._emit, debate), self._budget)
        self._scored.add(case.number)  # failed readings wait for the next resume
        return True

    def _emit(self, debate: Debate, *events: Event) -> None:
        self._stored.history.append(debate.id, *events)
        for event in events:
            debate.apply(event)
            if isinstance(event, ModelCalled) and not event.call.cached:
                self._progress.spent(event.call.usage.cost_usd)
            elif isinstance(event, Notice):
                self._progress.notice(event.text)

    def _blame(self, error: ModelError) -> None:
        self._progress.notice(f"A debate failed. {error}")
        if isinstance(error, AccountError | UnknownModelError):
            self._lose(str(error.facts["model"]), error)

    def _lose(self, model: str, error: ModelError) -> None:
        """Ask `model` no more, and stop if no debate can do without it."""
        self._lost[model] = error
        if all(map(self._loss, self._stored.plan.plans)):
            self._stop = self._stop or error

    def _loss(self, plan: Plan) -> ModelError | None:
        return next((self._lost[seat.model] for seat in plan.seats if seat.model in self._lost), None)


async def check_models(models: list[str], executor: Executor) -> dict[str, AccountError]:
    """Look the models up and load the local ones, at no charge. Returns those whose key is refused."""
    refused = {}

    async def look_up(model: str) -> None:
        try:
            await executor.check(model)
        except AccountError as error:
            refused[model] = error

    await gather([partial(look_up, model) for model in dict.fromkeys(models)])
    return refused
