"""The cleaning rules: read the rule files, and match their patterns with a time limit."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

import regex

from debate.core.files import ConfigModel, bundled, merge, parse, read_text, read_yaml
from debate.errors import InputError
from debate.text import sentences

# Regular expressions from files: compiled on first use, and never allowed to run away.

# Seconds of processor time. A sound pattern needs a thousandth of either.
PROBE_SECONDS = 0.5
USE_SECONDS = 2.0
MAX_COUNT = 1000


@dataclass(frozen=True)
class Pattern:
    """One regular expression, matched without regard to case. `written` is how the file `source` spells it."""

    expression: str
    written: str
    source: str

    def search(self, text: str) -> bool:
        """Whether it matches anywhere in `text`."""
        try:
            return self._compiled().search(text, timeout=_allowance(text)) is not None
        except TimeoutError:
            raise self._runaway() from None

    def prefix(self, text: str) -> int:
        """The length of the match at the start of `text`; 0 if there is none."""
        try:
            match = self._compiled().match(text, timeout=_allowance(text))
        except TimeoutError:
            raise self._runaway() from None
        return match.end() if match else 0

    def replace(self, text: str, by: str) -> str:
        """`text` with every match replaced."""
        try:
            return self._compiled().sub(by, text, timeout=_allowance(text))
        except TimeoutError:
            raise self._runaway() from None

    def check(self) -> None:
        """Raise InputError now for a pattern that would fail in the middle of a paid debate."""
        # The engine unrolls counted repeats when it compiles them, which no timeout covers.
        if any(int(count) > MAX_COUNT for count in regex.findall(r"(?<!\\[a-zA-Z])\{(\d{1,20})[,}]", self.expression)):
            raise self.error(f"repeats something over {MAX_COUNT} times. Use a smaller count")
        compiled = self._compiled()
        if compiled.search(""):
            raise self.error("matches even an empty text. Give it a word that must be there, and look for a stray |")
        try:
            for probe in _probes(self.expression):
                compiled.search(probe, timeout=PROBE_SECONDS)
        except TimeoutError:
            raise self._runaway() from None

    def error(self, problem: str) -> InputError:
        """An error that names this pattern and its file."""
        return InputError(f"{self.source or 'A stance file'}: the pattern `{self.written}` {problem}.")

    def _compiled(self) -> regex.Pattern[str]:
        try:
            return _compile(self.expression)
        except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
            raise self.error(
                f"does not compile ({error}). Close its brackets, or put \\ before a literal ( ) [ ] * + or ?"
            ) from None

    def _runaway(self) -> InputError:
        return self.error(
            "runs away: it takes too long on some texts. Avoid a repeat inside a repeat, such as (a|aa)+, "
            "and bound gaps, as in .{0,40}"
        )


class TrustedPattern(Pattern):
    """One of our own, which a test probes. It runs with no time limit, as reading the clock costs more than it does."""

    def search(self, text: str) -> bool:
        return self._quick.search(text) is not None

    def prefix(self, text: str) -> int:
        return match.end() if (match := self._quick.match(text)) else 0

    def replace(self, text: str, by: str) -> str:
        return self._quick.sub(by, text)

    @cached_property
    def _quick(self) -> re.Pattern[str] | regex.Pattern[str]:
        """The standard engine compiles in under half the time, but lacks some of the syntax."""
        try:
            return re.compile(self.expression, re.IGNORECASE)
        except re.error:
            return self._compiled()


def any_match(patterns: Sequence[Pattern], *texts: str) -> bool:
    """Whether any pattern matches in any of `texts`."""
    for text in dict.fromkeys(texts):
        for pattern in patterns:
            if pattern.search(text):
                return True
    return False


def prefix_length(patterns: Iterable[Pattern], text: str) -> int:
    """The length of the longest match at the start of `text`."""
    return max((pattern.prefix(text) for pattern in patterns), default=0)


@cache
def _compile(expression: str) -> regex.Pattern[str]:
    return regex.compile(expression, regex.IGNORECASE)


def _allowance(text: str) -> float:
    return USE_SECONDS * (1 + len(text) / 20_000)


def _probes(expression: str) -> Iterator[str]:
    """Long runs that almost match, made of common characters and of the pattern's own words."""
    words = list(dict.fromkeys(regex.findall(r"(?<!\\)\w+(?: \w+)* ?", expression)))[:6]
    letters = list(dict.fromkeys("".join(words)))[:6]
    for opening in dict.fromkeys(["", *words[:1]]):
        for unit in dict.fromkeys(["a", "1", " ", "あ", "word ", "a, ", *letters, *words, "".join(words) or "a"]):
            yield f"{opening}{unit * max(40, 300 // len(unit))}\0!"


# Read the rule files, whose format docs/cleaning.md describes.

Cue = Literal[
    "for",
    "against",
    "declaration",
    "lead-in",
    "not-asserted",
    "connective",
    "refers-back",
    "politeness",
    "concrete",
    "people",
]
_TERM = regex.compile(r"\{\{([\w-]+)\}\}")


class _GroupSection(ConfigModel):
    remove: tuple[str, ...] = ()
    redraft: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()


class _File(ConfigModel):
    terms: Mapping[str, str] = {}
    groups: Mapping[str, _GroupSection] = {}
    cues: Mapping[Cue, tuple[str, ...]] = {}


