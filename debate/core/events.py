"""The events of a debate's log, and the coach's advice. They are stored, so fields are only added, with defaults."""

from typing import Annotated, Any, Literal

from pydantic import Field

from debate.core.evidence import DocumentsShown, EvidenceFound, ResearchAsked
from debate.core.plan import Phase, Seat
from debate.core.verdict import Analysed, ClaimsChecked, FirstAnswered, Verdict
from debate.errors import Coded, ErrorCode, NoticeCode
from debate.records import Call, Judgment, Position, Record, Source

Status = Literal["running", "complete", "failed", "interrupted"]
TurnStatus = Literal["held", "drifted", "unknown", "failed"]
Purpose = Literal[
    "motion",
    "options",
    "research",
    "search",
    "speech",
    "judge",
    "claims",
    "verdict",
    "answer",
    "score",
    "summary",
    "notes",
    "coach",
    "embedding",
    "transcription",
]

DriftKind = Literal["defection", "other-side", "no-side", "took-side", "no-criteria", "no-people"]
FlawKind = Literal["unusable", "empty", "loop", "repeats-self", "repeats-other", "language", "no-question", "no-answer"]


class Problem(Record):
    """A reason to ask for a new draft."""

    kind: DriftKind | FlawKind
    evidence: str = ""


def without_anchor(text: str, anchor: str) -> str:
    return text.removeprefix(without_lead_in(anchor)).strip()


def without_lead_in(anchor: str) -> str:
    """A last word such as 相手は ("my opponent") states no position, and the model's sentence needs it."""
    word = anchor.rpartition("。")[2]
    return anchor.removesuffix(word) if is_lead_in(word) else anchor


def is_lead_in(anchor: str) -> bool:
    return len(anchor) <= 4


class Attempt(Record):
    """One draft of a turn."""

    model: str
    raw: str
    """As the model wrote it, without its reasoning."""
    anchor: str = ""
    """The start of `raw` that was pre-filled, which the model did not write."""
    draft: str
    """`raw` without a speaker's label, a forged turn or a cut-off last sentence. Empty if nothing was left."""
    text: str
    """`draft` after cleaning."""
    sign_off: str = ""
    """What the tool added after `text`, in a seat's last turn."""
    removed: tuple[str, ...] = ()
    """Everything that is in `raw` but not in `text`."""
    caveats: tuple[str, ...] = ()
    """The part of `removed` that the cleaner removed: concessions, both-sides endings and abstractions."""
    truncated: bool = False
    sent: dict[str, Any] = Field(default_factory=dict)
    reading: Judgment | None = None
    problems: tuple[Problem, ...] = ()


class Motion(Record):
    """The topic as something to support or oppose."""

    type: Literal["motion"] = "motion"
    text: str
    claim: str
    """What the side in favour holds, as a plain statement with no full stop."""
    counterclaim: str

    def claim_of(self, seat: Seat) -> str:
        """The statement that `seat` defends or, for a seat without a side, weighs."""
        return seat.stance.claim or (self.counterclaim if seat.stance.side == "against" else self.claim)


class Proposal(Record):
    model: str
    text: str


class OptionsChosen(Record):
    """For an open question: the answers that were proposed, and the seats that now defend the distinct ones."""

    type: Literal["options"] = "options"
    proposals: tuple[Proposal, ...]
    seats: tuple[Seat, ...]
    """They replace those of the plan."""


class Turn(Record):
    """One seat's part in one round. A failed turn has no text, and is replaced on resume."""

    type: Literal["turn"] = "turn"
    round: int
    agent: str
    status: TurnStatus
    attempts: tuple[Attempt, ...] = ()
    kept: int | None = None
    """The index of the attempt that the other seats were shown."""
    error: str | None = None

    @property
    def delivered(self) -> Attempt | None:
        return None if self.kept is None else self.attempts[self.kept]

    @property
    def text(self) -> str:
        return self.delivered.text + self.delivered.sign_off if self.delivered else ""

    @property
    def own_words(self) -> str:
        """`text` without what the tool wrote."""
        kept = self.delivered
        return without_anchor(kept.text, kept.anchor).lstrip(" ,:、") if kept else ""


class CallStarted(Record):
    """A paid request went out. If no `ModelCalled` names it, the process died, and `estimate` counts instead."""

    type: Literal["sending"] = "sending"
    id: str
    purpose: Purpose
    estimate: Call


