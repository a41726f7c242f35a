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
    "search_error",  # to a search; `text` is Anthropic's code for it
    "pause_turn",  # to a search at Anthropic, before its results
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
    "responses_only",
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
class Page:
    """A result of a search. The model cites it if it has a `quote`, which only Anthropic passes on."""

    url: str
    title: str = ""
    quote: str = ""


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
    def is_responses(self) -> bool:
        return self.provider == "openai" and "max_output_tokens" in self.body

    @property
    def is_search(self) -> bool:
        return "tools" in self.body

    @property
    def turns(self) -> list[dict[str, Any]]:
        return self.body["input"] if self.is_responses else self.body.get("messages") or self.body.get("contents", [])

    @property
    def pictures(self) -> list[tuple[str, bytes]]:
        """The media type and content of each picture, in the one form that this service takes."""
        found = []
        for turn in self.turns:
            content = turn.get("content") or turn.get("parts", [])
            for part in () if isinstance(content, str) else content:
                if self.provider == "google" and "inlineData" in part:
                    blob = part["inlineData"]
                    found.append((blob.get("mimeType") or blob["mime_type"], base64.urlsafe_b64decode(blob["data"])))
                elif self.provider == "anthropic" and part["type"] == "image" and part["source"]["type"] == "base64":
                    found.append((part["source"]["media_type"], base64.b64decode(part["source"]["data"])))
                elif self.provider in ("openai", "compatible") and "image_url" in part:
                    assert part["type"] == ("input_image" if self.is_responses else "image_url")
                    url = part["image_url"] if self.is_responses else part["image_url"]["url"]
                    media, _, data = url.removeprefix("data:").partition(";base64,")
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

    turns, cap = body["input" if path.endswith("/responses") else "messages"], body.get("max_tokens")
    assert path.endswith("/responses") == ("max_output_tokens" in body)

    def said_by(*roles: str) -> str:
        return "\n".join(text_of(turn["content"]) for turn in turns if turn["role"] in roles)

    output = body.get("output_config") or body.get("text", {})
    holder = body.get("response_format", {}).get("json_schema") or output.get("format", {})
    return Received(
        provider,
        body["model"],
        headers,
        body,
        system=text_of(body.get("system", "")) or said_by("system", "developer"),
        user=said_by("user"),
        schema=holder.get("schema"),
        stream=bool(body.get("stream")),
        cap=body.get("max_output_tokens") or body.get("max_completion_tokens", cap),
    )


def text_of(content: str | list[dict[str, Any]]) -> str:
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
