"""Find, read and validate the YAML files that users edit."""

import difflib
import os
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_args

import platformdirs
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from debate.errors import InputError

if TYPE_CHECKING:
    from yaml import MarkedYAMLError


MAX_FILE_BYTES = 1_000_000
MAX_VALUES = 100_000
_PACKAGE = Path(__file__).resolve().parents[2]
_BUNDLED = _PACKAGE / "_bundled"

S = TypeVar("S", bound=BaseModel)

T = TypeVar("T")

_ALL_LANGUAGES = "*"


class ConfigModel(BaseModel):
    """A part of a file that users edit: immutable, and strict about misspelt keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def _text_by_language(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {_ALL_LANGUAGES: value}


def _lines_by_language(value: object) -> object:
    return {code: [lines] if isinstance(lines, str) else lines for code, lines in _text_by_language(value).items()}


# Text that a file gives either once for all languages, or separately for each.
LocalisedText = Annotated[dict[str, str], BeforeValidator(_text_by_language)]
LocalisedLines = Annotated[dict[str, tuple[str, ...]], BeforeValidator(_lines_by_language)]


def bundled(name: str) -> Path:
    """A shipped file or folder: inside the wheel, or at the root of a checkout."""
    return _BUNDLED / name if (_BUNDLED / name).exists() else _PACKAGE.parent / name


def home() -> Path:
    """The folder for the user's config, history and response cache."""
    path = os.environ.get("DEBATE_HOME")
    return Path(path).expanduser().absolute() if path else platformdirs.user_data_path("debate", appauthor=False)


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file. An empty file is an empty mapping."""
    return deepcopy(_parse_cached(read_text(path), path))


def parse(schema: type[S], data: object, source: object) -> S:
    """Validate `data`, which came from `source` (a path, usually)."""
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        # A misspelt key also shows as a missing one; the misspelling is the cause.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        where = ".".join(str(part) for part in first["loc"])
        if first["type"] == "extra_forbidden":
            known = _keys_at(schema, first["loc"][:-1])
            close = difflib.get_close_matches(str(first["loc"][-1]), known, n=1)
            fix = f"Did you mean `{close[0]}`?" if close else f"The keys here are: {', '.join(known)}."
            raise InputError(f"{source}: unknown key `{where}`. {fix}") from None
        if first["type"] == "missing":
            raise InputError(f"{source}: `{where}` is missing. Add it.") from None
        problem = first["msg"].removeprefix("Value error, ").rstrip(".")
        raise InputError(f"{source}: {f'`{where}` is wrong. ' if where else ''}{problem}.") from None


def merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """`base` updated from `over`. Mappings are merged key by key; other values are replaced."""
    merged = dict(base)
    for key, value in over.items():
        if isinstance(base.get(key), dict) and (value is None or isinstance(value, dict)):
            merged[key] = merge(base[key], value or {})  # None: a section whose lines are all commented out
        else:
            merged[key] = value
    return merged


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from None
    if len(raw) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than 1 MB, the limit for settings and stances. Is it the right file?")
    try:
        return raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8 or UTF-16. Save it again as UTF-8.") from None


def localised(values: dict[str, T], language: str, default: T) -> T:
    """The value for `language` or for all languages. Patterns and prefills are useless in any other language."""
    return values.get(language, values.get(_ALL_LANGUAGES, default))


def nearest(values: dict[str, T], language: str, default: T) -> T:
    """As `localised`, falling back to English, then to any language: models follow instructions in any of them."""
    return localised(values, language, values.get("en", next(iter(values.values()), default)))


@lru_cache(maxsize=64)
def _parse_cached(text: str, path: Path) -> dict[str, Any]:
    """Parsing is slow, and every plan reads the same files. Keyed by content, so an edit is never missed."""
    import yaml

    from debate.inputs.yaml_loaders import DuplicateKeyError, TypedLoader, expands_beyond

    try:
        data = TypedLoader(text).get_single_data()
    except DuplicateKeyError as error:
        raise InputError(f"{path}{_line(error)}: {error.problem}. Keep one of the two.") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(
            f"{path}{_line(error)}: this is not valid YAML ({error.problem}). "
            "Indent with spaces, and put text that holds : # or \\ in single quotes."
        ) from None
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: this is not valid YAML ({error}). Save it as plain text in UTF-8.") from None
    if data is None:
        return {}
    if not isinstance(data, dict):
        raise InputError(f"{path}: expected lines of `key: value`. `debate init` writes examples.")
    if expands_beyond(data, MAX_VALUES):
        raise InputError(f"{path} expands to more than {MAX_VALUES:,} values. Remove anchors that refer to each other.")
    return data


def _line(error: "MarkedYAMLError") -> str:
    return f", line {error.problem_mark.line + 1}" if error.problem_mark else ""


def _keys_at(schema: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    for part in location:
        field = schema.model_fields.get(str(part))
        schema = (field and _nested_model(field.annotation)) or schema
    return [field.alias or name for name, field in schema.model_fields.items()]


def _nested_model(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, BaseModel):
        return annotation
    return next((found for part in get_args(annotation) if (found := _nested_model(part))), None)
