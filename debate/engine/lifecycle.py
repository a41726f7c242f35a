"""Start, resume, extend and rejudge debates."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import anyio.to_thread

from debate import report
from debate.core.config.settings import MAX_ROUNDS
from debate.core.config.stances import load_extra_phases
from debate.core.events import Extended, ReportWritten, StatusChanged
from debate.core.plan import HUMAN, Plan, RunOptions
from debate.core.state import Debate
from debate.core.storage.history import History
from debate.documents.sources import read_sources
from debate.engine.budget import Budget
from debate.engine.context import RunContext
from debate.engine.log import EventLog, RunListener, record_stop
from debate.engine.planning.disclosure import destinations, disclosure, search_destination, transcription_notice
from debate.engine.planning.planning import DebateOptions, background_text, make_plan, require_search
from debate.engine.planning.selection import human_seats, replacements, require_human, validate_model
from debate.engine.planning.transcription import transcribe, with_transcriber
from debate.engine.research.web import search_service
from debate.engine.rounds.loop import run_debate
from debate.engine.rounds.turn import next_turns
from debate.engine.session import Session, open_session
from debate.engine.verdict.conclusion import conclude
from debate.errors import AccountError, BudgetError, Coded, DebateError, InputError, StoreError
from debate.models.spec import ModelSpec
from debate.records import Source
from debate.report.wording import get_wording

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
        plan = make_plan(topic, options, session, sources=read_sources(sources, notice=listener.notice, scans=True))
        return await begin(History.new_id(), plan, session, coach=coach)


async def begin(
    id: str, plan: Plan, session: Session, *, coach: CoachCallback | None = None, fetch: bool = True
) -> Debate:
    """Store the debate and run it. Without `fetch`, weights are downloaded only at their first use."""
    _check_coach(plan, coach)
    report.require_writable(session.out)
    history = session.history
    sources = with_transcriber(plan.sources, plan, session)
    session.listener.planned(plan)
    refused = await _check_models(plan, session, fetch=fetch)
    if refused and any(source.scan for source in sources):  # pictures are not stored, so it could not be resumed
        raise refused
    sources, calls = await transcribe(sources, plan, session)
    plan = plan.model_copy(update={"profiles": _profile_digests(plan, session), "sources": sources})
    with history.claim(id):
        history.create(id, "debate", plan.topic, plan, session.run_options)
        history.append(id, *calls)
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
    with history.claim_debate(id) as debate:
        if replaced := replacements(replace, debate.plan, session):
            await session.check_models(event.new for event in replaced)
            EventLog(listener=RunListener(), debate=debate, history=history).emit(*replaced)
        is_done = debate.status == "complete" and not (debate.verdict and debate.verdict.lacks_analysis)
        if is_done and debate.report and Path(debate.report).is_file():  # noqa: ASYNC240
            history.set_run_options(id, session.run_options)  # a new budget holds for later questions
            return debate
        plan, refused = debate.plan, None
        _check_coach(plan, coach)
        if not all(debate.has_spoken(plan.rounds, seat.agent) for seat in human_seats(plan)):
            require_human(session)
        report.require_writable(session.out)
        if not is_done:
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
    web: bool = False,
    coach: CoachCallback | None = None,
) -> Debate:
    """Add rounds and a new verdict to a complete debate."""
    id, run_options = stored_run_options(id, changes)
    async with open_session(run_options, listener) as session:
        earlier = session.history.debate(id).plan.sources
        added = read_sources(sources, notice=listener.notice, earlier=earlier, scans=True)
        return await extend_in(id, session, rounds=rounds, note=note, sources=added, web=web, coach=coach)


async def extend_in(
    id: str,
    session: Session,
    *,
    rounds: int,
    note: str | None,
    sources: tuple[Source, ...] = (),
    web: bool = False,
    coach: CoachCallback | None = None,
    fetch: bool = True,
) -> Debate:
    """As `extend`, with the full id, in a session that was opened with its options."""
    with session.history.claim_debate(id) as debate:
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
            sources=with_transcriber(sources, plan, session),
            web=web,
        )
        if web:
            require_search(plan, session)
        _check_coach(plan, coach)
        if human_seats(plan):
            require_human(session)
        report.require_writable(session.out)
        session.listener.planned(plan)
        if refused := await _check_models(plan, session, fetch=fetch):
            raise InputError(f"{refused} Debate {id} is unchanged.", code=refused.code, **refused.facts)
        sources, _ = await transcribe(extended.sources, plan, session, debate)
        extended = extended.model_copy(update={"sources": sources})
        await _require_budget(debate.with_extension(extended), session)
        session.history.set_run_options(id, session.run_options)
        return await _run(debate, session, None, coach, extended)


async def repeat(original: Debate, id: str, session: Session) -> None:
    """Hold a debate again under a new id. Each extension follows in turn, so its note and documents are new there."""
    debate = await begin(id, original.first_plan, session, fetch=False)
    for event in (extension.event for extension in original.extensions):
        if debate.status == "complete":
            with session.history.claim_debate(id) as debate:
                await _run(debate, session, None, None, event)


async def rejudge(id: str, moderators: Sequence[str], changes: RunOptions, listener: RunListener) -> Debate:
    """Add another verdict to a debate whose turns are all there. If that fails, the debate stays as it was."""
    id, run_options = stored_run_options(id, changes)
    async with open_session(run_options, listener) as session:
        with session.history.claim_debate(id) as debate:
            if not debate.is_over:
                raise InputError(f"Debate {id} is not over yet. Finish it first: debate resume {id}")
            panel = list(dict.fromkeys(validate_model(model, [debate.plan.language], session) for model in moderators))
            report.require_writable(session.out)
            await session.check_models(panel)
            log, plan = EventLog(listener, debate, session.history), debate.plan
            budget = follow_up_budget(debate, changes.budget_usd, session.history)
            ctx = session.run_context(
                plan.language, log.emit, budget, sources=plan.sources, models=[*plan.models, *panel]
            )
            disclose(debate, panel, session, ctx)
            if error := await conclude(debate, panel, ctx):
                ctx.client.notice(Coded(f"The analysis is missing. {error}", "analysis-missing"))
            log.emit(StatusChanged(status="complete"))
            save_report(debate, session, log)
            return debate


def follow_up_budget(debate: Debate, given_usd: float | None, history: History) -> Budget:
    """For a question or a new verdict: at most `given_usd`, within the debate's budget. A higher one raises that."""
    stored = history.run_options(debate.id)
    if stored.budget_usd is None:
        return Budget(given_usd)
    if given_usd is not None and given_usd > stored.budget_usd:
        history.set_run_options(debate.id, stored.model_copy(update={"budget_usd": given_usd}))
        return Budget(given_usd, spent_usd=debate.spent_usd)
    if given_usd is not None and given_usd < stored.budget_usd - debate.spent_usd:
        return Budget(given_usd)
    return Budget(stored.budget_usd, spent_usd=debate.spent_usd)


