"""Run what a model asked to look up. A look-up that fails is a result too, so that the model can correct it."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import accumulate

import anyio.to_thread

from debate.core.config.catalog import Phrases
from debate.core.evidence import Evidence, Inquiry, Lookup
from debate.documents.query import QueryError
from debate.engine.evidence.library import Library
from debate.engine.prompts.documents import place_of, run_text
from debate.text.sentences import estimate_tokens


async def look_up(
    lookup: Lookup, inquiry: Inquiry, library: Library, phrases: Phrases, *, budget_tokens: int, seen: Collection[int]
) -> list[Evidence]:
    """The results, without their ids. A search passes over the excerpts in `seen`."""
    result = partial(Evidence, id="", inquiry=inquiry, request=lookup.text)
    if lookup.action == "query":
        try:
            answer = await anyio.to_thread.run_sync(library.database.run, lookup.text, abandon_on_cancel=True)
        except QueryError as error:
            return [result(kind="query", text=phrases("query-failed", error=error), failed=True)]
        if estimate_tokens(answer.text) > budget_tokens:
            return [result(kind="query", text=phrases("query-too-long"), failed=True)]
        return [result(kind="query", text=answer.text, place="; ".join(answer.places))]

    index = library.index
    if lookup.action == "search":
        positions = await library.search.find(lookup.text, budget_tokens, skip=seen)
    else:
        named = index.at(lookup.text)
        unread = [position for position in named if position not in seen]
        positions = _start_of(unread or named, index.sizes, 2 * budget_tokens)
    found = []
    for run in library.stretches(positions):
        excerpts = [index.excerpts[position] for position in run]
        place = place_of(excerpts)
        text = run_text(excerpts).removeprefix(f"[{place}]\n")
        citation = ", ".join(filter(None, (excerpts[0].source, place)))
        found.append(result(kind="passage", text=text, place=citation, extent=library.extent(run)))
    return found or [result(kind="passage", text=phrases(f"{lookup.action}-failed"), failed=True)]


def _start_of(positions: Sequence[int], sizes: Sequence[int], budget_tokens: int) -> list[int]:
    totals = accumulate(sizes[position] for position in positions)
    return [position for position, total in zip(positions, totals, strict=True) if total <= budget_tokens]
