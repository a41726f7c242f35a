"""A report's content as blocks of plain text, independent of any file format."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Literal, TypeVar

from debate.core.events import DriftKind, FlawKind, Problem, Turn, TurnStatus
from debate.core.plan import Plan
from debate.text.safe import one_line

# A report's content, free of any format. Every string in it is plain text, which the renderers make safe.

Style = Literal["strong", "quiet", "code", "good", "warning", "bad"]

T = TypeVar("T")


@dataclass(frozen=True)
class Span:
    text: str
    style: Style | None = None
    link: str | None = None
    """The target of a heading in the same document."""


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
    """An aside is the tool's remark on a turn, set so that no speech can pass for one."""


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
    """What stands before `text`, written by the tool."""


@dataclass(frozen=True)
class Image:
    """A picture in a file next to the report. Formats that cannot show it show `alt`."""

    alt: str
    path: str


@dataclass(frozen=True)
class Box:
    """What must not be missed."""

    tone: Literal["decided", "open", "stopped"]
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Fold:
    """What stays closed until the reader asks for it."""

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
    """`line` with neighbouring plain strings joined, so that they are escaped as the one text they are."""
    result: list[Span] = []
    for part in line:
        if isinstance(part, Span):
            result.append(part)
        elif result and not (result[-1].style or result[-1].link):
            result[-1] = Span(result[-1].text + part)
        else:
            result.append(Span(part))
    return [span for span in result if span.text]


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
    """The first `shown` entries, and the rest in a fold, so that a long debate neither buries nor loses anything."""
    if len(entries) <= shown + 2:
        return [block(entries)] if entries else []
    return [block(entries[:shown]), Fold(more(len(entries) - shown), [block(entries[shown:])])]


# The report's wording, which the live screen shares. The phrases themselves are in `wording/`.

LANGUAGES = ("en", "ja")


@dataclass(frozen=True)
class Catalog:
    phrases: Mapping[str, str]
    """By `table.key`."""

    def __call__(self, key: str, /, **values: object) -> str:
        """The phrase `key`, filled in. With `count=1`, its `_one` form is used where the language has one."""
        if values.get("count") == 1 and f"{key}_one" in self.phrases:
            key += "_one"
        return self.phrases[key].format(**values)

    def line(self, key: str, /, **values: str | Span) -> Inlines:
        """The phrase `key`, filled in with parts that keep their style."""
        parts = Formatter().parse(self.phrases[key])
        return [part for literal, name, _, _ in parts for part in (literal, values[name] if name else "")]

    def status(self, status: TurnStatus) -> str:
        return self(f"status.{status}")

    def problem(self, kind: DriftKind | FlawKind) -> str:
        return self(f"problem.{kind}")

    def round(self, number: int) -> str:
        return self("common.round", number=number)

    def camp(self, plan: Plan, camp: str) -> str:
        """What people call a camp, a seat without one (by its agent name), or `undecided`."""
        for seat in plan.seats:
            if seat.camp == camp:
                return seat.option or (seat.stance.label if seat.stance.claim else self(f"camp.{camp}"))
        labels = (seat.label for seat in plan.seats if seat.agent == camp)
        return next(labels, self.phrases.get(f"camp.{camp}", camp))

    def series(self, texts: Iterable[str]) -> str:
        return self("common.comma").join(texts)

    def more(self, count: int) -> str:
        return self("common.more", count=count)


def get_catalog(language: str) -> Catalog:
    """The wording for `language`, or English where there is none."""
    code = language[:2].lower() if language[2:3] in ("", "-", "_") else language
    return _load(code if code in LANGUAGES else "en")


@cache
def _load(language: str) -> Catalog:
    tables = tomllib.loads((files("debate.report") / "wording" / f"{language}.toml").read_text(encoding="utf-8"))
    return Catalog({f"{name}.{key}": phrase for name, table in tables.items() for key, phrase in table.items()})


# How a report mentions turns, models and messages.

_NAME = r"""[^\s/\\'"<>|:]+"""
_FOLDERS = re.compile(
    rf"""(?<![A-Za-z0-9_/\\.~-])
    (?:file://|~|\.\.?|[A-Za-z]:|\\)? (?:/|\\{{1,2}}) (?:{_NAME}(?:[ ]{_NAME}){{0,2}}(?:/|\\{{1,2}}))+ (?={_NAME})""",
    re.VERBOSE,
)
_MARKS = re.compile(r"^(?:[-*+•]|[0-9]{1,3}[.)]|#+) |\*\*")
_STYLES: dict[str, Style] = {"held": "good", "drifted": "bad", "failed": "bad", "unknown": "quiet"}


def turn_anchor(plan: Plan, round: int, agent: str) -> str:
    """The anchor of a turn. It holds the seat's number, since a name may be in any script."""
    return f"r{round}-s{plan.seats.index(plan.seat(agent)) + 1}"


def turn_link(plan: Plan, say: Catalog, round: int, agent: str) -> Span:
    return Span(say("common.turn", round=round, seat=plan.seat(agent).label), link=turn_anchor(plan, round, agent))


def turn_links(links: Sequence[Span], say: Catalog) -> Inlines:
    """The first links, and how many follow: a seat may say one thing in every round."""
    distinct = list(dict.fromkeys(links))
    rest = [say("common.others", count=len(distinct) - 3)] if len(distinct) > 3 else []
    return join_inlines([*distinct[:3], *rest], " · ")


def status_span(turn: Turn, say: Catalog, link: str | None = None) -> Span:
    text = say.status(turn.status)
    if turn.kept:
        # A later draft that still drifted was not repaired.
        text = say("status.redrafted" if turn.status == "drifted" else "status.repaired", status=text)
    return Span(text, _STYLES[turn.status], link)


def problem_text(problem: Problem, say: Catalog) -> str:
    name = say.problem(problem.kind)
    return say("common.evidence", name=name, text=excerpt(problem.evidence, 200)) if problem.evidence else name


def model_name(name: str) -> str:
    """A model's name without the folders of a local file: reports are forwarded, and paths name people."""
    service, _, rest = name.partition(":")
    is_path = re.match(r"[/\\~.]|[A-Za-z]:[/\\]", rest) or (service == "local" and rest.endswith(".gguf"))
    return f"{service}:{file_name(rest)}" if is_path else name


def file_name(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]


def message_text(text: str) -> str:
    """An error or notice, with each path cut down to its last name."""
    return shortened(_FOLDERS.sub("", one_line(text)[:2000]), 600)


def excerpt(text: str, limit: int = 1000) -> str:
    """Words of a speech to quote in running text, without the list mark and bold that they had there."""
    return shortened(_MARKS.sub("", one_line(text)), limit)


def shortened(text: str, limit: int) -> str:
    text = one_line(text)
    if len(text) <= limit:
        return text
    return re.sub(r" [!-~]{0,20}$", "", text[:limit]) + "…"
