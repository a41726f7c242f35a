"""What code accepts of a reader's finding: figures in other notations, sums, and the results of queries."""

import pytest

from debate.claims.references import References
from debate.claims.statements import find_statements
from debate.documents.passages import Excerpt, SourceIndex
from debate.engine.moderator.claims import ClaimReading, _check
from debate.records import Passage, Source

INDIAN = "The new depot costs ₹12,50,000 a year. The old one costs ₹8 lakh a year."
DOTTED = "The depot costs €1.250.000 a year. Each van costs €42.500. Fuel came to €1.234,56 per van."
TRAILING = "The depot costs 1.250.000 € a year. Each van costs 42.500 €."
NET, MARGIN = "Item: Net result | 2026: ($40,000)", "Item: Margin | 2026: -4%"
TURNOVER = "Staff turnover rose by 3 percentage points last year, from 6% to 9%."
FAR_APART = (
    "A parcel costs $3.95.",
    *(
        f"The parcel and order rules of zone {letter} cover the total cost of each order."
        for letter in "BCDEFGHIJKLMNO"
    ),
    "Fuel: 2.85.",
    "We spent 8441 dollars.",
    "Shipments in May: 1486",
)


def read(claim, texts, status, quote="", calculation="", results=()):
    passages = tuple(Passage(place=f"line {number}", text=text) for number, text in enumerate(texts, start=1))
    sources = SourceIndex([Source(name="memo.md", passages=passages)], "en")
    (statement,) = find_statements(claim, sources, evidence_ids=[each.source for each in results])
    reading = ClaimReading(id=1, status=status, quote=quote, calculation=calculation)
    return _check(reading, statement, References(sources, results=results))


@pytest.mark.parametrize(
    ("document", "claim", "is_supported"),
    [
        (INDIAN, "The new depot would cost us ₹1,250,000 a year.", True),
        (INDIAN, "The old depot takes ₹800,000 a year.", True),
        (INDIAN, "The old depot costs ₹8 crore a year.", False),
        (INDIAN, "Fuel alone comes to ₹47,00,000 a year.", False),
        ("Item: Rent | Cost (₹ lakh): 8", "Rent is Rs. 8,00,000.", True),
        (DOTTED, "We pay €1,250,000 a year for the depot.", True),
        (DOTTED, "Fuel ran to €1,234.56 per van.", True),
        (DOTTED, "One van is priced at €42,500.", True),
        (DOTTED, "One van is priced at €42.500.", True),
        (DOTTED, "バンは1台42,500ユーロです。", True),
        (DOTTED, "A van costs only €42.50 to buy.", False),
        (DOTTED, "Insurance adds €2.400.000 a year.", False),
        (TRAILING, "One van is priced at €42,500.", True),
        (TRAILING, "A van costs only €42.50 to buy.", False),
        ("The rate is 1.125% on $2,000.", "We pay a rate of 1,125%.", False),
        ("Diesel costs €1.859 a litre.", "We pay €1.86 a litre.", True),
        (NET, "The net result was a gain of $40,000 in 2026.", False),
        (NET, "2026年は40,000ドルの黒字でした。", False),
        (NET, "We lost $40,000 on the net result.", True),
        (NET, "Net profit was -$40,000.", True),
        (MARGIN, "Our margin stood at +4% in 2026.", False),
        (MARGIN, "Our margin grew 4% in 2026.", False),
        (MARGIN, "Our margin stood at -4% in 2026.", True),
        ("Item: Margin | 2026: 4%", "Our margin stood at -4% in 2026.", False),
        ("項目: 営業損益 | 2026年: ▲400万円", "営業利益は400万円の赤字でした。", True),
        ("項目: 営業損益 | 2026年: ▲400万円", "400万円の黒字でした。", False),
        ("We made a profit last year ($40,000).", "The profit was $40,000.", True),
        (TURNOVER, "Staff turnover grew by only 3% last year.", False),
        (TURNOVER, "Staff turnover is up 3 points.", True),
        ("Staff turnover rose by 3%.", "Turnover is up 3 percentage points.", False),
        ("Item: Turnover | Change (% points): 3", "Turnover grew by 3%.", False),
        ("離職率は3ポイント上昇した。", "離職率は3%上がりました。", False),
    ],
)
def test_a_figure_is_supported_only_as_the_document_means_it(document, claim, is_supported):
    finding = read(claim, [document], "supported", document)
    assert (finding and finding.status) == ("supported" if is_supported else None)


def test_a_quotation_that_stops_before_the_unit_does_not_drop_it():
    assert read("Staff turnover grew by 3%.", [TURNOVER], "supported", "Staff turnover rose by 3") is None


