"""The interface of a moderator."""

from abc import abstractmethod
from collections.abc import Sequence

from debate.core.verdict import Analysis, Ballot, Probabilities
from debate.engine.moderator.answers import FollowUp
from debate.engine.moderator.claims import ClaimReader
from debate.engine.moderator.transcript import Transcript
from debate.models.protocol import Request

_MAX_ANSWERS = 1000


class Moderator(ClaimReader):
    """Its methods raise `ModelError` if the model fails."""

    @abstractmethod
    async def answer_alone(self, question: Transcript, number: int) -> list[Ballot]:
        """Its best answer without the debate. Requests with another `number` do not share a cached reply."""

    @abstractmethod
    async def sample_answer(self, question: Transcript, number: int) -> Ballot:
        """One of several independent answers, each with its own reasoning and order of the camps."""

    @abstractmethod
    async def vote(self, transcript: Transcript, first: Sequence[Ballot]) -> list[Ballot]:
        """Its answer after the debate, with the camps in several orders. `first` are its ballots before it."""

    @abstractmethod
    def pool(
        self,
        transcript: Transcript,
        *,
        first: Sequence[Ballot] = (),
        final: Sequence[Ballot] = (),
        sampled: Sequence[Ballot] = (),
    ) -> Probabilities:
        """What its ballots come to. Empty if none could be read."""

    def is_calibrated(self, transcript: Transcript) -> bool:
        """Whether `pool` has weights that were fitted for this model, language and kind of debate."""
        return False

    def reads_extracts(self, transcript: Transcript) -> bool:
        """Whether its answer rests on shortened speeches."""
        return transcript.is_abridged(self.profile)

    @abstractmethod
    async def explain(self, transcript: Transcript, camp: str, *, has_changed: bool) -> Ballot:
        """The reasons for `camp`, which the pooled answers favour. `has_changed` is whether the first ones did not."""

    @abstractmethod
    async def advise(self, transcript: Transcript) -> Ballot:
        """The recommendation from a panel of advisers. It is empty if the reply cannot be read."""

    @abstractmethod
    async def analyse(self, transcript: Transcript) -> Analysis:
        """What decides the question, whichever side won."""

    @abstractmethod
    def answer_request(self, follow_up: FollowUp) -> Request:
        """The request that answers a question, as the moderator or as a seat."""

    @abstractmethod
    def research_request(self, transcript: Transcript, task: str) -> Request:
        """The prompt of the verdict, with `task` in place of the vote."""


def rotated(camps: Sequence[str], steps: int) -> tuple[str, ...]:
    start = steps % len(camps)
    return (*camps[start:], *camps[:start])


def repeat_of(question: Transcript, number: int) -> int:
    """`Request.repeat` for one of the answers to a question."""
    return question.plan.repeat * _MAX_ANSWERS + number
