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

# Cut pasted text into pieces by the marks that people and chat programs put before a message.

Form = Literal["stamped", "heading", "label", "quoted"]


@dataclass(frozen=True)
class Segment:
    """A line, or part of one. A `name` is only a candidate: if it is no speaker's, `raw` is the text."""

    line: int
    raw: str
    form: Form | None = None
    name: str = ""
    text: str = ""


_DATE = r"\d{1,4}[./年-] ?\d{1,2}(?:[./月-] ?\d{1,4}|月)日?(?: ?[(（]\w{1,9}[)）])?"
_CLOCK = r"(?:午[前後] ?)?\d{1,2}[:：.]\d\d(?::\d\d)?(?:\s?[AaPp]\.?[Mm]\.?)?"
_WHEN = rf"(?:(?:{_DATE}|Today|Yesterday|今日|昨日)(?:,| at)?[ T])?{_CLOCK}(?:, {_DATE})?"
_ANY = r"[^\s:：<\[][^\t:：]{0,39}?"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]"
_NAME = (
    r"(?:\p{Lu}[\w.'’-]{0,19}(?: \p{Lu}[\w.'’-]{0,19}){0,2}"
    rf"|{_UNSPACED}{{1,6}}[ 　]{_UNSPACED}{{1,6}}|@?\p{{L}}[\w.-]{{0,19}})"
)
_COLON = r"\*{0,2} ?[:：](?!//)\*{0,2}"
_FORMS: tuple[tuple[Form, regex.Pattern[str]], ...] = (
    ("stamped", regex.compile(rf"{_WHEN}\t(?P<name>[^\t]{{1,40}})\t")),  # LINE
    ("stamped", regex.compile(rf"[\[(]{_WHEN}[\])] ?(?:<(?P<name>{_ANY})>|(?P<name>{_ANY}){_COLON})")),  # WhatsApp, IRC
    ("stamped", regex.compile(rf"{_WHEN}(?: [-–] (?P<name>{_ANY})|\s+(?P<name>{_NAME})){_COLON}")),
    ("stamped", regex.compile(rf"\**(?P<name>{_NAME})\** ?[\[(（]{_WHEN}[\])）]{_COLON}")),
    ("heading", regex.compile(rf"\**(?P<name>{_NAME})\**(?:,| [—–-])?\s+[\[(]?{_WHEN}[\])]?$")),  # Slack, Discord
    ("label", regex.compile(rf"\**(?P<name>{_NAME})(?: ?[(（][^()（）]{{1,30}}[)）])?{_COLON}")),
)
# These also occur in plain prose, so they count only with a name that is known.
_LOOSE = regex.compile(
    rf"[\[<【(（](?P<name>{_NAME})[\]>】)）][:：]?|\**(?P<name>{_NAME})\**(?:\t| [-–—] | ?[>＞]|$)",
)
_DECORATION = regex.compile(r"[ \t　]*(?:> ?)*(?:[-*•・] |[-•・]|\d{1,4}[.)] |#{1,6} )?")
_NOISE = regex.compile(rf"(?:\w{{3,9}}, )?{_DATE}(?: \w{{3,9}})?|{_DATE},? {_CLOCK} [-–] .*|```\w*")
_INVISIBLE = regex.compile("[\u200b\u200e\u200f]")
_INLINE = regex.compile(
    rf"(?:(?P<divider>\s[/|]\s?|[／｜]\s?|\\n)|(?<=(?P<stop>[.!?\"”;,])?)\s|(?<=(?P<stop>[。！？」])))"
    rf"(?P<name>\p{{L}}[\w-]{{0,19}}){_COLON}"
)
_QUOTED = regex.compile(r"[\s/／、,→]*+(?P<name>\p{L}\w{0,11}) ?(?=[「『])")
_QUOTED_LATER = regex.compile(r"(?<=[\s。！？、])(?P<name>\p{L}\w{0,11}) ?(?=[「『])")
_BRACKET = regex.compile("[「『」』]")


def split_segments(text: str, known: Collection[str]) -> list[Segment]:
    """`known` holds the names, as `key` spells them, that surely mark a part."""
    lines = textwrap.dedent(_INVISIBLE.sub("", printable(text)).replace("\xa0", " ")).rstrip().split("\n")
    alone = sum(bool(line.strip()) for line in lines) == 1
    found: list[Segment] = []
    at = 0
    while at < len(lines):
        raw = lines[at].rstrip()
        start = decoration.end() if (decoration := _DECORATION.match(raw)) else 0
        body = raw[start:]
        if piece := _marked(at + 1, raw, body, known):
            found += _split(piece, known, alone=alone) if piece.form == "label" else [piece]
        elif quoted := _quoted(lines, at, start, known):
            found += quoted
            at = quoted[-1].line - 1
        elif not _NOISE.fullmatch(body):
            # A request may stand before the first message, on its line.
            first = not any(piece.name for piece in found[-50:])
            found += _split(Segment(at + 1, raw), known, alone=False) if first else [Segment(at + 1, raw)]
        at += 1
    return found


