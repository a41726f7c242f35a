"""Read lists of topics."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from debate.errors import InputError
from debate.inputs.columns import (
    VAGUE,
    as_entries,
    as_table,
    column_entries,
    find_header,
    find_items,
    fold,
    has_marker,
    has_words,
    heading_rank,
    is_claim,
    is_sentence,
    is_title,
    normalise,
    refuse_half_characters,
    strip_markers,
    visible,
)
from debate.inputs.files import InputFile, Notice, ignore, open_input
from debate.inputs.tables import (
    Cell,
    DataTable,
    Omissions,
    Row,
    excerpt,
    parse_json_values,
    parse_yaml,
    read_delimited,
    read_single_column,
    read_workbook,
    refuse_error_value,
    refuse_oversize,
)

if TYPE_CHECKING:
    from markdown_it.token import Token

# Topics in plain text and Markdown: one a line, or one for each item of a list.

_COMMENT = re.compile(r"#+(?:\s|$)|##|#[a-z]|//|<!--")  # not "#MeToo" or "#1"
_RULE = re.compile(r"[-=_*~─━＝ー ]{3,}")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


class OutlineItem(NamedTuple):
    indent: int
    entry: Cell


class Markdown(NamedTuple):
    headings: list[Cell]
    paragraphs: list[Cell]
    items: list[OutlineItem]
    tables: list[DataTable]


def text_entries(text: str, omissions: Omissions) -> list[Cell]:
    lines = text.splitlines()
    refuse_oversize(omissions.source, rows=len(lines))
    items: list[OutlineItem] = []
    after_item = False
    for number, line in enumerate(lines, 1):
        content, indent = normalise(line), len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        entry = Cell(f"line {number}", _unquoted(content))
        following = lines[number].strip() if number < len(lines) else None
        if not content or _RULE.fullmatch(content):
            after_item = False
        elif _COMMENT.match(content):
            omissions.add("comments", entry)
        elif after_item and indent > items[-1].indent and not has_marker(content):
            level, (place, begun) = items[-1]
            items[-1] = OutlineItem(level, Cell(place, f"{begun} {content}"[:10_000]))  # far past the limit either way
        elif _is_heading(content, following, first=not items, later=lines[number : number + 6]):
            omissions.add("titles", entry)
        else:
            items.append(OutlineItem(indent, entry))
            after_item = has_marker(content)
    marked = sum(has_marker(item.entry.text) for item in items)
    if marked * 2 < len(items):
        return [item.entry for item in items]
    listed = []
    for item in items:
        if has_marker(item.entry.text) or is_claim(item.entry.text):
            listed.append(item)
        else:
            omissions.add("text outside the list", item.entry)
    return outline_entries(listed, omissions)


def outline_entries(items: list[OutlineItem], omissions: Omissions) -> list[Cell]:
    """What is nested under a topic is a note on it; what is nested under a category is a topic."""
    entries = []
    topic_indent: int | None = None
    for index, (indent, entry) in enumerate(items):
        # One space is no nesting: it aligns " 9." with "10.".
        if topic_indent is not None and indent > topic_indent + 1:
            omissions.add("notes under a topic", entry)
            continue
        is_parent = index + 1 < len(items) and items[index + 1].indent > indent + 1
        if is_parent and (not is_sentence(entry.text) or is_title(entry.text)):
            omissions.add("titles", entry)
            topic_indent = None
        else:
            entries.append(entry)
            topic_indent = indent
    return entries


def parse_markdown(text: str) -> Markdown:
    from markdown_it import MarkdownIt

    document = Markdown([], [], [], [])
    tokens = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(visible(text))
    )  # or a pasted bullet is none
    depth = 0
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        depth += {"list_item_open": 1, "list_item_close": -1}.get(token.type, 0)
        if token.type == "table_open":
            document.tables.append(DataTable([], headed=True))
        elif token.type == "tr_open":
            document.tables[-1].rows.append(Row(f"line {line}", []))
        elif token.type in ("fence", "code_block"):
            document.paragraphs.extend(_lines(token.content, line + (token.type == "fence")))
        elif token.type == "inline":
            content, parent = "".join(_plain(token)), tokens[index - 1]
            if parent.type in ("th_open", "td_open"):
                document.tables[-1].rows[-1].cells.append(content)
            elif depth and tokens[index - 2].type == "list_item_open":
                document.items.append(OutlineItem(depth * 2, Cell(f"line {line}", content)))
            else:
                (document.headings if parent.type == "heading_open" else document.paragraphs).extend(
                    _lines(content, line)
                )
    return document


def _lines(text: str, first: int) -> list[Cell]:
    return [Cell(f"line {number}", line) for number, line in enumerate(text.split("\n"), first) if line.strip()]


def _plain(inline: "Token") -> Iterator[str]:
    for child in inline.children or []:
        if child.type in ("text", "code_inline"):
            yield child.content
        elif child.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif child.type == "html_inline" and child.content.startswith("<br"):
            yield " "


def _unquoted(line: str) -> str:
    """Spreadsheets quote some lines when they save text, and chat models set them in bold."""
    if quoted := _QUOTED.fullmatch(line):
        return quoted[1].replace('""', '"')
    return re.sub(r"\*\*([^*]+)\*\*", r"\1", line)


def _is_heading(line: str, following: str | None, *, first: bool, later: list[str]) -> bool:
    if has_marker(line) or following is None:
        return False
    if (first or line.endswith((":", "：", "】"))) and is_title(line):
        return True
    if is_claim(line):
        return False
    underlined = bool(_RULE.fullmatch(following))
    below = [text for text in later if has_words(text)]
    set_apart = first and not following and not is_sentence(line) and bool(below) and all(map(is_sentence, below))
    return (underlined and (first or not is_sentence(line))) or set_apart


# Lists of topics, as people save them.

MAX_MEGABYTES = 10
MAX_TOPICS = 10_000
MAX_TOPIC_CHARACTERS = 2_000
MAX_MARKDOWN_CHARACTERS = 1_000_000
SHIPPED_LANGUAGES = ("en", "ja")
_ITEM = re.compile(r"^ {0,2}(?:[-*]|\d+\.) ", re.MULTILINE)


def read_topics(
    path: Path, *, column: str | None = None, encoding: str | None = None, notice: Notice = ignore
) -> list[str]:
    """The distinct topics in a file (`-` is standard input), in order.

    `column` is a heading, a letter or a number from 1. `notice` hears of all that was passed over.
    """
    source = open_input(path, encoding=encoding, max_megabytes=MAX_MEGABYTES)
    omissions = Omissions(source.name, notice)
    topics = _distinct(_entries(source, column, omissions), omissions)
    omissions.report()
    if not topics:
        raise InputError(f"{source.name} holds no topics. Write one a line, or choose their column with --column.")
    if len(topics) > 2 and not is_sentence(topics[0]) and all(map(is_claim, topics[1:20])):
        notice(f"{source.name}: took {excerpt(topics[0])} as a topic. If it is a title, remove it.")
    return topics


def shipped_topics(language: str) -> list[str]:
    """The built-in topics. Fields take turns, so the first 20 or 50 are a fair sample."""
    if language not in SHIPPED_LANGUAGES:
        raise InputError(f"There are no built-in topics in {language!r}. Give a file of topics, or --lang en or ja.")
    return Path(__file__).with_name(f"topics-{language}.txt").read_text(encoding="utf-8").splitlines()


def _entries(source: InputFile, column: str | None, omissions: Omissions) -> list[Cell]:
    if source.kind == "xlsx":
        return _from_tables(read_workbook(source, omissions.notice), column, omissions)
    # These two parsers take seconds for a long list. The margin is for duplicates.
    if source.kind in ("markdown", "yaml") and len(_ITEM.findall(source.text)) > 2 * MAX_TOPICS:
        raise _too_many(source.name)
    if source.kind == "markdown":
        return _from_markdown(source, column, omissions)
    if source.kind in ("json", "yaml"):
        values = parse_json_values(source) if source.kind == "json" else parse_yaml(source, omissions.notice)
        items = find_items(values, column, omissions)
        entries = as_entries(items, omissions)
        return column_entries(as_table(items, source.name), column, omissions) if entries is None else entries
    table = read_delimited(source, lambda cell: bool(heading_rank(cell) or (column and fold(cell) == fold(column))))
    if table is None:
        table = read_single_column(source)
        if len(table.rows) > 1 and all("," in row.cell(0) for row in table.rows):
            omissions.notice(f"{source.name}: read each line whole. If commas separate columns, head one `topic`.")
        if source.kind == "text" and not column:
            return text_entries(source.text, omissions)
    return column_entries(table, column, omissions)


def _from_markdown(source: InputFile, column: str | None, omissions: Omissions) -> list[Cell]:
    if len(source.text) > MAX_MARKDOWN_CHARACTERS:
        raise InputError(
            f"{source.name} is longer than {MAX_MARKDOWN_CHARACTERS:,} characters. Save it as text or CSV."
        )
    headings, paragraphs, items, tables = parse_markdown(source.text)
    claims = [heading for heading in headings if is_claim(heading.text)]
    if tables and (column or not items or any(_names_topics(table, None) for table in tables)):
        entries, rest = _from_tables(tables, column, omissions), [*claims, *paragraphs, *(i.entry for i in items)]
    elif len(claims) > 1 and len(claims) * 2 >= len(headings):  # a section for each topic
        entries, rest = claims, [*paragraphs, *(item.entry for item in items)]
    elif items:
        entries, rest = outline_entries(items, omissions), [*claims, *paragraphs, *(t.rows[0].entry for t in tables)]
    else:
        return text_entries(source.text, omissions)
    omissions.add("text outside the list", *rest)
    return entries


def _names_topics(table: DataTable, column: str | None) -> bool:
    start = find_header(table, column)
    cells = [] if start is None else table.rows[start].cells
    return any(heading_rank(cell) > VAGUE or (column and fold(cell) == fold(column)) for cell in cells)


def _from_tables(tables: list[DataTable], column: str | None, omissions: Omissions) -> list[Cell]:
    """Of several sheets or tables, all that have a heading for topics; failing that, the one made of claims."""
    chosen = tables
    if len(tables) > 1:
        chosen = [table for table in tables if _names_topics(table, column)]
        if not chosen:
            chosen = [t for t in tables if sum(any(map(is_claim, row.cells)) for row in t.rows) * 2 >= len(t.rows)]
            if len(chosen) != 1:
                raise InputError(
                    f"{omissions.source}: cannot tell which sheet or table holds the topics. "
                    "Head their column `topic`, or name its heading with --column."
                )
        omissions.add("another sheet or table", *(table.rows[0].entry for table in tables if table not in chosen))
        if len(chosen) > 1:
            omissions.notice(f"{omissions.source}: reading topics from {len(chosen)} sheets or tables.")
    return [entry for table in chosen for entry in column_entries(table, column, omissions)]


def _distinct(entries: list[Cell], omissions: Omissions) -> list[str]:
    topics: dict[str, str] = {}
    texts = strip_markers([normalise(entry.text) for entry in entries])
    for entry, text in zip(entries, texts, strict=True):
        where = f"{omissions.source}, {entry.place}"
        refuse_error_value(text, where)
        refuse_half_characters(text, where)
        if len(text) > MAX_TOPIC_CHARACTERS:
            raise InputError(
                f"{where}: a topic is longer than {MAX_TOPIC_CHARACTERS:,} characters, the limit. "
                "Shorten it, or choose another column with --column."
            )
        if not has_words(text) or text == "null":  # YAML's scalars are all read as text
            omissions.add("holding no words", entry)
        elif (key := fold(text)) in topics:
            omissions.add("duplicates", entry)
        else:
            topics[key] = text
        if len(topics) > MAX_TOPICS:
            raise _too_many(omissions.source)
    return list(topics.values())


def _too_many(source: str) -> InputError:
    return InputError(f"{source} has more than {MAX_TOPICS:,} topics, the limit. Split it into smaller files.")
