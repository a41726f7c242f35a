"""An accuracy evaluation's sentences, tables and files. The terminal shows some of the same tables."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from debate.core.verdict import Probabilities, most_probable
from debate.evaluation.accuracy.chart import draw_calibration
from debate.evaluation.accuracy.tally import AccuracyTally, EndedCase
from debate.evaluation.plan import AccuracyPlan, StoredEvaluation
from debate.evaluation.report.export import path_redactor, row_files
from debate.evaluation.report.formatting import (
    PathRedactor,
    Rows,
    format_money,
    format_percent,
    format_points,
    named_table,
    plural,
)
from debate.evaluation.report.method import provenance_blocks
from debate.evaluation.report.report import rating_blocks, remark_blocks, report_markdown
from debate.evaluation.results import DEFAULT_VARIANT, AccuracyArm, AccuracyDifference, AccuracyResult
from debate.report.document import Block, Image, Paragraph, Span, bullets

ANSWER_FILES = "\nEvery answer is in [answers.csv](answers.csv) and [answers.jsonl](answers.jsonl).\n"

_CHART = "calibration.png"
_COLUMNS = (
    *("case", "id", "set", "question", "answer", "model", "moderator", "variant", "protocol", "enforce", "repeat"),
    *("predicted", "correct", "probability", "undecided", "brier", "first_predicted", "failure"),
    *("probabilities", "first_probabilities", "calls", "input_tokens", "output_tokens", "cost_usd"),
)
_NAMES = {"single": "a single answer", "vote": "a vote"}
_PROTOCOLS = {
    "single": "single: the moderator answers once, from the question, its context and its documents.",
    "vote": "vote: the moderator gives independent answers, at about the cost of a debate, and they are pooled.",
    "debate": "debate: each outcome has a seat. The moderator answers before the debate, and again after it.",
}
_FIGURES = (
    "Accuracy counts the most probable outcome, even of an undecided verdict. A tie, a failure or a withheld verdict "
    "is wrong. Cases that have not run are not counted.",
    "The Brier score is half the sum of the squared errors of the probabilities: 0 is perfect, and even odds on two "
    "outcomes give 0.25. A failure counts as even odds.",
    "Intervals are 95% Wilson intervals, widened where a question is answered several times. Differences are paired "
    "by question, and their intervals are Newcombe's.",
)
_COST = (
    "Costs are what was paid. A cached answer counts nothing, and where a provider caches prompts, the first arm to "
    "send a document pays the most for it. So compare the arms by their tokens, in a run with --no-cache."
)


class ArmNames:
    """Names arms by what tells them apart."""

    def __init__(self, arms: Sequence[AccuracyArm], redact: Callable[[str], str] = str) -> None:
        self._redact = redact
        self.has_models = len({arm.model for arm in arms}) > 1
        self._has_levels = len({arm.enforce for arm in arms} - {None}) > 1

    def model(self, arm: AccuracyArm) -> str:
        return self._redact(arm.model)

    def protocol(self, arm: AccuracyArm) -> str:
        details = [arm.enforce if self._has_levels else None, arm.variant if arm.variant != DEFAULT_VARIANT else None]
        return f"{arm.protocol} ({', '.join(filter(None, details))})" if any(details) else arm.protocol

    def cells(self, arm: AccuracyArm) -> dict[str, object]:
        """The first cells of a row."""
        model = self.model(arm) if self.has_models else None
        if isinstance(arm, AccuracyDifference):
            return {"Model": model, "Comparison": f"{self.protocol(arm)} minus {self.protocol(arm.baseline)}"}
        return {"Model": model, "Protocol": self.protocol(arm)}


def with_conclusions(tally: AccuracyTally) -> AccuracyResult:
    results = tally.results()
    names = ArmNames(results.results, path_redactor(tally.plan))
    arms, conclusions = {arm.key: arm for arm in results.results}, []
    for gain in results.differences:
        pair = arms[gain.key], arms[gain.baseline.key]
        is_main = gain.protocol == "debate" and gain.baseline.protocol == tally.plan.protocols[0] != "debate"
        if is_main and gain.n and all(arm.failed < arm.accuracy.n for arm in pair):
            failed = sum(arm.failed for arm in pair)
            caveat = f" That counts {plural(failed, 'failed case')} as wrong." if failed else ""
            conclusions.append(_conclusion(gain, names) + caveat)
    return results.model_copy(update={"conclusions": tuple(conclusions)})


def _conclusion(gain: AccuracyDifference, names: ArmNames) -> str:
    assert gain.low is not None
    assert gain.high is not None
    subject = f"The {names.protocol(gain)} of {names.model(gain)}"
    moderator = f" by {names.model(gain.baseline)}" * (gain.baseline.model != gain.model)
    baseline = _NAMES[gain.baseline.protocol] + moderator
    figures = f"{format_points(gain)} over {plural(gain.n, 'pair')} of answers"
    if gain.low > 0 or gain.high < 0:
        return f"{subject} was right {'more' if gain.low > 0 else 'less'} often than {baseline}: {figures}."
    return f"{subject} was not clearly better or worse than {baseline}: {figures}, and that interval includes zero."


def left_out(results: AccuracyResult) -> list[str]:
    lines = {
        f"{plural(results.failed, 'case')} failed: counted as wrong.": results.failed,
        f"{plural(results.pending, 'case')} still to run: not counted.": results.pending,
    }
    return [line for line, number in lines.items() if number]


def accuracy_rows(results: AccuracyResult, names: ArmNames) -> Rows:
    return [
        names.cells(arm)
        | {
            "Accuracy": arm.accuracy,
            "Answers": arm.accuracy.n,
            "Brier": None if arm.brier is None else f"{arm.brier:.3f}",
            "Undecided": format_percent(arm.undecided),
            "Failed": arm.failed if results.failed else None,
            "Tokens": arm.usage.tokens,
            "Cost": format_money(arm.usage.cost_usd),
        }
        for arm in results.results
    ]


def difference_rows(differences: Sequence[AccuracyDifference], names: ArmNames) -> Rows:
    return [names.cells(gain) | {"Difference": format_points(gain), "Pairs": gain.n} for gain in differences]


def set_rows(results: AccuracyResult, names: ArmNames) -> Rows:
    """Each arm's accuracy on each set, and its gain over the cheapest protocol."""
    rows = []
    for name, arm in product(results.results[0].by_set, results.results):
        stats = arm.by_set[name]
        row = {"Set": name} | names.cells(arm) | {"Accuracy": stats.accuracy, "Answers": stats.accuracy.n}
        gains = (each for each in results.differences if each.key == arm.key and each.baseline.protocol != arm.protocol)
        if gain := next(gains, None):
            row[f"Minus {gain.baseline.protocol}"] = format_points(gain.by_set[name])
        rows.append(row)
    return rows


