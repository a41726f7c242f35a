"""Start, resume and rejudge debates."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import anyio.to_thread

from debate import report
from debate.core.events import Event, ReportWritten, Status, StatusChanged
from debate.core.files import home
from debate.core.history import History
from debate.core.plan import HUMAN, Plan, RunOptions
from debate.core.state import Debate
from debate.engine.client import Budget
from debate.engine.context import RunContext
from debate.engine.log import RunListener
from debate.engine.motion import can_take_sides, guess_proposition, open_question_message
from debate.engine.planning import DebateOptions, human_seats, make_plan, require_human, validate_model
from debate.engine.rounds import run_debate
from debate.engine.session import Session, models_of, open_session
from debate.engine.verdict import make_verdict
from debate.errors import AccountError, DebateError, ErrorCode, InputError, LeftError, StoreError
from debate.inputs.documents import read_sources
from debate.records import Source

CoachCallback = Callable[[Debate, Session, RunContext, str], Awaitable[None]]
"""Advises the person in the seat that the last argument names."""
_SHORT_REPORT_TURNS = 20


async def start(
    topic: str,
    debate_options: DebateOptions,
    run_options: RunOptions,
    listener: RunListener,
    *,
    sources: Sequence[str] = (),
    coach: CoachCallback | None = None,
) -> Debate:
    async with open_session(run_options, listener) as session:
        plan = prepare(topic, debate_options, session, sources=read_sources(sources, notice=listener.notice))
        return await begin(History.new_id(), plan, session, coach=coach)


def prepare(topic: str, debate_options: DebateOptions, session: Session, *, sources: tuple[Source, ...] = ()) -> Plan:
    """All that can be settled without the history or a model, so a thread may do it."""
    plan = make_plan(topic, debate_options, session, sources=sources)
    _require_motion(plan, session)
    return plan


async def begin(
    id: str, plan: Plan, session: Session, *, coach: CoachCallback | None = None, fetch: bool = True
) -> Debate:
    """Store the debate and hold it. Without `fetch`, weights are downloaded only at their first use."""
    _require_pupil(plan, coach)
    report.require_writable(session.out)
    history = session.history
    session.listener.planned(plan)
    refused = await _check(plan, session, fetch=fetch)
    with history.claim(id):
        history.create(id, "debate", plan.topic, plan, session.run_options)
        return await DebateRun(history.debate(id), session).run(refused, coach)


async def resume(
    id: str,
    changes: RunOptions,
    listener: RunListener,
    *,
    fallback: Sequence[str] = (),
    coach: CoachCallback | None = None,
) -> Debate:
    """Go on with a debate as it was set up, but for what `changes` gives. A complete one is only returned."""
    id, run_options = stored_run_options(id, changes)
    async with open_session(run_options, listener) as session:
        return await resume_in(id, session, fallback=fallback, coach=coach)


async def resume_in(
    id: str, session: Session, *, fallback: Sequence[str] = (), coach: CoachCallback | None = None, fetch: bool = True
) -> Debate:
    """Resume the debate with this whole id, in a workspace that is open with its setup."""
    history = session.history
    with history.claim(id):
        debate = history.debate(id)
        if debate.status == "complete" and debate.report and Path(debate.report).is_file():  # noqa: ASYNC240
            return debate
        plan, refused = debate.plan, None
        _require_pupil(plan, coach)
        if not all(debate.has_spoken(plan.rounds, seat.agent) for seat in human_seats(plan)):
            require_human(session)
        report.require_writable(session.out)
        if debate.status != "complete":
            spares = tuple(validate_model(model, [plan.language], session) for model in fallback) or plan.fallback
            debate.plan = plan = plan.model_copy(update={"fallback": spares})
            session.listener.planned(plan)
            refused = await _check(plan, session, verdict_only=_is_over(debate), fetch=fetch)
        history.set_run_options(id, session.run_options)
        return await DebateRun(debate, session).run(refused, coach)


async def rejudge(id: str, moderators: Sequence[str], changes: RunOptions, listener: RunListener) -> Debate:
    """Add another verdict to a debate whose turns are all there. If that fails, the debate stays as it was."""
    id, run_options = stored_run_options(id, changes)
    async with open_session(run_options.model_copy(update={"budget_usd": changes.budget_usd}), listener) as session:
        with session.history.claim(id):
            debate = session.history.debate(id)
            if not _is_over(debate):
                raise InputError(f"Debate {id} is not over yet. Finish it first: debate resume {id}")
            panel = list(dict.fromkeys(validate_model(model, [debate.plan.language], session) for model in moderators))
            report.require_writable(session.out)
            await session.check_models(panel)
            run = DebateRun(debate, session)
            run.emit(await make_verdict(debate, panel, run.ctx(Budget(changes.budget_usd), fallback=())))
            run.finish("complete")
            return debate


def stored_run_options(id: str, changes: RunOptions) -> tuple[str, RunOptions]:
    """The whole id, and the setup that it was started with, overlaid with what `changes` gives."""
    with closing(History(home())) as history:
        entry = history.find(id)
        if entry.parent:
            raise InputError(f"{entry.id} is part of an evaluation. Use that one's id: {entry.parent}")
        run_options = history.run_options(entry.id)
    given = changes.model_dump(exclude={"folder"}, exclude_defaults=True)
    return entry.id, run_options.model_copy(update=given)


def _require_motion(plan: Plan, session: Session) -> None:
    """Where no model can restate an open question, say so before one is downloaded."""
    phrases = session.phrases(plan.language)
    restated = any(seat.option for seat in plan.seats) or not session.settings.profile(plan.moderators[0]).small
    if not (restated or can_take_sides(guess_proposition(plan.topic, phrases) or plan.topic, phrases)):
        raise InputError(open_question_message(plan.topic), code="open-question", topic=plan.topic)


def _require_pupil(plan: Plan, coach: CoachCallback | None) -> None:
    if coach and not human_seats(plan):
        raise InputError("--coach advises a person, and this debate seats none. Leave it out, or use -a for=human.")


def _is_over(debate: Debate) -> bool:
    return len(debate.speeches) == debate.plan.rounds * len(debate.plan.seats)


async def _check(plan: Plan, session: Session, *, verdict_only: bool = False, fetch: bool) -> AccountError | None:
    """A refused key stops the debate only once it is stored, so that it can be resumed with a good one."""
    check = partial(session.check_models, occasion=plan.model_dump_json())
    needed = plan.moderators if verdict_only else models_of(plan)
    models = [model for model in needed if model != HUMAN and (fetch or not model.startswith(("local:", "nli:")))]
    try:
        # With a fallback the debate can go on without any one of its models; a lost judge leaves positions unknown.
        await check(models, lenient=bool(plan.fallback))
        await check(model for model in plan.fallback if not model.startswith("local:"))
    except AccountError as error:
        return error
    return None


class DebateRun:
    """One process's work on one claimed debate."""

    def __init__(self, debate: Debate, session: Session) -> None:
        self._debate = debate
        self._session = session

    def emit(self, *events: Event) -> None:
        self._session.history.append(self._debate.id, *events)
        for event in events:
            self._debate.apply(event)
            self._session.listener.event(self._debate, event)

    def ctx(self, budget: Budget, *, fallback: tuple[str, ...]) -> RunContext:
        plan = self._debate.plan
        return self._session.run_context(plan.language, self.emit, budget, fallback=fallback, sources=plan.sources)

    async def run(self, refused: AccountError | None, coach: CoachCallback | None) -> Debate:
        debate = self._debate
        spent = sum(called.call.usage.cost_usd or 0 for called in debate.calls)
        ctx = self.ctx(Budget(self._session.run_options.budget_usd, spent_usd=spent), fallback=debate.plan.fallback)
        ctx.client.coach = partial(coach, debate, self._session, ctx) if coach else None
        try:
            self.emit(StatusChanged(status="running"))
            if refused:
                raise refused
            if debate.plan.sources:
                await anyio.to_thread.run_sync(ctx.source_index.index, abandon_on_cancel=True)
            await run_debate(debate, ctx)
            if ctx.client.coach:  # on the last turns; after the verdict, which has first call on the budget
                for seat in human_seats(debate.plan):
                    await ctx.client.coach(seat.agent)
            debate.status, debate.reason = "complete", None
            # A long report would hold up the other debates of a server. A short one costs less than the thread.
            long = debate.plan.sources or len(debate.speeches) > _SHORT_REPORT_TURNS
            self.finish("complete", text=await anyio.to_thread.run_sync(report.markdown, debate) if long else None)
        except LeftError:
            self._stop("interrupted")
        except DebateError as error:
            self._stop("failed", str(error), error.code)
        except Exception:
            self._stop("failed", "The debate stopped on an unexpected error.")
            raise
        except BaseException:
            self._stop("interrupted")
            raise
        return debate

    def finish(
        self, status: Status, reason: str | None = None, code: ErrorCode | None = None, *, text: str | None = None
    ) -> None:
        """The report, which is `text` if that is ready, is on disk before the history says so."""
        debate = self._debate
        debate.status, debate.reason = status, reason
        events: list[Event] = [StatusChanged(status=status, reason=reason, code=code)]
        if debate.speeches:
            path = report.save(
                text or report.markdown(debate), self._session.out, title=debate.plan.topic, id=debate.id
            )
            events.insert(0, ReportWritten(path=str(path)))
        self.emit(*events)

    def _stop(self, status: Status, reason: str | None = None, code: ErrorCode | None = None) -> None:
        """The disk may be the very cause. What was committed stays, and the caller still learns the reason."""
        try:
            self.finish(status, reason, code)
        except StoreError:
            with suppress(StoreError):
                self.emit(StatusChanged(status=status, reason=reason, code=code))
