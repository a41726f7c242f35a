"""The memory of a long debate or conversation: a rolling summary and recalled passages, within a token budget."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

import anyio
import anyio.lowlevel

from debate.core.catalog import Phrases
from debate.core.events import ModelCalled
from debate.core.settings import Settings
from debate.engine.client import Completion, ModelClient
from debate.engine.flaws import looped, overlap
from debate.engine.prompts import fit_texts, join_blocks, quoted
from debate.engine.recall import (
    Line,
    PassageIndex,
    Recalled,
    by_relevance_and_recency,
    choose,
    commitments,
    joined,
    queries_of,
    render_line,
    sentences_of,
    summary_tokens,
)
from debate.errors import BudgetError, InputError, ModelError
from debate.inputs.passages import clip
from debate.models.embeddings import Vectors
from debate.models.protocol import Message, Observer, Reply, Request
from debate.models.registry import ModelRegistry
from debate.records import Call
from debate.text.language import is_foreign
from debate.text.safe import printable
from debate.text.sentences import estimate_tokens, truncate_tokens
from debate.text.terms import terms

# Fold lines into a rolling summary of bounded size.

_SMALL_TOKENS = 50  # for one sentence
_SMALL_SPEAKERS = 4
_SHORTEST_EXTRACT = 40
_ENDS = tuple(".!?。！？\"'”」)）")


@dataclass(frozen=True)
class SummaryUpdate:
    """One update of a summary. `subject` is repeated word for word in each request."""

    settings: Settings
    phrases: Phrases
    ask: Callable[[Callable[[str], Request]], Awaitable[Completion]]
    subject: str
    budget_tokens: int

    async def fold(self, summary: str, lines: Sequence[Line]) -> str | None:
        """A small model cannot merge two texts. It gives one sentence for each speaker, and the merging is ours."""
        speakers = list(dict.fromkeys(line.speaker for line in lines))[:_SMALL_SPEAKERS]

        def build(speaker: str, name: str) -> Request:
            small = self.settings.profile(name).small
            return self._sentence(lines, speaker, name) if small else self._whole(summary, lines, name)

        gists = []
        for speaker in speakers:
            answer = await self.ask(partial(build, speaker))
            text = self._readable(answer.reply)
            if not self.settings.profile(answer.reply.model).small:  # it may be a fallback that answered
                whole = self._fitted(text)
                source = " ".join((summary, self.subject, *(line.text for line in lines)))
                return whole if _share_known(whole, source) >= 0.2 else None
            gist = next(iter(sentences_of(text, self.phrases.language)), "")
            own = " ".join(line.text for line in lines if line.speaker == speaker)
            written = gist.removeprefix(answer.request.prefill)
            # It tends to recite the subject, and so to put the motion in the mouth of its opponent.
            recited = bool(self.subject) and overlap(self.subject, written, language=self.phrases.language) >= 0.5
            if gist.endswith(_ENDS) and not recited and _share_known(written, own) >= 0.5:
                gists.append(gist if answer.request.prefill else f"{speaker}: {gist}")
        return self._merged(summary, gists) if gists else None

    def _whole(self, summary: str, lines: Sequence[Line], model: str) -> Request:
        phrases = self.phrases
        said = "\n".join(map(render_line, self._extracts(lines, self.settings.profile(model).reads_tokens)))
        before = phrases("memory-summary", summary=summary) if summary else ""
        task = phrases("summary", words=self.budget_tokens * 3 // 5, characters=self.budget_tokens * 9 // 10)
        return Request(
            system=self._system(),
            messages=(
                Message("user", join_blocks(quoted("memory", join_blocks(before, said)), task, phrases("language"))),
            ),
            max_tokens=self.budget_tokens * 2 + 50,
            sampling={"temperature": 0},
        )

    def _sentence(self, lines: Sequence[Line], speaker: str, model: str) -> Request:
        profile = self.settings.profile(model)
        own = self._extracts([line for line in lines if line.speaker == speaker], profile.reads_tokens // 2)
        said = quoted("memory", " ".join(line.text for line in own))
        return Request(
            system=self._system(),
            messages=(Message("user", join_blocks(said, self.phrases("small-summary"))),),
            max_tokens=_SMALL_TOKENS,
            sampling={"temperature": 0},
            prefill=self.phrases("small-summary-start", speaker=speaker) if profile.anchor else "",
        )

    def _system(self) -> str:
        subject = self.phrases("summary-subject", subject=self.subject) if self.subject else ""
        return "\n".join(part for part in (self.phrases("summary-shared"), subject, self.phrases("language")) if part)

    def _extracts(self, lines: Sequence[Line], budget: int) -> list[Line]:
        """The lines within `budget` tokens: whole, or shortened alike, or evenly spaced ones."""
        if sum(estimate_tokens(line.text) for line in lines) > budget:
            lines = lines[:: -(-len(lines) // max(1, budget // _SHORTEST_EXTRACT))]
        texts = fit_texts([line.text for line in lines], budget, self.phrases.language)
        share = budget // len(lines)
        return [replace(line, text=text or clip(line.text, share)) for line, text in zip(lines, texts, strict=True)]

    def _readable(self, reply: Reply) -> str:
        """The reply's whole sentences; nothing if it is data, a loop or in another language."""
        language, text = self.phrases.language, " ".join(printable(reply.text).split())
        if text.startswith(("{", "```", "<")) or looped(text, language) or is_foreign(text, language):
            return ""
        if reply.truncated and not text.endswith(_ENDS):
            return text[: max(map(text.rfind, ".!?。！？")) + 1]
        return text

    def _fitted(self, text: str) -> str:
        return (
            truncate_tokens(text, self.budget_tokens, self.phrases.language) or clip(text, self.budget_tokens).strip()
        )

    def _merged(self, summary: str, gists: Sequence[str]) -> str:
        """Old sentences make room, oldest first; the very first, which tells how it all began, goes last."""
        language = self.phrases.language
        kept = list(sentences_of(summary, language))
        new = [gist for gist in gists if overlap(gist, summary, language=language) < 0.8]
        while kept and estimate_tokens(" ".join((*kept, *new))) > self.budget_tokens:
            del kept[1 if len(kept) > 1 else 0]
        return self._fitted(reduce(joined, (*kept, *new), ""))


