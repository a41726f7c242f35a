"""A report's content as blocks, independent of any file format. All strings are plain text; renderers escape them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

Style = Literal["strong", "quiet", "code", "good", "warning", "bad"]

T = TypeVar("T")


@dataclass(frozen=True)
class Span:
    text: str
    style: Style | None = None
    link: str | None = None
    """The target of a heading in the same document."""
    url: str | None = None
    """The address of a web source. No other text becomes a link that leaves the document."""


Inlines = Sequence[str | Span]
"""Running text. Always a list or tuple: a bare string would be taken letter by letter."""


@dataclass(frozen=True)
class Heading:
    level: int
    line: Inlines
    target: str | None = None


@dataclass(frozen=True)
class Paragraph:
    line: Inlines
    role: Literal["lead", "label", "note", "aside"] | None = None
    """An aside is the tool's remark on a turn, styled so that a speech cannot imitate it."""


@dataclass(frozen=True)
class ListItem:
    line: Inlines
    details: Sequence[Inlines] = ()


@dataclass(frozen=True)
class ListBlock:
    items: Sequence[ListItem]
    numbered: bool = False


@dataclass(frozen=True)
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[Inlines]]


@dataclass(frozen=True)
class SpeechBlock:
    text: str
    prefilled: str = ""
    """The prefill before `text`, written by the tool."""
    sign_off: str = ""
    """What the tool added after `text`."""
    verbatim: bool = False
    """A person's words, in which nothing is markup."""


@dataclass(frozen=True)
class Image:
    """A picture in a file next to the report. Formats that cannot show it show `alt`."""

    alt: str
    path: str


@dataclass(frozen=True)
class Box:
    """A highlighted group of blocks."""

    tone: Literal["decided", "open", "stopped"]
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Fold:
    """A collapsed group of blocks."""

    label: str
    blocks: Sequence["Block"]


Block = Heading | Paragraph | ListBlock | Table | SpeechBlock | Image | Box | Fold


@dataclass(frozen=True)
class Section:
    target: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    language: str
    opening: Sequence[Block]
    sections: Sequence[Section]


def spans(line: Inlines) -> list[Span]:
    """`line` with neighbouring plain strings joined, so that they are escaped as one text."""
    result: list[Span] = []
    for part in line:
        if isinstance(part, Span):
            result.append(part)
        elif result and not (result[-1].style or result[-1].link or result[-1].url):
            result[-1] = Span(result[-1].text + part)
        else:
            result.append(Span(part))
    return [span for span in result if span.text]


def without_links(blocks: Sequence[Block]) -> list[Block]:
    """For blocks that are shown without the sections that they link to."""

    def plain(line: Inlines) -> Inlines:
        return [replace(span, link=None) for span in spans(line)]

    def convert(block: Block) -> Block:
        match block:
            case Paragraph(line):
                return replace(block, line=plain(line))
            case ListBlock(items):
                return replace(block, items=[ListItem(plain(i.line), list(map(plain, i.details))) for i in items])
        return block

    return list(map(convert, blocks))


def join_inlines(parts: Iterable[str | Span], separator: str) -> Inlines:
    return [each for part in parts for each in (separator, part)][1:]


def bullets(texts: Iterable[str], *, numbered: bool = False) -> list[Block]:
    """A list of the distinct `texts`, or nothing if there are none."""
    items = [ListItem([text]) for text in dict.fromkeys(texts) if text.strip()]
    return [ListBlock(items, numbered)] if items else []


def labelled(label: str, blocks: Sequence[Block]) -> list[Block]:
    return [Paragraph([label], "label"), *blocks] if blocks else []


def folded(
    entries: Sequence[T], block: Callable[[Sequence[T]], Block], more: Callable[[int], str], shown: int = 10
) -> list[Block]:
    """The first `shown` entries, and the rest in a fold, to keep a long debate's report short but complete."""
    if len(entries) <= shown + 2:
        return [block(entries)] if entries else []
    return [block(entries[:shown]), Fold(more(len(entries) - shown), [block(entries[shown:])])]
