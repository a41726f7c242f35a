"""Read a model's hidden state, for the trained heads."""

import threading
from typing import Any

from debate.errors import ModelError
from debate.models.local import download
from debate.models.local.requirements import import_llama_cpp, require_memory_for_judge
from debate.models.local.server import start_server

_CONTEXT_TOKENS = 4096


class StateReader:
    """Runs the first `layers` of the model `source`. They load at the first prompt."""

    def __init__(self, source: str, layers: int, *, threads: int | None = None) -> None:
        self._source = source
        self._layers = layers
        self._threads = threads
        self._server: Any = None
        self._reading = threading.Lock()

    def read(self, prompt: str) -> tuple[list[float], int]:
        """The state at the last token, scaled to length 1, and the number of tokens. It blocks."""
        with self._reading:
            if self._server is None:
                file = download.fetch_layers(self._source, self._layers)
                require_memory_for_judge(download.fetch(self._source), file)
                self._server = start_server(self._source, file, self._threads, _configure)
            try:
                result = self._server.handle_embeddings({"input": prompt})
            except (RuntimeError, ValueError) as error:
                result = {"message": str(error)}
        if "data" not in result:
            raise ModelError(f"{self._source} cannot read this text ({result.get('error', result).get('message')}).")
        return result["data"][0]["embedding"], result["usage"]["prompt_tokens"]


def _configure(params: Any) -> None:
    params.n_ctx = _CONTEXT_TOKENS
    params.n_parallel = 1
    params.embedding = True
    params.pooling_type = import_llama_cpp().llama_pooling_type.LLAMA_POOLING_TYPE_LAST
