"""Compose a debate's report, and render it as Markdown or HTML."""

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote

from debate.core.result import claims_of
from debate.core.state import Debate
from debate.report import analysis, brief, details, evidence, stability, summary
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
    without_links,
)
from debate.report.wording import get_wording
from debate.text.safe import markdown_block, markdown_inline, one_line, printable

if TYPE_CHECKING:
    from jinja2 import Template
    from markdown_it import MarkdownIt


def compose(debate: Debate) -> Document:
    say = get_wording(debate.plan.language)
    claims = claims_of(debate)
    contents = {
        "recommendation": brief.decision_blocks(debate, say, claims),
        "changes": brief.change_blocks(debate),
        "answers": analysis.answer_blocks(debate, say),
        "reasoning": analysis.reasoning_blocks(debate, say, summary.why(debate)),
        "stability": stability.stability_blocks(debate, say),
        "questions": analysis.question_blocks(debate, say),
        "arguments": analysis.argument_blocks(debate, say),
        "agreement": analysis.agreement_blocks(debate, say),
        "outlook": analysis.outlook_blocks(debate, say),
        "web": evidence.web_blocks(debate, say),
        "evidence": evidence.evidence_blocks(debate, say),
        "claims": analysis.claim_blocks(debate, say, claims),
        "caveats": analysis.caveat_blocks(debate, say),
        "grid": details.grid_blocks(debate, say),
        "health": details.settings_blocks(debate, say),
        "transcript": details.transcript_blocks(debate, say),
    }
    return _document(debate, contents)


def compose_brief(debate: Debate) -> Document:
    """The first screen alone."""
    say = get_wording(debate.plan.language)
    blocks = brief.decision_blocks(debate, say, claims_of(debate), alone=True)
    return _document(debate, {"recommendation": without_links(blocks), "changes": brief.change_blocks(debate)})


def markdown(debate: Debate) -> str:
    """The report of `debate` as Markdown."""
    return document_markdown(compose(debate))


def document_markdown(document: Document) -> str:
    blocks: list[Block] = [Heading(1, [document.title]), *document.opening]
    for section in document.sections:
        # Only the claims are linked to, and an anchor on every heading would clutter the raw file.
        blocks += [Heading(2, [section.title], section.target if section.target == "claims" else None)]
        blocks += section.blocks
    return _blocks(blocks) + "\n"


def speech_markdown(speech: SpeechBlock) -> str:
    """A speech with its own paragraphs, lists and bold. The page and the terminal render this too."""
    if speech.verbatim:
        paragraphs = (part.splitlines() for part in re.split(r"\n\s*\n", printable(speech.text).strip()))
        return "\n\n".join("  \n".join(map(markdown_inline, lines)) for lines in paragraphs)
    body = markdown_block(speech.text)
    if speech.sign_off:
        body += "\n\n" if body.endswith("```") else " "
        body += f"*{markdown_inline(speech.sign_off.strip())}*"
    if not (start := markdown_inline(speech.prefilled)):
        return body
    gap = "\n\n" if re.match(r"(-|\d+\.) |```", body) else "" if body[:1] in ",.;、。" else " "
    return f"*{start}*{gap}{body}"


def html(debate: Debate) -> str:
    """The report of `debate` as one HTML page, with no scripts or external resources."""
    return document_html(compose(debate))


def document_html(document: Document) -> str:
    return _template().render(document=document, body=None)


def markdown_html(title: str, text: str) -> str:
    """Markdown that this tool wrote, as one page in the report's style. Its pictures must be data addresses."""
    from markupsafe import Markup

    return _template().render(document=Document(title, "en", (), ()), body=Markup(_fragment(text)))


def brief_html(debate: Debate) -> str:
    """The brief with no style of its own, for a notebook. The classes keep it from reading $5 to $9 as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{_fragment(document_markdown(compose_brief(debate)))}</div>'


def _fragment(text: str) -> str:
    from markdown_it import MarkdownIt

    body: str = MarkdownIt("commonmark", {"html": False}).enable("table").render(text)
    return body.replace("<table>", '<div class="table"><table>').replace("</table>", "</table></div>")


def speech_parser() -> "MarkdownIt":
    """For `speech_markdown`. With only these rules enabled, even an escaping mistake cannot make a tag or a link."""
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["list", "emphasis", "backticks", "fence", "escape", "entity", "newline"])


def _document(debate: Debate, contents: dict[str, list[Block]]) -> Document:
    say = get_wording(debate.plan.language)
    sections = [Section(name, say(f"section.{name}"), blocks) for name, blocks in contents.items() if blocks]
    return Document(brief.report_title(debate), debate.plan.language, brief.opening_blocks(debate, say), sections)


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
        if span.text[0].isspace() or ((span.link or span.url) and result.endswith("!")):
            result = result.rstrip() + " "
        result += _span(span) + (" " if span.text[-1].isspace() and span.text.strip() else "")
    return result.strip()


def _span(span: Span) -> str:
    if span.style == "code" and not {"`", "|"} & set(span.text):
        return f"`{one_line(span.text)}`"
    text = markdown_inline(span.text)
    if text and span.style in ("strong", "warning", "bad"):
        text = f"**{text}**"
    if span.url:
        return f"[{text}]({span.url})"
    return f"[{text}](#{span.link})" if span.link else text


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    parser = speech_parser()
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
