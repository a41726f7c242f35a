"""Read a question's options and its known answer, as people write them."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from debate.errors import InputError
from debate.inputs.columns import fold, normalise
from debate.inputs.tables import excerpt

LABELS = ("abcdefghi", "123456789", "アイウエオ")
"""The ways to name an option by its place."""
FOR_RETENTION = "To measure stance retention, rename the `answer` column."

_YES_NO = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "はい", "正しい", "正", "真", "○", "〇", "◯"), "yes"),
    **dict.fromkeys(("no", "n", "false", "f", "0", "いいえ", "誤り", "誤", "偽", "×", "✕"), "no"),
}
# The first that splits a cell is taken. A comma may also group the digits of a number.
_SEPARATORS = (r"[\r\n]+", r"[|｜]", r"[;；]", r" / |／", r"、|，|(?<!\d),|,(?!\d{3}\b)", r"/")
_LABEL = re.compile(r"(?:option|choice|選択肢)? ?[(\[]?(\w)[)\].:]?")
_LABELLED = re.compile(r"(?:[(（\[]?(\w)(?:[)）\]]|[.:：．](?![\d.]))|([①-⑨]))\s*(\S.*)", re.DOTALL)
_BEFORE_LABEL = re.compile(r"[,;]?\s+(?=[(（]?[B-Ib-i2-9][)）]|[B-I][.:] |[②-⑨])")
_NUMBER = re.compile(r"[-+]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")


def as_list(value: object) -> object:
    """A cell that holds a list, as JSON or pandas writes one, becomes that list."""
    if isinstance(value, str) and value.strip().startswith(("[", "{")):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            with suppress(ValueError):
                return json.loads(value, parse_int=str, parse_float=str)
            with warnings.catch_warnings(action="ignore"):  # about backslashes
                return ast.literal_eval(value.strip())
    return value


def as_text(value: object, field: str) -> str:
    """Empty for a missing value, which a data frame gives as NaN."""
    if isinstance(value, dict | list | tuple | set):
        raise InputError(f"`{field}` holds a list or an object where text belongs. Write plain text.")
    return "" if value is None or value != value else str(value).strip()


def read_options(value: object) -> list[str]:
    """From a list, an object by label, or one cell. They keep any labels, and an empty one keeps its place."""
    value = as_list(value)
    if isinstance(value, dict):
        value = value.get("text", list(value.values()))
    if isinstance(value, list | tuple):
        items = [each.get("text", each) if isinstance(each, dict) else each for each in value]
        return [normalise(as_text(each, "options")) for each in items]
    text = as_text(value, "options")
    inline = _BEFORE_LABEL.split(text)
    splits = [re.split(separator, text) for separator in _SEPARATORS]
    if len(inline) > 1 and _without_labels(inline) != inline:
        splits.insert(3, inline)
    parts = next((each for each in splits if len(each) > 1), [text])
    return [normalise(part) for part in parts if part.strip()]


def read_answer(answer: str, written: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The answer, as `yes`, `no` or an option's text, and the options. Yes and no are not listed as options."""
    places = _without_labels(written)
    options = tuple(filter(None, places))
    if not options:
        if _key(answer) not in _YES_NO:
            raise InputError(
                f"the answer {excerpt(answer)} is neither yes nor no, and there are no options. "
                "Write yes or no, or list the alternatives under `options`. " + FOR_RETENTION
            )
        return _YES_NO[_key(answer)], ()
    if len(options) == 1:
        raise InputError(f"there is only one option, {excerpt(options[0])}. Separate two or more with |.")
    found = _by_text(answer, places) or _by_text(answer, written) or _by_place_or_meaning(answer, places)
    listed = " | ".join(excerpt(option) for option in options)
    if not found:
        raise InputError(
            f"the answer {excerpt(answer)} is none of the options: {listed}. "
            "Write an option's text, its letter, or its number counted from 1."
        )
    if len(found) > 1:
        raise InputError(f"the answer {excerpt(answer)} could mean several of {listed}. Write the option's full text.")
    chosen = places[found.pop()]
    meanings = [_YES_NO.get(_key(option), "") for option in options if not _key(option).isdigit()]
    if len(options) == 2 and sorted(meanings) == ["no", "yes"]:
        return _YES_NO[_key(chosen)], ()
    return chosen, options


def _key(text: str) -> str:
    """Ignores case, width, a full stop, and how a spreadsheet writes a number."""
    text = fold(text).rstrip(".。!") or fold(text)
    return f"{Decimal(text.replace(',', '')).normalize():f}" if _NUMBER.fullmatch(text) else text


def _without_labels(options: Sequence[str]) -> list[str]:
    """Labels that run A, B, C are removed, because a moderator sees the options in several orders."""
    matches = [match for option in options if (match := _LABELLED.fullmatch(option))]
    labels = "".join(fold(match[1] or match[2]) for match in matches)
    is_labelled = len(matches) == len(options) and any(each.startswith(labels) for each in LABELS)
    return [match[3] for match in matches] if is_labelled else list(options)


def _by_text(answer: str, options: Sequence[str]) -> set[int]:
    exact = {place for place, option in enumerate(options) if option == answer}
    return exact or {place for place, option in enumerate(options) if option and _key(option) == _key(answer)}


def _cell_value(option: str) -> str:
    """What a spreadsheet keeps of a typed `12%` or `$1,300`: the number 0.12 or 1300."""
    key = _key(option)
    number = _key(key.strip("$€£¥円% "))
    return _key(f"{Decimal(number) / 100:f}") if key.endswith("%") and _NUMBER.fullmatch(number) else number


def _by_place_or_meaning(answer: str, options: Sequence[str]) -> set[int]:
    """With the options No and Yes, the answer 1 gives both."""
    key, keys = _key(answer), [_key(option) for option in options]
    if both := _LABELLED.fullmatch(normalise(answer)):  # as in "B) Paris"
        return _by_place_or_meaning(both[1] or both[2], options) & _by_text(both[3], options)
    found = {place for place, each in enumerate(keys) if key in _YES_NO and _YES_NO.get(each) == _YES_NO[key]}
    found |= {place for place, option in enumerate(options) if _cell_value(option) == key}
    if label := _LABEL.fullmatch(key):
        for labels in (each for each in LABELS if label[1] in each[: len(options)]):
            # Among the options 2, 3 and 4, the answer 2 is a text. So the answer 1 cannot be trusted to be a place.
            if key == label[1] and any(each in list(labels[: len(options)]) for each in keys):
                return set(range(len(options)))
            found.add(labels.index(label[1]))
    return {place for place in found if options[place]}
