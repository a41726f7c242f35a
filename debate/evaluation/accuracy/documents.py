"""Read the documents that questions name, each one once."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from debate.documents.folders import is_skipped_name
from debate.documents.own_output import is_own_path
from debate.documents.sources import read_sources, unused_name
from debate.errors import InputError
from debate.evaluation.options import EvaluationOptions
from debate.inputs.files import Notice
from debate.records import Source
from debate.text.redaction import public_address

_ADDRESS = re.compile(r"\w\w+:/|//")


class Documents:
    """A file of questions may be someone else's, so it can name less than --source can."""

    def __init__(self, options: EvaluationOptions, notice: Notice) -> None:
        self._notice = notice
        self._folder = _resolved(options.folder)
        has_file = options.file and options.file != Path("-")
        self._answers = _resolved(options.folder / options.file.name) if options.file and has_file else None
        for place in filter(None, options.sources):
            self._require_no_answers(_resolved(os.path.expanduser(place)), place)  # noqa: PTH111
        self._shared = read_sources(options.sources, notice=notice)
        self._numbers = {source: number for number, source in enumerate(self._shared)}
        self._read: dict[Path, tuple[Source, ...]] = {}

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(self._numbers)

    @property
    def outside(self) -> list[Path]:
        """Those that are not in the folder of the questions."""
        return [path for path in self._read if not path.is_relative_to(self._folder)]

    def read(self, places: Sequence[str]) -> list[Source]:
        """One question's own documents."""
        paths = list(dict.fromkeys(map(self._permitted, places)))
        for path in paths:
            if path not in self._read:
                self._read[path] = read_sources([str(path)], notice=self._notice)
        return [source for path in paths for source in self._read[path]]

    def numbers(self, own: Sequence[Source]) -> tuple[int, ...]:
        """The indices in `sources` of the shared documents and of `own`, whose names must differ within a debate."""
        named = {source.name: source for source in self._shared}
        for source in own:
            if all(source.passages != other.passages for other in named.values()):
                name = unused_name(source.name, named.keys())
                named[name] = source.model_copy(update={"name": name})
        return tuple(self._numbers.setdefault(source, len(self._numbers)) for source in named.values())

    def _permitted(self, place: str) -> Path:
        label = public_address(place)[:200]
        if _ADDRESS.match(place):
            raise InputError(f"the source {label} is an address. Download it and name the file, or use --source.")
        if "\0" in place or not os.path.exists(path := _resolved(self._folder / place)):  # noqa: PTH110
            raise InputError(
                f"the source {label} does not exist in {self._folder}. "
                "Check the path, or rename the column if it does not name documents."
            )
        below = [each for each in (path, *path.parents) if not self._folder.is_relative_to(each)]
        if any(is_skipped_name(each.name) or is_own_path(each) for each in below):
            raise InputError(f"the source {label} is hidden, generated or possibly secret. Copy it under another name.")
        if path.is_dir() and not path.is_relative_to(self._folder):
            raise InputError(f"the source {label} is a folder outside that of the questions. Name the files in it.")
        if not (path.is_dir() or (path.is_file() and path.stat().st_size)):  # the system's own files have no size
            raise InputError(f"the source {label} is empty, or not an ordinary file. Name a document.")
        self._require_no_answers(path, label)
        return path

    def _require_no_answers(self, path: Path, label: str) -> None:
        if self._answers and self._answers.is_relative_to(path):
            raise InputError(
                f"`{label}` would show {self._answers.name}, and so the answers, to the models. "
                "Put the documents in a folder of their own, or name each one."
            )


def _resolved(path: Path | str) -> Path:
    """Unlike `Path.resolve`, this does not raise for a loop of links."""
    return Path(os.path.realpath(path))
