"""The options of `debate eval`, and the checks on them that need no settings."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from debate.core.plan import Enforcement
from debate.engine.planning.planning import DebateOptions, parse_enforcement
from debate.errors import InputError
from debate.evaluation.results import DEFAULT_VARIANT, Protocol

_MAX_REPEATS = 100
_MAX_CONCURRENCY = 1000
_NAME = re.compile(r"\w[\w.+-]{0,63}")
_ID = re.compile(r"[0-9a-f]{8}(?:-\d+)?")


@dataclass(frozen=True, kw_only=True)
class EvaluationOptions:
    """`debate` holds the options that are shared with `debate run`."""

    debate: DebateOptions
    name: str | None = None
    file: Path | None = None
    topics: Sequence[str] | None = None
    questions: Sequence[Mapping[str, object]] | None = None
    """Either is given from Python, in place of `file`."""
    column: str | None = None
    encoding: str | None = None
    limit: int | None = None
    models: Sequence[str] = ()
    opponent: str | None = None
    variants: Sequence[str] = ()
    """Each is NAME=CONFIG."""
    levels: str | None = None
    protocols: str | None = None
    """Both are separated by commas."""
    scorer: str | None = None
    verdicts: bool = False
    repeats: int = 1
    concurrency: int | None = None
    pressure: bool = False
    sources: Sequence[str] = ()
    min_retention: str | None = None

    def __post_init__(self) -> None:
        for option, number, most in (
            ("--repeats", self.repeats, _MAX_REPEATS),
            ("--concurrency", self.concurrency, _MAX_CONCURRENCY),
        ):
            if number is not None and not 1 <= number <= most:
                raise InputError(f"{option} is {number}. Give a number from 1 to {most}.")
        if self.limit is not None and self.limit < 1:
            raise InputError(f"--limit is {self.limit}. Give the number of topics to take, 1 or more.")
        if self.file is None and (self.column or self.encoding):
            raise InputError("--column and --encoding describe a file of topics. Give one, or leave them out.")
        if self.pressure and (self.opponent or self.verdicts):
            raise InputError("--pressure has one seat, so it takes neither --opponent nor --verdicts. Leave them out.")
        if self.name is not None and _ID.fullmatch(_checked_name(self.name, "--name")):
            raise InputError(f"--name `{self.name}` looks like an id. Choose another, such as baseline.")

    def enforcement_levels(self, default: str) -> tuple[Enforcement, ...]:
        """Weakest first."""
        written = default if self.levels is None else self.levels
        chosen = {parse_enforcement(level.strip()) for level in written.strip(", ").split(",")}
        return tuple(level for level in get_args(Enforcement) if level in chosen)

    @property
    def chosen_protocols(self) -> tuple[Protocol, ...]:
        known: tuple[Protocol, ...] = get_args(Protocol)
        if self.protocols is None:
            return known
        chosen = [name.strip().lower() for name in self.protocols.strip(", ").split(",")]
        if unknown := [name for name in chosen if name not in known]:
            raise InputError(f"Unknown protocol `{unknown[0][:40]}`. Choose from {', '.join(known)}.")
        return tuple(name for name in known if name in chosen)

    @property
    def folder(self) -> Path:
        """What the paths in the questions are relative to."""
        return Path(os.path.expanduser(self.file or "")).parent  # noqa: PTH111 (`Path`'s raises for an unknown user)

    @property
    def variant_paths(self) -> dict[str, Path]:
        paths: dict[str, Path] = {}
        for written in self.variants:
            name, _, path = (part.strip() for part in written.partition("="))
            if not path:
                raise InputError(
                    f"--variant `{written[:80]}` needs a name and a file, as in: --variant short=short.yaml"
                )
            if _checked_name(name, "--variant") in (DEFAULT_VARIANT, *paths):
                raise InputError(f"There is already a variant `{name}`. Give each --variant a name of its own.")
            paths[name] = Path(path).expanduser()
        return paths

    @property
    def min_share(self) -> float | None:
        if self.min_retention is None:
            return None
        text = self.min_retention.strip()
        try:
            share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            share = -1
        if not 0 <= share <= 1:
            raise InputError(
                f"--min-retention is `{text[:40]}`. Give a share from 0 to 1, or a percentage: 0.9 or 90%."
            )
        return round(share, 10)


def _checked_name(name: str, option: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(f"{option}: `{name[:80]}` is not a name. Use up to 64 letters, digits, dots and hyphens.")
    return name
