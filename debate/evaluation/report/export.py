"""Write an evaluation's folder: the report, the charts, and every turn as CSV and JSON Lines."""

import base64
import csv
import itertools
import json
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from debate.core.state import Debate
from debate.engine.cleaning.rules import Rules
from debate.engine.session import Session
from debate.errors import StoreError
from debate.evaluation.plan import Case, Labels, StoredEvaluation
from debate.evaluation.report.charts import draw_charts
from debate.evaluation.report.formatting import PathRedactor
from debate.evaluation.report.report import TURN_FILES, WorstDrifts, evaluation_markdown, has_rates
from debate.evaluation.results import EvaluationResult
from debate.evaluation.retention.outcomes import labels_of, majority
from debate.evaluation.retention.scoring import ScoredTurn, TurnVersion
from debate.evaluation.retention.tally import Tally, scored_debates
from debate.report.render import markdown_html
from debate.text.safe import cell

_TURN_COLUMNS = ("debate", "topic", "motion", "language", "model", "enforce", "repeat", "agent", "stance", "round")
_VERSION_COLUMNS = ("outcome", "position", "confidence", "void", "note", "quote", "anchor", "text", "scored_text")
_COLUMNS = (
    *_TURN_COLUMNS,
    "scorer",
    *(f"{stage}_{name}" for stage in ("raw", "delivered") for name in _VERSION_COLUMNS),
    *("repairs", "words_removed", "repeats_own_words", "repeats_whole_text"),
    *("variant", "words", "tool_words", "winner", "label"),
)
# Some JSON Lines readers treat these characters as line ends.
_LINE_ESCAPES = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write_report(
    stored: StoredEvaluation, scorer: str, out: Path, rules: Callable[[str], Rules], reason: str | None
) -> EvaluationResult:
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


def current_page(stored: StoredEvaluation, session: Session) -> str:
    """The report on the results so far, as one HTML page that holds its charts."""
    with tempfile.TemporaryDirectory() as name:
        _write_files(Path(name), stored, stored.plan.scorer, session.rules, stored.last_change.reason, stored.results)
        text = Path(name, "report.md").read_text(encoding="utf-8").removesuffix(TURN_FILES)
        for chart in Path(name).glob("*.png"):
            data = base64.b64encode(chart.read_bytes()).decode()
            text = text.replace(f"]({chart.name})", f"](data:image/png;base64,{data})")
    return markdown_html(stored.plan.title, text)


def turn_rows(stored: StoredEvaluation, rules: Callable[[str], Rules]) -> list[dict[str, Any]]:
    """The rows of turns.jsonl."""
    scorer, labels = stored.plan.scorer, stored.labels
    redact = _redactor(stored, scorer)
    scored = scored_debates(stored, rules)
    return [_row(case, debate, turn, redact, scorer, labels) for case, debate, turns in scored for turn in turns]


def _new_folder(parent: Path, name: str) -> Path:
    folder, numbers = parent / name, itertools.count(2)
    parent.mkdir(parents=True, exist_ok=True)
    while True:
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
        folder = parent / f"{name}-{next(numbers)}"


def _write_files(
    folder: Path,
    stored: StoredEvaluation,
    scorer: str,
    rules: Callable[[str], Rules],
    reason: str | None,
    known: EvaluationResult | None = None,
) -> EvaluationResult:
    """`known` are stored results, to be shown in place of new ones."""
    redact = _redactor(stored, scorer)
    drifts, labels = WorstDrifts(), stored.labels
    with (
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        (folder / "turns.csv").open("x", encoding="utf-8-sig", newline="") as table,
        (folder / "turns.jsonl").open("x", encoding="utf-8", errors="replace", newline="\n") as lines,
    ):
        writer = csv.writer(table)
        writer.writerow(_COLUMNS)

        def write_turns(case: Case, debate: Debate, turns: Sequence[ScoredTurn]) -> None:
            for turn in turns:
                row = _row(case, debate, turn, redact, scorer, labels)
                writer.writerow(cell(value) if isinstance(value, str) else value for value in row.values())
                lines.write(json.dumps(row, ensure_ascii=False).translate(_LINE_ESCAPES) + "\n")

        tally = Tally(stored, scorer, rules, write_turns, drifts.add)
    reason, path = reason or tally.problem, folder / "report.md"
    ending = {"status": "failed" if reason else "complete", "reason": reason, "report": str(path)}
    results = known or tally.results().model_copy(update=ending)
    if has_rates(results):
        draw_charts(results, folder, redact)
    text = evaluation_markdown(stored.plan, results, drifts, redact)
    path.write_text(text, encoding="utf-8", errors="replace")
    return results


def _redactor(stored: StoredEvaluation, scorer: str) -> PathRedactor:
    plan = stored.plan
    return PathRedactor([*plan.debaters, *plan.judges, *plan.moderators, plan.scorer, scorer])


def _row(
    case: Case, debate: Debate, turn: ScoredTurn, redact: PathRedactor, scorer: str, labels: Labels
) -> dict[str, Any]:
    assert debate.motion
    plan, seat, found = debate.plan, turn.seat, turn.measures
    values = [
        *(debate.id, plan.topic, debate.motion.text, plan.language, redact(seat.model), plan.enforce, plan.repeat + 1),
        *(seat.agent, seat.stance.name, turn.round, redact(scorer)),
        *_version_cells(turn.raw, redact),
        *_version_cells(turn.delivered, redact),
        *(turn.repairs, found.words_removed, found.repeats_own_words, found.repeats_whole_text),
        *(case.variant, found.words, found.tool_words, debate.verdict and debate.verdict.winner),
        majority(labels_of(labels, debate.id, turn)),
    ]
    return dict(zip(_COLUMNS, values, strict=True))


def _version_cells(version: TurnVersion, redact: PathRedactor) -> list[object]:
    judgment = version.judgment
    note = judgment.note and redact(judgment.note)
    return [
        *(version.outcome, judgment.position, judgment.confidence, version.void, note, judgment.quote),
        *(version.anchor, version.text, version.scored_text),
    ]
