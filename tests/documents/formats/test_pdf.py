import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.documents.formats.pdf.read import read_pdf
from debate.documents.sources import read_uploads
from tests.support.pdfs import PICTURE, font_of, pdf, table_at, text_at

SUPPLIER = (
    "The supplier shall deliver the goods within thirty days of each order, and shall bear the cost of carriage to "
    "the depot in Leeds until the end of the term."
)
CUSTOMER = (
    "The customer shall pay each invoice within sixty days of its date, and may keep back any sum that it disputes "
    "in good faith until the dispute is settled."
)
DEPOTS = [("Depot", "Vans", "Drivers"), ("Leeds", "12", "30"), ("York", "7", "15")]
PAYMENTS = [("Month", "Paid in", "Paid out"), ("January", "4,200", ""), ("February", "", "3,900")]


def shown(*pages, **options):
    """The text of each paragraph, and the rows of each table."""
    paragraphs = read_pdf(pdf(*pages, **options), "a.pdf", pytest.fail)
    return [[*filter(None, [each.table.header]), *each.table.rows] if each.table else each.text for each in paragraphs]


def test_text_is_placed_by_page_and_scanned_pages_are_named():
    notices = []
    raw = pdf(text_at(50, 700, "Our produc-", "tivity rose."), PICTURE, text_at(50, 700, "Rent fell."), password="")
    (source,) = read_uploads([("a.pdf", raw)], notice=notices.append)
    assert [(each.place, each.text) for each in source.passages] == [
        ("p. 1", "Our productivity rose."),
        ("p. 3", "Rent fell."),
    ]
    assert "page 2 of 3" in notices[0]


@pytest.mark.parametrize(
    ("page", "paragraphs"),
    [
        (
            "Costs\nWe took a long-\nterm view of the ofﬁce\nlease.",
            ["Costs", "We took a long-term view of the office lease."],
        ),
        ("Is it cloud-based? A cloud-\nbased tool.", ["Is it cloud-based? A cloud-based tool."]),
        ("在宅勤務により離職\n率は下がった。\n・⼈件費", ["在宅勤務により離職率は下がった。", "・人件費"]),
        ("⻑期の⺠間10⁶⼾", ["長期の民間10⁶戸"]),
        ("Rent 12%\nFood 30%", ["Rent 12%", "Food 30%"]),
    ],
)
def test_wrapped_lines_are_joined(page, paragraphs):
    font, codes = font_of([letter for letter in page if not letter.isascii()])
    assert shown(text_at(50, 700, *page.translate(codes).split("\n")), font=font) == paragraphs


def test_japanese_without_a_unicode_table_is_read():
    font = (
        "/Subtype /Type0 /BaseFont /Mincho /Encoding /Identity-%s /DescendantFonts [<< /Type /Font /Subtype "
        "/CIDFontType0 /BaseFont /Mincho /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 4 >> >>]"
    )
    cids = "".join(f"{cid:04x}" for cid in (3949, 2540, 3952, 888, 1340, 853, 876, 872, 635))
    assert shown(f"BT /F 10 Tf 50 700 Td <{cids}> Tj ET", font=font % "H") == ["離職率は下がった。"]
    columns = f"BT /F 10 Tf 500 700 Td <{cids}> Tj -15 0 Td <{cids}> Tj ET"
    assert shown(columns, font=font % "V") == ["離職率は下がった。" * 2]


def test_a_footnote_mark_does_not_join_a_figure():
    drawing = "BT /F 10 Tf 50 700 Td (Staff grew to 40) Tj /F 6 Tf 4 Ts (2) Tj /F 10 Tf 0 Ts (.) Tj ET"
    assert shown(drawing) == ["Staff grew to 40²."]


