"""Start, resume, rescore and look up evaluations."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from debate.core.events import ReportWritten, StatusChanged
from debate.core.files import bundled, home
from debate.core.history import History
from debate.core.plan import RunOptions
from debate.core.settings import load_config
from debate.engine.lifecycle import stored_run_options
from debate.engine.log import record_stop
from debate.engine.rules import load_rules
from debate.engine.selection import validate_model
from debate.engine.session import Session, open_session
from debate.errors import AccountError, ErrorCode, InputError
from debate.evaluation.batch import Batch, EvaluationListener, Executor, LocalExecutor, check_models
from debate.evaluation.export import write_report
from debate.evaluation.plan import Evaluation, EvaluationResult, StoredEvaluation
from debate.evaluation.planning import EvaluationOptions, make_evaluation, reject_fallback
from debate.evaluation.tally import Tally
from debate.report.files import require_writable


@dataclass(frozen=True)
class EvaluationOutcome:
    results: EvaluationResult
    shortfalls: Sequence[str] = ()
    """How the results miss `--min-retention`."""
    error_code: ErrorCode | None = None


async def start(
    options: EvaluationOptions, run_options: RunOptions, listener: EvaluationListener, *, cluster: str | None = None
) -> EvaluationOutcome:
    async with open_session(run_options, listener) as session:
        plan, id = make_evaluation(options, session, keys=cluster is None), History.new_id()
        require_writable(session.out)
        listener.models_chosen(plan, plan.scorer)
        async with _executor(cluster, session, id) as executor:
            refused = await check_models([*plan.debaters, *plan.judges, plan.scorer], executor)
            served = plan.profiles.keys() & executor.local_servers
            profiles = {model: session.settings.profile(model, is_local_server=True) for model in served}
            plan = plan.model_copy(update={"profiles": plan.profiles | profiles})
            with session.history.claim(id):
                session.history.create(id, "evaluation", plan.title, plan, run_options)
                stored = StoredEvaluation(id, plan, session.history)
                listener.stored(id)
                batch = Batch(stored, plan.scorer, run_options, listener, debating=True)
                return await _run(stored, batch, executor, refused, session)


async def resume(
    id: str,
    changes: RunOptions,
    listener: EvaluationListener,
    *,
    cluster: str | None = None,
    fallback: Sequence[str] = (),
) -> EvaluationOutcome:
    """Continue with the stored options, overridden by `changes`. Failed debates and scores are retried."""
    reject_fallback(fallback)
    id, run_options = stored_run_options(id, changes)
    async with open_session(run_options, listener) as session:
        stored = StoredEvaluation.find(id, session.history)
        plan = stored.plan
        with session.history.claim(id):
            batch = Batch(stored, plan.scorer, run_options, listener, debating=True)
            is_reported = stored.last_change.status == "complete" and Path(stored.report or "").is_file()  # noqa: ASYNC240
            if batch.is_done and is_reported and changes.out is None:
                return _outcome(plan, Tally(stored, plan.scorer, session.rules).results())
            require_writable(session.out)
            listener.models_chosen(plan, plan.scorer)
            async with _executor(cluster, session, id) as executor:
                refused = await check_models(batch.models, executor)
                session.history.set_run_options(id, run_options)
                listener.stored(id)
                return await _run(stored, batch, executor, refused, session)


async def rescore(
    id: str, scorer: str, changes: RunOptions, listener: EvaluationListener, *, cluster: str | None = None
) -> EvaluationOutcome:
    """Score the finished debates with `scorer`. The evaluation keeps its status and its own scorer's report."""
    id, run_options = stored_run_options(id, changes)
    run_options = run_options.model_copy(update={"budget_usd": changes.budget_usd})
    async with open_session(run_options, listener) as session:
        stored = StoredEvaluation.find(id, session.history)
        scorer = validate_model(scorer, list(stored.plan.lineups), session, judging=True, keys=False)
        require_writable(session.out)
        status = session.history.find(id).status
        with session.history.claim(id):
            batch = Batch(stored, scorer, run_options, listener, debating=False)
            listener.models_chosen(stored.plan, scorer)
            async with _executor(cluster, session, id) as executor:
                refused = await check_models(batch.models, executor)
                listener.stored(id)
                error = await batch.run(executor, refused)
            results, code = write_report(stored, scorer, session, error), error.code if error else None
            if scorer == stored.plan.scorer and results.report:
                session.history.append(id, ReportWritten(path=results.report))
            if results.status == "complete" and status != "complete":
                code = stored.last_change.code
                results = results.model_copy(update={"status": status, "reason": stored.last_change.reason})
            return EvaluationOutcome(results, error_code=code)


def look_up(id: str) -> EvaluationResult:
    """The results so far, with no model call."""
    with closing(History(home())) as history:
        stored = StoredEvaluation.find(id, history)
        run_options = history.run_options(stored.id)
        try:
            config = Path(run_options.config) if run_options.config else None
            folders = load_config(config, Path(run_options.folder), lambda _: None).stance_folders
        except InputError:  # the folder or config of the run may be gone
            folders = (bundled("stances"),)
        return Tally(stored, stored.plan.scorer, cache(partial(load_rules, folders=folders))).results()


async def _run(
    stored: StoredEvaluation, batch: Batch, executor: Executor, refused: dict[str, AccountError], session: Session
) -> EvaluationOutcome:
    record = partial(stored.history.append, stored.id)
    record(StatusChanged(status="running"))
    with record_stop(record):
        error = await batch.run(executor, refused)
        results = write_report(stored, stored.plan.scorer, session, error)
    code = error.code if error else None
    reported = [ReportWritten(path=results.report)] if results.report else []
    record(*reported, StatusChanged(status=results.status, reason=results.reason, code=code))
    return _outcome(stored.plan, results, code)


@asynccontextmanager
async def _executor(cluster: str | None, session: Session, id: str) -> AsyncIterator[Executor]:
    if cluster is None:
        yield LocalExecutor(session)
    else:
        from debate.evaluation.cluster import connect

        async with connect(cluster, session, id) as executor:
            yield executor


def _outcome(plan: Evaluation, results: EvaluationResult, code: ErrorCode | None = None) -> EvaluationOutcome:
    minimum, shortfalls = plan.min_retention, []
    for result in results.results:
        rate = result.retention.delivered.rate
        if minimum is not None and result.enforce == plan.levels[-1] and (rate is None or rate < minimum):
            found = "unknown" if rate is None else f"{rate:.1%}"
            shortfalls.append(
                f"Delivered retention of {result.model} at `{result.enforce}` is {found}, "
                f"and --min-retention asks for {minimum:.1%}."
            )
    return EvaluationOutcome(results, shortfalls, code)
