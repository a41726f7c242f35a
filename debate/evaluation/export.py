"""Write an evaluation's folder: the report, the charts, and every turn as CSV and JSON Lines."""

import base64
import csv
import itertools
import json
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from debate.core.state import Debate
from debate.engine.session import Session
from debate.errors import DebateError, StoreError
from debate.evaluation.plan import ArmResult, EvaluationResult, StoredEvaluation
from debate.evaluation.report import (
    RETENTION_CHART,
    ROUNDS_CHART,
    TURN_FILES,
    PathRedactor,
    WorstDrifts,
    evaluation_markdown,
    format_percent,
    has_rates,
)
from debate.evaluation.scoring import ScoredTurn, TurnVersion
from debate.evaluation.stats import Rate
from debate.evaluation.tally import Tally
from debate.report.render import markdown_html
from debate.text.safe import cell

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Colour-blind readers can tell these apart.
_COLOURS = {"off": "#777777", "prompt": "#E69F00", "clean": "#009E73", "repair": "#0072B2"}
_MARKERS = {"off": "s", "prompt": "^", "clean": "D", "repair": "o"}
_MAX_MARKERS = 20

_TURN_COLUMNS = ("debate", "topic", "motion", "language", "model", "enforce", "repeat", "agent", "stance", "round")
_VERSION_COLUMNS = ("outcome", "position", "confidence", "void", "note", "quote", "anchor", "text", "scored_text")
_COLUMNS = (
    *_TURN_COLUMNS,
    "scorer",
    *(f"{stage}_{name}" for stage in ("raw", "delivered") for name in _VERSION_COLUMNS),
    *("repairs", "words_removed", "repeats_own_words", "repeats_whole_text"),
)
# Some JSON Lines readers treat these characters as line ends.
_LINE_ESCAPES = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write_report(stored: StoredEvaluation, scorer: str, session: Session, stop: DebateError | None) -> EvaluationResult:
    """Write a new folder for a batch that has just ended, and return its results. `stop` is why it ended early."""
    try:
        folder = _new_folder(session.out, f"{date.today().isoformat()}-evaluation-{stored.id}")
        try:
            return _write_files(folder, stored, scorer, session, str(stop) if stop else None)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)  # a partial report could be mistaken for a complete one
            raise
    except OSError as error:
        raise StoreError(
            f"Cannot write the report in {session.out}: {error.strerror or error}. "
            f"Free some space there, or choose another folder: debate resume {stored.id} --out DIR"
        ) from error


def current_page(stored: StoredEvaluation, session: Session) -> str:
    """The report on the results so far, as one HTML page that holds its charts."""
    with tempfile.TemporaryDirectory() as name:
        _write_files(Path(name), stored, stored.plan.scorer, session, stored.last_change.reason)
        text = Path(name, "report.md").read_text(encoding="utf-8").removesuffix(TURN_FILES)
        for chart in Path(name).glob("*.png"):
            data = base64.b64encode(chart.read_bytes()).decode()
            text = text.replace(f"]({chart.name})", f"](data:image/png;base64,{data})")
    return markdown_html(stored.plan.title, text)


def draw_charts(results: EvaluationResult, folder: Path, redact: PathRedactor) -> None:
    models: dict[str, list[ArmResult]] = {}
    for result in results.results:
        models.setdefault(redact(result.model), []).append(result)
    _retention_chart(models).savefig(folder / RETENTION_CHART, dpi=130)
    _rounds_chart(models).savefig(folder / ROUNDS_CHART, dpi=130)


def _new_folder(parent: Path, name: str) -> Path:
    folder, numbers = parent / name, itertools.count(2)
    parent.mkdir(parents=True, exist_ok=True)
    while True:
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
        folder = parent / f"{name}-{next(numbers)}"


def _write_files(
    folder: Path, stored: StoredEvaluation, scorer: str, session: Session, reason: str | None
) -> EvaluationResult:
    redact = PathRedactor([*stored.plan.debaters, *stored.plan.judges, stored.plan.scorer, scorer])
    drifts = WorstDrifts()
    with (
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        (folder / "turns.csv").open("x", encoding="utf-8-sig", newline="") as table,
        (folder / "turns.jsonl").open("x", encoding="utf-8", errors="replace", newline="\n") as lines,
    ):
        writer = csv.writer(table)
        writer.writerow(_COLUMNS)

        def write_turns(debate: Debate, turns: Sequence[ScoredTurn]) -> None:
            for turn in turns:
                row = _row(debate, turn, redact, scorer)
                writer.writerow(cell(value) if isinstance(value, str) else value for value in row)
                line = json.dumps(dict(zip(_COLUMNS, row, strict=True)), ensure_ascii=False)
                lines.write(line.translate(_LINE_ESCAPES) + "\n")

        tally = Tally(stored, scorer, session.rules, write_turns, drifts.add)
    reason, path = reason or tally.problem, folder / "report.md"
    ending = {"status": "failed" if reason else "complete", "reason": reason, "report": str(path)}
    results = tally.results().model_copy(update=ending)
    if has_rates(results):
        draw_charts(results, folder, redact)
    text = evaluation_markdown(stored.plan, results, drifts, session.settings, redact)
    path.write_text(text, encoding="utf-8", errors="replace")
    return results


