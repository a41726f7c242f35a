"""Gemini's generateContent."""

import contextlib
import ssl
from collections.abc import AsyncGenerator, Iterator
from typing import Any, cast

import httpx2
from google import genai
from google.genai import errors, types

from debate.models.http import FinishReason, ProviderRequest, ProviderResponse, ServiceError, token_count
from debate.models.routes import Service
from debate.models.transport import http_client

_BLOCKS = ("SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "LANGUAGE", "MODEL_ARMOR")
_ENDINGS: dict[str, FinishReason] = {"STOP": "whole", "MAX_TOKENS": "cut", "CONTINUATION": "cut"}
_ENDINGS.update(dict.fromkeys(_BLOCKS, "refused"))


class GeminiClient:
    def __init__(self, service: Service) -> None:
        self._http = http_client(service)
        # The SDK also sets up clients that are never used here, and would read every certificate for each.
        unused = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        options = types.HttpOptions(
            base_url=service.base_url,
            httpx_async_client=self._http,
            client_args={"verify": unused},
            async_client_args={"verify": unused, "ssl": unused},
        )
        # Left unsaid, `vertexai` would be read from the environment, and the key sent to another backend.
        self._client = genai.Client(api_key=service.key, vertexai=False, http_options=options)
        self._models = self._client.aio.models

    async def send(self, question: ProviderRequest, answer: ProviderResponse) -> None:
        contents: Any = [
            types.Content(role="user" if message.role == "user" else "model", parts=[types.Part(text=message.text)])
            for message in question.messages
        ]
        model, config = question.model, _config(question)
        with _translated():
            if not question.stream:
                _read(await self._models.generate_content(model=model, contents=contents, config=config), answer)
                return
            stream = await self._models.generate_content_stream(model=model, contents=contents, config=config)
            async with contextlib.aclosing(cast(AsyncGenerator[types.GenerateContentResponse], stream)) as chunks:
                async for chunk in chunks:
                    _read(chunk, answer)

    async def embed(self, model: str, texts: list[str]) -> tuple[object, int]:
        # Given bare strings, some models make one vector of them all.
        contents: Any = [types.Content(parts=[types.Part(text=text)]) for text in texts]
        with _translated():
            response = await self._models.embed_content(model=model, contents=contents)
        return [embedding.values for embedding in response.embeddings or ()], 0

    async def look_up(self, model: str) -> None:
        with _translated():
            await self._models.get(model=model)

    async def aclose(self) -> None:
        await self._client.aio.aclose()
        await self._http.aclose()
        self._client.close()


def _config(question: ProviderRequest) -> types.GenerateContentConfig:
    config: dict[str, Any] = {
        **question.sampling,
        "system_instruction": question.system or None,
        "max_output_tokens": question.cap,
        # Either would let the SDK send further requests, billed but unseen.
        "automatic_continuation": False,
        "automatic_function_calling": {"disable": True},
    }
    if question.effort:
        config["thinking_config"] = {"thinking_level": question.effort}
    if question.schema is not None:
        config |= {"response_mime_type": "application/json", "response_json_schema": dict(question.schema)}
    return types.GenerateContentConfig(**config)


def _read(response: types.GenerateContentResponse, answer: ProviderResponse) -> None:
    if usage := response.usage_metadata:  # running totals
        answer.input_tokens = token_count(usage.prompt_token_count)
        answer.output_tokens = token_count(usage.candidates_token_count) + token_count(usage.thoughts_token_count)
        answer.cache_read = token_count(usage.cached_content_token_count)
    if response.prompt_feedback and (block := response.prompt_feedback.block_reason):
        answer.ending, answer.reason = "refused", f"prompt blocked: {block.value}"
    for candidate in (response.candidates or [])[:1]:
        for part in (candidate.content.parts if candidate.content else None) or ():
            answer.add(None if part.thought else part.text)
        if finish := candidate.finish_reason:
            answer.ending, answer.reason = _ENDINGS.get(finish.value), finish.value


@contextlib.contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except errors.APIError as error:
        # For an error inside a stream, `code` comes from the body, and the response has no status but 200.
        status = getattr(error.response, "status_code", 200)
        raise ServiceError(status, error.details, getattr(error.response, "headers", None)) from None
    except (httpx2.HTTPError, ssl.SSLError) as error:
        raise ServiceError.unreachable(error) from None
