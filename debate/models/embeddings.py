"""Embedding models, hosted and local. Each is a `Model` that returns one packed vector for each message."""

import base64
import hashlib
import json
import threading
import warnings
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, cast

import anyio
import anyio.to_thread

from debate.errors import AccountError, ModelError, TransientError
from debate.models.cache import ResponseCache
from debate.models.hosted import Connection
from debate.models.http import ProviderErrorInfo, ServiceError
from debate.models.protocol import Message, Model, Observer, Reply, Request
from debate.models.routes import Pricing
from debate.records import Call, Usage
from debate.text.sentences import estimate_tokens

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Vectors as text, for replies and the cache.

Vectors: TypeAlias = "NDArray[np.float32]"
"""One row of length 1 for each text."""


def pack(rows: object, count: int) -> str:
    """One line for each vector, in half precision, which is plenty to rank by. Raises `ValueError` for other data."""
    import numpy as np

    vectors = np.array(rows, dtype=np.float64)
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size or not np.isfinite(vectors).all():
        raise ValueError(f"expected {count} vectors")
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return "\n".join(base64.b64encode(row.tobytes()).decode() for row in vectors.astype("<f2"))


def unpack(lines: Sequence[str]) -> Vectors:
    """Raises `ValueError` if the lines are damaged, or the vectors differ in length."""
    import numpy as np

    return np.array([np.frombuffer(base64.b64decode(line), "<f2") for line in lines], dtype=np.float32)


# Embed each text once: vectors are cached one by one, and the missing ones are asked for in batches.

_BATCH = 96  # Gemini takes 100 at most
_KEPT = 20_000


class Embedder:
    """`origin` is all that shapes a vector besides the model's name and the text, such as the endpoint."""

    def __init__(self, model: Model, cache: ResponseCache, origin: str) -> None:
        self.name = model.name
        self._model = model
        self._cache = cache
        self._origin = origin
        # Also with the cache off: every turn searches the whole past, which must not be paid for again each time.
        self._known: OrderedDict[str, str] = OrderedDict()
        self._asking = anyio.Lock()

    async def embed(self, texts: Sequence[str], observer: Observer) -> Vectors:
        """Raises a `ModelError` or `BudgetError`."""
        async with self._asking:  # the seats of a round want the same texts at the same moment
            wanted = dict.fromkeys(texts)
            await self._learn([text for text in wanted if text not in self._known], observer)
            for text in wanted:
                self._known.move_to_end(text)
            while len(self._known) > max(_KEPT, len(wanted)):
                self._known.popitem(last=False)
            try:
                return unpack([self._known[text] for text in texts])
            except ValueError:
                raise ModelError(f"The vectors of {self.name} differ in length. Run: debate cache clear") from None

    async def aclose(self) -> None:
        await self._model.aclose()

    async def _learn(self, texts: list[str], observer: Observer) -> None:
        missing = []
        for text in texts:
            if stored := self._cache.get(self._key(text)):
                self._known[text] = stored
            else:
                missing.append(text)
        if len(missing) < len(texts):
            observer.settle(Call(model=self.name, cached=True), None)
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            request = Request(system="", messages=tuple(Message("user", text) for text in batch), max_tokens=0)
            reply = await self._model.complete(request, observer)
            for text, vector in zip(batch, reply.text.split(), strict=True):
                self._known[text] = vector
                self._cache.put(self._key(text), vector)

    def _key(self, text: str) -> str:
        return hashlib.sha256(json.dumps(["embedding", self._origin, self.name, text]).encode()).hexdigest()


# Embeddings from OpenAI, Gemini or a compatible server.


class _Wire(Protocol):
    async def embed(self, model: str, texts: list[str]) -> tuple[object, int]:
        """The vectors in the order of `texts`, and the tokens billed: 0 if the service does not say."""


class HostedEncoder:
    def __init__(self, spec: str, connection: Connection, pricing: Pricing, *, deadline: float) -> None:
        self.name = spec
        self._connection = connection
        self._pricing = pricing
        self._deadline = deadline

    async def quote(self, request: Request) -> float | None:
        await self._pricing.load()
        return self._pricing.cost(_size(request), 0)

    async def complete(self, request: Request, observer: Observer) -> Reply:
        service, texts = self._connection.service, [message.text for message in request.messages]
        if problem := service.key_problem(self.name):
            raise AccountError(problem)
        wire = cast(_Wire, await self._connection.open())
        failure: ModelError = TransientError(
            f"{self.name} did not finish in {self._deadline:g} s (`limits.deadline_seconds`)."
        )
        billed = _size(request)  # a request that was cancelled or timed out is probably billed
        try:
            with anyio.move_on_after(self._deadline):
                rows, counted = await wire.embed(self.name.partition(":")[2], texts)
                billed = counted or billed
                return Reply(model=self.name, text=pack(rows, len(texts)), usage=self._usage(billed))
        except ServiceError as error:
            failure, billed = ProviderErrorInfo(error, self.name, service).error(), 0
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
            failure = ModelError(
                f"{service.host} sent something other than vectors from {self.name}. "
                "Check the address, and that `memory.embedding` names an embedding model."
            )
        finally:
            observer.settle(Call(model=self.name, usage=self._usage(billed)), None)
        raise failure  # out here it keeps no link to the SDK's error, which holds the key

    async def check(self) -> None:
        """The memory does without an embedder that fails, so there is nothing to find out beforehand."""

    async def aclose(self) -> None:
        await self._connection.aclose()

    def _usage(self, billed: int) -> Usage:
        return Usage(input_tokens=billed, cost_usd=self._pricing.cost(billed, 0)) if billed else Usage()


