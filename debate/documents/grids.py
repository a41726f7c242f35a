"""Find the tables in a grid of cells: their titles, their headers, and where each one ends."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from debate.documents.columns import MERGED, read_columns
from debate.documents.limits import check_grid
from debate.documents.passages import SourceParagraph
from debate.documents.tables import MAX_LABEL_CHARACTERS
from debate.documents.values import NIL, is_amount, read_dates
from debate.inputs.progress import with_progress
from debate.records import Table

NO_SAVED_VALUE = "(formula with no saved value)"

_YEAR = re.compile(r"(?:19|20)\d\d")
_NO_VALUE = re.compile(r"tb[acd]|n/?a|none|unknown|pending|free|yes|no|\?+|#.+[!?A]|未定|不明|なし", re.IGNORECASE)
# `Company, Acme / Revenue, 1200` and `Company, Revenue / Acme, 1200` differ only in which words name a field.
_FIELD = re.compile(
    r"(?:\b(?:name|title|company|client|customer|vendor|supplier|project|department|team|owner|author|by|date|period"
    r"|year|month|version|status|currency|address|city|country|region|site|location|contact|phone|email|subject|id"
    r"|item|description|category|type|role|note|value|amount|total|cost|price|fee|budget|revenue|income|profit"
    r"|debt|staff|employee|headcount|count|number|quantity|qty|rate|share|score|unit|plan|actual|term|detail)s?"
    r"|[名者日額数費率価高署先所]|会社|項目|科目|内容|備考|担当|売上|利益|予算|実績|期間|単位|部門|値)(?: ?[(（].*)?\Z",
    re.IGNORECASE,
)
_HEADS_LIST = re.compile(r"items?|category|description|department|team|type|role|[項科]目|部[署門]", re.IGNORECASE)
_NOTE = re.compile(r"(?:sources?|notes?|注|出典)\b.*[:：].*|[*※#`].*|.{40,}[.。]", re.IGNORECASE)
_MAX_TITLES = 3
_MAX_HEADER_ROWS = 5
_SAMPLE_ROWS = 30


class GridRow(NamedTuple):
    cells: Sequence[str]
    """A merged cell's text is repeated in every cell that it covers."""
    unit: str
    number: int
    is_header: bool = False
    """Whether the format marks it as a header."""
    exact: Mapping[int, float] = {}
    """By column, the value of each number that is shown rounded."""
    merged_years: Sequence[int] = ()
    """The columns that repeat a merged cell such as 2000. Only the whole column shows whether that is an amount."""


def read_grid(rows: Sequence[GridRow], *, title: str = "") -> list[SourceParagraph]:
    """The tables in `rows`, which include the blank ones, and any text around them. `title` names the whole grid."""
    rows = [_normalised(row) for row in rows]
    used = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    check_grid(title or "A table", rows=sum(any(row.cells) for row in rows), columns=len(used))
    parts = _split([_select(row, used) for row in rows]) if used else ()
    return [paragraph for part in parts for paragraph in _read_part(part, title)]


def _normalised(row: GridRow) -> GridRow:
    cells = [" ".join(cell.split()) for cell in row.cells]
    years = [at for at, cell in enumerate(cells) if cell.endswith(MERGED) and _YEAR.fullmatch(cell[: -len(MERGED)])]
    for at in years:
        cells[at] = cells[at].removesuffix(MERGED)
    return row._replace(cells=cells, merged_years=years)


def _select(row: GridRow, columns: Sequence[int]) -> GridRow:
    cells = [row.cells[column] if column < len(row.cells) else "" for column in columns]
    if len(filled := [*filter(None, cells)]) > 1 and cells[0] and len(set(filled)) == 1 and _is_text(cells[0]):
        cells[1:] = [""] * (len(cells) - 1)  # a title that is merged across the table
    exact = {index: row.exact[column] for index, column in enumerate(columns) if column in row.exact}
    years = [index for index, column in enumerate(columns) if column in row.merged_years]
    return row._replace(cells=cells, exact=exact, merged_years=years)


def _split(rows: Sequence[GridRow]) -> Iterator[list[GridRow]]:
    """The rows of each table, with the lines above it. The last part may be only lines."""
    table: list[GridRow] = []
    lines: list[GridRow] = []
    follows_blank = False
    for index, row in with_progress(enumerate([*rows, GridRow((), "", 0)]), "Finding tables", "rows", len(rows)):
        if not _filled(row):
            if table and not follows_blank and lines and not _NOTE.fullmatch(_text(lines[0])):
                table, lines = table + lines, []
            follows_blank = True
        elif _is_line(row):
            lines.append(row)
        else:
            below = rows[index + 1 : index + _SAMPLE_ROWS]
            if table and _starts_table(row, table, below, is_apart=follows_blank, has_title=bool(lines)):
                yield table
                table = []
            table += [*lines, row]
            lines, follows_blank = [], False
    yield from (table, lines)


