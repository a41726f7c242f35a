"""What the real services reject. Written apart from config.yaml, so that each checks the other."""

import io
import re
from typing import Any

from PIL import Image

from tests.loopback.exchange import KEYS, Fault, Received, text_of

SAMPLING = ("temperature", "top_p", "frequency_penalty", "presence_penalty")
CHAT_FIELDS = {"model", "messages", "stream", "stream_options", "response_format", "reasoning_effort", "seed", "stop"}
MESSAGES_FIELDS = {"model", "messages", "system", "max_tokens", "stream", "thinking", "output_config", "cache_control"}
RESPONSES_FIELDS = {"model", "input", "stream", "text", "reasoning", "max_output_tokens"}
SEARCH_FIELDS = {"tools", "tool_choice", "max_tool_calls", "include"}
RESPONSES_ONLY = ("-pro", "-codex")


def wrong_key(request: Received) -> Fault | None:
    return Fault("bad_key") if KEYS.get(request.provider, request.key) != request.key else None


def objection(request: Received) -> Fault | None:
    rule = {"openai": _openai, "anthropic": _anthropic, "google": _google, "compatible": _compatible}[request.provider]
    if request.provider == "openai" and request.model.endswith(RESPONSES_ONLY) and not request.is_responses:
        return Fault("responses_only")
    if refused := rule(request):
        return Fault("refused_parameter", refused)
    turns = request.turns
    if request.is_search and turns[-1]["role"] == "assistant" and turns[-1]["content"][-1]["type"] == "server_tool_use":
        turns = turns[:-1]  # a paused reply
    if turns[-1]["role"] != "user":
        return Fault("bad_request", "The conversation must end with a user message.")
    if not all(text_of(turn.get("content") or turn.get("parts", "")).strip() for turn in turns):
        return Fault("bad_request", "Text content must be non-empty.")
    if any(_media_type(data) != media or len(data) > 5_000_000 for media, data in request.pictures):
        return Fault("bad_request", "The image is too large, or does not match its media type.")
    if request.provider == "anthropic" and re.search(r"'(reasoning|thinking|trace)': {", str(request.schema)):
        return Fault("refusal")
    if request.provider in ("openai", "anthropic") and not _closed(request.schema):
        return Fault("bad_request", "Objects must be closed, with every property required.")
    return None


def _openai(request: Received) -> str | None:
    body, model = request.body, request.model
    allowed = CHAT_FIELDS | {"max_completion_tokens", "store"}
    if request.is_responses:
        allowed = RESPONSES_FIELDS | SEARCH_FIELDS | {"store"}
        parts = [part for turn in request.turns if isinstance(turn["content"], list) for part in turn["content"]]
        if any(part["type"] not in ("input_text", "input_image") for part in parts):
            return "input"
        if any(tool["type"] != "web_search" for tool in body.get("tools", ())):
            return "tools"
    if model.startswith(("gpt-5.6", "gpt-6")):
        allowed.add("prompt_cache_options")
    elif "prompt_cache_breakpoint" in str(request.turns):
        return "prompt_cache_breakpoint"
    effort = body.get("reasoning_effort") or body.get("reasoning", {}).get("effort")
    always_reasons = model.startswith(("gpt-6.1-sol", "gpt-6.2-sol")) or "astra" in model
    reasons_by_default = model.startswith(("gpt-6", "gpt-5.5", "gpt-5.6"))
    if (always_reasons and effort == "none") or (model.startswith("gpt-4") and effort):
        return "reasoning_effort"
    if effort == "none" or not (effort or reasons_by_default):
        allowed |= set(SAMPLING[:2] if request.is_responses else SAMPLING)
    if "stream_options" in body and not request.stream:
        return "stream_options"
    return next((name for name in body if name not in allowed), None)


def _compatible(request: Received) -> str | None:
    return next((name for name in request.body if name not in {*CHAT_FIELDS, *SAMPLING, "max_tokens"}), None)


def _anthropic(request: Received) -> str | None:
    body, model = request.body, request.model
    thinking = body.get("thinking", {}).get("type")
    if request.cap is None:
        return "max_tokens"
    if thinking == "disabled" and model.startswith(("claude-sonnet-5-", "claude-opus-5-", "claude-fable")):
        return "thinking"
    if thinking == "between_tools" and not model.startswith("claude-sonnet-5-5"):
        return "thinking"
    if "effort" in body.get("output_config", {}) and model.startswith("claude-haiku-4-5"):
        return "effort"
    if any((tool["type"], tool["name"]) != ("web_search_20250305", "web_search") for tool in body.get("tools", ())):
        return "tools"
    return next((name for name in body if name not in {*MESSAGES_FIELDS, "tools"}), None)


def _google(request: Received) -> str | None:
    config = request.body.get("generationConfig", {})
    thinking = {name.replace("_", "").lower(): str(value) for name, value in config.get("thinkingConfig", {}).items()}
    if "frequencyPenalty" in config or "presencePenalty" in config:
        return "Penalty"
    if "thinkingbudget" in thinking or thinking.get("thinkinglevel", "").lower() == "minimal":
        return "Thinking level"
    return None


def _closed(schema: Any) -> bool:
    if isinstance(schema, list):
        return all(map(_closed, schema))
    if not isinstance(schema, dict):
        return True
    if schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False
        or set(schema.get("required", ())) != set(schema.get("properties", ()))
    ):
        return False
    return all(map(_closed, schema.values()))


def _media_type(picture: bytes) -> str | None:
    return Image.open(io.BytesIO(picture)).get_format_mimetype()
