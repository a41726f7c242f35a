"""A report's first screen: the motion, the decision brief, and what an extension changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from debate.core.paths import file_name
from debate.core.state import Debate
from debate.core.verdict import Claim, Verdict
from debate.report.analysis import claim_items, is_flagged
from debate.report.document import (
    Block,
    Box,
    Inlines,
    ListBlock,
    ListItem,
    Paragraph,
    Span,
    Table,
    bullets,
    join_inlines,
    labelled,
)
from debate.report.evidence import sources_text, web_text
from debate.report.stability import cautions
from debate.report.summary import (
    FigureRow,
    Leaning,
    VerdictSummary,
    is_same_text,
    result_text,
    summarise,
    with_probability,
)
from debate.report.wording import Wording, get_wording, message_text, percent, truncate
from debate.text.safe import one_line

_CONTEXT_CHARACTERS = 300
_MAX_FLAGGED = 2


@dataclass(frozen=True)
class Change:
    label: str
    lines: Sequence[str]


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
        "topic": "" if is_same_text(plan.topic, _motion(debate)) else plan.topic,
        "context": truncate(plan.context or "", _CONTEXT_CHARACTERS),
        "proposed" if debate.proposals else "options": " / ".join(plan.options),
        "sources": sources_text(debate.sources_read, say),
        "web": web_text(debate, say),
    }
    result += [Paragraph([say(f"opening.{key}", text=text)], "note") for key, text in details.items() if text]
    return result + _unfinished_box(debate, say)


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
    lines = [Paragraph([summary.result], "lead"), *_paragraph(summary.caveat), *_paragraph(summary.advice)]
    lines += [
        *(block for each in summary.leanings for block in _leaning_blocks(each, say)),
        *bullets(summary.steps, numbered=True),
        *labelled(say("decision.sure"), _certainty(debate, summary, say)),
        *labelled(say("decision.why"), [*_paragraph(summary.why), *_figure_table(summary.figures, say)]),
        *labelled(say("decision.conditions"), bullets(summary.conditions)),
        *labelled(say("decision.against" if verdict.winner else "decision.dissent"), _paragraph(summary.objection)),
        *(_what_would_settle(debate, verdict, say) if verdict.winner == "undecided" else []),
        *labelled(say("decision.next"), _paragraph(summary.next_step)),
    ]
    items = [] if verdict.withheld else [ListItem([text]) for text in cautions(debate, verdict, say)]
    items += map(ListItem, _claim_warning(debate, say, claims))
    note = Paragraph([say("decision.advisers" if debate.plan.is_panel else "decision.assigned")], "note")
    return [
        *_paragraph(outdated_text(debate, say)),
        Box("open" if summary.caveat else "decided", lines),
        *_flagged_claims(debate, say, claims, alone),
        *labelled(say("decision.cautions"), [ListBlock(items)] if items else []),
        *([note] if debate.plan.rounds else []),
    ]


def change_blocks(debate: Debate) -> list[Block]:
    return [block for each in changes(debate) for block in (Paragraph([each.label], "label"), *bullets(each.lines))]


def changes(debate: Debate) -> list[Change]:
    """For each extension: what the user added, and the verdict before and after."""
    result, say = [], get_wording(debate.plan.language)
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
        result.append(Change(label, lines))
    return result


def _certainty(debate: Debate, summary: VerdictSummary, say: Wording) -> list[Block]:
    """Options are ranked. With two sides, one probability says it all, unless they tie."""
    text = say("common.space").join(filter(None, (summary.confidence, summary.first_answer)))
    if not (summary.outcomes and (debate.plan.options or len(summary.outcomes) > 2 or not summary.confidence)):
        return _paragraph(text)
    ranking = (say.pair(each.name, percent(each.probability)) for each in summary.outcomes)
    return [*_paragraph(text), *bullets(ranking, numbered=True)]


def _figure_table(rows: Sequence[FigureRow], say: Wording) -> list[Block]:
    head = [say(f"decision.figure_{column}") for column in ("label", "value", "source")]
    return [Table(head, [[[row.label], [row.value], [Span(row.source, url=row.url)]] for row in rows])] if rows else []


def _difference(debate: Debate, before: Verdict, after: Verdict, say: Wording) -> list[str]:
    old, new = (result_text(debate, verdict, say) for verdict in (before, after))
    if old == new and before.probabilities == after.probabilities:
        lines = [say("changes.same", text=with_probability(new, after, say))]
    else:
        lines = [
            say("changes.before", text=with_probability(old, before, say)),
            say("changes.after", text=with_probability(new, after, say)),
        ]
    earlier, later = before.ballot, after.ballot
    if earlier and later and before.winner and earlier.recommendation not in ("", later.recommendation):
        lines.append(say("changes.recommendation", text=earlier.recommendation))
    if earlier and earlier.conditions and not (later and later.conditions == earlier.conditions):
        lines.append(say("changes.conditions", text=say("common.space").join(earlier.conditions)))
    return lines


def _what_would_settle(debate: Debate, verdict: Verdict, say: Wording) -> list[Block]:
    items = [
        ListItem([each.question], [[say("analysis.evidence", text=each.evidence)]] if each.evidence else [])
        for each in verdict.digest.questions[:2]
    ]
    command = Span(f"debate extend {debate.id} --note TEXT", "code")
    settle: list[Block] = [ListBlock(items)] if items else [Paragraph(say.line("decision.add_facts", command=command))]
    return labelled(say("decision.settle"), settle)


def _flagged_claims(debate: Debate, say: Wording, claims: Sequence[Claim], alone: bool) -> list[Block]:
    """A brief that stands `alone` has nowhere to link to, so it shows the first ones without a count of the rest."""
    flagged = sorted(filter(is_flagged, claims), key=lambda claim: claim.status != "contradicted")
    items = claim_items(debate, say, flagged)
    shown: list[Block] = [ListBlock(items[:_MAX_FLAGGED])] if items else []
    is_cut = len(items) > _MAX_FLAGGED
    if is_cut and not alone:
        shown.append(Paragraph([Span(say.more(len(items) - _MAX_FLAGGED), link="claims")], "note"))
    return labelled(say("claims.flagged_some" if is_cut and alone else "claims.flagged", count=len(items)), shown)


def _claim_warning(debate: Debate, say: Wording, claims: Sequence[Claim]) -> list[Inlines]:
    open_claims = {c.text for c in claims if c.status in ("unsupported", "unchecked") and not is_flagged(c)}
    link = Span(say("claims.statements", count=len(open_claims)), link="claims")
    key = "web.warning" if debate.pages else "claims.warning" if debate.plan.sources else "claims.warning_unsourced"
    return [say.line(key, statements=link)] if open_claims else []


def _paragraph(text: str) -> list[Block]:
    return [Paragraph([text])] if text else []


def _unfinished_box(debate: Debate, say: Wording) -> list[Block]:
    # The report of a finished debate may be written just before it is marked complete.
    if debate.status == "complete" or (debate.status == "running" and not debate.needs_verdict):
        return []
    progress = say("opening.progress", done=len(debate.speeches), total=debate.plan.turn_count)
    lines: list[Block] = [Paragraph([say(f"state.{debate.status}")], "lead")]
    if debate.reason:
        lines.append(Paragraph([message_text(debate.reason)]))
    resume = say.line("opening.resume", progress=progress, command=Span(f"debate resume {debate.id}", "code"))
    return [Box("stopped", [*lines, Paragraph(resume)])]


def _motion(debate: Debate) -> str:
    # The motion of a choice only adds the options, which have a line of their own.
    return one_line(debate.motion.text if debate.motion and not debate.plan.options else debate.plan.topic)


def _leaning_blocks(leaning: Leaning, say: Wording) -> list[Block]:
    text: list[Block] = [Paragraph([each]) for each in leaning.reasons]
    conditions = bullets(say("decision.condition", text=each) for each in leaning.conditions)
    return labelled(leaning.label, [*text, *_figure_table(leaning.figures, say), *conditions])
