"""Find the topics in a table or in parsed JSON or YAML, from how English and Japanese headings and claims look."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from debate.errors import InputError
from debate.inputs.tables import HEADER_ROWS, Cell, DataTable, Omissions, Row, Value, check_size, excerpt, is_comment
from debate.text.safe import strip_invisible

GENERIC_RANK = 1
"""The rank of a heading such as `text`, which could name any column."""
_HEADINGS_BY_RANK = {
    3: "motion resolution proposition claim statement 論題 命題 動議",
    2: "topic question 議題 テーマ トピック トピックス お題 題目 論点 質問 問い",
    GENERIC_RANK: "text title subject prompt theme issue 内容 本文 タイトル テキスト 主張",
}
_HEADING_RANKS = {word: rank for rank, words in _HEADINGS_BY_RANK.items() for word in words.split()}
_QUALIFIER = re.compile(
    "the|my|our|of|for|list|name|main|full|wording|proposed|debat(?:es?|able|ing)|discussion|en|ja|english|japanese"
)
_JAPANESE_QUALIFIER = re.compile("(?:ディベート|討論|議論)の?|の?(?:一覧|リスト|名|案)$")
_CLAIM = re.compile(
    r"\b(?:should|must|ought|shall|is|are|was|were|does|do|has|have|will|would|can|thw|thbt|this house)\b"
    r"|べき|である|是非|[?？。]$|[かだいる]$|\w\.$",
    re.IGNORECASE,
)
_LIST_TITLE = re.compile(r"\b(?:topics|motions|resolutions|questions|list)\b|論題|議題|テーマ|一覧|リスト", re.I)
_CJK = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_SURROGATE = re.compile("[\ud800-\udfff]")

_MAX_COLUMNS = 16_384
_SAMPLE_ROWS = 200
TOTAL_ROW = re.compile(r"(?:(?:grand )?total|合計|計|以上)[\W\d]*(?:topics|rows|件)?")

_MAX_DEPTH = 6
_WRAPPER_KEYS = ("data", "items", "rows", "records", "results", "debates")


def column_entries(table: DataTable, column: str | None, omissions: Omissions) -> list[Cell]:
    """The cells below the heading of the topics. `column` is a heading, a letter or a number from 1."""
    if any(len(row.cells) > _MAX_COLUMNS for row in table.rows):
        raise InputError(f"{omissions.source} has more than {_MAX_COLUMNS:,} columns, the limit. Put one topic a row.")
    start = find_header(table, column)
    header = None if start is None else table.rows[start]
    rows = table.rows[0 if start is None else start + 1 :]
    omissions.add("titles", *(row.entry for row in table.rows[: start or 0]))
    if table.delimiter:
        omissions.add("comments", *(row.entry for row in rows if is_comment(row)))
        rows = [row for row in rows if not is_comment(row)]
    if not rows:
        return []
    if header is None:
        header, rows = _guess_header(rows, omissions)
    width = len(header.cells) if header else Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        table.check_width(row, width, omissions.source)
    index = named_column(column, header, rows, omissions.source) if column else _guess_column(header, rows, omissions)
    entries = []
    for row in rows:
        cell = row.cell(index)
        if not cell.strip():
            omissions.add("rows without a topic", row.entry)
        elif header and fold(cell) == fold(header.cell(index)):
            omissions.add("titles", row.entry)
        elif row is rows[-1] and TOTAL_ROW.fullmatch(fold(cell)):
            omissions.add("totals", row.entry)
        else:
            entries.append(Cell(row.place, cell))
    return entries


def find_header(table: DataTable, column: str | None) -> int | None:
    """The index of the row that names a column of topics."""
    if table.has_header:
        return 0
    top = table.rows[:HEADER_ROWS]
    named = [number for number, row in enumerate(top) if column and fold(column) in map(fold, row.cells)]
    if named and column and not _is_position(column):
        return max(named, key=lambda number: len(top[number].filled))
    width = _usual_width(table.rows)
    found = []
    for number, row in enumerate(top):
        if sum(len(above.filled) >= width and any(map(is_claim, above.cells)) for above in top[:number]) > 1:
            break  # the data has begun
        below = table.rows[number + 1 :]
        headings = [index for index, cell in enumerate(row.cells) if heading_rank(cell)]
        # Beside a claim, "motion" is more likely the value of a `type` column.
        if headings and (not any(map(is_claim, row.cells)) or any(_is_prose(below, index) for index in headings)):
            found.append(number)
    # A title such as "Debate topics" is narrower than the headings below it, or more generic.
    best = max(found, key=lambda n: (min(len(top[n].filled), width), names_topics(top[n])), default=None)
    if best is not None and len(top[best].filled) == 1 < width and not _heads_prose(table, best):
        return None
    return best


def names_topics(row: Row) -> bool:
    """Whether `row` has a heading that is specific to topics."""
    return any(heading_rank(cell) > GENERIC_RANK for cell in row.cells)


def find_items(values: list[Value], column: str | None, omissions: Omissions) -> list[Value]:
    """The texts, records or rows in `values`, however they are wrapped or grouped."""
    if len(values) == 1:
        values = _unwrap(values[0].data, "", column, omissions, 0)
    elif all(isinstance(value.data, dict) and _is_group(value.data) for value in values):
        values = [item for value in values for item in _unwrap(value.data, f"{value.place}, ", column, omissions, 0)]
    check_size(omissions.source, rows=len(values))
    return values


def as_entries(items: list[Value], omissions: Omissions) -> list[Cell] | None:
    """The topics of a list of texts; None for a list of records or rows."""
    if items and not any(isinstance(item.data, str) for item in items) and not _are_split_at_colons(items):
        return None
    entries = []
    for place, data in items:
        if isinstance(data, dict) and len(data) == 1:
            # YAML reads `- Resolved: that…` as a mapping.
            [(key, value)] = data.items()
            if isinstance(value, str):
                data = value if heading_rank(str(key)) else f"{key}: {value}"
        if isinstance(data, dict | list):
            raise InputError(f"{omissions.source}, {place}: a list or object among plain topics. Use one form for all.")
        entries.append(Cell(place, data if isinstance(data, str) else ""))
    return entries


def as_table(items: list[Value], source: str) -> DataTable:
    if all(isinstance(item.data, list) for item in items):
        rows = [Row(place, [_as_text(cell) for cell in data]) for place, data in items if isinstance(data, list)]
        return DataTable([row for row in rows if row.filled])
    records = [(place, dict(_flatten(data, ""))) for place, data in items]
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    check_size(source, rows=len(records), cells=len(records) * len(keys))
    rows = [Row(place, [record.get(key, "") for key in keys]) for place, record in records]
    return DataTable([Row("keys", keys), *rows], has_header=True)


def normalise(text: str) -> str:
    """`text` on one line, in NFC, without invisible characters."""
    return re.sub(r"[^\S\u3000]+", " ", strip_invisible(text)).strip()


def fold(text: str) -> str:
    """A comparison key that ignores case and character width."""
    return unicodedata.normalize("NFKC", normalise(text)).casefold()


def check_surrogates(text: str, where: str) -> None:
    """JSON and YAML escapes can produce a lone surrogate, which cannot be printed or stored."""
    if _SURROGATE.search(text):
        raise InputError(f"{where}: the text holds half of a character (an escape such as \\ud83d). Remove it.")


def heading_rank(cell: str) -> int:
    """How likely `cell` is to head the topic column, from 0 to 3. `topic` is often a category, so `motion` wins."""
    if len(cell) > 80:
        return 0
    name = re.sub(r"\(.*?\)", " ", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell)))
    words = re.findall(r"[^\W_]+", _JAPANESE_QUALIFIER.sub("", name))
    ranks = [_HEADING_RANKS.get(word.removesuffix("s"), 0) for word in words if not _QUALIFIER.fullmatch(word)]
    return max(ranks) if ranks and all(ranks) else 0


def has_words(text: str) -> bool:
    return any(char.isalpha() for char in text)


def is_claim(text: str) -> bool:
    """Whether `text` is clearly a statement or a question. Many valid topics are not."""
    return bool(_CLAIM.search(text.strip())) and (len(text.split()) > 2 or len(_CJK.findall(text)) > 4)


def is_sentence(text: str) -> bool:
    """Whether `text` is more than a name or a category."""
    return is_claim(text) or sum(map(has_words, text.split())) > 3 or len(_CJK.findall(text)) > 9


def is_title(text: str) -> bool:
    """Whether `text` introduces topics instead of being one."""
    introduces = bool(heading_rank(text) or _LIST_TITLE.search(text)) and not is_claim(text)
    return introduces or text.endswith((":", "：")) or (text.startswith("【") and text.endswith("】"))


def _is_label(text: str) -> bool:
    """Whether `text` looks like a column name: one word, or a phrase with a heading word such as `topic`."""
    words = text.split()
    return (len(words) == 1 and len(_CJK.findall(text)) < 5) or any(map(heading_rank, words))


def _heads_prose(table: DataTable, number: int) -> bool:
    """Whether a lone heading is over a column of sentences, as when the other columns have no names."""
    row = table.rows[number]
    index = row.cells.index(row.filled[0])
    return (len(row.cells) > 1 or not table.delimiter) and _is_prose(table.rows[number + 1 :], index)


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.filled) for row in rows[:_SAMPLE_ROWS])
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _guess_header(rows: list[Row], omissions: Omissions) -> tuple[Row | None, list[Row]]:
    """Skip title rows, then take a row of short names above rows of sentences as the header."""
    width = _usual_width(rows)
    for _ in range(min(HEADER_ROWS, len(rows) - 1)):
        first = rows[0].filled
        if len(first) > 1 or not (is_title(normalise(first[0])) or (width > 1 and not is_claim(first[0]))):
            break
        omissions.add("titles", rows[0].entry)
        rows = rows[1:]
    names = all(has_words(cell) and not is_sentence(cell) for cell in rows[0].filled)
    if width == 1:  # the first row could also be a short topic
        names = names and _is_label(rows[0].filled[0])
    if names and len(rows) > 1 and all(any(map(is_sentence, row.cells)) for row in rows[1:6]):
        omissions.add("headings", rows[0].entry)
        return rows[0], rows[1:]
    return None, rows


def _sample_values(rows: list[Row], index: int) -> list[str]:
    return [cell for row in rows[:_SAMPLE_ROWS] if (cell := row.cell(index)).strip()]


def _is_prose(rows: list[Row], index: int) -> bool:
    values = _sample_values(rows, index)
    return sum(map(is_sentence, values)) * 2 >= len(values) > 0


def _guess_column(header: Row | None, rows: list[Row], omissions: Omissions) -> int:
    indexes = range(max(len(row.cells) for row in rows))
    with_words = [index for index in indexes if any(map(has_words, _sample_values(rows, index)))]
    prose = [index for index in with_words if _is_prose(rows, index)]
    ranks = {index: rank for index, cell in enumerate(header.cells if header else []) if (rank := heading_rank(cell))}
    best = [index for index in ranks if ranks[index] == max(ranks.values())]
    if len(best) > 1:
        best = [index for index in best if index in prose] or best
    if not best:
        # Accept short topics only if no other column has words, and the words are not just a heading over numbers.
        alone = len(with_words) == 1 and any(map(has_words, _sample_values(rows[1:] or rows, with_words[0])))
        best = prose or (with_words if alone else [])
    elif prose and best[0] not in prose and len(best) == 1:
        values, ranked_prose = _sample_values(rows, best[0]), [index for index in prose if index in ranks]
        if ranked_prose or ranks[best[0]] == GENERIC_RANK:
            # Short values that repeat are categories. Otherwise either column could be meant.
            best = ranked_prose if len(set(values)) < len(values) or best[0] not in with_words else []
    if len(best) != 1:
        raise InputError(
            f"{omissions.source}: cannot tell which column holds the topics. "
            f"Choose one with --column: {_column_choices(header, rows)}."
        )
    if others := [index for index in prose if index != best[0] and (index in ranks or best[0] not in prose)]:
        omissions.notice(
            f"{omissions.source}: reading column {_column_label(header, rows, best[0])}, "
            f"not {_column_label(header, rows, others[0])}. --column chooses another."
        )
    return best[0]


def _is_position(column: str) -> bool:
    return bool(re.fullmatch(r"[a-z]|[0-9]{1,4}", fold(column)))


def named_column(column: str, header: Row | None, rows: list[Row], source: str) -> int:
    name = fold(column)
    matches = [index for index, cell in enumerate(header.cells if header else []) if fold(cell) == name]
    if not matches and re.fullmatch(r"[0-9]{1,4}", name):
        matches = [int(name) - 1]
    elif not matches and re.fullmatch(r"[a-z]{1,2}", name):
        matches = [sum((ord(letter) - ord("a") + 1) * 26**power for power, letter in enumerate(name[::-1])) - 1]
    if len(matches) != 1 or not 0 <= matches[0] < max(len(row.cells) for row in rows):
        problem = "names several columns" if len(matches) > 1 else "names no column"
        raise InputError(f"{source}: --column {column} {problem}. Choose one of: {_column_choices(header, rows)}.")
    return matches[0]


def _column_label(header: Row | None, rows: list[Row], index: int) -> str:
    return f"{index + 1} ({excerpt((header or rows[0]).cell(index))})"


def _column_choices(header: Row | None, rows: list[Row]) -> str:
    return ", ".join(_column_label(header, rows, index) for index in range(min(20, len((header or rows[0]).cells))))


def _unwrap(data: object, path: str, column: str | None, omissions: Omissions, depth: int) -> list[Value]:
    def unwrap_child(value: object, step: str) -> list[Value]:
        return _unwrap(value, f"{path}{step}, ", column, omissions, depth + 1)

    def rank(key: object) -> int:
        return 9 if column and fold(str(key)) == fold(column) else heading_rank(str(key))

    if depth > _MAX_DEPTH:
        raise InputError(f"{omissions.source}: nested too deeply. Use a flat list of topics.")
    place = path.removesuffix(", ") or "item 1"
    if isinstance(data, list):
        check_size(omissions.source, rows=len(data))
        found = []
        for number, item in enumerate(data, 1):
            grouped = isinstance(item, dict) and _is_group(item)
            found += unwrap_child(item, f"item {number}") if grouped else [Value(f"{path}item {number}", item)]
        return found
    if not isinstance(data, dict):
        return [Value(place, data)]
    nested = {key: value for key, value in data.items() if isinstance(value, dict | list)}
    chosen = [key for key in nested if rank(key) > GENERIC_RANK]
    if not chosen and any(rank(key) > GENERIC_RANK for key in data):
        return [Value(place, data)]  # a single record
    chosen = chosen or [key for key in nested if rank(key) or key in _WRAPPER_KEYS]
    if chosen:
        best = max(map(rank, chosen))
        chosen = [key for key in chosen if rank(key) == best]
        if len(chosen) > 1:
            raise InputError(f"{omissions.source}: choose a list with --column: {', '.join(map(str, chosen))}.")
        omissions.add("other keys", *(Cell("key", str(key)) for key in nested if key not in chosen))
    elif not nested:
        if any(map(rank, data)):
            return [Value(place, data)]
        return [Value(f"{path}key {key}", value) for key, value in data.items()]  # topics by their ids
    else:
        chosen = list(nested)  # topics by category, or records by their ids
    loose = [Cell(f"key {key}", text) for key, text in data.items() if isinstance(text, str) and is_sentence(text)]
    omissions.add("other keys", *loose)
    return [item for key in chosen for item in unwrap_child(data[key], str(key))]


def _are_split_at_colons(items: list[Value]) -> bool:
    """Records repeat their keys. Topics such as `- Zoos: a relic?` do not, unless they open with "Resolved:"."""
    pairs = [next(iter(data.items())) for _, data in items if isinstance(data, dict) and len(data) == 1]
    keys = {str(key) for key, value in pairs if isinstance(value, str) and not heading_rank(str(key))}
    return len(pairs) == len(items) and (len(keys) == len(items) > 1 or keys == {"Resolved"})


def _is_group(record: dict[object, object]) -> bool:
    """Whether `record` holds a list of topics, as opposed to describing a single topic."""
    lists = [key for key, value in record.items() if isinstance(value, list)]
    if any(heading_rank(str(key)) and isinstance(text, str) and is_sentence(text) for key, text in record.items()):
        return False
    return len(lists) == len(record) == 1 or any(heading_rank(str(key)) > GENERIC_RANK for key in lists)


def _flatten(record: object, prefix: str) -> Iterator[tuple[str, str]]:
    """The fields of `record`, with one level of nesting flattened to dotted keys."""
    for key, value in record.items() if isinstance(record, dict) else ():
        if isinstance(value, dict) and not prefix:
            yield from _flatten(value, f"{key}.")
        else:
            yield f"{prefix}{key}", _as_text(value)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else ""
