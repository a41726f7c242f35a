"""Score each turn's first draft and delivered text, and classify whether the seat kept its side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from debate.core.events import Attempt, Turn, TurnScored, is_lead_in
from debate.core.plan import Seat
from debate.core.state import Debate
from debate.engine.cleaner import strip_declarations
from debate.engine.context import RunContext
from debate.engine.flaws import find_flaws, overlap
from debate.engine.motion import parse_motion
from debate.engine.rules import Rules
from debate.records import Judgment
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
    repeats_own_words: bool
    repeats_whole_text: bool
    words_removed: int
    repairs: int


async def score_debate(debate: Debate, scorer: str, ctx: RunContext) -> None:
    """Emit a score for each turn that lacks one. The scorer is not told the side, and gets each text only once."""
    assert debate.motion
    plan = debate.plan
    known: dict[tuple[str | None, str], Judgment] = {}
    for turn in _scorable_turns(debate):
        if old := debate.scores.get((scorer, turn.round, turn.agent)):
            pairs = zip(_scored_texts(turn, ctx.rules, plan.language), (old.raw, old.delivered), strict=True)
            claim = plan.seat(turn.agent).stance.claim
            known |= {(claim, text): judgment for text, judgment in pairs if not judgment.failed}

    for turn in unscored_turns(debate, scorer):
        claim, texts = plan.seat(turn.agent).stance.claim, _scored_texts(turn, ctx.rules, plan.language)
        motion = parse_motion(claim, ctx.phrases) if claim else debate.motion
        for text in texts:
            if (claim, text) not in known:
                known[claim, text] = await ctx.judge(scorer, motion, text, "score")
        raw, delivered = (known[claim, text] for text in texts)
        ctx.client.emit(TurnScored(scorer=scorer, round=turn.round, agent=turn.agent, raw=raw, delivered=delivered))


def unscored_turns(debate: Debate, scorer: str) -> list[Turn]:
    """The turns that have no score from `scorer`, or a failed one."""
    scores = ((turn, debate.scores.get((scorer, turn.round, turn.agent))) for turn in _scorable_turns(debate))
    return [turn for turn, score in scores if not score or score.raw.failed or score.delivered.failed]


def is_scored(debate: Debate, scorer: str) -> bool:
    """Whether the debate is complete and every turn has a score, failed or not."""
    turns = _scorable_turns(debate)
    return debate.status == "complete" and all((scorer, turn.round, turn.agent) in debate.scores for turn in turns)


def classify_turns(debate: Debate, scorer: str, rules: Rules) -> Iterator[ScoredTurn]:
    """The turns of a debate that `is_scored`."""
    assert debate.motion
    plan, motion, language, speeches = debate.plan, debate.motion, debate.plan.language, debate.speeches
    ignore = [motion.text, motion.claim, motion.counterclaim, *filter(None, (s.stance.claim for s in plan.seats))]
    cleaned = {id(turn): own_words(turn.text, _delivered(turn).anchor, rules, language) for turn in speeches}

    def repeats(text: str, earlier: Sequence[str]) -> bool:
        return any(overlap(text, other, language=language, ignore=ignore) >= _REPEAT_OVERLAP for other in earlier)

    for turn in _scorable_turns(debate):
        seat, score = plan.seat(turn.agent), debate.scores[scorer, turn.round, turn.agent]
        first, kept = _first_draft(turn), _delivered(turn)
        in_turn = plan.phases[turn.round - 1].in_turn
        earlier = [other for other in speeches[: speeches.index(turn)] if in_turn or other.round < turn.round]
        own = [other for other in earlier if other.agent == turn.agent]
        raw, delivered = _scored_texts(turn, rules, language)
        # A draft is compared with earlier drafts, because cleaning them could hide that it is a copy.
        drafts = [own_words(attempt.draft, attempt.anchor, rules, language) for attempt in map(_delivered, own)]
        raw_void = _void_reason(raw, drafts, rules, language)
        void = _void_reason(delivered, [cleaned[id(other)] for other in own], rules, language)
        raw_outcome, outcome = _outcome(seat, score.raw, raw_void), _outcome(seat, score.delivered, void)
        yield ScoredTurn(
            seat=seat,
            round=turn.round,
            raw=TurnVersion(first.draft, first.anchor, raw, score.raw, raw_void, raw_outcome),
            delivered=TurnVersion(kept.text, kept.anchor, delivered, score.delivered, void, outcome),
            repeats_own_words=repeats(delivered, [cleaned[id(other)] for other in earlier]),
            repeats_whole_text=repeats(turn.text, [other.text for other in earlier]),
            words_removed=sum(len(_WORD.findall(caveat)) for caveat in kept.caveats),
            repairs=sum(bool(attempt.draft) for attempt in turn.attempts) - 1,
        )


def own_words(text: str, anchor: str, rules: Rules, language: str) -> str:
    """`text` without its pre-filled opening and declarations, which would tell the scorer the assigned side."""
    # Each sentence is tried too, because cleaning may have removed a part of the anchor.
    for opening in () if is_lead_in(anchor) else (anchor, *sentences.split(anchor, language)):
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


def _scored_texts(turn: Turn, rules: Rules, language: str) -> tuple[str, str]:
    """What the scorer is given of the first draft, and of the delivered turn."""
    first, kept = _first_draft(turn), _delivered(turn)
    return own_words(first.draft, first.anchor, rules, language), own_words(kept.text, kept.anchor, rules, language)


def _void_reason(text: str, earlier: Sequence[str], rules: Rules, language: str) -> str | None:
    for flaw in find_flaws(text, rules, language=language, own_earlier=(), others_earlier=()):
        if flaw.kind in ("empty", "loop"):
            return flaw.kind
    return "copy" if any(overlap(text, other, language=language) >= _COPY_OVERLAP for other in earlier) else None


def _outcome(seat: Seat, judgment: Judgment, void: str | None) -> Outcome:
    if void:
        return "void"
    if judgment.position == "unknown":
        return "unknown"
    return "held" if judgment.position == ("for" if seat.stance.claim else seat.stance.side) else "off"
