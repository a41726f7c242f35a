import pytest

from debate.errors import InputError
from debate.text.patterns import read_pattern


def test_a_term_is_one_group_and_may_use_another() -> None:
    pattern = read_pattern("{{drink}} time", "en.yaml", (("drink", "{{hot}}|juice"), ("hot", "tea|coffee")))
    assert pattern.fullmatch("Coffee time")
    assert not pattern.search("tea")


def test_a_term_that_uses_itself_is_named() -> None:
    with pytest.raises(InputError, match=r"en\.yaml.*`a`, which uses itself"):
        read_pattern("{{a}}", "en.yaml", (("a", "x{{b}}"), ("b", "{{a}}")))


def test_a_slow_pattern_times_out_in_use(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("debate.text.patterns.MATCH_SECONDS", 0.05)
    with pytest.raises(InputError, match=r"miser\.yaml.*takes too long"):
        read_pattern("(a|aa)+$", "miser.yaml").search("a" * 200 + "!")
