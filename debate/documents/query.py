"""Run a model's read-only SQL on the tables of documents, in a database that exists only in memory."""

import math
import re
import sqlite3
import threading
import time
import unicodedata
import weakref
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePath

from debate.documents.columns import MERGED, Column, find_totals, is_dotted, read_columns
from debate.documents.tables import markdown_row, totals
from debate.documents.values import NIL, read_dates
from debate.errors import DebateError
from debate.records import Source, Table

MAX_SECONDS = 5
MAX_MEGABYTES = 300
MAX_RESULT_ROWS = 50
MAX_RESULT_CHARACTERS = 4_000
_MAX_VALUE_BYTES = 100_000
_MAX_QUERY_BYTES = 10_000
_MAX_NAME_CHARACTERS = 40
_STEPS_BETWEEN_CHECKS = 5_000

_TOKEN = re.compile(r"""'[^']*'|`[^`]*`|\[[^]]*]|--[^\n]*|/\*.*?\*/|"(?P<name>(?:[^"]|"")*)"|/""", re.DOTALL)
_DIVISION = "*1.0/"
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
# One call of printf or format can run for a minute, and cannot be interrupted.
_FORBIDDEN_FUNCTIONS = ("load_extension", "fts3_tokenizer", "random", "randomblob", "printf", "format")
# Not every build of SQLite has them.
_FUNCTIONS = {"pow": math.pow, "power": math.pow, "sqrt": math.sqrt, "exp": math.exp, "ln": math.log}


class QueryError(DebateError):
    """The message tells the model what to change."""


@dataclass(frozen=True)
class SqlColumn:
    name: str
    heading: str
    is_number: bool
    note: str = ""
    """What a reader must know before trusting a figure from it."""


@dataclass(frozen=True)
class SqlTable:
    name: str
    source: str
    place: str
    table: Table
    columns: tuple[SqlColumn, ...]
    left_out: tuple[int, ...]
    """The indexes of the rows that are totals. SQL does not see them, so that no sum counts them twice."""
    note: str = ""

    @cached_property
    def totals(self) -> dict[str, str]:
        """This takes seconds for a large table."""
        return totals(self.table)


@dataclass(frozen=True)
class QueryResult:
    text: str
    places: tuple[str, ...]


_Values = Sequence[float | str | None]


class Database:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._lock = threading.RLock()

    @property
    def tables(self) -> Sequence[SqlTable]:
        """The first use builds the database, which takes seconds for a large table."""
        with self._lock:
            return self._built[1]

    def run(self, sql: str) -> QueryResult:
        with self._lock:
            connection, tables = self._built
            guard = _Guard()
            connection.set_authorizer(guard.authorize)
            connection.set_progress_handler(guard.is_exceeded, _STEPS_BETWEEN_CHECKS)
            try:
                with closing(connection.execute(_TOKEN.sub(_rewrite, sql))) as cursor:
                    text = _result_text(cursor)
            except (sqlite3.Error, ValueError, MemoryError) as error:
                raise QueryError(guard.refusal or _explain(str(error), sql, tables)) from None
        read = [table for table in tables if any(name == table.name for name, _ in guard.read)]
        notes = [table.note for table in read]
        notes += [each.note for table in read for each in table.columns if (table.name, each.name) in guard.read]
        places = tuple(", ".join(filter(None, (table.source, table.place))) for table in read)
        return QueryResult("\n\n".join(filter(None, [text, *notes])), places)

    @cached_property
    def _built(self) -> tuple[sqlite3.Connection, tuple[SqlTable, ...]]:
        # A cached statement would not be shown to the authorizer again.
        connection = sqlite3.connect(":memory:", check_same_thread=False, cached_statements=0, isolation_level=None)
        weakref.finalize(self, connection.close)
        names: set[str] = set()
        tables = tuple(
            _load(connection, _name(PurePath(source.name).stem, "t", names), source.name, passage.place, passage.table)
            for source in self._sources
            for passage in source.passages
            if passage.table
        )
        for name, function in _FUNCTIONS.items():
            connection.create_function(name, -1, lambda *numbers, f=function: None if None in numbers else f(*numbers))
        connection.executescript("PRAGMA temp_store = MEMORY; PRAGMA query_only = ON")
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        connection.setlimit(sqlite3.SQLITE_LIMIT_SQL_LENGTH, _MAX_QUERY_BYTES)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 200)
        return connection, tables


