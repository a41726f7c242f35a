"""The events of a debate's log, and the coach's advice. They are stored, so fields are only added, with defaults."""

from typing import Annotated, Any, Literal

from pydantic import Field

from debate.errors import ErrorCode
from debate.records import Call, Judgment, Record

Status = Literal["running", "complete", "failed", "interrupted"]
TurnStatus = Literal["held", "drifted", "unknown", "failed"]
Purpose = Literal["motion", "speech", "judge", "verdict", "score", "summary", "notes", "coach", "embedding"]

DriftKind = Literal["defection", "other-side", "no-side", "took-side", "no-criteria", "no-people"]
FlawKind = Literal["unusable", "empty", "loop", "repeats-self", "repeats-other", "language", "no-question", "no-answer"]


class Problem(Record):
    """A reason to ask for a new draft."""

    kind: DriftKind | FlawKind
    evidence: str = ""


def without_anchor(text: str, anchor: str) -> str:
    """A lead-in word such as 相手は ("my opponent") stays: it states no position, and the sentence needs it."""
    return text.removeprefix("" if is_lead_in(anchor) else anchor).strip()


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


class ModelCalled(Record):
    type: Literal["called"] = "called"
    purpose: Purpose
    call: Call


class Notice(Record):
    type: Literal["notice"] = "notice"
    text: str


class Summary(Record):
    """The rolling summary, updated with these rounds. Their turns are not changed."""

    type: Literal["summary"] = "summary"
    first_round: int
    last_round: int
    text: str


class Ballot(Record):
    """One moderator's choice, with the camps shown in one order."""

    moderator: str
    order: tuple[str, ...]
    winner: str | None
    """A camp, `undecided`, or None where the answer could not be read."""
    recommendation: str = ""
    conditions: tuple[str, ...] = ()


class Question(Record):
    """A question that the decision depends on."""

    question: str
    evidence: str = ""
    """What would change the answer."""


class Argument(Record):
    """A point of one camp, tied to a turn that was checked to exist and to be that camp's."""

    camp: str
    round: int
    agent: str
    point: str
    quote: str | None = None
    """Verified to be in the turn."""
    fate: Literal["answered", "dropped", "conceded"] | None = None
    """What the other side did with it: None where that is unknown, or nobody spoke after it."""


class Analysis(Record):
    """The moderator's analysis of the debate, independent of the winner."""

    questions: tuple[Question, ...] = ()
    arguments: tuple[Argument, ...] = ()
    common_ground: tuple[str, ...] = ()
    dissent: tuple[str, ...] = ()
    risks: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()


class Verdict(Record):
    """The closing analysis. A debate that is judged again has several."""

    type: Literal["verdict"] = "verdict"
    moderators: tuple[str, ...]
    winner: str | None
    """A camp, `undecided`, or None for the reason in `withheld`."""
    withheld: Literal["one-sided", "broken", "unreadable"] | None = None
    ballots: tuple[Ballot, ...] = ()
    votes: dict[str, str | None] = Field(default_factory=dict)
    """Each moderator's result over both orders: a camp, `undecided`, or None if unreadable."""
    digest: Analysis = Field(default_factory=Analysis)
    small: tuple[str, ...] = ()
    """The moderators that got the smaller task: choosing between short extracts, with no written reasons."""
    lean: tuple[str, ...] = ()
    """The moderators that read the speeches in one order, with only the answers swapped. See `engine/lean.py`."""
    abridged: bool = False
    """The speeches were shortened to fit the moderator's context."""


class TurnScored(Record):
    """An evaluation's independent judgment of one turn: its first draft, and what was delivered."""

    type: Literal["scored"] = "scored"
    scorer: str
    round: int
    agent: str
    raw: Judgment
    delivered: Judgment


class StatusChanged(Record):
    """The work started again, or stopped for `reason`."""

    type: Literal["changed"] = "changed"
    status: Status
    reason: str | None = None
    code: ErrorCode | None = None
    """The code of the error behind `reason`, if it has one."""


class ReportWritten(Record):
    type: Literal["reported"] = "reported"
    path: str


Event = Annotated[
    Motion | Turn | ModelCalled | Notice | Summary | Verdict | TurnScored | StatusChanged | ReportWritten,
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
