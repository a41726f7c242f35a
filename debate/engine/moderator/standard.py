"""The moderator that answers in structured replies. It sees the sides as letters, and no model names."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BeforeValidator, OnErrorOmit

from debate.claims.references import References
from debate.claims.statements import Statement
from debate.core.events import Analysis, Argument, Ballot, Question
from debate.engine.client import gather
from debate.engine.moderator.answers import FollowUp
from debate.engine.moderator.base import Moderator
from debate.engine.moderator.claims import ClaimReader, Finding
from debate.engine.moderator.transcript import Transcript, letters, role_of
from debate.engine.prompts.blocks import background, join_blocks, join_lines, quoted
from debate.engine.prompts.documents import evidence_block
from debate.errors import ModelError
from debate.models.protocol import Message, Request
from debate.models.structured import StructuredReply
from debate.text.terms import find_quote

_MAX_FINDINGS = 30
_STATUSES = ("contradicted", "unsupported", "derived", "supported")

Choice = TypeVar("Choice", bound=str)
Texts = tuple[OnErrorOmit[str], ...]


def _choice(value: object) -> str:
    letter = str(value).strip().upper().removeprefix("SIDE ")
    return "undecided" if letter == "UNDECIDED" else letter


class Vote(StructuredReply, Generic[Choice]):
    assessment: str = ""
    winner: Annotated[Choice, BeforeValidator(_choice)]
    recommendation: str = ""
    conditions: Texts = ()
    objection: str = ""


class Recommendation(StructuredReply):
    assessment: str = ""
    recommendation: str
    conditions: Texts = ()
    objection: str = ""


class KeyQuestion(StructuredReply):
    question: str
    evidence: str = ""


class Point(StructuredReply):
    turn: str | int = ""
    point: str = ""
    quote: str = ""
    fate: Literal["answered", "dropped", "conceded"] | None = None


class Digest(StructuredReply):
    questions: tuple[OnErrorOmit[KeyQuestion], ...] = ()
    arguments: tuple[OnErrorOmit[Point], ...] = ()
    common_ground: Texts = ()
    dissent: Texts = ()
    risks: Texts = ()
    next_steps: Texts = ()
    missed: Texts = ()


_VOTES: dict[int, type[Vote[Any]]] = {
    2: Vote[Literal["A", "B", "undecided"]],
    3: Vote[Literal["A", "B", "C", "undecided"]],
    4: Vote[Literal["A", "B", "C", "D", "undecided"]],
}


class StandardModerator(Moderator, ClaimReader):
    swaps_speeches = True

    async def read_claims(self, statements: Sequence[Statement], references: References) -> dict[str, Finding]:
        return await self.read_by_json(statements, references)

    async def vote(self, transcript: Transcript, orders: Sequence[tuple[str, ...]]) -> list[Ballot]:
        async def vote_in(order: tuple[str, ...]) -> Ballot:
            request = self._request(transcript, order, self.phrases("ballot"))
            vote = await self.client.ask_for(_VOTES[len(order)], self.model, request, "verdict")
            if vote is None:
                return Ballot(moderator=self.model, order=order, winner=None)
            winner = letters(order).get(vote.winner, "undecided")
            return Ballot(moderator=self.model, order=order, winner=winner, **_reasons(vote, transcript, order))

        return await gather([partial(vote_in, order) for order in orders])

    async def advise(self, transcript: Transcript) -> Ballot:
        def is_usable(reply: Recommendation) -> bool:
            return bool(transcript.check_text(reply.recommendation, order))

        order = transcript.plan.camps
        request = self._request(transcript, order, self.phrases("advice"))
        reply = await self.client.ask_for(Recommendation, self.model, request, "verdict", accepts=is_usable)
        reasons = _reasons(reply, transcript, order) if reply else {}
        return Ballot(moderator=self.model, order=(), winner=None, **reasons)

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
                f"{missing} of the moderator's points were left out: their turn or quotation is not in the transcript."
            )
        questions = [
            Question(question=text, evidence=transcript.check_text(each.evidence, order))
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

    def _request(self, transcript: Transcript, order: Sequence[str], task: str) -> Request:
        """Speeches are grouped by side, so that `order` alone decides which side comes first."""
        seats, phrases, profile = transcript.plan.seats, self.phrases, self.profile
        extracts = transcript.extracts(transcript.budget(profile))

        def section(heading: str, agents: Sequence[str]) -> str:
            speeches = (
                quoted("speech", text, id=f"T{transcript.speeches.index(turn) + 1}", round=turn.round)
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
        use = phrases("moderator-documents") if self.documents.text else ""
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


def _reasons(reply: Vote[Any] | Recommendation, transcript: Transcript, order: Sequence[str]) -> dict[str, Any]:
    return {
        "reasoning": transcript.check_text(reply.assessment, order),
        "recommendation": transcript.check_text(reply.recommendation, order),
        "conditions": transcript.check_list(reply.conditions, order, limit=3),
        "objection": transcript.check_text(reply.objection, order),
    }


def _argument(item: Point, transcript: Transcript) -> Argument | None:
    """None unless the turn exists and contains the quotation."""
    number = re.fullmatch(r"T?(\d{1,4})", str(item.turn).upper())
    point = transcript.check_text(item.point, transcript.plan.camps)
    if not number or not 1 <= int(number[1]) <= len(transcript.speeches) or not point:
        return None
    turn = transcript.speeches[int(number[1]) - 1]
    quote = find_quote(item.quote, turn.text)
    if quote is None:
        return None
    camp = transcript.plan.seat(turn.agent).camp
    fate = item.fate if camp and transcript.replies_to(turn) else None
    return Argument(camp=camp or turn.agent, round=turn.round, agent=turn.agent, point=point, quote=quote, fate=fate)
