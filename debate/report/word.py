"""Render a report as a Word file. Text goes in as runs only, so it cannot become a field or a link."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph
from docx.text.run import Run
from markdown_it.token import Token

from debate.report.document import (
    Block,
    Box,
    Document,
    Fold,
    Heading,
    Image,
    Inlines,
    ListBlock,
    Paragraph,
    SpeechBlock,
    Table,
    spans,
)
from debate.report.render import speech_markdown, speech_parser
from debate.report.wording import truncate
from debate.text.safe import printable

_GREY = "595959"
_COLOURS = {"quiet": _GREY, "good": "1E6B34", "warning": "8A5A00", "bad": "B3261E"}
_ROLES = {"lead": "Lead", "label": "Label", "note": "Note", "aside": "Note", None: "Normal"}
_CODE_FONT = "Consolas"


def document_docx(document: Document) -> bytes:
    writer = _Writer(document)
    writer.paragraph([document.title], "Title")
    writer.blocks(document.opening)
    for section in document.sections:
        writer.paragraph([section.title], "Heading 1")
        writer.blocks(section.blocks)
    output = io.BytesIO()
    writer.file.save(output)
    return output.getvalue()


class _Writer:
    def __init__(self, document: Document) -> None:
        self.file = docx.Document()
        properties, page = self.file.core_properties, self.file.sections[0]
        properties.title, properties.language = printable(truncate(document.title, 200)), document.language
        properties.author = properties.comments = ""
        properties.created = properties.modified = datetime.now(UTC)
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
        self._define_styles(document.language)

    def paragraph(self, line: Inlines, style: str) -> None:
        _add_line(self.file.add_paragraph(style=style), line)

    def blocks(self, blocks: Sequence[Block]) -> None:
        for block in blocks:
            match block:
                case Heading(level, line):
                    self.paragraph(line, f"Heading {level - 1}")
                case Paragraph(line, role):
                    self.paragraph(line, _ROLES[role])
                case ListBlock():
                    self._list(block)
                case Table():
                    self._table(block)
                case SpeechBlock():
                    self._speech(block)
                case Image(alt):
                    self.paragraph([alt], "Note")
                case Box(_, inner):
                    self.blocks(inner)
                case Fold(label, inner):
                    self.blocks([Paragraph([label], "label"), *inner])

    def _define_styles(self, language: str) -> None:
        styles = self.file.styles
        normal = styles["Normal"]
        normal.font.name, normal.font.size = "Calibri", Pt(10.5)
        normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(4), 1.05
        # Without this, Word proofs the text as English, and draws kanji in their Chinese forms.
        tags = {qn("w:val"): language, **({qn("w:eastAsia"): "ja-JP"} if language == "ja" else {})}
        normal.element.get_or_add_rPr().append(OxmlElement("w:lang", tags))
        styles["Title"].font.size, styles["Title"].paragraph_format.space_after = Pt(18), Pt(6)
        styles["Heading 1"].paragraph_format.space_before = Pt(14)
        for name, size in (("Lead", 13), ("Label", 10.5), ("Note", 9), ("Code", 9), ("Numbered", 10.5)):
            style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            style.base_style, style.font.size, style.font.bold = normal, Pt(size), name in ("Lead", "Label")
        label, numbered = styles["Label"].paragraph_format, styles["Numbered"].paragraph_format
        label.keep_with_next, label.space_before, label.space_after = True, Pt(6), Pt(1)
        numbered.left_indent, numbered.first_line_indent = Cm(0.65), Cm(-0.65)
        styles["Note"].font.color.rgb = RGBColor.from_string(_GREY)
        styles["Code"].font.name = _CODE_FONT

    def _list(self, block: ListBlock) -> None:
        """Numbers are typed, since Word's own would run on from one list to the next."""
        for number, item in enumerate(block.items, 1):
            paragraph = self.file.add_paragraph(style="Numbered" if block.numbered else "List Bullet")
            paragraph.add_run(f"{number}.\t" if block.numbered else "")
            _add_line(paragraph, item.line)
            for line in item.details:
                paragraph.add_run().add_break()
                _add_line(paragraph, line, colour=_GREY)

    def _table(self, block: Table) -> None:
        table = self.file.add_table(1, len(block.head), "Table Grid")
        for cell, name in zip(table.rows[0].cells, block.head, strict=True):
            cell.paragraphs[0].add_run(printable(name)).bold = True
        for row in block.rows:
            for cell, line in zip(table.add_row().cells, row, strict=True):
                _add_line(cell.paragraphs[0], line)
        self.file.add_paragraph(style="Note")

    def _speech(self, speech: SpeechBlock) -> None:
        style, marker = "Normal", ""
        for token in speech_parser().parse(speech_markdown(speech)):
            if token.type == "list_item_open":
                style, marker = ("Numbered", f"{token.info}.\t") if token.info else ("List Bullet", "")
            elif token.type == "list_item_close":
                style, marker = "Normal", ""
            elif token.type == "fence":
                self.file.add_paragraph(printable(token.content.rstrip("\n")), "Code")
            elif token.type == "inline":
                _add_markdown(self.file.add_paragraph(marker, style), token.children or [])


def _add_line(paragraph: WordParagraph, line: Inlines, colour: str = "") -> None:
    for span in spans(line):
        run = _add_run(paragraph, span.text.replace("\n", " "), code=span.style == "code")
        run.bold = span.style in ("strong", "warning", "bad") or None
        if shade := _COLOURS.get(span.style or "", colour):
            run.font.color.rgb = RGBColor.from_string(shade)
        if span.url:
            target = paragraph.part.relate_to(span.url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            run.underline = True
            run.element.addprevious(link := OxmlElement("w:hyperlink", {qn("r:id"): target}))
            link.append(run.element)


def _add_markdown(paragraph: WordParagraph, tokens: Sequence[Token]) -> None:
    depth = {"strong": 0, "em": 0}
    for token in tokens:
        if token.tag in depth:
            depth[token.tag] += token.nesting
        else:
            run = _add_run(paragraph, "\n" if token.tag == "br" else token.content, code=token.tag == "code")
            run.bold, run.italic = bool(depth["strong"]) or None, bool(depth["em"]) or None


def _add_run(paragraph: WordParagraph, text: str, *, code: bool) -> Run:
    run = paragraph.add_run(printable(text))
    if code:
        run.font.name = _CODE_FONT
    return run
