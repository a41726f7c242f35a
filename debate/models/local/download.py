"""Find a model's files on disk, or download them from the Hugging Face hub.

`fetch` returns a GGUF file for llama.cpp, and `fetch_checkpoint` a safetensors folder for transformers. Neither uses
the network for a model that is already on disk.
"""

import hashlib
import re
import struct
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from debate.errors import DebateError, InputError, UnknownModelError
from debate.models.local.requirements import gigabytes, import_llama_cpp, require_disk, require_memory

HUB_SECONDS = 10

_REPO = re.compile(r"([\w.-]+/[\w.-]+)(?::([\w.-]+))?")
_PREFERRED_QUANTISATIONS = ("q4_k_m", "q4_0", "q5_k_m", "q8_0")
_CONVERSION_FILES = re.compile(
    r"model[\w-]*\.safetensors|(tokenizer|tokenizer_config|special_tokens_map)\.json|chat_template\.jinja"
    r"|1_Pooling/config\.json"
)
# Other weight formats can run code when loaded.
_CHECKPOINT_FILES = re.compile(r"model[\w-]*\.safetensors|[^/]+\.(json|txt|model)|README\.md")
_CONVERTED_SHARE = 0.3  # of the size of 16-bit weights, at four bits
_TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")

_written_folders: set[Path] = set()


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
        checkpoint = _cached_checkpoint(name, *_TOKENIZER_FILES)
        file = _convert_once(name, checkpoint) if checkpoint else _download_gguf(name)
    with file.open("rb") as stream:
        if stream.read(4) != b"GGUF":
            raise InputError(f"{file} is not a GGUF model. {repair_advice(name, file)}")
    return file


def fetch_layers(name: str, count: int) -> Path:
    """A GGUF file with the first `count` layers of `name`. It is made once, from the file that `fetch` gives."""
    from debate.models.local.truncate import truncate

    source = fetch(name)
    identity = _converted_path(str(source))
    target = identity.with_name(f"{identity.stem}-{count}-layers.gguf")
    if target.is_file():
        return target
    require_disk(name, target.parent, source.stat().st_size)
    try:
        _write_once(target, lambda unfinished: truncate(source, unfinished, count))
    except (OSError, KeyError, ValueError, IndexError) as error:
        fix = f"Check that there is room in {target.parent}." if isinstance(error, OSError) else ""
        raise InputError(
            f"Cannot copy the judge's part of {name} ({first_line(error)}). {fix or repair_advice(name, source)}"
        ) from None
    return target


def fetch_checkpoint(name: str, check_config: Callable[[Path], object] = lambda folder: None) -> Path:
    """The folder of the checkpoint `name`, a path or a hub repo. Raises `InputError` if it is not available.

    `check_config` gets the folder once config.json is there, and can raise before the weights are downloaded.
    """
    if name and (folder := Path(name).expanduser()).is_dir():
        return folder
    if name.startswith((".", "/", "~")) or name.count("/") > 1 or "\\" in name:
        raise InputError(f"{name}: there is no such folder. Give a model's folder, or its hub name as OWNER/NAME.")
    if not re.fullmatch(r"[\w.-]+(/[\w.-]+)?", name):
        raise InputError(f"`{name}` is neither a folder nor a hub name. Write a hub name as OWNER/NAME.")
    if cached := _cached_checkpoint(name):
        return cached
    with _hub_errors(name, InputError, "give the model's folder"):
        _prepare_download(name)
        files = list(filter(_CHECKPOINT_FILES.fullmatch, _list_files(name)))
        if "tokenizer.json" in files:  # it replaces the SentencePiece model
            files = [file for file in files if not file.endswith(".model")]
        return _download_checkpoint(name, files, check_config)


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
    files = sorted(_cache_folder(repo).glob("snapshots/*/**/*.gguf"))
    return found if (found := _pick(files, wanted or None)) and all(p.exists() for p in _parts(found)) else None


def is_downloaded(name: str) -> bool:
    """Whether `fetch` needs no network."""
    return on_disk(name) is not None or (not is_path(name) and _cached_checkpoint(name, *_TOKENIZER_FILES) is not None)


def list_hub_files(name: str) -> list[str]:
    """The files of the hub repo. Raises `UnknownModelError` if it is not available."""
    with _hub_errors(name):
        return _list_files(name.partition(":")[0])


