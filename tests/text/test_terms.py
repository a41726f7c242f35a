import pytest

from debate.text.terms import find_quote, terms


@pytest.mark.parametrize(
    ("quote", "text", "found"),
    [
        ('"it\'s VERY  cheap."', "Well, It’s **very**\ncheap, we think.", "It’s **very**\ncheap"),
        ("「コストは12%下がる。」", "ｺｽﾄは １２％\n下がると思う", "ｺｽﾄは １２％\n下がる"),
        ("safe to use", "Unsafe to use, or safe to use?", "safe to use"),
        ("safe to use", "It is unsafe to use.", None),
        ("we think we can", "We think we can't.", None),
        ("costs rose by 12", "Costs rose by 12.5%.", None),
        ("5% of staff", "2.5% of staff", None),
        ("it is now here", "It is nowhere.", None),
        ("it is ... cheap", "It is not cheap.", None),
        ("cheap", "It is cheap.", None),
        ("", "It is cheap.", None),
    ],
)
def test_find_quote_ignores_only_typography(quote: str, text: str, found: str | None) -> None:
    assert find_quote(quote, text) == found


def test_inflections_give_the_same_terms() -> None:
    assert terms("The company’s planned savings") == terms("companies plan to save")
    assert terms("It isn't what they would do") == []


def test_japanese_terms_are_bigrams_without_particles() -> None:
    assert terms("離職率はＡＩで") == ["離職", "職率", "ai"]
