"""The moderator's prompts, and the checks on its replies. It sees the sides as letters, and no model names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Any

from debate.core.catalog import Phrases
from debate.core.events import Analysis, Argument, Motion, Question, Turn
from debate.core.plan import Plan
from debate.core.settings import Profile
from debate.engine.context import RunContext
from debate.engine.prompts import (
    TEXT,
    Schema,
    array_of,
    claim_of,
    fit_texts,
    format_sources,
    join_blocks,
    object_of,
    one_of,
    quoted,
)
from debate.inputs.passages import SourceIndex
from debate.models.protocol import Message, Request
from debate.text import sentences
from debate.text.sentences import estimate_tokens
from debate.text.terms import find_quote

# The moderator's requests. It sees the sides as letters, and never which model spoke.

_SHORTEST_EXTRACT = 80  # tokens; below that, fewer rounds say more than shorter speeches
_TAG_TOKENS = 14

ANALYSIS_SCHEMA = object_of(
    questions=array_of(object_of(question=TEXT, evidence=TEXT)),
    arguments=array_of(object_of(turn=TEXT, point=TEXT, quote=TEXT, fate=one_of("answered", "dropped", "conceded"))),
    common_ground=array_of(TEXT),
    dissent=array_of(TEXT),
    risks=array_of(TEXT),
    next_steps=array_of(TEXT),
)


@dataclass(frozen=True)
class Transcript:
    """A finished debate, as it is laid before a moderator."""

    plan: Plan
    motion: Motion
    speeches: tuple[Turn, ...]
    most_tokens: int | None = None
    """Set once a moderator has turned out to read less than its profile says."""

    def halved(self, profile: Profile) -> "Transcript":
        """This case in half the room that it takes for a moderator with `profile`."""
        whole = sum(estimate_tokens(turn.text) + _TAG_TOKENS for turn in self.speeches)
        documents = sum(estimate_tokens(part.text) for source in self.plan.sources for part in source.passages)
        return replace(self, most_tokens=min(whole + documents, _room(self, profile)) // 2)

    def turn_id(self, turn: Turn) -> str:
        return f"T{self.speeches.index(turn) + 1}"

    def of(self, camp: str) -> list[Turn]:
        return [turn for turn in self.speeches if self.plan.seat(turn.agent).camp == camp]

    def claim(self, camp: str) -> str:
        return claim_of(next(seat for seat in self.plan.seats if seat.camp == camp), self.motion)

    def heard_by_rival(self, turn: Turn) -> list[Turn]:
        """The turns of other camps that could have answered `turn`."""
        later = self.speeches[self.speeches.index(turn) + 1 :]
        in_turn, camp = self.plan.phases[turn.round - 1].in_turn, self.plan.seat(turn.agent).camp
        return [
            t for t in later if (in_turn or t.round > turn.round) and self.plan.seat(t.agent).camp not in (None, camp)
        ]

    def extracts(self, budget: int) -> list[tuple[Turn, str]]:
        """The speeches within `budget` tokens: whole, or shortened alike, or from evenly spaced rounds."""
        plan, turns = self.plan, list(self.speeches)
        room = max(1, budget // (len(plan.seats) * (_SHORTEST_EXTRACT + _TAG_TOKENS)))
        if room < plan.rounds and sum(estimate_tokens(turn.text) + _TAG_TOKENS for turn in turns) > budget:
            rounds = {1 + round(step * (plan.rounds - 1) / max(room - 1, 1)) for step in range(room)}
            turns = [turn for turn in turns if turn.round in rounds]
        texts = fit_texts([turn.text for turn in turns], budget - _TAG_TOKENS * len(turns), plan.language)
        return [(turn, text) for turn, text in zip(turns, texts, strict=True) if text]

    def is_abridged(self, profile: Profile) -> bool:
        return self.extracts(_speech_budget(self, profile)) != [(turn, turn.text) for turn in self.speeches]


def letters(order: Sequence[str]) -> dict[str, str]:
    """The camp behind each letter."""
    return dict(zip(ascii_uppercase, order, strict=False))


def ballot_schema(order: Sequence[str]) -> Schema:
    winner = one_of(*letters(order), "undecided")
    return object_of(assessment=TEXT, winner=winner, recommendation=TEXT, conditions=array_of(TEXT))


def moderator_request(
    case: Transcript,
    order: Sequence[str],
    task: str,
    schema: Schema,
    profile: Profile,
    phrases: Phrases,
    source_index: SourceIndex,
) -> Request:
    """Speeches are grouped by side, so that `order` alone decides who is read first and who last."""
    plan = case.plan
    extracts = case.extracts(_speech_budget(case, profile))

    def section(heading: str, agents: Sequence[str]) -> str:
        speeches = (
            quoted("speech", text, id=case.turn_id(t), round=t.round) for t, text in extracts if t.agent in agents
        )
        return "\n".join((heading, *speeches))

    sides = [
        section(phrases("camp", letter=letter, claim=case.claim(camp)), [s.agent for s in plan.seats if s.camp == camp])
        for letter, camp in letters(order).items()
    ]
    advisers = [section(phrases("adviser", label=seat.label), [seat.agent]) for seat in plan.seats if not seat.camp]
    sources = format_sources(source_index.select(case.motion.text, _room(case, profile) // 4), phrases)
    return Request(
        system=join_blocks(
            phrases("moderator"), phrases("motion", motion=case.motion.text), phrases("language"), sources
        ),
        messages=(Message("user", join_blocks(*sides, *advisers, phrases(task), phrases("language"))),),
        max_tokens=min(3000, max(1200, profile.reads_tokens // 2)),
        sampling={"temperature": 0},
        schema=schema,
    )


def _room(case: Transcript, profile: Profile) -> int:
    return profile.reads_tokens if case.most_tokens is None else min(profile.reads_tokens, case.most_tokens)


def _speech_budget(case: Transcript, profile: Profile) -> int:
    return _room(case, profile) * 3 // 4 if case.plan.sources else _room(case, profile)


# Make the moderator's own sentences fit for a reader: true to the transcript, and free of its letters and ids.

_LONGEST = 700  # characters; more than that is a model that has lost its way
_SHORTEST_QUOTATION = 16  # bytes of UTF-8; less than that is a term set in quotation marks
_LETTER = re.compile(r"(?:[Ss]ide |サイド ?)([A-D])(?![A-Za-z])|(?<![A-Za-z])([A-D]) ?側")
_BRACKETED_IDS = re.compile(r" ?[(（\[]T\d+(?:[,、] ?T\d+)*[)）\]]")
_ID = re.compile(r"\bT\d+\b", re.ASCII)


def checked_text(value: object, case: Transcript, order: Sequence[str]) -> str:
    """`value` with the seats' labels for letters and turn ids, less any sentence that cites what was never said."""
    if not isinstance(value, str) or len(value) > _LONGEST:
        return ""
    plan, camps = case.plan, letters(order)
    passages = (passage.text for source in plan.sources for passage in source.passages)
    said = "\n".join((case.motion.text, *(turn.text for turn in case.speeches), *passages))
    turns = {f"T{number}": turn for number, turn in enumerate(case.speeches, 1)}

    def is_id(word: str) -> bool:
        return word not in said or word not in _ID.findall(said)  # a debate may be about T3 servers

    def is_sound(sentence: str) -> bool:
        ids = set(filter(is_id, _ID.findall(sentence)))
        if not ids <= turns.keys():
            return False
        # Only words that are put in a speaker's mouth: the moderator may well propose a question to ask.
        spans = sentences.quotations(sentence) if ids or _LETTER.search(sentence) else []
        cited = (sentence[start:end] for start, end in spans)
        return all(find_quote(words, said) for words in cited if len(words.encode()) >= _SHORTEST_QUOTATION)

    def seat(match: re.Match[str]) -> str:
        camp = camps.get(match[1] or match[2])
        return next((f"“{seat.label}”" for seat in plan.seats if camp and seat.camp == camp), match[0])

    def speech(match: re.Match[str]) -> str:
        turn = turns.get(match[0]) if is_id(match[0]) else None
        return f"“{plan.seat(turn.agent).label}” (R{turn.round})" if turn else match[0]

    text = "".join(filter(is_sound, sentences.split(_BRACKETED_IDS.sub("", value), plan.language)))
    return " ".join(_LETTER.sub(seat, _ID.sub(speech, text)).split())


