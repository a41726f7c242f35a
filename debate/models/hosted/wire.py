"""The interface between the hosted adapter and the SDKs: requests and responses."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from debate.models.protocol import Hit, Message

FinishReason = Literal["stop", "length", "refused"]
TOP_LOGPROBS = 20  # the most that Ollama allows
# The token estimate is rough, so a reply may pass its cap by this much before it is closed.
_OVERRUN_FACTOR, _OVERRUN_TOKENS = 1.25, 64
_IN_TRANSIT_TOKENS = 16  # of the limit, for what the server writes before it sees the connection close
MAX_SEARCH_REQUESTS = 2  # Anthropic may pause its reply, which is then continued once
_LETTERS = re.compile(r"[A-Za-z ]+")


@dataclass(frozen=True, kw_only=True)
class ProviderRequest:
    """A request without the parameters that the model does not accept."""

    model: str
    system: str
    recurs: bool
    shared: int = 0
    messages: tuple[Message, ...]
    max_tokens: int
    max_tokens_field: str
    """Chat Completions has two names for this field, and most servers accept only one."""
    sampling: Mapping[str, float]
    effort: str | None
    thinking: str | None
    schema: Mapping[str, Any] | None
    stream: bool
    stream_usage: bool
    ceiling: int = 0
    prefill: str = ""
    stop: tuple[str, ...] = ()
    logprobs: bool = False
    explicit_cache: bool = False
    """OpenAI only: cache nothing but what is marked."""
    responses: bool = False
    """OpenAI only: use the Responses API."""
    search: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict)
    """More fields of a body for OpenAI or a compatible server."""

    @property
    def prompt(self) -> str:
        return "\n".join((self.system, *(message.text for message in self.messages)))

    def system_parts(self) -> list[tuple[str, bool]]:
        """`system` cut after the documents. With each part: whether the cache should keep all up to its end."""
        parts = (self.system[: self.shared], True), (self.system[self.shared :], self.recurs)
        return [(text, is_kept) for text, is_kept in parts if text.strip()]

    @property
    def picture_tokens(self) -> int:
        """The most that pictures of 1,568 pixels a side are billed as. GPT-4o mini counts far more than any other."""
        return sum(50_000 if "4o-mini" in self.model else 6_500 for message in self.messages if message.picture)

    @property
    def output_limit(self) -> int:
        """The most tokens of a streamed reply, even if the server ignores the cap."""
        limit = math.ceil(self.max_tokens * _OVERRUN_FACTOR) + _OVERRUN_TOKENS
        return min(limit, self.ceiling or limit)

    def chat_messages(self) -> list[dict[str, str]]:
        """The messages in the form of Chat Completions."""
        first = [{"role": "system", "content": self.system}] if self.system else []
        last = [{"role": "assistant", "content": self.prefill}] if self.prefill else []
        return [*first, *({"role": message.role, "content": message.text} for message in self.messages), *last]

    def sent(self) -> dict[str, Any]:
        optional = {"effort": self.effort, "thinking": self.thinking, "schema": self.schema is not None}
        return {**self.sampling, "max_tokens": self.max_tokens} | {
            name: value for name, value in optional.items() if value
        }


@dataclass
class ProviderResponse:
    """Filled in as the reply arrives, so that the usage of an interrupted request is known."""

    on_text: Callable[[str], None]
    output_limit: int
    chunks: list[str] = field(default_factory=list)
    thoughts: list[str] = field(default_factory=list)
    """Reasoning that came in a field of its own."""
    finish: FinishReason | None = None
    reason: str = ""
    """The finish reason as the service gave it."""
    input_tokens: int = 0
    output_tokens: int = 0
    separate_reasoning: int = 0
    """The part of `output_tokens` that the service reported apart from the completion. The cap may not limit it."""
    cache_read: int = 0
    cache_written: int = 0
    logprobs: list[dict[str, Any]] = field(default_factory=list)
    hits: list[Hit] = field(default_factory=list)
    searches: int = 0
    search_error: str = ""
    """Why a search failed, which a service says with HTTP 200."""
    model: object = None
    """The name that the service gave, if it is text."""

    _tokens: float = 0

    def add(self, text: object, *, thinking: bool = False) -> None:
        """Raises `OverrunError` once the reply is well past its cap, which some servers ignore."""
        if not (text and isinstance(text, str)):
            return
        room = self.output_limit - _IN_TRANSIT_TOKENS - self._tokens
        tokens = likely_tokens(text)
        self._tokens += tokens
        text = text[: int(len(text) * room / tokens)] if tokens > room else text
        (self.thoughts if thinking else self.chunks).append(text)
        if not thinking:
            self.on_text(text)
        if tokens > room:
            raise OverrunError


class OverrunError(Exception):
    """Closes the stream."""


@dataclass(frozen=True)
class ModelEntry:
    """What a service's catalogue says of a model."""

    context_tokens: int | None = None
    remote_host: str | None = None
    """The host to which the server forwards the model."""


class ProviderClient(Protocol):
    """One SDK's client. Its methods raise `ServiceError` in place of the SDK's errors."""

    async def send(self, request: ProviderRequest, response: ProviderResponse) -> None: ...

    async def check_model(self, model: str) -> ModelEntry: ...

    async def aclose(self) -> None: ...


def likely_tokens(text: str) -> float:
    """Four letters or spaces to a token; one for any other character, such as a digit; three for an emoji."""
    rest = _LETTERS.sub("", text)
    emoji = 0 if rest.isascii() else sum(1 for character in rest if character > "\uffff")
    return (len(text) - len(rest)) / 4 + len(rest) + 2 * emoji


def token_count(value: object) -> int:
    """A token count from a server that may have sent anything."""
    return value if isinstance(value, int) and value > 0 else 0
