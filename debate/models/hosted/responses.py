"""The wire format of OpenAI's Responses API: for a web search, and for the models that Chat Completions refuses."""

import base64
from typing import Any

from debate.models.hosted.errors import ServiceError
from debate.models.hosted.wire import FinishReason, ProviderRequest, ProviderResponse, token_count
from debate.models.protocol import Hit

_FINISH_REASONS: dict[str, FinishReason] = {
    "completed": "stop",
    "max_output_tokens": "length",
    "content_filter": "refused",
}
_SEARCH = {
    "tools": [{"type": "web_search", "search_context_size": "low"}],  # only the addresses are used
    "tool_choice": "required",
    "max_tool_calls": 1,
    "include": ["web_search_call.action.sources"],
}


def body(request: ProviderRequest) -> dict[str, Any]:
    mark = {"prompt_cache_breakpoint": {"mode": "explicit"}} if request.explicit_cache else {}
    system = [
        {"type": "input_text", "text": text} | (mark if is_kept else {}) for text, is_kept in request.system_parts()
    ]
    turns: list[dict[str, Any]] = [{"role": "developer", "content": system}] if system else []
    turns += [{"role": message.role, "content": message.text} for message in request.messages]
    if picture := request.messages[-1].picture:
        image = {"image_url": f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}", "detail": "high"}
        turns[-1]["content"] = [{"type": "input_image", **image}, {"type": "input_text", "text": turns[-1]["content"]}]
    shape = {"type": "json_schema", "name": "answer", "schema": dict(request.schema or {}), "strict": True}
    optional = {
        "prompt_cache_options": request.explicit_cache and {"mode": "explicit"},
        "reasoning": request.effort and {"effort": request.effort},
        "text": request.schema is not None and {"format": shape},
        "stream": request.stream,
    }
    return {
        "model": request.model,
        "input": turns,
        "max_output_tokens": request.max_tokens,
        **request.sampling,
        **request.extra,
        **{name: value for name, value in optional.items() if value},
        **(_SEARCH if request.search else {}),
    }


def read_event(event: Any, response: ProviderResponse) -> None:
    """The SDK yields a stream's errors, and does not raise them."""
    match event.get("type"):
        case "response.output_text.delta":
            response.add(event["delta"])
        case "response.completed" | "response.incomplete" | "response.failed":
            read(event["response"], response, with_text=False)
        case "error":
            raise ServiceError(200, event)


def read(document: Any, response: ProviderResponse, *, with_text: bool = True) -> None:
    response.model = document.get("model") or response.model
    usage, items = document.get("usage") or {}, document.get("output") or ()
    details = usage.get("input_tokens_details") or {}
    response.input_tokens = token_count(usage.get("input_tokens"))
    response.output_tokens = token_count(usage.get("output_tokens"))
    response.cache_read = token_count(details.get("cached_tokens"))
    response.cache_written = token_count(details.get("cache_write_tokens"))
    calls = [item for item in items if item.get("type") == "web_search_call"]
    actions = [call.get("action") or {} for call in calls if call.get("status") != "failed"]
    response.searches = sum(action.get("type") == "search" for action in actions)  # opening a page has no fee
    response.search_error = "failed" if len(actions) < len(calls) else ""
    if error := document.get("error"):
        raise ServiceError(200, error)
    parts = [part for item in items if item.get("type") == "message" for part in item["content"]]
    cited = [each for part in parts for each in part.get("annotations") or ()]
    consulted = [each for action in actions for each in action.get("sources") or ()]
    response.hits = [
        Hit(url=each["url"].removesuffix("utm_source=openai").rstrip("?&"), title=each.get("title") or "")
        for each in (*cited, *consulted)
        if each.get("url")
    ]
    response.reason = (document.get("incomplete_details") or {}).get("reason") or document["status"]
    response.finish = _FINISH_REASONS.get(response.reason)
    if refusal := "".join(part.get("refusal") or "" for part in parts):
        response.finish, response.reason = "refused", refusal
    for part in parts if with_text else ():
        response.add(part.get("text"))
