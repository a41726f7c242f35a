"""Resolve a model's name to its service, address, key and price."""

import difflib
import ipaddress
import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

import anyio.to_thread

from debate.core.settings import Endpoint, Price, ProviderName, ServiceSettings, is_cloud_model, web_address
from debate.errors import InputError
from debate.records import Usage

# The SDKs' own variables and defaults, repeated because a cache key must be made without importing an SDK.
_ADDRESSES = {
    "openai": ("OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "anthropic": ("ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    "google": ("GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"),
}
_FAMILIES = {"gpt": "openai", "chatgpt": "openai", "claude": "anthropic", "gemini": "google"}
# No service starts a higher price tier below this many prompt tokens, so flat rates apply up to here.
_FIRST_TIER = 32_000
_PROBE_TOKENS = 1000


@dataclass(frozen=True, kw_only=True)
class Service:
    """One account at a provider or an endpoint."""

    name: str
    dialect: ProviderName | Literal["compatible"]
    base_url: str = field(repr=False)
    key_variables: tuple[str, ...]
    cheap_model: str = field(default="", compare=False)
    address_setting: str = field(default="", compare=False)
    """The variable or config key that gives `base_url`."""

    @property
    def advice(self) -> str:
        """What to check when there is no connection."""
        server = "`ollama serve`" if self.name == "ollama" else f"the {self.name} server"
        first = f"that {server} is running" if self.on_this_machine else "your network"
        return f"Check {first}, and the address in {self.address_setting}."

    @property
    def key_variable(self) -> str | None:
        """The variable that holds the key, if one does."""
        return first_set(self.key_variables)

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable or "", "").strip()

    @property
    def headers(self) -> dict[str, str]:
        """For a request that no SDK sends."""
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    @property
    def root(self) -> str:
        """The address of the server's own API, beside the OpenAI-compatible one."""
        return self.base_url.rstrip("/").removesuffix("/v1")

    @property
    def host(self) -> str:
        """The address as messages show it: a password or a path could be a secret."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def on_this_machine(self) -> bool:
        name = urlsplit(self.base_url).hostname or ""
        try:
            address = ipaddress.ip_address(name)
        except ValueError:
            return name == "localhost"
        return address.is_loopback or address.is_unspecified

    def cloud_host(self, spec: str) -> str | None:
        """The host to which this server forwards `spec`, if the name shows that it does."""
        is_ollama = self.name == "ollama" or (self.dialect == "compatible" and self.on_this_machine)
        return "ollama.com" if is_ollama and is_cloud_model(spec) else None

    def key_problem(self, spec: str) -> str | None:
        """Why the key for `spec` is unusable; None if it is usable."""
        key = self.key
        if self.key_variables and not key:
            return f"{spec} needs a key. Set {' or '.join(self.key_variables)}, or use `local`, which needs none."
        if not (key.isascii() and key.isprintable()):
            return f"{self.key_variable} holds characters that no key has. Copy the key into it again."
        return None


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
        self._model = spec.partition(":")[2]
        self._given = given
        self._is_own_server = service.dialect == "compatible" and service.on_this_machine
        self._loaded = given is not None or self._is_own_server

    @property
    def is_free(self) -> bool:
        return self._is_own_server and not (self._given or self.remote_host)

    async def load(self) -> None:
        """Read the price data off the event loop: it takes a quarter of a second."""
        if not self._loaded:
            await anyio.to_thread.run_sync(lambda: self._rates)
            self._loaded = True

    def cost(self, input_tokens: int, output_tokens: int, *, read: int = 0, written: int = 0) -> float | None:
        """USD, or None if unknown. `read` and `written` count input tokens from and to the service's prompt cache."""
        if self.is_free:
            return 0.0
        rates = self._rates
        if rates is None:
            return None
        read = min(read, input_tokens)
        written = min(written, input_tokens - read)
        if input_tokens > _FIRST_TIER and self._given is None:
            return self._look_up(input_tokens, output_tokens, read, written)
        prompt = (input_tokens - read - written) * rates.input + read * rates.read + written * rates.written
        return rates.request + prompt + output_tokens * rates.output

    def worst_case(self, input_tokens: int, output_tokens: int, *, may_cache: bool = False) -> Usage:
        """With `may_cache`, the whole prompt may be written to the service's cache, for which some charge more."""
        surcharge = may_cache and self._rates is not None and self._rates.written > self._rates.input
        cost = self.cost(input_tokens, output_tokens, written=input_tokens if surcharge else 0)
        return Usage(input_tokens=input_tokens, output_tokens=output_tokens, cost_usd=cost)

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
        from genai_prices import Usage as Tokens
        from genai_prices import calc_price

        usage = Tokens(
            input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=read, cache_write_tokens=written
        )
        if self._service.dialect == "compatible":  # the user chooses an endpoint's name, so match its address
            return float(calc_price(usage, self._model, provider_api_url=self._service.base_url).total_price)
        return float(calc_price(usage, self._model, provider_id=self._service.dialect).total_price)


