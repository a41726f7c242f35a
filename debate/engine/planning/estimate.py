"""The calls and cost that a plan will take, worked out with no call."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from debate.core.config.settings import SEARXNG, Settings
from debate.core.plan import HUMAN, Plan, RunOptions
from debate.documents.passages import index_of
from debate.documents.sources import read_sources
from debate.engine.evidence.library import room_for_documents
from debate.engine.evidence.researcher import MAX_STEPS
from debate.engine.log import RunListener
from debate.engine.motion import can_propose, form_of, needs_proposition, question_in
from debate.engine.planning.disclosure import destinations, search_destination
from debate.engine.planning.planning import DebateOptions, make_plan
from debate.engine.planning.transcription import with_transcriber
from debate.engine.research.web import Allowance, allowance_of, search_service, searching_seats
from debate.engine.session import Session, open_session
from debate.engine.summaries import BATCH_ROUNDS
from debate.models.spec import ModelSpec
from debate.records import Record, Source
from debate.text.sentences import estimate_tokens

# Typical sizes in tokens, besides the speeches that a prompt quotes.
_BARE_PROMPT, _FULL_PROMPT, _JUDGE_PROMPT, _JUDGMENT = 80, 400, 350, 70
_FIRST_ANSWER, _BALLOT, _ANALYSIS, _FINDINGS, _SUMMARY = 150, 400, 900, 1500, 250
_LOOKUPS, _EVIDENCE = 400, 2000
_QUERIES, _SEARCH_RESULTS, _SEARCH_REPLY = 50, 12_000, 400
_PICTURE, _TRANSCRIPT = 2500, 700
_SOME_ROWS = 600  # what is shown of a table that does not fit
_MIN_CACHED = 1024
_TOKENS_PER_WORD = {"ja": 2.5}
# A lean moderator writes each sentence in a call of its own, and reads each claim in about two.
_LEAN_SENTENCES, _LEAN_ADVICE, _LEAN_CLAIM_CALLS = 5, 7, 2


class ExpectedCall(NamedTuple):
    model: str
    input_tokens: int
    output_tokens: int
    document_tokens: int = 0
    """Besides `input_tokens`."""
    searches: int = 0


class PlannedSource(Record):
    name: str
    read: Literal["whole", "searched"]
    """`searched` if the documents together do not fit in some model's prompts. A short one may still be shown whole."""


class _Documents(NamedTuple):
    """As one model will get them."""

    tokens: int
    is_whole: bool
    needs_research: bool


class PlannedSeat(Record):
    agent: str
    stance: str
    model: str


class DryRun(Record):
    """`calls` and `cost_usd` assume that no draft is repaired or retried, that research takes one step, that every web
    search is used, and that no reply is in the cache.
    """

    seats: list[PlannedSeat]
    moderators: tuple[str, ...]
    judge: str | None
    rounds: int
    calls: int
    cost_usd: float | None
    sources: list[PlannedSource]
    destinations: list[str]
    """The services that would get text. Empty if all stays on this machine."""
    search: str | None = None
    """With `--web`: the service that would get the queries."""
    searches: int = 0


async def dry_run(
    topic: str, options: DebateOptions, run_options: RunOptions, listener: RunListener, *, sources: Sequence[str] = ()
) -> tuple[Plan, DryRun]:
    async with open_session(run_options, listener) as session:
        return dry_run_in(topic, options, session, read_sources(sources, notice=listener.notice, scans=True))


