"""Answer a question about a stored debate."""

from collections.abc import Sequence
from dataclasses import replace

from debate import report
from debate.core.config.settings import MAX_TOPIC_CHARACTERS
from debate.core.events import Answered
from debate.core.plan import HUMAN, Plan, RunOptions, Seat
from debate.core.result import Answer, claims_of
from debate.core.state import Debate, total_usage
from debate.engine.cleaning.cleaner import strip_declarations, strip_labels, whole_sentences
from debate.engine.client import Completion
from debate.engine.context import RunContext, cleaner_for
from debate.engine.lifecycle import disclose, follow_up_budget, save_report, stored_run_options
from debate.engine.log import EventLog, RunListener
from debate.engine.memory.memory import lines_of
from debate.engine.memory.recall import render_memory
from debate.engine.moderator.answers import FollowUp, cite_turns, related_turns
from debate.engine.moderator.transcript import Transcript
from debate.engine.motion import motion_for
from debate.engine.planning.selection import validate_model
from debate.engine.research.documents import moderator_research
from debate.engine.session import Session, open_session
from debate.errors import InputError, ModelError
from debate.text.redaction import without_secrets
from debate.text.safe import one_line

_MEMORY_TOKENS = 400


async def ask(
    id: str,
    question: str,
    changes: RunOptions,
    listener: RunListener,
    *,
    seat: str | None = None,
    model: str | None = None,
) -> tuple[Debate, Answer]:
    """Store the answer, and add it to the report. If the model fails, only its calls are recorded."""
    id, run_options = stored_run_options(id, changes)
    async with open_session(run_options, listener) as session:
        return await ask_in(id, question, session, seat=seat, model=model, budget_usd=changes.budget_usd)


async def ask_in(
    id: str,
    question: str,
    session: Session,
    *,
    seat: str | None = None,
    model: str | None = None,
    budget_usd: float | None = None,
) -> tuple[Debate, Answer]:
    """As `ask`, with the full id. See `follow_up_budget` for `budget_usd`."""
    question = _question(question)
    with session.history.claim_debate(id) as debate:
        plan, calls_before = debate.plan, len(debate.calls)
        if not (debate.motion and debate.speeches):
            raise InputError(
                f"Debate {id} has no speech to ask about. Go on with it first: debate resume {id}", code="unfinished"
            )
        speaker = None if seat is None else _find_seat(seat, plan)
        model = validate_model(model or (speaker.model if speaker else plan.moderators[0]), [plan.language], session)
        report.require_writable(session.out)
        await session.check_models([model])
        written = report.markdown(debate)
        log = EventLog(session.listener, debate, session.history)
        budget = follow_up_budget(debate, budget_usd, session.history)
        ctx = session.run_context(
            plan.language, log.emit, budget, fallback=plan.fallback, sources=plan.sources, models=[*plan.models, model]
        )
        if model not in plan.models:
            disclose(debate, [model], session, ctx)
        transcript = Transcript.of(debate, claims=claims_of(debate))
        verdict = None if debate.needs_verdict else debate.verdict
        follow_up = FollowUp(transcript, verdict, question, speaker, tuple(debate.answers))
        log.emit(answered := await _answer(follow_up, model, debate, ctx))
        save_report(debate, session, log, replacing=written)
        usage = total_usage(called.call for called in debate.calls[calls_before:])
        return debate, Answer(id=id, question=question, answer=answered.answer, by=answered.by, usage=usage)


def _question(text: str) -> str:
    if len(text) > MAX_TOPIC_CHARACTERS:
        raise InputError(
            f"The question has {len(text):,} characters, and the limit is {MAX_TOPIC_CHARACTERS:,}. "
            "Shorten it, or add the facts with: debate extend ID --source FILE",
            code="text-length",
            most=MAX_TOPIC_CHARACTERS,
        )
    if not any(character.isalnum() for character in text):
        raise InputError(
            'The question is empty. Give one, as in: debate ask ID "What if our budget halves?"', code="empty-question"
        )
    return one_line(without_secrets(text))


def _find_seat(name: str, plan: Plan) -> Seat:
    wanted = name.strip().casefold()
    found: Sequence[Seat] = [seat for seat in plan.seats if wanted == seat.agent.casefold()] or [
        seat for seat in plan.seats if wanted in (seat.label.casefold(), seat.stance_name.casefold())
    ]
    if len(found) != 1:
        names = ", ".join(seat.option or seat.agent for seat in found or plan.seats)
        raise InputError(f"{'Several seats are' if found else 'No seat is'} named `{name[:64]}`. Choose from: {names}")
    if found[0].model == HUMAN:
        raise InputError(f"A person spoke for `{name}`, so no model can answer for it. Leave --seat out.")
    return found[0]


async def _answer(follow_up: FollowUp, model: str, debate: Debate, ctx: RunContext) -> Answered:
    """A seat that gives up its stance is asked again."""
    transcript, seat, plan = follow_up.transcript, follow_up.seat, follow_up.transcript.plan
    evidence = await moderator_research(transcript, model, debate, ctx, follow_up.question)
    follow_up = replace(follow_up, transcript=replace(transcript, evidence=evidence))
    if transcript.is_abridged(ctx.profile(model)):
        lines = lines_of(transcript.speeches, plan)
        recalled = await ctx.memory.recall(lines, [follow_up.question], budget_tokens=_MEMORY_TOKENS)
        follow_up = replace(follow_up, memory=render_memory(recalled, ctx.phrases))

    async def answer(name: str) -> Completion:
        request = ctx.moderator(name).answer_request(follow_up)
        request = replace(request, attempt=attempt, sampling={} if attempt else request.sampling)
        return await ctx.client.ask(name, request, "answer")

    attempt, tries, problem = 0, 1 + plan.repairs, ""
    while tries:
        completion = await ctx.with_fallback(model, answer, debate)
        reply = completion.reply
        text = whole_sentences(reply.text, plan.language).text if reply.truncated else reply.text
        problem = "wrote no finished sentence"
        if seat and plan.enforce in ("clean", "repair"):
            text = strip_labels(text.strip(), own=(seat.agent, seat.label), others=()).text
            cleaner = cleaner_for(seat.stance, ctx.profile(reply.model), ctx.rules)
            cleaned = cleaner.clean(text, transcript.motion.text)
            if any(map(cleaner.is_certain, cleaned.defections)) or (
                cleaned.defections and not await _keeps_side(text, seat, transcript, ctx)
            ):
                text, problem = "", "gave up its stance"
            else:
                text = cleaned.text
        if text.strip():
            text, cites = cite_turns(text.strip(), transcript)
            return Answered(
                question=follow_up.question,
                answer=text,
                agent=seat.agent if seat else None,
                model=reply.model,
                related=() if cites else related_turns(text, transcript),
            )
        attempt += 1
        if not completion.cached:  # or asking again would replay the same failures
            tries -= 1
    raise ModelError(f"{model} {problem} in every answer. Ask again, or name another with --model.", model=model)


async def _keeps_side(text: str, seat: Seat, transcript: Transcript, ctx: RunContext) -> bool:
    if not (judge := transcript.plan.judge):
        return False
    motion = motion_for(seat, transcript.motion, ctx.phrases)
    judgment = await ctx.judge(judge).read(motion, strip_declarations(text, ctx.rules))
    return judgment.position == seat.stance.expected_position
