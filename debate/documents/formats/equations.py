"""Write an equation on one line, from Office Math or MathML: `(a+b)/12`, `(1+r)^n`."""

import re
from collections.abc import Callable
from typing import Any

# Operands are numbered in the order in which they are stored. The spaces keep 2 1/4 from becoming 21/4.
_FORMS = {
    **dict.fromkeys(("f", "mfrac"), " {0}/{1} "),
    **dict.fromkeys(("sSup", "msup", "limUpp", "mover"), "{0}^{1} "),
    **dict.fromkeys(("sSub", "msub", "limLow", "munder"), "{0}_{1} "),
    **dict.fromkeys(("sSubSup", "msubsup", "munderover"), "{0}_{1}^{2} "),
    "sPre": " _{0}^{1} {2}",
    "rad": " {1}^(1/{0}) ",
    "mroot": " {0}^(1/{1}) ",
}
# What comes before, between and after the operands.
_LISTS = {
    **dict.fromkeys(("m", "eqArr", "mtable"), ("[", "; ", "]")),
    **dict.fromkeys(("mr", "mtr"), ("", ", ", "")),
    "d": ("(", "|", ")"),
    "func": (" ", " ", " "),
    "msqrt": ("√(", "", ")"),
}
TAGS = {*_FORMS, *_LISTS, "nary"}


def write(element: Any, text: Callable[[Any], str]) -> str:
    name = element.tag.rpartition("}")[2]
    operands = [text(child).strip() for child in element if not child.tag.endswith("Pr")]
    if not any(operands):
        return ""

    def setting(key: str, default: str) -> str:
        found = element.find(f"{{*}}{name}Pr/{{*}}{key}")
        return default if found is None else "".join(found.values())

    if name in _LISTS:
        start, separator, end = _LISTS[name]
        return setting("begChr", start) + setting("sepChr", separator).join(operands) + setting("endChr", end)
    first, second, third, *_ = [*map(_grouped, operands), "", "", ""]
    if name == "nary":
        return f"{setting('chr', '∫')}{first and '_'}{first}{second and '^'}{second} {third} "
    if name in ("rad", "mroot") and not (first and second):
        return f"√{first}{second} "
    if setting("type", "") == "noBar":  # a binomial coefficient, not a division
        return f"{first} choose {second}"
    return _FORMS[name].format(first, second, third)


def _grouped(operand: str) -> str:
    return operand if re.fullmatch(r"[\d.,]*|[^\W\d]+|.|\([^()]*\)", operand) else f"({operand})"
