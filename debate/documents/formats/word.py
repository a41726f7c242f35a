"""Read a Word document as its reader sees it: with tracked changes accepted, and without hidden or struck text."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from debate.documents.formats.body import SpannedCell, integer
from debate.documents.formats.numbering import Level, next_label
from debate.documents.formats.office import Element, Look, OfficeReader, ancestry, attributes, children, tag

_OFF = ("0", "false", "off")
_NUMBER_STYLES = {
    **{"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"},
    **{"russianLower": "а", "russianUpper": "А", "ideographTraditional": "甲", "ganada": "가", "ordinal": "1st"},
    **dict.fromkeys(("aiueo", "aiueoFullWidth"), "ア"),
    **dict.fromkeys(("iroha", "irohaFullWidth"), "イ"),
    **dict.fromkeys(("decimalEnclosedCircle", "decimalEnclosedCircleChinese"), "①"),
    **dict.fromkeys(("japaneseCounting", "chineseCounting", "chineseCountingThousand", "taiwaneseCounting"), "一"),
}


class WordReader(OfficeReader):
    SUFFIX = ".docx"
    # Tracked deletions, furigana, formatting, and the second copy that Word keeps of each text box.
    SKIPPED = ("del", "moveFrom", "rt", "pPr", "rPr", "Fallback")

    def read_parts(self) -> None:
        path = self.links("").get("officeDocument", "word/document.xml")
        links = self.links(path)

        def by_id(kind: str, name: str, key: str) -> dict[str, Element]:
            elements = self.part(links[kind]).iterfind(f"{{*}}{name}") if kind in links else ()
            return {attributes(element).get(key, ""): element for element in elements}

        styles = by_id("styles", "style", "styleId")
        self._styles = cache(lambda id: ancestry(styles, id, lambda style: _value(style, "basedOn")))
        self._lists = by_id("numbering", "num", "numId")
        self._definitions = by_id("numbering", "abstractNum", "abstractNumId")
        self._note_bodies = {f"{kind}Reference": by_id(f"{kind}s", kind, "id") for kind in ("footnote", "endnote")}
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._started: set[tuple[str, int]] = set()
        self._list = cache(self._read_list)
        self._style_look = cache(lambda id: _look(*self._styles(id)))
        self.add(body := self.part(path).find("{*}body"))
        margins = {attributes(each).get("id", "") for each in body.iter("{*}headerReference", "{*}footerReference")}
        self.omit_margins(self.part(links[id]) for id in margins if id in links)
        for name, what in (("commentReference", "each comment"), ("chart", "each chart")):
            if body.find(f".//{{*}}{name}") is not None:
                self.omitted.add(what)

    def is_heading(self, paragraph: Element) -> bool:
        return _value(paragraph, "pPr/pStyle").startswith(("Heading", "Title"))

    def look(self, element: Element) -> Look:
        if tag(element) == "p":
            return self._style_look(_value(element, "pPr/pStyle"))
        return self._style_look(_value(element, "rPr/rStyle")) | _look(element) if tag(element) == "r" else {}

    def cells(self, row: Element) -> Iterator[SpannedCell]:
        if "del" not in _settings(row, "{*}trPr"):
            yield SpannedCell("", integer(_value(row, "trPr/gridBefore"), 0))
            for cell in children(row, "tc"):
                continues = _settings(cell, "{*}tcPr").get("vMerge", "restart") != "restart"
                yield SpannedCell(None if continues else self.text(cell, {}), integer(_value(cell, "tcPr/gridSpan")))

    def content(self, element: Element, look: Look) -> str:
        if (name := tag(element)) in self._note_bodies:
            note = self._note_bodies[name].pop(attributes(element).get("id", ""), None)
            return "" if note is None else self.note(note, look)
        text = super().content(element, look)
        if name != "p":
            return text
        if text.strip():
            return f"{self._label(element)} {text}"
        mark = _settings(element, "{*}pPr/{*}rPr")
        if "del" in mark or "moveFrom" in mark or mark.get("vanish", "0") not in _OFF or look.get("vanish"):
            return ""
        label = self._label(element)  # a struck clause keeps its number, so it is counted but not shown
        return label if element.find(".//{*}t") is None else ""

    def _label(self, paragraph: Element) -> str:
        id, depth = "", 0
        styles = self._styles(_value(paragraph, "pPr/pStyle"))
        for each in (*styles, paragraph):
            id, depth = _value(each, "pPr/numPr/numId") or id, integer(_value(each, "pPr/numPr/ilvl"), depth)
        if id not in self._lists:
            return ""
        definition, levels, elements, restarted = self._list(id)
        if styles and not attributes(paragraph, "pPr/numPr/ilvl"):  # a level may name the style that it numbers
            linked = {_value(element, "pStyle"): at for at, element in elements.items()}
            depth = linked.get(attributes(styles[-1])["styleId"], depth)
        # Lists with one definition count on from each other, unless one is set to start again.
        if depth in restarted and (id, depth) not in self._started:
            self._started.add((id, depth))
            self._counts[definition].pop(depth, None)
        if depth in elements and _settings(elements[depth], ".").get("isLgl", "0") not in _OFF:
            # Legal numbering: Article II has Section 2.01.
            levels = {at: level if level.style == "01" else level._replace(style="1") for at, level in levels.items()}
        return next_label(self._counts[definition], levels, depth)

    def _read_list(self, id: str) -> tuple[str, dict[int, Level], dict[int, Element], dict[int, int]]:
        """The id of its definition, and by depth its levels, their elements and the starts that it overrides."""
        definition = _value(self._lists[id], "abstractNumId")
        for style in self._styles(_value(self._definitions.get(definition, self._lists[id]), "numStyleLink")):
            definition = _value(self._lists.get(_value(style, "pPr/numPr/numId"), style), "abstractNumId")
        found = [*children(self._definitions.get(definition, ()), "lvl"), *children(self._lists[id], "lvl")]
        elements = {_depth(element): element for element in found}
        starts = {_depth(each.getparent()): integer(_value(each)) for each in self._lists[id].iter("{*}startOverride")}
        levels = {}
        for depth, element in elements.items():
            # A custom format has a standard one as its fallback, which comes last.
            style = ["decimal", *map(_value, element.iter("{*}numFmt"))][-1]
            template = _value(element, "lvlText")
            levels[depth] = Level(
                {"bullet": "•", "none": template.replace(f"%{depth + 1}", "")}.get(style, template),
                _NUMBER_STYLES.get(style, "1"),
                starts.get(depth, integer(_value(element, "start"), 0)),
                integer(_value(element, "lvlRestart"), depth),
            )
        return definition, levels, elements, starts


def _value(element: Element, path: str = "") -> str:
    return attributes(element, path).get("val", "")


def _depth(level: Element) -> int:
    return min(integer(attributes(level).get("ilvl"), 0), 9)


def _settings(element: Element, path: str) -> dict[str, str]:
    return {tag(each): _value(each) for each in element.iterfind(f"{path}/*")}


def _look(*elements: Element) -> Look:
    settings = {name: value for element in elements for name, value in _settings(element, "{*}rPr").items()}
    look: Look = {name: settings[name] not in _OFF for name in ("strike", "dstrike", "vanish") if name in settings}
    if "vertAlign" in settings:
        look["position"] = {"superscript": 1, "subscript": -1}.get(settings["vertAlign"], 0)
    return look
