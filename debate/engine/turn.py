"""One turn: prompt, call, clean, judge, repair, store."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from debate.core.events import Attempt, Motion, Problem, Turn, TurnStatus
from debate.core.plan import HUMAN, Plan
from debate.core.state import Debate
from debate.engine.cleaner import CleanedText, strip_declarations, strip_labels, whole_sentences
from debate.engine.client import Completion
from debate.engine.context import RunContext, cleaner_for
from debate.engine.flaws import find_flaws, is_concrete, mentions_people
from debate.engine.judge import JudgeInput
from debate.engine.motion import parse_motion
from debate.engine.prompts import TurnContext, hears_transcript, main_point, speech_request
from debate.engine.recall import Line, render_memory
from debate.errors import ModelError
from debate.inputs.passages import Excerpt
from debate.models.protocol import Request
from debate.records import Judgment
from debate.text import sentences
from debate.text.sentences import estimate_tokens
from debate.text.terms import terms

# One turn: prompt, call, review, repair, commit.

# How much each problem counts when every draft has some and the least bad is kept.
_WEIGHT = {"defection": 100, "empty": 60, "loop": 50, "other-side": 40, "language": 30, "took-side": 20, "no-side": 20}


async def take_turn(cue: TurnContext, ctx: RunContext) -> None:
    """Emit the seat's turn. If its model fails, emit a failed turn and raise."""
    if cue.seat.model == HUMAN:
        await _hear(cue, ctx)
        return
    attempts: list[Attempt] = []
    try:
        await _draft(attempts, cue, ctx)
    except ModelError as error:
        failed = Turn(
            round=cue.round, agent=cue.seat.agent, status="failed", attempts=tuple(attempts), error=str(error)
        )
        ctx.client.emit(failed)
        raise
    usable = [index for index, attempt in enumerate(attempts) if attempt.text]
    kept = min(usable, key=lambda index: sum(_WEIGHT.get(problem.kind, 10) for problem in attempts[index].problems))
    status = status_of(attempts[kept], cue)
    ctx.client.emit(Turn(round=cue.round, agent=cue.seat.agent, status=status, attempts=tuple(attempts), kept=kept))


async def _hear(cue: TurnContext, ctx: RunContext) -> None:
    """A person's words stand as they are: no rule cleans them and no judge reads them."""
    text = await ctx.client.ask_human(cue.seat.agent, cue.round)
    said = Attempt(model=HUMAN, raw=text, draft=text, text=text)
    ctx.client.emit(Turn(round=cue.round, agent=cue.seat.agent, status="unknown", attempts=(said,), kept=0))
    if estimate_tokens(text) > cue.plan.context_tokens:
        ctx.client.notice("A person's turn is longer than `context.tokens`, so the other seats hear only part of it.")


async def _draft(attempts: list[Attempt], cue: TurnContext, ctx: RunContext) -> None:
    """Add drafts until one is sound or the repairs run out. At least one of them has text."""
    drafts_left = 1 + (cue.plan.repairs if cue.plan.enforce == "repair" else 0)
    failures_left = ctx.settings.limits.attempts
    while drafts_left and failures_left:
        problems = attempts[-1].problems if attempts else ()
        ctx.client.listener.started(cue.seat.agent, cue.round, problems=problems)
        build = partial(_request, cue, ctx, len(attempts), problems)
        answer = await ctx.client.ask(cue.seat.model, build, "speech", agent=cue.seat.agent)
        attempts.append(await review(answer, cue, ctx))
        if not attempts[-1].problems:
            return
        if attempts[-1].text:
            drafts_left -= 1
        elif not answer.cached:  # otherwise a resumed debate would replay the same failures for ever
            failures_left -= 1
    if not any(attempt.text for attempt in attempts):
        raise ModelError(
            f"{attempts[-1].model} wrote no finished sentence of its own in {len(attempts)} attempts. "
            "Raise its profile's max_tokens, or seat another model."
        )


def _request(cue: TurnContext, ctx: RunContext, attempt: int, problems: tuple[Problem, ...], model: str) -> Request:
    return speech_request(
        cue, ctx.settings.profile(model), ctx.phrases, ctx.source_index, attempt=attempt, problems=problems
    )


# Tidy, clean and judge one draft, and name what is wrong with it.

_COMPARED_TURNS = 24  # for repetition; keeps the cost of a turn flat in a long debate


