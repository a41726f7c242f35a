"""Ask a model what it wants to look up: in a structured reply or, for a lean model, in one constrained line."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from pydantic import OnErrorOmit

from debate.core.evidence import Inquiry, Lookup, ResearchAsked
from debate.documents.query import Database, SqlTable
from debate.engine.evidence.library import FEW_ROWS
from debate.engine.prompts.blocks import join_lines
from debate.engine.prompts.role import Role
from debate.models.protocol import Request
from debate.models.structured import StructuredReply
from debate.text.terms import terms

RequestFor = Callable[[str], Request]
"""Builds the request of the seat or the moderator, with this task in place of its own."""

MAX_STEPS = 3
_MAX_LOOKUPS = 4
_MAX_LOOKUP_CHARACTERS = 2000
_REPLY_TOKENS = 800

_LINE_TOKENS = 60
_SEARCH_TOKENS = 20
_FORMULA_TOKENS = 45
_WORDS_GRAMMAR = r'root ::= " " [^\n" ] [^\n"]*'  # or it may start a list on a new line
_MAX_CHOICES = 200
_NUMBER = re.compile(r"(?<![\w.])(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_YEAR = re.compile(r"(?:19|20)\d\d")  # given the choice, it subtracts one year from another


@dataclass(frozen=True)
class Researcher(Role, ABC):
    database: Database

    max_steps: ClassVar[int]
    share_of_room: ClassVar[int]
    """One look-up may fill one part in this many of the room for evidence."""
    skips_seen: ClassVar[bool]
    """Whether a search passes over the text that the prompt already has."""

    @abstractmethod
    async def ask(self, inquiry: Inquiry, question: str, request_for: RequestFor, step: int) -> ResearchAsked:
        """`step` counts the earlier steps of `inquiry`. An unreadable reply asks for nothing."""


class Wanted(StructuredReply):
    searches: tuple[OnErrorOmit[str], ...] = ()
    places: tuple[OnErrorOmit[str], ...] = ()
    queries: tuple[OnErrorOmit[str], ...] = ()
    more: bool = False


class StandardResearcher(Researcher):
    max_steps = MAX_STEPS
    share_of_room = 8
    skips_seen = True

    async def ask(self, inquiry: Inquiry, question: str, request_for: RequestFor, step: int) -> ResearchAsked:
        phrases, is_whole = self.phrases, self.documents.is_whole
        task = join_lines(
            phrases("research", step=step + 1, steps=MAX_STEPS, lookups=_MAX_LOOKUPS),
            phrases("research-whole" if is_whole else "research-extracts"),
            phrases("research-queries"),
        )
        request = replace(request_for(task), max_tokens=_REPLY_TOKENS)
        wanted = await self.client.ask_for(Wanted, self.model, request, "research") or Wanted()
        lookups = [Lookup(action="query", text=text[:_MAX_LOOKUP_CHARACTERS]) for text in wanted.queries]
        if not is_whole:
            lookups += [Lookup(action="read", text=text[:_MAX_LOOKUP_CHARACTERS]) for text in wanted.places]
            lookups += [Lookup(action="search", text=text[:_MAX_LOOKUP_CHARACTERS]) for text in wanted.searches]
        distinct = [lookup for lookup in dict.fromkeys(lookups) if lookup.text]
        goes_on = wanted.more or len(distinct) > _MAX_LOOKUPS
        return ResearchAsked(inquiry=inquiry, lookups=tuple(distinct[:_MAX_LOOKUPS]), goes_on=goes_on)


class LeanResearcher(Researcher):
    """Where the server takes a grammar, a query can name only real columns, and a sum only the documents' figures."""

    max_steps = 1  # shown an error, it writes the same line again
    share_of_room = 4
    skips_seen = False  # it overlooks the best passage among the extracts, and would argue from the next best

    async def ask(self, inquiry: Inquiry, question: str, request_for: RequestFor, step: int) -> ResearchAsked:
        """Its words alone stray from the question, so that is part of each task and of the search."""

        def after_question(task: str) -> Request:
            return request_for(self.phrases("lean-on-question", question=question, task=task))

        lookups = []
        if not self.documents.is_whole:
            request = replace(after_question(self.phrases("lean-search")), grammar=_WORDS_GRAMMAR)
            words = await self._line(request, self.phrases("lean-search-start"), _SEARCH_TOKENS)
            lookups.append(Lookup(action="search", text=f"{question} {words}".strip()))
        if self.database.tables and (query := await self._query(after_question)):
            lookups.append(Lookup(action="query", text=query))
        return ResearchAsked(inquiry=inquiry, lookups=tuple(lookups))

    async def _query(self, request_for: RequestFor) -> str:
        tables = [each for each in self.database.tables if len(each.table.rows) > FEW_ROWS]
        if not tables:
            return await self._calculation(request_for)
        asked = set(terms(request_for("").messages[-1].text))
        table = max(tables, key=lambda each: len(asked.intersection(terms(" ".join(each.table.header)))))
        request = replace(request_for(self.phrases("lean-query", name=table.name)), grammar=_query_grammar(table))
        query = await self._line(request, self.phrases("lean-query-start"), _LINE_TOKENS)
        return f"SELECT {query}" if query else ""

    async def _calculation(self, request_for: RequestFor) -> str:
        """Asked for the figures at once, the model leaves out a bracket or a step. So it first names the formula."""
        request, start = request_for(self.phrases("lean-calculate")), self.phrases("lean-formula-start")
        formula = await self._line(replace(request, grammar=_WORDS_GRAMMAR), start, _FORMULA_TOKENS)
        request = replace(request, grammar=arithmetic_grammar(self.documents.text))
        prefill = join_lines(f"{start} {formula}", self.phrases("lean-calculate-start"))
        arithmetic = await self._line(request, prefill, _LINE_TOKENS)
        return f"SELECT {_NUMBER.sub(lambda number: number[0].replace(',', ''), arithmetic)}" if arithmetic else ""

    async def _line(self, request: Request, prefill: str, max_tokens: int) -> str:
        """The rest of the line that `prefill` begins."""
        request = replace(request, prefill=prefill, max_tokens=max_tokens, stop=("\n",), sampling={"temperature": 0})
        reply = (await self.client.ask(self.model, request, "research")).reply
        return reply.text.removeprefix(prefill).strip().strip("`;=, ")


