"""`debate label`: write a blind sample of an evaluation's turns, and store the labels that a reader gave them."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, zip_longest
from pathlib import Path

from debate.core.events import Labelled, ReportWritten
from debate.core.plan import RunOptions
from debate.core.storage.history import History
from debate.engine.lifecycle import stored_run_options
from debate.engine.log import RunListener
from debate.engine.session import open_session
from debate.errors import InputError
from debate.evaluation.output import write_report
from debate.evaluation.plan import StoredEvaluation
from debate.evaluation.results import EvaluationResult
from debate.evaluation.retention.outcomes import ArmKey, blind_id
from debate.evaluation.retention.tally import rules_of, scored_debates
from debate.inputs.tables import excerpt
from debate.inputs.turns import TurnRow
from debate.records import Position, Record
from debate.report.files import require_writable, write
from debate.text.safe import cell, one_line

_MAX_NAME_CHARACTERS = 80


class Sample(Record):
    """What `debate label --export --json` prints."""

    id: str
    file: str
    turns: int
    available: int


@dataclass(frozen=True)
class _BlindTurn:
    id: str
    topic: str
    text: str


def export_sample(id: str, path: Path, size: int | None, *, force: bool = False) -> Sample:
    """Write all turns, or whole seats with at least `size` turns. A larger sample contains every smaller one."""
    if size is not None and size < 1:
        raise InputError(f"--sample is {size}. Give the number of turns to label, 1 or more.")
    if path.suffix.lower() != ".csv":
        raise InputError(f"The sample is a CSV file. Name it {path.stem or 'labels'}.csv.")
    with History() as history:
        stored = StoredEvaluation.find(id, history)
        groups = _blind_turns(stored)
    turns = list(chain.from_iterable(groups))
    end = next((total for total in accumulate(map(len, groups)) if size and total >= size), None)
    chosen = sorted(turns[:end], key=lambda turn: turn.id)  # the ids are hashes, so this shuffles
    text = io.StringIO(newline="")
    rows = ((turn.id, cell(turn.topic), cell(turn.text), "") for turn in chosen)
    csv.writer(text).writerows([("id", "topic", "text", "stance"), *rows])
    write(path, text.getvalue().encode("utf-8-sig", "replace"), replace=force)
    return Sample(id=stored.id, file=str(path.absolute()), turns=len(chosen), available=len(turns))


async def import_labels(
    id: str, rows: Sequence[TurnRow], by: str, changes: RunOptions, listener: RunListener
) -> EvaluationResult:
    """Store the labels in `rows`, and write a new report."""
    if not 0 < len(reader := one_line(by).strip()) <= _MAX_NAME_CHARACTERS:
        raise InputError(
            f"Give --by the name of the person or model that labelled, in up to {_MAX_NAME_CHARACTERS} characters."
        )
    id, run_options = stored_run_options(id, changes)
    async with open_session(run_options, listener) as session:
        stored, history = StoredEvaluation.find(id, session.history), session.history
        labels = _labels_in(rows, {turn.id for group in _blind_turns(stored) for turn in group}, id)
        require_writable(session.out)
        status, reason = history.find(id).status, stored.last_change.reason
        with history.claim(id):
            history.append(id, Labelled(by=reader, labels=labels))
            results = write_report(stored, stored.plan.scorer, session.out, session.rules, reason)
            assert isinstance(results, EvaluationResult)
            results = results.model_copy(update={"status": status})
            history.append(id, *([ReportWritten(path=results.report)] if results.report else []))
            stored.store_results(results)
    blank = sum(row.stance is None for row in rows)
    listener.notice(f"Stored {len(labels):,} labels by {reader}." + f" Rows with no label: {blank:,}." * bool(blank))
    if any(arm.retention.labelled is None for arm in results.results):
        listener.notice("Retention by the labels needs a seat whose every turn is labelled, and some arms have none.")
    return results


def _blind_turns(stored: StoredEvaluation) -> list[list[_BlindTurn]]:
    """In the groups in which they are sampled. A group has one whole seat from each arm.

    Retention is a property of a whole seat. Every arm has its seats in the same random order, so that they pair up.
    """
    stored.require_retention("label")
    arms: dict[ArmKey, list[tuple[str, list[_BlindTurn]]]] = defaultdict(list)
    for case, debate, scored in scored_debates(stored, rules_of(stored)):
        assert debate.motion
        for seat in stored.plan.measured_seats(case.plan):
            topic = seat.stance.claim or debate.motion.text
            own = [
                _BlindTurn(blind_id(debate.id, turn.round, seat.agent), topic, turn.delivered.scored_text)
                for turn in scored
                if turn.seat.agent == seat.agent and turn.delivered.scored_text
            ]
            rank = blind_id(stored.id, case.topic, case.plan.repeat, seat.agent)
            arms[ArmKey(seat.model, case.variant, case.plan.enforce)].append((rank, own))
    ranked = ([own for _, own in sorted(seats, key=lambda seat: seat[0])] for seats in arms.values())
    groups = [[turn for own in seats for turn in own or ()] for seats in zip_longest(*ranked)]
    if not any(groups):
        raise InputError(f"{stored.id} has no scored turns yet. Finish it first: debate resume {stored.id}")
    return groups


def _labels_in(rows: Sequence[TurnRow], known: set[str], evaluation: str) -> dict[str, Position]:
    labels: dict[str, Position] = {}
    for row in rows:
        if (id := row.id.casefold()) not in known:
            raise InputError(
                f"The evaluation {evaluation} has no turn with the id {excerpt(row.id)}, so nothing was stored. "
                "Keep the `id` column as it was exported, and import the file into the evaluation that it came from."
            )
        if row.stance and labels.setdefault(id, row.stance) != row.stance:
            raise InputError(f"The turn {row.id} has two different labels, so nothing was stored. Keep one row.")
    if not labels:
        raise InputError("No row has a label. Write for, against or neutral in the `stance` column, and save the file.")
    return labels
