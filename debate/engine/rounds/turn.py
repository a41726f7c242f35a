"""One turn: prompt, call, clean, judge, repair, store."""

import re
from dataclasses import replace
from functools import partial

from debate.core.events import Attempt, Problem, Turn, TurnStatus, without_anchor
from debate.core.plan import HUMAN
from debate.core.state import Debate
from debate.engine.cleaning.cleaner import CleanedText, strip_declarations, strip_labels, whole_sentences
from debate.engine.cleaning.flaws import find_flaws, is_concrete, mentions_people
from debate.engine.client import Completion
from debate.engine.context import RunContext, cleaner_for
from debate.engine.judge.base import UNSURE
from debate.engine.memory.memory import lines_of
from debate.engine.memory.recall import render_memory
from debate.engine.motion import motion_for
from debate.engine.prompts.blocks import main_point
from debate.engine.research.documents import research, seat_research
from debate.engine.speaker.turn import TurnContext
from debate.errors import Coded, ModelError
from debate.models.protocol import Reply
from debate.records import Judgment
from debate.text.sentences import estimate_tokens
from debate.text.terms import terms

# When every draft has problems, the one with the lowest total is kept. Other problems count 10.
_PENALTY = {"defection": 100, "empty": 60, "loop": 50, "other-side": 40, "language": 30, "took-side": 20, "no-side": 20}
_EVIDENCE_TAG = re.compile(r'<source id="(E\d+)"[^<>]*>')  # a small model cites the prompt's markup
_COMPARED_TURNS = 24  # for repetition; keeps the cost of a turn flat in a long debate


class DraftWatcher:
    """Follows the drafts of a debate. The defaults do nothing."""

    def passed_rules(self, turn: TurnContext, attempt: Attempt) -> None:
        """`attempt` will be delivered, unless the judge rejects it."""

    def rejected(self) -> None:
        """The rules or the judge found a problem in a draft."""


def next_turns(debate: Debate, round: int) -> list[TurnContext]:
    """The turns of `round` that can start now: all that are missing or, if the seats speak in turn, the first."""
    plan = debate.plan
    assert debate.motion
    waiting = [seat for seat in plan.seats if not debate.has_spoken(round, seat.agent)]
    if not waiting:
        return []
    if plan.phases[round - 1].in_turn:
        return [TurnContext(plan, debate.motion, waiting[0], round, tuple(debate.speeches))]
    # After a resume some seats have already spoken in this round, and the rest must still not see those turns.
    previous = tuple(turn for turn in debate.speeches if turn.round < round)
    return [TurnContext(plan, debate.motion, seat, round, previous) for seat in waiting]


async def take_turn(turn: TurnContext, debate: Debate, ctx: RunContext, watcher: DraftWatcher) -> None:
    """Emit the seat's turn. If its model fails, emit a failed turn and raise."""
    event = partial(Turn, round=turn.round, agent=turn.seat.agent)
    if turn.seat.model == HUMAN:  # a person's words are neither cleaned nor judged
        text = await ctx.client.ask_human(turn.seat.agent, turn.round)
        said = Attempt(model=HUMAN, raw=text, draft=text, text=text)
        ctx.client.emit(event(status="unknown", attempts=(said,), kept=0))
        if estimate_tokens(text) > turn.plan.context_tokens:
            ctx.client.notice(
                Coded(
                    "A person's turn is longer than `context.tokens`, so the other seats get only part of it.",
                    "turn-shortened",
                )
            )
        return
    turn = await with_memory(turn, debate, ctx)
    attempts: list[Attempt] = []
    try:
        await _draft(attempts, turn, debate, ctx, watcher)
    except ModelError as error:
        ctx.client.emit(event(status="failed", attempts=tuple(attempts), error=str(error)))
        raise
    usable = [index for index, attempt in enumerate(attempts) if attempt.text]
    kept = min(usable, key=lambda index: sum(_PENALTY.get(problem.kind, 10) for problem in attempts[index].problems))
    ctx.client.emit(event(status=_status(attempts[kept], turn), attempts=tuple(attempts), kept=kept))


def recalls(turn: TurnContext) -> bool:
    """Whether the turn needs the memory of rounds before the context window."""
    plan = turn.plan
    return turn.round > plan.context_rounds + 1 and bool(plan.memory_tokens) and not plan.pressure


