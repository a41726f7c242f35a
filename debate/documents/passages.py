"""Split documents into passages, and search them."""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate, islice

from debate.documents.places import find_place
from debate.documents.tables import cell_lines, labelled_rows, with_cell_lines
from debate.records import Passage, Source, Table
from debate.text import sentences
from debate.text.redaction import without_secrets
from debate.text.sentences import estimate_tokens
from debate.text.terms import alphanumerics, find_quote, terms

# In tokens: long enough to understand, and short enough to cite.
MIN_PASSAGE_TOKENS = 40
MAX_PASSAGE_TOKENS = 120
TAG_TOKENS = 20  # for the tag around each run of neighbouring excerpts in a prompt

# The usual BM25 parameters, k1 and b.
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75

_SENTENCE_END = re.compile(r"[.!?:。！？：][\"'”’」)）]*\Z")
_CLAUSE_START = re.compile(r"(?:[A-Z]|\d+)\.[\d. ]|[(（]\w{1,3}[)）]|[-*•・]|第\w{1,5}条")
_SHORT_LINE_TOKENS = 15  # a heading or a label, which has no full stop though it is complete


@dataclass(frozen=True)
class SourceParagraph:
    text: str
    unit: str
    """What `number` counts, such as `line`, `row`, `p.` or `¶`."""
    number: int
    heading: bool = False
    table: Table | None = None
    """In place of `text`."""
    page_breaks: tuple[int, ...] = ()
    """The offsets in `text` at which a new page begins."""


@dataclass(frozen=True)
class Excerpt:
    source: str
    place: str
    text: str
    """A row of a table has its headings here: `Item: Rent | Cost: 900`."""
    gap: str = "\n\n"
    table: Table | None = field(default=None, compare=False)
    row: int = 0
    query: str = ""
    """The SQL or the calculation of which `text` is the result."""

    @property
    def citation(self) -> str:
        return ", ".join(filter(None, (self.source, self.place)))


def screened(source: Source) -> Source:
    """`source` without secrets. A key may run over several passages, so they are searched as one text."""
    if source.screened:
        return source
    texts = [cell_lines(passage.table) if passage.table else passage.text for passage in source.passages]
    lines = iter(without_secrets("\n".join(texts)).split("\n"))
    cleaned = ("\n".join(islice(lines, text.count("\n") + 1)) for text in texts)
    passages = tuple(
        passage.model_copy(update={"table": with_cell_lines(passage.table, text)} if passage.table else {"text": text})
        for passage, text in zip(source.passages, cleaned, strict=True)
    )
    return source.model_copy(update={"passages": passages, "screened": True})


def excerpts_of(source: Source) -> Iterator[Excerpt]:
    """Its passages, with a table as labelled rows."""
    for passage in source.passages:
        if not (table := passage.table):
            yield Excerpt(source.name, passage.place, passage.text, passage.gap)
            continue
        for row, text in labelled_rows(table, MAX_PASSAGE_TOKENS):
            for piece in chunks(text, MAX_PASSAGE_TOKENS):
                yield Excerpt(source.name, table.places[row], piece, table=table, row=row)