@pytest.mark.parametrize("is_drawn_across", [True, False])
@pytest.mark.parametrize("texts", [(SUPPLIER, CUSTOMER), (SUPPLIER, CUSTOMER, SUPPLIER)])
def test_columns_are_read_one_after_another(texts, is_drawn_across):
    lines = [
        (down, text_at(30 + 190 * across, 700 - 12 * down, line))
        for across, text in enumerate(texts)
        for down, line in enumerate(textwrap.wrap(text, 34))
    ]
    drawing = "".join(line for _, line in sorted(lines, key=lambda line: line[0] * is_drawn_across))
    title = "Terms of supply between Acme and Birch, for the depots in Leeds and York"
    first, *rest = shown(text_at(30, 730, title, size=14) + drawing)
    assert (first, " ".join(rest)) == (title, " ".join(texts))


def test_numbered_clauses_are_not_a_table():
    clauses = {"1.1": SUPPLIER, "1.2": CUSTOMER}
    drawing = "".join(
        text_at(50, 700 - 50 * index, number) + text_at(90, 700 - 50 * index, *textwrap.wrap(text, 60))
        for index, (number, text) in enumerate(clauses.items())
    )
    assert shown(drawing) == [f"{number} {text}" for number, text in clauses.items()]


@pytest.mark.parametrize(
    "parts", [["Will pay a fee of 2,200"], "Will pay a fee of 2,200", ["Will pay a fee", " of 2,200"]]
)
def test_text_that_is_drawn_twice_is_read_once(parts):
    drawing, x = "", 50
    for part in parts:
        drawing += text_at(x, 700, part) + text_at(x + 0.3, 700.2, part)
        x += 5 * len(part)
    assert shown(drawing, font=font_of("")[0]) == ["Will pay a fee of 2,200"]


@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("matrix", ["1 0 0 1 0 0", "0 1 -1 0 600 0", "-1 0 0 -1 600 800", "0 -1 1 0 0 800"])
def test_a_table_is_read_at_any_quarter_turn(matrix, rotate, ruled):
    assert shown(f"{matrix} cm {table_at(50, 400, DEPOTS, ruled=ruled)}", entries=f"/Rotate {rotate}") == [DEPOTS]


def test_a_sideways_table_is_read_on_an_upright_page():
    drawing = text_at(50, 700, *textwrap.wrap(SUPPLIER)) + "0 1 -1 0 600 0 cm " + table_at(50, 400, DEPOTS)
    assert shown(drawing) == [SUPPLIER, DEPOTS]


@pytest.mark.parametrize("ruled", [False, True])
def test_a_figure_keeps_its_column_beside_empty_cells(ruled):
    drawing = text_at(50, 700, "Our account.") + table_at(50, 660, PAYMENTS, ruled=ruled) + text_at(50, 600, "No more.")
    assert shown(drawing) == ["Our account.", PAYMENTS, "No more."]


def test_figures_that_are_set_right_stay_under_headings_that_are_set_left():
    drawing = table_at(50, 700, PAYMENTS[:1]) + text_at(53, 687, "January") + text_at(215, 687, "4,200")
    assert shown(drawing + text_at(53, 669, "February") + text_at(315, 669, "3,900")) == [PAYMENTS]


def test_a_centred_heading_covers_both_of_its_columns():
    rows = [("Site", "Plan", "Actual", "Plan", "Actual"), ("Leeds", "1", "", "3", "4"), ("York", "5", "6", "", "8")]
    (table,) = shown(text_at(205, 723, "2025") + text_at(405, 723, "2026") + table_at(50, 700, rows))
    assert table == [("Site", "2025 Plan", "2025 Actual", "2026 Plan", "2026 Actual"), *rows[1:]]


def test_a_ruled_cell_may_be_merged_or_hold_several_lines():
    drawing = table_at(50, 700, [("Site", "Item", "Cost")], ruled=True) + "50 664 100 36 re S "
    drawing += text_at(53, 688, "Leeds and", "Bradford") + table_at(
        150, 682, [("Rent", "40"), ("Power", "9")], ruled=True
    )
    assert shown(drawing) == [
        [("Site", "Item", "Cost"), ("Leeds and Bradford", "Rent", "40"), ("Leeds and Bradford", "Power", "9")]
    ]


