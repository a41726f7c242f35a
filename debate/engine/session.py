"""The settings, models and history that the runs of one process share."""

import os
from collections.abc import AsyncIterator, Callable, Hashable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from copy import copy
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path

import anyio.lowlevel

from debate.core.catalog import Phrases, load_phrases
from debate.core.events import Event
from debate.core.files import home
from debate.core.history import History
from debate.core.plan import Plan, RunOptions
from debate.core.settings import Settings, load_config
from debate.engine.client import Budget, ModelClient
from debate.engine.context import RunContext, gather
from debate.engine.judge import Judges
from debate.engine.log import RunListener
from debate.engine.memory import Memory
from debate.engine.rules import Rules, load_rules
from debate.errors import InputError, ModelError, UnknownModelError
from debate.inputs.passages import SourceIndex
from debate.models.cache import Cached
from debate.models.embedded import EmbeddedModel
from debate.models.embeddings import Embedder
from debate.models.protocol import Model
from debate.models.registry import Accounts, ModelRegistry, Pace, Paced
from debate.records import Source

# The models of one process, for work whose settings or use of the cache may differ.


@dataclass
class Stock:
    """What is made from one set of settings."""

    settings: Settings
    use_cache: bool
    registry: ModelRegistry
    judges: Judges
    lent: dict[bool, ModelRegistry] = field(default_factory=dict)
    """By whether it uses the cache."""


class Pools:
    """Work with equal settings shares one pool. Work with equal `limits` shares each account's allowance."""

    def __init__(self, embedded: Callable[[str], Model], *, use_cache: bool, share: int) -> None:
        self._embedded = embedded
        self._use_cache = use_cache
        self._share = share
        self._stocks: list[Stock] = []
        self._accounts: Accounts = {}
        self._pace = Pace()

    def stock(self, settings: Settings, *, use_cache: bool | None = None) -> Stock:
        use_cache = self._use_cache if use_cache is None else use_cache
        if known := next((s for s in self._stocks if (s.use_cache, s.settings) == (use_cache, settings)), None):
            return known
        registry = ModelRegistry(
            settings,
            home=home(),
            use_cache=use_cache,
            embedded=self._embedded,
            share=self._share,
            threads=settings.local.threads,
            accounts=self._accounts,
        )
        self._stocks.append(Stock(settings, use_cache, registry, Judges(settings, registry)))
        return self._stocks[-1]

    def lend(self, stock: Stock, *, use_cache: bool) -> ModelRegistry:
        """The stock's models, for one of many jobs at once."""
        if use_cache not in stock.lent:
            stock.lent[use_cache] = _Lent(stock, self._pace, use_cache=use_cache)
        return stock.lent[use_cache]

    async def aclose(self) -> None:
        async with AsyncExitStack() as closing:
            for stock in self._stocks:
                for registry in (stock.registry, *stock.lent.values()):
                    closing.push_async_callback(registry.aclose)


class _Lent(ModelRegistry):
    """Another pool's models, paced. Without the cache they are taken from beneath it, and so still share limits."""

    def __init__(self, stock: Stock, pace: Pace, *, use_cache: bool) -> None:
        settings, self._owner = stock.settings, stock.registry
        super().__init__(settings, home=home(), use_cache=False, embedded=self.get, threads=settings.local.threads)
        self._pace = pace
        self._use_cache = use_cache

    def get(self, spec: str) -> Model:
        model = self._owner.get(spec)
        assert isinstance(model, Cached)
        return Paced(model if self._use_cache else model.inner, self._pace)

    def embedder(self, spec: str) -> Embedder:
        return self._owner.embedder(spec) if self._use_cache else super().embedder(spec)

    async def check(self, spec: str, occasion: str) -> None:
        await self._pace.turn()
        await self._owner.check(spec, occasion)


# The settings, models and history that the debates of one process share.


