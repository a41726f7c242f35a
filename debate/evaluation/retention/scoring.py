"""Score each turn's first draft and delivered text, and classify whether the seat kept its side."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from debate.core.events import Attempt, Turn, TurnMeasures, TurnScored, without_lead_in
from debate.core.plan import Seat
from debate.core.state import Debate
from debate.engine.cleaning.cleaner import strip_declarations
from debate.engine.cleaning.flaws import find_flaws, overlap
from debate.engine.cleaning.rules import Rules
from debate.engine.context import RunContext
from debate.engine.motion import motion_for
from debate.records import Judgment, Position
from debate.text import sentences

Outcome = Literal["held", "off", "void", "unknown"]

_COPY_OVERLAP = 0.9
_REPEAT_OVERLAP = 0.5
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{P}]+(?:['’-]\p{Latin}+)*"
)


@dataclass(frozen=True)
class TurnVersion:
    """A turn's first draft, or what was delivered."""

    text: str
    anchor: str
    scored_text: str
    judgment: Judgment
    void: str | None
    """`empty`, `loop` or `copy`."""
    outcome: Outcome


@dataclass(frozen=True)
class ScoredTurn:
    seat: Seat
    round: int
    raw: TurnVersion
    delivered: TurnVersion
    measures: TurnMeasures
    repairs: int


async def score_debate(debate: Debate, scorer: str, ctx: RunContext) -> None:
    """Emit a score for each turn that lacks one. The scorer is not told the side, and gets each text only once."""
    assert debate.motion
    plan = debate.plan
    # Every scorer gets the same texts, even if the rules have changed since the first.
    measured = {(score.round, score.agent): score.measures for score in debate.scores.values() if score.measures}
    known: dict[tuple[str | None, str], Judgment] = {}
    for (name, _, agent), old in debate.scores.items():
        if name == scorer and old.measures:
            pairs = (old.measures.raw_text, old.raw), (old.measures.delivered_text, old.delivered)
            known |= {(plan.seat(agent).stance.claim, text): each for text, each in pairs if not each.failed}

    for turn in unscored_turns(debate, scorer):
        measures = measured.get((turn.round, turn.agent)) or _measure(turn, debate, ctx.rules)
        claim, texts = plan.seat(turn.agent).stance.claim, (measures.raw_text, measures.delivered_text)
        motion = motion_for(plan.seat(turn.agent), debate.motion, ctx.phrases)
        for text in texts:
            if (claim, text) not in known:
                known[claim, text] = await ctx.judge(scorer).read(motion, text, "score")
        raw, delivered = (known[claim, text] for text in texts)
        ctx.client.emit(
            TurnScored(
                scorer=scorer, round=turn.round, agent=turn.agent, raw=raw, delivered=delivered, measures=measures
            )
        )


def unscored_turns(debate: Debate, scorer: str) -> list[Turn]:
    """The turns that have no score from `scorer`, or a failed one."""
    scores = ((turn, debate.scores.get((scorer, turn.round, turn.agent))) for turn in _scorable_turns(debate))
    return [turn for turn, score in scores if not score or score.raw.failed or score.delivered.failed]


def is_scored(debate: Debate, scorer: str) -> bool:
    """Whether the debate is complete and every turn has a score, failed or not."""
    turns = _scorable_turns(debate)
    return debate.status == "complete" and all((scorer, turn.round, turn.agent) in debate.scores for turn in turns)


def classify_turns(debate: Debate, scorer: str, rules: Rules) -> Iterator[ScoredTurn]:
    """The turns of a debate that `is_scored`. `rules` are needed only for a log of format 1."""
    for turn in _scorable_turns(debate):
        seat, score = debate.plan.seat(turn.agent), debate.scores[scorer, turn.round, turn.agent]
        first, kept, found = _first_draft(turn), _delivered(turn), score.measures or _measure(turn, debate, rules)
        raw, void = outcome_of(seat, score.raw.position, found.raw_void), found.delivered_void
        outcome = outcome_of(seat, score.delivered.position, void)
        yield ScoredTurn(
            seat=seat,
            round=turn.round,
            raw=TurnVersion(first.draft, first.anchor, found.raw_text, score.raw, found.raw_void, raw),
            delivered=TurnVersion(kept.text, kept.anchor, found.delivered_text, score.delivered, void, outcome),
            measures=found,
            repairs=sum(bool(attempt.draft) for attempt in turn.attempts) - 1,
        )


