"""Build a hosted request with the parameters that its model takes, and learn from those that it rejects."""

import json
import re
from dataclasses import replace

from debate.core.config.settings import Capability
from debate.models.hosted.errors import ProviderErrorInfo
from debate.models.hosted.wire import ProviderRequest
from debate.models.protocol import Request, ServerInfo
from debate.text.sentences import estimate_tokens

_MIN_REPLY_TOKENS = 128
_DEFAULT_THINKING_ROOM = 4096
_LONG_DOCUMENT_TOKENS = 2048
_OTHER_MAX_TOKENS_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_EXPLICIT_CACHE_MODELS = re.compile(r"(ft:)?gpt-(5\.([6-9]|\d\d)|[6-9]|\d\d)")  # 5.6 and later
_UNSUPPORTED = r"unsupported|not supported|unrecognized|unknown|unexpected|extra_forbidden|not permitted"
_OMISSION_NOTICES = {
    "schema": "does not take a response schema, so JSON is asked for in the prompt",
    "system": "does not take a system prompt, so that text opens the first message",
    "thinking_room": "has no room for thinking in its output cap, so none is added",
    "stream_options": "does not take `stream_options`, so token counts may be estimates",
    "explicit_cache": "does not take `prompt_cache_options`, so the service chooses what to cache",
}