class SourceIndex:
    """Search over the passages of documents."""

    def __init__(self, sources: Sequence[Source], language: str) -> None:
        self.language = language
        self.names = tuple(source.name for source in sources)
        self.excerpts = tuple(excerpt for source in sources for excerpt in excerpts_of(source))
        self.sizes = [0 if self.repeats_row(at) else _size(excerpt) for at, excerpt in enumerate(self.excerpts)]
        """The tokens that each excerpt takes in a prompt. A row of several excerpts is counted at its first."""

    def prepare(self) -> None:
        """Build the indexes now, not on first use. This takes seconds for long documents, so call it in a thread."""
        _ = self._postings, self._letters

    def fits(self, budget_tokens: int) -> bool:
        """Whether all documents fit whole."""
        return self.tokens <= budget_tokens

    @cached_property
    def tokens(self) -> int:
        return self.cost(range(len(self.excerpts)))

    def cost(self, positions: Iterable[int]) -> int:
        """The tokens that these excerpts take in a prompt, with a tag for each run."""
        return sum(TAG_TOKENS + sum(self.sizes[at] for at in run) for run in self.runs(sorted(positions)))

    def runs(self, positions: Iterable[int]) -> list[list[int]]:
        """`positions` in the given order, divided wherever one does not adjoin the one before it."""
        runs: list[list[int]] = []
        for position in positions:
            if runs and runs[-1][-1] == position - 1 and self.adjoins(position):
                runs[-1].append(position)
            else:
                runs.append([position])
        return runs

    def adjoins(self, position: int) -> bool:
        """Whether an excerpt is in the same text or table as the one before it."""
        before, excerpt = self.excerpts[position - 1], self.excerpts[position]
        return before.source == excerpt.source and before.table is excerpt.table

    def repeats_row(self, position: int) -> bool:
        """Whether an excerpt is a further part of a long row."""
        if not 0 < position < len(self.excerpts) or not self.excerpts[position].table:
            return False
        return self.adjoins(position) and self.excerpts[position - 1].row == self.excerpts[position].row

    def at(self, place: str) -> list[int]:
        """The positions of the excerpts at a document's name, a page, lines, a row, a clause or a heading."""
        return find_place(self.excerpts, place)

    def rank(self, query: str) -> list[int]:
        """The indexes in `excerpts` of the passages that share a term with `query`, best first."""
        scores = self.scores(query)
        return sorted(scores, key=lambda index: (-scores[index], index))

    def scores(self, query: str) -> dict[int, float]:
        """The BM25 score of each passage that shares a term with `query`."""
        scores: defaultdict[int, float] = defaultdict(float)
        for term in dict.fromkeys(terms(query)):
            postings = self._postings.get(term, [])
            idf = math.log(1 + (len(self.excerpts) - len(postings) + 0.5) / (len(postings) + 0.5))
            for index, weight in postings:
                scores[index] += idf * weight
        return scores

    def locate(self, quote: str) -> Excerpt | None:
        """The passage in which `quote` begins, though it may run on into the next ones."""
        letters, starts = self._letters
        needle = alphanumerics(quote)
        at = letters.find(needle) if needle else -1
        while at >= 0:
            run = self.excerpts[bisect_right(starts, at) - 1 : bisect_right(starts, at + len(needle) - 1)]
            if run[0].source == run[-1].source and find_quote(quote, " ".join(each.text for each in run)):
                return run[0]
            at = letters.find(needle, at + 1)
        return None

    @cached_property
    def _postings(self) -> dict[str, list[tuple[int, float]]]:
        counts = [Counter(terms(excerpt.text)) for excerpt in self.excerpts]
        average = sum(count.total() for count in counts) / max(1, len(counts)) or 1
        postings = defaultdict(list)
        for index, count in enumerate(counts):
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * count.total() / average)
            for term, frequency in count.items():
                postings[term].append((index, frequency * (_SATURATION + 1) / (frequency + damping)))
        return postings

    @cached_property
    def _letters(self) -> tuple[str, list[int]]:
        parts = [alphanumerics(excerpt.text) for excerpt in self.excerpts]
        return "".join(parts), list(accumulate(map(len, parts), initial=0))


@lru_cache(maxsize=2)
def index_of(sources: tuple[Source, ...], language: str) -> SourceIndex:
    """Shared by the estimate, the report and every step of an evaluation, since a large sheet takes seconds."""
    return SourceIndex(tuple(map(screened, sources)), language)


def _size(excerpt: Excerpt) -> int:
    """A table's row is shown as a Markdown row, without its headings."""
    if excerpt.table:
        return estimate_tokens(f"| {' | '.join(excerpt.table.rows[excerpt.row])} |\n")
    return estimate_tokens(excerpt.text) + len(excerpt.gap) // 4


