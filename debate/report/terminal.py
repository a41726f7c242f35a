"""Print a report in the terminal. Text reaches rich only as `Text` or escaped Markdown, so it cannot inject markup."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.panel import Panel
from rich.rule import Rule
from rich.table import Table as Grid
from rich.text import Text

from debate.core.state import Debate
from debate.report.document import (
    Block,
    Box,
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
from debate.report.render import compose, speech_markdown
from debate.text.safe import printable

_MAX_WIDTH = 100
_STYLES = {
    "strong": "bold",
    "lead": "bold",
    "label": "bold",
    "quiet": "dim",
    "note": "dim",
    "aside": "dim",
    "code": "cyan",
    "good": "green",
    "warning": "yellow",
    "bad": "red",
    "decided": "blue",
    "open": "yellow",
    "stopped": "red",
}


def print_report(debate: Debate, console: Console) -> None:
    document = compose(debate)
    parts: list[RenderableType] = [_text([document.title], "bold"), *_blocks(document.opening)]
    for section in document.sections:
        heading = Rule(Text(section.title, "bold"), align="left", style="dim")
        parts += [Text(), heading, Text(), *_blocks(section.blocks)]
    console.print(Group(*parts), width=min(console.width, _MAX_WIDTH))


def _blocks(blocks: Sequence[Block]) -> Iterator[RenderableType]:
    for index, block in enumerate(blocks):
        if index and not _is_attached(blocks[index - 1], block):
            yield Text()
        yield _block(block)


def _is_attached(first: Block, second: Block) -> bool:
    """Whether `second` follows `first` without a blank line."""
    if isinstance(first, Paragraph):
        return first.role == "label" or (isinstance(second, Paragraph) and first.role == second.role == "note")
    if isinstance(second, Paragraph) and second.role == "aside":
        return True
    return (isinstance(first, Heading) and not isinstance(second, Heading)) or isinstance(second, Fold)


def _block(block: Block) -> RenderableType:
    match block:
        case Heading(level, line):
            return _text(line, "bold underline" if level == 3 else "bold")
        case Paragraph(line, role):
            return _text(line, _STYLES.get(role or "", ""))
        case ListBlock(items, numbered):
            grid = Grid.grid(padding=(0, 1))
            grid.add_column(justify="right", no_wrap=True)
            grid.add_column(overflow="fold")
            for number, item in enumerate(items, 1):
                lines = [_text(item.line), *(_text(line, "dim") for line in item.details)]
                grid.add_row(Text(f"{number}." if numbered else "-"), Text("\n").join(lines))
            return grid
        case Table(head, rows):
            table = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for name in head:
                table.add_column(_text([name]), overflow="fold")
            for row in rows:
                table.add_row(*map(_text, row))
            return table
        case SpeechBlock():
            return Padding(Markdown(speech_markdown(block), hyperlinks=False), (0, 0, 0, 2))
        case Image(alt):
            return _text([alt], "dim")
        case Box(tone, blocks):
            return Panel(Group(*_blocks(blocks)), border_style=_STYLES[tone])
        case Fold(_, blocks):
            return Group(*_blocks(blocks))


def _text(line: Inlines, style: str = "") -> Text:
    shown = [(f"{span.text} {span.url}" if span.url else span.text, span.style) for span in spans(line)]
    parts = [(printable(text).replace("\n", " "), _STYLES.get(style or "", "")) for text, style in shown]
    return Text.assemble(*parts, style=style, overflow="fold")
