"""The moderator that answers in structured replies. It sees the sides as letters, and no model names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from debate.claims.statements import EVIDENCE_CITATION, EVIDENCE_ID
from debate.core.verdict import (
    Analysis,
    Argument,
    Ballot,
    DecidingQuestion,
    KeyFigure,
    Probabilities,
    most_probable,
    pooled,
)
from debate.engine.client import gather
from debate.engine.moderator.answers import FollowUp
from debate.engine.moderator.base import Moderator, repeat_of, rotated
from debate.engine.moderator.claims import StandardClaimReader
from debate.engine.moderator.replies import Digest, Estimate, Point, Reasons, Vote, with_letters
from debate.engine.moderator.transcript import Transcript, letters, role_of
from debate.engine.prompts.blocks import background, join_blocks, join_lines, quoted
from debate.engine.prompts.documents import evidence_block
from debate.errors import Coded, ModelError
from debate.models.protocol import Message, Request
from debate.text.terms import find_quote

_MAX_FINDINGS = 30
_STATUSES = ("contradicted", "unsupported", "derived", "supported")
_ESTIMATE_TOKENS = 1200
_SAMPLING = {"temperature": 0.8}


class StandardModerator(Moderator, StandardClaimReader):
    async def answer_alone(self, question: Transcript, number: int) -> list[Ballot]:
        return await self._cast_twice(Estimate, partial(self._request_alone, question, number=number), question)

    async def sample_answer(self, question: Transcript, number: int) -> Ballot:
        order = rotated(question.plan.camps, number)
        request = replace(self._request_alone(question, order, number), sampling=_SAMPLING)
        return await self._cast(Estimate, request, question, order)

    async def vote(self, transcript: Transcript, first: Sequence[Ballot]) -> list[Ballot]:
        phrases = self.phrases
        if transcript.compares_debaters:
            request_for = partial(self._request, transcript, task=phrases("verdict-debaters"))
            return await self._cast_twice(Estimate, request_for, transcript)
        earlier = most_probable(self.pool(transcript, first=first))
        recalled = phrases("verdict-first", claim=transcript.claim(earlier)) if earlier else ""
        task = join_lines(phrases("verdict"), phrases("probabilities"), phrases("brief"), recalled)
        return await self._cast_twice(Vote, partial(self._request, transcript, task=task), transcript)

    def pool(
        self,
        transcript: Transcript,
        *,
        first: Sequence[Ballot] = (),
        final: Sequence[Ballot] = (),
        sampled: Sequence[Ballot] = (),
    ) -> Probabilities:
        """The mean of its last answers. It was told its first one, and has weighed that itself."""
        return pooled((ballot.probabilities for ballot in final or sampled or first), transcript.plan.camps)

    async def explain(self, transcript: Transcript, camp: str, *, has_changed: bool) -> Ballot:
        order, phrases = transcript.plan.camps, self.phrases
        task = join_lines(phrases("verdict-given", claim=transcript.claim(camp)), phrases("brief"))
        reply = await self.client.ask_for(Reasons, self.model, self._request(transcript, order, task), "verdict")
        return Ballot(moderator=self.model, order=order, winner=camp, **_reasons(reply, transcript, order))

    async def advise(self, transcript: Transcript) -> Ballot:
        def is_usable(reply: Reasons) -> bool:
            return bool(transcript.check_text(reply.recommendation, order))

        order = transcript.plan.camps
        request = self._request(transcript, order, join_lines(self.phrases("advice"), self.phrases("brief")))
        reply = await self.client.ask_for(Reasons, self.model, request, "verdict", accepts=is_usable)
        return Ballot(moderator=self.model, order=(), winner=None, **_reasons(reply, transcript, order))

    async def analyse(self, transcript: Transcript) -> Analysis:
        """Only points whose turn and quotation are in the transcript are kept."""
        order = transcript.plan.camps
        request = self._request(transcript, order, self.phrases("digest"))
        digest = await self.client.ask_for(Digest, self.model, request, "verdict")
        if digest is None:
            raise ModelError(f"The answer of {self.model} could not be read.")
        arguments = [argument for point in digest.arguments if (argument := _argument(point, transcript))]
        if missing := len(digest.arguments) - len(arguments):
            self.client.notice(
                Coded(
                    f"{missing} of the moderator's points were left out: "
                    "their turn or quotation is not in the transcript.",
                    "points-dropped",
                )
            )
        questions = [
            DecidingQuestion(question=text, evidence=transcript.check_text(each.evidence, order))
            for each in digest.questions
            if (text := transcript.check_text(each.question, order))
        ]
        lists = digest.model_dump(exclude={"questions", "arguments"})
        return Analysis(
            questions=tuple(questions[:3]),
            arguments=tuple(dict.fromkeys(arguments))[:16],
            **{name: transcript.check_list(items, order, limit=5) for name, items in lists.items()},
        )

    def answer_request(self, follow_up: FollowUp) -> Request:
        return self.with_documents(follow_up.request(self.profile, self.phrases))

    def research_request(self, transcript: Transcript, task: str) -> Request:
        return self._request(transcript, transcript.plan.camps, task)

    async def _cast_twice(
        self, kind: type[Estimate], request_for: Callable[[Sequence[str]], Request], transcript: Transcript
    ) -> list[Ballot]:
        camps = transcript.plan.camps
        orders = camps, rotated(camps, len(camps) // 2)  # every camp gets another letter and position
        return await gather([partial(self._cast, kind, request_for(order), transcript, order) for order in orders])

    async def _cast(
        self, kind: type[Estimate], request: Request, transcript: Transcript, order: tuple[str, ...]
    ) -> Ballot:
        reply = await self.client.ask_for(with_letters(kind, len(order)), self.model, request, "verdict")
        if reply is None:
            return Ballot(moderator=self.model, order=order, winner=None)
        odds = reply.probabilities.model_dump()
        probabilities = {camp: odds[letter] / sum(odds.values()) for letter, camp in letters(order).items()}
        return Ballot(
            moderator=self.model,
            order=order,
            winner=most_probable(probabilities) or "undecided",
            probabilities=probabilities,
            **_reasons(reply, transcript, order),
        )

    def _request_alone(self, question: Transcript, order: Sequence[str], number: int) -> Request:
        phrases, language = self.phrases, self.phrases("language")
        answers = (phrases("camp", letter=key, claim=question.claim(camp)) for key, camp in letters(order).items())
        motion, given = (
            phrases("motion", motion=question.motion.text),
            background(question.plan, question.motion, phrases),
        )
        task = join_lines(phrases("first-answer"), phrases("probabilities"))
        evidence = evidence_block(question.evidence, self.profile.evidence_tokens, phrases)
        request = Request(
            system=join_blocks(phrases("first-shared"), motion, given, language),
            messages=(Message("user", join_blocks(evidence, join_lines(*answers), task, language)),),
            max_tokens=_ESTIMATE_TOKENS,
            sampling={"temperature": 0},
            repeat=repeat_of(question, number),
        )
        return self.with_documents(request)

    def _request(self, transcript: Transcript, order: Sequence[str], task: str) -> Request:
        """Speeches are grouped by side, so that `order` alone decides which side comes first."""
        seats, phrases, profile = transcript.plan.seats, self.phrases, self.profile
        extracts = transcript.extracts(transcript.budget(profile))

        def section(heading: str, agents: Sequence[str]) -> str:
            speeches = (
                quoted("speech", text, id=transcript.id_of(turn), round=turn.round)
                for turn, text in extracts
                if turn.agent in agents
            )
            return join_lines(heading, *speeches)

        sides = [
            section(
                phrases("camp", letter=key, claim=transcript.claim(camp)), [s.agent for s in seats if s.camp == camp]
            )
            for key, camp in letters(order).items()
        ]
        advisers = [section(phrases("adviser", label=role_of(seat)), [seat.agent]) for seat in seats if not seat.camp]
        findings = transcript.findings(phrases, _STATUSES, min(_MAX_FINDINGS, transcript.budget(profile) // 400))
        given = background(transcript.plan, transcript.motion, phrases)
        motion, language = transcript.motion.text, phrases("language")
        use = (
            phrases("moderator-documents")
            if self.documents.text or any(each.is_page for each in transcript.evidence)
            else ""
        )
        evidence = evidence_block(transcript.evidence, profile.evidence_tokens, phrases)
        request = Request(
            system=join_blocks(
                join_lines(phrases("moderator"), use), phrases("motion", motion=motion), given, language
            ),
            messages=(Message("user", join_blocks(evidence, *sides, *advisers, findings, task, language)),),
            max_tokens=min(3000, max(1200, profile.reads_tokens // 2)),
            sampling={"temperature": 0},
        )
        return self.with_documents(request)


def _reasons(reply: Estimate | Reasons | None, transcript: Transcript, order: Sequence[str]) -> dict[str, Any]:
    """The checked texts of `reply`, as fields of a ballot."""
    text = partial(transcript.check_text, order=order)
    if not isinstance(reply, Reasons):
        return {"reasoning": text(reply.assessment)} if reply else {}

    def cell(value: str) -> str:
        """The table has a column for the source."""
        ids = {each.id for each in transcript.evidence}
        return text(EVIDENCE_CITATION.sub(lambda m: "" if ids >= set(EVIDENCE_ID.findall(m[0])) else m[0], value))

    figures = (KeyFigure(label=cell(each.label), value=cell(each.value)) for each in reply.figures)
    return {
        "reasoning": text(reply.assessment),
        "recommendation": text(reply.recommendation),
        "steps": transcript.check_list(reply.steps, order, limit=8),
        "figures": tuple(dict.fromkeys(each for each in figures if each.label and each.value))[:4],
        "conditions": transcript.check_list(reply.conditions, order, limit=3),
        "objection": text(reply.objection),
        "changed_by": text(reply.changed_by) if isinstance(reply, Vote) else "",
    }


def _argument(item: Point, transcript: Transcript) -> Argument | None:
    """None unless the turn exists and contains the quotation."""
    number = re.fullmatch(r"T?(\d{1,4})", str(item.turn).upper())
    turn = transcript.turns_by_id.get(f"T{int(number[1])}") if number else None
    point = transcript.check_text(item.point, transcript.plan.camps)
    if not (turn and point and (quote := find_quote(item.quote, turn.text))):
        return None
    camp = transcript.plan.seat(turn.agent).camp
    fate = item.fate if camp and transcript.replies_to(turn) else None
    return Argument(camp=camp or turn.agent, round=turn.round, agent=turn.agent, point=point, quote=quote, fate=fate)
