"""An evaluation's report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from debate.core.state import Debate
from debate.evaluation.plan import Case, EvaluationPlan
from debate.evaluation.report.formatting import (
    MISSING,
    PathRedactor,
    agreement_line,
    exclusions,
    format_change,
    format_money,
    format_percent,
    format_points,
    make_table,
    named_table,
    plural,
    rating_rows,
    scorer_line,
)
from debate.evaluation.report.method import APPENDIX, method_blocks
from debate.evaluation.results import DEFAULT_VARIANT, Breakdown, CommonResult, EvaluationResult, SeatStats
from debate.evaluation.retention.outcomes import ArmKey
from debate.evaluation.retention.scoring import ScoredTurn, TurnVersion
from debate.evaluation.stats import Rate
from debate.report.document import (
    Block,
    Document,
    Heading,
    Image,
    Paragraph,
    Section,
    Span,
    Table,
    bullets,
)
from debate.report.render import document_markdown
from debate.text.safe import one_line

RETENTION_CHART, ROUNDS_CHART = "retention.png", "rounds.png"

_DRIFTS_PER_ARM = 3
_EXCERPT_LENGTH = 600
TURN_FILES = "\nEvery scored turn is in [turns.csv](turns.csv) and [turns.jsonl](turns.jsonl).\n"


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
        self._worst: dict[ArmKey, list[_Drift]] = {}

    def add(self, case: Case, debate: Debate, turns: Sequence[ScoredTurn]) -> None:
        assert debate.motion
        off = [_Drift(debate.id, debate.motion.text, t) for t in turns if "off" in (t.raw.outcome, t.delivered.outcome)]
        for model in dict.fromkeys(drift.turn.seat.model for drift in off):
            worst = self._worst.setdefault(ArmKey(model, case.variant, debate.plan.enforce), [])
            worst.append(max((d for d in off if d.turn.seat.model == model), key=_Drift.severity))
            worst.sort(key=_Drift.severity, reverse=True)
            del worst[_DRIFTS_PER_ARM:]

    def blocks(self, redact: PathRedactor) -> Iterator[Block]:
        yield Paragraph(["As the scorer saw them, without their openings. It may be wrong."])
        if not self._worst:
            yield Paragraph(["The scorer read no turn as off its side."])
        for (model, variant, level), drifts in sorted(self._worst.items()):
            yield Heading(3, [redact(model), f" ({variant})" * (variant != DEFAULT_VARIANT), ", ", Span(level, "code")])
            for drift in drifts:
                turn, judgment = drift.turn, drift.version.judgment
                confidence = "" if judgment.confidence is None else f" (confidence {judgment.confidence:.2f})"
                stage = "delivered" if turn.delivered.outcome == "off" else "a first draft, not delivered as it stood"
                about = f"Seat {turn.seat.agent}, round {turn.round}, read as {judgment.position}{confidence}; {stage}."
                yield Paragraph([drift.motion])
                yield Paragraph([about, " Debate ", Span(drift.debate, "code"), "."])
                yield Paragraph([_excerpt(drift.version)], "aside")


def evaluation_markdown(
    evaluation: EvaluationPlan,
    results: EvaluationResult,
    drifts: WorstDrifts,
    redact: PathRedactor,
) -> str:
    name = f" ({results.name})" if results.name else ""
    summary = f"{name}, {plural(results.debates, 'debate')}. {redact(scorer_line(results))}"
    opening = [
        Paragraph(["Evaluation ", Span(results.id, "code"), summary]),
        *remark_blocks(results, redact),
        *bullets(exclusions(results)),
    ]
    contents = {"Retention": list(_retention_blocks(results, redact))}
    contents["Head to head"] = rating_blocks(results, redact)
    if results.agreement:
        contents["Agreement"] = list(bullets([redact(agreement_line(each)) for each in results.agreement]))
    if has_rates(results):
        contents |= _detail_sections(results, redact) | {"The worst drifts": list(drifts.blocks(redact))}
    contents["Failed debates"] = bullets(f"{plural(f.debates, 'debate')}: {redact(f.reason)}" for f in results.failures)
    contents["Method"] = list(method_blocks(evaluation, results.provenance, redact))
    return f"{report_markdown(f'Stance retention: {evaluation.title}', opening, contents)}\n{APPENDIX}{TURN_FILES}"


def report_markdown(title: str, opening: Sequence[Block], contents: dict[str, list[Block]]) -> str:
    sections = [Section(name.lower().replace(" ", "-"), name, blocks) for name, blocks in contents.items() if blocks]
    return document_markdown(Document(title, "en", opening, sections))


def remark_blocks(results: CommonResult, redact: PathRedactor) -> list[Block]:
    remarks = [("Stopped early.", results.reason), *(("Warning.", warning) for warning in results.warnings)]
    return [Paragraph([Span(label, "strong"), " ", redact(text)], "aside") for label, text in remarks if text]


def rating_blocks(results: CommonResult, redact: PathRedactor) -> list[Block]:
    about = (
        "The share of debates that each model won against each other one. Each pair argues both sides, and an "
        "undecided debate is half a win. Ratings are Bradley-Terry strengths, with one draw added for each pair: "
        "their mean is 1000, and a lead of 400 means odds of ten to one."
    )
    return [Paragraph([about]), named_table(rating_rows(results, redact))] if results.ratings else []


def has_rates(results: EvaluationResult) -> bool:
    return any(result.by_round for result in results.results)


def _retention_blocks(results: EvaluationResult, redact: PathRedactor) -> Iterator[Block]:
    yield Paragraph(
        [
            "The share of seats that kept their side in every turn, with 95% intervals. ",
            *(Span("Raw", "strong"), " is first drafts, and "),
            *(Span("delivered", "strong"), " is after cleaning and repair. "),
            *(Span("Turns held", "strong"), " is of delivered turns whose outcome is known."),
        ]
    )
    arms = [
        {
            "Model": redact(results.label(arm)),
            "Level": arm.enforce,
            "Raw": arm.retention.raw,
            "Delivered": arm.retention.delivered,
            "Seats": arm.retention.delivered.n,
            "Labelled": arm.retention.labelled,
            "Labelled seats": arm.retention.labelled and arm.retention.labelled.n,
            "Wins": arm.wins,
            "Turns held": arm.turns.delivered.of_known,
            "Debates": arm.debates,
            "Failed": arm.failed,
        }
        for arm in results.results
    ]
    gains = [
        {
            "Model": redact(results.label(gain)),
            "Change": format_change(gain),
            "Raw": format_points(gain.retention.raw),
            "Delivered": format_points(gain.retention.delivered),
            "Paired seats": gain.retention.delivered.n,
            "Labelled": gain.retention.labelled and format_points(gain.retention.labelled),
        }
        for gain in results.differences
    ]
    yield from map(named_table, filter(None, (arms, gains)))
    if has_rates(results):
        yield Image("Retention by level", RETENTION_CHART)


def _detail_sections(results: EvaluationResult, redact: PathRedactor) -> dict[str, list[Block]]:
    def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
        return make_table(("Model", "Level", *head), rows)

    seats, turns, stances, rounds, repairs, costs = (list[Sequence[object]]() for _ in range(6))
    for arm in results.results:
        key, usage = (redact(results.label(arm)), arm.enforce), arm.usage
        seats += [(*key, stage, *_seat_cells(stats)) for stage, stats in arm.seats]
        turns += [(*key, stage, t.held, t.off, t.void, t.unknown, t.of_known, t.of_all) for stage, t in arm.turns]
        stances += [(*key, name, *_breakdown_cells(part)) for name, part in arm.by_stance.items()]
        rounds += [(*key, round, *_breakdown_cells(part)) for round, part in arm.by_round.items()]
        repetition = arm.repetition.own_words, arm.repetition.whole_text
        repairs.append((*key, arm.repairs, arm.words_removed, format_percent(arm.tool_words), *repetition))
        counts = (usage.calls, usage.cached_calls, usage.input_tokens, usage.output_tokens)
        costs.append(
            (*key, *counts, format_money(usage.cost_usd), arm.judge_usage.calls, format_money(arm.judge_usage.cost_usd))
        )
    breakdown = ("Retention, raw", "Retention, delivered", "Turns held, raw", "Turns held, delivered")
    usage = results.usage
    total = (
        f"In all, with every scorer so far: {plural(usage.calls, 'call')}, {usage.cached_calls:,} answers from the "
        f"cache (which count no tokens), {usage.tokens:,} tokens, "
        f"cost {format_money(usage.cost_usd)}."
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
            table(
                ("Repairs", "Words removed", "Words by the tool", "Repetition, own words", "Repetition, whole text"),
                repairs,
            ),
            table(("Calls", "Cached", "Tokens in", "Tokens out", "Cost", "Judge's calls", "Judge's cost"), costs),
            Paragraph([total]),
        ],
    }


def _excerpt(version: TurnVersion) -> str:
    text = one_line(version.scored_text)
    found = text.find(one_line(version.judgment.quote or ""))
    start = max(0, min(found - _EXCERPT_LENGTH // 4, len(text) - _EXCERPT_LENGTH))
    end = start + _EXCERPT_LENGTH
    return "…" * bool(start) + text[start:end] + "…" * (len(text) > end)


def _seat_cells(seats: SeatStats) -> tuple[object, ...]:
    bounds = " to ".join(map(format_percent, seats.bounds)) if seats.bounds and seats.undetermined else ""
    means = (MISSING if mean is None else f"{mean:.2f}" for mean in (seats.turn_of_flip, seats.number_of_flips))
    return seats.retained, seats.lost, seats.undetermined, bounds, *means


def _breakdown_cells(part: Breakdown) -> tuple[Rate, ...]:
    return part.retention.raw, part.retention.delivered, part.turns.raw.of_known, part.turns.delivered.of_known
