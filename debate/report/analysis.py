"""The sections after the brief: the moderator's reasoning and analysis, the checked claims, and the follow-ups."""

from collections.abc import Sequence

from debate.core.paths import model_name
from debate.core.state import Debate
from debate.core.verdict import MODERATOR, Analysis, Argument, Ballot, Claim
from debate.report.document import (
    Block,
    Fold,
    Heading,
    Inlines,
    ListBlock,
    ListItem,
    Paragraph,
    Span,
    SpeechBlock,
    Style,
    bullets,
    folded,
    join_inlines,
    labelled,
)
from debate.report.wording import Wording, excerpt, turn_link, turn_links
from debate.text.sentences import without_sentences

_QUERY_CHARACTERS = 120
_FATE_STYLES: dict[str, Style] = {"answered": "quiet", "dropped": "warning", "conceded": "good"}
_CLAIM_STYLES: dict[str, Style] = {
    "contradicted": "bad",
    "unsupported": "warning",
    "unchecked": "quiet",
    "derived": "good",
    "supported": "good",
}


def reasoning_blocks(debate: Debate, say: Wording, shown: str) -> list[Block]:
    """Each ballot's reasoning, unless the brief has `shown` all of it. Sentences that were found false are left out."""
    verdict = debate.verdict
    cast = (*verdict.ballots, *filter(None, [verdict.reasons])) if verdict else ()
    claims = debate.checked.claims if debate.checked else ()
    false = [claim.text for claim in claims if claim.agent == MODERATOR and is_flagged(claim)]
    written: dict[str, Ballot] = {}
    for ballot in cast:
        if text := without_sentences(ballot.reasoning, false):
            written.setdefault(text, ballot)
    if [*written] == [shown]:
        return []
    result: list[Block] = []
    for text, ballot in written.items():
        model = model_name(ballot.moderator)
        label = (
            say("analysis.ballot", model=model, camp=say.camp(debate.plan, ballot.winner)) if ballot.winner else model
        )
        result += labelled(label, [Paragraph([text])])
    return result


def claim_blocks(debate: Debate, say: Wording, claims: Sequence[Claim]) -> list[Block]:
    """What is contradicted or falsely cited, and then the rest in a fold."""
    if not claims:
        return []
    ordered = sorted(claims, key=lambda claim: list(_CLAIM_STYLES).index(claim.status))
    leading = claim_items(debate, say, [claim for claim in ordered if is_flagged(claim)])
    rest = claim_items(debate, say, [claim for claim in ordered if not is_flagged(claim)])
    counts = {status: len({claim.text for claim in claims if claim.status == status}) for status in _CLAIM_STYLES}
    summary = say.series(say("claims.count", status=say(f"claims.{s}"), count=n) for s, n in counts.items() if n)
    if not debate.references:
        note = say("claims.unsourced")
    elif debate.checked:
        note = say("web.checked" if debate.pages else "claims.sourced", model=model_name(debate.checked.reader))
    else:
        note = say("claims.unread")
    return [
        Paragraph([summary]),
        *folded(leading, ListBlock, say.more),
        *([Fold(say("claims.rest" if leading else "claims.all", count=len(rest)), [ListBlock(rest)])] if rest else []),
        Paragraph([note], "note"),
    ]


def is_flagged(claim: Claim) -> bool:
    return claim.status == "contradicted" or bool(claim.false_citation)


def claim_items(debate: Debate, say: Wording, claims: Sequence[Claim]) -> list[ListItem]:
    """One item for each sentence, however often it was said."""
    repeats: dict[str, list[Claim]] = {}
    for claim in claims:
        repeats.setdefault(claim.text, []).append(claim)
    items = []
    for claim, *others in repeats.values():
        status = Span(say(f"claims.{claim.status}"), _CLAIM_STYLES[claim.status])
        links = turn_links([_speaker_link(debate, say, each) for each in (claim, *others)], say)
        details = (
            claim.quote and say.pair(claim.place or "", say.quote(excerpt(claim.quote, 300))),
            claim.calculation and say("claims.calculation", text=_with_ids(claim.calculation, debate)),
            claim.false_citation and say("claims.false_citation", text=claim.false_citation),
        )
        line = [*say.line("common.pair", name=status, value=say.quote(excerpt(claim.text, 240))), " ", *links]
        items.append(ListItem(line, [[text] for text in details if text]))
    return items


