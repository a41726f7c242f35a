"""Make language models argue a question properly. What `__all__` lists is the Python API; the rest is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from debate.errors import DebateError, InputError, StoppedError

if TYPE_CHECKING:
    from debate.api.debates import aask, aextend, aresume, arun, ask, extend, load, resume, run
    from debate.api.evaluations import AccuracyEvaluation, Check, Evaluation, acheck, aevaluate, check, evaluate
    from debate.core.result import Answer, Result

__all__ = [
    "AccuracyEvaluation",
    "Answer",
    "Check",
    "DebateError",
    "Evaluation",
    "InputError",
    "Result",
    "StoppedError",
    "aask",
    "acheck",
    "aevaluate",
    "aextend",
    "aresume",
    "arun",
    "ask",
    "check",
    "evaluate",
    "extend",
    "load",
    "resume",
    "run",
]
_MODULES = {
    **dict.fromkeys(("Answer", "Result"), "debate.core.result"),
    **dict.fromkeys(("AccuracyEvaluation", "Check", "Evaluation"), "debate.api.evaluations"),
    **dict.fromkeys(("acheck", "aevaluate", "check", "evaluate"), "debate.api.evaluations"),
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `debate --help` does not pay for the engine.
    if name not in __all__:
        raise AttributeError(f"module 'debate' has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, "debate.api.debates")), name)
