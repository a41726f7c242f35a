"""Read the stances and formats in the `stances/` folders."""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from debate.core.config.files import ConfigModel, LocalisedLines, LocalisedText, localised, nearest, parse, read_yaml
from debate.core.config.retired import without_retired
from debate.core.config.settings import Names
from debate.core.plan import Phase, Stance
from debate.errors import InputError

_SUFFIXES = (".yaml", ".yml")


class _StanceFile(ConfigModel):
    label: LocalisedText = Field(default_factory=dict)
    side: Literal["for", "against", "neutral"] | None = None
    claim: LocalisedText = Field(default_factory=dict)
    requires: Literal["criteria", "people"] | None = None
    bare: LocalisedText = Field(default_factory=dict)
    rules: LocalisedLines = Field(default_factory=dict)
    reminder: LocalisedText = Field(default_factory=dict)
    brief: LocalisedText = Field(default_factory=dict)
    opening_anchors: LocalisedLines = Field(default_factory=dict)
    cleaning: Names = ()
    remove: LocalisedLines = Field(default_factory=dict)
    redraft: LocalisedLines = Field(default_factory=dict)


class _PhaseSection(ConfigModel):
    label: LocalisedText
    task: LocalisedText
    brief: LocalisedText = Field(default_factory=dict)
    in_turn: bool = False
    expects: Literal["speech", "questions", "answers"] = "speech"


class _FormatFile(ConfigModel):
    first: _PhaseSection
    then: tuple[_PhaseSection, ...] = Field(min_length=1)
    last: _PhaseSection | None = None
    last_from: int = Field(default=2, ge=2)


def load_stance(name: str, language: str, folders: Sequence[Path]) -> Stance:
    """The stance `name`. One that takes a side, or has a claim, builds on the shipped stance for that side."""
    path, data = _read(name, folders, "stance")
    file = parse(_StanceFile, data, path)
    if file.side and file.claim:
        raise InputError(f"{path}: `side` and `claim` exclude each other. Keep `claim` for a position of its own.")
    if not (file.rules or file.side or file.claim):
        raise InputError(f"{path} does not say what to argue. Give it `rules`, a `side` or a `claim`.")
    parent = "for" if file.claim else file.side
    base = load_stance(parent, language, folders) if parent and parent != name else Stance(name=name, label=name)
    own_rules = nearest(file.rules, language, ())
    inherited = base.name != name
    return Stance(
        name=name,
        label=" ".join(nearest(file.label, language, name).split()),
        side=file.side,
        claim=nearest(file.claim, language, "").strip().rstrip(".。") or None,
        requires=file.requires or base.requires,
        bare=nearest(file.bare, language, "" if file.claim else base.bare),
        rules=(*base.rules, *own_rules),
        reminder=nearest(file.reminder, language, base.reminder),
        brief=nearest(file.brief, language, " ".join((*own_rules, base.brief)).strip() if inherited else ""),
        opening_anchors=localised(file.opening_anchors, language, base.opening_anchors),
        cleaning=file.cleaning if "cleaning" in data else base.cleaning,
        remove=(*base.remove, *localised(file.remove, language, ())),
        redraft=(*base.redraft, *localised(file.redraft, language, ())),
    )


def load_phases(name: str, rounds: int, language: str, folders: Sequence[Path]) -> tuple[Phase, ...]:
    """The format `name` over `rounds` rounds: `first`, whole passes through `then`, and `last` where it fits."""
    path, data = _read(name, [folder / "formats" for folder in folders], "format")
    file = parse(_FormatFile, data, path)
    cycle = len(file.then)
    if file.last and rounds >= file.last_from and (rounds - 2) % cycle == 0:
        phases = [file.first, *file.then * ((rounds - 2) // cycle), file.last]
    elif (rounds - 1) % cycle == 0:
        phases = [file.first, *file.then * ((rounds - 1) // cycle)]
    else:
        fitting = rounds + (1 - rounds) % cycle
        raise InputError(
            f"The format `{name}` does not divide into {rounds} rounds. Use --rounds {fitting}.",
            code="rounds-format",
            format=name,
            rounds=rounds,
            fitting=fitting,
        )
    return tuple(_localise(phase, language) for phase in phases)


def load_extra_phases(name: str, rounds: int, language: str, folders: Sequence[Path]) -> tuple[Phase, ...]:
    """`rounds` more rounds of the format `name`: passes through `then`, and `last` for a round that is left over."""
    path, data = _read(name, [folder / "formats" for folder in folders], "format")
    file = parse(_FormatFile, data, path)
    cycle = len(file.then)
    if file.last and rounds * cycle > 1 and (rounds - 1) % cycle == 0:
        phases = [*file.then * ((rounds - 1) // cycle), file.last]
    else:
        phases = list(file.then * rounds)[:rounds]
    return tuple(_localise(phase, language) for phase in phases)


def names_in(folders: Sequence[Path]) -> list[str]:
    """The stances, or the formats, in `folders`."""
    return sorted({path.stem for folder in folders for suffix in _SUFFIXES for path in folder.glob(f"*{suffix}")})


def _localise(phase: _PhaseSection, language: str) -> Phase:
    return Phase(
        label=nearest(phase.label, language, ""),
        task=nearest(phase.task, language, ""),
        brief=nearest(phase.brief, language, ""),
        in_turn=phase.in_turn,
        expects=phase.expects,
    )


def _read(name: str, folders: Sequence[Path], kind: str) -> tuple[Path, dict[str, Any]]:
    """The last file named `name`, and the top-level keys of all files with that name. Later files win."""
    paths = [
        path
        for folder in folders
        for suffix in _SUFFIXES
        if re.fullmatch(r"[\w-]{1,64}", name) and (path := folder / f"{name}{suffix}").is_file()
    ]
    if not paths:
        known = names_in(folders)
        close = difflib.get_close_matches(name, known, n=1)
        raise InputError(
            f"Unknown {kind} `{name[:64]}`. {f'Did you mean `{close[0]}`? ' if close else ''}"
            f"Choose from {', '.join(known)}, or add your own file: `debate init` shows where."
        )
    return paths[-1], {key: value for path in paths for key, value in without_retired(read_yaml(path)).items()}
