"""The verdict: the claims are checked, and each moderator votes with the sides in both orders."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from debate.core.claims import find_claims
from debate.core.events import Analysis, Ballot, Claim, ClaimsChecked, Verdict
from debate.core.state import Debate
from debate.engine.claims import Finding
from debate.engine.client import gather
from debate.engine.context import RunContext
from debate.engine.moderator import Transcript
from debate.engine.strategy import Strategy
from debate.errors import ContextError, ModelError
from debate.inputs.claims import Statement, verbatim

_MAX_HALVINGS = 4


async def conclude(debate: Debate, moderators: Sequence[str], ctx: RunContext) -> None:
    """Check the claims, and then emit the verdict."""
    assert debate.motion
    panel = [ctx.strategy(model) for model in moderators]
    checked = await _check_claims(debate, _most_capable(panel))
    verdict = await _make_verdict(Transcript(debate.plan, debate.motion, tuple(debate.speeches), checked.claims), panel)
    if verdict.withheld == "unreadable":
        raise ModelError(
            f"There is no verdict: the answers of {', '.join(moderators)} could not be read as a choice. "
            f"Ask again, or ask another model: debate rejudge {debate.id} --moderator MODEL"
        )
    ctx.client.emit(checked)  # only now, so that a `rejudge` that fails changes nothing
    ctx.client.emit(verdict)


async def choose_winner(debate: Debate, moderators: Sequence[str], ctx: RunContext) -> None:
    """Emit a verdict of votes alone, for an evaluation. A side that said nothing is voted on like any other."""
    assert debate.motion
    transcript = Transcript(debate.plan, debate.motion, tuple(debate.speeches))
    panel = [ctx.strategy(model) for model in moderators]
    ctx.client.emit(await _fitting(partial(_decide, analysing=False), transcript, panel))


async def read_statements(statements: Sequence[Statement], reader: Strategy) -> dict[str, Finding]:
    """Findings by the statement's text. A sentence that is copied whole from a document needs no model."""
    if not reader.sources.excerpts:
        return {}
    copied = {statement.text: verbatim(statement, reader.sources) for statement in statements}
    findings = {text: Finding("supported", each.citation, each.text) for text, each in copied.items() if each}
    if unread := [each for each in statements if each.text not in findings]:
        try:
            findings |= await reader.read_claims(unread)
        except ModelError as error:
            reader.client.notice(f"The claims were not checked. {error}")
    return findings


async def _check_claims(debate: Debate, reader: Strategy) -> ClaimsChecked:
    """What the same reader found in the same documents is kept."""
    sources, before = reader.sources, debate.checked
    is_same = before and (before.reader, before.sources) == (reader.model, len(sources.names))
    known = {claim.text: Finding.of(claim) for claim in before.claims} if before and is_same else {}
    known = {text: finding for text, finding in known.items() if finding.status != "unchecked"}
    found = list(find_claims(debate, sources))
    pending = {claim.text: statement for claim, statement in found if claim.status == "unchecked"}
    known |= await read_statements([statement for text, statement in pending.items() if text not in known], reader)
    claims: list[Claim] = []
    for claim, _ in found:
        finding = known.get(claim.text) if claim.status == "unchecked" else None
        if finding is None or finding.status != "not_a_claim":
            claims.append(claim.model_copy(update=finding._asdict()) if finding else claim)
    return ClaimsChecked(
        rounds=debate.plan.rounds, sources=len(sources.names), reader=reader.model, claims=tuple(claims)
    )


async def _make_verdict(transcript: Transcript, panel: Sequence[Strategy]) -> Verdict:
    plan = transcript.plan
    if not plan.is_panel and _lacks_a_side(transcript):
        return Verdict(moderators=tuple(member.model for member in panel), winner=None, withheld="broken")
    return await _fitting(_advise if plan.is_panel else _decide, transcript, panel)


async def _fitting(
    decide: Callable[[Transcript, Sequence[Strategy]], Awaitable[Verdict]],
    transcript: Transcript,
    panel: Sequence[Strategy],
) -> Verdict:
    """Shorten the transcript until it fits. A user's own server often has less context than its profile says."""
    widest = max((member.profile for member in panel), key=lambda profile: profile.reads_tokens)
    for _ in range(_MAX_HALVINGS):
        try:
            return await decide(transcript, panel)
        except ContextError:
            transcript = transcript.halved(widest)
            if len(transcript.extracts(transcript.max_tokens or 0)) < len(transcript.plan.seats):
                raise  # some seat would be left out entirely
    return await decide(transcript, panel)


