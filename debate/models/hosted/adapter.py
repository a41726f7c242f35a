"""The adapter for hosted models, whichever SDK their service needs."""

import contextlib
import json
import math
import re
import threading
from functools import partial
from importlib import import_module

import anyio
import anyio.to_thread

from debate.core.config.settings import Capability
from debate.core.model_name import ModelName
from debate.errors import AccountError, Coded, ContextError, ModelError, TransientError
from debate.models.hosted.errors import ProviderErrorInfo, ServiceError, redact
from debate.models.hosted.parameters import RequestBuilder, with_local_features
from debate.models.hosted.pricing import Pricing
from debate.models.hosted.prompt_cache import CacheWrites
from debate.models.hosted.servers import QueuedDeadlines, can_identify, identify
from debate.models.hosted.services import Service
from debate.models.hosted.tokens import TokenBounds
from debate.models.hosted.wire import (
    MAX_SEARCH_REQUESTS,
    ModelEntry,
    OverrunError,
    ProviderClient,
    ProviderRequest,
    ProviderResponse,
    likely_tokens,
)
from debate.models.protocol import DeadlineError, Observer, Reply, Request, ServerInfo, SettingError
from debate.models.replies import choice_odds, fits, parse_json
from debate.records import Call, Usage
from debate.text.sentences import estimate_tokens

# The SDKs share dependencies, which concurrent imports could see partly initialised.
_IMPORT_LOCK = threading.Lock()
_CHECK_SECONDS = 10
_OVERRUN = "closed after the output cap"
_SEARCH_RESULT_TOKENS = 40_000  # no service bounds them; twice the most in recordings of one search
_COMMON_CONTEXTS = (2048, 4096, 8192)
# What reading a reply raises when it is an HTML page, broken JSON, or JSON of another shape.
PARSE_ERRORS = (ValueError, TypeError, AttributeError, LookupError, RecursionError)
_DENSE_SCRIPTS = re.compile("[\u3040-\u9fff\uac00-\ud7af]+")


class Connection:
    """One account's SDK client, created when the first request needs it."""

    def __init__(self, service: Service, *, queue_length: int = 0) -> None:
        self.service = service
        self.server: ServerInfo | None = None
        self.deadlines = QueuedDeadlines(queue_length if service.dialect == "compatible" else 0)
        self._client: ProviderClient | None = None
        self._ollama: ProviderClient | None = None
        self._lock = anyio.Lock()

    async def open(self, spec: str) -> ProviderClient:
        """An SDK takes seconds to import, so that happens in a thread and does not block the display."""
        if problem := self.service.key_problem(spec):
            raise AccountError(problem)
        if self._client is not None:
            return self._client
        async with self._lock:
            self._client = self._client or await anyio.to_thread.run_sync(self._create, abandon_on_cancel=True)
            return self._client

    async def open_chat(self, spec: str) -> ProviderClient:
        """As `open`, but a real Ollama server gets the client for its own API."""
        if can_identify(self.service) and not self.service.key_problem(spec):
            async with self._lock:
                if self.server is None or self.server.kind == "unreachable":
                    self.server = ServerInfo(kind="unreachable")
                    with anyio.move_on_after(_CHECK_SECONDS):
                        self.server = await identify(self.service)
        if self.server is None or self.server.kind != "ollama":
            return await self.open(spec)
        from debate.models.hosted.ollama import OllamaClient

        self._ollama = self._ollama or OllamaClient(self.service)
        return self._ollama

    async def aclose(self) -> None:
        clients, self._client, self._ollama = (self._client, self._ollama), None, None
        for client in filter(None, clients):
            await client.aclose()

    def _create(self) -> ProviderClient:
        module = "openai" if self.service.dialect == "compatible" else self.service.dialect
        try:
            with _IMPORT_LOCK:
                client: ProviderClient = import_module(f"debate.models.hosted.{module}").Client(self.service)
                return client
        except (ImportError, OSError, ValueError) as error:
            raise ModelError(
                f"Cannot set up the client for {self.service.name} ({type(error).__name__}: {error}). "
                "Check the proxy and certificate variables in your environment, or install the package again."
            ) from None


