"""The arguments of the commands on debates. A command imports its code when it runs."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from debate.app.cli import options as o
from debate.errors import InputError

if TYPE_CHECKING:
    from debate.core.state import Debate
    from debate.engine.lifecycle import CoachCallback
    from debate.engine.log import RunListener


def run(
    topic: Annotated[str, Argument(metavar="TOPIC", help="A proposition or a question, in quotes.")],
    seats: o.Seats = None,
    agents: o.Agents = None,
    rounds: o.Rounds = None,
    options: Annotated[
        list[str] | None, Option("--option", metavar="TEXT", help="An alternative for one seat to defend; give 2 to 4.")
    ] = None,
    personas: Annotated[
        list[str] | None,
        Option("--persona", metavar='"NAME: BRIEF"', help="An adviser's seat. -a NAME=MODEL chooses its model."),
    ] = None,
    context: Annotated[
        str | None, Option("--context", metavar="TEXT", help="Background for every seat and the moderator.")
    ] = None,
    sources: o.Sources = None,
    web: o.Web = False,
    words: Annotated[int | None, Option("--words", metavar="N", help="The length of a speech.")] = None,
    format: o.Format = None,
    moderators: o.Moderators = None,
    judge: o.Judge = None,
    enforce: Annotated[
        str | None, Option("--enforce", metavar="LEVEL", help="off, prompt, clean or repair (the default).")
    ] = None,
    fallback: o.Fallback = None,
    coach: o.Coach = False,
    language: o.Language = None,
    budget: o.Budget = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the seats, calls and cost, and make no call.")] = False,
    no_cache: o.NoCache = False,
    config: o.Config = None,
    out: o.Out = None,
    as_json: o.Json = False,
) -> None:
    """Run one debate, shown live, and write its report.

    \b
    debate run "Homework should be abolished"
    debate run "Should we keep remote work?" --source memo.pdf
    debate run "Cities should ban cars" --web
    debate run "Which database?" --option Postgres --option MongoDB
    debate run "How do we grow?" --persona "CFO: guards the cash" --persona "CMO: wants reach"
    debate run "Cities should ban cars" -a for=ollama:qwen3 -a against=local
    debate run "Cities should ban cars" -a for=human -a against=local --coach

    A MODEL is openai:NAME, anthropic:NAME, google:NAME, ollama:NAME, ENDPOINT:NAME, local or local:REPO_OR_PATH.
    """
    import anyio

    from debate.app.cli.live import InteractiveScreen, follow
    from debate.app.cli.outcome import print_dry_run
    from debate.app.doctor import advise_once
    from debate.engine import lifecycle
    from debate.engine.planning import estimate
    from debate.engine.planning.planning import DebateOptions

    debate_options = DebateOptions(
        seats=seats or (),
        agents=agents,
        rounds=rounds,
        moderators=moderators or (),
        judge=judge,
        enforce=enforce,
        fallback=fallback or (),
        language=language,
        format=format,
        options=options or (),
        personas=personas or (),
        context=context,
        words=words,
        web=web,
    )
    run_options = o.run_options(config, out=out, no_cache=no_cache, budget=budget)
    if dry_run:
        estimating = partial(estimate.dry_run, topic, debate_options, run_options, sources=sources or ())
        print_dry_run(*anyio.run(estimating, InteractiveScreen(quiet=True)), as_json=as_json)
        return

    async def work(listener: "RunListener") -> "Debate":
        debate = await lifecycle.start(
            topic, debate_options, run_options, listener, sources=sources or (), coach=_coach_callback(coach)
        )
        await advise_once(debate, run_options, listener)
        return debate

    raise Exit(follow(work, as_json=as_json))


def resume(
    id: o.Id,
    budget: o.Budget = None,
    fallback: o.Fallback = None,
    replace: Annotated[
        list[str] | None,
        Option("--replace", metavar="OLD=NEW", help="Go on with NEW in place of a model, or of a whole service."),
    ] = None,
    coach: o.Coach = False,
    cluster: o.Cluster = None,
    no_cache: o.NoCache = False,
    config: o.Config = None,
    out: o.Out = None,
    as_json: o.Json = False,
) -> None:
    """Continue a stopped debate or evaluation. Finished calls are not repeated.

    It keeps its settings. --budget is the new limit for the whole run.
    """
    from debate.app.cli.live import follow
    from debate.engine import lifecycle

    changes = o.run_options(config, out=out, no_cache=no_cache, budget=budget)
    if _is_evaluation(id):
        from debate.app.cli import evaluation
        from debate.evaluation.run.lifecycle import resume as resume_evaluation

        if coach:
            raise InputError("--coach is for debates with a human participant, not evaluations. Leave it out.")
        if replace or fallback:
            option = "--replace" if replace else "--fallback"
            raise InputError(f"An evaluation takes no {option}: it would count one model's turns as another's.")
        evaluate = partial(resume_evaluation, id, changes, cluster=cluster)
        raise Exit(evaluation.follow(evaluate, as_json=as_json, cluster=cluster))
    if cluster:
        raise InputError("--cluster is for evaluations, and this is a single debate. Leave it out.")
    work = partial(
        lifecycle.resume, id, changes, fallback=fallback or (), replace=replace or (), coach=_coach_callback(coach)
    )
    raise Exit(follow(work, as_json=as_json))


def rejudge(
    id: o.Id,
    moderators: Annotated[list[str], Option("--moderator", metavar="MODEL", help="Repeat it for a panel.")],
    budget: o.Budget = None,
    no_cache: o.NoCache = False,
    config: o.Config = None,
    out: o.Out = None,
    as_json: o.Json = False,
) -> None:
    """Have another moderator judge a stored debate. The earlier verdict is kept.

    \b
    debate rejudge 3f2a --moderator anthropic:claude-sonnet-5-5
    """
    from debate.app.cli.live import follow
    from debate.engine import lifecycle

    changes = o.run_options(config, out=out, no_cache=no_cache, budget=budget)
    if _is_evaluation(id):
        raise InputError(
            f"An evaluation cannot be judged again. To score its turns again: debate rescore {id} --scorer MODEL"
        )
    raise Exit(follow(partial(lifecycle.rejudge, id, moderators, changes), as_json=as_json))


def ask(
    id: o.Id,
    question: Annotated[str, Argument(metavar="QUESTION", help="In quotes.")],
    seat: Annotated[str | None, Option("--seat", metavar="STANCE", help="Ask this seat, not the moderator.")] = None,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="Answers in place of the debate's own.")
    ] = None,
    budget: o.Budget = None,
    no_cache: o.NoCache = False,
    config: o.Config = None,
    out: o.Out = None,
    as_json: o.Json = False,
) -> None:
    """Ask a question about a debate. The answer is added to its report.

    \b
    debate ask 3f2a "What if our budget halves?"
    debate ask 3f2a "What would change your mind?" --seat against
    """
    import anyio

    from debate.app.cli.live import Screen
    from debate.app.cli.outcome import print_answer
    from debate.engine import followup

    changes = o.run_options(config, out=out, no_cache=no_cache, budget=budget)
    work = partial(followup.ask, id, question, changes, Screen(quiet=True), seat=seat, model=model)
    print_answer(*anyio.run(work), as_json=as_json)


def extend(
    id: o.Id,
    rounds: Annotated[int, Option("-r", "--rounds", metavar="N", help="The rounds to add.")] = 1,
    note: Annotated[str | None, Option("--note", metavar="TEXT", help="What is new, for the seats to take up.")] = None,
    sources: o.Sources = None,
    web: o.Web = False,
    coach: o.Coach = False,
    budget: o.Budget = None,
    no_cache: o.NoCache = False,
    config: o.Config = None,
    out: o.Out = None,
    as_json: o.Json = False,
) -> None:
    """Add rounds to a finished debate, and get a new verdict. The earlier one is kept.

    \b
    debate extend 3f2a -r 2 --note "Legal has ruled out option B" --source new.pdf

    --budget is the new limit for the whole debate.
    """
    from debate.app.cli.live import follow
    from debate.engine import lifecycle

    changes = o.run_options(config, out=out, no_cache=no_cache, budget=budget)
    added = partial(
        lifecycle.extend, rounds=rounds, note=note, sources=sources or (), web=web, coach=_coach_callback(coach)
    )
    raise Exit(follow(partial(added, id, changes), as_json=as_json))


def export(
    id: o.Id,
    file: Annotated[Path, Argument(metavar="FILE", help="Its suffix is the format: .md, .html, .docx or .json.")],
    brief: Annotated[bool, Option("--brief", help="Only the decision brief, on one page.")] = False,
    force: Annotated[bool, Option("--force", help="Replace FILE if it exists.")] = False,
    as_json: o.Json = False,
) -> None:
    """Write the report of a debate or an evaluation to a file, with no model call.

    \b
    debate export 3f2a board.docx --brief
    debate export 3f2a report.html
    """
    from debate import report
    from debate.app.cli.console import print_json, say
    from debate.core.storage.history import History

    path = file.expanduser()
    with History() as history:
        entry = history.find(id)
        if entry.kind == "debate":
            report.export(history.debate(id), path, brief=brief, force=force)
        elif brief:
            raise InputError("An evaluation has no decision brief. Leave --brief out.")
        else:
            from debate.evaluation import output
            from debate.evaluation.plan import StoredEvaluation

            output.export(StoredEvaluation.find(id, history), path, force=force)
    if as_json:
        print_json({"id": entry.id, "file": str(path.absolute())})
    else:
        say(str(path))


def delete(
    id: o.Id,
    yes: Annotated[bool, Option("-y", "--yes", help="Do not ask for confirmation.")] = False,
    as_json: o.Json = False,
) -> None:
    """Erase a debate or evaluation, with its documents and cached replies. Report files are left."""
    from debate.app.cli.history import delete_entry

    raise Exit(delete_entry(id, yes=yes, as_json=as_json))


def list_(as_json: o.Json = False) -> None:
    """List the debates and evaluations, newest first."""
    from debate.app.cli.history import show_entries
    from debate.core.storage.history import History

    with History() as history:
        show_entries(history.entries(), as_json=as_json)


def show(id: o.Id, as_json: o.Json = False) -> None:
    """Show a report again, with no model call. `debate export` writes it to a file."""
    from debate.app.cli.history import show_debate
    from debate.core.storage.history import History

    if _is_evaluation(id):
        from debate.app.cli.evaluation import show_results
        from debate.evaluation.run.lifecycle import look_up

        show_results(look_up(id), as_json=as_json)
        return
    with History() as history:
        show_debate(history.debate(id), as_json=as_json)


def _coach_callback(wanted: bool) -> "CoachCallback | None":
    if not wanted:
        return None
    from debate.coach.advice import coach_seat

    return coach_seat


def _is_evaluation(id: str) -> bool:
    from debate.core.storage.history import History

    with History() as history:
        return history.find(id).kind == "evaluation"
