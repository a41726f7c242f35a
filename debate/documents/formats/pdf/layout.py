"""Arrange the pieces of a page into lines and tables, in reading order."""

import cmath
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

import regex

from debate.documents.formats.pdf.pieces import SENTENCE_END, WIDE_GAP, Piece, is_right_to_left, rows_of
from debate.documents.formats.pdf.tables import (
    Grid,
    Rule,
    Span,
    aligned_grid,
    horizontal_rules,
    merged,
    overlapping,
    ruled_grids,
)

Line = list[Piece]
_LABEL = regex.compile(
    r"[^\p{L}\p{N}]|[(（]?(?:\d{1,2}|\p{L}|[ivx]+)[.)）]|\w\d?(?:\.\d+)+\.?|第.{1,4}[条章項]|.*[:：]"
)
_WORDY = regex.compile(r"(?:\S+ ){3}\S|.*[\p{Han}\p{Hiragana}\p{Katakana}ー、。]{8}")
_SIGN_AND_AMOUNT = regex.compile(r"\p{Sc}[(-]?\d")
_NUMBER = regex.compile(r"\d{1,4}")
_PAGE_NUMBER = regex.compile(r"(?i)(?:page|p\.)?\W*#(?:\W*(?:of|/)\W*\d+)?\W*(?:ページ|頁)?")
_LONG_LINE = 20  # letters
_MARGIN = 0.12  # of the page's height


@dataclass
class Page:
    pieces: list[Piece]
    grids: list[Grid]
    margins: Span
    """Running headers and footers lie outside this range of y."""
    right_to_left: bool
    running: list[Line] = field(default_factory=list)
    """Those that first appear on this page."""

    def blocks(self) -> list[Line | Grid]:
        blocks: list[Line | Grid] = [*self.grids]
        for angle in {piece.angle for piece in self.pieces}:
            blocks += _arrange([piece for piece in self.pieces if piece.angle == angle], self.right_to_left)
        return sorted(blocks, key=lambda each: each.order if isinstance(each, Grid) else min(p.order for p in each))


def new_page(
    pieces: list[Piece],
    rules: Iterable[tuple[complex, complex]],
    fields: Iterable[tuple[str, str, complex, complex]],
    corner: complex,
) -> Page:
    """The page, turned so that most of its text is upright. `corner` is its top right before the turn."""
    letters = Counter({0: 0})
    for piece in pieces:
        letters[piece.angle] += len(piece.text)
    angle = letters.most_common(1)[0][0]
    turn = cmath.rect(1, -math.radians(angle))
    for piece in pieces:
        piece.angle -= angle
    lines = [(one * turn, other * turn) for one, other in rules]
    verticals = horizontal_rules((complex(one.imag, one.real), complex(other.imag, other.real)) for one, other in lines)
    pieces = _phrases(pieces, verticals)
    for name, value, one, other in fields:
        pieces.append(_field_piece(name, value, one * turn, other * turn, pieces))
    upright = (piece for piece in pieces if not piece.angle)
    grids = list(ruled_grids(upright, horizontal_rules(lines), verticals)) if verticals else []
    used = {piece for grid in grids for row in grid.rows for cell in row for piece in cell}
    bottom, top = sorted((0, (corner * turn).imag))
    margins = (bottom + _MARGIN * (top - bottom), top - _MARGIN * (top - bottom))
    return Page([piece for piece in pieces if piece not in used], grids, margins, is_right_to_left(pieces))


