"""Check a speech's quotations and figures against the documents.

A figure is verified only if a document gives the same number for the same subject. Doubtful cases are unverified: a
wrong "unverified" costs the reader a look at the document, while a wrong "verified" misleads them.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import regex

from debate.inputs.numbers import MEASURES, Figure, find_figures
from debate.inputs.passages import Excerpt, SourceIndex
from debate.text import sentences
from debate.text.terms import find_quote, terms, words

# Qualifiers of a figure: direction, gain or loss, negation, period and year. They are matched against clauses in
# which figures are replaced by zeros.
_UP = regex.compile(
    r"(?i)\b(?:r[io]s(?:e[ns]?|ing)|rais(?:e[ds]?|ing)|increas\w+|gr[eo]w\w*|gain\w*|up|higher|more(?! than)"
    r"|jump\w*|climb\w*|boost\w*)\b|増加?|上昇|向上|上[がげ]|伸び"
)
_DOWN = regex.compile(
    r"(?i)\b(?:f[ae]ll(?:s|en|ing)?|drop\w*|decreas\w+|declin\w+|reduc\w+|cut(?:s|ting)?|down|lower\w*"
    r"|(?:less|fewer)(?! than)|shr[aiu]nk\w*)\b|[削低]減|減少?|低下|下落|下[がげ]"
)
_TRENDS = {"up": _UP, "down": _DOWN}
_BALANCES = {
    "saves": regex.compile(r"(?i)\bsav(?:e[ds]?|ings?)\b|節約"),
    "loses": regex.compile(r"(?i)\b(?:los(?:e|es|t|s|ses|ing)|wast\w+)\b|損失"),
}
_NEGATION = regex.compile(r"(?i)\b(?:not|never|no longer|cannot)\b(?! only| just)|n['’]t\b|(?<!少)ない|なかった|ません")
_PERIODS = {
    name: regex.compile(rf"(?i)(?:\b(?:per|an?|each|every) |/){name}\b|{others}")
    for name, others in {
        "year": r"\byearly|\bannual\w*|年[間額]|毎年|年(?=[\d約に])",
        "month": r"\bmonthly|月[間額]|毎月|月(?=[\d約に])",
        "week": r"\bweekly|毎週|週(?=[\d約に])",
        "day": r"\bdaily|毎日|[1一]日(?:あたり|当たり)",
        "hour": r"\bhourly|時給",
    }.items()
}
_YEAR = regex.compile(r"(?<![\d$.,])(?:19|20)\d\d(?!\d)")
_CLAUSE_END = regex.compile(r"(?i)[;、；\n]|,(?!\d)|\b(?:and|but|while|whereas)\b")

# Words that can introduce any figure, so sharing them is not evidence of a match.
_FILLER = frozenset(
    terms(
        "according memo report document source study survey data evidence figure number show found find say said "
        "state note suggest nearly roughly approximately average total least last next year month week day percent "
        "資料 メモ 報告 報告書 調査 データ 結果 平均 合計 約 示 年 月 昨年 前年 今年 以上 以下"
    )
)
_PEOPLE = frozenset(words("people staff employees workers workforce respondents 社員 従業員 職員 回答者"))
_GENERIC = _PEOPLE | frozenset(words("cost spend spent pay paid save lose lost company money 費用 コスト 会社"))
_RELATIVE_UNITS = ("%", "points", "ratio", "times")

# Anything shorter is a scare quote or a term, not a claim about what a document says.
_MIN_QUOTE_WORDS = 5
_MIN_QUOTE_CHARACTERS = 12
_MAX_CANDIDATES = 100
_PLACE = r"(?:\b(?:line|pp?\.|page)|¶) ?\d+(?:[-–]\d+)?"
_BRACKETS = regex.compile(r"\[[^\[\]\n]{1,200}\]|[(（【][^()（）【】\n]{1,200}[)）】]")


@dataclass(frozen=True)
class Claim:
    """A figure, and the words around it with all figures blanked."""

    figure: Figure
    clause: str
    sentence: str


@dataclass(frozen=True)
class SourceCheck:
    """A quotation or figure in a speech. It is verified if and only if `source` is not None."""

    kind: Literal["quote", "figure"]
    text: str
    sentence: str
    source: str | None
    place: str | None


def check_speech(text: str, sources: SourceIndex, *, known: Sequence[str] = ()) -> list[SourceCheck]:
    """The quotations and figures of `text`, sentence by sentence. Without documents, only its figures.

    `known` is the motion, then any earlier speeches. A quotation of any of them is left out, and so is a figure of
    the motion. A figure from another speech is still checked: repeating it does not make it true.
    """
    motion = known[0] if known else ""
    motion_figures, topic = _parse_motion(motion)
    checks: list[SourceCheck] = []
    for sentence in map(str.strip, sentences.split(text, sources.language)):
        quoted: list[tuple[int, int, Excerpt]] = []
        for start, end, quote in _quotations(sentence) if sources.excerpts else ():
            if found := sources.locate(quote):
                quoted.append((start, end, found))
            if not any(find_quote(quote, each) for each in known):
                checks.append(_result("quote", quote, sentence, found))
        for claim in _find_claims(_without_citations(sentence, sources.names)):
            figure = claim.figure
            if figure.notable and not any(figure.equals(each) for each in motion_figures):
                within = (found for start, end, found in quoted if start <= figure.start < end)
                found = _find_support(claim, sources, topic) or next(
                    (each for each in within if _has_figure(each, claim)), None
                )
                checks.append(_result("figure", sentence[figure.start : figure.end], sentence, found))
    return list(dict.fromkeys(checks))


@lru_cache(maxsize=16)
def _parse_motion(motion: str) -> tuple[list[Figure], set[str]]:
    return find_figures(motion), set(terms(motion))


def _result(kind: Literal["quote", "figure"], text: str, sentence: str, found: Excerpt | None) -> SourceCheck:
    return SourceCheck(kind, text, sentence, found.source if found else None, found.place if found else None)


def _quotations(sentence: str) -> Iterator[tuple[int, int, str]]:
    for start, end in sentences.quotations(sentence):
        quote = sentence[start + 1 : end - 1].strip()
        unspaced = len(regex.findall(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]", quote))
        if len(quote.split()) >= _MIN_QUOTE_WORDS or unspaced >= _MIN_QUOTE_CHARACTERS:
            yield start, end, quote


def _without_citations(sentence: str, names: Sequence[str]) -> str:
    """Replace citations with spaces, keeping offsets. A document's name may contain numbers and matching words."""

    def blank(match: regex.Match[str]) -> str:
        return " " * len(match[0])

    def blank_citation(match: regex.Match[str]) -> str:
        return blank(match) if regex.search(rf"[,、] ?{_PLACE}.\Z", match[0]) else match[0]

    sentence = _BRACKETS.sub(blank_citation, sentence)
    for name in sorted(names, key=len, reverse=True):
        if "." in name:
            sentence = regex.sub(regex.escape(name), blank, sentence)
    return sentence


