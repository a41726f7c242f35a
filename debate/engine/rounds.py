"""The main loop: do whatever the log still lacks. Starting and resuming are the same code."""

from collections.abc import Callable
from functools import partial
from typing import Any

import anyio
import anyio.lowlevel
from anyio.abc import TaskGroup

from debate.core.events import Motion, Summary
from debate.core.plan import HUMAN, Plan
from debate.core.settings import MAX_TOPIC_CHARACTERS
from debate.core.state import Debate
from debate.engine.context import RunContext, background, cleaner_for, gather
from debate.engine.flaws import find_flaws
from debate.engine.motion import can_take_sides, guess_proposition, is_proposition, open_question_message, parse_motion
from debate.engine.prompts import TEXT, TurnContext, hears_transcript, join_blocks, object_of
from debate.engine.turn import briefed, lines_of, reminded, take_turn
from debate.engine.verdict import make_verdict
from debate.errors import ModelError
from debate.inputs.checks import check_speech
from debate.inputs.passages import SourceIndex
from debate.models.protocol import Message, Request
from debate.text.language import is_foreign

# Do whatever a debate's log still lacks, in order. Starting and resuming are the same thing.


async def run_debate(debate: Debate, ctx: RunContext) -> None:
    """The kit's `emit` must store each event and apply it to `debate`."""
    async with background() as group:
        group.start_soon(warm_up, debate.plan, ctx)
        summariser = Summariser(debate, ctx, group)
        for round in range(1, debate.plan.rounds + 1):
            await summariser.before(round)
            await run_round(debate, round, ctx)
    if debate.plan.moderators and not debate.verdicts:
        ctx.client.emit(await make_verdict(debate, debate.plan.moderators, ctx))


async def run_round(debate: Debate, round: int, ctx: RunContext) -> None:
    plan = debate.plan
    motion = debate.motion or await make_motion(plan, ctx)
    if debate.motion is None:
        ctx.client.emit(motion)
    waiting = [seat for seat in plan.seats if not debate.has_spoken(round, seat.agent)]
    if not waiting:
        return
    if plan.phases[round - 1].in_turn:
        for seat in waiting:
            await _speak(TurnContext(plan, motion, seat, round, tuple(debate.speeches)), debate, ctx)
    else:
        # After a resume some seats have already spoken in this round, and the rest must still not hear them.
        heard = tuple(turn for turn in debate.speeches if turn.round < round)
        cues = [TurnContext(plan, motion, seat, round, heard) for seat in waiting]
        # People go first: no speech of this round exists for them to see, and none is paid for if they leave.
        for cue in cues:
            if cue.seat.model == HUMAN:
                await take_turn(cue, ctx)
        await gather([partial(_speak, cue, debate, ctx) for cue in cues if cue.seat.model != HUMAN])


async def _speak(cue: TurnContext, debate: Debate, ctx: RunContext) -> None:
    await take_turn(cue if cue.seat.model == HUMAN else await briefed(await reminded(cue, debate, ctx), ctx), ctx)


# Make one proposition of whatever the user asked.


async def make_motion(plan: Plan, ctx: RunContext) -> Motion:
    """The topic itself if it is a proposition; otherwise as the moderator, or failing that a rule, restates it."""
    phrases = ctx.phrases
    if options := [seat.option for seat in plan.seats if seat.option]:
        text = phrases("options", topic=plan.topic, options=" / ".join(options))
        return Motion(text=text, claim=text, counterclaim=phrases("claim-not", claim=text))
    if is_proposition(plan.topic, phrases):
        return parse_motion(plan.topic, phrases)
    # A small model restates a topic as some other topic, so it gets the rules' version.
    if (
        plan.moderators
        and not ctx.settings.profile(plan.moderators[0]).small
        and (restated := await _restate(plan, ctx))
    ):
        return restated
    text = guess_proposition(plan.topic, phrases) or plan.topic
    if plan.moderators and not can_take_sides(text, phrases):
        raise ModelError(open_question_message(plan.topic), code="open-question", topic=plan.topic)
    return parse_motion(text, phrases)


