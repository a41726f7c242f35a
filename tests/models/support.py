"""What the tests of the models share: settings, a request, an observer that remembers, and a scripted model."""

import functools
from dataclasses import replace
from typing import Any

from debate.core.config.files import bundled, merge, parse, read_yaml
from debate.core.config.settings import Settings
from debate.models.protocol import Message, Observer, Reply, Request
from debate.records import Call

GPT, CLAUDE, GEMINI = "openai:gpt-6.1-terra", "anthropic:claude-sonnet-5-5", "google:gemini-4-hydrogen"
HOSTED = [GPT, CLAUDE, GEMINI]
OLLAMA = "ollama:qwen3:4b"
SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"], "additionalProperties": False}


@functools.cache
def shipped() -> dict[str, Any]:
    return read_yaml(bundled("config.yaml"))


def services(**changes: Any) -> Settings:
    return parse(Settings, merge(shipped(), changes), "config.yaml")


def ask(text: str = "Should we adopt it?", **changes: Any) -> Request:
    return replace(Request(system="You argue for.", messages=(Message("user", text),), max_tokens=300), **changes)


class RecordingObserver(Observer):
    def __init__(self, *, streaming: bool = False) -> None:
        self.streaming = streaming
        self.deltas: list[str] = []
        self.retries: list[tuple[str, float]] = []
        self.notices: list[str] = []
        self.reserved: list[float | None] = []
        self.released: list[float | None] = []
        self.calls: list[Call] = []
        self.estimates: list[Call] = []

    @property
    def shown(self) -> str:
        return "".join(self.deltas)

    def text(self, delta: str) -> None:
        self.deltas.append(delta)

    def retrying(self, model: str, reason: str, wait: float) -> None:
        self.deltas.clear()
        self.retries.append((reason, wait))

    def notice(self, message: str) -> None:
        self.notices.append(message)

    def sending(self, estimate: Call) -> None:
        self.estimates.append(estimate)

    async def reserve(self, model: str, worst_case_usd: float | None) -> None:
        self.reserved.append(worst_case_usd)

    def settle(self, call: Call, reserved_usd: float | None) -> None:
        self.calls.append(call)
        self.released.append(reserved_usd)


class Scripted:
    """Replaces the embedded model. Gives each answer once."""

    name = "local"
    fingerprint = "weights-1"

    def __init__(self, *answers: str | Reply | Exception) -> None:
        self.answers = list(answers)
        self.requests: list[Request] = []

    async def complete(self, request: Request, observer: Observer) -> Reply:
        self.requests.append(request)
        answer = self.answers.pop(0)
        if isinstance(answer, Exception):
            raise answer
        reply = Reply(model=self.name, text=answer) if isinstance(answer, str) else answer
        for character in reply.text if observer.streaming else "":
            observer.text(character)
        return reply

    async def check(self) -> None:
        pass

    async def aclose(self) -> None:
        pass
