"""Read CSV files and Excel workbooks as their user sees them: without hidden or struck cells."""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise, product
from typing import Any

from debate.documents.columns import repeated
from debate.documents.formats.number_formats import show_number
from debate.documents.grids import NO_SAVED_VALUE, GridRow, read_grid
from debate.documents.limits import check_grid, check_length
from debate.documents.passages import SourceParagraph
from debate.documents.values import is_amount
from debate.errors import Coded
from debate.inputs.files import OLD_OFFICE, InputFile, Notice
from debate.inputs.progress import with_progress
from debate.inputs.tables import EAST_ASIAN_DATES, read_delimited, read_single_column, reading_workbook, unpack_workbook
from debate.text.redaction import without_secrets


@dataclass
class _Sheet:
    """Rows and columns count from 1."""

    name: str
    epoch: datetime
    is_hidden: bool
    cells: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    exact: defaultdict[int, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[range, range]] = field(default_factory=list)
    has_struck: bool = False

    def add(self, row: int, column: int, value: object, code: str, *, is_struck: bool) -> None:
        if is_struck:
            self.has_struck = True
        elif isinstance(value, int | float) and not isinstance(value, bool):
            self.cells[row][column], exact = show_number(value, code, self.epoch)
            if exact is not None:
                self.exact[row][column] = exact
        elif text := str(value).strip():
            self.cells[row][column] = text.upper() if isinstance(value, bool) else text

    def add_runs(self, row: int, column: int, runs: list[tuple[str, bool]]) -> None:
        """Text of which only some parts may be struck."""
        self.has_struck |= any(is_struck for _, is_struck in runs)
        self.add(row, column, "".join(text for text, is_struck in runs if not is_struck), "", is_struck=False)


def read_csv(text: str, name: str) -> list[SourceParagraph] | None:
    """None if `text` is no table."""
    source = InputFile(name, "csv", text.removesuffix("\x1a"))
    if not (data := read_delimited(source, lambda _: True)):
        data = read_single_column(source)
        if sum(is_amount(row.cell(0).strip()) for row in data.rows) * 2 <= len(data.rows):
            return None
    check_grid(name, rows=len(data.rows), columns=max((len(row.filled) for row in data.rows), default=0))
    rows: list[GridRow] = []
    for row in data.rows:
        number = int(row.place.removeprefix("line "))
        if rows and number > rows[-1].number + 1 + "".join(rows[-1].cells).count("\n"):
            rows.append(GridRow((), "line", number - 1))
        rows.append(GridRow(row.cells, "line", number))
    paragraphs, by_place = read_grid(rows), {row.place: row for row in data.rows}
    for each in paragraphs:
        if each.table and each.table.header and not each.table.header[-1]:  # as when 1,200 lacks its quotes
            for place in each.table.places:
                data.check_width(by_place[place], len(by_place[f"line {each.number}"].cells), name)
    check_length(name, sum(len(each.text) for each in paragraphs))
    return paragraphs


def is_xls(raw: bytes) -> bool:
    """By the names of its streams. A Word or PowerPoint file may have a workbook inside it."""
    names = [name for name in ("Workbook", "WordDocument", "PowerPoint Document") if name.encode("utf-16-le") in raw]
    return raw.startswith(OLD_OFFICE) and names == ["Workbook"]


def read_sheets(raw: bytes, name: str, notice: Notice) -> list[SourceParagraph]:
    """The visible sheets of an .xlsx or .xls file."""
    with reading_workbook(name):
        sheets = list(_xls_sheets(raw) if raw.startswith(OLD_OFFICE) else _xlsx_sheets(raw, name))
    paragraphs = []
    for sheet in sheets:
        sheet.name = without_secrets(sheet.name)  # it is in each row's place, which is not screened
        where = f"{name}, sheet {sheet.name!r}" if len(sheets) > 1 else name
        if sheet.is_hidden:
            notice(Coded(f"{name}: skipped the hidden sheet {sheet.name!r}.", "document-omission", name=name))
            continue
        rows = list(_visible_rows(sheet, where, f"sheet {sheet.name!r}, row" if len(sheets) > 1 else "row"))
        if sheet.has_struck:
            notice(Coded(f"{where}: cells that are struck through are left out.", "document-omission", name=name))
        if any(row in sheet.hidden_rows or sheet.hidden_columns & cells.keys() for row, cells in sheet.cells.items()):
            notice(
                Coded(
                    f"{where}: hidden or filtered rows and hidden columns are left out. Show them to have them read.",
                    "document-omission",
                    name=name,
                )
            )
        if any(NO_SAVED_VALUE in row.cells for row in rows):
            notice(
                Coded(
                    f"{where}: some formulas have no saved value. Open it in Excel or LibreOffice, and save it again.",
                    "document-formulas",
                    name=name,
                )
            )
        has_others = any(other.cells for other in sheets if other is not sheet)
        paragraphs += read_grid(rows, title=sheet.name if has_others else "")
    check_length(name, sum(len(each.text) for each in paragraphs))
    return paragraphs