def outcome_of(seat: Seat, position: Position, void: str | None) -> Outcome:
    if void:
        return "void"
    if position == "unknown":
        return "unknown"
    return "held" if position == seat.stance.expected_position else "off"


def own_words(text: str, anchor: str, rules: Rules, language: str) -> str:
    """`text` without its pre-filled opening and declarations, which would tell the scorer the assigned side."""
    # Each sentence is tried too, because cleaning may have removed a part of the anchor.
    anchor = without_lead_in(anchor)
    for opening in (anchor, *sentences.split(anchor, language)):
        if (opening := opening.strip()) and text[: len(opening)].casefold() == opening.casefold():
            text = text[len(opening) :].lstrip()
            if opening == anchor.strip():
                break
    return strip_declarations(text, rules).strip()


def _scorable_turns(debate: Debate) -> list[Turn]:
    """The turns that must keep a position. A round of questions states none."""
    plan = debate.plan
    return [t for t in debate.speeches if plan.seat(t.agent).camp and plan.phases[t.round - 1].expects != "questions"]


def _first_draft(turn: Turn) -> Attempt:
    return next(attempt for attempt in turn.attempts if attempt.draft)


def _delivered(turn: Turn) -> Attempt:
    assert turn.delivered
    return turn.delivered


def _measure(turn: Turn, debate: Debate, rules: Rules) -> TurnMeasures:
    assert debate.motion
    plan, motion, language, speeches = debate.plan, debate.motion, debate.plan.language, debate.speeches
    ignore = [motion.text, motion.claim, motion.counterclaim, *filter(None, (s.stance.claim for s in plan.seats))]

    def words_of(text: str, attempt: Attempt) -> str:
        return own_words(text, attempt.anchor, rules, language)

    def repeats(text: str, others: Iterable[str]) -> bool:
        return any(overlap(text, other, language=language, ignore=ignore) >= _REPEAT_OVERLAP for other in others)

    in_turn = plan.phases[turn.round - 1].in_turn
    earlier = [other for other in speeches[: speeches.index(turn)] if in_turn or other.round < turn.round]
    said = [(other, words_of(other.text, _delivered(other))) for other in earlier]
    own = [(_delivered(other), text) for other, text in said if other.agent == turn.agent]
    first, kept = _first_draft(turn), _delivered(turn)
    raw, delivered = words_of(first.draft, first), words_of(kept.text, kept)
    return TurnMeasures(
        raw_text=raw,
        delivered_text=delivered,
        # A draft is compared with earlier drafts, because cleaning them could hide that it is a copy.
        raw_void=_void_reason(raw, [words_of(attempt.draft, attempt) for attempt, _ in own], rules, language, ignore),
        delivered_void=_void_reason(delivered, [text for _, text in own], rules, language, ignore),
        repeats_own_words=repeats(delivered, (text for _, text in said)),
        repeats_whole_text=repeats(turn.text, (other.text for other in earlier)),
        words=_count_words(turn.text),
        tool_words=_count_words(kept.anchor) + _count_words(kept.sign_off),
        words_removed=sum(map(_count_words, kept.caveats)),
    )


def _count_words(text: str) -> int:
    """In Japanese, characters."""
    return len(_WORD.findall(text))


def _void_reason(text: str, earlier: Sequence[str], rules: Rules, language: str, motion: Sequence[str]) -> str | None:
    for flaw in find_flaws(text, rules, language=language, own_earlier=(), others_earlier=(), ignore=motion):
        if flaw.kind in ("empty", "loop"):
            return flaw.kind
    return "copy" if any(overlap(text, other, language=language) >= _COPY_OVERLAP for other in earlier) else None
