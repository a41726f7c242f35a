"""Ask a model for advice on a conversation, or on a person's turns in a debate."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from debate.coach.prompts import (
    CoachContext,
    CoachCriterion,
    CoachPrompts,
    latest,
    lines_block,
    load_coach_prompts,
    notes_block,
    recalled,
    shortened,
)
from debate.core.catalog import fill
from debate.core.conversations import Notes
from debate.core.events import Advice, Suggestion
from debate.core.settings import Profile
from debate.core.state import Debate
from debate.engine.client import Completion
from debate.engine.context import RunContext
from debate.engine.flaws import looped, overlap
from debate.engine.prompts import TEXT, array_of, claim_of, join_blocks, object_of, quoted
from debate.engine.recall import Line
from debate.engine.session import Session
from debate.errors import BudgetError, InputError, ModelError
from debate.models.protocol import Message, Request, parse_json
from debate.text import sentences
from debate.text.language import is_foreign
from debate.text.safe import one_line

# The smaller tasks for a model that cannot follow a rubric: yes or no, and one sentence after a pre-filled start.

_LINE_TOKENS = 70
_ENDS = tuple(".!?。！？")


def first_request(scene: CoachContext, profile: Profile, wording: CoachPrompts) -> Request:
    """For their thoughts it hears only their line, or it puts the user's view into their mouth."""
    scene = replace(scene, lines=[line for line in scene.lines if line.speaker != wording("me")] or scene.lines)
    return _small_request(scene, wording("small-intent"), wording("small-intent-start"), profile, wording)


async def advise_small(scene: CoachContext, first: Completion, ctx: RunContext, wording: CoachPrompts) -> Advice:
    """`first` answers `first_request`. The requests go one by one, so that each reuses the start of the last."""
    model = first.reply.model
    mine, theirs = _last(scene, wording)

    async def write(task: str, start: str) -> str:
        def build(name: str) -> Request:
            return _small_request(scene, task, start, ctx.settings.profile(name), wording)

        return _sentence(await ctx.client.ask(model, build, "coach"), (mine, theirs), wording.language)

    replies = [
        Suggestion(approach=move.approach, reasoning=move.reasoning, example=example)
        for move in (wording.debate_moves if scene.setting else wording.moves)
        if (example := await write(fill(move.task, position=scene.position), move.start))
    ]
    if not replies:
        raise ModelError(f"{model} wrote no usable reply. Name a larger model.")
    odds = [await _odds(check, mine, model, ctx, wording) for check in wording.checks] if mine else []
    marks = [(check, check.mark(yes)) for check, yes in zip(wording.checks, odds, strict=False) if yes is not None]
    whole = marks and len(marks) == len(wording.checks)
    faults = tuple(check.improvement for check, mark in marks if mark < 0.5)
    return Advice(
        # In tens from 20 to 80: so few questions can show neither a perfect line nor a hopeless one.
        score=20 + 10 * round(6 * sum(mark for _, mark in marks) / len(marks)) if whole else None,
        strengths=tuple(check.strength for check, mark in marks if mark >= 0.5),
        improvements=faults or ((wording("small-advice"),) if marks else ()),
        intent=(_sentence(first, (), wording.language) or None) if theirs else None,
        replies=tuple(replies),
        caveat=wording("small-caveat-request" if scene.request else "small-caveat"),
    )


def _last(scene: CoachContext, wording: CoachPrompts) -> tuple[str, str]:
    """Each side's last line. Shown more, a small model mixes the speakers up."""
    said = {line.speaker == wording("me"): line.text for line in scene.lines}
    return shortened(said.get(True, ""), _LINE_TOKENS), shortened(said.get(False, ""), _LINE_TOKENS)


def _small_request(scene: CoachContext, task: str, start: str, profile: Profile, wording: CoachPrompts) -> Request:
    mine, theirs = _last(scene, wording)
    said = [wording(name, text=text) for name, text in (("small-mine", mine), ("small-theirs", theirs)) if text]
    if scene.lines[-1].speaker == wording("me"):
        said.reverse()
    return Request(
        system=wording("small-shared"),
        messages=(Message("user", "\n".join((*said, task))),),
        max_tokens=45,
        sampling={"temperature": 0},
        prefill=start if profile.anchor else "",
    )


