"""The strategy for models under about two billion parameters, which ignore rules and copy what they are shown."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce

from debate.claims.statements import Statement
from debate.core.catalog import fill
from debate.core.events import Analysis, Ballot, Motion, Problem, Purpose, Question
from debate.core.plan import Plan, Seat
from debate.documents.passages import Excerpt
from debate.engine.cleaning.cleaner import whole_sentences
from debate.engine.cleaning.flaws import overlap
from debate.engine.client import Completion, gather
from debate.engine.judge.chat import judge_by_completion, judge_or_unknown
from debate.engine.memory.memory import SENTENCE_ENDS, SummaryUpdate, shared_terms
from debate.engine.memory.recall import joined, sentences_of
from debate.engine.moderator.answers import FollowUp
from debate.engine.moderator.claims import Finding
from debate.engine.moderator.standard import Transcript, extract_arguments, letters, usable_turns
from debate.engine.motion import motion_for
from debate.engine.prompts import (
    TurnContext,
    background,
    join_blocks,
    join_lines,
    main_point,
    object_of,
    one_of,
    quoted,
)
from debate.engine.speaker.standard import SpeechPrompt, Strategy
from debate.models.protocol import Message, Request
from debate.records import Judgment
from debate.text import sentences
from debate.text.sentences import estimate_tokens
from debate.text.terms import terms

_MAX_FACTS = 8
_FACT_TOKENS = range(8, 60)
_SENTENCE_TOKENS = 50


class SmallStrategy(Strategy):
    """Speeches start with pre-filled words, and code assembles the verdict and the summary from short answers."""

    restates_topics = False  # it would restate a topic as a different one
    explains_verdict = False
    summarises_each_speaker = True  # it cannot merge two texts

    @property
    def detects_neutral(self) -> bool:
        return not self.model.startswith("local:")

    def reads_transcript(self, plan: Plan, seat: Seat) -> bool:
        return not (plan.enforce != "off" and self.profile.anchor and seat.stance.opening_anchors)

    async def prepare(self, turn: TurnContext) -> TurnContext:
        """Choose one uncited sentence of the documents that supports the seat. The model cites whatever it sees."""
        seat = turn.seat
        argues = seat.camp and turn.phase.expects == "speech"
        if not (turn.plan.sources and argues) or self.reads_transcript(turn.plan, seat):
            return turn
        motion = motion_for(seat, turn.motion, self.phrases)
        facts = [
            replace(excerpt, text=" ".join(sentence.split()))
            for excerpt in self.sources.select(f"{turn.motion.text} {turn.claim}", self.profile.reads_tokens // 2)
            for sentence in sentences.split(excerpt.text, turn.plan.language)
            if estimate_tokens(sentence) in _FACT_TOKENS and sentence.rstrip().endswith((".", "。"))
        ]
        supporting: list[tuple[float, Excerpt]] = []
        for fact in facts[:_MAX_FACTS]:  # both sides send the same requests, so the cache answers the second
            judgment = await judge_or_unknown(self.judge(motion, fact.text, "judge"), self.client, "judge")
            cited = any(fact.text.replace('"', "'") in speech.text for speech in turn.own)
            if judgment.position == (seat.stance.side or "for") and not cited:
                supporting.append((judgment.confidence or 0, fact))
        return replace(turn, evidence=max(supporting, key=lambda pair: pair[0])[1]) if supporting else turn

    async def judge(self, motion: Motion, text: str, purpose: Purpose) -> Judgment:
        if self.detects_neutral:
            return await super().judge(motion, text, purpose)
        return await judge_by_completion(self.model, motion, text, self.phrases, self.client, purpose)

    async def _ballot(self, transcript: Transcript, order: tuple[str, ...]) -> Ballot:
        """A choice between each side's main points, with no reasons."""
        camps, phrases = letters(order), self.phrases
        sides = [
            phrases("small-side", letter=key, claim=transcript.claim(camp), points="; ".join(_points(transcript, camp)))
            for key, camp in camps.items()
        ]
        request = Request(
            system=phrases("small-judge-shared"),
            messages=(Message("user", join_lines(*sides, phrases("small-ballot"))),),
            max_tokens=60,
            sampling={"temperature": 0},
            schema=object_of(stronger_side=one_of(*camps)),
        )
        winner, answered = await self.client.ask_json(
            self.model, lambda _: request, "verdict", lambda data: camps.get(str(data.get("stronger_side")))
        )
        return Ballot(moderator=answered, order=order, winner=winner)

    async def advise(self, transcript: Transcript) -> Ballot:
        """One sentence, with no reasons."""
        phrases = self.phrases
        request = self._on_main_points(transcript, phrases("small-advice"), prefill=phrases("lean-advice-start"))
        reply = (await self.client.ask(self.model, lambda _: request, "verdict")).reply
        first = sentences.split(whole_sentences(reply.text, phrases.language).text, phrases.language)[:1]
        return Ballot(moderator=reply.model, order=(), winner=None, recommendation=" ".join("".join(first).split()))

    async def read_claims(self, statements: Sequence[Statement]) -> dict[str, Finding]:
        self.client.notice(f"{self.model} is too small to check claims. `debate rejudge` can ask another moderator.")
        return {}

    def answer_request(self, follow_up: FollowUp) -> Request:
        phrases, budget = self.phrases, self.profile.reads_tokens // 4
        facts = " ".join(excerpt.text for excerpt in self.sources.select(follow_up.question, budget))
        task = join_lines(
            phrases("small-sources", facts=facts) if facts else "",
            follow_up.exchanges(budget, phrases),
            follow_up.role(phrases),
            follow_up.question,
            phrases("small-aside"),
        )
        return self._on_main_points(follow_up.transcript, task)

    async def analyse(self, transcript: Transcript) -> Analysis:
        """An analysis made of the speakers' own words."""
        questions = await gather([partial(self._question, transcript, camp) for camp in transcript.plan.camps[:3]])
        return Analysis(questions=tuple(filter(None, questions)), arguments=extract_arguments(transcript, self.rules))

    def abridges(self, transcript: Transcript) -> bool:
        return False

    def summary_request(self, update: SummaryUpdate, speaker: str) -> Request:
        own = update.extracts(
            [line for line in update.lines if line.speaker == speaker], self.profile.reads_tokens // 2
        )
        said = quoted("memory", " ".join(line.text for line in own))
        return Request(
            system=update.system,
            messages=(Message("user", join_blocks(said, self.phrases("small-summary"))),),
            max_tokens=_SENTENCE_TOKENS,
            sampling={"temperature": 0},
            prefill=self.phrases("small-summary-start", speaker=speaker) if self.profile.anchor else "",
        )

    def read_summary(self, update: SummaryUpdate, replies: Mapping[str, Completion]) -> str | None:
        """Append one sentence for each speaker. The oldest sentences make room, except that the first goes last."""
        language, found = self.phrases.language, []
        for speaker, completion in replies.items():
            sentence = next(iter(sentences_of(update.prose(completion.reply), language)), "")
            own = " ".join(line.text for line in update.lines if line.speaker == speaker)
            written = sentence.removeprefix(completion.request.prefill)
            # The model tends to recite the motion, which would attribute it to its opponent.
            recited = bool(update.subject) and overlap(update.subject, written, language=language) >= 0.5
            if sentence.endswith(SENTENCE_ENDS) and not recited and shared_terms(written, own) >= 0.5:
                found.append(sentence if completion.request.prefill else f"{speaker}: {sentence}")
        if not found:
            return None
        kept = list(sentences_of(update.summary, language))
        new = [sentence for sentence in found if overlap(sentence, update.summary, language=language) < 0.8]
        while kept and estimate_tokens(" ".join((*kept, *new))) > update.budget_tokens:
            del kept[1 if len(kept) > 1 else 0]
        return update.fit(reduce(joined, (*kept, *new), ""))

    def _round_task(self, turn: TurnContext) -> str:
        """With the length, which such a model follows only as a number of sentences."""
        if turn.phase.expects == "questions":
            task = "small-question"
        elif not turn.seat.camp or turn.questions:
            task = "small-aside"
        else:
            task = "small-reply" if turn.others else "small-opening"
        return join_lines(self.phrases(task), self._length_and_language() if turn.plan.words else "")

    def _bare_task(self, turn: TurnContext) -> str:
        return self._round_task(turn)

    def _prompt(self, turn: TurnContext, attempt: int, problems: Sequence[Problem]) -> SpeechPrompt:
        phrases, stance, task = self.phrases, turn.seat.stance, self._round_task(turn)
        motion, given = phrases("motion", motion=turn.motion.text), background(turn.plan, turn.motion, phrases)
        brief = fill(stance.brief, claim=turn.claim) or " ".join((motion, *stance.rules))
        prefill = self._prefill(turn, attempt)
        excerpts = self.sources.select(turn.search_query, self.profile.reads_tokens // 4)
        facts = phrases("small-sources", facts=" ".join(excerpt.text for excerpt in excerpts)) if excerpts else ""
        if not prefill:
            system = join_blocks(phrases("small-shared"), motion, given, phrases("language"))
            task = join_lines(brief, stance.reminder if turn.has_drifted else "", task)
            return SpeechPrompt(system, join_blocks(facts, self._transcript(turn)), task, self._feedback(problems))
        # The model copies what it sees. So it gets no transcript, and a repair gets only a new prefill.
        if fact := turn.evidence:
            cited = phrases("evidence-anchor", fact=fact.text.replace('"', "'"), name=fact.source, place=fact.place)
            prefill = f"{cited} {prefill}"
        hint = phrases("small-memory", facts=turn.hint) if turn.hint and not attempt else ""
        context = join_blocks(given, "" if turn.seat.camp else facts, hint)
        return SpeechPrompt(phrases("small-shared"), context, join_lines(brief, task), prefill=prefill)

    def _on_main_points(self, transcript: Transcript, task: str, prefill: str = "") -> Request:
        plan, phrases = transcript.plan, self.phrases
        points = (f"{plan.seat(a.agent).label}: {a.point}" for a in extract_arguments(transcript, self.rules))
        subject = phrases("motion", motion=transcript.motion.text), background(plan, transcript.motion, phrases)
        return Request(
            system=phrases("small-judge-shared"),
            messages=(Message("user", join_blocks(*subject, join_lines(*points), task)),),
            max_tokens=self.profile.max_tokens,
            sampling={"temperature": 0},
            prefill=prefill if self.profile.anchor else "",
        )

    async def _question(self, transcript: Transcript, camp: str) -> Question | None:
        """Whether the side's first reason is true, with the model's idea of a test if that is about the reason."""
        points, phrases = _points(transcript, camp), self.phrases
        if not points:
            return None
        question = phrases("small-doubt", claim=transcript.claim(camp), point=points[0])
        if not self.profile.anchor:
            return Question(question=question)
        request = Request(
            system=phrases("small-judge-shared"),
            messages=(Message("user", phrases("small-test", claim=transcript.claim(camp), point=points[0])),),
            max_tokens=_SENTENCE_TOKENS,
            sampling={"temperature": 0},
            prefill=phrases("small-test-start"),
        )
        reply = (await self.client.ask(self.model, lambda _: request, "verdict")).reply
        test = sentences.split(reply.text, phrases.language)[0].strip()
        useful = test.endswith((".", "。")) and set(terms(test)) & set(terms(points[0]))
        return Question(question=question, evidence=test if useful else "")


def _points(transcript: Transcript, camp: str) -> list[str]:
    plan = transcript.plan
    return [main_point(turn.own_words, plan.language) for turn in usable_turns(transcript.turns_of(camp), plan)]
