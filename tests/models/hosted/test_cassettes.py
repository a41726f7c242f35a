"""Replay third parties' recordings of real services, which are not part of the project, where they can be found."""

import json
import os
from pathlib import Path

import pytest
import yaml

from debate.errors import AccountError, ModelError, RefusalError, TransientError, UnknownModelError
from tests.loopback import Fault, in_turn
from tests.models.support import CLAUDE, GEMINI, GPT, OLLAMA, RecordingObserver, ask

FOLDER = Path(os.environ.get("DEBATE_CASSETTES", "")).absolute()
pytestmark = [
    pytest.mark.anyio,
    pytest.mark.skipif(not os.environ.get("DEBATE_CASSETTES"), reason="DEBATE_CASSETTES is not set"),
]

# The start of the text, whether it was cut, input tokens, output tokens
REPLIES = {
    "test_valid_response": (GPT, "The capital of France is Paris.", False, 14, 7),
    "test_openai_moderation_stream": (GPT, "Paris", False, 13, 11),
    "test_anthropic_opus_5_features": (CLAUDE, "2 + 2", False, 13, 44),
    "test_request_stream_fallback_for_high_max_tokens": (CLAUDE, "2", False, 20, 5),
    "test_anthropic_model_thinking_part_stream": (CLAUDE, "Here are", False, 43, 282),
    "test_google_model_gemini_3_5_flash": (GEMINI, "4", False, 15, 73),
    "test_google_model_stream": (GEMINI, "The capital of France is Paris.", False, 13, 8),
    "test_google_model_max_tokens": (GEMINI, "The capital of France is", True, 15, 5),
    "test_mistral_model_thinking_part_iter": (OLLAMA, "To cross the street", False, 10, 232),
}
# The error, words in it, and the requests made
FAILURES = {
    "test_openai_o1_mini_system_role[system]": (GPT, ModelError, "does not support 'system'", 2),
    "test_model_name_suggestion[openai-chat]": (GPT, UnknownModelError, "does not exist", 1),
    "test_model_name_suggestion[anthropic]": (CLAUDE, UnknownModelError, "claude-sonet", 1),
    "test_model_name_suggestion[google]": (GEMINI, UnknownModelError, "is not found", 1),
    "test_anthropic_explicit_effort_xhigh_unsupported_model_errors": (CLAUDE, ModelError, "effort level", 2),
    "test_google_model_max_tokens_thinking_model_empty_response": (GEMINI, TransientError, "on thinking", 3),
    "test_google_model_safety_settings": (GEMINI, RefusalError, "SAFETY", 1),
    "test_openrouter_stream_error": (OLLAMA, TransientError, "Token limit reached", 3),
    "test_openrouter_errors_raised": (OLLAMA, TransientError, "rate limit", 3),
    "test_max_completion_tokens": (OLLAMA, TransientError, "on thinking", 3),
    "streaming-failure-prompt-blocked-safety": (GEMINI, RefusalError, "prompt blocked", 1),
    "streaming-failure-error-mid-stream": (GEMINI, TransientError, "was cancelled", 3),
    "unary-failure-api-key": (GEMINI, AccountError, "GOOGLE_API_KEY", 1),
}
# The first page, its quotation, searches, input tokens
SEARCHES = {
    "test_anthropic_web_search_tool": (CLAUDE, "accuweather.com", "San Francisco, CA Weather", 1, 8984),
    "test_pause_turn_web_search_vcr": (CLAUDE, "wunderground.com", "Tomorrow 02/04", 15, 401468 + 494549),
    "test_openai_responses_model_builtin_tools_web_search": (GPT, "reuters.com", "", 6, 115886),
    "test_openai_responses_model_web_search_tool": (GPT, None, "", 1, 9299),
}
# The start of the text, input tokens, output tokens
RESPONSES = {
    "test_openai_responses_gpt_5_6_reasoning_off_keeps_sampling_params": ("Paris", 18, 5),
    "test_openai_responses_moderation_stream": ("Paris.", 13, 59),
    "test_openai_include_raw_annotations_streaming": ("The tallest mountain", 12243, 140),
}


def play(name, server, *first):
    """Have `server` give the recorded answers. Returns an observer that streams if the recording did."""
    (path,) = (path for path in FOLDER.glob("*/*") if path.stem == name)
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".yaml":
        responses = [exchange["response"] for exchange in yaml.safe_load(text)["interactions"]]
        streamed = "parsed_body" not in responses[0]
        bodies = [r["body"]["string"] if streamed else json.dumps(r["parsed_body"]) for r in responses]
        answers = [Fault("raw", body, status=r["status"]["code"]) for body, r in zip(bodies, responses, strict=True)]
    else:
        streamed = path.suffix == ".txt"
        answers = [Fault("raw", text, status=200 if streamed else 400)]
    server.respond = server.on_search = in_turn(*first, *answers)
    return RecordingObserver(streaming=streamed)


@pytest.mark.parametrize("name", REPLIES)
async def test_recorded_replies(name, server, registry):
    spec, start, *expected = REPLIES[name]
    observer = play(name, server)
    reply = await registry.get(spec).complete(ask(), observer)
    assert reply.text.startswith(start)
    assert [reply.truncated, reply.usage.input_tokens, reply.usage.output_tokens] == expected
    assert observer.shown.strip() == (reply.text if observer.streaming else "")


@pytest.mark.parametrize("name", FAILURES)
async def test_recorded_failures(name, server, registry):
    spec, error, words, requests = FAILURES[name]
    with pytest.raises(error, match=words) as caught:
        await registry.get(spec).complete(ask(), play(name, server))
    assert (type(caught.value), len(server.requests)) == (error, requests)


@pytest.mark.parametrize("name", SEARCHES)
async def test_recorded_searches(name, server, registry):
    spec, site, quote, *counts = SEARCHES[name]
    reply = await registry.get(spec).complete(ask(search=True, max_tokens=1000), play(name, server))
    assert [reply.usage.searches, reply.usage.input_tokens] == counts and reply.text == ""
    if site:
        assert site in reply.hits[0].url and reply.hits[0].title
        assert "".join(reply.hits[0].passages).startswith(quote) and bool(reply.hits[0].passages) == bool(quote)
    else:
        assert not reply.hits


@pytest.mark.parametrize("name", RESPONSES)
async def test_recorded_replies_on_responses(name, server, registry):
    start, *expected = RESPONSES[name]
    reply = await registry.get(GPT).complete(ask(), play(name, server, Fault("responses_only")))
    assert reply.text.startswith(start) and [reply.usage.input_tokens, reply.usage.output_tokens] == expected


async def test_a_recorded_error_on_responses_names_its_parameter(server, registry):
    observer = play("test_openai_responses_model_http_error", server, Fault("responses_only"))
    with pytest.raises(ModelError, match="Invalid 'temperature'"):
        await registry.get(GPT).complete(ask(), observer)
