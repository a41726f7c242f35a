"""A debate as a moderator gets it, and the checks on what the moderator writes about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import regex

from debate.claims.statements import EVIDENCE_CITATION, EVIDENCE_ID
from debate.core.config.catalog import Phrases
from debate.core.config.settings import Profile
from debate.core.events import Motion, Turn
from debate.core.evidence import Evidence
from debate.core.plan import Plan, Seat
from debate.core.state import Debate
from debate.core.verdict import Claim
from debate.documents.passages import index_of
from debate.engine.prompts.blocks import fit_texts, join_lines, quoted
from debate.text import sentences
from debate.text.sentences import estimate_tokens, truncate_tokens
from debate.text.terms import find_quote

LETTERS = "ABCD"

_MIN_EXTRACT_TOKENS = 80  # below this, fewer rounds say more than shorter speeches
_TAG_TOKENS = 14
_MAX_TEXT_TOKENS = 1500  # what follows is runaway output
_MIN_QUOTATION_BYTES = 16  # a shorter one is a term in quotation marks
_LETTER = re.compile(r"(?:[Ss]ide |サイド ?)([A-D])(?![A-Za-z])|(?<![A-Za-z])([A-D]) ?側")
_BRACKETED_IDS = re.compile(r" ?[(（\[]T\d+(?:[,、] ?T\d+)*[)）\]]")
_IDS_AFTER_PLACE = re.compile(r"; ?(E\d+(?:[,;] ?E\d+)*)\]")
_ID = re.compile(r"\bT\d+\b", re.ASCII)


@dataclass(frozen=True)
class Transcript:
    """A debate as a moderator gets it. For a first answer, it has no speeches."""

    plan: Plan
    motion: Motion
    speeches: tuple[Turn, ...]
    claims: tuple[Claim, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    max_tokens: int | None = None
    """Set once a moderator's context has turned out shorter than its profile says."""
    compares_debaters: bool = False
    """A ballot is then on who argued better, and not on who is right."""

    @classmethod
    def of(cls, debate: Debate, *, claims: Sequence[Claim] = (), evidence: Sequence[Evidence] = ()) -> "Transcript":
        assert debate.motion
        return cls(debate.plan, debate.motion, tuple(debate.speeches), tuple(claims), tuple(evidence))

    @cached_property
    def turns_by_id(self) -> dict[str, Turn]:
        return {f"T{number}": turn for number, turn in enumerate(self.speeches, 1)}

    def id_of(self, turn: Turn) -> str:
        return f"T{self.speeches.index(turn) + 1}"

    def turns_of(self, camp: str) -> list[Turn]:
        return [turn for turn in self.speeches if self.plan.seat(turn.agent).camp == camp]

    def claim(self, camp: str) -> str:
        return self.motion.claim_of(self.plan.advocate(camp))

    def replies_to(self, turn: Turn) -> list[Turn]:
        """The opposing turns that could have answered `turn`."""
        later = self.speeches[self.speeches.index(turn) + 1 :]
        in_turn, camp = self.plan.phases[turn.round - 1].in_turn, self.plan.seat(turn.agent).camp
        return [
            t for t in later if (in_turn or t.round > turn.round) and self.plan.seat(t.agent).camp not in (None, camp)
        ]

    def budget(self, profile: Profile) -> int:
        """Tokens for the speeches."""
        return profile.reads_tokens if self.max_tokens is None else min(profile.reads_tokens, self.max_tokens)

    def halved(self, profile: Profile) -> "Transcript":
        """A copy limited to half the tokens that this one takes for a moderator with `profile`."""
        return replace(self, max_tokens=min(self._tokens(), self.budget(profile)) // 2)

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
        return self.extracts(self.budget(profile)) != [(turn, turn.text) for turn in self.speeches]

    def findings(self, phrases: Phrases, statuses: Sequence[str], limit: int) -> str:
        """A prompt block on the claims with these statuses, in that order."""
        claims = {claim.text: claim for status in statuses for claim in self.claims if claim.status == status}
        lines = [
            quoted("claim", claim.text, status=claim.status, **({"documents": claim.quote} if claim.quote else {}))
            for claim in list(claims.values())[:limit]
        ]
        return join_lines(phrases("findings"), *lines) if lines else ""

    def check_text(self, value: str, order: Sequence[str]) -> str:
        """The moderator's text with seat labels and places for letters and ids. Sentences that misquote are dropped."""
        plan, camps, turns, said = self.plan, letters(order), self.turns_by_id, self._quotable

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
            return f"“{plan.advocate(camp).label}”" if camp else match[0]

        def turn_label(match: re.Match[str]) -> str:
            turn = turns.get(match[0]) if is_id(match[0]) else None
            return f"“{plan.seat(turn.agent).label}” (R{turn.round})" if turn else match[0]

        def places(match: regex.Match[str]) -> str:
            """An id that does not exist stays, for the claim check to find. A query's table is named once."""
            ids = EVIDENCE_ID.findall(match[0])
            if not found.keys() >= set(ids):
                return match[0]
            named = [place for place in dict.fromkeys(found[id] for id in ids) if place and place not in tables]
            tables.update(each.place for each in self.evidence if each.id in ids and each.kind == "query")
            return f" ({'; '.join(named)})" if named else ""

        found = {each.id: each.site if each.is_page else each.place for each in self.evidence}
        tables: set[str] = set()
        text = _BRACKETED_IDS.sub("", truncate_tokens(value, _MAX_TEXT_TOKENS, plan.language))
        text = EVIDENCE_CITATION.sub(places, _IDS_AFTER_PLACE.sub(r"] [\1]", text))
        text = "".join(filter(is_accurate, sentences.split(text, plan.language)))
        return " ".join(_LETTER.sub(seat_label, _ID.sub(turn_label, text)).split())

    def check_list(self, items: Sequence[str], order: Sequence[str], *, limit: int) -> tuple[str, ...]:
        texts = (self.check_text(item, order) for item in items)
        return tuple(dict.fromkeys(filter(None, texts)))[:limit]

    @cached_property
    def _quotable(self) -> str:
        """Built once, since a verdict checks dozens of texts, and a large table takes seconds to write out."""
        excerpts = index_of(self.plan.sources, self.plan.language).excerpts
        return "\n".join((self.motion.text, *(turn.text for turn in self.speeches), *(each.text for each in excerpts)))

    def _tokens(self) -> int:
        return sum(estimate_tokens(turn.text) + _TAG_TOKENS for turn in self.speeches)


def letters(order: Sequence[str]) -> dict[str, str]:
    """The camp behind each letter."""
    return dict(zip(LETTERS, order, strict=False))


def role_of(seat: Seat) -> str:
    return f"{seat.label} ({seat.stance.persona})" if seat.stance.persona else seat.label
