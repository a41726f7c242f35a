"""Check the claims of the speeches, and then those of the verdict, against the documents."""

from collections.abc import Sequence
from functools import partial

from debate.claims.references import References
from debate.claims.statements import Statement, find_statements, verbatim
from debate.core.result import find_claims, notes_of, stated_by_user, unread_claim
from debate.core.state import Debate
from debate.core.verdict import MODERATOR, Ballot, Claim, ClaimsChecked, KeyFigure
from debate.documents.passages import Excerpt, SourceIndex, index_of
from debate.engine.context import RunContext
from debate.engine.moderator.base import Moderator
from debate.engine.moderator.claims import Finding
from debate.errors import BudgetError, Coded, ModelError
from debate.text.sentences import without_sentences

_TEXTS = ("recommendation", "reasoning", "objection", "changed_by")
_LISTS = ("steps", "conditions")


async def read_statements(
    statements: Sequence[Statement],
    reader: Moderator,
    *,
    notes: Sequence[Excerpt] = (),
    results: Sequence[Excerpt] = (),
    sources: SourceIndex | None = None,
    notes_suffice: bool = False,
) -> dict[str, Finding]:
    """Findings by the statement's text. See `References` for `notes` and `results`. Raises `ModelError`.

    `sources` has the reader's documents, and then any web pages. With neither those nor results, nothing is read
    unless `notes_suffice`.
    """
    findings = _copied(statements, sources := sources or reader.sources)
    unread = [each for each in statements if each.text not in findings]
    if unread and (sources.excerpts or results or (notes and notes_suffice)):
        findings |= await reader.read_claims(unread, References(sources, notes, results))
    return findings


async def check_speeches(debate: Debate, model: str, ctx: RunContext) -> ClaimsChecked:
    """What the same reader found in the same documents is kept."""
    sources, before = _references(debate, ctx), debate.checked
    is_same = before and (before.reader, before.sources) == (model, len(sources.names))
    known = {claim.text: Finding.of(claim) for claim in before.claims} if before and is_same else {}
    known = {text: finding for text, finding in known.items() if finding.status != "unchecked"}
    model, claims = await _check(list(find_claims(debate, sources)), known, model, debate, ctx)
    return ClaimsChecked(rounds=debate.plan.rounds, sources=len(sources.names), reader=model, claims=tuple(claims))


async def check_reasons(reasons: Ballot, model: str, debate: Debate, ctx: RunContext) -> tuple[Ballot, list[Claim]]:
    """`reasons` with the source of each figure and without what is false, and its claims."""
    given, ids = stated_by_user(debate), {each.id for each in debate.evidence}
    verified = [figure for figure in reasons.figures if figure.status != "unchecked"]  # taken from a checked speech
    rows = {figure: f"{figure.label}: {figure.value}" for figure in reasons.figures if figure not in verified}
    texts = (
        *(getattr(reasons, name) for name in _TEXTS),
        *(text for name in _LISTS for text in getattr(reasons, name)),
    )
    find = partial(find_statements, sources=_references(debate, ctx), given=given, evidence_ids=ids)
    statements = {each.text: each for text in texts for each in find(text)}
    # The user may have stated the same figure of something else, or only have asked about it.
    statements |= {each.text: each for row in rows.values() for each in find(row, every_figure=True)}
    found = [
        (unread_claim(each, debate.plan.rounds, MODERATOR), each)
        for each in statements.values()
        if each.figures or each.false_citation
    ]
    try:
        _, claims = await _check(found, {}, model, debate, ctx, notes_suffice=bool(rows))
    except BudgetError as error:  # the verdict is paid for
        ctx.client.notice(Coded(f"The moderator's figures were not checked. {error}", "claims-unchecked"))
        claims = [claim for claim, _ in found]
    # A large model may know a figure that the documents lack. A small one has invented it.
    statuses = ("contradicted", "unsupported") if ctx.profile(model).lean else ("contradicted",)
    false = [claim.text for claim in claims if claim.status in statuses or claim.false_citation]
    without_false = partial(without_sentences, sentences=false)
    figures = (_with_finding(figure, row, claims) for figure, row in rows.items() if without_false(row) == row)
    checked = reasons.model_copy(
        update={
            **{name: without_false(getattr(reasons, name)) for name in _TEXTS},
            **{name: tuple(filter(None, map(without_false, getattr(reasons, name)))) for name in _LISTS},
            "figures": (*verified, *figures),
        }
    )
    return checked, claims


def _with_finding(figure: KeyFigure, row: str, claims: Sequence[Claim]) -> KeyFigure:
    """A row with a full stop in its label is several claims. The last holds its value."""
    if claim := next((claim for claim in claims if row.endswith(claim.text)), None):
        return figure.model_copy(update=claim.model_dump(include={"status", "place", "calculation"}))
    return figure


async def _check(
    found: Sequence[tuple[Claim, Statement]],
    known: dict[str, Finding],
    model: str,
    debate: Debate,
    ctx: RunContext,
    *,
    notes_suffice: bool = False,
) -> tuple[str, list[Claim]]:
    """The model that read the claims, which may be a fallback, and the claims with its findings."""
    pending = {claim.text: statement for claim, statement in found if claim.status == "unchecked"}
    statements = [statement for text, statement in pending.items() if text not in known]
    results = [*await ctx.library.totals(), *_query_results(debate)]
    sources = _references(debate, ctx)
    read = partial(read_statements, statements, notes=notes_of(debate.plan), results=results, sources=sources)
    try:
        model, findings = await ctx.as_moderator(model, partial(read, notes_suffice=notes_suffice), debate)
    except ModelError as error:
        ctx.client.notice(Coded(f"The claims were not checked. {error}", "claims-unchecked"))
        findings = _copied(statements, sources)
    findings, claims = known | findings, []
    for claim, _ in found:
        finding = findings.get(claim.text) if claim.status == "unchecked" else None
        if finding is None or finding.status != "not_a_claim":
            claims.append(claim.model_copy(update=finding._asdict()) if finding else claim)
    return model, claims


def _references(debate: Debate, ctx: RunContext) -> SourceIndex:
    return index_of(debate.references, debate.plan.language) if debate.pages else ctx.sources


def _copied(statements: Sequence[Statement], sources: SourceIndex) -> dict[str, Finding]:
    """A sentence that is copied whole from a document needs no model."""
    copied = {each.text: verbatim(each, sources) for each in statements} if sources.excerpts else {}
    return {text: Finding("supported", each.citation, each.text) for text, each in copied.items() if each}


def _query_results(debate: Debate) -> list[Excerpt]:
    queries = (each for each in debate.evidence if each.kind == "query" and not each.failed)
    return [Excerpt(each.id, each.place, each.text, query=each.request) for each in queries]
