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

from typing import Literal, Self

ErrorCode = Literal[
    "account",
    "already-running",
    "budget-reached",
    "conversation-gone",
    "document",
    "document-encrypted",
    "document-scanned",
    "document-secret",
    "document-size",
    "empty-question",
    "empty-topic",
    "missing-key",
    "model-failed",
    "model-name",
    "name-taken",
    "no-search",
    "no-speakers",
    "note-changed",
    "open-question",
    "option-count",
    "option-invalid",
    "option-length",
    "option-seats",
    "persona",
    "prompt-length",
    "refusal",
    "rounds-format",
    "rounds-range",
    "runs-elsewhere",
    "seat-count",
    "seat-without-stance",
    "service-unavailable",
    "text-length",
    "topic-length",
    "unclear-speakers",
    "unfinished",
    "unknown-id",
    "unknown-model",
    "unknown-price",
    "unsupported-language",
]

NoticeCode = Literal[
    "analysis-missing",
    "cache-failed",
    "claims-unchecked",
    "document-formulas",
    "document-omission",
    "document-pages",
    "document-repeated",
    "document-secret",
    "documents-sent",
    "documents-shortened",
    "download",
    "drafts-unjudged",
    "embedding-failed",
    "fallback",
    "first-answer-missing",
    "judge-failed",
    "messages-known",
    "messages-recalled",
    "model-changed",
    "model-remote",
    "notes-unchanged",
    "one-answer",
    "own-moderator",
    "own-scorer",
    "points-dropped",
    "profiles-changed",
    "prompt-truncated",
    "proposal-missing",
    "reasons-missing",
    "research-stopped",
    "retry",
    "search-failed",
    "search-sent",
    "search-whole",
    "setting-dropped",
    "summary-missing",
    "transcribed",
    "turn-shortened",
    "verdicts-missing",
]


class Coded(str):
    """The text of a notice, with a `code` and `facts` as an error has. The page words it from those."""

    code: NoticeCode | None
    facts: dict[str, str | float]

    def __new__(cls, text: str, code: NoticeCode | None = None, **facts: str | float) -> Self:
        self = super().__new__(cls, text)
        self.code, self.facts = code, facts
        return self


class DebateError(Exception):
    """The base of every error that `debate` raises on purpose.

    The message is worded for the command line. An error that other code acts on, or that another interface words
    differently, also has a `code`, and in `facts` the values that its message names. No code reads the message.
    """

    code: ErrorCode | None = None

    def __init__(self, message: str = "", *, code: ErrorCode | None = None, **facts: str | float) -> None:
        super().__init__(message)
        self.code = code or type(self).code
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

    code: ErrorCode | None = "model-failed"


class TransientError(ModelError):
    """Another attempt may succeed. `wait` is the service's hint in seconds, if it gave one."""

    code = "service-unavailable"

    def __init__(
        self, message: str, *, wait: float | None = None, rate_limited: bool = False, overloaded: bool = False
    ) -> None:
        super().__init__(message)
        self.wait = wait
        self.rate_limited = rate_limited
        self.overloaded = overloaded


class AccountError(ModelError):
    """The key is missing or bad, or the quota is spent."""

    code = "account"


class UnknownModelError(ModelError):
    """The service has no such model."""

    code = "unknown-model"


class RefusalError(ModelError):
    """The model declined, or a safety filter blocked the exchange."""

    code = "refusal"


class ContextError(ModelError):
    """The prompt is longer than the model can read."""

    code = "prompt-length"


def first_of(error: BaseException) -> BaseException:
    """The first error in a task group's nest of exception groups, or else `error` itself."""
    return first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
