"""Read the numbers and dates in a table's cells, as people write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from math import prod
from typing import NamedTuple

NIL = re.compile(r"[$€£¥]? ?(?:[-−–—―－ー]+|nil)? ?%?", re.IGNORECASE)
"""An empty cell, or a dash for nothing."""

_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("￥−–▲△’", "¥----'")
_CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥₹₩₽₺₪฿]|Rs\.?|USD|EUR|GBP|JPY|CHF|INR|CNY|RMB|CAD|AUD|SEK|NOK|DKK")
_JAPANESE_POWERS = {"百": 2, "千": 3, "万": 4, "億": 8, "兆": 12}
_POWERS = {"k": 3, "K": 3, "thousand": 3, "lakh": 5, "m": 6, "M": 6, "million": 6, "crore": 7, "bn": 9, "billion": 9}
_UNIT = r"(?!st|nd|rd|th|[ap]m)[a-zł]{2,7}|[ghlmt]|[円人名件個台本枚回社点日]|時間"
_PART = re.compile(r"(\.?\d(?:[\d,.' ]*\d)?)(?: ?([百千万億兆]+) ?)?")
_AMOUNT = re.compile(
    rf"(?P<before>[-+( ]*(?P<currency>{_CURRENCY.pattern})?[-+( ]*)(?P<parts>(?>{_PART.pattern})+)"
    rf"(?P<exponent>[eE][-+]\d\d?)?(?P<multiple> ?(?:{'|'.join(_POWERS)})\b)?(?P<close>\)?)"
    rf"(?P<unit> ?(?:%|{_CURRENCY.pattern}|{_UNIT}))?(?P<end> ?[-)]?)"
)
_WITH_POINT = re.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.\d+)?")
_SWAPPED_MARKS = str.maketrans(",.", ".,")
_MAX_CHARACTERS = 40
_MAX_PLAIN_DIGITS = 15  # a longer run is a code, which a float would change

_TIME = re.compile(r"[ T](\d\d?):(\d\d(?::\d\d)?)(?:\.\d+)?Z? ?([AP]M)?\Z", re.IGNORECASE)
_DATE_FORMATS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_MONTH_FORMATS = ("%Y %m", "%m %Y", "%b %Y", "%B %Y")


class Amount(NamedTuple):
    value: Decimal
    currency: str = ""
    multiple: str = ""
    """Such as `k` or `万`, by which `value` has been multiplied."""
    unit: str = ""
    scale: int = 1
    """What `multiple` stands for."""


def read_amount(cell: str, *, decimal_comma: bool = False) -> Amount | None:
    """None for text, and for a code such as 007."""
    if len(cell) > _MAX_CHARACTERS or not (match := _AMOUNT.fullmatch(cell.translate(_HALF_WIDTH))):
        return None
    value, parts = Decimal(0), _PART.findall(match["parts"])
    for written, multiple in parts:
        digits = written.translate(_SWAPPED_MARKS) if decimal_comma else written
        if not _WITH_POINT.fullmatch(digits) or (digits.isdigit() and len(digits) > _MAX_PLAIN_DIGITS):
            return None
        scale = prod(10 ** _JAPANESE_POWERS[each] for each in multiple)
        if value and scale > 1 and value < scale * 10:  # 3千5百万
            value *= 10 ** _JAPANESE_POWERS[multiple[-1]]
        value += Decimal(re.sub("[,' ]", "", digits) + (match["exponent"] or "")) * scale
    currency, unit = match["currency"] or "", match["unit"] or ""
    if match["multiple"] and match["multiple"].strip() == "m" and not (currency or unit):  # metres or minutes
        unit = match["multiple"]
    elif match["multiple"]:
        multiple, scale = match["multiple"], 10 ** _POWERS[match["multiple"].strip()]
        value *= scale
    is_negative = "-" in match["before"] + match["end"] or "(" in match["before"]
    return Amount(-value if is_negative else value, currency, multiple, unit, scale)


def read_amounts(cells: Sequence[str], *, decimal_comma: bool = False) -> list[Amount | None]:
    """The cells of one column. `decimal_comma` decides only if they all read both ways, as 1.250 does."""
    usual = {cell: read_amount(cell, decimal_comma=decimal_comma) for cell in set(cells)}
    if any(amount is None and read_amount(cell, decimal_comma=not decimal_comma) for cell, amount in usual.items()):
        other = {cell: read_amount(cell, decimal_comma=not decimal_comma) for cell in usual}
        usual = max(usual, other, key=lambda amounts: sum(map(bool, amounts.values())))
    return [usual[cell] for cell in cells]


def has_decimal_comma(cell: str) -> bool:
    """Whether `cell` is a number only with a decimal comma, as 3,5 and 1.250.000 are."""
    return ("," in cell or cell.count(".") > 1) and not read_amount(cell) and is_amount(cell)


def is_amount(cell: str) -> bool:
    return bool(read_amount(cell) or read_amount(cell, decimal_comma=True))


def read_dates(cells: Sequence[str]) -> list[dict[str, str]]:
    """Each way to read all `cells` as dates, from cell to ISO form. 03/04/2026 alone has two."""
    readings: list[dict[str, str]] = []
    for form in (*_DATE_FORMATS, "%d %m %y", "%m %d %y", *_MONTH_FORMATS):
        with suppress(ValueError):
            if (reading := {cell: _iso_date(cell, form) for cell in dict.fromkeys(cells)}) not in readings:
                readings.append(reading)
    return readings


def _iso_date(cell: str, form: str) -> str:
    text, clock = cell[:_MAX_CHARACTERS].translate(_HALF_WIDTH), ""
    if time := _TIME.search(text):
        hour = int(time[1]) % 12 + 12 * (time[3].upper() == "PM") if time[3] else int(time[1])
        text, clock = text[: time.start()], f" {hour:02}:{time[2]}"
    text = re.sub(r"令和(\d+)", lambda era: str(2018 + int(era[1])), text)
    day = datetime.strptime(re.sub(r"(?:[-/.,年月日 ]|(?<=\d)(?:st|nd|rd|th))+", " ", text).strip(), form)
    return day.date().isoformat()[: 7 if form in _MONTH_FORMATS else None] + clock
