"""Run one web search, at a provider or at the user's SearXNG, and take what the pages themselves say."""

import hashlib
import html
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlencode

import anyio
import anyio.to_thread
import httpx2
from pydantic import TypeAdapter, ValidationError

from debate.core.config.settings import SEARXNG
from debate.documents.download import MAX_SECONDS, Download, PublicTransport, download
from debate.documents.passages import SourceIndex, clip
from debate.documents.read import read_document
from debate.engine.client import ModelClient, gather
from debate.errors import InputError
from debate.inputs.files import decode
from debate.models.hosted.transport import ssl_context
from debate.models.protocol import Hit, Message, Request
from debate.records import Source
from debate.text.redaction import public_address, without_secrets
from debate.text.safe import one_line
from debate.text.sentences import estimate_tokens

_SPARE_PAGES = 3  # some cannot be read, and the other side may have found some
_MAX_ADDRESS_CHARACTERS = 2000
_TITLE_TOKENS = 50
_MIN_PASSAGE_TOKENS = 12  # a heading or a button matches the query well, and says nothing
_FIGURE_WEIGHT = 1.5
_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "application/pdf": ".pdf", "text/plain": ".txt"}
_TITLE = re.compile(r"<title[^<>]{0,200}>([^<]{1,500})<", re.IGNORECASE)
_OPERATORS = re.compile(r"(?<!\S)[!:<]+")  # SearXNG's own, which choose an engine or redirect to another site
_HITS = TypeAdapter(list[Hit])


@dataclass(frozen=True)
class WebSearch:
    """Everything that a search and the choice of its passages depend on."""

    service: str
    """`searxng`, or the model whose search tool is used."""
    address: str
    query: str
    task: str
    """What that model is asked."""
    language: str
    pages: int
    page_tokens: int

    @property
    def cache_key(self) -> str:
        return hashlib.sha256(json.dumps(vars(self)).encode()).hexdigest()

    async def run(self, client: ModelClient, parsing: anyio.Lock) -> tuple[list[Hit], int]:
        """The pages that have passages, best first, and how many were tried. Raises a `DebateError` if it fails.

        Pages are parsed one at a time, under `parsing`. Together they would share one core, and all run out of time.
        """
        cache = client.registry.cache
        try:
            return _HITS.validate_json(cache.get(self.cache_key) or ""), 0
        except ValidationError:
            hits = await (self._ask_searxng() if self.service == SEARXNG else self._ask_model(client))
        hits = _merged(hits)
        hits = ([hit for hit in hits if hit.passages] or hits)[: self.pages + _SPARE_PAGES]
        if pages := [page for page in await gather([partial(self._read, hit, parsing) for hit in hits]) if page]:
            cache.put(self.cache_key, _HITS.dump_json(pages).decode())
        return pages, len(hits)

    async def _ask_model(self, client: ModelClient) -> Sequence[Hit]:
        request = Request(system="", messages=(Message("user", self.task),), max_tokens=1000, search=True)
        return (await client.ask(self.service, request, "search", accepts=lambda reply: bool(reply.hits))).reply.hits

    async def _ask_searxng(self) -> Sequence[Hit]:
        """Its snippets are not used: an engine may have written them."""
        root = self.address.rstrip("/").removesuffix("/search")
        fields = urlencode({"q": _OPERATORS.sub("", self.query), "format": "json", "language": self.language})
        label = f"SearXNG at {public_address(root)}"
        fix = "Check that it runs there, and that its settings.yml has `json` under `search.formats`."
        reply = await download(f"{root}/search?{fields}", label, fix, httpx2.AsyncHTTPTransport(verify=ssl_context()))
        try:
            answer = json.loads(reply.raw)
            hits = [Hit(url=each.get("url") or "", title=each.get("title") or "") for each in answer["results"]]
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise InputError(f"{label} sent something other than results. {fix}") from None
        if not hits and answer.get("unresponsive_engines"):
            raise InputError(f"{label} found nothing, and some of its engines did not answer. Its log says why.")
        return hits

    async def _read(self, hit: Hit, parsing: anyio.Lock) -> Hit | None:
        """With the service's quotations or, if it gave none, the page's best passages. None if there are neither."""
        if not hit.passages:
            try:
                transport = PublicTransport(httpx2.AsyncHTTPTransport(verify=ssl_context()))
                page = await download(hit.url, "the page", "", transport)
                async with parsing:
                    with anyio.fail_after(MAX_SECONDS):
                        hit = await anyio.to_thread.run_sync(self._extract, hit, page, abandon_on_cancel=True)
            except Exception:  # whatever a stranger's page makes a parser raise, the debate goes on without it
                return None
        passages, room = [], self.page_tokens
        for text in dict.fromkeys(one_line(without_secrets(text)) for text in hit.passages):
            if text and estimate_tokens(text) <= room:
                passages.append(text)
                room -= estimate_tokens(text)
        title = clip(one_line(without_secrets(hit.title)), _TITLE_TOKENS)
        return hit.model_copy(update={"title": title, "passages": tuple(passages)}) if passages else None

    def _extract(self, hit: Hit, page: Download) -> Hit:
        """The passages that match the query, best first."""
        if not (suffix := _SUFFIXES.get(page.media_type)):
            return hit
        passages = read_document(page.raw, "the page", suffix, lambda notice: None)
        index = SourceIndex([Source(name="", passages=passages)], self.language)
        scores = {
            text: score * (_FIGURE_WEIGHT if any(map(str.isdigit, text)) else 1)
            for at, score in sorted(index.scores(self.query).items())
            if estimate_tokens(text := re.sub(r"(?m)^#{1,6} .*", "", index.excerpts[at].text)) >= _MIN_PASSAGE_TOKENS
        }
        own = _TITLE.search(decode(page.raw, source="the page")) if suffix == ".html" and not hit.title else None
        best = sorted(scores, key=lambda text: -scores[text])[:10]
        return Hit(url=str(page.url), title=html.unescape(own[1]) if own else hit.title, passages=tuple(best))


def _merged(hits: Sequence[Hit]) -> list[Hit]:
    """One for each page, without those whose address cannot be a link."""
    pages: dict[str, Hit] = {}
    for hit in hits:
        try:
            url = httpx2.URL(hit.url).copy_with(fragment=None)
            is_link = url.scheme in ("http", "https") and url.host and not url.userinfo
        except (httpx2.InvalidURL, ValueError):
            continue
        if is_link and len(address := str(url)) <= _MAX_ADDRESS_CHARACTERS:
            first = pages.get(address, hit)
            pages[address] = first.model_copy(update={"url": address, "passages": first.passages + hit.passages})
    return list(pages.values())