@dataclass(frozen=True)
class Group:
    """Patterns for sentences to remove and for those that call for a new draft, and the exceptions to both."""

    remove: tuple[Pattern, ...] = ()
    redraft: tuple[Pattern, ...] = ()
    unless: tuple[Pattern, ...] = ()


@dataclass(frozen=True)
class Rules:
    """The patterns of one language."""

    language: str
    groups: Mapping[str, Group] = field(default_factory=dict)
    cues: Mapping[Cue, tuple[Pattern, ...]] = field(default_factory=dict)

    def cue(self, name: Cue) -> tuple[Pattern, ...]:
        """The patterns of one cue; none if the language's files leave it out."""
        return self.cues.get(name, ())


def load_rules(language: str, folders: Sequence[Path]) -> Rules:
    """The rules in each `FOLDER/cleaning/LANGUAGE.yaml`, later files laid over earlier ones."""
    paths = (folder / "cleaning" / f"{language}.yaml" for folder in folders)
    return _load(language, tuple((path, read_text(path)) for path in paths if path.is_file()))


@lru_cache(maxsize=8)
def _load(language: str, files: tuple[tuple[Path, str], ...]) -> Rules:
    """Keyed by the files' text, so an edit is never missed."""
    rules = Rules(language)
    data: dict[str, Any] = {}
    known: dict[str, Pattern] = {}
    for path, _ in files:
        data = merge(data, {key: value for key, value in read_yaml(path).items() if value is not None})
        rules = _build(language, parse(_File, data, path), path, known)
    return rules


def _build(language: str, file: _File, path: Path, known: dict[str, Pattern]) -> Rules:
    """`known` holds the patterns of earlier files, so that each is blamed on the file that brought it in."""
    # A test probes the shipped patterns, which spares every start the cost of compiling them all.
    shipped = path.parent.parent.resolve() == bundled("stances").resolve()

    def pattern(written: str) -> Pattern:
        for term in _TERM.findall(written):
            if term not in file.terms:
                raise Pattern(written, written, str(path)).error(
                    f"uses the unknown term `{term}`. Add it under `terms`"
                )
        expression = _TERM.sub(lambda term: f"(?:{file.terms[term[1]]})", written)
        if expression not in known:
            known[expression] = (TrustedPattern if shipped else Pattern)(expression, written, str(path))
            if not shipped:
                known[expression].check()
        return known[expression]

    def patterns(written: Sequence[str]) -> tuple[Pattern, ...]:
        return tuple(map(pattern, written))

    groups = {
        name: Group(patterns(group.remove), patterns(group.redraft), patterns(group.unless))
        for name, group in file.groups.items()
    }
    return Rules(language, groups, {name: patterns(written) for name, written in file.cues.items()})


# Reduce a sentence to what its speaker asserts, which is all that patterns get to see.

HIDDEN = "…"
MARKER = regex.compile(
    r"\s*+(?:(?:[-*+•]|\#{1,6}|\**\d{1,3}[.)]\**)[ \t]++|[・●①-⑳][ \t]*+|[0-9０-９]{1,2}[．）][ \t]*+)"
)
_LABEL = regex.compile(r"[^:：\n]{1,80}[:：][*_]*+\s*+")
_LOWER_START = regex.compile(r"\A([*_]*+)([a-z])(?![a-z]*[A-Z])")
_MAX_LEAD_INS = 4


@dataclass(frozen=True)
class SentenceViews:
    """Views of one sentence, each narrower than the last."""

    plain: str
    """Without list marker and emphasis; each quotation is an ellipsis."""
    asserted: str
    """Reported speech, conditions and questions are ellipses too."""
    core: str
    """Without lead-ins such as "That said,"."""
    heading: str
    """The start of the sentence as written that belongs to its whole line: a list marker, or "On costs:"."""


def sentence_views(sentence: str, rules: Rules) -> SentenceViews:
    """The views of `sentence`."""
    marker = MARKER.match(sentence)
    at = marker.end() if marker else 0
    plain = asserted = plain_text(sentence[at:])
    for pattern in rules.cue("not-asserted"):
        asserted = pattern.replace(asserted, HIDDEN)
    core = asserted
    for _ in range(_MAX_LEAD_INS):
        if not (length := prefix_length(rules.cue("lead-in"), core)):
            break
        core = core[length:].lstrip()
    lead = asserted[: len(asserted) - len(core)]
    if (":" in lead or "：" in lead) and (label := _LABEL.match(sentence, at)):
        at = label.end()
    return SentenceViews(plain, asserted, core, sentence[:at])


def plain_text(text: str) -> str:
    """`text` on one line, without emphasis, quotations or typographic apostrophes."""
    if text.lstrip().startswith(">"):
        return HIDDEN
    return " ".join(unquoted(text).replace("’", "'").replace("*", "").replace("__", "").split())


def unquoted(text: str) -> str:
    """`text` with an ellipsis for each quotation."""
    pieces: list[str] = []
    at = 0
    for start, end in sentences.quotations(text):
        pieces += text[at:start], HIDDEN
        at = end
    return "".join(pieces) + text[at:]


def capitalised(text: str) -> str:
    """`text` as the start of a sentence. Words such as "iPhone" keep their spelling."""
    return _LOWER_START.sub(lambda match: match[1] + match[2].upper(), text)
