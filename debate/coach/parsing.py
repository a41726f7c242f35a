"""Parse a pasted conversation: who said what, and what the user asks of the coach."""

import textwrap
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import regex

from debate.coach.prompts import Labels, normalise_name
from debate.core.conversations import ChatMessage, Speaker
from debate.errors import InputError
from debate.text.safe import printable

Form = Literal["stamped", "heading", "label", "quoted"]

_DATE = r"\d{1,4}[./年-] ?\d{1,2}(?:[./月-] ?\d{1,4}|月)日?(?: ?[(（]\w{1,9}[)）])?"
_CLOCK = r"(?:午[前後] ?)?\d{1,2}[:：.]\d\d(?::\d\d)?(?:\s?[AaPp]\.?[Mm]\.?)?"
_TIMESTAMP = rf"(?:(?:{_DATE}|Today|Yesterday|今日|昨日)(?:,| at)?[ T])?{_CLOCK}(?:, {_DATE})?"
_ANY_NAME = r"[^\s:：<\[][^\t:：]{0,39}?"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]"
_NAME = (
    r"(?:\p{Lu}[\w.'’-]{0,19}(?: \p{Lu}[\w.'’-]{0,19}){0,2}"
    rf"|{_UNSPACED}{{1,6}}[ 　]{_UNSPACED}{{1,6}}|@?\p{{L}}[\w.-]{{0,19}})"
)
_COLON = r"\*{0,2} ?[:：](?!//)\*{0,2}"
_FORMS: tuple[tuple[Form, regex.Pattern[str]], ...] = (
    ("stamped", regex.compile(rf"{_TIMESTAMP}\t(?P<name>[^\t]{{1,40}})\t")),  # LINE
    (
        "stamped",
        regex.compile(rf"[\[(]{_TIMESTAMP}[\])] ?(?:<(?P<name>{_ANY_NAME})>|(?P<name>{_ANY_NAME}){_COLON})"),
    ),  # WhatsApp, IRC
    ("stamped", regex.compile(rf"{_TIMESTAMP}(?: [-–] (?P<name>{_ANY_NAME})|\s+(?P<name>{_NAME})){_COLON}")),
    ("stamped", regex.compile(rf"\**(?P<name>{_NAME})\** ?[\[(（]{_TIMESTAMP}[\])）]{_COLON}")),
    ("heading", regex.compile(rf"\**(?P<name>{_NAME})\**(?:,| [—–-])?\s+[\[(]?{_TIMESTAMP}[\])]?$")),  # Slack, Discord
    ("label", regex.compile(rf"\**(?P<name>{_NAME})(?: ?[(（][^()（）]{{1,30}}[)）])?{_COLON}")),
)
# These also occur in plain prose, so they count only with a name that is known.
_LOOSE_LABEL = regex.compile(
    rf"[\[<【(（](?P<name>{_NAME})[\]>】)）][:：]?|\**(?P<name>{_NAME})\**(?:\t| [-–—] | ?[>＞]|$)",
)
_DECORATION = regex.compile(r"[ \t　]*(?:> ?)*(?:[-*•・] |[-•・]|\d{1,4}[.)] |#{1,6} )?")
_NOISE = regex.compile(rf"(?:\w{{3,9}}, )?{_DATE}(?: \w{{3,9}})?|{_DATE},? {_CLOCK} [-–] .*|```\w*")
_INVISIBLE = regex.compile("[\u200b\u200e\u200f]")
_INLINE_LABEL = regex.compile(
    rf"(?:(?P<divider>\s[/|]\s?|[／｜]\s?|\\n)|(?<=(?P<stop>[.!?\"”;,])?)\s|(?<=(?P<stop>[。！？」])))"
    rf"(?P<name>\p{{L}}[\w-]{{0,19}}){_COLON}"
)
_QUOTED = regex.compile(r"[\s/／、,→]*+(?P<name>\p{L}\w{0,11}) ?(?=[「『])")
_QUOTED_LATER = regex.compile(r"(?<=[\s。！？、])(?P<name>\p{L}\w{0,11}) ?(?=[「『])")
_BRACKET = regex.compile("[「『」』]")

