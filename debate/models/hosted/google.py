"""Gemini's generateContent."""

import contextlib
import ssl
from collections.abc import AsyncGenerator, Iterator
from typing import Any, cast

import httpx2
from google import genai
from google.genai import errors, types

from debate.models.hosted.errors import ServiceError
from debate.models.hosted.services import Service
from debate.models.hosted.transport import http_client
from debate.models.hosted.wire import FinishReason, ModelEntry, ProviderRequest, ProviderResponse, token_count

_BLOCK_REASONS = (
    *("SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "LANGUAGE", "MODEL_ARMOR"),
    *("ESCALATION", "PUP_LIMITED_DISABLED", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION"),
)
_FINISH_REASONS: dict[str, FinishReason] = {"STOP": "stop", "MAX_TOKENS": "length", "CONTINUATION": "length"}
_FINISH_REASONS.update(dict.fromkeys(_BLOCK_REASONS, "refused"))


class Client:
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
        # By default `vertexai` is read from the environment, which could send the key to another backend.
        self._client = genai.Client(api_key=service.key, vertexai=False, http_options=options)
        self._models = self._client.aio.models

    async def send(self, request: ProviderRequest, result: ProviderResponse) -> None:
        contents: Any = [
            types.Content(role="user" if message.role == "user" else "model", parts=[types.Part(text=message.text)])
            for message in request.messages
        ]
        if picture := request.messages[-1].picture:
            contents[-1].parts.insert(0, types.Part.from_bytes(data=picture, mime_type="image/jpeg"))
        model, config = request.model, _config(request)
        with _translate_errors():
            if not request.stream:
                _read(await self._models.generate_content(model=model, contents=contents, config=config), result)
                return
            stream = await self._models.generate_content_stream(model=model, contents=contents, config=config)
            async with contextlib.aclosing(cast(AsyncGenerator[types.GenerateContentResponse], stream)) as chunks:
                async for chunk in chunks:
                    _read(chunk, result)

    async def embed(self, model: str, texts: list[str]) -> tuple[object, int]:
        # Given bare strings, some models make one vector of them all.
        contents: Any = [types.Content(parts=[types.Part(text=text)]) for text in texts]
        with _translate_errors():
            response = await self._models.embed_content(model=model, contents=contents)
        return [embedding.values for embedding in response.embeddings or ()], 0

    async def check_model(self, model: str) -> ModelEntry:
        with _translate_errors():
            entry = await self._models.get(model=model)
        return ModelEntry(token_count(entry.input_token_limit) or None)

    async def aclose(self) -> None:
        await self._client.aio.aclose()
        await self._http.aclose()
        self._client.close()


def _config(request: ProviderRequest) -> types.GenerateContentConfig:
    config: dict[str, Any] = {
        **request.sampling,
        "system_instruction": request.system or None,
        "max_output_tokens": request.max_tokens,
        # With either enabled, the SDK could send further billed requests that are not recorded.
        "automatic_continuation": False,
        "automatic_function_calling": {"disable": True},
    }
    if request.effort:
        config["thinking_config"] = {"thinking_level": request.effort}
    if request.schema is not None:
        config |= {"response_mime_type": "application/json", "response_json_schema": dict(request.schema)}
    return types.GenerateContentConfig(**config)


def _read(response: types.GenerateContentResponse, result: ProviderResponse) -> None:
    result.model = response.model_version or result.model
    if usage := response.usage_metadata:  # running totals
        result.input_tokens = token_count(usage.prompt_token_count)
        result.output_tokens = token_count(usage.candidates_token_count) + token_count(usage.thoughts_token_count)
        result.cache_read = token_count(usage.cached_content_token_count)
    if response.prompt_feedback and (block := response.prompt_feedback.block_reason):
        result.finish, result.reason = "refused", f"prompt blocked: {block.value}"
    for candidate in (response.candidates or [])[:1]:
        for part in (candidate.content.parts if candidate.content else None) or ():
            result.add(part.text, thinking=bool(part.thought))
        if finish := candidate.finish_reason:
            result.finish, result.reason = _FINISH_REASONS.get(finish.value), finish.value


@contextlib.contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except errors.APIError as error:
        # For an error inside a stream, `code` comes from the body, and the response has no status but 200.
        status = getattr(error.response, "status_code", 200)
        raise ServiceError(status, error.details, getattr(error.response, "headers", None)) from None
    except (httpx2.HTTPError, ssl.SSLError) as error:
        raise ServiceError.unreachable(error) from None
