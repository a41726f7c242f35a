"""A report's first screen: the motion, the decision brief, and what an extension changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from debate.core.events import Claim, Verdict
from debate.core.paths import file_name, model_name
from debate.core.state import Debate
from debate.report.analysis import claim_items, is_flagged
from debate.report.document import (
    Block,
    Box,
    Inlines,
    ListBlock,
    ListItem,
    Paragraph,
    Span,
    bullets,
    join_inlines,
    labelled,
)
from debate.report.evidence import sources_text
from debate.report.stability import is_small_only, no_winner_reason, stability_items
from debate.report.wording import Wording, excerpt, get_wording, message_text, truncate
from debate.text.safe import one_line
from debate.text.sentences import truncate_tokens

_WHY_TOKENS = 130
_WHY_TOKENS_WITH_DOCUMENTS = 300  # for figures and clauses
_CONTEXT_CHARACTERS = 300
_MAX_FLAGGED = 2


@dataclass(frozen=True)
class VerdictSummary:
    """The verdict in brief, as the report and the web page show it."""

    result: str
    caveat: str = ""
    """Why there is no winner, or why the result is weak."""
    advice: str = ""
    why: str = ""
    conditions: tuple[str, ...] = ()
    objection: str = ""
    question: str = ""
    """What would settle an undecided debate."""
    next_step: str = ""


def summarise(debate: Debate) -> VerdictSummary:
    """The newest verdict of a debate that has one."""
    verdict = debate.verdicts[-1]
    say, digest = get_wording(debate.plan.language), verdict.digest
    result, next_step = _result_text(debate, verdict, say), next(iter(digest.next_steps), "")
    if verdict.withheld:
        return VerdictSummary(result, no_winner_reason(verdict, say))
    if verdict.winner == "undecided":
        question = digest.questions[0].question if digest.questions else ""
        return VerdictSummary(result, no_winner_reason(verdict, say), question=question, next_step=next_step)
    return VerdictSummary(
        result,
        caveat=say("decision.small") if is_small_only(verdict) and verdict.winner else "",
        advice=advice(debate),
        why=why(debate),
        conditions=verdict.ballot.conditions if verdict.ballot else (),
        objection=_objection(debate, verdict),
        next_step=next_step,
    )


def report_title(debate: Debate) -> str:
    return truncate(_motion(debate), 200)


def opening_blocks(debate: Debate, say: Wording) -> list[Block]:
    plan = debate.plan
    facts = [
        say("opening.kind"),
        debate.created.astimezone().date().isoformat(),
        say("opening.seats", count=len(plan.seats)),
        say("opening.rounds", count=plan.rounds),
    ]
    result: list[Block] = [Paragraph(join_inlines([*facts, Span(debate.id, "code")], " · "), "note")]
    details = {
        "motion": _motion(debate) if report_title(debate) != _motion(debate) else "",
        "topic": plan.topic if _normalise(plan.topic) != _normalise(_motion(debate)) else "",
        "context": truncate(plan.context or "", _CONTEXT_CHARACTERS),
        "options": " / ".join(dict.fromkeys(seat.option for seat in plan.seats if seat.option)),
        "sources": sources_text(debate.sources_read, say),
    }
    result += [Paragraph([say(f"opening.{key}", text=text)], "note") for key, text in details.items() if text]
    return result + _unfinished_box(debate, say)


def headline(debate: Debate) -> str:
    """The result in one line of plain text."""
    say, verdict = get_wording(debate.plan.language), debate.verdict
    if verdict is None:
        return say("decision.none" if debate.status == "complete" else f"state.{debate.status}")
    result = _result_text(debate, verdict, say)
    if verdict.withheld or verdict.winner == "undecided":
        return say.pair(result, no_winner_reason(verdict, say))
    return one_line(say("decision.weak", result=result) if is_small_only(verdict) else result)


def advice(debate: Debate) -> str:
    """What the moderator recommends, if that says more than the headline."""
    verdict = debate.verdict
    if not (verdict and verdict.winner and verdict.ballot):
        return ""
    text = verdict.ballot.recommendation
    seat = next((seat for seat in debate.plan.seats if seat.camp == verdict.winner), None)
    claim = (seat and seat.stance.claim) or _claim(debate, verdict.winner)
    return "" if _normalise(text) == _normalise(claim) else text


def why(debate: Debate) -> str:
    """The start of the moderator's reasoning."""
    reasoning = debate.verdict.ballot.reasoning if debate.verdict and debate.verdict.ballot else ""
    tokens = _WHY_TOKENS_WITH_DOCUMENTS if debate.plan.sources else _WHY_TOKENS
    return truncate_tokens(reasoning, tokens, debate.plan.language).strip() or truncate(reasoning, 4 * tokens)


