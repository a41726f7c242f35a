import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.documents import limits
from debate.documents.grids import GridRow, read_grid
from debate.documents.passages import MAX_PASSAGE_TOKENS, excerpts_of, index_of, screened
from debate.documents.sources import read_uploads
from debate.errors import InputError
from debate.records import Passage, Source, Table
from debate.text.redaction import MARK
from debate.text.sentences import estimate_tokens


def read(text, name="a.csv"):
    return read_uploads([(name, text.replace(" / ", "\n").encode())], notice=lambda _: None)[0]


LAST_ROWS = {
    "Prepared by,Ann Lee / Department,Finance /  / Item,Cost / Rent,900": "Item: Rent | Cost: 900",
    "Prepared by,Ann Lee / Item,Cost / Rent,900": "Item: Rent | Cost: 900",
    "Ref:,A7 / Date:,2026-01-02 / Fruit,Boxes,Weight / Figs,2,9": "Fruit: Figs | Boxes: 2 | Weight: 9",
    "作成者,山田 / 部署,経理 /  / 項目,金額 / 家賃,900": "項目: 家賃 | 金額: 900",
    "Company,Acme / Revenue,1200": "Revenue | 1200",
    "Company,Acme / Revenue,1200 / Staff,40 / Debt,5": "Debt | 5",
    "Department,FTE / Finance,3 / Staff,4": "Department: Staff | FTE: 4",
    "Name,Town,,Pay / Ann,York,new, / Bob,Hull,,4": "Name: Bob | Town: Hull | Pay: 4",
    "Item,Cost / Rent,900 / Source: the ledger": "Source: the ledger",
    "Company,Revenue / Acme,1200": "Company: Acme | Revenue: 1200",
    "Fruit,Boxes / Figs,12": "Fruit: Figs | Boxes: 12",
    "Rent,2000 / Power,300": "Power | 300",
    "Item,2026 / Margin,-4%": "Item: Margin | 2026: -4%",
    "Ann,2026-01-05 / Bob,2026-02-01": "Bob | 2026-02-01",
    "Item,2026-01-31,2026-02-28 / Rent,9,8": "Item: Rent | 2026-01-31: 9 | 2026-02-28: 8",
    "Vendor,Price,Notes / Acme,, / Bolt,TBD,late / Cork,40,ok": "Vendor: Cork | Price: 40 | Notes: ok",
    "Vendor,Price,Notes / Acme,, / Bolt,ask Sam,late / Cork,40,ok": "Vendor: Cork | Price: 40 | Notes: ok",
    "Team,Staff / Sales,12 / Support,30 /  / Supplier,Debt ($) / Acme,5400": "Supplier: Acme | Debt ($): 5400",
    "Team,Staff / Sales,12 /  / Fruit,Boxes / Figs,5": "Fruit: Figs | Boxes: 5",
    "Team,Staff / Sales,12 /  / Loans / Bank,2025,2026 / Ash,5,6": "Loans | Bank: Ash | 2025: 5 | 2026: 6",
    "Team,Staff / Sales,12 /  / Support,30 / Legal,2": "Team: Legal | Staff: 2",
    "Team,Staff / Sales,12 /  / Support,TBD / Legal,2": "Team: Legal | Staff: 2",
    "Team,Staff / Sales,12 /  / Support,2025 / Legal,2": "Team: Legal | Staff: 2",
    "Name,Role / Ann,Chair /  / Bob,Clerk / Cy,Cook": "Name: Cy | Role: Cook",
    ",2025,,2026, / Item,Plan,Actual,Plan,Actual / Rent,,,3,4": "Item: Rent | 2026 Plan: 3 | 2026 Actual: 4",
    ",2026,2025 / ,(in millions), / Costs:,, / Rent,1,2": "(in millions) | Costs: | Rent | 2026: 1 | 2025: 2",
    "Item,Cost / Rent,900 /  / Prices exclude tax.": "Prices exclude tax.",
}


@pytest.mark.parametrize("text", LAST_ROWS)
def test_a_value_stands_under_its_own_heading(text):
    assert [*excerpts_of(read(text))][-1].text == LAST_ROWS[text]


def test_a_table_is_one_passage_between_its_neighbours():
    source = read("Before. /  / | Item | Cost | Note | / |-|-|-| / | A\\|B | 9\u200b00 | | /  / After.", "a.md")

    assert [each.place for each in source.passages] == ["line 1", "line 3-5", "line 7"]
    assert source.passages[1].table == Table(
        header=("Item", "Cost", "Note"), rows=[("A|B", "900", "")], places=["line 5"]
    )


def test_a_table_that_was_not_read_from_a_file_is_screened():
    table = Table(header=("User", "Password"), rows=[("ann", "hunter22")], places=["row 2"])

    (passage,) = screened(Source(name="a", passages=[Passage(place="", text="", table=table)])).passages

    assert passage.table.rows == (("ann", MARK),)


def test_an_index_holds_no_secret_of_a_document_that_was_stored_unscreened():
    table = Table(header=("User", "Password"), rows=[("ann", "hunter22")], places=["row 2"])

    index = index_of((Source(name="a", passages=[Passage(place="", text="", table=table)]),), "en")

    text = " ".join(excerpt.text for excerpt in index.excerpts)
    assert MARK in text and "hunter22" not in text


@pytest.mark.parametrize(
    ("heading", "cell", "is_secret"),
    [
        ("Password (staging)", "hunter22", True),
        ("パスワード（本番）", "hunter22", True),
        ("Password 2", "hunter22", True),
        ("Admin PW", "hunter22", True),
        ("Password", "correct horse battery", True),
        ("Password", "p(a'ss.w0rd)", True),
        ("API keys", "q7Zk2LmX9vBt4NcR", True),
        ("API keys", "5000", False),
        ("Password resets", "1200", False),
        ("Password changed", "2026-04-01T10:00:00Z", False),
        ("Password hashing", "PBKDF2-SHA256", False),
        ("Password", "Kept in the vault", False),
    ],
)
def test_a_heading_tells_whether_its_cells_are_secret(heading, cell, is_secret):
    (passage,) = read(f"System,{heading},Cost / wiki,{cell},30 / crm,,40").passages

    assert passage.table.rows[0] == ("wiki", MARK if is_secret else cell, "30")


def test_a_secret_is_found_further_along_its_row():
    (passage,) = read("Setting,Type,Value,Uses / region,text,eu,1000 / db_password,text,hunter22,2000").passages

    assert passage.table.rows[1] == ("db_password", "text", MARK, "2000")


def test_a_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 5)
    with pytest.raises(InputError, match=r"a\.csv is too large.*5 cells"):
        read("Item,Cost / Rent,900 / Power,30")


CELLS = ["", "", "Item", "Cost", "Acme", "2026", "2025", "900", "TBD", "(in k)", "By:", "1/2/2026", "long " * 150]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=9))
def test_a_grid_loses_no_text_and_gives_whole_rows(grid):
    paragraphs = read_grid([GridRow(cells, "row", number) for number, cells in enumerate(grid, 1)])

    assert all(cell.strip() in repr(paragraphs) for cells in grid for cell in cells)
    for table in (each.table for each in paragraphs if each.table):
        assert len({len(row) for row in (*table.rows, table.header) if row}) == 1
        assert len(table.places) == len(table.rows) > 0
        source = Source(name="a", passages=[Passage(place="", text="", table=table)])
        assert all(estimate_tokens(each.text) <= MAX_PASSAGE_TOKENS for each in excerpts_of(source))
