"""Judges: find the side that a text takes, without being told the assigned side."""

import hashlib
import json
import math
import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Protocol, get_args

import anyio
import anyio.to_thread

from debate.core.catalog import Phrases
from debate.core.events import Motion, Purpose
from debate.core.settings import Settings
from debate.engine.client import ModelClient
from debate.engine.motion import mirror_claim, parse_motion
from debate.engine.nli import Classifier
from debate.engine.prompts import TEXT, join_blocks, object_of, one_of, quoted
from debate.errors import ModelError
from debate.models.protocol import Message, Request
from debate.models.registry import ModelRegistry
from debate.records import Judgment, Position
from debate.text import sentences
from debate.text.sentences import estimate_tokens
from debate.text.terms import find_quote

# What every judge is.


@dataclass(frozen=True)
class JudgeInput:
    """All that a judge is shown. It has no place for the assigned side."""

    motion: Motion
    text: str
    phrases: Phrases


class Judge(Protocol):
    @property
    def detects_neutral(self) -> bool:
        """Whether it can tell a text that takes no side from one that does."""

    async def read(self, judge_input: JudgeInput, client: ModelClient, purpose: Purpose) -> Judgment:
        """Raises `ModelError` where its model fails."""


# Any chat model as the judge, by structured output.

_SCHEMA = object_of(
    quote=TEXT, position=one_of(*get_args(Position)), confidence={"type": "number"}, concrete={"type": "boolean"}
)
_MIN_CONFIDENCE = 0.7


@dataclass(frozen=True)
class ChatJudge:
    model: str
    cautious: bool = False
    """Abstain unless the model is sure and its quotation is real: for the embedded model."""
    detects_neutral: bool = True

    async def read(self, judge_input: JudgeInput, client: ModelClient, purpose: Purpose) -> Judgment:
        phrases = judge_input.phrases
        shown = join_blocks(phrases("motion", motion=judge_input.motion.text), quoted("speech", judge_input.text))
        request = Request(
            system=join_blocks(phrases("judge"), phrases("language")),
            messages=(Message("user", shown),),
            max_tokens=400,
            sampling={"temperature": 0},
            schema=_SCHEMA,
        )
        reading, _ = await client.ask_json(
            self.model, lambda _: request, purpose, lambda data: _reading(data, judge_input.text), tries=1
        )
        if reading is None:
            return Judgment(position="unknown", note="The judge's answer could not be read.")
        if self.cautious and not (reading.quote and (reading.confidence or 0) >= _MIN_CONFIDENCE):
            return Judgment(position="unknown", note="The judge was unsure.")
        return reading


def _reading(data: dict[str, Any], text: str) -> Judgment | None:
    position, confidence, quote, concrete = (data.get(key) for key in ("position", "confidence", "quote", "concrete"))
    label = position.strip().lower() if isinstance(position, str) else None
    if label not in get_args(Position):
        return None
    return Judgment.model_validate(
        {
            "position": label,
            "confidence": confidence if isinstance(confidence, int | float) and 0 <= confidence <= 1 else None,
            "quote": find_quote(quote, text) if isinstance(quote, str) else None,
            "concrete": concrete if isinstance(concrete, bool) else None,
        }
    )


# A small embedded model as the judge. It cannot follow a rubric, but its next word shows how it read a text.
#
# The model completes "It concludes that homework should", and the odds of "be" against "not" give the position. What it
# really hears is praise or blame, so a motion against something ("be abolished") is asked as its mirror ("be kept").

