"""The embedding model of one run, which serves both its documents and its memory."""

from collections.abc import Iterable, Sequence

import anyio

from debate.core.model_name import EMBEDDED, ModelName
from debate.engine.client import CallObserver, ModelClient
from debate.errors import BudgetError, Coded, InputError, ModelError
from debate.models.embeddings import Vectors
from debate.models.registry import ModelRegistry

_PROGRESS_SECONDS = 10


def embedding_model(setting: str | None, models: Iterable[str]) -> str | None:
    """The model for a run on `models`. By default only a run that uses the embedded model has one."""
    if not setting:
        return EMBEDDED if any(ModelName(model).kind == "embedded" for model in models) else None
    return None if setting == "off" else setting


class Embeddings:
    def __init__(self, model: str | None, client: ModelClient, registry: ModelRegistry) -> None:
        self.model = model
        """None after a failure too, or every later turn would wait through the same retries."""
        self._client = client
        self._registry = registry
        self._lock = anyio.Lock()

    async def embed(self, texts: Sequence[str]) -> "Vectors | None":
        """None if there is no model. A failure is logged as a notice, not raised."""
        shown = anyio.current_time()

        def progress(done: int, total: int) -> None:
            nonlocal shown
            if done < total and anyio.current_time() - shown >= _PROGRESS_SECONDS:
                shown = anyio.current_time()
                self._client.listener.notice(f"Preparing the search by meaning: {done:,} of {total:,} passages.")

        async with self._lock:
            if self.model is None:
                return None
            try:
                embedder = self._registry.embedder(self.model)
                return await embedder.embed(texts, CallObserver(self._client, "embedding"), progress)
            except (ModelError, BudgetError, InputError) as error:
                self.model = None
                self._client.notice(
                    Coded(
                        f"Search goes on by full text alone, as `memory.embedding` failed. {error}", "embedding-failed"
                    )
                )
                return None
