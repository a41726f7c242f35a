"""The schema of config.yaml, and the loading of the user's files over the shipped one."""

import difflib
import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from debate.core.config.files import MAX_FILE_BYTES, ConfigModel, LocalisedText, bundled, home, merge, parse, read_yaml
from debate.core.config.retired import files_with_retired
from debate.core.model_name import PROVIDERS, RESERVED_NAMES, ModelName
from debate.core.plan import Enforcement
from debate.errors import InputError

MIN_SEATS, MAX_SEATS = 2, 4
MAX_ROUNDS = 200
MAX_TOPIC_CHARACTERS = 2000
MAX_CONTEXT_CHARACTERS = 4000
MAX_OPTION_CHARACTERS = 400
MIN_WORDS, MAX_WORDS = 10, 2000

Names = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]

SEARXNG = "searxng"
# These decide where keys and searches go, so a config.yaml that is merely in the working directory may not set them.
_TRUSTED_KEYS = ("providers", "endpoints", SEARXNG)
# SHA-256 of each config.yaml that an earlier `debate init` wrote.
_EARLIER_DEFAULTS = (
    "6e37700481a74052bcea6dec6a932f5bff0834a0c120df76a6bccbae2b71f9db",
    "c6adf2c39177921e933f2e750edef58bd66a44550f38621808263ced6b13c652",
)


def _variable_name(name: str) -> str:
    # The message leaves the value out, because the usual mistake is to paste the key itself.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("Give the name of an environment variable in capitals, such as MY_API_KEY, not its value")
    return name


def web_address(url: str) -> str:
    """`url`, or a ValueError if no request could be sent to it."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in url:
        raise ValueError("Give a whole address, such as http://127.0.0.1:8000/v1")
    return url


Variable = Annotated[str, AfterValidator(_variable_name)]


class Provider(ConfigModel):
    """A service with an SDK of its own. Model names come without the provider's prefix."""

    default: str = Field(min_length=1)
    cheap: str = Field(min_length=1)
    scorer: str | None = Field(None, min_length=1)
    key_variables: tuple[Variable, ...] = Field(min_length=1)
    """The first that is set wins."""


class Endpoint(ConfigModel):
    """A server that speaks OpenAI's Chat Completions."""

    base_url: Annotated[str, AfterValidator(web_address)]
    key_variable: Variable | None = None
    host_variable: Variable | None = None
    """If this variable is set, its `host[:port]` or address replaces that part of `base_url`."""


class Capability(ConfigModel):
    """What a model accepts, and how to keep its thinking short."""

    sampling: tuple[str, ...] = ("temperature", "top_p", "frequency_penalty", "presence_penalty")
    effort: str | None = None
    thinking: str | None = None
    thinking_room: int = Field(default=0, ge=0, le=100_000)
    pictures: bool = False
    context_tokens: int | None = Field(default=None, ge=512)


class Price(ConfigModel):
    """USD per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


BiasGroup = Literal["question", "judgment", "statement"]
"""Without documents, a question of what to do or of values is a `judgment`. A statement with documents has no bias."""


class Bias(ConfigModel):
    """How far each kind of answer leans to the motion whatever the truth, in log-odds."""

    first: float = Field(default=0, ge=-30, le=30)
    final: float = Field(default=0, ge=-30, le=30)
    sampled: float = Field(default=0, ge=-30, le=30)


class Calibration(ConfigModel):
    """The weights of a lean moderator's log-odds. Token odds are far too sure, so the weights are well below 1."""

    first: float = Field(default=0.15, ge=0, le=10)
    final: float = Field(default=0.15, ge=0, le=10)
    """With documents, a verdict adds up these two: the answers before and after the debate."""
    speeches: float = Field(default=0.15, gt=0, le=10)
    """In place of both, without documents. The second answer then follows the speeches."""
    alone: float = Field(default=0.3, gt=0, le=10)
    """For an answer that is not pooled with another."""
    sampled: float = Field(default=0.3, gt=0, le=10)
    """For the mean of the independent answers in an evaluation's `vote`."""
    bias: dict[BiasGroup, dict[str, Bias]] = Field(default_factory=dict)
    """By the kind of motion, and then by language."""
    fitted_on: int = Field(default=0, ge=0)
    """The number of questions. With none, the weights are a guess."""


class Limits(ConfigModel):
    attempts: int | None = Field(default=None, ge=1, le=20)
    backoff_seconds: float = Field(default=1, ge=0, le=600)
    max_wait_seconds: float = Field(default=60, ge=0)
    deadline_seconds: float = Field(default=300, gt=0)
    concurrency: int = Field(default=16, ge=1, le=1000)
    requests_per_minute: float | None = Field(default=None, gt=0)

    @property
    def tries(self) -> int:
        return self.attempts or 3

    @property
    def overload_tries(self) -> int:
        """An overload commonly lasts tens of seconds. With the default backoff, these span about a minute."""
        return self.attempts or 8


class CacheSettings(ConfigModel):
    memory_hours: float = Field(default=24, ge=0)
    disk_days: float = Field(default=7, ge=0)


