"""Every error that `debate` raises on purpose. Each message names the cause and the fix.

DebateError
├── InputError            bad usage, config or input; nothing was paid for (exit code 2)
├── StoppedError          a debate stopped early, and can be resumed
├── LeftError             the human participant quit instead of speaking
├── StoreError            the history cannot be read or written
├── BudgetError           the next call could exceed the budget
└── ModelError            a model gave no usable reply
    ├── TransientError    another attempt may succeed
    ├── AccountError      missing or bad key, spent quota
    ├── UnknownModelError the service has no such model
    ├── RefusalError      the model declined, or a safety filter blocked the exchange
    └── ContextError      the prompt is longer than the model can read
"""

from typing import Literal

ErrorCode = Literal[
    "already-running",
    "budget-reached",
    "empty-topic",
    "open-question",
    "option-count",
    "option-invalid",
    "option-length",
    "option-seats",
    "rounds-format",
    "rounds-range",
    "seat-count",
    "seat-without-stance",
    "topic-length",
    "unknown-id",
    "unknown-price",
    "unsupported-language",
]


class DebateError(Exception):
    """The base of every error that `debate` raises on purpose.

    The message is worded for the command line. An error that other code acts on, or that another interface words
    differently, also has a `code`, and in `facts` the values that its message names. No code reads the message.
    """

    def __init__(self, message: str = "", *, code: ErrorCode | None = None, **facts: str | float) -> None:
        super().__init__(message)
        self.code = code
        self.facts = facts


class InputError(DebateError):
    """Bad usage, config or input."""


class StoppedError(DebateError):
    """The debate `id` stopped early. Its finished turns are stored, and it can be resumed."""

    def __init__(self, message: str, id: str = "") -> None:
        super().__init__(message)
        self.id = id


class LeftError(DebateError):
    """The human participant quit instead of speaking."""


class StoreError(DebateError):
    """The history cannot be read or written."""


class BudgetError(DebateError):
    """The next call could exceed the budget."""


class ModelError(DebateError):
    """A model gave no usable reply."""


class TransientError(ModelError):
    """Another attempt may succeed. `wait` is the service's hint in seconds, if it gave one."""

    def __init__(
        self, message: str, *, wait: float | None = None, rate_limited: bool = False, overloaded: bool = False
    ) -> None:
        super().__init__(message)
        self.wait = wait
        self.rate_limited = rate_limited
        self.overloaded = overloaded


class AccountError(ModelError):
    """The key is missing or bad, or the quota is spent."""


class UnknownModelError(ModelError):
    """The service has no such model."""


class RefusalError(ModelError):
    """The model declined, or a safety filter blocked the exchange."""


class ContextError(ModelError):
    """The prompt is longer than the model can read."""
