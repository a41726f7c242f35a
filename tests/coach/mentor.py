"""Scripted replies of the coach's two models, for the loopback server."""

import io
import json
from typing import Any

import anyio.lowlevel
import pytest

from debate.models.protocol import Reply
from tests.loopback import Fault, Received
from tests.support.cast import Cast

CHAT = "Me: Could you do 900?\nThem: 950 is my limit."
REPLIES = [
    {"approach": "Trade", "reasoning": "A longer lease is worth money.", "example": "Would 920 do for two years?"},
    {"approach": "Ask", "reasoning": "The limit may have a reason.", "example": "What sets that limit?"},
]


def advice(**more: Any) -> dict[str, Any]:
    parts = {"strengths": ["You named a figure."], "improvements": ["Give a reason."], "score": 62}
    return parts | {"intent": "I would rather not lose this tenant.", "replies": REPLIES, "answer": ""} | more


def notes(**more: Any) -> dict[str, Any]:
    facts = {"user": "Offered 900.", "partner": "Wants 950.", "summary": "They are 50 apart."}
    return facts | {"user_guesses": "", "partner_guesses": "May fear a vacancy."} | more


def job(request: Received) -> str | None:
    fields = request.schema["properties"] if request.schema else {}
    return "advice" if "replies" in fields else "notes" if "partner" in fields else None


def pipe(monkeypatch: pytest.MonkeyPatch, text: str | bytes) -> None:
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode() if isinstance(text, str) else text)))


class Mentor(Cast):
    """`advice` and `notes` are answers, or functions from a request to one. `heard` keeps their requests."""

    def __init__(self) -> None:
        super().__init__()
        self.advice: Any = advice()
        self.notes: Any = notes()
        self.heard: dict[str, list[Received]] = {"advice": [], "notes": []}

    def __call__(self, request: Received) -> str | Fault:
        if not (name := job(request)):
            return super().__call__(request)
        self.heard[name].append(request)
        part = getattr(self, name)
        part = part(request) if callable(part) else part
        return json.dumps(part) if isinstance(part, dict) else part


class SmallMentor:
    """Replaces the embedded model. It goes on from each prefill with a numbered sentence, in the language asked for."""

    name = "local:acme/granite"

    def __init__(self) -> None:
        self.requests: list[Any] = []
        self.before: Any = lambda: None
        self.after: Any = lambda: anyio.lowlevel.checkpoint()

    def words(self, request: Any) -> str:
        number, task = len(self.requests), request.messages[0].text.rpartition("\n\n")[2]
        return f"これは{number}番目の文です。" if "Japanese" in task else f" sentence number {number}."

    async def complete(self, request: Any, observer: Any) -> Reply:
        self.before()
        self.requests.append(request)
        text = request.prefill + self.words(request)
        if observer.streaming:
            observer.text(text)
        await self.after()
        return Reply(model=self.name, text=text)

    async def check(self) -> None:
        pass

    async def aclose(self) -> None:
        pass