def outdated_text(debate: Debate, say: Wording) -> str:
    """Empty unless rounds have been added since the verdict."""
    is_outdated = debate.verdict and debate.needs_verdict
    return say("decision.outdated", round=debate.extensions[-1].first_round - 1) if is_outdated else ""


def decision_blocks(debate: Debate, say: Wording, claims: Sequence[Claim], *, alone: bool = False) -> list[Block]:
    """With `alone`, nothing refers to the rest of the report."""
    verdict = debate.verdict
    if verdict is None:
        return []
    summary = summarise(debate)
    lines = [Paragraph([summary.result], "lead"), *_paragraph(summary.caveat)]
    if verdict.winner == "undecided":
        lines += [*_leanings(debate, verdict, say), *_what_would_settle(debate, verdict, say)]
    lines += [
        *_paragraph(summary.advice),
        *labelled(say("decision.why"), _paragraph(summary.why)),
        *labelled(say("decision.conditions"), bullets(summary.conditions)),
        *labelled(say("decision.against" if verdict.winner else "decision.dissent"), _paragraph(summary.objection)),
        *labelled(say("decision.next"), _paragraph(summary.next_step)),
    ]
    items = [] if verdict.withheld else stability_items(debate, verdict, say)
    items += map(ListItem, _claim_warning(debate, say, claims))
    return [
        *_paragraph(outdated_text(debate, say)),
        Box("open" if summary.caveat else "decided", lines),
        *_flagged_claims(debate, say, claims),
        *labelled(say("stability.label"), [ListBlock(items)] if items else []),
        *([] if alone else _earlier_verdicts(debate, say)),
        Paragraph([say("decision.advisers" if debate.plan.is_panel else "decision.assigned")], "note"),
    ]


def change_blocks(debate: Debate, say: Wording) -> list[Block]:
    """For each extension: what the user added, and the verdict before and after."""
    result: list[Block] = []
    ends = [*(each.verdicts_before for each in debate.extensions[1:]), len(debate.verdicts)]
    for extension, end in zip(debate.extensions, ends, strict=False):
        event, first = extension.event, extension.first_round
        lines = [say("changes.note", text=event.note)] if event.note else []
        if event.sources:
            lines.append(say("changes.sources", text=say.series(file_name(source.name) for source in event.sources)))
        if 0 < extension.verdicts_before < end:
            before, after = debate.verdicts[extension.verdicts_before - 1], debate.verdicts[end - 1]
            lines += _difference(debate, before, after, say)
        label = say("changes.rounds", count=len(event.phases), first=first, last=first + len(event.phases) - 1)
        result += [Paragraph([label], "label"), *bullets(lines)]
    return result


def _difference(debate: Debate, before: Verdict, after: Verdict, say: Wording) -> list[str]:
    old, new = (_result_text(debate, verdict, say) for verdict in (before, after))
    if old == new:
        lines = [say("changes.same", text=new)]
    else:
        lines = [say("changes.before", text=old), say("changes.after", text=new)]
    earlier, later = before.ballot, after.ballot
    if earlier and later and before.winner and earlier.recommendation not in ("", later.recommendation):
        lines.append(say("changes.recommendation", text=earlier.recommendation))
    if earlier and earlier.conditions and not (later and later.conditions == earlier.conditions):
        lines.append(say("changes.conditions", text=say("common.space").join(earlier.conditions)))
    return lines


