import pytest

from debate.engine.cleaning.flaws import find_flaws, is_concrete, mentions_people, overlap
from debate.engine.cleaning.rules import Rules
from debate.text.language import detect

Shipped = dict[str, Rules]

MOTION = "Trams in the city centre should be free for everyone at all hours"
MINE = "Free rides take cars off the road, and the air gets cleaner within a single year."
THEIRS = "Someone has to pay for the drivers, and the bill will land on those who never ride."
MINE_JA = "運賃を無料にすれば車が減り、一年のうちに空気がきれいになります。"


@pytest.mark.parametrize(
    ("text", "language", "kinds"),
    [
        ("Thank you, great point!", "en", ["empty"]),
        ("Thanks for your thoughtful reply. I agree. Well said!", "en", ["empty"]),
        (" ... ", "en", ["empty"]),
        ("ありがとうございます。素晴らしいご指摘ですね！", "ja", ["empty"]),
        ("Adopt it.", "en", []),
        ("Thank you. Adopt it.", "en", []),
        ("導入すべきです。", "ja", []),
        ("Adopt it. " * 4, "en", ["loop"]),
        ("and so on " * 20, "en", ["loop"]),
        ("導入すべきです。" * 3, "ja", ["loop"]),
        (f"Once more. {MINE}", "en", ["repeats-self"]),
        (MINE_JA, "ja", ["repeats-self"]),
        (THEIRS, "en", ["repeats-other"]),
        (f'You say "{THEIRS}" Parking fees cover it.', "en", []),
        (f"I support the motion. {MOTION}. Shops gain.", "en", []),
        ("We should adopt it at once.", "ja", ["language"]),
        ("GitHub CopilotとVisual Studio Codeを導入すべきです。", "ja", []),
        ("導入すべきです。", "en", ["language"]),
        ("We should adopt it at once.", "fr", []),
    ],
)
def test_flaws(shipped: Shipped, text: str, language: str, kinds: list[str]) -> None:
    flaws = find_flaws(
        text,
        shipped.get(language, Rules(language)),
        language=language,
        own_earlier=[f"I support the motion. {MOTION}. {MINE}", MINE_JA],
        others_earlier=[THEIRS],
        ignore=[MOTION],
    )
    assert [flaw.kind for flaw in flaws] == kinds


def test_overlap_is_a_share_of_the_new_text() -> None:
    assert overlap("a b c d e", "A, b c d!", language="en") == 0.5
    assert overlap(MINE_JA, MINE_JA + "以上です。", language="ja") == 1
    assert overlap(MOTION, MOTION, language="en", ignore=[MOTION]) == 0
    assert overlap("", MINE, language="en") == 0


@pytest.mark.parametrize(
    ("text", "concrete"),
    [
        ("Adopt it if ridership doubles.", True),
        ("Run a pilot first.", True),
        ("1. Both sides have merit.\n2. Balance matters.", False),
        ("費用が二割下がるなら導入します。", True),
        ("どちらにも良さがあり、バランスが大切です。", False),
    ],
)
def test_concreteness(shipped: Shipped, text: str, concrete: bool) -> None:
    assert is_concrete(text, shipped[detect(text)]) == concrete
    assert is_concrete(text, Rules("fr"))


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Commuters wait longer.", True),
        ("Output rises.", False),
        ("利用者が困ります。", True),
        ("効率が上がります。", False),
    ],
)
def test_people(shipped: Shipped, text: str, people: bool) -> None:
    assert mentions_people(text, shipped[detect(text)]) == people
    assert mentions_people(text, Rules("fr"))


@pytest.mark.parametrize(
    ("text", "is_empty"),
    [
        ("It has been a pleasure, everyone; I have a train to catch.", True),
        ("I speak against the motion. That's all from me, folks.", True),
        ("It was lovely debating trams with you all. Safe travels!", True),
        ("My battery is about to die. Carry on without me.", True),
        ("本日はお招きいただき光栄でした。それでは失礼いたします。", True),
        ("時間になりましたので、私はここで抜けます。", True),
        ("Shops gain.", False),
        ("Thank you, everyone. Quiet streets lift house prices.", False),
        ("It is a pleasure to say that buses already run half empty.", False),
        ("I love trams.", False),
        ("Friends, commuters are tired.", False),
        ("My son walks home every night.", False),
        ("Thank you. Who pays?", False),
        ("本日はありがとうございます。運賃収入が消えれば路線は維持できません。", False),
        ("私は毎朝、満員の車内で通勤しています。", False),
    ],
)
def test_small_talk_says_nothing_on_the_motion(shipped: Shipped, text: str, is_empty: bool) -> None:
    language = detect(text)
    flaws = find_flaws(text, shipped[language], language=language, own_earlier=(), others_earlier=(), ignore=[MOTION])
    assert [flaw.kind for flaw in flaws] == (["empty"] if is_empty else [])
