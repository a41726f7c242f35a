"""Split a pasted chat into lines, and find what may be a speaker's label on each."""

import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from debate.coach.prompts import normalise_name
from debate.errors import InputError
from debate.text.safe import printable

Form = Literal["stamped", "heading", "label", "quoted", "phrase", "date", "system", "title"]
"""The last four may be no message: words before a colon, a date alone, an app's own line, and an export's title."""

_DATE = r"\d{1,4}[./年-] ?\d{1,2}(?:[./月-] ?\d{1,4}|月)日?(?: ?[(（]\w{1,9}[)）])?"
_CLOCK = (
    r"(?:(?:午[前後]|[上下中]午|[早晚]上|凌晨|오[전후]) ?)?\d{1,2}[:：.]\d\d(?::\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?"
)
_WEEKDAY = r"(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?"
_TIMESTAMP = (
    rf"(?:(?:{_DATE}|\d{{1,2}}/\d{{1,2}}|Today|Yesterday|{_WEEKDAY}|今日|昨日)(?:,| at)?[ T])?{_CLOCK}(?:, {_DATE})?"
)
_ANY_NAME = r"[^\s:：<\[][^\t:：]{0,39}?"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]"
_EMOJI = r"[\p{So}\p{Emoji_Modifier}\u200d\ufe0f]{1,12}"
_PARTICLE = r"(?:van|von|de[lnr]?|d[aiou]s?|della|l[ae]|bin|binti|ibn|[ae]l|te[nr]|y)"
_NAME = (
    rf"(?:(?:{_EMOJI} ?)?(?:\p{{Lu}}[\w.'’\-]{{0,19}}(?:(?: {_PARTICLE}){{0,2}} \p{{Lu}}[\w.'’\-]{{0,19}}){{0,3}}"
    rf"|{_UNSPACED}{{1,6}}[ 　]{_UNSPACED}{{1,6}}|@?\p{{L}}[\w.\-]{{0,19}})(?: ?{_EMOJI})?)"
)
_REMARK = r"(?: ?[(（][^()（）]{1,30}[)）])?"  # pronouns, or a role
_COLON = r"\*{0,2} ?[:：](?!//)\*{0,2}"
_AFTER_TIME = regex.compile(rf"{_TIMESTAMP}(?: [-–] (?P<name>{_ANY_NAME})|\s+(?P<name>{_NAME})){_COLON}")
_FORMS: tuple[tuple[Form, regex.Pattern[str]], ...] = (
    ("stamped", regex.compile(rf"{_TIMESTAMP}\t(?P<name>[^\t]{{1,40}})\t")),  # LINE
    (
        "stamped",
        regex.compile(rf"[\[(]{_TIMESTAMP}[\])] ?(?:<(?P<name>{_ANY_NAME})>|(?P<name>{_ANY_NAME}){_COLON})"),
    ),  # WhatsApp, IRC
    ("stamped", _AFTER_TIME),
    ("stamped", regex.compile(rf"\**(?P<name>{_NAME})\** ?[\[(（]{_TIMESTAMP}[\])）]{_COLON}")),
    ("heading", regex.compile(rf"\**(?P<name>{_NAME})\**{_REMARK}(?:,| [—–-])?\s+[\[(]?{_TIMESTAMP}[\])]?$")),  # Slack
    ("heading", regex.compile(rf"\[{_TIMESTAMP}\] (?P<name>{_NAME}(?:, {_NAME})?){_REMARK}$")),  # Teams
    ("label", regex.compile(rf"\**(?P<name>{_NAME}){_REMARK}(?: {_CLOCK})?{_COLON}(?!(?<=\d:)\d)")),
)
_PHRASE = regex.compile(
    rf"\**(?P<name>[^\s:：.!?。,、]{{1,20}}(?: [^\s:：.!?。,、]{{1,20}}){{0,4}}?){_REMARK}{_COLON}(?!\d\d\b(?<=\d:..))"
)
_NAME_ALONE = regex.compile(rf"\**(?P<name>{_NAME}(?: \p{{Ll}}{{1,20}})?)\**{_REMARK}")
_TIME_ALONE = regex.compile(rf"\s*\[?{_TIMESTAMP}\]?")
# These also occur in plain prose, so they count only with a name that is known.
_LOOSE_LABEL = regex.compile(
    rf"[\[<【(（](?P<name>{_NAME})[\]>】)）][:：]?|\**(?P<name>{_NAME})\**(?:\t| [-–—] | ?[>＞]|$)",
)
_DECORATION = regex.compile(r"[ \t　]*(?:> ?)*(?:[-*•・] |[-•・]|\d{1,4}[.)] |#{1,6} )?")
_FENCE = regex.compile(r"```\w*")
_DAY = regex.compile(
    rf"(?:\w{{3,9}}, )?{_DATE}(?: \w{{3,9}})?|Today|Yesterday|今日|昨日|{_WEEKDAY}, \w{{3,9}} \d\d?\w{{0,2}}"
)
_SYSTEM = regex.compile(
    rf"{_DATE},? {_CLOCK} [-–] .*|{_TIMESTAMP}\t\t?[^\t]*|(?:Saved on|保存日時|儲存日期|保存日期) ?[:：] ?{_TIMESTAMP}"
)
_TITLE = regex.compile(
    r"\[LINE\] ?(?:Chat history with (?P<name>.+)|(?P<name>.+?) ?とのトーク履歴"
    r"|[與与](?P<name>.+)的聊天[記记][錄录]|.*)"
)
_INVISIBLE = regex.compile("[\u200b\u200e\u200f]")
_INLINE_LABEL = regex.compile(
    rf"(?:(?P<divider>\s[/|]\s?|[／｜]\s?|\\n)|(?<=(?P<stop>[.!?\"”;,])?)\s|(?<=(?P<stop>[。！？」])))"
    rf"(?P<name>\p{{L}}[\w-]{{0,19}}){_COLON}"
)
_QUOTED = regex.compile(r"[\s/／、,→]*+(?P<name>\p{L}\w{0,11}) ?(?=[「『])")
_QUOTED_LATER = regex.compile(r"(?<=[\s。！？、])(?P<name>\p{L}\w{0,11}) ?(?=[「『])")
_BRACKET = regex.compile("[「『」』]")


