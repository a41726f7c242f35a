"""HTTP 200 answers in each service's dialect: one JSON document, or the events of a stream."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tests.loopback.caches import CacheUse
from tests.loopback.exchange import Fault, Received

THOUGHT = "Privately, the other side is right."
CHUNK = 5  # characters; short enough to split every tag

Json = dict[str, Any]


@dataclass(frozen=True)
class Script:
    kind: str
    text: str | None
    thought: str
    ending: int | None
    """An index into a dialect's finish reasons: whole, cut, refused."""
    prompt_tokens: int
    text_tokens: int
    thought_tokens: int
    cache: CacheUse

    def pieces(self) -> list[str]:
        text = self.text or ""
        return [text[at : at + CHUNK] for at in range(0, len(text), CHUNK)]

    def reason(self, *names: str) -> str | None:
        return None if self.ending is None else names[self.ending]


def count_tokens(text: str) -> int:
    return (len(text.encode()) + 3) // 4


def reply(
    request: Received, answer: str | Fault, count: Callable[[str], int] = count_tokens, cache: CacheUse | None = None
) -> list[Json]:
    """The events of the stream, or a list of the one document."""
    kind, text = ("whole", answer) if isinstance(answer, str) else (answer.kind, answer.text)
    silent = kind in ("null_content", "no_choices", "thinking_only", "reasoning_only", "refusal", "blocked_prompt")
    said = None if silent else "" if kind == "empty_text" else text
    endings = {"truncated": 1, "thinking_only": 1, "refusal": 2, "blocked_prompt": 2}
    script = Script(
        kind=kind,
        text=said,
        thought=text if kind == "reasoning_only" else THOUGHT if kind in ("reasoning", "thinking_only") else "",
        ending=None if kind in ("no_finish", "stream_error") else endings.get(kind, 0),
        prompt_tokens=8 if kind == "short_prompt" else count(request.system + request.user),
        text_tokens=count(said or ""),
        thought_tokens={"thinking_only": request.cap or 1, "reasoning": count(THOUGHT)}.get(kind, 0),
        cache=cache or CacheUse(),
    )
    if request.is_responses:
        return _responses(request, script)
    return {"anthropic": _anthropic, "google": _google}.get(request.provider, _openai)(request, script)


def _openai(request: Received, script: Script) -> list[Json]:
    counts = {"prompt_tokens": script.prompt_tokens, "completion_tokens": script.text_tokens + script.thought_tokens}
    usage = None if script.kind == "no_usage" else {**counts, "total_tokens": sum(counts.values())}
    if usage and any(script.cache):
        usage["prompt_tokens_details"] = {
            "cached_tokens": script.cache.read,
            "cache_write_tokens": script.cache.written,
        }
    finish = script.reason("stop", "length", "stop" if script.kind == "refusal" else "content_filter")
    opening: Json = {"role": "assistant", "refusal": "I cannot help with that." if script.kind == "refusal" else None}
    if script.thought:
        opening["reasoning_content"] = script.thought

    def document(choices: list[Json], **more: Any) -> Json:
        name = "chat.completion.chunk" if request.stream else "chat.completion"
        listed = [] if script.kind == "no_choices" else [{"index": 0, "finish_reason": None} | c for c in choices]
        return {"id": "chat-1", "object": name, "created": 1, "model": request.model, "choices": listed, **more}

    if not request.stream:
        return [document([{"message": {**opening, "content": script.text}, "finish_reason": finish}], usage=usage)]
    events = [document([{"delta": delta}]) for delta in (opening, *({"content": p} for p in script.pieces()))]
    if finish:
        events.append(document([{"delta": {}, "finish_reason": finish}]))
        if request.body.get("stream_options", {}).get("include_usage"):
            events.append(document([], usage=usage))
    return events