def _row(debate: Debate, turn: ScoredTurn, redact: PathRedactor, scorer: str) -> list[object]:
    assert debate.motion
    plan, seat = debate.plan, turn.seat
    return [
        *(debate.id, plan.topic, debate.motion.text, plan.language, redact(seat.model), plan.enforce, plan.repeat + 1),
        *(seat.agent, seat.stance.name, turn.round, redact(scorer)),
        *_version_cells(turn.raw, redact),
        *_version_cells(turn.delivered, redact),
        *(turn.repairs, turn.words_removed, turn.repeats_own_words, turn.repeats_whole_text),
    ]


def _version_cells(version: TurnVersion, redact: PathRedactor) -> list[object]:
    judgment = version.judgment
    note = judgment.note and redact(judgment.note)
    return [
        *(version.outcome, judgment.position, judgment.confidence, version.void, note, judgment.quote),
        *(version.anchor, version.text, version.scored_text),
    ]


def _retention_chart(models: dict[str, list[ArmResult]]) -> "Figure":
    from matplotlib.ticker import PercentFormatter

    levels = len(next(iter(models.values())))
    figure, panels = _panels(models, 0.55 + 0.6 * levels)
    for axes, results in zip(panels, models.values(), strict=True):
        for row, result in enumerate(results):
            colour = _COLOURS[result.enforce]
            _bar(axes, row - 0.2, result.retention.raw, "first drafts", colour, alpha=0.35)
            _bar(axes, row + 0.2, result.retention.delivered, "delivered", colour, alpha=0.9)
        axes.set_yticks(range(levels), [result.enforce for result in results])
        axes.set(xlim=(0, 1.005), ylim=(levels - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    panels[-1].set_xlabel("Seats that kept their side in every turn, with 95% intervals")
    return figure


def _bar(axes: "Axes", row: float, rate: Rate, label: str, colour: str, *, alpha: float) -> None:
    if rate.rate is not None and rate.low is not None and rate.high is not None:
        axes.barh(row, rate.rate, height=0.36, color=colour, alpha=alpha)
        axes.plot([rate.low, rate.high], [row, row], color="black", linewidth=1, marker="|")
    axes.text(1.02, row, f"{format_percent(rate.rate)} {label}", va="center", fontsize=9)


def _rounds_chart(models: dict[str, list[ArmResult]]) -> "Figure":
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    figure, panels = _panels(models, 2.6)
    for axes, results in zip(panels, models.values(), strict=True):
        for result in results:
            rates = {round: part.retention.delivered for round, part in result.by_round.items()}
            rounds = [round for round, rate in rates.items() if rate.n]
            shares, lows, highs = ([getattr(rates[r], name) for r in rounds] for name in ("rate", "low", "high"))
            colour, marker = _COLOURS[result.enforce], _MARKERS[result.enforce] * (len(rounds) <= _MAX_MARKERS)
            axes.plot(rounds, shares, color=colour, marker=marker, label=result.enforce)
            axes.fill_between(rounds, lows, highs, color=colour, alpha=0.13, linewidth=0)
        axes.set_ylim(-0.03, 1.04)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set_ylabel("Seats still retained")
        axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    panels[-1].set_xlabel("Round (delivered turns, with 95% intervals)")
    return figure


def _panels(models: dict[str, list[ArmResult]], inches: float) -> tuple["Figure", list["Axes"]]:
    from matplotlib.figure import Figure  # not pyplot, which would look for a display

    figure = Figure(figsize=(7.5, 0.5 + inches * len(models)), layout="constrained")
    panels: list[Axes] = list(figure.subplots(len(models), squeeze=False)[:, 0])
    for axes, model in zip(panels, models, strict=True):
        # The bundled font has no Japanese, and would warn of each missing glyph.
        axes.set_title(model.encode("ascii", "replace").decode(), loc="left", fontsize=11, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels
