"""A verdict in a few lines of plain text, which the report, the terminal and the page all show."""

from collections.abc import Iterator
from dataclasses import dataclass

from debate.core.result import claims_of
from debate.core.state import Debate
from debate.core.verdict import Ballot, KeyFigure, Verdict, most_probable
from debate.report.analysis import is_flagged
from debate.report.evidence import link_of
from debate.report.stability import is_small_only, no_winner_reason
from debate.report.wording import Wording, excerpt, get_wording, percent, truncate
from debate.text.safe import one_line
from debate.text.sentences import truncate_tokens
from debate.text.terms import alphanumerics

_WHY_TOKENS = 130
_WHY_TOKENS_WITH_DOCUMENTS = 300  # for figures and clauses
_RANKS = {"supported": 0, "derived": 0, "unsupported": 2}


@dataclass(frozen=True)
class RankedOutcome:
    name: str
    probability: float
    first: float | None
    """Before the debate."""


@dataclass(frozen=True)
class FigureRow:
    label: str
    value: str
    source: str
    url: str | None


@dataclass(frozen=True)
class Leaning:
    """The reasons of a ballot for one outcome."""

    label: str
    reasons: tuple[str, ...]
    figures: tuple[FigureRow, ...]
    conditions: tuple[str, ...]


@dataclass(frozen=True)
class VerdictSummary:
    result: str
    caveat: str = ""
    """Why there is no winner, or why the result is weak."""
    confidence: str = ""
    outcomes: tuple[RankedOutcome, ...] = ()
    """The most probable first."""
    leanings: tuple[Leaning, ...] = ()
    """For a tie, and for an undecided verdict from before format 3, which has no probabilities."""
    advice: str = ""
    steps: tuple[str, ...] = ()
    why: str = ""
    figures: tuple[FigureRow, ...] = ()
    conditions: tuple[str, ...] = ()
    objection: str = ""
    first_answer: str = ""
    """Whether the debate changed the moderator's answer, and what did."""
    question: str = ""
    """What would settle an undecided debate."""
    next_step: str = ""


def summarise(debate: Debate) -> VerdictSummary:
    """The newest verdict of a debate that has one."""
    verdict = debate.verdicts[-1]
    say, digest, reasons = get_wording(debate.plan.language), verdict.digest, verdict.ballot
    result, next_step = result_text(debate, verdict, say), next(iter(digest.next_steps), "")
    if verdict.withheld:
        return VerdictSummary(result, no_winner_reason(verdict, say))
    is_undecided = verdict.winner == "undecided"
    caveat = say("decision.small") if is_small_only(verdict) and verdict.winner else ""
    question = digest.questions[0].question if is_undecided and digest.questions else ""
    has_no_reasons = is_undecided and not (verdict.leaning or verdict.reasons)
    leanings = tuple(_leanings(debate, verdict, say)) if has_no_reasons else ()
    if is_undecided and not verdict.probabilities:
        caveat = no_winner_reason(verdict, say)
        return VerdictSummary(result, caveat, leanings=leanings, question=question, next_step=next_step)
    return VerdictSummary(
        result,
        caveat=no_winner_reason(verdict, say) if is_undecided else caveat,
        confidence=_confidence_text(verdict, say),
        outcomes=_outcomes(debate, verdict, say),
        leanings=leanings,
        advice=_advice(debate),
        steps=reasons.steps if reasons else (),
        why=why(debate),
        figures=_figure_rows(reasons, debate, say) if reasons else (),
        conditions=reasons.conditions if reasons else (),
        objection=_objection(debate, verdict, say),
        first_answer=_first_answer(debate, verdict, say),
        question=question,
        next_step=next_step,
    )


def headline(debate: Debate) -> str:
    """The result in one line."""
    say, verdict = get_wording(debate.plan.language), debate.verdict
    if verdict is None:
        return say("decision.none" if debate.status == "complete" else f"state.{debate.status}")
    result = result_text(debate, verdict, say)
    if verdict.probabilities:
        return one_line(with_probability(result, verdict, say))
    if verdict.withheld or verdict.winner == "undecided":
        return say.pair(result, no_winner_reason(verdict, say))
    return one_line(say("decision.weak", result=result) if is_small_only(verdict) else result)


def _advice(debate: Debate) -> str:
    """What the moderator recommends, if that says more than the headline."""
    verdict = debate.verdict
    if not (verdict and verdict.winner and verdict.ballot):
        return ""
    text, camp = verdict.ballot.recommendation, verdict.leaning or ""
    claim = debate.motion.claim_of(debate.plan.advocate(camp)) if debate.motion and camp in debate.plan.camps else ""
    return "" if is_same_text(text, claim) else text


def why(debate: Debate) -> str:
    """The start of the moderator's reasoning."""
    reasoning = debate.verdict.ballot.reasoning if debate.verdict and debate.verdict.ballot else ""
    tokens = _WHY_TOKENS_WITH_DOCUMENTS if debate.references else _WHY_TOKENS
    return truncate_tokens(reasoning, tokens, debate.plan.language).strip() or truncate(reasoning, 4 * tokens)


