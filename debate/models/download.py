"""Find a model's files on disk, or download them from the Hugging Face hub."""

import hashlib
import json
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from debate.errors import InputError, UnknownModelError

# Find a model's GGUF file: on disk if it is there, otherwise downloaded and, if need be, converted once.

_REPO = re.compile(r"([\w.-]+/[\w.-]+)(?::([\w.-]+))?")
_PREFERRED = ("q4_k_m", "q4_0", "q5_k_m", "q8_0")
_CHECKPOINT = re.compile(
    r"model[\w-]*\.safetensors|(tokenizer|tokenizer_config|special_tokens_map)\.json|chat_template\.jinja"
)


def is_path(name: str) -> bool:
    """Whether `name` means a file or folder on this machine rather than a hub repo."""
    return (
        Path(name).expanduser().exists()
        or not _REPO.fullmatch(name)
        or name.startswith(".")
        or (name.endswith(".gguf") and ":" not in name)
    )


def on_disk(name: str) -> Path | None:
    """The ready GGUF file for `name`, without touching the network."""
    path = Path(name).expanduser()
    if is_path(name) and path.is_file():
        return path
    if (converted := _converted_path(name)).is_file():
        return converted
    if is_path(name):
        return _pick(sorted(path.glob("*.gguf")), None) if path.is_dir() else None
    repo, _, wanted = name.partition(":")
    files = sorted(_snapshots(repo).glob("*/**/*.gguf"))
    return found if (found := _pick(files, wanted or None)) and all(p.exists() for p in _parts(found)) else None


def is_downloaded(name: str) -> bool:
    """Whether `fetch` needs no network."""
    return on_disk(name) is not None or (not is_path(name) and _downloaded_checkpoint(name) is not None)


def list_hub_files(name: str) -> list[str]:
    """The files of the hub repo. Raises `UnknownModelError` if it cannot be had."""
    from huggingface_hub import list_repo_files

    with _hub(name):
        return list_repo_files(name.partition(":")[0])


def fetch(name: str) -> Path:
    """The GGUF file for `name`. Downloading and converting show their progress on stderr."""
    file = on_disk(name)
    if file is None and is_path(name):
        folder = Path(name).expanduser()
        if not (folder / "config.json").is_file():
            raise InputError(
                f"There is no model at {name}. Give a .gguf file, a folder with config.json and safetensors "
                "weights, or a hub repo as local:OWNER/NAME."
            )
        file = _convert_once(name, folder)
    elif file is None:
        checkpoint = _downloaded_checkpoint(name)
        file = _convert_once(name, checkpoint) if checkpoint else _download(name)
    with file.open("rb") as stream:
        if stream.read(4) != b"GGUF":
            raise InputError(f"{file} is not a GGUF model. Give a .gguf file, or delete this one to fetch it again.")
    return file


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    from debate.models.convert import require_llama

    repo, _, wanted = name.partition(":")
    files = list_hub_files(name)
    ready = [Path(file) for file in files if file.endswith(".gguf")]
    with _hub(name):
        if chosen := _pick(ready, wanted or None):
            return [Path(hf_hub_download(repo, part.as_posix())) for part in _parts(chosen)][0]  # noqa: RUF015
        if ready or "config.json" not in files or not any(file.endswith(".safetensors") for file in files):
            offered = ", ".join(file.name for file in ready[:12]) or "no GGUF or safetensors weights"
            raise InputError(f"{name} matches no model file: the repo has {offered}. Use local:OWNER/NAME:FILE.")
        config = Path(hf_hub_download(repo, "config.json"))
        require_llama(json.loads(config.read_text(encoding="utf-8")), repo)
        # Weights come last, so that their presence means the checkpoint is whole.
        for file in sorted(filter(_CHECKPOINT.fullmatch, files), key=lambda file: file.endswith(".safetensors")):
            hf_hub_download(repo, file)
    return _convert_once(name, config.parent)


def _convert_once(name: str, folder: Path) -> Path:
    from filelock import FileLock
    from rich.console import Console
    from rich.progress import Progress

    from debate.models.convert import KINDS, convert

    kind = "" if is_path(name) else name.partition(":")[2]
    if kind and kind.upper() not in KINDS:
        raise InputError(f"{name} has no GGUF files, and can only be converted to {' or '.join(KINDS)}. Name one.")
    target = _converted_path(name)
    partial = target.with_suffix(".partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")), Progress(console=Console(stderr=True)) as bar:
            if not target.exists():
                task = bar.add_task("Converting the model (once)")
                convert(folder, partial, lambda done, total: bar.update(task, completed=done, total=total), kind=kind)
                partial.replace(target)
    except (OSError, KeyError, ValueError, IndexError, struct.error) as error:
        partial.unlink(missing_ok=True)
        raise InputError(
            f"Cannot convert {name} ({type(error).__name__}: {error}). Check that the checkpoint is whole "
            f"and that there is room in {target.parent}, or use a GGUF file."
        ) from None
    return target


def _converted_path(name: str) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    identity = stamp(name) if is_path(name) else name
    label = re.sub(r"[^\w.-]", "-", Path(name).name)[:60]
    return Path(HF_ASSETS_CACHE, "debate", f"{label}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}.gguf")