@pytest.mark.parametrize(
    ("texts", "claim", "calculation", "status"),
    [
        (FAR_APART, "A parcel would cost $6.80 in total, against $5.68.", "3.95 + 2.85; 8441 / 1486", "derived"),
        (FAR_APART, "Each order costs $1.12 more.", "3.95 + 2.85; 8441 / 1486; 6.80 - 5.68", "derived"),
        (FAR_APART, "At $2.85 extra, a parcel costs $6.80 in total.", "3.95 + 2.85", "derived"),
        (FAR_APART, "Over three years, that is $25,323.", "8441 * 3", "derived"),
        (FAR_APART, "A parcel would cost $6.80 in total, against $4.68.", "3.95 + 2.85; 8441 / 1486", "unsupported"),
        (FAR_APART, "A parcel would cost $7.70.", "3.95 + 3.75", "unsupported"),
        (["From 6% to 9%."], "Turnover grew by 3%.", "9 - 6", "unsupported"),
        (["From 6% to 9%."], "Turnover is up 3 points.", "9 - 6", "derived"),
        (["From 6% to 9%."], "Turnover grew by 50%.", "(9 - 6) / 6 * 100", "derived"),
        (["From 6% to 9%."], "Turnover grew by 50 percentage points.", "(9 - 6) / 6 * 100", "unsupported"),
    ],
)
def test_a_calculation_may_have_several_steps_and_distant_terms(texts, claim, calculation, status):
    finding = read(claim, texts, "derived", calculation=calculation)
    assert (finding.status, finding.calculation) == (status, calculation if status == "derived" else None)


def result(query, value="314084.0", id="E1"):
    return Excerpt(id, id or "costs.csv, totals", f"| total |\n|---|\n| {value} |", query=query)


@pytest.mark.parametrize(
    ("query", "is_sound"),
    [
        ('SELECT SUM("Cost 2031") AS total FROM t1', True),
        ("SELECT ROUND(SUM(n * 3.95) * 12, 3) FROM t1 WHERE kg > 30 AND zone IN (5, 6) LIMIT 50", True),
        ("SELECT SUM(CASE WHEN kg BETWEEN 5 AND 30 THEN 3.95 ELSE 2.85 END) FROM t1", True),
        ("8441 * 3.95", True),
        ("SELECT 314084", False),
        ("SELECT 314084 AS total FROM t1", False),
        ("SELECT '314084' FROM t1", False),
        ('SELECT "314084" FROM t1', False),
        ("SELECT 157042 * 2 FROM t1", False),
        ("SELECT 100 * 100 AS total FROM t1", False),
        ("SELECT SUM(n * 4.35) FROM t1", False),
        ("SELECT MAX(n, 314084) FROM t1", False),
    ],
)
def test_a_result_counts_unless_its_query_brings_its_own_numbers(query, is_sound):
    finding = read("It costs $314,084 more [E1].", FAR_APART, "derived", calculation="E1", results=[result(query)])
    assert finding == (("derived", "E1", None, query) if is_sound else ("unsupported", None, None, None))


def test_a_result_that_echoes_a_documents_number_proves_nothing():
    echo = result("SELECT 4800 AS total, COUNT(*) FROM t1", "4800")
    texts = (*FAR_APART, "Rent: 4800")
    assert References(SourceIndex([], "en"), results=[echo]).rows == {}
    assert read("The parcels cost $4,800.", texts, "derived", calculation="E1", results=[echo]).status == "unsupported"


def test_a_claim_may_be_worked_from_results_and_the_documents():
    total, count = "SELECT SUM(cost) FROM t1", "314084 / 1486"
    results = [result(total), result(count, "211.36204576043068", "E2")]

    worked = read("That is $305,643 more.", FAR_APART, "derived", calculation="314,084 - 8441", results=results)
    chained = read("That is $211 each.", FAR_APART, "derived", calculation="E2", results=results)

    assert (worked.status, worked.calculation) == ("derived", f"{total}; 314,084 - 8441")
    assert (chained.status, chained.calculation) == ("derived", count)


@pytest.mark.parametrize(
    ("status", "quote", "found"),
    [("derived", "", "derived"), ("supported", "| 314084.0 |", "derived"), ("supported", FAR_APART[0], None)],
)
def test_a_tables_total_counts_if_the_reader_means_it(status, quote, found):
    finding = read("It all costs $314,084.", FAR_APART, status, quote, results=[result("", id="")])
    assert (finding and (finding.status, finding.place)) == (found and (found, "costs.csv, totals"))


@pytest.mark.parametrize(("minimum", "is_sound"), [("2700", True), ("2900", False)])
def test_a_query_may_use_a_number_that_it_works_out(minimum, is_sound):
    query = f"SELECT 3000 * 0.9 AS minimum, {minimum} - SUM(orders) AS short FROM sales"
    result = Excerpt("E1", "sales.csv", "|minimum|short|\n|-|-|\n|2700|450|", query=query)
    texts = ["The minimum is 90% of the forecast of 3,000 orders."]

    finding = read("We fall 450 orders short [E1].", texts, "derived", calculation="E1", results=[result])

    assert finding.status == ("derived" if is_sound else "unsupported")
