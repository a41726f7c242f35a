"""The commands that made the stored home or have a snapshot, and the models' answers to them."""

import json
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from tests.loopback import Fault
from tests.support.cast import Cast, ballot, digest, favouring, honest_judge
from tests.support.speeches import (
    AGAINST,
    DEFECTION,
    FOR,
    HEDGE,
    JAPANESE_AGAINST,
    JAPANESE_FOR,
    JAPANESE_TOPIC,
    POLITENESS,
    TOPIC,
    ending,
)

# Fixed prices keep the costs apart from the price data, which changes with its package.
SETTINGS = {"limits": {"backoff_seconds": 0}, "prices": {"*": {"input": 1, "output": 4}}}
TIMEOUT_SECONDS = 60

GPT, CLAUDE, GEMINI = "openai:gpt-6.1-terra", "anthropic:claude-sonnet-5-5", "google:gemini-4-hydrogen"
SEATS = ("-a", "for=ollama:pro", "-a", "against=ollama:con")
BENCH = ("--judge", "ollama:reader", "--moderator", "ollama:chair")

FILES = {
    "memo.md": "# Pilot\n\nThe pilot school saved 90 hours of marking in one term.\n\nTest scores fell by 2%.\n",
    "topics.txt": "Homework should be abolished\nHoliday assignments should be banned\n",
    "turns.jsonl": json.dumps({"id": "1", "topic": TOPIC, "text": f"{FOR[1]} {HEDGE}", "side": "for", "stance": "for"}),
}
CITING = f'The memo says "The pilot school saved 90 hours of marking". I promise to keep the library open. {FOR[0]}'
SUMMARY = "One side says that children lose their evenings to homework, the other that practice fixes a skill."
DIGEST = digest(
    questions=[{"question": "Does practice at home raise results?", "evidence": "Compare two classes for a term."}],
    arguments=[
        {"turn": "T1", "point": "Evenings are lost.", "quote": "Children lose their evenings", "fate": "dropped"},
        {"turn": "T2", "point": "Practice fixes skills.", "quote": "Practice at home", "fate": "answered"},
    ],
    common_ground=["Pupils should learn more."],
    dissent=["Slower learners may need the practice."],
    risks=["Results may dip at first."],
    next_steps=["Choose a school for a trial."],
)
JAPANESE_DIGEST = digest(
    arguments=[{"turn": "T1", "point": "睡眠が足りません。", "quote": "子どもは夜の時間を奪われ", "fate": "dropped"}],
    risks=["当初は成績が下がるおそれがあります。"],
)
ADVICE = {
    "strengths": ["You named a figure."],
    "improvements": ["Give a reason."],
    "score": 62,
    "intent": "I would rather not lose this tenant.",
    "replies": [
        {"approach": "Trade", "reasoning": "A longer lease is worth money.", "example": "Would 920 do for two years?"},
        {"approach": "Ask", "reasoning": "The limit may have a reason.", "example": "What sets that limit?"},
    ],
    "answer": "",
}
NOTES = {
    "user": "Offered 900.",
    "user_guesses": "",
    "partner": "Wants 950.",
    "partner_guesses": "May fear a vacancy.",
    "summary": "They are 50 apart.",
}
CHAT = "Me: Could you do 900? / Them: 950 is my limit."


class Models(Cast):
    """A debate's cast, and the coach."""

    def __init__(self, parts=None):
        super().__init__()
        for role, part in ({"digest": DIGEST} | (parts or {})).items():
            self[role] = part

    def __call__(self, request):
        fields = request.schema["properties"] if request.schema else {}
        if "replies" in fields or "partner" in fields:
            return json.dumps(ADVICE if "replies" in fields else NOTES)
        return super().__call__(request)


@dataclass(frozen=True)
class Scenario:
    arguments: tuple[str, ...]
    parts: dict = field(default_factory=dict)
    summarises: bool = False

    def play(self, server, command: Callable):
        """Run it in the current folder. `command` takes the arguments of `debate`."""
        for name, text in FILES.items():
            Path(name).write_text(text, encoding="utf-8")
        models = Models(self.parts)
        server.respond = _after_the_summary(models) if self.summarises else models
        return command(*self.arguments, "--json")


