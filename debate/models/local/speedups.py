"""Find the ways in which this machine could run a local debate faster than on the default wheel."""

import shutil
from contextlib import suppress
from importlib.metadata import metadata
from pathlib import Path
from typing import Literal, NamedTuple

from debate.errors import InputError
from debate.models.local.requirements import import_llama_cpp

# The program that comes with each kind of GPU's driver, and how the names of its wheel indexes start.
_GPUS = {"nvidia-smi": "/cu", "rocminfo": "/rocm"}
# Without these two parts, the build needs neither Rust nor git.
_BUILD = (
    'CMAKE_ARGS="-DLLAMA_LLGUIDANCE=OFF -DLLAMA_BUILD_BORINGSSL=OFF" '
    "pip install --force-reinstall --no-deps --no-binary xllamacpp xllamacpp"
)


class Speedup(NamedTuple):
    kind: Literal["gpu", "ollama", "build"]
    command: str


def library_speedups() -> list[Speedup]:
    """Other builds of llama.cpp, the fastest first. There are none if it already uses a GPU, or cannot start."""
    try:
        library = import_llama_cpp()
    except InputError:
        return []
    if library.get_device_info()[1:]:
        return []
    found = [
        Speedup("gpu", command) for tool, index in _GPUS.items() if shutil.which(tool) and (command := _wheel(index))
    ]
    if "avx512f" in _processor_flags() and "AVX512 = 1" not in library.get_system_info():
        found.append(Speedup("build", _BUILD))
    return found


def _wheel(index: str) -> str | None:
    """The indexes change between releases, so the command is that of the installed release's README.

    It lists the newest first. The last one works with the most drivers.
    """
    lines = metadata("xllamacpp").json["description"]
    commands = [line.strip() for line in str(lines).splitlines() if line.strip().startswith("pip install xllamacpp ")]
    return next((command for command in reversed(commands) if f"/whl{index}" in command), None)


def _processor_flags() -> list[str]:
    """Only Linux lists them."""
    with suppress(OSError):
        return Path("/proc/cpuinfo").read_text("ascii", "replace").split()
    return []
