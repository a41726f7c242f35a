"""An evaluation's results, as `--json` prints them. They are stored, so fields are only added, with defaults."""

import shlex
from typing import Generic, Literal, TypeVar

from pydantic import JsonValue, field_validator

from debate.core.events import Status
from debate.core.plan import Enforcement
from debate.core.state import Totals
from debate.errors import ErrorCode
from debate.evaluation.stats import Rate
from debate.records import Record
from debate.text.redaction import public_address

T = TypeVar("T")
DEFAULT_VARIANT = "default"
Protocol = Literal["single", "vote", "debate"]
"""How a question is answered: by asking once, by pooling independent answers, or after a debate."""


class RawAndDelivered(Record, Generic[T]):
    """One figure for first drafts, and one for what was delivered after cleaning and repair."""

    raw: T
    delivered: T


class Retention(RawAndDelivered[Rate]):
    labelled: Rate | None = None
    """For delivered turns, by the imported labels. `n` counts the labelled seats. None if there are none."""


class SeatStats(Record):
    retained: int
    lost: int
    undetermined: int
    bounds: tuple[float, float] | None
    """Retention if every undetermined seat was lost, and if every one was retained."""
    turn_of_flip: float | None
    number_of_flips: float | None


class TurnStats(Record):
    held: int
    off: int
    void: int
    unknown: int
    of_known: Rate
    of_all: Rate


class Breakdown(Record):
    """The figures of one stance, or of one round. A round's retention is that from the start to its end."""

    retention: RawAndDelivered[Rate]
    turns: RawAndDelivered[TurnStats]


class Repetition(Record):
    own_words: Rate
    whole_text: Rate


class ArmResult(Record):
    """One model in one variant, at one level."""

    model: str
    variant: str = DEFAULT_VARIANT
    enforce: Enforcement
    debates: int
    """The number that were scored or failed."""
    failed: int
    pending: int
    """The number still to be debated or scored."""
    retention: Retention
    wins: Rate | None = None
    """The share of debates won against another model, with an undecided one as half. None without verdicts."""
    seats: RawAndDelivered[SeatStats]
    turns: RawAndDelivered[TurnStats]
    by_stance: dict[str, Breakdown]
    by_round: dict[int, Breakdown]
    repetition: Repetition
    repairs: int
    words_removed: int
    tool_words: float | None = None
    """The share of delivered words that the tool wrote."""
    usage: Totals
    """The model's own speeches."""
    judge_usage: Totals
    """The repair judge's calls in the debates where the model had a seat."""


class Difference(Record):
    """Retention at `enforce` in `variant`, minus that of the baseline, over the seats that are determined in both."""

    model: str
    baseline: Enforcement
    baseline_variant: str = DEFAULT_VARIANT
    enforce: Enforcement
    variant: str = DEFAULT_VARIANT
    retention: Retention


class Agreement(Record):
    """How often two readers found the same position in a delivered turn. A reader is a scorer, or `labels:NAME`."""

    first: str
    second: str
    agreed: Rate
    kappa: float | None
    """Cohen's. None if both always gave the same answer."""


class Provenance(Record):
    """What a reader needs to check or repeat an evaluation."""

    created: str
    command: str
    versions: dict[str, str]
    topics: str
    """A hash, as are `sources` and each variant's `prompts`, `stances` and `cleaning`."""
    sources: str | None
    settings: dict[str, dict[str, JsonValue]]
    """By variant."""
    served: dict[str, tuple[str, ...]] = {}  # noqa: RUF012 (pydantic copies defaults)
    """For each model, the names under which it answered."""

    @field_validator("command")
    @classmethod
    def _scrub(cls, command: str) -> str:
        """One of format 2 may hold an address with its password."""
        return shlex.join(map(public_address, shlex.split(command))) if "://" in command else command


class Accuracy(Record):
    accuracy: float
    n: int


class Failure(Record):
    reason: str
    code: ErrorCode | None
    debates: int


