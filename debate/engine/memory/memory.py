"""The memory of a long debate or conversation: a rolling summary and recalled passages, within a token budget.

The caller stores the lines and the summary. Commitments and passages are quoted from the lines, so they need no
storage and no chat model.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from debate.core.config.catalog import Phrases
from debate.core.config.settings import Profile
from debate.core.events import Turn
from debate.core.plan import Plan
from debate.documents.passages import clip
from debate.engine.cleaning.flaws import looped
from debate.engine.memory.embeddings import Embeddings
from debate.engine.memory.recall import (
    Line,
    PassageIndex,
    Recalled,
    by_relevance_and_recency,
    choose,
    commitments,
    queries_of,
    render_line,
)
from debate.engine.prompts.blocks import fit_texts, join_blocks, join_lines, quoted
from debate.models.protocol import Message, Reply, Request
from debate.text.language import is_foreign
from debate.text.safe import printable
from debate.text.sentences import estimate_tokens, truncate_tokens
from debate.text.terms import terms

_SENTENCE_ENDS = tuple(".!?。！？\"'”」)）")
_MIN_EXTRACT_TOKENS = 40
_RELEVANT_LINES, _RECENT_LINES = 100, 1000


class Memory:
    def __init__(self, phrases: Phrases, embeddings: Embeddings) -> None:
        self.embeddings = embeddings
        self._phrases = phrases
        self._index = PassageIndex((), phrases.language)

    async def recall(
        self,
        lines: Sequence[Line],
        query: Sequence[str],
        *,
        budget_tokens: int,
        summary: str = "",
        speaker: str | None = None,
        by_meaning: bool = True,
    ) -> Recalled:
        """The parts of `lines` that are relevant to the texts in `query`, within `budget_tokens` once rendered.

        The commitments of `speaker` are preferred. With `by_meaning` false, the embedding model is not called.
        """
        if self._index.lines != tuple(lines):  # the seats of one round all search the same lines
            self._index = PassageIndex(lines, self._phrases.language)
        index, queries, vectors = self._index, queries_of(query, self._phrases), None
        if by_meaning and index.passages and queries and budget_tokens:
            vectors = await self.embeddings.embed([*(p.text for p in index.passages), *(q.text for q in queries)])
        ranked = index.rank(queries, vectors)
        # Only the most relevant and the most recent commitments can be chosen, so a long chat is not searched whole.
        relevant, recent = {passage.number for passage in ranked[:_RELEVANT_LINES]}, len(lines) - _RECENT_LINES
        searched = [line for at, line in enumerate(lines) if at >= recent or line.number in relevant]
        promises = by_relevance_and_recency(commitments(searched, self._phrases), ranked, speaker)
        return choose(summary, promises, ranked, budget_tokens, self._phrases)


@dataclass(frozen=True)
class SummaryUpdate:
    """The task of adding `lines` to `summary`, in at most `budget_tokens`."""

    summary: str
    lines: Sequence[Line]
    subject: str
    budget_tokens: int
    phrases: Phrases

    def request(self, profile: Profile) -> Request:
        phrases = self.phrases
        said = "\n".join(map(render_line, self._extracts(self.lines, profile.reads_tokens)))
        old = phrases("memory-summary", summary=self.summary) if self.summary else ""
        task = phrases("summary", words=self.budget_tokens * 3 // 5, characters=self.budget_tokens * 9 // 10)
        prompt = join_blocks(quoted("memory", join_blocks(old, said)), task, phrases("language"))
        subject = phrases("summary-subject", subject=self.subject) if self.subject else ""
        return Request(
            system=join_lines(phrases("summary-shared"), subject, phrases("language")),
            messages=(Message("user", prompt),),
            max_tokens=self.budget_tokens * 2 + 50,
            sampling={"temperature": 0},
        )

    def read(self, reply: Reply) -> str | None:
        prose, budget = self._prose(reply), self.budget_tokens
        text = truncate_tokens(prose, budget, self.phrases.language) or clip(prose, budget).strip()
        source = " ".join((self.summary, self.subject, *(line.text for line in self.lines)))
        return text if _shared_terms(text, source) >= 0.2 else None

    def _extracts(self, lines: Sequence[Line], budget: int) -> list[Line]:
        """The lines within `budget` tokens: whole, or shortened equally, or evenly spaced ones."""
        if sum(estimate_tokens(line.text) for line in lines) > budget:
            lines = lines[:: -(-len(lines) // max(1, budget // _MIN_EXTRACT_TOKENS))]
        texts = fit_texts([line.text for line in lines], budget, self.phrases.language)
        share = budget // len(lines)
        return [replace(line, text=text or clip(line.text, share)) for line, text in zip(lines, texts, strict=True)]

    def _prose(self, reply: Reply) -> str:
        """The reply's whole sentences. Empty if it is data, a loop or in another language."""
        language, text = self.phrases.language, " ".join(printable(reply.text).split())
        if text.startswith(("{", "```", "<")) or looped(text, language) or is_foreign(text, language):
            return ""
        if reply.truncated and not text.endswith(_SENTENCE_ENDS):
            return text[: max(map(text.rfind, ".!?。！？")) + 1]
        return text


def lines_of(turns: Iterable[Turn], plan: Plan) -> list[Line]:
    """Pre-filled starts are left out, since they only repeat the motion or an opponent."""
    return [Line(turn.round, plan.seat(turn.agent).label, turn.own_words) for turn in turns]


def _shared_terms(text: str, source: str) -> float:
    """The share of the content words of `text` that are also in `source`. A refusal or an invention has few."""
    words = set(terms(text))
    return len(words & set(terms(source))) / len(words) if len(words) >= 2 else 0.0
