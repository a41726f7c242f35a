"""The judge that runs an NLI classifier, and may pass the texts of which that is unsure to a second judge."""

import hashlib
import json
from dataclasses import dataclass

import anyio
import anyio.to_thread

from debate.core.events import Motion, Purpose
from debate.core.model_name import ModelName
from debate.engine.judge.base import Judge
from debate.engine.judge.nli import SURE_CONFIDENCE, Classifier
from debate.models.cache import ResponseCache
from debate.records import Judgment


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
                Classifier(ModelName(model).id, threads=self._threads),
                anyio.CapacityLimiter(1),
            )
        return self._loaded[model]


@dataclass(frozen=True)
class ClassifierJudge(Judge):
    classifiers: Classifiers
    second: Judge | None

    detects_neutral = False  # a balanced text entails parts of both sides, which it reads as leaning to one

    async def find_position(self, motion: Motion, text: str, purpose: Purpose) -> Judgment:
        judgment = await self.classifiers.judge(self.model, motion, text, self.phrases.language)
        if self.second is None or (judgment.confidence or 0) >= SURE_CONFIDENCE:
            return judgment
        other = await self.second.find_position(motion, text, purpose)
        return judgment if other.position == "unknown" else other
