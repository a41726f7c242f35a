"""The verdict: the claims are checked, and each moderator votes with the sides in both orders."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from debate.claims.references import References
from debate.claims.statements import Statement, verbatim
from debate.core.events import Analysed, Analysis, Ballot, Claim, ClaimsChecked, Turn, Verdict
from debate.core.result import claims_of, find_claims, notes_of
from debate.core.state import Debate
from debate.documents.passages import Excerpt
from debate.engine.client import gather
from debate.engine.context import RunContext
from debate.engine.moderator.base import Moderator
from debate.engine.moderator.claims import Finding
from debate.engine.moderator.transcript import Transcript
from debate.engine.research import moderator_research
from debate.errors import BudgetError, ContextError, DebateError, ModelError

T = TypeVar("T")

_MAX_HALVINGS = 4
_SILENT = {"empty", "loop"}
_NOT_ARGUED = {*_SILENT, "defection", "other-side", "no-side", "repeats-self", "repeats-other", "no-answer"}


@dataclass(frozen=True)
class _Outcome:
    verdict: Verdict
    analysis_error: DebateError | None = None


async def conclude(debate: Debate, moderators: Sequence[str], ctx: RunContext) -> DebateError | None:
    """Check the claims, and then emit the verdict. Returns the quota or budget that stopped its analysis, if any."""
    assert debate.motion
    lead = _most_capable(moderators, ctx)
    transcript = Transcript(debate.plan, debate.motion, tuple(debate.speeches))
    evidence = () if _lacks_a_side(transcript) else await moderator_research(transcript, lead, debate, ctx)
    checked = await _check_claims(debate, lead, ctx)
    transcript = replace(transcript, claims=checked.claims, evidence=evidence)
    if _lacks_a_side(transcript):
        outcome = _Outcome(Verdict(moderators=tuple(moderators), winner=None, withheld="broken"))
    else:
        outcome = await _fitting(partial(_decide, moderators, debate, ctx), transcript, moderators, ctx)
    if outcome.verdict.withheld == "unreadable":
        raise ModelError(
            f"There is no verdict: the answers of {', '.join(outcome.verdict.moderators)} could not be read as a "
            f"choice. Ask again, or ask another model: debate rejudge {debate.id} --moderator MODEL",
            model=outcome.verdict.moderators[0],
        )
    ctx.client.emit(checked)  # only now, so that a `rejudge` that fails changes nothing
    ctx.client.emit(outcome.verdict)
    return outcome.analysis_error


async def add_analysis(debate: Debate, ctx: RunContext) -> DebateError | None:
    """Emit the analysis that the newest verdict lacks. Returns as `conclude` does."""
    assert debate.motion
    transcript = Transcript(
        debate.plan, debate.motion, tuple(debate.speeches), tuple(claims_of(debate)), tuple(debate.evidence)
    )
    model = _most_capable(debate.plan.moderators, ctx)
    analysis = await _fitting(partial(_analyse, model, debate, ctx), transcript, [model], ctx)
    if not isinstance(analysis, Analysis):
        return analysis
    ctx.client.emit(Analysed(analysis=analysis))
    return None


async def choose_winner(debate: Debate, moderators: Sequence[str], ctx: RunContext) -> None:
    """Emit a verdict of votes alone, for an evaluation. A side that said nothing is voted on like any other."""
    assert debate.motion
    transcript = Transcript(debate.plan, debate.motion, tuple(debate.speeches), evidence=tuple(debate.evidence))
    outcome = await _fitting(partial(_decide, moderators, debate, ctx, analysing=False), transcript, moderators, ctx)
    ctx.client.emit(outcome.verdict)


async def read_statements(
    statements: Sequence[Statement],
    reader: Moderator,
    *,
    notes: Sequence[Excerpt] = (),
    results: Sequence[Excerpt] = (),
) -> dict[str, Finding]:
    """Findings by the statement's text. See `References` for `notes` and `results`. Raises `ModelError`."""
    findings = _copied(statements, reader)
    unread = [each for each in statements if each.text not in findings]
    if unread and (reader.sources.excerpts or results):
        findings |= await reader.read_claims(unread, References(reader.sources, notes, results))
    return findings


def _copied(statements: Sequence[Statement], reader: Moderator) -> dict[str, Finding]:
    """A sentence that is copied whole from a document needs no model."""
    copied = {each.text: verbatim(each, reader.sources) for each in statements} if reader.sources.excerpts else {}
    return {text: Finding("supported", each.citation, each.text) for text, each in copied.items() if each}


async def _check_claims(debate: Debate, model: str, ctx: RunContext) -> ClaimsChecked:
    """What the same reader found in the same documents is kept."""
    sources, before = ctx.sources, debate.checked
    is_same = before and (before.reader, before.sources) == (model, len(sources.names))
    known = {claim.text: Finding.of(claim) for claim in before.claims} if before and is_same else {}
    known = {text: finding for text, finding in known.items() if finding.status != "unchecked"}
    found = list(find_claims(debate, sources))
    pending = {claim.text: statement for claim, statement in found if claim.status == "unchecked"}
    statements = [statement for text, statement in pending.items() if text not in known]
    results = [*await ctx.library.totals(), *_query_results(debate)]
    read = partial(read_statements, statements, notes=notes_of(debate.plan), results=results)
    try:
        model, findings = await _with_fallback(model, read, debate, ctx)
    except ModelError as error:
        ctx.client.notice(f"The claims were not checked. {error}")
        findings = _copied(statements, ctx.moderator(model))
    known |= findings
    claims: list[Claim] = []
    for claim, _ in found:
        finding = known.get(claim.text) if claim.status == "unchecked" else None
        if finding is None or finding.status != "not_a_claim":
            claims.append(claim.model_copy(update=finding._asdict()) if finding else claim)
    return ClaimsChecked(rounds=debate.plan.rounds, sources=len(sources.names), reader=model, claims=tuple(claims))


