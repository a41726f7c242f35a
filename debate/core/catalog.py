"""Translated text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from debate.core.files import ConfigModel, merge, parse, read_yaml
from debate.errors import InputError
from debate.text import language as languages

_SLOT = re.compile(r"\{([a-z_]+)\}")


class Rewrite(ConfigModel):
    """If the whole text matches `match`, it becomes `to`, with the pattern's named groups filled in."""

    match: str
    to: str


class Grammar(ConfigModel):
    terms: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    proposition: tuple[str, ...] = ()
    statement: tuple[Rewrite, ...] = ()
    negation: tuple[Rewrite, ...] = ()
    mirror: tuple[Rewrite, ...] = ()
    last_resort: tuple[Rewrite, ...] = ()


class MemoryCues(ConfigModel):
    commitment: tuple[str, ...] = ()
    no_commitment: tuple[str, ...] = ()
    looks_back: tuple[str, ...] = ()


class _File(ConfigModel):
    prompts: dict[str, str]
    grammar: Grammar = Grammar()
    memory: MemoryCues = MemoryCues()


@dataclass(frozen=True)
class Phrases:
    language: str
    prompts: dict[str, str]
    grammar: Grammar
    memory: MemoryCues

    def __call__(self, key: str, /, **values: object) -> str:
        return fill(self.prompts[key], language=languages.name(self.language), **values).strip()


def fill(template: str, /, **values: object) -> str:
    """Fill `{name}` slots in one pass, so that braces inside the values stay text."""
    return _SLOT.sub(lambda slot: str(values.get(slot[1], slot[0])), template)


def load_phrases(language: str, folders: Sequence[Path]) -> Phrases:
    """A language without phrases of its own is prompted in English, and told which language to write."""
    english = folders[0] / "phrases" / "en.yaml"
    data: dict[str, Any] = {"prompts": read_yaml(english)["prompts"]}
    known = set(data["prompts"])
    file = parse(_File, data, english)
    for path in (folder / "phrases" / f"{language}.yaml" for folder in folders):
        if path.is_file():
            data = merge(data, read_yaml(path))
            file = parse(_File, data, path)
            if unknown := sorted(file.prompts.keys() - known):
                raise InputError(f"{path}: unknown key `prompts.{unknown[0]}`. Use the keys of the shipped file.")
    return Phrases(language, file.prompts, file.grammar, file.memory)
