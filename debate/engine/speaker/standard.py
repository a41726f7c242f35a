"""The speaker for models that follow rules: the full stance, the recent rounds and the documents."""

from collections.abc import Sequence
from itertools import groupby

from debate.core.config.catalog import fill
from debate.core.events import Problem
from debate.engine.prompts.blocks import background, fit_texts, join_blocks, join_lines, quoted
from debate.engine.prompts.documents import evidence_block
from debate.engine.speaker.base import Speaker, SpeechPrompt
from debate.engine.speaker.turn import TurnContext, declaration, sign_off
from debate.text.sentences import estimate_tokens

_CHARACTERS_PER_WORD = 2.5  # of Japanese, for the same content


class StandardSpeaker(Speaker):
    def _prompt(self, turn: TurnContext, problems: Sequence[Problem]) -> SpeechPrompt:
        phrases, stance = self.phrases, turn.seat.stance
        rules = (*stance.rules, self._order(turn))
        task = join_lines(
            f"{phrases('seat', label=turn.seat.label)} {stance.bare}".strip(),
            *(f"- {fill(rule, claim=turn.claim)}" for rule in rules if rule),
            stance.reminder if turn.has_drifted else "",
            self._round_task(turn),
            self._news(turn),
            self._declaring(turn),
            self._length_and_language(),
            phrases("position", claim=turn.claim) if turn.seat.camp else "",
        )
        system = join_blocks(
            phrases("shared-panel" if turn.plan.is_panel else "shared"), self._subject(turn), phrases("language")
        )
        return SpeechPrompt(system, self._context(turn), task, self._feedback(problems))

    def _bare_prompt(self, turn: TurnContext, problems: Sequence[Problem]) -> SpeechPrompt:
        task = join_lines(self._side(turn), self._round_task(turn), self._news(turn), self._length_and_language())
        return SpeechPrompt(self._subject(turn), self._context(turn), task, self._feedback(problems))

    def _round_task(self, turn: TurnContext) -> str:
        """An adviser who sits in on a debate does not rebut, or close a case."""
        is_guest = turn.seat.stance.persona and not turn.plan.is_panel and turn.phase.expects == "speech"
        return self.phrases("persona-task") if is_guest else super()._round_task(turn)

    def _subject(self, turn: TurnContext) -> str:
        motion = self.phrases("motion-panel" if turn.plan.is_panel else "motion", motion=turn.motion.text)
        return join_blocks(motion, background(turn.plan, turn.motion, self.phrases))

    def _declaring(self, turn: TurnContext) -> str:
        """A seat declares its side in its first turn and signs off in its last."""
        first, last = declaration(turn, self.phrases), sign_off(turn, self.phrases).strip()
        return join_lines(
            self.phrases("begin-with", sentence=first) if first else "",
            self.phrases("no-declaration") if turn.round > 1 and turn.seat.camp and not turn.plan.pressure else "",
            self.phrases("end-with", sentence=last) if last else "",
        )

    def _transcript(self, turn: TurnContext) -> str:
        """The latest rounds, of which the newest gets the token budget first, and then the seat's memory."""
        plan = turn.plan
        budget = min(plan.context_tokens, self.profile.reads_tokens)
        recent = [speech for speech in turn.previous if speech.round >= turn.round - plan.context_rounds]
        shown: list[str] = []
        for _, group in groupby(reversed(recent), key=lambda speech: speech.round):
            speeches = list(group)
            for speech, text in zip(
                speeches, fit_texts([s.text for s in speeches], budget, plan.language), strict=True
            ):
                budget -= estimate_tokens(text)
                if text:
                    shown.append(quoted("speech", text, speaker=plan.seat(speech.agent).label, round=speech.round))
        return join_blocks(join_lines(self.phrases("transcript"), *reversed(shown)) if shown else "", turn.memory)

    def _context(self, turn: TurnContext) -> str:
        evidence = evidence_block(turn.evidence, self.profile.evidence_tokens, self.phrases)
        return join_blocks(evidence, self._transcript(turn))

    def _length_and_language(self) -> str:
        words = self.profile.words
        length = self.phrases("length", words=words, characters=round(words * _CHARACTERS_PER_WORD))
        return f"{length} {self.phrases('language')}"

    def _feedback(self, problems: Sequence[Problem]) -> str:
        lines = [
            "- " + self.phrases("language-wrong" if p.kind == "language" else p.kind, evidence=p.evidence)
            for p in problems
        ]
        return join_lines(self.phrases("repair"), *lines, self.phrases("language")) if lines else ""