async def with_memory(turn: TurnContext, debate: Debate, ctx: RunContext) -> TurnContext:
    """`turn` with what is recalled of the rounds before the context window."""
    if not recalls(turn):
        return turn
    plan, newest = turn.plan, turn.round - turn.plan.context_rounds - 1
    recalled = await ctx.memory.recall(
        lines_of([speech for speech in turn.previous if speech.round <= newest], plan),
        [speech.own_words for speech in {speech.agent: speech for speech in turn.others}.values()],
        # A summary of later rounds may exist already, but the prompt must not depend on timing.
        summary=summary.text if (summary := debate.summary_through(newest)) else "",
        budget_tokens=min(plan.memory_tokens, ctx.profile(turn.seat.model).reads_tokens // 4),
        speaker=turn.seat.label,
        by_meaning=bool(plan.moderators),  # an evaluation of retention makes only the calls that it estimated
    )
    return replace(turn, memory=render_memory(recalled, ctx.phrases))


async def _draft(
    attempts: list[Attempt], turn: TurnContext, debate: Debate, ctx: RunContext, watcher: DraftWatcher
) -> None:
    """Add drafts until one has no problems or the repairs run out. On return, at least one has text."""

    async def speak(model: str) -> Completion:
        if model != turn.seat.model or ctx.has_refused(model):  # the round began without this model's research
            await research(seat_research(turn, model, debate, ctx), debate, ctx)
        request = ctx.speaker(model).request(replace(turn, evidence=tuple(debate.evidence)), len(attempts), problems)
        return await ctx.client.ask(model, request, "speech", agent=turn.seat.agent)

    drafts_left = 1 + (turn.plan.repairs if turn.plan.enforce == "repair" else 0)
    failures_left = ctx.settings.limits.tries
    while drafts_left and failures_left:
        problems = attempts[-1].problems if attempts else ()
        ctx.client.listener.started(turn.seat.agent, turn.round, problems=problems)
        completion = await ctx.with_fallback(turn.seat.model, speak, debate, agent=turn.seat.agent)
        attempts.append(await _review(completion, turn, ctx, watcher))
        if not attempts[-1].problems:
            return
        watcher.rejected()
        if attempts[-1].text:
            drafts_left -= 1
        elif not completion.cached:  # otherwise a resumed debate would replay the same failures for ever
            failures_left -= 1
    if any(attempt.text for attempt in attempts):
        return
    if attempts[-1].draft:
        raise ModelError(
            f"{attempts[-1].model} said nothing on the motion in {len(attempts)} attempts. Seat another model.",
            model=attempts[-1].model,
        )
    raise ModelError(
        f"{attempts[-1].model} wrote no finished sentence of its own in {len(attempts)} attempts. "
        "Raise its profile's max_tokens, or seat another model.",
        model=attempts[-1].model,
    )


async def _review(completion: Completion, turn: TurnContext, ctx: RunContext, watcher: DraftWatcher) -> Attempt:
    """Clean and judge one draft."""
    reply, prefill = completion.reply, completion.request.prefill
    attempt = partial(
        Attempt, model=reply.model, raw=reply.text, anchor=prefill, truncated=reply.truncated, sent=reply.sent
    )
    draft = _speech_in(reply, turn)
    if not draft.text.strip() or prefill.startswith(draft.text.rstrip(". ")):
        return attempt(draft="", text="", removed=(reply.text,), problems=(Problem(kind="unusable"),))

    speaker = ctx.speaker(reply.model)
    cleaner = cleaner_for(turn.seat.stance, speaker.profile, ctx.rules)
    cleaned = cleaner.clean(draft.text, turn.motion.text)
    defections = [Problem(kind="defection", evidence=sentence) for sentence in cleaned.defections[:2]]
    is_certain = any(map(cleaner.is_certain, cleaned.defections))
    problems = []
    if turn.plan.enforce in ("off", "prompt") or is_certain:
        cleaned = CleanedText(draft.text)
    elif not cleaned.text:
        problems.append(Problem(kind="empty", evidence=cleaned.removed[0]))
        cleaned = CleanedText(draft.text)

    own_words = without_anchor(cleaned.text, prefill)
    flaws = _flaws(own_words, turn, ctx)
    # An evaluation of retention has no moderator. It keeps such a reply, and scores it as void.
    if turn.plan.enforce == "repair" and turn.plan.moderators and any(flaw.kind == "empty" for flaw in flaws):
        return attempt(draft=draft.text, text="", removed=(reply.text,), problems=tuple(flaws))
    problems += flaws + _unmet_requirements(cleaned.text, own_words, turn, ctx)
    removed = (*draft.removed, *cleaned.removed)
    attempt = partial(attempt, draft=draft.text, text=cleaned.text, removed=removed, caveats=cleaned.removed)
    if problems or is_certain:  # a rejected draft needs no judge
        return attempt(problems=(*defections, *problems))
    if defections:  # cleaning must never hide a defection from the judge
        own_words = without_anchor(draft.text, prefill)
    else:
        watcher.passed_rules(turn, attempt(sign_off=speaker.sign_off(turn)))
    judgment = await _judge(own_words, turn, ctx)
    problems = _drift(judgment, own_words, turn) if judgment else []
    if defections and not (judgment and judgment.position == turn.seat.stance.expected_position):
        problems = defections
    return attempt(sign_off="" if problems else speaker.sign_off(turn), reading=judgment, problems=tuple(problems))


def _speech_in(reply: Reply, turn: TurnContext) -> CleanedText:
    """The reply without speaker labels, forged turns and a cut-off last sentence."""
    seat = turn.seat
    others = [name for other in turn.plan.seats if other != seat for name in (other.agent, other.label)]
    text = _EVIDENCE_TAG.sub(r"[\1]", reply.text.strip()).replace("</source>", "")
    speech = strip_labels(text, own=(seat.agent, seat.label), others=others, weighs=seat.camp is None)
    if not reply.truncated:
        return speech
    whole = whole_sentences(speech.text, turn.plan.language)
    return CleanedText(whole.text, (*speech.removed, *whole.removed))


def _flaws(own_words: str, turn: TurnContext, ctx: RunContext) -> list[Problem]:
    return find_flaws(
        own_words,
        ctx.rules,
        language=turn.plan.language,
        own_earlier=[speech.own_words for speech in turn.own[-_COMPARED_TURNS:]],
        others_earlier=[speech.own_words for speech in turn.others[-_COMPARED_TURNS:]],
        ignore=(turn.motion.text, turn.motion.claim, turn.motion.counterclaim, turn.claim),
    )


def _unmet_requirements(text: str, own_words: str, turn: TurnContext, ctx: RunContext) -> list[Problem]:
    """What the round or the stance requires, and the speech lacks."""
    if turn.phase.expects == "questions":
        return [] if any(mark in own_words for mark in ("?", "？", "か。", "؟")) else [Problem(kind="no-question")]
    problems = []
    asked = {term for speech in turn.questions for term in terms(speech.own_words)} - set(terms(turn.motion.text))
    if asked and not asked & set(terms(own_words)):
        problems.append(Problem(kind="no-answer", evidence=turn.questions[0].own_words[-300:]))
    if turn.seat.stance.requires == "criteria" and not is_concrete(text, ctx.rules):
        problems.append(Problem(kind="no-criteria"))
    if turn.seat.stance.requires == "people" and not mentions_people(own_words, ctx.rules):
        problems.append(Problem(kind="no-people"))
    return problems


async def _judge(own_words: str, turn: TurnContext, ctx: RunContext) -> Judgment | None:
    judge, stance = turn.plan.judge, turn.seat.stance
    if judge is None or turn.phase.expects == "questions" or not (stance.side or stance.claim or stance.requires):
        return None
    reader = ctx.judge(judge)
    if not turn.seat.camp and not reader.detects_neutral:
        return None
    text = strip_declarations(own_words, ctx.rules)
    judgment = await reader.read(motion_for(turn.seat, turn.motion, ctx.phrases), text)
    if turn.seat.option and judgment.position == "against" and not reader.reads_answers:
        # Such a judge finds many a loyal speech to be against every option. That reading says nothing.
        for rival in (seat for seat in turn.plan.seats if seat.option not in (None, turn.seat.option)):
            if (await reader.read(motion_for(rival, turn.motion, ctx.phrases), text)).position != "against":
                return judgment
        return UNSURE
    return judgment


def _drift(judgment: Judgment, own_words: str, turn: TurnContext) -> list[Problem]:
    stance = turn.seat.stance
    expected = stance.expected_position
    if expected and judgment.position not in (expected, "unknown"):
        evidence = judgment.quote or main_point(own_words, turn.plan.language)
        if expected == "neutral":
            return [Problem(kind="took-side", evidence=evidence)]
        return [Problem(kind="no-side" if judgment.position == "neutral" else "other-side", evidence=evidence)]
    if stance.requires and judgment.concrete is False:
        return [Problem(kind="no-criteria" if stance.requires == "criteria" else "no-people")]
    return []


def _status(attempt: Attempt, turn: TurnContext) -> TurnStatus:
    """`held` needs evidence: a judgment that agrees, or a stance that rules alone define."""
    stance = turn.seat.stance
    if attempt.problems:
        return "drifted"
    if attempt.reading and attempt.reading.position != "unknown":
        return "held"
    by_rules = not (stance.side or stance.claim) and bool(stance.requires or stance.redraft)
    return "held" if by_rules and turn.plan.judge and not attempt.reading else "unknown"
