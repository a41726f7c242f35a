"""Collect the paragraphs and tables of a document that has no lines or pages of its own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from debate.documents.columns import repeated
from debate.documents.grids import GridRow, read_grid
from debate.documents.limits import check_length
from debate.documents.passages import SourceParagraph

_MAX_SPAN = 1_000  # columns, as in HTML


class SpannedCell(NamedTuple):
    text: str | None
    """None continues the cell above."""
    columns: int = 1
    rows: int = 1


class DocumentBody:
    """Each paragraph and table row takes the next number, unless a `slide` is set."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.paragraphs: list[SourceParagraph] = []
        self.slide = 0
        self._number = self._characters = 0

    def add(self, text: str, *, heading: bool = False, counted: bool = True) -> None:
        if text.strip():
            self._charge(len(text))
            self.paragraphs.append(SourceParagraph(text.strip(), *self._place(counted), heading))

    def add_table(self, rows: Iterable[Sequence[SpannedCell]], title: str = "") -> None:
        """The text of a merged cell is repeated in every cell that it covers."""
        grid, above = [], dict[int, SpannedCell]()
        for row in rows:
            cells = {column: cell._replace(rows=cell.rows - 1) for column, cell in above.items() if cell.rows > 1}
            self._charge(sum(len(cell.text or " ") for cell in cells.values()))
            column, firsts = 0, {}
            for cell in row:
                while column in cells:
                    column += 1
                text = above.get(column, cell).text if cell.text is None else " ".join(cell.text.split())
                firsts[column] = text if cell.text else None
                repeat = cell._replace(text=repeated(text or ""))
                for _ in range(min(cell.columns, _MAX_SPAN)):
                    self._charge(len(text or " "))
                    cells[column] = repeat
                    column += 1
            texts = [
                firsts.get(at) or cells.get(at, SpannedCell("")).text or "" for at in range(max(cells, default=-1) + 1)
            ]
            self._charge(len(texts) - len(cells))
            grid.append(GridRow(texts, *self._place(any(texts))))
            above = cells
        self.paragraphs += read_grid(grid, title=title)

    def add_attachment(self, paragraphs: Iterable[SourceParagraph], name: str) -> None:
        """Their places keep their numbers, after `name`."""
        for each in paragraphs:
            self._charge(len(each.text))
            if table := each.table:
                table = table.model_copy(update={"places": tuple(f"{name}, {place}" for place in table.places)})
            self.paragraphs.append(replace(each, unit=f"{name}, {each.unit}", table=table))

    def _place(self, counted: bool) -> tuple[str, int]:
        self._number += counted
        return ("slide", self.slide) if self.slide else ("¶", max(self._number, 1))

    def _charge(self, characters: int) -> None:
        self._characters += characters
        check_length(self.name, self._characters)


def integer(value: str | None, default: int = 1) -> int:
    """The number with which an attribute starts."""
    found = re.match(r"\s*(-?\d{1,9})", value or "")
    return int(found[1]) if found else default
