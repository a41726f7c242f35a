"""The async protocol that every model implements."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal, Protocol

from pydantic import Field

from debate.errors import ModelError, TransientError
from debate.records import Call, Record, Usage

OnFailure = Literal["stop", "skip", "fall back"]


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant"]
    text: str
    picture: bytes = field(default=b"", repr=False)
    """A JPEG file. Only in the last message, and for a model that `sees_pictures`."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """Every field is part of the cache key."""

    system: str
    messages: tuple[Message, ...]
    """Starts and ends with a user message."""
    max_tokens: int
    """The cap on the visible answer. Adapters add room for thinking."""
    sampling: Mapping[str, float] = field(default_factory=dict)
    """Parameters such as temperature. Each is sent only if the model accepts it."""
    schema: Mapping[str, Any] | None = None
    """A portable JSON schema: closed objects, every field required, no bounds."""
    prefill: str = ""
    """Local models only: the reply continues this text, and `Reply.text` starts with it."""
    choices: tuple[str, ...] = ()
    """Local models only: generate no text, and return each choice's probability in `Reply.odds`."""
    head: str = ""
    """The embedded model only: the one message is a whole prompt, and this trained head gives the odds of `choices`."""
    recurs: bool = False
    """Later requests will have the same `system`, so the service's prompt cache is worth paying for."""
    shared: int = 0
    """The length of the documents at the start of `system`, which requests with another `system` have too."""
    repeat: int = 0
    attempt: int = 0
    """Without these two in the cache key, repeats and repairs would replay one answer."""
    stop: tuple[str, ...] = ()
    """Local models only: the reply ends before the first of these."""
    grammar: str = ""
    """llama.cpp only: a GBNF grammar that the generated text must match."""
    ceiling: int = 0
    """Set near the end of a budget, below the cache: the most output tokens, thinking included."""
    search: bool = False
    """OpenAI and Anthropic only: search the web once. The reply has `hits`, and no text: a summary is no source."""


class Hit(Record):
    """A page that a search found."""

    url: str
    title: str = ""
    passages: tuple[str, ...] = ()
    """The page's own words. A service gives none, or its quotations."""
    accessed: date = Field(default_factory=date.today)


class Reply(Record):
    """A successful reply, with reasoning removed. Once validated, it has text or odds, or it answers a search."""

    model: str
    text: str
    truncated: bool = False
    """The output cap cut the text."""
    sent: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    """The parameters that were sent."""
    usage: Usage = Usage()
    odds: dict[str, float] = {}  # noqa: RUF012
    hits: tuple[Hit, ...] = ()
    """Those that the model cited come first. A page may be in several."""
    served: str | None = None
    """See `Call.served`."""


class ServerInfo(Record):
    """What the look-up of a hosted model found. Only the `ollama` and `llamacpp` endpoints are identified."""

    kind: Literal["ollama", "llamacpp", "other", "unreachable"]
    context_tokens: int | None = None
    """The model's context window at this server."""
    remote_host: str | None = None
    """The host to which Ollama forwards the requests for this model."""

    @property
    def is_known(self) -> bool:
        """Whether it takes `Request.prefill`, `choices` and `stop`."""
        return self.kind in ("ollama", "llamacpp") and not self.remote_host


class Observer:
    """Callbacks for one request. The defaults do nothing."""

    streaming: bool = False
    """Whether `text` is displayed. Streaming costs CPU, so adapters stream only then."""
    has_budget: bool = False
    """Adapters then stream too, so that they can close a reply that runs past its cap."""
    on_failure: OnFailure = "stop"
    """What the caller does if the model fails. Unless it has to stop, it waits less for a model that is down."""
    worst_case: Usage = Usage()
    """For an adapter: what was reserved. It stands in for counts that the service does not report."""
    cache_key: str = ""
    """Set by the cache, before `settle`."""

    def text(self, delta: str) -> None:
        """More of the reply arrived."""

    def retrying(self, model: str, reason: str, wait: float) -> None:
        """The attempt failed: discard its text. The next one starts in `wait` seconds."""

    def notice(self, message: str) -> None:
        """Something the user should know, such as a dropped parameter."""

    def accepts(self, reply: Reply) -> bool:
        """Whether the caller can read `reply`. If not, it is neither stored in the cache nor taken from it."""
        return True

    async def allowance(self, worst_case_usd: float) -> float:
        """How much of a request's worst case the budget covers, once other requests are out of the way."""
        return worst_case_usd

    def sending(self, estimate: Call) -> None:
        """A paid request goes out. `estimate` stands for it if the process dies before `settle`."""

    async def reserve(self, model: str, worst_case_usd: float | None) -> None:
        """A request is about to be sent. Raises `BudgetError` to stop it."""

    def settle(self, call: Call, reserved_usd: float | None) -> None:
        """A request succeeded, failed or was answered from the cache. Follows every `reserve` that returned."""


class Model(Protocol):
    @property
    def name(self) -> str:
        """As users write it, such as `openai:gpt-6-luna`."""

    async def complete(self, request: Request, observer: Observer) -> Reply:
        """Answer, or raise a `ModelError`."""

    async def check(self) -> ServerInfo | None:
        """Check, at no charge, that the model can be used. Raises a `ModelError` only if it certainly cannot."""

    async def aclose(self) -> None: ...


class Wrapper:
    """Base class for a model that delegates to `inner`."""

    def __init__(self, inner: Model) -> None:
        self.inner = inner

    @property
    def name(self) -> str:
        return self.inner.name

    async def complete(self, request: Request, observer: Observer) -> Reply:
        return await self.inner.complete(request, observer)

    async def check(self) -> ServerInfo | None:
        return await self.inner.check()

    async def aclose(self) -> None:
        await self.inner.aclose()


class SettingError(ModelError):
    """The service rejected a parameter. The adapter omits it from now on, so resending does not count as a retry."""


class DeadlineError(TransientError):
    """The request did not end in time."""


class OutputCapError(TransientError):
    """The output cap was too low for a usable reply. Retry with `max_tokens`."""

    def __init__(self, message: str, *, max_tokens: int) -> None:
        super().__init__(message)
        self.max_tokens = max_tokens
