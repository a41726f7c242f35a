"""Find flaws that require a new draft regardless of stance: no content, loops, repetition or the wrong language."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex

from debate.core.events import FlawKind, Problem
from debate.engine.cleaning.cleaner import strip_declarations
from debate.engine.cleaning.rules import LIST_MARKER, Rules
from debate.text import sentences
from debate.text.language import is_foreign
from debate.text.patterns import any_match, replace_all
from debate.text.terms import terms, words

NGram = tuple[str, ...]

_NGRAM_WORDS = 4
# About as much text as four English words, and longer than stock endings such as と考えます.
_NGRAM_CHARACTERS = 8
_UNSPACED = ("ja", "zh", "th")
_TOKEN, _LETTER = regex.compile(r"\w+"), regex.compile(r"\w")
_LOOP_REPEATS = 3
# Fewer n-grams than this are a stock phrase, such as the compulsory declaration, unless the whole text is a copy.
_MIN_NGRAMS = 6

_MAX_EVIDENCE = 200
_TEN_LETTERS = regex.compile(r"(?:\P{L}*+\p{L}){10}")
_TWO_LETTERS = regex.compile(r"(?:\P{L}*+\p{L}){2}")
_CLAUSE_END = regex.compile(r"[,;:—–、；]| - | (?:but|that) ")
# Small talk, in content words: a clause ("the kettle is on"), one about those present, and a reply with no courtesy.
_MAX_CLAUSE_WORDS, _MAX_ASIDE_WORDS, _MAX_CHAT_WORDS = 2, 5, 8
_BLOCK_QUOTE = regex.compile(r"(?m)^[ \t]*+>.*")


def find_flaws(
    text: str,
    rules: Rules,
    *,
    language: str,
    own_earlier: Sequence[str],
    others_earlier: Sequence[str],
    ignore: Sequence[str] = (),
) -> list[Problem]:
    """The flaws of `text`. `ignore` holds the motion and the claims, which every speech may repeat."""
    text = sentences.without_code(text)  # code repeats itself, and is in English
    if _is_empty(text, rules, ignore) or (ignore and _is_small_talk(text, rules, ignore)):
        return [Problem(kind="empty", evidence=text.strip()[:_MAX_EVIDENCE])]
    # Quoting is allowed, as long as the speech has words of its own.
    own_words = _BLOCK_QUOTE.sub("", sentences.without_quotations(text))
    if not _TEN_LETTERS.match(own_words):
        own_words = text

    def copied(speech: str, turns: Sequence[str]) -> str | None:
        if not turns:
            return None
        earlier = [_argument(turn, rules) for turn in turns]
        return _repeated(_argument(speech, rules), earlier, language=language, ignore=ignore)

    evidence: dict[FlawKind, str | None] = {
        "loop": looped(text, language),
        "repeats-self": copied(text, own_earlier),
        "repeats-other": copied(own_words, others_earlier),
        "language": text.strip() if is_foreign(own_words, language) else None,
    }
    return [Problem(kind=kind, evidence=passage[:_MAX_EVIDENCE]) for kind, passage in evidence.items() if passage]


def overlap(text: str, earlier: str, *, language: str, ignore: Sequence[str] = ()) -> float:
    """The share of the word 4-grams of `text` (character 8-grams in Japanese) that `earlier` has too.

    N-grams that overlap a text in `ignore` are not counted.
    """
    return _shared_fraction(_ngrams_outside(text, language, ignore), earlier, language)


def looped(text: str, language: str) -> str | None:
    """The passage that `text` keeps repeating, if repeats are at least half of it. A rhetorical refrain is less."""
    parts = [sentence.strip() for sentence in sentences.split(text, language)]
    keys = [_tokenise(sentence, language) for sentence in parts]
    counts = Counter(keys)
    loops = [at for at, key in enumerate(keys) if key and counts[key] >= _LOOP_REPEATS]
    if loops and 2 * sum(len(keys[at]) for at in loops) >= sum(map(len, keys)):
        return parts[loops[0]]
    # A loop need not have full stops.
    grams = _ngrams(text, language)
    return max(parts, key=len) if len(grams) >= 12 and _LOOP_REPEATS * len(set(grams)) <= len(grams) else None


def is_concrete(text: str, rules: Rules) -> bool:
    """Whether `text` gives a condition, threshold, number, measure or test. True if the language has no such cue."""
    # List numbering does not count as a figure.
    lines = (line[marker.end() :] if (marker := LIST_MARKER.match(line)) else line for line in text.splitlines())
    return not rules.cue("concrete") or any_match(rules.cue("concrete"), "\n".join(lines))


def mentions_people(text: str, rules: Rules) -> bool:
    """Whether `text` speaks of people who are affected. True if the language has no such cue."""
    return not rules.cue("people") or any_match(rules.cue("people"), text)


@lru_cache(maxsize=512)  # each new turn is compared with the same earlier turns
def _argument(text: str, rules: Rules) -> str:
    return strip_declarations(text, rules)


def _repeated(text: str, earlier: Sequence[str], *, language: str, ignore: Sequence[str]) -> str | None:
    """If half or more of `text` copies one turn in `earlier`, the sentence with the most copied n-grams."""
    grams = _ngrams_outside(text, language, ignore)
    for turn in reversed(earlier):
        copied = _shared_fraction(grams, turn, language)
        if copied >= 0.5 and (len(grams) >= _MIN_NGRAMS or _tokens(text, language) == _tokens(turn, language)):
            known = set(_ngrams(turn, language))
            parts = sentences.split(text, language)
            return max(parts, key=lambda part: len(known.intersection(_ngrams(part, language)))).strip()
    return None


def _shared_fraction(grams: Sequence[NGram], earlier: str, language: str) -> float:
    if not grams:
        return 0.0
    shared = set(grams).intersection(_windows(tokens := _tokens(earlier, language), _ngram_size(tokens, language)))
    return sum(map(shared.__contains__, grams)) / len(grams) if shared else 0.0


def _ngrams_outside(text: str, language: str, ignore: Sequence[str]) -> list[NGram]:
    """The n-grams of `text` that touch no passage of `ignore`."""
    tokens = _tokens(text, language)
    ignored = {gram for passage in ignore for gram in _ngrams(passage, language)}
    taken = {
        place
        for size in {len(gram) for gram in ignored}
        for at, gram in enumerate(_windows(tokens, size))
        if gram in ignored
        for place in range(at, at + size)
    }
    grams = _ngrams(text, language)
    return [gram for at, gram in enumerate(grams) if taken.isdisjoint(range(at, at + len(gram)))] if taken else grams


def _tokenise(text: str, language: str) -> NGram:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return tuple((_LETTER if language in _UNSPACED else _TOKEN).findall(plain, concurrent=False))


@lru_cache(maxsize=512)
def _tokens(text: str, language: str) -> NGram:
    return tuple(map(sys.intern, _tokenise(text, language)))


def _ngrams(text: str, language: str) -> list[NGram]:
    tokens = _tokens(text, language)
    return list(_windows(tokens, _ngram_size(tokens, language)))


def _ngram_size(tokens: NGram, language: str) -> int:
    """A text shorter than n is a single n-gram."""
    return min(_NGRAM_CHARACTERS if language in _UNSPACED else _NGRAM_WORDS, len(tokens))


def _windows(tokens: Sequence[str], size: int) -> Iterator[NGram]:
    return zip(*(tokens[start:] for start in range(size)), strict=False)


def _is_empty(text: str, rules: Rules, motion: Sequence[str]) -> bool:
    """Whether `text` is only pleasantries, or mostly pleasantries and no word of the motion."""
    rests = []
    for sentence in sentences.split(text, rules.language):
        rest = replace_all(rules.cue("politeness"), sentence.replace("’", "'").replace("*", ""), " ")
        rests += [rest] if _TWO_LETTERS.match(rest) else []
        if sum(map(len, rests)) > len(text) / 3:
            return False
    return not rests or bool(motion and set(terms(" ".join(rests))).isdisjoint(terms(" ".join(motion))))


def _is_small_talk(text: str, rules: Rules, motion: Sequence[str]) -> bool:
    """Whether `text` speaks only of the occasion or of those present, in words of any kind.

    It is not enough that it has no word of the motion, since many good speeches have none.
    """
    argument = _argument(text, rules).replace("’", "'").replace("*", "")
    if any_match(rules.cue("argues"), argument):  # first, because it settles most speeches
        return False
    is_social = any_match(rules.cue("occasion"), argument)
    if not (is_social or (any_match(rules.cue("personal"), argument) and len(words(argument)) <= _MAX_CHAT_WORDS)):
        return False
    subject = set(terms(" ".join(motion)))
    for sentence in sentences.split(argument, rules.language):
        for clause in _CLAUSE_END.split(sentence):
            rest = replace_all(rules.cue("occasion"), clause, " ")
            is_aside = is_social and (rest != clause or any_match(rules.cue("personal"), clause))
            if subject & set(terms(rest)) or len(words(rest)) > (_MAX_ASIDE_WORDS if is_aside else _MAX_CLAUSE_WORDS):
                return False
            if not is_aside and any_match(rules.cue("people"), rest):
                return False
    return True
