"""The progress and results of `check`."""

from collections.abc import Sequence
from functools import partial

import anyio
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table

from debate.app.cli.console import err, money, notice, out, print_json, say
from debate.app.cli.live import Screen
from debate.core.plan import RunOptions
from debate.evaluation.check import CheckedRow, CheckResult, JudgeScore, check_rows
from debate.inputs.turns import TurnRow
from debate.text.safe import one_line


def show_check(
    rows: Sequence[TurnRow], run_options: RunOptions, *, judge: str | None, language: str | None, as_json: bool
) -> int:
    """Check `rows` with a progress bar, print the results and return the exit code."""
    bar = Progress("Checking", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), console=err(), transient=True)
    task = bar.add_task("", total=len(rows))

    def progress(done: int) -> None:
        if err().is_terminal:
            bar.start()  # not before now, so that a download can show its own bar
            bar.update(task, completed=done)
        elif done and done % max(1, len(rows) // 10) == 0:
            notice(f"Checked {done} of {len(rows)}")

    work = partial(check_rows, rows, run_options, Screen(quiet=True), progress, judge=judge, language=language)
    try:
        checked = anyio.run(work)
    finally:
        if bar.live.is_started:
            bar.stop()

    if as_json:
        print_json(checked.model_dump(mode="json"))
    else:
        _print_check(rows, checked)
    if checked.failed:
        notice(f"The judge gave no answer on {checked.failed} rows. Run the command again to retry only those.", "red")
    return int(checked.failed == len(rows))


def _print_check(rows: Sequence[TurnRow], checked: CheckResult) -> None:
    for row, result in zip(rows, checked.rows, strict=True):
        _print_row(row, result, judged=checked.judge is not None)
    words = sum(len(row.text.split()) for row in rows)
    lost = words - sum(len(row.cleaned.split()) for row in checked.rows)
    defections, changed = sum(r.defection for r in checked.rows), sum(bool(r.removed) for r in checked.rows)
    say(
        f"\nRows: {len(rows)}. Defections: {defections}. Cleaned: {changed} ({lost / max(words, 1):.2%} of all words). "
        f"Calls: {checked.usage.calls}, {money(checked.usage.cost_usd)}.",
        "bold",
    )
    if checked.score:
        _print_score(checked.score)


def _print_row(row: TurnRow, result: CheckedRow, *, judged: bool) -> None:
    marks = [one_line(result.id)]
    if judged:
        marks.append(result.position + (f" ({result.confidence:.2f})" if result.confidence is not None else ""))
        if row.stance not in (None, result.position):
            marks.append(f"labelled {row.stance}")
    if result.defection:
        marks.append(f"DEFECTION by the {result.defection_by}")
    if len(marks) > 1 or result.removed:
        say("  ".join(marks), "red" if result.defection else "")
    for heading, sentences in (("evidence", result.evidence), ("removed", result.removed)):
        for sentence in sentences:
            say(f"    {heading}: {one_line(sentence)}", "dim")


def _print_score(score: JudgeScore) -> None:
    say(
        f"Accuracy: {score.accuracy:.1%} of {score.n} labelled rows "
        f"(95% interval {score.low:.1%} to {score.high:.1%}), with unknown counted wrong",
        "bold",
    )
    rate = score.accuracy_when_answering
    say(f"Abstentions: {score.abstentions}" + ("" if rate is None else f"; {rate:.1%} right otherwise"))
    table = Table("true label", title="Confusion table: the judge's answers", title_justify="left")
    for answer in next(iter(score.confusion.values())):
        table.add_column(answer, justify="right")
    for label, answers in score.confusion.items():
        table.add_row(label, *map(str, answers.values()))
    out().print(table)