def _marked(line: int, raw: str, body: str, known: Collection[str]) -> Segment | None:
    for form, pattern in _FORMS:
        if (match := pattern.match(body)) and (normalise_name(match["name"]) in known or not raw[0].isspace()):
            return Segment(line, raw, form, match["name"].strip(" ~"), body[match.end() :].strip())
    if (
        (match := _LOOSE.match(body))
        and normalise_name(match["name"]) in known
        and len(match["name"]) > match["name"].isascii()
    ):
        return Segment(line, raw, "label", match["name"], body[match.end() :].strip())
    return None


def _split(piece: Segment, known: Collection[str], *, alone: bool) -> Iterator[Segment]:
    """Several messages on one line. `Tell me: why?` is one."""
    whole = piece.text if piece.name else piece.raw
    head, name, start = piece.raw.removesuffix(whole), piece.name, 0
    for match in _INLINE.finditer(whole):
        word = match["name"]
        if normalise_name(word) in known and len(word) > word.isascii():
            is_label = match["divider"] or not word.islower() or (match["stop"] and piece.name.islower())
            if not is_label and alone and piece.name.islower():
                raise InputError(f"It is unclear whether `{word}:` starts a message. Put each on a line of its own.")
        else:
            is_label = name and (match["divider"] or (alone and match["stop"] and word.istitle()))
        if is_label:
            text = whole[start : match.start()]
            yield Segment(piece.line, head + text, "label" if name else None, name, text.strip())
            head, name, start = match[0].lstrip(), word, match.end()
    yield Segment(piece.line, head + whole[start:], "label" if name else None, name, whole[start:].strip())


def _quoted(lines: list[str], at: int, start: int, known: Collection[str]) -> list[Segment]:
    """Messages written as 自分「…」, from line `at` on. The last piece names the last line that was used."""
    found: list[Segment] = []
    while True:
        line = lines[at]
        match = _QUOTED.match(line, start)
        if not (match and (normalise_name(match["name"]) in known or _stands_apart(lines, at, match.end()))):
            match = next((m for m in _QUOTED_LATER.finditer(line, start) if normalise_name(m["name"]) in known), None)
        if not match:
            rest = line[start:].lstrip(" 　/／、。,").rstrip()
            return [*found, Segment(at + 1, rest)] if found and rest else found
        if before := line[start : match.start()].strip():
            found.append(Segment(at + 1, before))
        if not (closed := _closing(lines, at, match.end())):
            raise InputError(f"Line {at + 1}: the bracket after `{match['name']}` is never closed. Add 」.")
        text, at, start = closed
        found.append(Segment(at + 1, f"{match['name']}「{text}」", "quoted", match["name"], text.strip()))


def _stands_apart(lines: list[str], at: int, start: int) -> bool:
    """Whether the quotation is all that is said, unlike that in 彼は「無理」と言った."""
    if not (closed := _closing(lines, at, start)):
        return False
    _, at, end = closed
    return not lines[at][end : end + 1].strip() or bool(_QUOTED.match(lines[at], end) and lines[at][end] != "と")


def _closing(lines: list[str], at: int, start: int) -> tuple[str, int, int] | None:
    """What the bracket at `start` holds, and the line and column after it."""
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


# Read a pasted stretch of conversation: who said what, and what the user asks of the coach.

FORM = "Mark who says what, as in:\n  Me: Could you do 900?\n  Them: 950 is my limit.\nor: 自分「…」 相手「…」"


@dataclass
class ParsedConversation:
    messages: list[ChatMessage] = field(default_factory=list)
    request: str = ""
    names: dict[str, Speaker] = field(default_factory=dict)
    """The speakers' own names, which later stretches may use too."""
    notices: list[str] = field(default_factory=list)


def parse_conversation(
    text: str, labels: Labels, names: Mapping[str, Speaker], *, me: str | None = None
) -> ParsedConversation:
    """`names` are known from earlier stretches, and `me` is the user's. Where it is unclear who speaks, this raises."""
    fixed: dict[str, Speaker] = {**dict.fromkeys(labels.partner, "partner"), **dict.fromkeys(labels.user, "user")}
    sides = {**fixed, **(names if not me or names.get(normalise_name(me)) == "user" else {})}
    if me:
        sides[normalise_name(me)] = "user"
    found = _in_main_form(split_segments(text, {*sides, *labels.request}), sides, labels)
    speaking = [piece for piece in found if piece.name and normalise_name(piece.name) not in labels.request]
    stretch = ParsedConversation()
    _require_two_sides(speaking, sides, labels)
    for name, side in _newcomers(speaking, sides, me).items():
        sides[name] = side
        who = _listed([piece for piece in speaking if normalise_name(piece.name) == name])
        stretch.notices.append(f"{who} is read as {'you' if side == 'user' else 'the other person'}.")
    stretch.names = {name: side for name, side in sides.items() if fixed.get(name) != side}
    if strays := [piece for piece in speaking if normalise_name(piece.name) not in sides]:
        stretch.notices.append(f"Not taken for a speaker, but left in the text: {_listed(strays)}.")
    _gather(stretch, found, sides, labels)
    if not stretch.messages and not any(normalise_name(piece.name) in labels.request for piece in found):
        raise InputError(f"No speakers were found in the text. {FORM}")
    return stretch