def _size(request: Request) -> int:
    return sum(estimate_tokens(message.text) for message in request.messages)


# Embeddings from a sentence-transformers model, run on the CPU through transformers.

EXAMPLE = "local:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]  # other formats of weights can run code when loaded
_MOST_TOKENS = 256
_AT_ONCE = 8


class LocalEncoder:
    def __init__(self, spec: str, *, threads: int | None) -> None:
        self.name = spec
        self._source = spec.removeprefix("local:")
        self._threads = threads
        self._lock = threading.Lock()
        self._tokenizer: Any = None
        self._network: Any = None
        self._first_token = False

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
        return await anyio.to_thread.run_sync(self._answer, texts, abandon_on_cancel=True)

    async def check(self) -> None:
        """The memory does without an embedder that fails, so there is nothing to find out beforehand."""

    async def aclose(self) -> None:
        """The weights go with the object."""

    def _answer(self, texts: list[str]) -> Reply:
        try:
            with self._lock:
                if self._network is None:
                    self._load()
                return self._encode(texts)
        except ImportError:
            raise ModelError(
                f'{self.name} needs the nli extra. Install it with `pip install ".[nli]"` in the checkout.'
            ) from None
        except Exception as error:  # the hub and each library beneath have errors of their own
            cause = str(error).strip().partition("\n")[0].rstrip(".")[:300]
            raise ModelError(
                f"Cannot use {self.name} for embeddings ({cause}). Check the name and the network, or use {EXAMPLE}."
            ) from None

    def _load(self) -> None:
        import torch
        import transformers

        folder = _locate(self._source)
        if self._threads:
            torch.set_num_threads(self._threads)
        transformers.logging.set_verbosity_error()
        transformers.logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **{**options, "disable": True}))
        safely = {"local_files_only": True, "trust_remote_code": False}
        with warnings.catch_warnings(action="ignore"):
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
            network, found = transformers.AutoModel.from_pretrained(
                folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **safely
            )
        # The library fills in for missing weights with random ones. The pooler's are not used here.
        if missing := [key for key in found["missing_keys"] if not key.startswith("pooler.")]:
            raise ValueError(f"the weights lack {min(missing)}")
        pooling = folder / "1_Pooling" / "config.json"
        self._first_token = pooling.is_file() and bool(json.loads(pooling.read_bytes()).get("pooling_mode_cls_token"))
        self._network = network

    def _encode(self, texts: list[str]) -> Reply:
        import torch

        rows: dict[int, list[float]] = {}
        read = 0
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))  # so that little padding is computed
        for start in range(0, len(order), _AT_ONCE):
            batch = order[start : start + _AT_ONCE]
            inputs = self._tokenizer(
                [texts[index] for index in batch],
                padding=True,
                truncation=True,
                max_length=_MOST_TOKENS,
                return_tensors="pt",
            )
            with torch.inference_mode():
                states = self._network(**inputs).last_hidden_state
            mask = inputs["attention_mask"].unsqueeze(-1)
            pooled = states[:, 0] if self._first_token else (states * mask).sum(1)
            rows.update(zip(batch, pooled.tolist(), strict=True))
            read += int(mask.sum())
        vectors = pack([rows[index] for index in range(len(texts))], len(texts))
        return Reply(model=self.name, text=vectors, usage=Usage(input_tokens=read))


def _locate(source: str) -> Path:
    """The network is used only if the model is not on disk."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if (folder := Path(source).expanduser()).is_dir():
        return folder
    if source.startswith((".", "/", "~")):
        raise ValueError("there is no such folder")
    if isinstance(weights := try_to_load_from_cache(source, "model.safetensors"), str):
        return Path(weights).parent
    # The small files come first, so that weights in the cache mean that the rest is there too.
    for patterns in (_FILES[:-1], _FILES[-1:]):
        folder = Path(snapshot_download(source, allow_patterns=patterns, ignore_patterns=["onnx/*", "openvino/*"]))
    return folder
