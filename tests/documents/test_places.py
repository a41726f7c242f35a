import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.documents.passages import SourceIndex
from debate.records import Passage, Source, Table


def source(name, *passages):
    return Source(name=name, passages=tuple(Passage(place=place, text=text) for place, text in passages))


TABLE = Table(title="Depots", header=("Site",), rows=(("Leeds",), ("York",)), places=("row 39", "row 40"))
INDEX = SourceIndex(
    [
        source(
            "deal/lease.pdf",
            ("p. 6", "Schedule D. Volumes\n\nD.1 The fee is set under D.4 below."),
            ("p. 7", "D.3 Space is reserved. D.4 A shortfall is charged."),
            ("p. 7-8", "It is due at the end of the year."),
            ("p. 8", "D.4.1 Interest is added."),
            ("p. 9", "D.40 Notices are in writing."),
        ),
        source(
            "handbook.md",
            ("line 1-3", "## Leave\n\nAsk first."),
            ("line 120-130", "### Sickness\n\nCall in."),
            ("line 160-170", "## Pay\n\nMonthly."),
        ),
        Source(name="sites.xlsx", passages=(Passage(place="row 38-40", text="", table=TABLE),)),
        source("規程.txt", ("line 1", "第3条 休暇は十日とする。"), ("line 2", "第4条 給与は月給とする。")),
    ],
    "en",
)


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("deal/lease.pdf, p. 7", [1, 2]),
        ("[Lease.pdf, page 8]", [2, 3]),
        ("page 6 of lease.pdf", [0]),
        ("pp. 7–8", [1, 2, 3]),
        ("handbook.md line 120-160", [6, 7]),
        ("row 40", [9]),
        ("sites.xlsx, Depots", [8, 9]),
        ("handbook.md", [5, 6, 7]),
        ("handbook", [5, 6, 7]),
        ("D.4", [1, 2, 3]),
        ("lease.pdf, clause D.4.1", [3]),
        ("Schedule D", [0, 1, 2, 3, 4]),
        ("handbook.md, Leave", [5, 6]),
        ("規程.txt、第３条", [10]),
        ("規程.txt 2行目", [11]),
        ("lease.pdf, p. 70", []),
        ("other.pdf, p. 7", []),
        ("handbook.md, D.4", []),
        ("", []),
    ],
)
def test_a_place_gives_its_excerpts(place, expected):
    assert INDEX.at(place) == expected


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text("pD.-,([\\*# 047", max_size=12))
def test_any_place_gives_positions_in_order(place):
    found = INDEX.at(place)
    assert found == sorted(set(found))
