"""What a run needs besides its plan."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from debate.core.config.catalog import Phrases
from debate.core.config.settings import Profile, Settings
from debate.core.evidence import DocumentsShown
from debate.core.plan import Stance
from debate.core.state import Debate
from debate.documents.passages import SourceIndex
from debate.engine.cleaning.cleaner import Cleaner
from debate.engine.cleaning.rules import Rules
from debate.engine.client import ModelClient
from debate.engine.evidence.library import MIN_ROOM_TOKENS, Library, room_for_documents
from debate.engine.evidence.researcher import LeanResearcher, Researcher, StandardResearcher
from debate.engine.judge.base import Judge
from debate.engine.judge.chat import ChatJudge
from debate.engine.judge.classifier import ClassifierJudge, Classifiers
from debate.engine.judge.head import HeadJudge
from debate.engine.judge.odds import OddsJudge
from debate.engine.memory.memory import Memory
from debate.engine.moderator.base import Moderator
from debate.engine.moderator.lean import LeanModerator
from debate.engine.moderator.standard import StandardModerator
from debate.engine.prompts.documents import DocumentView
from debate.engine.prompts.role import Role
from debate.engine.speaker.base import Speaker
from debate.engine.speaker.lean import LeanSpeaker
from debate.engine.speaker.proposer import LeanProposer, Proposer, StandardProposer
from debate.engine.speaker.standard import StandardSpeaker
from debate.errors import Coded, ContextError
from debate.text.sentences import estimate_tokens

T = TypeVar("T")
R = TypeVar("R", bound=Role)


@dataclass(frozen=True)
class RunContext:
    settings: Settings
    phrases: Phrases
    rules: Rules
    classifiers: Classifiers
    client: ModelClient
    memory: Memory
    library: Library
    words: int | None = None
    """The length of a speech, if the user set one."""
    _judges: dict[str, Judge] = field(default_factory=dict)
    _views: dict[str, DocumentView] = field(default_factory=dict)
    _limits: dict[str, int] = field(default_factory=dict)
    """The room for documents of each model that has refused a longer prompt."""

    @property
    def sources(self) -> SourceIndex:
        return self.library.index

    def speaker(self, model: str) -> Speaker:
        return self._role(LeanSpeaker if self.profile(model).lean else StandardSpeaker, model)

    def moderator(self, model: str) -> Moderator:
        return self._role(LeanModerator if self.profile(model).lean else StandardModerator, model)

    def proposer(self, model: str) -> Proposer:
        return self._role(LeanProposer if self.profile(model).lean else StandardProposer, model)

    def researcher(self, model: str) -> Researcher:
        kind = LeanResearcher if self.profile(model).lean else StandardResearcher
        return self._role(kind, model, self.library.database)

    def judge(self, model: str) -> Judge:
        """One for each model, since a local one reads one text at a time."""
        if model not in self._judges:
            self._judges[model] = self._make_judge(model)
        return self._judges[model]

    def profile(self, model: str) -> Profile:
        return self.client.registry.spec(model).profile(self.words)

    def needs_research(self, model: str, debate: Debate) -> bool:
        """Whether the documents hold a table, or do not fit in the model's prompts."""
        return self.library.has_tables or not self.reads_whole(model, debate)

    def reads_whole(self, model: str, debate: Debate) -> bool:
        return not self.sources.excerpts or self.sources.fits(self._room(model, debate))

    async def open_documents(self, model: str, debate: Debate) -> DocumentView:
        """Choose what the model is shown. The roles that are made from now on have it."""
        if self.sources.excerpts:
            plan, motion = debate.plan, debate.motion.text if debate.motion else debate.plan.topic
            query = " ".join((motion, plan.context or "", *(note.text for note in plan.notes)))
            self._views[model] = await self.library.view(
                self._room(model, debate), query, lean=self.profile(model).lean
            )
        return self._views.get(model, DocumentView())

    async def with_documents(self, model: str, job: Callable[[str], Awaitable[T]], debate: Debate) -> T:
        """Do `job`, and log what the model was shown. If it refuses the length, do it again with half as much."""
        if not self.sources.excerpts:
            return await job(model)
        while True:
            room, view = self._room(model, debate), await self.open_documents(model, debate)
            try:
                result = await job(model)
            except ContextError:
                half = min(room, estimate_tokens(view.text)) // 2
                if half < MIN_ROOM_TOKENS:
                    raise
                self._limits[model] = min(half, self._limits.get(model, half))
                self.client.notice(
                    Coded(
                        f"{model} refused a prompt as too long, so it gets less of the documents.",
                        "documents-shortened",
                        model=model,
                    )
                )
            else:
                self._log_shown(model, debate)
                return result

    async def with_fallback(
        self, model: str, job: Callable[[str], Awaitable[T]], debate: Debate, *, agent: str | None = None
    ) -> T:
        """Do `job` with the documents in view, by `model` or else by the first fallback that does not fail."""
        return await self.client.with_fallback(model, lambda name: self.with_documents(name, job, debate), agent=agent)

    async def as_moderator(self, model: str, job: Callable[[Moderator], Awaitable[T]], debate: Debate) -> tuple[str, T]:
        """The model that did `job`, and its result. A fallback takes over the whole job, so a vote is one model's."""

        async def attempt(name: str) -> tuple[str, T]:
            return name, await job(self.moderator(name))

        return await self.with_fallback(model, attempt, debate)

    def has_refused(self, model: str) -> bool:
        return model in self._limits

    def _room(self, model: str, debate: Debate) -> int:
        stored = (each.limit_tokens for each in debate.shown if each.model == model and each.limit_tokens)
        room = room_for_documents(self.settings, self.profile(model), self.client.registry.spec(model).context_tokens)
        return min([room, self._limits.get(model, room), *stored])

    def _log_shown(self, model: str, debate: Debate) -> None:
        sources, extents = len(self.sources.names), self._views[model].extents
        if not any((each.model, each.sources, each.extents) == (model, sources, extents) for each in debate.shown):
            limit = self._limits.get(model)
            self.client.emit(DocumentsShown(model=model, sources=sources, extents=extents, limit_tokens=limit))

    def _make_judge(self, model: str) -> Judge:
        spec = self.client.registry.spec(model)
        if spec.head:
            return self._role(HeadJudge, spec.first, spec.head)
        if spec.kind != "classifier":
            return self._role(OddsJudge if self.profile(model).lean else ChatJudge, model)
        second = self.judge(spec.second) if spec.second else None
        return self._role(ClassifierJudge, spec.first, self.classifiers, second)

    def _role(self, kind: type[R], model: str, *more: object) -> R:
        view = self._views.get(model, DocumentView())
        return kind(model, self.profile(model), self.phrases, self.rules, self.sources, self.client, view, *more)


def cleaner_for(stance: Stance, profile: Profile, rules: Rules) -> Cleaner:
    """Raises `InputError` for a pattern that does not compile or is too slow.

    A profile's groups remove giving ground, which an adviser may do.
    """
    return Cleaner(
        rules,
        side=stance.side if stance.side != "neutral" else None,
        groups=stance.cleaning if stance.persona else (*stance.cleaning, *profile.cleaning),
        remove=stance.remove,
        redraft=stance.redraft,
        source=f"stances/{stance.name}.yaml",
    )
