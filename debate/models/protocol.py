"""The async protocol that every model implements, and the parsing of reasoning tags and JSON in replies."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from debate.errors import ModelError, TransientError
from debate.records import Call, Record, Usage

_TAG_NAMES = r"(?:\w{1,8}:)?(think|thinking|thought|thoughts|reasoning|scratchpad)"
_MARKER = re.compile(
    rf"""(?<!`)(?:  # in backticks, a tag is only quoted
      (?P<open> <{_TAG_NAMES}(?:\s[^<>/]{{0,32}})?> | \[think\] | ◁think▷
        | <\|(?:begin_of_thought|start_thinking)\|> | <\|channel\|?>(?:analysis|commentary|thought) )
    | (?P<close> </{_TAG_NAMES}\s?> | \[/think\] | ◁/think▷
        | <\|(?:end_of_thought|end_thinking)\|> | <\|channel\|>final | <channel\|> | assistantfinal )
    | <{_TAG_NAMES}\s?/> | <\|start\|>assistant | <\|constrain\|>json
    | <\|(?:message|end|return|begin_of_solution|end_of_solution|start_response|end_response)\|>
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_MARKER_START = re.compile(r"[`<\[◁]")
_MAX_MARKER_LENGTH = 56
_JSON_TOKEN = re.compile(r"""[{}]|"(?:[^"\\]|\\.)*+"?|(?<=[{\[,:])\s*+'(?:[^'\\]|\\.)*+'(?=\s*[,:}\]])""", re.DOTALL)


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True, kw_only=True)
class Request:
    """Every field is part of the cache key."""

    system: str
    messages: tuple[Message, ...]
    """Starts and ends with a user message."""
    max_tokens: int
    """The cap on the visible answer. Adapters add room for thinking."""
    sampling: Mapping[str, float] = field(default_factory=dict)
    """Parameters such as temperature. Each is sent only if the model accepts it."""
    schema: Mapping[str, Any] | None = None
    """A portable JSON schema: closed objects, every field required, no bounds."""
    prefill: str = ""
    """Local models only: the reply continues this text, and `Reply.text` starts with it."""
    choices: tuple[str, ...] = ()
    """Local models only: generate no text, and return each choice's probability in `Reply.odds`."""
    recurs: bool = False
    """Later requests will have the same `system`, so the service's prompt cache is worth paying for."""
    repeat: int = 0
    attempt: int = 0
    """Without these two in the cache key, repeats and repairs would replay one answer."""
    stop: tuple[str, ...] = ()
    """Local models only: the reply ends before the first of these."""
    grammar: str = ""
    """llama.cpp only: a GBNF grammar that the generated text must match."""


class Reply(Record):
    """A successful reply, with reasoning removed. Once validated, it has text or odds."""

    model: str
    text: str
    truncated: bool = False
    """The output cap cut the text."""
    sent: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    """The parameters that were sent."""
    usage: Usage = Usage()
    odds: dict[str, float] = {}  # noqa: RUF012


class ServerInfo(Record):
    """What an `ollama` or `llamacpp` endpoint turned out to be."""

    kind: Literal["ollama", "llamacpp", "other", "unreachable"]
    context_tokens: int | None = None
    """The limit for a prompt and its reply, if a request cannot raise it."""

    @property
    def is_known(self) -> bool:
        """Whether it takes `Request.prefill`, `choices` and `stop`."""
        return self.kind in ("ollama", "llamacpp")


class Observer:
    """Callbacks for one request. The defaults do nothing."""

    streaming: bool = False
    """Whether `text` is displayed. Streaming costs CPU, so adapters stream only then."""
    cache_key: str = ""
    """Set by the cache, before `settle`."""

    def text(self, delta: str) -> None:
        """More of the reply arrived."""

    def retrying(self, model: str, reason: str, wait: float) -> None:
        """The attempt failed: discard its text. The next one starts in `wait` seconds."""

    def notice(self, message: str) -> None:
        """Something the user should know, such as a dropped parameter."""

    async def reserve(self, model: str, worst_case_usd: float | None) -> None:
        """A request is about to be sent. Raises `BudgetError` to stop it."""

    def settle(self, call: Call, reserved_usd: float | None) -> None:
        """A request succeeded, failed or was answered from the cache. Follows every `reserve` that returned."""


class Model(Protocol):
    @property
    def name(self) -> str:
        """As users write it, such as `openai:gpt-6-luna`."""

    async def complete(self, request: Request, observer: Observer) -> Reply:
        """Answer, or raise a `ModelError`."""

    async def check(self) -> ServerInfo | None:
        """Check, at no charge, that the model can be used. Raises a `ModelError` only if it certainly cannot."""

    async def aclose(self) -> None: ...


