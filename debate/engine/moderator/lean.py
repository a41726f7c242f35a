"""The moderator that goes on from a lean debate's prefix: a ballot is one token, and each reason one sentence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from debate.claims.arithmetic import is_result, is_same
from debate.claims.numbers import find_figures
from debate.core.config.settings import Bias, Calibration
from debate.core.events import Turn, is_lead_in
from debate.core.plan import Plan
from debate.core.verdict import Analysis, Argument, Ballot, DecidingQuestion, KeyFigure, Probabilities, most_probable
from debate.engine.cleaning.cleaner import own_sentence, strip_declarations, whole_sentences
from debate.engine.cleaning.rules import Rules
from debate.engine.moderator.answers import FollowUp
from debate.engine.moderator.base import Moderator, repeat_of, rotated
from debate.engine.moderator.claims import LeanClaimReader
from debate.engine.moderator.odds import ballot_prompts, bias_group, pool_odds
from debate.engine.moderator.transcript import Transcript
from debate.engine.motion import asked_text, asks_for_judgment, question_in
from debate.engine.prompts.blocks import background, join_blocks, join_lines, main_point
from debate.engine.prompts.prefix import SENTENCE_TOKENS, LeanPrefix
from debate.errors import Coded, TransientError
from debate.models.protocol import Message, Reply, Request
from debate.text.language import is_foreign
from debate.text.patterns import any_match
from debate.text.safe import one_line
from debate.text.sentences import estimate_tokens, split
from debate.text.terms import alphanumerics

_ANSWER_SENTENCES = 3
_MIN_BALLOT_ODDS = 0.5
_MAX_POINTS = 3
_MAX_CHOICE_TOKENS = 12  # enough for "However, I choose ..."
_MAX_QUOTATION_TOKENS = 100
_QUOTATIONS_PER_SEAT = 2


class LeanModerator(Moderator, LeanPrefix, LeanClaimReader):
    async def answer_alone(self, question: Transcript, number: int) -> list[Ballot]:
        request_for = partial(self._request_alone, question, number)
        return [await self._cast(question, order, request_for) for order in _orders(question)]

    async def sample_answer(self, question: Transcript, number: int) -> Ballot:
        """Token odds are the same every time, so each answer follows a reasoning of its own."""
        plan, order = question.plan, rotated(question.plan.camps, number)
        options = " / ".join(camp for camp in order if camp in plan.options)
        asked = self.phrases("options", topic=plan.topic, options=options) if options else question.motion.text
        request = replace(
            self._request_alone(question, number, self.phrases("lean-think", question=asked)),
            max_tokens=SENTENCE_TOKENS * 2,
            sampling={"temperature": 0.8},
            stop=("\n",),
            grammar=self.grammar(2),
        )
        reasoning = (await self._ask(request)).text

        def request_for(task: str) -> Request:
            messages = (*request.messages, Message("assistant", reasoning), Message("user", task))
            return replace(self._request_alone(question, number, task), messages=messages)

        return await self._cast(question, order, request_for)

    async def vote(self, transcript: Transcript, first: Sequence[Ballot]) -> list[Ballot]:
        """The speeches stay in the order of the shared prefix, so only the order of the answers changes.

        It is not told its first answer, which it would repeat. `pool` weighs that.
        """

        def request_for(task: str) -> Request:
            if _goes_by_evidence(transcript):
                return self._evidence_request(transcript, task)
            return self._verdict_request(transcript, join_lines(self.phrases("lean-verdict"), task))

        return [await self._cast(transcript, order, request_for) for order in _orders(transcript)]

    def pool(
        self,
        transcript: Transcript,
        *,
        first: Sequence[Ballot] = (),
        final: Sequence[Ballot] = (),
        sampled: Sequence[Ballot] = (),
    ) -> Probabilities:
        bias, calibration = self._bias(transcript) or Bias(), self._calibration
        if not transcript.plan.sources:
            calibration = calibration.model_copy(update=dict.fromkeys(("first", "final"), calibration.speeches))
        return pool_odds(transcript.plan.camps, calibration, bias, first=first, final=final, sampled=sampled)

    def is_calibrated(self, transcript: Transcript) -> bool:
        """Only a yes-or-no question of fact about documents. Between options, such a model stays too sure."""
        plan, calibration = transcript.plan, self._calibration
        is_fitted = calibration.fitted_on and self.phrases.language in calibration.bias.get("question", {})
        is_question = not plan.options and self._bias(transcript)
        return bool(is_fitted and plan.sources and is_question) and not asks_for_judgment(plan.topic, self.phrases)

    def reads_extracts(self, transcript: Transcript) -> bool:
        return not _goes_by_evidence(transcript) and super().reads_extracts(transcript)

    async def explain(self, transcript: Transcript, camp: str, *, has_changed: bool) -> Ballot:
        claim = transcript.claim(camp)
        reasoning = await self.reason_again(transcript, camp, 0)
        condition = await self._write(transcript, "lean-condition", claim)
        return Ballot(
            moderator=self.model,
            order=(),
            winner=camp,
            recommendation=self.phrases("lean-recommendation", claim=claim),
            reasoning=reasoning,
            figures=_verified_figures(transcript, camp, self.rules),
            conditions=(condition,) if condition else (),
            changed_by=await self._write(transcript, "lean-changed", claim) if has_changed else "",
        )

    async def reason_again(self, transcript: Transcript, camp: str, attempt: int) -> str:
        """It goes on from its answer and "because", which holds it to that answer better than an instruction does."""
        claim = transcript.claim(camp)
        return await self._write(transcript, "lean-because", claim, attempt=attempt)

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

    def answer_request(self, follow_up: FollowUp) -> Request:
        phrases, transcript = self.phrases, follow_up.transcript
        task = join_lines(
            follow_up.memory if transcript.is_abridged(self.profile) else "",
            follow_up.outcome(phrases),
            follow_up.exchanges(self.profile.reads_tokens // 6, phrases),
            follow_up.role(phrases),
            phrases("lean-ask", question=follow_up.question, sentences=_ANSWER_SENTENCES),
        )
        return replace(
            self._verdict_request(transcript, task),
            max_tokens=SENTENCE_TOKENS * _ANSWER_SENTENCES,
            stop=("\n",),
            grammar=self.grammar(_ANSWER_SENTENCES),
        )

    def research_request(self, transcript: Transcript, task: str) -> Request:
        return self._verdict_request(transcript, task)

    async def analyse(self, transcript: Transcript) -> Analysis:
        """The arguments are the speakers' own words."""
        question = await self._write(transcript, "lean-question")
        step = await self._write(transcript, "lean-next-step")
        missed = await self._write(transcript, "lean-missed")
        return Analysis(
            questions=(DecidingQuestion(question=question),) if any(mark in question for mark in "?？か") else (),
            arguments=_extract_arguments(transcript, self.rules),
            next_steps=(step,) if step else (),
            missed=(missed,) if missed else (),
        )

    def _verdict_request(self, transcript: Transcript, task: str) -> Request:
        plan = transcript.plan
        shown = transcript.extracts(transcript.budget(self.profile))
        texts = [self.argument_of(turn) if text == turn.text else text for turn, text in shown]
        # Told that a claim is false, such a model still builds on it. So the claim is replaced by its result.
        for claim in transcript.claims:
            if claim.status == "contradicted" or (claim.status == "unsupported" and find_figures(claim.text)):
                texts = [text.replace(claim.text, self.phrases(f"lean-{claim.status}")) for text in texts]
        lines = self.transcript_lines(plan, [turn for turn, _ in shown], texts, transcript.evidence)
        request = Request(
            system=self.system_text(
                plan,
                transcript.motion,
                "" if plan.enforce == "off" else self.phrases("lean-rules"),
                transcript.evidence,
            ),
            messages=(Message("user", join_blocks(lines, task)),),
            max_tokens=1,
            sampling={"temperature": 0},
            recurs=True,
        )
        return self.with_documents(request)

    def _evidence_request(self, transcript: Transcript, task: str) -> Request:
        """Of the speeches, it has only the passages that confirm their claims, where the extracts lack those."""
        quotes = [] if self.documents.is_whole else self._new_quotations(transcript)
        heading = self.phrases("lean-quotations") if quotes else ""
        return self._request_alone(transcript, 0, join_lines(heading, *quotes, task))

    def _new_quotations(self, transcript: Transcript) -> list[str]:
        evidence = self.transcript_lines(transcript.plan, (), (), transcript.evidence)
        shown = alphanumerics(self.documents.text + evidence)
        by_seat: dict[str, list[str]] = {}
        for claim in transcript.claims:
            quote = one_line(claim.quote or "") if claim.status in ("supported", "derived") else ""
            if alphanumerics(quote) not in shown and estimate_tokens(quote) <= _MAX_QUOTATION_TOKENS:
                by_seat.setdefault(claim.agent, []).append(f'"{quote}"')
        return list(dict.fromkeys(quote for own in by_seat.values() for quote in own[:_QUOTATIONS_PER_SEAT]))

    def _request_alone(self, question: Transcript, number: int, task: str) -> Request:
        """The background is next to the task, where the model heeds it best."""
        phrases, plan, motion = self.phrases, question.plan, question.motion
        if not plan.options and (sentence := question_in(motion.text, phrases)):
            motion = motion.model_copy(update={"text": sentence})  # the task has no other part of the topic
        evidence = self.transcript_lines(plan, (), (), question.evidence)
        asked = join_lines(background(plan, motion, phrases), *self._results(question), task)
        request = Request(
            system=phrases("lean-first-shared"),
            messages=(Message("user", join_blocks(evidence, asked)),),
            max_tokens=1,
            sampling={"temperature": 0},
            recurs=True,
            repeat=repeat_of(question, number),
        )
        return self.with_documents(request)

    def _results(self, transcript: Transcript) -> list[str]:
        return [self.phrases("lean-result", equation=each, option=camp) for camp, each in _computed(transcript)]

    async def _cast(
        self, transcript: Transcript, order: tuple[str, ...], request_for: Callable[[str], Request]
    ) -> Ballot:
        """The odds of the first form of the question to which the model's first token is an answer."""
        for task, start, choices in ballot_prompts(transcript, order, self.phrases):
            odds = (await self._ask(replace(request_for(task), prefill=start, choices=choices))).odds
            if len(odds) == len(order) and (total := sum(odds.values())) >= _MIN_BALLOT_ODDS:
                probabilities = {camp: odds[choice] / total for camp, choice in zip(order, choices, strict=True)}
                winner = most_probable(probabilities) or "undecided"
                return Ballot(moderator=self.model, order=order, winner=winner, probabilities=probabilities)
        return Ballot(moderator=self.model, order=order, winner=None)

    @property
    def _calibration(self) -> Calibration:
        return self.client.registry.spec(self.model).settings.calibration_of(self.model)

    def _bias(self, transcript: Transcript) -> Bias | None:
        group = bias_group(transcript.plan, transcript.motion, self.phrases)
        if transcript.compares_debaters or not group:
            return None
        return self._calibration.bias.get(group, {}).get(self.phrases.language)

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
        return (await self.client.ask(self.model, request, "verdict")).reply

    async def _write(self, transcript: Transcript, task: str, claim: str = "", *, attempt: int = 0) -> str:
        """One sentence by the moderator; empty if it is unfinished or in another language."""
        phrases, plan, asked = self.phrases, transcript.plan, self.phrases(task, claim=claim)
        if claim and _goes_by_evidence(transcript):
            question = asked_text(plan, transcript.motion)
            request = self._evidence_request(transcript, phrases("lean-on-question", question=question, task=asked))
        else:
            request = self._verdict_request(transcript, asked)
        request = replace(
            request,
            prefill=phrases(f"{task}-start", claim=claim) if self.profile.anchor and phrases.is_translated else "",
            max_tokens=SENTENCE_TOKENS,
            sampling={"temperature": 0.7 if attempt else 0},
            stop=("\n",),
            grammar=self.grammar(1),
            attempt=attempt,
        )
        try:
            whole = whole_sentences((await self._ask(request)).text, plan.language).text
        except TransientError as error:  # such as an empty reply, which must not cost the other sentences
            self.client.notice(Coded(f"A sentence of the verdict is missing. {error}", "reasons-missing"))
            return ""
        if claim and request.prefill.startswith(claim):  # the brief's first line says it
            whole = whole.removeprefix(claim).lstrip(",。 ")
        text = "".join(split(whole[:1].upper() + whole[1:], plan.language)[:1]).strip()
        return "" if is_foreign(text, plan.language) else transcript.check_text(text, plan.camps)


