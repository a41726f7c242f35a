"""The interface between the hosted adapter and the SDKs: requests, responses and errors."""

import contextlib
import json
import math
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any, Literal, Protocol

from debate.errors import AccountError, ContextError, ModelError, RefusalError, TransientError, UnknownModelError
from debate.models.protocol import Message
from debate.models.routes import Service

FinishReason = Literal["stop", "length", "refused"]
TOP_LOGPROBS = 20  # the most that Ollama allows
_OUT_OF_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|credit balance is too low|billing_not_active|billing_error"
    r"|spend_limit_(exceeded|reached)|usage_limit_exceeded|\"quotaid\": \"[^\"]*perday"
)
_BAD_KEY = re.compile(r"api_key_invalid|invalid_api_key|api key (not valid|expired|was reported as leaked)")
_RESTRICTED = re.compile(r"missing scopes|insufficient permissions|not allowed")
_TOO_LONG = re.compile(
    r"context_length_exceeded|maximum context length|exceeds the (available )?context|prompt is too long"
    r"|longer than the context length|exceeds the maximum number of tokens"
)
_BLOCKED = re.compile(r"content_filter|content_policy|content filtering|invalid_prompt|was flagged")
_KEY_LIKE = re.compile(r"\b(sk-|AIza)[\w*.-]{8,}|[\w-]{0,40}\*{3,}[\w-]*")


@dataclass(frozen=True, kw_only=True)
class ProviderRequest:
    """A request without the parameters that the model does not accept."""

    model: str
    system: str
    recurs: bool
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
    prefill: str = ""
    stop: tuple[str, ...] = ()
    logprobs: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict)
    """More fields of the body, for llama.cpp."""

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
    chunks: list[str] = field(default_factory=list)
    finish: FinishReason | None = None
    reason: str = ""
    """The finish reason as the service gave it."""
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read: int = 0
    cache_written: int = 0
    logprobs: list[dict[str, Any]] = field(default_factory=list)

    def add(self, text: object) -> None:
        if text and isinstance(text, str):
            self.chunks.append(text)
            self.on_text(text)


class ServiceError(Exception):
    """A raw service error, which may contain the key. Status 200: an error inside a reply; 0: no reply came."""

    def __init__(self, status: int, body: object, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status)
        self.status = status
        self.body = body
        self.headers = headers or {}

    @classmethod
    def unreachable(cls, error: BaseException) -> "ServiceError":
        return cls(0, str(error.__cause__ or "") or str(error) or type(error).__name__)


class ProviderClient(Protocol):
    """One SDK's client. Its methods raise `ServiceError` in place of the SDK's errors."""

    async def send(self, request: ProviderRequest, response: ProviderResponse) -> None: ...

    async def check_model(self, model: str) -> None: ...

    async def aclose(self) -> None: ...


class ProviderErrorInfo:
    """Classifies a service's error. Services use different fields, but similar wording."""

    def __init__(self, error: ServiceError, spec: str, service: Service) -> None:
        self.status = error.status
        self._headers = error.headers
        self._spec = spec
        self._service = service
        body = error.body[0] if isinstance(error.body, list) and error.body else error.body
        body = body.get("error") or body if isinstance(body, dict) else body
        fields = body if isinstance(body, dict) else {}
        message = fields.get("message") or fields.get("detail") or body or "no reason given"
        self.message = message if isinstance(message, str) else json.dumps(message, default=str)
        self.parameter = str(fields.get("param") or "")
        self._body = json.dumps(body, default=str).lower()

    @property
    def model_missing(self) -> bool:
        """Whether the model is missing, not the route. Some servers quote the route, which has the model's name."""
        if "model_not_found" in self._body:
            return True
        quotes_route = "/models/" in self.message or "<html" in self._body
        return self._spec.partition(":")[2] in self.message and not quotes_route

    @property
    def bad_key(self) -> bool:
        return bool(_BAD_KEY.search(self._body)) or (self.status == 401 and not _RESTRICTED.search(self._body))

    def error(self) -> ModelError:
        spec, service, status = self._spec, self._service, self.status
        detail = "an HTML page" if "<html" in self._body else redact(self.message, service)
        if status == 0:
            return TransientError(
                f"The connection to {service.host} for {spec} failed ({detail}). "
                f"Check {'that the server is running' if service.on_this_machine else 'the address and your network'}."
            )
        detail = detail if status == 200 else f"HTTP {status}: {detail}"
        if status == 402 or _OUT_OF_CREDIT.search(self._body):
            return AccountError(
                f"The quota or credit for {spec} is spent ({detail}). "
                "Add credit or wait for the quota to renew, or use another model."
            )
        if self.bad_key:
            where = service.key_variable or f"a variable, and name it as `endpoints.{service.name}.key_variable`"
            return AccountError(f"The key for {spec} was not accepted ({detail}). Put a valid key in {where}.")
        if status == 404 or "model_not_found" in self._body or (status == 400 and "invalid_model" in self._body):
            return UnknownModelError(
                f"{service.host} has no model {spec} ({detail}). It may be misspelt, retired or not yet installed "
                "there: choose a name from the service's list of models."
            )
        if status == 413 or (status != 429 and _TOO_LONG.search(self._body)):
            return ContextError(
                f"The prompt is longer than {spec} can read ({detail}). "
                "Use shorter sources or less context, or a model with a larger context window."
            )
        if status in (200, 400, 403) and _BLOCKED.search(self._body):
            return self.refusal(spec, detail)
        if status in (401, 403):
            return AccountError(f"This key may not use {spec} ({detail}). Check its permissions, or use another model.")
        if status in (200, 408, 409, 425, 429, 499) or (status >= 500 and status != 501):
            limited = status == 429 or (status == 200 and bool(re.search(r"rate_limit|\"code\": 429", self._body)))
            what = "is over its rate limit" if limited else "broke off its reply" if status == 200 else "failed"
            return TransientError(f"{spec} {what} ({detail}).", wait=self._retry_after(), rate_limited=limited)
        if status < 400:
            return ModelError(f"{service.host} redirects requests for {spec} ({detail}). Give its final address.")
        return ModelError(f"{spec} rejected the request ({detail}). Check the model's name and its `capabilities`.")

    @staticmethod
    def refusal(spec: str, detail: str) -> RefusalError:
        return RefusalError(
            f"{spec} refused, or a safety filter blocked it ({detail}). "
            "Reword the topic, or use another model (`debate run` takes --fallback)."
        )

    def _retry_after(self) -> float | None:
        after = self._headers.get("retry-after", "")
        in_body = re.search(r'"retrydelay": "([\d.]+)s"', self._body)
        for text, unit in ((self._headers.get("retry-after-ms", ""), 0.001), (in_body[1] if in_body else after, 1)):
            with contextlib.suppress(ValueError):
                if math.isfinite(seconds := float(text) * unit):
                    return max(0.0, seconds)
        with contextlib.suppress(ValueError, OverflowError):
            return max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
        return None


def token_count(value: object) -> int:
    """A token count from a server that may have sent anything."""
    return value if isinstance(value, int) and value > 0 else 0


def redact(text: str, service: Service) -> str:
    """Shorten a service's message to one line, and remove the key, whole or masked."""
    if key := service.key:
        # A placeholder such as "x" is no secret, and would match inside every word.
        text = text.replace(key, "[key]") if len(key) >= 8 else re.sub(rf"\b{re.escape(key)}\b", "[key]", text)
    text = " ".join(_KEY_LIKE.sub("[key]", text[:2000]).split())
    text = "".join(filter(str.isprintable, text)).rstrip(".")
    return text if len(text) <= 300 else text[:300] + "…"
