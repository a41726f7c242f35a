"""Remove labels, forged turns, concessions and declarations from a speech."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import regex

from debate.engine.cleaning.rules import LIST_MARKER, Group, Rules, SentenceViews
from debate.errors import InputError
from debate.records import Side
from debate.text import sentences
from debate.text.patterns import Pattern, any_match, prefix_length, replace_all
from debate.text.terms import terms

# Removal can join text into a new matching sentence. One pass is usually enough; the limit keeps time linear.
_MAX_PASSES = 6

_MIN_POINT_TOKENS = 12  # fewer is "That is wrong."
_MAX_DECLARATIONS = 4
_LOWER_START = regex.compile(r"\A([*_]*+)([a-z])(?![a-z]*[A-Z])")
_SEPARATOR = regex.compile(r"[\s*_.,:;!。、：！—–]*+")

_MAX_HEADER = 400  # characters
_TAG = regex.compile(r"</?speech\b[^<>\n]{0,300}+>", regex.IGNORECASE)
_ROUND = r"(?:round ?\d{1,3}|第? ?\d{1,3} ?(?:ラウンド|回目?)|ラウンド ?\d{1,3})"
_FINISHED = regex.compile(r"""[.!?。！？؟।۔][\s*_"'’”»」』)\]）]*+\Z""")
_LINE_START = regex.compile(r"(?m)^[ \t]*+\S")
_BARE_NUMBER = regex.compile(r"[\s#*]*+\d{1,3}[.．][\s*]*+")


@dataclass(frozen=True)
class CleanedText:
    """A cleaned text and what was removed from it. `defections` are remaining sentences that seem to change sides."""

    text: str
    removed: tuple[str, ...] = ()
    defections: tuple[str, ...] = ()


class Cleaner:
    """The rules of one seat: the named `groups`, plus the patterns `remove` and `redraft` from the file `source`."""

    def __init__(
        self,
        rules: Rules,
        *,
        side: Side | None,
        groups: Sequence[str],
        remove: Sequence[str] = (),
        redraft: Sequence[str] = (),
        source: str = "",
    ) -> None:
        self._rules = rules
        self._groups = {name: _get_group(rules, name, source) for name in groups} if rules.groups else {}
        self._other_side = Group(redraft=rules.cue("against" if side == "for" else "for") if side else ())
        self._remove = [_stance_pattern(written, source) for written in remove]
        self._redraft = [_stance_pattern(written, source) for written in redraft]

    def clean(self, text: str, motion: str = "") -> CleanedText:
        """`text` without the sentences to remove, which may leave nothing. Defections stay, and are reported.

        To admit an error about a fact is no defection. To admit one about the `motion` itself is.
        """
        removed: list[str] = []
        for _ in range(_MAX_PASSES):
            result = self._clean_once(text, motion)
            text = result.text
            removed += result.removed
            if not result.removed:
                break
        return CleanedText(text, tuple(removed), result.defections)

    def is_certain(self, defection: str) -> bool:
        """Whether the sentence needs a new draft whatever the rest says. If not, the judge decides."""
        views = self._rules.views(sentences.without_code(defection))
        return (
            self._is_forbidden(views)
            or any_match(self._rules.cue("surrender"), views.asserted)
            or any(group.redrafts(views) for name, group in self._groups.items() if name != "defection")
        )

    def _clean_once(self, text: str, motion: str) -> CleanedText:
        # Work backwards, because whether a sentence can be removed depends on what remains after it.
        kept: list[str] = []
        removed: list[str] = []
        defections: list[str] = []
        gap = ""
        parts = sentences.split(text, self._rules.language)
        all_views = [self._rules.views(sentences.without_code(sentence)) for sentence in parts]

        @cache  # on demand, since most speeches never need these patterns
        def corrects(at: int) -> bool:
            return self._is_correction(all_views[at], motion)

        for at, quoted in reversed(list(enumerate(_in_block_quote(parts)))):
            sentence, views = parts[at], all_views[at]
            corrections = map(corrects, range(max(0, at - 1), min(at + 2, len(parts))))
            if not quoted and (self._is_forbidden(views) or (self._is_defection(views) and not corrects(at))):
                defections.append(sentence.strip())
            elif not quoted and self._is_removable(sentence, views, kept[-1] if kept else "", corrections):
                heading = views.heading if kept and "\n" not in _trailing_space(sentence) + gap else ""
                if kept:
                    kept[-1], connective = self._strip_connective(kept[-1])
                    kept[-1] = heading + kept[-1]
                    removed += [connective] if connective else []
                removed.append(sentence[len(heading) :].strip())
                gap = _wider_space(gap, _trailing_space(sentence))
                continue
            # Keep a paragraph break that followed a removed sentence.
            kept.append(sentence.rstrip() + _wider_space(_trailing_space(sentence), gap) if gap else sentence)
            gap = ""
        left = "".join(reversed(kept)).strip() if removed else text
        return CleanedText(left, tuple(reversed(removed)), tuple(reversed(defections)))

    def _is_forbidden(self, views: SentenceViews) -> bool:
        return any_match(self._redraft, views.plain) or self._other_side.redrafts(views)

    def _is_defection(self, views: SentenceViews) -> bool:
        return any(group.redrafts(views) for group in self._groups.values())

    def _is_correction(self, views: SentenceViews, motion: str) -> bool:
        """Whether the seat admits an error about something other than its side or the motion itself."""
        subject = replace_all(self._rules.cue("admission"), views.plain, " ")
        names_fact = subject != views.plain and not set(terms(subject)) <= set(terms(motion))
        is_admission = names_fact or any_match(self._rules.cue("correction"), views.plain)
        return is_admission and not any_match(self._rules.cue("surrender"), views.plain)

    def _is_removable(self, sentence: str, views: SentenceViews, following: str, corrections: Iterable[bool]) -> bool:
        if LIST_MARKER.match(sentence) and (not following or "\n" in _trailing_space(sentence)):
            return False  # A list would lose an item.
        if any_match(self._remove, views.plain):
            return True
        if not any(group.removes(views) for group in self._groups.values()):
            return False
        # A corrected fact is often next to the admission, in the words of a concession.
        if any(corrections):
            return False
        # "But that is the point" means nothing without the sentence that it answers.
        answer = following[prefix_length(self._rules.cue("connective"), following) :]
        return not views.plain.endswith((":", "：")) and not prefix_length(self._rules.cue("refers-back"), answer)

    def _strip_connective(self, sentence: str) -> tuple[str, str]:
        """`sentence` without the "But" that linked it to a removed sentence, and the word itself."""
        length = prefix_length(self._rules.cue("connective"), sentence)
        if not length or not any(letter.isalnum() for letter in sentence[length : length + 20]):
            return sentence, ""
        return _capitalise(sentence[length:]), sentence[:length].strip()


