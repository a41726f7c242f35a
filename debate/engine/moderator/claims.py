"""Have a model read claims against the documents, and check its quotations and arithmetic in code."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from pydantic import OnErrorOmit

from debate.claims.arithmetic import is_same
from debate.claims.conflicts import has_conflict, has_false_comparison, has_opposite_trend, is_change
from debate.claims.numbers import Figure, find_figures
from debate.claims.references import References
from debate.claims.statements import (
    EVIDENCE_ID,
    Statement,
    candidates,
    factual_clauses,
    figures_in,
    missing_figures,
    relevant_cells,
)
from debate.core.verdict import Claim, ClaimStatus
from debate.documents.passages import Excerpt
from debate.engine.client import gather
from debate.engine.prompts.blocks import join_blocks, join_lines, quoted
from debate.engine.prompts.role import Role
from debate.errors import Coded
from debate.models.protocol import Message, Request
from debate.models.structured import StructuredReply
from debate.text.sentences import estimate_tokens
from debate.text.terms import alphanumerics, terms

MAX_BATCH_CLAIMS = 50
MAX_BATCHES = 2
MAX_LEAN_CLAIMS = 24

_CANDIDATES = 4
_TOKENS_PER_FINDING = 120
_WORST_FIRST = ("contradicted", "unsupported", "unchecked", "derived", "supported")
_MIN_TRUE = 0.5
_MIN_FALSE = 0.75  # calling a true claim contradicted misleads more than leaving a false one unchecked
_MIN_ODDS = 0.1
_GAP_TOKENS = 48
_ARITHMETIC = re.compile(r"SELECT [-+*/\d.() ]+")
_SUM_GRAMMAR = """root ::= " "? {expression} " ="
sum ::= term (sign term){{1,3}}
share ::= number " / " number " * 100"
change ::= "(" number " - " number ") / " number " * 100"
term ::= number | "(" number sign number ")"
sign ::= " " [-+*/] " "
number ::= {numbers}"""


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


class ClaimReader(Role, ABC):
    @abstractmethod
    async def read_claims(self, statements: Sequence[Statement], references: References) -> dict[str, Finding]:
        """Findings by the statement's text. Those left out stay unchecked."""

    def _latest(self, statements: Sequence[Statement], limit: int) -> Sequence[Statement]:
        """Those with figures come first, since they are the easiest to get wrong."""
        if len(statements) <= limit:
            return statements
        self.client.notice(
            Coded(
                f"{len(statements) - limit} claims are unchecked: {self.model} reads at most {limit} for one verdict. "
                "`debate rejudge` with the same moderator reads more.",
                "claims-unchecked",
            )
        )
        return sorted(statements, key=lambda statement: bool(statement.figures))[-limit:]