def _find_support(claim: Claim, sources: SourceIndex, topic: Set[str]) -> Excerpt | None:
    if not sources.excerpts:
        return None
    query = f"{claim.sentence} {claim.figure.values[-1]}"
    for position in sources.rank(query)[:_MAX_CANDIDATES]:
        stated = _passage_claims(sources.excerpts[position].text, sources.language)
        neighbours = [each for _, each in stated]
        for before, each in stated:
            if _supports(each, claim, neighbours=neighbours, before=before, topic=topic):
                return sources.excerpts[position]
    return None


def _has_figure(excerpt: Excerpt, claim: Claim) -> bool:
    """A verified quotation may still stop short of its figure's end: "cost $5" of "cost $5 million"."""
    return any(claim.figure.equals(figure) for figure in find_figures(excerpt.text))


@lru_cache(maxsize=4096)
def _passage_claims(passage: str, language: str) -> list[tuple[str, Claim]]:
    """The claims of a passage, each paired with the preceding sentence."""
    split = [each for each in sentences.split(_join_wrapped(passage), language) if each.strip()]
    return [(before, claim) for before, each in zip(["", *split], split, strict=False) for claim in _find_claims(each)]


def _join_wrapped(passage: str) -> str:
    """Join a line to the next if its last word cannot end a sentence, even if a figure follows."""
    return regex.sub(r"(?<=\b(?:by|of|to|at|from|about|than|a|the|is|was|were|are|rose|fell))\n(?=\S)", " ", passage)


def _find_claims(sentence: str) -> list[Claim]:
    """The figures of `sentence`. Where there are several, each gets its own clause."""
    found = find_figures(sentence)
    blanked = sentence
    for figure in found:
        blanked = blanked[: figure.start] + "0" * (figure.end - figure.start) + blanked[figure.end :]
    starts = [0]
    for left, right in pairwise(found):
        ends = [end.start() for end in _CLAUSE_END.finditer(blanked, left.end, right.start)]
        starts.append(ends[0] if ends else starts[-1])
    stops = [next((later for later in starts if later > start), len(sentence)) for start in starts]
    return [Claim(figure, blanked[a:b], blanked) for figure, a, b in zip(found, starts, stops, strict=False)]