def lift_running_lines(pages: Sequence[Page]) -> None:
    """Take headers, footers and page numbers out of the text. One copy of each header or footer is kept."""
    found = defaultdict(list)
    for number, page in enumerate(pages, start=1):
        for line in _margin_lines(page):
            text = " ".join(piece.text for piece in line)
            counting = [each for each in _NUMBER.finditer(text) if abs(int(each[0]) - number) < 40]
            forms = [(f"{text[: each.start()]}#{text[each.end() :]}", int(each[0]) - number) for each in counting]
            # The name of a section may change while the page number beside it goes on counting.
            forms += [("", int(end.text) - number) for end in (line[0], line[-1]) if _NUMBER.fullmatch(end.text)]
            for form in dict.fromkeys([*forms, (text, 0)]):
                found[*form, round(line[0].y / 10)].append((number, line))
    for (text, offset, _), places in sorted(found.items(), key=lambda item: (not item[0][0], -len(item[1]))):
        is_number = _PAGE_NUMBER.fullmatch(text)
        left = [(pages[number - 1], line) for number, line in places if line[0] in pages[number - 1].pieces]
        if len(left if text else places) > 1 or (is_number and not offset and len(pages) > 1):
            for index, (page, line) in enumerate(left):
                page.pieces = [piece for piece in page.pieces if piece not in line]
                if not is_number and not (text and index):
                    page.running.append(line)


def _margin_lines(page: Page) -> Iterator[Line]:
    """Up to three lines at the top and at the bottom that a gap or a smaller font sets off from the rest."""
    ruled = {piece for grid in page.grids for row in grid.rows for cell in row for piece in cell}
    rows = rows_of([*ruled, *(piece for piece in page.pieces if not piece.angle)])
    gaps = [above[0].y - below[0].y for above, below in pairwise(rows)]
    size = median(row[0].size for row in rows) if rows else 0
    wide = 1.4 * median(gaps) if len(gaps) > 4 else 2 * size
    for lines, steps in ((rows, gaps), (rows[::-1], gaps[::-1])):
        count = max((index + 1 for index, step in enumerate(steps[:3]) if step > wide), default=0)
        is_small = lines and lines[0][0].size < 0.9 * size
        for line in lines[: count or bool(is_small)]:
            if not page.margins[0] < line[0].y < page.margins[1] and line[0].size <= size + 1 and len(line) < 4:
                yield line


def _phrases(words: Iterable[Piece], verticals: Sequence[Rule]) -> list[Piece]:
    """Join neighbouring words, unless a ruled line parts them."""
    phrases: list[Piece] = []
    for word in words:
        if phrases and (last := phrases[-1]).angle == word.angle and abs(last.y - word.y) < 0.6 * last.size:
            is_sign = len(last.text) == 1 and _SIGN_AND_AMOUNT.match(last.text + word.text)  # accounts set them apart
            is_near = word.left - last.right < WIDE_GAP * last.size and not word.apart
            between = (at for at, start, end in verticals if last.right <= at <= word.left and start <= word.y <= end)
            if (is_sign or is_near) and word.left > last.right and not any(between):
                last.text, last.right = last.text + ("" if is_sign else " ") + word.text, word.right
                continue
        phrases.append(word)
    stacked = sum(len(below.text) == 1 and below.y < above.y - 1 for above, below in pairwise(phrases))
    if stacked > max(10, 0.6 * len(phrases)):  # vertical writing
        phrases[0].text = "".join(each.text for each in phrases)
        del phrases[1:]
    return phrases


def _field_piece(name: str, value: str, one: complex, other: complex, pieces: Sequence[Piece]) -> Piece:
    """The value, on the line of its printed label; or with the field's own name, if nothing is printed near it."""
    (left, right), (bottom, top) = sorted((one.real, other.real)), sorted((one.imag, other.imag))
    beside = [piece for piece in pieces if bottom - 2 <= piece.y <= top]
    above = [
        piece for piece in pieces if top < piece.y < top + 2 * piece.size and piece.left < right and left < piece.right
    ]
    labels = beside or above or pieces
    label = min(labels, key=lambda piece: abs(complex(piece.right - left, piece.y - top)), default=None)
    text = value if beside or above else f"{name}: {value}"
    size, order = (label.size, label.order + 0.5) if label else (10, 0)
    return Piece(text, left + 1, right - 1, label.y if label and beside else top - size, size, order)


