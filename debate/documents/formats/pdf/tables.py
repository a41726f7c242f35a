"""Find the cells of a PDF's tables, from their ruled lines or from the gaps between their columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import regex

from debate.documents.formats.pdf.pieces import Piece

Span = tuple[float, float]
_TOUCH = 3  # points
_TALLEST_CELL = 300  # points; anything taller is a frame
_LONGEST_SPAN = 50  # letters in a cell that covers several columns
_FIGURE = regex.compile(r"\P{L}*\d\P{L}*\p{Han}{0,2}")


@dataclass
class Grid:
    columns: list[Span]
    rows: list[list[list[Piece]]]
    """The pieces in each cell."""
    order: float


class Rule(NamedTuple):
    at: float
    start: float
    end: float


def merged(spans: Iterable[Span], reach: float = 0) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1] + reach:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


def overlapping(spans: Sequence[Span], left: float, right: float) -> list[int]:
    return [index for index, (start, end) in enumerate(spans) if start <= right and left <= end]


def horizontal_rules(lines: Iterable[tuple[complex, complex]]) -> list[Rule]:
    """From bottom to top. Programs draw a line in parts, cell by cell."""
    parts = defaultdict(list)
    for one, other in lines:
        if abs(one.imag - other.imag) < _TOUCH < abs(one.real - other.real):
            parts[round((one.imag + other.imag) / 2)].append((min(one.real, other.real), max(one.real, other.real)))
    return [
        Rule(low, *span)
        for low, high in merged(((at, at) for at in parts), _TOUCH)
        for span in merged((part for at in range(int(low), int(high) + 1) for part in parts.get(at, ())), 2 * _TOUCH)
    ]


def ruled_grids(pieces: Iterable[Piece], horizontals: Sequence[Rule], verticals: Sequence[Rule]) -> Iterator[Grid]:
    """A piece's cell is bounded by the nearest rule on each side, so a merged cell is simply a larger one."""
    cells = defaultdict(list)
    for piece in pieces:
        x, y = (piece.left + piece.right) / 2, piece.y + 0.3 * piece.size
        below, above = _around(horizontals, y, x)
        if below and above and above.at - below.at < _TALLEST_CELL:
            before, after = _around(verticals, x, y)
            left, right = before.at if before else above.start, after.at if after else above.end
            if (side := before or after) and above.start - _TOUCH <= left < right - 2 * _TOUCH < above.end:
                cells[above.at, below.at, left, right, side.end].append(piece)
    tables: list[list[tuple[float, float, float, float, float]]] = []
    floor = 0.0
    for box in sorted(cells, reverse=True):
        if not tables or box[4] < floor - _TOUCH:  # its side does not reach the table above
            tables.append([])
            floor = box[1]
        tables[-1].append(box)
        floor = min(floor, box[1])
    for boxes in tables:
        tops = sorted({box[0] for box in boxes}, reverse=True)
        lefts = [start for start, _ in merged(((box[2], box[2]) for box in boxes), _TOUCH)]
        rows: list[list[list[Piece]]] = [[[] for _ in lefts] for _ in tops]
        for box in boxes:
            for row in (row for row, top in zip(rows, tops, strict=True) if box[1] < top <= box[0]):
                for column in (index for index, left in enumerate(lefts) if box[2] - _TOUCH <= left < box[3] - _TOUCH):
                    row[column] = cells[box]
        contents = [cell for row in rows for cell in row if cell]
        # Several figures in one cell mean that only some of the table's lines are drawn.
        if _is_table(rows) and not any(len(cell) > 1 and all(map(_is_figure, cell)) for cell in contents):
            columns = [(at + _TOUCH, min(box[3] for box in boxes if box[3] > at + _TOUCH) - _TOUCH) for at in lefts]
            yield Grid(columns, rows, min(cell[0].order for cell in contents))


def aligned_grid(lines: Sequence[Sequence[Piece]]) -> Grid | None:
    """The table that these rows form, if any, when there are no rules to go by."""
    pieces = sorted((piece for line in lines for piece in line), key=lambda piece: piece.order)
    gaps = {(round(one.right), round(other.left)) for line in lines for one, other in pairwise(line)}
    columns = merged(
        (piece.left, piece.right)
        for piece in pieces
        if not any(piece.left < start < end < piece.right for start, end in gaps)  # a heading over several columns
    )
    covered = {piece: overlapping(columns, piece.left, piece.right) or [0] for piece in pieces}
    cells = [[pieces[0]]]
    is_drawn_by_column = sum(covered[one] != covered[other] for one, other in pairwise(pieces)) < len(columns)
    for last, piece in pairwise(pieces):
        is_below = covered[last][0] == covered[piece][0] and 0 < last.y - piece.y < 1.7 * piece.size
        # In the first column, the name of a section is also followed directly by the line below it.
        beside = (each for each in pieces if each is not last and piece.y + 1 < each.y < last.y + piece.size)
        wraps = is_below and not _is_figure(piece) and (covered[piece][0] or piece.text[0].islower() or any(beside))
        if wraps and not is_drawn_by_column:
            cells[-1].append(piece)
        else:
            cells.append([piece])
    heights = merged((cell[-1].y, cell[0].y + 0.55 * cell[0].size) for cell in cells)[::-1]
    rows: list[list[list[Piece]]] = [[[] for _ in columns] for _ in heights]
    for cell in cells:
        row = overlapping(heights, cell[0].y, cell[0].y)[0]
        for column in covered[cell[0]][: None if row == 0 and not _is_figure(cell[0]) else 1]:
            rows[row][column] += cell
    while rows and not any(rows[-1][1:]):  # the text after the table
        rows.pop()
    spanning = [piece for piece in pieces if len(covered[piece]) > 1]
    sparse = sum(not any(row[1:]) for row in rows)
    if not _is_table(rows) or 2 * sparse > len(rows) or any(len(piece.text) > _LONGEST_SPAN for piece in spanning):
        return None  # running text whose gaps happen to line up
    _attach_headings(columns, rows)
    return Grid(columns, rows, pieces[0].order)


def _attach_headings(columns: list[Span], rows: list[list[list[Piece]]]) -> None:
    """A heading need not overlap its cells: it may be set left over figures set right, or between two columns."""
    column, header = 1, rows[0]
    while column < len(columns):
        unheaded = [each for each in (column - 1, column + 1) if 0 < each < len(columns) and not header[each]]
        if unheaded and not any(row[column] for row in rows[1:]):
            for each in unheaded:
                header[each] = header[column]
            del columns[column]
            for row in rows:
                del row[column]
        else:
            column += 1
    for pair in pairwise(range(1, len(columns))):
        above, below = [piece for at in pair for piece in header[at]], [rows[1][at] for at in pair]
        if len(above) == 1 and all(below) and not _is_figure(below[0][0]):
            middle = (above[0].left + above[0].right) / 2
            if abs(middle - (below[0][0].left + below[1][0].right) / 2) < above[0].size:
                header[pair[0]] = header[pair[1]] = above


def _around(rules: Sequence[Rule], at: float, along: float) -> tuple[Rule | None, Rule | None]:
    before = None
    for rule in rules:
        if rule.start <= along <= rule.end:
            if rule.at > at:
                return before, rule
            before = rule
    return before, None


def _is_figure(piece: Piece) -> bool:
    return _FIGURE.fullmatch(piece.text) is not None


def _is_table(rows: Sequence[Sequence[Sequence[Piece]]]) -> bool:
    return sum(len({cell[0] for cell in row if cell}) > 1 for row in rows) > 1
