"""Build each model once, with its wrappers for validation, limits, retries and caching."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import anyio
import anyio.lowlevel

from debate.core.settings import Limits, ServiceSettings
from debate.errors import InputError
from debate.models.cache import Cached, ResponseCache
from debate.models.embeddings import EXAMPLE, Embedder, HostedEncoder, LocalEncoder
from debate.models.hosted import Connection, HostedModel
from debate.models.protocol import Model, Observer, Reply, Request, Wrapper
from debate.models.routes import Pricing, Service, find_service, first_set, is_embedded
from debate.models.wrappers import Limited, RateLimiter, Retrying, Validated

# Start requests no faster than the event loop can see them through.

_LONGEST_REST_SECONDS = 0.25


class Pace:
    """Hundreds of requests that start together also end together, and hold up everything else on the loop for seconds.

    So they start one by one. On an idle loop that takes no time; on a busy one, the wait comes before a request.
    """

    def __init__(self) -> None:
        self._line = anyio.Lock()

    async def turn(self) -> None:
        async with self._line:
            start = anyio.current_time()
            await anyio.lowlevel.checkpoint()
            # Reading a reply takes about twice the work of sending its request, and that is still to come.
            await anyio.sleep(min(2 * (anyio.current_time() - start), _LONGEST_REST_SECONDS))


class Paced(Wrapper):
    def __init__(self, inner: Model, pace: Pace) -> None:
        super().__init__(inner)
        self._pace = pace

    async def complete(self, request: Request, observer: Observer) -> Reply:
        await self._pace.turn()
        return await self.inner.complete(request, observer)


# Turn a model's name into a model that is vetted, limited, retried and cached.

Accounts = dict[tuple[Service, Limits], tuple[Connection, RateLimiter]]


class ModelRegistry:
    """The models of one process and one event loop, which share their accounts' limits and one cache.

    `embedded` makes the adapter for `local` and `local:...`. `share` is the number of worker processes
    among which each account's concurrency and rate are divided. `threads` is for a local embedding model.
    Pools that are given the same `accounts` share clients and limits, and must be closed together.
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
    ) -> None:
        self.cache = ResponseCache(home / "cache", services.cache, enabled=use_cache)
        self._services = services
        self._embedded = embedded
        self._threads = threads
        self._share = max(1, share)
        self._models: dict[str, Cached] = {}
        self._embedders: dict[str, Embedder] = {}
        self._pricings: dict[str, Pricing] = {}
        self._accounts = {} if accounts is None else accounts

    def get(self, spec: str) -> Model:
        """The model that `spec` names. Imports no SDK and needs no key until the cache misses."""
        return self._model(spec)

    def embedder(self, spec: str) -> Embedder:
        """The embedding model that `spec` names. Raises `InputError` if it can name none."""
        if spec not in self._embedders:
            self._embedders[spec] = self._embedder(spec)
        return self._embedders[spec]

    def require_key(self, spec: str) -> None:
        """Raise `InputError` if `spec` is malformed, or needs a key that is not set."""
        if _is_hosted(spec) and (problem := find_service(spec, self._services).key_problem(spec)):
            raise InputError(problem)

    def keyed_providers(self) -> list[str]:
        """The providers whose key is set, in the config's order."""
        return [name for name, provider in self._services.providers.items() if first_set(provider.key_variables)]

    def price(self, spec: str, input_tokens: int, output_tokens: int) -> float | None:
        """USD for one request of this size; None where the price is unknown."""
        return self._pricing(spec).cost(input_tokens, output_tokens) if _is_hosted(spec) else 0.0

    async def check(self, spec: str, occasion: str) -> None:
        """Look the model up, unless it has already passed for the same `occasion`."""
        await self._model(spec).check(occasion)

    async def is_cached(self, spec: str, request: Request) -> bool:
        return self._model(spec).holds(request)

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
            self._models[spec] = self._local(spec) if is_embedded(spec) else self._hosted(spec)
        return self._models[spec]

    def _local(self, spec: str) -> Cached:
        adapter = self._embedded(spec)
        model = Retrying(Validated(adapter, quote=_free, room=512), self._services.limits)
        return Cached(model, self.cache, lambda: getattr(adapter, "fingerprint", "local"))

    def _hosted(self, spec: str) -> Cached:
        service, limits = find_service(spec, self._services), self._services.limits
        connection, allowance = self._account(service)
        capability = self._services.capability(spec)
        adapter = HostedModel(spec, connection, capability, self._pricing(spec), deadline=limits.deadline_seconds)
        model = Retrying(Limited(Validated(adapter, quote=adapter.quote, room=4096), allowance), limits)
        origin = f"{service.base_url} {capability.model_dump_json()}"
        return Cached(model, self.cache, lambda: origin)

    def _embedder(self, spec: str) -> Embedder:
        if spec.partition(":")[0] in ("anthropic", "nli", "human") or spec == "local":
            raise InputError(
                f"`memory.embedding` is {spec}, which gives no embeddings. "
                f"Name an embedding model, such as openai:text-embedding-3-small or {EXAMPLE}."
            )
        if is_embedded(spec):
            local = LocalEncoder(spec, threads=self._threads)
            return Embedder(Validated(local, quote=_free, room=0), self.cache, local.fingerprint)
        service, limits = find_service(spec, self._services), self._services.limits
        connection, allowance = self._account(service)
        hosted = HostedEncoder(spec, connection, self._pricing(spec), deadline=limits.deadline_seconds)
        model = Retrying(Limited(Validated(hosted, quote=hosted.quote, room=0), allowance), limits)
        return Embedder(model, self.cache, service.base_url)

    def _account(self, service: Service) -> tuple[Connection, RateLimiter]:
        limits = self._services.limits
        if (service, limits) not in self._accounts:
            self._accounts[service, limits] = Connection(service), RateLimiter(limits, self._share)
        return self._accounts[service, limits]

    def _pricing(self, spec: str) -> Pricing:
        if spec not in self._pricings:
            service = find_service(spec, self._services)
            self._pricings[spec] = Pricing(service, spec.partition(":")[2], self._services.given_price(spec))
        return self._pricings[spec]


def _is_hosted(spec: str) -> bool:
    return not (is_embedded(spec) or spec == "human" or spec.startswith("nli:"))


async def _free(request: Request) -> float:
    return 0.0
