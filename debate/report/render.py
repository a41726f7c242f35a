"""Compose a debate's report, render it as Markdown or HTML, and save it."""

import itertools
import re
import sys
import tempfile
import unicodedata
from collections.abc import Iterable
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from debate.core.state import Debate
from debate.errors import InputError, StoreError
from debate.report import details, verdict
from debate.report.document import (
    Block,
    Box,
    Document,
    Fold,
    Heading,
    Image,
    Inlines,
    ListBlock,
    Paragraph,
    Section,
    Span,
    SpeechBlock,
    Table,
    spans,
)
from debate.report.wording import get_wording
from debate.text.safe import markdown_block, markdown_inline, one_line, printable

if TYPE_CHECKING:
    from jinja2 import Template


_SLUG_BYTES = 72
_ID_BYTES = 48


def compose(debate: Debate) -> Document:
    say = get_wording(debate.plan.language)
    checks = details.find_source_checks(debate)
    contents = {
        "recommendation": verdict.decision_blocks(debate, say, details.source_warning(debate, say, checks)),
        "questions": verdict.question_blocks(debate, say),
        "arguments": verdict.argument_blocks(debate, say),
        "agreement": verdict.agreement_blocks(debate, say),
        "outlook": verdict.outlook_blocks(debate, say),
        "figures": details.source_check_blocks(debate, say, checks),
        "caveats": verdict.caveat_blocks(debate, say),
        "grid": details.grid_blocks(debate, say),
        "health": details.settings_blocks(debate, say),
        "transcript": details.transcript_blocks(debate, say),
    }
    sections = [Section(name, say(f"section.{name}"), blocks) for name, blocks in contents.items() if blocks]
    return Document(verdict.report_title(debate), debate.plan.language, verdict.opening_blocks(debate, say), sections)


def markdown(debate: Debate) -> str:
    """The report of `debate` as Markdown."""
    return document_markdown(compose(debate))


def document_markdown(document: Document) -> str:
    blocks: list[Block] = [Heading(1, [document.title]), *document.opening]
    for section in document.sections:
        # Only the figures are linked to, and an anchor on every heading would clutter the raw file.
        blocks += [Heading(2, [section.title], section.target if section.target == "figures" else None)]
        blocks += section.blocks
    return _blocks(blocks) + "\n"


def speech_markdown(speech: SpeechBlock) -> str:
    """A speech with its own paragraphs, lists and bold. The page and the terminal render this too."""
    body = markdown_block(speech.text)
    if speech.sign_off:
        body += f" *{markdown_inline(speech.sign_off.strip())}*"
    if not (start := markdown_inline(speech.prefilled)):
        return body
    gap = "\n\n" if re.match(r"(-|\d+\.) ", body) else "" if body[:1] in ",.;、。" else " "
    return f"*{start}*{gap}{body}"


def html(debate: Debate) -> str:
    """The report of `debate` as one HTML page, with no scripts or external resources."""
    return _template().render(document=compose(debate))


def save(text: str, folder: Path, *, title: str, id: str, suffix: str = ".md") -> Path:
    """Write `text` to a new file `DATE-TITLE-ID` in `folder`, numbered if that name is taken."""
    stem = "-".join(filter(None, [date.today().isoformat(), _slug(title.lower(), _SLUG_BYTES), _slug(id, _ID_BYTES)]))
    content = text.encode("utf-8", "replace")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path, number = folder / f"{stem}{suffix}", itertools.count(2)
        while not _write_new(path, content):
            path = folder / f"{stem}-{next(number)}{suffix}"
    except OSError as error:
        raise StoreError(
            f"Cannot write the report in {folder}: {error.strerror or error}. "
            "Free some space there, or choose another folder with --out."
        ) from error
    return path


def require_writable(folder: Path) -> None:
    """Create `folder` and check that a file can be made in it, before a debate is paid for."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror or error
        raise InputError(f"Cannot write reports in {folder}: {cause}. Choose another folder with --out.") from error


def _blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Heading(level, line, target):
            # Hosts derive a heading's own anchor in different ways, especially in Japanese.
            return f"{'#' * level} {_line(line)}" + (f' <a id="{target}"></a>' if target else "")
        case Paragraph(line, "aside"):
            return f"> {_line(line)}"
        case Paragraph(line, role):
            return f"**{_line(line)}**" if role in ("lead", "label") else _line(line)
        case ListBlock(items, numbered):
            lines = []
            for number, item in enumerate(items, 1):
                marker = f"{number}. " if numbered else "- "
                lines.append(marker + f"  \n{' ' * len(marker)}".join(map(_line, [item.line, *item.details])))
            return "\n".join(lines)
        case Table(head, rows):
            cells = [map(markdown_inline, head), ["---"] * len(head), *(map(_line, row) for row in rows)]
            return "\n".join(f"| {' | '.join(row)} |" for row in cells)
        case SpeechBlock():
            return speech_markdown(block)
        case Image(alt, path):
            return f"![{markdown_inline(alt)}]({quote(path)})"
        case Box(_, blocks):
            return "\n".join(f"> {line}" if line else ">" for line in _blocks(blocks).split("\n"))
        case Fold(label, blocks):
            return f"<details><summary>{label}</summary>\n\n{_blocks(blocks)}\n\n</details>"


def _line(line: Inlines) -> str:
    result = ""
    for span in spans(line):
        # Escaping trims a span, and emphasis marks must touch its text. A `!` before a link would make an image.
        if span.text[0].isspace() or (span.link and result.endswith("!")):
            result = result.rstrip() + " "
        result += _span(span) + (" " if span.text[-1].isspace() and span.text.strip() else "")
    return result.strip()


def _span(span: Span) -> str:
    if span.style == "code" and not {"`", "|"} & set(span.text):
        return f"`{one_line(span.text)}`"
    text = markdown_inline(span.text)
    if text and span.style in ("strong", "warning", "bad"):
        text = f"**{text}**"
    return f"[{text}](#{span.link})" if span.link else text


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markdown_it import MarkdownIt
    from markupsafe import Markup

    # With only these rules enabled, even an escaping mistake cannot produce a tag or a link.
    parser = MarkdownIt("zero").enable(["list", "emphasis", "backticks", "escape", "entity", "newline"])
    environment = Environment(
        loader=PackageLoader("debate.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        kind=lambda block: type(block).__name__,
        printable=printable,
        spans=spans,
        speech=lambda speech: Markup(parser.render(speech_markdown(speech))),
    )
    return environment.get_template("report.html")


def _write_new(path: Path, content: bytes) -> bool:
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except OSError:
        # A partial report could be mistaken for a complete one.
        path.unlink(missing_ok=True)
        raise
    return True


def _slug(text: str, limit: int) -> str:
    """Part of a file name that every system accepts, of at most `limit` bytes."""
    encoding = sys.getfilesystemencoding()
    text = re.sub("['’]", "", unicodedata.normalize("NFKC", text)).encode(encoding, "ignore").decode(encoding)
    slug = "-".join("".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text).split())
    cut = slug.encode()[:limit].decode(errors="ignore")
    if re.match(r"[a-z0-9]", slug[len(cut) :]):
        cut = re.sub(r"-[a-z0-9]{1,20}$", "", cut)
    return cut.strip("-")
