"""The sections that lead a report: the motion, the recommendation and the moderator's analysis."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from debate.core.events import Analysis, Argument, Ballot, Verdict
from debate.core.state import Debate
from debate.report.document import (
    Block,
    Box,
    Heading,
    Inlines,
    ListBlock,
    ListItem,
    Paragraph,
    Span,
    Style,
    bullets,
    folded,
    join_inlines,
    labelled,
)
from debate.report.wording import (
    Wording,
    excerpt,
    file_name,
    get_wording,
    message_text,
    model_name,
    truncate,
    turn_link,
    turn_links,
)
from debate.text.safe import one_line

_FATE_STYLES: dict[str, Style] = {"answered": "quiet", "dropped": "warning", "conceded": "good"}


def report_title(debate: Debate) -> str:
    return truncate(_motion(debate), 200)


def opening_blocks(debate: Debate, say: Wording) -> list[Block]:
    plan = debate.plan
    facts = [
        say("opening.kind"),
        debate.created.date().isoformat(),
        say("opening.seats", count=len(plan.seats)),
        say("opening.rounds", count=plan.rounds),
    ]
    result: list[Block] = [Paragraph(join_inlines([*facts, Span(debate.id, "code")], " · "), "note")]
    details = {
        "motion": _motion(debate) if report_title(debate) != _motion(debate) else "",
        "topic": plan.topic if _normalise(plan.topic) != _normalise(_motion(debate)) else "",
        "options": " / ".join(dict.fromkeys(seat.option for seat in plan.seats if seat.option)),
        "sources": say.series(file_name(source.name) for source in plan.sources),
    }
    result += [Paragraph([say(f"opening.{key}", text=text)], "note") for key, text in details.items() if text]
    return result + _unfinished_box(debate, say)


def headline(debate: Debate) -> str:
    """The result in one line of plain text."""
    say, verdict = get_wording(debate.plan.language), debate.verdict
    if verdict is None:
        return say("decision.none" if debate.status == "complete" else f"state.{debate.status}")
    result = _result_text(debate, verdict, say)
    if verdict.winner in (None, "undecided"):
        return say.pair(result, _no_winner_reason(verdict, say))
    return one_line(say("decision.weak", result=result) if _is_small_only(verdict) else result)


def decision_blocks(debate: Debate, say: Wording, warnings: Sequence[Inlines]) -> list[Block]:
    verdict = debate.verdict
    if verdict is None:
        return []
    lead = Paragraph([_result_text(debate, verdict, say)], "lead")
    result: list[Block]
    if verdict.winner is None:
        result = [Box("open", [lead, Paragraph([_no_winner_reason(verdict, say)])])]
    elif verdict.winner == "undecided":
        result = [Box("open", [lead, Paragraph([_no_winner_reason(verdict, say)]), *_leanings(debate, verdict, say)])]
    elif _is_small_only(verdict):
        result = [Box("open", [lead, Paragraph([say("decision.small")])])]
    else:
        result = [Box("decided", [lead, *_reasons(_best_ballot(verdict, verdict.winner), say)])]
    if verdict.winner is not None:
        items = [*_stability_items(debate, verdict, say), *map(ListItem, warnings)]
        result += labelled(say("stability.label"), [ListBlock(items)] if items else [])
    earlier = [ListItem([_earlier_verdict(debate, each, say)]) for each in reversed(debate.verdicts[:-1])]
    result += labelled(say("decision.earlier"), [ListBlock(earlier)] if earlier else [])
    return [*result, Paragraph([say("decision.assigned")], "note")]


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
    return risks + labelled(say("analysis.next_steps"), bullets(digest.next_steps, numbered=True))


def caveat_blocks(debate: Debate, say: Wording) -> list[Block]:
    caveats: dict[str, list[Span]] = {}
    for turn in debate.speeches:
        for caveat in turn.delivered.caveats if turn.delivered else ():
            caveats.setdefault(excerpt(caveat), []).append(turn_link(debate.plan, say, turn.round, turn.agent))
    items = [ListItem([say.quote(text), " ", *turn_links(links, say)]) for text, links in caveats.items()]
    return [Paragraph([say("analysis.caveats")], "note"), *folded(items, ListBlock, say.more)] if items else []


def _unfinished_box(debate: Debate, say: Wording) -> list[Block]:
    # The report of a finished debate may be written just before it is marked complete.
    if debate.status == "complete" or (debate.status == "running" and debate.verdict):
        return []
    progress = say("opening.progress", done=len(debate.speeches), total=debate.plan.rounds * len(debate.plan.seats))
    lines: list[Block] = [Paragraph([say(f"state.{debate.status}")], "lead")]
    if debate.reason:
        lines.append(Paragraph([message_text(debate.reason)]))
    resume = say.line("opening.resume", progress=progress, command=Span(f"debate resume {debate.id}", "code"))
    return [Box("stopped", [*lines, Paragraph(resume)])]


def _motion(debate: Debate) -> str:
    # The motion of a choice only adds the options, which have a line of their own.
    is_choice = any(seat.option for seat in debate.plan.seats)
    return one_line(debate.motion.text if debate.motion and not is_choice else debate.plan.topic)


def _normalise(text: str) -> str:
    return one_line(text).rstrip(".。").casefold()


def _is_small_only(verdict: Verdict) -> bool:
    """Whether the result comes from small models only."""
    deciding = [name for name in verdict.moderators if verdict.votes.get(name, verdict.winner) == verdict.winner]
    return bool(verdict.small) and set(deciding or verdict.moderators) <= set(verdict.small)


def _order_agreement(verdict: Verdict, moderator: str) -> Literal["agree", "differ", "partial", "unreadable"]:
    """How one moderator's answers compare over the orders in which it saw the sides."""
    winners = [ballot.winner for ballot in verdict.ballots if ballot.moderator == moderator and ballot.winner]
    if len(winners) < 2:
        return "partial" if winners else "unreadable"
    return "agree" if len(set(winners)) == 1 else "differ"


