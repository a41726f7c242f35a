"""Show a workbook's number as its format does, but a date always in ISO form."""

import operator
import re
from contextlib import suppress
from datetime import datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+')
_CONDITION = re.compile(r"\[([<>]=?|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_CURRENCY = re.compile(r"\[\$([^]-]*)[^]]*\]")
_LAYOUT = re.compile(r'("[^"]*"|\\.)|\[[^]]*\]|[_*].')  # colours and padding
_LITERAL = r'(?:"[^"]*"|\\.|[^"\\#0?])*'
_PARTS = re.compile(
    rf"({_LITERAL}?)(General|[#0][#0?,]*?|(?=\.))(?:(\.|\\\.|!\.|\"\.\")([#0?]*))?(,*)(?!,)({_LITERAL})"
)


def show_number(value: float, code: str, epoch: datetime) -> tuple[str, float | None]:
    """The text, and the value in the text's unit if the text does not give it exactly."""
    from openpyxl.utils.datetime import from_excel

    if _is_date(code):
        with suppress(OverflowError, ValueError):
            if re.search(r"\[h+\]", code):
                minutes, seconds = divmod(round(abs(value) * 86_400), 60)
                return f"{'-' * (value < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}", None
            moment = from_excel(value % 1 if re.match(r"(?:\[.*\])?h", code) else value, epoch)
            return str(moment).removesuffix(" 00:00:00"), None
    number = Decimal(f"{value:.15g}") if isinstance(value, float) else Decimal(value)
    section = _section(value, code)
    if re.fullmatch(r"0+(?:\\?-0+)+", section) and number == abs(int(number)):  # a postcode
        digits = iter(f"{number:0{section.count('0')}f}")
        return re.sub("0", lambda _: next(digits), section.replace("\\", "")) + "".join(digits), None
    before, whole, point, decimals, commas, after = _parts(section)
    percents = re.sub(r'"[^"]*"|\\.', "", before + after).count("%")
    # Japanese sheets show 万 with a literal point before the last digits.
    number = number.scaleb(2 * percents - 3 * len(commas) - (len(decimals) if len(point) > 1 else 0))
    if whole == "General":
        rounded, digits_text = number, f"{abs(number):f}"
    else:
        rounded = number.quantize(Decimal(1).scaleb(-len(decimals)), ROUND_HALF_UP, Context(prec=400))
        width = whole.count("0") + bool(decimals) + len(decimals)
        digits_text = f"{abs(rounded):,f}" if "," in whole else f"{abs(rounded):f}".zfill(width)
    before, after = (re.sub(r'["\\]', "", text) for text in (before, after))
    sign = "-" if rounded < 0 and not re.search("[-−(▲△]", before) and not after.endswith("-") else ""
    is_unclear = rounded != number or rounded.as_tuple().exponent == -3  # 1.250 could be taken for 1,250
    return f"{sign}{before}{digits_text}{after}".strip(), float(number) if is_unclear else None


@lru_cache(maxsize=256)
def _is_date(code: str) -> bool:
    from openpyxl.styles.numbers import is_date_format

    return bool(is_date_format(code))


@lru_cache(maxsize=256)
def _parts(section: str) -> tuple[str, ...]:
    """A fraction, an exponent or any other format that is not understood gives the plain value."""
    match = _PARTS.fullmatch(_LAYOUT.sub(r"\1", _CURRENCY.sub(r'"\1"', section)))
    return match.groups("") if match else ("", "General", "", "", "", "")


def _section(value: float, code: str) -> str:
    """A format has parts for positive numbers, negative numbers and zero, unless they state their own conditions."""
    sections: list[str] = _SECTION.findall(code) or ["General"]
    if not _CONDITION.search(code):
        return sections[1 if value < 0 and len(sections) > 1 else 0]
    for section in sections:
        if not (condition := _CONDITION.search(section)) or _COMPARISONS[condition[1]](value, float(condition[2])):
            return section
    return "General"