@dataclass(frozen=True)
class Segment:
    """A line, or part of one. A `name` is only a candidate: if it is no speaker's, `raw` is the text."""

    line: int
    raw: str
    form: Form | None = None
    name: str = ""
    text: str = ""


def split_segments(text: str, known: Collection[str]) -> list[Segment]:
    """`known` holds the names, normalised, that certainly mark a part."""
    lines = textwrap.dedent(_INVISIBLE.sub("", printable(text)).replace("\xa0", " ")).rstrip().split("\n")
    alone = sum(bool(line.strip()) for line in lines) == 1
    parts: list[Segment] = []
    at = 0
    while at < len(lines):
        raw = lines[at].rstrip()
        start = decoration.end() if (decoration := _DECORATION.match(raw)) else 0
        body = raw[start:]
        following = lines[at + 1].rstrip() if at + 1 < len(lines) else ""
        if not body:
            parts.append(Segment(at + 1, raw))
        elif title := _TITLE.fullmatch(body):
            parts.append(Segment(at + 1, raw, "title", text=title["name"] or ""))
        elif _is_time_under_a_name(following) and (above := _NAME_ALONE.fullmatch(body)):  # Slack
            parts.append(Segment(at + 1, f"{raw}\n{following.strip()}", "heading", above["name"]))
            at += 1
        elif _SYSTEM.fullmatch(body) and not _AFTER_TIME.match(body):
            parts.append(Segment(at + 1, raw, "system"))
        elif part := _match_label(at + 1, raw, body, known):
            parts += _split_line(part, known, alone=alone) if part.form == "label" else [part]
        elif quoted := _quoted_messages(lines, at, start, known):
            parts += quoted
            at = quoted[-1].line - 1
        elif _DAY.fullmatch(body) or _TIME_ALONE.fullmatch(body):
            parts.append(Segment(at + 1, raw, "date"))
        elif not _FENCE.fullmatch(body):
            # A request may come before the first message, on its line.
            first = not any(part.name for part in parts[-50:])
            plain = list(_split_line(Segment(at + 1, raw), known, alone=False)) if first else [Segment(at + 1, raw)]
            phrase = _PHRASE.match(body) if len(plain) == 1 and not raw[:1].isspace() else None
            parts += [Segment(at + 1, raw, "phrase", phrase["name"], body[phrase.end() :].strip())] if phrase else plain
        at += 1
    return parts


