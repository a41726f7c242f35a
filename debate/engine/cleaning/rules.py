"""Load the cleaning rules in `cleaning/LANGUAGE.yaml`, and match their patterns with a time limit."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, Literal, TypeVar

import regex

from debate.core.files import ConfigModel, bundled, merge, parse, read_text, read_yaml
from debate.errors import InputError
from debate.text import sentences

T = TypeVar("T")

# Seconds of CPU time. A well-formed pattern needs about a thousandth of either.
PROBE_SECONDS = 0.5
MATCH_SECONDS = 2.0
_MAX_REPEAT = 1000

CueName = Literal[
    "for",
    "against",
    "declaration",
    "sign-off",
    "correction",
    "admission",
    "surrender",
    "lead-in",
    "not-asserted",
    "connective",
    "refers-back",
    "opponent",
    "politeness",
    "occasion",
    "personal",
    "argues",
    "concrete",
    "people",
]
_TERM = regex.compile(r"\{\{([\w-]+)\}\}")

_ELLIPSIS = "…"
LIST_MARKER = regex.compile(
    r"\s*+(?:(?:[-*+•]|\#{1,6}|\**\d{1,3}[.)]\**)[ \t]++|[・●①-⑳][ \t]*+|[0-9０-９]{1,2}[．）][ \t]*+)"
)
_LABEL = regex.compile(r"[^:：\n]{1,80}[:：][*_]*+\s*+")
_MAX_LEAD_INS = 4


@dataclass(frozen=True)
class Pattern:
    """A case-insensitive regular expression, compiled on first use. `written` is its spelling in the file `source`."""

    expression: str
    written: str
    source: str

    def search(self, text: str) -> bool:
        return self._run(self._compiled.search, text) is not None

    def prefix(self, text: str) -> int:
        """The length of the match at the start of `text`; 0 if there is none."""
        match = self._run(self._compiled.match, text)
        return match.end() if match else 0

    def replace(self, text: str, by: str) -> str:
        return self._run(partial(self._compiled.sub, by), text)

    def check(self) -> None:
        """Raise InputError now for a pattern that would fail in the middle of a paid debate."""
        # The engine unrolls counted repeats when it compiles them, which no timeout covers.
        if any(
            int(count) > _MAX_REPEAT for count in regex.findall(r"(?<!\\[a-zA-Z])\{(\d{1,20})[,}]", self.expression)
        ):
            raise self.error(f"repeats something over {_MAX_REPEAT} times. Use a smaller count")
        if self._compiled.search(""):
            raise self.error("matches even an empty text. Give it a word that must be there, and look for a stray |")
        for probe in _probes(self.expression):
            self._run(self._compiled.search, probe, PROBE_SECONDS)

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.source or 'A stance file'}: the pattern `{self.written}` {problem}.")

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        try:
            return regex.compile(self.expression, regex.IGNORECASE)
        except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
            raise self.error(
                f"does not compile ({error}). Close its brackets, or put \\ before a literal ( ) [ ] * + or ?"
            ) from None

    def _run(self, method: Callable[..., T], text: str, seconds: float | None = None) -> T:
        try:
            return method(text, timeout=seconds or MATCH_SECONDS * (1 + len(text) / 20_000))
        except TimeoutError:
            raise self.error(
                "takes too long on some texts. Avoid a repeat inside a repeat, such as (a|aa)+, "
                "and bound gaps, as in .{0,40}"
            ) from None


class TrustedPattern(Pattern):
    """A bundled pattern, checked by the tests. It has no time limit, because timing costs more than matching."""

    def search(self, text: str) -> bool:
        return self._fast.search(text) is not None

    def prefix(self, text: str) -> int:
        return match.end() if (match := self._fast.match(text)) else 0

    def replace(self, text: str, by: str) -> str:
        return self._fast.sub(by, text)

    @cached_property
    def _fast(self) -> re.Pattern[str] | regex.Pattern[str]:
        """The standard engine compiles in under half the time, but lacks some of the syntax."""
        try:
            return re.compile(self.expression, re.IGNORECASE)
        except re.error:
            return self._compiled


class _GroupSection(ConfigModel):
    remove: tuple[str, ...] = ()
    redraft: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()


class _RulesFile(ConfigModel):
    terms: Mapping[str, str] = {}
    groups: Mapping[str, _GroupSection] = {}
    cues: Mapping[CueName, tuple[str, ...]] = {}


@dataclass(frozen=True)
class SentenceViews:
    """The forms of a sentence that patterns are matched against, each narrower than the previous one."""

    plain: str
    """Without list marker and emphasis; each quotation is an ellipsis."""
    asserted: str
    """Reported speech, conditions and questions are ellipses too."""
    core: str
    """Without lead-ins such as "That said,"."""
    heading: str
    """The start of the sentence as written that belongs to its whole line: a list marker, or "On costs:"."""


@dataclass(frozen=True)
class Group:
    """Patterns for sentences to remove and for those that call for a new draft, and the exceptions to both."""

    remove: tuple[Pattern, ...] = ()
    redraft: tuple[Pattern, ...] = ()
    unless: tuple[Pattern, ...] = ()

    def removes(self, views: SentenceViews) -> bool:
        return any_match(self.remove, views.asserted, views.core) and not any_match(self.unless, views.core)

    def redrafts(self, views: SentenceViews) -> bool:
        return any_match(self.redraft, views.asserted, views.core) and not any_match(self.unless, views.core)


@dataclass(frozen=True, eq=False)
class Rules:
    """The patterns of one language."""

    language: str
    groups: Mapping[str, Group] = field(default_factory=dict)
    cues: Mapping[CueName, tuple[Pattern, ...]] = field(default_factory=dict)
    content: Mapping[str, Any] = field(default_factory=dict)
    """The merged files."""

    def cue(self, name: CueName) -> tuple[Pattern, ...]:
        """The patterns of one cue; none if the language's files leave it out."""
        return self.cues.get(name, ())

    def views(self, sentence: str) -> SentenceViews:
        """Reduce `sentence` to what its speaker asserts."""
        marker = LIST_MARKER.match(sentence)
        at = marker.end() if marker else 0
        plain = asserted = _plain_text(sentence[at:])
        for pattern in self.cue("not-asserted"):
            asserted = pattern.replace(asserted, _ELLIPSIS)
        core = asserted
        for _ in range(_MAX_LEAD_INS):
            if not (length := prefix_length(self.cue("lead-in"), core)):
                break
            core = core[length:].lstrip()
        lead = asserted[: len(asserted) - len(core)]
        if (":" in lead or "：" in lead) and (label := _LABEL.match(sentence, at)):
            at = label.end()
        return SentenceViews(plain, asserted, core, sentence[:at])