class LocalSettings(ConfigModel):
    models: tuple[str, ...] = Field(min_length=1)
    context_tokens: int = Field(ge=512, le=1_000_000)
    parallel: int = Field(ge=1, le=32)
    threads: int | None = Field(ge=1, le=512)


class Profile(ConfigModel):
    """How to prompt a family of models, to counter its known tendencies."""

    models: Names = ()
    sampling: dict[Literal["temperature", "top_p", "frequency_penalty", "presence_penalty"], float] = Field(
        default_factory=dict
    )
    order: LocalisedText = Field(default_factory=dict)
    cleaning: Names = ()
    words: int = Field(default=150, ge=10, le=5000)
    max_tokens: int = Field(default=1200, ge=16, le=16_000)
    reads_tokens: int = Field(default=24_000, ge=100)
    small: bool = False
    """Retired. It is true only in the profiles that an evaluation of format 1 or 2 stored."""
    lean: bool = False
    anchor: bool = False
    languages: Names | None = None

    @property
    def evidence_tokens(self) -> int:
        """The most results of research that one prompt shows."""
        return self.reads_tokens * 3 // 8

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude={"models"}, exclude_defaults=True).encode()).hexdigest()[:12]


class ContextSettings(ConfigModel):
    rounds: int = Field(ge=1, le=MAX_ROUNDS)
    tokens: int = Field(ge=50)


class DocumentSettings(ConfigModel):
    tokens: int = Field(ge=100, le=2_000_000)


class MemorySettings(ConfigModel):
    tokens: int = Field(ge=0, le=100_000)
    embedding: str | None


class WebSettings(ConfigModel):
    max_running: int = Field(ge=1)
    max_rounds: int = Field(ge=1, le=MAX_ROUNDS)
    max_body_megabytes: float = Field(gt=0)
    hosts: Names

    @property
    def max_body_bytes(self) -> int:
        return int(self.max_body_megabytes * 1_000_000)


class Settings(ConfigModel):
    """Only `providers` and `endpoints` decide where a key is sent."""

    providers: dict[str, Provider]
    endpoints: dict[str, Endpoint] = Field(default_factory=dict)
    searxng: Annotated[str, AfterValidator(web_address)] | None = Field(default=None, exclude=True)
    """It may hold a password, so it is in no stored copy of the settings."""
    capabilities: dict[str, Capability] = Field(default_factory=dict)
    prices: dict[str, Price] = Field(default_factory=dict)
    calibration: dict[str, Calibration] = Field(default_factory=dict)
    limits: Limits = Field(default_factory=Limits)
    cache: CacheSettings = Field(default_factory=CacheSettings)
    seats: Names
    agents: int = Field(ge=MIN_SEATS, le=MAX_SEATS)
    rounds: int = Field(ge=1, le=MAX_ROUNDS)
    format: str
    enforce: Enforcement
    repairs: int = Field(ge=0, le=5)
    moderator: Names | None
    judge: str | None
    run_ahead: bool
    fallback: Names
    out: str
    context: ContextSettings
    documents: DocumentSettings
    memory: MemorySettings
    profiles: dict[str, Profile]
    local: LocalSettings
    web: WebSettings

    @field_validator("providers")
    @classmethod
    def _check_providers(cls, providers: dict[str, Provider]) -> dict[str, Provider]:
        if unknown := sorted(providers.keys() - PROVIDERS.keys()):
            raise ValueError(f"`{unknown[0]}` is none of {', '.join(PROVIDERS)}. Put other servers under `endpoints`")
        return providers

    @field_validator("endpoints")
    @classmethod
    def _check_names(cls, endpoints: dict[str, Endpoint]) -> dict[str, Endpoint]:
        for name in endpoints:
            if name in RESERVED_NAMES:
                raise ValueError(f"The name `{name}` is taken. Call the endpoint something else")
            if not re.fullmatch(r"[\w.-]+", name):
                raise ValueError(f"`{name}` cannot be the prefix of a model's name. Use letters, digits and hyphens")
        return endpoints

    @field_validator("prices")
    @classmethod
    def _drop_copied_price(cls, prices: dict[str, Price]) -> dict[str, Price]:
        """Copies made by an earlier `debate init` hold this entry, which hides the model's prices for its cache."""
        copied = ("anthropic:claude-sonnet-5-6", Price(input=2, output=10))
        return dict(entry for entry in prices.items() if entry != copied)

    def capability(self, spec: str) -> Capability:
        """Every entry that matches `spec`; where two give the same key, the more specific pattern wins."""
        values: dict[str, Any] = {}
        for pattern in _matching(list(self.capabilities), spec):
            values |= self.capabilities[pattern].model_dump(exclude_unset=True)
        return Capability(**values)

    def calibration_of(self, spec: str) -> Calibration:
        patterns = _matching(list(self.calibration), spec)
        return self.calibration[patterns[-1]] if patterns else Calibration()

    def given_price(self, spec: str) -> Price | None:
        """The user's own price for `spec`, if there is one."""
        patterns = _matching(list(self.prices), spec)
        return self.prices[patterns[-1]] if patterns else None