def _is_time_under_a_name(line: str) -> bool:
    """A bare time, with no indent and no AM or PM, marks a further message by the same person."""
    return bool(_TIME_ALONE.fullmatch(line)) and (line[0].isspace() or not line.strip("[]").replace(":", "").isdigit())


def _match_label(line: int, raw: str, body: str, known: Collection[str]) -> Segment | None:
    for form, pattern in _FORMS:
        if (match := pattern.match(body)) and (normalise_name(match["name"]) in known or not raw[0].isspace()):
            return Segment(line, raw, form, match["name"].strip(" ~"), body[match.end() :].strip())
    if (
        (match := _LOOSE_LABEL.match(body))
        and normalise_name(match["name"]) in known
        and len(match["name"]) > match["name"].isascii()
    ):
        return Segment(line, raw, "label", match["name"], body[match.end() :].strip())
    return None


def _split_line(part: Segment, known: Collection[str], *, alone: bool) -> Iterator[Segment]:
    """Split a line that holds several messages. `Tell me: why?` is a single message."""
    whole = part.text if part.name else part.raw
    head, name, start = part.raw.removesuffix(whole), part.name, 0
    for match in _INLINE_LABEL.finditer(whole):
        word = match["name"]
        if normalise_name(word) in known and len(word) > word.isascii():
            is_label = match["divider"] or not word.islower() or (match["stop"] and part.name.islower())
            if not is_label and alone and part.name.islower():
                raise InputError(f"It is unclear whether `{word}:` starts a message. Put each on a line of its own.")
        else:
            is_label = name and (match["divider"] or (alone and match["stop"] and word.istitle()))
        if is_label:
            text = whole[start : match.start()]
            yield Segment(part.line, head + text, "label" if name else None, name, text.strip())
            head, name, start = match[0].lstrip(), word, match.end()
    yield Segment(part.line, head + whole[start:], "label" if name else None, name, whole[start:].strip())


def _quoted_messages(lines: list[str], at: int, start: int, known: Collection[str]) -> list[Segment]:
    """Messages written as 自分「…」, from line `at` on. The last segment has the last line that was read."""
    parts: list[Segment] = []
    while True:
        line = lines[at]
        match = _QUOTED.match(line, start)
        if not (match and (normalise_name(match["name"]) in known or _is_whole_message(lines, at, match.end()))):
            match = next((m for m in _QUOTED_LATER.finditer(line, start) if normalise_name(m["name"]) in known), None)
        if not match:
            rest = line[start:].lstrip(" 　/／、。,").rstrip()
            return [*parts, Segment(at + 1, rest)] if parts and rest else parts
        if before := line[start : match.start()].strip():
            parts.append(Segment(at + 1, before))
        if not (closed := _read_bracket(lines, at, match.end())):
            raise InputError(f"Line {at + 1}: the bracket after `{match['name']}` is never closed. Add 」.")
        text, at, start = closed
        parts.append(Segment(at + 1, f"{match['name']}「{text}」", "quoted", match["name"], text.strip()))


def _is_whole_message(lines: list[str], at: int, start: int) -> bool:
    """Whether the quotation is all that is said, unlike that in 彼は「無理」と言った."""
    if not (closed := _read_bracket(lines, at, start)):
        return False
    _, at, end = closed
    return not lines[at][end : end + 1].strip() or bool(_QUOTED.match(lines[at], end) and lines[at][end] != "と")


def _read_bracket(lines: list[str], at: int, start: int) -> tuple[str, int, int] | None:
    """The text inside the bracket at `start`, and the line and column after it."""
    depth = 0
    parts: list[str] = []
    for index in range(at, min(at + 200, len(lines))):
        for bracket in _BRACKET.finditer(lines[index], start):
            depth += 1 if bracket[0] in "「『" else -1
            if not depth:
                return "\n".join((*parts, lines[index][start : bracket.start()]))[1:], index, bracket.end()
        parts.append(lines[index][start:])
        start = 0
    return None