def load_rules(language: str, folders: Sequence[Path]) -> Rules:
    """The rules in each `FOLDER/cleaning/LANGUAGE.yaml`, with later files overriding earlier ones."""
    paths = (folder / "cleaning" / f"{language}.yaml" for folder in folders)
    return _load(language, tuple((path, read_text(path)) for path in paths if path.is_file()))


def any_match(patterns: Sequence[Pattern], *texts: str) -> bool:
    return any(pattern.search(text) for text in dict.fromkeys(texts) for pattern in patterns)


def prefix_length(patterns: Iterable[Pattern], text: str) -> int:
    """The length of the longest match at the start of `text`."""
    return max((pattern.prefix(text) for pattern in patterns), default=0)


def _probes(expression: str) -> Iterator[str]:
    """Long runs that almost match, made of common characters and of the pattern's own words."""
    words = list(dict.fromkeys(regex.findall(r"(?<!\\)\w+(?: \w+)* ?", expression)))[:6]
    letters = list(dict.fromkeys("".join(words)))[:6]
    for opening in dict.fromkeys(["", *words[:1]]):
        for unit in dict.fromkeys(["a", "1", " ", "あ", "word ", "a, ", *letters, *words, "".join(words) or "a"]):
            yield f"{opening}{unit * max(40, 300 // len(unit))}\0!"


@lru_cache(maxsize=8)
def _load(language: str, files: tuple[tuple[Path, str], ...]) -> Rules:
    """Keyed by the files' text, so an edit is never missed."""
    rules = Rules(language)
    data: dict[str, Any] = {}
    known: dict[str, Pattern] = {}
    for path, _ in files:
        data = merge(data, {key: value for key, value in read_yaml(path).items() if value is not None})
        rules = _build(language, parse(_RulesFile, data, path), path, known)
    return replace(rules, content=data)


def _build(language: str, file: _RulesFile, path: Path, known: dict[str, Pattern]) -> Rules:
    """`known` holds the patterns of earlier files, so that an error names the file that introduced a pattern."""
    # The tests check the bundled patterns, so start-up does not have to compile them all.
    shipped = path.parent.parent.resolve() == bundled("stances").resolve()

    def pattern(written: str) -> Pattern:
        for term in _TERM.findall(written):
            if term not in file.terms:
                problem = f"uses the unknown term `{term}`. Add it under `terms`"
                raise Pattern(written, written, str(path)).error(problem)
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


def _plain_text(text: str) -> str:
    """`text` on one line, without emphasis, quotations or typographic apostrophes."""
    if text.lstrip().startswith(">"):
        return _ELLIPSIS
    return " ".join(sentences.without_quotations(text).replace("’", "'").replace("*", "").replace("__", "").split())
