"""Start, resume and re-judge debates. A debate that stops keeps what it has, and comes back as failed."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import anyio.to_thread

from debate import report
from debate.calls.budget import Budget
from debate.calls.watcher import Watcher
from debate.conduct.engine import conduct
from debate.conduct.kit import Kit
from debate.conduct.verdict import conclude
from debate.config.files import home
from debate.errors import AccountError, DebateError, ErrorCode, InputError, LeftError, StoreError
from debate.events import Changed, Event, Reported, Status
from debate.log import Debate
from debate.plan import HUMAN, Plan, Setup, Source
from debate.prompts import grammar
from debate.service import casting
from debate.service.planning import Wishes, make_plan
from debate.service.sharing import joined
from debate.service.workspace import Workspace, models_of, opened
from debate.sources import read_sources
from debate.store import History

Coach = Callable[[Debate, Workspace, Kit, str], Awaitable[None]]
"""Advises the person in the seat that the last argument names."""
_SHORT_REPORT_TURNS = 20


async def start(
    topic: str,
    wishes: Wishes,
    setup: Setup,
    watcher: Watcher,
    *,
    sources: Sequence[str] = (),
    coach: Coach | None = None,
) -> Debate:
    async with joined(setup, watcher) as workspace:
        plan = prepare(topic, wishes, workspace, sources=read_sources(sources, notice=watcher.notice))
        return await begin(History.new_id(), plan, workspace, coach=coach)


def prepare(topic: str, wishes: Wishes, workspace: Workspace, *, sources: tuple[Source, ...] = ()) -> Plan:
    """All that can be settled without the history or a model, so a thread may do it."""
    plan = make_plan(topic, wishes, workspace, sources=sources)
    _require_motion(plan, workspace)
    return plan


async def begin(id: str, plan: Plan, workspace: Workspace, *, coach: Coach | None = None, fetch: bool = True) -> Debate:
    """Store the debate and hold it. Without `fetch`, weights are downloaded only at their first use."""
    _require_pupil(plan, coach)
    report.require_writable(workspace.out)
    history = workspace.history
    workspace.watcher.planned(plan)
    refused = await _check(plan, workspace, fetch=fetch)
    with history.claim(id):
        history.create(id, "debate", plan.topic, plan, workspace.setup)
        return await _Session(history.debate(id), workspace).run(refused, coach)


async def resume(
    id: str, changes: Setup, watcher: Watcher, *, fallback: Sequence[str] = (), coach: Coach | None = None
) -> Debate:
    """Go on with a debate as it was set up, but for what `changes` gives. A complete one is only returned."""
    id, setup = stored_setup(id, changes)
    async with joined(setup, watcher) as workspace:
        return await go_on(id, workspace, fallback=fallback, coach=coach)


async def go_on(
    id: str, workspace: Workspace, *, fallback: Sequence[str] = (), coach: Coach | None = None, fetch: bool = True
) -> Debate:
    """Resume the debate with this whole id, in a workspace that is open with its setup."""
    history = workspace.history
    with history.claim(id):
        debate = history.debate(id)
        if debate.status == "complete" and debate.report and Path(debate.report).is_file():  # noqa: ASYNC240
            return debate
        plan, refused = debate.plan, None
        _require_pupil(plan, coach)
        if not all(debate.has_spoken(plan.rounds, seat.agent) for seat in casting.people(plan)):
            casting.require_person(workspace)
        report.require_writable(workspace.out)
        if debate.status != "complete":
            spares = tuple(casting.vet(model, [plan.language], workspace) for model in fallback) or plan.fallback
            debate.plan = plan = plan.model_copy(update={"fallback": spares})
            workspace.watcher.planned(plan)
            refused = await _check(plan, workspace, verdict_only=_is_over(debate), fetch=fetch)
        history.change_setup(id, workspace.setup)
        return await _Session(debate, workspace).run(refused, coach)


async def rejudge(id: str, moderators: Sequence[str], changes: Setup, watcher: Watcher) -> Debate:
    """Add another verdict to a debate whose turns are all there. If that fails, the debate stays as it was."""
    id, setup = stored_setup(id, changes)
    async with opened(setup.model_copy(update={"budget_usd": changes.budget_usd}), watcher) as workspace:
        with workspace.history.claim(id):
            debate = workspace.history.debate(id)
            if not _is_over(debate):
                raise InputError(f"Debate {id} is not over yet. Finish it first: debate resume {id}")
            panel = list(dict.fromkeys(casting.vet(model, [debate.plan.language], workspace) for model in moderators))
            report.require_writable(workspace.out)
            await workspace.check_models(panel)
            session = _Session(debate, workspace)
            session.emit(await conclude(debate, panel, session.kit(Budget(changes.budget_usd), fallback=())))
            session.finish("complete")
            return debate


def stored_setup(id: str, changes: Setup) -> tuple[str, Setup]:
    """The whole id, and the setup that it was started with, overlaid with what `changes` gives."""
    with closing(History(home())) as history:
        entry = history.find(id)
        if entry.parent:
            raise InputError(f"{entry.id} is part of an evaluation. Use that one's id: {entry.parent}")
        setup = history.setup(entry.id)
    given = changes.model_dump(exclude={"folder"}, exclude_defaults=True)
    return entry.id, setup.model_copy(update=given)


def _require_motion(plan: Plan, workspace: Workspace) -> None:
    """Where no model can restate an open question, say so before one is downloaded."""
    phrases = workspace.phrases(plan.language)
    restated = any(seat.option for seat in plan.seats) or not workspace.settings.profile(plan.moderators[0]).small
    if not (restated or grammar.can_take_sides(grammar.last_resort(plan.topic, phrases) or plan.topic, phrases)):
        raise InputError(grammar.open_question(plan.topic), code="open-question", topic=plan.topic)


def _require_pupil(plan: Plan, coach: Coach | None) -> None:
    if coach and not casting.people(plan):
        raise InputError("--coach advises a person, and this debate seats none. Leave it out, or use -a for=human.")


def _is_over(debate: Debate) -> bool:
    return len(debate.speeches) == debate.plan.rounds * len(debate.plan.seats)


async def _check(plan: Plan, workspace: Workspace, *, verdict_only: bool = False, fetch: bool) -> AccountError | None:
    """A refused key stops the debate only once it is stored, so that it can be resumed with a good one."""
    check = partial(workspace.check_models, occasion=plan.model_dump_json())
    needed = plan.moderators if verdict_only else models_of(plan)
    models = [model for model in needed if model != HUMAN and (fetch or not model.startswith(("local:", "nli:")))]
    try:
        # With a fallback the debate can go on without any one of its models; a lost judge leaves positions unknown.
        await check(models, lenient=bool(plan.fallback))
        await check(model for model in plan.fallback if not model.startswith("local:"))
    except AccountError as error:
        return error
    return None


class _Session:
    """One process's work on one claimed debate."""

    def __init__(self, debate: Debate, workspace: Workspace) -> None:
        self._debate = debate
        self._workspace = workspace

    def emit(self, *events: Event) -> None:
        self._workspace.history.append(self._debate.id, *events)
        for event in events:
            self._debate.apply(event)
            self._workspace.watcher.event(self._debate, event)

    def kit(self, budget: Budget, *, fallback: tuple[str, ...]) -> Kit:
        plan = self._debate.plan
        return self._workspace.kit(plan.language, self.emit, budget, fallback=fallback, sources=plan.sources)

    async def run(self, refused: AccountError | None, coach: Coach | None) -> Debate:
        debate = self._debate
        spent = sum(called.call.usage.cost_usd or 0 for called in debate.calls)
        kit = self.kit(Budget(self._workspace.setup.budget_usd, spent_usd=spent), fallback=debate.plan.fallback)
        kit.caller.coach = partial(coach, debate, self._workspace, kit) if coach else None
        try:
            self.emit(Changed(status="running"))
            if refused:
                raise refused
            if debate.plan.sources:
                await anyio.to_thread.run_sync(kit.shelf.index, abandon_on_cancel=True)
            await conduct(debate, kit)
            if kit.caller.coach:  # on the last turns; after the verdict, which has first call on the budget
                for seat in casting.people(debate.plan):
                    await kit.caller.coach(seat.agent)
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
        events: list[Event] = [Changed(status=status, reason=reason, code=code)]
        if debate.speeches:
            path = report.save(
                text or report.markdown(debate), self._workspace.out, title=debate.plan.topic, id=debate.id
            )
            events.insert(0, Reported(path=str(path)))
        self.emit(*events)

    def _stop(self, status: Status, reason: str | None = None, code: ErrorCode | None = None) -> None:
        """The disk may be the very cause. What was committed stays, and the caller still learns the reason."""
        try:
            self.finish(status, reason, code)
        except StoreError:
            with suppress(StoreError):
                self.emit(Changed(status=status, reason=reason, code=code))