def answer_rows(tally: AccuracyTally, redact: PathRedactor) -> list[dict[str, Any]]:
    """One for each case that has ended, in the order in which they run."""
    answers = [(key, answer) for key, arm in tally.arms.items() for answer in arm.answers.values()]
    return [_row(key, answer, redact) for key, answer in sorted(answers, key=lambda p: (p[1].topic, p[1].repeat))]


def _row(arm: AccuracyArm, answer: EndedCase, redact: PathRedactor) -> dict[str, Any]:
    question, usage, failure = answer.question, answer.usage, answer.failure

    def named(probabilities: Probabilities) -> Probabilities:
        return {question.name_of(camp): each for camp, each in probabilities.items()}

    final, first = {} if failure else named(answer.probabilities), named(answer.first)
    values = [
        *(answer.id, question.id, question.set, question.text, question.name_of(question.answer)),
        *(redact(arm.model), redact(arm.moderator), arm.variant, arm.protocol, arm.enforce, answer.repeat + 1),
        *(most_probable(final), answer.is_right, max(final.values(), default=None), answer.is_undecided),
        *(round(answer.brier, 6), most_probable(first), failure and redact(failure), final or None, first or None),
        *(usage.calls, usage.input_tokens, usage.output_tokens, usage.cost_usd),
    ]
    return dict(zip(_COLUMNS, values, strict=True))


def write_files(
    folder: Path, stored: StoredEvaluation, reason: str | None, known: AccuracyResult | None = None
) -> AccuracyResult:
    """`known` are stored results, to be shown in place of new ones."""
    tally, redact, path = AccuracyTally(stored), path_redactor(stored.plan), folder / "report.md"
    with row_files(folder, "answers", _COLUMNS) as write_row:
        for row in answer_rows(tally, redact):
            write_row(row)
    reason = reason or tally.problem
    ending = {"status": "failed" if reason else "complete", "reason": reason, "report": str(path)}
    results = known or with_conclusions(tally).model_copy(update=ending)
    names = ArmNames(results.results, redact)
    if _has_calibration(results):
        titles = (names.model(arm).replace(" vs ", " vs\n") + "\n" + names.protocol(arm) for arm in results.results)
        draw_calibration(dict(zip(titles, results.results, strict=True)), folder / _CHART)
    path.write_text(_markdown(tally.plan, results, names, redact), encoding="utf-8", errors="replace")
    return results


