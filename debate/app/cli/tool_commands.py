"""The arguments of the coach, the servers and the set-up commands. A command imports its code when it runs."""

from contextlib import closing
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from debate.app.cli import options as o
from debate.errors import InputError


def coach(
    text: Annotated[
        str | None, Argument(metavar="[TEXT]", help="Part of the conversation, or - for stdin. Omit it to paste.")
    ] = None,
    file: Annotated[Path | None, Option("--file", metavar="FILE", help="Read the messages from a text file.")] = None,
    name: Annotated[
        str | None, Option("-c", "--conversation", metavar="NAME", help="Start or continue the one with this name.")
    ] = None,
    request: Annotated[str, Option("--ask", metavar="TEXT", help="A request of your own.", show_default=False)] = "",
    me: Annotated[str | None, Option("--me", metavar="NAME", help="Which of the pasted names is yours.")] = None,
    notes: Annotated[
        list[str] | None, Option("--note", metavar="NAME=TEXT", help="Set the note user, partner or summary.")
    ] = None,
    model: Annotated[str | None, Option("--model", metavar="MODEL", help="Gives the advice.")] = None,
    moderator: Annotated[str | None, Option("--moderator", metavar="MODEL", help="Keeps the notes.")] = None,
    fallback: o.Fallback = None,
    list_: Annotated[bool, Option("--list", help="List the conversations.")] = False,
    show: Annotated[bool, Option("--show", help="Show the conversation's messages and notes.")] = False,
    delete: Annotated[bool, Option("--delete", help="Erase the conversation.")] = False,
    language: Annotated[str | None, Option("--lang", metavar="CODE", help="The language of the advice.")] = None,
    encoding: o.Encoding = None,
    budget: o.Budget = None,
    config: o.Config = None,
    as_json: o.Json = False,
) -> None:
    """Score your side of a conversation, and suggest replies.

    \b
    debate coach "Me: Could you do 900? / Them: 950 is my limit."
    debate coach -c landlord --file chat.txt --me Alex --ask "How do I say no politely?"
    debate coach -c landlord --note "user=I can pay 920 at most."
    """
    import anyio

    from debate.app.cli import coach
    from debate.coach.conversation import CoachOptions

    if list_ + show + delete + bool(text or file or request or notes) > 1:
        raise InputError(
            "--list, --show and --delete must each be used alone, with no text. Name the conversation with -c."
        )
    if list_:
        coach.show_list(as_json=as_json)
    elif show or delete:
        (coach.show_conversation if show else coach.delete_conversation)(name, as_json=as_json)
    else:
        given = coach.CoachInput(
            text=text, file=file, encoding=encoding, request=request, notes=notes or (), as_json=as_json
        )
        options = CoachOptions(
            name=name, me=me, model=model, moderator=moderator, fallback=fallback or (), language=language
        )
        anyio.run(coach.coach, given, options, o.run_options(config, no_cache=True, budget=budget))


