"""Read questions with known answers, from the same formats as topics."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from debate.errors import InputError
from debate.inputs import columns
from debate.inputs.answers import FOR_RETENTION, LABELS, as_list, as_text, read_answer, read_options
from debate.inputs.columns import fold, heading_rank, normalise
from debate.inputs.files import InputFile, Notice, ignore
from debate.inputs.tables import (
    HEADER_ROWS,
    Cell,
    DataTable,
    Omissions,
    Row,
    Value,
    check_cell_value,
    excerpt,
    is_comment,
    parse_json_values,
    parse_yaml,
    read_delimited,
    read_workbook,
)
from debate.inputs.topics import MAX_TOPICS, parse_markdown

# Without spaces or punctuation. If a file has several for one field, the field's own name wins.
_HEADINGS = {
    "question": "question questions questiontext q query 質問 質問文 問い 問題 問題文 設問",
    "answer": "answer answers answerkey correct correctanswer correctoption rightanswer expectedanswer goldanswer "
    "groundtruth 正解 正答 答え 答 解答 回答",
    "options": "options choices answeroptions answerchoices 選択肢",
    "context": "context background 背景 文脈 前提",
    "sources": "sources source documents document 資料 文書 ソース",
    "id": "id questionid no 番号",
    "set": "set category dataset セット カテゴリ カテゴリー 分類 分野",
}
_FIELDS = {heading: field for field, headings in _HEADINGS.items() for heading in headings.split()}
_OPTION_HEADING = re.compile(r"(?:option|choice|answer|選択肢)(\w)|([a-iア-オ])")
_BLANK = ("", "-", "~", "null", "none", "nan", "n/a", "なし")


@dataclass(frozen=True)
class QuestionRow:
    where: str
    """Names the row in errors."""
    id: str
    text: str
    answer: str
    """`yes`, `no`, or one of the options."""
    options: tuple[str, ...]
    context: str
    sources: tuple[str, ...]
    set: str
    is_numbered: bool
    """Whether the answer was given as the number of its option."""


def read_questions(
    source: InputFile, folder: Path, *, column: str | None = None, notice: Notice = ignore
) -> list[QuestionRow] | None:
    """The distinct questions, or None if the file has no `answer` column. Its `sources` are relative to `folder`."""
    notices: list[str] = []  # held back, or a list of topics would give them twice
    omissions = Omissions(source.name, notices.append)
    if (records := _find_records(source, column, omissions)) is None:
        return None
    questions = _parse(records, folder, column, omissions)
    for text in notices:
        notice(text)
    return questions


def questions_from(records: Iterable[object], notice: Notice) -> list[QuestionRow]:
    """From dicts with the columns of a file. Their `sources` are relative to the current folder."""
    values = [Value(f"item {number}", record) for number, record in enumerate(records, 1)]
    return _parse(values, Path(), None, Omissions("The list of questions", notice))


def _name(heading: object) -> str:
    return re.sub(r"\(.*?\)|[\W_]", "", fold(str(heading)[:80]))


def _has_answer(headings: Iterable[object]) -> bool:
    return any(_FIELDS.get(_name(heading)) == "answer" for heading in headings)


def _find_records(source: InputFile, column: str | None, omissions: Omissions) -> list[Value] | None:
    def is_heading(cell: str) -> bool:
        return bool(heading_rank(cell) or _has_answer([cell]) or (column and fold(cell) == fold(column)))

    if source.kind in ("json", "yaml"):
        values = parse_json_values(source) if source.kind == "json" else parse_yaml(source, omissions.notice)
        items = _transposed(values) or columns.find_items(values, column, omissions)
        if not all(isinstance(item.data, list) for item in items):
            has_answers = any(isinstance(item.data, dict) and _has_answer(item.data) for item in items)
            return items if has_answers else None
        tables = [columns.as_table(items, source.name)]
    elif source.kind == "xlsx":
        tables = read_workbook(source, omissions.notice)
    elif source.kind == "markdown":
        tables = parse_markdown(source).tables
    else:
        tables = [table] if (table := read_delimited(source, is_heading)) else []
    starts = [_find_header(each) for each in tables]
    if all(start is None for start in starts):
        return None
    records: list[Value] = []
    for each, start in zip(tables, starts, strict=True):
        if start is None:
            omissions.add("another sheet or table", each.rows[0].entry)
        else:
            records += _table_records(each, start, column, omissions)
    return records


def _transposed(values: Sequence[Value]) -> list[Value]:
    """The records of one object that holds whole columns, which is how a data frame saves itself. Else nothing."""
    data = values[0].data if len(values) == 1 else None
    if not (isinstance(data, dict) and _has_answer(data) and all(isinstance(v, dict | list) for v in data.values())):
        return []
    cells = {key: each if isinstance(each, dict) else dict(enumerate(each, 1)) for key, each in data.items()}
    rows = dict.fromkeys(row for each in cells.values() for row in each)
    return [Value(f"item {row}", {key: each.get(row) for key, each in cells.items()}) for row in rows]


def _find_header(table: DataTable) -> int | None:
    """Below the header of a list of topics, "answer" is only a cell's value."""
    for number, row in enumerate(table.rows[:HEADER_ROWS]):
        if len(row.filled) > 1:
            has_questions = columns.names_topics(row)
            if _has_answer(row.cells) and (has_questions or not any(map(columns.is_claim, row.cells))):
                return number
            if has_questions and len(row.filled) >= len(table.rows[-1].filled):
                break
    return None