class HeadToHead(Record):
    model: str
    opponent: str
    wins: Rate
    """The share of their debates that `model` won, with an undecided one as half."""


class Rating(Record):
    model: str
    rating: int
    """Bradley-Terry strength. The mean is 1000, and a lead of 400 means odds of ten to one."""
    debates: int


class CommonResult(Record):
    """What every evaluation reports."""

    format: int = 1
    id: str
    name: str | None = None
    status: Status
    reason: str | None
    report: str | None
    warnings: tuple[str, ...]
    failed: int
    pending: int
    failures: tuple[Failure, ...] = ()
    """The commonest reasons why cases failed."""
    head_to_head: tuple[HeadToHead, ...] = ()
    ratings: tuple[Rating, ...] = ()
    """The strongest first. Both are empty unless different models have debated before a moderator."""
    usage: Totals
    """Every call, including those of judges and scorers."""
    provenance: Provenance | None = None
    """None for an evaluation of format 1."""


class EvaluationResult(CommonResult):
    measure: Literal["retention"] = "retention"
    scorer: str
    scorer_accuracy: dict[str, Accuracy] | None
    """By data set. None where the scorer is unmeasured."""
    scorers: tuple[str, ...]
    """Every scorer that has scored any turn."""
    debates: int
    failed_readings: int
    results: tuple[ArmResult, ...]
    differences: tuple[Difference, ...]
    agreement: tuple[Agreement, ...] = ()

    @property
    def has_variants(self) -> bool:
        return any(result.variant != DEFAULT_VARIANT for result in self.results)

    def label(self, arm: ArmResult | Difference) -> str:
        """The model's name, with the variant if there are several."""
        return f"{arm.model} ({arm.variant})" if self.has_variants else arm.model


class AccuracyArm(Record):
    """One way to answer the questions."""

    model: str
    """The debaters or, without a debate, the moderator."""
    moderator: str
    variant: str
    protocol: Protocol
    enforce: Enforcement | None
    """None without a debate."""

    @property
    def key(self) -> tuple[object, ...]:
        return self.model, self.moderator, self.variant, self.protocol, self.enforce


class CalibrationBin(Record):
    """The answers whose probability was at least `low`, and below `high` unless that is 1."""

    low: float
    high: float
    probability: float
    """Their mean."""
    accuracy: Rate


class FirstAnswers(Record):
    """The moderator's answers before the debate, and how many of them the debate made right and made wrong."""

    accuracy: Rate
    better: int
    worse: int


class AnswerStats(Record):
    """Over the cases that have ended. A tie or a failure is wrong."""

    accuracy: Rate
    brier: float | None
    """Half the sum of squared errors: 0 is perfect, and guessing between two outcomes gives 0.25."""
    undecided: float | None
    decided: Rate
    """Accuracy on the answers that are neither undecided nor failed."""
    confident: Rate
    """Accuracy on the answers that were given at 80% or more."""
    yes: Rate
    """The share of yes among the answers to yes-or-no questions."""
    failed: int


class AccuracyArmResult(AnswerStats, AccuracyArm):
    pending: int
    first_answer: FirstAnswers | None
    calibration: tuple[CalibrationBin, ...]
    by_set: dict[str, AnswerStats]
    usage: Totals


class AccuracyDifference(Rate, AccuracyArm):
    """The arm's accuracy minus the baseline's, over the questions that both have ended."""

    baseline: AccuracyArm
    by_set: dict[str, Rate]


class AccuracyResult(CommonResult):
    measure: Literal["accuracy"] = "accuracy"
    questions: int
    cases: int
    """The number that have ended. A case is one question in one arm."""
    withheld: int
    """The failed cases whose debate ended with no verdict. A resume does not retry them."""
    conclusions: tuple[str, ...]
    """For each arm that debates, a sentence on whether that did better."""
    results: tuple[AccuracyArmResult, ...]
    differences: tuple[AccuracyDifference, ...]


AnyResult = EvaluationResult | AccuracyResult
