"""Build each model once, with its wrappers for validation, limits, retries and caching."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import anyio

from debate.core.config.settings import Limits, Price, Settings
from debate.errors import InputError
from debate.models.cache import Cached, ResponseCache
from debate.models.embeddings import Embedder, HostedEncoder, LocalEncoder
from debate.models.hosted.adapter import Connection, HostedModel
from debate.models.hosted.servers import PrefixQueue
from debate.models.hosted.services import Service, first_set
from debate.models.protocol import Model, Request
from debate.models.spec import ModelSpec
from debate.models.wrappers import MIN_CEILING_TOKENS, Limited, Paced, Pacer, RateLimiter, Retrying, Validated

_LONG_PROMPT_TOKENS, _LONG_REPLY_TOKENS = 4000, 1200


@dataclass
class Account:
    """The client and limits of one account. Its adapters are shared too, since they remember rejected parameters."""

    connection: Connection
    limiter: RateLimiter
    adapters: dict[tuple[str, str, Price | None], HostedModel] = field(default_factory=dict)


Accounts = dict[tuple[Service, Limits], Account]


class ModelRegistry:
    """The models of one event loop, with their response cache.

    `embedded` makes the adapter for `local` and `local:...`. `share` is the number of worker processes
    among which each account's concurrency and rate are divided.
    Registries with the same `accounts` share clients and limits, and must be closed together.
    `paced` staggers requests, for a server that runs many jobs at once.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        home: Path,
        use_cache: bool = True,
        embedded: Callable[[str], Model],
        share: int = 1,
        accounts: Accounts | None = None,
        paced: bool = False,
    ) -> None:
        self.cache = ResponseCache(home / "cache", settings.cache, enabled=use_cache)
        self._settings = settings
        self._embedded = embedded
        self._share = max(1, share)
        self._pacer = Pacer() if paced else None
        self._models: dict[str, Cached] = {}
        self._adapters: dict[str, HostedModel] = {}
        self._embedders: dict[str, Embedder] = {}
        self._specs: dict[str, ModelSpec] = {}
        self._accounts = {} if accounts is None else accounts

    def spec(self, name: str) -> ModelSpec:
        """The model's abilities. Those that depend on its server are known after `check`."""
        if name not in self._specs:
            self._specs[name] = ModelSpec(name, self._settings)
        return self._specs[name]

    def get(self, name: str) -> Model:
        """Imports no SDK and needs no key until the cache misses."""
        return Paced(self._model(name), self._pacer) if self._pacer else self._model(name)

    def embedder(self, name: str) -> Embedder:
        """Raises `InputError` if `name` is not an embedding model."""
        if name not in self._embedders:
            self._embedders[name] = self._make_embedder(name)
        return self._embedders[name]

    def require_key(self, name: str) -> None:
        """Raise `InputError` if `name` is malformed, or needs a key that is not set."""
        spec = self.spec(name)
        if spec.kind == "hosted" and (problem := spec.service.key_problem(name)):
            raise InputError(problem, code="missing-key", model=name)

    def keyed_providers(self) -> list[str]:
        """The providers whose key is set, in the config's order."""
        return [name for name, provider in self._settings.providers.items() if first_set(provider.key_variables)]

    def price(
        self, name: str, input_tokens: int, output_tokens: int, *, read: int = 0, written: int = 0, searches: int = 0
    ) -> float | None:
        """USD for one request of this size; None where the price is unknown. See `Pricing.cost`."""
        if (spec := self.spec(name)).kind != "hosted":
            return 0.0
        return spec.pricing.cost(input_tokens, output_tokens, read=read, written=written, searches=searches)

    async def least_cost(self, name: str, request: Request) -> float | None:
        """USD that must be left in a budget for `request` to be sent."""
        if self.spec(name).kind != "hosted" or self.is_cached(name, request):
            return 0.0
        return (await self._adapters[name].quote(replace(request, ceiling=MIN_CEILING_TOKENS))).cost_usd

    def long_call_cost(self, name: str, prompt_tokens: int = 0) -> float:
        """USD for a request that is longer than most; 0 where the price is unknown. It is not an upper bound."""
        reply_tokens = _LONG_REPLY_TOKENS + self._settings.capability(name).thinking_room
        return self.price(name, max(prompt_tokens, _LONG_PROMPT_TOKENS), reply_tokens) or 0

    async def check(self, name: str, occasion: str) -> None:
        """Look the model up, unless it has already passed for the same `occasion`."""
        if self._pacer:
            await self._pacer.wait()
        spec = self.spec(name)
        spec.server = await self._model(name).check(occasion)
        if spec.server and spec.server.remote_host:
            spec.pricing.remote_host = spec.server.remote_host

    def is_cached(self, name: str, request: Request) -> bool:
        return self._model(name).contains(request)

    async def aclose(self) -> None:
        with anyio.CancelScope(shield=True):
            async with contextlib.AsyncExitStack() as closing:  # one failure must not leave the rest open
                closing.callback(self.cache.close)
                for model in self._models.values():
                    closing.push_async_callback(model.aclose)
                for embedder in self._embedders.values():
                    closing.push_async_callback(embedder.aclose)

    def _model(self, name: str) -> Cached:
        if name not in self._models:
            is_embedded = self.spec(name).kind == "embedded"
            self._models[name] = self._make_embedded(name) if is_embedded else self._make_hosted(name)
        return self._models[name]

    def _make_embedded(self, name: str) -> Cached:
        adapter = self._embedded(name)
        model = PrefixQueue(Retrying(Validated(adapter, thinking_room=512), self._settings.limits))
        return Cached(model, self.cache, lambda: getattr(adapter, "fingerprint", "local"))

    def _make_hosted(self, name: str) -> Cached:
        account, limits = self._account(name), self._settings.limits
        capability = self._settings.capability(name)
        origin = f"{account.connection.service.base_url} {capability.model_dump_json(exclude={'context_tokens'})}"
        adapter = self._adapters[name] = account.adapters.setdefault(
            (name, origin, self._settings.given_price(name)),
            HostedModel(
                name, account.connection, capability, self.spec(name).pricing, deadline=limits.deadline_seconds
            ),
        )
        model = Retrying(Limited(Validated(adapter, quote=adapter.quote, thinking_room=4096), account.limiter), limits)
        return Cached(
            PrefixQueue(model) if account.connection.service.name == "llamacpp" else model, self.cache, lambda: origin
        )

    def _make_embedder(self, name: str) -> Embedder:
        if not self.spec(name).gives_embeddings:
            raise InputError(
                f"`memory.embedding` is {name}, which gives no embeddings. "
                "Name an embedding model, such as openai:text-embedding-3-small, or write `local` or `off`."
            )
        if self.spec(name).kind == "embedded":
            local = LocalEncoder(name, threads=self._settings.local.threads)
            return Embedder(Validated(local), self.cache, local.fingerprint)
        account, limits = self._account(name), self._settings.limits
        hosted = HostedEncoder(name, account.connection, self.spec(name).pricing, deadline=limits.deadline_seconds)
        model = Retrying(Limited(Validated(hosted, quote=hosted.quote), account.limiter), limits)
        return Embedder(model, self.cache, account.connection.service.base_url)

    def _account(self, name: str) -> Account:
        service, limits = self.spec(name).service, self._settings.limits
        if (service, limits) not in self._accounts:
            self._accounts[service, limits] = Account(
                Connection(service, queue_length=limits.concurrency), RateLimiter(limits, self._share)
            )
        return self._accounts[service, limits]
