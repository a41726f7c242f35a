"""The entry point: the list of commands, and the mapping from errors to messages and exit codes."""

import gc
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from debate.app.cli import commands, eval_commands, process, tool_commands
from debate.errors import DebateError, InputError, first_of

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    help='Make language models argue a question properly.\n\nStart with: debate run "Homework should be abolished"',
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"debate {version('debate-orchestrator')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


app.command()(commands.run)
app.command()(commands.resume)
app.command()(commands.ask)
app.command()(commands.extend)
app.command()(commands.rejudge)
app.command("list")(commands.list_)
app.command()(commands.show)
app.command()(commands.export)
app.command()(commands.delete)
app.command()(eval_commands.check)
app.command("eval")(eval_commands.eval_)
app.command()(eval_commands.rescore)
app.command()(eval_commands.label)
app.command()(eval_commands.compare)
app.command()(tool_commands.coach)
app.command()(tool_commands.serve)
app.command()(tool_commands.mcp)
app.command()(tool_commands.init)
app.command()(tool_commands.doctor)
app.command()(tool_commands.cache)


def main() -> None:
    process.guard_output()
    process.interrupt_on_termination()
    # Nearly all objects made by imports live until exit, so garbage collection on them is wasted time.
    gc.set_threshold(50_000)
    code = invoke(sys.argv[1:])
    gc.freeze()
    if code and threading.active_count() > 1:
        # A download or the embedded model may still be busy in a thread that nothing can interrupt.
        from debate.models.local.download import discard_unfinished

        discard_unfinished()
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
        os._exit(code)
    sys.exit(code)


def invoke(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    try:
        app(list(arguments), prog_name="debate")
    except SystemExit as exit:
        return exit.code if isinstance(exit.code, int) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as raised:
        if os.environ.get("DEBATE_DEBUG"):
            raise
        from debate.app.cli.console import notice

        error = first_of(raised)
        if isinstance(error, DebateError):
            notice(f"Error: {error}", "red")
        else:
            notice(f"Error: unexpected {type(error).__name__}: {error}. DEBATE_DEBUG=1 shows where.", "red")
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    return 0