def arithmetic_grammar(text: str) -> str:
    """Up to five terms of arithmetic on the figures in `text`. Any small number may multiply or divide them."""
    figures = _one_of([each for each in _NUMBER.findall(text) if not _YEAR.fullmatch(each)] or ["1"])
    return join_lines(
        'root ::= " " term step{1,4} " ="',
        'term ::= figure | "(" term step{1,4} ")"',
        'step ::= " " [-+*/] " " term | " " [*/] " " [1-9] [0-9]{0,2}',
        f'figure ::= "-"? ({figures})',
    )


def _query_grammar(table: SqlTable) -> str:
    """One or two aggregates. Only a column of a few categories can filter or group them."""
    numbers = [column.name for column in table.columns if column.is_number]
    aggregates = [f"{name}({column})" for column in numbers for name in ("SUM", "AVG", "MIN", "MAX")]
    headings = dict(zip(table.table.header, zip(*table.table.rows, strict=True), strict=False))
    cells = {each.name: sorted(set(headings.get(each.heading, ()))) for each in table.columns if not each.is_number}
    categories = {name: values for name, values in cells.items() if 1 < len(values) <= FEW_ROWS}
    filters = [f" WHERE {name} = '{value}'" for name in categories for value in categories[name] if "'" not in value]
    whole = f"values {_one_of([f' FROM {table.name}'])} ({_one_of(['', *filters])})"
    groups = [
        f"{_one_of([f'{name}, '])} values {_one_of([f' FROM {table.name} GROUP BY {name}'])}" for name in categories
    ]
    return join_lines(
        f'root ::= " " ({" | ".join([whole, *groups])}) ";"',
        'values ::= value (", " value)?',
        f"value ::= {_one_of(['COUNT(*)', *aggregates])}",
    )


def _one_of(choices: Sequence[str]) -> str:
    return " | ".join(json.dumps(choice, ensure_ascii=False) for choice in list(dict.fromkeys(choices))[:_MAX_CHOICES])