@lru_cache(maxsize=2)
def database_of(sources: tuple[Source, ...]) -> Database:
    """Shared, like `index_of`."""
    return Database(sources)


class _Guard:
    """Watches one query. SQLite's own memory limit would also apply to the history's database."""

    def __init__(self) -> None:
        import psutil

        self.read: set[tuple[str | None, str | None]] = set()
        self.refusal = ""
        self._process = psutil.Process()
        self._max_bytes = self._process.memory_info().rss + MAX_MEGABYTES * 1_000_000
        self._deadline = time.monotonic() + MAX_SECONDS

    def authorize(self, action: int, first: str | None, second: str | None, *_: str | None) -> int:
        if action not in _READING:
            self.refusal = "Only one SELECT statement on the listed tables is allowed."
        elif action == sqlite3.SQLITE_FUNCTION and second in _FORBIDDEN_FUNCTIONS:
            self.refusal = f"The function {second} is not available. For decimals, use round()."
        elif action == sqlite3.SQLITE_READ:
            self.read.add((first, second))
        return sqlite3.SQLITE_DENY if self.refusal else sqlite3.SQLITE_OK

    def is_exceeded(self) -> bool:
        if time.monotonic() > self._deadline or self._process.memory_info().rss > self._max_bytes:
            self.refusal = (
                f"The query needs over {MAX_SECONDS} s or {MAX_MEGABYTES} MB. Use fewer joins, or filter first."
            )
        return bool(self.refusal)


def _load(connection: sqlite3.Connection, name: str, source: str, place: str, table: Table) -> SqlTable:
    columns = read_columns(table)
    left_out, doubtful = find_totals(columns)
    rows = sorted(set(range(len(table.rows))) - set(left_out))
    names: set[str] = set()
    pairs = [pair for at, each in enumerate(columns, 1) for pair in _sql_columns(each, at, rows, names)]
    declared = ", ".join(f"{each.name} {'NUMERIC' if each.is_number else 'TEXT COLLATE NOCASE'}" for each, _ in pairs)
    connection.execute(f"CREATE TABLE {name} ({declared})")
    insert = f"INSERT INTO {name} VALUES ({', '.join('?' * len(pairs))})"
    connection.executemany(insert, zip(*(values for _, values in pairs), strict=True))
    labels = _examples([next(filter(None, table.rows[row])) for row in doubtful])
    note = f"Some rows of {name} may be totals of others, such as {labels}." if doubtful else ""
    return SqlTable(name, source, place, table, tuple(each for each, _ in pairs), tuple(left_out), note)


def _sql_columns(column: Column, at: int, rows: Sequence[int], names: set[str]) -> Iterator[tuple[SqlColumn, _Values]]:
    """A column of numbers that loses something as numbers is followed by its text."""
    cells = [column.cells[row] for row in rows]
    name = _name(column.heading or f"column {at}", "c", names)
    if not column.amounts:
        dated = [cell for cell in cells if not NIL.fullmatch(cell) and re.search(r"\d", cell)]
        readings = read_dates(dated)
        dates = readings[0] if len(readings) == 1 else {}
        note = f"{name} is text as written, because the order of day and month is unclear." * (len(readings) > 1)
        yield SqlColumn(name, column.heading, False, note), [dates.get(cell, cell) or None for cell in cells]
        return
    notes = []
    if unread := column.unread(rows):
        notes.append(f"is NULL in {len(unread):,} of its rows that hold no number, such as {_examples(unread)}")
    if len(units := column.units(rows)) > 1:
        notes.append(f"mixes units, such as {_examples(sorted(units))}")
    repeats = {row for row in rows if column.cells[row].endswith(MERGED)}
    counted_once = repeats if repeats and column.is_quantity else set()
    if repeats:
        notes.append("has a merged cell's number only once" if counted_once else "repeats a merged cell in its rows")
    if is_dotted(cells):
        cell, amount = next(
            (cell, each) for cell, each in zip(column.cells, column.amounts, strict=True) if "." in cell
        )
        notes += [f"reads {cell!r} as {_shown(float(amount.value))}"] if amount else []
    text_name = _name(f"{name} text", "c", names) if notes else ""
    note = f"{name} {', and '.join(notes)}. {text_name} has the cells as written." if notes else ""
    note = note or f"{name} is in percent: 12% is 12." * (units == {"%"})
    numbers = [
        float(amount.value) if (amount := column.amounts[row]) and row not in counted_once else None for row in rows
    ]
    yield SqlColumn(name, column.heading, True, note), numbers
    if text_name:
        yield SqlColumn(text_name, column.heading, False), [cell or None for cell in cells]


