from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.documents.tables import as_markdown, totals
from debate.documents.values import read_amount
from debate.records import Table


def table(text, **fields):
    header, *rows = [row.split(";") for row in text.split(" / ")]
    return Table(header=header, rows=rows, places=[f"row {number}" for number in range(len(rows))], **fields)


def test_markdown_keeps_empty_cells_and_escapes_pipes():
    costs = table(r"Item;In;Out / A|B;;4 / C:\;1; / D;2;3")

    assert as_markdown(costs, [0, 1]).splitlines() == ["|Item|In|Out|", "|-|-|-|", r"|A\|B||4|", r"|C:\\|1||"]
    assert len(as_markdown(costs).splitlines()) == 5


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        ("0.1;0.2", "0.3"),
        ("£1,200.50;£300;;—", "£1,500.50"),
        ("$1,000;(400);$(100);▲50;−25;5-", "$420"),
        ("1.234,56 €;10,44 €;1.000 €", "2,245.00 €"),
        ("1.250;900", "2,150"),
        ("1.125;2.375", "3.500"),
        ("₹12,50,000;₹8 lakh", "₹2,050,000"),
        ("1億2,000万円;３，０００円;3千5百万円", "155,003,000円"),
        ("1.5万;2万", "3.5万"),
        ("$48k;$2k", "$50k"),
        ("1 200;1'300", "2,500"),
        ("40;TBD", None),
        ("$40;€30", None),
        ("5%;7%", None),
        ("007;120", None),
        ("1999;2010", "4,009"),
        ("2026-01-02;2026-01-03", None),
        ("4月;5月", None),
        ("900;900 (merged)", None),
    ],
)
def test_a_column_is_added_as_it_is_written(cells, total):
    rows = "".join(f" / r{number};{cell}" for number, cell in enumerate(cells.split(";")))

    assert totals(table("Item;Cost" + rows)).get("Cost") == total


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("Rent;100 / Power;200 / Water;300", "600"),
        ("Rent;900 / Power;40 / Total;940", "940"),
        ("Rent;900 / Power;40 / Total;999", "940"),
        ("Total;940 / Rent;900 / Power;40", "940"),
        ("Rent;900 / Power;40 / ;940", "940"),
        ("A;1 / B;2 / North total;3 / C;7 / Subtotal;7 / Grand Total;10 / Average;3.3", "10"),
        ("家賃;900 / 設計;40 / 小計;940 / 消費税;94 / 合計（税込）;1034", "1,034"),
        ("Rent;800 / Gas;100 / Subtotal;900 / VAT;180 / Amount due;1080", "1,080"),
        ("Rent;800 / Gas;100 / Subtotal;900 / VAT;180 / To pay;1080", None),
        ("Rent;905 / Power;40 / All sites;945", None),
        ("Acme;900 / Total Fitness;40", None),
        ("Revenue;900 / Costs;400 / Profit;500", None),
    ],
)
def test_a_total_is_never_counted_twice(rows, total):
    assert totals(table(f"Item;Cost / {rows}")).get("Cost") == total


def test_only_quantities_are_added_and_from_their_exact_values():
    orders = table(
        "Order ID;Unit price;Orders;Cost per year;Since / 17;2;3;48;2019 / 19;4;5;1;2021", exact=[(0, 3, 48.2)]
    )

    assert totals(orders) == {"Orders": "8", "Cost per year": "49.2"}


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.decimals(-(10**12), 10**12, places=2), st.text("0123456789.,()-$万% ek", max_size=12))
def test_a_written_amount_reads_back_and_other_text_does_no_harm(value, text):
    assert read_amount(f"${value:,}").value == value
    assert read_amount(f"{value:,} €".translate(str.maketrans(",.", ".,")), decimal_comma=True).value == value
    assert (amount := read_amount(text)) is None or isinstance(amount.value, Decimal)