def dry_run_in(
    topic: str, options: DebateOptions, session: Session, sources: tuple[Source, ...]
) -> tuple[Plan, DryRun]:
    session.downloadable = dict.fromkeys(session.settings.local.models)  # so that the hub is not asked
    plan = make_plan(topic, options, session, sources=sources, keys=False)
    plan = plan.model_copy(update={"sources": with_transcriber(plan.sources, plan, session)})
    calls = Counter(call for call, _ in turn_calls(plan, session.settings))
    for source in plan.sources:
        if source.scan and source.transcriber:
            calls[ExpectedCall(source.transcriber, _PICTURE, _TRANSCRIPT)] += len(source.scan.pages)
    calls.update(_moderator_calls(plan, session))
    service = search_service(plan.models, session.settings, keys=False) if plan.web else None
    searching = _with_most_sides(plan, session)
    calls.update(_web_calls(searching, service, session.settings) if service else ())
    readers = {seat.model for seat in plan.seats if seat.model != HUMAN}.union(plan.moderators)
    is_whole = all(_documents(plan, model, session.settings).is_whole for model in readers)
    return plan, DryRun(
        seats=[PlannedSeat(agent=s.agent, stance=s.stance_name, model=s.model) for s in plan.seats],
        moderators=plan.moderators,
        judge=plan.judge,
        rounds=plan.rounds,
        calls=calls.total(),
        cost_usd=cost_of(calls, session),
        sources=[PlannedSource(name=each.name, read="whole" if is_whole else "searched") for each in plan.sources],
        destinations=destinations([*plan.models, *plan.fallback], session),
        search=service and search_destination(service, session),
        searches=_searches(searching, session.settings),
    )


def cost_of(calls: Counter[ExpectedCall], session: Session) -> float | None:
    """None if any price is unknown. A model with a promised cache pays for the documents in full once."""
    registry, total, has_read = session.registry, 0.0, set()
    for (model, input_tokens, output_tokens, documents, searches), count in calls.items():
        cached = documents if documents >= _MIN_CACHED and registry.spec(model).caches_marked_text else 0
        price = partial(registry.price, model, input_tokens + documents, output_tokens, searches=searches)
        usual, first = price(read=cached), price(written=cached)
        if usual is None or first is None:
            return None
        total += usual * count
        if cached and model not in has_read:
            has_read.add(model)
            total += first - usual
    return round(total, 6)


def turn_calls(plan: Plan, settings: Settings, scorer: str | None = None) -> Iterator[tuple[ExpectedCall, int]]:
    """The calls for the speeches and their judgments, each with the most times that it is sent."""
    drafts = 1 + plan.repairs if plan.enforce == "repair" else 1
    prompt = (_BARE_PROMPT if plan.enforce == "off" else _FULL_PROMPT) + estimate_tokens(plan.context or "")
    for seat in (seat for seat in plan.seats if seat.model != HUMAN):
        speech = _speech_tokens(plan, seat.model, settings)
        documents = _documents(plan, seat.model, settings)
        researches = documents.needs_research and not plan.pressure
        is_lean = _is_lean(seat.model, settings)
        for before, phase in enumerate(plan.phases):
            recent = min(min(before, plan.context_rounds) * len(plan.seats) * speech, plan.context_tokens)
            recent += min(max(0, before - plan.context_rounds) * len(plan.seats) * speech, plan.memory_tokens)
            read = prompt + (before * speech if plan.pressure else recent) + (_EVIDENCE if researches else 0)
            read += _web_tokens(plan, settings)
            is_due = not (is_lean or documents.is_whole) if before else bool(seat.camp) or not is_lean
            if researches and is_due:
                yield ExpectedCall(seat.model, read, _LOOKUPS, documents.tokens), 2 * MAX_STEPS
            yield ExpectedCall(seat.model, read, speech, documents.tokens), drafts
            if phase.expects == "questions":
                continue
            if plan.judge and (seat.stance.side or seat.camp or seat.stance.requires):
                yield from _judgment(plan.judge, speech, drafts, settings)
            if scorer and seat.camp:
                yield from _judgment(scorer, speech, 2 if plan.enforce in ("clean", "repair") else 1, settings)


def ballot_calls(plan: Plan, moderators: Sequence[str], settings: Settings) -> Iterator[ExpectedCall]:
    for model in moderators:
        call = _moderator_call(plan, model, _BALLOT, settings)
        orders = len(plan.camps) if _is_lean(model, settings) else 2
        yield from [call] * (1 if plan.is_panel else orders * (len(plan.camps) > 1))


