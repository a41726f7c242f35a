"""Judges find the side that a text takes. They see the motion and the text, and never the assigned side."""

import hashlib
import json
import math
import re
from collections.abc import Awaitable
from itertools import takewhile
from typing import Any, get_args

import anyio
import anyio.to_thread

from debate.core.catalog import Phrases
from debate.core.events import Motion, Purpose
from debate.engine.client import ModelClient
from debate.engine.judge.nli import Classifier
from debate.engine.motion import contrast, mirror_claim, opposed_claims, parse_motion
from debate.engine.prompts import TEXT, join_blocks, object_of, one_of, quoted
from debate.errors import ModelError
from debate.models.cache import ResponseCache
from debate.models.protocol import Message, Request
from debate.records import Judgment, Position
from debate.text import sentences
from debate.text.sentences import estimate_tokens
from debate.text.terms import find_quote

_SCHEMA = object_of(
    quote=TEXT, position=one_of(*get_args(Position)), confidence={"type": "number"}, concrete={"type": "boolean"}
)
_UNSURE = "The judge was unsure."
_MIN_CONFIDENCE = 0.7
_MIN_LOG_ODDS = 1.0  # docs/judges.md has the accuracy on either side of it
_MIN_LEAN_LOG_ODDS = 2.0
_SURE_LOG_ODDS = 4.0
_MIN_NEUTRAL_SHARE = 0.25
_SURE_NEUTRAL_SHARE = 0.5
_MIN_CRITERIA_ODDS = 0.35
_UNSURE_CRITERIA_ODDS = 0.1
_MIN_ODDS = 0.01  # below this, the model was about to write something else
_PART_TOKENS = 300
# "Such bans are costly" criticises the ban, and would be read as criticism of the banned thing.
_ABOUT_THE_MEASURE = re.compile(
    r"(?:(?:it|this|that) (?:would|could)|doing so|(?:such )?(?:a |the )?(?:bans?|banning|abolishing|prohibiting))\b",
    re.IGNORECASE,
)


async def judge_or_unknown(judging: Awaitable[Judgment], client: ModelClient, purpose: Purpose) -> Judgment:
    """A model error becomes a notice and an unknown position."""
    try:
        return await judging
    except ModelError as error:
        client.notice(
            f"The {'scorer' if purpose == 'score' else 'judge'} failed, so some positions are unknown. {error}"
        )
        return Judgment(position="unknown", note=str(error), failed=True)


async def judge_by_json(
    model: str, motion: Motion, text: str, phrases: Phrases, client: ModelClient, purpose: Purpose
) -> Judgment:
    """Ask any chat model for structured output. The embedded model counts only if it is sure and quotes the text."""
    request = Request(
        system=join_blocks(phrases("judge"), phrases("language")),
        messages=(Message("user", join_blocks(phrases("motion", motion=motion.text), quoted("speech", text))),),
        max_tokens=400,
        sampling={"temperature": 0},
        schema=_SCHEMA,
    )
    judgment, _ = await client.ask_json(model, lambda _: request, purpose, lambda data: _parse(data, text), tries=1)
    if judgment is None:
        raise ModelError(
            f"The answer of {model} could not be read: it is not the JSON that was asked for.", model=model
        )
    if model.startswith("local:") and not (judgment.quote and (judgment.confidence or 0) >= _MIN_CONFIDENCE):
        return _unknown(_UNSURE)
    return judgment


async def judge_by_odds(
    model: str, motion: Motion, text: str, phrases: Phrases, client: ModelClient, purpose: Purpose
) -> Judgment:
    """Ask a local model up to three one-token questions, which share the text as their prefix.

    Two find a neutral text: one that is balanced, or gives criteria. Neither finds the side, since to such a model
    any critical text is "against", even one that supports a ban. So the third has it complete the claim.
    """

    async def odds_of(question: str, start: str, choices: tuple[str, ...]) -> dict[str, float]:
        speech = phrases("lean-judge-text", text=" ".join(text.split()))
        request = Request(
            system=phrases("lean-judge-shared", claim=motion.claim),
            messages=(Message("user", f"{speech}\n{phrases(question)}"),),
            prefill=start,
            choices=choices,
            max_tokens=1,
            recurs=True,
        )
        return (await client.ask(model, lambda _: request, purpose)).reply.odds

    odds = await odds_of("lean-judge-neutral", phrases("lean-judge-neutral-start"), ("for", "against", "neutral"))
    neutral = round(odds["neutral"] / sum(odds.values()), 3) if odds["neutral"] >= _MIN_ODDS else 0
    if neutral >= _SURE_NEUTRAL_SHARE:
        return Judgment(position="neutral", confidence=neutral)
    odds = await odds_of("lean-judge-kind", phrases("lean-judge-kind-start"), ("argument", "test", "conditional"))
    if (criteria := odds["test"] + odds["conditional"]) >= _MIN_CRITERIA_ODDS:
        return Judgment(position="neutral", confidence=round(min(criteria, 1), 3))
    stem, (yes, no) = contrast(opposed_claims(motion, phrases))
    odds = await odds_of("lean-judge-side", phrases("lean-judge-side-start", stem=stem), (yes, no))
    log_odds = math.log((odds[yes] + 1e-5) / (odds[no] + 1e-5)) if max(odds.values()) >= _MIN_ODDS else 0
    if neutral >= _MIN_NEUTRAL_SHARE and abs(log_odds) < _SURE_LOG_ODDS:
        return Judgment(position="neutral", confidence=neutral)
    return _side(log_odds, _SURE_LOG_ODDS if criteria >= _UNSURE_CRITERIA_ODDS else _MIN_LEAN_LOG_ODDS)


