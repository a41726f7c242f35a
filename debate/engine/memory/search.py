"""Choose the parts of the documents that a prompt has room for."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import accumulate, groupby, takewhile
from statistics import median

import anyio
import anyio.to_thread

from debate.documents.passages import MAX_PASSAGE_TOKENS, TAG_TOKENS, SourceIndex, clip
from debate.engine.memory.embeddings import Embeddings
from debate.text import sentences
from debate.text.sentences import estimate_tokens

_GROUP_TOKENS = 300  # the most that one match brings with it
_HEADING_DISTANCE = 6  # in passages; a heading further up says little about a match
_FIRST_ROWS, _MATCHING_ROWS = 3, 20  # of a table that is not shown whole
_EMBEDDED_TOKENS = 100_000  # about a minute of one core
_EMBEDDED_ROWS = 200  # a longer table is for SQL
_RERANKED = 50  # the best matches by words are embedded even beyond those limits
_MEANING_WEIGHT = 2  # the words that a paraphrase shares by chance must not outrank it
_HEADING = re.compile(r"#{1,6} |[^\n]{1,80}(?<![.:;,。：、])\n(?:\n|[=-]{3})")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•] |・|[(（]?(?:\d{1,2}|[a-z]|[ivx]+)[)）]|\d{1,2}\. )")


class Search:
    """Results are positions in `SourceIndex.excerpts`. Budgets count what `SourceIndex.cost` does."""

    def __init__(self, index: SourceIndex, embeddings: Embeddings) -> None:
        self._index = index
        self._embeddings = embeddings
        self._indexing = anyio.Lock()

    async def fill(self, query: str, budget_tokens: int) -> list[int]:
        """What a prompt opens with, in document order: everything if it fits.

        Otherwise half of the room goes to the best matches, and then each document gets a share. The rest goes to
        further matches, and to the text around them.
        """
        index = self._index
        if index.fits(budget_tokens):
            return list(range(len(index.excerpts)))
        ranking = await self._rank(query)
        selection = _Selection(index, budget_tokens)
        selection.add_matches(ranking, until=budget_tokens // 2)
        selection.add_shares(ranking)
        selection.add_matches(ranking, until=budget_tokens)
        selection.add_surroundings()
        return sorted(selection.chosen)

    async def find(self, query: str, budget_tokens: int, *, skip: Collection[int] = ()) -> list[int]:
        """The answer to one search, without `skip`. The best run of neighbours is first, and each is in order."""
        selection = _Selection(self._index, budget_tokens, skip)
        selection.add_matches(await self._rank(query), until=budget_tokens)
        order = {position: at for at, position in enumerate(selection.chosen)}
        runs = sorted(self._index.runs(sorted(order)), key=lambda run: min(map(order.__getitem__, run)))
        return [position for run in runs for position in run]

    async def _rank(self, query: str) -> list[int]:
        """Best first, by words and by meaning. The first sentence also counts alone, as it is usually the question."""
        if not (query := query.strip()) or not self._index.excerpts:
            return []
        weights = {sentences.split(query, self._index.language)[0].strip(): 0.5, query: 1.0}
        total: defaultdict[int, float] = defaultdict(float)
        for text, weight in weights.items():
            async with self._indexing:  # the first search builds the index, which takes seconds for long documents
                by_words = await anyio.to_thread.run_sync(self._index.scores, text)
            by_meaning = await self._similarities(text, nlargest(_RERANKED, by_words, key=by_words.__getitem__))
            for share, scores in ((weight, by_words), (weight * _MEANING_WEIGHT, by_meaning)):
                best = max(scores.values(), default=1)
                for position, score in scores.items():
                    total[position] += share * score / best
        return sorted(total, key=lambda position: (-total[position], position))

    async def _similarities(self, query: str, matches: Sequence[int]) -> dict[int, float]:
        """How much closer to `query` than the median each excerpt is, if at all. `matches` are always compared."""
        positions = list(dict.fromkeys((*self._embedded, *matches))) if self._embeddings.model else []
        texts = [*(self._index.excerpts[at].text for at in positions), clip(query, _GROUP_TOKENS)]
        if not positions or (vectors := await self._embeddings.embed(texts)) is None:
            return {}
        similarities = (vectors[:-1] @ vectors[-1]).tolist()
        usual = median(similarities)
        return {at: value - usual for at, value in zip(positions, similarities, strict=True) if value > usual}

    @cached_property
    def _embedded(self) -> list[int]:
        """The excerpts that are searched by meaning: those of the shortest documents, up to a limit."""
        excerpts = self._index.excerpts
        lengths = Counter(excerpt.source for excerpt in excerpts)
        wanted = (at for at, each in enumerate(excerpts) if not each.table or len(each.table.rows) <= _EMBEDDED_ROWS)
        positions = sorted(wanted, key=lambda at: lengths[excerpts[at].source])
        totals = list(accumulate(estimate_tokens(excerpts[at].text) for at in positions))
        return positions[: bisect_left(totals, _EMBEDDED_TOKENS)]


class _Selection:
    def __init__(self, index: SourceIndex, budget: int, skip: Collection[int] = ()) -> None:
        self.chosen: dict[int, None] = {}
        """In the order of choice."""
        self._index = index
        self._excerpts = index.excerpts
        self._budget = budget
        self._skip = frozenset(skip)
        self._used = 0
        runs = (range(run[0], run[-1] + 1) for run in index.runs(range(len(index.excerpts))))
        self._tables = {at: run for run in runs if index.excerpts[run.start].table for at in run}
        self._matching_rows: Counter[int] = Counter()

    def add_matches(self, ranking: Iterable[int], *, until: int) -> None:
        """Add each match with its neighbours, up to `until` tokens. The best one may take the whole budget."""
        for position in ranking:
            table = self._table(position)
            if position in self.chosen or position in self._skip or self._matching_rows[table.start] >= _MATCHING_ROWS:
                continue
            limit = until if self.chosen else self._budget
            if self._add(self._group(position), limit) or (until == self._budget and self._add([position])):
                self._matching_rows[table.start] += bool(table)
            elif not table or self._index.cost(self._parts(position)) <= _GROUP_TOKENS:
                return  # but not after a long row, which smaller ones may follow

    def add_shares(self, ranking: Sequence[int]) -> None:
        """Add short documents whole, the latest first. Then add the best match, or the start, of each other one."""
        excerpts, sizes = self._excerpts, self._index.sizes
        documents = [list(group) for _, group in groupby(range(len(excerpts)), lambda at: excerpts[at].source)]
        room = max(self._budget * 2 // 5, MAX_PASSAGE_TOKENS + TAG_TOKENS)
        limit = min(self._budget, self._used + room)
        short = max(MAX_PASSAGE_TOKENS, room // max(1, len(documents) - 1))
        for document in reversed(documents):
            if sum(sizes[at] for at in document) <= short:
                self._add(document, limit)
        shown = {excerpts[at].source for at in self.chosen}
        for position in (*ranking, *(document[0] for document in documents)):
            if excerpts[position].source not in shown:
                shown.add(excerpts[position].source)
                self._add([position], limit)
        for table in dict.fromkeys(self._tables.values()):
            if len(table) > _MATCHING_ROWS:
                self._add(self._first_rows(table), limit)

    def add_surroundings(self) -> None:
        """Add what is nearest to the chosen text. A table is added whole, or else its first rows."""
        chosen = sorted(self.chosen) or [0]

        def distance(position: int) -> int:
            at = bisect_left(chosen, position)
            return min(abs(position - other) for other in chosen[max(0, at - 1) : at + 1])

        for position in sorted((at for at in range(len(self._excerpts)) if at == self._table(at).start), key=distance):
            table = self._table(position)
            if not self._add(table or [position]):
                self._add(self._first_rows(table))

    def _add(self, positions: Iterable[int], limit: int | None = None) -> bool:
        """Add all of `positions` if they fit, and otherwise none."""
        new = [
            at
            for at in dict.fromkeys(part for at in positions for part in self._parts(at))
            if at not in self.chosen and at not in self._skip
        ]
        near = {other for at in new for other in (at - 1, at + 1) if other in self.chosen}
        used = self._used + self._index.cost(near.union(new)) - self._index.cost(near)
        if used > (self._budget if limit is None else limit):
            return False
        self._used = used
        self.chosen.update(dict.fromkeys(new))
        return True

    def _table(self, position: int) -> range:
        """The rows of the table that holds `position`; empty for text."""
        return self._tables.get(position, range(position, position))

    def _first_rows(self, table: range) -> Iterable[int]:
        return takewhile(lambda at: self._excerpts[at].row < _FIRST_ROWS, table)

    def _parts(self, position: int) -> range:
        """A long row is several excerpts, which are shown together."""
        start, end = position, position + 1
        while self._index.repeats_row(start):
            start -= 1
        while self._index.repeats_row(end):
            end += 1
        return range(start, end)

    def _group(self, position: int) -> list[int]:
        """A match with the rest of its paragraph or list, and its heading. A row brings a small table."""
        excerpts, sizes = self._excerpts, self._index.sizes
        room = min(_GROUP_TOKENS, self._budget // 2)
        if table := self._table(position):
            is_small = len(table) <= _MATCHING_ROWS and sum(sizes[at] for at in table) <= room
            return list(table) if is_small else [position]
        first = last = position
        room -= sizes[position]
        while True:
            can_rise = self._continues(first) and sizes[first - 1] <= room
            can_fall = self._continues(last + 1) and sizes[last + 1] <= room
            if can_rise and (not can_fall or position - first <= last - position):
                first -= 1
                room -= sizes[first]
            elif can_fall:
                last += 1
                room -= sizes[last]
            else:
                break
        for above in range(first, max(-1, first - _HEADING_DISTANCE), -1):
            if excerpts[above].source == excerpts[position].source and _HEADING.match(excerpts[above].text):
                if above < first and sizes[above] <= room:
                    return [above, *range(first, last + 1)]
                break
        return list(range(first, last + 1))

    def _continues(self, position: int) -> bool:
        """Whether the passage goes on with the paragraph or list of the one before it."""
        if not 0 < position < len(self._excerpts) or not self._index.adjoins(position):
            return False
        before, excerpt = self._excerpts[position - 1 : position + 1]
        return "\n\n" not in excerpt.gap or before.text.endswith((":", "：")) or bool(_LIST_ITEM.match(excerpt.text))
