"""Anthropic's Messages API. As with Chat Completions, plain JSON passes through the SDK."""

import base64
import contextlib
import html
import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import anthropic
import httpx2

from debate.models.hosted.errors import WORKSPACE_VARIABLE, ServiceError
from debate.models.hosted.services import Service
from debate.models.hosted.transport import TIMEOUT, http_client
from debate.models.hosted.wire import (
    MAX_SEARCH_REQUESTS,
    FinishReason,
    ModelEntry,
    ProviderRequest,
    ProviderResponse,
    token_count,
)
from debate.models.protocol import Hit
from debate.text.sentences import estimate_tokens

_MIN_CACHED_TOKENS = 512
_FINISH_REASONS: dict[str, FinishReason] = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refused",
}
# Later versions of the tool filter the results by running code, which costs more and may lose the quotations.
_SEARCH_TOOL = {"type": "web_search_20250305", "name": "web_search", "max_uses": 1}
_CUT_END = re.compile(r"[0-9A-Za-z.,]{0,40}\.\.\.\Z")  # a quotation is cut at 150 characters, even inside a figure


class Client:
    def __init__(self, service: Service) -> None:
        is_token = service.key_variable == "ANTHROPIC_AUTH_TOKEN"
        workspace = os.environ.get(WORKSPACE_VARIABLE, "").strip()
        self._client = anthropic.AsyncAnthropic(
            api_key=None if is_token else service.key,
            auth_token=service.key if is_token else None,
            base_url=service.base_url,
            default_headers={"anthropic-workspace-id": workspace} if workspace else None,
            max_retries=0,
            timeout=TIMEOUT,
            http_client=http_client(service),
        )

    async def send(self, request: ProviderRequest, response: ProviderResponse) -> None:
        path, body = "/v1/messages", _body(request)
        with _translate_errors():
            if request.search:
                await self._search(path, body | {"tools": [_SEARCH_TOOL]}, response)
                return
            if not request.stream:
                _read_message(await self._client.post(path, body=body, cast_to=object), response)
                return
            events = await self._client.post(
                path, body=body, cast_to=object, stream=True, stream_cls=anthropic.AsyncStream[object]
            )
            async with events:
                async for event in events:
                    _read_event(event, response)

    async def check_model(self, model: str) -> ModelEntry:
        with _translate_errors():
            entry: Any = await self._client.get(f"/v1/models/{quote(model, safe='')}", cast_to=object)
        if entry.get("lifecycle") == "retired":  # such models stay in the catalogue
            raise ServiceError(404, f"{model} is retired")
        return ModelEntry(token_count(entry.get("max_input_tokens")) or None)

    async def aclose(self) -> None:
        await self._client.close()

    async def _search(self, path: str, body: dict[str, Any], response: ProviderResponse) -> None:
        """A paused reply goes on if it is sent back. If it pauses again, what it has found so far is used."""
        for _ in range(MAX_SEARCH_REQUESTS):
            message: Any = await self._client.post(path, body=body, cast_to=object)
            _read_search(message, response)
            if message.get("stop_reason") != "pause_turn":
                return
            body["messages"].append({"role": "assistant", "content": message["content"]})
        response.finish = "stop"


def _body(request: ProviderRequest) -> dict[str, Any]:
    messages: list[dict[str, Any]] = [{"role": message.role, "content": message.text} for message in request.messages]
    if picture := request.messages[-1].picture:
        image = {"type": "base64", "media_type": "image/jpeg", "data": base64.b64encode(picture).decode()}
        parts = [{"type": "image", "source": image}, {"type": "text", "text": request.messages[-1].text}]
        messages[-1]["content"] = parts
    output: dict[str, Any] = {"effort": request.effort} if request.effort else {}
    if request.schema is not None:
        output["format"] = {"type": "json_schema", "schema": dict(request.schema)}
    optional = {
        "system": _system(request),
        "output_config": output,
        "thinking": request.thinking and {"type": request.thinking},
        "stream": request.stream,
    }
    required = {"model": request.model, "max_tokens": request.max_tokens, "messages": messages, **request.sampling}
    return required | {name: value for name, value in optional.items() if value}


def _system(request: ProviderRequest) -> object:
    """Anthropic caches only what is marked, and charges a quarter more for writing it."""
    if not (request.recurs or request.shared) or estimate_tokens(request.system) < _MIN_CACHED_TOKENS:
        return request.system
    mark = {"cache_control": {"type": "ephemeral"}}
    return [{"type": "text", "text": text} | (mark if is_kept else {}) for text, is_kept in request.system_parts()]


def _read_event(event: Any, response: ProviderResponse) -> None:
    match event.get("type"):
        case "message_start":
            _read_message(event["message"], response)
        case "content_block_start":
            response.add(event["content_block"].get("text"))
        case "content_block_delta":
            response.add(event["delta"].get("text"))
            response.add(event["delta"].get("thinking"), thinking=True)
        case "message_delta":
            _read_message({**event["delta"], "usage": event.get("usage")}, response)


def _read_message(message: Any, response: ProviderResponse) -> None:
    if error := message.get("error"):
        raise ServiceError(200, error)
    response.model = message.get("model") or response.model
    usage = message.get("usage") or {}
    response.output_tokens = token_count(usage.get("output_tokens")) or response.output_tokens
    response.cache_read = token_count(usage.get("cache_read_input_tokens")) or response.cache_read
    response.cache_written = token_count(usage.get("cache_creation_input_tokens")) or response.cache_written
    if usage.get("input_tokens") is not None:  # Anthropic alone leaves the cached part out of this count
        response.input_tokens = token_count(usage["input_tokens"]) + response.cache_read + response.cache_written
    for block in message.get("content") or ():
        response.add(block.get("text") if block.get("type") == "text" else None)
    if reason := message.get("stop_reason"):
        response.finish = _FINISH_REASONS.get(reason)
        response.reason = (message.get("stop_details") or {}).get("explanation") or reason


def _read_search(message: Any, response: ProviderResponse) -> None:
    """Each request of a search is billed apart, so the counts add up."""
    _read_message(message | {"content": ()}, own := ProviderResponse(response.on_text, response.output_limit))
    response.model, response.finish, response.reason = own.model, own.finish, own.reason
    response.input_tokens += own.input_tokens
    response.output_tokens += own.output_tokens
    response.cache_read += own.cache_read
    response.cache_written += own.cache_written
    tools = (message.get("usage") or {}).get("server_tool_use") or {}
    response.searches += token_count(tools.get("web_search_requests"))
    for block in message["content"]:
        results = block["content"] if block.get("type") == "web_search_tool_result" else []
        if isinstance(results, dict):
            response.search_error, results = str(results.get("error_code")), []
        for each in (*results, *(block.get("citations") or ())):
            quotes = tuple(filter(None, [_CUT_END.sub("…", html.unescape(each.get("cited_text") or ""))]))
            response.hits.append(Hit(url=each["url"], title=each.get("title") or "", passages=quotes))
    response.hits.sort(key=lambda hit: not hit.passages)


@contextlib.contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except anthropic.APIStatusError as error:
        raise ServiceError(error.status_code, error.body, error.response.headers) from None
    except (anthropic.APIError, httpx2.HTTPError) as error:
        raise ServiceError.unreachable(error) from None
