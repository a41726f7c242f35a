"""The adapter for llama.cpp. One instance holds one set of weights and batches every seat's requests."""

import os
import secrets
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import anyio
import anyio.from_thread
import anyio.to_thread

from debate.core.model_name import ModelName
from debate.core.settings import LocalSettings
from debate.errors import ContextError, ModelError, TransientError
from debate.models.local import download
from debate.models.local.heads import heads
from debate.models.local.requirements import import_llama_cpp
from debate.models.protocol import Observer, Reply, Request
from debate.models.replies import choice_odds
from debate.records import Usage
from debate.text.sentences import estimate_tokens

Chunk = dict[str, Any]
_LEAN_SLOTS = 2


class EmbeddedModel:
    """`local:NAME`. The weights load at the first request, so a rerun from the cache never loads them.

    In a shared context, each token is computed against the prompts of all slots. A `lean` model keeps two long
    prefixes, the transcript and the judge's, so it gets a context for each.
    """

    def __init__(self, spec: str, settings: LocalSettings, lean: bool = False) -> None:
        self.name = spec
        self._source = ModelName(spec).id
        self.fingerprint = download.fingerprint(self._source) if download.is_path(self._source) else "hub"
        self._settings = settings
        self._free_slots = list(range(min(_LEAN_SLOTS, settings.parallel))) if lean else []
        self._contexts = len(self._free_slots)
        self._slots: dict[str, int] = {}
        self._server: Any = None
        self._served: str | None = None
        self._loading = threading.Lock()
        self._reserved: list[int] = []
        self._freed = anyio.Condition()

    async def check(self) -> None:
        await anyio.to_thread.run_sync(download.fetch, self._source, abandon_on_cancel=True)

    async def complete(self, request: Request, observer: Observer) -> Reply:
        if request.head:
            state, usage = await self.hidden_state(request.messages[0].text)
            odds = heads()[request.head].odds(state)
            return Reply(model=self.name, text="", usage=usage, odds=odds, served=self._served)
        chunks: list[Chunk] = []
        cancelled = threading.Event()

        def receive(chunk: Chunk) -> bool:
            chunks.append(chunk)
            if observer.streaming and (delta := _text([chunk])) and not cancelled.is_set():
                try:
                    anyio.from_thread.run_sync(observer.text, delta)
                except RuntimeError:  # the event loop has closed
                    return True
            return cancelled.is_set()

        if request.prefill and observer.streaming and not request.choices:
            observer.text(request.prefill)
        size = sum(estimate_tokens(text) for text in (request.system, *(m.text for m in request.messages)))
        async with self._reserve_context(size * 5 // 4 + request.max_tokens + 64):
            body = _body(request) | ({"id_slot": self._slot_for(request.system)} if self._contexts else {})
            try:
                await anyio.to_thread.run_sync(self._generate, body, receive, abandon_on_cancel=True)
            finally:
                cancelled.set()
        return self._reply(request, chunks)

    async def hidden_state(self, prompt: str) -> tuple[list[float], Usage]:
        """The last layer's state at the last token of `prompt`, which is read with no chat template, at length 1."""
        async with self._reserve_context(self._settings.context_tokens):  # alone, or it might take a busy slot's turn
            result = await anyio.to_thread.run_sync(self._embed, prompt, abandon_on_cancel=True)
        if "data" not in result:
            raise ModelError(f"{self.name} cannot read this text ({result.get('error', result).get('message')}).")
        return result["data"][0]["embedding"], Usage(input_tokens=result["usage"]["prompt_tokens"])

    async def aclose(self) -> None:
        self._server = None

    def _slot_for(self, system: str) -> int:
        """The slot that holds this system text, or else the one that was used longest ago."""
        if system not in self._slots and not self._free_slots:
            self._free_slots.append(self._slots.pop(next(iter(self._slots))))
        self._slots[system] = self._slots.pop(system) if system in self._slots else self._free_slots.pop()
        return self._slots[system]

    @asynccontextmanager
    async def _reserve_context(self, size: int) -> AsyncIterator[None]:
        """Wait for `size` free tokens. Requests share one context, and all of them fail if they overflow it."""
        async with self._freed:
            while self._reserved and (
                len(self._reserved) >= self._settings.parallel
                or sum(self._reserved) + size > self._settings.context_tokens
            ):
                await self._freed.wait()
            self._reserved.append(size)
        try:
            yield
        finally:
            with anyio.CancelScope(shield=True):
                async with self._freed:
                    self._reserved.remove(size)
                    self._freed.notify_all()

    def _generate(self, body: dict[str, Any], receive: Callable[[Chunk], bool]) -> None:
        server = self._loaded()
        try:
            server.handle_chat_completions(body, receive)
        except (RuntimeError, ValueError) as error:
            raise ModelError(f"{self.name} cannot take this request ({error}). Try another model.") from None

    def _embed(self, prompt: str) -> Chunk:
        server = self._loaded()
        try:
            return dict(server.handle_embeddings({"input": prompt}))
        except (RuntimeError, ValueError) as error:
            return {"message": str(error)}

    def _loaded(self) -> Any:
        with self._loading:
            if self._server is None:
                file = download.fetch(self._source)
                self._served = f"{file.name} ({file.stat().st_size:,} bytes)"
                self._server = start_server(self._source, file, self._settings.threads, self._configure)
            return self._server

    def _configure(self, params: Any) -> None:
        params.n_ctx = self._settings.context_tokens * (self._contexts or 1)
        params.n_parallel = self._contexts or self._settings.parallel
        params.kv_unified = not self._contexts
        params.embedding = True
        params.pooling_type = import_llama_cpp().llama_pooling_type.LLAMA_POOLING_TYPE_LAST
        # A request for a hidden state cannot name its slot. It gets the most similar one, which is not the transcript's.
        params.slot_prompt_similarity = 0.001

    def _reply(self, request: Request, chunks: list[Chunk]) -> Reply:
        if error := next((chunk["error"] for chunk in chunks if "error" in chunk), None):
            if error.get("type") == "exceed_context_size_error":
                raise ContextError(
                    f"The prompt ({error['n_prompt_tokens']} tokens) is too long for {self.name} "
                    f"({error['n_ctx']}). Raise local.context_tokens or lower context.tokens in config.yaml."
                )
            raise TransientError(f"{self.name} failed: {error.get('message')}")
        choices = [choice for chunk in chunks for choice in chunk.get("choices", ())]
        finish = next((choice["finish_reason"] for choice in choices if choice.get("finish_reason")), None)
        if finish is None:
            raise TransientError(f"{self.name} stopped in the middle of its reply.")
        counts: dict[str, Any] = next((chunk["usage"] for chunk in chunks if chunk.get("usage")), {})
        usage = Usage(
            input_tokens=counts.get("prompt_tokens", 0),
            output_tokens=counts.get("completion_tokens", 0),
            cached_input_tokens=counts.get("prompt_tokens_details", {}).get("cached_tokens", 0),
        )
        if request.choices:
            steps = [step for choice in choices for step in (choice.get("logprobs") or {}).get("content", ())]
            odds = dict.fromkeys(request.choices, 0.0) | choice_odds(request.choices, steps)
            return Reply(model=self.name, text="", usage=usage, odds=odds, served=self._served)
        text = _text(chunks)
        return Reply(
            model=self.name,
            text=text if text.startswith(request.prefill) else request.prefill + text,
            truncated=finish == "length",
            sent={**request.sampling, "max_tokens": request.max_tokens},
            usage=usage,
            served=self._served,
        )


def start_server(source: str, file: Path, threads: int | None, configure: Callable[[Any], None]) -> Any:
    """Load `file`, the weights of the model `source`. `configure` sets the sizes in llama.cpp's parameters."""
    xllamacpp = import_llama_cpp()
    params = xllamacpp.CommonParams()
    params.model.path = str(file)
    configure(params)
    params.cache_ram_mib = 0  # otherwise up to 8 GB of old prompts are kept
    params.cache_idle_slots = False
    params.warmup = False
    if not xllamacpp.get_device_info()[1:]:  # on a CPU, flash attention slows generation by a third
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.verbosity = -1
    # Mapped weights would stay in memory beside the copy that is rearranged for the CPU.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    if threads := threads or _allowed_cores():
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    # The library always opens a loopback port. We call the library directly, so the key is never shared.
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [secrets.token_urlsafe(32)]
    params.cors_origins = "https://closed.invalid"
    params.ui = False
    params.endpoint_slots = False
    params.endpoint_metrics = True
    try:
        server = xllamacpp.Server(params)
        server.handle_metrics()  # waits for its loop to start: a server that is freed before then hangs
        return server
    except RuntimeError:
        raise ModelError(
            f"llama.cpp cannot load {file}. There is too little memory (choose a smaller model, or lower "
            f"local.context_tokens), or the file is damaged. {download.repair_advice(source, file)}"
        ) from None


def _body(request: Request) -> dict[str, Any]:
    turns = [("system", request.system), *((m.role, m.text) for m in request.messages), ("assistant", request.prefill)]
    body: dict[str, Any] = {
        # A chat template's control tokens inside a topic or speech would end the message, so break them up.
        "messages": [{"role": role, "content": text.replace("<|", "< |")} for role, text in turns if text],
        "max_tokens": request.max_tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
        "chat_template_kwargs": {"enable_thinking": False},
        **request.sampling,
    }
    if request.stop:
        body["stop"] = list(request.stop)
    if request.grammar:
        body["grammar"] = request.grammar
    if request.schema:
        body["response_format"] = {"type": "json_schema", "json_schema": {"schema": dict(request.schema)}}
    if request.choices:
        body |= {"max_tokens": 1, "logprobs": True, "top_logprobs": 40}
    return body


def _text(chunks: list[Chunk]) -> str:
    return "".join(choice["delta"].get("content") or "" for chunk in chunks for choice in chunk.get("choices", ()))


def _allowed_cores() -> int | None:
    """llama.cpp counts the machine's cores, and is very slow if this process may use fewer."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    return allowed if allowed and (allowed <= 4 or allowed < (os.cpu_count() or 0)) else None