async def review(answer: Completion, cue: TurnContext, ctx: RunContext) -> Attempt:
    reply, anchor = answer.reply, answer.request.prefill
    draft = _framed(reply.text, cue, truncated=reply.truncated)
    attempt = Attempt(
        model=reply.model,
        raw=reply.text,
        anchor=anchor,
        draft="",
        text="",
        removed=(reply.text,),
        truncated=reply.truncated,
        sent=reply.sent,
        problems=(Problem(kind="unusable"),),
    )
    if not draft.text.strip() or anchor.startswith(draft.text.rstrip(". ")):
        return attempt

    cleaned = cleaner_for(cue.seat.stance, ctx.settings.profile(reply.model), ctx.rules).clean(draft.text)
    problems = [Problem(kind="defection", evidence=sentence) for sentence in cleaned.defections[:2]]
    if cue.plan.enforce in ("off", "prompt") or problems:  # a defection is shown as it is, never tidied
        cleaned = CleanedText(draft.text)
    elif not cleaned.text:
        problems.append(Problem(kind="empty", evidence=cleaned.removed[0]))
        cleaned = CleanedText(draft.text)

    own_words = cleaned.text.removeprefix(anchor).strip()
    problems += _flaws(own_words, cue, ctx)
    problems += _unmet(cleaned.text, own_words, cue, ctx)
    # Where the rules have already rejected a draft, a judge's reading would change nothing.
    reading = None if problems else await _read(own_words, cue, ctx)
    if reading:
        problems += _drift(reading, own_words, cue)
    return attempt.model_copy(
        update={
            "draft": draft.text,
            "text": cleaned.text,
            "removed": (*draft.removed, *cleaned.removed),
            "caveats": cleaned.removed,
            "reading": reading,
            "problems": tuple(problems),
        }
    )


def status_of(attempt: Attempt, cue: TurnContext) -> TurnStatus:
    """`held` needs evidence: a reading that agrees, or a stance that the rules alone define."""
    stance = cue.seat.stance
    if attempt.problems:
        return "drifted"
    if attempt.reading and attempt.reading.position != "unknown":
        return "held"
    by_rules = not (stance.side or stance.claim) and bool(stance.requires or stance.redraft)
    return "held" if by_rules and cue.plan.judge and not attempt.reading else "unknown"


def _framed(text: str, cue: TurnContext, *, truncated: bool) -> CleanedText:
    seat = cue.seat
    others = [name for other in cue.plan.seats if other != seat for name in (other.agent, other.label)]
    tidied = strip_labels(text.strip(), own=(seat.agent, seat.label), others=others, weighs=seat.camp is None)
    if not truncated:
        return tidied
    whole = whole_sentences(tidied.text, cue.plan.language)
    return CleanedText(whole.text, (*tidied.removed, *whole.removed))


def _flaws(own_words: str, cue: TurnContext, ctx: RunContext) -> list[Problem]:
    flaws = find_flaws(
        own_words,
        ctx.rules,
        language=cue.plan.language,
        own_earlier=[turn.own_words for turn in cue.own[-_COMPARED_TURNS:]],
        others_earlier=[turn.own_words for turn in cue.others[-_COMPARED_TURNS:]],
        ignore=(cue.motion.text, cue.motion.claim, cue.motion.counterclaim, cue.claim),
    )
    return [Problem(kind=flaw.kind, evidence=flaw.evidence) for flaw in flaws]


def _unmet(text: str, own_words: str, cue: TurnContext, ctx: RunContext) -> list[Problem]:
    """What the round or the stance asks for, and the speech lacks."""
    if cue.phase.expects == "questions":
        return [] if any(mark in own_words for mark in ("?", "？", "か。", "؟")) else [Problem(kind="no-question")]
    problems = []
    asked = {term for turn in cue.questions for term in terms(turn.own_words)} - set(terms(cue.motion.text))
    if asked and not asked & set(terms(own_words)):
        problems.append(Problem(kind="no-answer", evidence=cue.questions[0].own_words[-300:]))
    if cue.seat.stance.requires == "criteria" and not is_concrete(text, ctx.rules):
        problems.append(Problem(kind="no-criteria"))
    if cue.seat.stance.requires == "people" and not mentions_people(own_words, ctx.rules):
        problems.append(Problem(kind="no-people"))
    return problems


async def _read(own_words: str, cue: TurnContext, ctx: RunContext) -> Judgment | None:
    judge, stance = cue.plan.judge, cue.seat.stance
    if judge is None or cue.phase.expects == "questions" or not (stance.side or stance.claim or stance.requires):
        return None
    if not cue.seat.camp and not ctx.judges.judge(judge).detects_neutral:
        return None
    motion: Motion = parse_motion(stance.claim, ctx.phrases) if stance.claim else cue.motion
    judge_input = JudgeInput(motion, strip_declarations(own_words, ctx.rules), ctx.phrases)
    return await ctx.judges.read(judge, judge_input, ctx.client)


