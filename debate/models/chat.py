"""OpenAI's Chat Completions, at OpenAI or at any compatible server.

Requests and replies pass through the SDK as plain JSON. Its typed layer costs CPU on every call, and
compatible servers do not keep to its types.
"""

import contextlib
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import httpx2
import openai

from debate.models.http import FinishReason, ProviderRequest, ProviderResponse, ServiceError, token_count
from debate.models.routes import Service
from debate.models.transport import TIMEOUT, http_client

# Servers have many words for a normal end, so only the others are listed.
_ENDINGS: dict[str, FinishReason | None] = {
    "length": "cut",
    "model_length": "cut",
    "max_tokens": "cut",
    "content_filter": "refused",
    "error": None,
    "abort": None,
    "insufficient_system_resource": None,
}


class ChatClient:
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

    async def send(self, question: ProviderRequest, answer: ProviderResponse) -> None:
        path, body = "/chat/completions", _body(question)
        with _translated():
            if not question.stream:
                _read(await self._client.post(path, body=body, cast_to=object), "message", answer)
                return
            chunks = await self._client.post(
                path, body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            )
            async with chunks:
                async for chunk in chunks:
                    _read(chunk, "delta", answer)

    async def embed(self, model: str, texts: list[str]) -> tuple[object, int]:
        body = {"model": model, "input": texts, "encoding_format": "float"}
        with _translated():
            document: Any = await self._client.post("/embeddings", body=body, cast_to=object)
        if error := document.get("error"):
            raise ServiceError(200, error)
        rows = [row["embedding"] for row in sorted(document["data"], key=lambda row: row.get("index", 0))]
        return rows, token_count((document.get("usage") or {}).get("prompt_tokens"))

    async def look_up(self, model: str) -> None:
        with _translated():
            await self._client.get(f"/models/{quote(model, safe=':')}", cast_to=object)

    async def aclose(self) -> None:
        await self._client.close()


def _body(question: ProviderRequest) -> dict[str, Any]:
    messages = [{"role": "system", "content": question.system}] if question.system else []
    messages += [{"role": message.role, "content": message.text} for message in question.messages]
    body = {"model": question.model, "messages": messages, question.cap_name: question.cap, **question.sampling}
    if question.effort:
        body["reasoning_effort"] = question.effort
    if question.schema is not None:
        shape = {"name": "answer", "schema": dict(question.schema), "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": shape}
    if question.stream:
        body["stream"] = True
    if question.stream_usage:
        body["stream_options"] = {"include_usage": True}
    return body


def _read(document: Any, part: str, answer: ProviderResponse) -> None:
    if usage := document.get("usage"):
        details = usage.get("prompt_tokens_details") or {}
        answer.input_tokens = token_count(usage.get("prompt_tokens"))
        answer.output_tokens = token_count(usage.get("completion_tokens"))
        answer.cache_read = token_count(details.get("cached_tokens"))
        answer.cache_written = token_count(details.get("cache_write_tokens"))
    choice = (document.get("choices") or [{}])[0]
    if error := document.get("error") or choice.get("error"):
        raise ServiceError(200, error)
    message = choice.get(part) or {}
    content = message.get("content")
    if isinstance(content, list):  # Mistral's blocks, among which is its thinking
        content = "".join(block["text"] for block in content if block.get("type") == "text")
    answer.add(content)
    if refusal := message.get("refusal"):
        answer.ending, answer.reason = "refused", answer.reason + refusal
    elif (finish := choice.get("finish_reason")) and answer.ending != "refused":
        answer.ending, answer.reason = _ENDINGS.get(finish, "whole"), finish


@contextlib.contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        raise ServiceError(error.status_code, error.body, error.response.headers) from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        raise ServiceError.unreachable(error) from None
    except openai.APIError as error:
        raise ServiceError(200, error.body or error.message) from None
