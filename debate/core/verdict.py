"""The events that record what the moderators found. They are stored, so fields are only added, with defaults."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Literal

from pydantic import Field

from debate.records import Record

ClaimStatus = Literal["supported", "contradicted", "derived", "unsupported", "unchecked"]
Probabilities = dict[str, float]
"""By camp. They add up to 1."""

MODERATOR = "moderator"
"""Stands in place of a seat's agent."""


def most_probable(probabilities: Probabilities) -> str | None:
    """None for a tie."""
    best = [camp for camp, each in probabilities.items() if each == max(probabilities.values())]
    return best[0] if len(best) == 1 else None


def pooled(answers: Iterable[Probabilities], camps: Sequence[str]) -> Probabilities:
    """The mean of the answers that could be read. Empty if there is none."""
    readable = [each for each in answers if each]
    return {camp: round(fmean(each[camp] for each in readable), 4) for camp in camps} if readable else {}


class KeyFigure(Record):
    """A figure that decides the question, checked like a claim."""

    label: str
    value: str
    status: ClaimStatus = "unchecked"
    place: str | None = None
    calculation: str | None = None


class Ballot(Record):
    """One moderator's answer, with the camps shown in one order."""

    moderator: str
    order: tuple[str, ...]
    winner: str | None
    """A camp or `undecided`. None where the answer could not be read, and for a panel of advisers."""
    probabilities: Probabilities = Field(default_factory=dict)
    """As the model gave them, before any calibration. Empty where `winner` is None, and before format 3."""
    recommendation: str = ""
    steps: tuple[str, ...] = ()
    """The parts of a recommendation that is a plan or a list of findings."""
    figures: tuple[KeyFigure, ...] = ()
    conditions: tuple[str, ...] = ()
    reasoning: str = ""
    objection: str = ""
    """The strongest point against the recommendation."""
    changed_by: str = ""
    """What in the debate changed the moderator's first answer."""


class FirstAnswered(Record):
    """A moderator's answer from the question, the background and the documents alone."""

    type: Literal["first"] = "first"
    moderator: str
    extensions: int
    """How many the debate had then. Each may add to the background and the documents, so the answer is asked again."""
    ballots: tuple[Ballot, ...]
    probabilities: Probabilities = Field(default_factory=dict)
    """What the ballots come to."""


class FirstAnswer(Record):
    """The moderators' first answers, pooled."""

    winner: str
    """A camp, or `undecided`."""
    probabilities: Probabilities


class DecidingQuestion(Record):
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

    questions: tuple[DecidingQuestion, ...] = ()
    arguments: tuple[Argument, ...] = ()
    common_ground: tuple[str, ...] = ()
    dissent: tuple[str, ...] = ()
    risks: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()
    """What no seat raised. It is the moderator's own addition."""


class Verdict(Record):
    """The closing analysis. A debate that is judged again has several."""

    type: Literal["verdict"] = "verdict"
    moderators: tuple[str, ...]
    winner: str | None
    """A camp, `undecided`, or None: for the reason in `withheld` or, with no reason, for a panel of advisers."""
    withheld: Literal["one-sided", "broken", "unreadable"] | None = None
    probabilities: Probabilities = Field(default_factory=dict)
    """Pooled over orders and moderators. Empty where `winner` is None, and before format 3."""
    first_answer: FirstAnswer | None = None
    calibrated: bool = False
    """Every moderator's odds were weighted as fitted for that model, on questions of fact about documents."""
    reasons: Ballot | None = None
    """What the brief says for the most probable camp, without the sentences that the documents contradict."""
    ballots: tuple[Ballot, ...] = ()
    votes: dict[str, str | None] = Field(default_factory=dict)
    """Each moderator's result over both orders: a camp, `undecided`, or None if unreadable."""
    digest: Analysis = Field(default_factory=Analysis)
    small: tuple[str, ...] = ()
    """In formats 1 and 2: the moderators that only chose between short extracts, and wrote no reasons."""
    lean: tuple[str, ...] = ()
    """The moderators that read the speeches in one order, with only the answers swapped."""
    abridged: bool = False
    """The speeches were shortened to fit the moderator's context."""
    lacks_analysis: bool = False

    @property
    def voters(self) -> tuple[str, ...]:
        """The models that cast the ballots. Before format 3, `moderators` did not name a fallback that stood in."""
        return tuple(dict.fromkeys(ballot.moderator for ballot in self.ballots)) or self.moderators

    @property
    def leaning(self) -> str | None:
        """The winner or, if it is undecided, the camp that is slightly more probable."""
        return most_probable(self.probabilities) if self.winner == "undecided" else self.winner

    @property
    def has_changed(self) -> bool:
        """Whether the first answer leant to another camp."""
        first = most_probable(self.first_answer.probabilities) if self.first_answer else None
        return bool(first and self.leaning) and first != self.leaning

    @property
    def ballot(self) -> Ballot | None:
        """The ballot that gives the reasons for the result."""
        return None if self.withheld else self.reasons or self.ballot_for(self.winner)

    def ballot_for(self, winner: str | None) -> Ballot | None:
        """A ballot for `winner` that gives reasons, preferably from a moderator who chose `winner` in both orders."""
        written = [b for b in self.ballots if b.winner == winner and (b.recommendation or b.conditions or b.reasoning)]
        return min(written, key=lambda ballot: self.votes.get(ballot.moderator) != winner, default=None)


class Analysed(Record):
    """The analysis that the newest verdict lacked."""

    type: Literal["analysed"] = "analysed"
    analysis: Analysis


class Claim(Record):
    """A factual sentence of a speech or of the verdict, and how it stands against the user's documents."""

    round: int
    agent: str
    """A seat's, or `MODERATOR`."""
    text: str
    status: ClaimStatus = "unchecked"
    place: str | None = None
    """The document and the place in it where `quote` is."""
    quote: str | None = None
    """Verified to be in the document."""
    calculation: str | None = None
    """For a derived claim, the queries and the arithmetic, which code has checked."""
    false_citation: str | None = None
    """The file, place, evidence or quotation that the sentence cites, if that does not exist."""


class ClaimsChecked(Record):
    """Every claim of the first `rounds` rounds, as read by `reader` against the first `sources` documents."""

    type: Literal["claims"] = "claims"
    rounds: int
    sources: int
    reader: str
    claims: tuple[Claim, ...]
