"""Embedding models, hosted and local. Each is a `Model` that returns one packed vector for each message."""

import base64
import hashlib
import json
import threading
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, cast

import anyio
import anyio.to_thread
from cachetools import LRUCache

from debate.core.model_name import ModelName
from debate.errors import InputError, ModelError, TransientError
from debate.models.cache import VECTORS, ResponseCache
from debate.models.hosted.adapter import PARSE_ERRORS, Connection
from debate.models.hosted.errors import ProviderErrorInfo, ServiceError
from debate.models.hosted.pricing import Pricing
from debate.models.hosted.tokens import max_tokens_in
from debate.models.local import download
from debate.models.local.server import start_server
from debate.models.protocol import Message, Model, Observer, Reply, Request
from debate.records import Call, Usage

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"
"""One unit vector for each text."""
_REQUEST_BATCH = 96  # Gemini takes 100 at most
_MEMORY_ENTRIES = 20_000
_BUILT_IN = "ibm-granite/granite-embedding-107m-multilingual"
_BUILT_IN_GGUF = "lmstudio-community/granite-embedding-107m-multilingual-GGUF:Q8_0"  # half the download
_LOCAL_TOKENS = 512


class Embedder:
    """Caches vectors by text, and requests the missing ones in batches.

    `origin` is whatever affects a vector besides the model's name and the text, such as the endpoint.
    """

    def __init__(self, model: Model, cache: ResponseCache, origin: str) -> None:
        self.name = model.name
        self._model = model
        self._cache = cache
        self._origin = origin
        # Used even with the cache off, because every turn searches all earlier turns.
        self._vectors: LRUCache[str, str] = LRUCache(_MEMORY_ENTRIES)
        self._lock = anyio.Lock()

    async def embed(
        self, texts: Sequence[str], observer: Observer, progress: Callable[[int, int], None] = lambda done, total: None
    ) -> Vectors:
        """`progress` counts the texts that were not cached. Raises a `ModelError`, `BudgetError` or `InputError`."""
        observer.cache_key = VECTORS
        async with self._lock:  # the seats of a round request the same texts concurrently
            # Reading the known vectors first marks them as recent, so that the new ones do not evict them.
            missing = [text for text in dict.fromkeys(texts) if self._vectors.get(text) is None]
            if len(texts) > self._vectors.maxsize:
                smaller, self._vectors = self._vectors, LRUCache(2 * len(texts))
                self._vectors.update(smaller)
            await self._fetch(missing, observer, progress)
            try:
                return _unpack([self._vectors[text] for text in texts])
            except ValueError:
                raise ModelError(f"The vectors of {self.name} differ in length. Run: debate cache clear") from None

    async def aclose(self) -> None:
        await self._model.aclose()

    async def _fetch(self, texts: list[str], observer: Observer, progress: Callable[[int, int], None]) -> None:
        missing = []
        for text in texts:
            if stored := self._cache.get(self._key(text)):
                self._vectors[text] = stored
            else:
                missing.append(text)
        if len(missing) < len(texts):
            observer.settle(Call(model=self.name, cached=True), None)
        for start in range(0, len(missing), _REQUEST_BATCH):
            batch = missing[start : start + _REQUEST_BATCH]
            request = Request(system="", messages=tuple(Message("user", text) for text in batch), max_tokens=0)
            reply = await self._model.complete(request, observer)
            for text, vector in zip(batch, reply.text.split(), strict=True):
                self._vectors[text] = vector
                self._cache.put(self._key(text), vector, VECTORS)
            progress(start + len(batch), len(missing))

    def _key(self, text: str) -> str:
        return hashlib.sha256(json.dumps([VECTORS, self._origin, self.name, text]).encode()).hexdigest()


