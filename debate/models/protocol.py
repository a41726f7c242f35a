"""The async protocol that every model implements, and the parsing of reasoning tags and JSON in replies."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from debate.errors import ModelError, TransientError
from debate.records import Call, Record, Usage

# What every model is: one small async protocol for debaters, judge and moderator, hosted or embedded.


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True, kw_only=True)
class Request:
    """One question to a model. Every field is part of the cache key."""

    system: str
    messages: tuple[Message, ...]
    """Starts and ends with a user message."""
    max_tokens: int
    """The cap on the visible answer. Adapters add room for thinking."""
    sampling: Mapping[str, float] = field(default_factory=dict)
    """Wishes such as temperature. Each is sent only where the model accepts it."""
    schema: Mapping[str, Any] | None = None
    """A portable JSON schema: closed objects, every field required, no bounds."""
    prefill: str = ""
    """Embedded model only: the reply goes on from this text, and `Reply.text` starts with it."""
    choices: tuple[str, ...] = ()
    """Embedded model only: write nothing, and give the odds of each as the next word in `Reply.odds`."""
    recurs: bool = False
    """Later requests will open with the same `system`, so a service's own cache is worth paying for."""
    repeat: int = 0
    attempt: int = 0
    """Without these two in the cache key, repeats and repairs would replay one answer."""


class Reply(Record):
    """A usable answer: never empty once reasoning is taken out, never an error in disguise."""

    model: str
    text: str
    truncated: bool = False
    """The output cap cut the text."""
    sent: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    """The parameters that really went out."""
    usage: Usage = Usage()
    odds: dict[str, float] = {}  # noqa: RUF012


class Observer:
    """Follows one request through the wrappers. Subclasses override what they care about."""

    streaming: bool = False
    """Whether anyone watches `text`. Streaming costs CPU, so adapters stream only then."""

    def text(self, delta: str) -> None:
        """More of the reply arrived."""

    def retrying(self, model: str, reason: str, wait: float) -> None:
        """The attempt failed, its text is void, and the next one starts in `wait` seconds."""

    def notice(self, message: str) -> None:
        """Something the user should know, such as a dropped parameter."""

    async def reserve(self, model: str, worst_case_usd: float | None) -> None:
        """A request is about to go out. Raises `BudgetError` to stop it."""

    def settle(self, call: Call, reserved_usd: float | None) -> None:
        """A request ended, however it ended, or the cache answered. Follows every `reserve` that returned."""


class Model(Protocol):
    @property
    def name(self) -> str:
        """As users write it, such as `openai:gpt-6-luna`."""

    async def complete(self, request: Request, observer: Observer) -> Reply:
        """Answer, or raise a `ModelError`."""

    async def check(self) -> None:
        """Find out, at no charge, whether the model can be used. Raises a `ModelError` if it surely cannot."""

    async def aclose(self) -> None: ...


# What the wrappers share: a base that passes everything on, and two errors that never leave them.


class Wrapper:
    """A model that behaves as `inner` does. Subclasses change one thing."""

    def __init__(self, inner: Model) -> None:
        self.inner = inner

    @property
    def name(self) -> str:
        return self.inner.name

    async def complete(self, request: Request, observer: Observer) -> Reply:
        return await self.inner.complete(request, observer)

    async def check(self) -> None:
        await self.inner.check()

    async def aclose(self) -> None:
        await self.inner.aclose()


class SettingError(ModelError):
    """The service refused a setting. The adapter will leave it out, so asking again is not a retry."""


class OutputCapError(TransientError):
    """The output cap left no usable reply. A cap of `max_tokens` may."""

    def __init__(self, message: str, *, max_tokens: int) -> None:
        super().__init__(message)
        self.max_tokens = max_tokens


# Take a model's reasoning out of its text, whole or as it streams.

