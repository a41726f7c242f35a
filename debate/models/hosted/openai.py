"""OpenAI's Chat Completions, at OpenAI or at any compatible server. `responses.py` has OpenAI's other format.

Requests and replies pass through the SDK as plain JSON. Its typed layer costs CPU on every call, and
compatible servers do not keep to its types.
"""

import base64
import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

import httpx2
import openai

from debate.models.hosted import responses
from debate.models.hosted.errors import ServiceError
from debate.models.hosted.services import Service
from debate.models.hosted.transport import TIMEOUT, http_client
from debate.models.hosted.wire import (
    TOP_LOGPROBS,
    FinishReason,
    ModelEntry,
    ProviderRequest,
    ProviderResponse,
    token_count,
)

# Servers use many values for a normal finish, so only the others are listed.
_FINISH_REASONS: dict[str, FinishReason | None] = {
    "length": "length",
    "model_length": "length",
    "max_tokens": "length",
    "content_filter": "refused",
    "error": None,
    "abort": None,
    "insufficient_system_resource": None,
}


class Client:
    def __init__(self, service: Service) -> None:
        key = service.key or "none"  # given no key, the SDK would take OpenAI's from the environment
        self._client = openai.AsyncOpenAI(
            api_key=key,
            admin_api_key="",
            base_url=service.base_url,
            default_headers={"Authorization": f"Bearer {key}"} if service.dialect == "compatible" else None,
            max_retries=0,
            timeout=TIMEOUT,
            http_client=http_client(service),
        )

    async def send(self, request: ProviderRequest, response: ProviderResponse) -> None:
        read: Callable[[Any, ProviderResponse], None]
        if request.responses:
            path, body = "/responses", responses.body(request)
            read = responses.read_event if request.stream else responses.read
        else:
            path, body = "/chat/completions", _body(request)
            read = partial(_read, "delta" if request.stream else "message")
        with _translate_errors():
            if not request.stream:
                read(await self._client.post(path, body=body, cast_to=object), response)
                return
            chunks = await self._client.post(
                path, body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            )
            async with chunks:
                async for chunk in chunks:
                    read(chunk, response)

    async def embed(self, model: str, texts: list[str]) -> tuple[object, int]:
        body = {"model": model, "input": texts, "encoding_format": "float"}
        with _translate_errors():
            document: Any = await self._client.post("/embeddings", body=body, cast_to=object)
        if error := document.get("error"):
            raise ServiceError(200, error)
        rows = [row["embedding"] for row in sorted(document["data"], key=lambda row: row.get("index", 0))]
        return rows, token_count((document.get("usage") or {}).get("prompt_tokens"))

    async def check_model(self, model: str) -> ModelEntry:
        # Some servers route the slash in a name as part of the path, and then find no model that exists.
        with _translate_errors(), contextlib.suppress(*[openai.NotFoundError] * ("/" in model)):
            await self._client.get(f"/models/{quote(model, safe=':')}", cast_to=object)
        return ModelEntry()

    async def aclose(self) -> None:
        await self._client.close()


def _body(request: ProviderRequest) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": request.model,
        "messages": request.chat_messages(),
        request.max_tokens_field: request.max_tokens,
        **request.sampling,
        **request.extra,
    }
    if picture := request.messages[-1].picture:
        image = {"url": f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}", "detail": "high"}
        parts = [{"type": "image_url", "image_url": image}, {"type": "text", "text": request.messages[-1].text}]
        body["messages"][-1]["content"] = parts
    if request.explicit_cache:  # otherwise every prompt is written to the cache whole, at a surcharge, and never read
        body["prompt_cache_options"] = {"mode": "explicit"}
        if (request.recurs or request.shared) and request.system:
            mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
            body["messages"][0]["content"] = [
                {"type": "text", "text": text} | (mark if is_kept else {}) for text, is_kept in request.system_parts()
            ]
    if request.effort:
        body["reasoning_effort"] = request.effort
    if request.schema is not None:
        shape = {"name": "answer", "schema": dict(request.schema), "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": shape}
    if request.stop:
        body["stop"] = request.stop
    if request.logprobs:
        body |= {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
    if request.stream:
        body["stream"] = True
    if request.stream_usage:
        body["stream_options"] = {"include_usage": True}
    return body


def _read(part: str, document: Any, response: ProviderResponse) -> None:
    response.model = document.get("model") or response.model
    if usage := document.get("usage"):
        _read_usage(usage, response)
    choice = (document.get("choices") or [{}])[0]
    if error := document.get("error") or choice.get("error"):
        raise ServiceError(200, error)
    message = choice.get(part) or {}
    content = message.get("content")
    if isinstance(content, list):  # Mistral sends blocks, including its thinking
        content = "".join(block["text"] for block in content if block.get("type") == "text")
    response.add(message.get("reasoning_content") or message.get("reasoning"), thinking=True)
    response.add(content)
    response.logprobs += (choice.get("logprobs") or {}).get("content") or ()
    if refusal := message.get("refusal"):
        response.finish, response.reason = "refused", response.reason + refusal
    elif (finish := choice.get("finish_reason")) and response.finish != "refused":
        response.finish, response.reason = _FINISH_REASONS.get(finish, "stop"), finish


def _read_usage(usage: Any, response: ProviderResponse) -> None:
    """Most services count reasoning in `completion_tokens`. Some, such as xAI, count it only in the total."""
    prompt, completion, total = (token_count(usage.get(f"{name}_tokens")) for name in ("prompt", "completion", "total"))
    reasoning = token_count((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
    if prompt and total:
        response.separate_reasoning = max(0, total - prompt - completion)
    else:
        response.separate_reasoning = reasoning if reasoning > completion else 0
    response.input_tokens, response.output_tokens = prompt, completion + response.separate_reasoning
    details = usage.get("prompt_tokens_details") or {}
    response.cache_read = token_count(details.get("cached_tokens"))
    response.cache_written = token_count(details.get("cache_write_tokens"))


@contextlib.contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        raise ServiceError(error.status_code, error.body, error.response.headers) from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        raise ServiceError.unreachable(error) from None
    except openai.APIError as error:
        raise ServiceError(200, error.body or error.message) from None