class Session:
    """Use it through `open_session`. `share` is the number of processes among which each account's limits are divided."""

    def __init__(self, run_options: RunOptions, listener: RunListener, *, share: int = 1) -> None:
        self.run_options = run_options
        self.listener = listener
        self.downloadable: dict[str, str | None] = {}
        """For each hub repo that was asked about, why it cannot be had; None if it can."""
        self._configure()
        embedded = cache(lambda spec: EmbeddedModel(spec, self.settings.local))  # one copy of the weights for all pools
        self._pools = Pools(embedded, use_cache=run_options.use_cache, share=share)
        stock = self._pools.stock(self.settings)
        self.registry, self.judges = stock.registry, stock.judges

    def beside(self, run_options: RunOptions, listener: RunListener) -> "Session":
        """For other work at the same time, with the same history, models and limits. It closes with this one."""
        other = self._for(run_options, listener)
        if (run_options.folder, run_options.config) != (self.run_options.folder, self.run_options.config):
            other._configure()
        stock = self._pools.stock(other.settings)
        other.registry, other.judges = self._pools.lend(stock, use_cache=run_options.use_cache), stock.judges
        return other

    def anew(self, run_options: RunOptions, listener: RunListener) -> "Session":
        """As `beside`, but with the config read again and no pacing."""
        other = self._for(run_options, listener)
        other._configure()
        stock = self._pools.stock(other.settings, use_cache=run_options.use_cache)
        other.registry, other.judges = stock.registry, stock.judges
        return other

    def _for(self, run_options: RunOptions, listener: RunListener) -> "Session":
        other = copy(self)
        other.run_options, other.listener, other.history = run_options, listener, self.history
        return other

    def _configure(self) -> None:
        run_options = self.run_options
        config = load_config(
            Path(run_options.config) if run_options.config else None, Path(run_options.folder), self.listener.notice
        )
        self.settings = config.settings
        self.stance_folders = config.stance_folders
        self._phrases: dict[str, Phrases] = {}
        self._rules: dict[str, Rules] = {}

    @cached_property
    def history(self) -> History:
        return History(home())

    @property
    def out(self) -> Path:
        """The folder for reports."""
        return Path(self.run_options.folder, Path(self.run_options.out or self.settings.out).expanduser())

    def phrases(self, language: str) -> Phrases:
        if language not in self._phrases:
            self._phrases[language] = load_phrases(language, self.stance_folders)
        return self._phrases[language]

    def rules(self, language: str) -> Rules:
        if language not in self._rules:
            self._rules[language] = load_rules(language, self.stance_folders)
        return self._rules[language]

    def run_context(
        self,
        language: str,
        emit: Callable[[Event], None],
        budget: Budget,
        *,
        fallback: tuple[str, ...] = (),
        sources: tuple[Source, ...] = (),
    ) -> RunContext:
        client = ModelClient(self.registry, budget, emit, self.listener, fallback)
        source_index = SourceIndex(sources, language)
        memory = Memory(self.settings, self.phrases(language), client, self.registry)
        return RunContext(
            self.settings, self.phrases(language), self.rules(language), source_index, self.judges, client, memory
        )

    async def check_models(self, models: Iterable[str], *, lenient: bool = False, occasion: str = "") -> None:
        """Look every model up at no charge, and fetch local weights. If `lenient`, a model may fail.

        Work that is done again names the same `occasion`, and so skips the look-ups that it has passed.
        Raises `InputError` for a model that does not exist, and `AccountError` for a key that is refused.
        """

        async def check(model: str) -> None:
            try:
                await (self.judges if model.startswith("nli:") else self.registry).check(model, occasion)
            except ModelError as error:
                if not lenient:
                    raise InputError(str(error)) if isinstance(error, UnknownModelError) else error from None
                self.listener.notice(str(error))

        await gather([partial(check, model) for model in dict.fromkeys(models)])

    async def aclose(self) -> None:
        await self._pools.aclose()
        if "history" in vars(self):
            self.history.close()


def models_of(plan: Plan) -> list[str]:
    """Every model that the plan means to call, fallbacks aside."""
    return [*(seat.model for seat in plan.seats), *plan.moderators, *([plan.judge] if plan.judge else [])]


# Let the debates that a program holds at once share their clients, weights, account limits and history.


@dataclass
class _Shared:
    session: Session
    users: int = 0


_OPEN: dict[Hashable, _Shared] = {}


@asynccontextmanager
async def open_session(run_options: RunOptions, listener: RunListener, *, share: int = 1) -> AsyncIterator[Session]:
    """The last run to end closes the shared resources. Each reads the config files for itself."""
    # Clients belong to one event loop, and keep the keys and addresses that they were made with.
    key = (anyio.lowlevel.current_token(), home(), share, frozenset(os.environ.items()))
    if shared := _OPEN.get(key):
        session = shared.session.anew(run_options, listener)
    else:
        session = Session(run_options, listener, share=share)
        shared = _OPEN[key] = _Shared(session)
    shared.users += 1
    try:
        yield session
    finally:
        shared.users -= 1
        if not shared.users:
            del _OPEN[key]
            await shared.session.aclose()