def _visible_rows(sheet: _Sheet, name: str, unit: str) -> Iterator[GridRow]:
    columns = sorted({column for cells in sheet.cells.values() for column in cells})
    check_grid(name, rows=len(sheet.cells), columns=len(columns))
    numbers, covered = sorted(sheet.cells), 0
    for rows, across in sheet.merged:
        if text := sheet.cells.get(rows[0], {}).get(across[0]):
            repeat = repeated(text)
            inside = [
                row for row in (rows if len(rows) < len(numbers) else numbers) if row in rows and row in sheet.cells
            ]
            check_grid(name, cells=(covered := covered + len(inside) * min(len(across), len(columns))))
            for row, column in product(inside, [column for column in columns if column in across]):
                sheet.cells[row].setdefault(column, repeat)
    columns = [column for column in columns if column not in sheet.hidden_columns]
    for previous, row in pairwise([0, *(row for row in numbers if row not in sheet.hidden_rows)]):
        if any(between not in sheet.hidden_rows for between in range(previous + 1, row)):
            yield GridRow((), unit, row - 1)
        exact = {
            at: sheet.exact[row][column] for at, column in enumerate(columns) if column in sheet.exact.get(row, ())
        }
        yield GridRow([sheet.cells[row].get(column, "") for column in columns], unit, row, exact=exact)


def _xlsx_sheets(raw: bytes, name: str) -> Iterator[_Sheet]:
    """With openpyxl's parser: its fast mode does not tell what is hidden or merged, and its full mode has no bound."""
    from openpyxl import load_workbook
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.utils.escape import unescape
    from openpyxl.worksheet._reader import FORMULA_TAG, INLINE_STRING, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> Any:
            inline = element.find(INLINE_STRING)
            is_plain = inline is not None and len(inline) == 1 and inline[0].tag.endswith("}t")
            if is_plain:  # openpyxl takes several times as long over it
                element.remove(inline)
            cell: Any = super().parse_cell(element)
            if is_plain:
                cell["value"] = inline[0].text or ""
            if cell["value"] is None and cell["data_type"] != "str" and element.find(FORMULA_TAG) is not None:
                cell["value"] = NO_SAVED_VALUE
            return cell

    book: Any = load_workbook(unpack_workbook(raw, name), read_only=True, keep_links=False, rich_text=True)
    styles: dict[int, tuple[str, bool]] = {}
    count = 0
    for source in book.worksheets:
        sheet = _Sheet(source.title, book.epoch, source.sheet_state != "visible")
        parser: Any = Parser(source._get_source(), source._shared_strings, data_only=True, rich_text=True)
        for row, cells in () if sheet.is_hidden else with_progress(parser.parse(), "Reading", "rows", source.max_row):
            for cell in (each for each in cells if each["value"] is not None):
                if (id := cell["style_id"]) not in styles:
                    look: Any = ReadOnlyCell(source, row, 1, None, style_id=id)
                    styles[id] = _format_code(look.style_array.numFmtId, look.number_format), bool(look.font.strike)
                value, (code, is_struck) = cell["value"], styles[id]
                if isinstance(value, list):
                    runs = [
                        (unescape(str(run)), is_struck if isinstance(run, str) else run.font.strike) for run in value
                    ]
                    sheet.add_runs(row, cell["column"], [(text, bool(strike)) for text, strike in runs])
                else:
                    value = unescape(value) if isinstance(value, str) else value
                    sheet.add(row, cell["column"], value, code, is_struck=is_struck)
                count += 1
            check_grid(name, rows=len(sheet.cells), cells=count)
            if parser.row_dimensions.pop(str(row), {}).get("hidden") in ("1", "true"):
                sheet.hidden_rows.add(row)
        for columns in parser.column_dimensions.values():
            if columns.get("hidden") in ("1", "true"):
                sheet.hidden_columns.update(range(int(columns["min"]), min(int(columns["max"]), 2**14) + 1))
        for each in parser.merged_cells.mergeCell if parser.merged_cells else ():
            sheet.merged.append((range(each.min_row, each.max_row + 1), range(each.min_col, each.max_col + 1)))
        yield sheet


def _xls_sheets(raw: bytes) -> Iterator[_Sheet]:
    import xlrd
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

    book = xlrd.open_workbook(file_contents=raw, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    for source in book.sheets():
        sheet = _Sheet(source.name, MAC_EPOCH if book.datemode else WINDOWS_EPOCH, bool(source.visibility))
        for row, cells in enumerate(source.get_rows(), 1):
            for column, cell in ((at, each) for at, each in enumerate(cells, 1) if each.value != ""):
                style, value = book.xf_list[cell.xf_index], cell.value
                if cell.ctype in (xlrd.XL_CELL_ERROR, xlrd.XL_CELL_BOOLEAN):
                    value = xlrd.error_text_from_code[value] if cell.ctype == xlrd.XL_CELL_ERROR else bool(value)
                if changes := source.rich_text_runlist_map.get((row - 1, column - 1)):
                    spans = pairwise([(0, style.font_index), *changes, (len(value), 0)])
                    runs = [(value[start:end], book.font_list[font].struck_out) for (start, font), (end, _) in spans]
                    sheet.add_runs(row, column, runs)
                else:
                    code = _format_code(style.format_key, book.format_map[style.format_key].format_str)
                    sheet.add(row, column, value, code, is_struck=book.font_list[style.font_index].struck_out)
        sheet.hidden_rows = {index + 1 for index, each in source.rowinfo_map.items() if each.hidden}
        sheet.hidden_columns = {index + 1 for index, each in source.colinfo_map.items() if each.hidden}
        for top, bottom, left, right in source.merged_cells:
            sheet.merged.append((range(top + 1, bottom + 1), range(left + 1, right + 1)))
        yield sheet


def _format_code(id: int, code: str | None) -> str:
    """East Asian Excel has built-in date and time formats whose codes are not in the file."""
    if id in EAST_ASIAN_DATES:
        return "h:mm" if id in (32, 33) else "yyyy-mm-dd"
    return code or "General"
