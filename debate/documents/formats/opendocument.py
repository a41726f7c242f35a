"""Read an OpenDocument text file, by the same rules as a Word document."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from debate.documents.formats.body import SpannedCell, integer
from debate.documents.formats.numbering import Level, next_label
from debate.documents.formats.office import Element, Look, OfficeReader, ancestry, attributes, children, tag
from debate.errors import InputError


class OpenDocumentReader(OfficeReader):
    SUFFIX = ".odt"
    # Deletions, comments, furigana, saved list numbers, and pictures with their descriptions.
    SKIPPED = ("tracked-changes", "annotation", "ruby-text", "number", "image", "title", "desc", "binary-data")

    def read_parts(self) -> None:
        content = self.part("content.xml")
        roots = [self.part("styles.xml"), content] if "styles.xml" in self.archive.NameToInfo else [content]
        found = [each for root in roots for each in root.iter("{*}style", "{*}list-style", "{*}outline-style")]
        styles = {attributes(each).get("name", ""): each for each in found if tag(each) == "style"}
        self._styles = cache(lambda name: ancestry(styles, name, _parent))
        lists = {attributes(each).get("name", ""): _levels(each) for each in found if tag(each) == "list-style"}
        outline = next((_levels(each) for each in found if tag(each) == "outline-style"), {})
        if (body := content.find("{*}body/{*}text")) is None:
            raise InputError(f"{self.body.name} is not an OpenDocument text. Save it as .xlsx, .pptx or PDF.")
        self.omit_margins(each for root in roots for each in root.iter("{*}header", "{*}footer"))
        if body.find(".//{*}annotation") is not None:
            self.omitted.add("each comment")
        for skipped in list(children(body, *self.SKIPPED)):  # so that their lists and headings are not counted
            skipped.clear(keep_tail=True)
        for section in body.xpath(".//*[local-name()='section'][@*[local-name()='display']='none']"):
            self.shown("".join(section.itertext()), {"hidden": True})
            section.clear(keep_tail=True)
        self._labels = dict(_list_labels(body, lists))
        counts: dict[int, int] = {}
        for heading in body.iter("{*}h"):
            unlisted = any(attributes(style).get("list-style-name") == "" for style in self._style_chain(heading))
            if not (heading in self._labels or unlisted or attributes(heading).get("is-list-header") == "true"):
                depth = integer(attributes(heading).get("outline-level")) - 1
                self._labels[heading] = next_label(counts, outline, depth)
        self.add(body)

    def look(self, element: Element) -> Look:
        look: Look = {"hidden": True} if attributes(element).get("is-hidden") == "true" else {}
        for style in self._style_chain(element):
            for name, value in attributes(style, "text-properties").items():
                if name in ("text-line-through-style", "display"):
                    look[name] = value == "none" if name == "display" else value != "none"
                elif name == "text-position":
                    look["position"] = {"super": 1, "sub": -1}.get(value.partition(" ")[0], integer(value, 0))
        return look

    def cells(self, row: Element) -> Iterator[SpannedCell]:
        for cell in row.iterfind("{*}table-cell"):
            spans = {name: integer(value) for name, value in attributes(cell).items()}
            columns = spans.get("number-columns-spanned", 1) * spans.get("number-columns-repeated", 1)
            yield SpannedCell(self.text(cell, {}), columns, spans.get("number-rows-spanned", 1))

    def content(self, element: Element, look: Look) -> str:
        if tag(element) == "note":
            return self.note(element.find("{*}note-body"), look)
        if tag(element) == "object" and "href" in attributes(element):
            path = posixpath.normpath(f"{attributes(element)['href']}/content.xml")
            if path in self.archive.NameToInfo and tag(part := self.part(path)) == "math":
                return self.text(part, look)
            self.omitted.add("each chart or other embedded object")
        pieces = [self.shown(_collapsed(element.text), look)]
        for child in element:
            pieces += [self.text(child, look), self.shown(_collapsed(child.tail), look)]
        if "MathML" in element.tag:
            return "".join(piece for piece in pieces if piece != " ").replace("❑", "")  # the mark of an empty operand
        text = "".join(pieces)
        if element in self._labels and (text.strip() or not "".join(element.itertext())):
            return f"{self._labels[element]} {text}"
        return text

    def _style_chain(self, element: Element) -> list[Element]:
        return self._styles(attributes(element).get("style-name")) if tag(element) in ("p", "h", "span") else []


def _list_labels(body: Element, styles: dict[str, dict[int, Level]]) -> Iterator[tuple[Element, str]]:
    """The first paragraph of each item, with its label."""
    earlier: dict[str | None, dict[int, int]] = {}  # the counts of lists, by id and by style
    for outermost in children(body, "list"):
        own = attributes(outermost)
        style = own.get("style-name", "")
        continued = own.get("continue-list", style if own.get("continue-numbering") == "true" else "")
        counts = earlier[own.get("id")] = earlier[style or None] = earlier.get(continued, {})
        for item in outermost.iter("{*}list-item"):
            if (paragraph := next(item.iterchildren("{*}p", "{*}h"), None)) is not None:
                depth = len(list(item.iterancestors("{*}list"))) - 1
                if "start-value" in attributes(item):
                    counts[depth] = integer(attributes(item)["start-value"]) - 1
                levels = styles.get(attributes(item).get("style-override", style), {})
                yield paragraph, next_label(counts, levels, depth)


def _levels(style: Element) -> dict[int, Level]:
    levels = {}
    for element in style[:10]:
        own = attributes(element)
        level, first = integer(own.get("level")), own.get("num-format", "").partition(",")[0]
        shown = [
            f"%{each}" for each in range(1, 10) if first and 0 <= level - each < integer(own.get("display-levels"))
        ]
        template = own.get("num-prefix", "") + ".".join(shown) + own.get("num-suffix", "")
        if first and "num-list-format" in own:
            template = re.sub(r"(%\d)%", r"\1", own["num-list-format"])
        first = first if first == "①" else unicodedata.normalize("NFKC", first)
        levels[level - 1] = Level("•" if "bullet-char" in own else template, first, integer(own.get("start-value")))
    return levels


def _parent(style: Element) -> str:
    return attributes(style).get("parent-style-name", "")


def _collapsed(text: str | None) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text or "")
