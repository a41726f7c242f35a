"""Sessions: the settings of one run, and the models and history that it shares with concurrent runs."""

import os
import re
from collections.abc import AsyncIterator, Callable, Hashable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from copy import copy
from functools import cache, cached_property, partial
from pathlib import Path

import anyio.lowlevel

from debate.core.config.catalog import Phrases, load_phrases
from debate.core.config.files import home
from debate.core.config.settings import Config, Settings, load_config
from debate.core.events import Event
from debate.core.model_name import PROVIDERS
from debate.core.plan import RunOptions
from debate.core.storage.history import History
from debate.documents.passages import index_of, screened
from debate.documents.query import database_of
from debate.engine.budget import Budget
from debate.engine.cleaning.rules import Rules, load_rules
from debate.engine.client import ModelClient, gather
from debate.engine.context import RunContext
from debate.engine.evidence.library import Library
from debate.engine.judge.classifier import Classifiers
from debate.engine.log import RunListener
from debate.engine.memory.embeddings import Embeddings, embedding_model
from debate.engine.memory.memory import Memory
from debate.engine.memory.search import Search
from debate.errors import InputError, ModelError, UnknownModelError
from debate.models.local.llama import EmbeddedModel
from debate.models.protocol import Model
from debate.models.registry import Accounts, ModelRegistry
from debate.models.spec import ModelSpec
from debate.records import Source

_OPEN: dict[Hashable, "_Resources"] = {}
# What the SDKs and their HTTP clients read, and the usual names of an endpoint's key and address.
_CLIENT_VARIABLE = re.compile(r"(OPENAI|ANTHROPIC|GOOGLE|GEMINI|SSL)_.*|.*_(PROXY|KEY|HOST)", re.IGNORECASE)


@asynccontextmanager
async def open_session(
    run_options: RunOptions,
    listener: RunListener,
    *,
    share: int = 1,
    parent: "Session | None" = None,
    config: Config | None = None,
) -> AsyncIterator["Session"]:
    """Sessions that are open at the same time share clients, weights, account limits and the history.

    `share` is the number of processes among which each account's limits are divided. A server passes its own session
    as the `parent` of each job. The job's requests are then paced, and the server's config is not read again.
    `config` replaces the files that `run_options` would have read.
    """
    # Clients belong to one event loop.
    key = parent._key if parent else (anyio.lowlevel.current_token(), home(), share)
    session = Session(run_options, listener, share=share, parent=parent, config=config, key=key)
    resources = _OPEN[key] = session._resources
    resources.sessions += 1
    try:
        yield session
    finally:
        resources.sessions -= 1
        if not resources.sessions:
            del _OPEN[key]
            await session.aclose()


