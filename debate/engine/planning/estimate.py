"""The calls and cost that a plan will take, worked out with no call."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from debate.core.plan import HUMAN, Plan, RunOptions
from debate.core.settings import Settings
from debate.documents.passages import excerpts_of
from debate.documents.sources import read_sources
from debate.engine.log import RunListener
from debate.engine.motion import is_proposition, needs_proposition
from debate.engine.planning.disclosure import destinations
from debate.engine.planning.planning import DebateOptions, make_plan
from debate.engine.session import Session, open_session
from debate.engine.summaries import BATCH_ROUNDS
from debate.models.spec import ModelSpec
from debate.records import Record, Source
from debate.text.sentences import estimate_tokens

# Typical sizes in tokens, besides the speeches that a prompt quotes.
_BARE_PROMPT, _FULL_PROMPT, _JUDGE_PROMPT, _JUDGMENT = 80, 400, 350, 70
_BALLOT, _ANALYSIS, _FINDINGS, _SUMMARY = 300, 900, 1500, 250
_SOURCES = 6000
_TOKENS_PER_WORD = {"ja": 2.5}
# A lean moderator writes each sentence in a call of its own, and reads each claim in about two.
_LEAN_SENTENCES, _LEAN_ADVICE, _LEAN_CLAIM_CALLS = 5, 7, 2


class ExpectedCall(NamedTuple):
    model: str
    input_tokens: int
    output_tokens: int


class PlannedSeat(Record):
    agent: str
    stance: str
    model: str


class DryRun(Record):
    """`calls` and `cost_usd` assume that no draft is repaired or retried, and that nothing is cached."""

    seats: list[PlannedSeat]
    moderators: tuple[str, ...]
    judge: str | None
    rounds: int
    calls: int
    cost_usd: float | None
    sources: list[str]
    destinations: list[str]
    """The services that would get text. Empty if all stays on this machine."""


async def dry_run(
    topic: str, options: DebateOptions, run_options: RunOptions, listener: RunListener, *, sources: Sequence[str] = ()
) -> tuple[Plan, DryRun]:
    async with open_session(run_options, listener) as session:
        return dry_run_in(topic, options, session, read_sources(sources, notice=listener.notice))


def dry_run_in(
    topic: str, options: DebateOptions, session: Session, sources: tuple[Source, ...]
) -> tuple[Plan, DryRun]:
    session.downloadable = dict.fromkeys(session.settings.local.models)  # so that the hub is not asked
    plan = make_plan(topic, options, session, sources=sources, keys=False)
    calls = Counter(call for call, _ in turn_calls(plan, session.settings))
    calls.update(_moderator_calls(plan, session))
    return plan, DryRun(
        seats=[PlannedSeat(agent=s.agent, stance=s.option or s.stance.name, model=s.model) for s in plan.seats],
        moderators=plan.moderators,
        judge=plan.judge,
        rounds=plan.rounds,
        calls=calls.total(),
        cost_usd=cost_of(calls, session),
        sources=[source.name for source in plan.sources],
        destinations=destinations([*plan.models, *plan.fallback], session),
    )


def cost_of(calls: Counter[ExpectedCall], session: Session) -> float | None:
    """None if any price is unknown."""
    prices = {call: session.registry.price(*call) for call in calls}
    return None if None in prices.values() else round(sum((prices[call] or 0) * calls[call] for call in calls), 6)


def turn_calls(plan: Plan, settings: Settings, scorer: str | None = None) -> Iterator[tuple[ExpectedCall, int]]:
    """The calls for the speeches and their judgments, each with the most times that it is sent."""
    drafts = 1 + plan.repairs if plan.enforce == "repair" else 1
    prompt = (_BARE_PROMPT if plan.enforce == "off" else _FULL_PROMPT) + _given_tokens(plan)
    for seat in (seat for seat in plan.seats if seat.model != HUMAN):
        speech = _speech_tokens(plan, seat.model, settings)
        for before, phase in enumerate(plan.phases):
            recent = min(min(before, plan.context_rounds) * len(plan.seats) * speech, plan.context_tokens)
            recent += min(max(0, before - plan.context_rounds) * len(plan.seats) * speech, plan.memory_tokens)
            yield ExpectedCall(seat.model, prompt + (before * speech if plan.pressure else recent), speech), drafts
            if phase.expects == "questions":
                continue
            if plan.judge and (seat.stance.side or seat.camp or seat.stance.requires):
                yield from _judgment(plan.judge, speech, drafts, settings)
            if scorer and seat.camp:
                yield from _judgment(scorer, speech, 2 if plan.enforce in ("clean", "repair") else 1, settings)


def ballot_calls(plan: Plan, moderators: Sequence[str], settings: Settings) -> Iterator[ExpectedCall]:
    for model in moderators:
        call = ExpectedCall(model, _transcript_prompt(plan, model, settings), _BALLOT)
        yield from [call] * (1 if plan.is_panel else 2 * (len(plan.camps) > 1))


def _transcript_prompt(plan: Plan, moderator: str, settings: Settings) -> int:
    speeches = plan.rounds * sum(_speech_tokens(plan, seat.model, settings) for seat in plan.seats)
    return _FULL_PROMPT + min(
        speeches + _given_tokens(plan), ModelSpec.presumed(moderator, settings).profile().reads_tokens
    )


def _judgment(judge: str, speech: int, at_most: int, settings: Settings) -> list[tuple[ExpectedCall, int]]:
    """A lean judge asks up to three questions, and a classifier makes no call."""
    spec = ModelSpec.presumed(judge, settings)
    count = 0 if spec.kind == "classifier" else 3 if spec.profile().lean else 1
    return [(ExpectedCall(judge, _JUDGE_PROMPT + speech, _JUDGMENT), at_most)] * count


def _moderator_calls(plan: Plan, session: Session) -> Iterator[ExpectedCall]:
    settings, first = session.settings, plan.moderators[0]
    profile = ModelSpec.presumed(first, settings).profile()
    one_round = sum(_speech_tokens(plan, seat.model, settings) for seat in plan.seats)
    prompt = _transcript_prompt(plan, first, settings)
    is_stated = is_proposition(plan.topic, session.phrases(plan.language)) or any(seat.option for seat in plan.seats)
    if needs_proposition(plan) and not is_stated:
        yield ExpectedCall(first, _BARE_PROMPT + estimate_tokens(plan.topic), _JUDGMENT)
    for _ in range(1, plan.rounds - plan.context_rounds, BATCH_ROUNDS) if plan.memory_tokens else ():
        yield ExpectedCall(first, _FULL_PROMPT + one_round * BATCH_ROUNDS, _SUMMARY)
    if plan.sources:
        count = _LEAN_CLAIM_CALLS * plan.rounds * len(plan.seats) if profile.lean else 1
        yield from [ExpectedCall(first, prompt, _FINDINGS)] * count
    yield from ballot_calls(plan, plan.moderators, settings)
    lean = _LEAN_ADVICE - 1 + len(plan.seats) if plan.is_panel else _LEAN_SENTENCES
    yield from [ExpectedCall(first, prompt, _ANALYSIS)] * (lean if profile.lean else 1)


def _speech_tokens(plan: Plan, model: str, settings: Settings) -> int:
    profile = ModelSpec.presumed(model, settings).profile(plan.words)
    return min(profile.max_tokens, round(profile.words * _TOKENS_PER_WORD.get(plan.language, 1.4)))


def _given_tokens(plan: Plan) -> int:
    sources = sum(estimate_tokens(excerpt.text) for source in plan.sources for excerpt in excerpts_of(source))
    return min(sources, _SOURCES) + estimate_tokens(plan.context or "")
