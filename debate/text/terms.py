"""Compare texts: content words, and quotations that differ only in typography."""

import unicodedata
from functools import lru_cache

import regex

from debate.text.scripts import normalise

_STOP_LIST = """
    a about above after again against all almost already also although always am among an and another any are around
    as at be because been before being below between both but by can cannot could did do does doing done down during
    each either else even ever every few for from further had has have having he her here hers him his how however i
    if in into is it its itself just let many may me might more most much must my neither no nor not now of off on
    once only onto or other our ours out over own per quite rather really same shall she should since so some still
    such than that the their theirs them themselves then there therefore these they this those though through thus to
    too under until up upon us very via was we were what when where whereas whether which while who whom whose why
    will with within without would yet you your yours
    私 我々 的 方 事 等 為 中 上 下 対 関 行 思 言 考 場合
"""
STOP_WORDS = frozenset(_STOP_LIST.split())

# Hiragana is left out: it spells particles and endings, which every Japanese sentence shares.
_WORD = regex.compile(
    r"""(?V1)
      (?P<unspaced>[\p{Han}々]+ | \p{Katakana}[\p{Katakana}ー]* | \p{Hangul}+ | \p{Thai}+)
    | \d+(?:[.,]\d+)*
    | (?P<letter>[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー]])+ (?:['’][a-z]+)?
    """,
    regex.VERBOSE,
)

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys('‘’‚“”„«»「」『』"', "'") | dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("*_`\u00ad\u200b\ufeff", "")
)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
# Places where a match would begin or end inside a word or a number: "safe" in "unsafe", "can" in "can't".
_MID_WORD = regex.compile(
    rf"(?V1)(?<={_LETTER})(?={_LETTER}|'t\b)|(?<=\d[.,])(?=\d)|(?<=\d)(?=[.,]\d)|(?<=\b(?:non|un|anti)-)(?=\w)"
)
_EDGE_PUNCTUATION = " '.,;:!?。、"


def terms(text: str) -> list[str]:
    """The content words of `text` in order: lower-cased and stemmed, or character bigrams for Japanese."""
    return [term for word in words(text) for term in word]


def words(text: str) -> list[tuple[str, ...]]:
    """The terms of `text` word by word, so that a long Japanese word can be counted once."""
    found: list[tuple[str, ...]] = []
    for match in _WORD.finditer(normalise(text).casefold()):
        word, _, clitic = match[0].replace("’", "'").partition("'")
        if len(clitic) > 2:  # l'école, O'Brien
            word = clitic
        if word in STOP_WORDS or clitic == "t":
            continue
        if match["unspaced"]:
            word = word.rstrip("ー")  # サーバー and サーバ are one word
            found.append(tuple(word[at : at + 2] for at in range(max(1, len(word) - 1))))
        elif word[0].isdigit():
            found.append((word.replace(",", ""),))
        elif len(word) > 1:
            found.append((_stem(word),))
    return found


def find_quote(quote: str, text: str) -> str | None:
    """The words of `text` that `quote` matches; None if there are none, or if `quote` is too short to mean anything.

    Case, white space, width, the shape of quotation marks and dashes, Markdown emphasis, and the marks and
    punctuation around the quotation may differ.
    """
    needle = _fold(quote)[0].strip(_EDGE_PUNCTUATION)
    if _is_trivial(needle) or alphanumerics(quote) not in alphanumerics(text):
        return None
    folded, spans = _fold(text)
    start = folded.find(needle)
    while start >= 0:
        end = start + len(needle)
        if not _MID_WORD.match(folded, start) and not _MID_WORD.match(folded, end):
            return text[spans[start][0] : spans[end - 1][1]]
        start = folded.find(needle, start + 1)
    return None


def alphanumerics(text: str) -> str:
    """Only the letters and digits, case-folded. Used to rule out a quotation quickly before an exact match."""
    return regex.sub(r"[^\p{L}\p{N}]+", "", unicodedata.normalize("NFKC", text).casefold())


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    import snowballstemmer

    # A stemmer is not thread-safe and is cheap to create, so each call has its own.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def _is_trivial(folded: str) -> bool:
    if len(regex.findall(f"[{_UNSPACED}]", folded)) >= 4:
        return False
    return " " not in folded or len(alphanumerics(folded)) < 6


def _fold(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text without its typography, and where each remaining character came from."""
    letters: list[str] = []
    spans: list[tuple[int, int]] = []
    gap = False
    for cluster in regex.finditer(r"\X", text):
        is_raised = cluster[0] in "⁰¹²³⁴⁵⁶⁷⁸⁹" and text[cluster.start() - 1 : cluster.start()].isdecimal()
        for letter in ("^" * is_raised + normalise(cluster[0])).casefold().translate(_TYPOGRAPHY):
            if letter.isspace():
                gap = True
                continue
            # A space counts only where it separates two words; Japanese lines wrap anywhere.
            if gap and letters and not regex.search(f"[{_UNSPACED}。、]", letters[-1] + letter):
                letters.append(" ")
                spans.append(cluster.span())
            gap = False
            letters.append(letter)
            spans.append(cluster.span())
    return "".join(letters), spans