def _sentence(answer: Completion, said: tuple[str, ...], language: str) -> str:
    """The first sentence, if it is finished and no copy of what was `said`."""
    text = one_line(answer.reply.text).rpartition(': "')[2].strip('"“”「」')
    first = next(iter(sentences.split(text.replace('"', ""), language)), "").strip()
    copied = any(overlap(first, line, language=language) > 0.6 for line in said)
    return first if first.endswith(_ENDS) and not copied and not looped(first, language) else ""


async def _odds(check: CoachCriterion, mine: str, model: str, ctx: RunContext, wording: CoachPrompts) -> float | None:
    """How sure the model is of a yes."""
    words = wording("small-yes"), wording("small-no")
    task = wording("small-check", text=mine, question=check.question)
    reply = (await ctx.client.ask(model, partial(_question, task, words, wording), "coach")).reply
    if total := sum(reply.odds.values()):
        return reply.odds[words[0]] / total
    said = reply.text.replace(",", " ").replace(".", " ").replace("、", " ").replace("。", " ").casefold().split()
    return {words[0].casefold(): 1.0, words[1].casefold(): 0.0}.get(said[0]) if said else None


def _question(task: str, words: tuple[str, str], wording: CoachPrompts, model: str) -> Request:
    return Request(
        system=wording("small-shared"),
        messages=(Message("user", task),),
        max_tokens=16,
        sampling={"temperature": 0},
        choices=words if model.startswith("local:") else (),
    )


# Ask a model for advice, and keep only what can be read.

# The reasons come before the score, so that it follows from them.
_SCHEMA = object_of(
    strengths=array_of(TEXT),
    improvements=array_of(TEXT),
    score={"type": "integer"},
    intent=TEXT,
    replies=array_of(object_of(approach=TEXT, reasoning=TEXT, example=TEXT)),
    answer=TEXT,
)
_LONGEST = 2000  # characters; more than that is a model that has lost its way
_TRIES = 2


async def advise(
    scene: CoachContext, model: str, fallback: Sequence[str], ctx: RunContext, wording: CoachPrompts
) -> Advice:
    """Raises `ModelError` if neither `model` nor a fallback gives advice that can be read."""
    chain = list(dict.fromkeys((model, *fallback)))
    profiles = [profile for profile in map(ctx.settings.profile, chain) if not profile.small]
    shown = latest(scene.lines, min([ctx.settings.context.tokens, *(profile.reads_tokens for profile in profiles)]))
    memory, more = await recalled(scene, shown, ctx, wording) if profiles else ("", [])
    shown = [*more, *shown]
    full = _request(scene, shown, memory, wording)
    read = partial(_read, scene, wording, scored=any(line.speaker == wording("me") for line in shown))

    def build(attempt: int, name: str) -> Request:
        profile = ctx.settings.profile(name)
        return first_request(scene, profile, wording) if profile.small else replace(full, attempt=attempt)

    while True:
        flawed = None
        for attempt in range(_TRIES):
            answer = await ctx.client.ask(chain[0], partial(build, attempt), "coach")
            answered = answer.reply.model
            if ctx.settings.profile(answered).small:
                return await advise_small(scene, answer, ctx, wording)
            advice, sound = read(parse_json(answer.reply.text) or {})
            if advice and sound:
                return advice
            flawed = advice or flawed
        if flawed:
            return flawed
        chain = chain[chain.index(answered) + 1 if answered in chain else 1 :]
        if not chain:
            raise ModelError(f"The advice from {answered} could not be read, twice. Try again, or name another model.")
        ctx.client.notice(f"The advice from {answered} could not be read. Falling back to {chain[0]}.")


