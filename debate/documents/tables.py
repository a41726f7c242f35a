"""Write a table as text: as Markdown, as totals, as labelled rows, or as lines to search for secrets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice

from debate.documents.columns import MERGED, Column, find_totals, has_different_measures, is_dotted, read_columns
from debate.records import Table
from debate.text.redaction import MARK, mentions_secret, without_secret_cell
from debate.text.sentences import estimate_tokens

SEPARATOR = " | "
MAX_LABEL_CHARACTERS = 120

# Under any other first heading, such as Vendor, a row with one cell is an entry that lacks its values.
_HEADS_SECTIONS = re.compile(r"^$|[(（$€£¥\d]|item|account|categor|descr|ended|as of|[項科費]目|区分", re.IGNORECASE)


def as_markdown(table: Table, rows: Iterable[int] | None = None) -> str:
    """The header and the rows with these indexes, or all of them. The title is not included."""
    header = table.header or ("",) * len(table.rows[0])
    body = table.rows if rows is None else (table.rows[index] for index in rows)
    return "\n".join(map(markdown_row, chain([header, ("-",) * len(header)], body)))


def markdown_row(cells: Iterable[str]) -> str:
    escaped = (re.sub(r"(\\*)(\||\Z)", r"\1\1\2", " ".join(cell.split())).replace("|", r"\|") for cell in cells)
    return f"|{'|'.join(escaped)}|"


def totals(table: Table) -> dict[str, str]:
    """By heading, the sum of each column for which a sum is complete and means something."""
    columns = read_columns(table)
    left_out, doubtful = find_totals(columns)
    if doubtful or not table.header or has_different_measures(columns):
        return {}
    rows = sorted(set(range(len(table.rows))) - set(left_out))
    found = {}
    for at, column in enumerate(columns, 1):
        if not column.is_quantity or column.unread(rows):
            continue
        # The author's own totals show which columns add up. If several disagree with the sum, they are of other things.
        stated = [column.value(row) for row in left_out if column.amounts[row]]
        added = sum(map(column.value, rows), Decimal(0))
        agrees = any(abs(each - added) <= abs(added) / 500 for each in (*stated, sum(stated, Decimal(0))))
        if (agrees or len(stated) == 1 or not left_out) and (total := _total(column, rows)):
            is_unique = column.heading and table.header.count(column.heading) == 1
            found[column.heading if is_unique else f"{column.heading} (column {at})".strip()] = total
    return found


def _total(column: Column, rows: Sequence[int]) -> str | None:
    amounts = [amount for row in rows if (amount := column.amounts[row])]
    if not amounts or len(column.units(rows)) > 1 or any(cell.endswith(MERGED) for cell in column.cells):
        return None
    total = sum((amount.value for amount in amounts), Decimal(0))
    currency, unit = max(amount.currency for amount in amounts), max(amount.unit for amount in amounts)
    if len({amount.scale for amount in amounts}) == 1:
        total, unit = total / amounts[0].scale, amounts[0].multiple + unit
    # Zeros at the end are kept where the cells show them: 1.250 + 2.400 is 3.650, whatever the dot means.
    shown = max(len(end) for row in rows for end in re.findall(r"[.,](\d+)", column.cells[row])[-1:] or [""])
    decimals = min(-int(total.as_tuple().exponent), shown if shown < 3 or is_dotted(column.cells) else 2)
    places = max(0, decimals, -int(total.normalize().as_tuple().exponent))
    return f"{'-' * (total < 0)}{currency}{' ' * currency[-1:].isalpha()}{abs(total):,.{min(places, 6)}f}{unit}"


def labelled_rows(table: Table, max_tokens: int) -> Iterator[tuple[int, str]]:
    """Each row's index and its text: `Title | Item: Tools | 2026 ($k): 60`. A long row gives several texts."""
    labels = [f"{name[:MAX_LABEL_CHARACTERS]}: " if name else "" for name in table.header or [""] * len(table.rows[0])]
    has_sections = bool(_HEADS_SECTIONS.search(labels[0]))
    section = ""
    for index, row in enumerate(table.rows):
        cells = [label + cell for label, cell in zip(labels, row, strict=True) if cell]
        if len(row) > 1 and len(cells) == 1 and row[0] and (has_sections or row[0].endswith(":")):
            section = row[0][:MAX_LABEL_CHARACTERS]
            yield index, row[0]
        elif cells:
            start = [*filter(None, [table.title[-MAX_LABEL_CHARACTERS:], section]), cells[0]]
            yield from ((index, text) for text in _wrap(start, cells[1:], max_tokens))


def _wrap(start: list[str], cells: Sequence[str], max_tokens: int) -> Iterator[str]:
    line = SEPARATOR.join(start)
    for index, cell in enumerate(cells):
        if index and estimate_tokens(line + SEPARATOR + cell) > max_tokens:
            yield line
            line = SEPARATOR.join(each[:MAX_LABEL_CHARACTERS] for each in start)
        line += SEPARATOR + cell
    yield line


def cell_lines(table: Table) -> str:
    """The title, the headings and the cells, one on each line, to be treated as text."""
    return "\n".join(cell.replace("\n", " ") for cell in chain([table.title], table.header, *table.rows))


def with_cell_lines(table: Table, text: str) -> Table:
    """`table` with `text` in place of its `cell_lines`, and without the secrets that a heading or a label names."""
    title, *cells = text.split("\n")
    lines = iter(cells)
    header = _without_named_secrets([*islice(lines, len(table.header))], [])
    named = [(at, name) for at, name in enumerate(header) if mentions_secret(name)]
    rows = tuple(_without_named_secrets([*islice(lines, len(row))], named) for row in table.rows)
    exact = tuple(each for each in table.exact if MARK not in rows[each[0]][each[1]])
    return table.model_copy(update={"title": title, "header": header, "rows": rows, "exact": exact})


def _without_named_secrets(row: list[str], headings: Sequence[tuple[int, str]]) -> tuple[str, ...]:
    labels = [(at, cell) for at, cell in enumerate(row[:-1]) if _is_secrets_label(cell)]
    for at, name in headings:
        row[at] = without_secret_cell(name, row[at], is_heading=True)
    for at, name in labels:
        # Plain words may be a heading, a type or a remark.
        values = (each for each in range(at + 1, len(row)) if not re.fullmatch(r"[A-Za-z _-]*", row[each]))
        for each in values:
            # Further along the row, a figure is more likely a count or a price.
            if each == at + 1 or not re.fullmatch(r"[\W\d]+", row[each]):
                row[each] = without_secret_cell(name, row[each], is_heading=False)
    return tuple(row)


def _is_secrets_label(cell: str) -> bool:
    return len(cell) <= MAX_LABEL_CHARACTERS and not cell[-1:].isdigit() and mentions_secret(cell)
