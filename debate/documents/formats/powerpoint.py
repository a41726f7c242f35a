"""Read the slides of a PowerPoint file, with their tables, the data of their charts and the speaker's notes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from debate.documents.formats.body import SpannedCell, integer
from debate.documents.formats.number_formats import show_number
from debate.documents.formats.office import Element, Look, OfficeReader, attributes, children, tag


class PowerPointReader(OfficeReader):
    SUFFIX = ".pptx"
    SKIPPED = ("pPr", "rPr", "Fallback")

    def read_parts(self) -> None:
        path = self.links("")["officeDocument"]
        slides, hidden = self.links(path), []
        for number, entry in enumerate(self.part(path).iterfind("{*}sldIdLst/{*}sldId"), start=1):
            target = slides[entry.xpath("string(@*[local-name()='id' and namespace-uri()])")]
            slide, self._links, self.body.slide = self.part(target), self.links(target), number
            if slide.get("show") in ("0", "false"):
                hidden.append(str(number))
                continue
            for shape in sorted(slide.find("{*}cSld/{*}spTree"), key=lambda shape: not _is_title(shape)):
                self.add(shape)
            if "notesSlide" in self._links:
                shapes = children(self.part(self._links["notesSlide"]), "sp")
                notes = "".join(self.text(shape, {}) for shape in shapes if _placeholder(shape) in ("body", ""))
                self.body.add(notes.strip() and f"Speaker's notes: {notes.strip()}")
        if hidden:
            self.omitted.add(f"each hidden slide ({', '.join(hidden)})")

    def add(self, element: Element) -> None:
        if attributes(element, "*/cNvPr").get("hidden") in ("1", "true"):
            self.shown("".join(element.itertext()), {"hidden": True})
        elif tag(element) == "chart":
            self._add_chart(self.part(self._links[attributes(element)["id"]]))
        elif tag(element) == "relIds":  # SmartArt
            self.add(self.part(self._links[attributes(element)["dm"]]))
        elif _placeholder(element) != "sldNum":
            super().add(element)

    def is_heading(self, paragraph: Element) -> bool:
        return any(map(_is_title, paragraph.iterancestors("{*}sp")))

    def look(self, element: Element) -> Look:
        if not (run := attributes(element, "rPr")):
            return {}
        return {"strike": run.get("strike", "noStrike") != "noStrike", "position": integer(run.get("baseline"), 0)}

    def cells(self, row: Element) -> Iterator[SpannedCell]:
        for cell in children(row, "tc"):
            if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}:
                yield SpannedCell(self.text(cell, {}), integer(cell.get("gridSpan")), integer(cell.get("rowSpan")))

    def content(self, element: Element, look: Look) -> str:
        if tag(element) == "t" and len(element):  # in SmartArt, it holds paragraphs
            return "".join(self.text(child, look) for child in element)
        return super().content(element, look)

    def _add_chart(self, chart: Element) -> None:
        """A row for each category or x value, and a column for each series."""
        header, rows = [SpannedCell("Category")], defaultdict[tuple[int, str], dict[int, str]](dict)
        is_1904 = attributes(chart, "date1904").get("val") in ("1", "true")
        epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
        for series in chart.iter("{*}ser"):
            name = " ".join(each.text or "" for each in series.iterfind("{*}tx//{*}v")) or f"Series {len(header)}"
            labels = _points(series, "cat", epoch) | _points(series, "xVal", epoch)
            for kind, suffix in (("val", ""), ("yVal", ""), ("bubbleSize", " (size)")):
                if values := _points(series, kind, epoch):
                    for index, value in values.items():
                        rows[index, labels.get(index, str(index + 1))][len(header)] = value
                    header.append(SpannedCell(name + suffix))
        titles = (" ".join(self.text(title, {}).split()) for title in chart.iter("{*}title"))
        self.body.add_table(_chart_rows(header, rows), ". ".join(["Chart", *filter(None, titles)]))


def _chart_rows(header: list[SpannedCell], rows: dict[tuple[int, str], dict[int, str]]) -> Iterator[list[SpannedCell]]:
    yield header
    for (_, label), values in sorted(rows.items()):
        yield [SpannedCell(label), *(SpannedCell(values.get(column, "")) for column in range(1, len(header)))]


def _points(series: Element, kind: str, epoch: datetime) -> dict[int, str]:
    """The values that were saved with the chart, as shown. An outer level of categories names only its first point."""
    points: dict[int, str] = {}
    number_format = series.findtext(f"{{*}}{kind}//{{*}}formatCode")
    for level in series.findall(f"{{*}}{kind}//{{*}}lvl") or series.findall(f"{{*}}{kind}"):
        found = {integer(point.get("idx")): point.findtext("{*}v", "") for point in level.iter("{*}pt")}
        outer = ""
        for index in sorted(points):
            outer = found.get(index, outer)
            points[index] = f"{outer} {points[index]}"
        points = points or found
    return {index: _formatted(value, number_format, epoch) for index, value in points.items()}


def _formatted(value: str, number_format: str | None, epoch: datetime) -> str:
    """Labels have no format, and an error such as #N/A is no number."""
    if number_format is None or not re.fullmatch(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d\d?)?", value):
        return value
    return show_number(float(value), number_format, epoch)[0]


def _placeholder(shape: Element) -> str:
    return attributes(shape, "nvSpPr/nvPr/ph").get("type", "")


def _is_title(shape: Element) -> bool:
    return _placeholder(shape) in ("title", "ctrTitle")