@dataclass(frozen=True)
class Config:
    settings: Settings
    stance_folders: tuple[Path, ...]
    """The shipped folder first. Later folders override earlier ones."""


def load_config(explicit: Path | None, folder: Path, notice: Callable[[str], None]) -> Config:
    """Shipped defaults, then `DEBATE_HOME`, then `explicit` or else the config.yaml in `folder`."""
    shipped, user, local = bundled("config.yaml"), home() / "config.yaml", folder / "config.yaml"
    data = read_yaml(shipped)
    layers = [user] if user.exists() else []
    if explicit:
        layers.append(explicit)
    elif local.is_file() and local.resolve() not in (user.resolve(), shipped.resolve()):
        if not _is_debate_config(local):
            notice(f"Passing over {local}, which seems to belong to another program. --config reads it anyway.")
        elif not _is_untouched(local, shipped):  # an untouched copy would undo the user's own settings
            layers.append(local)

    for path in (user, *([] if explicit else [local])):
        if not path.exists() and (other := path.with_suffix(".yml")).is_file() and _is_debate_config(other):
            notice(f"{other} is not read. Rename it to config.yaml, or give it with --config.")

    settings = parse(Settings, data, shipped)
    for path in layers:
        layer = read_yaml(path)
        if path not in (user, explicit):
            layer = _without_trusted_keys(layer, data, path, notice)
        data = merge(data, layer)
        settings = parse(Settings, data, path)

    candidates = [bundled("stances"), home() / "stances", (explicit.parent if explicit else folder) / "stances"]
    folders = tuple(dict.fromkeys(path.resolve() for path in candidates if path.is_dir()))
    if old := files_with_retired([*layers, *(file for own in folders[1:] for file in sorted(own.rglob("*.y*ml")))]):
        more = f" and {len(old) - 1} more files" if old[1:] else ""
        notice(f"Ignoring the keys that are no longer used in {old[0]}{more}. Remove those keys, or the files.")
    return Config(settings, folders)


def extend_config(base: Config, path: Path, notice: Callable[[str], None], *, keep: tuple[str, ...]) -> Config:
    """`base` with the file `path` and the stances beside it laid over it. A folder stands for its config.yaml.

    The sections in `keep` stay as they are in `base`, as do those that decide where keys are sent.
    """
    file = path / "config.yaml" if path.is_dir() else path
    stances = (file.parent / "stances").resolve()
    layer = {} if path.is_dir() and stances.is_dir() and not file.exists() else read_yaml(file)
    data = base.settings.model_dump(mode="json", exclude_unset=True)
    kept, asked = (*_TRUSTED_KEYS, *keep), merge(data, layer)
    if changed := [f"`{key}`" for key in kept if asked.get(key) != data.get(key)]:
        notice(f"Ignoring {' and '.join(changed)} in {file}. Put such settings in the file given with --config.")
    layer = {key: value for key, value in layer.items() if key not in kept}
    folders = dict.fromkeys((*base.stance_folders, *[stances] * stances.is_dir()))
    return Config(parse(Settings, merge(data, layer), file), tuple(folders))


def _matching(patterns: list[str], spec: str) -> list[str]:
    """The patterns that match `spec` or its bare name, least specific first. On a tie, the user's is last."""
    name = ModelName(spec)
    specificity: dict[str, int] = {}
    for pattern in patterns:
        size = len(re.sub(r"[*?]", "", re.sub(r"\[.*?\]", "x", pattern)))
        if fnmatchcase(spec, pattern):
            specificity[pattern] = size
        elif fnmatchcase(name.id, pattern):
            specificity[pattern] = size + len(name.provider) + 1
    return sorted(specificity, key=specificity.__getitem__)


def _is_untouched(copy: Path, shipped: Path) -> bool:
    content = copy.read_bytes()
    digest = hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
    return content == shipped.read_bytes() or digest in _EARLIER_DEFAULTS


def _is_debate_config(path: Path) -> bool:
    """Decided from the top-level keys without parsing, since another program's YAML may not parse here."""
    try:
        with path.open("rb") as file:
            text = file.read(MAX_FILE_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its permissions, or use --config.") from None
    keys = re.findall(r"""(?m)^\{?["']?([\w.-]+)["']? *:""", text)
    if not keys:
        return not re.search(r"(?m)^- ", text)
    known = [key for key in keys if difflib.get_close_matches(key, Settings.model_fields, cutoff=0.8)]
    return 2 * len(known) >= len(keys)


def _without_trusted_keys(
    layer: dict[str, Any], trusted: dict[str, Any], path: Path, notice: Callable[[str], None]
) -> dict[str, Any]:
    merged = merge(trusted, layer)
    for key in _TRUSTED_KEYS:
        if merged.get(key) != trusted.get(key):
            sent = "searches" if key == SEARXNG else "keys"
            notice(
                f"Ignoring `{key}` in {path}, since it decides where {sent} are sent. "
                f"Pass the file with --config, or move `{key}` to {home() / 'config.yaml'}."
            )
    return {key: value for key, value in layer.items() if key not in _TRUSTED_KEYS}
