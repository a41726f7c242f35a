"""Choose what each model is shown of the documents: all of them if they fit, and otherwise extracts."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, groupby

import anyio
import anyio.to_thread

from debate.core.config.catalog import Phrases
from debate.core.config.settings import Profile, Settings
from debate.core.evidence import Extent, covered
from debate.documents.passages import Excerpt, SourceIndex
from debate.documents.query import Database, SqlTable
from debate.documents.tables import markdown_row
from debate.engine.memory.search import Search
from debate.engine.prompts.blocks import join_blocks, join_lines, quoted
from debate.engine.prompts.documents import DocumentView, run_text
from debate.text.sentences import estimate_tokens

_ASSUMED_WINDOW = 128_000
_TASK_AND_REPLY_TOKENS = 700
_MAX_KEPT_SHARE = 0.55  # of the window; a profile may assume a larger one than the service reports
_ESTIMATE_MARGIN = 0.8  # tokens are estimated, and a real count can be higher
MIN_ROOM_TOKENS = 300
FEW_ROWS = 20  # a lean model picks the figures of such a table itself, and writes no SQL for it


def room_for_documents(settings: Settings, profile: Profile, window: int | None) -> int:
    """Tokens: the setting, or what the model's window has beside the transcript, the evidence and the reply."""
    window = window or _ASSUMED_WINDOW
    kept = min(profile.reads_tokens + profile.evidence_tokens, window * _MAX_KEPT_SHARE)
    free = window - kept - _TASK_AND_REPLY_TOKENS
    return min(settings.documents.tokens, max(MIN_ROOM_TOKENS, int(free * _ESTIMATE_MARGIN)))


class Library:
    """The documents of one run. Models with the same room share one view."""

    def __init__(self, index: SourceIndex, database: Database, search: Search, phrases: Phrases) -> None:
        self.index = index
        self.database = database
        self.search = search
        self._phrases = phrases
        self._views: dict[tuple[int, bool], DocumentView] = {}
        self._lock = anyio.Lock()

    @cached_property
    def has_tables(self) -> bool:
        return any(excerpt.table for excerpt in self.index.excerpts)

    async def view(self, room: int, query: str, *, lean: bool = False) -> DocumentView:
        """`query` chooses the extracts, and must be the same in every call. A `lean` view has fewer words of ours."""
        if not self.index.excerpts:
            return DocumentView()
        async with self._lock:
            if (room, lean) not in self._views:
                self._views[room, lean] = await self._make_view(room, query, lean)
            return self._views[room, lean]

    async def totals(self) -> list[Excerpt]:
        """The row count and column totals of each table, as results that a claim can rest on."""
        if not self.has_tables:
            return []
        return await anyio.to_thread.run_sync(
            lambda: [_totals_of(table) for table in self.database.tables if table.totals], abandon_on_cancel=True
        )

    def stretches(self, positions: Iterable[int]) -> list[list[int]]:
        """`positions`, cut at each gap and each new document. `SourceIndex.runs` also cuts around tables."""
        excerpts = self.index.excerpts
        groups = groupby(enumerate(positions), key=lambda pair: (pair[1] - pair[0], excerpts[pair[1]].source))
        return [[position for _, position in group] for _, group in groups]

    def extent(self, run: Sequence[int]) -> Extent:
        name, offsets = self.index.excerpts[run[0]].source, self._offsets
        start, end = (offsets[position] for position in self._bounds[name])
        first, last = ((offsets[position] - start) / (end - start) for position in (run[0], run[-1] + 1))
        return Extent(source=name, start=first, end=last)

    def positions(self, extent: Extent) -> range:
        """The inverse of `extent`."""
        offsets = self._offsets
        start, end = (offsets[position] for position in self._bounds[extent.source])
        return range(*(bisect_left(offsets, round(start + at * (end - start))) for at in (extent.start, extent.end)))

    async def _make_view(self, room: int, query: str, lean: bool) -> DocumentView:
        shapes = await anyio.to_thread.run_sync(self._shapes, room // 4, lean, abandon_on_cancel=True)
        positions: Sequence[int] = range(len(self.index.excerpts))
        if not (is_whole := self.index.fits(room)):
            positions = await self.search.fill(query, room - estimate_tokens(shapes))
        runs: dict[str, list[list[int]]] = {}
        for run in self.stretches(positions):
            runs.setdefault(self.index.excerpts[run[0]].source, []).append(run)
        phrases, unseen = self._phrases, [name for name in self.index.names if name not in runs]
        heading = join_lines(phrases("sources"), phrases("sources-whole" if is_whole else "sources-extracts"))
        text = join_blocks(
            phrases("lean-documents" if is_whole else "lean-extracts") if lean else heading,
            join_lines(*(self._document(name, own) for name, own in runs.items())),
            phrases("sources-unseen", names=", ".join(unseen)) if unseen else "",
            join_lines(phrases("tables"), quoted("source", shapes)) if shapes else "",
        )
        extents = tuple(self.extent(run) for own in runs.values() for run in own)
        return DocumentView(text, extents, frozenset(positions), is_whole)

    def _document(self, name: str, runs: Sequence[Sequence[int]]) -> str:
        share = covered(map(self.extent, runs))
        texts = (run_text([self.index.excerpts[position] for position in run]) for run in runs)
        shown = "whole" if share == 1 else f"extracts, {min(99, max(1, round(100 * share)))}%"
        return quoted("source", "\n[…]\n".join(texts), name=name, shown=shown)

    def _shapes(self, budget_tokens: int, lean: bool) -> str:
        """A line on each table, as far as the budget goes. The longest come first, since they most need a query."""
        lines: dict[str, str] = {}
        for table in sorted(self.database.tables, key=lambda each: -len(each.table.rows)):
            if lean and len(table.table.rows) <= FEW_ROWS:
                line = self._totals(table) and f"{table.source}, {table.place}. {self._totals(table)}"
            else:
                line = self._shape(table)
            if (budget_tokens := budget_tokens - estimate_tokens(line)) < 0 and lines:
                break
            lines[table.name] = line
        return join_lines(*(lines.get(table.name, "") for table in self.database.tables))

    def _shape(self, table: SqlTable) -> str:
        shape = self._phrases(
            "table",
            name=table.name,
            columns=", ".join(column.name for column in table.columns),
            place=f"{table.source}, {table.place}",
            rows=f"{len(table.table.rows) - len(table.left_out):,}",
        )
        notes = (table.note, *(column.note for column in table.columns))
        return " ".join(filter(None, (shape, self._totals(table), *notes)))

    def _totals(self, table: SqlTable) -> str:
        listed = "; ".join(f"{heading} = {total}" for heading, total in table.totals.items())
        return self._phrases("table-totals", totals=listed) if listed else ""

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate((max(1, size) for size in self.index.sizes), initial=0))

    @cached_property
    def _bounds(self) -> dict[str, tuple[int, int]]:
        """The first position of each document, and the one after its last."""
        runs = self.stretches(range(len(self.index.excerpts)))
        return {self.index.excerpts[run[0]].source: (run[0], run[-1] + 1) for run in runs}


def _totals_of(table: SqlTable) -> Excerpt:
    cells = {f"{heading} (total)": total for heading, total in table.totals.items()}
    cells["rows"] = str(len(table.table.rows) - len(table.left_out))
    text = join_lines(*map(markdown_row, (cells, "-" * len(cells), cells.values())))
    return Excerpt("", f"{table.source}, {table.place}", text)
