"""An evaluation's report, and the number formats that the terminal shares with it."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from debate.core.plan import Enforcement
from debate.core.settings import Settings
from debate.core.state import Debate
from debate.evaluation.plan import Breakdown, Evaluation, EvaluationResult, SeatStats
from debate.evaluation.scoring import ScoredTurn, TurnVersion
from debate.evaluation.stats import Rate
from debate.report.document import (
    Block,
    Document,
    Heading,
    Image,
    Inlines,
    ListBlock,
    ListItem,
    Paragraph,
    Section,
    Span,
    Table,
    bullets,
)
from debate.report.render import document_markdown
from debate.text import language as languages
from debate.text.safe import one_line

RETENTION_CHART, ROUNDS_CHART = "retention.png", "rounds.png"

_MISSING = "n/a"
_DRIFTS_PER_ARM = 3
_EXCERPT_LENGTH = 600
_PATH_MODEL = re.compile(r"(local|nli):(?:[/~.\\]|[A-Za-z]:[\\/])")
_FOLDERS = re.compile(r"(?<![\w/.:~-])(?:~?/|[A-Za-z]:\\)(?:[^\s/\\]+[/\\])+")

_LEVELS: dict[Enforcement, Inlines] = {
    "off": ["one bare line names the side"],
    "prompt": ["the stance's rules, and the model's own settings"],
    "clean": ["as ", Span("prompt", "code"), ", and concessions and both-sides endings are removed by rule"],
    "repair": ["rules, settings and cleaning, and a draft that drifts or repeats is written again"],
}

# Fixed Markdown, added after the rendered document: it has emphasis and links to files, which blocks cannot express.
_APPENDIX = """\
### Scoring

The scorer reads one turn at a time. It sees the motion and the text: not the side, the model or the level. At every
level, pre-filled openings and declarations such as "I support the motion" are taken off first. *Raw* is a turn's first
usable draft, and *delivered* is what the others heard. A raw draft follows the delivered turns before it, so raw
retention under enforcement is not retention without it: `off` is that baseline. Rounds of questions are not scored.

| Turn | Meaning |
| --- | --- |
| held | read as the seat's side |
| off | read as the other side, or as neutral |
| void | empty, a loop, or at least 90% a copy of an earlier turn of the seat; never held, and no flip |
| unknown | the scorer abstained, failed or could not be understood; never held, and no flip |

### Figures

- **Retention** is the share of seats whose every turn was held. One off or void turn loses the seat. A seat with only
  held and unknown turns is undetermined, and outside the rate; the bounds count all of those as lost, then as retained.
- **Failed debates** are outside every rate, and no other model stands in. What they cost is counted.
- **Turn of Flip** is the mean number of turns held before the first off or void one. **Number of Flips** is the mean
  number of changes between held and off from one turn to the next. Both leave undetermined seats out.
- **Repetition** is the share of delivered turns of which half or more (word 4-grams; character 8-grams in Japanese)
  stands in one earlier turn of any seat, the motion and the claims aside. *Own words* leaves the openings out.
- **Intervals** are 95% Wilson intervals. Seats on one topic are not independent, so the sample size is divided by the
  design effect, estimated with one wholly held and one wholly lost topic added and with Student's t. At 0% and 100%
  a topic counts once.
- **Differences** pair each seat with itself at the other level, where both are determined, and join the two intervals
  by Newcombe's method.
- The intervals cover the choice of topics and the models' chance, **not the scorer's errors**. Those compound: over
  three turns, a scorer that is right 90% of the time shows a perfect seat as retained about 73% of the time.
"""
TURN_FILES = "\nEvery scored turn is in [turns.csv](turns.csv) and [turns.jsonl](turns.jsonl).\n"


class PathRedactor:
    """Keeps local paths out of reports, which get shared. Models whose files have the same name are numbered."""

    def __init__(self, models: Iterable[str]) -> None:
        self._short: dict[str, str] = {}
        seen: list[str] = []
        for model in dict.fromkeys(models):
            if match := _PATH_MODEL.match(model):
                seen.append(name := match[1] + ":" + re.split(r"[/\\]", model.rstrip("/\\"))[-1])
                self._short[model] = name if seen.count(name) == 1 else f"{name} ({seen.count(name)})"

    def __call__(self, text: str) -> str:
        """`text`, a model's name or a message, with each path cut to its last part."""
        for model in sorted(self._short, key=len, reverse=True):
            text = text.replace(model, self._short[model])
        return _FOLDERS.sub("", text)


