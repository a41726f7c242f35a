"""Find the flaws that need a new draft on either side: no content, loops, repetition, the wrong language."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from debate.engine.cleaner import strip_declarations
from debate.engine.rules import MARKER, Rules, any_match, unquoted
from debate.text import sentences
from debate.text.language import is_foreign
from debate.text.sentences import recent

# Measure how much of one text repeats another, or itself.

Gram = tuple[str, ...]

_WORDS = 4
# About as much text as four English words, and longer than stock endings such as と考えます.
_CHARACTERS = 8
_UNSPACED = ("ja", "zh", "th")
_TOKEN, _LETTER = regex.compile(r"\w+"), regex.compile(r"\w")
_LOOP_TIMES = 3
# Fewer n-grams than this are a stock phrase, such as the compulsory declaration, unless the whole text is a copy.
_ENOUGH = 6


def overlap(text: str, earlier: str, *, language: str, ignore: Sequence[str] = ()) -> float:
    """The share of the word 4-grams of `text` (character 8-grams in Japanese) that `earlier` has too.

    Passages of the texts in `ignore` count neither way.
    """
    return _share(_grams(text, language, ignore), earlier, language)


def repeated(text: str, earlier: Sequence[str], *, language: str, ignore: Sequence[str]) -> str | None:
    """The sentence that best shows half or more of `text` to be a copy of one turn in `earlier`, if it is."""
    grams = _grams(text, language, ignore)
    for turn in reversed(earlier):
        copied = _share(grams, turn, language)
        if copied >= 0.5 and (len(grams) >= _ENOUGH or _units(text, language) == _units(turn, language)):
            known = set(_windows(_units(turn, language), language))
            return max(
                sentences.split(text, language),
                key=lambda sentence: len(known.intersection(_windows(_units(sentence, language), language))),
            ).strip()
    return None


def looped(text: str, language: str) -> str | None:
    """The passage that `text` says over and over, if repeats make up half of it. A refrain makes up less."""
    parts = [sentence.strip() for sentence in sentences.split(text, language)]
    keys = [_read_units(sentence, language) for sentence in parts]
    counts = Counter(keys)
    loops = [at for at, key in enumerate(keys) if key and counts[key] >= _LOOP_TIMES]
    if loops and 2 * sum(len(keys[at]) for at in loops) >= sum(map(len, keys)):
        return parts[loops[0]]
    # A loop need not have full stops.
    grams = _windows(_units(text, language), language)
    return max(parts, key=len) if len(grams) >= 12 and _LOOP_TIMES * len(set(grams)) <= len(grams) else None


def _share(grams: Sequence[Gram], earlier: str, language: str) -> float:
    if not grams:
        return 0.0
    known = set(_windows(_units(earlier, language), language))
    return sum(map(known.__contains__, grams)) / len(grams)


def _grams(text: str, language: str, ignore: Sequence[str]) -> list[Gram]:
    """The n-grams of `text` that touch no passage of `ignore`."""
    units = _units(text, language)
    ignored = {gram for passage in ignore for gram in _windows(_units(passage, language), language)}
    taken = {
        place
        for size in {len(gram) for gram in ignored}
        for at, gram in enumerate(_runs(units, size))
        if gram in ignored
        for place in range(at, at + size)
    }
    grams = _windows(units, language)
    return [gram for at, gram in enumerate(grams) if taken.isdisjoint(range(at, at + len(gram)))] if taken else grams


def _read_units(text: str, language: str) -> Gram:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return tuple((_LETTER if language in _UNSPACED else _TOKEN).findall(plain, concurrent=False))


@recent
def _units(text: str, language: str) -> Gram:
    return tuple(map(sys.intern, _read_units(text, language)))


def _windows(units: Sequence[str], language: str) -> list[Gram]:
    """A text shorter than one n-gram is its own."""
    return list(_runs(units, min(_CHARACTERS if language in _UNSPACED else _WORDS, len(units))))


def _runs(units: Sequence[str], size: int) -> Iterator[Gram]:
    return zip(*(units[start:] for start in range(size)), strict=False)


# Find what makes a speech worthless whichever side it takes.

Kind = Literal["empty", "loop", "repeats-self", "repeats-other", "language"]

_MAX_EVIDENCE = 200
_ANSWER = regex.compile(r"(?:\P{L}*+\p{L}){10}")  # ten letters or more
_WORD = regex.compile(r"(?:\P{L}*+\p{L}){2}")
_BLOCK_QUOTE = regex.compile(r"(?m)^[ \t]*+>.*")


@dataclass(frozen=True)
class Flaw:
    """One reason for a new draft, with the words of the speech that show it."""

    kind: Kind
    evidence: str


def find_flaws(
    text: str,
    rules: Rules,
    *,
    language: str,
    own_earlier: Sequence[str],
    others_earlier: Sequence[str],
    ignore: Sequence[str] = (),
) -> tuple[Flaw, ...]:
    """The flaws of `text`. `ignore` holds the motion and the claims, which every speech may repeat."""
    if _is_empty(text, rules):
        return (Flaw("empty", text.strip()[:_MAX_EVIDENCE]),)
    # Quoting is no fault, as long as the speech has words of its own.
    own_words = _BLOCK_QUOTE.sub("", unquoted(text))
    if not _ANSWER.match(own_words):
        own_words = text

    def copied(speech: str, turns: Sequence[str]) -> str | None:
        if not turns:
            return None
        earlier = [strip_declarations(turn, rules) for turn in turns]
        return repeated(strip_declarations(speech, rules), earlier, language=language, ignore=ignore)

    evidence: dict[Kind, str | None] = {
        "loop": looped(text, language),
        "repeats-self": copied(text, own_earlier),
        "repeats-other": copied(own_words, others_earlier),
        "language": text.strip() if is_foreign(own_words, language) else None,
    }
    return tuple(Flaw(kind, words[:_MAX_EVIDENCE]) for kind, words in evidence.items() if words)


def is_concrete(text: str, rules: Rules) -> bool:
    """Whether `text` gives a condition, threshold, number, measure or test. True where there are no rules to tell."""
    # The numbers of a list are no figures.
    lines = (line[marker.end() :] if (marker := MARKER.match(line)) else line for line in text.splitlines())
    return not rules.cue("concrete") or any_match(rules.cue("concrete"), "\n".join(lines))


def mentions_people(text: str, rules: Rules) -> bool:
    """Whether `text` speaks of people who are affected. True where there are no rules to tell."""
    return not rules.cue("people") or any_match(rules.cue("people"), text)


def _is_empty(text: str, rules: Rules) -> bool:
    for sentence in sentences.split(text, rules.language):
        rest = sentence.replace("’", "'").replace("*", "")
        for pattern in rules.cue("politeness"):
            rest = pattern.replace(rest, " ")
        if _WORD.match(rest):
            return False
    return True
