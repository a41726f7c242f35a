"""Check that this machine can store and run a model, before anything large is downloaded."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

from debate.errors import InputError, ModelError

_GIGABYTE = 1e9
_WORKING_MEMORY = 1.3 * _GIGABYTE  # beside the weights: the contexts, llama.cpp's buffers and Python
_JUDGE_CONTEXT = 0.3 * _GIGABYTE
_HOSTED = "set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY to use a hosted model"


def import_llama_cpp() -> Any:
    """The `xllamacpp` module. Raises `InputError` if a system library is missing."""
    # By default a waiting thread spins for so long that one busy core makes generation four times slower.
    # With the judge's threads beside the model's, libgomp cuts the count to 100 unless the policy is `active`.
    if sys.platform == "linux" and not {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & os.environ.keys():
        os.environ.update(GOMP_SPINCOUNT="1500", OMP_WAIT_POLICY="active")
    try:
        import xllamacpp
    except (ImportError, OSError) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "xllamacpp":
            raise InputError(
                "The embedded model needs xllamacpp, which is not installed. It is built for Linux (x86-64, Arm), "
                f"macOS 13 or later, and Windows (x86-64). Run a model with Ollama (-a for=ollama:NAME), or {_HOSTED}."
            ) from None
        if "libgomp" in str(error):
            fix = "Install the OpenMP library (`apt install libgomp1`, or `dnf install libgomp`)"
        else:
            fix = "Install the missing library, or reinstall xllamacpp"
        raise InputError(f"llama.cpp cannot start on this machine ({error}). {fix}, or {_HOSTED}.") from None
    return xllamacpp


def require_memory(name: str, weights_bytes: float) -> None:
    """Compares with all memory, not with what is free now, because other programs can be closed."""
    import psutil

    needed, total = weights_bytes + _WORKING_MEMORY, psutil.virtual_memory().total
    if needed > total:
        raise InputError(
            f"{name} needs about {gigabytes(needed)} of memory, and this machine has {gigabytes(total)}. "
            f"Choose a smaller model, or {_HOSTED}."
        )


def require_memory_for_judge(model: Path, layers: Path) -> None:
    """A trained judge loads its own copy of the first layers, beside the model."""
    import psutil

    needed = model.stat().st_size + layers.stat().st_size + _JUDGE_CONTEXT + _WORKING_MEMORY
    if needed > (total := psutil.virtual_memory().total):
        raise ModelError(
            f"With its trained judge, the model needs about {gigabytes(needed)} of memory, and this machine has "
            f"{gigabytes(total)}. Use --judge off, or name a hosted judge."
        )


def require_disk(name: str, folder: Path, needed_bytes: float) -> None:
    free = shutil.disk_usage(next(path for path in (folder, *folder.absolute().parents) if path.exists())).free
    if needed_bytes > free:
        raise InputError(
            f"{name} needs {gigabytes(needed_bytes)} in {folder}, and {gigabytes(free)} is free. "
            "Free some space, or set HF_HOME to a folder on another disk."
        )


def gigabytes(count: float) -> str:
    return f"{count / _GIGABYTE:.1f} GB"