def serve(
    host: Annotated[
        str, Option("--host", metavar="ADDRESS", help="Where to listen. Beyond this machine, a token is required.")
    ] = "127.0.0.1",
    port: Annotated[int, Option("--port", metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8420,
    no_cache: o.NoCache = False,
    config: o.Config = None,
    out: o.Out = None,
) -> None:
    """Serve the web page and its API.

    \b
    debate serve
    debate serve --port 9000 --config team.yaml
    """
    if missing := [name for name in ("fastapi", "uvicorn", "websockets") if not find_spec(name)]:
        raise InputError(f'`debate serve` needs {", ".join(missing)}. Run in the checkout: pip install ".[web]"')

    import anyio

    from debate.app.cli.console import notice
    from debate.app.web import server

    run_options = o.run_options(config, out=out, no_cache=no_cache)
    anyio.run(server.serve, host, port, run_options, lambda address: print(address, flush=True), notice)


def mcp(
    budget: Annotated[
        float, Option("--budget", metavar="USD", show_default=False, help="The most that one debate may cost (1).")
    ] = 1.0,
    wait: Annotated[
        float | None,
        Option("--wait", metavar="SECONDS", min=0, help="Return `running` after this long, and go on in the server."),
    ] = None,
    config: Annotated[
        Path | None, Option("--config", metavar="FILE", help="Settings that override those in your debate home.")
    ] = None,
    out: Annotated[
        Path | None, Option("-o", "--out", metavar="DIR", help="The folder for reports (reports in your debate home).")
    ] = None,
    no_cache: o.NoCache = False,
) -> None:
    """Offer debates to an assistant, as an MCP server on stdio.

    \b
    Have the assistant's MCP client start:
    debate mcp --budget 0.50 --wait 45
    """
    if not find_spec("mcp"):
        raise InputError('`debate mcp` needs the mcp extra. Run in the checkout: pip install ".[mcp]"')
    from debate.app.mcp.server import serve

    serve(config=config, out=out, use_cache=not no_cache, budget_usd=budget, wait_seconds=wait)


def init(
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="A project's folder, such as `.` (your debate home).")
    ] = None,
) -> None:
    """Write editable copies of config.yaml and the stances. Files that exist are kept."""
    from debate.app.cli.console import notice, say
    from debate.app.doctor import copy_defaults
    from debate.core.config.files import home

    for path, written in copy_defaults(folder or home()).items():
        say(f"{'wrote' if written else 'kept '} {path}")
    notice("Delete the files and keys that you leave unchanged, and they will follow later versions.", "dim")


def doctor(
    models: Annotated[list[str] | None, Option("-m", "--model", metavar="MODEL", help="Check this one too.")] = None,
    config: o.Config = None,
    as_json: o.Json = False,
) -> None:
    """Check settings, keys and models, at no charge."""
    import anyio

    from debate.app.cli.console import print_json, say
    from debate.app.cli.live import Screen
    from debate.app.doctor import diagnose

    diagnoses = anyio.run(diagnose, models or (), o.run_options(config, no_cache=True), Screen(quiet=True))
    if as_json:
        print_json([asdict(diagnosis) for diagnosis in diagnoses])
    else:
        for diagnosis in diagnoses:
            style = {"ok": "", "absent": "dim", "problem": "red"}[diagnosis.state]
            say(f"{diagnosis.state:<8} {diagnosis.subject}: {diagnosis.detail}", style)
    raise Exit(int(any(diagnosis.state == "problem" for diagnosis in diagnoses)))


def cache(
    action: Annotated[str | None, Argument(metavar="[clear]", help="Empty the cache. The history stays.")] = None,
    config: o.Config = None,
    as_json: o.Json = False,
) -> None:
    """Show the response cache's size, or clear it."""
    from debate.app.cli.console import notice, print_json, say
    from debate.app.cli.history import warn_of_traces
    from debate.core.config.files import home
    from debate.core.config.settings import load_config
    from debate.models.cache import ResponseCache

    if action not in (None, "clear"):
        raise InputError(f"Unknown action `{action}`. Use `debate cache` for its size, or `debate cache clear`.")
    settings = load_config(config, Path.cwd(), notice).settings.cache
    with closing(ResponseCache(home() / "cache", settings)) as store:
        obstacle = store.clear() if action else None
        figures = store.figures()
    warn_of_traces(obstacle)
    if as_json:
        outcome = {"erased": obstacle is None} if action else {}
        print_json({"entries": figures.entries, "bytes": figures.bytes, "folder": str(figures.folder)} | outcome)
    else:
        state = "Cleared. " if action else ""
        say(f"{state}{figures.entries:,} entries, {figures.bytes / 1e6:.1f} MB, in {figures.folder}")
        say(f"Replies are kept for {settings.memory_hours:g} hours in memory and {settings.disk_days:g} days on disk.")
