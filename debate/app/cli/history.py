"""The output of `list` and `show`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from rich.cells import set_cell_size

from debate.app.cli.console import notice, out, print_json, say
from debate.core.history import HistoryEntry
from debate.core.state import Debate, to_result
from debate.errors import InputError
from debate.text.safe import printable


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
        from debate.report.terminal import print_report

        print_report(debate, out())
