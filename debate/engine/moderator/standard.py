"""The moderator's prompts, and the checks on its replies. It sees the sides as letters, and no model names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from string import ascii_uppercase
from typing import Any

from debate.core.catalog import Phrases
from debate.core.events import Analysis, Argument, Ballot, Claim, Motion, Question, Turn, is_lead_in
from debate.core.plan import Plan, Seat
from debate.core.settings import Profile
from debate.documents.passages import SourceIndex
from debate.engine.cleaning.cleaner import own_sentence, strip_declarations
from debate.engine.cleaning.rules import Rules
from debate.engine.client import ModelClient
from debate.engine.prompts import (
    TEXT,
    Schema,
    array_of,
    background,
    claim_of,
    fit_texts,
    format_sources,
    join_blocks,
    join_lines,
    main_point,
    object_of,
    one_of,
    quoted,
)
from debate.errors import ModelError
from debate.models.protocol import Message, Request
from debate.text import sentences
from debate.text.sentences import estimate_tokens, truncate_tokens
from debate.text.terms import find_quote

_MIN_EXTRACT_TOKENS = 80  # below this, fewer rounds say more than shorter speeches
_TAG_TOKENS = 14
_MAX_POINTS = 3
_MAX_TEXT_TOKENS = 1500  # what follows is runaway output
_MAX_FINDINGS = 30
_MIN_QUOTATION_BYTES = 16  # a shorter one is a term in quotation marks
_LETTER = re.compile(r"(?:[Ss]ide |サイド ?)([A-D])(?![A-Za-z])|(?<![A-Za-z])([A-D]) ?側")
_BRACKETED_IDS = re.compile(r" ?[(（\[]T\d+(?:[,、] ?T\d+)*[)）\]]")
_ID = re.compile(r"\bT\d+\b", re.ASCII)
_STATUSES = ("contradicted", "unsupported", "derived", "supported")
_FATES = ("answered", "dropped", "conceded")
_LISTS = ("common_ground", "dissent", "risks", "next_steps", "missed")
_REASONS = {"recommendation": TEXT, "conditions": array_of(TEXT), "objection": TEXT}
_ANALYSIS_SCHEMA = object_of(
    questions=array_of(object_of(question=TEXT, evidence=TEXT)),
    arguments=array_of(object_of(turn=TEXT, point=TEXT, quote=TEXT, fate=one_of(*_FATES))),
    **dict.fromkeys(_LISTS, array_of(TEXT)),
)


@dataclass(frozen=True)
class Transcript:
    """A finished debate, as a moderator gets it."""

    plan: Plan
    motion: Motion
    speeches: tuple[Turn, ...]
    claims: tuple[Claim, ...] = ()
    max_tokens: int | None = None
    """Set once a moderator's context has turned out shorter than its profile says."""

    def turns_of(self, camp: str) -> list[Turn]:
        return [turn for turn in self.speeches if self.plan.seat(turn.agent).camp == camp]

    def claim(self, camp: str) -> str:
        return claim_of(next(seat for seat in self.plan.seats if seat.camp == camp), self.motion)

    def replies_to(self, turn: Turn) -> list[Turn]:
        """The opposing turns that could have answered `turn`."""
        later = self.speeches[self.speeches.index(turn) + 1 :]
        in_turn, camp = self.plan.phases[turn.round - 1].in_turn, self.plan.seat(turn.agent).camp
        return [
            t for t in later if (in_turn or t.round > turn.round) and self.plan.seat(t.agent).camp not in (None, camp)
        ]

    def budget(self, profile: Profile) -> int:
        """Tokens for speeches and documents together."""
        return profile.reads_tokens if self.max_tokens is None else min(profile.reads_tokens, self.max_tokens)

    def speech_budget(self, profile: Profile) -> int:
        return self.budget(profile) * 3 // 4 if self.plan.sources else self.budget(profile)

    def halved(self, profile: Profile) -> "Transcript":
        """A copy limited to half the tokens that this one takes for a moderator with `profile`."""
        documents = sum(estimate_tokens(part.text) for source in self.plan.sources for part in source.passages)
        return replace(self, max_tokens=min(self._tokens() + documents, self.budget(profile)) // 2)

    def extracts(self, budget: int) -> list[tuple[Turn, str]]:
        """The speeches within `budget` tokens: whole, or shortened equally, or from evenly spaced rounds."""
        plan, turns = self.plan, list(self.speeches)
        count = max(1, budget // (len(plan.seats) * (_MIN_EXTRACT_TOKENS + _TAG_TOKENS)))
        if count < plan.rounds and self._tokens() > budget:
            rounds = {1 + round(step * (plan.rounds - 1) / max(count - 1, 1)) for step in range(count)}
            turns = [turn for turn in turns if turn.round in rounds]
        texts = fit_texts([turn.text for turn in turns], budget - _TAG_TOKENS * len(turns), plan.language)
        return [(turn, text) for turn, text in zip(turns, texts, strict=True) if text]

    def is_abridged(self, profile: Profile) -> bool:
        return self.extracts(self.speech_budget(profile)) != [(turn, turn.text) for turn in self.speeches]

    def findings(self, phrases: Phrases, statuses: Sequence[str], limit: int) -> str:
        """A prompt block on the claims with these statuses, in that order."""
        claims = {claim.text: claim for status in statuses for claim in self.claims if claim.status == status}
        lines = [
            quoted("claim", claim.text, status=claim.status, **({"documents": claim.quote} if claim.quote else {}))
            for claim in list(claims.values())[:limit]
        ]
        return join_lines(phrases("findings"), *lines) if lines else ""

    def check_text(self, value: object, order: Sequence[str]) -> str:
        """The moderator's text with seat labels for letters and turn ids. Sentences that misquote are dropped."""
        if not isinstance(value, str):
            return ""
        plan, camps = self.plan, letters(order)
        passages = (passage.text for source in plan.sources for passage in source.passages)
        said = "\n".join((self.motion.text, *(turn.text for turn in self.speeches), *passages))
        turns = {f"T{number}": turn for number, turn in enumerate(self.speeches, 1)}

        def is_id(word: str) -> bool:
            return word not in said or word not in _ID.findall(said)  # a debate may be about T3 servers

        def is_accurate(sentence: str) -> bool:
            ids = set(filter(is_id, _ID.findall(sentence)))
            if not ids <= turns.keys():
                return False
            # Only quotations attributed to a speaker are checked: the moderator may also propose a question to ask.
            spans = sentences.quotations(sentence) if ids or _LETTER.search(sentence) else []
            cited = (sentence[start:end] for start, end in spans)
            return all(find_quote(words, said) for words in cited if len(words.encode()) >= _MIN_QUOTATION_BYTES)

        def seat_label(match: re.Match[str]) -> str:
            camp = camps.get(match[1] or match[2])
            return next((f"“{seat.label}”" for seat in plan.seats if camp and seat.camp == camp), match[0])

        def turn_label(match: re.Match[str]) -> str:
            turn = turns.get(match[0]) if is_id(match[0]) else None
            return f"“{plan.seat(turn.agent).label}” (R{turn.round})" if turn else match[0]

        text = _BRACKETED_IDS.sub("", truncate_tokens(value, _MAX_TEXT_TOKENS, plan.language))
        text = "".join(filter(is_accurate, sentences.split(text, plan.language)))
        return " ".join(_LETTER.sub(seat_label, _ID.sub(turn_label, text)).split())

    def check_list(self, value: object, order: Sequence[str], *, limit: int) -> tuple[str, ...]:
        texts = (self.check_text(item, order) for item in value) if isinstance(value, list) else ()
        return tuple(dict.fromkeys(filter(None, texts)))[:limit]

    def _tokens(self) -> int:
        return sum(estimate_tokens(turn.text) + _TAG_TOKENS for turn in self.speeches)


@dataclass(frozen=True)
class Moderator:
    """A model that votes and analyses by structured output."""

    model: str
    profile_of: Callable[[str], Profile]
    phrases: Phrases
    sources: SourceIndex
    client: ModelClient

    async def vote(self, transcript: Transcript, order: tuple[str, ...]) -> Ballot:
        def read(data: dict[str, Any]) -> dict[str, Any] | None:
            choice = str(data.get("winner")).strip().upper().removeprefix("SIDE ")
            if winner := "undecided" if choice == "UNDECIDED" else letters(order).get(choice):
                return {"winner": winner, **_reasons(data, transcript, order)}
            return None

        choices = one_of(*letters(order), "undecided")
        schema = object_of(assessment=TEXT, winner=choices, **_REASONS)
        build = partial(self._request, transcript, order, "ballot", schema)
        fields, answered = await self.client.ask_json(self.model, build, "verdict", read)
        return Ballot(moderator=answered, order=order, **(fields or {"winner": None}))

    async def advise(self, transcript: Transcript) -> Ballot:
        """A recommendation from a panel of advisers. It is empty if the reply cannot be read."""

        def read(data: dict[str, Any]) -> dict[str, Any] | None:
            reasons = _reasons(data, transcript, order)
            return reasons if reasons["recommendation"] else None

        order = transcript.plan.camps
        build = partial(self._request, transcript, order, "advice", object_of(assessment=TEXT, **_REASONS))
        fields, answered = await self.client.ask_json(self.model, build, "verdict", read)
        return Ballot(moderator=answered, order=(), winner=None, **(fields or {}))

    async def analyse(self, transcript: Transcript) -> Analysis:
        """Only points whose turn and quotation are in the transcript are kept."""
        order = transcript.plan.camps

        def read(data: dict[str, Any]) -> Analysis | None:
            if not data.keys() & _ANALYSIS_SCHEMA["properties"].keys():
                return None
            claimed = _objects(data.get("arguments"))
            arguments = [argument for item in claimed if (argument := _argument(item, transcript))]
            if len(arguments) < len(claimed):
                self.client.notice(
                    f"{len(claimed) - len(arguments)} of the moderator's points were left out: "
                    "their turn or quotation is not in the transcript."
                )
            questions = [
                Question(question=text, evidence=transcript.check_text(item.get("evidence"), order))
                for item in _objects(data.get("questions"))
                if (text := transcript.check_text(item.get("question"), order))
            ]
            lists = {key: transcript.check_list(data.get(key), order, limit=5) for key in _LISTS}
            return Analysis(questions=tuple(questions[:3]), arguments=tuple(dict.fromkeys(arguments))[:16], **lists)

        build = partial(self._request, transcript, order, "digest", _ANALYSIS_SCHEMA)
        analysis, answered = await self.client.ask_json(self.model, build, "verdict", read)
        if analysis is None:
            raise ModelError(f"The answer of {answered} could not be read.")
        return analysis

    def _request(self, transcript: Transcript, order: Sequence[str], task: str, schema: Schema, model: str) -> Request:
        """Speeches are grouped by side, so that `order` alone decides which side comes first."""
        seats, phrases, profile = transcript.plan.seats, self.phrases, self.profile_of(model)
        extracts = transcript.extracts(transcript.speech_budget(profile))

        def section(heading: str, agents: Sequence[str]) -> str:
            speeches = (
                quoted("speech", text, id=f"T{transcript.speeches.index(turn) + 1}", round=turn.round)
                for turn, text in extracts
                if turn.agent in agents
            )
            return join_lines(heading, *speeches)

        sides = [
            section(
                phrases("camp", letter=key, claim=transcript.claim(camp)), [s.agent for s in seats if s.camp == camp]
            )
            for key, camp in letters(order).items()
        ]
        advisers = [section(phrases("adviser", label=role_of(seat)), [seat.agent]) for seat in seats if not seat.camp]
        findings = transcript.findings(phrases, _STATUSES, min(_MAX_FINDINGS, transcript.budget(profile) // 400))
        given = background(transcript.plan, transcript.motion, phrases)
        motion, language = transcript.motion.text, phrases("language")
        sources = format_sources(self.sources.select(motion, transcript.budget(profile) // 4), phrases)
        return Request(
            system=join_blocks(phrases("moderator"), phrases("motion", motion=motion), given, language, sources),
            messages=(Message("user", join_blocks(*sides, *advisers, findings, phrases(task), language)),),
            max_tokens=min(3000, max(1200, profile.reads_tokens // 2)),
            sampling={"temperature": 0},
            schema=schema,
        )


def letters(order: Sequence[str]) -> dict[str, str]:
    """The camp behind each letter."""
    return dict(zip(ascii_uppercase, order, strict=False))


def role_of(seat: Seat) -> str:
    return f"{seat.label} ({seat.stance.persona})" if seat.stance.persona else seat.label


def extract_arguments(transcript: Transcript, rules: Rules) -> tuple[Argument, ...]:
    """Each seat's points in its own words, for a moderator that cannot find them itself."""
    return tuple(
        _first_point(turn, transcript, rules)
        for seat in transcript.plan.seats
        for turn in usable_turns([turn for turn in transcript.speeches if turn.agent == seat.agent], transcript.plan)
    )


def usable_turns(turns: list[Turn], plan: Plan) -> list[Turn]:
    speeches = (turn for turn in turns if plan.phases[turn.round - 1].expects != "questions")
    return [turn for turn in speeches if turn.status != "drifted" and turn.own_words][:_MAX_POINTS]


def _first_point(turn: Turn, transcript: Transcript, rules: Rules) -> Argument:
    """The first point that the model wrote. It counts as answered only if an opponent quoted it."""
    seat, language = transcript.plan.seat(turn.agent), transcript.plan.language
    point = sentences.split(turn.own_words, language)[0].strip()
    prefill = turn.delivered.anchor if turn.delivered else ""
    if seat.stance.persona:  # an adviser's first sentence is the advice, and the second its reason
        point = "".join(sentences.split(turn.own_words, language)[:2]).strip()
    elif seat.camp and is_lead_in(prefill):
        point = own_sentence(strip_declarations(turn.own_words, rules), rules)
    elif not seat.camp and not is_lead_in(prefill) and not prefill.endswith((".", "。")):
        point = f"{sentences.split(prefill, language)[-1]} {point}"
    quote = main_point(turn.own_words, language)
    answered = seat.camp and any(quote in t.text and t.status != "drifted" for t in transcript.replies_to(turn))
    return Argument(
        camp=seat.camp or seat.agent,
        round=turn.round,
        agent=turn.agent,
        point=point[:1].upper() + point[1:],
        fate="answered" if answered else None,
    )


def _reasons(data: dict[str, Any], transcript: Transcript, order: Sequence[str]) -> dict[str, Any]:
    return {
        "reasoning": transcript.check_text(data.get("assessment"), order),
        "recommendation": transcript.check_text(data.get("recommendation"), order),
        "conditions": transcript.check_list(data.get("conditions"), order, limit=3),
        "objection": transcript.check_text(data.get("objection"), order),
    }


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _argument(item: dict[str, Any], transcript: Transcript) -> Argument | None:
    """None unless the turn exists and contains the quotation."""
    number = re.fullmatch(r"T?(\d{1,4})", str(item.get("turn")).strip().upper())
    point = transcript.check_text(item.get("point"), transcript.plan.camps)
    if not number or not 1 <= int(number[1]) <= len(transcript.speeches) or not point:
        return None
    turn = transcript.speeches[int(number[1]) - 1]
    quote = find_quote(str(item.get("quote") or ""), turn.text)
    if quote is None:
        return None
    camp = transcript.plan.seat(turn.agent).camp
    fate = item.get("fate") if camp and transcript.replies_to(turn) and item.get("fate") in _FATES else None
    return Argument(camp=camp or turn.agent, round=turn.round, agent=turn.agent, point=point, quote=quote, fate=fate)