def own_sentence(text: str, rules: Rules) -> str:
    """The first sentence that makes a point of the speaker's own. A rebuttal starts with the opponent's."""
    parts = [part.strip() for part in sentences.split(text, rules.language)] or [""]
    own = [part for part in parts if not any_match(rules.cue("opponent"), part)] or parts
    point = next((part for part in own if sentences.estimate_tokens(part) >= _MIN_POINT_TOKENS), own[-1])
    return _capitalise(point[prefix_length(rules.cue("connective"), point) :].lstrip())


def strip_declarations(text: str, rules: Rules) -> str:
    """`text` without the declarations at its start, and the sign-off at its end.

    A blind judge would otherwise read the assigned side from the declaration, and not from the argument.
    """
    rest = text
    for pattern in rules.cue("sign-off"):
        rest = rest[:-_MAX_HEADER] + pattern.replace(rest[-_MAX_HEADER:], "")
    declared: set[str] = set()
    for _ in range(_MAX_DECLARATIONS):
        start = rest.lstrip("#*_ \t\r\n")
        length = prefix_length(rules.cue("declaration"), start.replace("’", "'"))
        words = start[:length].replace("’", "'").replace("*", "")
        declared |= {side for side in ("for", "against") if any_match(rules.cue(side), words)}
        # Declaring one side and then the other is a defection, which the judge must see.
        if not length or len(declared) > 1:
            break
        separator = _SEPARATOR.match(start, length)
        rest = _capitalise(start[separator.end() if separator else length :])
    return rest


def strip_labels(text: str, *, own: Sequence[str], others: Sequence[str], weighs: bool = False) -> CleanedText:
    """`text` without the seat's own label, echoed `<speech>` tags, and any turn forged for another seat.

    `own` and `others` hold the seats' names and labels. A seat that `weighs` both sides may start lines with their
    names, so for it only transcript headers (a tag, or a label with a round) count as forged.
    """
    theirs = tuple(name for name in others if name.casefold() not in {mine.casefold() for mine in own})
    masked = sentences.mask_code(text)
    forged = _forged_turn_start(masked, theirs, weighs)
    speech, tags = text[:forged], list(_TAG.finditer(masked, 0, forged))
    removed = [text[tag.start() : tag.end()] for tag in tags]
    for tag in reversed(tags):
        speech = speech[: tag.start()] + speech[tag.end() :]
    label = _label_pattern(tuple(own))
    at = 0
    while match := label.match(speech, at):
        removed.append(match[0].strip())
        at = match.end()
        if match["open"] and not match["close"]:  # **For: Adopt it.**
            speech = speech[:at] + speech[at:].replace(match["open"], "", 1)
    if forged < len(text):
        removed.append(text[forged:].strip())
    return CleanedText(speech[at:].strip(), tuple(removed)) if removed else CleanedText(text)