def _starts_table(
    row: GridRow, above: Sequence[GridRow], below: Sequence[GridRow], *, is_apart: bool, has_title: bool
) -> bool:
    if not (is_apart or has_title or len(above) < _SAMPLE_ROWS):
        return False
    earlier = [each for each in above[-_SAMPLE_ROWS:] if not _is_line(each)]
    if not earlier or not (_is_header(row, below) and any(map(_filled, below))):
        return False
    names_fields = any(_FIELD.search(cell) for cell in row.cells[1:]) or sum(map(_is_period, row.cells)) > 1
    if all(_filled(each) == 2 and each.cells[0] for each in earlier) and _is_labelled(earlier, at_least=1):
        return names_fields or _filled(row) > 2 or (is_apart and _has_values(below[0]))
    if not (is_apart or (has_title and names_fields)) or len(earlier) < 2:
        return False
    if row.is_header or (has_title and row.cells == earlier[0].cells):
        return True
    repeats = any(_is_text(cell) and cell in _column(earlier[1:], at) for at, cell in enumerate(row.cells))
    if repeats and not names_fields:
        return False
    numeric = [at for at in range(len(row.cells)) if any(map(is_amount, _column([*earlier[1:], *below[:3]], at)))]
    heads_numbers = any(_is_text(row.cells[at]) and not is_amount(row.cells[at]) for at in numeric)
    is_wider = any(cell and not any(_column(earlier, at)) for at, cell in enumerate(row.cells))
    return heads_numbers or is_wider or (names_fields and (bool(numeric) or bool(_FIELD.search(row.cells[0]))))


def _read_part(rows: Sequence[GridRow], name: str) -> Iterator[SourceParagraph]:
    used = [at for at in range(len(rows[0].cells)) if any(_column(rows, at))] if rows else []
    rows = [_select(row, used) for row in rows] if rows and len(used) < len(rows[0].cells) else rows
    start = next((index for index, row in enumerate(rows) if not _is_line(row)), len(rows))
    if len(used) == 1 and 0 < start < len(rows):  # the heading of a single column
        start -= 1
    lines, rows = rows[:start], rows[start:]
    titles = [line for line in lines[-_MAX_TITLES:] if rows and len(_text(line)) <= MAX_LABEL_CHARACTERS]
    yield from (SourceParagraph(_text(line), line.unit, line.number) for line in lines if line not in titles)
    if not rows:
        return
    depth = _header_depth(rows)
    units = [row for row in rows[1:-1][:depth] if _is_line(row) and _text(row).startswith(("(", "（"))]
    depth += rows[depth] in units
    header = _merge_headers([row.cells for row in rows[:depth] if row not in units])
    body = [row for row in rows[depth:] if not depth or row.cells != rows[0].cells]  # printouts repeat the header
    table = Table(
        title=". ".join(filter(None, [name, *map(_text, titles + units)])),
        header=header,
        rows=tuple(tuple(row.cells) for row in body),
        places=tuple(f"{row.unit} {row.number}" for row in body),
        exact=tuple((index, *each) for index, row in enumerate(body) for each in row.exact.items()),
    )
    yield SourceParagraph("", rows[0].unit, rows[0].number, table=_with_merged_amounts(table, body))


def _with_merged_amounts(table: Table, body: Sequence[GridRow]) -> Table:
    if not any(row.merged_years for row in body):
        return table
    quantities = {at for at, column in enumerate(read_columns(table)) if column.is_quantity}
    rows = tuple(
        tuple(
            cell + MERGED if at in row.merged_years and at in quantities else cell for at, cell in enumerate(row.cells)
        )
        for row in body
    )
    return table.model_copy(update={"rows": rows})


