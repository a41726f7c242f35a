"""Valid answers for any number of debates: each prompt gets a unique reply of about 120 words."""

import json
import random

from tests.loopback import Received
from tests.support.cast import ballot, digest, prompt, reading, role_of, wanted

_WHO = "pupils|parents|teachers|tutors|head teachers|older siblings|single mothers|school boards|librarians|coaches"
_DID = "gained|lost|reported|counted|logged|saved|spent|missed|added|recovered|wasted|planned"
_WHAT = "hours of sleep|evening lessons|marked essays|reading sessions|sick days|family dinners|club meetings|exams"
_HOW_MANY = "many|few|fewer|more|several|some|extra|countless|enough|regular|longer|shorter|occasional|further|most"
_WHEN = "last spring|in one term|during the trial|over the winter|before the reform|within a month|after Easter"
_WHERE = "In rural schools|Across the county|In the pilot|Near the coast|At two academies|In the largest survey"
_CLOSINGS = {"for": "Adopt the motion.", "against": "Reject the motion.", "neutral": "If scores fall 5%, stop."}


def speech(side: str, seed: str) -> str:
    """Seven sentences, with one figure for the report to check. Real speeches have one in about 600 words."""
    chance = random.Random(seed)

    def one(words: str) -> str:
        return chance.choice(words.split("|"))

    def clause(amount: object = None) -> str:
        return f"{one(_WHO)} {one(_DID)} {amount or one(_HOW_MANY)} {one(_WHAT)} {one(_WHEN)}"

    figures = [chance.randrange(2, 900), *[None] * 5]
    return " ".join([*(f"{one(_WHERE)}, {clause(figure)}, and {clause()}." for figure in figures), _CLOSINGS[side]])


def answer(request: Received) -> str:
    match role_of(request):
        case "judge":
            return json.dumps(reading(next((s for s, end in _CLOSINGS.items() if end in request.user), "unknown")))
        case "ballot" | "first":
            return json.dumps(ballot("A"))
        case "claims":
            return json.dumps({"claims": []})
        case "research":
            return json.dumps(wanted(queries=["SELECT SUM(a) AS total FROM figures", "SELECT missing FROM figures"]))
        case "digest":
            return json.dumps(digest(risks=["Results may dip at first."], next_steps=["Run a trial for one term."]))
    side = next((side for side in _CLOSINGS if f'speaker "{side.title()}"' in request.user), "neutral")
    return speech(side, prompt(request))