class RequestBuilder:
    """Builds requests with the parameters that the config allows, minus those that the service has rejected."""

    def __init__(self, model: str, dialect: str, capability: Capability) -> None:
        self._model = model
        self._dialect = dialect
        self._capability = capability
        self._max_tokens_field = "max_completion_tokens" if dialect == "openai" else "max_tokens"
        self._has_explicit_cache = dialect == "openai" and bool(_EXPLICIT_CACHE_MODELS.match(model))
        self._rejected: set[str] = set()
        self._tokens_per_minute = 0
        self._uncounted = 0  # how many more prompt tokens the service counts than are estimated

    def build(self, request: Request, *, stream: bool) -> ProviderRequest:
        capability, rejected = self._capability, self._rejected
        system, messages, schema = request.system, request.messages, request.schema
        if schema is not None and ("schema" in rejected or self._schema_costs_cache(request)):
            instruction = f"Reply with one JSON object and nothing else. Its JSON schema: {json.dumps(dict(schema))}"
            messages, schema = (
                (*messages[:-1], replace(messages[-1], text=f"{messages[-1].text}\n\n{instruction}")),
                None,
            )
        if system and "system" in rejected:
            messages, system = (replace(messages[0], text=f"{system}\n\n{messages[0].text}"), *messages[1:]), ""
        room = capability.thinking_room
        if rejected & {"effort", "thinking"}:  # thinking is now unlimited
            room = max(room, _DEFAULT_THINKING_ROOM)
        on_responses = self._dialect == "openai" and (request.search or "chat" in rejected)
        stream &= not request.search  # nobody reads its text
        outgoing = ProviderRequest(
            model=self._model,
            system=system,
            recurs=request.recurs,
            shared=request.shared if system else 0,
            messages=messages,
            max_tokens=request.max_tokens + (0 if "thinking_room" in rejected else room),
            max_tokens_field=_OTHER_MAX_TOKENS_FIELD[self._max_tokens_field]
            if "max_tokens_field" in rejected
            else self._max_tokens_field,
            sampling={
                name: value
                for name, value in request.sampling.items()
                if name in capability.sampling and name not in rejected and not (on_responses and "penalty" in name)
            },
            effort=None if "effort" in rejected else capability.effort,
            thinking=capability.thinking if self._dialect == "anthropic" and "thinking" not in rejected else None,
            schema=schema,
            ceiling=request.ceiling,
            stream=stream,
            stream_usage=stream and self._dialect in ("openai", "compatible") and "stream_options" not in rejected,
            explicit_cache=self._has_explicit_cache and "explicit_cache" not in rejected,
            responses=on_responses,
            search=request.search,
            extra={"store": False} if self._dialect == "openai" and "store" not in rejected else {},
        )
        caps = (outgoing.max_tokens, request.ceiling, self._tokens_per_minute and self._cap_per_minute(outgoing))
        cap = min(filter(None, caps))
        return outgoing if cap == outgoing.max_tokens else replace(outgoing, max_tokens=cap)

    def _schema_costs_cache(self, request: Request) -> bool:
        """OpenAI and Anthropic cache a prompt with its schema, so each schema would pay for the documents anew.

        It goes in the prompt instead, and is enforced only in a second attempt.
        """
        is_long = estimate_tokens(request.system[: request.shared]) >= _LONG_DOCUMENT_TOKENS
        return is_long and not request.attempt and self._dialect in ("openai", "anthropic")

    def fit_per_minute(self, outgoing: ProviderRequest, limit: int, requested: int) -> bool:
        """Some services count the whole cap against a minute's tokens. Returns whether a lower cap can fit."""
        prompt = requested - outgoing.max_tokens
        if prompt <= 0 or limit - prompt < _MIN_REPLY_TOKENS:
            return False
        self._tokens_per_minute = limit
        self._uncounted = max(self._uncounted, prompt - estimate_tokens(outgoing.prompt))
        return True

    def _cap_per_minute(self, outgoing: ProviderRequest) -> int:
        return max(_MIN_REPLY_TOKENS, self._tokens_per_minute - estimate_tokens(outgoing.prompt) - self._uncounted)

    def rejected_setting(self, request: Request, outgoing: ProviderRequest, info: ProviderErrorInfo) -> str | None:
        """The optional parameter of `outgoing` that the service rejected, if any."""
        if info.status not in (400, 422, 501):
            return None
        # The field that should name the parameter sometimes says "model", so the message is searched after it.
        text = f"{info.parameter} {info.message}".lower()
        patterns = {name: name.replace("_", ".?") for name in outgoing.sampling}
        patterns |= {name: rf"{patterns[name]}|\bpenalt" for name in patterns if name.endswith("penalty")}
        renamable = self._dialect in ("openai", "compatible") and outgoing.max_tokens_field == self._max_tokens_field
        optional = {
            "thinking": (outgoing.thinking, "thinking"),
            "effort": (outgoing.effort, "effort|thinking|reasoning"),
            "store": ("store" in outgoing.extra, r"\bstore\b"),
            "explicit_cache": (outgoing.explicit_cache, r"prompt.?cache|breakpoint|content.{0,40}\bstring"),
            "stream_options": (outgoing.stream_usage, "stream_options|include_usage"),
            "schema": (outgoing.schema is not None, r"schema|response.?format|\.format|structured output|json mode"),
            "system": (outgoing.system, r"(role|messages).{0,40}\bsystem\b|system.?(role|instruction|message|prompt)"),
            "max_tokens_field": (renamable and re.search(_UNSUPPORTED, text), outgoing.max_tokens_field),
            "thinking_room": (
                outgoing.max_tokens > request.max_tokens,
                r"max.?(completion|output)?.?tokens|the completion",
            ),
        }
        patterns |= {name: pattern for name, (was_sent, pattern) in optional.items() if was_sent}
        # In "temperature is not supported with this effort", the first one named is at fault.
        named = {name: found.start() for name, pattern in patterns.items() if (found := re.search(pattern, text))}
        return min(named, key=named.__getitem__, default=None)

    def omit(self, setting: str) -> str | None:
        """Omit `setting` from now on. Returns a notice for the user, the first time only."""
        known = setting in self._rejected
        self._rejected.add(setting)
        if known or setting in ("max_tokens_field", "chat"):  # only a field's name or the route changes
            return None
        return _OMISSION_NOTICES.get(setting, f"does not take `{setting}`, so it is no longer sent")


def with_local_features(outgoing: ProviderRequest, request: Request, server: ServerInfo) -> ProviderRequest:
    """Add what only Ollama and llama.cpp accept. They really stop thinking when told to, so it needs no room."""
    thinks = outgoing.effort != "none"
    extra = {
        "grammar": request.grammar,
        "chat_template_kwargs": None if thinks else {"enable_thinking": False},
        "echo": bool(request.prefill),  # or a stream lacks the prefill
    }
    return replace(
        outgoing,
        prefill=request.prefill,
        stop=request.stop,
        logprobs=bool(request.choices),
        max_tokens=outgoing.max_tokens
        if thinks and not request.choices
        else min(request.max_tokens, outgoing.max_tokens),
        extra={name: value for name, value in extra.items() if value} if server.kind == "llamacpp" else {},
    )
