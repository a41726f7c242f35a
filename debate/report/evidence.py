"""What was read of the documents, and the sections on what was looked up in them and on the web."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from debate.core.evidence import Evidence, SourceRead
from debate.core.paths import file_name
from debate.core.state import Debate
from debate.report.document import Block, Fold, Inlines, ListBlock, ListItem, Paragraph, Span, Table
from debate.report.wording import Wording, truncate
from debate.text.safe import one_line

_MAX_NAMED = 12
_PASSAGE_CHARACTERS = 600
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def sources_text(sources: Sequence[SourceRead], say: Wording) -> str:
    """Each document's name, with how much of it was shown. Of many documents, those shown least are named."""
    named = sorted(sources, key=lambda source: source.share or 0)[:_MAX_NAMED]
    rest = [say("common.others", count=len(sources) - len(named))] if len(sources) > len(named) else []
    return say.series([*(_source_text(source, say) for source in sources if source in named), *rest])


def _source_text(source: SourceRead, say: Wording) -> str:
    name = file_name(source.name)
    if source.share is None:
        return name
    if source.share == 1:
        return say("evidence.whole" if source.read == "whole" else "evidence.some_whole", name=name)
    percent = "<1" if 0 < source.share < 0.01 else min(99, round(100 * source.share))
    return say("evidence.searched", name=name, percent=percent)


def evidence_blocks(debate: Debate, say: Wording) -> list[Block]:
    """Each query with its result. The passages, and the look-ups that failed, are folded."""
    result: list[Block] = []
    passages, failures = [], []
    for each in (each for each in debate.evidence if each.kind != "web"):
        by = say.speaker(debate.plan, each.inquiry.agent)
        source = say("evidence.from", by=by, place=each.place) if each.place else by
        line: Inlines = [Span(each.id, "strong"), " ", say.pair(source, ""), Span(one_line(each.request), "code")]
        if each.failed:
            failures.append(ListItem(line, [[truncate(each.text, _PASSAGE_CHARACTERS)]]))
        elif each.kind == "query":
            result += [Paragraph(line), *_result_blocks(each.text)]
        else:
            passages.append(ListItem(line, [[say.quote(truncate(each.text, _PASSAGE_CHARACTERS))]]))
    for key, items in (("passages", passages), ("failures", failures)):
        result += [Fold(say(f"evidence.{key}", count=len(items)), [ListBlock(items)])] if items else []
    return [*result, Paragraph([say("evidence.method")], "note")] if result else []


def web_text(debate: Debate, say: Wording) -> str:
    """How many pages were found, and how many searches gave none. Empty if the web was not searched."""
    failed = sum(each.kind == "web" and each.failed for each in debate.evidence)
    pages = say("web.pages", count=len({page.place for page in debate.pages}))
    return say.series([pages, say("web.failures", count=failed)]) if failed else pages if debate.pages else ""


def web_blocks(debate: Debate, say: Wording) -> list[Block]:
    """Each search, and under it each page as a link, with all that the models saw of it."""
    result: list[Block] = []
    for step in (step for inquiry, steps in debate.research.items() if inquiry.web for step in steps):
        for lookup in step.asked.lookups if step.found is not None else ():
            own = (
                each for each in debate.evidence if (each.inquiry, each.request) == (step.asked.inquiry, lookup.text)
            )
            items = [_page_item(each, say) for each in own] or [ListItem([say("web.known")])]
            label = say("web.searched", by=say.speaker(debate.plan, step.asked.inquiry.agent), query=lookup.text)
            result += [Paragraph([label], "label"), ListBlock(items)]
    return [*result, Paragraph([say("web.method")], "note")] if result else []


def link_of(page: Evidence) -> str:
    return quote(page.place, safe="%/:?=&@+,;~#")


def _page_item(page: Evidence, say: Wording) -> ListItem:
    """A title is the page's own, and could pose as another site's. So the host follows it."""
    if page.failed:
        return ListItem([Span(say("web.none"), "warning"), " ", page.text])
    link = Span(page.title or page.site, url=link_of(page))
    line: Inlines = [Span(page.id, "strong"), " ", link, " ", say("web.accessed", site=page.site, date=page.accessed)]
    return ListItem(line, [[say.quote(one_line(page.text))]])


def _result_blocks(text: str) -> list[Block]:
    """`text` is a Markdown table that code wrote, and may be followed by a remark."""
    lines = text.splitlines()
    rows = [
        [cell.replace("\\|", "|") for cell in _CELL_BORDER.split(line)[1:-1]] for line in lines if line.startswith("|")
    ]
    table: list[Block] = [Table(rows[0], [[[cell] for cell in row] for row in rows[2:]])] if rows else []
    return [*table, *(Paragraph([line], "note") for line in lines if line and not line.startswith("|"))]
