import io

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

NAMES = nsdecls("w", "m")


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word(body, numbering="", **notes):
    document = docx.Document()
    for element in parse_xml(f"<w:body {NAMES}>{body}</w:body>"):
        document.element.body.append(element)
    document.part.numbering_part.element.extend(parse_xml(f"<w:numbering {NAMES}>{numbering}</w:numbering>"))
    for kind, text in notes.items():
        xml = f'<w:{kind}s {NAMES}><w:{kind} w:id="2"><w:p>{run(text)}</w:p></w:{kind}></w:{kind}s>'
        part = Part(PackURI(f"/word/{kind}s.xml"), "application/xml", xml.encode(), document.part.package)
        document.part.relate_to(part, getattr(RELATIONSHIP_TYPE, f"{kind.upper()}S"))
    return saved(document)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def item(depth, id=50, content=None, mark=""):
    number = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{id}"/></w:numPr>'
    return f"<w:p><w:pPr>{number}<w:rPr>{mark}</w:rPr></w:pPr>{run('x') if content is None else content}</w:p>"


def level(template, style="decimal", start=1, more=""):
    return f'<w:start w:val="{start}"/><w:numFmt w:val="{style}"/>{more}<w:lvlText w:val="{template}"/>'


def lists(*levels):
    """List 51 shares the definition of list 50, and list 52 restarts it at 7."""
    inner = "".join(f'<w:lvl w:ilvl="{depth}">{each}</w:lvl>' for depth, each in enumerate(levels))
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    return f'<w:abstractNum w:abstractNumId="50">{inner}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{id}"><w:abstractNumId w:val="50"/>{restart * (id == 52)}</w:num>' for id in (50, 51, 52)
    )


@pytest.fixture
def labels(texts):
    def read(items, *levels):
        return [text.removesuffix("x").strip() for text in texts("a.docx", word("".join(items), lists(*levels)), [])]

    return read


def test_a_style_numbers_its_paragraphs(texts):
    document = docx.Document()
    document.styles.add_style("Clause", 1).base_style = document.styles["List Number"]
    for text, style in (("Pay.", "List Number"), ("Soon.", "List Bullet"), ("Aside.", None), ("Leave.", "Clause")):
        document.add_paragraph(text, style)

    assert texts("a.docx", saved(document)) == ["1. Pay.", "• Soon.", "Aside.", "2. Leave."]


def test_levels_count_and_restart(labels):
    levels = level("%1.", start=2), level("%1.%2"), level("(%3)", "lowerLetter")

    assert labels(map(item, (0, 1, 2, 2, 1, 2, 0, 1)), *levels) == [
        "2.",
        "2.1",
        "(a)",
        "(b)",
        "2.2",
        "(a)",
        "3.",
        "3.1",
    ]
    assert labels([item(0, id) for id in (50, 51, 0, 52, 52)], *levels) == ["2.", "3.", "", "7.", "8."]


def test_a_level_may_be_in_digits_and_never_restart(labels):
    section = level("%1.%2", "decimalZero", more='<w:lvlRestart w:val="0"/><w:isLgl/>')

    assert labels(map(item, (0, 1, 0, 1)), level("%1", "upperRoman"), section) == ["I", "1.01", "II", "2.02"]


def test_a_struck_clause_keeps_its_number_and_a_deleted_one_does_not(labels):
    struck, deleted = item(0, content=run("x", "<w:strike/>")), item(0, 50, f"<w:del>{run('x')}</w:del>", "<w:del/>")

    assert labels([item(0), struck, deleted, item(0, content=""), item(0)], level("%1")) == ["1", "3", "4"]


@pytest.mark.parametrize(
    ("style", "start", "label"),
    [
        ("lowerRoman", 49, "xlix"),
        ("upperLetter", 28, "BB"),
        ("japaneseCounting", 21, "二十一"),
        ("japaneseCounting", 10, "十"),
        ("decimalEnclosedCircle", 12, "⑫"),
        ("aiueoFullWidth", 3, "ウ"),
        ("ordinal", 22, "22nd"),
        ("hebrew1", 4, "4"),
        ("upperRoman", 999_999_999, "999999999"),
    ],
)
def test_a_number_is_written_in_its_style(labels, style, start, label):
    assert labels([item(0)], level("第%1条", style, start)) == [f"第{label}条"]


