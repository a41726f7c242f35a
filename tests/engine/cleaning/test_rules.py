from pathlib import Path

import pytest

from debate.core.config.files import bundled
from debate.engine.cleaning.cleaner import CleanedText, Cleaner
from debate.engine.cleaning.rules import Rules, load_rules
from debate.errors import InputError


def write(folder: Path, text: str) -> Path:
    (folder / "cleaning").mkdir()
    (folder / "cleaning" / "en.yaml").write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize("language", ["en", "ja"])
def test_shipped_patterns_pass_the_probe(shipped: dict[str, Rules], language: str) -> None:
    rules = shipped[language]
    assert set(rules.groups) == {"concession", "both-sides", "abstraction", "defection", "gpt", "claude", "gemini"}
    lists = [part for group in rules.groups.values() for part in (group.remove, group.redraft, group.unless)]
    for part in (*lists, *rules.cues.values()):
        for pattern in part:
            pattern.check()


def test_a_language_without_a_file_has_empty_rules() -> None:
    rules = load_rules("fr", [bundled("stances")])
    assert Cleaner(rules, side="for", groups=["concession"]).clean("Oui.") == CleanedText("Oui.")


def test_a_later_file_adds_groups_and_replaces_lists(tmp_path: Path) -> None:
    write(tmp_path, "groups:\n  hype:\n    remove: ['{{good}} synergy']\n  gpt:\n    remove: []\ncues:\n")
    seat = Cleaner(load_rules("en", [bundled("stances"), tmp_path]), side=None, groups=["hype", "gpt", "concession"])
    assert seat.clean("Great synergy! You have a point. Mine is only one view.").text == "Mine is only one view."


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [
        ("(open", "does not compile"),
        ("(a|aa)+$", "takes too long"),
        ("yes|", "empty text"),
        ("{{nobody}}", "unknown term"),
        ("a{99999999}", "smaller count"),
    ],
)
def test_a_bad_pattern_is_named_with_its_file(tmp_path: Path, pattern: str, problem: str) -> None:
    write(tmp_path, f"groups:\n  mine:\n    remove: ['{pattern}']\n")
    with pytest.raises(InputError, match=problem) as caught:
        load_rules("en", [tmp_path])
    assert pattern in str(caught.value)
    assert str(tmp_path) in str(caught.value)


def test_a_misspelt_key_is_refused(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="Did you mean `remove`"):
        load_rules("en", [write(tmp_path, "groups:\n  mine:\n    remve: [x]\n")])


def test_a_stance_with_a_bad_pattern_or_group_is_named(shipped: dict[str, Rules]) -> None:
    with pytest.raises(InputError, match=r"miser\.yaml.*does not compile"):
        Cleaner(shipped["en"], side=None, groups=[], redraft=["["], source="miser.yaml")
    with pytest.raises(InputError, match=r"miser\.yaml.*Did you mean `concession`"):
        Cleaner(shipped["en"], side=None, groups=["concessions"], source="miser.yaml")
