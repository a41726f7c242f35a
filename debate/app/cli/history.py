"""The output of `list` and `show`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich import box
from rich.cells import set_cell_size
from rich.console import Console, Group, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.panel import Panel
from rich.rule import Rule
from rich.table import Table as Grid
from rich.text import Text

from debate.app.cli.console import notice, out, print_json, say
from debate.core.history import HistoryEntry
from debate.core.state import Debate
from debate.errors import InputError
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

# Print what the history holds.


def show_entries(entries: Sequence[HistoryEntry], *, as_json: bool) -> None:
    if as_json:
        print_json(
            [
                {"id": e.id, "kind": e.kind, "status": e.status, "topic": e.topic, "created": e.created.isoformat()}
                for e in entries
            ]
        )
        return
    if not entries:
        notice('The history is empty. Start with: debate run "Homework should be abolished"', "")
    # Plain lines, since laying out a table of thousands of rows takes seconds.
    width = out().width if out().is_terminal else None
    for entry in entries:
        topic = entry.topic if entry.kind == "debate" else f"[evaluation] {entry.topic}"
        line = printable(f"{entry.id}  {entry.created.astimezone():%Y-%m-%d %H:%M}  {entry.status:<11}  {topic}")
        sys.stdout.write((set_cell_size(line, width).rstrip() if width else line) + "\n")


def show_debate(debate: Debate, *, html: Path | None, as_json: bool) -> None:
    from debate import report
    from debate.core.state import to_result

    if html:
        try:
            html.parent.mkdir(parents=True, exist_ok=True)
            html.write_text(report.html(debate), encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {html}: {error.strerror}. Give --html a file that you may write.") from None
    if as_json:
        print_json(to_result(debate).model_dump(mode="json"))
    elif html:
        say(str(html))
    else:
        show_document(debate, out())


# A report in the terminal. Text reaches rich only as `Text` or as escaped Markdown, so no markup comes alive.

_WIDEST = 100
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


def show_document(debate: Debate, console: Console) -> None:
    """Print the report of `debate`."""
    document = compose(debate)
    parts: list[RenderableType] = [_text([document.title], "bold"), *_blocks(document.opening)]
    for section in document.sections:
        parts += [
            Text(),
            Rule(Text(section.title, "bold"), align="left", style="dim"),
            Text(),
            *_blocks(section.blocks),
        ]
    console.print(Group(*parts), width=min(console.width, _WIDEST))


def _blocks(blocks: Sequence[Block]) -> Iterator[RenderableType]:
    for index, block in enumerate(blocks):
        if index and not _belong_together(blocks[index - 1], block):
            yield Text()
        yield _block(block)


def _belong_together(first: Block, second: Block) -> bool:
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
    parts = [(printable(span.text).replace("\n", " "), _STYLES.get(span.style or "", "")) for span in spans(line)]
    return Text.assemble(*parts, style=style, overflow="fold")
