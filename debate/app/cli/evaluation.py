"""The progress and results of `eval`, `rescore`, `label` and `compare`."""

import shlex
import time
from collections.abc import Awaitable, Callable

import anyio
from rich import box
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Table
from rich.text import Text

from debate.app.cli.console import err, money, notice, out, print_json, say
from debate.evaluation.accuracy import report as accuracy
from debate.evaluation.compare import ArmDifference, Comparison
from debate.evaluation.labels import Sample
from debate.evaluation.plan import AccuracyPlan, EvaluationPlan
from debate.evaluation.planning.roles import conflicts
from debate.evaluation.report.formatting import (
    Rows,
    agreement_line,
    exclusions,
    format_change,
    format_interval,
    format_percent,
    format_points,
    named_table,
    plural,
    rating_rows,
    scorer_line,
)
from debate.evaluation.results import DEFAULT_VARIANT, AccuracyDifference, AccuracyResult, AnyResult, EvaluationResult
from debate.evaluation.run.batch import EvaluationListener
from debate.evaluation.run.lifecycle import EvaluationOutcome, look_up
from debate.evaluation.run.preparation import EvaluationEstimate
from debate.text.safe import printable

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

    def models_chosen(self, evaluation: EvaluationPlan, scorer: str) -> None:
        judges = f"Repair judge: {', '.join(evaluation.judges) or 'none'}"
        if isinstance(evaluation, AccuracyPlan):
            moderators = dict.fromkeys(model for plan in evaluation.plans for model in plan.moderators)
            notice(f"{evaluation.title}, {plural(evaluation.size, 'case')}: {', '.join(evaluation.protocols)}", "dim")
            if "debate" in evaluation.protocols:
                notice(f"Debaters: {', '.join(evaluation.debaters)}. {judges}", "dim")
            notice(f"Moderator: {', '.join(moderators)}", "dim")
        else:
            notice(f"{evaluation.title}, {plural(evaluation.size, 'debate')}: {', '.join(evaluation.debaters)}", "dim")
            notice(f"{judges}. Scorer: {scorer}", "dim")
        if evaluation.moderators:
            notice(f"Verdicts: {', '.join(evaluation.moderators)}", "dim")
        for warning in conflicts(evaluation, scorer):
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
    elif _can_retry(results, scorer):
        notice(f"Try what failed again with: {command}", "bold")
    for shortfall in outcome.shortfalls:
        notice(f"Error: {shortfall}", "red")
    return int(results.status == "failed" or bool(outcome.shortfalls))


def _can_retry(results: AnyResult, scorer: str | None) -> bool:
    if isinstance(results, AccuracyResult):
        return results.failed > results.withheld
    return bool(results.failed_readings or (results.failed and scorer is None))


def show_results(results: AnyResult, *, as_json: bool) -> None:
    if as_json:
        print_json(results.model_dump(mode="json"))
    elif isinstance(results, AccuracyResult):
        _print_accuracy(results)
    else:
        _print_retention(results)
    for warning in results.warnings:
        notice(f"Warning: {warning}")
    for line in accuracy.left_out(results) if isinstance(results, AccuracyResult) else exclusions(results):
        notice(line)
    usage = results.usage
    calls = f"{usage.calls:,} calls, {usage.cached_calls:,} from the cache"
    notice(f"{calls}, {usage.tokens:,} tokens, {money(usage.cost_usd)}", "dim")


def show_estimate(estimate: EvaluationEstimate, *, as_json: bool) -> None:
    for warning in estimate.warnings:
        notice(f"Warning: {warning}")
    if as_json:
        print_json(estimate.model_dump(mode="json"))
        return
    for number, topic in enumerate(estimate.topics, 1):
        answer = f" [{estimate.answers[number - 1]}]" if estimate.answers else ""
        say(f"{number:>{len(str(len(estimate.topics)))}}. {topic}{answer}")
    say(f"\nModels: {', '.join(estimate.models)}")
    if estimate.protocols:
        say(f"Protocols: {', '.join(estimate.protocols)}")
        sizes = (plural(len(estimate.topics), "question"), plural(estimate.cases, "case"))
    else:
        say(f"Scorer: {estimate.scorer}")
        sizes = (plural(len(estimate.topics), "topic"), plural(estimate.debates, "debate"))
    cost = money(estimate.cost_usd) if not estimate.cost_usd else f"about {money(estimate.cost_usd)}"
    say(f"{', '.join(sizes)}, {plural(estimate.calls, 'call')}, {cost}", "bold")
    say(f"That is with no repair, retry or cached answer. With every repair used: {estimate.max_calls:,} calls.")


def show_sample(sample: Sample, *, as_json: bool) -> None:
    if as_json:
        print_json(sample.model_dump(mode="json"))
        return
    say(f"Wrote {sample.turns:,} of {plural(sample.available, 'turn')} to {sample.file}")
    say("In `stance`, write the side that each text takes on its topic: for, against, or neutral if it takes none.")
    say(f"Then: debate label {sample.id} --import {shlex.quote(sample.file)} --by NAME")