class HostedModel:
    """Its replies may be empty or contain reasoning. The `Validated` wrapper handles both."""

    def __init__(
        self, spec: str, connection: Connection, capability: Capability, pricing: Pricing, *, deadline: float
    ) -> None:
        self.name = spec
        self._model = ModelName(spec).id
        self._connection = connection
        self._service = connection.service
        self._builder = RequestBuilder(self._model, self._service.dialect, capability)
        self._pricing = pricing
        self._bounds = TokenBounds(self._service.dialect)
        self._cache_writes = CacheWrites()
        self._deadline = deadline
        self._warned_of_truncation = False
        self._is_looked_up = False

    async def quote(self, request: Request) -> Usage:
        """The most that `request` could consume and cost; nothing if the model is free."""
        await self._prepare()
        if self._pricing.is_free:
            return Usage()
        outgoing = self._builder.build(request, stream=False)
        is_marked = outgoing.recurs or outgoing.shared > 0
        caches_only_marked = outgoing.explicit_cache or self._service.dialect == "anthropic"
        tokens = self._bounds.input(outgoing), self._bounds.output(outgoing)
        if request.search:
            times = MAX_SEARCH_REQUESTS if self._service.dialect == "anthropic" else 1
            read, written = tokens[0] + _SEARCH_RESULT_TOKENS, tokens[1]
            return self._pricing.worst_case(times * read, times * written, searches=times)
        return self._pricing.worst_case(*tokens, may_cache=is_marked or not caches_only_marked)

    async def complete(self, request: Request, observer: Observer) -> Reply:
        client = await self._connection.open_chat(self.name)
        async with self._cache_writes.turn(request) as begun:
            return await self._complete(client, request, observer, begun)

    async def _complete(
        self, client: ProviderClient, request: Request, observer: Observer, begun: anyio.Event | None
    ) -> Reply:
        """Other requests wait for `begun`. So the reply is streamed, and its first text sets that."""

        def on_text(text: str) -> None:
            if begun:
                begun.set()
            observer.text(text)

        if host := self._pricing.remote_host:
            observer.notice(
                Coded(
                    f"{self.name} runs at {host}, so its prompts leave this machine.",
                    "model-remote",
                    model=self.name,
                    host=host,
                )
            )
        outgoing = self._builder.build(request, stream=observer.streaming or observer.has_budget or bool(begun))
        server = self._server
        if server and server.is_known:
            outgoing = with_local_features(outgoing, request, server)
        elif request.choices:
            raise ModelError(f"{self.name} cannot give the odds of choices. Use `local` for that.")
        if server and server.kind == "ollama" and outgoing.prefill:  # llama.cpp echoes the prefill
            observer.text(outgoing.prefill)
        response = ProviderResponse(on_text, outgoing.output_limit)
        failure: ProviderErrorInfo | ModelError | None = None
        is_whole = False
        try:
            failure = await self._send(client, outgoing, response)
            # The counts in a stream are running totals until it gives a reason for its end.
            has_ended = bool(response.reason) and response.reason != _OVERRUN
            is_whole = not failure and (has_ended or not outgoing.stream)
        finally:
            has_begun = response.chunks or response.thoughts or response.input_tokens
            rejected = isinstance(failure, ProviderErrorInfo) and not (failure.may_be_billed or has_begun)
            usage = Usage() if rejected else self._usage(outgoing, response, observer, is_whole=is_whole)
            observer.settle(Call(model=self.name, usage=usage), None)
        # Raised outside the `except` block, so that it has no link to the SDK's error, which contains the key.
        if isinstance(failure, ProviderErrorInfo):
            raise self._error(failure, request, outgoing, observer)
        if failure:
            raise failure
        if response.finish == "refused":
            raise ProviderErrorInfo.refusal(self.name, redact(response.reason, self._service))
        if response.finish is None:
            how = f"with `{redact(response.reason, self._service)}`" if response.reason else "with no finish reason"
            raise TransientError(f"The reply from {self.name} ended {how}, so it is not whole.")
        self._warn_of_truncation(outgoing, response, observer)
        served = response.model if isinstance(response.model, str) else None
        if served and served != self._model:
            served = redact(served, self._service)
        reply = partial(Reply, model=self.name, usage=usage, served=served)
        if request.search:
            if response.search_error and not response.hits:
                raise ModelError(
                    f"The search tool of {self.name} answered `{redact(response.search_error, self._service)}`."
                )
            return reply(text="", hits=tuple(response.hits))
        if request.choices:
            return reply(text="", odds=choice_odds(request.choices, response.logprobs))
        text = "".join(response.chunks)
        if request.schema is not None and not text.strip() and response.finish == "stop":
            # Where a schema keeps a model from closing its reasoning, the server files the JSON under that.
            data = parse_json("".join(response.thoughts), request.schema)
            text = json.dumps(data, ensure_ascii=False) if data and fits(data, request.schema) else ""
        text = text if text.startswith(outgoing.prefill) else outgoing.prefill + text
        return reply(text=text, truncated=response.finish == "length", sent=outgoing.sent())

    async def check(self) -> ServerInfo:
        client = await self._connection.open_chat(self.name)
        entry, refusal = ModelEntry(), None
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._pricing.load)
            with anyio.move_on_after(min(_CHECK_SECONDS, self._deadline)), contextlib.suppress(*PARSE_ERRORS):
                try:
                    entry = await client.check_model(self._model)
                    self._pricing.remote_host = entry.remote_host or self._pricing.remote_host
                    self._is_looked_up = True
                except ServiceError as error:
                    info = ProviderErrorInfo(error, self.name, self._service)
                    refusal = info.error() if info.bad_key or (info.status == 404 and info.model_missing) else None
                except ModelError as error:
                    refusal = error
        if refusal:
            raise refusal
        server = self._server or ServerInfo(kind="other")
        # The window is cached with the look-up, so that a rerun need not load the price data for it.
        window = server.context_tokens or entry.context_tokens or self._pricing.context_tokens
        return server.model_copy(update={"context_tokens": window})

    async def aclose(self) -> None:
        await self._connection.aclose()

    @property
    def _server(self) -> ServerInfo | None:
        server, host = self._connection.server, self._pricing.remote_host
        return server.model_copy(update={"remote_host": host}) if server and host else server

    async def _prepare(self) -> None:
        """Load the prices, and ask Ollama where the model runs: a cached `check` did not get this far."""
        await self._pricing.load()
        if self._service.name == "ollama" and not self._is_looked_up:
            await self._connection.open_chat(self.name)
            if self._server and self._server.kind == "ollama":
                await self.check()
        if self._pricing.remote_host:  # Ollama's cloud accepts a schema, and ignores it
            self._builder.omit("schema")

    async def _send(
        self, client: ProviderClient, outgoing: ProviderRequest, response: ProviderResponse
    ) -> ProviderErrorInfo | ModelError | None:
        """Returns the error, if there is one."""
        try:
            async with self._connection.deadlines.limit(self._deadline):
                await client.send(outgoing, response)
                return None
        except OverrunError:
            response.finish, response.reason = "length", _OVERRUN
            return None
        except ServiceError as error:
            return ProviderErrorInfo(error, self.name, self._service)
        except PARSE_ERRORS:
            return TransientError(
                f"{self._service.host} sent something other than a reply from {self.name}, such as a web page. "
                "Check the address, and any proxy on the way."
            )
        return DeadlineError(f"{self.name} did not finish in {self._deadline:g} s (`limits.deadline_seconds`).")

    def _error(
        self, info: ProviderErrorInfo, request: Request, outgoing: ProviderRequest, observer: Observer
    ) -> ModelError:
        error = info.error()
        if info.needs_other_api and self._service.dialect == "openai" and not outgoing.responses:
            self._builder.omit("chat")
            return SettingError(f"{self.name} is not served by Chat Completions, so Responses is used.")
        if info.per_minute:
            if not self._builder.fit_per_minute(outgoing, *info.per_minute):
                return error
            observer.notice(
                Coded(
                    f"{self.name} allows {info.per_minute[0]:,} tokens a minute, so its output cap is lowered.",
                    "setting-dropped",
                    model=self.name,
                )
            )
            return SettingError(str(error))
        setting = self._builder.rejected_setting(request, outgoing, info)
        # Some servers count the cap against the context window, so less room may make the prompt fit.
        if setting and (type(error) is ModelError or (isinstance(error, ContextError) and setting == "thinking_room")):
            if notice := self._builder.omit(setting):
                observer.notice(Coded(f"{self.name} {notice}.", "setting-dropped", model=self.name))
            return SettingError(f"{self.name} refused a setting ({redact(info.message, self._service)}).")
        return error

    def _usage(
        self, outgoing: ProviderRequest, response: ProviderResponse, observer: Observer, *, is_whole: bool
    ) -> Usage:
        """The service's counts. Those that it did not give are at their worst, if the reply was cut or has a budget."""
        read, written, worst = response.input_tokens, response.output_tokens, observer.worst_case
        if is_whole and read and not (self._pricing.is_free or outgoing.search):
            self._bounds.record(outgoing, response, worst.input_tokens)
        if worst.cost_usd != 0 and (observer.has_budget or not is_whole):
            if not read:
                return worst
            if not (is_whole and (written or response.finish in (None, "refused"))):
                written = max(written, worst.output_tokens)
        elif not (is_whole and written):
            written = max(written, math.ceil(likely_tokens("".join((*response.thoughts, *response.chunks)))))
        read = read or math.ceil(likely_tokens(outgoing.prompt)) + outgoing.picture_tokens
        cached, searches = response.cache_read, response.searches
        cost = self._pricing.cost(read, written, read=cached, written=response.cache_written, searches=searches)
        return Usage(
            input_tokens=read, output_tokens=written, cached_input_tokens=cached, cost_usd=cost, searches=searches
        )

    def _warn_of_truncation(self, outgoing: ProviderRequest, response: ProviderResponse, observer: Observer) -> None:
        if self._warned_of_truncation or not response.input_tokens:
            return
        prompt = outgoing.prompt
        # The best tokenizers reach about five Latin characters to a token, or two Japanese ones.
        dense = 0 if prompt.isascii() else sum(map(len, _DENSE_SCRIPTS.findall(prompt)))
        fewest = len(prompt) / 7 + dense / 5
        is_full = response.input_tokens in _COMMON_CONTEXTS and response.input_tokens < estimate_tokens(prompt)
        if is_full or response.input_tokens < fewest - 32:
            self._warned_of_truncation = True
            observer.notice(
                Coded(
                    f"{self.name} counted {response.input_tokens:,} prompt tokens where about "
                    f"{estimate_tokens(prompt):,} were sent, so the server probably truncated the prompt. "
                    "Raise its context length"
                    + (", with OLLAMA_CONTEXT_LENGTH." if self._service.name == "ollama" else "."),
                    "prompt-truncated",
                    model=self.name,
                )
            )
