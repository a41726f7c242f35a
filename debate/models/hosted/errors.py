"""Turn a service's raw error into one that names the cause and the fix, without the key."""

import contextlib
import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from debate.core.model_name import ModelName
from debate.errors import AccountError, ContextError, ModelError, RefusalError, TransientError, UnknownModelError
from debate.models.hosted.services import Service

WORKSPACE_VARIABLE = "ANTHROPIC_WORKSPACE_ID"
_OUT_OF_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|credit balance is too low|billing_not_active|billing_error"
    r"|spend_limit_(exceeded|reached)|usage_limit_exceeded"
)
_USAGE_LIMIT = re.compile(r"reached your (specified )?(workspace )?api usage limits?")
_DAILY_QUOTA = re.compile(r"per ?day|per_day|daily|\blimit: 0\b")
_PER_MINUTE = re.compile(r"tokens per min[^:]{0,20}: limit ([\d,]+\d), requested ([\d,]+\d)")
_OVERLOADED = re.compile(r"overloaded|\"code\": (503|529)")
_OTHER_API = re.compile(r"v1/responses|responses api|not a chat model")
_WAIT_IN_WORDS = re.compile(r"(?:retry|try again) in ((?:\d{1,6}(?:\.\d{1,9})?(?:ms|[hms]) ?){1,3})")
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
_SHORT_WAIT_SECONDS = 120
_GATEWAY_TIMEOUTS = (504, 524)
_BAD_KEY = re.compile(r"api_key_invalid|invalid_api_key|api key (not valid|expired|was reported as leaked)")
_RESTRICTED = re.compile(r"missing scopes|insufficient permissions|not allowed")
TOO_LONG = re.compile(
    r"context_length_exceeded|maximum context length|exceeds the (available )?context|prompt is too long"
    r"|longer than the context length|exceeds the maximum number of tokens"
)
_BLOCKED = re.compile(r"content_filter|content_policy|content filtering|invalid_prompt|was flagged")
_KEY_LIKE = re.compile(r"\b(sk-|AIza)[\w*.-]{8,}|[\w-]{0,40}\*{3,}[\w-]*")


class ServiceError(Exception):
    """A raw service error, which may contain the key. Status 200: an error inside a reply; 0: no reply came."""

    def __init__(self, status: int, body: object, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status)
        self.status = status
        self.body = body
        self.headers = headers or {}
        self.may_be_billed = status in _GATEWAY_TIMEOUTS
        """Whether the model may have worked on the request, though none of its reply came."""

    @classmethod
    def unreachable(cls, error: BaseException) -> "ServiceError":
        import httpx2

        failure = cls(0, str(error.__cause__ or "") or str(error) or type(error).__name__)
        unsent = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.LocalProtocolError)
        failure.may_be_billed = not (isinstance(error, unsent) or isinstance(error.__cause__, unsent))
        return failure


class ProviderErrorInfo:
    """Classifies a service's error. Services use different fields, but similar wording."""

    def __init__(self, error: ServiceError, spec: str, service: Service) -> None:
        self.status = error.status
        self.may_be_billed = error.may_be_billed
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
        return ModelName(self._spec).id in self.message and not quotes_route

    @property
    def needs_other_api(self) -> bool:
        return self.status in (400, 404) and bool(_OTHER_API.search(self._body))

    @property
    def bad_key(self) -> bool:
        return bool(_BAD_KEY.search(self._body)) or (self.status == 401 and not _RESTRICTED.search(self._body))

    @property
    def per_minute(self) -> tuple[int, int] | None:
        """The tokens allowed in a minute and those of this request, if it alone is over that limit."""
        found = _PER_MINUTE.search(self._body)
        limit, requested = (int(number.replace(",", "")) for number in found.groups()) if found else (0, 0)
        return (limit, requested) if requested > limit else None

    def error(self) -> ModelError:
        spec, service, status = self._spec, self._service, self.status
        detail = "an HTML page" if "<html" in self._body else redact(self.message, service)
        if status == 0:
            return TransientError(f"The connection to {service.host} for {spec} failed ({detail}). {service.advice}")
        detail = detail if status == 200 else f"HTTP {status}: {detail}"
        if self.per_minute:
            return ContextError(
                f"The request to {spec} is over this account's limit of {self.per_minute[0]:,} tokens per minute "
                f"({detail}). Raise that limit at the service, use shorter sources, or use another model."
            )
        if problem := self._account_problem(detail):
            return AccountError(problem)
        if self.needs_other_api:
            apis = "Chat Completions or Responses" if service.dialect == "openai" else "Chat Completions"
            return UnknownModelError(f"{spec} is not served by {apis} ({detail}). Choose a model that is.")
        if status == 404 or "model_not_found" in self._body or (status == 400 and "invalid_model" in self._body):
            return UnknownModelError(
                f"{service.host} has no model {spec} ({detail}). It may be misspelt, retired or not yet installed "
                "there: choose a name from the service's list of models."
            )
        if status == 413 or (status != 429 and TOO_LONG.search(self._body)):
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
            overloaded = status in (503, 529) or (not limited and bool(_OVERLOADED.search(self._body)))
            return TransientError(
                f"{spec} {'is overloaded' if overloaded else what} ({detail}).",
                wait=self._retry_after(),
                rate_limited=limited,
                overloaded=overloaded,
            )
        if status < 400:
            return ModelError(f"{service.host} redirects requests for {spec} ({detail}). Give its final address.")
        return ModelError(f"{spec} rejected the request ({detail}). Check the model's name and its `capabilities`.")

    @staticmethod
    def refusal(spec: str, detail: str) -> RefusalError:
        return RefusalError(
            f"{spec} refused, or a safety filter blocked it ({detail}). "
            "Reword the topic, or use another model (`debate run` takes --fallback)."
        )

    def _account_problem(self, detail: str) -> str | None:
        spec, service, wait = self._spec, self._service, self._retry_after()
        if self.status == 402 or _OUT_OF_CREDIT.search(self._body):
            return (
                f"The quota or credit for {spec} is spent ({detail}). "
                "Add credit or wait for the quota to renew, or use another model."
            )
        if _USAGE_LIMIT.search(self._body):
            return (
                f"The account for {spec} has reached the usage limit that is set for it ({detail}). "
                "Raise that limit in the service's console, or wait for it to renew."
            )
        if "anthropic-workspace-id" in self._body:
            return f"The key for {spec} needs a workspace ({detail}). Put a valid id in {WORKSPACE_VARIABLE}."
        # Gemini's hint is short even when the day's quota is gone. Other services count a rolling day.
        is_soon_over = service.dialect != "google" and wait is not None and wait <= _SHORT_WAIT_SECONDS
        if self.status in (200, 429) and _DAILY_QUOTA.search(self._body) and not is_soon_over:
            when = f"in {duration(wait)}" if wait and wait > _SHORT_WAIT_SECONDS else "when it renews"
            larger = f"{service.name}:{service.cheap_model}" if service.dialect == "google" else spec
            other = "another model" if larger == spec else f"a model with a larger quota: --replace {spec}={larger}"
            return (
                f"The daily quota for {spec} is spent, or this plan has none ({detail}). "
                f"Run `debate resume` {when}, or now with {other}."
            )
        if self.bad_key:
            where = service.key_variable or f"a variable, and name it as `endpoints.{service.name}.key_variable`"
            return f"The key for {spec} was not accepted ({detail}). Put a valid key in {where}."
        return None

    def _retry_after(self) -> float | None:
        after = self._headers.get("retry-after", "")
        if words := _WAIT_IN_WORDS.search(self._body):
            parts = re.findall(r"([\d.]+)(ms|[hms])", words[1])
            stated = sum(float(number) * _UNIT_SECONDS[unit] for number, unit in parts)
            if stated > _SHORT_WAIT_SECONDS or not (after or "retrydelay" in self._body):
                return stated
        in_body = re.search(r'"retrydelay": "([\d.]+)s"', self._body)
        for text, unit in ((self._headers.get("retry-after-ms", ""), 0.001), (in_body[1] if in_body else after, 1)):
            with contextlib.suppress(ValueError):
                if math.isfinite(seconds := float(text) * unit):
                    return max(0.0, seconds)
        with contextlib.suppress(ValueError, OverflowError):
            return max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
        return None


def duration(seconds: float) -> str:
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count)


def redact(text: str, service: Service) -> str:
    """Shorten a service's message to one line, and remove the key, whole or masked."""
    if key := service.key:
        # A placeholder such as "x" is no secret, and would match inside every word.
        text = text.replace(key, "[key]") if len(key) >= 8 else re.sub(rf"\b{re.escape(key)}\b", "[key]", text)
    text = " ".join(_KEY_LIKE.sub("[key]", text[:2000]).split())
    text = "".join(filter(str.isprintable, text)).rstrip(".")
    return text if len(text) <= 300 else text[:300] + "…"
