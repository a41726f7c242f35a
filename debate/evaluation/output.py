"""The results, report and rows of a stored evaluation, of retention or of accuracy. No model is called."""

import base64
import itertools
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from debate.engine.cleaning.rules import Rules
from debate.errors import InputError, StoreError
from debate.evaluation.accuracy import report as accuracy
from debate.evaluation.accuracy.tally import AccuracyTally
from debate.evaluation.plan import AccuracyPlan, StoredEvaluation
from debate.evaluation.report import export as retention
from debate.evaluation.report.report import TURN_FILES
from debate.evaluation.results import AccuracyResult, AnyResult, EvaluationResult
from debate.evaluation.retention.tally import Tally, rules_of
from debate.report.files import write
from debate.report.render import markdown_html


def current_results(stored: StoredEvaluation) -> AnyResult:
    """The stored results or, if the work did not end, those so far."""
    if known := stored.results:
        return known
    if isinstance(stored.plan, AccuracyPlan):
        return accuracy.with_conclusions(AccuracyTally(stored))
    return Tally(stored, stored.plan.scorer, rules_of(stored)).results()


def current_rows(stored: StoredEvaluation) -> list[dict[str, Any]]:
    """The rows of answers.jsonl or turns.jsonl."""
    if isinstance(stored.plan, AccuracyPlan):
        return accuracy.answer_rows(AccuracyTally(stored), retention.path_redactor(stored.plan))
    return retention.turn_rows(stored, rules_of(stored))


def current_page(stored: StoredEvaluation) -> str:
    """The report on the results so far, as one HTML page that holds its charts."""
    return markdown_html(stored.plan.title, _current_markdown(stored))


def export(stored: StoredEvaluation, path: Path, *, force: bool) -> None:
    """Write the report so far as one file, in the format that the suffix names."""
    match path.suffix.lower():
        case ".md":
            text = _current_markdown(stored)
        case ".html":
            text = current_page(stored)
        case ".json":
            text = current_results(stored).model_dump_json(indent=2) + "\n"
        case _:
            raise InputError(f"An evaluation cannot be exported as {path.name}. End the name with .md, .html or .json.")
    write(path, text.encode("utf-8", "replace"), replace=force)


def write_report(
    stored: StoredEvaluation, scorer: str, out: Path, rules: Callable[[str], Rules], reason: str | None
) -> AnyResult:
    """Write a new folder under `out`, and return the results. `reason` is why the work ended early."""
    try:
        folder = _new_folder(out, f"{date.today().isoformat()}-evaluation-{stored.id}")
        try:
            return _write_files(folder, stored, scorer, rules, reason)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)  # a partial report could be mistaken for a complete one
            raise
    except OSError as error:
        raise StoreError(
            f"Cannot write the report in {out}: {error.strerror or error}. "
            f"Free some space there, or choose another folder: debate resume {stored.id} --out DIR"
        ) from error


def _current_markdown(stored: StoredEvaluation) -> str:
    """With its charts inside, and no link to another file."""
    with tempfile.TemporaryDirectory() as name:
        reason = stored.last_change.reason
        _write_files(Path(name), stored, stored.plan.scorer, rules_of(stored), reason, stored.results)
        text = Path(name, "report.md").read_text(encoding="utf-8")
        for chart in Path(name).glob("*.png"):
            data = base64.b64encode(chart.read_bytes()).decode()
            text = text.replace(f"]({chart.name})", f"](data:image/png;base64,{data})")
    return text.removesuffix(TURN_FILES).removesuffix(accuracy.ANSWER_FILES)


def _write_files(
    folder: Path,
    stored: StoredEvaluation,
    scorer: str,
    rules: Callable[[str], Rules],
    reason: str | None,
    known: AnyResult | None = None,
) -> AnyResult:
    """`known` are stored results, to be shown in place of new ones."""
    if isinstance(stored.plan, AccuracyPlan):
        return accuracy.write_files(folder, stored, reason, known if isinstance(known, AccuracyResult) else None)
    known = known if isinstance(known, EvaluationResult) else None
    return retention.write_files(folder, stored, scorer, rules, reason, known)


def _new_folder(parent: Path, name: str) -> Path:
    folder, numbers = parent / name, itertools.count(2)
    parent.mkdir(parents=True, exist_ok=True)
    while True:
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
        folder = parent / f"{name}-{next(numbers)}"
