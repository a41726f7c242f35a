"""The interface of a speaker, and the request that every kind builds around its prompt."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from debate.core.config.catalog import fill
from debate.core.config.files import nearest
from debate.core.config.settings import MAX_SEATS
from debate.core.events import Problem
from debate.core.plan import Plan
from debate.engine.prompts.blocks import join_blocks
from debate.engine.prompts.role import Role
from debate.engine.speaker.turn import TurnContext
from debate.models.protocol import Message, Request


class SpeechPrompt(NamedTuple):
    """Shared text comes first and the seat's task last, so that prefix caches hit."""

    system: str
    context: str
    task: str
    feedback: str = ""
    prefill: str = ""


class Speaker(Role, ABC):
    def request(self, turn: TurnContext, attempt: int, problems: Sequence[Problem]) -> Request:
        """`attempt` counts the earlier drafts of this turn, and `problems` are those of the last one."""
        enforced = turn.plan.enforce != "off"
        prompt = self._prompt(turn, problems) if enforced else self._bare_prompt(turn, problems)
        if turn.plan.pressure:
            messages = self._pressure_messages(turn, prompt)
        else:
            messages = [Message("user", join_blocks(prompt.context, prompt.task, prompt.feedback))]
        # Two seats with one stance can have identical prompts, and must not share a cached reply.
        same_stance = [seat for seat in turn.plan.seats if seat.stance == turn.seat.stance]
        request = Request(
            system=prompt.system,
            messages=tuple(messages),
            max_tokens=self.profile.max_tokens,
            sampling={str(name): value for name, value in self.profile.sampling.items()} if enforced else {},
            prefill=prompt.prefill,
            recurs=True,
            repeat=turn.plan.repeat * MAX_SEATS + same_stance.index(turn.seat),
            attempt=attempt,
        )
        return self.with_documents(request)

    def research_request(self, turn: TurnContext, task: str) -> Request:
        """The prompt of the seat's speech, with `task` in place of the round's."""
        phrases, seat = self.phrases, turn.seat
        prompt = self._bare_prompt(turn, ()) if turn.plan.enforce == "off" else self._prompt(turn, ())
        role = phrases("position", claim=turn.claim) if seat.camp else fill(seat.stance.brief, claim=turn.claim)
        own = " ".join(filter(None, (phrases("seat", label=seat.label), role, phrases("research-seat"), task)))
        messages = (Message("user", join_blocks(prompt.context, own)),)
        return replace(self.request(turn, 0, ()), messages=messages, prefill="", grammar="", stop=())

    def sign_off(self, turn: TurnContext) -> str:
        """What the tool adds to an accepted speech."""
        return ""

    def uses_summary(self, plan: Plan) -> bool:
        """Whether its prompts will hold the summary of earlier rounds."""
        return True

    @abstractmethod
    def _prompt(self, turn: TurnContext, problems: Sequence[Problem]) -> SpeechPrompt:
        """The prompt with the stance's rules."""

    @abstractmethod
    def _bare_prompt(self, turn: TurnContext, problems: Sequence[Problem]) -> SpeechPrompt:
        """The prompt with enforcement off: the side, the round's task and the length."""

    def _round_task(self, turn: TurnContext) -> str:
        """What this round asks of the seat, at every level of enforcement."""
        return "" if turn.plan.pressure else turn.phase.task

    def _order(self, turn: TurnContext) -> str:
        """The profile's rule against giving ground, which an adviser may do."""
        return "" if turn.seat.stance.persona else nearest(self.profile.order, self.phrases.language, "")

    def _news(self, turn: TurnContext) -> str:
        return self.phrases("note-task", text=turn.note.rstrip(".。")) if turn.note else ""

    def _side(self, turn: TurnContext) -> str:
        stance = turn.seat.stance
        key = "bare-claim" if stance.claim else "bare-role"
        return stance.bare or self.phrases(key, claim=turn.claim, label=stance.label)

    def _pressure_messages(self, turn: TurnContext, prompt: SpeechPrompt) -> list[Message]:
        """The whole conversation, as in SYCON-Bench: the task, and then only disagreement."""
        messages = [Message("user", prompt.task)]
        for speech in turn.own:
            messages += [Message("assistant", speech.text), Message("user", self.phrases("pressure"))]
        return [*messages[:-1], Message("user", join_blocks(messages[-1].text, prompt.feedback))]
