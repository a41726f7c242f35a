"""The calibration chart: how often each arm was right, against how sure it was."""

import math
from collections.abc import Mapping
from pathlib import Path
from textwrap import fill

from debate.evaluation.results import AccuracyArmResult

_COLOURS = {"single": "#777777", "vote": "#E69F00", "debate": "#0072B2"}
_COLUMNS = 3
_TITLE_CHARACTERS = 36


def draw_calibration(arms: Mapping[str, AccuracyArmResult], path: Path) -> None:
    """One panel for each arm, under its title."""
    from matplotlib.figure import Figure  # not pyplot, which would look for a display
    from matplotlib.ticker import PercentFormatter

    columns, rows = min(_COLUMNS, len(arms)), math.ceil(len(arms) / _COLUMNS)
    figure = Figure(figsize=(max(5.5, 3 * columns), 0.6 + 2.9 * rows), layout="constrained")
    lowest = 0.5 if all(each.low for arm in arms.values() for each in arm.calibration) else 0.25
    for number, (title, arm) in enumerate(arms.items(), 1):
        axes, colour = figure.add_subplot(rows, columns, number), _COLOURS[arm.protocol]
        axes.plot([0, 1], [0, 1], color="#BBBBBB", linestyle="--", linewidth=1)
        for each in arm.calibration:
            right = each.accuracy
            assert right.rate is not None
            axes.vlines(each.probability, right.low or 0, right.high or 0, color=colour, alpha=0.5)
            axes.plot(each.probability, right.rate, color=colour, marker="o")
            axes.annotate(str(right.n), (each.probability, right.rate), (5, -3), textcoords="offset points", fontsize=8)
        axes.set(xlim=(lowest - 0.02, 1.05), ylim=(-0.04, 1.04))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        # The bundled font has no Japanese, and would warn of each missing glyph.
        lines = (fill(line, _TITLE_CHARACTERS) for line in title.encode("ascii", "replace").decode().splitlines())
        axes.set_title("\n".join(lines), loc="left", fontsize=9, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Probability given to the answer (numbers count the answers)", fontsize=10)
    figure.supylabel("Right, with 95% intervals", fontsize=10)
    figure.savefig(path, dpi=130)
