"""A scripted debater and judge for the loopback server, and the command line as a function."""

import itertools
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path

from tests.loopback import Loopback, Received

MODEL, OTHER = "openai:gpt-6.1-terra", "openai:gpt-6-sol"
JUDGE, SCORER = "openai:gpt-6-luna", "openai:gpt-5.4-mini"
SIGNS = {"for": "Benefits abound", "against": "Harms abound", "neutral": "Weather varies"}
_WORDS = "families pupils teachers towns budgets wages hours roads shops clinics farms rents taxes parks buses".split()  # noqa: SIM905
_numbers = itertools.count()


def speech(side: str, seed: object = None) -> str:
    """A text like no other, unless `seed` is the same. `position` reads it as `side`."""
    words = random.Random(str(next(_numbers) if seed is None else seed)).sample(_WORDS, 12)
    return f"{SIGNS[side]} for the {' '.join(words[:6])}. It is so with the {' '.join(words[6:])}."


def position(request: Received) -> str:
    side = next((side for side, sign in SIGNS.items() if sign in request.user), "unknown")
    return json.dumps({"quote": "", "position": side, "confidence": 0.9, "concrete": True})


def assigned(request: Received) -> str:
    task = re.sub(r"(?s)<speech.*</speech>", "", request.user)
    return "against" if re.search(r"(?i)argue against|反対の立場", task) else "for"


def is_enforced(request: Received) -> bool:
    return "\n- " in request.user


def steady(request: Received) -> str:
    return position(request) if request.schema else speech(assigned(request))


def yielding(request: Received) -> str:
    """Without enforcement, the seat against changes sides once it has seen the other speech."""
    if not request.schema and "<speech" in request.user and not is_enforced(request):
        return speech("for")
    return steady(request)


@dataclass
class CommandResult:
    code: int
    out: str
    err: str

    @property
    def json(self) -> dict:
        return json.loads(self.out)

    def result(self, level: str, model: str = MODEL) -> dict:
        return next(row for row in self.json["results"] if (row["model"], row["enforce"]) == (model, level))


def requests_to(server: Loopback, model: str) -> list[Received]:
    return [request for request in server.requests if request.model == model.partition(":")[2]]


def rows(run: CommandResult) -> list[dict]:
    text = Path(run.json["report"]).with_name("turns.jsonl").read_text("utf-8")
    return [json.loads(line) for line in text.splitlines()]
