import io
from datetime import date

import pptx
import pytest
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE


@pytest.fixture
def deck():
    return pptx.Presentation()


def slide(deck, title):
    added = deck.slides.add_slide(deck.slide_layouts[5])
    added.shapes.title.text = title
    return added


def saved(deck):
    deck.save(file := io.BytesIO())
    return file.getvalue()


def test_slides_are_placed_in_their_order_without_hidden_ones(shown, deck):
    slide(deck, "Last").shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "In a group"
    slide(deck, "First").notes_slide.notes_text_frame.text = "The lease ends."
    slide(deck, "Our floor")._element.set("show", "0")
    deck.slides._sldIdLst.append(deck.slides._sldIdLst[0])
    notices = []

    assert shown("a.pptx", saved(deck), notices) == [
        ("slide 1", "First"),
        ("slide 1", "Speaker's notes: The lease ends."),
        ("slide 3", "Last"),
        ("slide 3", "In a group"),
    ]
    assert notices == ["a.pptx: each hidden slide (2) is left out."]


def test_struck_and_hidden_text_is_left_out_and_superscripts_stay_raised(texts, deck):
    shapes, notices = slide(deck, "Fee ").shapes, []
    for text, look in (("90", {"strike": "sngStrike"}), ("40", {"strike": "noStrike"}), ("2", {"baseline": "30000"})):
        run = shapes.title.text_frame.paragraphs[0].add_run()
        run.text = text
        run.font._rPr.attrib.update(look)
    box = shapes.add_textbox(0, 0, 9, 9)
    box.text = "Our floor"
    box._element.nvSpPr.cNvPr.set("hidden", "1")

    assert texts("a.pptx", saved(deck), notices) == ["Fee 40²"]
    assert "struck through or hidden" in notices[0]


def test_a_table_keeps_merged_cells(shown, deck):
    table = slide(deck, "Costs").shapes.add_table(3, 3, 0, 0, 900, 900).table
    for cell, text in zip(
        table.iter_cells(), ["Site", "Item", "Cost", "Leeds", "Rent", "40", "", "Power", "9"], strict=True
    ):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))

    assert shown("a.pptx", saved(deck))[-1] == ("slide 1", "Site: Leeds | Item: Power | Cost: 9")


def test_a_chart_gives_its_data_as_shown(texts, deck):
    shapes = slide(deck, "Charts").shapes
    dated, grouped, scatter = CategoryChartData("0%"), CategoryChartData(), XyChartData()
    dated.categories = [date(2026, 4, 1), date(2026, 5, 1)]
    dated.add_series("Margin", [0.12, None])
    dated.add_series("Churn", [0.03, 0.04])
    shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, dated).chart.chart_title.text_frame.text = "Rates"
    north = grouped.add_category("North")
    for site in ("Leeds", "York"):
        north.add_sub_category(site)
    grouped.add_series("Vans", [12, 7])
    shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 0, 9, 9, grouped)
    scatter.add_series("Cost").add_data_point(1.5, 30)
    shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 0, 9, 9, scatter)

    assert texts("a.pptx", saved(deck))[1:] == [
        "Chart. Rates | Category: 2026-04-01 | Margin: 12% | Churn: 3%",
        "Chart. Rates | Category: 2026-05-01 | Churn: 4%",
        "Chart | Category: North Leeds | Vans: 12",
        "Chart | Category: North York | Vans: 7",
        "Chart | Category: 1.5 | Cost: 30",
    ]
