"""The default scorer is neither a debater nor the repair judge."""

import pytest

from tests.evaluation.helpers import JUDGE, MODEL

EMBEDDED = "local-scorer:ibm-granite/granite-3.3-2b-instruct"


@pytest.fixture
def plan(debate, monkeypatch):
    monkeypatch.setattr("debate.models.local.download.is_downloaded", lambda name: name.endswith("2b-instruct"))

    def plan(*arguments, key):
        if not key:
            monkeypatch.delenv("OPENAI_API_KEY")
        return debate("eval", *arguments, "--limit", 1, "--dry-run", "--json")

    return plan


@pytest.mark.parametrize(
    ("arguments", "key", "scorer"),
    [
        (("-m", MODEL), True, "openai:gpt-5.4-mini"),
        (("-m", MODEL), False, "openai:gpt-5.4-mini"),
        (("-m", MODEL, "--enforce", "off"), True, JUDGE),
        (("-m", "local"), True, EMBEDDED),
        (("-m", "local", "--lang", "ja"), False, EMBEDDED),
        (("-m", "ollama:qwen3"), False, EMBEDDED),
        (("-m", "ollama:qwen3"), True, JUDGE),
    ],
)
def test_the_default_scorer_needs_no_warning(plan, arguments, key, scorer):
    estimate = plan(*arguments, key=key).json
    assert (estimate["scorer"], estimate["warnings"]) == (scorer, [])


@pytest.mark.parametrize(
    ("model", "topic", "reason"),
    [
        ("local", "Hausaufgaben sollten an allen Schulen abgeschafft werden", "is not checked in German"),
        ("vllm:large", "Homework should be abolished", "errs too often on long speeches"),
    ],
)
def test_with_no_sound_scorer_it_says_what_is_needed(plan, tmp_path, model, topic, reason):
    (tmp_path / "topics.txt").write_text(topic)
    run = plan("topics.txt", "-m", model, key=False)
    assert run.code == 2
    assert reason in run.err
    assert "--scorer MODEL" in run.err
