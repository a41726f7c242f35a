"""What the server hears, and what it can be told to answer."""

import base64
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

KEYS = {"openai": "sk-loopback-openai-1", "anthropic": "sk-loopback-anthropic-2", "google": "loopback-google-3"}

Kind = Literal[
    # HTTP 200, but no whole speech
    "null_content",
    "no_choices",
    "empty_text",
    "thinking_only",  # thinking spends the cap
    "reasoning_only",  # a normal end, with `text` in the reasoning field alone
    "truncated",  # the cap cuts `text`
    "no_finish",  # `text`, then a clean end with no finish reason
    "stream_error",  # `text`, then an error event
    "refusal",
    "blocked_prompt",
    "html",
    "broken_json",
    "disconnect",  # the connection drops half way
    "stall",  # nothing comes until the server closes
    # HTTP 200 and a usable `text`
    "reasoning",  # with reasoning in the service's separate field
    "short_prompt",  # reporting far fewer prompt tokens than were sent
    "no_usage",
    # HTTP errors
    "bad_request",  # 400, with `text` as its message
    "refused_parameter",  # 400, refusing the parameter named by `text`
    "context",
    "bad_key",  # echoes the key, as services do
    "restricted_key",
    "quota",
    "unknown_model",
    "rate_limit",  # 429, with `wait` as its hint
    "server_error",  # 500
    "unavailable",  # 503
    "overloaded",  # 529
    "raw",  # `status`, with `text` as the whole body
]


@dataclass(frozen=True)
class Fault:
    """A way to go wrong, in the dialect of whichever service was asked. `Kind`, above, lists the kinds."""

    kind: Kind
    text: str = "Adopt it. It saves mon"
    _: KW_ONLY
    wait: float | None = None
    status: int = 200


@dataclass(frozen=True)
class Received:
    provider: str
    model: str
    headers: dict[str, str]
    body: dict[str, Any]
    system: str = ""
    user: str = ""
    schema: dict[str, Any] | None = None
    stream: bool = False
    cap: int | None = None

    @property
    def pictures(self) -> list[tuple[str, bytes]]:
        """The media type and content of each picture, in the one form that this service takes."""
        found = []
        for turn in self.body.get("messages") or self.body.get("contents", []):
            content = turn.get("content") or turn.get("parts", [])
            for part in () if isinstance(content, str) else content:
                if self.provider == "google" and "inlineData" in part:
                    blob = part["inlineData"]
                    found.append((blob.get("mimeType") or blob["mime_type"], base64.urlsafe_b64decode(blob["data"])))
                elif self.provider == "anthropic" and part["type"] == "image" and part["source"]["type"] == "base64":
                    found.append((part["source"]["media_type"], base64.b64decode(part["source"]["data"])))
                elif self.provider in ("openai", "compatible") and part["type"] == "image_url":
                    media, _, data = part["image_url"]["url"].removeprefix("data:").partition(";base64,")
                    found.append((media, base64.b64decode(data)))
        return found

    @property
    def key(self) -> str:
        header = "x-goog-api-key" if self.provider == "google" else "authorization"
        return self.headers.get(header, "").removeprefix("Bearer ")


def hear(provider: str, path: str, headers: dict[str, str], body: dict[str, Any]) -> Received:
    if provider == "google":
        config = body.get("generationConfig", {})
        return Received(
            provider,
            path.partition("/models/")[2].rpartition(":")[0],
            headers,
            body,
            system=text_of(body.get("systemInstruction", {}).get("parts", [])),
            user="\n".join(text_of(turn["parts"]) for turn in body["contents"] if turn["role"] == "user"),
            schema=config.get("responseJsonSchema"),
            stream="streamGenerateContent" in path,
            cap=config.get("maxOutputTokens"),
        )

    def said_by(*roles: str) -> str:
        return "\n".join(text_of(turn["content"]) for turn in body["messages"] if turn["role"] in roles)

    holder = body.get("response_format", {}).get("json_schema") or body.get("output_config", {}).get("format", {})
    return Received(
        provider,
        body["model"],
        headers,
        body,
        system=text_of(body.get("system", "")) or said_by("system", "developer"),
        user=said_by("user"),
        schema=holder.get("schema"),
        stream=bool(body.get("stream")),
        cap=body.get("max_completion_tokens", body.get("max_tokens")),
    )


def text_of(content: str | list[dict[str, Any]]) -> str:
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
