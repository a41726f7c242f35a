"""The size limits of a document, whose whole text is stored with the debate and indexed for every run."""

from collections.abc import Sequence

from debate.errors import InputError
from debate.records import Table

MAX_UNPACKED_MEGABYTES = 30
MAX_PAGES = 1_000
MAX_CHARACTERS = 2_000_000
MAX_HTML_CHARACTERS = 5_000_000
MAX_COLUMNS = 500
MAX_ROWS = 100_000
MAX_CELLS = 1_000_000
MAX_TABLE_CHARACTERS = 20_000_000


def too_large(name: str, limit: str) -> InputError:
    return InputError(
        f"{name} is too large: the limit is {limit}. Save the part that matters as a file of its own.",
        code="document-size",
    )


def check_length(name: str, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise too_large(name, f"{MAX_CHARACTERS:,} characters of text")


def check_grid(name: str, *, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or max(cells, rows * columns) > MAX_CELLS:
        raise too_large(name, f"{MAX_ROWS:,} rows, {MAX_COLUMNS} columns and {MAX_CELLS:,} cells")


def check_tables(name: str, tables: Sequence[Table]) -> None:
    """Headings count once for each row, because the index repeats them."""
    rows = [row for table in tables for row in table.rows]
    check_grid(name, rows=len(rows), cells=sum(map(len, rows)))
    headings = sum(len("".join(table.header) + table.title) * len(table.rows) for table in tables)
    if headings + sum(len("".join(row)) for row in rows) > MAX_TABLE_CHARACTERS:
        raise too_large(name, f"{MAX_TABLE_CHARACTERS:,} characters in tables, with the headings of each row")