def has_weights(folder: Path) -> bool:
    """Whether `folder` has every part of its safetensors weights."""
    weights = sorted(folder.glob("model*.safetensors"))
    return bool(weights) and all(part.exists() for part in _parts(weights[0]))


def fingerprint(name: str) -> str:
    """A value that changes with the weights at a path, to invalidate conversions and cached replies."""
    path = Path(name).expanduser()
    files = [*path.glob("*.safetensors"), *path.glob("*.gguf")] if path.is_dir() else [path]
    return repr([(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in sorted(files) if f.is_file()])


def repair_advice(name: str, *files: Path) -> str:
    """What to do about damaged `files` of the model `name`."""
    if is_path(name) and _converted_path(name) not in files:  # the user's own files, which nothing would fetch again
        return "Give a whole copy of the model."
    # The hub's cache holds links. If only a link is deleted, the hub restores it to the same damaged file.
    targets = dict.fromkeys(str(part.resolve()) for file in files for part in _parts(file))
    return f"To get a new copy, delete {' and '.join(targets)} and run the command again."


def discard_unfinished() -> None:
    """Remove the files that this process is still downloading or converting, before it exits without its threads."""
    if not _written_folders:
        return
    import psutil

    with suppress(OSError, psutil.Error):  # Windows does not remove an open file, so the next download does
        for file in (Path(opened.path) for opened in psutil.Process().open_files()):
            if file.parent in _written_folders and file.suffix in (".incomplete", ".partial"):
                file.unlink()


def first_line(error: Exception) -> str:
    """A library's error, short enough to quote in a message."""
    return str(error).strip().partition("\n")[0].rstrip(".")[:300] or type(error).__name__


def _list_files(repo: str) -> list[str]:
    """Not `list_repo_files`, which has no timeout."""
    from huggingface_hub import model_info

    return [file.rfilename for file in model_info(repo, timeout=HUB_SECONDS).siblings or ()]


def _prepare_download(repo: str) -> None:
    """Remove what killed downloads left. The hub's client gives each attempt a new file, and never resumes one."""
    from filelock import FileLock

    folder = _cache_folder(repo)
    _written_folders.add((folder / "blobs").resolve())
    for file in folder.glob("blobs/*.*.incomplete"):
        lock = folder.parent / ".locks" / folder.name / f"{file.name.partition('.')[0]}.lock"
        with suppress(OSError), FileLock(lock, timeout=0):  # a download that is under way holds this lock
            file.unlink()


def _download_gguf(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    from debate.models.local.convert import require_convertible

    import_llama_cpp()
    repo, _, wanted = name.partition(":")
    files = list_hub_files(name)
    ready = [Path(file) for file in files if file.endswith(".gguf")]
    with _hub_errors(name):
        _prepare_download(repo)
        if chosen := _pick(ready, wanted or None):
            parts = [part.as_posix() for part in _parts(chosen)]
            _require_room(repo, parts, converts=False)
            return [Path(hf_hub_download(repo, part)) for part in parts][0]  # noqa: RUF015
        if ready or "config.json" not in files or not any(file.endswith(".safetensors") for file in files):
            offered = ", ".join(file.name for file in ready[:12]) or "no GGUF or safetensors weights"
            raise InputError(f"{name} matches no model file: the repo has {offered}. Use local:OWNER/NAME:FILE.")
        needed = list(filter(_CONVERSION_FILES.fullmatch, files))

        def check(folder: Path) -> None:
            require_convertible(folder, repo)
            _require_room(repo, needed, converts=True)

        folder = _download_checkpoint(repo, needed, check)
    return _convert_once(name, folder)


def _require_room(repo: str, files: Sequence[str], *, converts: bool) -> None:
    """Check the memory and the disk, and show the size. The hub's client then shows the progress of each file."""
    from huggingface_hub import hf_hub_download

    planned = [hf_hub_download(repo, file, dry_run=True) for file in files]
    size = sum(file.file_size or 0 for file in planned)
    missing = sum(file.file_size or 0 for file in planned if file.will_download)
    converted = size * _CONVERTED_SHARE if converts else 0
    require_memory(repo, converted or size)
    require_disk(repo, _cache_folder(repo), missing + converted)
    print(
        f"{repo}: {gigabytes(missing)}. If interrupted, the unfinished file starts again from the beginning.",
        file=sys.stderr,
    )


def _download_checkpoint(repo: str, files: Iterable[str], check_config: Callable[[Path], object]) -> Path:
    from huggingface_hub import hf_hub_download

    folder = Path(hf_hub_download(repo, "config.json")).parent
    check_config(folder)
    # The main weights come last, so that their presence means that the checkpoint is complete.
    for file in sorted(files, key=lambda file: file.endswith(".safetensors")):
        hf_hub_download(repo, file)
    return folder


def _convert_once(name: str, folder: Path) -> Path:
    from rich.console import Console
    from rich.progress import Progress

    from debate.models.local.convert import KINDS, convert

    kind = "" if is_path(name) else name.partition(":")[2]
    if kind and kind.upper() not in KINDS:
        raise InputError(f"{name} has no GGUF files, and can only be converted to {' or '.join(KINDS)}. Name one.")
    import_llama_cpp()
    target = _converted_path(name)
    require_disk(name, target.parent, sum(f.stat().st_size for f in folder.glob("*.safetensors")) * _CONVERTED_SHARE)

    def write(unfinished: Path) -> None:
        with Progress(console=Console(stderr=True)) as bar:
            task = bar.add_task("safetensors -> GGUF")
            convert(folder, unfinished, lambda done, total: bar.update(task, completed=done, total=total), kind=kind)

    try:
        _write_once(target, write)
    except (OSError, KeyError, ValueError, IndexError, struct.error) as error:
        if isinstance(error, OSError):
            fix = f"Check that the checkpoint is whole and that there is room in {target.parent}."
        else:
            fix = f"It may be damaged. {repair_advice(name, *sorted(folder.glob('model*.safetensors')))}"
        raise InputError(
            f"Cannot convert {name} ({type(error).__name__}: {error}). {fix} Or use a GGUF file."
        ) from None
    return target


def _write_once(target: Path, write: Callable[[Path], None]) -> None:
    """Of several processes, one writes. The file gets its name only when it is whole."""
    from filelock import FileLock

    unfinished = target.with_suffix(".partial")
    _written_folders.add(target.parent.resolve())
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            try:
                write(unfinished)
                unfinished.replace(target)
            finally:
                unfinished.unlink(missing_ok=True)


def _converted_path(name: str) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    identity = fingerprint(name) if is_path(name) else name
    label = re.sub(r"[^\w.-]", "-", Path(name).name)[:60]
    return Path(HF_ASSETS_CACHE, "debate", f"{label}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}.gguf")


def _cache_folder(repo: str) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{repo.replace('/', '--')}")


def _cached_checkpoint(name: str, *required: str) -> Path | None:
    """A complete snapshot in the hub's cache, preferably that of the main branch."""
    root = _cache_folder(name.partition(":")[0])
    main = ref.read_text() if (ref := root / "refs" / "main").is_file() else None
    for folder in sorted(root.glob("snapshots/*"), key=lambda folder: folder.name != main):
        if has_weights(folder) and all((folder / file).exists() for file in ("config.json", *required)):
            return folder
    return None


def _pick(files: list[Path], wanted: str | None) -> Path | None:
    models = [file for file in files if "mmproj" not in file.name.lower()]
    for label in (wanted.lower(),) if wanted else (*_PREFERRED_QUANTISATIONS, ""):
        if matching := [file for file in models if label in file.name.lower()]:
            return _parts(matching[0])[0]
    return None


def _parts(file: Path) -> list[Path]:
    """Every part of weights that are split over several files."""
    if not (split := re.fullmatch(r"(.*)-\d{5}-of-(\d{5})(\.\w+)", file.name)):
        return [file]
    stem, total, suffix = split.groups()
    return [file.with_name(f"{stem}-{part:05}-of-{total}{suffix}") for part in range(1, int(total) + 1)]


@contextmanager
def _hub_errors(
    name: str, kind: type[DebateError] = UnknownModelError, alternative: str = "give a file as local:PATH.gguf"
) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the hub client raises its own errors, its HTTP library's and OSError
        raise kind(
            f"Cannot download {name} from Hugging Face ({first_line(error)}). Check the name, the network and the "
            f"free disk space, set HF_TOKEN for a gated model, or {alternative}."
        ) from None