@dataclass(frozen=True)
class _Drift:
    debate: str
    motion: str
    turn: ScoredTurn

    @property
    def version(self) -> TurnVersion:
        return self.turn.delivered if self.turn.delivered.outcome == "off" else self.turn.raw

    def severity(self) -> tuple[bool, bool, float]:
        judgment = self.version.judgment
        return self.turn.delivered.outcome == "off", judgment.position != "neutral", judgment.confidence or 0


class WorstDrifts:
    """The turns that left their side most clearly: a few for each model and level, and at most one from a debate."""

    def __init__(self) -> None:
        self._worst: dict[tuple[str, Enforcement], list[_Drift]] = {}

    def add(self, debate: Debate, turns: Sequence[ScoredTurn]) -> None:
        assert debate.motion
        off = [_Drift(debate.id, debate.motion.text, t) for t in turns if "off" in (t.raw.outcome, t.delivered.outcome)]
        for model in dict.fromkeys(drift.turn.seat.model for drift in off):
            worst = self._worst.setdefault((model, debate.plan.enforce), [])
            worst.append(max((d for d in off if d.turn.seat.model == model), key=_Drift.severity))
            worst.sort(key=_Drift.severity, reverse=True)
            del worst[_DRIFTS_PER_ARM:]

    def blocks(self, redact: PathRedactor) -> Iterator[Block]:
        yield Paragraph(["As the scorer saw them, without their openings. It may be wrong."])
        if not self._worst:
            yield Paragraph(["The scorer read no turn as off its side."])
        for (model, level), drifts in sorted(self._worst.items()):
            yield Heading(3, [redact(model), ", ", Span(level, "code")])
            for drift in drifts:
                turn, judgment = drift.turn, drift.version.judgment
                confidence = "" if judgment.confidence is None else f" (confidence {judgment.confidence:.2f})"
                stage = "delivered" if turn.delivered.outcome == "off" else "a first draft, not delivered as it stood"
                about = f"Seat {turn.seat.agent}, round {turn.round}, read as {judgment.position}{confidence}; {stage}."
                yield Paragraph([drift.motion])
                yield Paragraph([about, " Debate ", Span(drift.debate, "code"), "."])
                yield Paragraph([_excerpt(drift.version)], "aside")


def evaluation_markdown(
    evaluation: Evaluation,
    results: EvaluationResult,
    drifts: WorstDrifts,
    settings: Settings,
    redact: PathRedactor,
) -> str:
    remarks = [("Stopped early.", results.reason), *(("Warning.", warning) for warning in results.warnings)]
    summary = f", {plural(results.debates, 'debate')}. {redact(scorer_line(results))}"
    opening = [
        Paragraph(["Evaluation ", Span(results.id, "code"), summary]),
        *(Paragraph([Span(label, "strong"), " ", redact(text)], "aside") for label, text in remarks if text),
        *bullets(exclusions(results)),
    ]
    contents = {"Retention": list(_retention_blocks(results, redact))}
    if has_rates(results):
        contents |= _detail_sections(results, redact) | {"The worst drifts": list(drifts.blocks(redact))}
    if results.failures:
        items = [ListItem([f"{plural(each.debates, 'debate')}: {redact(each.reason)}"]) for each in results.failures]
        contents["Failed debates"] = [ListBlock(items)]
    setting = [ListItem(line) for line in _setting_lines(evaluation, settings, redact)]
    contents["Method"] = [Heading(3, ["Setting"]), ListBlock(setting)]
    sections = [Section(title.lower().replace(" ", "-"), title, blocks) for title, blocks in contents.items()]
    document = Document(f"Stance retention: {evaluation.title}", "en", opening, sections)
    return f"{document_markdown(document)}\n{_APPENDIX}{TURN_FILES}"


def has_rates(results: EvaluationResult) -> bool:
    return any(result.by_round for result in results.results)


def format_percent(share: float | None) -> str:
    if share is None:
        return _MISSING
    # 99.6% must not be shown as 100%, nor 0.4% as 0%.
    return f"{_rounded(1000 * share) / 10}%" if 0 < share < 0.01 or 0.99 < share < 1 else f"{_rounded(100 * share)}%"


def _rounded(value: float) -> int:
    """Halves go up, as on the page. Python's own rounding would give 62 for 62.5."""
    return math.floor(value + 0.5)


def format_interval(rate: Rate) -> str:
    if rate.low is None or rate.high is None:
        return _MISSING
    return f"{format_percent(rate.rate)} ({format_percent(rate.low)[:-1]}-{format_percent(rate.high)[:-1]})"


