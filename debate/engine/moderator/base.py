"""The interface of a moderator."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from debate.claims.references import References
from debate.claims.statements import Statement
from debate.core.events import Analysis, Ballot
from debate.engine.moderator.answers import FollowUp
from debate.engine.moderator.claims import Finding
from debate.engine.moderator.transcript import Transcript
from debate.engine.prompts.role import Role
from debate.models.protocol import Request


class Moderator(Role, ABC):
    """Its methods raise `ModelError` if the model fails."""

    swaps_speeches: ClassVar[bool]
    """Whether each ballot shows the speeches in another order, and not only the answers."""

    @abstractmethod
    async def read_claims(self, statements: Sequence[Statement], references: References) -> dict[str, Finding]:
        """Findings by the statement's text. Those left out stay unchecked."""

    @abstractmethod
    async def vote(self, transcript: Transcript, orders: Sequence[tuple[str, ...]]) -> list[Ballot]:
        """One ballot for each order of the camps."""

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
