"""The last sections of a report: the stance grid, the settings and the transcript."""

from collections import Counter
from itertools import groupby

from debate.core.events import Attempt, Turn
from debate.core.paths import model_name
from debate.core.plan import HUMAN, Plan, Seat
from debate.core.state import Debate
from debate.report.document import (
    Block,
    Heading,
    Inlines,
    ListBlock,
    ListItem,
    Paragraph,
    Span,
    SpeechBlock,
    Table,
    folded,
    labelled,
)
from debate.report.wording import (
    Wording,
    dollars,
    excerpt,
    message_text,
    problem_text,
    status_span,
    truncate,
    turn_anchor,
    turn_link,
)

_MAX_GRID_ROWS = 12


def grid_blocks(debate: Debate, say: Wording) -> list[Block]:
    """Which seats held their stance, round by round."""
    plan, turns = debate.plan, debate.turns
    if not turns:
        return []
    marks = {(t.round, t.agent): status_span(t, say, turn_anchor(plan, t.round, t.agent)) for t in turns}
    last = turns[-1].round

    def pattern(round: int) -> object:
        """Rounds that look alike share a row, in a debate too long for a row each."""
        cells = (marks.get((round, seat.agent)) for seat in plan.seats)
        return [cell and cell.text for cell in cells] if last > _MAX_GRID_ROWS else round

    rows: list[list[Inlines]] = []
    for _, group in groupby(range(1, last + 1), pattern):
        first, *rest = group
        name = f"{first}–{rest[-1]}" if rest else str(first)
        rows.append([[name], *([marks.get((first, seat.agent), "–")] for seat in plan.seats)])

    head = [say("grid.round"), *(seat.label for seat in plan.seats)]
    shown = {turn.status for turn in turns} | {"repaired" for turn in turns if turn.kept and turn.status != "drifted"}
    legend = [say(f"grid.{mark}") for mark in ("held", "repaired", "drifted", "unknown", "failed") if mark in shown]
    table = folded(rows, lambda part: Table(head, part), say.more, _MAX_GRID_ROWS)
    return [*table, Paragraph([say("common.space").join(legend)], "note")]


def settings_blocks(debate: Debate, say: Wording) -> list[Block]:
    """How the debate was run: models, settings, what the tool changed, and the cost."""
    head = [say("health.seat"), say("health.model"), say("health.sent")]
    result: list[Block] = [Table(head, [row for seat in debate.plan.seats for row in _seat_rows(debate, say, seat)])]
    facts = {**_settings(debate, say), **_changes(debate, say), **_usage(debate, say)}
    lines = (say.line("common.pair", name=Span(say(f"health.{k}"), "strong"), value=v) for k, v in facts.items() if v)
    result.append(ListBlock([ListItem(line) for line in lines]))
    failures = (
        say.pair(model_name(each.call.model), message_text(each.call.error or ""))
        for each in debate.calls
        if each.call.failed
    )
    lists = {
        "rejected": [item for turn in debate.speeches for item in _rejected_drafts(debate.plan, say, turn)],
        "removed": [item for turn in debate.speeches for item in _removed_text(debate.plan, say, turn)],
        "failures": _counted_items(Counter(failures), say),
        "notices": _counted_items(Counter(map(message_text, debate.notices)), say),
    }
    for name, items in lists.items():
        result += labelled(say(f"health.{name}"), folded(items, ListBlock, say.more, 6))
    return result


def transcript_blocks(debate: Debate, say: Wording) -> list[Block]:
    plan = debate.plan
    result: list[Block] = []
    for round, turns in groupby(debate.turns, lambda turn: turn.round):
        name, phase = say.round(round), plan.phases[round - 1].label
        result.append(Heading(3, [say.pair(name, phase) if phase not in ("", name) else name]))
        for turn in turns:
            result += _turn_blocks(plan, say, turn)
    notes = [say("decision.assigned")] if result and not debate.verdict else []
    if any(isinstance(block, SpeechBlock) and (block.prefilled or block.sign_off) for block in result):
        notes.append(say("transcript.prefilled"))
    return [*(Paragraph([note], "note") for note in notes), *result]


def _seat_rows(debate: Debate, say: Wording, seat: Seat) -> list[list[Inlines]]:
    """A row for each model that answered for the seat, with each set of parameters that it was sent."""
    sent: dict[str, dict[str, None]] = {}
    for attempt in (attempt for turn in debate.turns if turn.agent == seat.agent for attempt in turn.attempts):
        sent.setdefault(attempt.model, {})[_parameters(attempt) or say("health.none")] = None
    fallbacks = (set(debate.plan.fallback) - {seat.model}) & sent.keys()
    if fallbacks == sent.keys():
        sent = {seat.model: {"–": None}, **sent}
    rows: list[list[Inlines]] = []
    spoken = {t.round: t.delivered.model for t in debate.speeches if t.agent == seat.agent and t.delivered}
    for model, settings in sent.items():
        name = say("health.fallback_model", model=model_name(model)) if model in fallbacks else model_name(model)
        rounds = [round for round, speaker in spoken.items() if speaker == model]
        if rounds and len(rounds) < len(spoken):
            name = say("health.spoke", model=name, count=len(rounds), rounds=say.series(_ranges(rounds)))
        rows.append([[seat.label], [name], [truncate(" / ".join(settings), 300)]])
    return rows


