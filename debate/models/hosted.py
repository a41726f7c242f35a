"""The adapter for hosted models, whichever SDK their service needs."""

import contextlib
import json
import re
import threading
from dataclasses import replace

import anyio
import anyio.to_thread

from debate.core.settings import Capability
from debate.errors import AccountError, ContextError, ModelError, TransientError
from debate.models.http import (
    ProviderClient,
    ProviderErrorInfo,
    ProviderRequest,
    ProviderResponse,
    ServiceError,
    redact,
)
from debate.models.protocol import Observer, Reply, Request, SettingError
from debate.models.routes import Pricing, Service
from debate.records import Call, Usage
from debate.text.sentences import estimate_tokens

# What may be sent to one model: what the config says, less what the service has refused since.

_DEFAULT_THINKING_ROOM = 4096
_OTHER_CAP_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_UNKNOWN = r"unsupported|not supported|unrecognized|unknown|unexpected|extra_forbidden|not permitted"
_CONSEQUENCES = {
    "schema": "does not take a response schema, so JSON is asked for in the prompt",
    "system": "does not take a system prompt, so that text opens the first message",
    "thinking_room": "has no room for thinking in its output cap, so none is added",
    "stream_options": "does not take `stream_options`, so token counts may be estimates",
}


class RequestBuilder:
    def __init__(self, model: str, dialect: str, capability: Capability) -> None:
        self._model = model
        self._dialect = dialect
        self._capability = capability
        self._cap_name = "max_completion_tokens" if dialect == "openai" else "max_tokens"
        self._refused: set[str] = set()

    def question(self, request: Request, *, stream: bool) -> ProviderRequest:
        capability, refused = self._capability, self._refused
        system, messages, schema = request.system, request.messages, request.schema
        if schema is not None and "schema" in refused:
            order = f"Reply with one JSON object and nothing else. Its JSON schema: {json.dumps(dict(schema))}"
            messages, schema = (*messages[:-1], replace(messages[-1], text=f"{messages[-1].text}\n\n{order}")), None
        if system and "system" in refused:
            messages, system = (replace(messages[0], text=f"{system}\n\n{messages[0].text}"), *messages[1:]), ""
        room = capability.thinking_room
        if refused & {"effort", "thinking"}:  # the model may now think as long as it likes
            room = max(room, _DEFAULT_THINKING_ROOM)
        return ProviderRequest(
            model=self._model,
            system=system,
            recurs=request.recurs,
            messages=messages,
            cap=request.max_tokens + (0 if "thinking_room" in refused else room),
            cap_name=_OTHER_CAP_NAME[self._cap_name] if "cap_name" in refused else self._cap_name,
            sampling={
                name: value
                for name, value in request.sampling.items()
                if name in capability.sampling and name not in refused
            },
            effort=None if "effort" in refused else capability.effort,
            thinking=capability.thinking if self._dialect == "anthropic" and "thinking" not in refused else None,
            schema=schema,
            stream=stream,
            stream_usage=stream and self._dialect in ("openai", "compatible") and "stream_options" not in refused,
        )

    def culprit(self, request: Request, question: ProviderRequest, complaint: ProviderErrorInfo) -> str | None:
        """The setting of `question` that the service objects to, if it is one that can be done without."""
        if complaint.status not in (400, 422, 501):
            return None
        # The field that should name the parameter sometimes says "model", so the message is searched after it.
        text = f"{complaint.parameter} {complaint.message}".lower()
        patterns = {name: name.replace("_", ".?") for name in question.sampling}
        patterns |= {name: rf"{patterns[name]}|\bpenalt" for name in patterns if name.endswith("penalty")}
        renamable = self._dialect in ("openai", "compatible") and question.cap_name == self._cap_name
        optional = {
            "thinking": (question.thinking, "thinking"),
            "effort": (question.effort, "effort|thinking|reasoning"),
            "stream_options": (question.stream_usage, "stream_options|include_usage"),
            "schema": (question.schema is not None, r"schema|response.?format|\.format|structured output|json mode"),
            "system": (question.system, r"(role|messages).{0,40}\bsystem\b|system.?(role|instruction|message|prompt)"),
            "cap_name": (renamable and re.search(_UNKNOWN, text), question.cap_name),
            "thinking_room": (question.cap > request.max_tokens, r"max.?(completion|output)?.?tokens|the completion"),
        }
        patterns |= {name: pattern for name, (was_sent, pattern) in optional.items() if was_sent}
        # In "temperature is not supported with this effort", the first one named is at fault.
        named = {name: found.start() for name, pattern in patterns.items() if (found := re.search(pattern, text))}
        return min(named, key=named.__getitem__, default=None)

    def give_up(self, setting: str) -> str | None:
        """Leave `setting` out from now on. Returns what to tell the user, the first time only."""
        known = setting in self._refused
        self._refused.add(setting)
        if known or setting == "cap_name":  # the same cap under its other name changes nothing
            return None
        return _CONSEQUENCES.get(setting, f"does not take `{setting}`, so it is no longer sent")


