"""Make language models argue a question properly. What `__all__` lists is the Python API; the rest is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from debate.errors import DebateError, InputError, StoppedError

if TYPE_CHECKING:
    from debate.api import aask, aextend, aresume, arun, ask, extend, load, resume, run
    from debate.core.result import Answer, Result

__all__ = [
    "Answer",
    "DebateError",
    "InputError",
    "Result",
    "StoppedError",
    "aask",
    "aextend",
    "aresume",
    "arun",
    "ask",
    "extend",
    "load",
    "resume",
    "run",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `debate --help` does not pay for the engine.
    if name not in __all__:
        raise AttributeError(f"module 'debate' has no attribute {name!r}")
    return getattr(import_module("debate.core.result" if name in ("Answer", "Result") else "debate.api"), name)