def _arrange(pieces: Sequence[Piece], right_to_left: bool) -> Iterator[Line | Grid]:
    rows = rows_of(pieces)
    while rows:
        count, columns = _region(rows)
        region, rows = rows[:count], rows[count:]
        if count > 1 and (parts := _text_columns(region, columns)):
            orders = iter(sorted(piece.order for part in parts for piece in part))
            if _is_drawn_across(region):
                for piece in (piece for part in parts[:: -1 if right_to_left else 1] for piece in part):
                    piece.order = next(orders)
            for part in parts:
                yield from _arrange(part, right_to_left)
        elif count == 1 or _is_list(region):
            yield from region
        elif grid := aligned_grid(region):
            used = {piece for row in grid.rows for cell in row for piece in cell}
            rows = rows_of(piece for row in region for piece in row if piece not in used) + rows
            yield grid
        else:  # a table may start on the next line
            rows = region[1:] + rows
            yield region[0]


def _region(rows: Sequence[Line]) -> tuple[int, list[Span]]:
    """How many of the first rows share a gap between columns, and those columns."""
    columns = merged((piece.left, piece.right) for piece in rows[0])
    for count, (above, row) in enumerate(pairwise(rows), start=1):
        wider = merged([*columns, *((piece.left, piece.right) for piece in row)])
        step = (above[0].y - row[0].y) / row[0].size
        bridges = any(len(overlapping(columns, piece.left, piece.right)) > 1 for piece in row)
        # Cells of several lines are centred on their row, so a table can begin with a single piece.
        if len(wider) < 2 or (len(columns) < 2 and step > 1):
            return count, columns
        if (step > 4 or (bridges and (len(row) == 1 or step > 2.5))) and not _text_columns(rows[:count], wider):
            return count, columns
        columns = wider
    return len(rows), columns


def _text_columns(rows: Sequence[Line], columns: Sequence[Span]) -> list[list[Piece]]:
    """The pieces of each column, if these are columns of running text and not of a table."""
    parts: list[list[Piece]] = [[] for _ in columns]
    for piece in (piece for row in rows for piece in row):
        parts[overlapping(columns, piece.left, piece.right)[0]].append(piece)
    for index in reversed(range(len(parts) - 1)):
        if all(_LABEL.fullmatch(piece.text) for piece in parts[index]):  # the numbers of a list belong to its text
            both = parts[index] + parts.pop(index + 1)
            parts[index] = [piece for row in rows_of(both) for piece in row]
    parts = [part for part in parts if part]
    flowing = [_flows(part) for part in parts]
    if _is_drawn_across(rows):
        # A table with long cells is drawn cell by cell, so that a column's next line is often drawn next.
        drawn = sorted((piece for row in rows for piece in row), key=lambda piece: piece.order)
        downwards = sum(abs(one.left - other.left) < 1 for one, other in pairwise(drawn) if _is_shared(one, rows))
        return parts if len(parts) > 1 and all(flowing) and downwards < len(rows) / 4 else []
    is_long = all(median(len(piece.text) for piece in part) > _LONG_LINE for part in parts)
    return parts if len(parts) > 1 and (any(flowing) or is_long) else []


def _is_shared(piece: Piece, rows: Sequence[Line]) -> bool:
    return any(len(row) > 1 and piece in row for row in rows)


def _flows(column: Sequence[Piece]) -> bool:
    """Whether many lines have several words, and continue or end a sentence."""
    wordy = [piece.text for piece in column if _WORDY.match(piece.text)]
    flowing = sum(bool(regex.match(r"[\p{Ll}\p{Lo}]", text) or SENTENCE_END.search(text)) for text in wordy)
    return len(wordy) > 1 and flowing >= 0.4 * len(column)


def _is_drawn_across(rows: Sequence[Line]) -> bool:
    """Whether the drawing returns to the left after it has been to the right, as it does not with whole columns."""
    shared = [row for row in rows if len(row) > 1]
    starts, ends = [row[0].order for row in shared], [row[-1].order for row in shared]
    return bool(shared) and max(starts) > min(ends) and max(ends) > min(starts)


def _is_list(rows: Sequence[Line]) -> bool:
    """Numbered clauses, bullets and labelled values are set in two columns too."""
    pairs = [row for row in rows if len(row) > 1]
    labelled = sum(
        len(row) == 2 and bool(_LABEL.fullmatch(row[0].text) or _LABEL.fullmatch(row[1].text)) for row in pairs
    )
    return labelled == len(pairs)
