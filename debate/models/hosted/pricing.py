"""The prices and the context window of a hosted model, as far as they are known without asking its service."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import anyio.to_thread

from debate.core.config.settings import Price
from debate.core.model_name import ModelName
from debate.models.hosted.services import Service
from debate.records import Usage

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

# No service starts a higher price tier below this many prompt tokens, so flat rates apply up to here.
_FIRST_TIER = 32_000
_PROBE_TOKENS = 1000
_SEARCH_USD = 0.01  # at both OpenAI and Anthropic; for a model that the price data lacks


@dataclass(frozen=True)
class _Rates:
    """USD per request, and per token of each kind."""

    request: float
    input: float
    output: float
    read: float
    written: float


class Pricing:
    """The prices of one hosted model: from the user's config, or else from genai-prices, or else unknown.

    Rates are computed once, because a look-up takes 0.4 ms.
    """

    def __init__(self, service: Service, spec: str, given: Price | None) -> None:
        self.remote_host = service.cloud_host(spec)
        """Where the server forwards the model. A look-up sets it too, since a copy can have any name."""
        self._service = service
        self._model = ModelName(spec).id
        self._given = given
        self._is_own_server = service.is_own_server
        self._loaded = self._is_own_server

    @property
    def is_free(self) -> bool:
        return self._is_own_server and not (self._given or self.remote_host)

    @cached_property
    def context_tokens(self) -> int | None:
        if self._is_own_server:
            return None
        try:
            return self._calculate().model.context_window
        except (LookupError, ValueError):
            return None

    async def load(self) -> None:
        """Read the price data off the event loop: it takes a quarter of a second."""
        if not self._loaded:
            await anyio.to_thread.run_sync(lambda: (self._rates, self.context_tokens))
            self._loaded = True

    def cost(
        self, input_tokens: int, output_tokens: int, *, read: int = 0, written: int = 0, searches: int = 0
    ) -> float | None:
        """USD, or None if unknown. `read` and `written` count input tokens from and to the service's prompt cache."""
        if self.is_free:
            return 0.0
        rates = self._rates
        if rates is None:
            return None
        read = min(read, input_tokens)
        written = min(written, input_tokens - read)
        fees = searches and searches * self._search_fee
        if input_tokens > _FIRST_TIER and self._given is None:
            return fees + self._look_up(input_tokens, output_tokens, read, written)
        prompt = (input_tokens - read - written) * rates.input + read * rates.read + written * rates.written
        return fees + rates.request + prompt + output_tokens * rates.output

    def worst_case(self, input_tokens: int, output_tokens: int, *, may_cache: bool = False, searches: int = 0) -> Usage:
        """With `may_cache`, the whole prompt may be written to the service's cache, for which some charge more."""
        surcharge = may_cache and self._rates is not None and self._rates.written > self._rates.input
        cost = self.cost(input_tokens, output_tokens, written=input_tokens if surcharge else 0, searches=searches)
        return Usage(input_tokens=input_tokens, output_tokens=output_tokens, cost_usd=cost, searches=searches)

    @cached_property
    def _search_fee(self) -> float:
        try:
            return float(self._calculate(web_searches=1).total_price) or _SEARCH_USD
        except (LookupError, ValueError):
            return _SEARCH_USD

    @cached_property
    def _rates(self) -> _Rates | None:
        if self._given:
            per_input = self._given.input / 1e6
            return _Rates(0, per_input, self._given.output / 1e6, per_input, per_input)
        if self._is_own_server:
            return None
        try:
            fee = self._look_up(0, 0, 0, 0)
            probes = (
                (_PROBE_TOKENS, 0, 0, 0),
                (0, _PROBE_TOKENS, 0, 0),
                (_PROBE_TOKENS, 0, _PROBE_TOKENS, 0),
                (_PROBE_TOKENS, 0, 0, _PROBE_TOKENS),
            )
            return _Rates(fee, *((self._look_up(*probe) - fee) / _PROBE_TOKENS for probe in probes))
        except (LookupError, ValueError):
            return None

    def _look_up(self, input_tokens: int, output_tokens: int, read: int, written: int) -> float:
        cache = {"cache_read_tokens": read, "cache_write_tokens": written}
        return float(self._calculate(input_tokens=input_tokens, output_tokens=output_tokens, **cache).total_price)

    def _calculate(self, **counts: int) -> "PriceCalculation":
        from genai_prices import Usage as Tokens
        from genai_prices import calc_price

        usage = Tokens(**counts)
        if self._service.dialect == "compatible":  # the user chooses an endpoint's name, so match its address
            return calc_price(usage, self._model, provider_api_url=self._service.base_url)
        return calc_price(usage, self._model, provider_id=self._service.dialect)
