"""Ask a model for its own answer to an open question, and which of several answers are distinct."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic import OnErrorOmit

from debate.core.plan import Plan
from debate.engine.prompts.blocks import background, join_blocks, join_lines
from debate.engine.prompts.role import Role
from debate.errors import TransientError
from debate.models.protocol import Message, Request
from debate.models.structured import StructuredReply
from debate.text.sentences import split

_REPLY_TOKENS = 800
_LINE_TOKENS = 60
_LEAN_TRIES = 2  # for each alternative that is missing
_MIN_SAME = 0.5


class Proposer(Role, ABC):
    """Its answers are unchecked text, and empty where a reply could not be read."""

    @abstractmethod
    async def propose(self, plan: Plan, number: int) -> str:
        """`number` is the seat's, so that one model in several seats answers several times."""

    @abstractmethod
    async def select(self, plan: Plan, proposals: Sequence[str], least: int) -> list[str]:
        """The distinct proposals, and then alternatives until there are `least`."""

    def _request(self, plan: Plan, shared: str, task: str, *, number: int = 0) -> Request:
        request = Request(
            system=join_lines(self.phrases(shared), background(plan, None, self.phrases)),
            messages=(Message("user", task),),
            max_tokens=_REPLY_TOKENS,
            sampling={"temperature": 0.8 if number else 0},
            recurs=True,
            repeat=number,
        )
        return self.with_documents(request)


class Proposed(StructuredReply):
    assessment: str = ""  # Claude may refuse a field named `reasoning`
    proposal: str


class Selected(StructuredReply):
    distinct: tuple[OnErrorOmit[int], ...] = ()
    alternatives: tuple[OnErrorOmit[str], ...] = ()


class StandardProposer(Proposer):
    async def propose(self, plan: Plan, number: int) -> str:
        request = self._task_request(plan, self.phrases("propose"), number)
        reply = await self.client.ask_for(Proposed, self.model, request, "options")
        return reply.proposal if reply else ""

    async def select(self, plan: Plan, proposals: Sequence[str], least: int) -> list[str]:
        numbered = dict(enumerate(proposals, 1))
        listed = join_lines(*(f"{number}. {text}" for number, text in numbered.items()))
        request = self._task_request(plan, self.phrases("select", proposals=listed, least=least), 0)
        reply = await self.client.ask_for(Selected, self.model, request, "options") or Selected()
        kept = [text for number, text in numbered.items() if number in reply.distinct] or list(proposals)
        return [*kept, *reply.alternatives]

    def _task_request(self, plan: Plan, task: str, number: int) -> Request:
        asked = self.phrases("open-question", question=plan.topic)
        return self._request(plan, "first-shared", join_blocks(asked, task, self.phrases("language")), number=number)


class LeanProposer(Proposer):
    async def propose(self, plan: Plan, number: int) -> str:
        return await self._line(plan, self.phrases("lean-propose", question=plan.topic), number)

    async def select(self, plan: Plan, proposals: Sequence[str], least: int) -> list[str]:
        kept: list[str] = []
        for text in proposals:
            kept += [text] if await self._is_new(plan, text, kept) else []
        for number in range(_LEAN_TRIES * (least - len(kept))):
            if len(kept) < least:
                task = self.phrases("lean-alternative", question=plan.topic, answers="; ".join(kept))
                with suppress(TransientError):  # such as an empty line
                    text = await self._line(plan, task, number)
                    kept += [text] if text and await self._is_new(plan, text, kept) else []
        return kept

    async def _is_new(self, plan: Plan, text: str, kept: Sequence[str]) -> bool:
        for other in kept:
            task = self.phrases("lean-same", question=plan.topic, first=other, second=text)
            request = replace(
                self._request(plan, "lean-first-shared", task),
                prefill=self.phrases("lean-same-start"),
                choices=("same", "different"),
                max_tokens=1,
            )
            odds = (await self.client.ask(self.model, request, "options")).reply.odds
            if odds.get("same", 0) > _MIN_SAME * sum(odds.values()):
                return False
        return True

    async def _line(self, plan: Plan, task: str, number: int) -> str:
        """The first sentence of the answer, unless the output cap cut it."""
        prefill = self.phrases("lean-propose-start")
        request = self._request(plan, "lean-first-shared", task, number=number)
        request = replace(request, prefill=prefill, max_tokens=_LINE_TOKENS, stop=("\n", "。", ". "))
        reply = (await self.client.ask(self.model, request, "options")).reply
        return "" if reply.truncated else "".join(split(reply.text.removeprefix(prefill), plan.language)[:1])
