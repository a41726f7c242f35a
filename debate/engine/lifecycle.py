"""Start, resume, extend and rejudge debates."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import anyio.to_thread

from debate import report
from debate.core.events import Extended, ReportWritten, StatusChanged
from debate.core.files import home
from debate.core.history import History
from debate.core.plan import HUMAN, Plan, RunOptions
from debate.core.settings import MAX_ROUNDS
from debate.core.stances import load_extra_phases
from debate.core.state import Debate
from debate.engine.client import Budget
from debate.engine.context import RunContext, strategy_class
from debate.engine.log import EventLog, RunListener, record_stop
from debate.engine.motion import is_open_question, needs_proposition, open_question_message
from debate.engine.planning import DebateOptions, background_text, make_plan
from debate.engine.rounds import run_debate
from debate.engine.selection import human_seats, replacements, require_human, validate_model
from debate.engine.session import Session, open_session
from debate.engine.verdict import conclude
from debate.errors import AccountError, DebateError, InputError, StoreError
from debate.inputs.sources import read_sources
from debate.records import Source

CoachCallback = Callable[[Debate, Session, RunContext, str], Awaitable[None]]
"""Advises the person in the seat that the last argument names."""
_SHORT_REPORT_TURNS = 20


async def start(
    topic: str,
    options: DebateOptions,
    run_options: RunOptions,
    listener: RunListener,
    *,
    sources: Sequence[str] = (),
    coach: CoachCallback | None = None,
) -> Debate:
    async with open_session(run_options, listener) as session:
        plan = prepare(topic, options, session, sources=read_sources(sources, notice=listener.notice))
        return await begin(History.new_id(), plan, session, coach=coach)


def prepare(
    topic: str, options: DebateOptions, session: Session, *, sources: tuple[Source, ...] = (), keys: bool = True
) -> Plan:
    """Build and check the plan. This uses neither the history nor a model, so it can run in a thread."""
    plan = make_plan(topic, options, session, sources=sources, keys=keys)
    restated = any(seat.option for seat in plan.seats) or not needs_proposition(plan)
    restated |= strategy_class(session.settings.profile(plan.moderators[0])).restates_topics
    if not restated and is_open_question(plan.topic, session.phrases(plan.language)):  # before any download
        raise InputError(open_question_message(plan.topic), code="open-question", topic=plan.topic)
    return plan


async def begin(
    id: str, plan: Plan, session: Session, *, coach: CoachCallback | None = None, fetch: bool = True
) -> Debate:
    """Store the debate and run it. Without `fetch`, weights are downloaded only at their first use."""
    _check_coach(plan, coach)
    report.require_writable(session.out)
    history = session.history
    session.listener.planned(plan)
    refused = await _check_models(plan, session, fetch=fetch)
    plan = plan.model_copy(update={"profiles": _profile_digests(plan, session)})
    with history.claim(id):
        history.create(id, "debate", plan.topic, plan, session.run_options)
        return await _run(history.debate(id), session, refused, coach)


async def resume(
    id: str,
    changes: RunOptions,
    listener: RunListener,
    *,
    fallback: Sequence[str] = (),
    replace: Sequence[str] = (),
    coach: CoachCallback | None = None,
) -> Debate:
    """Resume a debate with its stored options, overridden by `changes`. A complete one is returned as it is."""
    id, run_options = stored_run_options(id, changes)
    async with open_session(run_options, listener) as session:
        return await resume_in(id, session, fallback=fallback, replace=replace, coach=coach)


async def resume_in(
    id: str,
    session: Session,
    *,
    fallback: Sequence[str] = (),
    replace: Sequence[str] = (),
    coach: CoachCallback | None = None,
    fetch: bool = True,
) -> Debate:
    """Resume the debate with this full id, in a session that was opened with its options."""
    history = session.history
    with history.claim(id):
        debate = history.debate(id)
        if replaced := replacements(replace, debate.plan, session):
            await session.check_models(event.new for event in replaced)
            EventLog(listener=RunListener(), debate=debate, history=history).emit(*replaced)
        if debate.status == "complete" and debate.report and Path(debate.report).is_file():  # noqa: ASYNC240
            return debate
        plan, refused = debate.plan, None
        _check_coach(plan, coach)
        if not all(debate.has_spoken(plan.rounds, seat.agent) for seat in human_seats(plan)):
            require_human(session)
        report.require_writable(session.out)
        if debate.status != "complete":
            fallback = tuple(validate_model(model, [plan.language], session) for model in fallback) or plan.fallback
            debate.plan = plan = plan.model_copy(update={"fallback": fallback})
            session.listener.planned(plan)
            refused = await _check_models(plan, session, verdict_only=debate.is_over, fetch=fetch)
        history.set_run_options(id, session.run_options)
        return await _run(debate, session, refused, coach)


async def extend(
    id: str,
    changes: RunOptions,
    listener: RunListener,
    *,
    rounds: int = 1,
    note: str | None = None,
    sources: Sequence[str] = (),
    coach: CoachCallback | None = None,
) -> Debate:
    """Add rounds and a new verdict to a complete debate."""
    id, run_options = stored_run_options(id, changes)
    async with open_session(run_options, listener) as session:
        added = read_sources(sources, notice=listener.notice, earlier=session.history.debate(id).plan.sources)
        return await extend_in(id, session, rounds=rounds, note=note, sources=added, coach=coach)


async def extend_in(
    id: str,
    session: Session,
    *,
    rounds: int,
    note: str | None,
    sources: tuple[Source, ...] = (),
    coach: CoachCallback | None = None,
    fetch: bool = True,
) -> Debate:
    """As `extend`, with the full id, in a session that was opened with its options."""
    with session.history.claim(id):
        debate = session.history.debate(id)
        plan = debate.plan
        if debate.status != "complete":
            raise InputError(f"Debate {id} is not finished. Finish it first: debate resume {id}", code="unfinished")
        if not 1 <= rounds <= MAX_ROUNDS - plan.rounds:
            raise InputError(
                f"--rounds is {rounds}. Give 1 or more: debate {id} has {plan.rounds}, and may have {MAX_ROUNDS}.",
                code="rounds-range",
                rounds=rounds,
                most=MAX_ROUNDS - plan.rounds,
            )
        extended = Extended(
            phases=load_extra_phases(plan.format, rounds, plan.language, session.stance_folders),
            note=background_text(note, "--note"),
            sources=sources,
        )
        _check_coach(plan, coach)
        if human_seats(plan):
            require_human(session)
        report.require_writable(session.out)
        session.listener.planned(plan)
        refused = await _check_models(plan, session, fetch=fetch)
        session.history.set_run_options(id, session.run_options)
        return await _run(debate, session, refused, coach, extended)


async def rejudge(id: str, moderators: Sequence[str], changes: RunOptions, listener: RunListener) -> Debate:
    """Add another verdict to a debate whose turns are all there. If that fails, the debate stays as it was."""
    id, run_options = stored_run_options(id, changes)
    async with open_session(run_options.model_copy(update={"budget_usd": changes.budget_usd}), listener) as session:
        with session.history.claim(id):
            debate = session.history.debate(id)
            if not debate.is_over:
                raise InputError(f"Debate {id} is not over yet. Finish it first: debate resume {id}")
            panel = list(dict.fromkeys(validate_model(model, [debate.plan.language], session) for model in moderators))
            report.require_writable(session.out)
            await session.check_models(panel)
            log, plan = EventLog(listener, debate, session.history), debate.plan
            ctx = session.run_context(plan.language, log.emit, Budget(changes.budget_usd), sources=plan.sources)
            await conclude(debate, panel, ctx)
            _finish(debate, StatusChanged(status="complete"), session.out, log)
            return debate


def stored_run_options(id: str, changes: RunOptions) -> tuple[str, RunOptions]:
    """The full id, and the options that the run started with, overridden by `changes`."""
    with closing(History(home())) as history:
        entry = history.find(id)
        if entry.parent:
            raise InputError(f"{entry.id} is part of an evaluation. Use that one's id: {entry.parent}")
        run_options = history.run_options(entry.id)
    given = changes.model_dump(exclude={"folder"}, exclude_defaults=True)
    return entry.id, run_options.model_copy(update=given)


def _profile_digests(plan: Plan, session: Session) -> dict[str, str]:
    return {model: session.settings.profile(model).digest for model in plan.models}


def _check_coach(plan: Plan, coach: CoachCallback | None) -> None:
    if coach and not human_seats(plan):
        raise InputError("--coach needs a human participant: add -a for=human, or leave --coach out.")


async def _check_models(
    plan: Plan, session: Session, *, verdict_only: bool = False, fetch: bool
) -> AccountError | None:
    """A refused key is returned, not raised: the debate is stored first, so that it can be resumed with a good one."""
    check = partial(session.check_models, occasion=plan.model_dump_json())
    needed = plan.moderators if verdict_only else plan.models
    models = [model for model in needed if model != HUMAN and (fetch or not model.startswith(("local:", "nli:")))]
    try:
        # With a fallback the debate can go on without any one of its models; a missing judge leaves positions unknown.
        await check(models, lenient=bool(plan.fallback))
        await check(model for model in plan.fallback if not model.startswith("local:"))
    except AccountError as error:
        return error
    return None


async def _run(
    debate: Debate,
    session: Session,
    refused: AccountError | None,
    coach: CoachCallback | None,
    extended: Extended | None = None,
) -> Debate:
    """Run a claimed debate to its end. A `DebateError` is recorded as its status, and not raised."""
    log = EventLog(session.listener, debate, session.history)
    # In one transaction, or a crash could leave a complete debate with rounds that nobody has spoken.
    log.emit(*([extended] if extended else []), StatusChanged(status="running"))
    plan, budget = debate.plan, Budget(session.run_options.budget_usd, spent_usd=debate.spent_usd)
    ctx = session.run_context(
        plan.language, log.emit, budget, fallback=plan.fallback, sources=plan.sources, words=plan.words
    )
    ctx.client.coach = partial(coach, debate, session, ctx) if coach else None

    digests = _profile_digests(plan, session)
    if changed := [model for model, digest in digests.items() if plan.profiles.get(model, digest) != digest]:
        ctx.client.notice(
            f"The config's profiles for {', '.join(changed)} have changed since this debate began. "
            "Its remaining calls use the new ones."
        )

    def stop(change: StatusChanged) -> None:
        try:
            _finish(debate, change, session.out, log)
        except StoreError:  # the report may be all that could not be written
            log.emit(change)

    with suppress(DebateError), record_stop(stop):
        if refused:
            raise refused
        if plan.sources:
            await anyio.to_thread.run_sync(ctx.sources.index, abandon_on_cancel=True)
        await run_debate(debate, ctx)
        if ctx.client.coach:  # on the last turns; the verdict comes first in case the budget runs out
            for seat in human_seats(plan):
                await ctx.client.coach(seat.agent)
        debate.apply(complete := StatusChanged(status="complete"))
        # A long report would block the other debates of a server. A short one takes less time than a thread.
        long = plan.sources or len(debate.speeches) > _SHORT_REPORT_TURNS
        text = await anyio.to_thread.run_sync(report.markdown, debate) if long else None
        _finish(debate, complete, session.out, log, text)
    return debate


def _finish(debate: Debate, change: StatusChanged, out: Path, log: EventLog, text: str | None = None) -> None:
    """Write the report, which is `text` if that is ready, and then record it with the final status."""
    debate.apply(change)
    if not debate.speeches:
        log.emit(change)
        return
    path = report.save(text or report.markdown(debate), out, title=debate.plan.topic, id=debate.id)
    log.emit(ReportWritten(path=str(path)), change)
