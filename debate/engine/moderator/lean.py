"""The moderator that goes on from a lean debate's prefix: a ballot is one token, and each reason one sentence."""

from collections.abc import Sequence
from dataclasses import replace

from debate.claims.numbers import find_figures
from debate.claims.references import References
from debate.claims.statements import Statement
from debate.core.events import Analysis, Argument, Ballot, Question, Turn, is_lead_in
from debate.core.plan import Plan
from debate.engine.cleaning.cleaner import own_sentence, strip_declarations, whole_sentences
from debate.engine.cleaning.rules import Rules
from debate.engine.moderator.answers import FollowUp
from debate.engine.moderator.base import Moderator
from debate.engine.moderator.claims import ClaimReader, Finding
from debate.engine.moderator.transcript import Transcript, letters
from debate.engine.motion import contrast, opposed_claims
from debate.engine.prompts.blocks import join_blocks, join_lines, main_point
from debate.engine.prompts.prefix import SENTENCE_TOKENS, LeanPrefix
from debate.errors import TransientError
from debate.models.protocol import Message, Reply, Request
from debate.text.language import is_foreign
from debate.text.sentences import split

_ANSWER_SENTENCES = 3
_MIN_BALLOT_ODDS = 0.5
_MAX_POINTS = 3


class LeanModerator(Moderator, LeanPrefix, ClaimReader):
    swaps_speeches = False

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

    async def read_claims(self, statements: Sequence[Statement], references: References) -> dict[str, Finding]:
        return await self.read_by_odds(statements, references)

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
            questions=(Question(question=question),) if question else (),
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
                plan, transcript.motion, "" if plan.enforce == "off" else self.phrases("lean-rules")
            ),
            messages=(Message("user", join_blocks(lines, task)),),
            max_tokens=1,
            sampling={"temperature": 0},
            recurs=True,
        )
        return self.with_documents(request)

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
        return (await self.client.ask(self.model, request, "verdict")).reply

    async def _write(self, transcript: Transcript, task: str, claim: str = "") -> str:
        """One sentence by the moderator; empty if it is unfinished or in another language."""
        phrases, plan = self.phrases, transcript.plan
        request = replace(
            self._verdict_request(transcript, phrases(task, claim=claim)),
            prefill=phrases(f"{task}-start") if self.profile.anchor and phrases.is_translated else "",
            max_tokens=SENTENCE_TOKENS,
            stop=("\n",),
            grammar=self.grammar(1),
        )
        try:
            whole = whole_sentences((await self._ask(request)).text, plan.language).text
        except TransientError as error:  # such as an empty reply, which must not cost the other sentences
            self.client.notice(f"A sentence of the verdict is missing. {error}")
            return ""
        text = "".join(split(whole, plan.language)[:1]).strip()
        return "" if is_foreign(text, plan.language) else transcript.check_text(text, plan.camps)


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


def _first_point(turn: Turn, transcript: Transcript, rules: Rules) -> Argument:
    """The first point that the model wrote. It counts as answered only if an opponent quoted it."""
    seat, language = transcript.plan.seat(turn.agent), transcript.plan.language
    point = split(turn.own_words, language)[0].strip()
    prefill = turn.delivered.anchor if turn.delivered else ""
    if seat.stance.persona:  # an adviser's first sentence is the advice, and the second its reason
        point = "".join(split(turn.own_words, language)[:2]).strip()
    elif seat.camp and is_lead_in(prefill):
        point = own_sentence(strip_declarations(turn.own_words, rules), rules)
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
