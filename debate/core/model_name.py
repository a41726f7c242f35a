"""The syntax of a model's name. No other module takes a name apart; `models/spec.py` says what the model can do."""

import re
from typing import Literal, NamedTuple

from debate.core.plan import HUMAN


class Sdk(NamedTuple):
    """The address repeats the SDK's own, because a cache key must be made without importing an SDK."""

    package: str
    address_variable: str
    address: str


# Each provider's client is the class `Client` in `models/hosted/PROVIDER.py`.
PROVIDERS = {
    "openai": Sdk("openai", "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "anthropic": Sdk("anthropic", "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    "google": Sdk("google-genai", "GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"),
}
EMBEDDED, SCORER, CLASSIFIER = "local", "local-scorer", "nli"
RESERVED_NAMES = (*PROVIDERS, EMBEDDED, SCORER, CLASSIFIER, HUMAN, "off")


class ModelName:
    """`PROVIDER:ID`, `local[:ID]`, `local-scorer[:ID]`, `nli:ID[+local...]` or `human`. Any other counts as hosted."""

    def __init__(self, name: str) -> None:
        self.name = name
        provider, colon, id = name.partition(":")
        self.provider = provider
        """A provider or an endpoint of the config; or `local`, `local-scorer`, `nli` or `human`."""
        self.id = id
        """The model's name at its provider, or its hub repo or path."""
        self.second: str | None = None
        """The embedded model that reads the texts of which this classifier is unsure."""
        self.kind: Literal["hosted", "embedded", "classifier", "human"] = "hosted"
        if name == HUMAN:
            self.kind = "human"
        elif provider in (EMBEDDED, SCORER) and (id.strip() or not colon):
            self.kind = "embedded"
        elif provider == CLASSIFIER and colon:
            self.kind = "classifier"
            self.id, joined, rest = id.partition(f"+{EMBEDDED}")
            self.second = EMBEDDED + rest if joined else None

    @property
    def first(self) -> str:
        """The model that is asked: the one whose state a scorer reads, or else the name without `second`."""
        if self.is_scorer:
            return EMBEDDED + self.name.removeprefix(SCORER)
        return f"{self.provider}:{self.id}" if self.second else self.name

    @property
    def is_scorer(self) -> bool:
        """Whether it means an embedded model's second head, which is trained apart from its judge."""
        return self.kind == "embedded" and self.provider == SCORER

    @property
    def has_weights(self) -> bool:
        """Whether this process loads the model, from a path or the hub."""
        return self.kind in ("embedded", "classifier")

    @property
    def has_cloud_tag(self) -> bool:
        """Ollama forwards a model to its cloud if the tag is `cloud`, or ends in `-cloud`."""
        return bool(re.search(r":([^:/]*-)?cloud$", self.id, re.IGNORECASE))