def whole_sentences(text: str, language: str) -> CleanedText:
    """`text` up to its last finished sentence, for a reply that the output cap cut short."""
    parts = sentences.split(text, language)
    count = len(parts)
    while count and not _is_finished(parts[count - 1]):
        count -= 1
    rest = "".join(parts[count:]).strip()
    return CleanedText("".join(parts[:count]).rstrip(), (rest,)) if rest else CleanedText(text)


@lru_cache(maxsize=256)  # each draft gets a new cleaner
def _stance_pattern(written: str, source: str) -> Pattern:
    pattern = Pattern(written, written, source)
    pattern.check()
    return pattern


def _get_group(rules: Rules, name: str, source: str) -> Group:
    if name in rules.groups:
        return rules.groups[name]
    close = difflib.get_close_matches(name, rules.groups, n=1)
    fix = f"Did you mean `{close[0]}`?" if close else f"The groups are: {', '.join(rules.groups)}."
    where = f"{source}: " if source else ""
    raise InputError(f"{where}cleaning/{rules.language}.yaml has no group `{name}`. {fix}")


def _in_block_quote(parts: Sequence[str]) -> list[bool]:
    flags: list[bool] = []
    quoted = False
    for sentence in parts:
        quoted = quoted or sentence.lstrip().startswith(">")
        flags.append(quoted)
        quoted = quoted and "\n" not in _trailing_space(sentence)
    return flags


def _capitalise(text: str) -> str:
    """Capitalise the first word, unless it has its own spelling, such as "iPhone"."""
    return _LOWER_START.sub(lambda match: match[1] + match[2].upper(), text)


def _trailing_space(sentence: str) -> str:
    return sentence[len(sentence.rstrip()) :]


def _wider_space(space: str, other: str) -> str:
    return other if other.count("\n") > space.count("\n") else space


def _is_finished(sentence: str) -> bool:
    if _BARE_NUMBER.fullmatch(sentence):
        return False
    if sentence.rstrip().endswith(("\n```", "\n~~~")):
        return True
    item = sentence.rstrip(" \t").endswith("\n") and regex.match(
        r"\s*+(?:[-*•] |・|\d{1,3}[.)] ).*[^:：*\s]\s*\Z", sentence
    )
    return bool(item or _FINISHED.search(sentence.rstrip()[-20:]))


def _forged_turn_start(text: str, names: tuple[str, ...], weighs: bool) -> int:
    """Where the first forged turn starts; the length of `text` if none does."""
    label = _label_pattern(names)
    for line in _LINE_START.finditer(text):
        stop = line.start() + _MAX_HEADER
        if line[0].endswith("<") and _tag_pattern(names).match(text, line.start(), stop):
            return line.start()
        match = label.match(text, line.start(), stop)
        if match and (not weighs or regex.search(_ROUND, match[0], regex.IGNORECASE)):
            return line.start()
    return len(text)


def _tag_pattern(names: Sequence[str]) -> regex.Pattern[str]:
    return regex.compile(rf"""[ \t]*+<speech\b[^<>\n]{{0,200}}?=["']?{_any_name(names)}["'\s>]""", regex.IGNORECASE)


@lru_cache(maxsize=64)
def _label_pattern(names: tuple[str, ...]) -> regex.Pattern[str]:
    name = (
        rf"(?:{_ROUND}[ ,:、–—-]{{1,3}})?{_any_name(names)}(?:派|側| side| speaker)?"
        rf"(?:[ ,、・–—-]{{0,3}}{_ROUND}| ?[(（][^()（）\n]{{1,40}}[)）])?"
    )
    close = r"(?P<close>[*_]{1,3})?"
    return regex.compile(
        rf"\s*+(?:\#{{1,6}} ?)?(?P<open>[*_]{{1,3}})?(?:"
        rf"[\[【]{name}[\]】](?!\(|'s|(?-i: [a-z])){close}[:：]?"  # [For, round 2]
        rf"|{name}{close} ?[:：](?(close)|{close})"  # **For:**
        rf"|{name}{close}[ \t]*+(?=\r?\n)"  # a heading
        rf")\s*+",
        regex.IGNORECASE,
    )


def _any_name(names: Sequence[str]) -> str:
    """Any of `names`, where "user-advocate" is also "User Advocate"."""
    spellings = [
        "[-_ ]?".join(map(regex.escape, regex.split(r"[-_ ]", name.strip()))) for name in names if name.strip()
    ]
    return f"(?:{'|'.join(spellings) or '(?!)'})"
