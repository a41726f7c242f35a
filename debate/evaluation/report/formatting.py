"""How an evaluation's figures and model names are written, in the report and in the terminal."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

from debate.core.paths import model_name, without_paths
from debate.evaluation.results import Agreement, CommonResult, Difference, EvaluationResult
from debate.evaluation.stats import Rate
from debate.report.document import Table
from debate.report.wording import dollars

MISSING = "n/a"
Rows = Sequence[Mapping[str, object]]
"""A table, with each cell under its heading."""


class PathRedactor:
    """`without_paths` for an evaluation, in which models whose files have the same name are numbered."""

    def __init__(self, models: Iterable[str]) -> None:
        self._short: dict[str, str] = {}
        seen: list[str] = []
        for model in dict.fromkeys(models):
            if (name := model_name(model)) != model:
                seen.append(name)
                self._short[model] = name if seen.count(name) == 1 else f"{name} ({seen.count(name)})"

    def __call__(self, text: str) -> str:
        """`text`, a model's name or a message, with each path cut to its last part."""
        for model in sorted(self._short, key=len, reverse=True):
            text = text.replace(model, self._short[model])
        return without_paths(text)


def format_percent(share: float | None) -> str:
    if share is None:
        return MISSING
    # 99.6% must not be shown as 100%, nor 0.4% as 0%.
    if 0 < share < 0.01 or 0.99 < share < 1:
        return f"{min(max(_rounded(1000 * share), 1), 999) / 10:g}%"
    return f"{_rounded(100 * share)}%"


def _rounded(value: float) -> int:
    """Halves go up, as on the page. Python's own rounding would give 62 for 62.5."""
    return math.floor(value + 0.5)


def format_interval(rate: Rate | None) -> str:
    if rate is None or rate.low is None or rate.high is None:
        return MISSING
    low, high = (
        format_percent(each if 0.0005 <= each < 0.9995 else round(each))[:-1] for each in (rate.low, rate.high)
    )
    return f"{format_percent(rate.rate)} ({low}-{high})"


def format_points(difference: Rate | None) -> str:
    if difference is None or difference.rate is None or difference.low is None or difference.high is None:
        return MISSING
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


def format_change(gain: Difference) -> str:
    if gain.variant != gain.baseline_variant:
        return f"{gain.baseline_variant} to {gain.variant}, at {gain.enforce}"
    return f"{gain.baseline} to {gain.enforce}"


def agreement_line(agreement: Agreement) -> str:
    kappa = "" if agreement.kappa is None else f"; Cohen's kappa {agreement.kappa:.2f}"
    share, turns = format_interval(agreement.agreed), plural(agreement.agreed.n, "turn")
    return f"{agreement.first} and {agreement.second} agree on {share} of {turns}{kappa}."


def format_money(usd: float | None) -> str:
    return "unknown" if usd is None else dollars(usd)


def format_cell(value: object) -> str:
    if isinstance(value, Rate | None):
        return format_interval(value)
    return f"{value:,}" if isinstance(value, int) else str(value)


def make_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    return Table(head, [[[format_cell(value)] for value in row] for row in rows])


def named_table(rows: Rows) -> Table:
    """A column with no value is left out."""
    names = dict.fromkeys(name for row in rows for name in row)
    head = [name for name in names if any(row.get(name) is not None for row in rows)]
    return make_table(head, ([row.get(name) for name in head] for row in rows))


def rating_rows(results: CommonResult, redact: Callable[[str], str] = str) -> Rows:
    """Each model's rating, and its share of wins against each other one, which is named by its rank."""
    wins = {(each.model, each.opponent): each.wins for each in results.head_to_head}
    ranked = list(enumerate(results.ratings, 1))
    return [
        {"Model": f"{rank}. {redact(each.model)}", "Rating": str(each.rating), "Debates": each.debates}
        | {f"vs {number}": wins.get((each.model, other.model)) for number, other in ranked}
        for rank, each in ranked
    ]
