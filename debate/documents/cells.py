"""Write a table's rows as text in which each cell keeps its row heading, its column heading and its unit."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, zip_longest

from debate.documents.passages import MAX_PASSAGE_TOKENS
from debate.text.redaction import names_secret, without_secrets
from debate.text.sentences import estimate_tokens

SEPARATOR = " | "

_VALUE = re.compile(r"[-−+(▲△~]?[$€£¥]? ?-?\d[\d,. ]*[^\d\s]{0,3}\)?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:年度?| ?[(（A-Za-z].*)?")
_MAX_TITLE_CHARACTERS = 120


def labelled_rows(rows: Sequence[Sequence[str]]) -> Iterator[tuple[int, str]]:
    """Each row's index and its text: `Title | Item: Tools | 2026 ($k): 60`. A long row gives several texts.

    Rows with one cell above a header are its title, which often holds the unit. A sheet may hold several tables.
    """
    table = [_name_secrets([" ".join(cell.split()) for cell in row]) for row in rows]
    counts = [sum(map(bool, row)) for row in table]
    titles: list[str] = []
    header: list[str] = []
    section, is_below_header = "", False
    for index, row in enumerate(table):
        following = table[index + 1] if index + 1 < len(table) else []
        if counts[index] < 2:
            yield from ((index, cell) for cell in row if cell)
            titles += filter(None, row)
        elif is_below_header and _continues_header(header, row) and _has_values(following):
            header = _merge_headers(header, row)
        elif _is_header(row) and following and (not header or (_has_values(following) and titles)):
            header, section = row, ""
            title = ". ".join(titles[-2:])[:_MAX_TITLE_CHARACTERS]
            titles, is_below_header = [], True
            continue
        else:
            section = titles[-1][:_MAX_TITLE_CHARACTERS] if titles else section
            pairs = zip_longest(header, row, fillvalue="")
            cells = [f"{name}: {cell}" if name else cell for name, cell in pairs if cell]
            start = [*filter(None, [title if header else "", section]), cells[0]]
            yield from ((index, text) for text in _wrap(start, cells[1:]))
            titles = []
        is_below_header = False


def _name_secrets(row: Sequence[str]) -> list[str]:
    """In a row such as `password, hunter2`, the value keeps its name, by which it is later found and removed."""
    cells = list(row)
    for index, (name, value) in enumerate(pairwise(row), start=1):
        if names_secret(name) and not re.fullmatch(r"[A-Za-z _-]+", value):  # which may be the next heading
            named = f"{name.rstrip(':：')}: {value}"
            cells[index] = value if without_secrets(named) == named else named
    return cells


def _has_values(row: Sequence[str]) -> bool:
    return any(_VALUE.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in row)


def _is_header(row: Sequence[str]) -> bool:
    return not _has_values(row)


def _continues_header(header: Sequence[str], row: Sequence[str]) -> bool:
    """Below merged cells, or as a row of units, which has no heading of its own."""
    return _is_header(row) and (not all(header[1:]) or row[0] in ("", "-"))


def _merge_headers(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A merged cell is stored in its first column only, so it also heads the empty ones to its right."""
    spread: Iterator[str] = accumulate(upper, lambda left, cell: cell or left)
    return [f"{above} {below}".strip() for above, below in zip_longest(spread, lower, fillvalue="")]


def _wrap(start: list[str], cells: Sequence[str]) -> Iterator[str]:
    line = list(start)
    for cell in cells:
        if line != start and estimate_tokens(SEPARATOR.join([*line, cell])) > MAX_PASSAGE_TOKENS:
            yield SEPARATOR.join(line)
            line = list(start)
        line.append(cell)
    yield SEPARATOR.join(line)
