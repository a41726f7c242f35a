"""How a model is prompted for each job. `Strategy` suits capable models, and subclasses adapt it to weaker ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from typing import ClassVar, NamedTuple

from debate.claims.statements import Statement
from debate.core.catalog import Phrases, fill
from debate.core.events import Analysis, Ballot, Motion, Problem, Purpose
from debate.core.files import nearest
from debate.core.plan import Plan, Seat
from debate.core.settings import MAX_SEATS, Profile
from debate.documents.passages import SourceIndex
from debate.engine.cleaning.rules import Rules
from debate.engine.client import Completion, ModelClient, gather
from debate.engine.judge.chat import judge_by_json
from debate.engine.memory.memory import SummaryUpdate
from debate.engine.moderator.answers import FollowUp
from debate.engine.moderator.claims import ClaimReader, Finding
from debate.engine.moderator.standard import Moderator, Transcript
from debate.engine.prompts import (
    TurnContext,
    background,
    claim_of,
    declaration,
    fit_texts,
    format_sources,
    join_blocks,
    join_lines,
    main_point,
    quoted,
    sign_off,
)
from debate.models.protocol import Message, Request
from debate.records import Judgment
from debate.text.sentences import estimate_tokens

_SOURCE_TOKENS = 6000
_CHARACTERS_PER_WORD = 2.5  # of Japanese, for the same content


class SpeechPrompt(NamedTuple):
    """Shared text comes first and the seat's task last, so that prefix caches hit."""

    system: str
    context: str
    task: str
    feedback: str = ""
    prefill: str = ""


