"""Find the commitments and the earlier passages that bear on the latest turns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice, zip_longest
from typing import Literal

import regex

from debate.core.catalog import Phrases
from debate.engine.prompts import quoted
from debate.errors import InputError
from debate.inputs.passages import SourceIndex, clip
from debate.models.embeddings import Vectors
from debate.records import Passage, Source
from debate.text import sentences
from debate.text.sentences import estimate_tokens, truncate_tokens

# What the memory takes in and gives back.

_SHORTEST = 12  # tokens; a shorter sentence seldom means anything without the one before it
_LONGEST = 70


@dataclass(frozen=True)
class Line:
    """Something said, or a part of it. Several lines may share a number, as the turns of one round do."""

    number: int
    speaker: str
    text: str


@dataclass(frozen=True)
class Recalled:
    """What a prompt is told of the lines that it no longer shows."""

    summary: str = ""
    commitments: tuple[Line, ...] = ()
    passages: tuple[Line, ...] = ()


@lru_cache(maxsize=8192)
def sentences_of(text: str, language: str) -> tuple[str, ...]:
    """Each on one line, and cut up if it is too long for a small budget. Cached, as every turn reads the past again."""
    found = []
    for sentence in sentences.split(text, language):
        rest, at = " ".join(sentence.split()), 0
        while at < len(rest):
            piece = clip(rest[at : at + _LONGEST * 4 + 1], _LONGEST)
            found.append(piece.strip())
            at += len(piece)
    return tuple(sentence for sentence in found if sentence)


@lru_cache(maxsize=8192)
def passages_of(line: Line, language: str) -> tuple[Line, ...]:
    """The units of recall: sentences, with short ones joined to the one before."""
    texts: list[str] = []
    for sentence in sentences_of(line.text, language):
        sizes = (estimate_tokens(texts[-1]), estimate_tokens(sentence)) if texts else None
        if sizes and min(sizes) < _SHORTEST and sum(sizes) <= _LONGEST:
            texts[-1] = joined(texts[-1], sentence)
        else:
            texts.append(sentence)
    return tuple(Line(line.number, line.speaker, text) for text in texts)


def joined(first: str, second: str) -> str:
    return first + second if not first or first.endswith(("。", "！", "？", "、")) else f"{first} {second}"


# Match the patterns of the phrase files against a speaker's own words.


@lru_cache(maxsize=65_536)
def shows(sentence: str, patterns: tuple[str, ...], language: str) -> bool:
    """Whether any pattern is found in `sentence`, outside its quotations."""
    for start, end in reversed(sentences.quotations(sentence)):
        sentence = f"{sentence[:start]}…{sentence[end:]}"
    sentence = sentence.replace("’", "'").replace("*", "")
    for pattern in patterns:
        try:
            if regex.search(pattern, sentence, regex.IGNORECASE, timeout=2):
                return True
        except (regex.error, TimeoutError) as error:
            raise InputError(
                f"phrases/{language}.yaml: the pattern `{pattern}` is broken or too slow ({error}). Correct it."
            ) from None
    return False


# Find what speakers bound themselves to. Summaries lose promises, so these are kept apart, word for word.


def commitments(lines: Iterable[Line], phrases: Phrases) -> list[Line]:
    """Every sentence that promises, offers, refuses or agrees, oldest first. A repeated one counts where last said."""
    cues, language = phrases.memory, phrases.language
    found: dict[tuple[str, str], Line] = {}
    for line in lines:
        for sentence in sentences_of(line.text, language):
            if shows(sentence, cues.commitment, language) and not shows(sentence, cues.no_commitment, language):
                found.pop((line.speaker, sentence), None)
                found[line.speaker, sentence] = Line(line.number, line.speaker, sentence)
    return list(found.values())


# Rank old passages by how well they answer what is being said now.

_MOST_PROBES = 24
_DEPTH = 40
_DAMPING = 2  # far below the customary 60, since only the first few passages fit a prompt
_PLAIN = 0.2  # the weight of a sentence that neither asks nor looks back
_TEXT_WEIGHT = 0.5  # beside vectors; a paraphrase shares only chance words, which must not crowd out its meaning


@dataclass(frozen=True)
class Query:
    """One sentence to search with. A whole speech would drown its one question in its other words."""

    text: str
    weight: float


def queries_of(query: Sequence[str], phrases: Phrases) -> list[Query]:
    """Sentences that ask or refer to the past count most; of too many, the last are kept."""
    language = phrases.language
    said = dict.fromkeys(sentence for text in reversed(query) for sentence in reversed(sentences_of(text, language)))
    probes = [
        Query(text, sum(shows(text, (cue,), language) for cue in phrases.memory.looks_back) or _PLAIN) for text in said
    ]
    return sorted(probes, key=lambda probe: -probe.weight)[:_MOST_PROBES]


class PassageIndex:
    def __init__(self, lines: Sequence[Line], language: str) -> None:
        self.lines = tuple(lines)
        # Words said over and over would fill the budget with copies.
        latest = {(part.speaker, part.text): part for line in lines for part in passages_of(line, language)}
        self.passages = list(latest.values())
        parts = tuple(Passage(place="", text=passage.text) for passage in self.passages)
        self._shelf = SourceIndex([Source(name="", passages=parts)], language)

    def rank(self, probes: Sequence[Query], vectors: "Vectors | None") -> list[Line]:
        """Best first, by reciprocal rank fusion. `vectors` are those of the passages, then those of the probes."""
        scores: defaultdict[int, float] = defaultdict(float)
        count = len(self.passages)
        for at, probe in enumerate(probes):
            rankings = [(_TEXT_WEIGHT, self._shelf.rank(probe.text))]
            if vectors is not None:
                rankings.append((1.0, (-(vectors[:count] @ vectors[count + at])).argsort(kind="stable").tolist()))
            fused: defaultdict[int, float] = defaultdict(float)
            for weight, ranking in rankings:
                for place, index in enumerate(ranking[:_DEPTH]):
                    fused[index] += probe.weight * weight / (_DAMPING + place)
            for index, score in fused.items():  # the best match, as a sum would favour what is merely on the subject
                scores[index] = max(scores[index], score)
        return [self.passages[index] for index in sorted(scores, key=lambda index: (-scores[index], index))]


# Write a recollection as one block of quoted data.


def render_memory(found: Recalled, phrases: Phrases) -> str:
    """Empty if there is nothing to tell."""
    parts = [phrases("memory-summary", summary=" ".join(found.summary.split()))] if found.summary else []
    for heading, lines in (("memory-commitments", found.commitments), ("memory-passages", found.passages)):
        if lines:
            parts += [phrases(heading), *map(render_line, lines)]
    return "\n".join((phrases("memory"), quoted("memory", "\n".join(parts)))) if parts else ""


def render_line(line: Line) -> str:
    """On one line, so that no text can pose as another speaker's entry."""
    return " ".join(f"[{line.number}] {line.speaker}: {line.text}".split())