class StandardClaimReader(ClaimReader):
    """Reads the claims in batches, with one structured reply for each."""

    async def read_claims(self, statements: Sequence[Statement], references: References) -> dict[str, Finding]:
        size = max(1, min(MAX_BATCH_CLAIMS, self.profile.reads_tokens // (2 * _TOKENS_PER_FINDING)))
        statements = self._latest(statements, size * MAX_BATCHES)
        batches = [statements[start : start + size] for start in range(0, len(statements), size)]
        results = await gather([partial(self._read_batch, batch, references) for batch in batches])
        return {text: finding for result in results for text, finding in result.items()}

    async def _read_batch(self, statements: Sequence[Statement], references: References) -> dict[str, Finding]:
        phrases = self.phrases
        passages = (
            quoted("source", each.text, name=each.source, place=each.place) for each in self._unseen(statements)
        )
        claims = (quoted("claim", each.content, id=number) for number, each in enumerate(statements, 1))
        task = join_blocks(join_lines(*passages), self._added(references), join_lines(*claims), phrases("claims"))
        request = Request(
            system=phrases("claims-shared"),
            messages=(Message("user", task),),
            max_tokens=200 + _TOKENS_PER_FINDING * len(statements),
            sampling={"temperature": 0},
        )
        reply = await self.client.ask_for(ClaimReadings, self.model, self.with_documents(request), "claims")
        if reply is None:
            self.client.notice(
                Coded(f"The claims are unchecked: the reply of {self.model} could not be read.", "claims-unchecked")
            )
            return {}
        numbered = dict(enumerate(statements, 1))
        read = [(numbered[each.id], each) for each in reply.claims if each.id in numbered]
        findings = {each.text: _check(reading, each, references) for each, reading in read}
        for each, reading in read:  # its calculation may use a number that a later claim works out
            if reading.status == "derived" and findings[each.text] == Finding("unsupported"):
                findings[each.text] = _check(reading, each, references)
        return {text: finding for text, finding in findings.items() if finding}

    def _added(self, references: References) -> str:
        """The prompt's blocks on the user's notes, the results and the web pages."""
        notes = [quoted("source", each.text, name=each.citation) for each in references.notes]
        results = [
            quoted("source", join_lines(each.query, each.text), name=each.source or each.place)
            for each in references.results
        ]
        found = references.sources.excerpts[len(self.sources.excerpts) :]
        pages = [quoted("source", each.text, name=each.source) for each in found]
        blocks = {"claims-notes": notes, "claims-results": results, "claims-web": pages}
        return join_blocks(*(join_lines(self.phrases(key), *parts) for key, parts in blocks.items() if parts))

    def _unseen(self, statements: Sequence[Statement]) -> list[Excerpt]:
        """Passages that the extracts lack: each statement's best candidate, then its second best, and so on."""
        if self.documents.is_whole:
            return []
        budget, seen = self.profile.evidence_tokens, {self.sources.excerpts[at] for at in self.documents.positions}
        found = (candidates(statement, self.sources, _CANDIDATES) for statement in statements)
        ranked = [[excerpt for excerpt in each if excerpt not in seen] for each in found]
        shown = []
        for excerpt in dict.fromkeys(each[rank] for rank in range(_CANDIDATES) for each in ranked if rank < len(each)):
            if (budget := budget - estimate_tokens(excerpt.text)) < 0:
                break
            shown.append(excerpt)
        return shown


class LeanClaimReader(ClaimReader):
    """Code picks the sentences of the documents, and the model answers in one token or one short line."""

    async def read_claims(self, statements: Sequence[Statement], references: References) -> dict[str, Finding]:
        return {each.text: await self._read_one(each, references) for each in self._latest(statements, MAX_LEAN_CLAIMS)}

    async def _read_one(self, statement: Statement, references: References) -> Finding:
        """A sentence is as good as its worst clause."""
        clauses = factual_clauses(statement)
        findings = [await self._read_clause(each, references) or Finding("unchecked") for each in clauses]
        return min(findings, key=lambda finding: _WORST_FIRST.index(finding.status))

    async def _read_clause(self, statement: Statement, references: References) -> Finding | None:
        near = references.near(statement, _CANDIDATES)
        if not near or has_false_comparison(statement.content):
            return Finding("unsupported")
        texts = {each: relevant_cells(statement, references.text(each)) for each in near}
        used, missing = [near[0]], missing_figures(statement, [texts[near[0]]])
        for each in near[1:]:  # its figures may come from several sentences, or from a result
            fewer = missing_figures(statement, [texts[other] for other in (*used, each)])
            if len(fewer) < len(missing) and (len(statement.figures) > 1 or each.query):
                used, missing = [*used, each], fewer
        if len(missing) == 1 and (derived := await self._derive(statement, missing[0], texts, references)):
            return derived
        shown = _shown(used, texts)
        if not (odds := await self._odds(statement, _with_equivalents(statement, shown))):
            return None
        if odds["false"] >= _MIN_FALSE:
            is_sum = _ARITHMETIC.fullmatch(used[0].query)  # nothing says what its result is the size of
            return Finding("unsupported") if is_sum else _cite("contradicted", used[0], used[0].text)
        if missing or odds["not"] >= _MIN_TRUE:
            return Finding("unsupported")
        if await self._misplaces(statement, " ".join(texts[each] for each in used)):
            return _cite("contradicted", used[0], used[0].text)
        if odds["true"] < _MIN_TRUE or has_conflict(statement.content, shown):
            return None
        if queries := [each for each in used if each.query]:
            return Finding("derived", queries[0].citation, None, "; ".join(each.query for each in queries))
        return _cite("supported", used[0], used[0].text)

    async def _misplaces(self, statement: Statement, text: str) -> bool:
        """A small model accepts any figure that is in the sentence. Asked to fill a gap, it picks the right one."""
        stated = find_figures(text)
        for figure in statement.figures:
            alike = [each for each in stated if is_same(replace(each, values=figure.values), figure)]
            rivals = [each for each in alike if not is_same(each, figure)]
            if 0 < len(rivals) < len(alike):
                spellings = (json.dumps(text[each.start : each.end], ensure_ascii=False) for each in alike)
                answer = await self._fill(
                    "lean-gap", statement, figure, text, f'root ::= " "? ({" | ".join(spellings)})'
                )
                if any(each.values == rival.values for each in find_figures(answer)[:1] for rival in rivals):
                    return True
        return False

    async def _derive(
        self, statement: Statement, figure: Figure, texts: dict[Excerpt, str], references: References
    ) -> Finding | None:
        """The model does not see `figure` while it proposes the calculation, so it cannot fit one to a false figure."""
        own = {term for term in terms(statement.content) if not term[0].isdigit()}
        near = [each for each in texts if own.intersection(terms(f"{texts[each]} {each.query}"))]
        kind = "sum" if figure.unit != "%" else "change" if is_change(statement.content, figure) else "share"
        stated = [one for each in near for one in figures_in(texts[each]) if kind != "share" or one.unit != "%"]
        if not (numbers := {abs(value) for each in stated for value in each.values}):
            return None
        spellings = (f'"{float(each):.12g}"' for each in sorted(numbers | {12, 100} if kind == "sum" else numbers))
        grammar = _SUM_GRAMMAR.format(expression=kind, numbers=" | ".join(spellings))
        calculation = await self._fill("lean-sum", statement, figure, _shown(near, texts), grammar)
        if not (worked := references.derive(statement, calculation, near, near)) or not worked[1]:
            return None
        calculation, used = worked
        shown = _shown(used, texts)
        if has_conflict(statement.content, shown) or has_opposite_trend(statement.content, shown):
            return None
        odds = await self._odds(statement, f"{shown} ({calculation} = {statement.written(figure)})")
        if odds.get("true", 0) >= _MIN_TRUE:
            return _cite("derived", used[0], used[0].text, calculation)
        return Finding("unchecked") if odds.get("true", 0) > odds.get("false", 0) else None

    async def _fill(self, task: str, statement: Statement, figure: Figure, shown: str, grammar: str) -> str:
        """What the model puts in place of `figure`. Ollama takes no grammar, so the reply may be anything."""
        prefill = self.phrases(f"{task}-start")
        request = Request(
            system=self.phrases("lean-claim-shared"),
            messages=(Message("user", self.phrases(task, evidence=shown, claim=_with_gap(statement, figure))),),
            prefill=prefill,
            max_tokens=_GAP_TOKENS,
            sampling={"temperature": 0},
            stop=("\n", "="),
            grammar=grammar,
        )
        return (await self.client.ask(self.model, request, "claims")).reply.text.removeprefix(prefill).strip(" .")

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


def _check(reading: ClaimReading, statement: Statement, references: References) -> Finding | None:
    """The model's finding, if the documents and the arithmetic bear it out."""
    status, quote, calculation = reading.status, reading.quote, reading.calculation
    if status in ("unsupported", "not_a_claim"):
        return Finding(status)
    run = references.locate(quote)
    if status == "contradicted":
        return _cite(status, run[0], quote) if run else None
    if (
        run
        and not run[0].query
        and status == "supported"
        and not missing_figures(statement, [*map(references.text, run)])
    ):
        return _cite(status, run[0], quote)
    # A figure may be in some result by chance, so only those count that the model means.
    ids = EVIDENCE_ID.findall(calculation) or (EVIDENCE_ID.findall(statement.text) if status == "derived" else [])
    means_any = status == "derived" and not ids and not any(map(str.isdigit, calculation))
    quoted_rows = [
        each for each in references.rows if alphanumerics(quote) and alphanumerics(quote) in alphanumerics(each.text)
    ]
    named = [each for each in references.rows if each.source in ids or (each.query or each.place) in calculation]
    rows = [
        row for each in named or quoted_rows or (references.rows if means_any else ()) for row in references.rows[each]
    ]
    near = [*run, *candidates(statement, references.sources, 2 * _CANDIDATES, references.notes)]
    terms = [*rows, *near, *references.containing(calculation)]
    if worked := references.derive(statement, calculation, terms, [*near, *rows]):
        cited = next((each for each in worked[1] if each.query), run[0] if run else None)
        return _cite("derived", cited, quote, worked[0]) if cited else Finding("derived", calculation=worked[0])
    return Finding("unsupported") if status == "derived" and calculation else None


def _cite(status: ClaimStatus, excerpt: Excerpt, quote: str, calculation: str | None = None) -> Finding:
    """A result is no document's wording, so its query stands in place of a quotation."""
    return Finding(status, excerpt.citation, None if excerpt.query else quote, calculation or excerpt.query or None)


def _shown(excerpts: Sequence[Excerpt], texts: dict[Excerpt, str]) -> str:
    return " ".join(f"{each.query} → {texts[each]}" if each.query else texts[each] for each in excerpts)


def _with_gap(statement: Statement, figure: Figure) -> str:
    """The unit stays, since it tells a difference from a percentage."""
    gap, count = re.subn(r"\d[\d.,]*", "___", statement.written(figure))
    return statement.content[: figure.start] + (gap if count else "___") + statement.content[figure.end :]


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