def _goes_by_evidence(transcript: Transcript) -> bool:
    """Where documents can settle the question, the speeches lead such a model to the wrong side more often than not."""
    return bool(transcript.plan.sources) and not (transcript.compares_debaters or transcript.plan.is_panel)


def _orders(transcript: Transcript) -> list[tuple[str, ...]]:
    """Each camp comes first once, which cancels the model's liking for a letter."""
    camps = transcript.plan.camps
    return [rotated(camps, steps) for steps in range(len(camps))]


def _computed(transcript: Transcript) -> Iterable[tuple[str, str]]:
    """Each option whose figure a calculation gives, with the equation. The model cannot round or compare numbers."""
    found = {}
    for equation in filter(None, (each.equation for each in transcript.evidence)):
        value = Fraction(equation.rpartition(" ")[2])
        options = [
            option for option in transcript.plan.options if any(is_result(value, each) for each in find_figures(option))
        ]
        if len(options) == 1:
            found[options[0]] = equation
    return found.items()


def _verified_figures(transcript: Transcript, camp: str, rules: Rules) -> tuple[KeyFigure, ...]:
    """The figures in the camp's speeches that the documents bear out. Asked for a table, the model invents one.

    A figure is described in its document's words, since only the clause around it was checked, not the whole sentence.
    """
    figures: dict[str, KeyFigure] = {}
    for claim in transcript.claims:
        is_own = transcript.plan.seat(claim.agent).camp == camp and not any_match(rules.cue("opponent"), claim.text)
        label = one_line(claim.quote) if claim.quote and claim.status == "supported" else claim.text
        stated = find_figures(label)
        values = [
            claim.text[each.start : each.end]
            for each in find_figures(claim.text)
            if each.notable and any(is_same(other, each) for other in stated)
        ]
        if values and is_own and claim.status in ("supported", "derived"):
            finding = claim.model_dump(include={"status", "place", "calculation"})
            figure = KeyFigure(label=label, value=" / ".join(values), **finding)
            figures.setdefault(claim.quote or figure.value, figure)
    return tuple(figures.values())[:_MAX_POINTS]


