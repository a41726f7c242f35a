"""The prefix of a lean debate, on a local model whose time is its count of tokens.

Speeches and the verdict share a short system text, and a plain transcript that only grows. So each request processes
only the newest speeches and its own task.
"""

from collections.abc import Sequence

from debate.core.events import Motion, Turn
from debate.core.plan import Plan
from debate.documents.passages import Excerpt
from debate.engine.cleaning.cleaner import strip_declarations
from debate.engine.prompts.blocks import background, join_blocks, join_lines
from debate.engine.prompts.role import Role

SENTENCE_TOKENS = 120
_SHORT_CHARACTERS = 18


class LeanPrefix(Role):
    def system_text(self, plan: Plan, motion: Motion, rules: str = "") -> str:
        """Documents are searched once, for the motion. Passages for each turn would have to be processed each time."""
        phrases, excerpts = self.phrases, self.excerpts(plan, motion)
        shared = phrases("lean-panel" if plan.is_panel else "lean-shared", motion=motion.text)
        rules = phrases("lean-source-rules") if rules and (excerpts or plan.is_panel) else rules
        documents = join_lines(phrases("lean-sources"), *map(fact, excerpts)) if excerpts else ""
        return join_blocks(join_lines(shared, background(plan, motion, phrases), rules), documents)

    def excerpts(self, plan: Plan, motion: Motion) -> list[Excerpt]:
        query = " ".join((motion.text, *(note.text for note in plan.notes)))
        return self.sources.select(query, self.profile.reads_tokens // 3)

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


def fact(excerpt: Excerpt) -> str:
    return f"[{excerpt.citation}] {' '.join(excerpt.text.split())}"


def transcript_lines(plan: Plan, speeches: Sequence[Turn], texts: Sequence[str]) -> str:
    """Each speech is one line, so that no text can pose as another seat's."""
    pairs = zip(speeches, texts, strict=True)
    return join_lines(*(f"{plan.seat(speech.agent).label}: {' '.join(text.split())}" for speech, text in pairs if text))
