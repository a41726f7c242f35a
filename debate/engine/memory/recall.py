"""Find the commitments and earlier passages that are relevant to the latest turns, and fit them into a budget."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice, zip_longest
from typing import Literal

from debate.core.config.catalog import Phrases
from debate.documents.passages import SourceIndex, chunks
from debate.engine.prompts.blocks import quoted
from debate.models.embeddings import Vectors
from debate.records import Passage, Source
from debate.text import sentences
from debate.text.patterns import read_pattern
from debate.text.sentences import estimate_tokens, truncate_tokens

_MIN_PASSAGE_TOKENS = 12  # a shorter sentence seldom means anything without the one before it
_MAX_PASSAGE_TOKENS = 70

_MAX_QUERIES = 24
_FUSION_DEPTH = 40
_FUSION_K = 2  # k in reciprocal rank fusion; far below the usual 60, since only the first few passages fit a prompt
_DEFAULT_WEIGHT = 0.2  # the weight of a sentence that is neither a question nor a reference to the past
_TEXT_WEIGHT = 0.5  # relative to embeddings; the words that a paraphrase shares by chance must not outrank them

_MAX_CANDIDATES = 40  # further down, a passage would be chosen for being short, not for being relevant
_MIN_SUMMARY_TOKENS = 30


@dataclass(frozen=True)
class Line:
    """Something said, or a part of it. Several lines may share a number, as the turns of one round do."""

    number: int
    speaker: str
    text: str


@dataclass(frozen=True)
class Recalled:
    """What a prompt includes in place of the lines that no longer fit in it."""

    summary: str = ""
    commitments: tuple[Line, ...] = ()
    passages: tuple[Line, ...] = ()


@dataclass(frozen=True)
class Query:
    """One sentence to search with. In a whole speech, the other words would outweigh a single question."""

    text: str
    weight: float


class PassageIndex:
    def __init__(self, lines: Sequence[Line], language: str) -> None:
        self.lines = tuple(lines)
        # Keep only the last of identical passages, or copies would fill the budget.
        latest = {(part.speaker, part.text): part for line in lines for part in _passages_of(line, language)}
        self.passages = list(latest.values())
        parts = tuple(Passage(place="", text=passage.text) for passage in self.passages)
        self._index = SourceIndex([Source(name="", passages=parts)], language)

    def rank(self, queries: Sequence[Query], vectors: "Vectors | None") -> list[Line]:
        """Best first, by reciprocal rank fusion. `vectors` are those of the passages, then those of the queries."""
        scores: defaultdict[int, float] = defaultdict(float)
        count = len(self.passages)
        for at, query in enumerate(queries):
            rankings = [(_TEXT_WEIGHT, self._index.rank(query.text))]
            if vectors is not None:
                rankings.append((1.0, (-(vectors[:count] @ vectors[count + at])).argsort(kind="stable").tolist()))
            fused: defaultdict[int, float] = defaultdict(float)
            for weight, ranking in rankings:
                for place, index in enumerate(ranking[:_FUSION_DEPTH]):
                    fused[index] += query.weight * weight / (_FUSION_K + place)
            for index, score in fused.items():  # the maximum, as a sum would favour loosely related passages
                scores[index] = max(scores[index], score)
        return [self.passages[index] for index in sorted(scores, key=lambda index: (-scores[index], index))]


@lru_cache(maxsize=32_768)
def sentences_of(text: str, language: str) -> tuple[str, ...]:
    """Sentences on one line each, split further if too long. Cached, because every turn rereads earlier ones."""
    flattened = (" ".join(sentence.split()) for sentence in sentences.split(text, language))
    return tuple(
        piece.strip() for sentence in flattened for piece in chunks(sentence, _MAX_PASSAGE_TOKENS) if piece.strip()
    )


def joined(first: str, second: str) -> str:
    return first + second if not first or first.endswith(("。", "！", "？", "、")) else f"{first} {second}"


def commitments(lines: Iterable[Line], phrases: Phrases) -> list[Line]:
    """Every sentence that promises, offers, refuses or agrees, oldest first. A repeat counts at its last position.

    Summaries tend to lose promises, so these are kept separately and verbatim.
    """
    cues, language = phrases.memory, phrases.language
    found: dict[tuple[str, str], Line] = {}
    for line in lines:
        for sentence in sentences_of(line.text, language):
            if _matches(sentence, cues.commitment, language) and not _matches(sentence, cues.no_commitment, language):
                found.pop((line.speaker, sentence), None)
                found[line.speaker, sentence] = Line(line.number, line.speaker, sentence)
    return list(found.values())


def queries_of(texts: Sequence[str], phrases: Phrases) -> list[Query]:
    """Sentences that ask or refer to the past weigh most. If there are too many, the latest are kept."""
    language = phrases.language
    said = dict.fromkeys(sentence for text in reversed(texts) for sentence in reversed(sentences_of(text, language)))
    queries = [
        Query(text, sum(_matches(text, (cue,), language) for cue in phrases.memory.looks_back) or _DEFAULT_WEIGHT)
        for text in said
    ]
    return sorted(queries, key=lambda query: -query.weight)[:_MAX_QUERIES]


def render_memory(found: Recalled, phrases: Phrases) -> str:
    """One block of quoted data, or an empty string if nothing was recalled."""
    parts = [phrases("memory-summary", summary=" ".join(found.summary.split()))] if found.summary else []
    for heading, lines in (("memory-commitments", found.commitments), ("memory-passages", found.passages)):
        if lines:
            parts += [phrases(heading), *map(render_line, lines)]
    return "\n".join((phrases("memory"), quoted("memory", "\n".join(parts)))) if parts else ""


def render_line(line: Line) -> str:
    """On one line, so that no text can pose as another speaker's entry."""
    return " ".join(f"[{line.number}] {line.speaker}: {line.text}".split())


