"""Embedding models, hosted and local. Each is a `Model` that returns one packed vector for each message."""

import base64
import hashlib
import json
import re
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, cast

import anyio
import anyio.to_thread
from cachetools import LRUCache

from debate.core.model_name import ModelName
from debate.errors import InputError, ModelError, TransientError
from debate.models.cache import ResponseCache
from debate.models.hosted.adapter import PARSE_ERRORS, Connection
from debate.models.hosted.errors import ProviderErrorInfo, ServiceError
from debate.models.hosted.pricing import Pricing
from debate.models.hosted.tokens import max_tokens_in
from debate.models.local.download import fetch_checkpoint, first_line
from debate.models.local.transformer import LOCAL_ONLY, NEEDS_EXTRA, load_weights, set_up_torch
from debate.models.protocol import Message, Model, Observer, Reply, Request
from debate.records import Call, Usage

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"
"""One unit vector for each text."""
_REQUEST_BATCH = 96  # Gemini takes 100 at most
_MEMORY_ENTRIES = 20_000
EXAMPLE = "local:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_SAFE_MODULE = re.compile(r"sentence_transformers\.[\w.]+\.(Transformer|Pooling|Normalize|Dense)")
_MAX_TOKENS = 256
_LOCAL_BATCH = 8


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

    async def embed(self, texts: Sequence[str], observer: Observer) -> Vectors:
        """Raises a `ModelError` or `BudgetError`."""
        async with self._lock:  # the seats of a round request the same texts concurrently
            # Reading the known vectors first marks them as recent, so that the new ones do not evict them.
            missing = [text for text in dict.fromkeys(texts) if self._vectors.get(text) is None]
            if len(texts) > self._vectors.maxsize:
                smaller, self._vectors = self._vectors, LRUCache(2 * len(texts))
                self._vectors.update(smaller)
            await self._fetch(missing, observer)
            try:
                return _unpack([self._vectors[text] for text in texts])
            except ValueError:
                raise ModelError(f"The vectors of {self.name} differ in length. Run: debate cache clear") from None

    async def aclose(self) -> None:
        await self._model.aclose()

    async def _fetch(self, texts: list[str], observer: Observer) -> None:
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
                self._cache.put(self._key(text), vector)

    def _key(self, text: str) -> str:
        return hashlib.sha256(json.dumps(["embedding", self._origin, self.name, text]).encode()).hexdigest()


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
        """Nothing to check: if embedding fails, recall uses full-text search."""

    async def aclose(self) -> None:
        await self._connection.aclose()

    def _usage(self, billed: int) -> Usage:
        return Usage(input_tokens=billed, cost_usd=self._pricing.cost(billed, 0)) if billed else Usage()


class LocalEncoder:
    def __init__(self, spec: str, *, threads: int | None) -> None:
        self.name = spec
        self._source = ModelName(spec).id
        self._threads = threads
        self._lock = threading.Lock()
        self._model: Any = None

    @property
    def fingerprint(self) -> str:
        """Changes when the weights in a folder do, so that the cache does not mix two models' vectors."""
        try:
            return str(
                [path.stat().st_mtime_ns for path in sorted(Path(self._source).expanduser().glob("*.safetensors"))]
            )
        except (OSError, ValueError):
            return ""

    async def complete(self, request: Request, observer: Observer) -> Reply:
        texts = [message.text for message in request.messages]
        return await anyio.to_thread.run_sync(self._encode, texts, abandon_on_cancel=True)

    async def check(self) -> None:
        """Nothing to check: if embedding fails, recall uses full-text search."""

    async def aclose(self) -> None:
        """The weights are freed with the object."""

    def _encode(self, texts: list[str]) -> Reply:
        try:
            with self._lock:
                model = self._model = self._model or self._load()
                vectors = model.encode(texts, batch_size=_LOCAL_BATCH, show_progress_bar=False)
                tokens = model.tokenizer(texts, truncation=True, max_length=_MAX_TOKENS)["input_ids"]
            usage = Usage(input_tokens=sum(map(len, tokens)))
            return Reply(model=self.name, text=_pack(vectors, len(texts)), usage=usage)
        except ImportError:
            raise ModelError(f"{self.name} {NEEDS_EXTRA}") from None
        except InputError as error:
            raise ModelError(str(error)) from None
        except Exception as error:  # each library raises its own errors
            raise ModelError(
                f"Cannot use {self.name} for embeddings ({first_line(error)}). Check its files, or use {EXAMPLE}."
            ) from None

    def _load(self) -> Any:
        set_up_torch(self._threads)
        from sentence_transformers import SentenceTransformer
        from transformers import AutoModel

        folder = fetch_checkpoint(self._source)
        _require_safe_modules(folder)
        options = {"use_safetensors": True, "dtype": "float32"}
        with warnings.catch_warnings(action="ignore"):
            load_weights(AutoModel, folder, unused=("pooler.",))  # SentenceTransformer does not report missing weights
            model = SentenceTransformer(str(folder), device="cpu", model_kwargs=options, **LOCAL_ONLY)
        model.max_seq_length = _MAX_TOKENS
        return model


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


def _require_safe_modules(folder: Path) -> None:
    """SentenceTransformer imports the classes that modules.json names, and falls back to pickled weights for them."""
    listing = folder / "modules.json"
    for module in json.loads(listing.read_bytes()) if listing.is_file() else ():
        if not _SAFE_MODULE.fullmatch(module["type"]):
            raise ValueError(f"its module {module['type']} is not supported")
        if module["type"].endswith("Dense") and not (folder / module["path"] / "model.safetensors").is_file():
            raise ValueError(f"{folder / module['path']} has no safetensors weights")