def stamp(name: str) -> str:
    """Changes when the weights at a path change, so that neither a conversion nor a cached reply outlives them."""
    path = Path(name).expanduser()
    files = [*path.glob("*.safetensors"), *path.glob("*.gguf")] if path.is_dir() else [path]
    return repr([(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in sorted(files) if f.is_file()])


def _snapshots(repo: str) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{repo.replace('/', '--')}", "snapshots")


def _downloaded_checkpoint(name: str) -> Path | None:
    for folder in _snapshots(name.partition(":")[0]).glob("*"):
        weights = sorted(folder.glob("model*.safetensors"))
        needed = [folder / file for file in ("config.json", "tokenizer.json", "tokenizer_config.json")]
        if weights and all(file.exists() for file in (*needed, *_parts(weights[0]))):
            return folder
    return None


def _pick(files: list[Path], wanted: str | None) -> Path | None:
    models = [file for file in files if "mmproj" not in file.name.lower()]
    for mark in (wanted.lower(),) if wanted else (*_PREFERRED, ""):
        if matching := [file for file in models if mark in file.name.lower()]:
            return _parts(matching[0])[0]
    return None


def _parts(file: Path) -> list[Path]:
    """Every part of weights that are split over several files."""
    if not (split := re.fullmatch(r"(.*)-\d{5}-of-(\d{5})(\.\w+)", file.name)):
        return [file]
    stem, total, suffix = split.groups()
    return [file.with_name(f"{stem}-{part:05}-of-{total}{suffix}") for part in range(1, int(total) + 1)]


@contextmanager
def _hub(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the hub client raises its own errors, its HTTP library's and OSError
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise UnknownModelError(
            f"Cannot download {name} from Hugging Face ({cause}). Check the name, the network and the free disk "
            "space, set HF_TOKEN for a gated model, or give a file as local:PATH.gguf."
        ) from None


# Find an NLI model's files: in a folder, in the Hugging Face cache, or on the hub.

EXAMPLE = "nli:MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
_SMALL_FILES = ["*.json", "*.txt", "*.model", "README.md"]
_MULTILINGUAL_VOCABULARY = 200_000
"""XLM-R and mDeBERTa have 250,000 tokens; the largest English vocabulary, DeBERTa's, has 128,000."""
_WEIGHTS = ["model*.safetensors"]


def locate_classifier(name: str) -> Path:
    """The folder that holds the model `name`. The network is used only if it is not on disk."""
    folder = Path(name).expanduser()
    if not name or not folder.is_dir():
        if name.startswith((".", "/", "~")) or name.count("/") > 1 or "\\" in name:
            raise InputError(f"nli:{name}: there is no such folder. Give a model's folder or hub name, as {EXAMPLE}.")
        folder = _cached(name) or _download_classifier(name)
    classifier_labels(folder, name)
    if not _has_weights(folder):
        raise InputError(
            f"nli:{name} has no safetensors weights, and other formats can run code when loaded. "
            f"Convert the model, or use {EXAMPLE}."
        )
    return folder


def classifier_labels(folder: Path, name: str) -> tuple[int, int | None, int | None]:
    """Which outputs mean entailment, neutrality and contradiction. Two-way models lack the last."""
    try:
        listed = json.loads((folder / "config.json").read_text("utf-8"))["id2label"]
        names = {int(at): str(label).lower() for at, label in listed.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        names = {}

    def find(*starts: str) -> int | None:
        return next((at for at, label in names.items() if label.startswith(starts)), None)

    yes, maybe, no = find("entail"), find("neutral", "not", "non"), find("contradict")
    if yes is None or (maybe is None and no is None):
        raise InputError(
            f"nli:{name} is no NLI classifier: its config.json names no `entailment` label and its opposite. "
            f"Use a model trained on MNLI or XNLI, such as {EXAMPLE}."
        )
    return yes, maybe, no


def classifier_languages(folder: Path, name: str, vocabulary: int) -> frozenset[str] | None:
    """The languages that a model reads, or None for all: by its model card, or else by its name and vocabulary."""
    from huggingface_hub import metadata_load

    try:
        stated = (metadata_load(folder / "README.md") or {}).get("language") or []
        codes = frozenset([stated] if isinstance(stated, str) else map(str, stated))
    except Exception:  # the card is optional, and free text
        codes = frozenset()
    # Cards of multilingual models list only the languages of their NLI data, though the others work too.
    if "multilingual" in codes or vocabulary >= _MULTILINGUAL_VOCABULARY:
        return None
    return codes or (None if re.search("multilingual|xnli", Path(name).name, re.IGNORECASE) else frozenset({"en"}))


def _has_weights(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    try:
        shards = json.loads(index.read_text("utf-8"))["weight_map"].values()
        return all((folder / shard).is_file() for shard in shards)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return (folder / "model.safetensors").is_file()


def _cached(repo: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(repo, "config.json")
    except ValueError:
        raise InputError(f"`{repo}` is neither a folder nor a hub name. Write it as in {EXAMPLE}.") from None
    return Path(config).parent if isinstance(config, str) and _has_weights(Path(config).parent) else None


def _download_classifier(repo: str) -> Path:
    # The small files come first: a chat model named by mistake is refused before its gigabytes are fetched,
    # and weights in the cache mean that the rest is there too.
    classifier_labels(_fetch(repo, _SMALL_FILES), repo)
    return _fetch(repo, _WEIGHTS)


def _fetch(repo: str, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(repo, allow_patterns=patterns, ignore_patterns=["*/*"]))
    except Exception as error:  # the hub lets through the errors of whichever HTTP client it uses
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot fetch nli:{repo} from the Hugging Face hub ({cause}). "
            "Check the name and the network, set HF_TOKEN for a private model, or give a folder: nli:PATH."
        ) from None
