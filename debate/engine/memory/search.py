"""Choose the parts of the documents that a prompt has room for."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from debate.documents.passages import MAX_PASSAGE_TOKENS, TAG_TOKENS, SourceIndex

_GROUP_TOKENS = 300  # the most that one match brings with it
_HEADING_DISTANCE = 6  # in passages; a heading further up says little about a match
_FIRST_ROWS, _MATCHING_ROWS = 3, 20  # of a table that is not shown whole
_HEADING = re.compile(r"#{1,6} |[^\n]{1,80}(?<![.:;,。：、])\n(?:\n|[=-]{3})")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•] |・|[(（]?(?:\d{1,2}|[a-z]|[ivx]+)[)）]|\d{1,2}\. )")


class Search:
    """Results are positions in `SourceIndex.excerpts`. Budgets count what `SourceIndex.cost` does."""

    def __init__(self, index: SourceIndex) -> None:
        self._index = index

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
        return self._index.rank(query)


class _Selection:
    def __init__(self, index: SourceIndex, budget: int, skip: Collection[int] = ()) -> None:
        self.chosen: dict[int, None] = {}
        """In the order of choice."""
        self._index = index
        self._excerpts = index.excerpts
        self._budget = budget
        self._skip = frozenset(skip)
        self._used = 0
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
            elif self._index.sizes[position] <= _GROUP_TOKENS:  # a very wide row does not mean that the room is used
                return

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
        for position, excerpt in enumerate(excerpts):
            if excerpt.table and excerpt.row == 0 and len(self._table(position)) > _MATCHING_ROWS:
                self._add(range(position, position + _FIRST_ROWS), limit)

    def add_surroundings(self) -> None:
        """Add what is nearest to the chosen text. A table is added whole, or else its first rows."""
        chosen = sorted(self.chosen) or [0]

        def distance(position: int) -> int:
            at = bisect_left(chosen, position)
            return min(abs(position - other) for other in chosen[max(0, at - 1) : at + 1])

        for position in sorted((at for at, each in enumerate(self._excerpts) if each.row == 0), key=distance):
            table = self._table(position)
            if not self._add(table or [position]):
                self._add(table[:_FIRST_ROWS])

    def _add(self, positions: Iterable[int], limit: int | None = None) -> bool:
        """Add all of `positions` if they fit, and otherwise none."""
        new = [at for at in positions if at not in self.chosen and at not in self._skip]
        near = {other for at in new for other in (at - 1, at + 1) if other in self.chosen}
        used = self._used + self._index.cost(near.union(new)) - self._index.cost(near)
        if used > (self._budget if limit is None else limit):
            return False
        self._used = used
        self.chosen.update(dict.fromkeys(new))
        return True

    def _table(self, position: int) -> range:
        """The rows of the table that holds `position`; empty for text."""
        excerpt = self._excerpts[position]
        start = position - excerpt.row
        return range(start, start + (len(excerpt.table.rows) if excerpt.table else 0))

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
