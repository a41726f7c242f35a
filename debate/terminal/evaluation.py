"""Run an evaluation under its progress bar, and print its figures."""

import shlex
from collections.abc import Awaitable, Callable

import anyio
from rich import box
from rich.table import Table
from rich.text import Text

from debate.evaluation.estimate import Estimate
from debate.evaluation.output import words
from debate.evaluation.progress import Progress
from debate.evaluation.results import Results
from debate.evaluation.running import Ending, look_up
from debate.terminal.evaluation_progress import Meter
from debate.terminal.streams import money, notice, out, print_json, say
from debate.text.safe import printable


def follow(
    work: Callable[[Progress], Awaitable[Ending]], *, as_json: bool, cluster: str | None, scorer: str | None = None
) -> int:
    """Returns the exit code. `scorer` is given when the work is to score again."""
    meter = Meter()
    try:
        ending = anyio.run(work, meter)
    except KeyboardInterrupt:
        meter.close()
        if meter.id is None:
            raise
        if as_json and scorer is None:
            print_json(look_up(meter.id).model_dump(mode="json"))
        notice("Interrupted.", "red")
        notice(f"Everything finished so far is kept. Go on with: {_command(meter.id, cluster, scorer)}", "bold")
        return 130
    finally:
        meter.close()

    results = ending.results
    show_results(results, as_json=as_json)
    command = _command(results.id, cluster, scorer)
    if results.status == "failed":
        more = " --budget USD" if ending.error_code == "budget-reached" else ""
        notice(f"Error: {results.reason}", "red")
        notice(f"Everything finished so far is kept. Go on with: {command}{more}", "bold")
    elif results.failed_readings or (results.failed and scorer is None):
        notice(f"Try what failed again with: {command}", "bold")
    for shortfall in ending.shortfalls:
        notice(f"Error: {shortfall}", "red")
    return int(results.status == "failed" or bool(ending.shortfalls))


def show_results(results: Results, *, as_json: bool) -> None:
    if as_json:
        print_json(results.model_dump(mode="json"))
    else:
        _print_figures(results)
    for warning in results.warnings:
        notice(f"Warning: {warning}")
    for line in words.gaps(results):
        notice(line)
    usage = results.usage
    tokens = usage.input_tokens + usage.output_tokens
    notice(
        f"{usage.calls:,} calls, {usage.cached_calls:,} from the cache, {tokens:,} tokens, {money(usage.cost_usd)}",
        "dim",
    )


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
    sizes = (words.count(len(estimate.topics), "topic"), words.count(estimate.debates, "debate"))
    say(f"{', '.join(sizes)}, {words.count(estimate.calls, 'call')}, {cost}", "bold")
    say(f"That is with no repair, retry or cached answer. With every repair used: {estimate.max_calls:,} calls.")


def _print_figures(results: Results) -> None:
    say("Stance retention: seats that kept their side in every turn, with 95% intervals")
    for model in dict.fromkeys(result.model for result in results.results):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for name in ("Level", "Raw", "Delivered", "Seats", "Turns held", "Repeats", "Failed"):
            table.add_column(name, overflow="fold")
        for result in (result for result in results.results if result.model == model):
            cells = (
                result.enforce,
                words.interval(result.retention.raw),
                words.interval(result.retention.delivered),
                f"{result.retention.delivered.n:,}",
                words.percent(result.turns.delivered.of_known.rate),
                words.percent(result.repetition.own_words.rate),
                f"{result.failed:,}/{result.debates:,}",
            )
            table.add_row(*(Text(printable(cell)) for cell in cells))
        say(f"\n{model}", "bold")
        out().print(table)
        for gain in (gain for gain in results.differences if gain.model == model):
            say(f"From {gain.baseline} to {gain.enforce}, delivered: {words.points(gain.retention.delivered)}")
    say(f"\n{words.scorer_line(results)}")
    for other in results.scorers:
        if other != results.scorer:
            say(f"For another scorer's figures: {_command(results.id, None, other)}", "dim")
    if results.report:
        say(f"Report: {results.report}")


def _command(id: str, cluster: str | None, scorer: str | None) -> str:
    command = f"debate rescore {id} --scorer {shlex.quote(scorer)}" if scorer else f"debate resume {id}"
    return f"{command} --cluster {shlex.quote(cluster)}" if cluster else command
