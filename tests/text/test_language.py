import pytest

from debate.text.language import code_of, detect, is_foreign, name


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("リモートワーク", "ja"),
        ("原発再稼働", "ja"),
        ("学校給食無償化", "ja"),
        ("GitHub Copilot導入", "ja"),
        ("我们应该废除作业吗", "zh"),
        ("숙제를 폐지해야 한다", "ko"),
        ("Нужно отменить экзамены", "ru"),
        ("يجب إلغاء الواجبات", "ar"),
        ("Schools should serve 寿司 at lunch", "en"),
        ("Faut-il des devoirs ?", "fr"),
        ("Las escuelas deberían eliminar los deberes", "es"),
        ("Sollten Hausaufgaben abgeschafft werden?", "de"),
        ("Kubernetes vs Nomad", "en"),
        ("THW ban zoos", "en"),
        ("", "en"),
    ],
)
def test_detect(text: str, code: str) -> None:
    assert detect(text) == code


@pytest.mark.parametrize(
    ("text", "code"),
    [("fr", "fr"), (" French", "fr"), ("ja-JP", "ja"), ("en_US.UTF-8", "en"), ("日本語", "ja"), ("Elvish", None)],
)
def test_code_of(text: str, code: str | None) -> None:
    assert code_of(text) == code


def test_name() -> None:
    assert [name("ja"), name("de"), name("xx")] == ["Japanese", "German", "xx"]


def test_only_script_shows_a_foreign_language() -> None:
    assert is_foreign("我们应该废除作业，因为这对学生没有好处。", "ja")
    assert is_foreign("We should adopt it.", "ru")
    assert not is_foreign("Нужно отменить экзамены", "uk")
    assert not is_foreign("We should adopt it.", "xx")
