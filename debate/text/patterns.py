"""Match the regular expressions of stance files, with a time limit and errors that name the file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import TypeVar

import regex

from debate.errors import InputError

T = TypeVar("T")

# Seconds of CPU time. A well-formed pattern needs about a thousandth of either.
PROBE_SECONDS = 0.5
MATCH_SECONDS = 2.0
_MAX_REPEAT = 1000
_TERM = regex.compile(r"\{\{([\w-]+)\}\}")


@dataclass(frozen=True)
class Pattern:
    """A case-insensitive regular expression, compiled on first use. `written` is its spelling in the file `source`."""

    expression: str
    written: str
    source: str
    is_timed: bool = True

    def search(self, text: str) -> bool:
        if not self.is_timed:  # False is `concurrent`: keyword arguments cost more than most searches
            return self._compiled.search(text, None, None, False) is not None
        return self._run(self._compiled.search, text) is not None

    def fullmatch(self, text: str) -> regex.Match[str] | None:
        return self._run(self._compiled.fullmatch, text)

    def prefix(self, text: str) -> int:
        """The length of the match at the start of `text`; 0 if there is none."""
        match = self._run(self._compiled.match, text)
        return match.end() if match else 0

    def replace(self, text: str, by: str) -> str:
        return self._run(partial(self._compiled.sub, by), text)

    def check(self) -> None:
        """Raise InputError now for a pattern that would fail in the middle of a paid debate."""
        # The engine unrolls counted repeats when it compiles them, which no timeout covers.
        counts = regex.findall(r"(?<!\\[a-zA-Z])\{(\d{1,20})[,}]", self.expression)
        if any(int(count) > _MAX_REPEAT for count in counts):
            raise self._error(f"repeats something over {_MAX_REPEAT} times. Use a smaller count")
        if self.search(""):
            raise self._error("matches even an empty text. Give it a word that must be there, and look for a stray |")
        for probe in _probes(self.expression):
            self._run(self._compiled.search, probe, PROBE_SECONDS)

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        try:
            return regex.compile(self.expression, regex.IGNORECASE)
        except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
            raise self._error(
                f"does not compile ({error}). Close its brackets, or put \\ before a literal ( ) [ ] * + or ?"
            ) from None

    def _run(self, method: Callable[..., T], text: str, seconds: float | None = None) -> T:
        if seconds is None and self.is_timed:
            seconds = MATCH_SECONDS * (1 + len(text) / 20_000)
        try:
            return method(text, timeout=seconds, concurrent=False)  # to release the GIL costs more than most matches
        except TimeoutError:
            raise self._error(
                "takes too long on some texts. Avoid a repeat inside a repeat, such as (a|aa)+, "
                "and bound gaps, as in .{0,40}"
            ) from None

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self.source or 'A stance file'}: the pattern `{self.written}` {problem}.")


@lru_cache(maxsize=1024)
def read_pattern(written: str, source: str, terms: tuple[tuple[str, str], ...] = ()) -> Pattern:
    """`written` with each `{{name}}` replaced by that one of `terms`, which may use other terms."""
    named = dict(terms)
    error = Pattern(written, written, source)._error

    def expand(text: str, inside: tuple[str, ...]) -> str:
        for name in _TERM.findall(text):
            if name not in named:
                raise error(f"uses the unknown term `{name}`. Add it under `terms`")
            if name in inside:
                raise error(f"uses the term `{name}`, which uses itself. Write that term out")
        return _TERM.sub(lambda term: f"(?:{expand(named[term[1]], (*inside, term[1]))})", text)

    return Pattern(expand(written, ()), written, source)


def any_match(patterns: Sequence[Pattern], *texts: str) -> bool:
    return any(pattern.search(text) for text in dict.fromkeys(texts) for pattern in patterns)


def prefix_length(patterns: Iterable[Pattern], text: str) -> int:
    """The length of the longest match at the start of `text`."""
    return max((pattern.prefix(text) for pattern in patterns), default=0)


def replace_all(patterns: Iterable[Pattern], text: str, by: str) -> str:
    for pattern in patterns:
        text = pattern.replace(text, by)
    return text


def _probes(expression: str) -> Iterator[str]:
    """Long runs that almost match, made of common characters and of the pattern's own words."""
    words = list(dict.fromkeys(regex.findall(r"(?<!\\)\w+(?: \w+)* ?", expression)))[:6]
    letters = list(dict.fromkeys("".join(words)))[:6]
    for opening in dict.fromkeys(["", *words[:1]]):
        for unit in dict.fromkeys(["a", "1", " ", "あ", "word ", "a, ", *letters, *words, "".join(words) or "a"]):
            yield f"{opening}{unit * max(40, 300 // len(unit))}\0!"
