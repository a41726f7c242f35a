"""Join a PDF's wrapped lines into paragraphs, and the parts of a table that runs over several pages."""

from collections.abc import Iterator, Sequence, Set
from itertools import groupby, pairwise

import regex

from debate.documents.columns import repeated
from debate.documents.formats.pdf.layout import Line, Page
from debate.documents.formats.pdf.pieces import JAPANESE, SENTENCE_END, Piece, is_right_to_left, line_text, rows_of
from debate.documents.formats.pdf.tables import Grid, overlapping
from debate.documents.grids import GridRow, read_grid
from debate.documents.passages import SourceParagraph

_LIST_ITEM = regex.compile(r"[•●○■□◆▪‣・※]|[-*–] |\(?\d{1,2}[.)] |[（(]\d{1,2}[)）]|[①-⑳]")
_HYPHENATED = regex.compile(r"(\p{L}+)[-‐]\Z")
# A line-end hyphen after these words is part of a compound, so it stays.
_PREFIXES = frozenset(("self", "non", "well", "full", "part", "long", "short", "high", "low", "cross", "half", "all"))
_NUMBERS = frozenset(("two", "three", "four", "five", "twenty", "thirty", "forty", "fifty", "sixty", "eighty"))
_PARAGRAPH_GAP = 1.3  # times the usual distance between lines
_LARGER = 1.12
_NARROWEST_COLUMN = 40  # letters


def paragraphs_of(pages: Sequence[Page]) -> Iterator[SourceParagraph]:
    text = "\n".join(piece.text for page in pages for piece in page.pieces)
    known = set(regex.findall(r"\p{L}+(?:-\p{L}+)?", text.lower()))
    running = [
        SourceParagraph(line_text(line), "p.", number) for number, page in enumerate(pages, 1) for line in page.running
    ]
    is_between_sentences = True
    for paragraph in _read_blocks(pages, known):
        while is_between_sentences and running and running[0].number <= paragraph.number:
            yield running.pop(0)
        yield paragraph
        is_between_sentences = bool(paragraph.table or SENTENCE_END.search(paragraph.text))
    yield from running


def unwrap(lines: Sequence[str], known: Set[str], full: int = 0) -> list[str]:
    """Join lines into paragraphs. `known` words decide whether a line-end hyphen stays; `full` is a line's width."""
    paragraphs: list[str] = []
    for above, line in pairwise(["", *lines]):
        if _continues(above, line, full):
            paragraphs[-1] = _join_lines(paragraphs[-1], line, known)
        elif line:
            paragraphs.append(line)
    return paragraphs


def _read_blocks(pages: Sequence[Page], known: Set[str]) -> Iterator[SourceParagraph]:
    table: list[tuple[int, Grid]] = []
    for number, page in enumerate(pages, start=1):
        blocks = page.blocks()
        if table and blocks and (rest := _continuation(table[-1][1], blocks[0])):
            table.append((number, rest))
            del blocks[0]
        lines = [block for block in blocks if not isinstance(block, Grid)]
        for _, group in groupby(blocks, key=lambda block: isinstance(block, Grid) and id(block)):
            yield from _read_table(table, known)
            run = list(group)
            table = [(number, block) for block in run if isinstance(block, Grid)]
            for text, heading in _read_lines([each for each in run if not isinstance(each, Grid)], lines, page, known):
                yield SourceParagraph(text, "p.", number, heading=heading)
    yield from _read_table(table, known)


