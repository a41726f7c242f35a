"""The sections after the recommendation."""

import re
from string import Formatter
from typing import get_args

import pytest

from debate.core.config.catalog import _read
from debate.core.events import DriftKind, FlawKind, ModelCalled, Notice, StatusChanged, TurnStatus
from debate.records import Call, Usage
from debate.report.render import html, markdown
from debate.report.wording import _LOCALES, get_wording
from tests.report.samples import MODELS, debate, english, japanese, turn, verdict


def sections(report: str) -> list[str]:
    return re.findall(r"^## (.+?)(?: <a .*)?$", report, re.MULTILINE)


def test_sections_come_in_order_and_empty_ones_are_left_out() -> None:
    say = get_wording("en")
    absent = ("section.changes", "section.answers", "section.reasoning", "section.web", "section.evidence")
    expected = [text for key, text in say.texts.items() if key.startswith("section.") and key not in absent]
    assert sections(markdown(english())) == expected
    assert sections(markdown(debate())) == ["Run health"]


@pytest.mark.parametrize(
    "part",
    [
        "[For, round 1](#r1-s1) · **dropped**",
        "### Points from Neutral",
        "No moderator has read these claims against the documents yet.",
        "“That said, both sides have valid points and it depends on the team.” [For, round 1](#r1-s1)",
        "| 2 | [held](#r2-s1) | [held, repaired](#r2-s2) | [**drifted**](#r2-s3) |",
        "Unknown: not judged",
        "| For | openai:gpt-a | temperature=0.3, top_p=0.8 |",
        "argued the other side (“Remote work should stay.”)",
        "Draft 1: “On reflection",
        "16 sent (2 failed), 1 answered from the cache",
        "529 overloaded (2 times)",
        "1 cut short",
        "$0.0574",
        "*Our company should keep remote work because* it keeps people.",
        "written by the tool",
    ],
)
def test_the_report_holds(part: str) -> None:
    assert part in markdown(english())


def test_an_unknown_price_is_not_zero() -> None:
    report = markdown(debate(ModelCalled(purpose="speech", call=Call(model="x:y", usage=Usage(cost_usd=None)))))
    assert "**Cost**: unknown" in report


def test_a_fallback_that_answered_is_named() -> None:
    report = markdown(debate(turn(1, "for", "Keep it.", model="x:spare"), fallback=("x:spare",)))
    assert f"| For | {MODELS['for']} | – |\n| For | x:spare (fallback) |" in report


@pytest.mark.parametrize("folder", ["/home/ann lee/models/", "C:\\Users\\ann\\", "~/ann/", "../ann/"])
def test_no_path_of_the_machine_is_shown(folder: str) -> None:
    model = f"local:{folder}tiny.gguf"
    stopped = StatusChanged(status="failed", reason=f"Cannot read '{folder}tiny.gguf'.")
    notice = Notice(text=f"{model} is slow; see http://127.0.0.1:8080/v1/models and local:org/repo")
    logged = debate(turn(1, "for", "Yes.", model=model), notice, verdict(moderators=(model,)), stopped, judge=model)
    logged.report = f"{folder}report.md"
    for report in (markdown(logged), html(logged)):
        assert not re.search(r"\bann\b", report)
        assert all(kept in report for kept in ("local:tiny.gguf", "8080/v1/models", "local:org/repo"))


def test_two_hundred_rounds_stay_short_above_the_transcript() -> None:
    turns = [
        turn(round, agent, f"Costs fall by {round}%.", caveats=(f"Perhaps not in year {round}.",))
        for round in range(1, 201)
        for agent in MODELS
    ]
    report = markdown(debate(*turns, verdict(), rounds=200))
    unfolded = re.sub(r"<details>.*?</details>", "", report.partition("## Transcript")[0], flags=re.DOTALL)
    assert "| 1–200 |" in unfolded
    assert unfolded.count("\n") < 100
    assert "Perhaps not in year 200." in report


def test_a_japanese_report_is_japanese() -> None:
    report = markdown(japanese())
    assert sections(report)[0] == "結論"
    assert "[賛成派・第1ラウンド](#r1-s1)" in report


def test_other_languages_get_english_wording() -> None:
    assert get_wording("fr").round(2) == get_wording("jav").round(2) == "Round 2"
    assert get_wording("ja-JP").round(2) == "第2ラウンド"


def test_both_languages_have_every_phrase_with_the_same_fields() -> None:
    def fields(language: str) -> dict[str, set[str]]:
        # The file itself, since `get_wording` fills gaps with English.
        phrases = _read(_LOCALES / f"{language}.toml")["prompts"].items()
        return {k: {name for _, name, _, _ in Formatter().parse(v) if name} for k, v in phrases if k[-4:] != "_one"}

    assert fields("en") == fields("ja")
    assert all(map(get_wording("en").problem, get_args(DriftKind) + get_args(FlawKind)))
    assert all(map(get_wording("en").status, get_args(TurnStatus)))


def test_a_translation_does_not_inherit_english_singular_forms() -> None:
    assert get_wording("en")("opening.rounds", count=1) == get_wording("fr")("opening.rounds", count=1) == "1 round"
    assert "round" not in get_wording("ja")("opening.rounds", count=1)
