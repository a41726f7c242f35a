"""The events that record what the models were shown of the documents, and what they looked up."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Literal
from urllib.parse import urlsplit

from debate.records import Passage, Record, Source

GAP = "\n[…]\n"
"""Between the passages of one web page."""

_ARITHMETIC = re.compile(r"SELECT ([\d .+*/()-]+)\n.*\n.*\n\|(-?[\d.]+)\|")


class Extent(Record):
    """A part of one document, from `start` to `end` on a scale of 0 to 1."""

    source: str
    start: float
    end: float


class DocumentsShown(Record):
    """`model` answered a prompt that opened with these parts of the documents."""

    type: Literal["shown"] = "shown"
    model: str
    sources: int
    """How many documents the debate had then."""
    extents: tuple[Extent, ...]
    limit_tokens: int | None = None
    """The room for documents, if the model has refused a longer prompt."""


class Inquiry(Record):
    """An occasion for research: a seat's turn, a verdict, or a follow-up question."""

    agent: str | None
    """None for the moderator."""
    round: int
    """The round that it comes before. A verdict comes before the round after the last."""
    question: str = ""
    web: bool = False

    @property
    def by(self) -> str:
        return self.agent or "moderator"


class Lookup(Record):
    action: Literal["search", "read", "query", "web"]
    text: str


class ResearchAsked(Record):
    """One step of research. It is stored before it is run, so that the model is not asked again on resume."""

    type: Literal["asked"] = "asked"
    inquiry: Inquiry
    lookups: tuple[Lookup, ...]
    goes_on: bool = False
    """The model wants another step once it has seen the results."""


class Evidence(Record):
    """What one look-up found in one place."""

    id: str
    inquiry: Inquiry
    kind: Literal["passage", "query", "web"]
    request: str
    text: str
    place: str = ""
    """A web page's address. Empty for a calculation, and if it failed."""
    failed: bool = False
    """`text` then says why: the query was wrong, or nothing was found."""
    extent: Extent | None = None
    title: str = ""
    accessed: date | None = None
    """These two are a web page's."""

    @property
    def is_page(self) -> bool:
        return self.kind == "web" and not self.failed

    @property
    def site(self) -> str:
        """A web page's host, which stands for its long address in prompts and citations."""
        return (urlsplit(self.place).hostname or "").removeprefix("www.")

    @property
    def citation(self) -> str:
        return f"{self.id}, {self.site}" if self.is_page else self.place

    @property
    def equation(self) -> str:
        """`2 + 3 = 5` for a query that is plain arithmetic, and otherwise empty."""
        found = _ARITHMETIC.fullmatch(f"{self.request}\n{self.text}") if self.kind == "query" else None
        return f"{found[1]} = {found[2]}" if found and not self.failed else ""

    def as_source(self) -> Source:
        """A web page's text, as a document that claims are checked against."""
        passages = tuple(Passage(place="", text=text) for text in self.text.split(GAP))
        return Source(name=self.citation, passages=passages, screened=True)


class EvidenceFound(Record):
    """The results of the newest step of `inquiry`."""

    type: Literal["evidence"] = "evidence"
    inquiry: Inquiry
    evidence: tuple[Evidence, ...]
    cache_keys: tuple[str, ...] = ()
    """Where its web pages are cached, so that they can be erased with the debate."""


class SourceRead(Record):
    """Both values are None if no model has had the document, or if a release before format 3 held the debate."""

    name: str
    read: Literal["whole", "searched"] | None
    """`whole` if every model that got the documents got all of this one."""
    share: float | None
    """The part that some model was shown, from 0 to 1. Rows that only a query read do not count."""


def sources_read(
    sources: Sequence[Source], shown: Sequence[DocumentsShown], evidence: Sequence[Evidence]
) -> list[SourceRead]:
    latest = {each.model: each for each in shown}.values()
    extents = [extent for each in shown for extent in each.extents] + [each.extent for each in evidence if each.extent]
    result = []
    for number, source in enumerate(sources):
        name, readers = source.name, [each for each in latest if each.sources > number]
        if not readers:
            result.append(SourceRead(name=name, read=None, share=None))
        elif all(Extent(source=name, start=0, end=1) in each.extents for each in readers):
            result.append(SourceRead(name=name, read="whole", share=1))
        else:
            share = covered(extent for extent in extents if extent.source == name)
            result.append(SourceRead(name=name, read="searched", share=round(share, 4)))
    return result


def covered(extents: Iterable[Extent]) -> float:
    """The share of one document that these parts of it cover together."""
    total = reached = 0.0
    for extent in sorted(extents, key=lambda extent: extent.start):
        total += max(0, extent.end - max(extent.start, reached))
        reached = max(reached, extent.end)
    return total
