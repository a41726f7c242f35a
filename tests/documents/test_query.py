from concurrent.futures import ThreadPoolExecutor

import pytest

from debate.documents import query
from debate.documents.query import Database, QueryError
from debate.documents.sources import read_uploads

ORDERS = """Order,Date,Cost (£),Share,2026,金額
a/b,31/01/2026,"£1,200.10",10%,1,▲5
Bolt,02/03/2026,£0.20,20%,TBD,1万
Total,,"£1,200.30",30%,,
"""
ENDLESS = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) "


def database(*texts):
    return Database(read_uploads([("orders.csv", text.encode()) for text in texts], notice=pytest.fail))


def test_names_need_no_quotes_and_stay_when_a_source_is_added():
    first, second = database(ORDERS, "Item,Current date,Item\nRent,9,x").tables

    assert [each.name for each in first.columns] == [
        "c_order",
        "date",
        "cost",
        "share",
        "c_2026",
        "c_2026_text",
        "金額",
    ]
    assert [each.name for each in second.columns] == ["item", "c_current_date", "item_2"]
    assert (first.name, second.name, first.left_out) == ("orders", "orders_2", (2,))


@pytest.mark.parametrize(
    ("sql", "row"),
    [
        ("SELECT sum(cost), sum(金額) FROM orders;", "|1200.3|9995|"),
        ("SELECT count(*) FROM orders", "|2|"),
        ("SELECT \"c_order\" FROM orders WHERE date < '2026-02-01' AND c_order = 'A/B'", "|a/b|"),
        ("SELECT strftime('%m', max(date)) FROM orders", "|03|"),
    ],
)
def test_a_query_cites_its_table_every_time(sql, row):
    orders = database(ORDERS)

    with ThreadPoolExecutor(3) as threads:
        (result,) = set(threads.map(orders.run, [sql] * 6))

    assert (result.text.splitlines()[2:], result.places) == ([row], ("orders.csv, line 1-4",))


def test_a_result_says_what_it_lacks():
    assert "'TBD'" in database(ORDERS).run("SELECT sum(c_2026) FROM orders").text
    assert "unclear" in database("Item,Due\nRent,03/04/2026").run("SELECT due FROM orders").text
    assert "Cut after 50 rows" in Database([]).run(ENDLESS + "SELECT x FROM n").text


def test_it_is_a_calculator_without_tables():
    result = Database([]).run("SELECT 7/2, 306000*3.95, 0.1+0.2-0.3, pow(2, 3) /* a/b */")

    assert (result.text.splitlines()[2], result.places) == ("|3.5|1208700|0|8|", ())
    assert result.text.startswith("|7/2|")


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ('SELECT sum("cots") FROM orders', "no such column: cots.*orders has: c_order, date"),
        ("SELECT * FROM order_s", "The tables are: orders"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("", "empty"),
        ("SELECT 1\0", "null"),
        ("DELETE FROM orders", "Only one SELECT"),
        ("PRAGMA query_only = OFF", "Only one SELECT"),
        ("ATTACH 'new.db' AS new", "Only one SELECT"),
        ("VACUUM INTO 'new.db'", "Only one SELECT"),
        ("SELECT load_extension('new')", "load_extension"),
        ("SELECT printf('%d', 1)", "use round"),
        ("SELECT zeroblob(1000000000)", "too big"),
        (ENDLESS + "SELECT count(*) FROM n", "needs over"),
    ],
)
def test_a_refused_query_says_why_and_changes_nothing(tmp_path, monkeypatch, sql, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(query, "MAX_SECONDS", 0.05)
    orders = database(ORDERS)

    with pytest.raises(QueryError, match=cause):
        orders.run(sql)

    assert orders.run("SELECT count(*) FROM orders").text.endswith("|2|")
    assert not [*tmp_path.glob("new*")]


def test_a_query_may_not_fill_the_memory(monkeypatch):
    monkeypatch.setattr(query, "MAX_MEGABYTES", 10)

    with pytest.raises(QueryError, match="10 MB"):
        Database([]).run(ENDLESS + "SELECT hex(zeroblob(500)) || x FROM n ORDER BY 1")


@pytest.mark.parametrize("cost", [900, 2000])
def test_a_merged_amount_is_added_once_and_a_merged_year_or_rate_stands_in_each_row(cost):
    page = (
        "<table><tr><th>Site<th>Year<th>Unit price<th>Cost"
        f"<tr><td>Hull<td rowspan=2>2025<td rowspan=2>4<td rowspan=2>{cost}<tr><td>York"
        "<tr><td>Bath<td>2026<td>5<td>70</table>"
    )
    tables = Database(read_uploads([("sites.html", page.encode())], notice=pytest.fail))

    assert tables.tables[0].totals == {}
    assert f"|{cost + 70}|3|3|" in tables.run("SELECT SUM(cost), COUNT(year), COUNT(unit_price) FROM sites").text
