"""What claims are checked against: the documents, what the user stated, and the results of queries."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from debate.claims.arithmetic import CONSTANTS, Step, source_of, work
from debate.claims.conflicts import is_change
from debate.claims.numbers import Figure
from debate.claims.statements import Statement, candidates, figures_in, missing_figures, plain_text, values_in
from debate.documents.passages import Excerpt, SourceIndex
from debate.documents.tables import SEPARATOR, markdown_row
from debate.text.terms import alphanumerics, find_quote

_MAX_READ_PASSAGES = 1500  # among more, a number is looked up by search, since parsing them all takes seconds
_SEARCHED_PASSAGES = 20
_MIN_QUOTE_BYTES = 8  # a bare number could come from anywhere
_NUMBER = re.compile(r"(?<![A-Za-z\d_.])(?:\d{1,3}(?:,\d{3}(?!\d))+|\d{1,18}|(?=\.\d))(?:\.\d{1,18})?(?:[eE]\d\d?)?")
_BAR = re.compile(r" *(?<!\\)\| *")
_LITERAL = r"(?:'[^']*'|-?[\d.]+\b)"
# The parts of a query whose numbers choose, name or round, and compute nothing.
_NOT_COMPUTED = re.compile(
    rf"""--.* | /\*.*?\*/ | \bAS\s+(?:"[^"]*"|'[^']*'|\w+) | "(?![\d.]+")[^"]*" | `[^`]*` | \[[^\]]*\]
    | (?:[=<>]|\b(?:LIKE|GLOB|WHEN|LIMIT|OFFSET|BY|BETWEEN\s+{_LITERAL}\s+AND)\b) \s* {_LITERAL} (?![\d.]|\s*[-+*/])
    | \bIN\s*\((?!\s*SELECT)[^()]*\) | ,\s*(?:\d|10)(?=\s*[,)])""",
    re.IGNORECASE | re.VERBOSE,
)
# A query may work out a number in one column and use it in another.
_PRODUCT = re.compile(r"(?<![\w.])[\d.]+ *[*/] *[\d.]+")
_READS_TABLE = re.compile(r"(?is)\bSELECT\b(?![-+*/\d.,()\s]*\d[\s)]*(?:AS\s+\S+\s+)?FROM\b).*\bFROM\b")


class References:
    """For one reading of a debate's claims.

    `notes` are the user's context and notes. Each of `results` has an id as its `source` (none for a table's totals),
    a `query`, and a Markdown table as its `text`. They are in the order in which they were computed.
    """

    def __init__(self, sources: SourceIndex, notes: Sequence[Excerpt] = (), results: Sequence[Excerpt] = ()) -> None:
        self.sources, self.notes, self.results = sources, notes, results
        self.rows: dict[Excerpt, list[Excerpt]] = {}
        """The labelled rows of each result that proves something."""
        self._steps: list[Step] = []  # a claim may build on the result of an earlier one
        for result in (*results, *results):  # a query may use a number that a later one shows to be right
            if result not in self.rows and (not result.source or self._is_sound(result.query)):
                self.rows[result] = list(_rows(result))

    def text(self, excerpt: Excerpt) -> str:
        return plain_text(excerpt, self.sources)

    def near(self, statement: Statement, count: int) -> list[Excerpt]:
        return candidates(statement, self.sources, count, self._added())

    def locate(self, quote: str) -> list[Excerpt]:
        """The passages that `quote` covers, or the note, the row or the result that has it."""
        letters, excerpts = alphanumerics(quote), self.sources.excerpts
        if len(letters.encode()) < _MIN_QUOTE_BYTES and "|" not in quote.strip("| "):
            return []
        if first := self.sources.locate(quote):
            run = [first]
            for each in excerpts[excerpts.index(first) + 1 :]:
                if letters in alphanumerics("".join(passage.text for passage in run)):
                    break
                run.append(each)
            return run
        # A row is quoted as a prompt shows it, without its headings.
        ranked = (excerpts[at] for at in self.sources.rank(quote)[:_SEARCHED_PASSAGES])
        texts = {each: markdown_row(each.table.rows[each.row]) for each in ranked if each.table}
        texts |= {each: each.text for each in self.notes} | {
            rows[0]: each.text for each, rows in self.rows.items() if rows
        }
        row = _BAR.sub("|", f"|{quote.strip('| ')}|")
        return [each for each, text in texts.items() if find_quote(quote, text) or row in _BAR.sub("|", text)][:1]

    def containing(self, text: str) -> list[Excerpt]:
        """Everything in which the numbers of `text` may be."""
        excerpts: Sequence[Excerpt] = self.sources.excerpts
        if len(excerpts) > _MAX_READ_PASSAGES:
            queries = (text, *_NUMBER.findall(text))
            excerpts = [excerpts[at] for query in queries for at in self.sources.rank(query)[:_SEARCHED_PASSAGES]]
        return [*excerpts, *self._added()]

    def derive(
        self, statement: Statement, calculation: str, terms: Sequence[Excerpt], stated: Sequence[Excerpt]
    ) -> tuple[str, list[Excerpt]] | None:
        """The queries and steps that give the figures of `statement`, and the excerpts that they use.

        `calculation` takes its numbers from `terms`. Any figure that it does not give must be one of its numbers, or
        be in `stated`.
        """
        known = {each: self._numbers(each) for each in terms} if calculation else {}
        steps = work(calculation, statement.premises.union(*known.values()), self._steps)
        self._steps += steps
        numbers = {number for step in steps for number in step.terms}
        holders = [each for each in known if known[each] & numbers]
        origins = {number: each for each in reversed(holders) for number in known[each] & numbers}
        used = [each for each in holders if each in origins.values()]
        percents = {
            figure.values[0] for each in holders for figure in figures_in(self.text(each)) if figure.unit == "%"
        }
        worked = [each for each in statement.figures if any(_gives(step, each, statement, percents) for step in steps)]
        missing = set(missing_figures(statement, [self.text(each) for each in (*stated, *holders) if not each.query]))
        missing = {each for each in missing.difference(worked) if each.values[0] not in statement.premises & numbers}
        for row in (each for each in (*stated, *used) if each.query):
            if found := missing.difference(missing_figures(statement, [row.text])):
                used, worked, missing = [*used, row], [*worked, *found], missing - found
        parts = (*(each.query for each in used if each.query), *(step.text for step in steps))
        return ("; ".join(dict.fromkeys(parts)), used) if worked and not missing else None

    def _added(self) -> list[Excerpt]:
        return [*self.notes, *(row for rows in self.rows.values() for row in rows)]

    def _numbers(self, excerpt: Excerpt) -> set[Fraction]:
        """With those that look like years, which are no figures."""
        text = self.text(excerpt)
        return values_in(text) | set(map(Fraction, re.findall(r"(?<![\d.,])(?:1[5-9]|20)\d\d(?![.,]?\d)", text)))

    def _is_sound(self, query: str) -> bool:
        """Whether `query` reads a table or a known number, and computes with no constant that has no source."""
        computed = _NOT_COMPUTED.sub(" ", query)
        if not (constants := _constants(computed) - CONSTANTS):
            return bool(_READS_TABLE.search(query)) and "0x" not in computed
        known = {number for each in self.containing(computed) for number in self._numbers(each)}
        results = {number for row in self._added() if row.query for number in self._numbers(row)}
        known |= {round(number, digits) for number in results for digits in range(5)}
        known |= {step.value for step in work(";".join(_PRODUCT.findall(computed)), known)}
        return all(source_of(each, known) for each in constants)


def _constants(text: str) -> set[Fraction]:
    return {Fraction(number.replace(",", "")) for number in _NUMBER.findall(text)}


def _rows(result: Excerpt) -> Iterator[Excerpt]:
    """Each row as `total: 900 | `, without the cells that only echo a number of the query."""
    echoed = _constants(_NOT_COMPUTED.sub(" ", result.query)) if result.source else set()
    grid = [_BAR.split(line)[1:-1] for line in result.text.splitlines() if line.startswith("|")]
    for row in grid[2:]:
        cells = [f"{name}: {cell}" for name, cell in zip(grid[0], row, strict=False) if not echoed & _constants(cell)]
        yield Excerpt(result.place, "", SEPARATOR.join([*cells, ""]), query=result.query or result.place)


def _gives(step: Step, figure: Figure, statement: Statement, percents: set[Fraction]) -> bool:
    """The difference of two percentages is a change in points, and their ratio a change in percent."""
    if step.terms <= percents and len(step.terms) > 1:
        is_ratio = any(sign in step.text for sign in "/÷")
        if figure.unit == ("points" if is_ratio else "%") and (is_ratio or is_change(statement.content, figure)):
            return False
    return step.gives(figure)
