"""Write the files of an evaluation of retention: the report, the charts, and every turn as CSV and JSON Lines."""

import csv
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from debate.core.state import Debate
from debate.engine.cleaning.rules import Rules
from debate.evaluation.plan import Case, EvaluationPlan, Labels, StoredEvaluation
from debate.evaluation.report.charts import draw_charts
from debate.evaluation.report.formatting import PathRedactor
from debate.evaluation.report.report import WorstDrifts, evaluation_markdown, has_rates
from debate.evaluation.results import EvaluationResult
from debate.evaluation.retention.outcomes import labels_of, majority
from debate.evaluation.retention.scoring import ScoredTurn, TurnVersion
from debate.evaluation.retention.tally import Tally, scored_debates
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


def turn_rows(stored: StoredEvaluation, rules: Callable[[str], Rules]) -> list[dict[str, Any]]:
    """The rows of turns.jsonl."""
    scorer, labels = stored.plan.scorer, stored.labels
    redact = path_redactor(stored.plan, scorer)
    scored = scored_debates(stored, rules)
    return [_row(case, debate, turn, redact, scorer, labels) for case, debate, turns in scored for turn in turns]


def write_files(
    folder: Path,
    stored: StoredEvaluation,
    scorer: str,
    rules: Callable[[str], Rules],
    reason: str | None,
    known: EvaluationResult | None = None,
) -> EvaluationResult:
    """`known` are stored results, to be shown in place of new ones."""
    redact = path_redactor(stored.plan, scorer)
    drifts, labels = WorstDrifts(), stored.labels
    with row_files(folder, "turns", _COLUMNS) as write_row:

        def write_turns(case: Case, debate: Debate, turns: Sequence[ScoredTurn]) -> None:
            for turn in turns:
                write_row(_row(case, debate, turn, redact, scorer, labels))

        tally = Tally(stored, scorer, rules, write_turns, drifts.add)
    reason, path = reason or tally.problem, folder / "report.md"
    ending = {"status": "failed" if reason else "complete", "reason": reason, "report": str(path)}
    results = known or tally.results().model_copy(update=ending)
    if has_rates(results):
        draw_charts(results, folder, redact)
    text = evaluation_markdown(stored.plan, results, drifts, redact)
    path.write_text(text, encoding="utf-8", errors="replace")
    return results


@contextmanager
def row_files(folder: Path, name: str, columns: Sequence[str]) -> Iterator[Callable[[dict[str, Any]], None]]:
    """A function that adds a row to NAME.csv, escaped for spreadsheets, and to NAME.jsonl, unaltered."""
    with (
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        (folder / f"{name}.csv").open("x", encoding="utf-8-sig", newline="") as table,
        (folder / f"{name}.jsonl").open("x", encoding="utf-8", errors="replace", newline="\n") as lines,
    ):
        writer = csv.writer(table)
        writer.writerow(columns)

        def write(row: dict[str, Any]) -> None:
            values = (json.dumps(each, ensure_ascii=False) if isinstance(each, dict) else each for each in row.values())
            writer.writerow(cell(value) if isinstance(value, str) else value for value in values)
            lines.write(json.dumps(row, ensure_ascii=False).translate(_LINE_ESCAPES) + "\n")

        yield write


def path_redactor(plan: EvaluationPlan, scorer: str = "") -> PathRedactor:
    return PathRedactor([*plan.debaters, *plan.models, plan.scorer, scorer])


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
