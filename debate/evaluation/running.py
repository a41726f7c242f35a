"""Start, resume, score again and look up evaluations. One that stops keeps what it has, and comes back as failed."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from debate.cleaning import load_rules
from debate.config import loading
from debate.config.files import bundled, home
from debate.errors import AccountError, DebateError, ErrorCode, InputError, StoreError
from debate.evaluation import output
from debate.evaluation.batch import Batch, check
from debate.evaluation.plan import Evaluation
from debate.evaluation.planning import Order, make_evaluation, refuse_fallback
from debate.evaluation.progress import Progress
from debate.evaluation.results import Results
from debate.evaluation.stored import Stored
from debate.evaluation.tally import Tally
from debate.evaluation.venue import Here, Venue
from debate.events import Changed, Reported
from debate.plan import Setup
from debate.report.files import require_writable
from debate.service import casting
from debate.service.running import stored_setup
from debate.service.workspace import Workspace, opened
from debate.store import History


@dataclass(frozen=True)
class Ending:
    results: Results
    shortfalls: Sequence[str] = ()
    """How the results miss `--min-retention`."""
    error_code: ErrorCode | None = None


async def start(order: Order, setup: Setup, progress: Progress, *, cluster: str | None = None) -> Ending:
    async with opened(setup, progress) as workspace:
        plan, id = make_evaluation(order, workspace, keys=cluster is None), History.new_id()
        require_writable(workspace.out)
        progress.chosen(plan, plan.scorer)
        async with _venue(cluster, workspace, id) as venue:
            refused = await check([*plan.debaters, *plan.judges, plan.scorer], venue)
            with workspace.history.claim(id):
                workspace.history.create(id, "evaluation", plan.title, plan, setup)
                stored = Stored(id, plan, workspace.history)
                progress.stored(id)
                batch = Batch(stored, plan.scorer, setup, progress, debating=True)
                return await _run(stored, batch, venue, refused, workspace)


async def resume(
    id: str, changes: Setup, progress: Progress, *, cluster: str | None = None, fallback: Sequence[str] = ()
) -> Ending:
    """Go on as it was set up, but for what `changes` gives. Failed debates and readings are tried again."""
    refuse_fallback(fallback)
    id, setup = stored_setup(id, changes)
    async with opened(setup, progress) as workspace:
        stored = Stored.find(id, workspace.history)
        plan = stored.plan
        with workspace.history.claim(id):
            batch = Batch(stored, plan.scorer, setup, progress, debating=True)
            if batch.is_done and changes.out is None and _is_reported(stored):
                return _ending(plan, Tally(stored, plan.scorer, workspace.rules).results())
            require_writable(workspace.out)
            progress.chosen(plan, plan.scorer)
            async with _venue(cluster, workspace, id) as venue:
                refused = await check(batch.models(), venue)
                workspace.history.change_setup(id, setup)
                progress.stored(id)
                return await _run(stored, batch, venue, refused, workspace)


async def rescore(id: str, scorer: str, changes: Setup, progress: Progress, *, cluster: str | None = None) -> Ending:
    """Have `scorer` read the finished debates. The evaluation keeps its status, and its own scorer's report."""
    id, setup = stored_setup(id, changes)
    setup = setup.model_copy(update={"budget_usd": changes.budget_usd})
    async with opened(setup, progress) as workspace:
        stored = Stored.find(id, workspace.history)
        scorer = casting.vet(scorer, list(stored.plan.lineups), workspace, judging=True, keys=False)
        require_writable(workspace.out)
        status = workspace.history.find(id).status
        with workspace.history.claim(id):
            batch = Batch(stored, scorer, setup, progress, debating=False)
            progress.chosen(stored.plan, scorer)
            async with _venue(cluster, workspace, id) as venue:
                refused = await check(batch.models(), venue)
                progress.stored(id)
                reason, code = await _attempt(batch, venue, refused)
            results = output.publish(stored, scorer, workspace, reason)
            if scorer == stored.plan.scorer and results.report:
                workspace.history.append(id, Reported(path=results.report))
            if results.status == "complete" and status != "complete":
                code = stored.last_change.code
                results = results.model_copy(update={"status": status, "reason": stored.last_change.reason})
            return Ending(results, error_code=code)


def look_up(id: str) -> Results:
    """The figures for what exists so far, with no model call."""
    with closing(History(home())) as history:
        stored = Stored.find(id, history)
        setup = history.setup(stored.id)
        try:
            config = Path(setup.config) if setup.config else None
            folders = loading.load(config, Path(setup.folder), lambda _: None).stance_folders
        except InputError:  # figures outlive the folder in which they were made
            folders = (bundled("stances"),)
        return Tally(stored, stored.plan.scorer, cache(partial(load_rules, folders=folders))).results()


async def _run(
    stored: Stored, batch: Batch, venue: Venue, refused: dict[str, AccountError], workspace: Workspace
) -> Ending:
    record = partial(stored.history.append, stored.id)
    record(Changed(status="running"))
    try:
        reason, code = await _attempt(batch, venue, refused)
        results = output.publish(stored, stored.plan.scorer, workspace, reason)
    except Exception as error:
        reason = str(error) if isinstance(error, DebateError) else f"An unexpected {type(error).__name__}."
        with suppress(StoreError):  # the disk may be the very cause
            record(Changed(status="failed", reason=reason))
        raise
    except BaseException:
        with suppress(StoreError):
            record(Changed(status="interrupted"))
        raise
    reported = [Reported(path=results.report)] if results.report else []
    record(*reported, Changed(status=results.status, reason=results.reason, code=code))
    return _ending(stored.plan, results, code)


async def _attempt(batch: Batch, venue: Venue, refused: dict[str, AccountError]) -> tuple[str | None, ErrorCode | None]:
    """Why the batch stopped short, if it did."""
    try:
        await batch.run(venue, refused)
    except DebateError as error:
        return str(error), error.code
    return None, None


@asynccontextmanager
async def _venue(cluster: str | None, workspace: Workspace, id: str) -> AsyncIterator[Venue]:
    if cluster is None:
        yield Here(workspace)
    else:
        from debate.evaluation.cluster.coordinator import connected

        async with connected(cluster, workspace, id) as venue:
            yield venue


def _is_reported(stored: Stored) -> bool:
    return stored.last_change.status == "complete" and Path(stored.report or "").is_file()


def _ending(plan: Evaluation, results: Results, code: ErrorCode | None = None) -> Ending:
    least, shortfalls = plan.min_retention, []
    for result in results.results:
        rate = result.retention.delivered.rate
        if least is not None and result.enforce == plan.levels[-1] and (rate is None or rate < least):
            found = "unknown" if rate is None else f"{rate:.1%}"
            shortfalls.append(
                f"Delivered retention of {result.model} at `{result.enforce}` is {found}, "
                f"and --min-retention asks for {least:.1%}."
            )
    return Ending(results, shortfalls, code)
