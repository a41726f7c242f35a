"""The progress and results of `eval`, `rescore` and `check`."""

import shlex
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import anyio
from rich import box
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from debate.app.cli.console import err, money, notice, out, print_json, say
from debate.app.cli.live import Screen
from debate.core.plan import RunOptions
from debate.evaluation.batch import EvaluationListener
from debate.evaluation.check import CheckedRow, CheckResult, JudgeScore, check_rows
from debate.evaluation.plan import Evaluation, EvaluationResult
from debate.evaluation.planning import Estimate, scorer_conflicts
from debate.evaluation.report import exclusions, format_interval, format_percent, format_points, plural, scorer_line
from debate.evaluation.running import EvaluationOutcome, look_up
from debate.inputs.turns import TurnRow
from debate.text.safe import one_line, printable

_SECONDS_BETWEEN_LINES = 30
_MAX_NOTICES = 30


class EvaluationProgress(EvaluationListener):
    """Progress on stderr: a bar in a terminal, and an occasional plain line elsewhere."""

    def __init__(self) -> None:
        self.id: str | None = None
        self._bar: Progress | None = None
        self._shown_notices: set[str] = set()
        self._cost: float | None = 0.0
        self._name = ""
        self._done = self._done_before = self._total = self._failed = self._retries = 0
        self._started = self._last_line = time.monotonic()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def models_chosen(self, evaluation: Evaluation, scorer: str) -> None:
        notice(f"{evaluation.title}, {plural(evaluation.size, 'debate')}: {', '.join(evaluation.debaters)}", "dim")
        notice(f"Repair judge: {', '.join(evaluation.judges) or 'none'}. Scorer: {scorer}", "dim")
        for warning in scorer_conflicts(evaluation, scorer):
            notice(f"Warning: {warning}")

    def stored(self, id: str) -> None:
        self.id = id
        notice(f"Evaluation {id}", "dim")

    def stage_started(self, name: str, done: int, total: int) -> None:
        self.close()
        self._name, self._done, self._done_before, self._total, self._failed = name, done, done, total, 0
        self._started = time.monotonic()
        if err().is_terminal and not err().is_dumb_terminal:
            columns = (TextColumn(name), BarColumn(), TextColumn("{task.description}", markup=False))
            self._bar = Progress(*columns, console=err(), transient=True, redirect_stdout=False)
            self._bar.add_task("", total=total)
            self._bar.start()
        self._show(force=True)

    def advanced(self, *, failed: bool) -> None:
        self._done += 1
        self._failed += failed
        self._show(force=self._done == self._total)

    def spent(self, usd: float | None) -> None:
        self._cost = None if usd is None or self._cost is None else self._cost + usd
        self._show()

    def retrying(self, agent: str | None, message: str) -> None:
        self._retries += 1

    def notice(self, text: str) -> None:
        # Many debates give the same notice. The cap is higher during planning, before there is an id.
        if text not in self._shown_notices and len(self._shown_notices) < _MAX_NOTICES + 1000 * (self.id is None):
            self._shown_notices.add(text)
            notice(text)

    def _show(self, *, force: bool = False) -> None:
        if not self._name:
            return
        now, parts = time.monotonic(), [f"{self._done}/{self._total}", money(self._cost)]
        if self._done_before < self._done < self._total:
            left = (now - self._started) / (self._done - self._done_before) * (self._total - self._done)
            parts.append(f"about {left:.0f} s left" if left < 90 else f"about {left / 60:.0f} min left")
        parts += [f"{n} {label}" for n, label in ((self._failed, "failed"), (self._retries, "retried")) if n]
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self._done, description=", ".join(parts))
        elif force or now - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = now
            notice(f"{self._name}: {', '.join(parts)}", "dim")


