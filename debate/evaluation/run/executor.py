"""Run one step of one debate. `cluster.py` does the same on other machines."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Protocol

from debate.core.state import Debate
from debate.engine.budget import Budget
from debate.engine.client import gather
from debate.engine.log import EventLog
from debate.engine.rounds import run_round
from debate.engine.session import Session
from debate.engine.verdict.conclusion import choose_winner
from debate.errors import AccountError
from debate.evaluation.results import DEFAULT_VARIANT
from debate.evaluation.retention.scoring import score_debate
from debate.evaluation.snapshot import ConfigSnapshot
from debate.records import Record


class Round(Record):
    number: int
    variant: str


class Scoring(Record):
    scorer: str


class Voting(Record):
    moderators: tuple[str, ...]


Step = Round | Scoring | Voting


class Executor(Protocol):
    local_servers: set[str]
    """The models that `check` found on a real Ollama or llama.cpp server."""

    async def check(self, model: str) -> None:
        """Raises `InputError` for a model that is unavailable, and `AccountError` for a key that is refused."""

    async def run(self, debate: Debate, step: Step, log: EventLog, budget: Budget) -> None: ...


class LocalExecutor:
    """Scorers and moderators get the default variant's prompts, so that a variant cannot change how it is measured."""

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
        session = self._sessions[step.variant if isinstance(step, Round) else DEFAULT_VARIANT]
        plan = debate.plan  # an evaluation pays only for the calls that it estimated
        ctx = session.run_context(
            plan.language, log.emit, budget, sources=plan.sources, models=plan.models, free_embeddings=True
        )
        match step:
            case Round():
                await run_round(debate, step.number, ctx)
            case Scoring():
                await score_debate(debate, step.scorer, ctx)
            case Voting():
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