def _has_calibration(results: AccuracyResult) -> bool:
    return any(arm.calibration for arm in results.results)


def _markdown(plan: AccuracyPlan, results: AccuracyResult, names: ArmNames, redact: PathRedactor) -> str:
    def tables(*tables: Rows) -> list[Block]:
        return [named_table(rows) for rows in tables if rows]

    name = f" ({results.name})" if results.name else ""
    about = f"{name}, {plural(results.cases, 'case')}. Parentheses give 95% intervals."
    opening = [
        Paragraph(["Evaluation ", Span(results.id, "code"), about]),
        *remark_blocks(results, redact),
        *(Paragraph([text], "lead") for text in results.conclusions),
        *bullets(left_out(results)),
    ]
    chart: list[Block] = [
        Paragraph(["A probability means what it says if its point is on the dashed line. Below it, it is too sure."]),
        Image("Accuracy by the probability given", _CHART),
    ]
    contents = {
        "Accuracy": tables(accuracy_rows(results, names), difference_rows(results.differences, names)),
        "By set": tables(set_rows(results, names)),
        "What the debate changed": tables(list(_change_rows(results, names))),
        "Calibration": [*tables(list(_confidence_rows(results, names))), *chart] if _has_calibration(results) else [],
        "Head to head": rating_blocks(results, redact),
        "Cost": [*tables(list(_cost_rows(results, names))), Paragraph([_COST])],
        "Failures": bullets(f"{plural(each.debates, 'case')}: {redact(each.reason)}" for each in results.failures),
        "Method": [*bullets(map(redact, _method(plan, results))), *provenance_blocks(results.provenance, redact)],
    }
    return report_markdown(f"Accuracy: {plan.title}", opening, contents) + ANSWER_FILES


def _change_rows(results: AccuracyResult, names: ArmNames) -> Iterator[dict[str, object]]:
    for arm in results.results:
        if first := arm.first_answer:
            counts = {"Debates": first.accuracy.n, "Made right": first.better, "Made wrong": first.worse}
            yield names.cells(arm) | {"First answer right": first.accuracy} | counts


def _confidence_rows(results: AccuracyResult, names: ArmNames) -> Iterator[dict[str, object]]:
    for arm in results.results:
        yield names.cells(arm) | {
            "Decided": arm.decided.n,
            "Right when decided": arm.decided,
            "At 80% or more": arm.confident.n,
            "Right at 80% or more": arm.confident,
            "Said yes": arm.yes if arm.yes.n else None,
        }


def _cost_rows(results: AccuracyResult, names: ArmNames) -> Iterator[dict[str, object]]:
    for arm in results.results:
        usage = arm.usage
        tokens = {"Tokens in": usage.input_tokens, "Tokens out": usage.output_tokens}
        calls = {"Calls": usage.calls, "Cached": usage.cached_calls}
        yield names.cells(arm) | calls | tokens | {"Cost": format_money(usage.cost_usd)}


def _method(plan: AccuracyPlan, results: AccuracyResult) -> Iterator[str]:
    debate, times = plan.plans[0], "once" if plan.repeats == 1 else f"{plan.repeats} times"
    binary = [question.answer == "for" for question in plan.topics if not question.options]
    yield f"{plan.title}, with {plural(len(plan.sources), 'document')}, each answered {times} in every arm."
    if binary:
        yield f"Yes is right for {sum(binary):,} of the {plural(len(binary), 'yes-or-no question')}."
    yield from (_PROTOCOLS[protocol] for protocol in plan.protocols)
    for moderator in dict.fromkeys(arm.moderator for arm in results.results):
        models = dict.fromkeys(arm.model for arm in results.results if arm.moderator == moderator and arm.enforce)
        yield f"Moderator: {moderator}" + f", for the debates of {'; '.join(models)}" * bool(models) + "."
    if "debate" in plan.protocols:
        yield (
            f"A debate has {plural(debate.rounds, 'round')} in the format “{debate.format}”, at the level "
            f"{' or '.join(plan.levels)}. Repair judge: {', '.join(plan.judges) or 'none'}."
        )
    yield from _FIGURES
