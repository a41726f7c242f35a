"""Escape untrusted text for terminals, for Markdown on code hosts, and for spreadsheets."""

import re
import unicodedata
from functools import reduce

_UNPRINTABLE = re.compile(
    r"""
      (?:\x1b\[|\x9b) [0-?]* [ -/]* [@-~]                  # colours and cursor moves
    | \x1b[\]PX^_] [^\x07\x1b\x9c\n]* (?:\x07|\x1b\\|\x9c) # window titles, hyperlinks, the clipboard
    | \x1b [ -/]* [0-~]
    | [\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]
    """,
    re.VERBOSE,
)
_LINE_END = re.compile(r"\r\n?|[\u2028\u2029]")

# Code hosts link addresses and @names after parsing, when a backslash is already gone. Only a code span stops them.
_ADDRESS = r"""
    (?: (?:https?|ftp)://|www\.(?=\w)|(?<![\w.+-])[\w.+-]*@(?=\w)|@(?=\w) )
    (?: [\w.~:/?\#@!$&+,;=%-]* [\w/=\#-] )?
"""
_MARKUP = re.compile(
    rf"""
      (?P<address> (?:{_ADDRESS})+ )
    | (?P<citation> \[ (?![xX]\]) (?![\s^!]) [^\[\]\\`*_<&|~$@:]+ \] (?=[^(\[:]) )
    | \\ (?![a-zA-Z0-9 ]) | \\ (?={_ADDRESS})
    | [`|\[\]]
    | (?<![ ])[*~] | \*(?![ ]) | ~(?=~)
    | (?<![a-zA-Z0-9])_ | _(?![a-zA-Z0-9]) | _(?={_ADDRESS})
    | < (?![ ])
    | & (?=\#?\w+;)
    | \$ (?![0-9])                                         # a formula cannot close before a digit, so prices stay
    | (?<=[ ]) \# (?=\#*$)                                 # a heading would drop it
    """,
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
# A quick first test. Every match of _MARKUP except "www." contains one of these, so change the two together.
_MARKUP_CHARACTER = re.compile(r"[/@\\`|\[\]*~_<&$#]")
_ENTITIES = {"<": "&lt;", "&": "&amp;"}
_OPENS_BLOCK = re.compile(r"^(?:[0-9]{1,9}(?=[.)](?: |$))|(?=>|#+(?: |$)|[-+](?: |$)|:?[-=][-=: ]*$))")
_LIST_ITEM = re.compile(r"(?:[-*+•]|(?P<number>[0-9]{1,3})[.)])\s+(?P<text>.+)")
_LANGUAGE = re.compile(r"(?!mermaid|math|geojson|topojson|stl|plantuml|suggestion)[a-z0-9+#-]{1,20}")
_BOLD = re.compile(r"(?<!\*)\*\*([^*\s](?:[^*]*[^*\s])?)\*\*(?!\*)")

_FORMULA = re.compile(r"\t|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-][0-9]+(?:\.[0-9]+)?")


def printable(text: str) -> str:
    """`text` without ANSI sequences, control and bidi-override characters and lone surrogates. Lines and tabs stay."""
    if text.isprintable() and text.isascii():
        return text
    return _UNPRINTABLE.sub("", _LINE_END.sub("\n", text))


def strip_invisible(text: str) -> str:
    """Text from a file made printable, in NFC, with ordinary spaces and no soft hyphens or zero-width spaces."""
    spaced = re.sub(r"[\v\f\x85\xa0\u202f]", " ", text)
    return unicodedata.normalize("NFC", re.sub(r"[\xad\u200b]", "", printable(spaced)))


def one_line(text: str) -> str:
    """`text` made printable, with one space for every run of white space."""
    return " ".join(printable(text).split())


def markdown_inline(text: str) -> str:
    """Markdown that shows `text` as it is, on one line: in a paragraph, heading, list item or table cell."""
    return _escape_block_start(_escape_markup(one_line(text)))


def markdown_block(text: str) -> str:
    """Markdown that shows `text` with its paragraphs, line breaks, flat lists, bold and code. All else is escaped."""
    from debate.text.sentences import find_code

    text, parts, at = printable(text), [], 0
    for code in find_code(text):
        if code["fence"]:
            body, fence = code["block"].rstrip("\n "), _fence(code["block"], 3)
            # Code hosts run some kinds of block, such as diagrams and formulas.
            language = code["info"].strip() if _LANGUAGE.fullmatch(code["info"].strip()) else ""
            parts += [_prose(text[at : code.start()]), f"{fence}{language}\n{body}\n{fence}"]
            at = code.end()
    return "\n\n".join(filter(None, [*parts, _prose(text[at:])]))


def cell(text: str) -> str:
    """`text` for a CSV file, with an apostrophe before what a spreadsheet would run as a formula."""
    text = printable(text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _fence(code: str, least: int) -> str:
    """More backticks than `code` has in a row, so that nothing in it can close them."""
    return "`" * max(least, 1 + max(map(len, re.findall("`+", code)), default=0))


def _prose(text: str) -> str:
    parts: list[str] = []
    previous = None
    for line in map(str.strip, text.split("\n")):
        if not line:
            previous = None
            continue
        kind, marker = "prose", ""
        if item := _LIST_ITEM.fullmatch(line):
            kind, marker = ("numbers", f"{item['number']}. ") if item["number"] else ("bullets", "- ")
            line = item["text"]
        if parts:
            parts.append("\n\n" if kind != previous else "\n" if marker else "  \n")
        parts.append(marker + _escape_block_start(_with_code(line)))
        previous = kind
    return "".join(parts)


def _with_code(line: str) -> str:
    from debate.text.sentences import find_code

    pieces, at = [], 0
    for code in find_code(line):
        fence, pad = _fence(code["inline"], 1), " " * ("`" in code["inline"])
        pieces += [_with_bold(re.sub(r"\s+", " ", line[at : code.start()])), fence + pad + code["inline"] + pad + fence]
        at = code.end()
    pieces.append(_with_bold(re.sub(r"\s+", " ", line[at:])))
    # Two code spans that touch would be read as one run of backticks.
    return reduce(lambda left, right: left + " " * (left[-1:] == right[:1] == "`") + right, pieces)


def _escape_markup(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        if match["address"]:
            return f"`{match[0]}`"
        if match["citation"]:
            return f"[{_escape_markup(match[0][1:-1])}]"
        return _ENTITIES.get(match[0], "\\" + match[0])

    return _MARKUP.sub(escape, text) if _MARKUP_CHARACTER.search(text) or "www." in text.lower() else text


def _escape_block_start(line: str) -> str:
    return _OPENS_BLOCK.sub(r"\g<0>\\", line)


def _with_bold(line: str) -> str:
    pieces = [_escape_markup(piece) for piece in _BOLD.split(line)]
    for index in range(1, len(pieces), 2):
        before, bold, after = pieces[index - 1 : index + 2]
        if _allows_emphasis(bold[0], before[-1:]) and _allows_emphasis(bold[-1], after[:1]):
            pieces[index] = f"**{bold}**"
    return "".join(pieces)


def _allows_emphasis(inside: str, outside: str) -> bool:
    """CommonMark prints the stars of `**「これ」**は`, which have punctuation inside and a letter outside."""
    return inside.isalnum() or not outside.strip() or unicodedata.category(outside).startswith("P")