def checked_list(value: object, case: Transcript, order: Sequence[str], *, most: int) -> tuple[str, ...]:
    texts = (checked_text(item, case, order) for item in value) if isinstance(value, list) else ()
    return tuple(dict.fromkeys(text for text in texts if text))[:most]


# Ask the moderator for its analysis, and keep only what the transcript bears out.


async def analyse(case: Transcript, moderator: str, ctx: RunContext) -> Analysis:
    order = case.plan.camps

    def build(model: str) -> Request:
        return moderator_request(
            case, order, "digest", ANALYSIS_SCHEMA, ctx.settings.profile(model), ctx.phrases, ctx.source_index
        )

    def read(data: dict[str, Any]) -> Analysis | None:
        if not data.keys() & ANALYSIS_SCHEMA["properties"].keys():
            return None
        claimed = _records(data.get("arguments"))
        arguments = [argument for item in claimed if (argument := _argument(item, case))]
        if len(arguments) < len(claimed):
            ctx.client.notice(
                f"{len(claimed) - len(arguments)} of the moderator's points were left out: "
                "their turn or quotation is not in the transcript."
            )
        questions = [
            Question(question=text, evidence=checked_text(item.get("evidence"), case, order))
            for item in _records(data.get("questions"))
            if (text := checked_text(item.get("question"), case, order))
        ]
        lists = {
            key: checked_list(data.get(key), case, order, most=5)
            for key in ("common_ground", "dissent", "risks", "next_steps")
        }
        return Analysis(questions=tuple(questions[:3]), arguments=tuple(dict.fromkeys(arguments))[:16], **lists)

    result, answered = await ctx.client.ask_json(moderator, build, "verdict", read)
    if result is None:
        ctx.client.notice(f"The analysis by {answered} could not be read. `debate rejudge` can ask another moderator.")
    return result or Analysis()


def _records(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _argument(item: dict[str, Any], case: Transcript) -> Argument | None:
    """None unless the turn exists and holds the quotation."""
    number = re.fullmatch(r"T?(\d{1,4})", str(item.get("turn")).strip().upper())
    point = checked_text(item.get("point"), case, case.plan.camps)
    if not number or not 1 <= int(number[1]) <= len(case.speeches) or not point:
        return None
    turn = case.speeches[int(number[1]) - 1]
    quote = find_quote(str(item.get("quote") or ""), turn.text)
    if quote is None:
        return None
    camp = case.plan.seat(turn.agent).camp
    fate = item.get("fate") if camp and case.heard_by_rival(turn) else None
    return Argument(
        camp=camp or turn.agent,
        round=turn.round,
        agent=turn.agent,
        point=point,
        quote=quote,
        fate=fate if fate in ("answered", "dropped", "conceded") else None,
    )