# One account's SDK client, made when the first request needs it.

# The SDKs share dependencies, and threads that import those at once can see them half made.
_IMPORTING = threading.Lock()


class Connection:
    def __init__(self, service: Service) -> None:
        self.service = service
        self._wire: ProviderClient | None = None
        self._opening = anyio.Lock()

    async def open(self) -> ProviderClient:
        """An SDK takes seconds to import, so that happens in a thread while the screen keeps moving."""
        if self._wire is not None:
            return self._wire
        async with self._opening:
            self._wire = self._wire or await anyio.to_thread.run_sync(self._make, abandon_on_cancel=True)
            return self._wire

    async def aclose(self) -> None:
        wire, self._wire = self._wire, None
        if wire:
            await wire.aclose()

    def _make(self) -> ProviderClient:
        try:
            with _IMPORTING:
                return _wire_for(self.service)
        except (ImportError, OSError, ValueError) as error:
            raise ModelError(
                f"Cannot set up the client for {self.service.name} ({type(error).__name__}: {error}). "
                "Check the proxy and certificate variables in your environment, or install the package again."
            ) from None


def _wire_for(service: Service) -> ProviderClient:
    if service.dialect == "anthropic":
        from debate.models.claude import ClaudeClient

        return ClaudeClient(service)
    if service.dialect == "google":
        from debate.models.gemini import GeminiClient

        return GeminiClient(service)
    from debate.models.chat import ChatClient

    return ChatClient(service)


# A hosted model: one request in, one request out, in whichever dialect its service speaks.

_LOOK_UP_SECONDS = 10
# What reading a reply raises when it is an HTML page, broken JSON, or JSON of another shape.
_UNREADABLE = (ValueError, TypeError, AttributeError, LookupError, RecursionError)
_DENSE_SCRIPTS = re.compile("[\u3040-\u9fff\uac00-\ud7af]+")