def test_notes_follow_their_paragraph(shown):
    marks = '<w:r><w:footnoteReference w:id="2"/></w:r><w:r><w:endnoteReference w:id="2"/></w:r>'
    raw = word(f"<w:p>{run('Rent is 40')}{marks}</w:p>", footnote="It rises by 9%.", endnote="Without tax.")

    assert shown("a.docx", raw) == [
        ("¶ 1", "Rent is 40[^1][^2]"),
        ("¶ 1", "[^1]: It rises by 9%."),
        ("¶ 1", "[^2]: Without tax."),
    ]


@pytest.mark.parametrize("around", ["<w:del><w:r>{}</w:r></w:del>", "<w:r><w:rPr><w:vanish/></w:rPr>{}</w:r>"])
def test_a_note_is_left_out_with_its_mark(texts, around):
    mark = around.format('<w:footnoteReference w:id="2"/>')

    assert texts("a.docx", word(f"<w:p>{run('Rent.')}{mark}</w:p>", footnote="Our floor."), []) == ["Rent."]


def math(tag, **operands):
    inner = "".join(f"<m:{name}>{each if '<' in each else term(each)}</m:{name}>" for name, each in operands.items())
    return f"<m:{tag}>{inner}</m:{tag}>"


def term(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


@pytest.mark.parametrize(
    ("equation", "written"),
    [
        (term("0.02×P"), "0.02×P"),
        (term("2") + math("f", num="1", den="4"), "2 1/4"),
        (math("f", num="a+b", den="2n"), "(a+b)/(2n)"),
        (math("sSup", e=math("d", e="1+r"), sup="12") + term("5"), "(1+r)^12 5"),
        (math("rad", deg="", e="a+b"), "√(a+b)"),
        (math("rad", deg="3", e="8"), "8^(1/3)"),
        (math("nary", naryPr='<m:chr m:val="∑"/>', sub="i=1", sup="n", e="x"), "∑_(i=1)^n x"),
        (math("m", mr=f"<m:e>{term(1)}</m:e><m:e>{term(2)}</m:e>"), "[1, 2]"),
        (f"<w:del>{term(9)}</w:del><w:ins>{term(8)}</w:ins>", "8"),
    ],
)
def test_an_equation_is_written_on_one_line(texts, equation, written):
    inline = f"<w:p>{run('The fee is ')}<m:oMath>{equation}</m:oMath>{run(' a month.')}</w:p>"
    alone = f"<w:p><m:oMathPara><m:oMath>{equation}</m:oMath><m:oMath>{term(7)}</m:oMath></m:oMathPara></w:p>"

    assert texts("a.docx", word(inline + alone)) == [f"The fee is {written} a month.", f"{written}\n7"]


def test_a_merged_cell_stands_in_every_row_and_an_empty_one_stays_empty(texts):
    document = docx.Document()
    rows = ["Item,Site,Cost", "Rent,Leeds,4000", "Power,,900", "Water,,70", "Fuel,,650"]
    table = document.add_table(len(rows), 3)
    for row, line in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, line.split(","), strict=True):
            cell.text = text
    table.cell(1, 1).merge(table.cell(3, 1))

    assert texts("a.docx", saved(document))[2:] == ["Item: Water | Site: Leeds | Cost: 70", "Item: Fuel | Cost: 650"]


def test_comments_page_headers_and_charts_are_left_out_with_a_notice(texts):
    chart = '<w:drawing><chart xmlns="http://schemas.openxmlformats.org/drawingml/2006/chart"/></w:drawing>'
    body = f'<w:p>{run("The fee is due.")}<w:r><w:commentReference w:id="0"/>{chart}</w:r></w:p>'
    document, notices = docx.Document(io.BytesIO(word(body))), []
    document.sections[0].header.paragraphs[0].text = "Draft, not binding"

    assert texts("a.docx", saved(document), notices) == ["The fee is due."]
    assert notices == [f"a.docx: each {what} is left out." for what in ("chart", "comment", "page header and footer")]


def test_a_page_number_needs_no_notice(texts):
    document = docx.Document(io.BytesIO(word(f"<w:p>{run('The fee is due.')}</w:p>")))
    document.sections[0].footer.paragraphs[0].text = "- 1 -"

    assert texts("a.docx", saved(document)) == ["The fee is due."]
