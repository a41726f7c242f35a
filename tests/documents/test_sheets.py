import io

import openpyxl
import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from openpyxl.utils.datetime import WINDOWS_EPOCH

from debate.documents.formats.number_formats import show_number
from debate.documents.sources import read_uploads
from debate.documents.tables import totals
from debate.errors import InputError


def sheet_of(*rows):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def read(book, name="a.xlsx"):
    book.save(file := io.BytesIO())
    notices = []
    (passage,) = read_uploads([(name, file.getvalue())], notice=notices.append)[0].passages
    return passage.table, " ".join(notices)


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (48_200_000, "#,##0,,", ("48", 48.2)),
        (48_200, '0.0,"k"', ("48.2k", None)),
        (48_200, '[>=1000000]0.0,,"M";0,"k"', ("48k", 48.2)),
        (123_000, '0\\.0,"万"', ("12.3万", None)),
        (0.1234, "0.0%", ("12.3%", 12.34)),
        (-400, "#,##0_);[Red]\\(#,##0\\)", ("(400)", None)),
        (-400, "#,##0;[Red]#,##0", ("-400", None)),
        (-400, '#,##0;"▲"#,##0', ("▲400", None)),
        (1234.5, '_-[$£-809]* #,##0.00_-;\\-[$£-809]* #,##0.00_-;_-* "-"??_-', ("£1,234.50", None)),
        (123, "00000", ("00123", None)),
        (600001, "000\\-0000", ("060-0001", None)),
        (0.1 + 0.2, "General", ("0.3", None)),
        (12345, "0.00E+00", ("12345", None)),
        (1.5, "# ?/?", ("1.5", None)),
        (1.5, "[h]:mm", ("36:00:00", None)),
        (46113, '[$-411]ggge"年"m"月"d"日"', ("2026-04-01", None)),
    ],
)
def test_a_number_is_shown_as_its_format_says(value, code, shown):
    assert show_number(value, code, WINDOWS_EPOCH) == shown


def test_merged_cells_head_all_their_columns_and_rows():
    sheet = sheet_of(
        ["Site", 2025, None, 2026],
        [None, "Plan", "Actual", "Plan", "Actual"],
        ["Leeds", 1, 2, 30, 4],
        [None, 5, None, None, 8],
    )
    for cells in ("A1:A2", "B1:C1", "D1:E1", "A3:A4", "D3:D4"):
        sheet.merge_cells(cells)

    table, _ = read(sheet.parent)

    assert table.header == ("Site", "2025 Plan", "2025 Actual", "2026 Plan", "2026 Actual")
    assert table.rows[1] == ("Leeds", "5", "", "30 (merged)", "8")
    assert totals(table) == {"2025 Plan": "6", "2025 Actual": "2", "2026 Actual": "12"}


def test_what_is_hidden_struck_or_not_computed_is_named():
    new_price = CellRichText(TextBlock(InlineFont(strike=True), "90 "), "70")
    sheet = sheet_of(
        ["Item", "Old", "Older", "Cost"],
        ["Fit-out", 1, 2, 75000],
        ["Rent", 1, 2, 900],
        ["Power", 1, 2, new_price],
        ["Water", 1, 2, "=B5*2"],
    )
    sheet.row_dimensions[2].hidden, sheet["D3"].font = True, Font(strike=True)
    sheet.column_dimensions.group("B", "C", hidden=True)

    table, notices = read(sheet.parent)

    assert table.rows == (("Rent", ""), ("Power", "70"), ("Water", "(formula with no saved value)"))
    assert (table.header, table.places[0], totals(table)) == (("Item", "Cost"), "row 3", {})
    assert all(words in notices for words in ("struck through", "hidden", "save it again"))


def test_an_xls_file_is_read_like_a_newer_one():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Plan")
    for column, heading in enumerate(["Site", "Cost", "Due", "Old"]):
        sheet.write(0, column, heading)
    sheet.write_merge(1, 2, 0, 0, "Leeds")
    sheet.write(1, 1, 48_200, xlwt.easyxf(num_format_str="£#,##0,"))
    sheet.write(1, 2, 46113, xlwt.easyxf(num_format_str="d-mmm-yy"))
    sheet.write(2, 1, 7, xlwt.easyxf("font: struck_out on"))
    sheet.write(2, 2, "soon")
    sheet.col(3).hidden = True

    table, _ = read(book, "a.xls")

    assert table.rows == (("Leeds", "£48", "2026-04-01"), ("Leeds", "", "soon"))
    assert totals(table) == {"Cost": "£48.2"}


def test_a_csv_may_have_one_column_but_no_unquoted_thousands():
    (source,) = read_uploads([("a.csv", b"Cost\n1,200\n300\n4\n5\n6")], notice=pytest.fail)

    assert totals(source.passages[0].table) == {"Cost": "1,515"}
    with pytest.raises(InputError, match=r"line 2.*double quotes"):
        read_uploads([("a.csv", b"Item,Cost\nRent,1,200\nPower,300")], notice=pytest.fail)