class HostedModel:
    """Its replies may be empty or hold reasoning: `Vetted` sees to that, for every kind of model alike."""

    def __init__(
        self, spec: str, connection: Connection, capability: Capability, pricing: Pricing, *, deadline: float
    ) -> None:
        self.name = spec
        self._model = spec.partition(":")[2]
        self._connection = connection
        self._service = connection.service
        self._terms = RequestBuilder(self._model, self._service.dialect, capability)
        self._pricing = pricing
        self._deadline = deadline
        self._warned_of_truncation = False

    async def quote(self, request: Request) -> float | None:
        """The most that `request` could cost."""
        await self._pricing.load()
        question = self._terms.question(request, stream=False)
        return self._pricing.worst_case(estimate_tokens(_prompt(question) + str(question.schema or "")), question.cap)

    async def complete(self, request: Request, observer: Observer) -> Reply:
        if request.choices:
            raise ModelError(f"{self.name} cannot give the odds of choices. Use `local` for that.")
        wire = await self._wire()
        question = self._terms.question(request, stream=observer.streaming)
        answer = ProviderResponse(observer.text)
        outcome: ProviderErrorInfo | ModelError | None = None
        try:
            outcome = await self._send(wire, question, answer)
        finally:
            # A request that was cancelled or timed out is probably billed; one turned away is not.
            turned_away = isinstance(outcome, ProviderErrorInfo) and not (answer.pieces or answer.input_tokens)
            usage = Usage() if turned_away else self._usage(question, answer)
            observer.settle(Call(model=self.name, usage=usage), None)
        # Raised out here, our error keeps no link to the SDK's, which holds the key.
        if isinstance(outcome, ProviderErrorInfo):
            raise self._error(outcome, request, question, observer)
        if outcome:
            raise outcome
        if answer.ending == "refused":
            raise ProviderErrorInfo.refusal(self.name, redact(answer.reason, self._service))
        if answer.ending is None:
            how = f"with `{redact(answer.reason, self._service)}`" if answer.reason else "with no finish reason"
            raise TransientError(f"The reply from {self.name} ended {how}, so it is not whole.")
        self._watch_for_truncation(question, answer, observer)
        text = "".join(answer.pieces)
        return Reply(model=self.name, text=text, truncated=answer.ending == "cut", sent=question.sent(), usage=usage)

    async def check(self) -> None:
        wire = await self._wire()
        complaint = None
        async with anyio.create_task_group() as meanwhile:
            meanwhile.start_soon(self._pricing.load)
            with anyio.move_on_after(min(_LOOK_UP_SECONDS, self._deadline)), contextlib.suppress(*_UNREADABLE):
                try:
                    await wire.look_up(self._model)
                except ServiceError as error:
                    complaint = ProviderErrorInfo(error, self.name, self._service)
        if complaint and (complaint.bad_key or (complaint.status == 404 and complaint.names_model)):
            raise complaint.error()

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def _wire(self) -> ProviderClient:
        if problem := self._service.key_problem(self.name):
            raise AccountError(problem)
        return await self._connection.open()

    async def _send(
        self, wire: ProviderClient, question: ProviderRequest, answer: ProviderResponse
    ) -> ProviderErrorInfo | ModelError | None:
        """Returns what went wrong, if anything did."""
        try:
            with anyio.move_on_after(self._deadline):
                await wire.send(question, answer)
                return None
        except ServiceError as error:
            return ProviderErrorInfo(error, self.name, self._service)
        except _UNREADABLE:
            return TransientError(
                f"{self._service.host} sent something other than a reply from {self.name}, such as a web page. "
                "Check the address, and any proxy on the way."
            )
        return TransientError(f"{self.name} did not finish in {self._deadline:g} s (`limits.deadline_seconds`).")

    def _error(
        self, complaint: ProviderErrorInfo, request: Request, question: ProviderRequest, observer: Observer
    ) -> ModelError:
        error = complaint.error()
        setting = self._terms.culprit(request, question, complaint)
        # Some servers count the cap against the context window, so less room may make the prompt fit.
        if setting and (type(error) is ModelError or (isinstance(error, ContextError) and setting == "thinking_room")):
            if consequence := self._terms.give_up(setting):
                observer.notice(f"{self.name} {consequence}.")
            return SettingError(f"{self.name} refused a setting ({redact(complaint.message, self._service)}).")
        return error

    def _usage(self, question: ProviderRequest, answer: ProviderResponse) -> Usage:
        """As the service counted; estimated where it did not, or did not get to the end."""
        read = answer.input_tokens or estimate_tokens(_prompt(question))
        written = answer.output_tokens
        if not written or answer.ending is None:
            written = max(written, estimate_tokens("".join(answer.pieces)))
        cost = self._pricing.cost(read, written, read=answer.cache_read, written=answer.cache_written)
        return Usage(input_tokens=read, output_tokens=written, cached_input_tokens=answer.cache_read, cost_usd=cost)

    def _watch_for_truncation(self, question: ProviderRequest, answer: ProviderResponse, observer: Observer) -> None:
        if self._warned_of_truncation or not answer.input_tokens:
            return
        prompt = _prompt(question)
        # The best tokenizers reach about five Latin characters to a token, or two Japanese ones.
        dense = 0 if prompt.isascii() else sum(map(len, _DENSE_SCRIPTS.findall(prompt)))
        fewest = len(prompt) / 7 + dense / 5
        if answer.input_tokens < fewest - 32:
            self._warned_of_truncation = True
            observer.notice(
                f"{self.name} counted {answer.input_tokens:,} prompt tokens where about {estimate_tokens(prompt):,} "
                "were sent, so the server probably truncated the prompt. Raise its context length "
                "(for Ollama, with OLLAMA_CONTEXT_LENGTH)."
            )


def _prompt(question: ProviderRequest) -> str:
    return "\n".join((question.system, *(message.text for message in question.messages)))
