"""What a run needs besides its plan."""

from dataclasses import dataclass, field

from debate.core.catalog import Phrases
from debate.core.events import Motion, Purpose
from debate.core.plan import Stance
from debate.core.settings import Profile, Settings
from debate.documents.passages import SourceIndex
from debate.engine.cleaning.cleaner import Cleaner
from debate.engine.cleaning.rules import Rules
from debate.engine.client import ModelClient
from debate.engine.judge.chat import Classifiers, judge_or_unknown
from debate.engine.judge.nli import SURE_CONFIDENCE, split_judge
from debate.engine.memory.memory import Memory
from debate.engine.small import SmallStrategy
from debate.engine.speaker.lean import LeanStrategy
from debate.engine.speaker.standard import Strategy
from debate.records import Judgment


@dataclass(frozen=True)
class RunContext:
    settings: Settings
    phrases: Phrases
    rules: Rules
    sources: SourceIndex
    classifiers: Classifiers
    client: ModelClient
    memory: Memory
    words: int | None = None
    """The length of a speech, if the user set one."""
    _strategies: dict[str, Strategy] = field(default_factory=dict)

    def strategy(self, model: str) -> Strategy:
        if model not in self._strategies:
            kind = strategy_class(self.profile(model))
            self._strategies[model] = kind(model, self.profile, self.phrases, self.rules, self.sources, self.client)
        return self._strategies[model]

    def profile(self, model: str) -> Profile:
        """The model's profile, adjusted to `words` and to what its server turned out to allow."""
        server = self.client.registry.server(model)
        profile = self.settings.profile(model, is_local_server=bool(server and server.is_known)).with_words(self.words)
        if server and server.context_tokens:  # the rest is for instructions, documents and the reply
            return profile.model_copy(
                update={"reads_tokens": min(profile.reads_tokens, server.context_tokens * 2 // 5)}
            )
        return profile

    async def judge(self, model: str, motion: Motion, text: str, purpose: Purpose = "judge") -> Judgment:
        """The side that `text` takes, by a chat model or a classifier. If that fails, the position is unknown."""
        if not text.strip():
            return Judgment(position="unknown", note="There is no text beyond the declaration.")
        if model.startswith("nli:"):
            judging = self._classify(model, motion, text, purpose)
        else:
            judging = self.strategy(model).judge(motion, text, purpose)
        return await judge_or_unknown(judging, self.client, purpose)

    def detects_neutral(self, judge: str) -> bool:
        # A balanced text entails parts of both sides, which a classifier reads as leaning to one.
        return not judge.startswith("nli:") and self.strategy(judge).detects_neutral

    async def _classify(self, model: str, motion: Motion, text: str, purpose: Purpose) -> Judgment:
        classifier, second = split_judge(model)
        judgment = await self.classifiers.judge(classifier, motion, text, self.phrases.language)
        if second is None or (judgment.confidence or 0) >= SURE_CONFIDENCE:
            return judgment
        other = await self.strategy(second).judge(motion, text, purpose)
        return judgment if other.position == "unknown" else other


def strategy_class(profile: Profile) -> type[Strategy]:
    return SmallStrategy if profile.small else LeanStrategy if profile.lean else Strategy


def cleaner_for(stance: Stance, profile: Profile, rules: Rules) -> Cleaner:
    """Raises `InputError` for a pattern that does not compile or is too slow."""
    return Cleaner(
        rules,
        side=stance.side if stance.side != "neutral" else None,
        groups=(*stance.cleaning, *profile.cleaning),
        remove=stance.remove,
        redraft=stance.redraft,
        source=f"stances/{stance.name}.yaml",
    )
