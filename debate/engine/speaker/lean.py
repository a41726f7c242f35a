"""The strategy for local models of a few billion parameters, where a debate's time is its count of tokens.

Speeches and the verdict share one prefix: a short system text, and a plain transcript that only grows. So each
request processes only the newest speeches and its own task. Judgments and ballots are one token each.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import anyio

from debate.claims.numbers import find_figures
from debate.claims.statements import Statement
from debate.core.catalog import fill
from debate.core.events import Analysis, Ballot, Motion, Problem, Purpose, Question, Turn
from debate.core.files import nearest
from debate.core.plan import Plan, Seat
from debate.documents.passages import Excerpt
from debate.engine.cleaning.cleaner import own_sentence, strip_declarations, whole_sentences
from debate.engine.judge.chat import judge_by_odds
from debate.engine.moderator.answers import FollowUp
from debate.engine.moderator.claims import Finding
from debate.engine.moderator.standard import Transcript, extract_arguments, letters
from debate.engine.motion import contrast, opposed_claims
from debate.engine.prompts import (
    TurnContext,
    background,
    declaration,
    fit_texts,
    join_blocks,
    join_lines,
    main_point,
    sign_off,
)
from debate.engine.speaker.standard import SpeechPrompt, Strategy
from debate.errors import TransientError
from debate.models.protocol import Message, Reply, Request
from debate.records import Judgment
from debate.text.language import is_foreign
from debate.text.sentences import estimate_tokens, split

_WORDS_PER_SENTENCE = 17
_TOKENS_PER_WORD = 3  # for the output cap: enough for Japanese, and for a model that overruns
_SENTENCE_TOKENS = 120
_ANSWER_SENTENCES = 3
_ANSWER_SOURCE_TOKENS = 200
_ONE_PARAGRAPH_WORDS = 100
_SHORT_CHARACTERS = 18
_MIN_BALLOT_ODDS = 0.5
_QUOTED_START = re.compile(r'Start with "([^"]+)"')


class LeanStrategy(Strategy):
    swaps_speeches = False

    def uses_summary(self, plan: Plan, seat: Seat) -> bool:
        return plan.rounds * len(plan.seats) * self.profile.words * 2 > self._transcript_tokens(plan)

    def speech_request(self, turn: TurnContext, attempt: int, problems: Sequence[Problem]) -> Request:
        request = super().speech_request(turn, attempt, problems)
        words = self.profile.words
        cap = min(self.profile.max_tokens, max(_SENTENCE_TOKENS, words * _TOKENS_PER_WORD))
        stop = ("\n",) if words <= _ONE_PARAGRAPH_WORDS else ()
        return replace(request, max_tokens=cap, stop=stop, grammar=self._grammar(self._sentences))

    def sign_off(self, turn: TurnContext) -> str:
        """The tool adds it, since a model that writes three sentences would spend one on it."""
        return sign_off(turn, self.phrases) if turn.plan.enforce != "off" and turn.seat.stance.opening_anchors else ""

    async def judge(self, motion: Motion, text: str, purpose: Purpose) -> Judgment:
        """After the lead-in a rebuttal restates the opponent. If that leaves the judge unsure, it reads the rest."""
        read = partial(judge_by_odds, self.model, motion, phrases=self.phrases, client=self.client, purpose=purpose)
        lead_in = self.phrases("lean-reply-start")
        async with self._judging:  # the questions on one text share a prefix, which another text would replace
            judgment = await read(text)
            if judgment.position == "unknown" and lead_in and text.startswith(lead_in):
                second = await read(own_sentence(text, self.rules))
                # Out of its context, one sentence often seems neutral.
                return second if second.position in ("for", "against") else judgment
            return judgment

    async def vote(self, transcript: Transcript, orders: Sequence[tuple[str, ...]]) -> list[Ballot]:
        """The speeches stay in the order of the shared prefix, so only the order of the answers changes."""
        winners = [await self._choose(transcript, order) for order in orders]
        claims = {camp: transcript.claim(camp) for camp in winners if camp}
        reasons = {camp: await self._write(transcript, "lean-reason", claim) for camp, claim in claims.items()}
        condition = await self._write(transcript, "lean-condition", *claims.values()) if len(claims) == 1 else ""
        return [
            Ballot(
                moderator=self.model,
                order=order,
                winner=winner,
                recommendation=self.phrases("lean-recommendation", claim=claims[winner]) if winner else "",
                reasoning=reasons.get(winner or "", ""),
                conditions=(condition,) if condition else (),
            )
            for order, winner in zip(orders, winners, strict=True)
        ]

    async def advise(self, transcript: Transcript) -> Ballot:
        advice = await self._write(transcript, "lean-advice")
        if not advice:
            return Ballot(moderator=self.model, order=(), winner=None)
        claim = advice.rstrip(".。")
        reason, condition = [await self._write(transcript, t, claim) for t in ("lean-reason", "lean-advice-condition")]
        objection = await self._dissent(transcript, claim) or await self._write(transcript, "lean-objection", claim)
        return Ballot(
            moderator=self.model,
            order=(),
            winner=None,
            recommendation=advice,
            reasoning=reason,
            conditions=(condition,) if condition else (),
            objection=objection,
        )

    async def read_claims(self, statements: Sequence[Statement]) -> dict[str, Finding]:
        return await self._claim_reader.read_by_odds(statements)

    def answer_request(self, follow_up: FollowUp) -> Request:
        """It shares the prefix of the speeches, so it adds only the passages that the prefix lacks."""
        phrases, transcript = self.phrases, follow_up.transcript
        shown = self._excerpts(transcript.plan, transcript.motion)
        extra = [each for each in self.sources.select(follow_up.question, _ANSWER_SOURCE_TOKENS) if each not in shown]
        task = join_lines(
            *map(_fact, extra),
            follow_up.memory if self.abridges(transcript) else "",
            follow_up.outcome(phrases),
            follow_up.exchanges(self.profile.reads_tokens // 6, phrases),
            follow_up.role(phrases),
            phrases("lean-ask", question=follow_up.question, sentences=_ANSWER_SENTENCES),
        )
        return replace(
            self._verdict_request(transcript, task),
            max_tokens=_SENTENCE_TOKENS * _ANSWER_SENTENCES,
            stop=("\n",),
            grammar=self._grammar(_ANSWER_SENTENCES),
        )

    async def analyse(self, transcript: Transcript) -> Analysis:
        """The arguments are the speakers' own words."""
        question = await self._write(transcript, "lean-question")
        step = await self._write(transcript, "lean-next-step")
        missed = await self._write(transcript, "lean-missed")
        return Analysis(
            questions=(Question(question=question),) if question else (),
            arguments=extract_arguments(transcript, self.rules),
            next_steps=(step,) if step else (),
            missed=(missed,) if missed else (),
        )

    def _prompt(self, turn: TurnContext, attempt: int, problems: Sequence[Problem]) -> SpeechPrompt:
        phrases = self.phrases
        own_rule = nearest(self.profile.order, phrases.language, "")
        cite = phrases("lean-cite") if self.sources.excerpts and turn.round == 1 else ""
        seat = phrases("lean-seat", label=turn.seat.label)
        parts = seat, *self._task(turn, problems), self._news(turn), cite, own_rule, self._length()
        system = self._system(turn.plan, turn.motion, rules=phrases("lean-rules"))
        task = self._in_language(" ".join(filter(None, parts)))
        return SpeechPrompt(system, self._transcript(turn), task, self._feedback(problems), self._start(turn, problems))

    def _task(self, turn: TurnContext, problems: Sequence[Problem]) -> tuple[str, ...]:
        """The seat's position or role, and what this round asks of it."""
        seat, stance = turn.seat, turn.seat.stance
        brief = fill(stance.brief, claim=turn.claim) or " ".join(stance.rules)
        if turn.plan.pressure:
            return (brief,)
        if stance.persona and turn.phase.expects == "speech":
            return brief, self.phrases(f"lean-persona-{_stage(turn)}")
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
            self._system(turn.plan, turn.motion), self._transcript(turn), task, self._feedback(problems)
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
        return self.phrases("lean-two", first=declared, second=claim)

    def _system(self, plan: Plan, motion: Motion, rules: str = "") -> str:
        """Documents are searched once, for the motion. Passages for each turn would have to be processed each time."""
        phrases, excerpts = self.phrases, self._excerpts(plan, motion)
        shared = phrases("lean-panel" if plan.is_panel else "lean-shared", motion=motion.text)
        rules = phrases("lean-source-rules") if rules and (excerpts or plan.is_panel) else rules
        documents = join_lines(phrases("lean-sources"), *map(_fact, excerpts)) if excerpts else ""
        return join_blocks(join_lines(shared, background(plan, motion, phrases), rules), documents)

    def _excerpts(self, plan: Plan, motion: Motion) -> list[Excerpt]:
        query = " ".join((motion.text, *(note.text for note in plan.notes)))
        return self.sources.select(query, self.profile.reads_tokens // 3)

    def _transcript(self, turn: TurnContext) -> str:
        """Every round while they fit. Then the old ones are dropped all at once, so that the prefix seldom changes."""
        plan, budget, first = turn.plan, self._transcript_tokens(turn.plan), 1
        for last in range(1, turn.round + 1):
            if sum(estimate_tokens(t.text) for t in turn.previous if first <= t.round <= last) > budget:
                first = max(first, last - plan.context_rounds + 1)
        shown = [speech for speech in turn.previous if speech.round >= first]
        texts = fit_texts([self._argument_of(speech) for speech in shown], budget, plan.language)
        return join_blocks(_lines(plan, shown, texts), turn.memory if first > 1 else "")

    def _transcript_tokens(self, plan: Plan) -> int:
        return min(plan.context_tokens, self.profile.reads_tokens)

    def _argument_of(self, speech: Turn) -> str:
        """A speech without the declaration, which the next speaker would copy."""
        text = speech.delivered.text if speech.delivered else ""
        return strip_declarations(text, self.rules) or text

    def _last_point(self, speech: Turn) -> str:
        """From the last sentence. The first often restates the opponent, or says what nobody disputes."""
        last = "".join(split(self._argument_of(speech), self.rules.language)[-1:])
        return main_point(own_sentence(last, self.rules), self.rules.language)

    def _verdict_request(self, transcript: Transcript, task: str) -> Request:
        plan = transcript.plan
        shown = transcript.extracts(transcript.speech_budget(self.profile))
        texts = [self._argument_of(turn) if text == turn.text else text for turn, text in shown]
        # Told that a claim is false, such a model still builds on it. So the claim is replaced by its result.
        for claim in transcript.claims:
            if claim.status == "contradicted" or (claim.status == "unsupported" and find_figures(claim.text)):
                texts = [text.replace(claim.text, self.phrases(f"lean-{claim.status}")) for text in texts]
        return Request(
            system=self._system(plan, transcript.motion, "" if plan.enforce == "off" else self.phrases("lean-rules")),
            messages=(Message("user", join_blocks(_lines(plan, [turn for turn, _ in shown], texts), task)),),
            max_tokens=1,
            sampling={"temperature": 0},
            recurs=True,
        )

    async def _choose(self, transcript: Transcript, order: tuple[str, ...]) -> str | None:
        """The model completes the winning claim. Letters are the second choice, since it favours one position."""
        phrases, claims = self.phrases, {camp: transcript.claim(camp) for camp in order}
        if set(order) == {"for", "against"}:
            opposed = dict(zip(("for", "against"), opposed_claims(transcript.motion, phrases), strict=True))
            claims = {camp: opposed[camp] for camp in order}
        stem, words = contrast(list(claims.values()))
        listed = [f"- {claim}" for claim in claims.values()]
        lettered = [f"{letter}: {claims[camp]}" for letter, camp in letters(order).items()]
        for answers, start, choices in (
            (listed, phrases("lean-ballot-start", stem=stem), words),
            ([*lettered, phrases("lean-ballot-letter")], "", tuple(letters(order))),
        ):
            request = self._verdict_request(transcript, phrases("lean-ballot", answers=join_lines(*answers)))
            odds = (await self._ask(replace(request, prefill=start, choices=choices))).odds
            if len(odds) == len(order) and sum(odds.values()) >= _MIN_BALLOT_ODDS:
                return order[choices.index(max(odds, key=odds.__getitem__))]
        return None

    async def _dissent(self, transcript: Transcript, advice: str) -> str:
        """The last words of the adviser who disagrees most, if any does. Asked to name one, the model invents it."""
        odds = {}
        for turn in {turn.agent: turn for turn in transcript.speeches}.values():
            label = transcript.plan.seat(turn.agent).label
            request = replace(
                self._verdict_request(transcript, self.phrases("lean-dissent", claim=advice, label=label)),
                prefill=self.phrases("lean-dissent-start", label=label),
                choices=("agree", "disagree"),
            )
            odds[f"{label}: {turn.own_words}"] = (await self._ask(request)).odds.get("disagree", 0)
        words = max(odds, key=odds.__getitem__)
        return words if odds[words] >= _MIN_BALLOT_ODDS else ""

    async def _ask(self, request: Request) -> Reply:
        return (await self.client.ask(self.model, lambda _: request, "verdict")).reply

    async def _write(self, transcript: Transcript, task: str, claim: str = "") -> str:
        """One sentence by the moderator; empty if it is unfinished or in another language."""
        phrases, plan = self.phrases, transcript.plan
        request = replace(
            self._verdict_request(transcript, phrases(task, claim=claim)),
            prefill=phrases(f"{task}-start") if self.profile.anchor and phrases.is_translated else "",
            max_tokens=_SENTENCE_TOKENS,
            stop=("\n",),
            grammar=self._grammar(1),
        )
        try:
            whole = whole_sentences((await self._ask(request)).text, plan.language).text
        except TransientError as error:  # such as an empty reply, which must not cost the other sentences
            self.client.notice(f"A sentence of the verdict is missing. {error}")
            return ""
        text = "".join(split(whole, plan.language)[:1]).strip()
        return "" if is_foreign(text, plan.language) else transcript.check_text(text, plan.camps)

    @cached_property
    def _judging(self) -> anyio.Lock:
        return anyio.Lock()

    @property
    def _sentences(self) -> int:
        """A Japanese sentence takes about one and a half times the tokens of an English one."""
        return max(1, round(self.profile.words / _WORDS_PER_SENTENCE / (1.5 if self.phrases.language == "ja" else 1)))

    def _in_language(self, task: str) -> str:
        """Told to start with English words, the model writes the whole speech in English."""
        if self.phrases.is_translated:
            return task
        return _QUOTED_START.sub(lambda start: self.phrases("lean-translated-start", words=start[1]), task)

    def _length(self) -> str:
        return self.phrases("lean-length", sentences=self._sentences, words=self.profile.words)

    def _grammar(self, sentences: int) -> str:
        """Models ignore a length in Japanese. Its full stop is unambiguous, so a grammar can end the reply.

        A short sentence, such as "That is wrong", does not count and cannot be the last. Quotation marks are left out,
        since the reply could end inside them.
        """
        short, long = (
            f'[^。「」\\n]{{{size}}} "。"' for size in (f"1,{_SHORT_CHARACTERS}", f"{_SHORT_CHARACTERS + 1},")
        )
        return f"root ::= (({short})? {long}){{1,{sentences}}}" if self.phrases.language == "ja" else ""


def _fact(excerpt: Excerpt) -> str:
    return f"[{excerpt.citation}] {' '.join(excerpt.text.split())}"


def _quotes_opponent(turn: TurnContext) -> bool:
    return bool(turn.seat.camp and turn.opponents and "{point}" in turn.phase.brief) and not turn.plan.pressure


def _stage(turn: TurnContext) -> str:
    return "first" if turn.round == 1 else "last" if turn.round == turn.plan.rounds else "next"


def _lines(plan: Plan, speeches: Sequence[Turn], texts: Sequence[str]) -> str:
    """Each speech is one line, so that no text can pose as another seat's."""
    pairs = zip(speeches, texts, strict=True)
    return join_lines(*(f"{plan.seat(speech.agent).label}: {' '.join(text.split())}" for speech, text in pairs if text))
