"""Count the items of automatic lists, and write their numbers as the document shows them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

# A style of numbering is named by its first number.
_ALPHABETS = {
    alphabet[0]: alphabet
    for alphabet in (
        "abcdefghijklmnopqrstuvwxyz",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
        "абвгдежзиклмнопрстуфхцчшщыэюя",
        "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
        "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
        "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス",
        "甲乙丙丁戊己庚辛壬癸",
        "가나다라마바사아자차카타파하",
    )
}
_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40, "X": 10}
_ROMAN |= {"IX": 9, "V": 5, "IV": 4, "I": 1}
_KANJI = ["", *"一二三四五六七八九"]
_MAX_TEMPLATE_CHARACTERS = 100


class Level(NamedTuple):
    template: str
    """`%1.%2` stands for the numbers of the first two levels."""
    style: str = "1"
    start: int = 1
    restarts_after: int = 9
    """An item of one of this many outermost levels restarts it."""


def next_label(counts: dict[int, int], levels: Mapping[int, Level], depth: int) -> str:
    """Count an item in `counts`, which holds the list's last number at each depth, from 0."""
    for other, level in levels.items():
        if other < depth:
            counts.setdefault(other, level.start)
        elif other == depth:
            counts[depth] = counts.get(depth, level.start - 1) + 1
        elif depth < level.restarts_after:
            counts.pop(other, None)
    numbers = {f"%{at + 1}": _spell(counts.get(at, level.start), level.style) for at, level in levels.items()}
    template = levels.get(depth, Level("")).template[:_MAX_TEMPLATE_CHARACTERS]
    return re.sub(r"%\d", lambda found: numbers.get(found[0], ""), template)


def _spell(number: int, style: str) -> str:
    """In digits if the style is unknown, or has no such number."""
    if style in _ALPHABETS and 0 < number < 1000:
        repeats, index = divmod(number - 1, len(_ALPHABETS[style]))
        return _ALPHABETS[style][index] * (repeats + 1)
    if style in ("I", "i") and 0 < number < 4000:
        roman = ""
        for letters, value in _ROMAN.items():
            count, number = divmod(number, value)
            roman += letters * count
        return roman if style == "I" else roman.lower()
    if style == "一" and 0 < number < 1000:
        places = ((number // 100, "百"), (number // 10 % 10, "十"))
        return "".join(_KANJI[digit].strip("一") + unit for digit, unit in places if digit) + _KANJI[number % 10]
    if style == "①" and 0 < number <= 20:
        return chr(ord("①") + number - 1)
    if style == "1st":
        return f"{number}{'th' if number // 10 % 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    return f"{number:02}" if style == "01" else str(number)
