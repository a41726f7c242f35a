"""Recognise what this tool wrote, so that what a model once said does not come back as evidence."""

import os
import re
from pathlib import Path

OWN_OUTPUT = "written by debate itself"

_ID = r"`?[0-9a-f]{8}\b"
# Matched against a document's extracted text, so one pattern serves Markdown, HTML, Word and a printed PDF.
# Files that were written once stay in users' folders: add to these when a report changes, and remove none.
_OPENINGS = (
    rf".{{0,800}}^\s?(?:AI debate|AIによる討論) ?· ?\d{{4}}-\d\d-\d\d ?·[^·]{{1,20}}·[^·]{{1,20}}·\s*{_ID}",
    rf"(?:# )?(?:Stance retention|Accuracy): .{{0,800}}^Evaluation {_ID}",
    rf"\s*debate\ntopic\n.*^(?:raw|delivered)_outcome\n.*^{_ID}",  # turns.csv, with one cell on each line
    rf"\s*case\nid\n.*^protocol\n.*^brier\n.*^{_ID}",  # answers.csv
    r"\s*id\ntopic\n.*^text\n.*^t[0-9a-f]{11}$",  # a sample to label
)
_OPENING = re.compile("|".join(_OPENINGS), re.DOTALL | re.MULTILINE)
# The fields of a debate, an evaluation, an answer, a row of turns.jsonl, an accuracy evaluation and its row.
_JSON_FIELDS = (
    {"format", "id", "status", "topic", "motion", "language", "verdict"},
    {"format", "id", "status", "scorer", "scorer_accuracy"},
    {"id", "question", "answer", "by", "usage"},
    {"debate", "motion", "enforce", "raw_outcome"},
    {"format", "id", "status", "measure", "conclusions"},
    {"case", "protocol", "predicted", "brier"},
)
_CHARTS = {"retention.png": "turns.jsonl", "rounds.png": "turns.jsonl", "calibration.png": "answers.jsonl"}
"""Each with a file that is beside it."""


def is_own_output(text: str) -> bool:
    """Whether `text`, as extracted from a file, is a report or an export."""
    if text.lstrip().startswith("{"):
        fields = set(re.findall(r'(?<!\\)"(\w+)": ?', text))
        return any(known <= fields for known in _JSON_FIELDS)
    return bool(_OPENING.match(text[:20_000]))


def is_own_path(path: Path) -> bool:
    """Whether `path` is a home folder, a home's history or cache, or an evaluation's chart."""
    if path.name in _CHARTS:
        return os.path.lexists(path.with_name(_CHARTS[path.name]))
    is_store = path.name in ("cache", "locks", "coach-vectors") or path.name.startswith("history.sqlite3")
    return _is_home(path) or (is_store and _is_home(path.parent))


def _is_home(path: Path) -> bool:
    """The one in use, which may hold only settings so far, or any other that has a history."""
    current = os.environ.get("DEBATE_HOME")
    is_current = bool(current and Path(current).expanduser().resolve() == path)
    return is_current or all(os.path.lexists(path / name) for name in ("history.sqlite3", "locks"))