def _table_records(table: DataTable, start: int, column: str | None, omissions: Omissions) -> Iterator[Value]:
    header, rows = table.rows[start], table.rows[start + 1 :]
    headings = [cell.strip() for cell in header.cells]
    if column and rows:  # it may be a letter or a number
        headings[columns.named_column(column, header, [header], omissions.source)] = column
    used = [_name(each) for each in headings if _name(each) in _FIELDS or _OPTION_HEADING.fullmatch(_name(each))]
    if len(set(used)) < len(used):
        raise InputError(f"{omissions.source}, {header.place}: two columns have the same heading. Rename one.")
    omissions.add("titles", *(row.entry for row in table.rows[:start]))
    for row in rows:
        if row.filled == header.filled or (table.delimiter and is_comment(row)):
            omissions.add("titles or comments", row.entry)
        elif row is rows[-1] and _is_footer(row):
            omissions.add("totals or notes", row.entry)
        else:
            table.check_width(row, len(header.cells), omissions.source)
            yield Value(row.place, {heading: row.cell(at) for at, heading in enumerate(headings) if heading})


def _is_footer(row: Row) -> bool:
    first = row.filled[0]
    return bool(columns.TOTAL_ROW.fullmatch(fold(first))) or (len(row.filled) == 1 and not columns.is_claim(first))


def _parse(records: Sequence[Value], folder: Path, column: str | None, omissions: Omissions) -> list[QuestionRow]:
    if len(records) > MAX_TOPICS:
        raise InputError(f"{omissions.source} has more than {MAX_TOPICS:,} questions, the limit. Split it.")
    questions: dict[object, QuestionRow] = {}
    known: dict[tuple[object, ...], dict[object, str]] = {}
    sets: dict[str, str] = {}  # by a key, so that `Law` and `law` are one
    for number, (place, data) in enumerate(records, 1):
        where = f"{omissions.source}, {place}"
        try:
            if not isinstance(data, Mapping):
                raise InputError("this is not an object. Give each question a `question` and an `answer`.")
            if tuple(data) not in known:
                known[tuple(data)] = _fields(list(data), column)
            fields = {field: data[heading] for heading, field in known[tuple(data)].items()}
            question = _question(fields, folder, where, number)
        except InputError as error:
            raise InputError(str(error) if str(error).startswith(where) else f"{where}: {error}") from None
        if question is None:
            omissions.add(
                "rows without a question", Cell(place, ", ".join(str(each) for each in data.values() if each))
            )
            continue
        question = replace(question, set=sets.setdefault(fold(question.set).rstrip(".。"), question.set))
        key = (fold(question.text), frozenset(question.options), question.context, frozenset(question.sources))
        first = questions.setdefault(key, question)
        if first.answer != question.answer:
            raise InputError(f"{where}: the same question has another answer in {first.where}. Keep one of them.")
        if first is not question:
            omissions.add("duplicates", Cell(place, question.text))
    if not questions:
        raise InputError(f"{omissions.source} holds no questions. Write one a row, with its answer.")
    omissions.report()
    _check_numbering(list(questions.values()), omissions)
    if unused := dict.fromkeys(excerpt(str(key)) for keys, used in known.items() for key in keys if key not in used):
        omissions.notice(f"{omissions.source}: columns that are not used: {', '.join(list(unused)[:10])}.")
    return list(questions.values())


