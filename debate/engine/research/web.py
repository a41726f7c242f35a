"""Research on the web, for `--web`: each side searches before its first speech, and may do so again before its second.

Nothing private can reach a search, because no model that has seen it writes a query. A query comes from a request of
its own, which holds a `Searcher` and earlier web results. It never holds a speech, which may repeat the documents.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import anyio
from pydantic import OnErrorOmit

from debate.core.config.catalog import Phrases
from debate.core.config.settings import SEARXNG, Settings
from debate.core.evidence import GAP, Evidence, EvidenceFound, Inquiry, Lookup, ResearchAsked
from debate.core.model_name import ModelName
from debate.core.plan import HUMAN, Plan, Seat
from debate.core.state import Debate
from debate.documents.passages import MAX_PASSAGE_TOKENS, clip
from debate.engine.client import gather
from debate.engine.context import RunContext
from debate.engine.motion import parse_motion, question_in
from debate.engine.prompts.blocks import join_blocks, join_lines
from debate.engine.prompts.documents import evidence_block
from debate.errors import Coded, InputError, ModelError
from debate.models.hosted.services import first_set
from debate.models.protocol import Hit, Message, Request
from debate.models.spec import ModelSpec
from debate.models.structured import StructuredReply
from debate.report.wording import get_wording
from debate.text.safe import one_line

_PROVIDERS = ("anthropic", "openai")  # Google's terms forbid storing and analysing its results
_QUERY_TOKENS = 80
_MOTION_TOKENS = 60  # the side's own words follow it
_REPLY_TOKENS = 300


class Allowance(NamedTuple):
    """The same for every side, and small enough that every model's prompts can show all the results."""

    searches: tuple[int, ...]
    """The most in each step."""
    pages: int
    """For each search."""
    page_tokens: int
    is_lean: bool = False


@dataclass(frozen=True)
class Searcher:
    """All that a search may know of the debate."""

    agent: str | None
    """None if the position is private. The moderator then searches for the question alone."""
    model: str
    question: str
    position: str
    query: str
    """Made by code, for when no model writes one."""


class WebQueries(StructuredReply):
    web_searches: tuple[OnErrorOmit[str], ...] = ()


def search_service(models: Sequence[str], settings: Settings, *, keys: bool = True) -> str:
    """`searxng`, or the model whose search tool is used: if possible, at a provider that has one of `models`.

    With `keys` false, such a provider needs no key. Raises `InputError` if there is no way to search.
    """
    if settings.searxng:
        return SEARXNG
    used = {ModelName(model).provider for model in models}
    for name in sorted(_PROVIDERS, key=lambda name: name not in used):
        provider = settings.providers.get(name)
        if provider and (first_set(provider.key_variables) or (name in used and not keys)):
            return f"{name}:{provider.cheap}"
    raise InputError(
        "--web needs a way to search. Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or name your own SearXNG server: write "
        "`searxng: http://127.0.0.1:8888` in the config.yaml of DEBATE_HOME, or in one given with --config. "
        "Google's search cannot be used, since its terms forbid storing the results.",
        code="no-search",
    )


def searching_seats(plan: Plan) -> list[Seat]:
    """One seat of each camp, or every adviser of a panel."""
    return list(plan.seats if plan.is_panel else map(plan.advocate, plan.camps))


def allowance_of(plan: Plan, spec_of: Callable[[str], ModelSpec]) -> Allowance:
    """A lean model pays for every token in seconds. So it writes no query, and little is found for it to read."""
    readers = (*(seat.model for seat in plan.seats), *plan.moderators)
    is_crowded = len(searching_seats(plan)) > 2 or bool(plan.sources)
    if any(spec_of(model).profile().lean for model in readers):
        return Allowance((1,), 2 - is_crowded, MAX_PASSAGE_TOKENS, is_lean=True)
    return Allowance((2, 1), 3 - is_crowded, 2 * MAX_PASSAGE_TOKENS)


