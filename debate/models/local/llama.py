"""The adapter for llama.cpp. One instance holds one set of weights and batches every seat's requests."""

import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import Any

import anyio
import anyio.from_thread
import anyio.to_thread

from debate.core.config.settings import LocalSettings
from debate.core.model_name import ModelName
from debate.errors import ContextError, ModelError, TransientError
from debate.models.local import download
from debate.models.local.heads import heads
from debate.models.local.server import start_server
from debate.models.local.states import StateReader
from debate.models.protocol import Observer, Reply, Request
from debate.models.replies import choice_odds
from debate.records import Usage
from debate.text.sentences import estimate_tokens

Chunk = dict[str, Any]
_LEAN_SLOTS = 2


class EmbeddedModel:
    """`local:NAME`. The weights load at the first request, so a rerun from the cache never loads them.

    In a shared context, each token is computed against the prompts of all slots. A `lean` model keeps the
    transcript in one context. Requests that do not go on from it, such as the check of a claim, use another.
    """

    def __init__(self, spec: str, settings: LocalSettings, lean: bool = False) -> None:
        self.name = spec
        self._source = ModelName(spec).id
        self.fingerprint = download.fingerprint(self._source) if download.is_path(self._source) else "hub"
        self._settings = settings
        self._contexts = min(_LEAN_SLOTS, settings.parallel) if lean else 0
        self._server: Any = None
        self._readers = cache(partial(StateReader, self._source, threads=settings.threads))
        self._served: str | None = None
        self._loading = threading.Lock()
        self._reserved: list[int] = []
        self._freed = anyio.Condition()

    async def check(self) -> None:
        await anyio.to_thread.run_sync(download.fetch, self._source, abandon_on_cancel=True)

    async def complete(self, request: Request, observer: Observer) -> Reply:
        if request.head:
            return await self._classify(request)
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
            body = _body(request)
            if self._contexts:
                body["id_slot"] = 0 if request.recurs else self._contexts - 1
            try:
                await anyio.to_thread.run_sync(self._generate, body, receive, abandon_on_cancel=True)
            finally:
                cancelled.set()
        return self._reply(request, chunks)

    async def aclose(self) -> None:
        self._server = None
        self._readers.cache_clear()

    async def _classify(self, request: Request) -> Reply:
        head = heads()[request.head]
        read = self._readers(head.layers).read
        async with self._reserve_context(self._settings.context_tokens):  # alone: each server uses every core
            state, tokens = await anyio.to_thread.run_sync(read, request.messages[0].text, abandon_on_cancel=True)
        return Reply(model=self.name, text="", usage=Usage(input_tokens=tokens), odds=head.odds(state))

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
        with self._loading:
            if self._server is None:
                self._server = self._load()
            server = self._server
        try:
            server.handle_chat_completions(body, receive)
        except (RuntimeError, ValueError) as error:
            raise ModelError(f"{self.name} cannot take this request ({error}). Try another model.") from None

    def _load(self) -> Any:
        file = download.fetch(self._source)
        self._served = f"{file.name} ({file.stat().st_size:,} bytes)"
        return start_server(self._source, file, self._settings.threads, self._configure)

    def _configure(self, params: Any) -> None:
        params.n_ctx = self._settings.context_tokens * (self._contexts or 1)
        params.n_parallel = self._contexts or self._settings.parallel
        params.kv_unified = not self._contexts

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
