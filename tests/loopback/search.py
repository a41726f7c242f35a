"""The answer to a request with the web search tool, at Anthropic and at OpenAI. Neither is streamed."""

from typing import Any

from tests.loopback.exchange import Fault, Page, Received

SUMMARY = "In short, 99 percent of experts agree."
"""What the model writes about the pages. None of them says it."""
RESULT_TOKENS = 9000
PAUSED = [{"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "words"}}]


def reply(request: Received, answer: list[Page] | Fault) -> dict[str, Any]:
    assert not request.stream
    usage = {"input_tokens": RESULT_TOKENS, "output_tokens": 100}
    return {"model": request.model} | (_openai if request.is_responses else _anthropic)(answer, usage)


def _anthropic(answer: list[Page] | Fault, usage: dict[str, Any]) -> dict[str, Any]:
    if isinstance(answer, Fault):
        if answer.kind == "pause_turn":
            return {"content": PAUSED, "stop_reason": "pause_turn", "usage": usage}
        results: Any = {"type": "web_search_tool_result_error", "error_code": answer.text}
        answer = []
    else:
        usage["server_tool_use"] = {"web_search_requests": 1}
        results = [
            {"type": "web_search_result", "url": page.url, "title": page.title, "encrypted_content": "x"}
            for page in answer
        ]
    citations = [
        {"type": "web_search_result_location", "url": page.url, "title": page.title, "cited_text": page.quote}
        for page in answer
        if page.quote
    ]
    found = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": results}
    text = {"type": "text", "text": SUMMARY, "citations": citations or None}
    return {"content": [*PAUSED, found, text], "stop_reason": "end_turn", "usage": usage}


def _openai(answer: list[Page] | Fault, usage: dict[str, Any]) -> dict[str, Any]:
    status, pages = ("failed", []) if isinstance(answer, Fault) else ("completed", answer)
    action = {"type": "search", "query": "words", "sources": [{"type": "url", "url": page.url} for page in pages]}
    annotations = [
        {"type": "url_citation", "url": f"{page.url}?utm_source=openai", "title": page.title}
        for page in pages
        if page.quote
    ]
    text = {"type": "output_text", "text": SUMMARY, "annotations": annotations}
    output = [{"type": "web_search_call", "status": status, "action": action}, {"type": "message", "content": [text]}]
    return {"status": "completed", "error": None, "output": output, "usage": usage}