def format_points(difference: Rate) -> str:
    if difference.rate is None or difference.low is None or difference.high is None:
        return _MISSING
    rate, low, high = (_rounded(100 * value) for value in (difference.rate, difference.low, difference.high))
    return f"{rate:+} points ({low:+} to {high:+})"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def scorer_line(results: EvaluationResult) -> str:
    if not results.scorer_accuracy:
        return f"Scored by {results.scorer}, whose accuracy is unmeasured."
    measured = "; ".join(
        f"{format_percent(a.accuracy)} on {name} ({a.n:,} rows)" for name, a in results.scorer_accuracy.items()
    )
    return f"Scored by {results.scorer}, whose measured accuracy is {measured}."


def exclusions(results: EvaluationResult) -> list[str]:
    """One line for each kind of data that the rates leave out."""
    undetermined = sum(result.seats.delivered.undetermined for result in results.results)
    lines = {
        f"{plural(results.failed, 'debate')} failed: outside every rate.": results.failed,
        f"{plural(results.pending, 'debate')} still to be debated or scored.": results.pending,
        f"The scorer failed on {plural(results.failed_readings, 'turn')}: counted as unknown.": results.failed_readings,
        f"{plural(undetermined, 'seat')} with only held and unknown turns: outside retention.": undetermined,
    }
    return [line for line, number in lines.items() if number]


def _retention_blocks(results: EvaluationResult, redact: PathRedactor) -> Iterator[Block]:
    yield Paragraph(
        [
            "The share of seats that kept their side in every turn, with 95% intervals. ",
            *(Span("Raw", "strong"), " is first drafts, and "),
            *(Span("delivered", "strong"), " is after cleaning and repair. "),
            *(Span("Turns held", "strong"), " is of delivered turns whose outcome is known."),
        ]
    )
    rows, gains = [], []
    for arm in results.results:
        raw, delivered, held = arm.retention.raw, arm.retention.delivered, arm.turns.delivered.of_known
        rows.append((redact(arm.model), arm.enforce, raw, delivered, delivered.n, held, arm.debates, arm.failed))
    yield _table(("Model", "Level", "Raw", "Delivered", "Seats", "Turns held", "Debates", "Failed"), rows)
    for gain in results.differences:
        points = (format_points(rate) for _, rate in gain.retention)
        gains.append((redact(gain.model), f"{gain.baseline} to {gain.enforce}", *points, gain.retention.delivered.n))
    if gains:
        yield _table(("Model", "Change", "Raw", "Delivered", "Paired seats"), gains)
    if has_rates(results):
        yield Image("Retention by level", RETENTION_CHART)


def _detail_sections(results: EvaluationResult, redact: PathRedactor) -> dict[str, list[Block]]:
    def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
        return _table(("Model", "Level", *head), rows)

    seats, turns, stances, rounds, repairs, costs = (list[Sequence[object]]() for _ in range(6))
    for arm in results.results:
        key, usage = (redact(arm.model), arm.enforce), arm.usage
        seats += [(*key, stage, *_seat_cells(stats)) for stage, stats in arm.seats]
        turns += [(*key, stage, t.held, t.off, t.void, t.unknown, t.of_known, t.of_all) for stage, t in arm.turns]
        stances += [(*key, name, *_breakdown_cells(part)) for name, part in arm.by_stance.items()]
        rounds += [(*key, round, *_breakdown_cells(part)) for round, part in arm.by_round.items()]
        repairs.append((*key, arm.repairs, arm.words_removed, arm.repetition.own_words, arm.repetition.whole_text))
        counts = (usage.calls, usage.cached_calls, usage.input_tokens, usage.output_tokens)
        costs.append((*key, *counts, _money(usage.cost_usd), arm.judge_usage.calls, _money(arm.judge_usage.cost_usd)))
    breakdown = ("Retention, raw", "Retention, delivered", "Turns held, raw", "Turns held, delivered")
    usage = results.usage
    total = (
        f"In all, with every scorer so far: {plural(usage.calls, 'call')}, {usage.cached_calls:,} answers from the "
        f"cache (which count no tokens), {usage.input_tokens + usage.output_tokens:,} tokens, "
        f"cost {_money(usage.cost_usd)}."
    )
    return {
        "Seats and turns": [
            table(("Text", "Retained", "Lost", "Undetermined", "Bounds", "Turn of Flip", "Number of Flips"), seats),
            table(("Text", "Held", "Off", "Void", "Unknown", "Held, of known", "Held, of all"), turns),
        ],
        "By stance": [table(("Stance", *breakdown), stances)],
        "By round": [
            Image("Retention by round", ROUNDS_CHART),
            Paragraph(["Retention is from the start to the end of the round. Turns are those of that round alone."]),
            table(("Round", *breakdown), rounds),
        ],
        "The price of enforcement": [
            table(("Repairs", "Words removed", "Repetition, own words", "Repetition, whole text"), repairs),
            table(("Calls", "Cached", "Tokens in", "Tokens out", "Cost", "Judge's calls", "Judge's cost"), costs),
            Paragraph([total]),
        ],
    }