class Session:
    """Create one with `open_session`. One that is created directly shares nothing, and must be closed."""

    def __init__(
        self,
        run_options: RunOptions,
        listener: RunListener,
        *,
        share: int = 1,
        parent: "Session | None" = None,
        config: Config | None = None,
        key: Hashable = None,
    ) -> None:
        self.run_options = run_options
        self.listener = listener
        self.settings: Settings
        self.stance_folders: tuple[Path, ...]
        self._phrases: dict[str, Phrases] = {}
        self._rules: dict[str, Rules] = {}
        folder, file = run_options.folder, run_options.config
        if parent and (folder, file) == (parent.run_options.folder, parent.run_options.config):
            self.settings, self.stance_folders = parent.settings, parent.stance_folders
            self._phrases, self._rules = parent._phrases, parent._rules
        else:
            config = config or load_config(Path(file) if file else None, Path(folder), listener.notice)
            self.settings, self.stance_folders = config.settings, config.stance_folders
        self._key = key
        self._resources = _OPEN.get(key) or _Resources(self.settings, share)
        self.downloadable = self._resources.downloadable
        """For each hub repo that was looked up, why it cannot be downloaded; None if it can."""
        use_cache = run_options.use_cache and (parent is None or parent.run_options.use_cache)
        self.registry, self.classifiers = self._resources.models(self.settings, use_cache, paced=parent is not None)

    @staticmethod
    def make_embedded(spec: ModelSpec) -> Model:
        """The adapter for `local:...`. Tests put a fake model here."""
        return EmbeddedModel(spec.name, spec.settings.local, spec.profile().lean)

    @property
    def history(self) -> History:
        return self._resources.history

    @property
    def config(self) -> Config:
        return Config(self.settings, self.stance_folders)

    @property
    def out(self) -> Path:
        """The folder for reports."""
        return Path(self.run_options.folder, Path(self.run_options.out or self.settings.out).expanduser())

    def with_config(self, config: Config) -> "Session":
        """A session with other settings and stance files, which is valid for as long as this one."""
        other = copy(self)
        other.settings, other.stance_folders = config.settings, config.stance_folders
        other._phrases, other._rules = {}, {}
        use_cache = self.run_options.use_cache
        other.registry, other.classifiers = self._resources.models(config.settings, use_cache, paced=False)
        return other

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
        words: int | None = None,
        models: Iterable[str] = (),
        free_embeddings: bool = False,
    ) -> RunContext:
        """`models` decide the default embedding model. With `free_embeddings`, a hosted one is not used."""
        client = ModelClient(self.registry, budget, emit, self.listener, fallback)
        sources = tuple(map(screened, sources))
        index = index_of(sources, language)
        phrases = self.phrases(language)
        model = embedding_model(self.settings.memory.embedding, models)
        if free_embeddings and model and self.registry.spec(model).kind != "embedded":
            model = None
        embeddings = Embeddings(model, client, self.registry)
        library = Library(index, database_of(sources), Search(index, embeddings), phrases)
        rules, memory = self.rules(language), Memory(phrases, embeddings)
        return RunContext(self.settings, phrases, rules, self.classifiers, client, memory, library, words)

    async def check_models(self, models: Iterable[str], *, lenient: bool = False, occasion: str = "") -> None:
        """Look every model up at no charge, and fetch local weights. With `lenient`, failures are only notices.

        A repeated run passes the same `occasion`, and so skips the look-ups that succeeded before.
        Raises `InputError` for a model that does not exist, and `AccountError` for a rejected key.
        """

        async def check(model: str) -> None:
            try:
                if self.registry.spec(model).kind == "classifier":
                    await self.classifiers.check(model)
                else:
                    await self.registry.check(model, occasion)
            except ModelError as error:
                error.facts["model"] = model
                if not lenient:
                    is_input = isinstance(error, UnknownModelError)
                    raise InputError(str(error), code=error.code, model=model) if is_input else error from None
                self.listener.notice(str(error))

        parts = (part for spec in map(self.registry.spec, models) for part in (spec.first, spec.second) if part)
        await gather([partial(check, model) for model in dict.fromkeys(parts)])

    def forget_replies(self) -> None:
        """Drop the replies and documents that the sessions of this process hold in memory."""
        for _, registry, _ in self._resources.registries:
            registry.cache.forget()
        index_of.cache_clear()
        database_of.cache_clear()

    async def aclose(self) -> None:
        await self._resources.aclose()


class _Resources:
    """What concurrent sessions share. Those with equal settings, keys and addresses also share one registry."""

    def __init__(self, settings: Settings, share: int) -> None:
        self.sessions = 0
        self.downloadable: dict[str, str | None] = {}
        self._share = share
        self._accounts: dict[Hashable, Accounts] = {}
        self._embedded = cache(lambda name: Session.make_embedded(ModelSpec(name, settings)))  # one copy of the weights
        self.registries: list[tuple[object, ModelRegistry, Classifiers]] = []  # settings are not hashable

    @cached_property
    def history(self) -> History:
        return History()

    def models(self, settings: Settings, use_cache: bool, *, paced: bool) -> tuple[ModelRegistry, Classifiers]:
        environment = _client_environment(settings)
        key = (use_cache, paced, settings, environment)
        for known, registry, classifiers in self.registries:
            if known == key:
                return registry, classifiers
        registry = ModelRegistry(
            settings,
            home=home(),
            use_cache=use_cache,
            embedded=self._embedded,
            share=self._share,
            accounts=self._accounts.setdefault(environment, {}),
            paced=paced,
        )
        classifiers = Classifiers(registry.cache, settings.local.threads)
        self.registries.append((key, registry, classifiers))
        return registry, classifiers

    async def aclose(self) -> None:
        async with AsyncExitStack() as closing:
            if "history" in vars(self):
                closing.callback(self.history.close)
            for _, registry, _ in self.registries:
                closing.push_async_callback(registry.aclose)


def _client_environment(settings: Settings) -> Hashable:
    """The variables that a client keeps from its creation. Libraries set others as they load, which must not count."""
    named = [name for provider in settings.providers.values() for name in provider.key_variables]
    named += [name for each in settings.endpoints.values() for name in (each.key_variable, each.host_variable) if name]
    named += [sdk.address_variable for sdk in PROVIDERS.values()]
    names = [*named, *filter(_CLIENT_VARIABLE.fullmatch, os.environ)]
    return frozenset((name, os.environ[name]) for name in names if name in os.environ)
