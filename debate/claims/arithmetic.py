"""Check a calculation that a model proposes, and compare rounded figures."""

import ast
import operator
import re
from collections.abc import Callable, Sequence, Set
from fractions import Fraction
from typing import NamedTuple

from debate.claims.numbers import MEASURES, Figure, with_decimals

CONSTANTS = frozenset(map(Fraction, (0, 1, 2, 4, 7, 12, 24, 52, 60, 100, 365, 1000, 10**6)))
"""Those that need no source: for percentages, means and periods."""

_OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: lambda base, power: Fraction(float(base) ** float(power)),  # an exact power could fill the memory
}
_SYMBOLS = {r"×|\bx\b|(?<=\d)x(?=\d)": "*", "÷": "/", r"\^": "**", r"[^\d.+*/()%-]": " ", r"\( *\)|/ *(?![ \d(])": ""}
_SCALES = (1, 10**3, 10**4, 10**6, 10**9)  # a calculation may be in thousands or millions
_MAX_CHARACTERS = 1000
_MAX_ROUNDING = Fraction(3, 100)


class Step(NamedTuple):
    """One expression of a calculation."""

    text: str
    value: Fraction
    terms: frozenset[Fraction]
    """The known numbers that it uses, itself or through earlier steps."""
    scales: frozenset[int]

    def gives(self, figure: Figure) -> bool:
        scales = (1, 100) if figure.unit in ("%", "points") else (1, *self.scales)
        return any(rounds_to(self.value * scale, figure) for scale in scales)


def work(calculation: str, known: Set[Fraction], earlier: Sequence[Step] = ()) -> list[Step]:
    """The steps of `calculation` that use only `known` numbers, ordinary constants and the results of earlier steps."""
    steps: list[Step] = []
    for line in re.split(r"[;；\n]", calculation[:_MAX_CHARACTERS]):
        sides = (_step(side.strip(), known, [*earlier, *steps]) for side in re.split("[=＝≈:：]", line))
        steps += [step for step in sides if step][:1]
    return steps


def source_of(number: Fraction, known: Set[Fraction]) -> Fraction | None:
    """The known number that `number` stands for: 700 may be 700,000, and 0.05, 0.95 or 1.05 may be 5%."""
    forms = [number * scale for scale in _SCALES] + ([number * 100, abs(1 - number) * 100] if number < 2 else [])
    return next((each for each in ([number] if number in CONSTANTS else forms) if each in known), None)


def _step(text: str, known: Set[Fraction], earlier: Sequence[Step]) -> Step | None:
    expression = with_decimals(re.sub(r"\bE\d+\b", "", text))
    for pattern, symbol in _SYMBOLS.items():
        expression = re.sub(pattern, symbol, expression)
    operands: list[Fraction] = []
    try:
        value = abs(
            _evaluate(ast.parse(re.sub(r"([\d.]+) *%", r"\1e-2", expression).strip(), mode="eval").body, operands)
        )
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError):
        return None
    terms: set[Fraction] = set()
    scales: set[int] = set()
    for number in operands:
        before = [
            step for step in earlier if any(abs(step.value * by - number) <= _tolerance(number) for by in (1, 100))
        ]
        if before:
            terms, scales = terms | before[-1].terms, scales | before[-1].scales
        elif (source := source_of(number, known)) is not None:
            terms.add(source)
            scales.update(scale for scale in _SCALES if number * scale == source)
        elif number not in CONSTANTS:
            return None
    is_echo = len(operands) < 2 or (value in operands and not {0, 1}.isdisjoint(operands))
    return Step(text, value, frozenset(terms), frozenset(scales)) if terms and not is_echo else None


def _evaluate(node: ast.expr, operands: list[Fraction]) -> Fraction:
    """The value of `node`. Its numbers are added to `operands`."""
    match node:
        case ast.Constant(value=float() as number):
            operands.append(Fraction(str(number)))
            return operands[-1]
        case ast.UnaryOp(ast.USub(), operand):
            return -_evaluate(operand, operands)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left, operands), _evaluate(right, operands))
    raise ValueError


def rounds_to(value: Fraction, figure: Figure) -> bool:
    """Whether `value` may be written as `figure`: 26.8 as 27, and 64% as two thirds, but not 52 as 50."""
    if figure.unit == "ratio":
        return any(abs(share - figure.values[0]) <= _MAX_ROUNDING for share in (value, value / 100))
    return any(abs(abs(value) - abs(written)) <= _tolerance(abs(written)) for written in figure.values)


def is_result(value: Fraction, figure: Figure) -> bool:
    """Whether `value` may be written as `figure`, if the figures that it comes from have an unknown scale."""
    return Step("", value, frozenset(), frozenset(_SCALES)).gives(figure)


def is_same(stated: Figure, figure: Figure) -> bool:
    """Whether `figure` may be `stated`, rounded. A bare number, such as a table's cell, fits any unit."""
    units = {stated.unit, figure.unit}
    if len(units - {""}) == 2 and "ratio" not in units and units & MEASURES:
        return False
    is_share = stated.unit == "ratio" or (not stated.unit and figure.unit == "%" and abs(stated.values[0]) < 1)
    shares = (1, 100) if is_share else (1,)
    return any(rounds_to(value * scale, figure) for value in stated.values for scale in shares)


def _tolerance(written: Fraction) -> Fraction:
    """Half a unit of its last significant digit."""
    unit = next((Fraction(10) ** power for power in range(12, -7, -1) if written % Fraction(10) ** power == 0), 0)
    return min(Fraction(unit) / 2, written * _MAX_ROUNDING)