def _supports(stated: Claim, claim: Claim, *, neighbours: Sequence[Claim], before: str, topic: Set[str]) -> bool:
    """Whether a document's `stated` supports a speech's `claim`.

    `neighbours` are the figures of its passage, `before` is the sentence before it, and `topic` holds the terms of
    the motion, which any two sentences of the debate may share.
    """
    if not stated.figure.equals(claim.figure) or _contradict(stated.clause, claim.clause):
        return False
    own = _subject(stated.clause, topic)
    if _is_bare_count(stated) and _normalise(claim.clause).endswith(_normalise(stated.clause)):
        return True
    # "It fell by 12%" takes its subject from what came before.
    subject = own or _subject(stated.sentence, topic) or _subject(before, topic) or _subject(stated.clause, set())
    spoken = _subject(claim.clause, topic) or _subject(claim.sentence, topic)
    shared = _count_shared(subject, spoken if own and spoken else _subject(claim.sentence, set()))
    similar = [each for each in neighbours if each.figure.unit == claim.figure.unit and each.clause != stated.clause]
    if not shared or any(
        _count_shared(_subject(other.clause, topic), spoken) > shared and not other.figure.equals(claim.figure)
        for other in similar
    ):
        return False
    if own and claim.figure.unit in _RELATIVE_UNITS and _measure_different_things(stated, claim):
        return False
    return (
        shared >= min(2, len(subject), len(spoken) or 2)
        or (_is_distinctive(claim.figure) and _count_shared(subject - _GENERIC, spoken) > 0)
        or _move_alike(stated, claim)
    )


def _contradict(one: str, other: str) -> bool:
    """Whether two clauses differ in a way that makes the same figure a different fact."""
    if bool(_NEGATION.search(_figure_phrase(one))) != bool(_NEGATION.search(_figure_phrase(other))):
        return True
    pairs = zip(_qualifiers(one), _qualifiers(other), strict=True)
    return any(first and second and not first & second for first, second in pairs)


def _qualifiers(clause: str) -> tuple[set[str], ...]:
    return (
        _trend(clause),
        _matching(_BALANCES, _figure_phrase(clause)),
        _matching(_PERIODS, clause),
        set(_YEAR.findall(clause)),
    )


def _figure_phrase(clause: str) -> str:
    """The part of a clause between the commas or conjunctions around its figure."""
    return " ".join(part for part in _CLAUSE_END.split(clause) if regex.search(r"(?<!\d)0+(?!\d)", part))


def _trend(clause: str) -> set[str]:
    return _matching(_TRENDS, _figure_phrase(clause)) or _matching(_TRENDS, clause)


def _matching(patterns: dict[str, regex.Pattern[str]], text: str) -> set[str]:
    return {name for name, pattern in patterns.items() if pattern.search(text)}


def _is_bare_count(claim: Claim) -> bool:
    """In "We have 80 employees", the figure holds the only word that says what it is about."""
    counts = claim.figure.unit not in ("", *MEASURES, *_RELATIVE_UNITS)
    return counts and len(claim.clause.split()) > 2 and not _subject(claim.clause, set())


def _normalise(clause: str) -> str:
    return " ".join(clause.casefold().split()).rstrip(".!")


def _subject(text: str, topic: Set[str]) -> set[tuple[str, ...]]:
    """The words of `text` other than qualifiers, numbers, filler and the terms of the motion."""
    for pattern in (_UP, _DOWN, *_PERIODS.values()):
        text = pattern.sub(" ", text)
    return {word for word in words(text) if not word[0][0].isdigit() and set(word) - _FILLER - topic}


def _count_shared(one: Set[tuple[str, ...]], other: Set[tuple[str, ...]]) -> int:
    def within(words: Set[tuple[str, ...]], others: Set[tuple[str, ...]]) -> int:
        vocabulary = {term for word in others for term in word}
        return sum(2 * len(vocabulary.intersection(word)) >= len(word) for word in words)

    return min(within(one, other), within(other, one))


def _measure_different_things(stated: Claim, claim: Claim) -> bool:
    """True for "12% of managers want to quit" and "12% of engineers want to quit", despite their shared words."""
    ones, others = set(_measured_words(stated)[:1]), set(_measured_words(claim)[:1])
    in_either = _count_shared(ones, set(words(claim.clause))) or _count_shared(others, set(words(stated.clause)))
    return bool(ones and others) and not in_either and not (ones | others) <= _PEOPLE


def _move_alike(stated: Claim, claim: Claim) -> bool:
    """Whether the same thing moves the same way in both: "attrition fell 12%" and "a 12% drop in attrition"."""
    ones, others = set(_measured_words(stated)[:2]), set(_measured_words(claim)[:2])
    alike = _trend(stated.clause) & _trend(claim.clause)
    return bool(alike) and _count_shared(ones, others) == min(len(ones), len(others)) > 0


def _measured_words(claim: Claim) -> list[tuple[str, ...]]:
    """The words that say what the figure measures, nearest first."""
    before, _, after = _figure_phrase(claim.clause).partition("0" * (claim.figure.end - claim.figure.start))
    phrase = regex.match(r"[\s*]*(?:of|(\w+) (?:in|of)) (.*)", after)
    nearest_first = words(phrase[2]) if phrase and (not phrase[1] or _trend(phrase[1])) else words(before)[::-1]
    subject = _subject(claim.clause, set())
    return [word for word in nearest_first if word in subject]


def _is_distinctive(figure: Figure) -> bool:
    """Whether the value is unlikely to recur by chance: 12.5 or 420,000, but not 12 or 100,000."""
    value = abs(figure.values[-1])
    digits = len(str(round(value * 1000)).rstrip("0"))
    return figure.unit != "ratio" and digits >= (2 if value >= 1000 else 3)
