"""Split text into sentences, estimate its size in tokens, and truncate it at a sentence end."""

import math
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import regex
import sentencex

# Remember what was worked out for recent speeches, which cleaner, prompts and report each ask about in turn.

T = TypeVar("T")

_TEXTS = 512
_LONGEST = 4000  # characters; a document would only fill the memory


def recent(work: Callable[[str, str], T]) -> Callable[[str, str], T]:
    """For a pure function of a text and its language, whose result nobody changes."""
    remembered = lru_cache(maxsize=_TEXTS)(work)
    return lambda text, language: (remembered if len(text) <= _LONGEST else work)(text, language)


# Split text into sentences without losing a character, in linear time.

# Bounded, and never past a blank line: a stray mark must not swallow the rest of a speech.
_QUOTATION = regex.compile(
    r"""
      「(?:[^「」\n]|\n(?!\s*\n)|「[^「」\n]{0,200}+」){1,1000}+」
    | 『[^『』\n]{1,1000}+』
    | “(?:[^“”\n]|\n(?!\s*\n)){1,1000}+”
    | «[^«»\n]{1,1000}+»
    | (?<![A-Za-z0-9])"(?=\S)[^"\n]{1,1000}+(?<=\S)"
    | (?<![\w'’.,!?)\]*])['‘](?=\p{L})(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,300}+(?<=\S)['’](?!\w)
    """,
    regex.VERBOSE,
)
# A line break ends a heading or a list item, unless a wrapped sentence goes on after it.
_LINE = regex.compile(r"(?:[^\n]++|(?<=[\w,])\n(?=\p{Ll})|(?<=、)\n(?=\w))++")
_OPENING_MARK = re.compile("[「『“«\"'‘]")
_UNSPLITTABLE = re.compile("['’\"\\ud800-\\udfff]")
_WINDOW = 2000  # characters that the splitter reads at a time
_TRAILER = regex.compile(r"(?:[*_)\]）]++(?=\s|\Z)|[。！？）]++)?\s*+")
_NUMBERING = regex.compile(r"[\s#*>-]*+(?:\d{1,3}|[A-Za-z]\d{0,2})[.．][*\s]*+")
_SURE_END = regex.compile(r"[。！？](?![」』）)])|(?<=\p{L}{2})[.!?]\*{1,3}(?=\s+\p{Lu})")
_QUOTED_END = regex.compile(r"""[.!?。！？]['’"”»」』]\Z""")
_NEW_SENTENCE = regex.compile(
    r"\s++[*_\"“]*+\p{Lu}|\s*+(?=[\p{Han}\p{Katakana}「]|しかし|これ|それ|この|その)(?<=[」』]\s*)"
)


def split(text: str, language: str) -> list[str]:
    """The sentences of `text`, each with the white space after it, so that `"".join(result) == text`.

    A heading or list item ends at its line's end. A quotation stays whole, with the sentence that holds it.
    """
    return [text[start:end] for start, end in pairwise(_cuts(text, language))]


@recent
def _cuts(text: str, language: str) -> tuple[int, ...]:
    spans = quotations(text)
    # The splitter sees no quotations, since its own handling of them pairs apostrophes and is not linear.
    masked = _UNSPLITTABLE.sub("x", _blank(text, spans) if spans else text)
    ends = {end for line in _LINE.finditer(masked) for end in _ends(line[0], line.start(), language)}
    ends |= {end for _, end in spans if _QUOTED_END.match(text, end - 2, end) and _NEW_SENTENCE.match(text, end)}
    cuts = [0]
    seen = len(text) - len(text.lstrip())
    for end in sorted(ends):
        if end > seen and (trailer := _TRAILER.match(text, end)):
            seen = trailer.end()
            if "\n" in trailer[0] or not _NUMBERING.fullmatch(text, cuts[-1], seen):
                cuts.append(seen)
    if cuts[-1] < len(text):
        cuts.append(len(text))
    return tuple(cuts)


def quotations(text: str) -> list[tuple[int, int]]:
    """Where the quotations of `text` start and end, marks included."""
    return [match.span() for match in _QUOTATION.finditer(text)] if _OPENING_MARK.search(text) else []


def _blank(text: str, spans: list[tuple[int, int]]) -> str:
    letters = list(text)
    for start, end in spans:
        letters[start:end] = "X" * (end - start)
    return "".join(letters)


def _ends(line: str, offset: int, language: str) -> Iterator[int]:
    yield offset + len(line)
    yield from (offset + match.end() for match in _SURE_END.finditer(line) if not _in_brackets(line, match.end()))
    start = 0
    while start < len(line):
        at, stop = start, start + _WINDOW
        # The last segment ends with the line, or is cut by the window and read again with the next one.
        for segment in [core for part in sentencex.segment(language, line[start:stop]) if (core := part.strip())][:-1]:
            if (found := line.find(segment, at, stop)) >= 0:
                at = found + len(segment)
                yield offset + at
        start = at if stop < len(line) and at > start + _WINDOW // 4 else stop


def _in_brackets(line: str, at: int) -> bool:
    return regex.match(r"[^（(]*?[）)]", line[at : at + 100]) is not None


# Estimate the size of text in tokens, and cut it to a budget at a sentence end.


def estimate_tokens(text: str) -> int:
    """About how many tokens `text` takes: four ASCII characters to a token, one for every other character."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / 4) + len(text) - plain


def truncate_tokens(text: str, budget: int, language: str) -> str:
    """The leading whole sentences that fit `budget` tokens; empty if not even the first does."""
    if estimate_tokens(text) <= budget:
        return text
    kept: list[str] = []
    for sentence in split(text, language):
        budget -= estimate_tokens(sentence)
        if budget < 0:
            break
        kept.append(sentence)
    return "".join(kept).rstrip()
