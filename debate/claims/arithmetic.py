"""Check a calculation that a model proposes, and find the simple ones that give a figure."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence, Set
from fractions import Fraction
from itertools import permutations

from debate.claims.numbers import MEASURES, Figure

_OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SYMBOLS = str.maketrans("×x÷−", "**/-", "$€£¥円%")
_CONSTANTS = frozenset(map(Fraction, (1, 2, 4, 7, 12, 52, 100, 365, 1000)))  # for percentages, means and periods
_MAX_CHARACTERS = 200
_MAX_ROUNDING = Fraction(3, 100)


def gives(expression: str, figure: Figure, known: Set[Fraction]) -> bool:
    """Whether `expression` uses only the numbers in `known`, and its result rounds to `figure`."""
    operands: list[Fraction] = []

    def value(node: ast.expr) -> Fraction:
        match node:
            case ast.Constant(value=int() | float() as number):
                operands.append(Fraction(str(number)))
                return operands[-1]
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value(left), value(right))
        raise ValueError

    text = re.sub(r"(?<=\d),(?=\d{3})", "", expression.partition("=")[0]).translate(_SYMBOLS).strip()
    try:
        result = abs(value(ast.parse(text, mode="eval").body)) if len(text) <= _MAX_CHARACTERS else None
    except (SyntaxError, ValueError, ZeroDivisionError):
        return False
    cited = [number for number in operands if number in known or number * 100 in known or number * 1000 in known]
    if result is None or len(operands) < 2 or not cited or not set(operands) <= {*cited, *_CONSTANTS}:
        return False
    if any(rounds_to(number, figure) for number in cited):
        return False  # the figure was only multiplied by one
    in_thousands = any(number not in known and number * 1000 in known for number in cited)
    scales = (1, 100) if figure.unit == "%" else (1, 1000) if in_thousands else (1,)
    return any(rounds_to(result * scale, figure) for scale in scales)


def rounds_to(value: Fraction, figure: Figure) -> bool:
    """Whether `value` may be written as `figure`: 26.8 as 27, and 64% as two thirds, but not 52 as 50."""
    if figure.unit == "ratio":
        return any(abs(share - figure.values[0]) <= _MAX_ROUNDING for share in (value, value / 100))
    return any(abs(abs(value) - abs(written)) <= _tolerance(abs(written)) for written in figure.values)


def is_same(stated: Figure, figure: Figure) -> bool:
    """Whether `figure` may be `stated`, rounded. A bare number, such as a table's cell, fits any unit."""
    units = {stated.unit, figure.unit}
    if len(units - {""}) == 2 and "ratio" not in units and units & MEASURES and units != {"%", "points"}:
        return False
    shares = (1, 100) if stated.unit == "ratio" else (1,)
    return any(rounds_to(value * scale, figure) for value in stated.values for scale in shares)


def find_calculation(figure: Figure, groups: Sequence[Sequence[Figure]]) -> tuple[str, set[int]] | None:
    """A calculation on two numbers that gives `figure`, and the indexes of their groups. Earlier groups come first."""
    numbers = [(index, each) for index, group in enumerate(groups) for each in group if len(each.values) == 1]
    numbers = [(index, each) for index, each in numbers if not rounds_to(each.values[0], figure)]
    pairs = sorted(permutations(numbers, 2), key=lambda pair: (pair[0][0] != pair[1][0], pair[0][0] + pair[1][0]))
    for (first, one), (second, other) in pairs:
        for expression, result in _calculations(one, other, figure.unit):
            if result > 0 and rounds_to(result, figure):
                return expression, {first, second}
    return None


def _calculations(one: Figure, other: Figure, unit: str) -> Iterator[tuple[str, Fraction]]:
    """Those that make sense for the units."""
    (a,), (b,) = one.values, other.values
    left, right = _written(a), _written(b)
    is_share = unit in ("%", "points")
    units = {one.unit, other.unit}
    are_alike = len(units) == 1 or ("" in units and "%" not in units) or (is_share and not units & MEASURES)
    if not (a and b):
        return
    if are_alike and (one.unit == "%" if is_share else one.unit in (unit, "") or not unit):
        yield f"{left} - {right}", a - b
        yield f"{left} + {right}", a + b
    if are_alike and one.unit != "%" and unit == "%":
        yield f"{left} / {right} * 100", a / b * 100 if a < b else Fraction(0)
        yield f"({_written(max(a, b))} - {_written(min(a, b))}) / {right} * 100", abs(a - b) / b * 100
    if are_alike and unit in ("times", "ratio"):
        yield f"{left} / {right}", a / b
    if not is_share and other.unit == unit and one.unit != unit:
        yield (f"{left} / 100 * {right}", a / 100 * b) if one.unit == "%" else (f"{left} * {right}", a * b)


def _written(number: Fraction) -> str:
    return f"{float(number):,.12g}"


def _tolerance(written: Fraction) -> Fraction:
    """Half a unit of its last significant digit."""
    unit = next((Fraction(10) ** power for power in range(12, -7, -1) if written % Fraction(10) ** power == 0), 0)
    return min(Fraction(unit) / 2, written * _MAX_ROUNDING)