def _share_known(text: str, source: str) -> float:
    """The share of the content words of `text` that `source` has too. A refusal or an invention has few."""
    words = set(terms(text))
    return len(words & set(terms(source))) / len(words) if len(words) >= 2 else 0.0


# Vectors for the memory, budgeted and logged as every other call is.


class MemoryEmbedder(Observer):
    """After one failure it asks no more, or every later turn would wait through the same retries."""

    def __init__(self, model: str | None, registry: ModelRegistry, client: ModelClient) -> None:
        self._model = model
        self._registry = registry
        self._client = client
        self._asking = anyio.Lock()

    async def vectors(self, texts: Sequence[str]) -> "Vectors | None":
        """None if there is no embedding model, or it has failed."""
        async with self._asking:
            if self._model is None:
                return None
            try:
                return await self._registry.embedder(self._model).embed(texts, self)
            except (ModelError, BudgetError, InputError) as error:
                self._model = None
                self._client.notice(f"Recall goes on by full text alone, as `memory.embedding` failed. {error}")
                return None

    async def reserve(self, model: str, worst_case_usd: float | None) -> None:
        await self._client.budget.reserve(model, worst_case_usd)

    def settle(self, call: Call, reserved_usd: float | None) -> None:
        self._client.budget.settle(reserved_usd, call.usage.cost_usd)
        self._client.emit(ModelCalled(purpose="embedding", call=call))


# The memory of one debate or conversation.


class Memory:
    """No method fails for a model's sake: trouble becomes a notice, and the memory makes do."""

    def __init__(self, settings: Settings, phrases: Phrases, client: ModelClient, registry: ModelRegistry) -> None:
        self._settings = settings
        self._phrases = phrases
        self._client = client
        self._registry = registry
        self._meaning = MemoryEmbedder(settings.memory.embedding, registry, client)
        self._index = PassageIndex((), phrases.language)

    async def fold(
        self,
        summary: str,
        lines: Sequence[Line],
        *,
        model: str,
        subject: str = "",
        budget_tokens: int = 400,
        asking: Callable[[], None] | None = None,
    ) -> str | None:
        """`summary` with `lines` worked in, sized for a `recall` with the same `budget_tokens`.

        None if `model` failed or wrote nothing usable: the old summary then stands. Lines beyond what the model
        reads at once are shortened. `asking` is called before each request that the cache cannot answer.
        """

        async def ask(build: Callable[[str], Request]) -> Completion:
            if asking and not await self._registry.is_cached(model, build(model)):
                asking()
                await anyio.lowlevel.checkpoint()  # it may have cancelled the fold
            return await self._client.ask(model, build, "summary")

        if not (lines := [line for line in lines if line.text.strip()]):
            return summary
        folding = SummaryUpdate(self._settings, self._phrases, ask, subject, summary_tokens(budget_tokens))
        try:
            folded = await folding.fold(summary, lines)
        except (ModelError, BudgetError) as error:
            self._client.notice(f"The summary was not updated. {error}")
            return None
        if folded is None:
            self._client.notice(f"{model} wrote no usable summary, so the old one stands. Try another --moderator.")
        return folded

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
        """What of `lines`, which the prompt no longer shows, bears on the texts in `query`.

        Once rendered it takes at most `budget_tokens`. The commitments of `speaker` are preferred.
        With `by_meaning` false, the embedding model is left alone.
        """
        if self._index.lines != tuple(lines):  # the seats of one round all search the same lines
            self._index = PassageIndex(lines, self._phrases.language)
        index, probes, vectors = self._index, queries_of(query, self._phrases), None
        if by_meaning and index.passages and probes and budget_tokens:
            vectors = await self._meaning.vectors([*(p.text for p in index.passages), *(p.text for p in probes)])
        ranked = index.rank(probes, vectors)
        vows = by_relevance_and_recency(commitments(lines, self._phrases), ranked, speaker)
        return choose(summary, vows, ranked, budget_tokens, self._phrases)

    def hint(self, lines: Sequence[Line], query: Sequence[str]) -> list[Line]:
        """For a model that can take very little: one passage if `query` asks for any, and the newest commitment."""
        asked = [probe for probe in queries_of(query, self._phrases) if probe.weight >= 1]
        passage = PassageIndex(lines, self._phrases.language).rank(asked, None)[:1]
        vow = commitments(lines, self._phrases)[-1:]
        return passage if passage and vow and vow[0].text in passage[0].text else passage + vow
