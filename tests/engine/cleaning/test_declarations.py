import pytest

from debate.engine.cleaning.cleaner import strip_declarations
from debate.engine.cleaning.rules import Rules
from debate.text.language import detect


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("I support the motion. Fares fall.", "Fares fall."),
        ("**I firmly oppose this motion.**\n\nFares rise.", "Fares rise."),
        ("I’m against this motion because fares rise.", "Fares rise."),
        ("I support the motion that trams should be free. Fares fall.", "Fares fall."),
        ('I oppose the motion "Trams should be free." Taxes rise.', "Taxes rise."),
        ("As the opposition, I oppose the motion. Fares rise.", "Fares rise."),
        ("Position: FOR\nFares fall.", "Fares fall."),
        ("I support the motion. Fares rise. I now oppose the motion.", "Fares rise. I now oppose the motion."),
        ("I support the motion. I oppose the motion.", "I oppose the motion."),
        ("I support the motion.", ""),
        ("私は賛成です。費用が下がります。", "費用が下がります。"),
        ("私はこの論題に反対します。なぜなら、高いからです。", "高いからです。"),
        ("I speak for the motion. Fares fall. That concludes the case for the motion.", "Fares fall."),
        ("私は賛成の立場から述べます。費用が下がります。以上が賛成派としての主張です。", "費用が下がります。"),
        ("反対の立場から述べます。費用が上がります。", "費用が上がります。"),
    ],
)
def test_the_opening_declaration_is_removed(shipped: dict[str, Rules], text: str, left: str) -> None:
    assert strip_declarations(text, shipped[detect(text)]) == left


@pytest.mark.parametrize(
    "text",
    [
        "I now oppose the motion.",
        "I support the motion's critics.",
        " Fares fall.",
        "私も反対です。",
        "賛成派は誤りです。",
    ],
)
def test_anything_else_stays(shipped: dict[str, Rules], text: str) -> None:
    assert strip_declarations(text, shipped[detect(text)]) == text
