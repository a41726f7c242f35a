"""What Word, PowerPoint and OpenDocument files share: an archive of XML parts, with paragraphs and tables in them.

Tags and attributes are matched without their namespaces, which differ between these formats and their versions.
"""

import io
import posixpath
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar

from lxml import etree

from debate.documents.formats import equations
from debate.documents.formats.body import DocumentBody, SpannedCell
from debate.documents.limits import MAX_UNPACKED_MEGABYTES, too_large
from debate.documents.passages import SourceParagraph
from debate.errors import Coded, InputError
from debate.inputs.files import Notice
from debate.text.scripts import lowered, raised

Element = Any
Look = dict[str, int]
"""How text is drawn. `position` is above 0 if it is raised, and any other key that is true strikes or hides it."""

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "line-break": "\n", "s": " ", "noBreakHyphen": "-"}
_MAX_STYLE_DEPTH = 20


class OfficeReader(ABC):
    SUFFIX: ClassVar[str]
    SKIPPED: ClassVar[tuple[str, ...]]

    def __init__(self, raw: bytes, name: str) -> None:
        self.body = DocumentBody(name)
        self.omitted: set[str] = set()
        self.archive = zipfile.ZipFile(io.BytesIO(raw))
        self._remaining = MAX_UNPACKED_MEGABYTES * 1_000_000
        self._notes: list[str] = []
        self._note_count = 0

    @classmethod
    def read(cls, raw: bytes, name: str, notice: Notice) -> list[SourceParagraph]:
        try:
            reader = cls(raw, name)
            reader.read_parts()
        except InputError:
            raise
        except Exception:  # zipfile, zlib and lxml each have errors of their own
            raise InputError(f"{name} is damaged or has a password. Save it again as a plain {cls.SUFFIX}.") from None
        for omitted in sorted(reader.omitted):
            notice(Coded(f"{name}: {omitted} is left out.", "document-omission", name=name))
        return reader.body.paragraphs

    @abstractmethod
    def read_parts(self) -> None:
        """Add the document's content to `body`."""

    @abstractmethod
    def look(self, element: Element) -> Look:
        """What `element` changes in the look of the text within it."""

    @abstractmethod
    def cells(self, row: Element) -> Iterator[SpannedCell]:
        """The cells of a table's row."""

    def is_heading(self, paragraph: Element) -> bool:
        return tag(paragraph) == "h"

    def part(self, path: str) -> Element:
        member = self.archive.getinfo(path)
        self._remaining -= member.file_size
        if self._remaining < 0:
            raise too_large(self.body.name, f"{MAX_UNPACKED_MEGABYTES} MB unpacked, not counting pictures")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile  # Office writes no other kind, and no other can be unpacked within a bound
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        with self.archive.open(member) as file:
            return etree.fromstring(file.read(member.file_size), parser)

    def links(self, path: str) -> dict[str, str]:
        """The paths of the parts that a part refers to, both by id and by kind."""
        folder, name = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = {}
        for link in self.part(listing) if listing in self.archive.NameToInfo else ():
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            if target in self.archive.NameToInfo:
                links[link.get("Id")] = links[posixpath.basename(link.get("Type"))] = target
        return links

    def add(self, element: Element) -> None:
        """Add the paragraphs and tables in `element`. Each is followed by its footnotes and endnotes."""
        if tag(element) in ("p", "h"):
            self.body.add(self.text(element, {}), heading=self.is_heading(element))
        elif tag(element) in ("tbl", "table"):
            self.body.add_table(list(self.cells(row)) for row in children(element, "tr", "table-row"))
        elif tag(element) not in self.SKIPPED:
            for child in element:
                self.add(child)
        while self._notes:
            self.body.add(self._notes.pop(0), counted=False)

    def text(self, element: Element, look: Look) -> str:
        if (name := tag(element)) in self.SKIPPED:
            return ""
        if name in _CHARACTERS:
            return self.shown(_CHARACTERS[name], look)
        look = look | self.look(element)
        if name in equations.TAGS:
            return equations.write(element, lambda operand: self.text(operand, look))
        inner = self.content(element, look)
        if name in ("oMath", "math"):
            return " ".join(inner.split()) + ("\n" if element.getnext() in element.itersiblings("{*}oMath") else "")
        return f"\n{inner}\n" if name in ("p", "h") else inner

    def content(self, element: Element, look: Look) -> str:
        if tag(element) == "t":
            return self.shown(element.text, look)
        return "".join(self.text(child, look) for child in element)

    def shown(self, text: str | None, look: Look) -> str:
        if not text or any(value for key, value in look.items() if key != "position"):
            if text and text.strip():
                self.omitted.add("text that is struck through or hidden")
            return ""
        position = look.get("position", 0)
        return raised(text) if position > 0 else lowered(text) if position < 0 else text

    def omit_margins(self, margins: Iterable[Element]) -> None:
        """Page headers and footers. One with no more than a page number is not worth a notice."""
        texts = ("".join(margin.xpath(".//text()[local-name(..) != 'instrText']")) for margin in margins)
        if any(character.isalpha() for text in texts for character in text):
            self.omitted.add("each page header and footer")

    def note(self, content: Element, look: Look) -> str:
        """The mark of a footnote or an endnote. A note whose mark is left out is left out too."""
        if mark := self.shown(f"[^{self._note_count + 1}]", look | {"position": 0}):
            self._note_count += 1
            self._notes.append(f"{mark}: {' '.join(self.text(content, {}).split())}")
        return mark


def tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attributes(element: Element, path: str = "") -> dict[str, str]:
    """Of the first element at `path`, such as `pPr/pStyle`. Empty if there is none."""
    found = element.find("{*}" + path.replace("/", "/{*}")) if path else element
    return {} if found is None else {name.rpartition("}")[2]: value for name, value in found.items()}


def children(parent: Element, *tags: str) -> Iterator[Element]:
    """Also those that a group or a content control wraps."""
    for element in parent:
        yield from [element] if tag(element) in tags else children(element, *tags)


def ancestry(styles: dict[str, Element], name: str, parent: Callable[[Element], str]) -> list[Element]:
    """A style and those that it inherits from, the most distant first."""
    chain: list[Element] = []
    while name in styles and len(chain) < _MAX_STYLE_DEPTH:
        chain.insert(0, styles[name])
        name = parent(styles[name])
    return chain