def result_text(debate: Debate, verdict: Verdict, say: Wording) -> str:
    if verdict.winner is None:
        return (verdict.ballot and verdict.ballot.recommendation) or say("decision.none")
    camp = verdict.leaning or verdict.winner
    name, claim = say.camp(debate.plan, camp), _claim_text(debate, camp)
    if camp != verdict.winner:
        name = say("decision.leans", camp=say.quote(name))
    return say.pair(name, claim) if claim else name


def with_probability(text: str, verdict: Verdict, say: Wording) -> str:
    if not (verdict.probabilities and verdict.leaning):
        return text
    return say("decision.with_probability", text=text, percent=percent(verdict.probabilities[verdict.leaning]))


def _confidence_text(verdict: Verdict, say: Wording) -> str:
    if not (verdict.probabilities and verdict.leaning):
        return ""
    key = "decision.calibrated" if verdict.calibrated else "decision.confidence"
    return say(key, percent=percent(verdict.probabilities[verdict.leaning]))


def _claim_text(debate: Debate, camp: str) -> str:
    """Empty for `undecided`, and for an option, whose name says it."""
    has_claim = camp in debate.plan.camps and camp not in debate.plan.options
    return debate.motion.claim_of(debate.plan.advocate(camp)) if has_claim and debate.motion else ""


def _figure_rows(ballot: Ballot, debate: Debate, say: Wording) -> tuple[FigureRow, ...]:
    return tuple(FigureRow(each.label, each.value, *_source(each, debate, say)) for each in ballot.figures)


def is_same_text(one: str, other: str) -> bool:
    return one_line(one).rstrip(".。").casefold() == one_line(other).rstrip(".。").casefold()


def _outcomes(debate: Debate, verdict: Verdict, say: Wording) -> tuple[RankedOutcome, ...]:
    first = verdict.first_answer.probabilities if verdict.first_answer else {}
    ranked = sorted(verdict.probabilities.items(), key=lambda pair: -pair[1])
    return tuple(RankedOutcome(say.camp(debate.plan, camp), each, first.get(camp)) for camp, each in ranked)


def _leanings(debate: Debate, verdict: Verdict, say: Wording) -> Iterator[Leaning]:
    for camp in (*debate.plan.camps, "undecided"):
        if ballot := verdict.ballot_for(camp):
            key = "decision.even" if camp == "undecided" else "decision.leaning"
            is_bare = is_same_text(ballot.recommendation, _claim_text(debate, camp))
            reasons = [] if is_bare else [ballot.recommendation]
            reasons += [ballot.reasoning] if is_bare or verdict.probabilities else []
            label, figures = say(key, camp=say.camp(debate.plan, camp)), _figure_rows(ballot, debate, say)
            yield Leaning(label, tuple(filter(None, reasons)), figures, ballot.conditions)


def _first_answer(debate: Debate, verdict: Verdict, say: Wording) -> str:
    if not verdict.first_answer:
        return ""
    before = verdict.first_answer.probabilities
    if not (camp := most_probable(before)):
        return say("decision.first_even")
    key = "first_changed" if verdict.has_changed else "first_kept" if verdict.leaning else "first"
    text = say(f"decision.{key}", camp=say.quote(say.camp(debate.plan, camp)), percent=percent(before[camp]))
    cause = verdict.reasons.changed_by if verdict.reasons and verdict.has_changed else ""
    return say("common.space").join(filter(None, (text, cause)))


def _source(figure: KeyFigure, debate: Debate, say: Wording) -> tuple[str, str | None]:
    """Its name, and a web page's address. The id of a result or a page means nothing in a brief."""
    if figure.status not in ("supported", "derived"):
        return say(f"decision.figure_{figure.status}"), None
    place, url = figure.place or "", None
    if place.startswith(("--context", "--note")):
        return say("decision.figure_computed" if figure.status == "derived" else "decision.figure_given"), None
    if evidence := next((each for each in debate.evidence if place.partition(",")[0] == each.id), None):
        place = evidence.place
        if evidence.is_page:
            place, url = say.pair(evidence.site, evidence.title) if evidence.title else evidence.site, link_of(evidence)
    if figure.status == "derived":
        return say("decision.figure_derived" if place else "decision.figure_computed", place=place), url
    return place, url


def _objection(debate: Debate, verdict: Verdict, say: Wording) -> str:
    """The moderator's choice or, if it named none, a losing side's point that did best in the claim check."""
    if verdict.ballot and verdict.ballot.objection:
        return verdict.ballot.objection
    losers, claims = [camp for camp in debate.plan.camps if verdict.leaning not in (camp, None)], claims_of(debate)
    ranks = {}
    for argument in (each for each in verdict.digest.arguments if each.camp in losers):
        letters = alphanumerics(argument.point)
        # An option's point may begin "This prevents", and needs its name.
        point = say.pair(argument.camp, argument.point) if argument.camp in debate.plan.options else argument.point
        held = [each for each in claims if (own := alphanumerics(each.text)) in letters or letters in own]
        if not any(map(is_flagged, held)):
            ranks[point] = max((_RANKS.get(each.status, 1) for each in held), default=1)
    return excerpt(min(ranks, key=ranks.__getitem__), 400) if ranks else next(iter(verdict.digest.dissent), "")
