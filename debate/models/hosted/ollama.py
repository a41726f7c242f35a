"""Ollama's own API. Unlike its OpenAI-compatible one, it can set the context length and refuse to truncate."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import httpx2

from debate.errors import UnknownModelError
from debate.models.hosted.errors import TOO_LONG, ServiceError
from debate.models.hosted.services import Service
from debate.models.hosted.transport import http_client
from debate.models.hosted.wire import TOP_LOGPROBS, ModelEntry, ProviderRequest, ProviderResponse, token_count
from debate.text.sentences import estimate_tokens

_MIN_CONTEXT_TOKENS = 4096
_NO_TEMPLATE = "{{ .Prompt }}"


class OllamaClient:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._client = http_client(service)
        self._contexts: dict[str, int] = {}
        self._max_contexts: dict[str, int] = {}
        self._continuing: set[str] = set()  # models whose template leaves a prefill open

    async def send(self, request: ProviderRequest, response: ProviderResponse) -> None:
        """A prompt that is refused as too long is sent again with twice the context, up to the model's maximum."""
        model = request.model
        needed = sum(estimate_tokens(message["content"]) for message in request.chat_messages()) * 3 // 2
        while True:
            size = self._grow_context(model, needed + request.max_tokens)
            try:
                await self._send(request, size, response)
                break
            except ServiceError as error:
                if not TOO_LONG.search(str(error.body).lower()) or size >= self._max_contexts.get(model, 0):
                    raise
                needed = size
        self._grow_context(model, response.input_tokens + request.max_tokens)  # so that the next reply has room

    async def check_model(self, model: str) -> ModelEntry:
        details: dict[str, Any] = {}
        await self._post("/api/show", {"model": model}, details.update)
        info = details.get("model_info") or {}
        if lengths := [token_count(value) for key, value in info.items() if key.endswith(".context_length")]:
            self._max_contexts[model] = max(lengths)
        is_formatted_elsewhere = details.get("remote_host") or "\nRENDERER " in details.get("modelfile", "")
        if details.get("template") == _NO_TEMPLATE and not is_formatted_elsewhere:
            raise UnknownModelError(
                f"ollama:{model} has no chat template, so Ollama would drop the motion from every prompt. "
                "Add a TEMPLATE to its Modelfile and create it again, or use the file directly as local:PATH.gguf."
            )
        remote = details.get("remote_host")
        return ModelEntry(
            self._max_contexts.get(model) or None, (urlsplit(remote).hostname or remote) if remote else None
        )

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _send(self, request: ProviderRequest, context_tokens: int, response: ProviderResponse) -> None:
        body = self._body(request, context_tokens)
        path = "/api/chat"
        if prompt := await self._prompt_to_continue(request, body):
            del body["messages"]
            path, body = "/api/generate", body | {"prompt": prompt, "raw": True}
        await self._post(path, body, partial(_read, response))

    async def _prompt_to_continue(self, request: ProviderRequest, body: dict[str, Any]) -> str:
        """The raw prompt up to the end of the prefill, if the model's template would close that message.

        The templates that Ollama picks for an imported GGUF file do, and the model then starts a new reply.
        """
        if not request.prefill or request.model in self._continuing:
            return ""
        reply: dict[str, Any] = {}
        options = body["options"] | {"num_predict": 1}  # in case a server ignores the field, and generates
        await self._post("/api/chat", body | {"options": options, "_debug_render_only": True}, reply.update)
        before, prefill, after = reply.get("_debug_info", {}).get("rendered_template", "").rpartition(request.prefill)
        if prefill and after:
            return f"{before}{prefill}"
        self._continuing.add(request.model)
        return ""

    async def _post(self, path: str, body: dict[str, Any], receive: Callable[[dict[str, Any]], None]) -> None:
        service = self._service
        try:
            async with self._client.stream("POST", service.root + path, json=body, headers=service.headers) as reply:
                if not reply.is_success:
                    await reply.aread()
                    is_json = "json" in reply.headers.get("content-type", "")
                    raise ServiceError(reply.status_code, reply.json() if is_json else reply.text, reply.headers)
                # Not `aiter_lines`, which also splits at characters that JSON strings may contain.
                pending = b""
                async for data in reply.aiter_bytes():
                    *lines, pending = (pending + data).split(b"\n")
                    for line in filter(None, lines):
                        receive(json.loads(line))
                if pending.strip():
                    receive(json.loads(pending))
        except httpx2.HTTPError as error:
            raise ServiceError.unreachable(error) from None

    def _body(self, request: ProviderRequest, context_tokens: int) -> dict[str, Any]:
        messages = request.chat_messages()
        options = {"num_ctx": context_tokens, "num_predict": request.max_tokens, **request.sampling}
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

    def _grow_context(self, model: str, needed: int) -> int:
        """The context to ask for. It only doubles, because Ollama loads the model again at every change."""
        size = self._contexts.get(model, _MIN_CONTEXT_TOKENS)
        while size < needed:
            size *= 2
        self._contexts[model] = size
        return min(size, self._max_contexts.get(model) or size)


def _read(response: ProviderResponse, chunk: dict[str, Any]) -> None:
    if "error" in chunk:
        raise ServiceError(200, chunk["error"])
    response.add(chunk.get("message", chunk).get("thinking"), thinking=True)
    response.add(chunk["response"] if "response" in chunk else chunk["message"].get("content"))
    response.logprobs += chunk.get("logprobs") or ()
    if chunk.get("done"):
        response.model = chunk.get("model")
        response.reason = chunk.get("done_reason", "")
        response.finish = "length" if response.reason == "length" else "stop"
        response.input_tokens = token_count(chunk.get("prompt_eval_count"))
        response.output_tokens = token_count(chunk.get("eval_count"))