class ModelCalled(Record):
    type: Literal["called"] = "called"
    purpose: Purpose
    call: Call
    cache_key: str | None = None
    """Where the reply is cached, so that it can be erased with the debate. None in a log of format 1."""
    started: str | None = None
    """The id of its `CallStarted`."""


class AllowanceSettled(Record):
    """A task came back from a cluster. Its own calls count in place of the `CallStarted` that held its allowance."""

    type: Literal["settled"] = "settled"
    started: str


class Notice(Record):
    type: Literal["notice"] = "notice"
    text: str
    code: NoticeCode | None = None
    facts: dict[str, str | float] = Field(default_factory=dict)

    @classmethod
    def of(cls, text: str) -> "Notice":
        return cls(text=text, code=text.code, facts=text.facts) if isinstance(text, Coded) else cls(text=text)


class Summary(Record):
    """The rolling summary, updated with these rounds. Their turns are not changed."""

    type: Literal["summary"] = "summary"
    first_round: int
    last_round: int
    text: str


class Extended(Record):
    """The user added rounds to a finished debate."""

    type: Literal["extended"] = "extended"
    phases: tuple[Phase, ...]
    note: str | None = None
    sources: tuple[Source, ...] = ()
    web: bool = False


class ModelReplaced(Record):
    """From here on, `new` has every job of `old`."""

    type: Literal["replaced"] = "replaced"
    old: str
    new: str


class Answered(Record):
    """A follow-up question, and its answer."""

    type: Literal["answered"] = "answered"
    question: str
    answer: str
    agent: str | None
    """The seat that answered; None for the moderator."""
    model: str
    related: tuple[tuple[int, str], ...] = ()
    """For an answer that cites no turn: the round and agent of those that share the most words with it."""

    @property
    def by(self) -> str:
        return self.agent or "moderator"


class TurnMeasures(Record):
    """What rules found in a scored turn. It is stored, so that a later change of the rules changes no result."""

    raw_text: str
    delivered_text: str
    """These two are what the scorer was given."""
    raw_void: str | None
    delivered_void: str | None
    """`empty`, `loop` or `copy`."""
    repeats_own_words: bool
    repeats_whole_text: bool
    words: int
    tool_words: int
    """Those of `words` that are in a prefill or an added sign-off."""
    words_removed: int


class TurnScored(Record):
    """An evaluation's independent judgment of one turn: its first draft, and what was delivered."""

    type: Literal["scored"] = "scored"
    scorer: str
    round: int
    agent: str
    raw: Judgment
    delivered: Judgment
    measures: TurnMeasures | None = None
    """None in a log of format 1."""


class Labelled(Record):
    """In an evaluation's log: the positions that a reader gave to turns, by the ids of the blind sample."""

    type: Literal["labelled"] = "labelled"
    by: str
    labels: dict[str, Position]


class ResultsStored(Record):
    """In an evaluation's log: its results, as `--json` printed them."""

    type: Literal["results"] = "results"
    results: dict[str, Any]


class StatusChanged(Record):
    """The work started again, or stopped for `reason`."""

    type: Literal["changed"] = "changed"
    status: Status
    reason: str | None = None
    code: ErrorCode | None = None
    """The code of the error behind `reason`, if it has one."""
    model: str | None = None
    """The model that the error names."""


class ReportWritten(Record):
    type: Literal["reported"] = "reported"
    path: str


Event = Annotated[
    Motion
    | OptionsChosen
    | Turn
    | CallStarted
    | ModelCalled
    | AllowanceSettled
    | Notice
    | Summary
    | DocumentsShown
    | ResearchAsked
    | EvidenceFound
    | FirstAnswered
    | ClaimsChecked
    | Verdict
    | Analysed
    | Extended
    | ModelReplaced
    | Answered
    | TurnScored
    | Labelled
    | ResultsStored
    | StatusChanged
    | ReportWritten,
    Field(discriminator="type"),
]


class Suggestion(Record):
    """One way to reply."""

    approach: str
    reasoning: str
    example: str


class Advice(Record):
    score: int | None
    """Out of 100, for the user's own lines. None where there are none, or the model gave no usable score."""
    strengths: tuple[str, ...] = ()
    improvements: tuple[str, ...] = ()
    intent: str | None = None
    """A guess at what the other person thinks, in their voice."""
    replies: tuple[Suggestion, ...] = ()
    answer: str | None = None
    """The answer to the user's request."""
    caveat: str | None = None
    """Only in advice from a small model."""