_NAMES = r"(?:\w{1,8}:)?(think|thinking|thought|thoughts|reasoning|scratchpad)"
_MARKER = re.compile(
    rf"""(?<!`)(?:  # in backticks, a tag is being talked about
      (?P<open> <{_NAMES}(?:\s[^<>/]{{0,32}})?> | \[think\] | ◁think▷
        | <\|(?:begin_of_thought|start_thinking)\|> | <\|channel\|?>(?:analysis|commentary|thought) )
    | (?P<close> </{_NAMES}\s?> | \[/think\] | ◁/think▷
        | <\|(?:end_of_thought|end_thinking)\|> | <\|channel\|>final | <channel\|> | assistantfinal )
    | <{_NAMES}\s?/> | <\|start\|>assistant | <\|constrain\|>json
    | <\|(?:message|end|return|begin_of_solution|end_of_solution|start_response|end_response)\|>
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_MARKER_START = re.compile(r"[`<\[◁]")
_LONGEST_MARKER = 56


class ReasoningFilter:
    """Lets speech through and holds reasoning back, however the chunks fall.

    Some chat templates open the reasoning themselves, so that only its end is marked. Nothing tells such
    reasoning from speech until that end arrives: `wary` lets nothing through before the first marker.
    """

    def __init__(self, *, wary: bool = False) -> None:
        self.unopened = False
        """Reasoning ended that had not been seen to start."""
        self._wary = wary
        self._pending = ""
        self._inside: str | None = None
        self._closed = False
        self._speech = ""
        self._before_stray = ""
        self._shown = 0

    @property
    def speech(self) -> str:
        return self._speech.strip() or self._before_stray.strip()

    def feed(self, chunk: str, *, last: bool = False) -> str:
        """The speech that `chunk` makes safe to show."""
        text = self._pending + chunk
        at = 0
        for marker in _MARKER.finditer(text):
            self._take(text[at : marker.start()])
            self._pass(marker)
            at = marker.end()
        doubt = None if last else _MARKER_START.search(text, max(at, len(text) - _LONGEST_MARKER))
        safe = doubt.start() if doubt else len(text)
        if doubt and text[at:safe].endswith("`"):
            safe -= 1
        self._take(text[at:safe])
        self._pending = text[safe:]
        if self._wary and not last:
            return ""
        fresh, self._shown = self._speech[self._shown :], len(self._speech)
        return fresh

    def _take(self, text: str) -> None:
        if self._inside is None:
            self._speech += text if self._speech else text.lstrip()

    def _pass(self, marker: re.Match[str]) -> None:
        # Five letters, so that </think> closes <thinking>, but not a <reasoning> around it.
        name = (marker[2] or marker[4] or "")[:5].lower()
        if marker["open"] and self._inside is None:
            self._inside = name
        elif marker["close"] and self._inside is None:
            # After reasoning that was properly closed, a stray end marker with nothing behind it is only litter.
            self._before_stray = self._speech if self._closed else ""
            self.unopened |= bool(self._speech) and not self._closed
            self._speech, self._shown, self._closed, self._wary = "", 0, True, False
        elif marker["close"] and (name == self._inside or not name or not self._inside):
            self._inside, self._closed, self._wary = None, True, False


# Find the JSON object in a model's reply.

_TOKEN = re.compile(r"""[{}]|"(?:[^"\\]|\\.)*+"?|(?<=[{\[,:])\s*+'(?:[^'\\]|\\.)*+'(?=\s*[,:}\]])""", re.DOTALL)


def parse_json(text: str) -> dict[str, Any] | None:
    """The first object in `text`, whatever stands around it; None if there is none, or it is cut off.

    Slips such as single quotes or a trailing comma are mended, but only inside braces that close:
    a mended half of an answer would pass for a whole one.
    """
    broken = []
    for candidate in _objects(text):
        try:
            found: dict[str, Any] = json.loads(candidate, strict=False)
        except (ValueError, RecursionError):
            broken.append(candidate)
        else:
            return found
    return next((mended for candidate in broken if ":" in candidate and (mended := _mend(candidate))), None)


def _objects(text: str) -> Iterator[str]:
    """Each outermost pair of braces, with what is between them."""
    start = text.find("{")
    while start >= 0:
        depth = 0
        for token in _TOKEN.finditer(text, start):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if depth == 0:
                yield text[start : token.end()]
                start = text.find("{", token.end())
                break
        else:
            return


def _mend(candidate: str) -> dict[str, Any] | None:
    import json_repair

    try:
        mended = json_repair.loads(candidate)
    except (ValueError, RecursionError):
        return None
    return mended if isinstance(mended, dict) else None