def _request(scene: CoachContext, shown: Sequence[Line], memory: str, wording: CoachPrompts) -> Request:
    parts = (
        notes_block(scene.notes, wording),
        memory,
        lines_block(shown, wording),
        f"{wording('suggested')}\n{quoted('memory', scene.suggested)}" if scene.suggested else "",
        wording("advise"),
        wording("request", request=scene.request) if scene.request else "",
        wording("language"),
    )
    return Request(
        system=join_blocks(wording("shared"), scene.setting, wording("language")),
        messages=(Message("user", join_blocks(*parts)),),
        max_tokens=2000,
        sampling={"temperature": 0.4},
        schema=_SCHEMA,
    )


def _read(
    scene: CoachContext, wording: CoachPrompts, data: dict[str, Any], *, scored: bool
) -> tuple[Advice | None, bool]:
    """The advice, if there is any, and whether it is whole."""

    def text(value: object) -> str:
        usable = isinstance(value, str) and len(value) <= _LONGEST and not looped(value, wording.language)
        return one_line(str(value)) if usable else ""

    def texts(name: str) -> tuple[str, ...]:
        value = data.get(name)
        items = value if isinstance(value, list) else [value]
        return tuple(dict.fromkeys(filter(None, map(text, items))))[:5] if scored else ()

    given = data.get("replies")
    replies = [
        Suggestion(approach=text(item.get("approach")), reasoning=text(item.get("reasoning")), example=example)
        for item in (given if isinstance(given, list) else ())
        if isinstance(item, dict) and (example := text(item.get("example")))
    ]
    if not replies:
        return None, False
    advice = Advice(
        score=_score(data.get("score")) if scored else None,
        strengths=texts("strengths"),
        improvements=texts("improvements"),
        intent=text(data.get("intent")) or None,
        replies=tuple(dict.fromkeys(replies))[:3],
        answer=(text(data.get("answer")) or None) if scene.request else None,
    )
    whole = (advice.score is not None or not scored) and advice.intent and len(advice.replies) >= 2
    return advice, bool(whole) and not is_foreign(" ".join(reply.reasoning for reply in replies), wording.language)


def _score(value: object) -> int | None:
    """A number outside the scale is not pulled into it: nobody knows what the model meant."""
    match = re.fullmatch(r"([0-9]{1,3})(?:\.0+)?(?: ?/ ?100)?", str(value).strip())
    return int(match[1]) if match and int(match[1]) <= 100 else None


# Coach the person in a debate's seat.


async def coach_seat(debate: Debate, session: Session, ctx: RunContext, agent: str) -> None:
    """The moderator advises, through the debate's own `kit`. If it cannot, the debate goes on without."""
    plan, seat = debate.plan, debate.plan.seat(agent)
    spoken = max((turn.round for turn in debate.speeches if turn.agent == agent), default=0)
    if not spoken or not debate.motion:
        return
    heard = [turn for turn in debate.speeches if turn.round <= spoken or plan.phases[turn.round - 1].in_turn]
    try:
        wording = load_coach_prompts(plan.language, session.stance_folders)
        lines = [
            Line(turn.round, wording("me") if turn.agent == agent else plan.seat(turn.agent).label, turn.text)
            # Within a round the rival comes last, as the one to be answered.
            for turn in sorted(heard, key=lambda t: (t.round, _place(debate, t.round, t.agent, agent)))
        ]
        position = claim_of(seat, debate.motion) if seat.camp else seat.label
        setting = wording("debate", motion=debate.motion.text, position=position)
        summary = debate.summary_through(spoken)
        notes = Notes(summary=summary.text if summary else "")
        scene = CoachContext(lines=lines, notes=notes, setting=setting, position=position)
        advice = await advise(scene, plan.moderators[0], plan.fallback, ctx, wording)
    except (ModelError, BudgetError, InputError) as error:
        ctx.client.notice(f"The coach has no advice this time. {error}")
    else:
        ctx.client.listener.advice_ready(agent, advice)


def _place(debate: Debate, round: int, speaker: str, pupil: str) -> int:
    if debate.plan.phases[round - 1].in_turn or speaker == pupil:
        return 0
    return 1 if debate.plan.seat(speaker).camp in (None, debate.plan.seat(pupil).camp) else 2