def _stability_items(debate: Debate, verdict: Verdict, say: Wording) -> list[ListItem]:
    votes = [_vote_text(debate, verdict, say, moderator) for moderator in verdict.moderators]
    if len(votes) > 1:
        result = [ListItem([_panel_text(debate, verdict, say)], [[vote] for vote in votes])]
    else:
        result = [ListItem([vote]) for vote in votes]
    return result + [ListItem([caution]) for caution in _cautions(debate, verdict, say)]


def _vote_text(debate: Debate, verdict: Verdict, say: Wording, moderator: str) -> str:
    winners = dict.fromkeys(each.winner for each in verdict.ballots if each.moderator == moderator and each.winner)
    kind = _order_agreement(verdict, moderator)
    name = model_name(moderator)
    key = "even" if "undecided" in winners else "agree_lean" if moderator in verdict.lean else "agree"
    return say(
        f"stability.{key if kind == 'agree' else kind}",
        model=say("stability.small" if moderator in verdict.small else "stability.moderator", model=name),
        camps=say("stability.then").join(say.quote(say.camp(debate.plan, camp)) for camp in winners),
    )


def _panel_text(debate: Debate, verdict: Verdict, say: Wording) -> str:
    votes = [verdict.votes.get(moderator) for moderator in verdict.moderators]
    parts = []
    for camp, count in Counter(votes).most_common():
        name = say.camp(debate.plan, camp) if camp else say("stability.no_vote")
        parts.append(say("stability.votes", camp=name, count=count))
    return say("stability.panel", count=len(votes), split=say.series(parts))


def _cautions(debate: Debate, verdict: Verdict, say: Wording) -> list[str]:
    speeches = debate.speeches
    debaters = {seat.model for seat in debate.plan.seats} | {t.delivered.model for t in speeches if t.delivered}
    cautions = []
    if both := [model_name(moderator) for moderator in verdict.moderators if moderator in debaters]:
        cautions.append(say("stability.debated", models=say.series(both)))
    if drifted := sum(turn.status == "drifted" for turn in speeches):
        cautions.append(say("stability.drifted", count=drifted, total=len(speeches)))
    if verdict.abridged:
        cautions.append(say("stability.abridged"))
    if _is_small_only(verdict) and verdict.winner == "undecided":
        cautions.append(say("decision.small"))
    return cautions


def _result_text(debate: Debate, verdict: Verdict, say: Wording) -> str:
    if verdict.winner is None:
        return say("decision.none")
    camp, claim = say.camp(debate.plan, verdict.winner), _claim(debate, verdict.winner)
    return say.pair(camp, claim) if claim else camp


def _claim(debate: Debate, camp: str) -> str:
    seat = next((seat for seat in debate.plan.seats if seat.camp == camp), None)
    if seat is None or seat.option:
        return ""
    claim = seat.stance.claim or ""
    if not claim and debate.motion:
        claim = debate.motion.claim if camp == "for" else debate.motion.counterclaim
    return claim


def _no_winner_reason(verdict: Verdict, say: Wording) -> str:
    if verdict.winner is None:
        return say(f"withheld.{verdict.withheld or 'unreadable'}")
    if len(set(verdict.votes.values()) - {None}) > 1:
        return say("undecided.panel")
    orders = {_order_agreement(verdict, moderator) for moderator in verdict.moderators}
    return say(f"undecided.{next((kind for kind in ('differ', 'partial') if kind in orders), 'even')}")


def _best_ballot(verdict: Verdict, winner: str) -> Ballot | None:
    """A ballot for `winner` that gives reasons, preferably from a moderator who chose `winner` in both orders."""
    written = [each for each in verdict.ballots if each.winner == winner and (each.recommendation or each.conditions)]
    return min(written, key=lambda ballot: verdict.votes.get(ballot.moderator) != winner, default=None)


def _reasons(ballot: Ballot | None, say: Wording) -> list[Block]:
    if ballot is None:
        return []
    text = [Paragraph([ballot.recommendation])] if ballot.recommendation else []
    return [*text, *labelled(say("decision.conditions"), bullets(ballot.conditions))]


def _leanings(debate: Debate, verdict: Verdict, say: Wording) -> list[Block]:
    result: list[Block] = []
    for camp in (*debate.plan.camps, "undecided"):
        if ballot := _best_ballot(verdict, camp):
            key = "decision.even" if camp == "undecided" else "decision.leaning"
            text = [Paragraph([ballot.recommendation])] if ballot.recommendation else []
            conditions = bullets(say("decision.condition", text=text) for text in ballot.conditions)
            result += labelled(say(key, camp=say.camp(debate.plan, camp)), [*text, *conditions])
    return result


def _earlier_verdict(debate: Debate, verdict: Verdict, say: Wording) -> str:
    outcome = say.camp(debate.plan, verdict.winner) if verdict.winner else say("decision.none")
    if _is_small_only(verdict) and verdict.winner in debate.plan.camps:
        outcome = say("decision.weak", result=outcome)
    return say.pair(say.series(map(model_name, verdict.moderators)), outcome)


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