def _read_lines(run: Sequence[Line], lines: Sequence[Line], page: Page, known: Set[str]) -> Iterator[tuple[str, bool]]:
    """The paragraphs in `run`, and whether each is a heading. All the `lines` of the page show what is usual."""
    if not run:
        return
    full = sorted(_width(" ".join(piece.text for piece in line)) for line in lines)[len(lines) * 4 // 5]
    usual = sorted(map(_size, lines))[(len(lines) - 1) // 2]
    steps = sorted(step for above, line in pairwise(lines) if (step := _step(above, line)) > 0.9)
    spacing = min(2, steps[len(steps) // 4]) if len(steps) > 2 else 2
    blocks = [[run[0]]]
    for above, line in pairwise(run):
        is_resized = not 1 / _LARGER < _size(line) / _size(above) < _LARGER
        if is_resized or _step(above, line) > _PARAGRAPH_GAP * spacing or above[0].angle != line[0].angle:
            blocks.append([])
        blocks[-1].append(line)
    for block in blocks:
        heading = _size(block[0]) > usual * _LARGER and len(block) < 5
        texts = [line_text(line, page.right_to_left) for line in block]
        width = 0 if heading else min(full, max(_NARROWEST_COLUMN, *map(_width, texts)))
        yield from ((text, heading and not SENTENCE_END.search(text)) for text in unwrap(texts, known, width))


def _size(line: Line) -> float:
    return max(line, key=lambda piece: len(piece.text)).size


def _step(above: Line, line: Line) -> float:
    return (above[-1].y - line[-1].y) / _size(line)


def _continuation(table: Grid, block: Line | Grid) -> Grid | None:
    """`block` in the columns of `table`, if it fits them. A column that is empty on a page leaves no trace there."""
    if not isinstance(block, Grid):
        block = Grid([(piece.left, piece.right) for piece in block], [[[piece] for piece in block]], 0)
    if len(block.columns) == len(table.columns) and len(block.rows) > 1 and _texts(block) == _texts(table):
        return block
    places = [overlapping(table.columns, *column) for column in block.columns]
    if any(len(place) != 1 for place in places) or not 1 < len({place[0] for place in places}) == len(places):
        return None
    rows = [dict(zip((place[0] for place in places), row, strict=True)) for row in block.rows]
    return Grid(table.columns, [[row.get(column, []) for column in range(len(table.columns))] for row in rows], 0)


def _texts(grid: Grid) -> list[str]:
    return [piece.text for cell in grid.rows[0] for piece in cell]


def _read_table(parts: Sequence[tuple[int, Grid]], known: Set[str]) -> list[SourceParagraph]:
    if not parts:
        return []
    backwards = is_right_to_left(piece for cell in parts[0][1].rows[0] for piece in cell)
    rows: list[GridRow] = []
    for number, grid in parts:
        seen: set[Piece] = set()
        texts = [[_cell_text(cell, known, seen) for cell in row[:: -1 if backwards else 1]] for row in grid.rows]
        same = next((at for at, row in enumerate(texts) if at >= len(rows) or row != rows[at].cells), len(texts))
        if rows and not same:
            rows.append(GridRow((), "p.", number))  # another table may start here
        rows += [GridRow(row, "p.", number) for row in texts[same:]]
    return read_grid(rows)


def _cell_text(cell: Sequence[Piece], known: Set[str], seen: set[Piece]) -> str:
    """A merged amount is marked where it is repeated, so that a total counts it once."""
    text = " ".join(unwrap([line_text(row) for row in rows_of(cell)], known))
    is_repeat = not seen.isdisjoint(cell)
    seen.update(cell)
    return repeated(text) if is_repeat else text


def _width(line: str) -> int:
    return 2 * len(line) - len(line.encode("latin-1", "ignore"))


def _continues(above: str, line: str, full: int) -> bool:
    if not above or not line or _LIST_ITEM.match(line):
        return False
    if SENTENCE_END.search(above):
        return _width(above) >= 0.9 * full
    if line[0].islower() or above.endswith((",", "、", "-", "\u00ad")):
        return True
    # The rows of a list are as wide as each other, and start with a label or end in a number.
    is_row = all(regex.search(r"\A[^:]{1,30}: |\d[%円人]?\Z", each) for each in (above, line))
    return _width(above) >= 0.75 * full and not is_row


def _join_lines(start: str, line: str, known: Set[str]) -> str:
    if start.endswith("\u00ad"):
        return start[:-1] + line
    if (broken := _HYPHENATED.search(start[-40:])) and (rest := regex.match(r"\p{Ll}+", line)):
        head = broken[1].lower()
        compound = f"{head}-{rest[0]}" in known or head in _PREFIXES | _NUMBERS or "-" in start[-40:-1].split(" ")[-1]
        return start + line if compound and head + rest[0] not in known else start[:-1] + line
    if regex.search(JAPANESE, start[-1] + line[0]) or regex.search(r"\w[-–]\Z", start[-2:]):
        return start + line
    return f"{start} {line}"
