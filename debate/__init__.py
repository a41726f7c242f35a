"""Make language models argue a question properly. What `__all__` lists is the Python API; the rest is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from debate.errors import DebateError, InputError, StoppedError

if TYPE_CHECKING:
    from debate.api import aresume, arun, resume, run
    from debate.core.state import Result

__all__ = ["DebateError", "InputError", "Result", "StoppedError", "aresume", "arun", "resume", "run"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `debate --help` does not pay for the engine.
    if name not in __all__:
        raise AttributeError(f"module 'debate' has no attribute {name!r}")
    return getattr(import_module("debate.core.state" if name == "Result" else "debate.api"), name)
