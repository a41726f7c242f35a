import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.errors import InputError

HEADER = "<tr><th>Site<th>Year<th>Costs"


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("<tr><td rowspan=2>Leeds<td>2025<td>380<tr><td>2026<td>520", "Site: Leeds | Year: 2026 | Costs: 520"),
        ("<tr><td>Hull<td rowspan=0>2025<td>38<tr><td>York<td>52", "Site: York | Year: 2025 | Costs: 52"),
        ("<tr><td>Hull<td>2025<td rowspan=2>38<tr><td>York<td>2026", "Site: York | Year: 2026 | Costs: 38 (merged)"),
        ("<font><tr><form><td><h2>Hull</h2><td><b>2025<td>38", "Site: Hull | Year: 2025 | Costs: 38"),
        ("<tr><td rowspan=2 colspan=2>All<td>38<tr><td>52", "Site: All | Year: All | Costs: 52"),
        ("<tr><td>Hull<td>1<td rowspan=9>38<tbody><tr><td>York<td>2<td>52", "Site: York | Year: 2 | Costs: 52"),
        ("<tr><td>Hull<td style='visibility:hidden'>1<td>1<b>,200</b><br>net", "Site: Hull | Costs: 1,200 net"),
    ],
)
def test_a_cell_keeps_its_column(texts, rows, last):
    table = f"<table>{HEADER}{rows}</table>"

    assert texts("a.html", table.encode())[-1] == last
    assert texts("a.html", f"<table><tr><td>Menu<td><blockquote>{table}</table>".encode())[-1] == last


@pytest.mark.parametrize(
    ("style", "is_hidden"),
    [
        ("<style>/* x */ .a, .z { DISPLAY : none }</style>", True),
        ("<style>p > #b { visibility: hidden }</style>", True),
        ("<style>@media screen { .a { text-decoration: red line-through } }</style>", True),
        ("<style>.a { display: none !important } #b { display: block }</style>", True),
        ("<style>.a.open { display: block } .a { display: none }</style>", False),
        ("<style>@media print { .a { display: none } } .a::after { display: none }</style>", False),
        ("<style media=print>.a { display: none }</style>", False),
        ("<style>body { display: none } .a:unknown( { display: none }</style>", False),
    ],
)
def test_a_style_sheet_hides_text(texts, style, is_hidden):
    notices = []
    page = f"<html><head>{style}</head><body><p>Fee <span id=b class='a open'>$90 </span>$70</p></body></html>End"

    assert texts("a.html", page.encode(), notices) == ["Fee $70" if is_hidden else "Fee $90 $70", "End"]
    assert len(notices) == is_hidden


@pytest.mark.parametrize(
    ("page", "cause"),
    [("<div>" * 5000 + "x", "nested too deeply"), (f"<table><tr><td>a<td colspan=999>{'x' * 9999}", "too large")],
    ids=["deep", "wide"],
)
def test_a_page_past_a_limit_is_refused(texts, page, cause):
    with pytest.raises(InputError, match=cause):
        texts("a.html", page.encode())


PIECES = ["<table>", "</table>", "<tr>", "<td>", "<th rowspan=3>", "<td colspan=-2>", "<caption>", "<pre>", "<ol><li>"]
PIECES += ["<s>", "<sup>", "<h1>", "<p hidden>", "<style>td{display:none}</style>", "<nav>", "7", "&#1;", "&#xffff;"]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_broken_markup_is_read(texts, markup):
    assert texts("a.html", f"<p>Start</p>{markup}".encode(), [])[0] == "Start"
