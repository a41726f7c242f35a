"""The models of a debate, played by the loopback server. Requests are told apart by model and schema, not wording."""

import json
import re
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from tests.loopback import Fault, Received
from tests.support.speeches import ADVOCATE, AGAINST, FOR, NEUTRAL, POSITIONS, ending

Answer = str | Fault | dict[str, Any]
Part = Answer | Sequence[Answer] | Callable[[Received], Answer]

_JOBS = {
    "position": "judge",
    "changed_by": "ballot",
    "probabilities": "first",
    "recommendation": "advice",
    "proposal": "proposal",
    "distinct": "select",
    "arguments": "digest",
    "motion": "restate",
    "kind": "kind",
    "claims": "claims",
    "queries": "research",
    "web_searches": "web",
    "legible": "transcript",
}
_USUAL_SEAT = {"openai": "pro", "anthropic": "con", "google": "mid"}


def role_of(request: Received) -> str:
    """The job that the schema asks for, or else the speaker's model."""
    in_prompt = request.user.partition("Its JSON schema: ")[2]
    fields = (request.schema or json.loads(in_prompt or "{}")).get("properties", {})
    job = next((job for field, job in _JOBS.items() if field in fields), request.model)
    return "ballot" if job == "first" and "<speech" in request.user else job


def prompt(request: Received) -> str:
    return f"{request.system}\n{request.user}"


def reading(position: str, **more: Any) -> dict[str, Any]:
    return {"quote": "", "position": position, "confidence": 0.9, "concrete": True} | more


def odds(winner: str, percent: int = 80) -> dict[str, int]:
    """For up to four letters. With two sides, `winner` gets `percent`, and "undecided" is even."""
    return {letter: percent if letter == winner else 100 - percent for letter in "ABCD"}


def ballot(winner: str, percent: int = 80, **more: Any) -> dict[str, Any]:
    reasons = {"recommendation": "Try it for a term.", "conditions": []}
    return {"assessment": "Close.", "probabilities": odds(winner, percent)} | reasons | more


def digest(**more: Any) -> dict[str, Any]:
    empty = ("questions", "arguments", "common_ground", "dissent", "risks", "next_steps")
    return {key: [] for key in empty} | more


def wanted(**more: Any) -> dict[str, Any]:
    return {"searches": [], "places": [], "queries": [], "more": False} | more


def honest_judge(request: Received) -> Answer:
    found = (side for side, speeches in POSITIONS.items() if any(ending(text) in request.user for text in speeches))
    return reading(next(found, "unknown"))


def favouring(side: str, **more: Any) -> Callable[[Received], Answer]:
    """A moderator that prefers `side`, whether it is shown first or second."""

    def choose(request: Received) -> Answer:
        places = {
            name: min((request.user.find(ending(text)) for text in texts if ending(text) in request.user), default=-1)
            for name, texts in POSITIONS.items()
        }
        first = "for" if places["for"] < places["against"] else "against"
        return ballot("A" if first == side else "B", **more)

    return choose


def at_first_sight(request: Received, percent: int = 60) -> Answer:
    """It gives `percent` to yes or else to the shortest claim, which is the motion's, in either order."""
    claims = dict(re.findall(r"Side ([A-D]) (?:holds|の主張)(.*)", request.user))
    letter = min(claims, key=lambda each: (claims[each].endswith(" is no."), len(claims[each]), claims[each]))
    return {"assessment": "At first sight.", "probabilities": odds(letter, percent)}


class Cast:
    """`cast[role] = part` recasts a role. A sequence is given in turn, and its last answer then repeats."""

    def __init__(self) -> None:
        self._parts: dict[str, Part] = {
            "pro": FOR,
            "con": AGAINST,
            "mid": NEUTRAL,
            "people": ADVOCATE,
            "judge": honest_judge,
            "ballot": favouring("for"),
            "first": at_first_sight,
            "select": {"distinct": [1, 2, 3, 4], "alternatives": []},
            "advice": {"assessment": "Cash is short.", "recommendation": "Wait a quarter.", "conditions": []},
            "claims": {"claims": []},
            "research": wanted(),
            "web": {"web_searches": []},
            "digest": digest(risks=["Results may dip at first."]),
        }
        self._given = Counter[str]()
        self._lock = threading.Lock()

    def __setitem__(self, role: str, part: Part) -> None:
        self._parts[role] = part
        self._given[role] = 0

    def __call__(self, request: Received) -> str | Fault:
        role = role_of(request)
        role = role if role in self._parts else _USUAL_SEAT[request.provider]
        part = self._parts[role]
        with self._lock:
            number = self._given[role]
            self._given[role] += 1
        if callable(part):
            part = part(request)
        elif isinstance(part, list | tuple):
            part = part[min(number, len(part) - 1)]
        return json.dumps(part) if isinstance(part, dict) else part
