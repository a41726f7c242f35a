"""The prefix of a lean debate, on a local model whose time is its count of tokens.

Speeches and the verdict share a short system text, and a plain transcript that only grows. So each request processes
only the newest speeches and its own task.
"""

from collections.abc import Sequence
from operator import itemgetter

from debate.core.events import Motion, Turn
from debate.core.evidence import Evidence
from debate.core.plan import Plan, Seat
from debate.engine.cleaning.cleaner import strip_declarations
from debate.engine.prompts.blocks import background, join_lines
from debate.engine.prompts.documents import evidence_text, latest_evidence
from debate.engine.prompts.role import Role
from debate.text.sentences import estimate_tokens

SENTENCE_TOKENS = 120
_SHORT_CHARACTERS = 18
_MAX_NAME_TOKENS = 12


class LeanPrefix(Role):
    def system_text(self, plan: Plan, motion: Motion, rules: str = "", evidence: Sequence[Evidence] = ()) -> str:
        phrases = self.phrases
        shared = phrases("lean-panel" if plan.is_panel else "lean-shared", motion=motion.text)
        has_sources = self.sources.excerpts or plan.web or any(each.is_page for each in evidence)
        if rules and (has_sources or plan.is_panel):
            rules = phrases("lean-panel-rules" if plan.is_panel else "lean-source-rules")
        return join_lines(shared, background(plan, motion, phrases), rules)

    def transcript_lines(
        self, plan: Plan, speeches: Sequence[Turn], texts: Sequence[str], evidence: Sequence[Evidence]
    ) -> str:
        """Each speech is one line, so that no text can pose as another seat's. Evidence stands where it was found."""
        found = latest_evidence([each for each in evidence if not each.failed], self.profile.evidence_tokens)
        lines = [(each.inquiry.round, evidence_text(each)) for each in found]
        if first := next((each for each in found if each.is_page), None):
            lines.insert(found.index(first), (first.inquiry.round, self.phrases("lean-web")))
        lines += [
            (speech.round, f"{self.name_of(plan.seat(speech.agent), plan)}: {' '.join(text.split())}")
            for speech, text in zip(speeches, texts, strict=True)
            if text
        ]
        return join_lines(*(line for _, line in sorted(lines, key=itemgetter(0))))

    def name_of(self, seat: Seat, plan: Plan) -> str:
        """An option may be a whole sentence, which is too long to read before each speech."""
        is_short = estimate_tokens(seat.label) <= _MAX_NAME_TOKENS
        return seat.label if is_short else self.phrases("lean-speaker", number=plan.seats.index(seat) + 1)

    def argument_of(self, speech: Turn) -> str:
        """A speech without the declaration, which the next speaker would copy."""
        text = speech.delivered.text if speech.delivered else ""
        return strip_declarations(text, self.rules) or text

    def grammar(self, sentences: int) -> str:
        """Models ignore a length in Japanese. Its full stop is unambiguous, so a grammar can end the reply.

        A short sentence, such as "That is wrong", does not count and cannot be the last. Quotation marks are left out,
        since the reply could end inside them.
        """
        short, long = (
            f'[^。「」\\n]{{{size}}} "。"' for size in (f"1,{_SHORT_CHARACTERS}", f"{_SHORT_CHARACTERS + 1},")
        )
        return f"root ::= (({short})? {long}){{1,{sentences}}}" if self.phrases.language == "ja" else ""