class Wrapper:
    """Base class for a model that delegates to `inner`."""

    def __init__(self, inner: Model) -> None:
        self.inner = inner

    @property
    def name(self) -> str:
        return self.inner.name

    async def complete(self, request: Request, observer: Observer) -> Reply:
        return await self.inner.complete(request, observer)

    async def check(self) -> ServerInfo | None:
        return await self.inner.check()

    async def aclose(self) -> None:
        await self.inner.aclose()


class SettingError(ModelError):
    """The service rejected a parameter. The adapter omits it from now on, so resending does not count as a retry."""


class OutputCapError(TransientError):
    """The output cap was too low for a usable reply. Retry with `max_tokens`."""

    def __init__(self, message: str, *, max_tokens: int) -> None:
        super().__init__(message)
        self.max_tokens = max_tokens


class ReasoningFilter:
    """Removes reasoning from streamed text, wherever the chunk boundaries fall.

    Some chat templates open the reasoning themselves, so that only its end is marked. Until that marker arrives it
    looks like the answer, so with `buffer` no text is released before the first closing marker.
    """

    def __init__(self, *, buffer: bool = False) -> None:
        self.saw_unopened = False
        """Whether a closing marker came without an opening one."""
        self._buffer = buffer
        self._pending = ""
        self._open_tag: str | None = None
        self._closed = False
        self._answer = ""
        self._before_stray = ""
        self._shown = 0

    @property
    def answer(self) -> str:
        return self._answer.strip() or self._before_stray.strip()

    def feed(self, chunk: str, *, last: bool = False) -> str:
        """Returns the new text that is now known not to be reasoning."""
        text = self._pending + chunk
        at = 0
        for marker in _MARKER.finditer(text):
            self._add_text(text[at : marker.start()])
            self._handle_marker(marker)
            at = marker.end()
        partial = None if last else _MARKER_START.search(text, max(at, len(text) - _MAX_MARKER_LENGTH))
        safe = partial.start() if partial else len(text)
        if partial and text[at:safe].endswith("`"):
            safe -= 1
        self._add_text(text[at:safe])
        self._pending = text[safe:]
        if self._buffer and not last:
            return ""
        delta, self._shown = self._answer[self._shown :], len(self._answer)
        return delta

    def _add_text(self, text: str) -> None:
        if self._open_tag is None:
            self._answer += text if self._answer else text.lstrip()

    def _handle_marker(self, marker: re.Match[str]) -> None:
        # Five letters, so that </think> closes <thinking>, but not a <reasoning> around it.
        name = (marker[2] or marker[4] or "")[:5].lower()
        if marker["open"] and self._open_tag is None:
            self._open_tag = name
        elif marker["close"] and self._open_tag is None:
            # After properly closed reasoning, a stray closing marker with no text after it is ignored.
            self._before_stray = self._answer if self._closed else ""
            self.saw_unopened |= bool(self._answer) and not self._closed
            self._answer, self._shown, self._closed, self._buffer = "", 0, True, False
        elif marker["close"] and (name == self._open_tag or not name or not self._open_tag):
            self._open_tag, self._closed, self._buffer = None, True, False


def parse_json(text: str) -> dict[str, Any] | None:
    """The first JSON object in `text`; None if there is none, or it is cut off.

    Mistakes such as single quotes or a trailing comma are repaired, but only inside balanced braces,
    because a repaired partial answer would look complete.
    """
    broken = []
    for candidate in _json_candidates(text):
        try:
            found: dict[str, Any] = json.loads(candidate, strict=False)
        except (ValueError, RecursionError):
            broken.append(candidate)
        else:
            return found
    return next((repaired for candidate in broken if ":" in candidate and (repaired := _repair(candidate))), None)


def _json_candidates(text: str) -> Iterator[str]:
    """Each outermost pair of braces, with what is between them."""
    start = text.find("{")
    while start >= 0:
        depth = 0
        for token in _JSON_TOKEN.finditer(text, start):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if depth == 0:
                yield text[start : token.end()]
                start = text.find("{", token.end())
                break
        else:
            return


def _repair(candidate: str) -> dict[str, Any] | None:
    import json_repair

    try:
        repaired = json_repair.loads(candidate)
    except (ValueError, RecursionError):
        return None
    return repaired if isinstance(repaired, dict) else None


def choice_odds(choices: Sequence[str], logprobs: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    """The probability that a reply starts with each choice. A token counts for the one choice that it can start."""
    odds = dict.fromkeys(choices if logprobs else (), 0.0)
    for candidate in logprobs[0]["top_logprobs"] if logprobs else ():
        start = candidate["token"].strip().casefold()
        matches = [choice for choice in choices if start and choice.casefold().startswith(start)]
        if len(matches) == 1:
            odds[matches[0]] += math.exp(candidate["logprob"])
    return odds
