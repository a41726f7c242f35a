"""Reasoning out of text, and JSON out of prose."""

import pytest

from debate.models.replies import ReasoningFilter, parse_json

MARKED = [
    *(f"<{tag}>Secret.</{tag}>\n\nAdopt it." for tag in ("think", "Thinking", "REASONING", "thought", "seed:think")),
    '<think mode="deep">Secret.</think>Adopt it.',
    "<thinking>Secret.</think>Adopt it.",
    "<think>Secret <reasoning>a</reasoning> <think> secret.</think>Adopt it.",
    "Adopt <think>Secret.</think>it.",
    "Adopt it.<think>Secret, and never closed",
    "<think>Secret.</think>Adopt it.</think>",
    "<think/>Adopt it.",
    "[THINK]Secret.[/THINK]Adopt it.",
    "◁think▷Secret.◁/think▷Adopt it.",
    "<|begin_of_thought|>Secret.<|end_of_thought|><|begin_of_solution|>Adopt it.<|end_of_solution|>",
    "<|channel|>analysis<|message|>Secret.<|end|><|start|>assistant<|channel|>final<|message|>Adopt it.<|return|>",
    "<|channel|>final<|message|>Adopt it.",
    "<|channel>thought\nSecret.<channel|>Adopt it.",
    "<think>" + "Secret < a. " * 30 + "</think>Adopt it.",
]


def sift(text, size, **options):
    reasoning_filter = ReasoningFilter(**options)
    shown = [reasoning_filter.feed(text[at : at + size]) for at in range(0, len(text), size)]
    return "".join(shown) + reasoning_filter.feed("", last=True), reasoning_filter.answer


@pytest.mark.parametrize("text", MARKED)
def test_reasoning_is_hidden_however_the_chunks_fall(text):
    for size in range(1, len(text) + 1):
        shown, speech = sift(text, size)
        assert speech == "Adopt it."
        assert shown == "Adopt it." or (text.endswith("it.</think>") and "Adopt it.".startswith(shown))


@pytest.mark.parametrize(
    ("text", "speech"),
    [("Secret.</think>Adopt it.", "Adopt it."), ("analysisSecret.assistantfinalYes.", "Yes."), ("Secret.</think>", "")],
)
def test_reasoning_with_only_its_end_marked(text, speech):
    assert sift(text, len(text)) == (speech, speech)
    assert sift(text, 3, buffer=True)[0] in (speech, text)


@pytest.mark.parametrize(
    "text",
    [
        "I think 1 < 2 [1], <b>so</b>.",
        "Models write `<think>` first.",
        "a <thin",
        "`<think>`" + " and so on." * 9,
        "<thinker>",
    ],
)
def test_other_text_is_untouched(text):
    assert {sift(text, size) for size in range(1, 9)} == {(text, text)}


@pytest.mark.parametrize(
    "text",
    [
        '{"a": "b}"}',
        'Sure:\n```json\n{"a": "b}"}\n```\nAnything else?',
        'Here\'s the {answer}: {"a": "b}"} {"c": 1}',
        "{'a': 'b}'}",
        '{a: "b}",}',
    ],
)
def test_json_is_found(text):
    assert parse_json(text) == {"a": "b}"}


@pytest.mark.parametrize(
    "text",
    ["", "not aligned", "[1]", "{no}", '{"a": "b', '{"a": {"b": 1}', '```json\n{"a": "b}\n```', "{" * 50_000],
    ids=lambda text: text[:20],
)
def test_anything_else_is_none(text):
    assert parse_json(text) is None
