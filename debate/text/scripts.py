"""Write superscripts and subscripts in plain text, so that a footnote mark or an exponent does not join a figure."""

import re
import unicodedata

_PLAIN = "0123456789+-−=()"
_RAISED = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_RAISED_AFTER_DIGIT = re.compile(r"(?<=\d)(?=[⁰¹²³⁴⁵⁶⁷⁸⁹])")


def raised(text: str) -> str:
    """Letters stay as they are, as in "1st"."""
    return text.translate(_RAISED)


def lowered(text: str) -> str:
    return text.translate(_LOWERED)


def normalise(text: str) -> str:
    """NFKC, except that 40² does not become 402."""
    return text if text.isascii() else unicodedata.normalize("NFKC", _RAISED_AFTER_DIGIT.sub("^", text))
