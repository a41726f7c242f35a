"""The interface between the hosted adapter and the SDKs: requests, responses, errors and the HTTP client."""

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

# What passes between the adapter and an SDK, in no service's dialect.

FinishReason = Literal["whole", "cut", "refused"]


@dataclass(frozen=True, kw_only=True)
class ProviderRequest:
    """A request as it goes out, once all that the model does not accept is gone."""

    model: str
    system: str
    recurs: bool
    messages: tuple[Message, ...]
    cap: int
    cap_name: str
    """Chat Completions has two names for the cap, and most servers take only one."""
    sampling: Mapping[str, float]
    effort: str | None
    thinking: str | None
    schema: Mapping[str, Any] | None
    stream: bool
    stream_usage: bool

    def sent(self) -> dict[str, Any]:
        optional = {"effort": self.effort, "thinking": self.thinking, "schema": self.schema is not None}
        return {**self.sampling, "max_tokens": self.cap} | {name: value for name, value in optional.items() if value}


@dataclass
class ProviderResponse:
    """Filled in as the reply arrives, so that a request that breaks off can still be accounted for."""

    show: Callable[[str], None]
    pieces: list[str] = field(default_factory=list)
    ending: FinishReason | None = None
    reason: str = ""
    """The service's own word for how the reply ended."""
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read: int = 0
    cache_written: int = 0

    def add(self, text: object) -> None:
        if text and isinstance(text, str):
            self.pieces.append(text)
            self.show(text)


class ServiceError(Exception):
    """An error in the service's own words, which may echo the key. Status 200: inside a reply; 0: no reply came."""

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

    async def send(self, question: ProviderRequest, answer: ProviderResponse) -> None: ...

    async def look_up(self, model: str) -> None: ...

    async def aclose(self) -> None: ...


def token_count(value: object) -> int:
    """A token count from a server that may have sent anything."""
    return value if isinstance(value, int) and value > 0 else 0


# Turn a service's error into one of ours, with the cause, the fix and no key.

_SPENT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|credit balance is too low|billing_not_active|billing_error"
    r"|spend_limit_(exceeded|reached)|usage_limit_exceeded|\"quotaid\": \"[^\"]*perday"
)
_BAD_KEY = re.compile(r"api_key_invalid|invalid_api_key|api key (not valid|expired|was reported as leaked)")
_RESTRICTED = re.compile(r"missing scopes|insufficient permissions|not allowed")
_TOO_LONG = re.compile(
    r"context_length_exceeded|maximum context length|exceeds the (available )?context|prompt is too long"
    r"|exceeds the maximum number of tokens"
)
_BLOCKED = re.compile(r"content_filter|content_policy|content filtering|invalid_prompt|was flagged")
_KEY_LIKE = re.compile(r"\b(sk-|AIza)[\w*.-]{8,}|[\w-]{0,40}\*{3,}[\w-]*")


def redact(text: str, service: Service) -> str:
    """A service's words made fit to show: one short line, without the key, whole or masked."""
    if key := service.key:
        # A placeholder such as "x" is no secret, and would match inside every word.
        text = text.replace(key, "[key]") if len(key) >= 8 else re.sub(rf"\b{re.escape(key)}\b", "[key]", text)
    text = " ".join(_KEY_LIKE.sub("[key]", text[:2000]).split())
    text = "".join(filter(str.isprintable, text)).rstrip(".")
    return text if len(text) <= 300 else text[:300] + "…"


class ProviderErrorInfo:
    """What one error says. Services differ in where they put it, but hardly in their words."""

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
        self._whole = json.dumps(body, default=str).lower()

    @property
    def names_model(self) -> bool:
        """Whether it is the model that is missing, and not the route, which some servers quote with the name in it."""
        if "model_not_found" in self._whole:
            return True
        quotes_route = "/models/" in self.message or "<html" in self._whole
        return self._spec.partition(":")[2] in self.message and not quotes_route

    @property
    def bad_key(self) -> bool:
        return bool(_BAD_KEY.search(self._whole)) or (self.status == 401 and not _RESTRICTED.search(self._whole))

    def error(self) -> ModelError:
        spec, service, status = self._spec, self._service, self.status
        said = "an HTML page" if "<html" in self._whole else redact(self.message, service)
        if status == 0:
            return TransientError(
                f"The connection to {service.host} for {spec} failed ({said}). "
                f"Check {'that the server is running' if service.on_this_machine else 'the address and your network'}."
            )
        said = said if status == 200 else f"HTTP {status}: {said}"
        if status == 402 or _SPENT.search(self._whole):
            return AccountError(
                f"The quota or credit for {spec} is spent ({said}). "
                "Add credit or wait for the quota to renew, or use another model."
            )
        if self.bad_key:
            where = service.key_variable or f"a variable, and name it as `endpoints.{service.name}.key_variable`"
            return AccountError(f"The key for {spec} was not accepted ({said}). Put a valid key in {where}.")
        if status == 404 or "model_not_found" in self._whole or (status == 400 and "invalid_model" in self._whole):
            return UnknownModelError(
                f"{service.host} has no model {spec} ({said}). It may be misspelt, retired or not yet installed "
                "there: choose a name from the service's list of models."
            )
        if status == 413 or (status != 429 and _TOO_LONG.search(self._whole)):
            return ContextError(
                f"The prompt is longer than {spec} can read ({said}). "
                "Use shorter sources or less context, or a model with a larger context window."
            )
        if status in (200, 400, 403) and _BLOCKED.search(self._whole):
            return self.refusal(spec, said)
        if status in (401, 403):
            return AccountError(f"This key may not use {spec} ({said}). Check its permissions, or use another model.")
        if status in (200, 408, 409, 425, 429, 499) or (status >= 500 and status != 501):
            limited = status == 429 or (status == 200 and bool(re.search(r"rate_limit|\"code\": 429", self._whole)))
            what = "is over its rate limit" if limited else "broke off its reply" if status == 200 else "failed"
            return TransientError(f"{spec} {what} ({said}).", wait=self._wait(), rate_limited=limited)
        if status < 400:
            return ModelError(f"{service.host} redirects requests for {spec} ({said}). Give its final address.")
        return ModelError(f"{spec} rejected the request ({said}). Check the model's name and its `capabilities`.")

    @staticmethod
    def refusal(spec: str, said: str) -> RefusalError:
        return RefusalError(
            f"{spec} refused, or a safety filter blocked it ({said}). "
            "Reword the topic, or use another model (`debate run` takes --fallback)."
        )

    def _wait(self) -> float | None:
        after = self._headers.get("retry-after", "")
        in_body = re.search(r'"retrydelay": "([\d.]+)s"', self._whole)
        for text, unit in ((self._headers.get("retry-after-ms", ""), 0.001), (in_body[1] if in_body else after, 1)):
            with contextlib.suppress(ValueError):
                if math.isfinite(seconds := float(text) * unit):
                    return max(0.0, seconds)
        with contextlib.suppress(ValueError, OverflowError):
            return max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
        return None
