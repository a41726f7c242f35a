"""The coach on the embedded model, whose time is its count of tokens.

Each part of the advice, and each note, is one short request in plain text. The first reads only the latest messages,
so that its words show soon. The others open with the same text, which llama.cpp has cached, and add what else is known.
"""

from collections.abc import Sequence
from dataclasses import replace

from debate.coach.adviser import Adviser, OnPart, is_looping
from debate.coach.prompts import MAX_NOTE_CHARACTERS, CoachContext, fit_context, latest_lines, truncate_sentences
from debate.core.events import Advice, Purpose, Suggestion
from debate.core.storage.conversations import Notes
from debate.engine.cleaning.cleaner import whole_sentences
from debate.engine.memory.recall import Line
from debate.engine.prompts.blocks import join_blocks, join_lines
from debate.errors import ModelError
from debate.models.protocol import Message, Request
from debate.text import language
from debate.text.safe import one_line
from debate.text.sentences import estimate_tokens, split

_LATEST_TOKENS = 180  # with the task, about eight seconds on two cores
_ALL_TOKENS = 600
_SENTENCE_TOKENS = 90
_SPEAKER = "coach"  # stands in place of a seat's agent, in previews
# The model ignores a length, so a grammar ends its reply. It could end inside quotation marks, so it has none.
_SENTENCE = r'(([^.?!:。？！"“「」『<\n] | [0-9] [.:] [0-9]){4,} [.?!。？！])'


class LeanAdviser(Adviser):
    async def advise(self, context: CoachContext, on_part: OnPart) -> Advice:
        """It gives no score and no strengths, since this model praises whatever was said."""
        prompts, advice = self.prompts, Advice(score=None)

        def add(**fields: object) -> Advice:
            on_part(longer := advice.model_copy(update=fields))
            return longer

        if any(line.speaker != prompts("me") for line in self._latest(context)):
            advice = add(intent=await self._part(self._opening(context), "intent", prompts.language) or None)
        prefix = await self._prefix(context)
        # Without its goal in words, the model often writes the other person's reply.
        goal = await self._write(prefix, prompts("lean-goal"), prompts("lean-goal-start"), "en", shown=False)
        prefix = join_blocks(prefix, goal)
        spoken = language.detect(" ".join(line.text for line in self._latest(context)))
        for way, sentences in (("propose", 1), ("ask", 2)):
            example = await self._part(prefix, way, spoken, sentences=sentences)
            if example and example not in (each.example for each in advice.replies):
                reply = Suggestion(approach=prompts(f"lean-{way}-name"), reasoning="", example=example)
                advice = add(replies=(*advice.replies, reply))
        if not advice.replies:
            raise ModelError(f"{self.model} wrote no reply that can be used. Try again, or name another model.")
        if context.request:
            parts = {"lean-private": context.own_notes.user, "lean-suggested": context.suggested}
            asked = join_blocks(prefix, *self._blocks(parts), prompts("lean-request", request=context.request))
            advice = add(answer=await self._part(asked, "answer", prompts.language, sentences=2) or None)
        if any(line.speaker == prompts("me") for line in context.lines):
            improvement = await self._part(prefix, "improve", prompts.language)
            advice = add(improvements=(improvement,) if improvement else ())
        return advice.model_copy(update={"caveat": prompts("lean-caveat")})

    async def write_notes(self, context: CoachContext, noted: int) -> Notes | None:
        """It leaves the note on the user alone, since the model often gives them the other person's words."""
        prefix, notes = await self._prefix(context), {}
        for name in ("partner", "summary"):
            if text := await self._part(prefix, f"note-{name}", self.prompts.language, "notes"):
                notes[name] = truncate_sentences(text, MAX_NOTE_CHARACTERS, self.prompts.language)
        return context.notes.model_copy(update=notes) if notes else None

    def _latest(self, context: CoachContext) -> list[Line]:
        return latest_lines(context.lines, max(_LATEST_TOKENS - estimate_tokens(context.setting), _LATEST_TOKENS // 2))

    def _opening(self, context: CoachContext) -> str:
        return join_lines(context.setting, self.prompts("lean-chat"), self._transcript(self._latest(context)))

    async def _prefix(self, context: CoachContext) -> str:
        """The opening, and then what it left out or cut short.

        What the user wrote about themselves is not in it, since the model would offer their limit in its replies.
        """
        prompts, latest = self.prompts, self._latest(context)
        context = await fit_context(replace(context, request=""), _ALL_TOKENS, self.ctx, prompts)
        earlier = self._transcript([line for line in context.shown if line not in latest])
        parts = {
            "lean-earlier": join_lines(context.memory, earlier),
            "lean-notes": join_lines(*(text for _, text in context.notes)),
            "lean-own-notes": join_lines(context.own_notes.partner, context.own_notes.summary),
        }
        return join_blocks(self._opening(context), *self._blocks(parts))

    def _blocks(self, parts: dict[str, str]) -> list[str]:
        return [f"{self.prompts(key)}\n{text}" for key, text in parts.items() if text]

    def _transcript(self, lines: Sequence[Line]) -> str:
        """Each message is one line, so that none can pose as the other speaker's."""
        names = {self.prompts(side): self.prompts(f"lean-{side}") for side in ("me", "them")}
        return join_lines(*(one_line(f"{names.get(line.speaker, line.speaker)}: {line.text}") for line in lines))

    async def _part(self, prefix: str, name: str, code: str, purpose: Purpose = "coach", *, sentences: int = 1) -> str:
        """In the language `code`. The model advises far better in English, so it writes that first and translates."""
        prompts, label = self.prompts, f"{self.prompts('lean-me')}:"
        task, start = prompts(f"lean-{name}"), prompts(f"lean-{name}-start")
        text = await self._write(prefix, task, start, "en", purpose, sentences=sentences, shown=code == "en")
        text = text.removeprefix(label).strip()
        if code == "en" or not text:
            return text
        # The chat gives it the right words, but without a start it would translate the chat.
        start = prompts(f"lean-{name}-translated") if code == prompts.language else ""
        task = prompts("lean-say" if start else "lean-translate", text=text, into=language.name(code))
        text = await self._write(prefix if start else "", task, start, code, purpose, sentences=len(split(text, "en")))
        return text.removeprefix(label).strip()

    async def _write(
        self,
        prefix: str,
        task: str,
        start: str,
        code: str,
        purpose: Purpose = "coach",
        *,
        sentences: int = 1,
        shown: bool = True,
    ) -> str:
        """The text with its `start`. Empty if it is unfinished, loops or is not in the language `code`."""
        request = Request(
            system=self.prompts("lean-shared"),
            recurs=bool(prefix) and not self.ctx.client.coach,  # a debate needs that cache for its transcript
            messages=(Message("user", join_blocks(prefix, task)),),
            prefill=start,
            max_tokens=_SENTENCE_TOKENS * sentences,
            sampling={"temperature": 0},
            grammar=f"root ::= {_SENTENCE}{{1,{sentences}}}",
        )
        agent = _SPEAKER if shown and purpose == "coach" else None
        reply = (await self.ctx.client.ask(self.model, request, purpose, agent=agent)).reply
        text = one_line(whole_sentences(reply.text, code).text if reply.truncated else reply.text)
        own = text.removeprefix(start).strip()
        return text if own and not (is_looping(own, code) or language.is_foreign(own, code)) else ""
