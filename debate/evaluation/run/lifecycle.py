"""Start, resume, rescore and look up evaluations."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from debate.core.events import ReportWritten, StatusChanged
from debate.core.plan import RunOptions
from debate.core.storage.history import History
from debate.engine.lifecycle import stored_run_options
from debate.engine.log import record_stop
from debate.engine.planning.selection import validate_model
from debate.engine.session import Session, open_session
from debate.errors import AccountError, ErrorCode
from debate.evaluation.options import EvaluationOptions
from debate.evaluation.output import current_results, write_report
from debate.evaluation.plan import EvaluationPlan, StoredEvaluation
from debate.evaluation.planning.provenance import changes_since, make_provenance
from debate.evaluation.results import AnyResult, ArmResult, EvaluationResult
from debate.evaluation.retention.tally import Tally
from debate.evaluation.run.batch import Batch, EvaluationListener
from debate.evaluation.run.executor import Executor, check_models, local_executor
from debate.evaluation.run.preparation import make_evaluation
from debate.models.spec import ModelSpec
from debate.report.files import require_writable

_MIN_MEASURED = 0.8  # of an arm's debates and of its seats, for --min-retention


@dataclass(frozen=True)
class EvaluationOutcome:
    results: AnyResult
    shortfalls: Sequence[str] = ()
    """How the results miss `--min-retention`."""
    error_code: ErrorCode | None = None


async def start(
    options: EvaluationOptions, run_options: RunOptions, listener: EvaluationListener, *, cluster: str | None = None
) -> EvaluationOutcome:
    async with open_session(run_options, listener) as session:
        (plan, sessions), id = make_evaluation(options, session, keys=cluster is None), History.new_id()
        require_writable(session.out)
        listener.models_chosen(plan, plan.scorer)
        async with _executor(cluster, session, id, plan) as executor:
            refused = await check_models(plan.models_with(plan.scorer), executor)
            served = plan.profiles.keys() & executor.local_servers
            profiles = {model: ModelSpec.presumed(model, session.settings).profile() for model in served}
            plan = plan.model_copy(
                update={"profiles": plan.profiles | profiles, "local_servers": tuple(sorted(served))}
            )
            plan = plan.model_copy(update={"provenance": make_provenance(plan, options, sessions, run_options)})
            with session.history.claim(id):
                session.history.create(id, "evaluation", plan.title, plan, run_options)
                stored = StoredEvaluation(id, plan, session.history)
                listener.stored(id)
                batch = Batch(stored, plan.scorer, run_options, listener, debating=True)
                return await _run(stored, batch, executor, refused, session)


async def resume(
    id: str, changes: RunOptions, listener: EvaluationListener, *, cluster: str | None = None
) -> EvaluationOutcome:
    """Continue with the stored options, overridden by `changes`. Failed debates and scores are retried."""
    id, run_options = stored_run_options(id, changes)
    async with open_session(run_options, listener) as session:
        stored = StoredEvaluation.find(id, session.history)
        plan = stored.plan
        with session.history.claim(id):
            batch = Batch(stored, plan.scorer, run_options, listener, debating=True)
            is_reported = stored.last_change.status == "complete" and Path(stored.report or "").is_file()  # noqa: ASYNC240
            if batch.is_done and is_reported and changes.out is None:
                return _outcome(plan, current_results(stored))
            require_writable(session.out)
            listener.models_chosen(plan, plan.scorer)
            if not batch.is_done and (changed := "; ".join(changes_since(plan, session))):
                listener.notice(f"The set-up has changed since the start, so the results will mix both: {changed}.")
            async with _executor(cluster, session, id, plan) as executor:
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
        stored.require_retention("rescore")
        scorer = validate_model(scorer, list(stored.plan.lineups), session, judging=True, keys=False)
        require_writable(session.out)
        status = session.history.find(id).status
        with session.history.claim(id):
            batch = Batch(stored, scorer, run_options, listener, debating=False)
            listener.models_chosen(stored.plan, scorer)
            async with _executor(cluster, session, id, stored.plan) as executor:
                refused = await check_models(batch.models, executor)
                listener.stored(id)
                error = await batch.run(executor, refused)
            results = write_report(stored, scorer, session.out, session.rules, str(error) if error else None)
            code = error.code if error else None
            if scorer == stored.plan.scorer and results.report:
                session.history.append(id, ReportWritten(path=results.report))
            own = Tally(stored, stored.plan.scorer, session.rules).results()
            stored.store_results(_updated(stored.results, own.model_copy(update={"status": status})))
            if results.status == "complete" and status != "complete":
                code = stored.last_change.code
                results = results.model_copy(update={"status": status, "reason": stored.last_change.reason})
            return EvaluationOutcome(results, error_code=code)


def look_up(id: str) -> AnyResult:
    with History() as history:
        return current_results(StoredEvaluation.find(id, history))


async def _run(
    stored: StoredEvaluation, batch: Batch, executor: Executor, refused: dict[str, AccountError], session: Session
) -> EvaluationOutcome:
    record = partial(stored.history.append, stored.id)
    record(StatusChanged(status="running"))
    with record_stop(record):
        error = await batch.run(executor, refused)
        results = write_report(stored, stored.plan.scorer, session.out, session.rules, str(error) if error else None)
    code = error.code if error else None
    reported = [ReportWritten(path=results.report)] if results.report else []
    record(*reported, StatusChanged(status=results.status, reason=results.reason, code=code))
    stored.store_results(results)
    return _outcome(stored.plan, results, code)


@asynccontextmanager
async def _executor(cluster: str | None, session: Session, id: str, plan: EvaluationPlan) -> AsyncIterator[Executor]:
    variants = {name: variant.config for name, variant in plan.variants.items()}
    if cluster is None:
        with local_executor(session, variants) as local:
            yield local
    else:
        from debate.evaluation.run.cluster import connect

        async with connect(cluster, session, id, variants) as executor:
            yield executor


def _updated(old: AnyResult | None, new: EvaluationResult) -> EvaluationResult:
    """The results after a rescore. The old figures stand, unless the evaluation's own scorer has read more turns."""
    if (
        not isinstance(old, EvaluationResult)
        or old.pending != new.pending
        or old.failed_readings != new.failed_readings
    ):
        return new
    return new.model_copy(update={"results": old.results, "differences": old.differences})


def _outcome(plan: EvaluationPlan, results: AnyResult, code: ErrorCode | None = None) -> EvaluationOutcome:
    if plan.min_retention is None or not isinstance(results, EvaluationResult):
        return EvaluationOutcome(results, error_code=code)
    shortfalls = [
        f"Delivered retention of {results.label(arm)} at `{arm.enforce}` {problem}"
        for arm in results.results
        if arm.enforce == plan.levels[-1]
        for problem in _shortfall(arm, plan.min_retention)
    ]
    return EvaluationOutcome(results, shortfalls, code)


def _shortfall(arm: ArmResult, minimum: float) -> Iterator[str]:
    rate, scored, debates = arm.retention.delivered, arm.debates - arm.failed, arm.debates + arm.pending
    seats = rate.n + arm.seats.delivered.undetermined
    if rate.rate is None or rate.rate < minimum:
        found = "unknown" if rate.rate is None else f"{rate.rate:.1%}"
        yield f"is {found}, and --min-retention asks for {minimum:.1%}."
    elif scored < _MIN_MEASURED * debates or rate.n < _MIN_MEASURED * seats:
        yield (
            f"rests on too little: {scored:,} of {debates:,} debates were scored, and {rate.n:,} of their {seats:,} "
            f"seats determined. --min-retention needs {_MIN_MEASURED:.0%} of each."
        )