def _check_numbering(questions: Sequence[QuestionRow], omissions: Omissions) -> None:
    """Programs count from 0, which is refused, but a short file may have no 0. A last option's number settles it."""
    numbered = [each for each in questions if each.is_numbered]
    if numbered and not any(each.answer == each.options[-1] for each in numbered):
        omissions.notice(
            f"{numbered[0].where}: options are counted from 1, so the answer is {excerpt(numbered[0].answer)}. "
            "If the file counts from 0, write letters or the options' text."
        )


def _fields(headings: Sequence[object], column: str | None) -> dict[object, str]:
    """The field that each used heading stands for. That of an option's own column is its place, from 0."""
    found = {field: [each for each in headings if _FIELDS.get(_name(each)) == field] for field in _HEADINGS}
    if column:
        found["question"] = [each for each in headings if fold(str(each)) == fold(column)]
    elif not found["question"]:
        best = max((heading_rank(str(each)) for each in headings), default=0)
        found["question"] = [each for each in headings if best and heading_rank(str(each)) == best]
    if not found["question"]:
        listed = ", ".join(excerpt(str(each)) for each in headings[:20])
        raise InputError(f"there is no `{column or 'question'}`. Choose the questions' column with --column: {listed}.")
    fields: dict[object, str] = {}
    for field, candidates in found.items():
        chosen = [each for each in candidates if _name(each) == field] or candidates
        if len(chosen) > 1 and field not in ("id", "set"):
            raise InputError(f"both {chosen[0]!r} and {chosen[1]!r} could be the `{field}`. Rename one.")
        if chosen:
            fields.setdefault(chosen[0], field)
    for heading in headings:
        if heading not in fields and (match := _OPTION_HEADING.fullmatch(_name(heading))):
            label = match[1] or match[2]
            if labels := next((each for each in LABELS if label in each), None):
                fields[heading] = str(labels.index(label))
    if not {"0", "1"} <= set(fields.values()):  # a lone column such as `c` is something else
        return {heading: field for heading, field in fields.items() if not field.isdigit()}
    return fields


def _question(fields: Mapping[str, object], folder: Path, where: str, number: int) -> QuestionRow | None:
    """None for a row with neither question nor answer."""

    def optional(field: str) -> object:
        value = fields.get(field)
        return None if isinstance(value, str) and fold(value) in _BLANK else value

    given = fields.get("answer")
    answer = as_text(given[0] if isinstance(given, list) and len(given) == 1 else given, "answer")
    text = normalise(as_text(fields["question"], "question"))
    if not (text or answer):
        return None
    places = [normalise(as_text(fields.get(str(place)), "options")) for place in range(len(LABELS[0]))]
    while places and not places[-1]:
        places.pop()
    written = read_options(optional("options")) or places
    context, id, set = (as_text(optional(field), field) for field in ("context", "id", "set"))
    sources = _paths(optional("sources"), folder)
    for cell in (text, answer, context, id, set, *written, *sources):
        check_cell_value(cell, where)
        columns.check_surrogates(cell, where)
    if not text:
        raise InputError("the question is empty. Write it, or remove the row.")
    if not answer:
        raise InputError(f"the answer is empty. Write it, or remove the row. {FOR_RETENTION}")
    chosen, options = read_answer(answer, written)
    is_numbered = bool(options) and fold(answer) == str(options.index(chosen) + 1) != fold(chosen)
    id = normalise(id) or str(number)
    return QuestionRow(where, id, text, chosen, options, context, sources, normalise(set), is_numbered)


def _paths(value: object, folder: Path) -> tuple[str, ...]:
    """A comma separates paths, unless it is in the name of a file."""
    if isinstance(value := as_list(value), list | tuple):
        paths = [as_text(each, "sources") for each in value]
    else:
        paths = []
        for part in re.split(r"[\r\n|;；]", as_text(value, "sources").replace("\\", "/")):
            paths += [part] if os.path.lexists(folder / part.strip()) else re.split("[,、]", part)
    return tuple(dict.fromkeys(path.strip().replace("\\", "/") for path in paths if path.strip()))