def rendered_tokens(found: Recalled, phrases: Phrases) -> int:
    return estimate_tokens(render_memory(found, phrases))


# Share a budget between the summary, the commitments and the recalled passages.

_CANDIDATES = 40  # further down, a passage would be chosen for being short, not for being relevant
_FEW_WORDS = 30  # tokens


def summary_tokens(budget_tokens: int) -> int:
    """The part of a memory's budget that its summary may take."""
    return budget_tokens * 3 // 10


def choose(summary: str, vows: Sequence[Line], ranked: Sequence[Line], budget: int, phrases: Phrases) -> Recalled:
    """`vows` and `ranked` come best first. What one part leaves, the others may use."""

    def add(found: Recalled, field: Literal["commitments", "passages"], lines: Iterable[Line], limit: int) -> Recalled:
        for line in islice(lines, _CANDIDATES):
            if any(_covers(known, line) for known in (*found.commitments, *found.passages)):
                continue
            # A passage that holds a chosen commitment would say it twice.
            for vow in found.commitments:
                line = replace(line, text=line.text.replace(vow.text, "").strip()) if _covers(line, vow) else line
            if not line.text:
                continue
            if field == "commitments":
                more = replace(found, commitments=(*found.commitments, line))
            else:
                more = replace(found, passages=(*found.passages, line))
            found = more if rendered_tokens(more, phrases) <= min(limit, budget) else found
        return found

    room = budget - rendered_tokens(Recalled("."), phrases)
    found = Recalled(truncate_tokens(summary, min(room, max(budget // 2, _FEW_WORDS)), phrases.language))
    found = add(
        found, "commitments", vows, rendered_tokens(found if found.summary else Recalled("."), phrases) + budget // 4
    )
    found = add(add(found, "passages", ranked, budget), "commitments", vows, budget)
    return Recalled(found.summary, _in_order(found.commitments), _in_order(found.passages))


def by_relevance_and_recency(vows: Sequence[Line], ranked: Sequence[Line], speaker: str | None) -> list[Line]:
    """In turn the one that bears most on the moment and the newest, of which `speaker`'s own come first."""
    relevant = (vow for passage in ranked[:_CANDIDATES] for vow in vows if _covers(passage, vow))
    recent = sorted(vows, key=lambda vow: (vow.speaker != speaker, -vow.number))
    return list(dict.fromkeys(vow for vow in chain.from_iterable(zip_longest(relevant, recent)) if vow))


def _covers(whole: Line, part: Line) -> bool:
    return whole.speaker == part.speaker and part.text in whole.text


def _in_order(lines: Iterable[Line]) -> tuple[Line, ...]:
    return tuple(sorted(lines, key=lambda line: line.number))