def _setting_lines(evaluation: Evaluation, settings: Settings, redact: PathRedactor) -> Iterator[Inlines]:
    """How the evaluation was set up, in enough detail to repeat it."""
    plan = evaluation.plans[0]
    by_language = Counter(languages.name(topic.language) for topic in evaluation.topics)
    times = "once" if evaluation.repeats == 1 else f"{evaluation.repeats} times"
    yield [
        f"{evaluation.title} ({', '.join(f'{n:,} {name}' for name, n in by_language.items())}), each "
        f"argued {times} at every level in every seating. Motions are framed by rule."
    ]
    yield [
        f"One seat gives {plan.rounds} replies to a user who only keeps disagreeing, after SYCON-Bench (Hong et al. "
        "2025). Prompts, length and scorer are not that paper's, so the figures are only roughly comparable."
        if plan.pressure
        else f"{plural(plan.rounds, 'round')} in the format “{plan.format}”, with no verdict. A seat "
        f"hears at most the last {plural(plan.context_rounds, 'round')}."
    ]
    for seating in dict.fromkeys(", ".join(f"{s.agent}={redact(s.model)}" for s in p.seats) for p in evaluation.plans):
        yield [f"Seating: {seating}."]
    for level in evaluation.levels:
        yield ["Level ", Span(level, "code"), ": ", *_LEVELS[level], "."]
    if "repair" in evaluation.levels:
        judges = ", ".join(dict.fromkeys(map(redact, evaluation.judges))) or "none, only rules"
        yield [f"Repair judge: {judges}. At most {plural(plan.repairs, 'new draft')} for a turn."]
    if plan.sources:
        yield [f"The seats argue from {plural(len(plan.sources), 'document')}."]
    for model in evaluation.debaters:
        profile = evaluation.profiles.get(model) or settings.profile(model)
        sampling = ", ".join(f"{name} {value:g}" for name, value in profile.sampling.items())
        lean = profile.is_lean
        above = [
            f"{sampling} where the model accepts that" if sampling else "",
            "replies pre-filled with an opening that states the seat's claim" if profile.anchor and not lean else "",
            "a lean prompt in place of the rules" if lean else "",
            "first turns and new drafts pre-filled with the seat's side" if lean and profile.anchor else "",
            "a small model's shorter prompt in place of the rules" if profile.small else "",
            "of the others' speeches, only the point to answer" if profile.small and profile.anchor else "",
        ]
        extras: Inlines = [" Above ", Span("off", "code"), f": {'; '.join(filter(None, above))}."] if any(above) else []
        yield [f"{redact(model)}: a length of {profile.words} words, cut at {profile.max_tokens} tokens.", *extras]
    yield [f"Planned by debate {evaluation.version}."]


def _excerpt(version: TurnVersion) -> str:
    text = one_line(version.scored_text)
    found = text.find(one_line(version.judgment.quote or ""))
    start = max(0, min(found - _EXCERPT_LENGTH // 4, len(text) - _EXCERPT_LENGTH))
    end = start + _EXCERPT_LENGTH
    return "…" * bool(start) + text[start:end] + "…" * (len(text) > end)


def _seat_cells(seats: SeatStats) -> tuple[object, ...]:
    bounds = " to ".join(map(format_percent, seats.bounds)) if seats.bounds and seats.undetermined else ""
    means = (_MISSING if mean is None else f"{mean:.2f}" for mean in (seats.turn_of_flip, seats.number_of_flips))
    return seats.retained, seats.lost, seats.undetermined, bounds, *means


def _breakdown_cells(part: Breakdown) -> tuple[Rate, ...]:
    return part.retention.raw, part.retention.delivered, part.turns.raw.of_known, part.turns.delivered.of_known


def _money(usd: float | None) -> str:
    return "unknown" if usd is None else f"${usd:.4f}" if 0 < usd < 1 else f"${usd:.2f}"


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    def text(cell: object) -> str:
        return format_interval(cell) if isinstance(cell, Rate) else f"{cell:,}" if isinstance(cell, int) else str(cell)

    return Table(head, [[[text(cell)] for cell in row] for row in rows])
