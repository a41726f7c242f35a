"""What a table's columns hold, and which of its rows are totals of the others."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from debate.documents.values import NIL, Amount, has_decimal_comma, is_amount, read_amounts
from debate.records import Table

MERGED = " (merged)"
"""Follows each repeat of a number that is merged over several cells, because it may stand for all of them together."""

_NOT_A_QUANTITY = re.compile(
    r"(?:\b(?:id|no|nr|code|ref|sku|zip|postcode|phone|tel|account|invoice|order|number|index|note|notes|year|yr|fy"
    r"|quarter|month|week|day|date|rank|age|rating|score|version|latitude|longitude|lat|lon)\.?(?: ?\(.*)?|#)\Z"
    r"|(?-i:[a-z]I[Dd]\b)|%|\b(?:percent(?:age)?|pct|rate|ratio|average|avg|mean|median|per|each|unit (?:price|cost)"
    r"|balance|cumulative|running)\b|番号|コード|単価|平均|率|割合|構成比|順位|年齢|残高|累計|^(?:年度?|月|日付?|年月)\Z",
    re.IGNORECASE,
)
_PER_PERIOD = re.compile(r"\b(?:per|a|each|this|last|next) (?:year|annum|quarter|month|week|day)\b", re.IGNORECASE)
_YEAR_OR_DATE = re.compile(r"(?:19|20)\d\d(?:[01]\d(?:[0-3]\d)?)?")
_MONEY = re.compile(r"cost|price|amount|fee|sales|revenue|[$€£¥円額]", re.IGNORECASE)
_DOTTED = re.compile(r"\D*[1-9]\d{0,2}\.\d{3}[^\d%]*")
_TOTAL_WORD = r"(?:(?:grand|sub)[ -]?)?totals?|sum|overall|average|mean|amount due|総?[合小総累]\s?計|平均|ご?請求金?額"
_ONLY_TOTAL = re.compile(rf"\W*(?:{_TOTAL_WORD}|計)\W*(?:[(（].*)?", re.IGNORECASE)
_WITH_TOTAL = re.compile(rf"^\W*(?:{_TOTAL_WORD})\b|\b(?:{_TOTAL_WORD})\W*\Z|[合小総\s]計|[^時設会]計\Z", re.IGNORECASE)
# Rows with such labels are different measures, or parts of one another.
_MEASURE = re.compile(
    r"^(?:net|gross|less|revenues?|income|turnover|adjusted|includes|including|(?:as )?at)\b|\b(?:profit|loss|margin"
    r"|ebitda?|earnings|balance|assets|liabilities|per share|of which|outstanding|beginning|headcount"
    r"|(?:operating|net) income|non-gaap)\b"
    r"|利益|損失|残高|売上高|資産|負債|うち|収入",
    re.IGNORECASE,
)
_MAX_STATEMENT_ROWS = 100


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    amounts: Sequence[Amount | None]
    """One for each row, or none at all in a column of text."""

    def value(self, row: int) -> Decimal:
        return amount.value if (amount := self.amounts[row]) else Decimal(0)

    def unread(self, rows: Sequence[int]) -> list[str]:
        """The cells such as TBD."""
        return [self.cells[row] for row in rows if not self.amounts[row] and not NIL.fullmatch(self.cells[row])]

    def units(self, rows: Sequence[int]) -> set[str]:
        """A currency is often written in the first row alone, but a percentage has its sign in every row."""
        units = {(each.currency + each.unit).strip() for row in rows if (each := self.amounts[row])}
        return units if "%" in units else units - {""}

    @property
    def is_quantity(self) -> bool:
        """Whether it holds numbers that can be added, unlike ids, years and rates."""
        if not self.amounts or _NOT_A_QUANTITY.search(_PER_PERIOD.sub("", self.heading.replace("_", " "))):
            return False
        is_counter = len(self.cells) > 3 and all(cell == str(row) for row, cell in enumerate(self.cells, 1))
        is_dated = all(_YEAR_OR_DATE.fullmatch(cell) for cell in self.cells if cell) and any(
            cell[-2:] != "00" and cell[-2:] != "50" for cell in self.cells if cell
        )
        is_dated = is_dated and not _MONEY.search(self.heading)
        return not (is_counter or is_dated or all(each.unit.strip() == "%" for each in self.amounts if each))


class TotalRows(NamedTuple):
    certain: list[int]
    doubtful: list[int]
    """Rows with a total's label or a total's value, but not both."""


def read_columns(table: Table) -> list[Column]:
    grid = list(zip(*table.rows, strict=True))
    exact: list[dict[int, float]] = [{} for _ in grid]
    for row, column, value in table.exact:
        exact[column][row] = value
    has_commas = any(any(map(has_decimal_comma, cells[:100])) and _amounts(cells[:100], {}, True) for cells in grid)
    return [
        Column(heading, cells, _amounts(cells, values, not values and (has_commas or _groups_with_dots(cells))))
        for heading, cells, values in zip(table.header or [""] * len(grid), grid, exact, strict=True)
    ]


def is_dotted(cells: Sequence[str]) -> bool:
    """Whether every dot has three digits after it, so that it may mark either thousands or decimals."""
    dotted = [cell for cell in cells if "." in cell]
    return bool(dotted) and all(map(_DOTTED.fullmatch, dotted))


def _groups_with_dots(cells: Sequence[str]) -> bool:
    return is_dotted(cells) and any("€" in cell or re.fullmatch(r"\d{3}", cell) for cell in cells)


def _amounts(cells: Sequence[str], exact: Mapping[int, float], decimal_comma: bool) -> list[Amount | None]:
    amounts = read_amounts([cell.removesuffix(MERGED) for cell in cells], decimal_comma=decimal_comma)
    for row, value in exact.items():
        shown = amounts[row] or Amount(Decimal(0))
        amounts[row] = shown._replace(value=Decimal(repr(value)) * shown.scale)
    text = [cell for cell, amount in zip(cells, amounts, strict=True) if not amount and not NIL.fullmatch(cell)]
    has_codes = any(cell.isdigit() for cell in text)
    return amounts if not has_codes and sum(map(bool, amounts)) >= max(1, len(set(text)) / 2) else []


def find_totals(columns: Sequence[Column]) -> TotalRows:
    """By their labels, and by whether they add up the rows above."""
    quantities = [column for column in columns if column.is_quantity]
    labels = [column.cells for column in columns if not column.amounts or column is columns[0]]
    found, count = TotalRows([], []), len(columns[0].cells)
    # The sums of the rows that are no totals: of all so far, and of those before each place where a run may start.
    running = [Decimal(0)] * len(quantities)
    starts, length = [running], 0
    for row in range(count):
        values = [column.value(row) for column in quantities]
        words = [cells[row] for cells in labels if cells[row]]
        is_named = any(map(_WITH_TOTAL.search, words)) and len(set(words)) < 3
        is_suspect = is_named or not words or row == count - 1 or count <= _MAX_STATEMENT_ROWS
        adds_up = is_suspect and any(_adds_up(values, running, start, length) for start in (starts[0], *starts[-9:]))
        if (any(map(_ONLY_TOTAL.fullmatch, words[:2])) and (adds_up or len(set(words)) < 2)) or (
            adds_up and (is_named or (length != 1 and not words))
        ):
            found.certain.append(row)
        else:
            is_unlikely = (
                adds_up
                and (length > 1 or bool(found.certain))
                and any(len(each.normalize().as_tuple().digits) > 2 for each in values)
            )
            if any(values) and (is_named or is_unlikely or (adds_up and any(map(_MEASURE.search, words)))):
                found.doubtful.append(row)
            running = [before + value for before, value in zip(running, values, strict=True)]
            length += any(values)
            if any(values):
                continue
        starts.append(running)
        length = 0
    return found


def _adds_up(values: Sequence[Decimal], running: Sequence[Decimal], start: Sequence[Decimal], length: int) -> bool:
    """In most columns, since others may hold rates. Each addend may have been rounded."""
    matches = [
        abs(value - (end - begin))
        <= min(abs(value) / 500, Decimal(length + 1).scaleb(int(value.as_tuple().exponent)) / 2)
        for value, end, begin in zip(values, running, start, strict=True)
        if value
    ]
    return sum(matches) * 2 > len(matches)


def has_different_measures(columns: Sequence[Column]) -> bool:
    """As an income statement has, where a column's sum means nothing."""
    if len(labels := columns[0].cells) > _MAX_STATEMENT_ROWS:
        return False
    entries = [label for row, label in enumerate(labels) if any(column.cells[row] for column in columns[1:])]
    entries = [label for label in entries if label and not _WITH_TOTAL.search(label)]
    has_sections = bool(labels[0]) and not any(column.cells[0] for column in columns[1:]) and len(columns) > 1
    return any(map(_MEASURE.search, labels)) or (has_sections and len(set(entries)) < len(entries))


def repeated(text: str) -> str:
    """The text for the further cells that a merged cell covers."""
    return text + MERGED if is_amount(text) else text
