"""Run one step of one debate. `cluster.py` does the same on other machines."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Literal, Protocol

from debate.core.config.settings import Settings
from debate.core.plan import Plan
from debate.core.state import Debate
from debate.engine.budget import Budget
from debate.engine.client import gather
from debate.engine.log import EventLog
from debate.engine.options import set_motion
from debate.engine.planning.estimate import vote_size
from debate.engine.rounds.loop import run_round
from debate.engine.session import Session
from debate.engine.verdict.conclusion import choose_winner, conclude
from debate.engine.verdict.first_answer import answer_first, answer_without_debate
from debate.errors import AccountError
from debate.evaluation.plan import Case
from debate.evaluation.results import DEFAULT_VARIANT
from debate.evaluation.retention.scoring import score_debate
from debate.evaluation.snapshot import ConfigSnapshot
from debate.records import Record


class Round(Record):
    number: int
    variant: str


class Scoring(Record):
    scorer: str


class ChoosingWinner(Record):
    """Who argued better, in an evaluation of retention."""

    moderators: tuple[str, ...]


class Concluding(Record):
    """The answer after a debate."""

    type: Literal["concluding"] = "concluding"
    variant: str


class Answering(Record):
    """An answer without a debate: a single one, or a vote that costs about as much as `costs_like`."""

    type: Literal["answering"] = "answering"
    variant: str
    costs_like: Plan | None


Step = Round | Scoring | ChoosingWinner | Concluding | Answering


def missing_steps(case: Case, debate: Debate) -> Iterator[Step]:
    """What a case needs to be complete. Scores, and the winners of a retention evaluation, come after that."""
    plan = case.plan
    for round in range(1, plan.rounds + 1):
        if not all(debate.has_spoken(round, seat.agent) for seat in plan.seats):
            yield Round(number=round, variant=case.variant)
    if plan.moderators and debate.needs_verdict:
        if case.protocol == "debate":
            yield Concluding(variant=case.variant)
        else:
            yield Answering(variant=case.variant, costs_like=case.costs_like)


def sample_count(plan: Plan, costs_like: Plan | None, settings: Settings) -> int:
    """The number of answers in a vote on the documents of `plan`. 0 for a single answer."""
    return vote_size(costs_like.model_copy(update={"sources": plan.sources}), settings) if costs_like else 0


class Executor(Protocol):
    local_servers: set[str]
    """The models that `check` found on a real Ollama or llama.cpp server."""

    async def check(self, model: str) -> None:
        """Raises `InputError` for a model that is unavailable, and `AccountError` for a key that is refused."""

    async def run(self, debate: Debate, step: Step, log: EventLog, budget: Budget) -> None: ...


class LocalExecutor:
    """Scores and winners come from the default variant's prompts, so that a variant cannot change its measure."""

    def __init__(self, sessions: Mapping[str, Session]) -> None:
        self._sessions = sessions
        self.local_servers: set[str] = set()

    async def check(self, model: str) -> None:
        for session in self._sessions.values():
            session.registry.require_key(model)
            await session.check_models([model])
            spec = session.registry.spec(model)
            if spec.kind == "hosted" and spec.gives_odds:
                self.local_servers.add(model)

    async def run(self, debate: Debate, step: Step, log: EventLog, budget: Budget) -> None:
        session = self._sessions[DEFAULT_VARIANT if isinstance(step, Scoring | ChoosingWinner) else step.variant]
        plan = debate.plan  # an evaluation pays only for the calls that it estimated
        ctx = session.run_context(
            plan.language, log.emit, budget, sources=plan.sources, models=plan.models, free_embeddings=True
        )
        match step:
            case Round():
                await set_motion(debate, ctx)
                if step.number == 1:
                    await answer_first(debate, ctx)
                await run_round(debate, step.number, ctx)
            case Concluding():
                await conclude(debate, plan.moderators, ctx, explaining=False)
            case Answering():
                await set_motion(debate, ctx)
                await answer_without_debate(debate, ctx, samples=sample_count(plan, step.costs_like, ctx.settings))
            case Scoring():
                await score_debate(debate, step.scorer, ctx)
            case ChoosingWinner():
                await choose_winner(debate, step.moderators, ctx)


@contextmanager
def local_executor(session: Session, variants: Mapping[str, ConfigSnapshot]) -> Iterator[LocalExecutor]:
    with ExitStack() as stack:
        configs = {name: stack.enter_context(each.restored(session.settings)) for name, each in variants.items()}
        others = {name: session.with_config(config) for name, config in configs.items()}
        yield LocalExecutor({DEFAULT_VARIANT: session} | others)


async def check_models(models: Iterable[str], executor: Executor) -> dict[str, AccountError]:
    """Look the models up and load the local ones, at no charge. Returns those whose key is refused."""
    refused = {}

    async def check(model: str) -> None:
        try:
            await executor.check(model)
        except AccountError as error:
            refused[model] = error

    await gather([partial(check, model) for model in dict.fromkeys(models)])
    return refused
