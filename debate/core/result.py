"""The public form of a debate: the `--json` document and the Python API's result. Fields are only ever added."""

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from debate.core.events import Attempt, Status, Turn, TurnStatus
from debate.core.evidence import Evidence, SourceRead
from debate.core.plan import Plan
from debate.core.state import Debate, Totals
from debate.core.verdict import Analysis, Claim, FirstAnswer, KeyFigure, Verdict
from debate.records import Position, Record

if TYPE_CHECKING:
    from debate.claims.statements import Statement
    from debate.documents.passages import Excerpt, SourceIndex


class AttemptResult(Record):
    model: str
    raw: str
    anchor: str
    sign_off: str = ""
    removed: list[str]
    sent: dict[str, Any]
    truncated: bool
    position: Position | None
    """The position that the judge found; None if it was not asked."""
    problems: list[str]
    kept: bool


class TurnResult(Record):
    round: int
    agent: str
    stance: str
    model: str
    text: str
    status: TurnStatus
    attempts: list[AttemptResult]
    error: str | None
    summarised: bool
    """Whether the summary covers this turn. `text` is still the original."""


class VerdictResult(Record):
    winner: str | None
    """None for a panel of advisers."""
    probabilities: dict[str, float] | None = None
    """By outcome. None for a panel of advisers, and for a verdict that a release before format 3 gave."""
    first_answer: FirstAnswer | None = None
    changed_by: str | None = None
    """What changed the first answer, if the debate did."""
    recommendation: str | None
    steps: list[str] = Field(default_factory=list)
    reasoning: str = ""
    figures: list[KeyFigure] = Field(default_factory=list)
    conditions: list[str]
    votes: dict[str, str | None]
    """Each moderator's result over both orders."""


class QuestionResult(Record):
    question: str
    answer: str
    by: str
    """`moderator`, or the agent of the seat that answered."""


class Answer(QuestionResult):
    """The result of one follow-up question. `usage` counts that question only."""

    id: str
    usage: Totals


class EvidenceResult(Record):
    id: str
    by: str
    """`moderator`, or the agent of the seat that looked it up."""
    kind: Literal["passage", "query", "web"]
    request: str
    text: str
    place: str | None
    """A web page's address. None for a calculation, and for a look-up that failed."""
    failed: bool
    title: str | None = None
    accessed: date | None = None
    """These two are a web page's."""


class Result(Record):
    """A debate. docs/python.md explains the fields."""

    format: Literal[1] = 1
    id: str
    status: Status
    reason: str | None
    topic: str
    motion: str | None
    options: list[str] = Field(default_factory=list)
    context: str | None = None
    sources: list[SourceRead] = Field(default_factory=list)
    evidence: list[EvidenceResult] = Field(default_factory=list)
    language: str
    report: str | None
    turns: list[TurnResult]
    summary: str | None
    verdict: VerdictResult | None
    earlier_verdicts: list[VerdictResult]
    analysis: Analysis | None = None
    claims: list[Claim] = Field(default_factory=list)
    questions: list[QuestionResult] = Field(default_factory=list)
    usage: Totals
    notices: list[str]


def to_result(debate: Debate) -> Result:
    return Result(
        id=debate.id,
        status=debate.status,
        reason=debate.reason,
        topic=debate.plan.topic,
        motion=debate.motion.text if debate.motion else None,
        options=list(debate.plan.options),
        context=debate.plan.context,
        sources=debate.sources_read,
        evidence=[_evidence_result(each) for each in debate.evidence],
        language=debate.plan.language,
        report=debate.report,
        turns=[_turn_result(turn, debate) for turn in debate.turns],
        summary=debate.summaries[-1].text if debate.summaries else None,
        verdict=_verdict_result(debate.verdict) if debate.verdict else None,
        earlier_verdicts=[verdict for earlier in debate.earlier_verdicts if (verdict := _verdict_result(earlier))],
        analysis=debate.verdict.digest if debate.verdict and debate.verdict.digest != Analysis() else None,
        claims=claims_of(debate),
        questions=[QuestionResult(question=each.question, answer=each.answer, by=each.by) for each in debate.answers],
        usage=debate.usage,
        notices=debate.notices,
    )


