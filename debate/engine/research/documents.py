"""Research before a speech, a verdict or an answer: a model asks, code looks it up, and the log keeps both.

Those who research at the same time go step by step together, and their look-ups are run in seat order. So the ids of
the evidence, and with them every later prompt, do not depend on which reply came first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from debate.core.events import Motion
from debate.core.evidence import Evidence, EvidenceFound, Inquiry, ResearchAsked
from debate.core.plan import HUMAN, Plan
from debate.core.state import Debate
from debate.engine.client import gather
from debate.engine.context import RunContext
from debate.engine.evidence.lookups import look_up
from debate.engine.moderator.transcript import Transcript
from debate.engine.motion import asked_text, question_in
from debate.engine.prompts.documents import latest_evidence
from debate.engine.speaker.turn import TurnContext
from debate.errors import Coded, ContextError, ModelError
from debate.models.protocol import Request


@dataclass(frozen=True)
class ResearchJob:
    inquiry: Inquiry
    model: str
    question: str
    request: Callable[[str, tuple[Evidence, ...], str], Request]
    """From the model, the evidence so far and the task."""


def seat_research(turn: TurnContext, model: str, debate: Debate, ctx: RunContext) -> list[ResearchJob]:
    """A seat with only extracts may research before each speech, and one that has read everything before its first.

    A lean model pays for a look-up in seconds, so only its sides research, and only before their first speech.
    """

    def request(model: str, evidence: tuple[Evidence, ...], task: str) -> Request:
        return ctx.speaker(model).research_request(replace(turn, evidence=evidence), task)

    plan, seat = turn.plan, turn.seat
    openings = (1, *(extension.first_round for extension in debate.extensions))
    if model == HUMAN or plan.pressure or not ctx.needs_research(model, debate):
        return []
    is_lean = ctx.profile(model).lean
    if is_lean and not (seat.camp or plan.is_panel):
        return []
    if turn.round not in openings and (is_lean or ctx.reads_whole(model, debate)):
        return []
    return [ResearchJob(Inquiry(agent=seat.agent, round=turn.round), model, _question(plan, turn.motion, ctx), request)]


async def moderator_research(
    transcript: Transcript, model: str, debate: Debate, ctx: RunContext, question: str = ""
) -> tuple[Evidence, ...]:
    """Research for the verdict, or for the answer to `question`. Returns all the evidence of the debate."""

    def request(model: str, evidence: tuple[Evidence, ...], task: str) -> Request:
        goal = ctx.phrases("research-question", question=question) if question else ctx.phrases("research-verdict")
        return ctx.moderator(model).research_request(replace(transcript, evidence=evidence), f"{goal} {task}")

    inquiry = Inquiry(agent=None, round=transcript.plan.rounds + 1, question=question)
    if ctx.needs_research(model, debate):
        asked = question or _question(transcript.plan, transcript.motion, ctx)
        await research([ResearchJob(inquiry, model, asked, request)], debate, ctx)
    return tuple(debate.evidence)


async def research(jobs: Sequence[ResearchJob], debate: Debate, ctx: RunContext) -> None:
    """Take the steps that the log lacks. A model that fails here still gets to speak, without more evidence."""
    active = list(jobs)
    while active := [job for job in active if not _is_done(job, debate, ctx)]:
        active = [job for job in await gather([partial(_ask, job, debate, ctx) for job in active]) if job]
        for job in active:
            await _run_step(job, debate, ctx)


def _question(plan: Plan, motion: Motion, ctx: RunContext) -> str:
    text = asked_text(plan, motion)
    return question_in(text, ctx.phrases) or text


def _is_done(job: ResearchJob, debate: Debate, ctx: RunContext) -> bool:
    steps = debate.research.get(job.inquiry, [])
    if not steps or steps[-1].found is None:
        return False
    last = steps[-1]
    wants_more = last.asked.goes_on or any(each.failed for each in last.found or ())
    return len(steps) >= ctx.researcher(job.model).max_steps or not (last.asked.lookups and wants_more)


async def _ask(job: ResearchJob, debate: Debate, ctx: RunContext) -> ResearchJob | None:
    """The job, if it now has a step to run, with the model that asked for it. That may be a fallback."""
    steps, evidence = debate.research.get(job.inquiry, []), tuple(debate.evidence)
    if steps and steps[-1].found is None:
        return job

    async def ask(model: str) -> tuple[str, ResearchAsked]:
        request_for = partial(job.request, model, evidence)
        return model, await ctx.researcher(model).ask(job.inquiry, job.question, request_for, len(steps))

    try:
        model, asked = await ctx.with_fallback(job.model, ask, debate, agent=job.inquiry.agent)
    except ModelError as error:
        if not (isinstance(error, ContextError) or ctx.client.is_unavailable(job.model)):  # the next call says those
            ctx.client.notice(Coded(f"The research of {job.inquiry.by} stopped. {error}", "research-stopped"))
        return None
    ctx.client.emit(asked)
    return replace(job, model=model)


async def _run_step(job: ResearchJob, debate: Debate, ctx: RunContext) -> None:
    library, room = ctx.library, ctx.profile(job.model).evidence_tokens
    view = await ctx.open_documents(job.model, debate)
    researcher = ctx.researcher(job.model)
    budget = room // researcher.share_of_room
    found: list[Evidence] = []
    for lookup in debate.research[job.inquiry][-1].asked.lookups:
        extents = (each.extent for each in latest_evidence([*debate.evidence, *found], room) if each.extent)
        known = frozenset[int]().union(*map(library.positions, extents))
        seen = known | view.positions if researcher.skips_seen else ()
        for each in await look_up(lookup, job.inquiry, library, ctx.phrases, budget_tokens=budget, seen=seen):
            if researcher.skips_seen or not (each.extent and known.issuperset(library.positions(each.extent))):
                found.append(each.model_copy(update={"id": f"E{len(debate.evidence) + len(found) + 1}"}))
    ctx.client.emit(EvidenceFound(inquiry=job.inquiry, evidence=tuple(found)))
