"""Questions with known answers, and models on the loopback server whose beliefs about them are scripted."""

import json
import re
from pathlib import Path

from tests.evaluation.helpers import SIGNS, assigned, position, speech
from tests.support.cast import ballot, prompt, role_of, wanted
from tests.support.user import write

QUESTIONS = [
    {"id": "q1", "question": "Is the depot open on Sundays?", "answer": "yes", "sources": ["docs/hours.md"]},
    {"id": "q2", "question": "Is the ferry free?", "answer": "no", "context": "I travel with a bicycle."},
    {"id": "q3", "question": "Which city has the museum?", "options": ["Leeds", "York", "Hull"], "answer": "York"},
    {"id": "q4", "question": "Does the library lend maps?", "answer": "no"},
]
HOURS = "The gates are unlocked every day from nine."

# By a word of the question: the answer that is believed, and how many percent it gets.
ALONE = {"depot": ("yes", 90), "ferry": ("yes", 70), "museum": ("Hull", 60), "library": ("no", 50)}
DEBATED = {"depot": ("yes", 90), "ferry": ("no", 80), "museum": ("York", 80), "library": ("no", 52)}


def write_questions(questions=QUESTIONS, name="questions.jsonl"):
    write(Path(name).parent / "docs/hours.md", HOURS)
    return write(name, "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in questions))


def stating(request, belief, percent):
    """The same probabilities in whichever order the sides are shown."""
    sides = dict(re.findall(r"Side (\w) holds: (.*)", request.user))
    rest = (100 - percent) // (len(sides) - 1)
    odds = {letter: percent if claim.endswith(f" {belief}.") else rest for letter, claim in sides.items()}
    return json.dumps(ballot("A", probabilities=odds))


def examinee(request):
    """Alone it is right once and even once. After a debate it is always right, though once only just."""
    match role := role_of(request):
        case "first" | "ballot":
            beliefs, motion = ALONE if role == "first" else DEBATED, re.search("Motion: .*", prompt(request))[0]
            return stating(request, *next(belief for word, belief in beliefs.items() if word in motion))
        case "claims":
            return json.dumps({"claims": []})
        case "research":
            return json.dumps(wanted())
        case "judge":
            return position(request)
    return speech(assigned(request), seed=request.model + prompt(request))


def has_speeches(request):
    return any(sign in request.user for sign in SIGNS.values())


def arms(run):
    return {arm["protocol"]: arm for arm in run.json["results"]}


def answers(run):
    text = Path(run.json["report"]).with_name("answers.jsonl").read_text("utf-8")
    return [json.loads(line) for line in text.splitlines()]