def answer_calls(plan: Plan, settings: Settings, *, samples: int = 0) -> Iterator[ExpectedCall]:
    """For each moderator's one answer without the debate or, with `samples`, for research and that many."""
    yield from _research_calls(plan, settings) if samples else ()
    for model in plan.moderators if len(plan.camps) > 1 else ():
        read = _FULL_PROMPT + estimate_tokens(plan.context or "")
        call = ExpectedCall(model, read, _FIRST_ANSWER, _documents(plan, model, settings).tokens)
        yield from [call] * ((2 * samples or len(plan.camps)) if _is_lean(model, settings) else samples or 2)


def verdict_calls(plan: Plan, settings: Settings) -> Iterator[ExpectedCall]:
    """Those that lead to the answer, without what is written for the report."""
    first = plan.moderators[0]
    yield from answer_calls(plan, settings)
    yield from _research_calls(plan, settings)
    if plan.sources or plan.web:
        count = _LEAN_CLAIM_CALLS * plan.turn_count if _is_lean(first, settings) else 1
        yield from [_moderator_call(plan, first, _FINDINGS, settings)] * count
    yield from ballot_calls(plan, plan.moderators, settings)


def vote_size(plan: Plan, settings: Settings) -> int:
    """How many answers of each moderator take about the calls of this debate. Each camp is listed first as often."""
    research, camps = len(_research_calls(plan, settings)), len(plan.camps)
    calls = len([*turn_calls(plan, settings), *verdict_calls(plan, settings)]) - research
    per_answer = len(list(answer_calls(plan, settings, samples=1))) - research
    return camps * max(1, calls // (per_answer * camps))


def _research_calls(plan: Plan, settings: Settings) -> list[ExpectedCall]:
    first = plan.moderators[0]
    return [_moderator_call(plan, first, _LOOKUPS, settings)] * _documents(plan, first, settings).needs_research


def _moderator_call(plan: Plan, moderator: str, output_tokens: int, settings: Settings) -> ExpectedCall:
    speeches = plan.rounds * sum(_speech_tokens(plan, seat.model, settings) for seat in plan.seats)
    documents = _documents(plan, moderator, settings)
    read = _FULL_PROMPT + estimate_tokens(plan.context or "") + (_EVIDENCE if documents.needs_research else 0)
    read += _web_tokens(plan, settings) + min(speeches, ModelSpec.presumed(moderator, settings).profile().reads_tokens)
    return ExpectedCall(moderator, read, output_tokens, documents.tokens)


def _judgment(judge: str, speech: int, at_most: int, settings: Settings) -> list[tuple[ExpectedCall, int]]:
    """A judge by token odds asks up to three questions, and a classifier makes no call."""
    spec = ModelSpec.presumed(judge, settings)
    count = 0 if spec.kind == "classifier" else 3 if spec.profile().lean and not spec.head else 1
    return [(ExpectedCall(judge, _JUDGE_PROMPT + speech, _JUDGMENT), at_most)] * count


def _moderator_calls(plan: Plan, session: Session) -> Iterator[ExpectedCall]:
    settings, first = session.settings, plan.moderators[0]
    is_lean = _is_lean(first, settings)
    one_round = sum(_speech_tokens(plan, seat.model, settings) for seat in plan.seats)
    form = "statement" if plan.options else form_of(plan.topic, session.phrases(plan.language))
    if form == "open" and can_propose(plan):
        for model in (*(seat.model for seat in plan.seats if seat.model != HUMAN), first):
            yield ExpectedCall(model, _FULL_PROMPT, _FIRST_ANSWER, _documents(plan, model, settings).tokens)
    elif form in ("open", "unknown") and needs_proposition(plan):
        yield ExpectedCall(first, _BARE_PROMPT + estimate_tokens(plan.topic), _JUDGMENT)
    for _ in range(1, plan.rounds - plan.context_rounds, BATCH_ROUNDS) if plan.memory_tokens else ():
        yield ExpectedCall(first, _FULL_PROMPT + one_round * BATCH_ROUNDS, _SUMMARY)
    yield from verdict_calls(plan, settings)
    if plan.sources or plan.web or (plan.context and not is_lean):  # the check of the moderator's own figures
        yield ExpectedCall(first, _FULL_PROMPT, _BALLOT, _documents(plan, first, settings).tokens)
    lean = _LEAN_ADVICE - 1 + len(plan.seats) if plan.is_panel else _LEAN_SENTENCES
    yield from [_moderator_call(plan, first, _ANALYSIS, settings)] * (lean if is_lean else 1)


def _with_most_sides(plan: Plan, session: Session) -> Plan:
    """For a question that may be open: the plan with an option of its own for each seat that could get one."""
    phrases = session.phrases(plan.language)
    form = form_of(plan.topic, phrases)
    may_be_open = form == "open" or (form == "unknown" and question_in(plan.topic, phrases))
    if not (may_be_open and can_propose(plan)):
        return plan
    arguing = [seat for seat in plan.seats if seat.camp or (plan.default_seats and seat.stance.side == "neutral")]
    return plan.model_copy(update={"seats": tuple(seat.model_copy(update={"option": seat.agent}) for seat in arguing)})


def _web_calls(plan: Plan, service: str, settings: Settings) -> Iterator[ExpectedCall]:
    allowance = _allowance(plan, settings)
    for seat in () if allowance.is_lean else searching_seats(plan):
        model = plan.moderators[0] if seat.model == HUMAN else seat.model
        for step in range(min(plan.rounds, len(allowance.searches))):
            yield ExpectedCall(model, _BARE_PROMPT + step * _web_tokens(plan, settings), _QUERIES)
    if service != SEARXNG:
        yield from [ExpectedCall(service, _SEARCH_RESULTS, _SEARCH_REPLY, searches=1)] * _searches(plan, settings)


def _allowance(plan: Plan, settings: Settings) -> Allowance:
    return allowance_of(plan, partial(ModelSpec.presumed, settings=settings))


def _searches(plan: Plan, settings: Settings) -> int:
    return len(searching_seats(plan)) * sum(_allowance(plan, settings).searches[: plan.rounds]) if plan.web else 0


def _web_tokens(plan: Plan, settings: Settings) -> int:
    if not (searches := _searches(plan, settings)):
        return 0
    allowance = _allowance(plan, settings)
    return searches * allowance.pages * allowance.page_tokens


def _is_lean(model: str, settings: Settings) -> bool:
    return ModelSpec.presumed(model, settings).profile().lean


def _speech_tokens(plan: Plan, model: str, settings: Settings) -> int:
    profile = ModelSpec.presumed(model, settings).profile(plan.words)
    return min(profile.max_tokens, round(profile.words * _TOKENS_PER_WORD.get(plan.language, 1.4)))


def _documents(plan: Plan, model: str, settings: Settings) -> _Documents:
    if not plan.sources:
        return _Documents(0, is_whole=True, needs_research=False)
    spec = ModelSpec.presumed(model, settings)
    room = room_for_documents(settings, spec.profile(), spec.context_tokens)
    index = index_of(plan.sources, plan.language)
    tokens = index.tokens
    tokens += _TRANSCRIPT * sum(len(source.scan.pages) for source in plan.sources if source.scan)
    tables = (index.cost(run) for run in index.runs(range(len(index.excerpts))) if index.excerpts[run[0]].table)
    shown = tokens - sum(size - _SOME_ROWS for size in tables if size > max(room, _SOME_ROWS))
    return _Documents(min(shown, room), tokens <= room, tokens > room or any(each.table for each in index.excerpts))