class HostedEncoder:
    def __init__(self, spec: str, connection: Connection, pricing: Pricing, *, deadline: float) -> None:
        self.name = spec
        self._connection = connection
        self._pricing = pricing
        self._deadline = deadline

    async def quote(self, request: Request) -> Usage:
        await self._pricing.load()
        return self._pricing.worst_case(sum(max_tokens_in(message.text) + 2 for message in request.messages), 0)

    async def complete(self, request: Request, observer: Observer) -> Reply:
        service, texts = self._connection.service, [message.text for message in request.messages]
        client = cast(_EmbeddingClient, await self._connection.open(self.name))
        failure: ModelError = TransientError(
            f"{self.name} did not finish in {self._deadline:g} s (`limits.deadline_seconds`)."
        )
        billed = observer.worst_case.input_tokens  # unless the service says otherwise
        try:
            with anyio.move_on_after(self._deadline):
                rows, counted = await client.embed(ModelName(self.name).id, texts)
                billed = counted or billed
                return Reply(model=self.name, text=_pack(rows, len(texts)), usage=self._usage(billed))
        except ServiceError as error:
            failure = ProviderErrorInfo(error, self.name, service).error()
            billed = billed if error.may_be_billed else 0
        except PARSE_ERRORS:
            failure = ModelError(
                f"{service.host} sent something other than vectors from {self.name}. "
                "Check the address, and that `memory.embedding` names an embedding model."
            )
        finally:
            observer.settle(Call(model=self.name, usage=self._usage(billed)), None)
        raise failure  # outside `except`, it has no link to the SDK's error, which contains the key

    async def check(self) -> None:
        """Nothing to check: if embedding fails, the search is by full text."""

    async def aclose(self) -> None:
        await self._connection.aclose()

    def _usage(self, billed: int) -> Usage:
        return Usage(input_tokens=billed, cost_usd=self._pricing.cost(billed, 0)) if billed else Usage()


class LocalEncoder:
    """`local` or `local:NAME`, run by llama.cpp. The weights are fetched and loaded at the first request."""

    def __init__(self, spec: str, *, threads: int | None) -> None:
        self._source = ModelName(spec).id or _BUILT_IN
        self.name = f"local:{self._source}"
        self.fingerprint = download.fingerprint(self._source) if download.is_path(self._source) else "hub"
        self._threads = threads
        self._lock = threading.Lock()
        self._server: Any = None

    async def complete(self, request: Request, observer: Observer) -> Reply:
        # llama.cpp refuses a long text. After normalisation, no character takes more than one token.
        texts = [unicodedata.normalize("NFKC", message.text)[: _LOCAL_TOKENS - 8] for message in request.messages]
        return await anyio.to_thread.run_sync(self._encode, texts, abandon_on_cancel=True)

    async def check(self) -> None:
        """Nothing to check: if embedding fails, the search is by full text."""

    async def aclose(self) -> None:
        self._server = None

    def _encode(self, texts: list[str]) -> Reply:
        with self._lock:
            server = self._server = self._server or start_server(self._source, self._fetch(), self._threads, _configure)
        try:
            result = server.handle_embeddings({"input": texts})
            vectors = _pack([row["embedding"] for row in result["data"]], len(texts))
        except (RuntimeError, *PARSE_ERRORS):
            raise ModelError(f"{self.name} gives no embeddings. Set `memory.embedding` to `local`.") from None
        return Reply(model=self.name, text=vectors, usage=Usage(input_tokens=result["usage"]["prompt_tokens"]))

    def _fetch(self) -> Path:
        if self._source == _BUILT_IN and not download.is_downloaded(_BUILT_IN):
            with suppress(ModelError, InputError):
                return download.fetch(_BUILT_IN_GGUF)
        return download.fetch(self._source)


def _configure(params: Any) -> None:
    params.embedding = True
    params.n_parallel = 1  # in a batch, a vector would depend slightly on the texts beside it
    params.n_ctx = params.n_batch = params.n_ubatch = _LOCAL_TOKENS


class _EmbeddingClient(Protocol):
    async def embed(self, model: str, texts: list[str]) -> tuple[object, int]:
        """The vectors in the order of `texts`, and the tokens billed: 0 if the service does not say."""


def _pack(rows: object, count: int) -> str:
    """One base64 line per vector, in half precision, which is enough for ranking. Raises `ValueError` for bad data."""
    import numpy as np

    vectors = np.array(rows, dtype=np.float64)
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size or not np.isfinite(vectors).all():
        raise ValueError(f"expected {count} vectors")
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return "\n".join(base64.b64encode(row.tobytes()).decode() for row in vectors.astype("<f2"))


def _unpack(lines: Sequence[str]) -> Vectors:
    """Raises `ValueError` if the lines are damaged, or the vectors differ in length."""
    import numpy as np

    return np.array([np.frombuffer(base64.b64decode(line), "<f2") for line in lines], dtype=np.float32)