def follow(
    work: Callable[[EvaluationListener], Awaitable[EvaluationOutcome]],
    *,
    as_json: bool,
    cluster: str | None,
    scorer: str | None = None,
) -> int:
    """Run `work` with a progress bar, print its results and return the exit code. `scorer` is given for a rescore."""
    progress = EvaluationProgress()
    try:
        outcome = anyio.run(work, progress)
    except KeyboardInterrupt:
        progress.close()
        if progress.id is None:
            raise
        if as_json and scorer is None:
            print_json(look_up(progress.id).model_dump(mode="json"))
        notice("Interrupted.", "red")
        notice(
            f"Everything finished so far is kept. Go on with: {_retry_command(progress.id, cluster, scorer)}", "bold"
        )
        return 130
    finally:
        progress.close()

    results = outcome.results
    show_results(results, as_json=as_json)
    command = _retry_command(results.id, cluster, scorer)
    if results.status == "failed":
        more = " --budget USD" if outcome.error_code == "budget-reached" else ""
        notice(f"Error: {results.reason}", "red")
        notice(f"Everything finished so far is kept. Go on with: {command}{more}", "bold")
    elif results.failed_readings or (results.failed and scorer is None):
        notice(f"Try what failed again with: {command}", "bold")
    for shortfall in outcome.shortfalls:
        notice(f"Error: {shortfall}", "red")
    return int(results.status == "failed" or bool(outcome.shortfalls))


def show_results(results: EvaluationResult, *, as_json: bool) -> None:
    if as_json:
        print_json(results.model_dump(mode="json"))
    else:
        _print_results(results)
    for warning in results.warnings:
        notice(f"Warning: {warning}")
    for line in exclusions(results):
        notice(line)
    usage = results.usage
    tokens = usage.input_tokens + usage.output_tokens
    calls = f"{usage.calls:,} calls, {usage.cached_calls:,} from the cache"
    notice(f"{calls}, {tokens:,} tokens, {money(usage.cost_usd)}", "dim")


def show_estimate(estimate: Estimate, *, as_json: bool) -> None:
    for warning in estimate.warnings:
        notice(f"Warning: {warning}")
    if as_json:
        print_json(estimate.model_dump(mode="json"))
        return
    for number, topic in enumerate(estimate.topics, 1):
        say(f"{number:>{len(str(len(estimate.topics)))}}. {topic}")
    say(f"\nModels: {', '.join(estimate.models)}\nScorer: {estimate.scorer}")
    cost = money(estimate.cost_usd) if not estimate.cost_usd else f"about {money(estimate.cost_usd)}"
    sizes = (plural(len(estimate.topics), "topic"), plural(estimate.debates, "debate"))
    say(f"{', '.join(sizes)}, {plural(estimate.calls, 'call')}, {cost}", "bold")
    say(f"That is with no repair, retry or cached answer. With every repair used: {estimate.max_calls:,} calls.")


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


def _print_results(results: EvaluationResult) -> None:
    say("Stance retention: seats that kept their side in every turn, with 95% intervals")
    for model in dict.fromkeys(result.model for result in results.results):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for name in ("Level", "Raw", "Delivered", "Seats", "Turns held", "Repeats", "Failed"):
            table.add_column(name, overflow="fold")
        for result in (result for result in results.results if result.model == model):
            cells = (
                result.enforce,
                format_interval(result.retention.raw),
                format_interval(result.retention.delivered),
                f"{result.retention.delivered.n:,}",
                format_percent(result.turns.delivered.of_known.rate),
                format_percent(result.repetition.own_words.rate),
                f"{result.failed:,}/{result.debates:,}",
            )
            table.add_row(*(Text(printable(cell)) for cell in cells))
        say(f"\n{model}", "bold")
        out().print(table)
        for gain in (gain for gain in results.differences if gain.model == model):
            say(f"From {gain.baseline} to {gain.enforce}, delivered: {format_points(gain.retention.delivered)}")
    say(f"\n{scorer_line(results)}")
    for other in results.scorers:
        if other != results.scorer:
            say(f"For another scorer's figures: {_retry_command(results.id, None, other)}", "dim")
    if results.report:
        say(f"Report: {results.report}")


def _retry_command(id: str, cluster: str | None, scorer: str | None) -> str:
    command = f"debate rescore {id} --scorer {shlex.quote(scorer)}" if scorer else f"debate resume {id}"
    return f"{command} --cluster {shlex.quote(cluster)}" if cluster else command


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
