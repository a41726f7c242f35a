"""Find the figures in a sentence, with their values and units.

Numbers may be written as 1,200, 12,50,000, 1.250.000, twelve hundred, 千二百 or 1億2,000万. Numbers that only identify
something, such as dates, rounds and list items, are skipped. All patterns here are compiled with IGNORECASE.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache

import regex

from debate.text.terms import STOP_WORDS, terms

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = {word: value for value, word in enumerate(_SMALL.split())}
_WORD_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)} | {"a": 1}
_KANJI = str.maketrans("〇一二三四五六七八九", "0123456789")
_STEPS = {"十": 10, "百": 100, "千": 1000, "hundred": 100, "dozen": 12}
_SCALES = {
    **dict.fromkeys(("thousand", "k"), 10**3),
    **dict.fromkeys(("million", "m", "mn"), 10**6),
    **dict.fromkeys(("billion", "b", "bn"), 10**9),
    **dict.fromkeys(("trillion", "tn", "兆"), 10**12),
    **dict.fromkeys(("lakh", "lakhs", "lac", "lacs"), 10**5),
    **dict.fromkeys(("crore", "crores", "cr"), 10**7),
    "万": 10**4,
    "億": 10**8,
}
# Every number that is spelt out in English contains one of these.
_NUMBER_WORDS = frozenset(
    _WORD_VALUES.keys() - {"a"} | {"hundred", "dozen", "thousand", "million", "billion", "trillion", "lakh", "crore"}
)

# 42.500 alone is a decimal: only its document can show that the dot groups thousands (see `statements.plain_text`).
_DOTTED = r"(?!192\.168\.)[1-9]\d{0,2}(?:(?:\.\d{3}){2,6}(?:,\d{1,9})?|\.\d{3},\d{1,2})"
_GROUPED = r"\d{1,3}(?:,\d\d){0,6}(?:[, ]\d{3}(?!\d)){1,6}(?:[.,]\d{1,9})?"
_DIGITS = rf"(?:{_DOTTED}|{_GROUPED}|\d{{1,18}}(?:[.,]\d{{1,18}})?|\.\d{{1,9}})(?!\d|[.,]\d)"
_ONES = "|".join(_SMALL.split()[1:10])
_WORD = rf"(?:(?:{'|'.join(_TENS.split())})(?:[- ](?:{_ONES}))?|{'|'.join(_SMALL.split())})\b"
_BIG = r"[-\s](?:hundred|dozen|thousand|million|billion|trillion|(?:lakh|lac|crore)s?|cr)\b"
_SPELLED = (
    rf"\b(?:{_WORD}(?: and a half)?|(?:half )?a(?={_BIG}))(?:{_BIG}(?:(?: and)? {_WORD})?){{0,6}}"
    rf"(?: point(?: (?:zero|{_ONES})\b){{1,3}}(?!{_BIG}))?"
)
_JAPANESE = (
    rf"(?:{_DIGITS}|[〇一二三四五六七八九十百千]{{1,12}}(?:[・点][〇一二三四五六七八九]{{1,3}})?)"
    rf"(?: ?[十百千万億兆](?:{_DIGITS}|[一二三四五六七八九])?){{0,12}}"
)
# A lone "m" is metres or minutes unless a currency sign says otherwise.
_SHORT_SCALE = r"(?:k|mn|bn|tn|cr|(?-i:[MB])|(?<=[$€£¥][-–\d.,]{1,20})[mb])(?![a-z])"
# One number with its multipliers.
_NUMBER = rf"(?-x:{_DIGITS}(?:(?:{_BIG}){{1,2}}|{_SHORT_SCALE}| bn\b)|{_JAPANESE}|{_SPELLED})"

# The spellings of each unit. Two figures are equal only if their units have the same key here.
_CURRENCIES = {
    "USD": r"US\$|USD|\$",
    "EUR": "€|EUR",
    "GBP": "£|GBP",
    "JPY": "¥|JPY",
    "INR": r"₹|INR|(?-i:Rs)\.?",
    "AUD": r"AU?\$|AUD",
    "CAD": r"CA?\$|CAD",
}
# Longer spellings come before those that they begin with.
_UNITS = {
    "points": r"percentage[- ]points?|% ?points?|%?ポイント|points?|pts?|pp|点",
    "%": r"%|per ?cent|pct|パーセント|割",
    "times": r"x|×|times|fold|倍",
    "USD": r"(?:US )?dollars?|USD|\$(?!\d)|米?ドル",
    "EUR": r"euros?|EUR|€(?!\d)|ユーロ",
    "GBP": r"pounds?|GBP|£(?!\d)|ポンド",
    "INR": r"rupees?|INR|₹(?!\d)|ルピー",
    "JPY": r"yen|JPY|円",
    "cent": r"cents?|セント",
    "year": r"years?|yrs?|年間?",
    "month": r"months?|[かカヵヶケ箇]月",
    "week": r"weeks?|週間?",
    "day": r"days?|日間?",
    "hour": r"hours?|hrs?|h|時間",
    "minute": r"minutes?|mins?|分間?",
    "second": r"seconds?|secs?|秒",
    "ms": r"milliseconds?|ms|ミリ秒",
    "m²": r"square met(?:er|re)s?|m[2²]|㎡|平方メートル|平米",
    "ft²": r"square f[eo]{2}t|sq\.? ?ft",
    "km": r"kilomet(?:er|re)s?|km|キロメートル",
    "m": r"met(?:er|re)s?|m|メートル",
    "mile": r"miles?|マイル",
    "kg": r"kilograms?|kg|キログラム",
    "tonne": r"ton(?:ne)?s?|トン",
    "degree": r"°C?|℃|degrees?(?: Celsius)?(?! F)|度",
    **{symbol: symbol for symbol in ("kWh", "MWh", "GWh", "TWh", "kW", "MW", "GW", "KB", "MB", "GB", "TB", "mph")},
}
_PEOPLE = r"people|persons?|employees?|staff|workers?|人|名"
_COUNTERS = r"[件社台個回歳校国店本冊枚戸基坪票席]|世帯|拠点|店舗|[かカヵヶ箇][国所]|キロ"

_SIGN = rf"(?<![a-z])(?:{'|'.join(_CURRENCIES.values())}|(?-i:[A-Z]{{1,2}})\$)"
_UNIT = rf"(?-x:{'|'.join(_UNITS.values())}|{_PEOPLE}|{_COUNTERS})(?!(?<=[a-z])[a-z])"
MEASURES = frozenset(_CURRENCIES) | frozenset(_UNITS)
"""The units that measure. Any other unit is a thing counted."""

_UNIT_SPELLINGS = (*_CURRENCIES.items(), *_UNITS.items(), ("people", _PEOPLE))

# Maps one character to one, so offsets stay valid in the original text.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("￥−〜\u3000\xa0\u202f*_", "¥-~     ")
_MONTH = r"(?-i:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t?ember|ober)?\b"
_LABELS = rf"""
      ^[\s\#>-]{{0,8}} \(?\d{{1,3}}[.)、](?!\d) | \(\d{{1,2}}\) | \[[\d,\s–-]{{1,20}}\] | https?://\S+
    | (?: \b(?:rounds?|turns?|lines?|pages?|sections?|chapters?|articles?|tables?|figures?|steps?|points?|options?
               |paragraphs?|phases?|questions?|arguments?|versions?|seats?|agents?|speakers?|items?)
        | \b(?:pp?|no|fig)\. | [¶§\#] | ラウンド | ターン )
      \ ?(?>(?&NUMBER)(?:(?:[-–]|\ and\ )\d{{1,3}}\b)?) (?<!lion|sand|[万億]|\d,\d{{3}}) (?!\ ?(?&UNIT))
    | (?:第|令和|平成|昭和)(?&NUMBER)[年回]? | (?![a-z])(?&NUMBER)(?:[つ点回番行人年日]目|ページ|ラウンド|ターン)
    | \d{{1,4}}[-/]\d{{1,2}}[-/]\d{{1,4}} | \d{{1,2}}:\d\d | \b24/7\b | \d{{1,2}}\ ?[ap]\.?m\b
    | (?<![\d.])\d{{1,4}}(?:st|nd|rd|th|s)\b
    | \d{{1,2}}月(?:\d{{1,2}}日)? | \d{{1,2}}時(?!間)(?:\d{{1,2}}分)?
    | (?:(?:1[5-9]|20)\d\d|[一二][〇九][〇一二三四五六七八九]{{2}})\ ?年
    | \b{_MONTH}\.?\ \d{{1,2}}\b(?![.,]\d|\ ?(?&UNIT)) | \b\d{{1,2}}\ {_MONTH}
    | (?<![十〇一二三四五六七八九百])十分(?![間の]) | 十人十色 | 人一倍 | 百八十度 | 百分率
    | [二三]度 | [数何][十百千万億]+
    | \b401\ ?\(?k\b | (?-i:For|Against|Neutral)\ [1-4]\b(?![.,]\d|[-\ ]?(?&UNIT)|\ \w+lion)
    """
# "From 18% to 12%" and "by 5% to 12%" are two figures each, not a range.
_THROUGH = r"(?-x:[-–]| ?~ ?|(?<!\b(?:from|by) \S+) to )"
_FIGURE = rf"""
      (?P<multiple>\b(?-i:[Tt]wice(?=\ as\b)|[Dd]oubled|[Tt]ripled|[Qq]uadrupled)\b)
    | (?<![a-z\d]|\d[.,]|[a-z]-)
      (?: (?P<whole>(?&NUMBER))(?:分の|人に(?=[1一]人))(?P<part>(?&NUMBER))人?
        | (?P<part>(?&NUMBER)) (?:(?<!\d\d)\ in\ |\ out\ of\ |/(?=\d+\ of)) (?!(?:19|20)\d\d) (?P<whole>(?>(?&NUMBER)))
          (?!\ ?(?&UNIT)(?<!people|employees|workers|staff))
        | (?P<part>(?&NUMBER)|\ba)[-\ ](?P<share>(?-i:third|quarter|fifth|tenth))s?(?=\ of\b)
        | (?P<minus>(?<![a-z\d%)万億円人件])-|(?<!\S)–|[▲△]|マイナス)?
          (?:(?P<sign>{_SIGN})\ ?(?P<minus>-)?)?
          (?: (?P<low>(?&NUMBER)) (?:(?P<twice>(?&UNIT))(?={_THROUGH}(?&NUMBER)(?P=twice)))? {_THROUGH} (?P=sign)? )?
          (?P<number>(?&NUMBER)) \+?
          (?: [-\s]{{0,3}} (?P<unit>(?&UNIT)) (?:(?<=割)(?P<tenths>[\d一二三四五六七八九])分)? | (?![a-z]) )
      )
    """
_NOUNS = regex.compile(r"(?:[-\s]{1,3}(\p{Ll}{2,})){1,3}|(\p{Katakana}[\p{Katakana}ー]+)")
_PRODUCT_NAME = regex.compile(r"(?<=\w[,:]? )\p{Lu}\w* \Z")
_POINTS_OF_CHANGE = re.compile(r"\b(?:up|down|by|rose|fell|dropped|gained|lost) \Z")
_AGE_GROUP = re.compile(
    r"[- ]olds\b|[- ]old (?:can|could|is|has|may|who|will|would)\b"
    r"|(?<=歳)(?:[とや・、]\d+歳|の(?:若者|人|子|高校生|有権者))"
)
_RHETORICAL_NOUNS = frozenset(
    ["reason", "argument", "thing", "way", "question", "claim", "side", "option", "flaw", "problem", "issu"]  # stems
)
_MULTIPLES = {"twice": 2, "doubled": 2, "tripled": 3, "quadrupled": 4}
_SHARES = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_FIGURE_WORDS = _NUMBER_WORDS | _MULTIPLES.keys() | _SHARES.keys() | {f"{share}s" for share in _SHARES}
_NUMERAL = re.compile(r"[\d〇一二三四五六七八九十百千]")
_LETTERS = re.compile("[a-z]+")


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    values: tuple[Fraction, ...]
    """One value, or the two ends of a range."""
    unit: str
    """A canonical unit name, the thing counted, or empty for a bare number."""
    notable: bool = True
    """False for phrases that are usually not factual claims: "one day", "three reasons", "18-year-olds"."""

    def equals(self, other: "Figure") -> bool:
        return (self.values, self.unit) == (other.values, other.unit)


def find_figures(sentence: str) -> list[Figure]:
    """The figures of `sentence`, in order."""
    if not may_have_figures(sentence):
        return []
    labels, figures = _patterns()
    text = labels.sub(lambda label: "\0" * len(label[0]), sentence.translate(_NARROW))
    return [figure for match in figures.finditer(text) for figure in _parse_match(match)]


def may_have_figures(sentence: str) -> bool:
    """A quick first test, which most sentences fail."""
    plain = sentence if sentence.isascii() else sentence.translate(_NARROW)
    return bool(_NUMERAL.search(plain)) or not _FIGURE_WORDS.isdisjoint(_LETTERS.findall(plain.lower()))


def with_decimals(text: str) -> str:
    """`text` with each number as a plain decimal, for a calculation."""
    number = regex.compile(_NUMBER, regex.IGNORECASE)
    return number.sub(lambda match: f"{float(_parse_number(match[0])):.12f}", text.translate(_NARROW | {ord("*"): "*"}))


@cache
def _patterns() -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    """The label and figure patterns. Compiled on first use, because most debates never need them."""
    # No match starts inside a word or at a space. Checking that first avoids trying every alternative there.
    start = r"(?!(?<=[a-z])(?!http)[a-z]|(?<=.)\ )"
    parts = f"(?(DEFINE)(?P<NUMBER>{_NUMBER})(?P<UNIT>{_UNIT}))"
    words = "|".join(sorted({word[:3] for word in _FIGURE_WORDS}))
    figure = rf"(?=[^a-z]|a\b|half|{words}|{_SIGN})(?:{_FIGURE})"
    flags = regex.VERBOSE | regex.IGNORECASE | regex.MULTILINE
    return regex.compile(f"{start}(?:{_LABELS}){parts}", flags), regex.compile(f"{start}{figure}{parts}", flags)


def _parse_match(match: regex.Match[str]) -> Iterator[Figure]:
    if match["multiple"]:
        yield Figure(*match.span(), (Fraction(_MULTIPLES[match["multiple"].lower()]),), "times")
    elif match["part"]:
        whole = _SHARES[match["share"]] if match["share"] else _parse_number(match["whole"])
        if whole:
            yield Figure(*match.span(), (_parse_number(match["part"]) / whole,), "ratio")
    elif match["sign"] or match["unit"] or not re.fullmatch(r"(?:1[5-9]|20)\d\d", match["number"]):
        unit, end = _unit(match)
        values = _values(match)
        yield Figure(match.start(), end, values, unit, _is_notable(match, unit, values[-1]))


def _values(match: regex.Match[str]) -> tuple[Fraction, ...]:
    values = [_parse_number(number) for number in (match["low"], match["number"]) if number]
    if match["low"] and values[0] * _scale(match["number"]) <= values[1]:
        values[0] *= _scale(match["number"])
    if match["unit"] == "割":
        values = [value * 10 for value in values]
        values[-1] += _parse_number(match["tenths"] or "0")
    if match["minus"]:
        values[0] = -values[0]
    return tuple(values)


def _unit(match: regex.Match[str]) -> tuple[str, int]:
    """The figure's unit, and where the figure ends."""
    if spelling := match["sign"] or match["unit"]:
        return _unit_name(spelling) or spelling, match.end()
    following = _NOUNS.match(match.string, match.end())
    noun, end = "", match.end()
    for start, stop in following.spans(1) + following.spans(2) if following else ():
        word = match.string[start:stop]
        if word in STOP_WORDS:
            break
        # In "80 remote employees", the thing counted is the plural.
        plural = word.endswith("s") or _unit_name(word) == "people"
        if plural or not noun:
            noun, end = word, stop
        if plural:
            break
    return _unit_name(noun) or "".join(terms(noun)), end


def _is_notable(match: regex.Match[str], unit: str, value: Fraction) -> bool:
    spelled = not re.search(r"\d", match[0])
    if match["sign"] or unit == "%":
        return True
    if _AGE_GROUP.match(match.string, match.end()):
        return False
    if unit in MEASURES:
        if unit == "points" and value < 10 and value.denominator == 1:
            before = match.string[: match.start()][-12:]
            return bool(re.search("percent|%|pp|ポイント", match[0]) or _POINTS_OF_CHANGE.search(before))
        return value != 1 or not (spelled or match[0].endswith(("日", "年")))
    if unit in _RHETORICAL_NOUNS or (
        not match["unit"] and _PRODUCT_NAME.search(match.string[: match.start()][-40:]) and value < 1000
    ):
        return False  # "3 reasons", "Windows 11"
    if spelled:
        return bool(unit) and value > 10
    return value > 1 if unit else value >= 100 or value.denominator > 1


@lru_cache(maxsize=1024)
def _parse_number(number: str) -> Fraction:
    """The exact value of a match of `_NUMBER`."""
    # IGNORECASE also takes these for "s" and "i".
    spelling = number.translate(str.maketrans("ſıİ", "sii")).lower().replace(" and a half", " half")
    whole, _, decimals = spelling.replace("half a ", "half ").partition(" point ")
    whole = regex.sub("[・点]", ".", whole.translate(_KANJI))
    total = group = last = Fraction(0)
    for token in regex.findall(r"[\d.](?:[\d.,]| (?=\d))*|[a-z]+|\p{Han}", whole):
        if token in _SCALES:
            part = group + last
            total = total + part * _SCALES[token] if part else total * _SCALES[token]
            group = last = Fraction(0)
        elif token in _STEPS:
            group, last = group + (last or 1) * _STEPS[token], Fraction(0)
        elif token != "and":
            last += (
                Fraction(1, 2)
                if token == "half"
                else _WORD_VALUES[token]
                if token in _WORD_VALUES
                else _parse_digits(token)
            )
    return total + group + last + Fraction("0." + "".join(str(_WORD_VALUES[word]) for word in decimals.split()) + "0")


def _scale(number: str) -> int:
    """The multiplier at the end of `number`, which the lower end of "10-15 million" shares."""
    ending = regex.search(r"(?:[a-z]+|[万億兆])\Z", number.lower())
    return _SCALES.get(ending[0], 1) if ending else 1


def _parse_digits(token: str) -> Fraction:
    if regex.fullmatch(_DOTTED, token):
        token = token.translate(str.maketrans(",", ".", "."))
    # A comma that starts no group of three digits, or of an Indian two, is a decimal comma.
    plain = regex.sub(r"[, ](?=(?:\d\d,)*\d{3}(?!\d))", "", token).replace(",", ".").replace(" ", "")
    whole, _, decimals = plain.rpartition(".") if "." in plain else (plain, "", "")
    return Fraction(f"0{whole.replace('.', '')}.{decimals}0")


@lru_cache(maxsize=1024)
def _unit_name(spelling: str) -> str | None:
    """The canonical name of a unit."""
    return next(
        (name for name, pattern in _UNIT_SPELLINGS if regex.fullmatch(pattern, spelling, regex.IGNORECASE)), None
    )