def _query_results(debate: Debate) -> list[Excerpt]:
    queries = (each for each in debate.evidence if each.kind == "query" and not each.failed)
    return [Excerpt(each.id, each.place, each.text, query=each.request) for each in queries]


async def _with_fallback(
    model: str, job: Callable[[Moderator], Awaitable[T]], debate: Debate, ctx: RunContext
) -> tuple[str, T]:
    """The model that did `job`, and its result. A fallback takes over the whole job, so a vote is one model's."""

    async def attempt(name: str) -> tuple[str, T]:
        return name, await job(ctx.moderator(name))

    return await ctx.with_fallback(model, attempt, debate)


async def _fitting(
    job: Callable[[Transcript], Awaitable[T]], transcript: Transcript, moderators: Sequence[str], ctx: RunContext
) -> T:
    """Shorten the transcript until it fits. A user's own server often has less context than its profile says."""
    widest = max(map(ctx.profile, moderators), key=lambda profile: profile.reads_tokens)
    for _ in range(_MAX_HALVINGS):
        try:
            return await job(transcript)
        except ContextError:
            transcript = transcript.halved(widest)
            if len(transcript.extracts(transcript.max_tokens or 0)) < len(transcript.plan.seats):
                raise  # some seat would be left out entirely
    return await job(transcript)


async def _decide(
    moderators: Sequence[str], debate: Debate, ctx: RunContext, transcript: Transcript, *, analysing: bool = True
) -> _Outcome:
    plan, lead = transcript.plan, _most_capable(moderators, ctx)
    half = len(plan.camps) // 2  # rotating by half gives every camp another letter and position
    orders = [plan.camps, (*plan.camps[half:], *plan.camps[:half])] if len(plan.camps) > 1 else []

    async def vote(member: Moderator) -> list[Ballot]:
        return [await member.advise(transcript)] if plan.is_panel else await member.vote(transcript, orders)

    # Recommendations cannot be counted like votes, so the most capable moderator's comes first.
    voters = dict.fromkeys((lead, *moderators)) if plan.is_panel else moderators
    jobs: list[Callable[[], Awaitable[Any]]] = [partial(_with_fallback, model, vote, debate, ctx) for model in voters]
    if analysing:
        jobs.append(partial(_analyse, lead, debate, ctx, transcript))
    results = await gather(jobs)
    analysis = results.pop() if analysing else Analysis()
    cast: dict[str, list[Ballot]] = dict(results)  # a fallback for two moderators has one vote
    ballots = tuple(ballot for each in cast.values() for ballot in each)
    votes = {model: _consistent(each) for model, each in cast.items() if orders}
    winner = _majority(list(votes.values()))
    is_readable = any(ballot.recommendation for ballot in ballots) if plan.is_panel else bool(winner)
    panel = [ctx.moderator(model) for model in cast]
    verdict = Verdict(
        moderators=tuple(cast),
        winner=winner,
        withheld=None if is_readable else "unreadable" if ballots else "one-sided",
        ballots=ballots,
        votes=votes,
        digest=analysis if isinstance(analysis, Analysis) else Analysis(),
        lacks_analysis=not isinstance(analysis, Analysis),
        lean=tuple(member.model for member in panel if not member.swaps_speeches),
        abridged=any(transcript.is_abridged(member.profile) for member in panel),
    )
    return _Outcome(verdict, analysis if isinstance(analysis, DebateError) else None)


async def _analyse(
    model: str, debate: Debate, ctx: RunContext, transcript: Transcript
) -> Analysis | DebateError | None:
    """A failure must not cost the verdict. One that only the user can mend is returned, and others are notices."""
    try:
        return (await _with_fallback(model, lambda moderator: moderator.analyse(transcript), debate, ctx))[1]
    except ContextError:
        raise
    except (ModelError, BudgetError) as error:
        if error.code in ("account", "budget-reached"):
            return error
        ctx.client.notice(f"The analysis is missing. {error}")
        return None


def _most_capable(moderators: Sequence[str], ctx: RunContext) -> str:
    return max(moderators, key=lambda model: ctx.moderator(model).swaps_speeches)


def _lacks_a_side(transcript: Transcript) -> bool:
    """Whether some camp never argued its stance, or mostly said nothing. A panel needs one adviser who spoke."""
    plan = transcript.plan

    def has_argued(turns: Sequence[Turn]) -> bool:
        spoken = [turn.delivered for turn in turns if plan.phases[turn.round - 1].expects != "questions"]
        problems = [{problem.kind for problem in attempt.problems} for attempt in spoken if attempt]
        silent = [kinds for kinds in problems if kinds & _SILENT]
        return any(not kinds & _NOT_ARGUED for kinds in problems) and 2 * len(silent) <= len(problems)

    if plan.is_panel:
        return not any(has_argued([t for t in transcript.speeches if t.agent == seat.agent]) for seat in plan.seats)
    return not all(has_argued(transcript.turns_of(camp)) for camp in plan.camps)


def _consistent(ballots: Sequence[Ballot]) -> str | None:
    choices = {ballot.winner for ballot in ballots}
    return None if None in choices else choices.pop() if len(choices) == 1 else "undecided"


def _majority(votes: Sequence[str | None]) -> str | None:
    """The choice of more than half of the whole panel, or `undecided`. None if no vote could be read."""
    counted = Counter(filter(None, votes)).most_common(1)
    if not counted:
        return None
    return counted[0][0] if 2 * counted[0][1] > len(votes) else "undecided"
