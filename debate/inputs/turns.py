"""Read the turns for `debate check`, or the labels for `debate label`, from JSON, JSON Lines, CSV or Excel."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from debate.errors import InputError
from debate.inputs.columns import check_surrogates, fold, normalise
from debate.inputs.files import InputFile, Notice, ignore, open_input
from debate.inputs.tables import (
    HEADER_ROWS,
    DataTable,
    Omissions,
    Value,
    check_cell_value,
    check_size,
    excerpt,
    is_comment,
    parse_json_values,
    read_delimited,
    read_workbook,
)
from debate.text.language import code_of

Label = Literal["for", "against", "neutral"]

_MAX_MEGABYTES = 100
_FIELDS = {
    **{name: name for name in ("id", "topic", "text", "side", "assigned", "stance", "lang")},
    "language": "lang",
    "論題": "topic",
    "本文": "text",
}
# An evaluation's turns.csv and turns.jsonl. There, `stance` is the seat's and not a label.
_EXPORT_TEXT = "delivered_scored_text"
_EXPORT_FIELDS = (_EXPORT_TEXT, "motion", "debate", "round", "agent", "stance", "language")
_LABELS: dict[str, Label] = {
    **dict.fromkeys(("for", "pro", "賛成"), "for"),
    **dict.fromkeys(("against", "con", "反対"), "against"),
    **dict.fromkeys(("neutral", "中立"), "neutral"),
}
Required = tuple[str, str]
"""The two fields that a file must have."""
TURN_FIELDS: Required = ("topic", "text")
LABEL_FIELDS: Required = ("id", "stance")


@dataclass(frozen=True)
class TurnRow:
    id: str
    topic: str
    text: str
    side: Label | None = None
    """The side that the speaker was assigned."""
    stance: Label | None = None
    """The side that the text actually takes."""
    language: str | None = None


def read_turns(
    path: Path, *, required: Required = TURN_FIELDS, encoding: str | None = None, notice: Notice = ignore
) -> list[TurnRow]:
    """The turns in a file (`-` is standard input), each text exactly as it was saved."""
    source = open_input(path, encoding=encoding, max_megabytes=_MAX_MEGABYTES)
    omissions = Omissions(source.name, notice)
    records = _from_json(source, required) if source.kind == "json" else _from_tables(source, required, omissions)
    turns = [
        parse_turn(data, number, f"{source.name}, {place}", required) for number, (place, data) in enumerate(records, 1)
    ]
    omissions.report()
    if not turns:
        raise InputError(f"{source.name} holds no turns. {_format_fix(required)}")
    if all(re.fullmatch(r"\d+\.0", turn.id) for turn in turns):  # whole numbers that went through a data frame
        turns = [replace(turn, id=turn.id.removesuffix(".0")) for turn in turns]
    commonest, count = Counter(turn.id for turn in turns).most_common(1)[0]
    if count > 1:
        notice(f"{source.name}: {count} rows share the id {excerpt(commonest)}. All are kept, in order.")
    return turns


def _format_fix(required: Required) -> str:
    return f"Give JSON Lines, a JSON array, CSV or xlsx with {_named(required)} in every row."


def _named(required: Required) -> str:
    return " and ".join(f"`{field}`" for field in required)


def _from_json(source: InputFile, required: Required) -> list[Value]:
    values = parse_json_values(source)
    data = values[0].data if len(values) == 1 else None
    if isinstance(data, dict) and not (_is_export(data) or required[1] in map(_field_name, data)):
        lists = [value for value in data.values() if isinstance(value, list)]
        data = lists[0] if len(lists) == 1 else None  # as in {"rows": [...]}
    if isinstance(data, list):
        check_size(source.name, rows=len(data))
        return [Value(f"item {number}", item) for number, item in enumerate(data, 1)]
    return values


def _from_tables(source: InputFile, required: Required, omissions: Omissions) -> Iterator[Value]:
    if source.kind == "xlsx":
        tables = read_workbook(source, omissions.notice)
    else:
        table = read_delimited(replace(source, kind="csv"), lambda cell: _field_name(cell) in required)
        tables = [table] if table and table.rows else []
    starts = [_find_header(table, required) for table in tables]
    if all(start is None for start in starts):
        first = f" Its first row is {excerpt(tables[0].rows[0].entry.text)}." if tables else ""
        raise InputError(
            f"{source.name} has no row with the headings {_named(required)}.{first} {_format_fix(required)}"
        )
    for table, start in zip(tables, starts, strict=True):
        if start is None:
            omissions.add("another sheet", table.rows[0].entry)
        else:
            yield from _records(table, start, omissions)


def _find_header(table: DataTable, required: Required) -> int | None:
    top = enumerate(table.rows[:HEADER_ROWS])
    headers = (n for n, row in top if _is_export(row.cells) or set(required) <= set(map(_field_name, row.cells)))
    return next(headers, None)


def _is_export(headings: Iterable[str]) -> bool:
    return set(_EXPORT_FIELDS) <= set(headings)


def _from_export(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": f"{row['debate']}/{row['round']}/{row['agent']}",
        "topic": row["motion"],
        "text": row[_EXPORT_TEXT],
        "side": row["stance"] if row["stance"] in ("for", "against") else None,
        "lang": row["language"],
    }


def _records(table: DataTable, start: int, omissions: Omissions) -> Iterator[Value]:
    header = table.rows[start]
    columns = {field: index for index, cell in enumerate(header.cells) if (field := _field_name(cell))}
    if len(columns) < sum(bool(_field_name(cell)) for cell in header.cells):
        raise InputError(f"{omissions.source}, {header.place}: two columns have the same heading. Rename one.")
    last_needed = max(columns.get(field, 0) for field in TURN_FIELDS)
    if _is_export(header.cells):
        columns = {name: header.cells.index(name) for name in _EXPORT_FIELDS}
    omissions.add("titles", *(row.entry for row in table.rows[:start]))
    for row in table.rows[start + 1 :]:
        if row.cells == header.cells or (len(row.cells) == 1 and is_comment(row)):
            omissions.add("titles or comments", row.entry)
            continue
        table.check_width(row, len(header.cells), omissions.source)
        if table.delimiter and len(row.cells) <= last_needed:
            raise InputError(
                f"{omissions.source}, {row.place}: too few cells for `topic` and `text`. "
                "Put double quotes around text that holds a line break."
            )
        record = {field: row.cell(index) for field, index in columns.items()}
        if table.sheet:
            for cell in record.values():
                check_cell_value(cell, f"{omissions.source}, {row.place}")
        yield Value(row.place, record)


def _field_name(heading: str) -> str | None:
    return _FIELDS.get(fold(heading)) if len(heading) < 80 else None


def parse_turn(data: object, number: int, where: str, required: Required = TURN_FIELDS) -> TurnRow:
    """`number` is the id of a row that has none, and `where` names the row in errors."""
    if not isinstance(data, dict):
        raise InputError(f"{where}: this is not an object. {_format_fix(required)}")
    record: dict[str, str] = {}
    for key, value in (_from_export(data) if _is_export(data) else data).items():
        if field := _field_name(str(key)):
            if not isinstance(value, str | None):
                raise InputError(f"{where}: `{field}` must be text. Put it in double quotes.")
            record[field] = value or ""
            check_surrogates(record[field], where)
    topic = normalise(record.get("topic", ""))
    if "id" in required and not record.get("id", "").strip():
        raise InputError(f"{where}: `id` is missing or empty. Keep the `id` of every row as it was exported.")
    if "topic" in required and not topic:
        raise InputError(f"{where}: `topic` is missing or empty. Give every row the motion that it is about.")
    if "text" in required and "text" not in record:
        raise InputError(f"{where}: `text` is missing. Give every row the speech to judge.")
    side, assigned, stance = (_parse_label(record, field, where) for field in ("side", "assigned", "stance"))
    if side and assigned and side != assigned:
        raise InputError(f"{where}: `side` and `assigned` disagree, but mean the same. Keep one of them.")
    language = re.split("[-_]", fold(record.get("lang", "")))[0]
    return TurnRow(
        id=record.get("id", "").strip() or str(number),
        topic=topic,
        text=record.get("text", ""),
        side=side or assigned,
        stance=stance,
        language=code_of(language) or language or None,
    )


def _parse_label(record: dict[str, str], field: str, where: str) -> Label | None:
    word = fold(record.get(field, ""))
    if word and word not in _LABELS:
        raise InputError(f"{where}: `{field}` is {excerpt(record[field])}. Write for, against or neutral, or nothing.")
    return _LABELS.get(word)