def claims_of(debate: Debate) -> list[Claim]:
    """The claims as the moderator read them or, where it has not, as unchecked."""
    stored, done = (debate.checked.claims, debate.checked.rounds) if debate.checked else ((), 0)
    if all(turn.round <= done for turn in debate.speeches):
        return list(stored)
    from debate.documents.passages import index_of

    sources = index_of(debate.references, debate.plan.language)
    return [*stored, *(claim for claim, _ in find_claims(debate, sources, after=done))]


def notes_of(plan: Plan) -> list["Excerpt"]:
    """What the user stated as fact. The topic is not among it, since that is what is in dispute."""
    from debate.documents.passages import Excerpt

    notes = [Excerpt("--note", str(number), note.text) for number, note in enumerate(plan.notes, start=1)]
    return [Excerpt("--context", "", plan.context), *notes] if plan.context else notes


def stated_by_user(debate: Debate) -> str:
    """Figures and quotations from this text are not claims. The motion is left out, since a model may word it."""
    plan = debate.plan
    stated = (plan.topic, plan.context, *(note.text for note in plan.notes))
    of_seats = (text for seat in plan.seats if not seat.proposed for text in (seat.option, seat.stance.persona))
    return "\n".join(filter(None, (*stated, *of_seats)))


def find_claims(debate: Debate, sources: "SourceIndex", *, after: int = 0) -> Iterator[tuple[Claim, "Statement"]]:
    """The claims of the rounds after `after`. Each is unchecked, unless it cites something that does not exist."""
    from debate.claims.statements import find_statements

    plan, speeches, given = debate.plan, debate.speeches, stated_by_user(debate)
    ids = {each.id for each in debate.evidence}
    # Only the turns that a seat was shown: using the whole transcript would make a long debate quadratic.
    window = (plan.context_rounds + 1) * len(plan.seats)
    for index, turn in enumerate(speeches):
        if turn.round <= after:
            continue
        heard = [earlier.text for earlier in speeches[max(0, index - window) : index]]
        for statement in find_statements(turn.own_words, sources, given=given, heard=heard, evidence_ids=ids):
            yield unread_claim(statement, turn.round, turn.agent), statement


def unread_claim(statement: "Statement", round: int, agent: str) -> Claim:
    return Claim(
        round=round,
        agent=agent,
        text=statement.text,
        status="unsupported" if statement.false_citation else "unchecked",
        false_citation=statement.false_citation or None,
    )


def _evidence_result(evidence: Evidence) -> EvidenceResult:
    fields = evidence.model_dump(include={"id", "kind", "request", "text", "failed", "accessed"})
    return EvidenceResult(by=evidence.inquiry.by, place=evidence.place or None, title=evidence.title or None, **fields)


def _turn_result(turn: Turn, debate: Debate) -> TurnResult:
    seat = debate.plan.seat(turn.agent)
    return TurnResult(
        round=turn.round,
        agent=turn.agent,
        stance=seat.stance_name,
        model=turn.delivered.model if turn.delivered else seat.model,
        text=turn.text,
        status=turn.status,
        attempts=[_attempt_result(attempt, kept=index == turn.kept) for index, attempt in enumerate(turn.attempts)],
        error=turn.error,
        summarised=debate.is_summarised(turn),
    )


def _attempt_result(attempt: Attempt, *, kept: bool) -> AttemptResult:
    return AttemptResult(
        model=attempt.model,
        raw=attempt.raw,
        anchor=attempt.anchor,
        sign_off=attempt.sign_off,
        removed=list(attempt.removed),
        sent=attempt.sent,
        truncated=attempt.truncated,
        position=attempt.reading.position if attempt.reading else None,
        problems=[problem.kind for problem in attempt.problems],
        kept=kept,
    )


def _verdict_result(verdict: Verdict) -> VerdictResult | None:
    if verdict.withheld:
        return None
    ballot = verdict.ballot
    reasons = [ballot.reasoning] if ballot else [each.reasoning for each in verdict.ballots]
    return VerdictResult(
        winner=verdict.winner,
        probabilities=verdict.probabilities or None,
        first_answer=verdict.first_answer,
        changed_by=(ballot.changed_by or None) if ballot and verdict.has_changed else None,
        steps=list(ballot.steps) if ballot else [],
        figures=list(ballot.figures) if ballot else [],
        recommendation=(ballot.recommendation or None) if ballot else None,
        reasoning="\n\n".join(dict.fromkeys(filter(None, reasons))),
        conditions=list(ballot.conditions) if ballot else [],
        votes=verdict.votes,
    )
