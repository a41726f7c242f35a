"""Unicode forms of text: superscripts and subscripts, and the normalisations for comparing and searching."""

import re
import unicodedata

_PLAIN = "0123456789+-−=()"
_RAISED = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_RAISED_AFTER_DIGIT = re.compile(r"(?<=\d)(?=[⁰¹²³⁴⁵⁶⁷⁸⁹])")
_ACCENTS = re.compile("[\u0300-\u036f]")
_TO_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}


def raised(text: str) -> str:
    """So that a footnote mark or an exponent does not join a figure. Letters stay as they are, as in "1st"."""
    return text.translate(_RAISED)


def lowered(text: str) -> str:
    return text.translate(_LOWERED)


def normalise(text: str) -> str:
    """NFKC, except that 40² does not become 402."""
    return text if text.isascii() else unicodedata.normalize("NFKC", _RAISED_AFTER_DIGIT.sub("^", text))


def search_form(text: str) -> str:
    """Without the differences of case, width, accent and kind of kana."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).casefold().translate(_TO_KATAKANA)
