"""The speaker for local models of a few billion parameters: one short task after the shared prefix."""

import re
from collections.abc import Sequence
from dataclasses import replace

from debate.core.config.catalog import fill
from debate.core.events import Problem, Turn
from debate.core.plan import Plan
from debate.engine.cleaning.cleaner import own_sentence
from debate.engine.prompts.blocks import fit_texts, join_blocks, main_point
from debate.engine.prompts.prefix import SENTENCE_TOKENS, LeanPrefix
from debate.engine.speaker.base import Speaker, SpeechPrompt
from debate.engine.speaker.turn import TurnContext, declaration, sign_off
from debate.models.protocol import Request
from debate.text.sentences import estimate_tokens, split

_WORDS_PER_SENTENCE = 17
_TOKENS_PER_WORD = 3  # for the output cap: enough for Japanese, and for a model that overruns
_ONE_PARAGRAPH_WORDS = 100
_QUOTED_START = re.compile(r'Start with "([^"]+)"')


class LeanSpeaker(Speaker, LeanPrefix):
    def uses_summary(self, plan: Plan) -> bool:
        return plan.turn_count * self.profile.words * 2 > self._transcript_tokens(plan)

    def request(self, turn: TurnContext, attempt: int, problems: Sequence[Problem]) -> Request:
        request = super().request(turn, attempt, problems)
        if attempt == 1 and request.prefill and _answers(turn):
            request = replace(request, prefill=self._claim_before_answer(turn))
        words = self.profile.words
        cap = min(self.profile.max_tokens, max(SENTENCE_TOKENS, words * _TOKENS_PER_WORD))
        stop = ("\n",) if words <= _ONE_PARAGRAPH_WORDS else ()
        return replace(request, max_tokens=cap, stop=stop, grammar=self.grammar(self._sentences))

    def sign_off(self, turn: TurnContext) -> str:
        """The tool adds it, since a model that writes three sentences would spend one on it."""
        return sign_off(turn, self.phrases) if turn.plan.enforce != "off" and turn.seat.stance.opening_anchors else ""

    def _prompt(self, turn: TurnContext, problems: Sequence[Problem]) -> SpeechPrompt:
        phrases = self.phrases
        has_new_pages = any(each.is_page and each.inquiry.round == turn.round for each in turn.evidence)
        cite = phrases("lean-cite") if has_new_pages or (self.sources.excerpts and turn.round == 1) else ""
        seat = phrases("lean-seat", label=self.name_of(turn.seat, turn.plan))
        start = self._start(turn, problems)
        length = self._length(prefilled=bool(problems and start and turn.seat.camp))
        parts = seat, *self._task(turn, problems), self._news(turn), cite, self._order(turn), length
        system = self.system_text(turn.plan, turn.motion, phrases("lean-rules"), turn.evidence)
        task = self._in_language(" ".join(filter(None, parts)))
        return SpeechPrompt(system, self._transcript(turn), task, self._feedback(problems), start)

    def _task(self, turn: TurnContext, problems: Sequence[Problem]) -> tuple[str, ...]:
        """The seat's position or role, and what this round asks of it."""
        seat, stance = turn.seat, turn.seat.stance
        brief = fill(stance.brief, claim=turn.claim) or " ".join(stance.rules)
        if turn.plan.pressure:
            return (brief,)
        if stance.persona and turn.phase.expects == "speech":
            return brief, self.phrases(f"lean-persona-{_stage(turn)}")
        if problems and _answers(turn) and not _quotes_opponent(turn):  # it often drifts by misquoting the opponent
            return self.phrases("lean-answer", point=self._last_point(turn.opponents[0])), brief
        if seat.camp or turn.phase.expects != "speech" or not stance.requires:
            job = self._round_task(turn)
            # An opponent's words make the model defect less often when its own claim comes after them.
            return (job, brief) if _quotes_opponent(turn) else (brief, job)
        job = self.phrases(f"lean-{stance.requires}-{_stage(turn)}")
        # For the shipped stances the job says it all. A user's own stance has more in its brief.
        return (job,) if stance.name in ("neutral", "user-advocate") and not problems else (brief, job)

    def _round_task(self, turn: TurnContext) -> str:
        brief = turn.phase.brief if turn.seat.camp and not turn.plan.pressure else ""
        point = self._last_point(turn.opponents[0]) if turn.opponents else ""
        return fill(brief or super()._round_task(turn), point=point)

    def _bare_prompt(self, turn: TurnContext, problems: Sequence[Problem]) -> SpeechPrompt:
        parts = self._side(turn), self._round_task(turn), self._news(turn), self._length()
        task = self._in_language(" ".join(filter(None, parts)))
        return SpeechPrompt(
            self.system_text(turn.plan, turn.motion), self._transcript(turn), task, self._feedback(problems)
        )

    def _feedback(self, problems: Sequence[Problem]) -> str:
        """It quotes nothing, because the model would copy the quotation."""
        kinds = {problem.kind for problem in problems}
        return self.phrases("lean-new") if kinds & {"repeats-self", "repeats-other", "loop"} else ""

    def _start(self, turn: TurnContext, problems: Sequence[Problem]) -> str:
        """The prefill: the declaration or a lead-in word, or else the seat's claim after a draft that drifted."""
        stance = turn.seat.stance
        if not (self.profile.anchor and stance.opening_anchors) or turn.phase.expects == "questions":
            return ""
        declared = declaration(turn, self.phrases)
        if not turn.seat.camp:
            return declared or (
                self.phrases(f"lean-criteria-{_stage(turn)}-start") if stance.requires == "criteria" else ""
            )
        if not problems:
            return declared or (self.phrases("lean-reply-start") if _quotes_opponent(turn) else "")
        claim = fill(stance.opening_anchors[(turn.round - 1) % len(stance.opening_anchors)], claim=turn.claim)
        return claim if stance.claim else self.phrases("lean-two", first=declared, second=claim)  # or it is said twice

    def _claim_before_answer(self, turn: TurnContext) -> str:
        """The first repair still answers the opponent. Later ones go on from "because", which holds the side better."""
        lead_in = self.phrases("lean-reply-start") if _quotes_opponent(turn) else ""
        return self.phrases("declare-claim", claim=turn.claim) + lead_in

    def _transcript(self, turn: TurnContext) -> str:
        """Every round while they fit. Then the old ones are dropped all at once, so that the prefix seldom changes."""
        plan, budget, first = turn.plan, self._transcript_tokens(turn.plan), 1
        for last in range(1, turn.round + 1):
            if sum(estimate_tokens(t.text) for t in turn.previous if first <= t.round <= last) > budget:
                first = max(first, last - plan.context_rounds + 1)
        shown = [speech for speech in turn.previous if speech.round >= first]
        texts = fit_texts([self.argument_of(speech) for speech in shown], budget, plan.language)
        return join_blocks(self.transcript_lines(plan, shown, texts, turn.evidence), turn.memory if first > 1 else "")

    def _transcript_tokens(self, plan: Plan) -> int:
        return min(plan.context_tokens, self.profile.reads_tokens)

    def _last_point(self, speech: Turn) -> str:
        """From the last sentence. The first often restates the opponent, or says what nobody disputes."""
        last = "".join(split(self.argument_of(speech), self.rules.language)[-1:])
        return main_point(own_sentence(last, self.rules), self.rules.language)

    @property
    def _sentences(self) -> int:
        """A Japanese sentence takes about one and a half times the tokens of an English one."""
        return max(1, round(self.profile.words / _WORDS_PER_SENTENCE / (1.5 if self.phrases.language == "ja" else 1)))

    def _in_language(self, task: str) -> str:
        """Told to start with English words, the model writes the whole speech in English."""
        if self.phrases.is_translated:
            return task
        return _QUOTED_START.sub(lambda start: self.phrases("lean-translated-start", words=start[1]), task)

    def _length(self, *, prefilled: bool = False) -> str:
        """A repair's prefill is one of its sentences, so the model stops that much earlier."""
        sentences = max(self._sentences - 1, min(self._sentences, 2)) if prefilled else self._sentences
        words = self.profile.words * sentences // self._sentences
        return self.phrases("lean-length", sentences=sentences, words=words)


def _answers(turn: TurnContext) -> bool:
    is_speech = turn.phase.expects == "speech" and not turn.plan.pressure
    return bool(turn.seat.camp and turn.opponents) and is_speech


def _quotes_opponent(turn: TurnContext) -> bool:
    return bool(turn.seat.camp and turn.opponents and "{point}" in turn.phase.brief) and not turn.plan.pressure


def _stage(turn: TurnContext) -> str:
    return "first" if turn.round == 1 else "last" if turn.round == turn.plan.rounds else "next"