async def _restate(plan: Plan, ctx: RunContext) -> Motion | None:
    request = Request(
        system=join_blocks(ctx.phrases("restate"), ctx.phrases("language")),
        messages=(Message("user", plan.topic),),
        max_tokens=400 + len(plan.topic),
        sampling={"temperature": 0},
        schema=object_of(motion=TEXT, negation=TEXT),
    )

    def read(data: dict[str, Any]) -> Motion | None:
        text, negation = (
            " ".join(v.split()) if isinstance(v := data.get(k), str) else "" for k in ("motion", "negation")
        )
        if not 0 < len(text) <= MAX_TOPIC_CHARACTERS or is_foreign(text, plan.language):
            return None
        usable = negation != text and len(negation) <= MAX_TOPIC_CHARACTERS
        return parse_motion(text, ctx.phrases, negation=negation if usable else "")

    motion, _ = await ctx.client.ask_json(plan.moderators[0], lambda _: request, "motion", read)
    return motion


# Have the moderator fold old rounds into the summary while the seats go on speaking.

BATCH_ROUNDS = 4


def batch_ends(debate: Debate, ctx: RunContext) -> list[int]:
    """The last round of each batch that is still to be folded, and that a later round would read.

    The openings, which lay out each case, are a batch of their own. Fixed ends make a rerun ask the same questions.
    """
    plan = debate.plan
    models = (seat for seat in plan.seats if seat.model != HUMAN)
    read = any(hears_transcript(plan, seat, ctx.settings.profile(seat.model)) for seat in models)
    if not (read and plan.moderators and plan.memory_tokens) or plan.pressure:
        return []
    done = debate.summaries[-1].last_round if debate.summaries else 0
    return [end for end in range(1, plan.rounds - plan.context_rounds, BATCH_ROUNDS) if end > done]


async def summarise(debate: Debate, end: int, ctx: RunContext, *, asking: Callable[[], None] | None = None) -> None:
    """Fold the rounds through `end`. A batch that failed is taken along once more, and then left to recall."""
    plan, before = debate.plan, debate.summary_through(end)
    first = max(before.last_round if before else 0, end - 2 * BATCH_ROUNDS) + 1
    text = await ctx.memory.fold(
        before.text if before else "",
        lines_of((turn for turn in debate.speeches if first <= turn.round <= end), plan),
        model=plan.moderators[0],
        subject=debate.motion.text if debate.motion else plan.topic,
        budget_tokens=plan.memory_tokens,
        asking=asking,
    )
    if text:
        ctx.client.emit(Summary(first_round=first, last_round=end, text=text))


class Summariser:
    """A batch is folded as soon as it has been spoken, so it has the whole window's time before it is needed."""

    def __init__(self, debate: Debate, ctx: RunContext, group: TaskGroup) -> None:
        self._debate = debate
        self._ctx = ctx
        self._group = group
        self._ends = batch_ends(debate, ctx)
        self._round = 0
        self._cache_only = True
        self._busy = False

    async def before(self, round: int) -> None:
        """Start what is due. Waits for the cache, so that a rerun gets the same prompts, but never for a model."""
        if all(self._debate.has_spoken(round, seat.agent) for seat in self._debate.plan.seats):
            return
        # In the last round an answer would come too late, and a resumed debate may yet be unable to go on at all.
        self._cache_only = not self._round or round == self._debate.plan.rounds
        self._round = round
        if not self._busy and self._ends and self._ends[0] < round:
            self._busy, settled = True, anyio.Event()
            self._group.start_soon(self._work, settled)
            await settled.wait()

    async def _work(self, settled: anyio.Event) -> None:
        try:
            while self._ends and self._ends[0] < self._round:
                with anyio.CancelScope() as scope:
                    asking = scope.cancel if self._cache_only else settled.set
                    await summarise(self._debate, self._ends[0], self._ctx, asking=asking)
                if scope.cancel_called:
                    break
                del self._ends[0]
        finally:
            self._busy = False
            settled.set()


# Compile the patterns that check speeches while the first speeches are still being written.

_SAMPLE = "It costs 12 dollars."
_REQUESTS_OUT_SECONDS = 0.25
_warm: set[str] = set()


async def warm_up(plan: Plan, ctx: RunContext) -> None:
    """Otherwise a quarter of a second of that falls between the first replies and the next requests."""
    if plan.language in _warm:
        return
    _warm.add(plan.language)
    await anyio.sleep(_REQUESTS_OUT_SECONDS)
    for seat in plan.seats:
        cleaner_for(seat.stance, ctx.settings.profile(seat.model), ctx.rules).clean(_SAMPLE)
        await anyio.lowlevel.checkpoint()
    find_flaws(_SAMPLE, ctx.rules, language=plan.language, own_earlier=[_SAMPLE], others_earlier=())
    await anyio.lowlevel.checkpoint()
    check_speech(_SAMPLE, SourceIndex((), plan.language))