FORMAT_HELP = "Mark who says what, as in:\n  Me: Could you do 900?\n  Them: 950 is my limit.\nor: 自分「…」 相手「…」"


@dataclass(frozen=True)
class Segment:
    """A line, or part of one. A `name` is only a candidate: if it is no speaker's, `raw` is the text."""

    line: int
    raw: str
    form: Form | None = None
    name: str = ""
    text: str = ""


@dataclass
class ParsedConversation:
    messages: list[ChatMessage] = field(default_factory=list)
    request: str = ""
    names: dict[str, Speaker] = field(default_factory=dict)
    """The speakers' own names, which later pastes may use too."""
    notices: list[str] = field(default_factory=list)


def parse_conversation(
    text: str, labels: Labels, names: Mapping[str, Speaker], *, me: str | None = None
) -> ParsedConversation:
    """`names` are known from earlier pastes, and `me` is the user's. Raises `InputError` if a speaker is unclear."""
    fixed: dict[str, Speaker] = {**dict.fromkeys(labels.partner, "partner"), **dict.fromkeys(labels.user, "user")}
    sides = {**fixed, **(names if not me or names.get(normalise_name(me)) == "user" else {})}
    if me:
        sides[normalise_name(me)] = "user"
    parts = _keep_main_form(_segments(text, {*sides, *labels.request}), sides, labels)
    speaking = [part for part in parts if part.name and normalise_name(part.name) not in labels.request]
    parsed = ParsedConversation()
    _require_two_sides(speaking, sides, labels)
    for name, side in _assign_new_names(speaking, sides, me).items():
        sides[name] = side
        who = _list_names([part for part in speaking if normalise_name(part.name) == name])
        parsed.notices.append(f"{who} is read as {'you' if side == 'user' else 'the other person'}.")
    parsed.names = {name: side for name, side in sides.items() if fixed.get(name) != side}
    if ignored := [part for part in speaking if normalise_name(part.name) not in sides]:
        parsed.notices.append(f"Not taken for a speaker, but left in the text: {_list_names(ignored)}.")
    _collect_messages(parsed, parts, sides, labels)
    if not parsed.messages and not any(normalise_name(part.name) in labels.request for part in parts):
        raise InputError(f"No speakers were found in the text. {FORMAT_HELP}")
    return parsed


def new_messages(new: Sequence[ChatMessage], known: Sequence[ChatMessage]) -> Sequence[ChatMessage]:
    """`new` without a start that repeats the end of `known`. One short line, such as "OK", may well be said twice."""
    for size in range(min(len(new), len(known)), 0, -1):
        if new[size - 1] == known[-1] and all(new[at] == known[at - size] for at in range(size)):
            return new[size:] if size > 1 or len(new) == 1 or len(new[0].text.encode()) > 20 else new
    return new


def _segments(text: str, known: Collection[str]) -> list[Segment]:
    """`known` holds the names, normalised, that certainly mark a part."""
    lines = textwrap.dedent(_INVISIBLE.sub("", printable(text)).replace("\xa0", " ")).rstrip().split("\n")
    alone = sum(bool(line.strip()) for line in lines) == 1
    parts: list[Segment] = []
    at = 0
    while at < len(lines):
        raw = lines[at].rstrip()
        start = decoration.end() if (decoration := _DECORATION.match(raw)) else 0
        body = raw[start:]
        if part := _match_label(at + 1, raw, body, known):
            parts += _split_line(part, known, alone=alone) if part.form == "label" else [part]
        elif quoted := _quoted_messages(lines, at, start, known):
            parts += quoted
            at = quoted[-1].line - 1
        elif not _NOISE.fullmatch(body):
            # A request may come before the first message, on its line.
            first = not any(part.name for part in parts[-50:])
            parts += _split_line(Segment(at + 1, raw), known, alone=False) if first else [Segment(at + 1, raw)]
        at += 1
    return parts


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