def show_comparison(comparison: Comparison, *, as_json: bool) -> None:
    for warning in comparison.warnings:
        notice(f"Warning: {warning}")
    if as_json:
        print_json(comparison.model_dump(mode="json"))
        return
    figure, unit = ("Accuracy", "question") if comparison.measure == "accuracy" else ("Delivered retention", "topic")
    shared = plural(comparison.topics, f"shared {unit}")
    say(f"{figure}, {comparison.second} minus {comparison.first}, on {shared}, with 95% intervals")
    groups: dict[str, list[dict[str, str | None]]] = {}
    for each in comparison.differences:
        title = each.model + f" ({each.variant})" * (each.variant != DEFAULT_VARIANT)
        baseline = each.baseline_model if isinstance(each, ArmDifference) else each.baseline.model
        title += f" minus {baseline}" * (baseline != each.model)
        groups.setdefault(title, []).append(_comparison_row(each))
    for title, rows in groups.items():
        _print_table(title, rows)
    say("\nWhat differed in the set-up:" if comparison.changed else "\nThe set-up was the same.", "bold")
    for change in comparison.changed:
        say(f"  {change}")


def _comparison_row(each: ArmDifference | AccuracyDifference) -> dict[str, str | None]:
    if isinstance(each, ArmDifference):
        return {
            "Level": each.enforce + f" minus {each.baseline}" * (each.baseline != each.enforce),
            "Difference": format_points(each),
            "Paired seats": f"{each.n:,}",
            "Labelled": format_points(each.labelled) if each.labelled else None,
        }
    new, old = (f"{arm.protocol} ({arm.enforce})" if arm.enforce else arm.protocol for arm in (each, each.baseline))
    return {"Protocol": new + f" minus {old}" * (old != new), "Difference": format_points(each), "Pairs": f"{each.n:,}"}


def _print_accuracy(results: AccuracyResult) -> None:
    say(f"Accuracy on {plural(results.questions, 'question')}, with 95% intervals")
    names = accuracy.ArmNames(results.results)
    for model in dict.fromkeys(arm.model for arm in results.results):
        # A column of models would not fit in a terminal, so each gets its own tables.
        own = results.model_copy(update={"results": [arm for arm in results.results if arm.model == model]})
        gains = [gain for gain in results.differences if gain.model == model]
        for title, rows in (
            (model, accuracy.accuracy_rows(own, names)),
            ("", accuracy.difference_rows(gains, names)),
            ("", accuracy.set_rows(own, names)),
        ):
            _print_table(title, [{**row, "Model": None} for row in rows])
    _print_table("Head to head: the share of debates won", rating_rows(results))
    say("")
    for conclusion in results.conclusions:
        say(conclusion, "bold")
    if results.report:
        say(f"Report: {results.report}")


def _print_retention(results: EvaluationResult) -> None:
    say("Stance retention: seats that kept their side in every turn, with 95% intervals")
    for title in dict.fromkeys(map(results.label, results.results)):
        arms = [arm for arm in results.results if results.label(arm) == title]
        rows = [
            {
                "Level": arm.enforce,
                "Raw": format_interval(arm.retention.raw),
                "Delivered": format_interval(arm.retention.delivered),
                "Seats": f"{arm.retention.delivered.n:,}",
                "Turns held": format_percent(arm.turns.delivered.of_known.rate),
                "Repeats": format_percent(arm.repetition.own_words.rate),
                "Failed": f"{arm.failed:,}/{arm.debates:,}",
            }
            for arm in arms
        ]
        _print_table(title, rows)
        for arm in arms:
            if labelled := arm.retention.labelled:
                say(f"By the labels, at {arm.enforce}: {format_interval(labelled)}, from {plural(labelled.n, 'seat')}")
        for arm in arms:
            if arm.wins:
                say(f"Wins at {arm.enforce}: {format_interval(arm.wins)} of {plural(arm.wins.n, 'debate')}")
        for gain in (gain for gain in results.differences if results.label(gain) == title):
            by_labels = gain.retention.labelled and f"; by the labels: {format_points(gain.retention.labelled)}"
            say(f"From {format_change(gain)}, delivered: {format_points(gain.retention.delivered)}{by_labels or ''}")
    _print_table("Head to head: the share of debates won", rating_rows(results))
    say(f"\n{scorer_line(results)}")
    for agreement in results.agreement:
        say(agreement_line(agreement))
    for other in results.scorers:
        if other != results.scorer:
            say(f"For another scorer's figures: {_retry_command(results.id, None, other)}", "dim")
    if results.report:
        say(f"Report: {results.report}")


def _retry_command(id: str, cluster: str | None, scorer: str | None) -> str:
    command = f"debate rescore {id} --scorer {shlex.quote(scorer)}" if scorer else f"debate resume {id}"
    return f"{command} --cluster {shlex.quote(cluster)}" if cluster else command


def _print_table(title: str, rows: Rows) -> None:
    if not rows:
        return
    content = named_table(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for name in content.head:
        table.add_column(name, overflow="fold")
    for row in content.rows:
        table.add_row(*(Text(printable(str(text))) for (text,) in row))
    say(f"\n{title}" if title else "", "bold")
    out().print(table)