def _extract_arguments(transcript: Transcript, rules: Rules) -> tuple[Argument, ...]:
    """Each seat's points in its own words, for a moderator that cannot find them itself."""
    return tuple(
        _first_point(turn, transcript, rules)
        for seat in transcript.plan.seats
        for turn in _usable_turns([turn for turn in transcript.speeches if turn.agent == seat.agent], transcript.plan)
    )


def _usable_turns(turns: list[Turn], plan: Plan) -> list[Turn]:
    speeches = (turn for turn in turns if plan.phases[turn.round - 1].expects != "questions")
    return [turn for turn in speeches if turn.status != "drifted" and turn.own_words][:_MAX_POINTS]


def _only_names(option: str, sentence: str) -> bool:
    return option in sentence and estimate_tokens(sentence.replace(option, "")) <= _MAX_CHOICE_TOKENS


def _first_point(turn: Turn, transcript: Transcript, rules: Rules) -> Argument:
    """The first point that the model wrote. It counts as answered only if an opponent quoted it."""
    seat, language = transcript.plan.seat(turn.agent), transcript.plan.language
    point = split(turn.own_words, language)[0].strip()
    prefill = turn.delivered.anchor if turn.delivered else ""
    if seat.stance.persona:  # an adviser's first sentence is the advice, and the second its reason
        point = "".join(split(turn.own_words, language)[:2]).strip()
    elif seat.camp and is_lead_in(prefill):
        parts = split(strip_declarations(turn.own_words, rules), language)
        argued = [part for part in parts if not (seat.option and _only_names(seat.option, part))]
        point = own_sentence("".join(argued or parts), rules)
    elif not seat.camp and not is_lead_in(prefill) and not prefill.endswith((".", "。")):
        point = f"{split(prefill, language)[-1]} {point}"
    quote = main_point(turn.own_words, language)
    answered = seat.camp and any(quote in t.text and t.status != "drifted" for t in transcript.replies_to(turn))
    return Argument(
        camp=seat.camp or seat.agent,
        round=turn.round,
        agent=turn.agent,
        point=point[:1].upper() + point[1:],
        fate="answered" if answered else None,
    )
