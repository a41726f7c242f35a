"""Ollama's own API. Unlike its OpenAI-compatible one, it can set the context length and refuse to truncate."""

import json
from typing import Any

import httpx2

from debate.models.http import TOP_LOGPROBS, ProviderRequest, ProviderResponse, ServiceError, token_count
from debate.models.routes import Service
from debate.models.transport import http_client
from debate.text.sentences import estimate_tokens

_MIN_CONTEXT_TOKENS = 4096


class OllamaClient:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._client = http_client(service)
        self._contexts: dict[str, int] = {}

    async def send(self, request: ProviderRequest, response: ProviderResponse) -> None:
        await self._post("/api/chat", self._body(request), response)

    async def check_model(self, model: str) -> None:
        await self._post("/api/show", {"model": model}, None)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _post(self, path: str, body: dict[str, Any], response: ProviderResponse | None) -> None:
        service = self._service
        try:
            async with self._client.stream("POST", service.root + path, json=body, headers=service.headers) as reply:
                if not reply.is_success:
                    await reply.aread()
                    is_json = "json" in reply.headers.get("content-type", "")
                    raise ServiceError(reply.status_code, reply.json() if is_json else reply.text, reply.headers)
                if response:
                    # Not `aiter_lines`, which also splits at characters that JSON strings may contain.
                    pending = b""
                    async for data in reply.aiter_bytes():
                        *lines, pending = (pending + data).split(b"\n")
                        for line in filter(None, lines):
                            _read(json.loads(line), response)
        except httpx2.HTTPError as error:
            raise ServiceError.unreachable(error) from None

    def _body(self, request: ProviderRequest) -> dict[str, Any]:
        messages = request.chat_messages()
        options = {"num_ctx": self._context_tokens(request), "num_predict": request.max_tokens, **request.sampling}
        body = {
            "model": request.model,
            "messages": messages,
            "options": options | ({"stop": request.stop} if request.stop else {}),
            "truncate": False,
            "shift": False,
        }
        if request.effort:
            body["think"] = False if request.effort == "none" else request.effort
        if request.schema is not None:
            body["format"] = dict(request.schema)
        if request.logprobs:
            body |= {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
        return body

    def _context_tokens(self, request: ProviderRequest) -> int:
        """Enough for `request`. It only doubles, because Ollama loads the model again at every change."""
        prompt = sum(estimate_tokens(message["content"]) for message in request.chat_messages())
        size = self._contexts.get(request.model, _MIN_CONTEXT_TOKENS)
        while size < prompt * 3 // 2 + request.max_tokens:  # small vocabularies need more tokens than the estimate
            size *= 2
        self._contexts[request.model] = size
        return size


def _read(chunk: dict[str, Any], response: ProviderResponse) -> None:
    if "error" in chunk:
        raise ServiceError(200, chunk["error"])
    response.add(chunk["message"].get("content"))
    response.logprobs += chunk.get("logprobs") or ()
    if chunk.get("done"):
        response.reason = chunk.get("done_reason", "")
        response.finish = "length" if response.reason == "length" else "stop"
        response.input_tokens = token_count(chunk.get("prompt_eval_count"))
        response.output_tokens = token_count(chunk.get("eval_count"))
