"""What a model can do, where it runs and how it is billed."""

from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Literal

from debate.core.config.settings import Profile, Settings
from debate.core.model_name import ModelName
from debate.models.hosted.pricing import Pricing
from debate.models.hosted.services import Service, find_service
from debate.models.local.heads import find_head
from debate.models.protocol import ServerInfo

_LEAN_WORDS = 50
_OLLAMA_TOKENS = 32_768  # it allocates whatever context is asked for, and a longer one takes many gigabytes


class ModelSpec(ModelName):
    """Makes no request and imports no SDK. `ModelRegistry.spec` gives one that knows what the look-up found."""

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name)
        self.settings = settings
        self.server: ServerInfo | None = None
        """What the look-up found, once it is done."""

    @classmethod
    def presumed(cls, name: str, settings: Settings) -> "ModelSpec":
        """With no look-up: the `ollama` and `llamacpp` endpoints are taken to be those programs."""
        spec = cls(name, settings)
        if spec.provider in ("ollama", "llamacpp"):
            spec.server = ServerInfo(kind=spec.provider)
        return spec

    @property
    def service(self) -> Service:
        """Raises `InputError` unless the model is at a provider or an endpoint of the config."""
        return find_service(self.name, self.settings)

    @cached_property
    def pricing(self) -> Pricing:
        return Pricing(self.service, self.name, self.settings.given_price(self.name))

    @property
    def gives_odds(self) -> bool:
        """Whether it answers `Request.choices`. It then also follows `prefill` and `stop`."""
        return self.kind == "embedded" or bool(self.server and self.server.is_known and not self.has_cloud_tag)

    @property
    def head(self) -> str | None:
        """The key of the trained head with which it judges, if it has one. See `Request.head`."""
        return find_head(self.id, "scorer" if self.is_scorer else "judge") if self.kind == "embedded" else None

    @property
    def sees_pictures(self) -> bool:
        """Whether it takes `Message.picture`. Ollama's own API is not sent any."""
        return self.kind == "hosted" and self.provider != "ollama" and self.settings.capability(self.name).pictures

    @property
    def gives_embeddings(self) -> bool:
        """Whether the name can be that of an embedding model."""
        return self.kind == "embedded" or (self.kind == "hosted" and self.provider != "anthropic")

    @property
    def context_tokens(self) -> int | None:
        """The context window; None if unknown. Before the look-up, a hosted model's is read from the price data."""
        if self.kind != "hosted":
            return self.settings.local.context_tokens if self.kind == "embedded" else None
        given = self.settings.capability(self.name).context_tokens
        window = (self.server or self.pricing).context_tokens
        if self.server and self.server.kind == "ollama" and not self.pricing.remote_host:
            window = min(window or _OLLAMA_TOKENS, _OLLAMA_TOKENS)
        return given or window

    @property
    def caches_marked_text(self) -> bool:
        """Whether its service promises a lower price for a marked prefix. Gemini's cache gives no guarantee."""
        return self.kind == "hosted" and self.service.dialect in ("openai", "anthropic")

    @property
    def billing(self) -> Literal["free", "priced", "unknown"]:
        if self.kind != "hosted" or self.pricing.is_free:
            return "free"
        return "unknown" if self.pricing.cost(1, 1) is None else "priced"

    @property
    def is_remote(self) -> bool:
        """Whether it is at a provider or on the internet, as opposed to one of the user's own machines."""
        if endpoint := self.settings.endpoints.get(self.provider):
            return endpoint.base_url.startswith("https:") or self.has_cloud_tag
        return self.provider in self.settings.providers

    @property
    def destination(self) -> str | None:
        """The service and host that get its text, such as `openai (api.openai.com)`.

        None if the text stays on this machine. A provider's address on this machine is taken for a proxy.
        """
        if self.kind != "hosted" or self.name in ("", "off"):
            return None
        service, remote_host = self.service, self.pricing.remote_host
        if service.is_own_server:
            return f"{service.name} ({remote_host})" if remote_host else None
        return f"{service.name} ({', '.join(filter(None, (service.host, remote_host)))})"

    def profile(self, words: int | None = None) -> Profile:
        """Every profile that matches, merged, within the model's abilities. `words` sets the length of a speech."""
        values: dict[str, Any] = {}
        for each in self.settings.profiles.values():
            if any(fnmatchcase(self.name.casefold(), pattern.casefold()) for pattern in each.models):
                given = {key: getattr(each, key) for key in each.model_fields_set - {"small"}}
                values |= given | {"sampling": values.get("sampling", {}) | each.sampling}
        if values.get("lean") and self.gives_odds:
            values.setdefault("words", _LEAN_WORDS)
        else:
            values |= {"anchor": False, "lean": False}
        profile = Profile(**values)
        if words is not None:  # the output cap needs room for them in any language
            values |= {"words": words, "max_tokens": max(profile.max_tokens, words * 4)}
        if window := self._configured_window():  # the rest is for instructions, documents and the reply
            values["reads_tokens"] = min(profile.reads_tokens, window * 2 // 5)
        return profile.model_copy(update=values)

    def _configured_window(self) -> int | None:
        """The window, if the user set it in the config or at the server. A profile may assume a larger one."""
        if self.kind != "hosted":
            return None
        at_server = self.server.context_tokens if self.server and self.server.kind == "llamacpp" else None
        return self.settings.capability(self.name).context_tokens or at_server
