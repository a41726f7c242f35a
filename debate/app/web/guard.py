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
from pathlib import Path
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

from debate.core.files import home
from debate.core.history import History
from debate.core.plan import Plan
from debate.core.settings import WebSettings
from debate.core.state import Debate
from debate.errors import BudgetError, DebateError, InputError, ModelError
from debate.records import Record
from debate.text.safe import printable

# Who may use the server: under which names, from which pages, and with what token.

TOKEN_VARIABLE = "DEBATE_TOKEN"
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")


@dataclass(frozen=True)
class Access:
    host: str
    port: int
    token: str | None = field(default=None, repr=False)
    generated: bool = False

    @classmethod
    def at(cls, host: str, address: str, port: int) -> "Access":
        """The rules for a server that was asked for `host`, and listens on the IP `address`."""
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
        """The address to open. It holds the token only if nobody could know that otherwise."""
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

    def knows_host(self, header: str, more: Sequence[str]) -> bool:
        """A stranger's page can point a name of its own at this machine, and then counts as the same origin."""
        if not (match := _HOST.fullmatch(header.lower())):
            return False
        name = match[1] or match[2]
        named = [socket.gethostname(), *more] if self.token else []
        if name in (known.lower() for known in ("localhost", self.host, *named)):
            return True
        try:
            return ipaddress.ip_address(name).is_loopback or bool(self.token)
        except ValueError:
            return False

    def is_token(self, given: str) -> bool:
        return self.token is not None and _same(given, self.token)

    def admits(self, authorization: str, cookie: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        return not self.token or (scheme.lower() == "bearer" and self.is_token(given)) or _same(cookie, self.cookie)


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


# Turn errors into responses, all of one shape.

_STATUSES = ((InputError, 422), (BudgetError, 402), (ModelError, 502))


class ErrorBody(Record):
    detail: str
    """The cause and the fix."""


def error_response(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": printable(detail)}, status, headers)


@contextmanager
def or_not_found() -> Iterator[None]:
    """Around a look-up by the name in a route."""
    try:
        yield
    except InputError as error:
        raise HTTPException(404, str(error)) from None


def handle_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, DebateError, Exception):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return error_response(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        return error_response(422, _described(error))
    if isinstance(error, DebateError):
        status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
        return error_response(status, without_paths(str(error)))
    return error_response(500, f"An unexpected {type(error).__name__}. The server's terminal shows where.")


def _described(error: RequestValidationError) -> str:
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


# Check every request before any route sees it, and put the browser's rules on every response.

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
        "connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, access: Access, settings: WebSettings) -> None:
        self._app = app
        self._access = access
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_rules(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._answer(HTTPConnection(scope))
        if scope["type"] == "websocket":
            # Closing before the handshake is a 403. A browser would show no more of a fuller answer.
            await (send({"type": "websocket.close"}) if answer else self._app(scope, receive, send))
        elif answer:
            await answer(scope, receive, send_with_rules)
        else:
            await self._pass_on(Request(scope, receive), send_with_rules)

    def _answer(self, request: HTTPConnection) -> Response | None:
        """None for a request that may go on."""
        access, headers = self._access, request.headers
        host = headers.get("host", "").lower()
        if not access.knows_host(host, self._settings.hosts):
            return error_response(
                403, "The Host header is not this server's. Use the address that `debate serve` printed."
            )
        if any(origin.lower() not in (f"http://{host}", f"https://{host}") for origin in headers.getlist("origin")):
            return error_response(403, "The request comes from another site's page. Use the server's own.")
        if request.scope["path"] == "/" and access.is_token(request.query_params.get("token", "")):
            entry = RedirectResponse("/", 303)  # which takes the token out of the address bar
            entry.set_cookie(access.cookie_name, access.cookie, httponly=True, samesite="lax")
            return entry
        if not access.admits(headers.get("authorization", ""), request.cookies.get(access.cookie_name, "")):
            fix = "Open /?token=TOKEN in a browser, or send the header Authorization: Bearer TOKEN."
            return error_response(401, f"This server needs its token. {fix}", {"www-authenticate": "Bearer"})
        return None

    async def _pass_on(self, request: Request, send: Send) -> None:
        try:
            body = await self._body(request)
        except ClientDisconnect:
            return
        if body is None:
            most = self._settings.max_body_megabytes
            answer = error_response(
                413, f"The request is over {most:g} MB. Send less, or raise `web.max_body_megabytes`."
            )
            await answer(request.scope, request.receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive() -> Message:
            return unread.pop() if unread else await request.receive()

        await self._app(request.scope, receive, send)

    async def _body(self, request: Request) -> bytes | None:
        """None if it is too large. A chunked one declares no length, so it is counted as it comes."""
        most, body = self._settings.max_body_bytes, bytearray()
        if int(request.headers.get("content-length", 0)) > most:
            return None
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                return None
        return bytes(body)


# Keep the server's folders out of what it sends. They turn up in messages, and in the names of local models.

R = TypeVar("R", bound=Record)

_FOLDERS = r"(?:[A-Za-z]:)?[/\\](?:[^\s/\\]+[/\\])+"
_PATH = re.compile(rf"(?<![\w/\\.:…~-]){_FOLDERS}")
_MODEL = re.compile(rf"(local:|nli:){_FOLDERS}")
_WHOLE_MODEL = re.compile(r"\A(local:|nli:)(?:[A-Za-z]:)?[/\\].*[/\\]")
# Only these are the server's own words. A speech or a source may well mention a path, and stays as it is.
_MESSAGES = ("reason", "error", "note", "warnings")


def without_paths(message: str) -> str:
    for folder in (home().parent, Path.home()):  # these may hold spaces, at which the pattern would stop
        if " " in str(folder):
            message = message.replace(str(folder), str(folder).replace(" ", "_"))
    return _PATH.sub("…/", _MODEL.sub(r"\1…/", message))


def public(record: R) -> R:
    text = record.model_dump_json()
    if "/" not in text and "\\\\" not in text:
        return record
    return record.model_validate(_hidden(record.model_dump(), is_message=False))


def public_debate(id: str, history: History) -> Debate:
    """The debate from which its JSON and its reports are made."""
    entry = history.find(id)
    debate = Debate(entry.id, public(history.plan(entry.id, Plan)), entry.created)
    for event in history.events(entry.id):
        debate.apply(public(event))
    if debate.status == "running":
        debate.status = entry.status
    return debate


def _hidden(value: Any, *, is_message: bool) -> Any:
    if isinstance(value, str):
        return without_paths(value) if is_message else _WHOLE_MODEL.sub(r"\1…/", value)
    if isinstance(value, list | tuple):
        return [_hidden(each, is_message=is_message) for each in value]
    if isinstance(value, dict):
        notice = value.get("type") == "notice"
        return {
            _hidden(key, is_message=False): _hidden(each, is_message=notice or key in _MESSAGES)
            for key, each in value.items()
        }
    return value


# What the bodies of all requests have in common.

Name = Annotated[str, Field(max_length=200)]
Dollars = Annotated[float, Field(ge=0, description="US dollars.")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, use_attribute_docstrings=True)
