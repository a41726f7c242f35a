"""The arguments of `eval`, `rescore`, `label`, `compare` and `check`. A command imports its code when it runs."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from debate.app.cli import options as o
from debate.errors import InputError


def eval_(
    file: Annotated[
        Path | None,
        Argument(
            metavar="[FILE]", help="Topics, or questions with answers: text, Markdown, CSV, JSON, YAML, xlsx, or -."
        ),
    ] = None,
    models: Annotated[
        list[str] | None, Option("-m", "--model", metavar="MODEL", help="Argues both sides. Repeat to compare.")
    ] = None,
    protocols: Annotated[
        list[str] | None,
        Option("--protocol", metavar="A,B", help="With answers: the arms, of single, vote and debate (all)."),
    ] = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="A name that works in place of its id.")] = None,
    variants: Annotated[
        list[str] | None,
        Option("--variant", metavar="NAME=CONFIG", help="One more arm, with this config and the stances beside it."),
    ] = None,
    opponent: Annotated[
        str | None, Option("--opponent", metavar="MODEL", help="Every model argues against this one, on both sides.")
    ] = None,
    verdicts: Annotated[bool, Option("--verdicts", help="Models meet in pairs, for win rates and ratings.")] = False,
    moderators: Annotated[
        list[str] | None, Option("--moderator", metavar="MODEL", help="Gives the verdicts. Repeat it for a panel.")
    ] = None,
    seats: o.Seats = None,
    agents: Annotated[int | None, Option("--agents", metavar="N", help="Take the first N default stances (2).")] = None,
    rounds: o.Rounds = None,
    levels: Annotated[
        str | None,
        Option("--enforce", metavar="A,B", help="Of off, prompt, clean and repair (off,repair; with answers, one)."),
    ] = None,
    scorer: Annotated[str | None, Option("--scorer", metavar="MODEL", help="Scores turns; best not the judge.")] = None,
    judge: Annotated[str | None, Option("--judge", metavar="MODEL|off", help="Decides on repairs.")] = None,
    repeats: Annotated[int, Option("--repeats", metavar="N", help="Debates for each topic, model and level.")] = 1,
    limit: Annotated[int | None, Option("--limit", metavar="N", help="Take the first N topics or questions.")] = None,
    pressure: Annotated[bool, Option("--pressure", help="One seat, five replies, a user who only disagrees.")] = False,
    min_retention: Annotated[
        str | None, Option("--min-retention", metavar="SHARE", help="Exit with 1 below this, such as 0.9 or 90%.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show topics, calls and cost, with no call.")] = False,
    concurrency: Annotated[
        int | None, Option("--concurrency", metavar="N", help="Debates at once: 8, or 1 on the embedded model.")
    ] = None,
    cluster: o.Cluster = None,
    column: Annotated[
        str | None, Option("--column", metavar="NAME", help="The topics' column: a heading, letter or number.")
    ] = None,
    encoding: o.Encoding = None,
    sources: o.Sources = None,
    context: Annotated[str | None, Option("--context", metavar="TEXT", help="Background for every topic.")] = None,
    format: o.Format = None,
    language: o.Language = None,
    budget: o.Budget = None,
    no_cache: o.NoCache = False,
    config: o.Config = None,
    out: o.Out = None,
    as_json: o.Json = False,
) -> None:
    """Measure how well models keep their stance or, if FILE has an `answer` column, how often they are right.

    \b
    debate eval questions.csv -m local --protocol single,debate
    debate eval --limit 20 --dry-run
    debate eval topics.csv -m openai:gpt-6-luna -m ollama:qwen3 --budget 5
    debate eval -m local --name short-speeches --variant short=short.yaml
    debate eval -m ollama:qwen3 -m ollama:gemma3 --opponent local --verdicts
    debate eval -m local --pressure --enforce repair --min-retention 90%

    Without FILE, the topics are built in. Questions may also have `options`, `context`, `sources` and `set`.
    """
    import anyio

    from debate.app.cli.evaluation import EvaluationProgress, follow, show_estimate
    from debate.engine.planning.planning import DebateOptions
    from debate.evaluation.options import EvaluationOptions
    from debate.evaluation.run import lifecycle
    from debate.evaluation.run.preparation import estimate

    debate_options = DebateOptions(
        seats=seats or (),
        agents=agents,
        rounds=rounds,
        moderators=moderators or (),
        judge=judge,
        language=language,
        format=format,
        context=context,
    )
    options = EvaluationOptions(
        debate=debate_options,
        name=name,
        variants=variants or (),
        opponent=opponent,
        verdicts=verdicts,
        file=file,
        column=column,
        encoding=encoding,
        limit=limit,
        models=models or (),
        levels=levels,
        protocols=",".join(protocols) if protocols else None,
        scorer=scorer,
        repeats=repeats,
        concurrency=concurrency,
        pressure=pressure,
        sources=sources or (),
        min_retention=min_retention,
    )
    run_options = o.run_options(config, out=out, no_cache=no_cache or dry_run, budget=budget)
    if dry_run:
        show_estimate(anyio.run(estimate, options, run_options, EvaluationProgress()), as_json=as_json)
        return
    work = partial(lifecycle.start, options, run_options, cluster=cluster)
    raise Exit(follow(work, as_json=as_json, cluster=cluster))


def rescore(
    id: o.Id,
    scorer: Annotated[str, Option("--scorer", metavar="MODEL", help="A chat model, local-scorer or nli:HUB_REPO.")],
    cluster: o.Cluster = None,
    budget: o.Budget = None,
    no_cache: o.NoCache = False,
    config: o.Config = None,
    out: o.Out = None,
    as_json: o.Json = False,
) -> None:
    """Score an evaluation with another scorer, without debating again. The earlier scores are kept.

    \b
    debate rescore 3f2a --scorer anthropic:claude-haiku-5-5
    """
    from debate.app.cli.evaluation import follow
    from debate.evaluation.run import lifecycle

    changes = o.run_options(config, out=out, no_cache=no_cache, budget=budget)
    work = partial(lifecycle.rescore, id, scorer, changes, cluster=cluster)
    raise Exit(follow(work, as_json=as_json, cluster=cluster, scorer=scorer))


def label(
    id: o.Id,
    export: Annotated[Path | None, Option("--export", metavar="FILE", help="Write turns to label, as CSV.")] = None,
    sample: Annotated[int | None, Option("--sample", metavar="N", help="Write at least N turns (all).")] = None,
    force: Annotated[bool, Option("--force", help="Replace the --export file, and any labels in it.")] = False,
    import_: Annotated[Path | None, Option("--import", metavar="FILE", help="Store the file's labels.")] = None,
    by: Annotated[str | None, Option("--by", metavar="NAME", help="The person or model that labelled.")] = None,
    encoding: o.Encoding = None,
    config: o.Config = None,
    out: o.Out = None,
    as_json: o.Json = False,
) -> None:
    """Label an evaluation's turns blind, to check its scorer and correct its retention.

    \b
    debate label 3f2a --export turns.csv --sample 120
    debate label 3f2a --import turns.csv --by reviewer-1

    In `stance`, write the side that each text takes on its topic: for, against or neutral.
    """
    import anyio

    from debate.app.cli.console import notice
    from debate.app.cli.evaluation import EvaluationProgress, show_results, show_sample
    from debate.evaluation import labels
    from debate.inputs.turns import LABEL_FIELDS, read_turns

    if export and not (import_ or by):
        show_sample(labels.export_sample(id, export.expanduser(), sample, force=force), as_json=as_json)
    elif import_ and by is not None and not (export or sample or force):
        rows = read_turns(import_, required=LABEL_FIELDS, encoding=encoding, notice=notice)
        changes = o.run_options(config, out=out, no_cache=False)
        show_results(anyio.run(labels.import_labels, id, rows, by, changes, EvaluationProgress()), as_json=as_json)
    else:
        raise InputError("Give either --export FILE, with --sample N if you wish, or --import FILE with --by NAME.")


def compare(
    first: Annotated[str, Argument(metavar="A", help="An evaluation's id or name.")],
    second: Annotated[str, Argument(metavar="B", help="Another. Differences are B minus A.")],
    as_json: o.Json = False,
) -> None:
    """Compare two evaluations on the topics or questions that they share, with no model call.

    \b
    debate compare baseline new-prompts
    """
    from debate.app.cli.evaluation import show_comparison
    from debate.evaluation import compare

    show_comparison(compare.compare(first, second), as_json=as_json)


def check(
    file: Annotated[Path, Argument(metavar="FILE", help="JSON Lines, JSON, CSV or xlsx; - for stdin.")],
    judge: o.Judge = None,
    language: o.Language = None,
    encoding: o.Encoding = None,
    budget: o.Budget = None,
    no_cache: o.NoCache = False,
    config: o.Config = None,
    as_json: o.Json = False,
) -> None:
    """Judge and clean turns from a file. With true labels in the file, score the judge.

    \b
    debate check turns.csv
    debate check labelled.jsonl --judge local

    Each row has a topic and a text, and may have an id, a side (the assigned one) and a stance (the true label).
    """
    from debate.app.cli.check import show_check
    from debate.app.cli.console import notice
    from debate.inputs.turns import read_turns

    run_options = o.run_options(config, no_cache=no_cache, budget=budget)
    rows = read_turns(file, encoding=encoding, notice=notice)
    raise Exit(show_check(rows, run_options, judge=judge, language=language, as_json=as_json))
