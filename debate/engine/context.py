"""What a run needs besides its plan."""

from dataclasses import dataclass, field
from typing import TypeVar

from debate.core.catalog import Phrases
from debate.core.plan import Stance
from debate.core.settings import Profile, Settings
from debate.documents.passages import SourceIndex
from debate.engine.cleaning.cleaner import Cleaner
from debate.engine.cleaning.rules import Rules
from debate.engine.client import ModelClient
from debate.engine.judge.base import Judge
from debate.engine.judge.chat import ChatJudge
from debate.engine.judge.classifier import ClassifierJudge, Classifiers
from debate.engine.judge.odds import OddsJudge
from debate.engine.memory.memory import Memory
from debate.engine.memory.search import Search
from debate.engine.moderator.base import Moderator
from debate.engine.moderator.lean import LeanModerator
from debate.engine.moderator.standard import StandardModerator
from debate.engine.prompts.role import Role
from debate.engine.speaker.base import Speaker
from debate.engine.speaker.lean import LeanSpeaker
from debate.engine.speaker.standard import StandardSpeaker

R = TypeVar("R", bound=Role)


@dataclass(frozen=True)
class RunContext:
    settings: Settings
    phrases: Phrases
    rules: Rules
    sources: SourceIndex
    classifiers: Classifiers
    client: ModelClient
    memory: Memory
    search: Search
    words: int | None = None
    """The length of a speech, if the user set one."""
    _judges: dict[str, Judge] = field(default_factory=dict)

    def speaker(self, model: str) -> Speaker:
        return self._role(LeanSpeaker if self.profile(model).lean else StandardSpeaker, model)

    def moderator(self, model: str) -> Moderator:
        return self._role(LeanModerator if self.profile(model).lean else StandardModerator, model)

    def judge(self, model: str) -> Judge:
        """One for each model, since a local one reads one text at a time."""
        if model not in self._judges:
            self._judges[model] = self._make_judge(model)
        return self._judges[model]

    def profile(self, model: str) -> Profile:
        return self.client.registry.spec(model).profile(self.words)

    def _make_judge(self, model: str) -> Judge:
        spec = self.client.registry.spec(model)
        if spec.kind != "classifier":
            return self._role(OddsJudge if self.profile(model).lean else ChatJudge, model)
        second = self.judge(spec.second) if spec.second else None
        return self._role(ClassifierJudge, spec.first, self.classifiers, second)

    def _role(self, kind: type[R], model: str, *more: object) -> R:
        return kind(model, self.profile(model), self.phrases, self.rules, self.sources, self.client, *more)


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