def disclose(debate: Debate, models: Sequence[str], session: Session, ctx: RunContext) -> None:
    """Log where the documents go, unless the log already says so."""
    plan, services = debate.plan, destinations(models, session)
    if plan.sources and services and (text := disclosure(plan.sources, services, plan.language)) not in debate.notices:
        ctx.client.notice(text)
    for source in plan.sources:
        if (notice := transcription_notice(source, plan.language)) and notice not in debate.notices:
            ctx.client.notice(notice)


def save_report(debate: Debate, session: Session, log: EventLog, *, replacing: str | None = None) -> None:
    """After a question or a new verdict. That is paid for and stored, so a failed write is only a notice.

    The last report is replaced only if its text is still `replacing`, so that nobody's edits are lost.
    """
    text = report.markdown(debate)
    try:
        if replacing and debate.report and report.holds(Path(debate.report), replacing):
            report.write(Path(debate.report), text.encode())
        else:
            log.emit(ReportWritten(path=str(report.save(text, session.out, title=debate.plan.topic, id=debate.id))))
    except DebateError as error:
        debate.report = None  # that file lacks what was just added
        session.listener.notice(f"{error} The history has everything. To write it: debate export {debate.id} FILE.md")


def stored_run_options(id: str, changes: RunOptions) -> tuple[str, RunOptions]:
    """The full id, and the options that the run started with, overridden by `changes`."""
    with History() as history:
        entry = history.find(id)
        if entry.parent:
            raise InputError(f"{entry.id} is part of an evaluation. Use that one's id: {entry.parent}")
        run_options = history.run_options(entry.id)
    given = changes.model_dump(exclude={"folder"}, exclude_defaults=True)
    return entry.id, run_options.model_copy(update=given)