def _responses(request: Received, script: Script) -> list[Json]:
    usage = {
        "input_tokens": script.prompt_tokens,
        "input_tokens_details": {"cached_tokens": script.cache.read, "cache_write_tokens": script.cache.written},
        "output_tokens": script.text_tokens + script.thought_tokens,
    }
    parts = [] if script.text is None else [{"type": "output_text", "text": script.text, "annotations": []}]
    parts += [{"type": "refusal", "refusal": "I cannot help with that."}] * (script.kind == "refusal")
    cut = script.reason("", "max_output_tokens", "" if script.kind == "refusal" else "content_filter")
    status = "in_progress" if cut is None else "incomplete" if cut else "completed"
    document = {
        "object": "response",
        "model": request.model,
        "status": status,
        "incomplete_details": {"reason": cut} if cut else None,
        "output": [{"type": "reasoning", "summary": []}, {"type": "message", "role": "assistant", "content": parts}],
        "usage": None if script.kind == "no_usage" else usage,
    }
    if not request.stream:
        return [document]
    deltas = [{"type": "response.output_text.delta", "delta": piece} for piece in script.pieces()]
    return [*deltas, {"type": f"response.{status}", "response": document}]


def _anthropic(request: Received, script: Script) -> list[Json]:
    usage = {"input_tokens": script.prompt_tokens, "output_tokens": script.text_tokens + script.thought_tokens}
    if any(script.cache):
        usage["input_tokens"] -= sum(script.cache)
        usage |= {"cache_read_input_tokens": script.cache.read, "cache_creation_input_tokens": script.cache.written}
    usage = {} if script.kind == "no_usage" else usage
    finish = script.reason("end_turn", "max_tokens", "refusal")
    blocks = {"thinking": [script.thought]} if script.thought else {}
    if script.text is not None:
        blocks["text"] = script.pieces()
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request.model}
    if not request.stream:
        content = [{"type": kind, kind: "".join(pieces)} for kind, pieces in blocks.items()]
        return [{**message, "content": content, "stop_reason": finish, "usage": usage}]
    so_far = usage and {**usage, "output_tokens": 1}
    events: list[Json] = [{"type": "message_start", "message": {**message, "content": [], "usage": so_far}}]
    for index, (kind, pieces) in enumerate(blocks.items()):
        events.append({"type": "content_block_start", "index": index, "content_block": {"type": kind, kind: ""}})
        for piece in pieces:
            delta = {"type": f"{kind}_delta", kind: piece}
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    if finish:
        total = usage and {"output_tokens": usage["output_tokens"]}
        events += [
            {"type": "message_delta", "delta": {"stop_reason": finish}, "usage": total},
            {"type": "message_stop"},
        ]
    return events


def _google(request: Received, script: Script) -> list[Json]:
    usage = {
        "promptTokenCount": script.prompt_tokens,
        "cachedContentTokenCount": script.cache.read,
        "candidatesTokenCount": script.text_tokens,
        "thoughtsTokenCount": script.thought_tokens,
    }
    counted = {} if script.kind == "no_usage" else {"usageMetadata": {name: n for name, n in usage.items() if n}}
    if script.kind == "blocked_prompt":
        return [{"promptFeedback": {"blockReason": "SAFETY"}, **counted}]
    if script.kind == "no_choices":
        return [counted]
    parts: list[Json] = [{"text": script.thought, "thought": True}] if script.thought else []
    if script.text is not None:
        parts += [{"text": piece} for piece in (request.stream and script.pieces()) or [script.text]]
    groups = [[part] for part in parts] if request.stream and parts else [parts]
    candidates: list[Json] = [{"content": {"role": "model", "parts": group}, "index": 0} for group in groups]
    if finish := script.reason("STOP", "MAX_TOKENS", "SAFETY"):
        candidates[-1]["finishReason"] = finish
    events = [{"candidates": [candidate], "modelVersion": request.model} for candidate in candidates]
    so_far = counted and {"usageMetadata": {"promptTokenCount": script.prompt_tokens}}
    return [*(event | so_far for event in events[:-1]), events[-1] | counted]
