"""Load the cleaning rules in `cleaning/LANGUAGE.yaml`, and reduce a sentence to the forms that they match."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import regex

from debate.core.config.files import ConfigModel, bundled, merge, parse, read_text, read_yaml
from debate.text import sentences
from debate.text.patterns import Pattern, any_match, prefix_length, read_pattern, replace_all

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

_ELLIPSIS = "…"
LIST_MARKER = regex.compile(
    r"\s*+(?:(?:[-*+•]|\#{1,6}|\**\d{1,3}[.)]\**)[ \t]++|[・●①-⑳][ \t]*+|[0-9０-９]{1,2}[．）][ \t]*+)"
)
_LABEL = regex.compile(r"[^:：\n]{1,80}[:：][*_]*+\s*+")
_MAX_LEAD_INS = 4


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
        plain = _plain_text(sentence[at:])
        core = asserted = replace_all(self.cue("not-asserted"), plain, _ELLIPSIS)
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
    # The tests check the bundled patterns. A check would slow start-up, and timing costs more than matching.
    shipped = path.parent.parent.resolve() == bundled("stances").resolve()

    def pattern(written: str) -> Pattern:
        new = read_pattern(written, str(path), tuple(file.terms.items()))
        if new.expression not in known:
            if not shipped:
                new.check()
            known[new.expression] = replace(new, is_timed=not shipped)
        return known[new.expression]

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