def _searchers(debate: Debate, phrases: Phrases) -> list[Searcher]:
    """Options or a motion that a model worded with the documents or the context in view may repeat them.

    So may an adviser's brief, of which only the name is used.
    """
    plan, first, motion = debate.plan, debate.first_plan, debate.motion
    assert motion
    has_private = bool(first.sources or first.context)
    if is_own_motion := motion.text in plan.topic:
        motion = parse_motion(motion.text, phrases)  # a model may have written its negation
    question = clip(question_in(plan.topic, phrases) or plan.topic, _QUERY_TOKENS // 2)
    sides: dict[str | None, Searcher] = {}
    for seat in searching_seats(plan):
        agent, model = seat.agent, plan.moderators[0] if seat.model == HUMAN else seat.model
        is_models = seat.proposed if seat.stance.claim else not is_own_motion
        if seat.camp and is_models and has_private:
            sides[None] = Searcher(None, plan.moderators[0], plan.topic, phrases("web-no-side"), question)
        elif not seat.camp:
            position = phrases("bare-role", label=seat.label)
            sides[agent] = Searcher(agent, model, plan.topic, position, f"{question} {seat.label}")
        else:
            own = seat.option or seat.stance.claim
            query = (
                f"{own} {question}"
                if own
                else phrases(f"web-query-{seat.camp}", motion=clip(motion.text, _MOTION_TOKENS))
            )
            sides[agent] = Searcher(agent, model, plan.topic, phrases("position", claim=motion.claim_of(seat)), query)
    return list(sides.values())


async def research_web(debate: Debate, round: int, ctx: RunContext) -> None:
    """Take the step before `round`, if one is due and the log lacks it. A failed search is only a notice."""
    if (step := debate.web_step(round)) is None:
        return
    plan, say = debate.plan, get_wording(debate.plan.language)
    allowance = allowance_of(plan, ctx.client.registry.spec)
    if step >= len(allowance.searches):
        return
    sides = {Inquiry(agent=side.agent, round=round, web=True): side for side in _searchers(debate, ctx.phrases)}
    if any(side.agent is None for side in sides.values()) and say("web.no_sides") not in debate.notices:
        ctx.client.notice(Coded(say("web.no_sides"), "search-whole"))
    known = [each for each in debate.evidence if each.kind == "web"]

    async def ask(inquiry: Inquiry) -> ResearchAsked:
        side, most = sides[inquiry], allowance.searches[step]
        queries = [] if allowance.is_lean else await _write_queries(side, known, most, ctx, is_optional=step > 0)
        queries = queries or ([] if step else [side.query])
        texts = dict.fromkeys(clip(one_line(query), _QUERY_TOKENS) for query in queries[:most])
        return ResearchAsked(inquiry=inquiry, lookups=tuple(Lookup(action="web", text=text) for text in texts))

    for asked in await gather([partial(ask, inquiry) for inquiry in sides if inquiry not in debate.research]):
        ctx.client.emit(asked)
    # What stopped a debate before this round, such as a spent quota, may also have made its searches fail.
    has_begun = any(debate.has_spoken(round, seat.agent) for seat in plan.seats if seat.model != HUMAN)
    due = [
        each.asked
        for each in (debate.research[inquiry][-1] for inquiry in sides)
        if each.found is None or (not has_begun and each.found and all(found.failed for found in each.found))
    ]
    queries = list(dict.fromkeys(lookup.text for asked in due for lookup in asked.lookups))
    parsing = anyio.Lock()
    results = await gather([partial(_search, query, plan, allowance, ctx, parsing) for query in queries])
    for asked in due:  # in seat order, so that the ids do not depend on which answer came first
        own = {lookup.text: results[queries.index(lookup.text)] for lookup in asked.lookups}
        keys = tuple(result.cache_key for result in own.values() if result.pages)
        evidence = _as_evidence(own, asked.inquiry, debate.evidence, allowance.pages)
        ctx.client.emit(EvidenceFound(inquiry=asked.inquiry, evidence=evidence, cache_keys=keys))
        for each in evidence:
            if each.failed:
                ctx.client.notice(
                    Coded(say("web.failed", query=each.request, reason=each.text), "search-failed", query=each.request)
                )


async def _write_queries(
    side: Searcher, known: Sequence[Evidence], most: int, ctx: RunContext, *, is_optional: bool
) -> list[str]:
    """Not through `ctx.with_fallback` or a `Role`, which would add the documents."""
    phrases = ctx.phrases
    task = phrases("web-again" if is_optional else "web-queries", count=most)

    async def ask(model: str) -> WebQueries | None:
        found = evidence_block(known, ctx.profile(model).evidence_tokens, phrases)
        own = join_lines(phrases("open-question", question=side.question), side.position, task)
        request = Request(system="", messages=(Message("user", join_blocks(found, own)),), max_tokens=_REPLY_TOKENS)
        return await ctx.client.ask_for(WebQueries, model, request, "research")

    try:
        reply = await ctx.client.with_fallback(side.model, ask, agent=side.agent)
    except ModelError:  # if it lasts, the side's speech says it
        return []
    return [query for query in reply.web_searches if one_line(query)] if reply else []


class _Result(NamedTuple):
    pages: Sequence[Hit] = ()
    cache_key: str = ""
    problem: str = ""


async def _search(query: str, plan: Plan, allowance: Allowance, ctx: RunContext, parsing: anyio.Lock) -> _Result:
    from debate.engine.evidence.pages import WebSearch  # it imports the HTTP client and the readers

    settings, say, task = ctx.settings, get_wording(plan.language), ctx.phrases("web-search", query=query)
    try:
        service = search_service(plan.models, settings)
        address = settings.searxng or ctx.client.registry.spec(service).service.base_url
        search = WebSearch(service, address, query, task, plan.language, allowance.pages, allowance.page_tokens)
        pages, tried = await search.run(ctx.client, parsing)
    except (InputError, ModelError) as error:
        return _Result(problem=str(error))
    if pages:
        return _Result(pages, search.cache_key)
    return _Result(problem=say("web.unreadable", count=tried) if tried else say("web.empty"))


def _as_evidence(
    results: dict[str, _Result], inquiry: Inquiry, earlier: Sequence[Evidence], pages: int
) -> tuple[Evidence, ...]:
    """Text that the debate already has is passed over."""
    found, seen = [], {(each.place, text) for each in earlier for text in each.text.split(GAP)}
    for query, result in results.items():
        new = partial(Evidence, id="", inquiry=inquiry, kind="web", request=query)
        own = [new(text=result.problem, failed=True)] if result.problem else []
        for page in result.pages:
            if len(own) < pages and (texts := [text for text in page.passages if (page.url, text) not in seen]):
                seen.update((page.url, text) for text in texts)
                own.append(new(text=GAP.join(texts), place=page.url, title=page.title, accessed=page.accessed))
        found += own
    return tuple(each.model_copy(update={"id": f"E{at}"}) for at, each in enumerate(found, len(earlier) + 1))
