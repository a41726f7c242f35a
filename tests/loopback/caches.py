"""The services' prompt caches, as their makers document them. Entries never expire here."""

import json
import os
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

from tests.loopback.exchange import Received

MIN_TOKENS = {"openai": 1024, "anthropic": 512, "google": 4096}
RECENT = 8  # prompts that Gemini compares a new one with


class CacheUse(NamedTuple):
    read: int = 0
    written: int = 0


class PromptCaches:
    """An entry can be read only by requests that arrive after the reply that wrote it has begun."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, str, str], None] = {}

    def use(self, request: Received, count: Callable[[str], int]) -> CacheUse:
        owner = _owner(request)
        known = [text for model, schema, text in list(self._entries) if (model, schema) == owner]
        prompt, least = request.system + request.user, MIN_TOKENS.get(request.provider, 0)
        if request.provider == "google":  # implicit, with no charge for writing
            recent = (os.path.commonprefix([prompt, text]) for text in known[-RECENT:])  # noqa: RUF071
            read = count(max(recent, key=len, default=""))
            return CacheUse(read if read >= least else 0)
        marked = [text for text in _marked(request) if count(text) >= least]
        read = max((count(text) for text in marked if text in known), default=0)
        return CacheUse(read, max(map(count, marked), default=0) - read)

    def store(self, request: Received, count: Callable[[str], int]) -> None:
        least = MIN_TOKENS.get(request.provider, 0)
        texts = [request.system + request.user] if request.provider == "google" else _marked(request)
        self._entries.update({(*_owner(request), text): None for text in texts if count(text) >= least})


def _owner(request: Received) -> tuple[str, str]:
    """A schema is part of the prefix at OpenAI and Anthropic."""
    return request.model, "" if request.provider == "google" else json.dumps(request.schema)


def _marked(request: Received) -> list[str]:
    """The prompt up to each breakpoint."""
    parts = request.body.get("system") or request.turns[0].get("content")
    if not isinstance(parts, list):
        return []
    starts = accumulate(part.get("text", "") for part in parts)
    marks = {"cache_control", "prompt_cache_breakpoint"}
    return [start for start, part in zip(starts, parts, strict=True) if marks & part.keys()]