def first_set(variables: tuple[str, ...]) -> str | None:
    return next((name for name in variables if os.environ.get(name, "").strip()), None)


def is_embedded(spec: str) -> bool:
    return spec == "local" or (spec.startswith("local:") and bool(spec.removeprefix("local:").strip()))


def find_service(spec: str, services: ServiceSettings) -> Service:
    """The service behind `spec`. Raises `InputError` if `spec` names none."""
    prefix, _, name = spec.partition(":")
    if name and name.isprintable() and name == name.strip():
        for known, provider in services.providers.items():
            if known == prefix:
                variable, default = _ADDRESSES[known]
                url = _validate_url(os.environ.get(variable, "").strip() or default, variable)
                return Service(
                    name=known,
                    dialect=known,
                    base_url=url,
                    key_variables=provider.key_variables,
                    cheap_model=provider.cheap,
                    address_setting=variable,
                )
        if endpoint := services.endpoints.get(prefix):
            variables = (endpoint.key_variable,) if endpoint.key_variable else ()
            return Service(
                name=prefix,
                dialect="compatible",
                base_url=_endpoint_url(endpoint),
                key_variables=variables,
                address_setting=endpoint.host_variable or f"`endpoints.{prefix}.base_url`",
            )
    hint = f"Did you mean `{suggestion}`? " if (suggestion := _suggest(spec, services)) else ""
    forms = ", ".join(f"{known}:NAME" for known in (*services.providers, *services.endpoints))
    raise InputError(
        f"{spec!r} does not name a model that can be used here. {hint}"
        f"The forms are {forms}, local and local:HUB_REPO_OR_PATH. Add other servers under `endpoints` in your config.",
        code="model-name",
        model=spec[:80],
    )


def _suggest(spec: str, services: ServiceSettings) -> str | None:
    prefix, _, name = (part.strip() for part in spec.partition(":"))
    if not name and "/" in prefix:
        prefix, _, name = prefix.partition("/")
    if not name and "-" in prefix and (provider := _FAMILIES.get(prefix.lower().partition("-")[0])):
        return f"{provider}:{prefix}"
    close = difflib.get_close_matches(prefix.lower(), [*services.providers, *services.endpoints, "local"], n=1)
    service = _FAMILIES.get(prefix.lower()) or next(iter(close), None)
    if service is None or not name.isprintable():
        return None
    if service == "local" and not name:
        return service
    default = next((provider.default for known, provider in services.providers.items() if known == service), "NAME")
    return f"{service}:{name or default}"


def _endpoint_url(endpoint: Endpoint) -> str:
    host = os.environ.get(endpoint.host_variable or "", "").strip()
    if not endpoint.host_variable or not host:
        return endpoint.base_url.rstrip("/")
    default = urlsplit(endpoint.base_url)
    host = f"127.0.0.1{host}" if host.startswith(":") else host
    given = urlsplit(_validate_url(host if "://" in host else f"{default.scheme}://{host}", endpoint.host_variable))
    # As in Ollama: a bare host keeps the usual port, and an address with a scheme takes that scheme's.
    port = f":{default.port}" if "://" not in host and default.port and not given.port else ""
    # The variable also tells the server where to listen, and not every system can connect to "everywhere".
    netloc = given.netloc.replace("0.0.0.0", "127.0.0.1") if given.hostname == "0.0.0.0" else given.netloc
    path = default.path.rstrip("/")
    return f"{given.scheme}://{netloc}{port}{given.path.removesuffix(path)}{path}"


def _validate_url(url: str, variable: str) -> str:
    try:
        return web_address(url).rstrip("/")
    except ValueError as error:
        raise InputError(f"{variable} does not hold a usable address. {error}, or unset it.") from None