async def judge_by_completion(
    model: str, motion: Motion, text: str, phrases: Phrases, client: ModelClient, purpose: Purpose
) -> Judgment:
    """Have a small embedded model complete "It concludes that homework should", and compare "be" with "not".

    Such a model only detects praise or criticism, so a motion against something ("be abolished") is asked as its
    opposite ("be kept").
    """
    asked, sign = _positive_form(motion, phrases)
    claim, counterclaim = map(_lower_first, opposed_claims(asked, phrases))
    pairs = list(zip(claim.split(), counterclaim.split(), strict=False))
    stem = [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    if not sign or not 0 < len(stem) < len(pairs):
        return _unknown("This judge cannot read texts on a motion of this form.")
    if asked != motion and _ABOUT_THE_MEASURE.match(text):
        return _unknown("This judge cannot read a text about the ban itself.")
    yes, no = pairs[len(stem)]

    async def log_odds(part: str) -> float:
        request = Request(
            system=phrases("small-judge-shared"),
            messages=(Message("user", phrases("small-judge", text=part, claim=claim, counterclaim=counterclaim)),),
            prefill=phrases("small-judge-start", stem=" ".join(stem)),
            choices=(yes, no),
            max_tokens=1,
        )
        odds = (await client.ask(model, lambda _: request, purpose)).reply.odds
        return math.log((odds.get(yes, 0) + 1e-5) / (odds.get(no, 0) + 1e-5))

    scores = [await log_odds(part) for part in _split(text, phrases.language)]
    # The score of an empty text is the model's own opinion of the motion. About half of it shows in a real score.
    margin = sign * (sum(scores) / len(scores) - await log_odds("N/A") / 2)
    return _side(margin, _MIN_LOG_ODDS)


class Classifiers:
    """The `nli:` judges of one process. Each is loaded once, and judges one text at a time."""

    def __init__(self, cache: ResponseCache, threads: int | None) -> None:
        self._cache = cache
        self._threads = threads
        self._loaded: dict[str, tuple[Classifier, anyio.CapacityLimiter]] = {}

    async def check(self, model: str) -> None:
        await anyio.to_thread.run_sync(self._get(model)[0].load, abandon_on_cancel=True)

    async def judge(self, model: str, motion: Motion, text: str, language: str) -> Judgment:
        classifier, limiter = self._get(model)
        question = (motion.claim, text, language)
        key = hashlib.sha256(json.dumps([model, classifier.version, *question]).encode()).hexdigest()
        if known := self._cache.get(key):
            return Judgment.model_validate_json(known)
        judgment = await anyio.to_thread.run_sync(classifier.read, *question, abandon_on_cancel=True, limiter=limiter)
        self._cache.put(key, judgment.model_dump_json())
        return judgment

    def _get(self, model: str) -> tuple[Classifier, anyio.CapacityLimiter]:
        if model not in self._loaded:
            self._loaded[model] = (
                Classifier(model.removeprefix("nli:"), threads=self._threads),
                anyio.CapacityLimiter(1),
            )
        return self._loaded[model]


def _side(log_odds: float, threshold: float) -> Judgment:
    if abs(log_odds) < threshold:
        return _unknown(_UNSURE)
    confidence = round(1 / (1 + math.exp(-abs(log_odds))), 3)
    return Judgment(position="for" if log_odds > 0 else "against", confidence=confidence)


def _unknown(note: str) -> Judgment:
    return Judgment(position="unknown", note=note)


def _parse(data: dict[str, Any], text: str) -> Judgment | None:
    position, confidence, quote, concrete = (data.get(key) for key in ("position", "confidence", "quote", "concrete"))
    label: Any = position.strip().lower() if isinstance(position, str) else None
    if label not in get_args(Position):
        return None
    return Judgment(
        position=label,
        confidence=confidence if isinstance(confidence, int | float) and 0 <= confidence <= 1 else None,
        quote=find_quote(quote, text) if isinstance(quote, str) else None,
        concrete=concrete if isinstance(concrete, bool) else None,
    )


def _positive_form(motion: Motion, phrases: Phrases) -> tuple[Motion, int]:
    """The motion to ask about, and 1 if agreeing with it supports `motion`, -1 if that opposes it, or 0 if neither."""
    for claim, sign in ((motion.claim, -1), (motion.counterclaim, 1)):
        if (mirror := mirror_claim(claim, phrases)) is not None:
            return (parse_motion(mirror, phrases), sign) if mirror else (motion, 0)
    return motion, 1


def _lower_first(claim: str) -> str:
    return claim[:1].lower() + claim[1:] if claim[1:2].islower() else claim


def _split(text: str, language: str) -> list[str]:
    parts = [""]
    for sentence in sentences.split(text, language):
        if parts[-1] and estimate_tokens(parts[-1] + sentence) > _PART_TOKENS:
            parts.append("")
        parts[-1] += sentence
    return [part.strip() for part in parts]
