"""The interface of a judge."""

from abc import ABC, abstractmethod
from typing import ClassVar

from debate.core.events import Motion, Purpose
from debate.engine.prompts.role import Role
from debate.errors import Coded, ModelError
from debate.records import Judgment

UNSURE = Judgment(position="unknown", note="The judge was unsure.")


class Judge(Role, ABC):
    detects_neutral: ClassVar[bool] = True
    """Whether it can tell a text that takes no side from one that does."""
    reads_answers: ClassVar[bool] = True
    """Whether it can be trusted on an option that is a figure or a name, and not a motion."""

    async def read(self, motion: Motion, text: str, purpose: Purpose = "judge") -> Judgment:
        """The side that `text` takes. A model error becomes a notice and an unknown position."""
        if not text.strip():
            return Judgment(position="unknown", note="There is no text beyond the declaration.")
        try:
            return await self.find_position(motion, text, purpose)
        except ModelError as error:
            job = "scorer" if purpose == "score" else "judge"
            self.client.notice(Coded(f"The {job} failed, so some positions are unknown. {error}", "judge-failed"))
            return Judgment(position="unknown", note=str(error), failed=True)

    @abstractmethod
    async def find_position(self, motion: Motion, text: str, purpose: Purpose) -> Judgment:
        """Raises `ModelError`."""
