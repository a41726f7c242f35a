"""Resolve a model's name to its service, address and key."""

import difflib
import ipaddress
import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from debate.core.config.settings import Endpoint, Settings, web_address
from debate.core.model_name import EMBEDDED, PROVIDERS, ModelName
from debate.errors import InputError

_FAMILIES = {"gpt": "openai", "chatgpt": "openai", "claude": "anthropic", "gemini": "google"}


@dataclass(frozen=True, kw_only=True)
class Service:
    """One account at a provider or an endpoint."""

    name: str
    dialect: str
    """A provider's name, or `compatible` for an endpoint."""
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

    @property
    def is_own_server(self) -> bool:
        return self.dialect == "compatible" and self.on_this_machine

    def cloud_host(self, spec: str) -> str | None:
        """The host to which this server forwards `spec`, if the name shows that it does."""
        is_ollama = self.name == "ollama" or self.is_own_server
        return "ollama.com" if is_ollama and ModelName(spec).has_cloud_tag else None

    def key_problem(self, spec: str) -> str | None:
        """Why the key for `spec` is unusable; None if it is usable."""
        key = self.key
        if self.key_variables and not key:
            return f"{spec} needs a key. Set {' or '.join(self.key_variables)}, or use `local`, which needs none."
        if not (key.isascii() and key.isprintable()):
            return f"{self.key_variable} holds characters that no key has. Copy the key into it again."
        return None


def first_set(variables: tuple[str, ...]) -> str | None:
    return next((name for name in variables if os.environ.get(name, "").strip()), None)


def find_service(spec: str, services: Settings) -> Service:
    """The service behind `spec`. Raises `InputError` if `spec` names none."""
    prefix, name = ModelName(spec).provider, ModelName(spec).id
    if name and name.isprintable() and name == name.strip():
        if provider := services.providers.get(prefix):
            sdk = PROVIDERS[prefix]
            url = os.environ.get(sdk.address_variable, "").strip() or sdk.address
            return Service(
                name=prefix,
                dialect=prefix,
                base_url=_validate_url(url, sdk.address_variable),
                key_variables=provider.key_variables,
                cheap_model=provider.cheap,
                address_setting=sdk.address_variable,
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


def _suggest(spec: str, services: Settings) -> str | None:
    prefix, name = ModelName(spec).provider.strip(), ModelName(spec).id.strip()
    if not name and "/" in prefix:
        prefix, _, name = prefix.partition("/")
    if not name and "-" in prefix and (provider := _FAMILIES.get(prefix.lower().partition("-")[0])):
        return f"{provider}:{prefix}"
    close = difflib.get_close_matches(prefix.lower(), [*services.providers, *services.endpoints, EMBEDDED], n=1)
    service = _FAMILIES.get(prefix.lower()) or next(iter(close), None)
    if service is None or not name.isprintable():
        return None
    if service == EMBEDDED and not name:
        return service
    default = services.providers[service].default if service in services.providers else "NAME"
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
