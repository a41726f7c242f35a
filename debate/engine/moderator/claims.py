"""Have a model read claims against the documents, and check its quotations and arithmetic in code."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

from pydantic import OnErrorOmit

from debate.claims.arithmetic import find_calculation, gives
from debate.claims.conflicts import has_conflict, has_opposite_trend
from debate.claims.numbers import Figure, find_figures
from debate.claims.statements import (
    Statement,
    candidates,
    factual_clauses,
    figures_in,
    missing_figures,
    relevant_cells,
    values_in,
)
from debate.core.events import Claim, ClaimStatus
from debate.documents.passages import Excerpt
from debate.engine.client import gather
from debate.engine.prompts.blocks import join_blocks, join_lines, quoted
from debate.engine.prompts.role import Role
from debate.models.protocol import Message, Request
from debate.models.structured import StructuredReply
from debate.text.sentences import estimate_tokens
from debate.text.terms import alphanumerics

MAX_BATCH_CLAIMS = 50
MAX_BATCHES = 2
MAX_LEAN_CLAIMS = 24

_DOCUMENT_TOKENS = 8000
_CANDIDATES = 4
_TOKENS_PER_FINDING = 120
_MIN_QUOTE_BYTES = 8  # a bare number could come from anywhere
_WORST_FIRST = ("contradicted", "unsupported", "unchecked", "derived", "supported")
_MIN_TRUE = 0.5
_MIN_FALSE = 0.75  # calling a true claim contradicted misleads more than leaving a false one unchecked
_MIN_ODDS = 0.1


class Finding(NamedTuple):
    status: ClaimStatus | Literal["not_a_claim"]
    place: str | None = None
    quote: str | None = None
    calculation: str | None = None

    @classmethod
    def of(cls, claim: Claim) -> "Finding":
        return cls(claim.status, claim.place, claim.quote, claim.calculation)


class ClaimReading(StructuredReply):
    id: int
    quote: str = ""
    calculation: str = ""
    status: Literal["supported", "contradicted", "derived", "unsupported", "not_a_claim"]


class ClaimReadings(StructuredReply):
    claims: tuple[OnErrorOmit[ClaimReading], ...]


class ClaimReader(Role):
    """Both methods return findings by the statement's text, and may leave out what stays unchecked."""

    async def read_by_json(self, statements: Sequence[Statement]) -> dict[str, Finding]:
        size = max(1, min(MAX_BATCH_CLAIMS, self.profile.reads_tokens // (2 * _TOKENS_PER_FINDING)))
        statements = self._latest(statements, size * MAX_BATCHES)
        batches = [statements[start : start + size] for start in range(0, len(statements), size)]
        results = await gather([partial(self._read_batch, batch) for batch in batches])
        return {text: finding for result in results for text, finding in result.items()}

    async def read_by_odds(self, statements: Sequence[Statement]) -> dict[str, Finding]:
        """For a local model: code picks the evidence and does the arithmetic, and the model answers in one token."""
        return {each.text: await self._read_one(each) for each in self._latest(statements, MAX_LEAN_CLAIMS)}

    def _latest(self, statements: Sequence[Statement], limit: int) -> Sequence[Statement]:
        """Those with figures come first, since they are the easiest to get wrong."""
        if len(statements) <= limit:
            return statements
        self.client.notice(
            f"{len(statements) - limit} claims are unchecked: {self.model} reads at most {limit} for one verdict. "
            "`debate rejudge` with the same moderator reads more."
        )
        return sorted(statements, key=lambda statement: bool(statement.figures))[-limit:]

    async def _read_batch(self, statements: Sequence[Statement]) -> dict[str, Finding]:
        phrases, shown = self.phrases, self._evidence(statements)
        documents = (quoted("source", each.text, name=each.source, place=each.place) for each in shown)
        claims = (quoted("claim", each.content, id=number) for number, each in enumerate(statements, 1))
        request = Request(
            system=join_blocks(phrases("claims-shared"), join_lines(*documents)),
            messages=(Message("user", join_blocks(join_lines(*claims), phrases("claims"))),),
            max_tokens=200 + _TOKENS_PER_FINDING * len(statements),
            sampling={"temperature": 0},
        )
        reply = await self.client.ask_for(ClaimReadings, self.model, request, "claims", tries=1)
        if reply is None:
            self.client.notice(f"The claims are unchecked: the reply of {self.model} could not be read.")
            return {}
        numbered = dict(enumerate(statements, 1))
        read = [(numbered[each.id], each) for each in reply.claims if each.id in numbered]
        return {statement.text: finding for statement, each in read if (finding := self._check(each, statement))}

    def _evidence(self, statements: Sequence[Statement]) -> list[Excerpt]:
        """The documents if they fit. Otherwise each statement's best candidate, then its second best, and so on."""
        budget = min(_DOCUMENT_TOKENS, self.profile.reads_tokens // 2)
        if self.sources.fits(budget):
            return list(self.sources.excerpts)
        ranked = [candidates(statement, self.sources, _CANDIDATES) for statement in statements]
        shown = []
        for excerpt in dict.fromkeys(each[rank] for rank in range(_CANDIDATES) for each in ranked if rank < len(each)):
            if (budget := budget - estimate_tokens(excerpt.text)) < 0:
                break
            shown.append(excerpt)
        return shown

    def _check(self, reading: ClaimReading, statement: Statement) -> Finding | None:
        """The model's finding, if the documents and the arithmetic bear it out."""
        status, quote, calculation = reading.status, reading.quote, reading.calculation
        if status in ("unsupported", "not_a_claim"):
            return Finding(status)
        passage = self.sources.locate(quote) if len(alphanumerics(quote).encode()) >= _MIN_QUOTE_BYTES else None
        place, found = (passage.citation, quote) if passage else (None, None)
        if status == "contradicted":
            return Finding("contradicted", place, found) if passage else None
        if passage and status == "supported" and not missing_figures(statement, [passage.text, quote]):
            return Finding("supported", place, found)
        texts = [each.text for each in (*candidates(statement, self.sources, 2 * _CANDIDATES), passage) if each]
        known = {value for text in texts for value in values_in(text)}
        steps = [step.strip() for step in calculation.split(";")]
        worked = {figure: [step for step in steps if gives(step, figure, known)] for figure in statement.figures}
        if any(worked.values()) and all(worked[figure] for figure in missing_figures(statement, texts)):
            used = dict.fromkeys(each[0] for each in worked.values() if each)
            return Finding("derived", place, found, "; ".join(used))
        return Finding("unsupported") if status == "derived" and calculation else None

    async def _read_one(self, statement: Statement) -> Finding:
        """A sentence is as good as its worst clause."""
        findings = [await self._read_clause(each) or Finding("unchecked") for each in factual_clauses(statement)]
        return min(findings, key=lambda finding: _WORST_FIRST.index(finding.status))

    async def _read_clause(self, statement: Statement) -> Finding | None:
        near = candidates(statement, self.sources, _CANDIDATES)
        if not near:
            return Finding("unsupported")
        texts = {each: relevant_cells(statement, each.text) for each in near}
        used, missing = [near[0]], missing_figures(statement, [texts[near[0]]])
        for each in near[1:] if len(statement.figures) > 1 else ():  # its figures may come from several sentences
            if len(fewer := missing_figures(statement, [texts[other] for other in (*used, each)])) < len(missing):
                used, missing = [*used, each], fewer
        if len(missing) == 1 and (derived := await self._derive(statement, missing[0], texts)):
            return derived
        evidence = " ".join(texts[each] for each in used)
        if not (odds := await self._odds(statement, _with_equivalents(statement, evidence))):
            return None
        cited = used[0].citation, used[0].text
        if odds["false"] >= _MIN_FALSE:
            return Finding("contradicted", *cited)
        if missing or odds["not"] >= _MIN_TRUE:
            return Finding("unsupported")
        is_supported = odds["true"] >= _MIN_TRUE and not has_conflict(statement.content, evidence)
        return Finding("supported", *cited) if is_supported else None

    async def _derive(self, statement: Statement, figure: Figure, texts: dict[Excerpt, str]) -> Finding | None:
        """Numbers can give a figure by chance, so the model must agree that the calculation is what the claim means."""
        if not (worked := find_calculation(figure, [figures_in(text) for text in texts.values()])):
            return None
        calculation, used = worked[0], [each for index, each in enumerate(texts) if index in worked[1]]
        evidence = " ".join(texts[each] for each in used)
        if has_conflict(statement.content, evidence) or has_opposite_trend(statement.content, evidence):
            return None
        odds = await self._odds(statement, f"{evidence} ({calculation} = {statement.written(figure)})")
        if odds.get("true", 0) >= _MIN_TRUE:
            return Finding("derived", used[0].citation, used[0].text, calculation)
        return Finding("unchecked") if odds.get("true", 0) > odds.get("false", 0) else None

    async def _odds(self, statement: Statement, evidence: str) -> dict[str, float]:
        """The shares of the three answers; empty if the model was about to write something else."""
        request = Request(
            system=self.phrases("lean-claim-shared"),
            messages=(Message("user", self.phrases("lean-claim", evidence=evidence, claim=statement.content)),),
            prefill=self.phrases("lean-claim-start"),
            choices=("true", "false", "not"),
            max_tokens=1,
        )
        odds = (await self.client.ask(self.model, request, "claims")).reply.odds
        total = sum(odds.values())
        return {answer: each / total for answer, each in odds.items()} if total >= _MIN_ODDS else {}


def _with_equivalents(statement: Statement, evidence: str) -> str:
    """A small model does not know that 7割 is 70%, or that half a million is 500k."""
    pairs = (
        (evidence[each.start : each.end], statement.written(figure))
        for each in find_figures(evidence)
        for figure in statement.figures
        if each.equals(figure)
    )
    return " ".join((evidence, *(f"({one} = {other})" for one, other in pairs if _digits(one) != _digits(other))))


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
