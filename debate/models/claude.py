"""Anthropic's Messages API. As with Chat Completions, plain JSON passes through the SDK."""

import contextlib
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import anthropic
import httpx2

from debate.models.http import FinishReason, ProviderRequest, ProviderResponse, ServiceError, token_count
from debate.models.routes import Service
from debate.models.transport import TIMEOUT, http_client
from debate.text.sentences import estimate_tokens

_LEAST_CACHED_TOKENS = 512
_ENDINGS: dict[str, FinishReason] = {
    "end_turn": "whole",
    "stop_sequence": "whole",
    "max_tokens": "cut",
    "model_context_window_exceeded": "cut",
    "refusal": "refused",
}


class ClaudeClient:
    def __init__(self, service: Service) -> None:
        is_token = service.key_variable == "ANTHROPIC_AUTH_TOKEN"
        self._client = anthropic.AsyncAnthropic(
            api_key=None if is_token else service.key,
            auth_token=service.key if is_token else None,
            base_url=service.base_url,
            max_retries=0,
            timeout=TIMEOUT,
            http_client=http_client(service),
        )

    async def send(self, question: ProviderRequest, answer: ProviderResponse) -> None:
        path, body = "/v1/messages", _body(question)
        with _translated():
            if not question.stream:
                _read_message(await self._client.post(path, body=body, cast_to=object), answer)
                return
            events = await self._client.post(
                path, body=body, cast_to=object, stream=True, stream_cls=anthropic.AsyncStream[object]
            )
            async with events:
                async for event in events:
                    _read_event(event, answer)

    async def look_up(self, model: str) -> None:
        with _translated():
            entry = await self._client.get(f"/v1/models/{quote(model, safe='')}", cast_to=object)
        if isinstance(entry, dict) and entry.get("lifecycle") == "retired":  # such models stay in the catalogue
            raise ServiceError(404, f"{model} is retired")

    async def aclose(self) -> None:
        await self._client.close()


def _body(question: ProviderRequest) -> dict[str, Any]:
    messages = [{"role": message.role, "content": message.text} for message in question.messages]
    output: dict[str, Any] = {"effort": question.effort} if question.effort else {}
    if question.schema is not None:
        output["format"] = {"type": "json_schema", "schema": dict(question.schema)}
    optional = {
        "system": _system(question),
        "output_config": output,
        "thinking": question.thinking and {"type": question.thinking},
        "stream": question.stream,
    }
    required = {"model": question.model, "max_tokens": question.cap, "messages": messages, **question.sampling}
    return required | {name: value for name, value in optional.items() if value}


def _system(question: ProviderRequest) -> object:
    """Anthropic caches only what is marked, and charges a quarter more for writing it."""
    if not question.recurs or estimate_tokens(question.system) < _LEAST_CACHED_TOKENS:
        return question.system
    return [{"type": "text", "text": question.system, "cache_control": {"type": "ephemeral"}}]


def _read_event(event: Any, answer: ProviderResponse) -> None:
    match event.get("type"):
        case "message_start":
            _read_message(event["message"], answer)
        case "content_block_start":
            answer.add(event["content_block"].get("text"))
        case "content_block_delta":
            answer.add(event["delta"].get("text"))
        case "message_delta":
            _read_message({**event["delta"], "usage": event.get("usage")}, answer)


def _read_message(message: Any, answer: ProviderResponse) -> None:
    if error := message.get("error"):
        raise ServiceError(200, error)
    usage = message.get("usage") or {}
    answer.output_tokens = token_count(usage.get("output_tokens")) or answer.output_tokens
    answer.cache_read = token_count(usage.get("cache_read_input_tokens")) or answer.cache_read
    answer.cache_written = token_count(usage.get("cache_creation_input_tokens")) or answer.cache_written
    if usage.get("input_tokens") is not None:  # Anthropic alone leaves the cached part out of this count
        answer.input_tokens = token_count(usage["input_tokens"]) + answer.cache_read + answer.cache_written
    for block in message.get("content") or ():
        answer.add(block.get("text") if block.get("type") == "text" else None)
    if reason := message.get("stop_reason"):
        answer.ending = _ENDINGS.get(reason)
        answer.reason = (message.get("stop_details") or {}).get("explanation") or reason


@contextlib.contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except anthropic.APIStatusError as error:
        raise ServiceError(error.status_code, error.body, error.response.headers) from None
    except (anthropic.APIError, httpx2.HTTPError) as error:
        raise ServiceError.unreachable(error) from None
