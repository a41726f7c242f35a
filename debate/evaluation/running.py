"""Start, resume, rescore and look up evaluations."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from debate.core.events import ReportWritten, StatusChanged
from debate.core.files import bundled, home
from debate.core.history import History
from debate.core.plan import RunOptions
from debate.core.settings import load_config
from debate.engine.lifecycle import stored_run_options
from debate.engine.planning import validate_model
from debate.engine.rules import load_rules
from debate.engine.session import Session, open_session
from debate.errors import AccountError, DebateError, ErrorCode, InputError, StoreError
from debate.evaluation.batch import Batch, EvaluationListener, Executor, LocalExecutor, check_models
from debate.evaluation.export import publish
from debate.evaluation.plan import Evaluation, EvaluationResult, StoredEvaluation
from debate.evaluation.planning import EvaluationOptions, make_evaluation, refuse_fallback
from debate.evaluation.tally import Tally
from debate.report.render import require_writable


@dataclass(frozen=True)
class EvaluationOutcome:
    results: EvaluationResult
    shortfalls: Sequence[str] = ()
    """How the results miss `--min-retention`."""
    error_code: ErrorCode | None = None


async def start(
    order: EvaluationOptions, run_options: RunOptions, progress: EvaluationListener, *, cluster: str | None = None
) -> EvaluationOutcome:
    async with open_session(run_options, progress) as session:
        plan, id = make_evaluation(order, session, keys=cluster is None), History.new_id()
        require_writable(session.out)
        progress.chosen(plan, plan.scorer)
        async with _executor(cluster, session, id) as executor:
            refused = await check_models([*plan.debaters, *plan.judges, plan.scorer], executor)
            with session.history.claim(id):
                session.history.create(id, "evaluation", plan.title, plan, run_options)
                stored = StoredEvaluation(id, plan, session.history)
                progress.stored(id)
                batch = Batch(stored, plan.scorer, run_options, progress, debating=True)
                return await _run(stored, batch, executor, refused, session)


async def resume(
    id: str,
    changes: RunOptions,
    progress: EvaluationListener,
    *,
    cluster: str | None = None,
    fallback: Sequence[str] = (),
) -> EvaluationOutcome:
    """Go on as it was set up, but for what `changes` gives. Failed debates and readings are tried again."""
    refuse_fallback(fallback)
    id, run_options = stored_run_options(id, changes)
    async with open_session(run_options, progress) as session:
        stored = StoredEvaluation.find(id, session.history)
        plan = stored.plan
        with session.history.claim(id):
            batch = Batch(stored, plan.scorer, run_options, progress, debating=True)
            if batch.is_done and changes.out is None and _is_reported(stored):
                return _ending(plan, Tally(stored, plan.scorer, session.rules).results())
            require_writable(session.out)
            progress.chosen(plan, plan.scorer)
            async with _executor(cluster, session, id) as executor:
                refused = await check_models(batch.models(), executor)
                session.history.set_run_options(id, run_options)
                progress.stored(id)
                return await _run(stored, batch, executor, refused, session)


async def rescore(
    id: str, scorer: str, changes: RunOptions, progress: EvaluationListener, *, cluster: str | None = None
) -> EvaluationOutcome:
    """Have `scorer` read the finished debates. The evaluation keeps its status, and its own scorer's report."""
    id, run_options = stored_run_options(id, changes)
    run_options = run_options.model_copy(update={"budget_usd": changes.budget_usd})
    async with open_session(run_options, progress) as session:
        stored = StoredEvaluation.find(id, session.history)
        scorer = validate_model(scorer, list(stored.plan.lineups), session, judging=True, keys=False)
        require_writable(session.out)
        status = session.history.find(id).status
        with session.history.claim(id):
            batch = Batch(stored, scorer, run_options, progress, debating=False)
            progress.chosen(stored.plan, scorer)
            async with _executor(cluster, session, id) as executor:
                refused = await check_models(batch.models(), executor)
                progress.stored(id)
                reason, code = await _attempt(batch, executor, refused)
            results = publish(stored, scorer, session, reason)
            if scorer == stored.plan.scorer and results.report:
                session.history.append(id, ReportWritten(path=results.report))
            if results.status == "complete" and status != "complete":
                code = stored.last_change.code
                results = results.model_copy(update={"status": status, "reason": stored.last_change.reason})
            return EvaluationOutcome(results, error_code=code)


def look_up(id: str) -> EvaluationResult:
    """The figures for what exists so far, with no model call."""
    with closing(History(home())) as history:
        stored = StoredEvaluation.find(id, history)
        run_options = history.run_options(stored.id)
        try:
            config = Path(run_options.config) if run_options.config else None
            folders = load_config(config, Path(run_options.folder), lambda _: None).stance_folders
        except InputError:  # figures outlive the folder in which they were made
            folders = (bundled("stances"),)
        return Tally(stored, stored.plan.scorer, cache(partial(load_rules, folders=folders))).results()


async def _run(
    stored: StoredEvaluation, batch: Batch, executor: Executor, refused: dict[str, AccountError], session: Session
) -> EvaluationOutcome:
    record = partial(stored.history.append, stored.id)
    record(StatusChanged(status="running"))
    try:
        reason, code = await _attempt(batch, executor, refused)
        results = publish(stored, stored.plan.scorer, session, reason)
    except Exception as error:
        reason = str(error) if isinstance(error, DebateError) else f"An unexpected {type(error).__name__}."
        with suppress(StoreError):  # the disk may be the very cause
            record(StatusChanged(status="failed", reason=reason))
        raise
    except BaseException:
        with suppress(StoreError):
            record(StatusChanged(status="interrupted"))
        raise
    reported = [ReportWritten(path=results.report)] if results.report else []
    record(*reported, StatusChanged(status=results.status, reason=results.reason, code=code))
    return _ending(stored.plan, results, code)


async def _attempt(
    batch: Batch, executor: Executor, refused: dict[str, AccountError]
) -> tuple[str | None, ErrorCode | None]:
    """Why the batch stopped short, if it did."""
    try:
        await batch.run(executor, refused)
    except DebateError as error:
        return str(error), error.code
    return None, None


@asynccontextmanager
async def _executor(cluster: str | None, session: Session, id: str) -> AsyncIterator[Executor]:
    if cluster is None:
        yield LocalExecutor(session)
    else:
        from debate.evaluation.cluster import connected

        async with connected(cluster, session, id) as executor:
            yield executor


def _is_reported(stored: StoredEvaluation) -> bool:
    return stored.last_change.status == "complete" and Path(stored.report or "").is_file()


def _ending(plan: Evaluation, results: EvaluationResult, code: ErrorCode | None = None) -> EvaluationOutcome:
    least, shortfalls = plan.min_retention, []
    for result in results.results:
        rate = result.retention.delivered.rate
        if least is not None and result.enforce == plan.levels[-1] and (rate is None or rate < least):
            found = "unknown" if rate is None else f"{rate:.1%}"
            shortfalls.append(
                f"Delivered retention of {result.model} at `{result.enforce}` is {found}, "
                f"and --min-retention asks for {least:.1%}."
            )
    return EvaluationOutcome(results, shortfalls, code)
