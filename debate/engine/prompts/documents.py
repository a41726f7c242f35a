"""Documents and evidence as prompts show them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from debate.core.config.catalog import Phrases
from debate.core.evidence import Evidence, Extent
from debate.documents.passages import Excerpt
from debate.documents.tables import as_markdown
from debate.engine.prompts.blocks import join_lines, quoted
from debate.text.sentences import estimate_tokens

_BLOCK_TOKENS = 100  # a place is marked about this often
_NUMBERED_PLACE = re.compile(r"(?P<unit>.*?)(?P<first>\d+)(?:-(?P<last>\d+))?(?P<rest>\D*)")
_EVIDENCE_TAG_TOKENS = 25


@dataclass(frozen=True)
class DocumentView:
    """The documents as one model gets them. Each of its prompts opens with `text`, so it is paid for in full once."""

    text: str = ""
    extents: tuple[Extent, ...] = ()
    positions: frozenset[int] = frozenset()
    """Those of the excerpts in `text`."""
    is_whole: bool = True


def run_text(run: Sequence[Excerpt]) -> str:
    """Neighbouring excerpts as the document has them, with their places in brackets and a table as a table."""
    parts = []
    for block in _blocks(run):
        table = block[0].table
        if table is None:
            text = block[0].text + "".join(excerpt.gap + excerpt.text for excerpt in block[1:])
        else:
            text = join_lines(table.title, as_markdown(table, dict.fromkeys(excerpt.row for excerpt in block)))
        place = place_of(block)
        parts.append(f"[{place}]\n{text}" if place else text)
    return "\n\n".join(parts)


def place_of(run: Sequence[Excerpt]) -> str:
    """`p. 3-5` for a run from `p. 3` to `p. 4-5`."""
    start, end = run[0].place, run[-1].place
    first, last = _NUMBERED_PLACE.fullmatch(start), _NUMBERED_PLACE.fullmatch(end)
    if start == end or not (first and last):
        return start
    if (first["unit"], first["rest"]) != (last["unit"], last["rest"]):
        return f"{start} - {end}"
    numbers = dict.fromkeys((first["first"], last["last"] or last["first"]))
    return f"{first['unit']}{'-'.join(numbers)}{first['rest']}"


def _blocks(run: Sequence[Excerpt]) -> Iterator[list[Excerpt]]:
    """The parts of `run` that each get one place. No place is put inside a sentence, or inside indented code."""
    for _, group in groupby(run, key=lambda excerpt: id(excerpt.table)):
        first, *rest = group
        block, tokens = [first], estimate_tokens(first.text)
        for excerpt in rest:
            can_start = excerpt.table is None and "\n" in excerpt.gap and not excerpt.text[:1].isspace()
            is_due = tokens >= _BLOCK_TOKENS or excerpt.place.startswith("p.")
            if can_start and is_due and excerpt.place != block[-1].place:
                yield block
                block, tokens = [], 0
            block.append(excerpt)
            tokens += estimate_tokens(excerpt.text)
        yield block


def latest_evidence(evidence: Sequence[Evidence], budget_tokens: int) -> list[Evidence]:
    """What fits, oldest first, without repeats. The results of queries get the room before passages do."""
    firsts = {(each.request, each.text): each.id for each in reversed(evidence)}
    kept, newest_first = set(), [each for each in reversed(evidence) if firsts[each.request, each.text] == each.id]
    for each in sorted(newest_first, key=lambda each: each.kind != "query"):
        tokens = estimate_tokens(each.text if each.extent else each.request + each.text) + _EVIDENCE_TAG_TOKENS
        if tokens <= budget_tokens:
            kept.add(each.id)
            budget_tokens -= tokens
    return [each for each in evidence if each.id in kept]


def evidence_text(evidence: Evidence) -> str:
    is_found_text = evidence.kind != "query" and not evidence.failed
    text = evidence.text if is_found_text else evidence.equation or f"{evidence.request}\n{evidence.text}"
    place = {"site": evidence.site} if evidence.is_page else {"place": evidence.place} if evidence.place else {}
    return quoted("source", text, id=evidence.id, **place)


def evidence_block(evidence: Sequence[Evidence], budget_tokens: int, phrases: Phrases) -> str:
    shown = latest_evidence([each for each in evidence if each.kind != "web" or each.is_page], budget_tokens)
    warning = phrases("evidence-web") if any(each.is_page for each in shown) else ""
    return join_lines(warning, phrases("evidence"), *map(evidence_text, shown)) if shown else ""
