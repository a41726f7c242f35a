"""Translated text: prompts, and the wording of reports and of the terminal."""

import re
import tomllib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field

from debate.core.config.files import ConfigModel, merge, parse, read_text, read_yaml
from debate.core.config.retired import without_retired
from debate.errors import InputError
from debate.text import language as languages

PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")

C = TypeVar("C", bound="Catalog")


class Catalog(ConfigModel):
    """The text templates of one language. A subclass declares any other sections that its files have."""

    texts: dict[str, str] = Field(alias="prompts")
    _language: str = "en"

    @property
    def language(self) -> str:
        return self._language

    def __call__(self, key: str, /, **values: object) -> str:
        """The text `key`, filled in. With `count=1`, `KEY_one` is used if the language has it."""
        if values.get("count") == 1 and f"{key}_one" in self.texts:
            key += "_one"
        return fill(self.texts[key], **values)


class PromptCatalog(Catalog):
    """Text for a model. `{language}` is filled in, so that English prompts can ask for a reply in any language."""

    def __call__(self, key: str, /, **values: object) -> str:
        return super().__call__(key, language=languages.name(self.language), **values).strip()


class Rewrite(ConfigModel):
    """If the whole text matches `match`, it becomes `to`, with the pattern's named groups filled in."""

    match: str
    to: str


class Grammar(ConfigModel):
    """Patterns that turn a topic into a claim and its opposite."""

    terms: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    yes_no: tuple[str, ...] = ()
    open: tuple[str, ...] = ()
    follow_up: tuple[str, ...] = ()
    proposition: tuple[str, ...] = ()
    quoted: tuple[str, ...] = ()
    gives_reason: tuple[str, ...] = ()
    judgment: tuple[str, ...] = ()
    statement: tuple[Rewrite, ...] = ()
    negation: tuple[Rewrite, ...] = ()
    loose_negation: tuple[Rewrite, ...] = ()
    last_resort: tuple[Rewrite, ...] = ()


class MemoryCues(ConfigModel):
    """Words that mark a commitment, or a reference to something said earlier."""

    commitment: tuple[str, ...] = ()
    no_commitment: tuple[str, ...] = ()
    looks_back: tuple[str, ...] = ()


class Phrases(PromptCatalog):
    """A debate's prompts and language patterns, from `stances/phrases/LANGUAGE.yaml`."""

    question_words: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    """By the language of the topic, which may differ from that of the debate."""
    grammar: Grammar = Grammar()
    memory: MemoryCues = MemoryCues()

    @property
    def is_translated(self) -> bool:
        """Whether the language has a file of its own. If not, the texts are English and the grammar is empty."""
        return bool(self.grammar.proposition)


def load_phrases(language: str, folders: Sequence[Path]) -> Phrases:
    return load_catalog(Phrases, language, [path / "phrases" for path in folders], english_only=("grammar", "memory"))


def load_catalog(
    schema: type[C],
    language: str,
    folders: Sequence[Path],
    *,
    suffix: str = ".yaml",
    english_only: Collection[str] = (),
) -> C:
    """The first folder's English file, overlaid by each folder's file for `language`.

    Other languages do not inherit the sections in `english_only`.
    """
    english = folders[0] / f"en{suffix}"
    data = {section: value for section, value in _read(english).items() if section not in english_only}
    known = set(data["prompts"])
    paths = [path for folder in folders if (path := folder / f"{language}{suffix}").is_file()]
    if paths:  # a translation that has no singular form must not get the English one
        data["prompts"] = {key: text for key, text in data["prompts"].items() if not key.endswith("_one")}
    catalog = parse(schema, data, english)
    for path in paths:
        data = merge(data, _read(path))
        catalog = parse(schema, data, path)
        if unknown := sorted(catalog.texts.keys() - known):
            raise InputError(f"{path}: unknown key `prompts.{unknown[0]}`. Use the keys of the shipped file.")
    catalog._language = language
    return catalog


def fill(template: str, /, **values: object) -> str:
    """Fill `{name}` placeholders in one pass, so that braces inside the values are left alone."""
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), template)


def _read(path: Path) -> dict[str, Any]:
    """Users edit the YAML files. The TOML files are internal, and hold only texts, named `table.key`."""
    if path.suffix != ".toml":
        return without_retired(read_yaml(path))
    tables = tomllib.loads(read_text(path))
    return {"prompts": {f"{name}.{key}": text for name, table in tables.items() for key, text in table.items()}}