def _name(text: str, prefix: str, used: set[str]) -> str:
    """An identifier that needs no quotes. It is added to `used`."""
    plain = unicodedata.normalize("NFKC", text).lower().replace("%", " percent ")
    base = "_".join(re.findall(r"[^\W_]+", plain))[:_MAX_NAME_CHARACTERS].rstrip("_") or prefix
    with closing(sqlite3.connect(":memory:")) as probe:
        try:  # SQLite knows its own keywords, and which of them, such as current_date, are values
            probe.execute(f"CREATE TABLE {base} AS SELECT 'cell' AS {base}")
            is_plain = probe.execute(f"SELECT {base} FROM {base}").fetchone() == ("cell",)
        except sqlite3.Error:
            is_plain = False
    base = base if is_plain else f"{prefix}_{base}"
    candidates = (f"{base}_{number}" if number > 1 else base for number in range(1, len(used) + 2))
    used.add(name := next(each for each in candidates if each not in used))
    return name


def _rewrite(token: re.Match[str]) -> str:
    """SQLite would round 7/2 down, and take a misspelt name in double quotes for a string."""
    if token["name"] is not None:
        return "`" + token["name"].replace("`", "``") + "`"
    return _DIVISION if token[0] == "/" else token[0]


def _result_text(cursor: sqlite3.Cursor) -> str:
    if not cursor.description:
        raise QueryError("The query is empty. Write one SELECT statement.")
    header = [column[0].replace(_DIVISION, "/") for column in cursor.description]
    text = markdown_row(header) + "\n" + markdown_row("-" * len(header))
    count = 0
    for count, row in enumerate(cursor, 1):
        line = "\n" + markdown_row(map(_shown, row))
        if count > MAX_RESULT_ROWS or len(text + line) > MAX_RESULT_CHARACTERS:
            if count == 1:
                raise QueryError(f"One row is over {MAX_RESULT_CHARACTERS:,} characters. Select less, or use substr().")
            return f"{text}\n\nCut after {count - 1} rows: there are more. Aggregate, filter, or use LIMIT and OFFSET."
        text += line
    return text if count else "No rows."


def _shown(value: object) -> str:
    """The last digits of a float are noise, and more of them after a long sum or a subtraction."""
    if not isinstance(value, float):
        return "NULL" if value is None else str(value)
    digits = 12 if abs(value) < 1e10 else 15
    return f"{float(f'{round(value, 10):.{digits}g}') + 0.0:.15g}"


def _explain(error: str, sql: str, tables: Sequence[SqlTable]) -> str:
    if "no such table" in error:
        return f"{error}. The tables are: {', '.join(table.name for table in tables[:50]) or 'none'}."
    if "no such column" in error:
        named = [table for table in tables if table.name in re.findall(r"\w+", sql.lower())]
        listed = "".join(f" {each.name} has: {', '.join(c.name for c in each.columns)}." for each in named)
        return f"{error}. Text goes in single quotes.{listed}"[:MAX_RESULT_CHARACTERS]
    return f"{error.rstrip('.')}. Write one SQLite SELECT, with plain numbers, as in SELECT 1200 * pow(1.05, 3)."


def _examples(cells: Sequence[str]) -> str:
    return ", ".join(repr(cell[:_MAX_NAME_CHARACTERS]) for cell in [*dict.fromkeys(cells)][:3])