async def _advise(transcript: Transcript, panel: Sequence[Strategy]) -> Verdict:
    """Recommendations cannot be counted like votes, so the most capable moderator's leads."""
    lead = _most_capable(panel)
    members = [lead, *(member for member in panel if member is not lead)]
    jobs: list[Callable[[], Awaitable[Ballot | Analysis | None]]] = [
        partial(each.advise, transcript) for each in members
    ]
    jobs.append(partial(_analyse, transcript, lead))
    results = await gather(jobs)
    ballots = tuple(result for result in results if isinstance(result, Ballot))
    return _verdict(
        transcript,
        panel,
        winner=None,
        withheld=None if any(ballot.recommendation for ballot in ballots) else "unreadable",
        ballots=ballots,
        digest=results[-1] or Analysis(),
        lacks_analysis=results[-1] is None,
    )


async def _decide(transcript: Transcript, panel: Sequence[Strategy], *, analysing: bool = True) -> Verdict:
    camps = transcript.plan.camps
    half = len(camps) // 2  # rotating by half gives every camp another letter and position
    orders = [camps, (*camps[half:], *camps[:half])] if len(camps) > 1 else []
    jobs: list[Callable[[], Awaitable[list[Ballot] | Analysis | None]]] = [
        partial(member.vote, transcript, orders) for member in panel
    ]
    if analysing:
        jobs.append(partial(_analyse, transcript, _most_capable(panel)))
    results = await gather(jobs)
    analysis = results[-1] if analysing else Analysis()
    ballots = tuple(ballot for result in results if isinstance(result, list) for ballot in result)
    votes = {member.model: _consistent(ballots[2 * i : 2 * i + 2]) for i, member in enumerate(panel) if orders}
    winner = _majority(list(votes.values()))
    return _verdict(
        transcript,
        panel,
        winner=winner,
        withheld=None if winner else "unreadable" if orders else "one-sided",
        ballots=ballots,
        votes=votes,
        digest=analysis or Analysis(),
        lacks_analysis=analysis is None,
    )


def _verdict(transcript: Transcript, panel: Sequence[Strategy], **fields: Any) -> Verdict:
    return Verdict(
        moderators=tuple(member.model for member in panel),
        small=tuple(member.model for member in panel if not member.explains_verdict),
        lean=tuple(member.model for member in panel if not member.swaps_speeches),
        abridged=any(member.abridges(transcript) for member in panel),
        **fields,
    )


async def _analyse(transcript: Transcript, moderator: Strategy) -> Analysis | None:
    """None if it fails, which must not cost the verdict."""
    try:
        return await moderator.analyse(transcript)
    except ContextError:
        raise
    except ModelError as error:
        moderator.client.notice(f"The analysis is missing. {error} `debate rejudge` asks for it again.")
        return None


def _most_capable(panel: Sequence[Strategy]) -> Strategy:
    return max(panel, key=lambda member: (member.explains_verdict, member.swaps_speeches))


def _lacks_a_side(transcript: Transcript) -> bool:
    """Whether some camp never kept its stance, or mostly said nothing."""
    for camp in transcript.plan.camps:
        turns = transcript.turns_of(camp)
        problems = [{problem.kind for problem in turn.delivered.problems} for turn in turns if turn.delivered]
        silent = sum(bool(kinds & {"empty", "loop"}) for kinds in problems)
        if all(kinds & {"empty", "loop", "defection", "other-side"} for kinds in problems) or 2 * silent > len(turns):
            return True
    return False


def _consistent(ballots: Sequence[Ballot]) -> str | None:
    choices = {ballot.winner for ballot in ballots}
    return None if None in choices else choices.pop() if len(choices) == 1 else "undecided"


def _majority(votes: Sequence[str | None]) -> str | None:
    """The choice of more than half of the whole panel, or `undecided`. None if no vote could be read."""
    counted = Counter(filter(None, votes)).most_common(1)
    if not counted:
        return None
    return counted[0][0] if 2 * counted[0][1] > len(votes) else "undecided"
