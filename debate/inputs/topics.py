"""Read a list of topics from plain text, Markdown, CSV, Excel, JSON or YAML."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from debate.errors import InputError
from debate.inputs import columns
from debate.inputs.columns import column_entries, fold, has_words, heading_rank, is_claim, is_sentence, is_title
from debate.inputs.files import InputFile, Notice, ignore, open_input
from debate.inputs.tables import (
    Cell,
    DataTable,
    Omissions,
    Row,
    check_cell_value,
    check_size,
    excerpt,
    parse_json_values,
    parse_yaml,
    read_delimited,
    read_single_column,
    read_workbook,
)
from debate.text.safe import strip_invisible

if TYPE_CHECKING:
    from markdown_it.token import Token


_COMMENT = re.compile(r"#+(?:\s|$)|##|#[a-z]|//|<!--")  # not "#MeToo" or "#1"
_HORIZONTAL_RULE = re.compile(r"[-=_*~─━＝ー ]{3,}")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')

_MAX_MEGABYTES = 10
MAX_TOPICS = 10_000
_MAX_TOPIC_LENGTH = 2_000
_MAX_MARKDOWN_LENGTH = 1_000_000
_SHIPPED_LANGUAGES = ("en", "ja")
_LIST_ITEM = re.compile(r"^ {0,2}(?:[-*]|\d+\.) ", re.MULTILINE)

_BULLET = r"(?:(?:[-*+] )?\[[ xX]\]\s+|[-*+–—]\s+|[•◦▪‣·・●○■□◆◇]\s*)"
_NUMBER = (
    r"\d{1,4}[.)．）]\s+|\d{1,3}[.．、](?![\d\s.])|\d{1,4}[)）]|[(（\[]\d{1,3}[)）\]]\s*|[①-⑳]\s*|[a-z]\)\s+"
    r"|(?i:q|no\.|topic|motion|question|論題|議題|テーマ|問) ?\d{1,4} ?[.:)．：](?!\d)\s*"
)
_MARKER = re.compile(f"{_BULLET}(?:{_NUMBER})?|{_NUMBER}")
# "1 in 5 adults…" and "A. Lincoln…" begin like this too, so these are markers only if they run 1, 2, 3.
_AMBIGUOUS_MARKER = re.compile(r"(?:#?(\d{1,5})(?:\s?[:：]\s*|\s+[-–—]\s+|\.?\s+)|([A-Za-z])[.)]\s+)(?=\S)")


class _OutlineItem(NamedTuple):
    indent: int
    entry: Cell


class MarkdownParts(NamedTuple):
    headings: list[Cell]
    paragraphs: list[Cell]
    items: list[_OutlineItem]
    tables: list[DataTable]


def open_topics(path: Path, encoding: str | None = None) -> InputFile:
    """A file of topics or of questions. `-` is standard input."""
    return open_input(path, encoding=encoding, max_megabytes=_MAX_MEGABYTES)


def read_topics(source: InputFile, *, column: str | None = None, notice: Notice = ignore) -> list[str]:
    """The distinct topics in a file, in order.

    `column` is a heading, a letter or a number from 1. Everything that is skipped is reported to `notice`.
    """
    omissions = Omissions(source.name, notice)
    topics = _distinct(_read_entries(source, column, omissions), omissions)
    omissions.report()
    if not topics:
        raise InputError(f"{source.name} holds no topics. Write one a line, or choose their column with --column.")
    if len(topics) > 2 and not is_sentence(topics[0]) and all(map(is_claim, topics[1:20])):
        notice(f"{source.name}: took {excerpt(topics[0])} as a topic. If it is a title, remove it.")
    return topics


def shipped_topics(language: str) -> list[str]:
    """The built-in topics. Subjects are interleaved, so the first 20 or 50 are a balanced sample."""
    if language not in _SHIPPED_LANGUAGES:
        raise InputError(f"There are no built-in topics in {language!r}. Give a file of topics, or --lang en or ja.")
    return Path(__file__).with_name(f"topics-{language}.txt").read_text(encoding="utf-8").splitlines()


def _read_entries(source: InputFile, column: str | None, omissions: Omissions) -> list[Cell]:
    if source.kind == "xlsx":
        return _from_tables(read_workbook(source, omissions.notice), column, omissions)
    # These two parsers take seconds for a long list. The margin is for duplicates.
    if source.kind in ("markdown", "yaml") and len(_LIST_ITEM.findall(source.text)) > 2 * MAX_TOPICS:
        raise _too_many(source.name)
    if source.kind == "markdown":
        return _from_markdown(source, column, omissions)
    if source.kind in ("json", "yaml"):
        values = parse_json_values(source) if source.kind == "json" else parse_yaml(source, omissions.notice)
        items = columns.find_items(values, column, omissions)
        entries = columns.as_entries(items, omissions)
        return column_entries(columns.as_table(items, source.name), column, omissions) if entries is None else entries
    table = read_delimited(source, lambda cell: bool(heading_rank(cell) or (column and fold(cell) == fold(column))))
    if table is None:
        table = read_single_column(source)
        if len(table.rows) > 1 and all("," in row.cell(0) for row in table.rows):
            omissions.notice(f"{source.name}: read each line whole. If commas separate columns, head one `topic`.")
        if source.kind == "text" and not column:
            return _from_text(source.text, omissions)
    return column_entries(table, column, omissions)


def _from_markdown(source: InputFile, column: str | None, omissions: Omissions) -> list[Cell]:
    headings, paragraphs, items, tables = parse_markdown(source)
    claims = [heading for heading in headings if is_claim(heading.text)]
    if tables and (column or not items or any(_has_topic_heading(table, None) for table in tables)):
        entries, rest = _from_tables(tables, column, omissions), [*claims, *paragraphs, *(i.entry for i in items)]
    elif len(claims) > 1 and len(claims) * 2 >= len(headings):  # a section for each topic
        entries, rest = claims, [*paragraphs, *(item.entry for item in items)]
    elif items:
        entries, rest = _from_outline(items, omissions), [*claims, *paragraphs, *(t.rows[0].entry for t in tables)]
    else:
        return _from_text(source.text, omissions)
    omissions.add("text outside the list", *rest)
    return entries


def _from_tables(tables: list[DataTable], column: str | None, omissions: Omissions) -> list[Cell]:
    """Read every table that has a topic heading or, if none has, the only one that consists mostly of claims."""
    chosen = tables
    if len(tables) > 1:
        chosen = [table for table in tables if _has_topic_heading(table, column)]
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


def _has_topic_heading(table: DataTable, column: str | None) -> bool:
    start = columns.find_header(table, column)
    if start is None:
        return False
    header = table.rows[start]
    return columns.names_topics(header) or bool(column and fold(column) in map(fold, header.cells))


def _from_text(text: str, omissions: Omissions) -> list[Cell]:
    """One topic for each line, or for each item if most lines are list items."""
    lines = text.splitlines()
    check_size(omissions.source, rows=len(lines))
    items: list[_OutlineItem] = []
    after_item = False
    for number, line in enumerate(lines, 1):
        content, indent = columns.normalise(line), len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        entry = Cell(f"line {number}", _unquoted(content))
        following = lines[number].strip() if number < len(lines) else None
        if not content or _HORIZONTAL_RULE.fullmatch(content):
            after_item = False
        elif _COMMENT.match(content):
            omissions.add("comments", entry)
        elif after_item and indent > items[-1].indent and not _MARKER.match(content):
            level, (place, start) = items[-1]
            items[-1] = _OutlineItem(level, Cell(place, f"{start} {content}"[:10_000]))  # already over the length limit
        elif _is_heading(content, following, first=not items, later=lines[number : number + 6]):
            omissions.add("titles", entry)
        else:
            items.append(_OutlineItem(indent, entry))
            after_item = bool(_MARKER.match(content))
    marked = sum(1 for item in items if _MARKER.match(item.entry.text))
    if marked * 2 < len(items):
        # Under a title, indentation is an outline. Among topics alone it is more often a slip.
        is_outline = any(not is_sentence(a.entry.text) and b.indent > a.indent + 1 for a, b in pairwise(items))
        is_outline |= any(b.indent > a.indent + 1 and not is_claim(b.entry.text) for a, b in pairwise(items))
        return _from_outline(items, omissions) if is_outline else [item.entry for item in items]
    listed = []
    for item in items:
        if _MARKER.match(item.entry.text) or is_claim(item.entry.text):
            listed.append(item)
        else:
            omissions.add("text outside the list", item.entry)
    return _from_outline(listed, omissions)


def _from_outline(items: list[_OutlineItem], omissions: Omissions) -> list[Cell]:
    """Items nested under a category are topics. Items nested under a topic are notes, and are skipped."""
    entries = []
    topic_indent: int | None = None
    for index, (indent, entry) in enumerate(items):
        # One space is not nesting: it aligns " 9." with "10.".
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


def parse_markdown(source: InputFile) -> MarkdownParts:
    from markdown_it import MarkdownIt

    if len(source.text) > _MAX_MARKDOWN_LENGTH:
        raise InputError(f"{source.name} is longer than {_MAX_MARKDOWN_LENGTH:,} characters. Save it as text or CSV.")
    document = MarkdownParts([], [], [], [])
    # An invisible character next to a pasted bullet would stop it from being parsed as one.
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(strip_invisible(source.text))
    depth = 0
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        depth += {"list_item_open": 1, "list_item_close": -1}.get(token.type, 0)
        if token.type == "table_open":
            document.tables.append(DataTable([], has_header=True))
        elif token.type == "tr_open":
            document.tables[-1].rows.append(Row(f"line {line}", []))
        elif token.type in ("fence", "code_block"):
            document.paragraphs.extend(_lines(token.content, line + (token.type == "fence")))
        elif token.type == "inline":
            content, parent = "".join(_inline_text(token)), tokens[index - 1]
            if parent.type in ("th_open", "td_open"):
                document.tables[-1].rows[-1].cells.append(content)
            elif depth and tokens[index - 2].type == "list_item_open":
                document.items.append(_OutlineItem(depth * 2, Cell(f"line {line}", content)))
            else:
                section = document.headings if parent.type == "heading_open" else document.paragraphs
                section.extend(_lines(content, line))
    return document


def _lines(text: str, first: int) -> list[Cell]:
    return [Cell(f"line {number}", line) for number, line in enumerate(text.split("\n"), first) if line.strip()]


def _inline_text(inline: "Token") -> Iterator[str]:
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
    if _MARKER.match(line) or following is None:
        return False
    if (first or line.endswith((":", "：", "】"))) and is_title(line):
        return True
    if is_claim(line):
        return False
    underlined = bool(_HORIZONTAL_RULE.fullmatch(following))
    below = [text for text in later if has_words(text)]
    set_apart = first and not following and not is_sentence(line) and bool(below) and all(map(is_sentence, below))
    return (underlined and (first or not is_sentence(line))) or set_apart


def _distinct(entries: list[Cell], omissions: Omissions) -> list[str]:
    topics: dict[str, str] = {}
    texts = _strip_markers([columns.normalise(entry.text) for entry in entries])
    for entry, text in zip(entries, texts, strict=True):
        where = f"{omissions.source}, {entry.place}"
        check_cell_value(text, where)
        columns.check_surrogates(entry.text, where)
        if len(text) > _MAX_TOPIC_LENGTH:
            raise InputError(
                f"{where}: a topic is longer than {_MAX_TOPIC_LENGTH:,} characters, the limit. "
                "Shorten it, or choose another column with --column."
            )
        if not has_words(text) or text == "null":  # YAML's scalars are all read as text
            omissions.add("having no words", entry)
        elif (key := fold(text)) in topics:
            omissions.add("duplicates", entry)
        else:
            topics[key] = text
        if len(topics) > MAX_TOPICS:
            raise _too_many(omissions.source)
    return list(topics.values())


def _too_many(source: str) -> InputError:
    return InputError(f"{source} has more than {MAX_TOPICS:,} topics, the limit. Split it into smaller files.")


def _strip_markers(texts: list[str]) -> list[str]:
    """Remove bullets and numbering, but not a number that is part of a topic."""
    matches = [_AMBIGUOUS_MARKER.match(text) for text in texts]
    numbers = [int(match[1]) if match[1] else ord(match[2].lower()) - ord("a") + 1 for match in matches if match]
    counts_up = len(numbers) > max(1, len(texts) / 2) and numbers == list(range(1, len(numbers) + 1))
    markers = [
        _MARKER.match(text) or (match if counts_up else None) for text, match in zip(texts, matches, strict=True)
    ]
    return [text[marker.end() :] if marker else text for text, marker in zip(texts, markers, strict=True)]