@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize("header", [[], PAYMENTS[:1]])
@pytest.mark.parametrize("rest", [[("March", "", "70")], [("March", "", "70"), ("April", "", "80")]])
def test_a_table_runs_on_to_the_next_page(ruled, header, rest):
    pages = [table_at(50, 150, PAYMENTS, ruled=ruled), table_at(50, 700, header + rest, ruled=ruled)]
    pages = [page + text_at(280, 30, f"Page {number} of 2") for number, page in enumerate(pages, start=1)]
    (only,) = read_pdf(pdf(*pages), "a.pdf", pytest.fail)
    assert [only.table.header, *only.table.rows] == PAYMENTS + rest
    assert only.table.places == ("p. 1", "p. 1", *["p. 2"] * len(rest))


def test_running_lines_do_not_interrupt_a_clause_and_are_kept_once():
    lines = textwrap.wrap(SUPPLIER, 50)
    bodies = [text_at(50, 120, *lines[:2]), text_at(50, 700, *lines[2:])]
    pages = [
        text_at(50, 770, "Prices exclude VAT") + body + text_at(300, 30, f"- {number} -")
        for number, body in enumerate(bodies, start=1)
    ]
    assert shown(*pages) == ["Prices exclude VAT", " ".join(lines[:2]), " ".join(lines[2:])]


def test_like_lines_at_the_foot_of_each_page_stay_if_their_figures_differ():
    pages = [text_at(50, 700, f"Invoice of {who}.") + text_at(50, 40, f"Due: {sum}.") for who, sum in ("A7", "B3")]
    assert shown(*pages) == ["Invoice of A.", "Due: 7.", "Invoice of B.", "Due: 3."]


@pytest.mark.parametrize(
    ("seen", "read"),
    [
        ("مرحبا"[::-1], "مرحبا"),
        ("\ufee1\ufefc\ufeb3", "سلام"),
        (f"{'שקל'[::-1]} 1,200 {'עולה'[::-1]} Acme Ltd {'השירות של'[::-1]}", "השירות של Acme Ltd עולה 1,200 שקל"),
        (f"The words {'שלום עולם'[::-1]} are a greeting.", "The words שלום עולם are a greeting."),
    ],
)
def test_arabic_and_hebrew_are_put_in_reading_order(seen, read):
    font, codes = font_of([letter for letter in seen if not letter.isascii()])
    assert shown(text_at(50, 700, seen.translate(codes)), font=font) == [read]


def test_a_form_gives_each_value_with_its_label():
    fields = [
        "/FT /Tx /V ($2,750) /Rect [150 695 250 712]",
        "/Parent << /FT /Ch /V (n) /Opt [[(n) (90 days)]] >> /Rect [150 665 250 682]",
        "/FT /Btn /V /Yes /AS /Yes /Rect [150 635 162 650]",
        "/FT /Tx /T (Signed by) /V (Director) /Rect [150 300 250 317]",
        "/FT /Tx /F 2 /V (hidden) /Rect [150 200 250 217]",
    ]
    labels = text_at(50, 700, "Price per month:") + text_at(50, 670, "Notice period:") + text_at(50, 640, "Renews:")
    entries = f"/Annots [{' '.join(f'<< /Subtype /Widget {field} >>' for field in fields)}]"
    assert shown(labels, entries=entries) == [
        "Price per month: $2,750",
        "Notice period: 90 days",
        "Renews: ☒",
        "Signed by: Director",
    ]


PLACES = st.lists(st.tuples(st.integers(0, 8), st.integers(0, 25)), min_size=1, max_size=40, unique=True)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(PLACES, min_size=1, max_size=2), st.sampled_from(["", "Word ", "and so on to "]), st.booleans())
def test_no_layout_loses_a_word(pages, start, ruled):
    words, drawings = [], []
    for places in pages:
        drawings.append("")
        for across, down in places:
            words.append(f"{1000 + 7 * len(words)}")
            x, y = 10 + 110 * across + down % 3 * 9, 700 - 14 * down
            drawings[-1] += text_at(x, y, start + words[-1], size=8) + f"{x - 2} {y - 3} 110 14 re S " * ruled
    paragraphs = read_pdf(pdf(*drawings), "a.pdf", pytest.fail)
    text = " ".join(f"{each.text} {each.table}" for each in paragraphs)
    assert [word for word in words if word not in text] == []
