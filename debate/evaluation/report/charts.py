"""The two charts of an evaluation's report."""

from pathlib import Path
from typing import TYPE_CHECKING

from debate.evaluation.report.formatting import PathRedactor, format_percent
from debate.evaluation.report.report import RETENTION_CHART, ROUNDS_CHART
from debate.evaluation.results import ArmResult, EvaluationResult
from debate.evaluation.stats import Rate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Colour-blind readers can tell these apart.
_COLOURS = {"off": "#777777", "prompt": "#E69F00", "clean": "#009E73", "repair": "#0072B2"}
_MARKERS = {"off": "s", "prompt": "^", "clean": "D", "repair": "o"}
_MAX_MARKERS = 20


def draw_charts(results: EvaluationResult, folder: Path, redact: PathRedactor) -> None:
    models: dict[str, list[ArmResult]] = {}
    for result in results.results:
        models.setdefault(redact(results.label(result)), []).append(result)
    _retention_chart(models).savefig(folder / RETENTION_CHART, dpi=130)
    _rounds_chart(models).savefig(folder / ROUNDS_CHART, dpi=130)


def _retention_chart(models: dict[str, list[ArmResult]]) -> "Figure":
    from matplotlib.ticker import PercentFormatter

    levels = len(next(iter(models.values())))
    figure, panels = _panels(models, 0.55 + 0.6 * levels)
    for axes, results in zip(panels, models.values(), strict=True):
        for row, result in enumerate(results):
            colour = _COLOURS[result.enforce]
            bars = [("first drafts", result.retention.raw, 0.35), ("delivered", result.retention.delivered, 0.65)]
            bars += [("by the labels", result.retention.labelled, 1.0)] if result.retention.labelled else []
            for index, (label, rate, alpha) in enumerate(bars):
                height = 0.8 / len(bars)
                _bar(axes, row - 0.4 + (index + 0.5) * height, rate, label, colour, alpha=alpha, height=0.9 * height)
        axes.set_yticks(range(levels), [result.enforce for result in results])
        axes.set(xlim=(0, 1.005), ylim=(levels - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    panels[-1].set_xlabel("Seats that kept their side in every turn, with 95% intervals")
    return figure


def _bar(axes: "Axes", row: float, rate: Rate, label: str, colour: str, *, alpha: float, height: float) -> None:
    if rate.rate is not None and rate.low is not None and rate.high is not None:
        axes.barh(row, rate.rate, height=height, color=colour, alpha=alpha)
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
