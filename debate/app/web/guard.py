"""Request checks, error responses, and the removal of server paths from responses."""

import hmac
import ipaddress
import os
import re
import secrets
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from debate.core.config.settings import WebSettings
from debate.core.events import Notice
from debate.core.model_name import ModelName
from debate.core.paths import model_name, without_paths
from debate.errors import BudgetError, DebateError, InputError, ModelError
from debate.records import Record
from debate.text.safe import printable

TOKEN_VARIABLE = "DEBATE_TOKEN"
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")
_STATUSES = ((InputError, 422), (BudgetError, 402), (ModelError, 502))
_CONFLICTS = ("already-running", "conversation-gone", "name-taken", "note-changed", "runs-elsewhere")
_SECURITY_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
        "connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}
R = TypeVar("R", bound=Record)
# Only these fields hold the server's messages. Paths in a speech or a source are left as they are.
_MESSAGE_FIELDS = ("reason", "error", "note", "warnings", "command")
Name = Annotated[str, Field(max_length=200)]
Dollars = Annotated[float, Field(ge=0, description="US dollars.")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, use_attribute_docstrings=True)


class ErrorBody(Record):
    detail: str
    """The cause and the fix."""
    code: str | None = None
    """With `facts`, it lets a client word the error itself."""
    facts: dict[str, str | float] = Field(default_factory=dict)


@dataclass(frozen=True)
class Access:
    """Which host names the server answers to, and which token it requires."""

    host: str
    port: int
    token: str | None = field(default=None, repr=False)
    generated: bool = False

    @classmethod
    def at(cls, host: str, address: str, port: int) -> "Access":
        """The rules for a server started with `--host host` that listens on the IP `address`."""
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if token and not re.fullmatch(r"[A-Za-z0-9._~-]{16,}", token):
            raise InputError(
                f"{TOKEN_VARIABLE} must be 16 or more letters, digits, or any of . _ ~ - "
                "Set it to the output of: openssl rand -hex 16"
            )
        if token or ipaddress.ip_address(address).is_loopback:
            return cls(host, port, token or None)
        return cls(host, port, secrets.token_urlsafe(24), generated=True)

    @property
    def page(self) -> str:
        """The address to open. It includes the token only if that was generated."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        query = f"?token={self.token}" if self.generated else ""
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}/{query}"

    @property
    def cookie_name(self) -> str:
        """Browsers share a host's cookies among its ports."""
        return f"debate-{self.port}"

    @property
    def cookie(self) -> str:
        """Derived from the token, so that no browser stores the token itself."""
        return hmac.new((self.token or "").encode(), self.cookie_name.encode(), "sha256").hexdigest()

    def allows_host(self, header: str, extra_hosts: Sequence[str]) -> bool:
        """Prevents DNS rebinding: another site could point its name at this machine and count as the same origin."""
        if not (match := _HOST.fullmatch(header.lower())):
            return False
        name = match[1] or match[2]
        named = [socket.gethostname(), *extra_hosts] if self.token else []
        if name in (known.lower() for known in ("localhost", self.host, *named)):
            return True
        try:
            return ipaddress.ip_address(name).is_loopback or bool(self.token)
        except ValueError:
            return False

    def is_token(self, given: str) -> bool:
        return self.token is not None and _equal(given, self.token)

    def is_authorised(self, authorization: str, cookie: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        return not self.token or (scheme.lower() == "bearer" and self.is_token(given)) or _equal(cookie, self.cookie)


class Guard:
    """Middleware that checks every request before routing, and adds security headers to every response."""

    def __init__(self, app: ASGIApp, access: Access, settings: WebSettings) -> None:
        self._app = app
        self._access = access
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        response = self._intercept(HTTPConnection(scope))
        if scope["type"] == "websocket":
            # Closing before the handshake gives a 403. Browsers do not expose the body of a rejection anyway.
            await (send({"type": "websocket.close"}) if response else self._app(scope, receive, send))
        elif response:
            await response(scope, receive, send_with_headers)
        else:
            await self._forward(Request(scope, receive), send_with_headers)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        """The rejection or redirect for this request; None if it is allowed."""
        access, headers = self._access, request.headers
        host = headers.get("host", "").lower()
        if not access.allows_host(host, self._settings.hosts):
            return error_response(
                403, "The Host header is not this server's. Use the address that `debate serve` printed."
            )
        if any(origin.lower() not in (f"http://{host}", f"https://{host}") for origin in headers.getlist("origin")):
            return error_response(403, "The request comes from another site's page. Use the server's own.")
        if request.scope["path"] == "/" and access.is_token(request.query_params.get("token", "")):
            entry = RedirectResponse("/", 303)  # which takes the token out of the address bar
            entry.set_cookie(access.cookie_name, access.cookie, httponly=True, samesite="lax")
            return entry
        if not access.is_authorised(headers.get("authorization", ""), request.cookies.get(access.cookie_name, "")):
            fix = "Open /?token=TOKEN in a browser, or send the header Authorization: Bearer TOKEN."
            return error_response(401, f"This server needs its token. {fix}", {"www-authenticate": "Bearer"})
        return None

    async def _forward(self, request: Request, send: Send) -> None:
        try:
            body = await self._read_body(request)
        except ClientDisconnect:
            return
        if body is None:
            limit = self._settings.max_body_megabytes
            response = error_response(
                413, f"The request is over {limit:g} MB. Send less, or raise `web.max_body_megabytes`."
            )
            await response(request.scope, request.receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive() -> Message:
            return unread.pop() if unread else await request.receive()

        await self._app(request.scope, receive, send)

    async def _read_body(self, request: Request) -> bytes | None:
        """None if it is too large. A chunked one declares no length, so it is counted as it comes."""
        limit, body = self._settings.max_body_bytes, bytearray()
        if int(request.headers.get("content-length", 0)) > limit:
            return None
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                return None
        return bytes(body)


def error_response(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": printable(detail)}, status, headers)


def error_body(error: DebateError) -> ErrorBody:
    facts = {
        name: printable(without_paths(fact)) if isinstance(fact, str) else fact for name, fact in error.facts.items()
    }
    return ErrorBody(detail=printable(without_paths(str(error))), code=error.code, facts=facts)


@contextmanager
def or_not_found() -> Iterator[None]:
    """Turn an `InputError` from a look-up into a 404."""
    try:
        yield
    except InputError as error:
        raise HTTPException(404, str(error)) from None


def handle_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, DebateError, Exception):
        app.add_exception_handler(kind, _handle_error)


def public(record: R) -> R:
    """`record` without the server's folders, which appear in messages and in the names of local models."""
    text = record.model_dump_json()
    if "/" not in text and "\\\\" not in text:
        return record
    return record.model_validate(_strip_paths(record.model_dump(), is_message=False))


def public_notice(text: str) -> Notice:
    return public(Notice.of(text))


def _equal(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


async def _handle_error(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return error_response(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        field = str([*error.errors()[0]["loc"], ""][1])[:80]
        body = ErrorBody(detail=printable(_validation_message(error)), code="field", facts={"field": printable(field)})
        return JSONResponse(body.model_dump(), 422)
    if isinstance(error, DebateError):
        status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
        return JSONResponse(error_body(error).model_dump(), 409 if error.code in _CONFLICTS else status)
    return error_response(500, f"An unexpected {type(error).__name__}. The server's terminal shows where.")


def _validation_message(error: RequestValidationError) -> str:
    """The value is not quoted, since it may be a key or a whole file."""
    first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    where = ".".join(str(part) for part in first["loc"][1:])[:80]
    if first["type"] == "json_invalid" or not where:
        return "The body is not a JSON object. Send one, with the header Content-Type: application/json."
    if first["type"] == "extra_forbidden":
        return f"Unknown field `{where}`. Leave it out; /openapi.json lists the fields."
    if first["type"] == "missing":
        return f"`{where}` is missing. Add it."
    return f"`{where}` is wrong. {first['msg'].removeprefix('Value error, ').rstrip('.')}."


def _strip_paths(value: Any, *, is_message: bool) -> Any:
    if isinstance(value, str):
        if is_message:
            return without_paths(value)
        return model_name(value) if ModelName(value).has_weights else value
    if isinstance(value, list | tuple):
        return [_strip_paths(each, is_message=is_message) for each in value]
    if isinstance(value, dict):
        notice = value.get("type") == "notice"
        return {
            _strip_paths(key, is_message=False): _strip_paths(
                each, is_message=is_message or notice or key in _MESSAGE_FIELDS
            )
            for key, each in value.items()
        }
    return value