def _header_depth(rows: Sequence[GridRow]) -> int:
    sample = rows[:_SAMPLE_ROWS]
    is_labelled = len(rows[0].cells) == 2 and not rows[0].is_header and _is_labelled(sample, at_least=2)
    if is_labelled or not _is_header(rows[0], sample[1:]):
        return 0
    depth = 1
    for upper, row in pairwise(sample[: min(_MAX_HEADER_ROWS, len(rows) - 1)]):
        is_merged = any(left == right for left, right in pairwise(upper.cells)) or not all(upper.cells[1:])
        has_no_label = row.cells[0] in ("", "-", upper.cells[0]) or row.cells[0].startswith(("(", "（"))
        heads_values = any(row.cells[1:]) and any(map(_has_values, sample[depth + 1 :]))
        continues = (is_merged or has_no_label) and (heads_values or (is_merged and has_no_label))
        if upper.cells[0] and not has_no_label:  # a column with no heading does not make the first entry a header
            continues = continues and any(_FIELD.search(cell) or _is_period(cell) for cell in row.cells)
        if not (row.is_header or (continues and _is_header(row, sample[depth + 1 :]))):
            break
        depth += 1
    return depth if any(row.cells != rows[0].cells for row in rows[depth:]) else 0


def _merge_headers(rows: Sequence[Sequence[str]]) -> tuple[str, ...]:
    spread = [*(_spread(upper, lower) for upper, lower in pairwise(rows)), *rows[-1:]]
    return tuple(" ".join(dict.fromkeys(filter(None, column))) for column in zip(*spread, strict=True))


def _spread(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A CSV file holds a merged heading in its first column only, so it also heads the empty ones to its right."""
    cells, starts = list(upper), [at for at, cell in enumerate(upper) if at and cell and lower[at]]
    is_flush_left = starts and not any(lower[1 : starts[0]])
    if (is_flush_left or len(set(lower)) < len(lower) - 1) and not any(a and a == b for a, b in pairwise(upper)):
        widest = max((right - left for left, right in pairwise(starts)), default=len(upper))
        for start in starts:
            for at in range(start + 1, min(start + widest, len(upper))):
                if upper[at] or not lower[at]:
                    break
                cells[at] = upper[start]
    return cells


def _is_header(row: GridRow, below: Sequence[GridRow]) -> bool:
    """Years and dates are headings unless their column goes on with more of them."""
    if row.is_header:
        return True
    numbers = [cell for cell in row.cells if is_amount(cell)]
    if len(numbers) > 2 and numbers == [str(number + 1) for number in range(len(numbers))]:  # months or weeks
        return not is_amount(row.cells[0]) and (not row.cells[0] or bool(_FIELD.search(row.cells[0])))
    years = sorted({int(cell) for cell in numbers if _YEAR.fullmatch(cell)})
    if _has_values(row) or any(b - a > 10 for a, b in pairwise(years)) or (years and not 2005 < years[-1] < 2060):
        return False
    following = next((each.cells for each in below if _has_values(each) or all(each.cells)), [""] * len(row.cells))
    periods = [lower for cell, lower in zip(row.cells, following, strict=True) if _is_period(cell)]
    return not (row.cells[0] and periods and all(map(_is_period, periods)))


def _is_labelled(rows: Sequence[GridRow], *, at_least: int) -> bool:
    """Whether two columns are labels and their values, with no header."""
    label, value = [*filter(None, rows[0].cells), ""][:2]
    if not rows[0].cells[0] or _FIELD.search(value) or (_YEAR.fullmatch(value) and not label.endswith((":", "："))):
        return False
    if _HEADS_LIST.fullmatch(label) and all(is_amount(row.cells[1]) for row in rows[1:]) and rows[1:]:
        return False
    fields = [bool(_FIELD.search(row.cells[0])) or row.cells[0].endswith((":", "：")) for row in rows]
    return fields[0] and sum(fields) >= max(at_least, len(rows) / 2 + 0.1)


def _has_values(row: GridRow) -> bool:
    cells = [cell for cell in row.cells if cell and not _YEAR.fullmatch(cell)]
    has_gap = any(_NO_VALUE.fullmatch(cell) for cell in row.cells[1:]) and not _FIELD.search(row.cells[-1])
    return has_gap or NO_SAVED_VALUE in cells or any(map(is_amount, cells))


def _is_period(cell: str) -> bool:
    return bool(_YEAR.fullmatch(cell) or (re.search(r"\d", cell) and not is_amount(cell) and read_dates([cell])))


def _is_text(cell: str) -> bool:
    return not (NIL.fullmatch(cell) or is_amount(cell))


def _is_line(row: GridRow) -> bool:
    """A title, a note or the name of a section."""
    return _filled(row) == 1 and not is_amount(_text(row))


def _filled(row: GridRow) -> int:
    return len(row.cells) - row.cells.count("")


def _text(row: GridRow) -> str:
    return "".join(row.cells)


def _column(rows: Sequence[GridRow], at: int) -> Iterator[str]:
    return (row.cells[at] for row in rows)