def _drift(reading: Judgment, own_words: str, cue: TurnContext) -> list[Problem]:
    stance = cue.seat.stance
    evidence = reading.quote or main_point(own_words, cue.plan.language)
    expected = "for" if stance.claim else stance.side
    if expected and reading.position not in (expected, "unknown"):
        if expected == "neutral":
            return [Problem(kind="took-side", evidence=evidence)]
        return [Problem(kind="no-side" if reading.position == "neutral" else "other-side", evidence=evidence)]
    if stance.requires and reading.concrete is False:
        return [Problem(kind="no-criteria" if stance.requires == "criteria" else "no-people")]
    return []


# What a seat is told of the rounds that have left its window.

_HINT_TOKENS = 60


async def reminded(cue: TurnContext, debate: Debate, ctx: RunContext) -> TurnContext:
    """`cue` with its memory, in the forms that the seat's model and its fallbacks can read."""
    plan, newest = cue.plan, cue.round - cue.plan.context_rounds - 1
    if newest < 1 or not plan.memory_tokens or plan.pressure:
        return cue
    old = [turn for turn in cue.heard if turn.round <= newest]
    query = [turn.own_words for turn in {turn.agent: turn for turn in cue.others}.values()]
    profiles = [ctx.settings.profile(model) for model in (cue.seat.model, *plan.fallback)]
    readers = [profile for profile in profiles if hears_transcript(plan, cue.seat, profile)]
    if readers:
        found = await ctx.memory.recall(
            lines_of(old, plan),
            query,
            # Never a summary of later rounds, though there may be one: the prompt must not depend on who was faster.
            summary=summary.text if (summary := debate.summary_through(newest)) else "",
            budget_tokens=min(plan.memory_tokens, readers[0].reads_tokens // 4),
            speaker=cue.seat.label,
            by_meaning=bool(plan.moderators),  # an evaluation makes only the calls that it estimated
        )
        cue = replace(cue, memory=render_memory(found, ctx.phrases))
    if len(readers) < len(profiles):
        # Only its own words: a small model copies what it is shown, and a rival's would pull it over.
        own = lines_of((turn for turn in old if turn.agent == cue.seat.agent), plan)
        room, hint = min(plan.memory_tokens, _HINT_TOKENS), []
        for line in ctx.memory.hint(own, query):
            if estimate_tokens(line.text) <= room:
                hint.append(line.text)
                room -= estimate_tokens(line.text)
        cue = replace(cue, hint=" ".join(hint))
    return cue


def lines_of(turns: Iterable[Turn], plan: Plan) -> list[Line]:
    """Without pre-filled starts, which only repeat the motion or a rival."""
    return [Line(turn.round, plan.seat(turn.agent).label, turn.own_words) for turn in turns]


# Sort the user's documents for a small model, which cites every fact it is shown as if it were on its side.

_MOST_FACTS = 8
_FACT_TOKENS = range(8, 60)


async def briefed(cue: TurnContext, ctx: RunContext) -> TurnContext:
    """`cue` with one sentence of the documents that the seat's model reads as supporting it and has not yet cited."""
    seat, profile = cue.seat, ctx.settings.profile(cue.seat.model)
    argues = seat.camp and cue.phase.expects == "speech"
    if not (cue.plan.sources and argues) or hears_transcript(cue.plan, seat, profile):
        return cue
    motion = parse_motion(seat.stance.claim, ctx.phrases) if seat.stance.claim else cue.motion
    facts = [
        replace(excerpt, text=" ".join(sentence.split()))
        for excerpt in ctx.source_index.select(f"{cue.motion.text} {cue.claim}", profile.reads_tokens // 2)
        for sentence in sentences.split(excerpt.text, cue.plan.language)
        if estimate_tokens(sentence) in _FACT_TOKENS and sentence.rstrip().endswith((".", "。"))
    ]
    supporting: list[tuple[float, Excerpt]] = []
    for fact in facts[:_MOST_FACTS]:  # both sides ask the same questions, so the cache answers the second
        reading = await ctx.judges.read(seat.model, JudgeInput(motion, fact.text, ctx.phrases), ctx.client)
        cited = any(fact.text.replace('"', "'") in turn.text for turn in cue.own)
        if reading.position == (seat.stance.side or "for") and not cited:
            supporting.append((reading.confidence or 0, fact))
    return replace(cue, evidence=max(supporting, key=lambda pair: pair[0])[1]) if supporting else cue
