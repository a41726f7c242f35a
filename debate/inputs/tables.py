"""Parse CSV, Excel, JSON and YAML into tables and values."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from debate.errors import InputError
from debate.inputs.files import InputFile, Notice, to_transitional

_MAX_ROWS = 200_000
_MAX_CELLS = 5_000_000
HEADER_ROWS = 30
"""How many rows at the top of a table are searched for the header."""

_MAX_EXAMPLES = 3  # in one notice of skipped entries

_SEP_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_COMMENT = re.compile(r"\s*(?:#+|//)\s")
_QUOTED_LINE = re.compile(r'(?:"((?:[^"]|"")*+)"[ \t]*|([^\r\n]*))(?:\r\n|\r|\n|\Z)')
# In prose a comma has a space after it, follows は, or groups the digits of a number.
_SEPARATORS = {
    "\t": re.compile(r"\S *\t"),
    ";": re.compile(r';(?! )|; "|^\d+;'),
    ",": re.compile(r'(?<!は),(?! |\d{3}\b|["”] )|, "[^"]*"(?:,|\s*$)|^\d+,(?!\d)'),
    "|": re.compile(r"\|"),
}
# Plain text needs stronger evidence to count as a table: tabs, or leading row numbers.
_PLAIN_TEXT_SEPARATORS = {"\t": re.compile(r"\S *\t"), ";": re.compile(r"^\d+;"), ",": re.compile(r"^\d+,(?![\d ])")}

MAX_UNPACKED_BYTES = 100_000_000
_UNCOMPUTED = "#FORMULA!"
"""The placeholder for a formula that was saved without its value."""
_CELL_ERRORS = frozenset({_UNCOMPUTED, "#REF!", "#N/A", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"})

EAST_ASIAN_DATES = frozenset([*range(27, 37), *range(50, 59)])

_MAX_YAML_CHARACTERS = 1_000_000
_NEXT_VALUE = re.compile(r"(?:[\s\ufeff]|(?://|#)[^\n]*)*+(?=.)")
_TIGHT_COMMENT = re.compile(r"""^[^'"#\n]*\w +#\w""", re.MULTILINE)


class Cell(NamedTuple):
    """A piece of text and its location in the file, such as "line 3"."""

    place: str
    text: str


class Row(NamedTuple):
    place: str
    cells: list[str]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]

    @property
    def entry(self) -> Cell:
        return Cell(self.place, ", ".join(self.filled))


@dataclass(frozen=True)
class DataTable:
    """The non-blank rows of a table, including its titles and header."""

    rows: list[Row]
    sheet: str = ""
    has_header: bool = False
    """Whether the format guarantees that the first row is the header."""
    delimiter: str = ""
    """Set for delimited text, where a row with too many cells means that quotes are missing."""

    def check_width(self, row: Row, width: int, source: str) -> None:
        if self.delimiter and any(cell.strip() for cell in row.cells[width:]):
            raise InputError(
                f"{source}, {row.place}: {len(row.cells)} cells, where the table has {width} columns. "
                f"Put double quotes around text that holds {self.delimiter!r}."
            )


class Omissions:
    """Collects what a reader skipped, and reports it in one notice for each reason."""

    def __init__(self, source: str, notice: Notice) -> None:
        self.source = source
        self.notice = notice
        self._entries: defaultdict[str, list[Cell]] = defaultdict(list)

    def add(self, reason: str, *entries: Cell) -> None:
        """`reason` completes "skipped as …"."""
        for entry in entries:
            self._entries[reason].append(entry)

    def report(self) -> None:
        for reason, entries in self._entries.items():
            shown = "; ".join(f"{entry.place} {excerpt(entry.text)}" for entry in entries[:_MAX_EXAMPLES])
            more = f"; and {len(entries) - _MAX_EXAMPLES:,} more" if len(entries) > _MAX_EXAMPLES else ""
            self.notice(f"{self.source}: skipped as {reason}: {shown}{more}.")


class Value(NamedTuple):
    place: str
    data: object


def read_delimited(source: InputFile, is_heading: Callable[[str], bool]) -> DataTable | None:
    """The table in `source`, or None where nothing separates columns."""
    text, candidates = source.text, list(_SEPARATORS)
    if declared := _SEP_LINE.match(text):
        text, candidates = text[declared.end() :], [declared[1]]
    # The default of 128 kB is less than a long speech. The limit is global, so it is never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    headers = {
        candidate: header
        for candidate in candidates
        if (header := _header_cells(text, candidate, is_heading, source.kind == "csv"))
    }
    if headers:
        delimiter = max(headers, key=lambda candidate: len(headers[candidate]))
        padded = all(cell.startswith(" ") for cell in headers[delimiter][1:])
    elif (
        found := declared[1]
        if declared
        else _commonest_delimiter(text, _SEPARATORS if source.kind == "csv" else _PLAIN_TEXT_SEPARATORS)
    ):
        delimiter, padded = found, True
    else:
        return None
    return DataTable(list(_csv_rows(text, delimiter, padded, source.name)), delimiter=delimiter)