def summary_tokens(budget_tokens: int) -> int:
    """The part of a memory's budget that its summary may take."""
    return budget_tokens * 3 // 10


def choose(summary: str, promises: Sequence[Line], ranked: Sequence[Line], budget: int, phrases: Phrases) -> Recalled:
    """Divide `budget` among summary, commitments and passages, each ordered best first. Unused budget is shared."""

    def add(found: Recalled, field: Literal["commitments", "passages"], lines: Iterable[Line], limit: int) -> Recalled:
        for line in islice(lines, _MAX_CANDIDATES):
            if any(_contains(known, line) for known in (*found.commitments, *found.passages)):
                continue
            # A passage that holds a chosen commitment would say it twice.
            for promise in found.commitments:
                line = (
                    replace(line, text=line.text.replace(promise.text, "").strip())
                    if _contains(line, promise)
                    else line
                )
            if not line.text:
                continue
            if field == "commitments":
                more = replace(found, commitments=(*found.commitments, line))
            else:
                more = replace(found, passages=(*found.passages, line))
            found = more if _rendered_tokens(more, phrases) <= min(limit, budget) else found
        return found

    room = budget - _rendered_tokens(Recalled("."), phrases)
    found = Recalled(truncate_tokens(summary, min(room, max(budget // 2, _MIN_SUMMARY_TOKENS)), phrases.language))
    used = _rendered_tokens(found if found.summary else Recalled("."), phrases)
    found = add(found, "commitments", promises, used + budget // 4)
    found = add(add(found, "passages", ranked, budget), "commitments", promises, budget)
    return Recalled(found.summary, _in_order(found.commitments), _in_order(found.passages))


def by_relevance_and_recency(promises: Sequence[Line], ranked: Sequence[Line], speaker: str | None) -> list[Line]:
    """Alternate between the most relevant and the most recent commitments. Of the recent, `speaker`'s come first."""
    relevant = (promise for passage in ranked[:_MAX_CANDIDATES] for promise in promises if _contains(passage, promise))
    recent = sorted(promises, key=lambda promise: (promise.speaker != speaker, -promise.number))
    return list(dict.fromkeys(promise for promise in chain.from_iterable(zip_longest(relevant, recent)) if promise))


@lru_cache(maxsize=8192)
def _passages_of(line: Line, language: str) -> tuple[Line, ...]:
    """The units of recall: sentences, with short ones joined to the one before."""
    texts: list[str] = []
    for sentence in sentences_of(line.text, language):
        sizes = (estimate_tokens(texts[-1]), estimate_tokens(sentence)) if texts else None
        if sizes and min(sizes) < _MIN_PASSAGE_TOKENS and sum(sizes) <= _MAX_PASSAGE_TOKENS:
            texts[-1] = joined(texts[-1], sentence)
        else:
            texts.append(sentence)
    return tuple(Line(line.number, line.speaker, text) for text in texts)


@lru_cache(maxsize=65_536)
def _matches(sentence: str, patterns: tuple[str, ...], language: str) -> bool:
    """Whether any pattern is found in `sentence`, outside its quotations."""
    sentence = sentences.without_quotations(sentence).replace("’", "'").replace("*", "")
    return any(read_pattern(pattern, f"phrases/{language}.yaml").search(sentence) for pattern in patterns)


def _rendered_tokens(found: Recalled, phrases: Phrases) -> int:
    return estimate_tokens(render_memory(found, phrases))


def _contains(whole: Line, part: Line) -> bool:
    return whole.speaker == part.speaker and part.text in whole.text


def _in_order(lines: Iterable[Line]) -> tuple[Line, ...]:
    return tuple(sorted(lines, key=lambda line: line.number))
