"""Build each model once, with its wrappers for validation, limits, retries and caching."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import anyio

from debate.core.settings import Limits, Price, ServiceSettings
from debate.errors import InputError
from debate.models.cache import Cached, ResponseCache
from debate.models.embeddings import EXAMPLE, Embedder, HostedEncoder, LocalEncoder
from debate.models.hosted.adapter import Connection, HostedModel
from debate.models.hosted.servers import PrefixQueue
from debate.models.hosted.services import Pricing, Service, find_service, first_set, is_embedded
from debate.models.protocol import Model, Request, ServerInfo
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
    among which each account's concurrency and rate are divided. `threads` is for a local embedding model.
    Registries with the same `accounts` share clients and limits, and must be closed together.
    `paced` staggers requests, for a server that runs many jobs at once.
    """

    def __init__(
        self,
        services: ServiceSettings,
        *,
        home: Path,
        use_cache: bool = True,
        embedded: Callable[[str], Model],
        share: int = 1,
        threads: int | None = None,
        accounts: Accounts | None = None,
        paced: bool = False,
    ) -> None:
        self.cache = ResponseCache(home / "cache", services.cache, enabled=use_cache)
        self._services = services
        self._embedded = embedded
        self._threads = threads
        self._share = max(1, share)
        self._pacer = Pacer() if paced else None
        self._models: dict[str, Cached] = {}
        self._adapters: dict[str, HostedModel] = {}
        self._embedders: dict[str, Embedder] = {}
        self._pricings: dict[str, Pricing] = {}
        self._accounts = {} if accounts is None else accounts

    def get(self, spec: str) -> Model:
        """The model that `spec` names. Imports no SDK and needs no key until the cache misses."""
        return Paced(self._model(spec), self._pacer) if self._pacer else self._model(spec)

    def embedder(self, spec: str) -> Embedder:
        """Raises `InputError` if `spec` is not an embedding model."""
        if spec not in self._embedders:
            self._embedders[spec] = self._make_embedder(spec)
        return self._embedders[spec]

    def require_key(self, spec: str) -> None:
        """Raise `InputError` if `spec` is malformed, or needs a key that is not set."""
        if _is_hosted(spec) and (problem := find_service(spec, self._services).key_problem(spec)):
            raise InputError(problem, code="missing-key", model=spec)

    def keyed_providers(self) -> list[str]:
        """The providers whose key is set, in the config's order."""
        return [name for name, provider in self._services.providers.items() if first_set(provider.key_variables)]

    def price(self, spec: str, input_tokens: int, output_tokens: int) -> float | None:
        """USD for one request of this size; None where the price is unknown."""
        return self._pricing(spec).cost(input_tokens, output_tokens) if _is_hosted(spec) else 0.0

    async def least_cost(self, spec: str, request: Request) -> float | None:
        """USD that must be left in a budget for `request` to be sent."""
        if not _is_hosted(spec) or await self.is_cached(spec, request):
            return 0.0
        return (await self._adapters[spec].quote(replace(request, ceiling=MIN_CEILING_TOKENS))).cost_usd

    def long_call_cost(self, spec: str, prompt_tokens: int = 0) -> float:
        """USD for a request that is longer than most; 0 where the price is unknown. It is not an upper bound."""
        reply_tokens = _LONG_REPLY_TOKENS + self._services.capability(spec).thinking_room
        return self.price(spec, max(prompt_tokens, _LONG_PROMPT_TOKENS), reply_tokens) or 0

    async def check(self, spec: str, occasion: str) -> None:
        """Look the model up, unless it has already passed for the same `occasion`."""
        if self._pacer:
            await self._pacer.wait()
        server = await self._model(spec).check(occasion)
        if server and server.remote_host:
            self._pricing(spec).remote_host = server.remote_host

    def destination(self, spec: str) -> str | None:
        """The service and host that get text sent to `spec`, such as `openai (api.openai.com)`. Makes no request.

        None if the text stays on this machine. A provider's address on this machine is taken for a proxy.
        """
        spec = spec.partition("+")[2] if spec.startswith("nli:") else spec
        if spec in ("", "off") or not _is_hosted(spec):
            return None
        service, remote_host = find_service(spec, self._services), self._pricing(spec).remote_host
        if service.dialect == "compatible" and service.on_this_machine:
            return f"{service.name} ({remote_host})" if remote_host else None
        return f"{service.name} ({', '.join(filter(None, (service.host, remote_host)))})"

    def server(self, spec: str) -> ServerInfo | None:
        """What `check` found at an `ollama` or `llamacpp` endpoint."""
        return self._models[spec].server if spec in self._models else None

    async def is_cached(self, spec: str, request: Request) -> bool:
        return self._model(spec).contains(request)

    async def aclose(self) -> None:
        with anyio.CancelScope(shield=True):
            async with contextlib.AsyncExitStack() as closing:  # one failure must not leave the rest open
                closing.callback(self.cache.close)
                for model in self._models.values():
                    closing.push_async_callback(model.aclose)
                for embedder in self._embedders.values():
                    closing.push_async_callback(embedder.aclose)

    def _model(self, spec: str) -> Cached:
        if spec not in self._models:
            self._models[spec] = self._make_embedded(spec) if is_embedded(spec) else self._make_hosted(spec)
        return self._models[spec]

    def _make_embedded(self, spec: str) -> Cached:
        adapter = self._embedded(spec)
        model = PrefixQueue(Retrying(Validated(adapter, thinking_room=512), self._services.limits))
        return Cached(model, self.cache, lambda: getattr(adapter, "fingerprint", "local"))

    def _make_hosted(self, spec: str) -> Cached:
        account, limits = self._account(spec), self._services.limits
        capability = self._services.capability(spec)
        origin = f"{account.connection.service.base_url} {capability.model_dump_json()}"
        adapter = self._adapters[spec] = account.adapters.setdefault(
            (spec, origin, self._services.given_price(spec)),
            HostedModel(spec, account.connection, capability, self._pricing(spec), deadline=limits.deadline_seconds),
        )
        model = Retrying(Limited(Validated(adapter, quote=adapter.quote, thinking_room=4096), account.limiter), limits)
        return Cached(PrefixQueue(model) if spec.startswith("llamacpp:") else model, self.cache, lambda: origin)

    def _make_embedder(self, spec: str) -> Embedder:
        if spec.partition(":")[0] in ("anthropic", "nli", "human") or spec == "local":
            raise InputError(
                f"`memory.embedding` is {spec}, which gives no embeddings. "
                f"Name an embedding model, such as openai:text-embedding-3-small or {EXAMPLE}."
            )
        if is_embedded(spec):
            local = LocalEncoder(spec, threads=self._threads)
            return Embedder(Validated(local), self.cache, local.fingerprint)
        account, limits = self._account(spec), self._services.limits
        hosted = HostedEncoder(spec, account.connection, self._pricing(spec), deadline=limits.deadline_seconds)
        model = Retrying(Limited(Validated(hosted, quote=hosted.quote), account.limiter), limits)
        return Embedder(model, self.cache, account.connection.service.base_url)

    def _account(self, spec: str) -> Account:
        service, limits = find_service(spec, self._services), self._services.limits
        if (service, limits) not in self._accounts:
            self._accounts[service, limits] = Account(
                Connection(service, queue_length=limits.concurrency), RateLimiter(limits, self._share)
            )
        return self._accounts[service, limits]

    def _pricing(self, spec: str) -> Pricing:
        if spec not in self._pricings:
            service = find_service(spec, self._services)
            self._pricings[spec] = Pricing(service, spec, self._services.given_price(spec))
        return self._pricings[spec]


def _is_hosted(spec: str) -> bool:
    return not (is_embedded(spec) or spec == "human" or spec.startswith("nli:"))