def _objection(debate: Debate, verdict: Verdict) -> str:
    """The moderator's choice or, if it named none, the first point of a side that lost."""
    if verdict.ballot and verdict.ballot.objection:
        return verdict.ballot.objection
    losers = [camp for camp in debate.plan.camps if verdict.winner not in (camp, None)]
    points = (excerpt(each.point, 400) for each in verdict.digest.arguments if each.camp in losers)
    return next(points, "") or next(iter(verdict.digest.dissent), "")


def _what_would_settle(debate: Debate, verdict: Verdict, say: Wording) -> list[Block]:
    digest = verdict.digest
    items = [
        ListItem([each.question], [[say("analysis.evidence", text=each.evidence)]] if each.evidence else [])
        for each in digest.questions[:2]
    ]
    command = Span(f"debate extend {debate.id} --note TEXT", "code")
    settle: list[Block] = [ListBlock(items)] if items else [Paragraph(say.line("decision.add_facts", command=command))]
    return labelled(say("decision.settle"), settle)


def _flagged_claims(debate: Debate, say: Wording, claims: Sequence[Claim]) -> list[Block]:
    flagged = sorted(filter(is_flagged, claims), key=lambda claim: claim.status != "contradicted")
    items = claim_items(debate, say, flagged)
    shown: list[Block] = [ListBlock(items[:_MAX_FLAGGED])] if items else []
    if len(items) > _MAX_FLAGGED:
        shown.append(Paragraph([Span(say.more(len(items) - _MAX_FLAGGED), link="claims")], "note"))
    return labelled(say("claims.flagged"), shown)


def _claim_warning(debate: Debate, say: Wording, claims: Sequence[Claim]) -> list[Inlines]:
    open_claims = {c.text for c in claims if c.status in ("unsupported", "unchecked") and not is_flagged(c)}
    link = Span(say("claims.statements", count=len(open_claims)), link="claims")
    key = "claims.warning" if debate.plan.sources else "claims.warning_unsourced"
    return [say.line(key, statements=link)] if open_claims else []


def _earlier_verdicts(debate: Debate, say: Wording) -> list[Block]:
    earlier = [ListItem([_earlier_verdict(debate, each, say)]) for each in reversed(debate.earlier_verdicts)]
    return labelled(say("decision.earlier"), [ListBlock(earlier)] if earlier else [])


def _paragraph(text: str) -> list[Block]:
    return [Paragraph([text])] if text else []


def _unfinished_box(debate: Debate, say: Wording) -> list[Block]:
    # The report of a finished debate may be written just before it is marked complete.
    if debate.status == "complete" or (debate.status == "running" and not debate.needs_verdict):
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


def _result_text(debate: Debate, verdict: Verdict, say: Wording) -> str:
    if verdict.winner is None:
        return verdict.ballot.recommendation if verdict.ballot else say("decision.none")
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


def _leanings(debate: Debate, verdict: Verdict, say: Wording) -> list[Block]:
    result: list[Block] = []
    for camp in (*debate.plan.camps, "undecided"):
        if ballot := verdict.ballot_for(camp):
            key = "decision.even" if camp == "undecided" else "decision.leaning"
            is_bare = _normalise(ballot.recommendation) == _normalise(_claim(debate, camp))
            text = _paragraph(ballot.reasoning if is_bare else ballot.recommendation)
            conditions = bullets(say("decision.condition", text=text) for text in ballot.conditions)
            result += labelled(say(key, camp=say.camp(debate.plan, camp)), [*text, *conditions])
    return result


def _earlier_verdict(debate: Debate, verdict: Verdict, say: Wording) -> str:
    outcome = say.camp(debate.plan, verdict.winner) if verdict.winner else _result_text(debate, verdict, say)
    if is_small_only(verdict) and verdict.winner in debate.plan.camps:
        outcome = say("decision.weak", result=outcome)
    return say.pair(say.series(map(model_name, verdict.moderators)), outcome)
