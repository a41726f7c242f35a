"""Split text into sentences, estimate its size in tokens, and truncate it at a sentence end."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

import regex
import sentencex

# Bounded in length and by blank lines, so that an unmatched mark cannot quote the rest of a speech.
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
# A fenced block, which may lack its closing fence, or inline code.
_CODE = regex.compile(
    r"""
      ^[ ]{0,8}(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)(?P<info>[^\n]*)\n
      (?P<block>(?s:.*?))(?:^[ ]*(?P=fence)[`~]*[ ]*\r?$|\Z)
    | (?<!`)(?P<ticks>`{1,2}+)(?!`)(?P<inline>[^\n]{1,500}?)(?<!`)(?P=ticks)(?!`)
    """,
    regex.VERBOSE | regex.MULTILINE,
)
# A line break ends a heading or a list item, unless a wrapped sentence goes on after it.
_LINE = regex.compile(r"(?:[^\n]++|(?<=[\w,])\n(?=\p{Ll})|(?<=、)\n(?=\w))++")
_OPENING_MARK = re.compile("[「『“«\"'‘]")
_UNSPLITTABLE = re.compile("['’\"\\ud800-\\udfff]")
_WINDOW = 2000  # characters that the splitter reads at a time
_TRAILER = regex.compile(r"(?:[*_)\]）]++(?=\s|\Z)|[。！？）]++)?\s*+")
_NUMBERING = regex.compile(r"[\s#*>-]*+(?:\d{1,3}|[A-Za-z]\d{0,2})[.．][*\s]*+")
_CERTAIN_END = regex.compile(r"[。！？](?![」』）)])|(?<=\p{L}{2})[.!?]\*{1,3}(?=\s+\p{Lu})")
_QUOTED_END = regex.compile(r"""[.!?。！？]['’"”»」』]\Z""")
_NEW_SENTENCE = regex.compile(
    r"\s++[*_\"“]*+\p{Lu}|\s*+(?=[\p{Han}\p{Katakana}「]|しかし|これ|それ|この|その)(?<=[」』]\s*)"
)


def split(text: str, language: str) -> list[str]:
    """The sentences of `text`, each with the white space after it, so that `"".join(result) == text`.

    A heading or list item ends at its line's end. A quotation or inline code stays whole, with the sentence that holds
    it. A code block is one sentence.
    """
    return [text[start:end] for start, end in pairwise(_boundaries(text, language))]


def quotations(text: str) -> list[tuple[int, int]]:
    """Where the quotations of `text` start and end, marks included."""
    return [match.span() for match in _QUOTATION.finditer(text)] if _OPENING_MARK.search(text) else []


def without_quotations(text: str) -> str:
    """`text` with an ellipsis in place of each quotation."""
    return _QUOTATION.sub("…", text) if _OPENING_MARK.search(text) else text


def find_code(text: str) -> list[regex.Match[str]]:
    """The code in `text`. A match has the groups `info` and `block`, or `inline`."""
    return list(_CODE.finditer(text)) if "`" in text or "~~~" in text else []


def without_code(text: str) -> str:
    """`text` with an ellipsis in place of each piece of code."""
    return _CODE.sub("…", text) if find_code(text) else text


def mask_code(text: str) -> str:
    """`text` with a letter for each character of code, so that patterns skip it and offsets stay valid."""
    return _CODE.sub(lambda code: "X" * len(code[0]), text) if find_code(text) else text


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


@lru_cache(maxsize=512)  # the cleaner, the prompts and the report all split the same speeches
def _boundaries(text: str, language: str) -> tuple[int, ...]:
    text = mask_code(text)
    spans = quotations(text)
    # Quotations are masked, because sentencex pairs apostrophes as quotes and takes more than linear time on them.
    masked = _UNSPLITTABLE.sub("x", _QUOTATION.sub(lambda match: "X" * len(match[0]), text) if spans else text)
    ends = {end for line in _LINE.finditer(masked) for end in _sentence_ends(line[0], line.start(), language)}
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


def _sentence_ends(line: str, offset: int, language: str) -> Iterator[int]:
    yield offset + len(line)
    yield from (offset + match.end() for match in _CERTAIN_END.finditer(line) if not _in_brackets(line, match.end()))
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


def without_sentences(text: str, sentences: Iterable[str]) -> str:
    for sentence in sentences:
        text = re.sub(rf"{re.escape(sentence)} ?", "", text)
    return text.strip()