def _ranges(numbers: list[int]) -> list[str]:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return [f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs]


def _parameters(attempt: Attempt) -> str:
    # The seed differs in every call, and would hide the settings that matter.
    return ", ".join(f"{name}={value}" for name, value in attempt.sent.items() if name != "seed")


def _settings(debate: Debate, say: Wording) -> dict[str, str]:
    plan = debate.plan
    answers = Counter(each.call.model for each in debate.calls if not each.call.error)
    assigned = {seat.model for seat in plan.seats} | {plan.judge, *plan.moderators}
    fallbacks = [
        model_name(name) if name in assigned else say("health.answers", model=model_name(name), count=answers[name])
        for name in plan.fallback
    ]
    return {
        "moderator": say.series(map(model_name, debate.verdict.voters if debate.verdict else plan.moderators)),
        "judge": model_name(plan.judge) if plan.judge else say("health.no_judge"),
        "fallback": say.series(fallbacks),
        "format": plan.format,
        "words": str(plan.words or ""),
        "context": plan.context or "",
        "personas": " / ".join(say.pair(seat.label, seat.stance.persona) for seat in plan.seats if seat.stance.persona),
        "enforce": say(f"enforce.{plan.enforce}"),
    }


def _changes(debate: Debate, say: Wording) -> dict[str, str]:
    delivered = [turn.delivered for turn in debate.speeches if turn.delivered]
    counts = {
        "count_spoken": len(delivered),
        "count_redrafted": sum(bool(turn.kept) for turn in debate.speeches),
        "count_cleaned": sum(bool(attempt.caveats) for attempt in delivered),
        "count_truncated": sum(attempt.truncated for attempt in delivered),
        "count_failed": len(debate.turns) - len(debate.speeches),
    }
    return {"turns": say.series(say(f"health.{name}", count=count) for name, count in counts.items() if count)}


def _usage(debate: Debate, say: Wording) -> dict[str, str]:
    usage = debate.usage
    failed = sum(each.call.failed for each in debate.calls)
    return {
        "calls": say(
            "health.call_counts", sent=f"{usage.calls:,}", failed=f"{failed:,}", cached=f"{usage.cached_calls:,}"
        ),
        "tokens": say("health.token_counts", input=f"{usage.input_tokens:,}", output=f"{usage.output_tokens:,}"),
        "searches": str(usage.searches or ""),
        "cost": say("health.unknown") if usage.cost_usd is None else dollars(usage.cost_usd),
    }


def _rejected_drafts(plan: Plan, say: Wording, turn: Turn) -> list[ListItem]:
    items = []
    for index, attempt in enumerate(turn.attempts):
        if index != turn.kept:
            why = say.series(problem_text(each, say) for each in attempt.problems) or say("health.no_better")
            line = say.line("common.pair", name=turn_link(plan, say, turn.round, turn.agent), value=why)
            draft = excerpt(attempt.draft or attempt.raw, 300)
            items.append(ListItem(line, [[say("health.draft", number=index + 1, text=draft)]] if draft else []))
    return items


def _removed_text(plan: Plan, say: Wording, turn: Turn) -> list[ListItem]:
    """What was cut besides the caveats, which have their own section."""
    attempt = turn.delivered
    cuts = [text for text in attempt.removed if text.strip() and text not in attempt.caveats] if attempt else []
    quoted = say.series(say.quote(truncate(text, 200)) for text in cuts)
    link = turn_link(plan, say, turn.round, turn.agent)
    return [ListItem(say.line("common.pair", name=link, value=quoted))] if cuts else []


def _counted_items(texts: Counter[str], say: Wording) -> list[ListItem]:
    return [ListItem([say("health.times", text=text, count=count)]) for text, count in texts.items()]


def _turn_blocks(plan: Plan, say: Wording, turn: Turn) -> list[Block]:
    seat, attempt = plan.seat(turn.agent), turn.delivered
    model = Span(model_name(attempt.model if attempt else seat.model), "quiet")
    line = (seat.label, " · ", model, " · ", status_span(turn, say))
    heading = Heading(4, line, turn_anchor(plan, turn.round, turn.agent))
    if turn.status == "failed" or attempt is None:
        return [heading, Paragraph([say("transcript.failed", error=message_text(turn.error or ""))], "aside")]
    # Cleaning may have removed the prefill.
    prefilled = attempt.anchor if attempt.text.startswith(attempt.anchor) else ""
    notes = [say("transcript.problem", problem=problem_text(each, say)) for each in attempt.problems]
    if attempt.truncated:
        notes.append(say("transcript.truncated"))
    speech = SpeechBlock(
        attempt.text.removeprefix(prefilled), prefilled, attempt.sign_off, verbatim=attempt.model == HUMAN
    )
    return [heading, speech, *(Paragraph([note], "aside") for note in notes)]