def split_passages(paragraphs: Iterable[SourceParagraph], language: str) -> tuple[Passage, ...]:
    """Passages of at most `MAX_PASSAGE_TOKENS` tokens, each labelled with its location.

    Joined by their gaps, they give the text as written.
    """
    passages: list[Passage] = []
    text = place = ""
    gap = space = "\n\n"
    first = last = 0
    previous: SourceParagraph | None = None
    for paragraph in _joined_over_pages(paragraphs):
        if paragraph.table:
            passages += [Passage(place=place, text=text, gap=gap)] if text else []
            passages.append(_table_passage(paragraph, paragraph.table))
            text, previous = "", None
            continue
        ends = previous is not None and _ends_passage(text, previous, paragraph)
        has_lines = paragraph.unit == "line"
        space = "\n" * (paragraph.number - last) if has_lines and text and paragraph.number > last else "\n\n"
        breaks = [match.end() for match in re.finditer("\n", paragraph.text)] if has_lines else paragraph.page_breaks
        offset = 0
        for piece in _pieces(paragraph.text, language):
            if words := piece.rstrip():
                if text and (ends or estimate_tokens(text + space + words) > MAX_PASSAGE_TOKENS):
                    passages.append(Passage(place=place, text=text, gap=gap))
                    text = ""
                if not text:
                    gap, space, first = space, "", paragraph.number + bisect_right(breaks, offset)
                text, space, ends = text + space + words, "", False
                last = paragraph.number + bisect_right(breaks, offset + len(words) - 1)
                place = f"{paragraph.unit} {first}" + (f"-{last}" if last > first else "")
            space += piece[len(words) :]
            offset += len(piece)
        previous = paragraph
    if text:
        passages.append(Passage(place=place, text=text, gap=gap))
    return tuple(passages)


def _joined_over_pages(paragraphs: Iterable[SourceParagraph]) -> list[SourceParagraph]:
    joined: list[SourceParagraph] = []
    for paragraph in paragraphs:
        if joined and _runs_over(before := joined[-1], paragraph):
            is_unspaced = before.text.endswith("-") or (before.text[-1] > "\u2e7f" and paragraph.text[0] > "\u2e7f")
            start = before.text if is_unspaced else f"{before.text} "
            joined[-1] = replace(before, text=start + paragraph.text, page_breaks=(*before.page_breaks, len(start)))
        else:
            joined.append(paragraph)
    return joined


def _runs_over(before: SourceParagraph, after: SourceParagraph) -> bool:
    """Whether a sentence goes on at the top of the next page."""
    is_next_page = before.unit == after.unit == "p." and after.number == before.number + len(before.page_breaks) + 1
    if not (is_next_page and before.text and after.text) or before.heading or after.heading:
        return False
    if _SENTENCE_END.search(before.text[-10:]) or _CLAUSE_START.match(after.text):
        return False
    return after.text[0].islower() or estimate_tokens(before.text) > _SHORT_LINE_TOKENS


def _table_passage(paragraph: SourceParagraph, table: Table) -> Passage:
    first, last = f"{paragraph.unit} {paragraph.number}", table.places[-1]
    return Passage(place=first if first == last else f"{first}-{last.rpartition(' ')[2]}", text="", table=table)


def clip(text: str, budget: int) -> str:
    """The start of `text` within `budget` tokens, cut at a space or comma if possible. Ignores sentence ends."""
    start = text[: max(0, budget) * 4]
    while start and (excess := estimate_tokens(start) - budget) > 0:
        start = start[:-excess]
    if start == text:
        return text
    pause = max(start.rfind(mark) for mark in " \n\t、") + 1
    return start[:pause] if pause > len(start) // 2 else start


def chunks(text: str, budget: int) -> Iterator[str]:
    """Split `text` into consecutive pieces of at most `budget` tokens."""
    at = 0
    while at < len(text):
        piece = clip(text[at : at + budget * 4 + 1], budget)
        yield piece
        at += len(piece)


def _ends_passage(text: str, previous: SourceParagraph, following: SourceParagraph) -> bool:
    if following.unit != previous.unit or (following.unit in ("p.", "slide") and following.number != previous.number):
        return True  # otherwise a citation would name the wrong page
    if previous.heading:
        return False
    return bool(following.heading or following.page_breaks) or estimate_tokens(text) >= MIN_PASSAGE_TOKENS


def _pieces(text: str, language: str) -> Iterator[str]:
    """Sentences, or the lines of a long one. A line's indentation is at the start of its piece."""
    indent = ""
    for sentence in [text] if estimate_tokens(text) <= MIN_PASSAGE_TOKENS else sentences.split(text, language):
        body, newline, indent = (indent + sentence).rpartition("\n")
        body, indent = (body + newline, indent) if indent.isspace() else (body + newline + indent, "")
        for part in [body] if estimate_tokens(body) <= MAX_PASSAGE_TOKENS else body.splitlines(keepends=True):
            yield from chunks(part, MAX_PASSAGE_TOKENS)
