"""The claims of a debate: as its moderator read them or, where it has not, as unchecked."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from debate.core.events import Claim
from debate.core.plan import Plan
from debate.core.state import Debate

if TYPE_CHECKING:
    from debate.claims.statements import Statement
    from debate.documents.passages import Excerpt, SourceIndex


def claims_of(debate: Debate) -> list[Claim]:
    stored, done = (debate.checked.claims, debate.checked.rounds) if debate.checked else ((), 0)
    if all(turn.round <= done for turn in debate.speeches):
        return list(stored)
    from debate.documents.passages import SourceIndex

    sources = SourceIndex(debate.plan.sources, debate.plan.language)
    return [*stored, *(claim for claim, _ in find_claims(debate, sources, after=done))]


def notes_of(plan: Plan) -> list["Excerpt"]:
    """What the user stated as fact. The topic is not among it, since that is what is in dispute."""
    from debate.documents.passages import Excerpt

    notes = [Excerpt("--note", str(number), note.text) for number, note in enumerate(plan.notes, start=1)]
    return [Excerpt("--context", "", plan.context), *notes] if plan.context else notes


def find_claims(debate: Debate, sources: "SourceIndex", *, after: int = 0) -> Iterator[tuple[Claim, "Statement"]]:
    """The claims of the rounds after `after`. Each is unchecked, unless it cites something that does not exist."""
    from debate.claims.statements import find_statements

    plan, speeches = debate.plan, debate.speeches
    motion = debate.motion.text if debate.motion else ""
    stated = (plan.topic, motion, plan.context, *(note.text for note in plan.notes))
    given = "\n".join(
        filter(None, (*stated, *(text for seat in plan.seats for text in (seat.option, seat.stance.persona))))
    )
    # Only the turns that a seat was shown: using the whole transcript would make a long debate quadratic.
    window = (plan.context_rounds + 1) * len(plan.seats)
    for index, turn in enumerate(speeches):
        if turn.round <= after:
            continue
        heard = [earlier.text for earlier in speeches[max(0, index - window) : index]]
        for statement in find_statements(turn.own_words, sources, given=given, heard=heard):
            claim = Claim(
                round=turn.round,
                agent=turn.agent,
                text=statement.text,
                status="unsupported" if statement.false_citation else "unchecked",
                false_citation=statement.false_citation or None,
            )
            yield claim, statement
