"""The output of `list`, `show` and `delete`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict

from rich.cells import set_cell_size

from debate.app.cli.console import at_terminal, notice, out, print_json, say
from debate.core.result import to_result
from debate.core.state import Debate
from debate.core.storage.history import HistoryEntry
from debate.errors import InputError
from debate.text.safe import printable


def show_entries(entries: Sequence[HistoryEntry], *, as_json: bool) -> None:
    if as_json:
        print_json(
            [
                {"id": e.id, "kind": e.kind, "status": e.status, "topic": e.topic, "created": e.created.isoformat()}
                | {"name": e.name}
                for e in entries
            ]
        )
        return
    if not entries:
        notice('The history is empty. Start with: debate run "Homework should be abolished"', "")
    # Plain lines, since laying out a table of thousands of rows takes seconds.
    width = out().width if out().is_terminal else None
    for entry in entries:
        name = f" {entry.name}" if entry.name else ""
        topic = entry.topic if entry.kind == "debate" else f"[evaluation{name}] {entry.topic}"
        line = printable(f"{entry.id}  {entry.created.astimezone():%Y-%m-%d %H:%M}  {entry.status:<11}  {topic}")
        sys.stdout.write((set_cell_size(line, width).rstrip() if width else line) + "\n")


def show_debate(debate: Debate, *, as_json: bool) -> None:
    if as_json:
        print_json(to_result(debate).model_dump(mode="json"))
    else:
        from debate.report.terminal import print_report

        print_report(debate, out())


def delete_entry(id: str, *, yes: bool, as_json: bool) -> int:
    """Returns the exit code."""
    from debate.engine.deletion import delete

    deleted = delete(id, lambda entry: yes or _confirm(entry))
    if deleted is None:
        notice("Nothing was deleted.")
        return 1
    warn_of_traces(deleted.obstacle)
    if as_json:
        print_json(asdict(deleted) | {"erased": deleted.obstacle is None})
        return 0
    if deleted.obstacle:
        say(f"Removed the {deleted.kind} {deleted.id} from the history. Its erasure is not yet finished.")
    else:
        say(f"Deleted the {deleted.kind} {deleted.id}, with its documents and cached replies.")
    if deleted.cache_cleared:
        say("Its entries in the response cache could not be told from others, so the whole cache was cleared.")
    say("\n  ".join(("Report files and exports are left." + " Its reports:" * bool(deleted.reports), *deleted.reports)))
    return 0


def warn_of_traces(obstacle: str | None) -> None:
    if obstacle:
        notice(
            f"The erasure is not yet finished, and text may remain on the disk, because {obstacle}. "
            "Once that is resolved, any command that opens the history finishes it, such as: debate list"
        )


def _confirm(entry: HistoryEntry) -> bool:
    notice(f"Delete the {entry.kind} {entry.id}, “{entry.topic[:80]}”? This cannot be undone. [y/N]", "bold")
    reply = sys.stdin.buffer.readline(100) if sys.stdin else b""
    if not (reply or at_terminal()):
        raise InputError("Nobody is there to confirm, so nothing was deleted. Add --yes.")
    return reply.strip().lower() in (b"y", b"yes")
