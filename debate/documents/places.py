"""Find the excerpts that a model means by a place, such as `lease.pdf, p. 7-8`, `row 40` or `clause D.4`."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from unicodedata import normalize

if TYPE_CHECKING:
    from debate.documents.passages import Excerpt

_UNITS = {
    "p.": "pp?|pages?|ページ|頁",
    "line": "lines?|行目?",
    "row": "rows?",
    "¶": "¶|paragraphs?",
    "slide": "slides?",
}
_SPAN = r"(\d{1,9})(?: ?(?:[-–〜~]|to) ?(\d{1,9}))?"
_CLAUSE_WORD = r"(?:(?:clause|section|article|paragraph|§) ?)"
_CLAUSE_NUMBER = r"(?:[a-z]|\d+)(?:\.\d+)+|第\w{1,5}条"
# A clause begins a line or, in text from a PDF, a sentence.
_START = rf"(?:^|(?<=[.。] )|(?<=。))(?P<level>#*) *{_CLAUSE_WORD}?"
_ANY_CLAUSE = re.compile(rf"{_START}(?P<number>{_CLAUSE_NUMBER}|\d+(?=\. ))", re.MULTILINE)


def find_place(excerpts: Sequence["Excerpt"], place: str) -> list[int]:
    """Positions in `excerpts`. Without a document's name, the place is looked for in every document."""
    names, rest = _documents({excerpt.source for excerpt in excerpts}, _fold(place))
    inside = [at for at, excerpt in enumerate(excerpts) if not names or excerpt.source in names]
    if not (rest := rest.strip(" ,:、[]()\"'#")):
        return inside if names else []
    for unit, words in _UNITS.items():
        if match := re.fullmatch(rf"(?:{words})\.? ?{_SPAN}", rest) or re.fullmatch(rf"{_SPAN} ?(?:{words})", rest):
            low, high = sorted((int(match[1]), int(match[2] or match[1])))
            units = (unit, "row", "line") if unit in ("row", "line") else (unit,)  # a CSV file's rows are its lines
            return [at for at in inside if _overlaps(excerpts[at], units, low, high)]
    label = re.sub(rf"^{_CLAUSE_WORD}", "", rest).rstrip(".")
    return _section(excerpts, inside, label) or [
        at for at in inside if (table := excerpts[at].table) and label and _fold(table.title).startswith(label)
    ]


def _documents(names: set[str], place: str) -> tuple[set[str], str]:
    """The documents that `place` names, with or without their folder and suffix, and the rest of `place`."""
    for form in (str, lambda name: PurePosixPath(name).name, lambda name: PurePosixPath(name).stem):
        for written in sorted({_fold(form(name)) for name in names}, key=lambda written: (-len(written), written)):
            pattern = rf"^\[?{re.escape(written)}(?![a-z\d.])|(?:,| of| in) {re.escape(written)}$"
            if written in place and (match := re.search(pattern, place)):
                return {name for name in names if _fold(form(name)) == written}, place.replace(match[0], "", 1)
    return set(), place


def _overlaps(excerpt: "Excerpt", units: Sequence[str], low: int, high: int) -> bool:
    match = re.search(rf"(\S+) {_SPAN}(?:, transcribed)?$", excerpt.place)
    if not match or match[1] not in (units if excerpt.table else units[:1]):
        return False
    return int(match[2]) <= high and low <= int(match[3] or match[2])


def _section(excerpts: Sequence["Excerpt"], inside: Sequence[int], label: str) -> list[int]:
    """From each clause or heading that begins with `label`, up to the next one that is not a part of it."""
    if is_number := re.fullmatch(rf"{_CLAUSE_NUMBER}|\d+", label):
        start = re.compile(rf"{_START}{re.escape(label)}(?![\d%]|,\d)", re.MULTILINE)
    else:
        start = re.compile(rf"^(?P<level>#*) *(?:[\d.]+ )?{re.escape(label)}(?![a-z\d])[^\n]{{0,60}}(?<![.。])$", re.M)
    found: list[int] = []
    level = None
    for at in inside if label else ():
        text = "" if excerpts[at].table else _fold(excerpts[at].text)
        if match := start.search(text):
            level = len(match["level"])
        elif level is not None:
            heading, clause = re.match(r"(#+) ", text), _ANY_CLAUSE.match(text)
            is_sibling = clause and is_number and not level  # a part of the clause would have matched `start`
            is_next = heading and (not level or len(heading[1]) <= level)
            is_title = not level and re.match(r"[^\n]{1,80}(?<![.:;,。、])\n\n", text)
            if is_sibling or is_next or is_title or excerpts[at].source != excerpts[at - 1].source:
                level = None
        if level is not None:
            found.append(at)
    return found


def _fold(text: str) -> str:
    return normalize("NFKC", text).casefold().strip()