def _keep_main_form(parts: list[Segment], sides: Mapping[str, Speaker], labels: Labels) -> list[Segment]:
    """In a chat program's export, a line such as `Me: I accept` is part of somebody's message."""
    named = [part for part in parts if part.name and (normalise_name(part.name) in sides or _may_be_name(part, labels))]
    forms = Counter(part.form for part in named)
    first = named[0].form if named else None
    exported = next((form for form in ("stamped", "heading") if first == form or 2 * forms[form] > len(named)), None)

    def is_label(part: Segment) -> bool:
        if normalise_name(part.name) in labels.request:
            return True
        if exported:
            return part.form == exported
        return normalise_name(part.name) in sides or (part.form != "heading" and _may_be_name(part, labels))

    return [part if part.name and is_label(part) else Segment(part.line, part.raw) for part in parts]


def _may_be_name(part: Segment, labels: Labels) -> bool:
    return normalise_name(part.name) not in (*labels.not_names, *labels.request)


def _require_two_sides(speaking: list[Segment], sides: Mapping[str, Speaker], labels: Labels) -> None:
    """`He` and `She` each mean the other person, but together they are two people."""
    names = {normalise_name(part.name) for part in speaking}
    if len(names) > 1 and names <= {*labels.user, *labels.partner} and len({sides[name] for name in names}) == 1:
        raise InputError(f"It is unclear which of {_list_names(speaking)} is you. {FORMAT_HELP}")


def _assign_new_names(speaking: list[Segment], sides: Mapping[str, Speaker], me: str | None) -> dict[str, Speaker]:
    """The side of an unknown name. It is assigned only if exactly one side is still free."""
    counts = Counter(normalise_name(part.name) for part in speaking)
    new = [part for part in speaking if normalise_name(part.name) not in sides]
    taken = {sides[name] for name in counts if name in sides}
    new_names = {normalise_name(part.name) for part in new}
    if len(taken) == 2 and all(counts[normalise_name(part.name)] == 1 and part.form == "label" for part in new):
        return {}
    if len(taken) == len(new_names) == 1:
        if "user" in taken:
            return {new_names.pop(): "partner"}
        # A name that appears once, after their message, may be a line of that message, such as `Deadline: Friday`.
        if not me and (len(new) > 1 or new[0] is speaking[0] or new[0].form != "label"):
            return {new_names.pop(): "user"}
    if not new:
        return {}
    if me and "user" not in taken:
        raise InputError(f"--me is `{me[:40]}`, but the speakers are {_list_names(speaking)}. Name one of them.")
    if len(taken) < 2 and len(new_names) == 1:
        raise InputError(
            f"It is unclear whether {_list_names(new)} is you or the other person. If it is you, add --me NAME; "
            f"if it is no speaker, indent the line. {FORMAT_HELP}"
        )
    if not taken and len(new_names) == 2:
        raise InputError(
            f"It is unclear which of {_list_names(new)} is you. Say so with --me NAME, or write Me: for it."
        )
    raise InputError(
        f"The coach follows two speakers, and this text seems to have more: {_list_names(speaking)}. "
        "Write Me: and Them: for the two sides, and indent a line that belongs to the message above it."
    )


def _collect_messages(
    parsed: ParsedConversation, parts: list[Segment], sides: Mapping[str, Speaker], labels: Labels
) -> None:
    messages: list[tuple[Speaker, list[str]]] = []
    asked: list[str] = []
    current = asked
    for part in parts:
        if side := sides.get(normalise_name(part.name)):
            messages.append((side, [part.text]))
            current = asked if part.form == "quoted" else messages[-1][1]
        elif normalise_name(part.name) in labels.request:
            current = asked
            asked.append(part.text)
        else:
            current.append(part.raw.strip())
    if current is not asked:
        before, _, last = "\n".join(current).strip().rpartition("\n")
        if before and any(cue in normalise_name(last) for cue in labels.request_cues):
            current[:] = [before]
            asked.append(last)
    parsed.messages = [ChatMessage(side, text) for side, lines in messages if (text := "\n".join(lines).strip())]
    parsed.request = " ".join(" ".join(asked).split())


def _list_names(parts: Sequence[Segment]) -> str:
    first = {normalise_name(part.name): part for part in reversed(parts)}
    names = [f"`{part.name}` (line {part.line})" for part in sorted(first.values(), key=lambda part: part.line)]
    return ", ".join(names[:6]) + (", …" if len(names) > 6 else "")
