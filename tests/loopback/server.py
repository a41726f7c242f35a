"""The HTTP side: routes, threads and keep-alive."""

import contextlib
import json
import re
import socket
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from tests.loopback import embeddings, errors, ollama, replies, rules, search
from tests.loopback.caches import CacheUse, PromptCaches
from tests.loopback.exchange import KEYS, Fault, Page, Received, hear

Respond = Callable[[Received], str | Fault]
ROUTES = re.compile(
    r"/(openai|compatible)/v1/chat/completions|/openai/v1/responses|/anthropic/v1/messages"
    r"|/google/v1(beta)?/models/.+:(generateContent|streamGenerateContent)"
)


def in_turn(*answers: str | Fault) -> Respond:
    remaining = iter(answers)
    return lambda request: next(remaining, answers[-1])


class Loopback(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, respond: Respond = lambda request: "Adopt it.") -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.on_lookup: Callable[[Received], Fault | None] = lambda request: None
        self.on_search: Callable[[Received], list[Page] | Fault] = lambda request: []
        self.requests: list[Received] = []
        self.lookups: list[Received] = []
        self.model_entry: dict[str, object] = {}  # more fields for the answer to a look-up
        self.embeddings: list[Received] = []
        self.on_embed: Callable[[Received], Fault | None] = lambda request: None
        self.vector: Callable[[str], list[float]] = embeddings.bag_of_words
        self.caches = PromptCaches()
        self.cache_uses: list[tuple[Received, CacheUse]] = []
        self.retired: set[str] = set()
        self.count: Callable[[str], int] = replies.count_tokens
        self.ollama: dict[str, ollama.OllamaModel] = {}
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.endpoint = f"{self.url}/compatible/v1"
        self.closing = threading.Event()
        self.connections: set[socket.socket] = set()
        self._bugs: list[BaseException] = []

    def env(self) -> dict[str, str]:
        return {
            "OPENAI_API_KEY": KEYS["openai"],
            "OPENAI_BASE_URL": f"{self.url}/openai/v1",
            "ANTHROPIC_API_KEY": KEYS["anthropic"],
            "ANTHROPIC_BASE_URL": f"{self.url}/anthropic",
            "GOOGLE_API_KEY": KEYS["google"],
            "GOOGLE_GEMINI_BASE_URL": f"{self.url}/google",
            "OLLAMA_HOST": f"{self.url}/compatible",
        }

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.closing.set()
        self.shutdown()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()
        if self._bugs:
            raise self._bugs[0]  # the client saw only a dropped connection, and may have retried it away

    def server_bind(self) -> None:
        # The inherited method also looks the address up in DNS.
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def handle_error(self, request: Any, client_address: Any) -> None:
        error = sys.exception()
        if error and not isinstance(error, OSError):
            self._bugs.append(error)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Loopback

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        if self.server.ollama and self.path == "/compatible/api/version":
            return self._send(200, '{"version": "0.24.0"}')
        route = re.fullmatch(r"/(\w+)/v1(?:beta)?/models/(.+)", urlsplit(self.path).path)
        if not route:
            return self._send(404, '{"detail": "Not Found"}')
        request = Received(route[1], unquote(route[2]), self._headers(), {})
        self.server.lookups.append(request)
        if fault := self._barred(request) or self.server.on_lookup(request):
            return self._answer(request, fault)
        return self._send(
            200, json.dumps({"id": request.model, "name": f"models/{request.model}"} | self.server.model_entry)
        )

    def do_POST(self) -> None:
        length = int(self.headers.get("content-length", 0))
        raw = self.rfile.read(length)
        path = urlsplit(self.path).path
        if len(raw) < length:
            raise ConnectionResetError  # the client was killed while it wrote
        if embeddings.ROUTES.fullmatch(path):
            return self._embed(embeddings.hear(path, self._headers(), json.loads(raw)))
        if self.server.ollama and path in ("/compatible/api/show", "/compatible/api/chat"):
            return self._ollama(json.loads(raw))
        if not ROUTES.fullmatch(path):
            return self._send(404, '{"detail": "Not Found"}')
        request = hear(path.split("/")[1], path, self._headers(), json.loads(raw))
        self.server.requests.append(request)
        cache = self.server.caches.use(request, self.server.count)
        respond = self.server.on_search if request.is_search else self.server.respond
        answer = self._barred(request) or rules.objection(request) or respond(request)
        if isinstance(answer, list) or (isinstance(answer, Fault) and answer.kind in ("search_error", "pause_turn")):
            return self._send(200, json.dumps(search.reply(request, answer)))
        if isinstance(answer, str):
            self.server.caches.store(request, self.server.count)
            self.server.cache_uses.append((request, cache))
        return self._answer(request, answer, cache)

    def _embed(self, request: Received) -> None:
        self.server.embeddings.append(request)
        if fault := self._barred(request) or embeddings.objection(request) or self.server.on_embed(request):
            return self._answer(request, fault)
        return self._send(200, json.dumps(embeddings.reply(request, self.server.vector)))

    def _ollama(self, body: dict[str, Any]) -> None:
        model, count = self.server.ollama[body["model"]], self.server.count
        if self.path.endswith("show"):
            return self._send(200, json.dumps(model.show()))
        request = ollama.hear(self._headers(), body)
        self.server.requests.append(request)
        if (tokens := count(request.system + request.user)) > model.context(request):
            return self._send(400, json.dumps(ollama.TOO_LONG))
        if isinstance(answer := self.server.respond(request), Fault):
            return self._answer(request, answer)
        return self._send(200, json.dumps(ollama.reply(request, answer, tokens, count(answer))))

    def _headers(self) -> dict[str, str]:
        return {name.lower(): value for name, value in self.headers.items()}

    def _barred(self, request: Received) -> Fault | None:
        return rules.wrong_key(request) or (Fault("unknown_model") if request.model in self.server.retired else None)

    def _answer(self, request: Received, answer: str | Fault, cache: CacheUse | None = None) -> None:
        kind = "whole" if isinstance(answer, str) else answer.kind
        media = "text/event-stream" if request.stream else "application/json"
        if isinstance(answer, Fault) and kind in errors.STATUSES:
            status, body = errors.error(request, answer)
            self._send(status, json.dumps(body), wait=None if request.provider == "google" else answer.wait)
        elif isinstance(answer, Fault) and kind == "raw":
            self._send(answer.status, answer.text, media if answer.status == 200 else "application/json")
        elif kind == "html":
            self._send(200, "<!doctype html>\n<html><body>Sign in to this network</body></html>\n", "text/html")
        elif kind == "stall":
            self.server.closing.wait()
            self.close_connection = True
        else:
            documents = replies.reply(request, answer, self.server.count, cache)
            if kind == "stream_error" and request.is_responses:
                documents.append({"type": "error", "code": "server_is_overloaded", "message": "Try again."})
            elif kind == "stream_error":
                documents.append(errors.error(request, Fault("overloaded"))[1])
            texts = [json.dumps(document, ensure_ascii=False) for document in documents]
            if kind == "broken_json":
                texts[-1] = texts[-1][:-5]
            text = _events(request, documents, texts) if request.stream else texts[-1]
            self._send(200, text, media, drop=kind == "disconnect")

    def _send(
        self, status: int, text: str, media: str = "application/json", *, wait: float | None = None, drop: bool = False
    ) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("content-type", media)
        self.send_header("content-length", str(len(body)))
        if wait is not None:
            self.send_header("retry-after", f"{wait:g}")
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if drop else body)
        self.close_connection = self.close_connection or drop


def _events(request: Received, documents: list[dict[str, Any]], texts: list[str]) -> str:
    if request.provider == "anthropic" or request.is_responses:
        return "".join(
            f"event: {event['type']}\ndata: {text}\n\n" for event, text in zip(documents, texts, strict=True)
        )
    return "".join(f"data: {text}\n\n" for text in (texts if request.provider == "google" else [*texts, "[DONE]"]))