def answer_blocks(debate: Debate, say: Wording) -> list[Block]:
    result: list[Block] = []
    for each in debate.answers:
        speaker = say.speaker(debate.plan, each.agent)
        note: Inlines = [say("answers.by", speaker=speaker, model=model_name(each.model))]
        if each.related:
            links = [turn_link(debate.plan, say, round, agent) for round, agent in each.related]
            note = [*note, say("common.space"), say("answers.related"), *turn_links(links, say)]
        result += [Heading(3, [each.question]), SpeechBlock(each.answer), Paragraph(note, "aside")]
    return result


def question_blocks(debate: Debate, say: Wording) -> list[Block]:
    items = []
    for each in _analysis(debate).questions:
        details = [[say("analysis.evidence", text=each.evidence)]] if each.evidence else []
        items.append(ListItem([Span(each.question, "strong")], details))
    return [ListBlock(items, numbered=True)] if items else []


def argument_blocks(debate: Debate, say: Wording) -> list[Block]:
    plan, arguments = debate.plan, _analysis(debate).arguments
    result: list[Block] = []
    for camp in dict.fromkeys([*plan.camps, *(seat.agent for seat in plan.seats), *(each.camp for each in arguments)]):
        if items := [_argument_item(debate, say, each) for each in arguments if each.camp == camp]:
            name = say.camp(plan, camp)
            title = name if camp in plan.camps else say("analysis.points", seat=name)
            result += [Heading(3, [title]), ListBlock(items)]
    if fates := [fate for fate in _FATE_STYLES if any(each.fate == fate for each in arguments)]:
        result.append(Paragraph([say("common.space").join(say(f"fate.{fate}_means") for fate in fates)], "note"))
    if result and debate.verdict and set(debate.verdict.moderators) <= {*debate.verdict.small, *debate.verdict.lean}:
        result.insert(0, Paragraph([say("analysis.extracts")], "note"))
    return result


def agreement_blocks(debate: Debate, say: Wording) -> list[Block]:
    digest = _analysis(debate)
    common = labelled(say("analysis.common_ground"), bullets(digest.common_ground))
    return common + labelled(say("analysis.dissent"), bullets(digest.dissent))


def outlook_blocks(debate: Debate, say: Wording) -> list[Block]:
    digest = _analysis(debate)
    risks = labelled(say("analysis.risks"), bullets(digest.risks))
    missed = labelled(say("analysis.missed"), bullets(digest.missed))
    return risks + missed + labelled(say("analysis.next_steps"), bullets(digest.next_steps, numbered=True))


def caveat_blocks(debate: Debate, say: Wording) -> list[Block]:
    caveats: dict[str, list[Span]] = {}
    for turn in debate.speeches:
        for caveat in turn.delivered.caveats if turn.delivered else ():
            caveats.setdefault(excerpt(caveat), []).append(turn_link(debate.plan, say, turn.round, turn.agent))
    items = [ListItem([say.quote(text), " ", *turn_links(links, say)]) for text, links in caveats.items()]
    return [Paragraph([say("analysis.caveats")], "note"), *folded(items, ListBlock, say.more)] if items else []


def _speaker_link(debate: Debate, say: Wording, claim: Claim) -> Span:
    if claim.agent == MODERATOR:
        return Span(say("health.moderator"), "quiet")
    return turn_link(debate.plan, say, claim.round, claim.agent)


def _analysis(debate: Debate) -> Analysis:
    return debate.verdict.digest if debate.verdict else Analysis()


def _argument_item(debate: Debate, say: Wording, argument: Argument) -> ListItem:
    marks = [Span(say(f"fate.{argument.fate}"), _FATE_STYLES[argument.fate])] if argument.fate else []
    if debate.has_spoken(argument.round, argument.agent):
        marks.insert(0, turn_link(debate.plan, say, argument.round, argument.agent))
    details: list[Inlines] = [join_inlines(marks, " · ")] if marks else []
    quote = say.quote(excerpt(argument.quote)) if argument.quote else ""
    if argument.quote and excerpt(argument.quote) == excerpt(argument.point):
        return ListItem([quote], details)
    return ListItem([excerpt(argument.point)], [[quote], *details] if quote else details)


def _with_ids(calculation: str, debate: Debate) -> str:
    """A long query is named by its id, since the report lists it once under that."""
    for each in sorted(debate.evidence, key=lambda each: -len(each.request)):
        if len(each.request) > _QUERY_CHARACTERS:
            calculation = calculation.replace(each.request, each.id)
    return calculation
