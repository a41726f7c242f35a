"""Find the topics in a table, or in parsed JSON or YAML."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from debate.errors import InputError
from debate.inputs.tables import (
    HEADER_ROWS,
    Cell,
    DataTable,
    Omissions,
    Row,
    Value,
    excerpt,
    is_comment,
    refuse_oversize,
)

# What topics, headings and titles look like, in English and Japanese.

VAGUE = 1
"""The rank of a heading such as `text`, which could stand over anything."""
_RANKS = {
    3: "motion resolution proposition claim statement 論題 命題 動議",
    2: "topic question 議題 テーマ トピック トピックス お題 題目 論点 質問 問い",
    VAGUE: "text title subject prompt theme issue 内容 本文 タイトル テキスト 主張",
}
_HEADINGS = {word: rank for rank, words in _RANKS.items() for word in words.split()}
_QUALIFIER = re.compile(
    "the|my|our|of|for|list|name|main|full|wording|proposed|debat(?:es?|able|ing)|discussion|en|ja|english|japanese"
)
_JAPANESE_QUALIFIER = re.compile("(?:ディベート|討論|議論)の?|の?(?:一覧|リスト|名|案)$")
_CLAIM = re.compile(
    r"\b(?:should|must|ought|shall|is|are|was|were|does|do|has|have|will|would|can|thw|thbt|this house)\b"
    r"|べき|である|是非|[?？。]$|[かだいる]$|\w\.$",
    re.IGNORECASE,
)
_ABOUT_THE_LIST = re.compile(r"\b(?:topics|motions|resolutions|questions|list)\b|論題|議題|テーマ|一覧|リスト", re.I)
_WIDE = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def visible(text: str) -> str:
    """Without control characters and colour codes, and with plain spaces for no-break ones."""
    return _INVISIBLE.sub("", text).replace("\xa0", " ")


def normalise(text: str) -> str:
    """On one line, in composed characters, without what cannot be seen."""
    spaced = re.sub(r"[^\S\u3000]+", " ", visible(text))
    return unicodedata.normalize("NFC", spaced).strip()


def fold(text: str) -> str:
    """For comparing: without differences of case and width."""
    return unicodedata.normalize("NFKC", normalise(text)).casefold()


def refuse_half_characters(text: str, where: str) -> None:
    """JSON and YAML can escape half of a character, which could be neither printed nor stored."""
    if _SURROGATE.search(text):
        raise InputError(f"{where}: the text holds half of a character (an escape such as \\ud83d). Remove it.")


def heading_rank(cell: str) -> int:
    """How surely `cell` heads a column of topics; 0 if it does not. `motion` outranks `topic`, often a category."""
    if len(cell) > 80:
        return 0
    name = re.sub(r"\(.*?\)", " ", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell)))
    words = re.findall(r"[^\W_]+", _JAPANESE_QUALIFIER.sub("", name))
    ranks = [_HEADINGS.get(word.removesuffix("s"), 0) for word in words if not _QUALIFIER.fullmatch(word)]
    return max(ranks) if ranks and all(ranks) else 0


def has_words(text: str) -> bool:
    return any(char.isalpha() for char in text)


def is_claim(text: str) -> bool:
    """Whether `text` has a plain sign of a statement or a question. Many true topics have none."""
    return bool(_CLAIM.search(text.strip())) and (len(text.split()) > 2 or len(_WIDE.findall(text)) > 4)


def is_sentence(text: str) -> bool:
    """Whether `text` is more than a name or a category."""
    return is_claim(text) or sum(map(has_words, text.split())) > 3 or len(_WIDE.findall(text)) > 9


def is_name(text: str) -> bool:
    """Whether `text` is too slight for a topic among sentences: one word, or a few around `topic` or the like."""
    words = text.split()
    return (len(words) == 1 and len(_WIDE.findall(text)) < 5) or any(map(heading_rank, words))


def is_title(text: str) -> bool:
    """Whether `text` introduces topics instead of being one."""
    introduces = bool(heading_rank(text) or _ABOUT_THE_LIST.search(text)) and not is_claim(text)
    return introduces or text.endswith((":", "：")) or (text.startswith("【") and text.endswith("】"))


# Take bullets and numbers off list items, leaving a topic that begins with a number whole.

_BULLET = r"(?:(?:[-*+] )?\[[ xX]\]\s+|[-*+–—]\s+|[•◦▪‣·・●○■□◆◇]\s*)"
_NUMBER = (
    r"\d{1,4}[.)．）]\s+|\d{1,3}[.．、](?![\d\s.])|\d{1,4}[)）]|[(（\[]\d{1,3}[)）\]]\s*|[①-⑳]\s*|[a-z]\)\s+"
    r"|(?i:q|no\.|topic|motion|question|論題|議題|テーマ|問) ?\d{1,4} ?[.:)．：](?!\d)\s*"
)
_MARKER = re.compile(f"{_BULLET}(?:{_NUMBER})?|{_NUMBER}")
# "1 in 5 adults…" and "A. Lincoln…" begin like this too, so these count only where they count up.
_DOUBTFUL = re.compile(r"(?:#?(\d{1,5})(?:\s?[:：]\s*|\s+[-–—]\s+|\.?\s+)|([A-Za-z])[.)]\s+)(?=\S)")


def has_marker(text: str) -> bool:
    return bool(_MARKER.match(text))


def strip_markers(texts: list[str]) -> list[str]:
    matches = [_DOUBTFUL.match(text) for text in texts]
    numbers = [int(match[1]) if match[1] else ord(match[2].lower()) - ord("a") + 1 for match in matches if match]
    counts_up = len(numbers) > max(1, len(texts) / 2) and numbers == list(range(1, len(numbers) + 1))
    markers = [
        _MARKER.match(text) or (match if counts_up else None) for text, match in zip(texts, matches, strict=True)
    ]
    return [text[marker.end() :] if marker else text for text, marker in zip(texts, markers, strict=True)]


# Find the column of topics in a table.

MAX_COLUMNS = 16_384
_SAMPLE = 200
_TOTAL = re.compile(r"(?:(?:grand )?total|合計|計|以上)[\W\d]*(?:topics|rows|件)?")


def column_entries(table: DataTable, column: str | None, omissions: Omissions) -> list[Cell]:
    """The cells below the heading of the topics. `column` is a heading, a letter or a number from 1."""
    if any(len(row.cells) > MAX_COLUMNS for row in table.rows):
        raise InputError(f"{omissions.source} has more than {MAX_COLUMNS:,} columns, the limit. Put one topic a row.")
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
        header, rows = _unknown_header(rows, omissions)
    width = len(header.cells) if header else Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        table.refuse_overflow(row, width, omissions.source)
    index = _named(column, header, rows, omissions.source) if column else _likeliest(header, rows, omissions)
    entries = []
    for row in rows:
        cell = row.cell(index)
        if not cell.strip():
            omissions.add("rows without a topic", row.entry)
        elif header and fold(cell) == fold(header.cell(index)):
            omissions.add("titles", row.entry)
        elif row is rows[-1] and _TOTAL.fullmatch(fold(cell)):
            omissions.add("totals", row.entry)
        else:
            entries.append(Cell(row.place, cell))
    return entries


def find_header(table: DataTable, column: str | None) -> int | None:
    """The index of the row that names a column of topics."""
    if table.headed:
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
    # A title such as "Debate topics" is narrower than the headings below it, or vaguer.
    best = max(found, key=lambda n: (min(len(top[n].filled), width), _row_rank(top[n]) > VAGUE), default=None)
    if best is not None and len(top[best].filled) == 1 < width and not _stands_alone(table, best):
        return None
    return best


def _stands_alone(table: DataTable, number: int) -> bool:
    """Whether a lone heading is over a column of sentences, as when the other columns have no names."""
    row = table.rows[number]
    index = row.cells.index(row.filled[0])
    return (len(row.cells) > 1 or not table.delimiter) and _is_prose(table.rows[number + 1 :], index)


def _row_rank(row: Row) -> int:
    return max(map(heading_rank, row.cells))


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.filled) for row in rows[:_SAMPLE])
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _unknown_header(rows: list[Row], omissions: Omissions) -> tuple[Row | None, list[Row]]:
    """Split off titles, and a first row of mere names above rows of sentences."""
    width = _usual_width(rows)
    for _ in range(min(HEADER_ROWS, len(rows) - 1)):
        first = rows[0].filled
        if len(first) > 1 or not (is_title(normalise(first[0])) or (width > 1 and not is_claim(first[0]))):
            break
        omissions.add("titles", rows[0].entry)
        rows = rows[1:]
    names = all(has_words(cell) and not is_sentence(cell) for cell in rows[0].filled)
    if width == 1:  # where the first row may as well be a short topic
        names = names and is_name(rows[0].filled[0])
    if names and len(rows) > 1 and all(any(map(is_sentence, row.cells)) for row in rows[1:6]):
        omissions.add("headings", rows[0].entry)
        return rows[0], rows[1:]
    return None, rows


def _values(rows: list[Row], index: int) -> list[str]:
    return [cell for row in rows[:_SAMPLE] if (cell := row.cell(index)).strip()]


def _is_prose(rows: list[Row], index: int) -> bool:
    values = _values(rows, index)
    return sum(map(is_sentence, values)) * 2 >= len(values) > 0


def _likeliest(header: Row | None, rows: list[Row], omissions: Omissions) -> int:
    indexes = range(max(len(row.cells) for row in rows))
    worded = [index for index in indexes if any(map(has_words, _values(rows, index)))]
    prose = [index for index in worded if _is_prose(rows, index)]
    ranks = {index: rank for index, cell in enumerate(header.cells if header else []) if (rank := heading_rank(cell))}
    best = [index for index in ranks if ranks[index] == max(ranks.values())]
    if len(best) > 1:
        best = [index for index in best if index in prose] or best
    if not best:
        # Short topics pass only as the one column with words, and not as an unknown heading over numbers.
        alone = len(worded) == 1 and any(map(has_words, _values(rows[1:] or rows, worded[0])))
        best = prose or (worded if alone else [])
    elif prose and best[0] not in prose and len(best) == 1:
        values, rivals = _values(rows, best[0]), [index for index in prose if index in ranks]
        if rivals or ranks[best[0]] == VAGUE:
            # Short values that repeat are categories. Otherwise either column could be meant.
            best = rivals if len(set(values)) < len(values) or best[0] not in worded else []
    if len(best) != 1:
        raise InputError(
            f"{omissions.source}: cannot tell which column holds the topics. "
            f"Choose one with --column: {_choices(header, rows)}."
        )
    if others := [index for index in prose if index != best[0] and (index in ranks or best[0] not in prose)]:
        omissions.notice(
            f"{omissions.source}: reading column {_label(header, rows, best[0])}, "
            f"not {_label(header, rows, others[0])}. --column chooses another."
        )
    return best[0]


def _is_position(column: str) -> bool:
    return bool(re.fullmatch(r"[a-z]|[0-9]{1,4}", fold(column)))


def _named(column: str, header: Row | None, rows: list[Row], source: str) -> int:
    name = fold(column)
    matches = [index for index, cell in enumerate(header.cells if header else []) if fold(cell) == name]
    if not matches and re.fullmatch(r"[0-9]{1,4}", name):
        matches = [int(name) - 1]
    elif not matches and re.fullmatch(r"[a-z]{1,2}", name):
        matches = [sum((ord(letter) - ord("a") + 1) * 26**power for power, letter in enumerate(name[::-1])) - 1]
    if len(matches) != 1 or not 0 <= matches[0] < max(len(row.cells) for row in rows):
        problem = "names several columns" if len(matches) > 1 else "names no column"
        raise InputError(f"{source}: --column {column} {problem}. Choose one of: {_choices(header, rows)}.")
    return matches[0]


def _label(header: Row | None, rows: list[Row], index: int) -> str:
    return f"{index + 1} ({excerpt((header or rows[0]).cell(index))})"


def _choices(header: Row | None, rows: list[Row]) -> str:
    return ", ".join(_label(header, rows, index) for index in range(min(20, len((header or rows[0]).cells))))


# Find the topics in parsed JSON or YAML, and lay them out as a table.

_MAX_DEPTH = 6
_WRAPPERS = ("data", "items", "rows", "records", "results", "debates")


def find_items(values: list[Value], column: str | None, omissions: Omissions) -> list[Value]:
    """The texts, records or rows in `values`, however they are wrapped or grouped."""
    if len(values) == 1:
        values = _unwrap(values[0].data, "", column, omissions, 0)
    elif all(_is_collection(value.data) and not _is_row(value.data) for value in values):
        values = [item for value in values for item in _unwrap(value.data, f"{value.place}, ", column, omissions, 0)]
    refuse_oversize(omissions.source, rows=len(values))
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
            raise InputError(f"{omissions.source}, {place}: a structure among plain topics. Give all items one form.")
        entries.append(Cell(place, data if isinstance(data, str) else ""))
    return entries


def as_table(items: list[Value], source: str) -> DataTable:
    if all(isinstance(item.data, list) for item in items):
        rows = [Row(place, [_text(cell) for cell in data]) for place, data in items if isinstance(data, list)]
        return DataTable([row for row in rows if row.filled])
    records = [(place, dict(_fields(data, ""))) for place, data in items]
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    refuse_oversize(source, rows=len(records), cells=len(records) * len(keys))
    rows = [Row(place, [record.get(key, "") for key in keys]) for place, record in records]
    return DataTable([Row("keys", keys), *rows], headed=True)


def _unwrap(data: object, path: str, column: str | None, omissions: Omissions, depth: int) -> list[Value]:
    def inside(value: object, step: str) -> list[Value]:
        return _unwrap(value, f"{path}{step}, ", column, omissions, depth + 1)

    def rank(key: object) -> int:
        return 9 if column and fold(str(key)) == fold(column) else heading_rank(str(key))

    if depth > _MAX_DEPTH:
        raise InputError(f"{omissions.source}: nested too deeply. Use a flat list of topics.")
    here = path.removesuffix(", ") or "item 1"
    if isinstance(data, list):
        refuse_oversize(omissions.source, rows=len(data))
        found = []
        for number, item in enumerate(data, 1):
            grouped = isinstance(item, dict) and _is_group(item)
            found += inside(item, f"item {number}") if grouped else [Value(f"{path}item {number}", item)]
        return found
    if not isinstance(data, dict):
        return [Value(here, data)]
    nested = {key: value for key, value in data.items() if _is_collection(value)}
    chosen = [key for key in nested if rank(key) > VAGUE]
    if not chosen and any(rank(key) > VAGUE for key in data):
        return [Value(here, data)]  # a single record
    chosen = chosen or [key for key in nested if rank(key) or key in _WRAPPERS]
    if chosen:
        best = max(map(rank, chosen))
        chosen = [key for key in chosen if rank(key) == best]
        if len(chosen) > 1:
            raise InputError(f"{omissions.source}: choose a list with --column: {', '.join(map(str, chosen))}.")
        omissions.add("other keys", *(Cell("key", str(key)) for key in nested if key not in chosen))
    elif not nested:
        if any(map(rank, data)):
            return [Value(here, data)]
        return [Value(f"{path}key {key}", value) for key, value in data.items()]  # topics by their ids
    else:
        chosen = list(nested)  # topics by category, or records by their ids
    loose = [Cell(f"key {key}", text) for key, text in data.items() if isinstance(text, str) and is_sentence(text)]
    omissions.add("other keys", *loose)
    return [item for key in chosen for item in inside(data[key], str(key))]


def _are_split_at_colons(items: list[Value]) -> bool:
    """Records repeat their keys. Topics such as `- Zoos: a relic?` do not, unless they open with "Resolved:"."""
    pairs = [next(iter(data.items())) for _, data in items if isinstance(data, dict) and len(data) == 1]
    keys = {str(key) for key, value in pairs if isinstance(value, str) and not heading_rank(str(key))}
    return len(pairs) == len(items) and (len(keys) == len(items) > 1 or keys == {"Resolved"})


def _is_collection(value: object) -> bool:
    return isinstance(value, dict | list)


def _is_row(value: object) -> bool:
    return isinstance(value, list) or (isinstance(value, dict) and not _is_group(value))


def _is_group(record: dict[object, object]) -> bool:
    """Whether `record` holds a list of topics, rather than being the record of one."""
    lists = [key for key, value in record.items() if isinstance(value, list)]
    if any(heading_rank(str(key)) and isinstance(text, str) and is_sentence(text) for key, text in record.items()):
        return False
    return len(lists) == len(record) == 1 or any(heading_rank(str(key)) > VAGUE for key in lists)


def _fields(record: object, prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in record.items() if isinstance(record, dict) else ():
        if isinstance(value, dict) and not prefix:
            yield from _fields(value, f"{key}.")
        else:
            yield f"{prefix}{key}", _text(value)


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
