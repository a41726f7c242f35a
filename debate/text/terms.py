"""Compare texts: content words, and quotations that differ only in typography."""

import unicodedata
from functools import lru_cache

import regex

# The content words of a text, in a form that lets two texts be compared.

_STOP = """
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
STOP_WORDS = frozenset(_STOP.split())

# Hiragana is left out: it spells particles and endings, which every Japanese sentence shares.
_WORD = regex.compile(
    r"""(?V1)
      (?P<unspaced>[\p{Han}々]+ | \p{Katakana}[\p{Katakana}ー]* | \p{Hangul}+ | \p{Thai}+)
    | \d+(?:[.,]\d+)*
    | (?P<letter>[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー]])+ (?:['’][a-z]+)?
    """,
    regex.VERBOSE,
)


def terms(text: str) -> list[str]:
    """The content words of `text` in order: lower-cased and lightly stemmed, or character bigrams for Japanese."""
    return [term for word in words(text) for term in word]


def words(text: str) -> list[tuple[str, ...]]:
    """The terms of `text` word by word, for callers to whom one long Japanese word must count once."""
    found: list[tuple[str, ...]] = []
    for match in _WORD.finditer(unicodedata.normalize("NFKC", text).casefold()):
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


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for ending, shortest in (("ing", 3), ("ed", 3), ("ly", 5)):
        root = word.removesuffix(ending)
        if root != word and len(root) >= shortest and not word.endswith("eed") and set(root) & set("aeiouy"):
            word = root[:-1] if len(root) > 3 and root[-1] == root[-2] and root[-1] in "bdgmnprt" else root
            break
    return word.rstrip("e") if len(word) > 3 else word


# Find a quotation in a text, forgiving its typography but never its wording.

_MARKS = str.maketrans(
    dict.fromkeys('‘’‚“”„«»「」『』"', "'") | dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("*_`\u00ad\u200b\ufeff", "")
)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
# Places where a match would begin or end inside a word or a number: "safe" in "unsafe", "can" in "can't".
_INSIDE = regex.compile(
    rf"(?V1)(?<={_LETTER})(?={_LETTER}|'t\b)|(?<=\d[.,])(?=\d)|(?<=\d)(?=[.,]\d)|(?<=\b(?:non|un|anti)-)(?=\w)"
)
_EDGES = " '.,;:!?。、"


def find_quote(quote: str, text: str) -> str | None:
    """The words of `text` that `quote` matches; None if there are none, or if `quote` is too short to mean anything.

    Case, white space, width, the shape of quotation marks and dashes, Markdown emphasis, and the marks and
    punctuation around the quotation may differ.
    """
    wanted = _fold(quote)[0].strip(_EDGES)
    if _is_trivial(wanted) or skeleton(quote) not in skeleton(text):
        return None
    folded, spans = _fold(text)
    start = folded.find(wanted)
    while start >= 0:
        end = start + len(wanted)
        if not _INSIDE.match(folded, start) and not _INSIDE.match(folded, end):
            return text[spans[start][0] : spans[end - 1][1]]
        start = folded.find(wanted, start + 1)
    return None


def skeleton(text: str) -> str:
    """Only the letters and digits. A quotation's skeleton is in that of any text that holds it: a fast first test."""
    return regex.sub(r"[^\p{L}\p{N}]+", "", unicodedata.normalize("NFKC", text).casefold())


def _is_trivial(folded: str) -> bool:
    if len(regex.findall(f"[{_UNSPACED}]", folded)) >= 4:
        return False
    return " " not in folded or len(skeleton(folded)) < 6


def _fold(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text without its typography, and where each remaining character came from."""
    letters: list[str] = []
    spans: list[tuple[int, int]] = []
    gap = False
    for cluster in regex.finditer(r"\X", text):
        for letter in unicodedata.normalize("NFKC", cluster[0]).casefold().translate(_MARKS):
            if letter.isspace():
                gap = True
                continue
            # A space counts only where it parts two words; Japanese lines wrap anywhere.
            if gap and letters and not regex.search(f"[{_UNSPACED}。、]", letters[-1] + letter):
                letters.append(" ")
                spans.append(cluster.span())
            gap = False
            letters.append(letter)
            spans.append(cluster.span())
    return "".join(letters), spans
