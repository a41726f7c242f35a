"""Parse a pasted conversation: who said what, and what the user asks of the coach."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import regex

from debate.coach.prompts import Labels, normalise_name
from debate.coach.segments import Segment, split_segments
from debate.core.storage.conversations import ChatMessage, MessageBatch, Speaker
from debate.errors import InputError

_ROLE = regex.compile(r"(?:the|my|our|his|her|their)(?: [\w'’-]+){0,2} (?P<noun>[\w-]+)")
_DATE_LETTERS = str.maketrans("", "", "年月日")

FORMAT_HELP = "Mark who says what, as in:\n  Me: Could you do 900?\n  Them: 950 is my limit.\nor: 自分「…」 相手「…」"


@dataclass
class ParsedConversation:
    messages: list[ChatMessage] = field(default_factory=list)
    request: str = ""
    names: dict[str, Speaker] = field(default_factory=dict)
    """The speakers' own names, which later pastes may use too."""
    notices: list[str] = field(default_factory=list)
    typed: Collection[int] = ()
    """The positions of the messages that were typed one by one, and not pasted."""

    @property
    def batches(self) -> list[MessageBatch]:
        runs = groupby(enumerate(self.messages), lambda each: each[0] not in self.typed)
        return [MessageBatch([message for _, message in run], is_pasted) for is_pasted, run in runs]


def parse_conversation(
    text: str, labels: Labels, names: Mapping[str, Speaker], *, me: str | None = None
) -> ParsedConversation:
    """`names` are known from earlier pastes, and `me` is the user's. Raises `InputError` if a speaker is unclear."""
    fixed: dict[str, Speaker] = {**dict.fromkeys(labels.partner, "partner"), **dict.fromkeys(labels.user, "user")}
    sides = {**fixed, **(names if not me or names.get(normalise_name(me)) == "user" else {})}
    if me:
        sides[normalise_name(me)] = "user"
    segments = split_segments(text, {*sides, *labels.request})
    for title in (each for each in segments if each.form == "title" and each.text):
        sides.setdefault(normalise_name(title.text), "partner")
    parts = _keep_main_form(_resolve_phrases(segments, sides, labels), sides, labels)
    speaking = [part for part in parts if part.name and normalise_name(part.name) not in labels.request]
    parsed = ParsedConversation()
    try:
        _require_two_sides(speaking, sides, labels)
        assigned = _assign_new_names(speaking, sides, me)
    except InputError as error:
        error.code, error.facts["names"] = "unclear-speakers", "\n".join(dict.fromkeys(part.name for part in speaking))
        raise
    for name, side in assigned.items():
        sides[name] = side
        who = _list_names([part for part in speaking if normalise_name(part.name) == name])
        parsed.notices.append(f"{who} is read as {'you' if side == 'user' else 'the other person'}.")
    parsed.names = {name: side for name, side in sides.items() if fixed.get(name) != side}
    if ignored := [part for part in speaking if normalise_name(part.name) not in sides]:
        parsed.notices.append(f"Not taken for a speaker, but left in the text: {_list_names(ignored)}.")
    _collect_messages(parsed, parts, sides, labels)
    _require_no_lost_speaker(parsed, segments, sides, labels)
    if not parsed.messages and not any(normalise_name(part.name) in labels.request for part in parts):
        raise InputError(f"No speakers were found in the text. {FORMAT_HELP}", code="no-speakers")
    return parsed


def _resolve_phrases(parts: list[Segment], sides: Mapping[str, Speaker], labels: Labels) -> list[Segment]:
    """Words such as `my landlord` before a colon are a label if they are known, or name a role."""

    def resolve(part: Segment) -> Segment:
        name = normalise_name(part.name)
        is_role = (match := _ROLE.fullmatch(name)) and match["noun"] in labels.roles
        return replace(part, form="label") if is_role or name in sides else Segment(part.line, part.raw)

    return [resolve(part) if part.form == "phrase" else part for part in parts]


def _require_no_lost_speaker(
    parsed: ParsedConversation, segments: list[Segment], sides: Mapping[str, Speaker], labels: Labels
) -> None:
    """With only one speaker found, a line that looks like a label may be the other person's."""
    if len({message.speaker for message in parsed.messages}) != 1:
        return
    unknown = [part for part in segments if part.name and normalise_name(part.name) not in sides]
    if doubtful := [part for part in unknown if _may_be_name(part, labels)]:
        raise InputError(
            f"It is unclear whether {_list_names(doubtful)} is a speaker. If so, write Them: or Me: in its place; "
            f"if not, indent the line. {FORMAT_HELP}",
            code="unclear-speakers",
            names="\n".join(dict.fromkeys(part.name for part in segments if part.name)),
        )


def _keep_main_form(parts: list[Segment], sides: Mapping[str, Speaker], labels: Labels) -> list[Segment]:
    """In a chat program's export, a line such as `Me: I accept` is part of somebody's message."""
    named = [part for part in parts if part.name and (normalise_name(part.name) in sides or _may_be_name(part, labels))]
    forms = Counter(part.form for part in named)
    first = named[0].form if named else None
    exported = next((form for form in ("stamped", "heading") if first == form or 2 * forms[form] > len(named)), None)
    in_export = {normalise_name(part.name) for part in named if part.form == exported}
    if len(in_export) == 1 and any(normalise_name(part.name) in sides.keys() - in_export for part in named):
        exported = None  # the user typed their own lines between the other person's pasted ones

    def is_label(part: Segment) -> bool:
        if normalise_name(part.name) in labels.request:
            return True
        if exported:
            return part.form == exported
        return normalise_name(part.name) in sides or (part.form != "heading" and _may_be_name(part, labels))

    def is_noise(at: int) -> bool:
        """Only an export has lines of its own. A date among them stands before a message that has only a time."""
        part = parts[at]
        if part.form != "date":
            return part.form == "title" or (part.form == "system" and (bool(exported) or part.line < start))
        following = next((each for each in parts[at + 1 : at + 4] if each.raw.strip()), part)
        if ":" in part.raw:
            return exported == "heading" and following is not part and not following.name
        is_set_off = not parts[at - 1].raw.strip() or any(map(str.isalpha, part.raw.translate(_DATE_LETTERS)))
        return part.line < start or (bool(exported) and following.form in (exported, "system") and is_set_off)

    start = named[0].line if named else 0
    kept = (part for at, part in enumerate(parts) if not (part.form and is_noise(at)))
    return [part if part.name and is_label(part) else Segment(part.line, part.raw) for part in kept]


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