def read_single_column(source: InputFile) -> DataTable:
    """One cell for each line, because commas in a typed one-column CSV are rarely quoted."""
    rows, line = [], 1
    for match in _QUOTED_LINE.finditer(source.text):
        cell = match[2] if match[1] is None else match[1].replace('""', '"')
        if cell.strip():
            rows.append(Row(f"line {line}", [cell]))
        line += max(1, match[0].count("\n"))
        check_size(source.name, rows=line)
    return DataTable(rows)


def read_workbook(source: InputFile, notice: Notice) -> list[DataTable]:
    """The visible, non-empty sheets."""
    with reading_workbook(source.name):
        return list(_read_sheets(source, notice))


@contextmanager
def reading_workbook(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever zipfile, zlib, the XML parser or its own checks raise
        raise InputError(f"{name} is a damaged workbook, or has a password. Save it again as .xlsx or .csv.") from error


def parse_json_values(source: InputFile) -> list[Value]:
    """Every top-level value: one for JSON, one per line for JSON Lines. Numbers stay text, as written."""
    text = source.text.replace("\r\n", "\n").replace("\r", "\n")
    decoder = json.JSONDecoder(
        object_pairs_hook=_without_duplicate_keys,
        parse_int=str,
        parse_float=str,
        parse_constant=lambda _: None,
        strict=False,
    )
    values: list[Value] = []
    start, end, line = 0, 0, 1
    while gap := _NEXT_VALUE.match(text, end):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            data, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # In JSON Lines, the parser notices a line that was cut short only on the next one.
            at = line if values else error.lineno
            raise InputError(
                f"{source.name}, line {at}: this is not valid JSON ({error.msg.removesuffix(' at')}). "
                "Look for a missing quote or bracket, a comment, or a comma after the last item."
            ) from None
        except KeyError as error:
            raise InputError(f"{source.name}: the key {excerpt(error.args[0])} is given twice. Keep one.") from None
        except RecursionError:
            raise InputError(f"{source.name}, line {line}: nested too deeply. Use a flat list.") from None
        values.append(Value(f"line {line}", data))
        check_size(source.name, rows=len(values))
    return values


def parse_yaml(source: InputFile, notice: Notice) -> list[Value]:
    """Every document. All scalars stay text, so that `No` and `2030-01-01` arrive as written."""
    from yaml import MarkedYAMLError, YAMLError, load_all

    from debate.inputs.yaml_loaders import TextLoader, expands_beyond

    if len(source.text) > _MAX_YAML_CHARACTERS:
        raise InputError(f"{source.name} is longer than {_MAX_YAML_CHARACTERS:,} characters. Save it as JSON or CSV.")
    text = source.text.replace("\xa0", " ")  # YAML takes a no-break space after a colon for part of the text
    try:
        documents = list(load_all(text, TextLoader))
    except (YAMLError, ValueError, TypeError, AssertionError, OverflowError, RecursionError) as error:
        marked = error if isinstance(error, MarkedYAMLError) else None
        line = f", line {marked.problem_mark.line + 1}" if marked and marked.problem_mark else ""
        problem = f" ({str(marked.problem)[:80]})" if marked else ""
        raise InputError(
            f"{source.name}{line}: this is not valid YAML{problem}. "
            "Indent with spaces, and put quotes around text that holds a colon, # or quotes."
        ) from None
    if expands_beyond(documents, _MAX_ROWS):
        raise InputError(f"{source.name} expands to more than {_MAX_ROWS:,} values. Remove its anchors, or split it.")
    if cut := _TIGHT_COMMENT.search(source.text):
        number = source.text.count("\n", 0, cut.start()) + 1
        notice(f"{source.name}, line {number}: YAML ends the text at #. Put it in quotes to keep the rest.")
    return [Value(f"document {number}", data) for number, data in enumerate(documents, 1) if data]


def check_size(source: str, *, rows: int, cells: int = 0) -> None:
    if rows > _MAX_ROWS or cells > _MAX_CELLS:
        limit = f"{_MAX_ROWS:,} rows or {_MAX_CELLS:,} cells"
        raise InputError(f"{source} has more than {limit}, the limit. Split it into smaller files.")


def excerpt(text: str) -> str:
    """Quoted for a message: short, on one line, with control characters escaped."""
    return repr(text[:60].strip() + ("…" if len(text) > 60 else ""))


def is_comment(row: Row) -> bool:
    return bool(_COMMENT.match(row.cell(0)))


def check_cell_value(text: str, where: str) -> None:
    if text in _CELL_ERRORS:
        what = "a formula with no saved value" if text == _UNCOMPUTED else f"the spreadsheet error {text}"
        raise InputError(f"{where}: this cell holds {what}. Put the text itself there, and save again.")


def _header_cells(text: str, delimiter: str, is_heading: Callable[[str], bool], is_csv: bool) -> list[str] | None:
    """The header row when splitting at `delimiter`, if enough of the following rows split too."""
    reader = csv.reader(io.StringIO(text[:500_000], newline=""), delimiter=delimiter)
    sample = [cells for cells in islice(reader, 500) if "".join(cells).strip()]
    for index, cells in enumerate(sample[:HEADER_ROWS]):
        if len(cells) > 1 and any(is_heading(cell.strip(' "')) for cell in cells):
            below = sample[index + 1 :]
            fitting = sum(len(row) > 1 if is_csv else len(row) >= len(cells) for row in below)
            if fitting >= (0.3 if is_csv else 0.7) * len(below):
                return cells
    return None


def _commonest_delimiter(text: str, patterns: dict[str, re.Pattern[str]]) -> str | None:
    lines = [line[:2000] for line in text[:100_000].splitlines() if line.strip() and not _COMMENT.match(line)]
    counts = {candidate: sum(bool(pattern.search(line)) for line in lines) for candidate, pattern in patterns.items()}
    best = max(counts, key=lambda candidate: counts[candidate])
    return best if counts[best] * 2 > len(lines) else None


def _csv_rows(text: str, delimiter: str, padded: bool, source: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=padded, strict=True)
    line, count, total = 1, 0, 0
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield Row(f"line {line}", cells)
            line, count, total = reader.line_num + 1, count + 1, total + len(cells)
            check_size(source, rows=count, cells=total)
    except csv.Error:
        raise InputError(
            f"{source}, line {line}: a double quote is not closed, or text follows it. "
            'Put the whole cell in quotes, and write each quote inside it twice ("").'
        ) from None


def unpack_workbook(raw: bytes, name: str) -> io.BytesIO:
    """The archive in the form that openpyxl reads."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                f"{name} is an archive or a document (.zip, .docx, .ods), not an Excel workbook. "
                "Save it as .xlsx, .csv or plain text."
            )
        # zipfile never returns more than the declared size, so the declaration can be trusted.
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to more than 100 MB, the limit. Save the one sheet as .csv.")
        if to_transitional(workbook := archive.read("xl/workbook.xml")) == workbook:
            return io.BytesIO(raw)
        with zipfile.ZipFile(converted := io.BytesIO(), "w") as copy:
            for path in archive.namelist():
                copy.writestr(path, to_transitional(archive.read(path)))
    return converted


def _read_sheets(source: InputFile, notice: Notice) -> Iterator[DataTable]:
    from openpyxl import load_workbook

    raw = unpack_workbook(source.raw, source.name).getvalue()
    # openpyxl loads either formulas or values. Both are needed to detect a formula with no saved value.
    with (
        closing(load_workbook(io.BytesIO(raw), read_only=True, data_only=True, keep_links=False)) as values,
        closing(load_workbook(io.BytesIO(raw), read_only=True, keep_links=False)) as formulas,
    ):
        count = total = 0
        for sheet, formula_sheet in zip(values.worksheets, formulas.worksheets, strict=True):
            if sheet.sheet_state != "visible":
                notice(f"{source.name}: skipped the hidden sheet {sheet.title!r}.")
                continue
            rows = []
            prefix = f"sheet {sheet.title!r}, " if len(values.worksheets) > 1 else ""
            for number, (shown, formula_cell) in enumerate(
                zip(_sheet_rows(sheet), _sheet_rows(formula_sheet), strict=True), 1
            ):
                row = Row(
                    f"{prefix}row {number}", [_cell_text(*pair) for pair in zip(shown, formula_cell, strict=True)]
                )
                if row.filled:
                    rows.append(row)
                    count += 1
                total += len(shown) or 1  # blank rows take time too
                check_size(source.name, rows=count, cells=total)
            if rows:
                yield DataTable(rows, sheet=sheet.title)


def _sheet_rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some exporters declare a wrong size, which would cut rows off
    yield from sheet.iter_rows()


def _cell_text(shown: Any, formula_cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    if shown.value is None:
        return _UNCOMPUTED if formula_cell.data_type == "f" and shown.data_type != "str" else ""
    return unescape(str(_cell_value(shown)))


def _cell_value(cell: Any) -> Any:
    """openpyxl lacks the built-in date and time formats of East Asian Excel, and gives such a cell as a number."""
    from openpyxl.utils.datetime import from_excel

    if cell.value is not None and cell.data_type == "n" and cell.style_array.numFmtId in EAST_ASIAN_DATES:
        with suppress(OverflowError, ValueError):  # too large for a date
            # 32 and 33 are times in every locale. Some others are in Chinese only, and come as a fraction of a day.
            value = cell.value % 1 if cell.style_array.numFmtId in (32, 33) else cell.value
            return from_excel(value, cell.parent.parent.epoch)
    return cell.value


def _without_duplicate_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record: dict[str, object] = {}
    for key, value in pairs:
        if key in record:
            raise KeyError(key)
        record[key] = value
    return record