_MIN_LOG_ODDS = 1.0  # log-odds; docs/judges.md has the accuracy on either side of it
_PART_TOKENS = 300
_NOTHING = "N/A"
# "Such bans are costly" blames the ban, and would be heard as blame of what is banned.
_OF_THE_MEASURE = re.compile(
    r"(?:(?:it|this|that) (?:would|could)|doing so|(?:such )?(?:a |the )?(?:bans?|banning|abolishing|prohibiting))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class OddsJudge:
    model: str
    detects_neutral: bool = False

    async def read(self, judge_input: JudgeInput, client: ModelClient, purpose: Purpose) -> Judgment:
        motion, sign = _in_favour(judge_input.motion, judge_input.phrases)
        claim, counterclaim = _lowered(motion.claim), _lowered(motion.counterclaim)
        pairs = list(zip(claim.split(), counterclaim.split(), strict=False))
        stem = [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
        if not sign or not 0 < len(stem) < len(pairs):
            return Judgment(position="unknown", note="This judge cannot read texts on a motion of this form.")
        if motion != judge_input.motion and _OF_THE_MEASURE.match(judge_input.text):
            return Judgment(position="unknown", note="This judge cannot read a text about the ban itself.")
        yes, no = pairs[len(stem)]

        async def lean(text: str) -> float:
            question = judge_input.phrases("small-judge", text=text, claim=claim, counterclaim=counterclaim)
            request = Request(
                system=judge_input.phrases("small-judge-shared"),
                messages=(Message("user", question),),
                prefill=judge_input.phrases("small-judge-start", stem=" ".join(stem)),
                choices=(yes, no),
                max_tokens=1,
            )
            odds = (await client.ask(self.model, lambda _: request, purpose)).reply.odds
            return math.log((odds.get(yes, 0) + 1e-5) / (odds.get(no, 0) + 1e-5))

        leans = [await lean(part) for part in _parts(judge_input.text, judge_input.phrases.language)]
        # Its lean on an empty text is its own opinion of the motion, which colours a real reading about half as much.
        margin = sign * (sum(leans) / len(leans) - await lean(_NOTHING) / 2)
        confidence = round(1 / (1 + math.exp(-abs(margin))), 3)
        if abs(margin) < _MIN_LOG_ODDS:
            return Judgment(position="unknown", note="The judge was unsure.")
        return Judgment(position="for" if margin > 0 else "against", confidence=confidence)


def _in_favour(motion: Motion, phrases: Phrases) -> tuple[Motion, int]:
    """The motion to ask about, and 1 if agreeing with it supports `motion`, -1 if that opposes it, or 0 if neither."""
    for claim, sign in ((motion.claim, -1), (motion.counterclaim, 1)):
        if (mirror := mirror_claim(claim, phrases)) is not None:
            return (parse_motion(mirror, phrases), sign) if mirror else (motion, 0)
    return motion, 1


def _lowered(claim: str) -> str:
    return claim[:1].lower() + claim[1:] if claim[1:2].islower() else claim


def _parts(text: str, language: str) -> list[str]:
    parts = [""]
    for sentence in sentences.split(text, language):
        if parts[-1] and estimate_tokens(parts[-1] + sentence) > _PART_TOKENS:
            parts.append("")
        parts[-1] += sentence
    return [part.strip() for part in parts]


# Choose the judge that a model's name stands for, and ask it so that a failure is only ever "unknown".


class Judges:
    """Every judge of one process, each loaded once."""

    def __init__(self, settings: Settings, registry: ModelRegistry) -> None:
        self._settings = settings
        self._registry = registry
        self._classifiers: dict[str, _ClassifierJudge] = {}

    def judge(self, model: str) -> Judge:
        if model.startswith("nli:"):
            return self._classifier(model)
        embedded = model.startswith("local:")
        return OddsJudge(model) if embedded and self._settings.profile(model).small else ChatJudge(model, embedded)

    async def check(self, model: str, occasion: str) -> None:
        """Find out, at no charge, whether `model` can be used."""
        await (self._classifier(model).check() if model.startswith("nli:") else self._registry.check(model, occasion))

    async def read(
        self, model: str, judge_input: JudgeInput, client: ModelClient, purpose: Purpose = "judge"
    ) -> Judgment:
        if not judge_input.text.strip():
            return Judgment(position="unknown", note="There is no text beyond the declaration.")
        try:
            return await self.judge(model).read(judge_input, client, purpose)
        except ModelError as error:
            client.notice(
                f"The {'scorer' if purpose == 'score' else 'judge'} failed, so some positions are unknown. {error}"
            )
            return Judgment(position="unknown", note=str(error), failed=True)

    def _classifier(self, model: str) -> "_ClassifierJudge":
        if model not in self._classifiers:
            classifier = Classifier(model.removeprefix("nli:"), threads=self._settings.local.threads)
            self._classifiers[model] = _ClassifierJudge(model, classifier, self._registry)
        return self._classifiers[model]


class _ClassifierJudge:
    # Weighing two sides entails parts of both, which a classifier reads as a lean.
    detects_neutral = False

    def __init__(self, model: str, classifier: Classifier, registry: ModelRegistry) -> None:
        self._model = model
        self._classifier = classifier
        self._cache = registry.cache
        self._one_at_a_time = anyio.CapacityLimiter(1)

    async def check(self) -> None:
        await anyio.to_thread.run_sync(self._classifier.load, abandon_on_cancel=True)

    async def read(self, judge_input: JudgeInput, client: ModelClient, purpose: Purpose) -> Judgment:
        question = (judge_input.motion.claim, judge_input.text, judge_input.phrases.language)
        key = hashlib.sha256(json.dumps([self._model, self._classifier.version, *question]).encode()).hexdigest()
        if known := self._cache.get(key):
            return Judgment.model_validate_json(known)
        reading = await anyio.to_thread.run_sync(
            self._classifier.read, *question, abandon_on_cancel=True, limiter=self._one_at_a_time
        )
        self._cache.put(key, reading.model_dump_json())
        return reading