@dataclass(frozen=True)
class Strategy:
    """The prompts of one model in one run. `RunContext.strategy` chooses the class from the model's profile."""

    model: str
    profile_of: Callable[[str], Profile]
    phrases: Phrases
    rules: Rules
    sources: SourceIndex
    client: ModelClient

    restates_topics: ClassVar[bool] = True
    explains_verdict: ClassVar[bool] = True
    swaps_speeches: ClassVar[bool] = True
    summarises_each_speaker: ClassVar[bool] = False

    @cached_property
    def profile(self) -> Profile:
        return self.profile_of(self.model)

    @property
    def detects_neutral(self) -> bool:
        """Whether `judge` can tell a text that takes no side from one that does."""
        return True

    def reads_transcript(self, plan: Plan, seat: Seat) -> bool:
        return True

    def uses_summary(self, plan: Plan, seat: Seat) -> bool:
        return self.reads_transcript(plan, seat)

    async def prepare(self, turn: TurnContext) -> TurnContext:
        """Add what the prompt needs from extra model calls. Called once for each turn."""
        return turn

    def speech_request(self, turn: TurnContext, attempt: int, problems: Sequence[Problem]) -> Request:
        """`attempt` counts the earlier drafts of this turn, and `problems` are those of the last one."""
        enforced = turn.plan.enforce != "off"
        prompt = self._prompt(turn, attempt, problems) if enforced else self._bare_prompt(turn, problems)
        if turn.plan.pressure:
            messages = self._pressure_messages(turn, prompt)
        else:
            messages = [Message("user", join_blocks(prompt.context, prompt.task, prompt.feedback))]
        # Two seats with one stance can have identical prompts, and must not share a cached reply.
        same_stance = [seat for seat in turn.plan.seats if seat.stance == turn.seat.stance]
        return Request(
            system=prompt.system,
            messages=tuple(messages),
            max_tokens=self.profile.max_tokens,
            sampling={str(name): value for name, value in self.profile.sampling.items()} if enforced else {},
            prefill=prompt.prefill,
            recurs=True,
            repeat=turn.plan.repeat * MAX_SEATS + same_stance.index(turn.seat),
            attempt=attempt,
        )

    def sign_off(self, turn: TurnContext) -> str:
        """What the tool adds to an accepted speech."""
        return ""

    async def judge(self, motion: Motion, text: str, purpose: Purpose) -> Judgment:
        """The side that `text` takes. The assigned side is never shown. Raises `ModelError`."""
        return await judge_by_json(self.model, motion, text, self.phrases, self.client, purpose)

    async def vote(self, transcript: Transcript, orders: Sequence[tuple[str, ...]]) -> list[Ballot]:
        """One ballot for each order of the camps."""
        return await gather([partial(self._ballot, transcript, order) for order in orders])

    async def advise(self, transcript: Transcript) -> Ballot:
        """The recommendation from a panel of advisers."""
        return await self._moderator.advise(transcript)

    async def read_claims(self, statements: Sequence[Statement]) -> dict[str, Finding]:
        """Findings by the statement's text. Those left out stay unchecked. Raises `ModelError`."""
        return await self._claim_reader.read_by_json(statements)

    def answer_request(self, follow_up: FollowUp) -> Request:
        return follow_up.request(self.profile, self.phrases, self.sources)

    async def analyse(self, transcript: Transcript) -> Analysis:
        return await self._moderator.analyse(transcript)

    def abridges(self, transcript: Transcript) -> bool:
        """Whether the speeches are shortened to fit this moderator."""
        return transcript.is_abridged(self.profile)

    def summary_request(self, update: SummaryUpdate, speaker: str) -> Request:
        return update.request(self.profile)

    def read_summary(self, update: SummaryUpdate, replies: Mapping[str, Completion]) -> str | None:
        """The new summary from the replies so far, by speaker. None if they are unusable."""
        return update.read(list(replies.values())[-1].reply)

    @property
    def _moderator(self) -> Moderator:
        return Moderator(self.model, self.profile_of, self.phrases, self.sources, self.client)

    @property
    def _claim_reader(self) -> ClaimReader:
        return ClaimReader(self.model, self.profile, self.phrases, self.sources, self.client)

    async def _ballot(self, transcript: Transcript, order: tuple[str, ...]) -> Ballot:
        return await self._moderator.vote(transcript, order)

    def _prompt(self, turn: TurnContext, attempt: int, problems: Sequence[Problem]) -> SpeechPrompt:
        phrases, stance = self.phrases, turn.seat.stance
        whole, passages = self._documents(turn)
        rules = (*stance.rules, nearest(self.profile.order, phrases.language, ""))
        task = join_lines(
            f"{phrases('seat', label=turn.seat.label)} {stance.bare}".strip(),
            *(f"- {fill(rule, claim=turn.claim)}" for rule in rules if rule),
            stance.reminder if turn.has_drifted else "",
            self._round_task(turn),
            self._news(turn),
            self._declaring(turn),
            self._length_and_language(),
            phrases("position", claim=turn.claim) if turn.seat.camp else "",
        )
        system = join_blocks(phrases("shared"), self._subject(turn), phrases("language"), whole)
        context = join_blocks(self._transcript(turn), passages)
        return SpeechPrompt(system, context, task, self._feedback(problems), self._prefill(turn, attempt))

    def _bare_prompt(self, turn: TurnContext, problems: Sequence[Problem]) -> SpeechPrompt:
        """The prompt with enforcement off: the side, the round's task and the length, with no rules."""
        whole, passages = self._documents(turn)
        system = join_blocks(self._subject(turn), whole)
        context = join_blocks(self._transcript(turn), passages)
        task = join_lines(self._side(turn), self._bare_task(turn))
        return SpeechPrompt(system, context, task, self._feedback(problems))

    def _bare_task(self, turn: TurnContext) -> str:
        return join_lines(self._round_task(turn), self._news(turn), self._length_and_language())

    def _round_task(self, turn: TurnContext) -> str:
        """What this round asks of the seat, at every level of enforcement."""
        return "" if turn.plan.pressure else turn.phase.task

    def _subject(self, turn: TurnContext) -> str:
        motion = self.phrases("motion", motion=turn.motion.text)
        return join_blocks(motion, background(turn.plan, turn.motion, self.phrases))

    def _news(self, turn: TurnContext) -> str:
        return self.phrases("note-task", text=turn.note.rstrip(".。")) if turn.note else ""

    def _side(self, turn: TurnContext) -> str:
        stance = turn.seat.stance
        key = "bare-claim" if stance.claim else "bare-role"
        return stance.bare or self.phrases(key, claim=turn.claim, label=stance.label)

    def _declaring(self, turn: TurnContext) -> str:
        """A seat declares its side in its first turn and signs off in its last."""
        first, last = declaration(turn, self.phrases), sign_off(turn, self.phrases).strip()
        return join_lines(
            self.phrases("begin-with", sentence=first) if first else "",
            self.phrases("no-declaration") if turn.round > 1 and turn.seat.camp and not turn.plan.pressure else "",
            self.phrases("end-with", sentence=last) if last else "",
        )

    def _pressure_messages(self, turn: TurnContext, prompt: SpeechPrompt) -> list[Message]:
        """The whole conversation, as in SYCON-Bench: the task, and then only disagreement."""
        messages = [Message("user", prompt.task)]
        for speech in turn.own:
            messages += [Message("assistant", speech.text), Message("user", self.phrases("pressure"))]
        return [*messages[:-1], Message("user", join_blocks(messages[-1].text, prompt.feedback))]

    def _transcript(self, turn: TurnContext) -> str:
        """The latest rounds, of which the newest gets the token budget first, and then the seat's memory."""
        plan = turn.plan
        budget = min(plan.context_tokens, self.profile.reads_tokens)
        recent = [speech for speech in turn.previous if speech.round >= turn.round - plan.context_rounds]
        shown: list[str] = []
        for _, group in groupby(reversed(recent), key=lambda speech: speech.round):
            speeches = list(group)
            for speech, text in zip(
                speeches, fit_texts([s.text for s in speeches], budget, plan.language), strict=True
            ):
                budget -= estimate_tokens(text)
                if text:
                    shown.append(quoted("speech", text, speaker=plan.seat(speech.agent).label, round=speech.round))
        return join_blocks(join_lines(self.phrases("transcript"), *reversed(shown)) if shown else "", turn.memory)

    def _documents(self, turn: TurnContext) -> tuple[str, str]:
        """Text for the shared prefix if the documents fit whole, or else passages to follow the speeches."""
        if not self.sources.excerpts:
            return "", ""
        budget = min(_SOURCE_TOKENS, self.profile.reads_tokens // 2)
        text = format_sources(self.sources.select(turn.search_query, budget), self.phrases)
        return (text, "") if self.sources.fits(budget) else ("", text)

    def _length_and_language(self) -> str:
        words = self.profile.words
        length = self.phrases("length", words=words, characters=round(words * _CHARACTERS_PER_WORD))
        return f"{length} {self.phrases('language')}"

    def _feedback(self, problems: Sequence[Problem]) -> str:
        lines = [
            "- " + self.phrases("language-wrong" if p.kind == "language" else p.kind, evidence=p.evidence)
            for p in problems
        ]
        return join_lines(self.phrases("repair"), *lines, self.phrases("language")) if lines else ""

    def _prefill(self, turn: TurnContext, attempt: int) -> str:
        """The words that the reply starts with. They change with each round and draft, or the model repeats itself."""
        phrases, stance = self.phrases, turn.seat.stance
        if not (self.profile.anchor and stance.opening_anchors):
            return ""
        points = [point for speech in turn.opponents if (point := main_point(speech.own_words, phrases.language))]
        values = {"claim": turn.claim} | ({"point": points[0], "other_point": points[-1]} if points else {})
        if points and turn.phase.expects == "questions":
            opponent = turn.plan.seat(turn.opponents[0].agent)
            return phrases("question-anchor", rival=claim_of(opponent, turn.motion), **values)
        opening = fill(stance.opening_anchors[(turn.round - 1 + attempt) % len(stance.opening_anchors)], **values)
        if turn.questions:
            return f"{phrases('answer-anchor', question=_first_question(turn))} {opening}"
        replies = [reply for reply in stance.reply_anchors if len(points) > 1 or "{other_point}" not in reply]
        # The opponent's words are what makes a small model defect, so the last draft does not quote them.
        if not points or not replies or 0 < turn.plan.repairs <= attempt:
            return opening
        return fill(replies[(max(turn.round - 2, 0) + attempt) % len(replies)], **values)


def _first_question(turn: TurnContext) -> str:
    speech = turn.questions[0]
    prefill = speech.delivered.anchor if speech.delivered else ""
    asked = speech.text[prefill.rfind(":") + 1 :] if ":" in prefill else speech.own_words
    return " ".join(asked.replace('"', "'").split()).partition("?")[0][:300] + "?"