def new_messages(new: Sequence[ChatMessage], known: Sequence[ChatMessage]) -> Sequence[ChatMessage]:
    """`new` without a start that repeats the end of `known`. One short line, such as "OK", may well be said twice."""
    for size in range(min(len(new), len(known)), 0, -1):
        if new[size - 1] == known[-1] and all(new[at] == known[at - size] for at in range(size)):
            return new[size:] if size > 1 or len(new) == 1 or len(new[0].text.encode()) > 20 else new
    return new


def _in_main_form(found: list[Segment], sides: Mapping[str, Speaker], labels: Labels) -> list[Segment]:
    """In a chat program's export, a line such as `Me: I accept` is part of somebody's message."""
    named = [
        piece for piece in found if piece.name and (normalise_name(piece.name) in sides or _may_be_name(piece, labels))
    ]
    forms = Counter(piece.form for piece in named)
    first = named[0].form if named else None
    exported = next((form for form in ("stamped", "heading") if first == form or 2 * forms[form] > len(named)), None)

    def counts(piece: Segment) -> bool:
        if normalise_name(piece.name) in labels.request:
            return True
        if exported:
            return piece.form == exported
        return normalise_name(piece.name) in sides or (piece.form != "heading" and _may_be_name(piece, labels))

    return [piece if piece.name and counts(piece) else Segment(piece.line, piece.raw) for piece in found]


def _may_be_name(piece: Segment, labels: Labels) -> bool:
    return normalise_name(piece.name) not in (*labels.not_names, *labels.request)


def _require_two_sides(speaking: list[Segment], sides: Mapping[str, Speaker], labels: Labels) -> None:
    """`He` and `She` each mean the other person, but together they are two people."""
    names = {normalise_name(piece.name) for piece in speaking}
    if len(names) > 1 and names <= {*labels.user, *labels.partner} and len({sides[name] for name in names}) == 1:
        raise InputError(f"It is unclear which of {_listed(speaking)} is you. {FORM}")


def _newcomers(speaking: list[Segment], sides: Mapping[str, Speaker], me: str | None) -> dict[str, Speaker]:
    """A new name is somebody's only where there is one place left for it."""
    counts = Counter(normalise_name(piece.name) for piece in speaking)
    new = [piece for piece in speaking if normalise_name(piece.name) not in sides]
    taken = {sides[name] for name in counts if name in sides}
    strangers = {normalise_name(piece.name) for piece in new}
    if len(taken) == 2 and all(counts[normalise_name(piece.name)] == 1 and piece.form == "label" for piece in new):
        return {}
    if len(taken) == len(strangers) == 1:
        if "user" in taken:
            return {strangers.pop(): "partner"}
        # A name that shows once, under their message, may as well be a line of it, such as `Deadline: Friday`.
        if not me and (len(new) > 1 or new[0] is speaking[0] or new[0].form != "label"):
            return {strangers.pop(): "user"}
    if not new:
        return {}
    if me and "user" not in taken:
        raise InputError(f"--me is `{me[:40]}`, but the speakers are {_listed(speaking)}. Name one of them.")
    if len(taken) < 2 and len(strangers) == 1:
        raise InputError(
            f"It is unclear whether {_listed(new)} is you or the other person. If it is you, add --me NAME; "
            f"if it is no speaker, indent the line. {FORM}"
        )
    if not taken and len(strangers) == 2:
        raise InputError(f"It is unclear which of {_listed(new)} is you. Say so with --me NAME, or write Me: for it.")
    raise InputError(
        f"The coach follows two speakers, and this text seems to have more: {_listed(speaking)}. "
        "Write Me: and Them: for the two sides, and indent a line that belongs to the message above it."
    )


def _gather(stretch: ParsedConversation, found: list[Segment], sides: Mapping[str, Speaker], labels: Labels) -> None:
    messages: list[tuple[Speaker, list[str]]] = []
    asked: list[str] = []
    current = asked
    for piece in found:
        if side := sides.get(normalise_name(piece.name)):
            messages.append((side, [piece.text]))
            current = asked if piece.form == "quoted" else messages[-1][1]
        elif normalise_name(piece.name) in labels.request:
            current = asked
            asked.append(piece.text)
        else:
            current.append(piece.raw.strip())
    if current is not asked:
        before, _, last = "\n".join(current).strip().rpartition("\n")
        if before and any(cue in normalise_name(last) for cue in labels.request_cues):
            current[:] = [before]
            asked.append(last)
    stretch.messages = [ChatMessage(side, text) for side, lines in messages if (text := "\n".join(lines).strip())]
    stretch.request = " ".join(" ".join(asked).split())


def _listed(found: Sequence[Segment]) -> str:
    first = {normalise_name(piece.name): piece for piece in reversed(found)}
    names = [f"`{piece.name}` (line {piece.line})" for piece in sorted(first.values(), key=lambda piece: piece.line)]
    return ", ".join(names[:6]) + (", …" if len(names) > 6 else "")
