"""The prompt for a follow-up question, and the citations in its answer."""

import re
from dataclasses import dataclass

from debate.core.config.catalog import Phrases, fill
from debate.core.config.settings import Profile
from debate.core.events import Answered
from debate.core.plan import Seat
from debate.core.verdict import Verdict
from debate.engine.moderator.transcript import Transcript, role_of
from debate.engine.prompts.blocks import background, join_blocks, join_lines, quoted
from debate.engine.prompts.documents import evidence_block
from debate.models.protocol import Message, Request
from debate.report.wording import get_wording
from debate.text import sentences
from debate.text.sentences import estimate_tokens
from debate.text.terms import terms

_CITATION = re.compile(
    r"(?P<space> ?)(?:[(（\[【](?P<ids>T\d+(?:[,、;] ?T\d+)*)[)）\]】]|(?P<ids_alone>\bT\d+\b))", re.ASCII
)
_RELATED_TURNS = 2
_MIN_SHARED_TERMS = 2


@dataclass(frozen=True)
class FollowUp:
    transcript: Transcript
    verdict: Verdict | None
    question: str
    seat: Seat | None
    """Who answers; None for the moderator."""
    earlier: tuple[Answered, ...]
    memory: str = ""
    """Passages that bear on the question, for a transcript that does not fit whole."""

    def role(self, phrases: Phrases) -> str:
        if self.seat is None:
            return phrases("ask-moderator")
        claim, stance = self.transcript.motion.claim_of(self.seat), self.seat.stance
        brief = fill(stance.brief or " ".join(stance.rules), claim=claim)
        return phrases("ask-seat", label=self.seat.label, brief=brief)

    def outcome(self, phrases: Phrases) -> str:
        """The verdict, which only the moderator is reminded of."""
        verdict = self.verdict
        if self.seat or verdict is None:
            return ""
        winner = self.transcript.claim(verdict.winner) if verdict.winner in self.transcript.plan.camps else ""
        text = (verdict.ballot.recommendation if verdict.ballot else "") or winner
        return phrases("ask-verdict", text=text) if text else phrases("ask-undecided")

    def exchanges(self, budget_tokens: int, phrases: Phrases) -> str:
        """The latest questions and answers that fit. The last one always does, in part."""
        lines: list[str] = []
        for each in reversed(self.earlier):
            answer = sentences.truncate_tokens(each.answer, max(budget_tokens, 0), phrases.language)
            speaker = self.transcript.plan.seat(each.agent).label if each.agent else phrases("ask-by-moderator")
            line = phrases("ask-earlier", question=each.question, speaker=speaker, answer=" ".join(answer.split()))
            if (budget_tokens := budget_tokens - estimate_tokens(line)) < 0 and lines:
                break
            lines.append(line)
        return join_lines(*reversed(lines))

    def request(self, profile: Profile, phrases: Phrases) -> Request:
        transcript, plan = self.transcript, self.transcript.plan
        budget = transcript.budget(profile)
        speeches = (
            quoted("speech", text, id=transcript.id_of(turn), speaker=role_of(plan.seat(turn.agent)))
            for turn, text in transcript.extracts(budget)
        )
        parts = (
            evidence_block(transcript.evidence, profile.evidence_tokens, phrases),
            self.memory if transcript.is_abridged(profile) else "",
            transcript.findings(phrases, ("contradicted",), budget // 400),
            self.outcome(phrases),
            self.exchanges(budget // 6, phrases),
            self.role(phrases),
            phrases("ask", question=self.question),
            phrases("language"),
        )
        return Request(
            system=join_blocks(
                phrases("ask-shared"),
                phrases("motion", motion=transcript.motion.text),
                background(plan, transcript.motion, phrases),
                join_lines(*speeches),
            ),
            messages=(Message("user", join_blocks(*parts)),),
            max_tokens=profile.max_tokens,
            sampling={"temperature": 0},
        )


def cite_turns(text: str, transcript: Transcript) -> tuple[str, bool]:
    """`text` with seats and rounds for the ids of turns, and whether it cites any. Unknown ids are dropped."""
    plan, turns, wording = transcript.plan, transcript.turns_by_id, get_wording(transcript.plan.language)
    spoken = set(re.findall(r"\bT\d+\b", " ".join((plan.topic, *(turn.text for turn in turns.values()))), re.ASCII))
    code, cited = sentences.find_code(text), False

    def named(match: re.Match[str]) -> str:
        nonlocal cited
        if match["ids_alone"] in spoken or any(each.start() < match.end() <= each.end() for each in code):
            return match[0]  # a debate may be about T3 servers
        found = [turns[id] for id in re.findall(r"T\d+", match[0]) if id in turns]
        names = (wording("common.turn", round=turn.round, seat=plan.seat(turn.agent).label) for turn in found)
        cited |= bool(found)
        return f"{match['space']}[{'; '.join(names)}]" if found else ""

    return _CITATION.sub(named, text), cited


def related_turns(text: str, transcript: Transcript) -> tuple[tuple[int, str], ...]:
    """The round and agent of the turns that share the most words with `text`, besides those of the motion."""
    own = set(terms(text)) - set(terms(transcript.motion.text))
    shared = {(turn.round, turn.agent): len(own.intersection(terms(turn.own_words))) for turn in transcript.speeches}
    best = sorted(shared, key=lambda key: -shared[key])[:_RELATED_TURNS]
    return tuple(key for key in shared if key in best and shared[key] >= _MIN_SHARED_TERMS)