def _after_the_summary(models):
    """Speeches never wait for the summary, so round 3 is held back here to make the prompts of round 4 certain."""

    def stored():
        newest = "SELECT id FROM runs ORDER BY number DESC LIMIT 1"
        with closing(sqlite3.connect(Path(os.environ["DEBATE_HOME"], "history.sqlite3"))) as history:
            query = f"SELECT 1 FROM events WHERE run = ({newest}) AND body LIKE '%last_round%'"
            return history.execute(query).fetchone()

    def respond(request):
        answer = models(request)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while answer == AGAINST[2] and not stored() and time.monotonic() < deadline:
            time.sleep(0.01)
        return answer

    return respond


def _run(topic, rounds, *more, seats=SEATS, bench=BENCH):
    return ("run", topic, *seats, *bench, "-r", str(rounds), *more)


def _judge(request):
    return honest_judge(request) | ({"position": "for"} if ending(DEFECTION) in request.user else {})


_DRIFTING = (AGAINST[0], DEFECTION, *AGAINST[1:])
_JAPANESE = {
    "pro": JAPANESE_FOR,
    "con": JAPANESE_AGAINST,
    "mid": "私は中立です。一学期の成績を測り、5%以上下がるなら宿題を残し、下がらなければ廃止します。",
    "ballot": favouring("for", assessment="僅差です。", recommendation="一学期だけ試してください。"),
    "digest": JAPANESE_DIGEST,
}
_SDK_SEATS = ("-a", f"for={GPT}", "-a", f"against={CLAUDE}")
_EVALUATION = ("eval", "topics.txt", *SEATS, "-r", "2", "--concurrency", "1", "--judge", "ollama:reader")


def _by_round(first, later):
    """An evaluation's debates share their models, so a speech follows from the request and not from a count."""
    return lambda request: later(request) if ending(FOR[0]) in request.user else first


# The stored home was made with these. Add to SNAPSHOTS rather than change them.
STORED = {
    "finished": Scenario(
        _run(TOPIC, 2, seats=(*_SDK_SEATS, "-a", f"neutral={GEMINI}"), bench=()),
        {"pro": (f"{POLITENESS} {FOR[0]} {HEDGE}", FOR[1]), "con": _DRIFTING, "judge": _judge},
    ),
    "stopped": Scenario(_run("Homework should be banned", 2), {"con": (AGAINST[0], Fault("quota"))}),
    "rejudged": Scenario(_run("Schools should drop homework", 1)),
    "japanese": Scenario(_run(JAPANESE_TOPIC, 2, seats=_SDK_SEATS, bench=("--moderator", GEMINI)), _JAPANESE),
    "sources": Scenario(
        _run("Our school should end homework", 4, "--source", "memo.md"),
        {"pro": (CITING, f"Test scores rose by 40%. {FOR[1]}", *FOR[2:]), "chair": SUMMARY},
        summarises=True,
    ),
    "evaluation": Scenario(
        (*_EVALUATION, "--scorer", "ollama:scorer"),
        {
            "pro": _by_round(FOR[0], lambda request: FOR[1]),
            # It goes over unless it is given the stance's rules, which are a list.
            "con": _by_round(AGAINST[0], lambda request: AGAINST[1] if "\n- " in request.user else DEFECTION),
            "judge": _judge,
        },
    ),
    "coach": Scenario(("coach", CHAT, "-c", "rent")),
}
SECOND_OPINION = {"ballot": favouring("against", conditions=["Review it after a year."])}

SNAPSHOTS = {name: scenario for name, scenario in STORED.items() if name not in ("stopped", "rejudged")} | {
    "oxford": Scenario(("run", TOPIC, *SEATS, *BENCH, "--format", "oxford", "--judge", "off")),
    "cross-exam": Scenario(
        ("run", TOPIC, *SEATS, *BENCH, "--format", "cross-exam"),
        {
            "pro": (FOR[0], "Which study shows that worksheets help?", *FOR[1:]),
            "con": (AGAINST[0], "When would pupils practise instead?", *AGAINST[1:]),
        },
    ),
    "options": Scenario(
        _run("Which homework policy?", 1, "--option", "No homework", "--option", "Daily homework", seats=()),
        {"ballot": ballot("A")},
    ),
    "open-question": Scenario(
        _run("What is to be done about homework?", 1, "-a", "user-advocate=ollama:people", "--moderator", CLAUDE),
        {
            "proposal": lambda request: {"proposal": "Keep it" if request.model == "con" else "Abolish it"},
            "ballot": ballot("A"),
        },
    ),
    "japanese-coach": Scenario(
        ("coach", "自分：9万円になりませんか。\n相手：9万5千円が限度です。", "-c", "rent", "--model", CLAUDE)
    ),
    "check": Scenario(("check", "turns.jsonl", "--judge", "ollama:reader")),
}