def _profile_digests(plan: Plan, session: Session) -> dict[str, str]:
    """From the config alone, so that they do not depend on whether a look-up is done."""
    return {model: ModelSpec(model, session.settings).profile().digest for model in plan.models}


def _check_coach(plan: Plan, coach: CoachCallback | None) -> None:
    if coach and not human_seats(plan):
        raise InputError("--coach needs a human participant: add -a for=human, or leave --coach out.")


async def _check_models(
    plan: Plan, session: Session, *, verdict_only: bool = False, fetch: bool
) -> AccountError | None:
    """A refused key is returned, not raised: the debate is stored first, so that it can be resumed with a good one."""
    check = partial(session.check_models, occasion=plan.model_dump_json())
    needed = plan.moderators if verdict_only else plan.models
    models = [model for model in needed if model != HUMAN and (fetch or not session.registry.spec(model).has_weights)]
    try:
        # With a fallback the debate can go on without any one of its models; a missing judge leaves positions unknown.
        await check(models, lenient=bool(plan.fallback))
        await check(model for model in plan.fallback if not session.registry.spec(model).has_weights)
    except AccountError as error:
        return error
    return None


async def _require_budget(extended: Debate, session: Session) -> None:
    """Refuse an extension whose first speeches do not fit the budget, before it is stored."""
    plan, budget = extended.plan, Budget(session.run_options.budget_usd, spent_usd=extended.spent_usd)
    if budget.limit_usd is None:
        return
    # Nothing is logged here, so no document may go to a hosted embedding model yet.
    ctx = session.run_context(
        plan.language, lambda event: None, budget, sources=plan.sources, words=plan.words, free_embeddings=True
    )
    for turn in next_turns(extended, extended.extensions[-1].first_round):
        if (model := turn.seat.model) != HUMAN:
            try:
                await ctx.open_documents(model, extended)
                await ctx.client.require_budget(model, ctx.speaker(model).request(turn, 0, ()))
            except BudgetError as error:
                raise InputError(f"{error} Debate {extended.id} is unchanged.", code=error.code) from None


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
        plan.language,
        log.emit,
        budget,
        fallback=plan.fallback,
        sources=plan.sources,
        words=plan.words,
        models=plan.models,
    )
    ctx.client.coach = partial(coach, debate, session, ctx) if coach else None

    disclose(debate, [*plan.models, *plan.fallback], session, ctx)
    if debate.web_step(plan.rounds) is not None and not debate.is_over:
        with suppress(InputError):  # each search then says that there is no way
            service = search_destination(search_service(plan.models, session.settings), session)
            if (sent := get_wording(plan.language)("web.sent", service=service)) not in debate.notices:
                ctx.client.notice(Coded(sent, "search-sent", service=service))
    digests = _profile_digests(plan, session)
    changed = [model for model, digest in digests.items() if plan.profiles.get(model, digest) != digest]
    if changed and debate.needs_verdict:
        ctx.client.notice(
            Coded(
                f"The config's profiles for {', '.join(changed)} have changed since this debate began. "
                "Its remaining calls use the new ones.",
                "profiles-changed",
            )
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
            await anyio.to_thread.run_sync(ctx.sources.prepare, abandon_on_cancel=True)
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
