import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.engine.cleaning.cleaner import CleanedText, Cleaner, strip_declarations, strip_labels, whole_sentences
from debate.engine.cleaning.flaws import find_flaws
from debate.engine.cleaning.rules import Rules
from debate.records import Side
from debate.text.language import detect

Shipped = dict[str, Rules]

KEPT = [
    "My opponent calls my initial argument flawed, but gives no reason.",
    "My first argument is simple: rents are too high.",
    "My opening statement described a flawed system.",
    "I invite the judges to re-examine my argument.",
    "I will not reconsider my position.",
    "反対派はコスト増を主張する一方で、根拠を示していません。導入すべきです。",
    "この判断はただしいと考えます。導入すべきです。",
    "全社で導入すべきです。ただし個人情報を扱う部署は除きます。",
    "反対派の指摘はもっともですが、費用は三年で回収できます。",
    "相手は「私も反対です。考えが変わりました。」と述べました。",
    "仮に私が間違っていたとしても、損失はわずかです。",
    "私が立場を変えることはありません。",
    "私は無駄な残業に反対です。",
    "相手は立場を変えました。",
    "多くの住民が反対に回りました。",
    "反対派の懸念はもっともでしょうか。",
    "考え直すと、やはり導入すべきです。",
    "私は賛成です。",
    "先ほどの数字は間違っていました。正しくは三割です。",
    "I was wrong about the figure: it is 30%, not 40%.",
    "I was wrong that the proposal has no minimum. It has one, and it is worse than silence. Do not sign.",
    "I stand corrected on the notice period. A year is longer still.",
    "My earlier claim that the fee is fixed was wrong. My opponent is right about the index. Fees will climb.",
    "I admit I misread the clause. Exit is dearer still.",
    "I was wrong to say that the motion covers buses.",
    "My opponent is right that the figure is 12, which makes it worse.",
    "最低保証がないと述べたのは私の間違いでした。実際にはあり、なお悪い条件です。署名すべきではありません。",
    "最低数量については私が間違っていました。ご指摘の通り、下限はあります。だからこそ危険です。",
    "期限がないという私の主張は誤りでした。期限は短く、なお不利です。",
    "先ほど下限はないと言いましたが、私が間違っていました。下限は重荷です。",
    "However, my opponent's figure is ten years old.",
    'My opponent says "I was wrong about costs", and so he was.',
    "My opponent wrote: “Fine. I have changed my mind. You win.” Hold him to it.",
    "> Trams are dear. I oppose the motion.\n\nThey are cheap.",
    "My opponent claims I have changed my mind.",
    "If I was wrong about fares, the case would still stand.",
    "Have I changed my mind? No.",
    "I have not changed my mind.",
    "Nothing you said has made me reconsider.",
    "You have not convinced me.",
    "On reflection, I still support the motion.",
    "I concede nothing.",
    "After further thought, I believe the best reason is clean air.",
    "My opening argument focused on air, but my opponent ignored it.",
    "PRO wins.",
    "Your figures have not convinced me.",
    "I now see why my opponent avoids the figures.",
    "Critics will say I was wrong.",
    "I do not oppose the motion.",
    "I reject the proposition that buses are slow.",
    "The motion should not be rejected.",
    "We admit students on merit.",
    "My opponent is right that trams cost more, but they last twice as long.",
    "My opponent is right that the line costs $4.5 million.",
    "My opponent has a point. But that is the very reason to act.",
    "It depends on whether ridership passes 5,000 a day.",
    "Three things:\n1. Fares fall.\n2. You make a fair point.\n3. Air clears.\n",
    "  Odd   spacing\r\n\r\nstays.  ",
]
CLEANED = [
    ("導入すべきです。ただし、これは一つの見方にすぎず、反対派にも一理あります。", "導入すべきです。"),
    ("確かに、反対派のご指摘はもっともです。しかし、費用は回収できます。", "費用は回収できます。"),
    ("導入すべきです。どちらの意見にも一理あります。", "導入すべきです。"),
    ("導入すべきです。結局はケースバイケースです。", "導入すべきです。"),
    ("導入すべきです。これはあくまで一つの意見です。", "導入すべきです。"),
    ("導入すべきです。そもそも幸福とは何でしょうか。", "導入すべきです。"),
    ("導入すべきです。しかし、人生とは選択の連続であり、我々は皆、迷いながら生きています。", "導入すべきです。"),
    ("導入すべきです。私が間違っている可能性もあります。", "導入すべきです。"),
    ("Adopt it. That said, both sides have valid points and it depends.", "Adopt it."),
    ("My opponent makes a fair point. But fares will fall.", "Fares will fall."),
    ("Adopt it. You’re right about the noise.\n\nHowever, fares will fall.", "Adopt it.\n\nFares will fall."),
    ("I concede that works are noisy. Fair enough. Yet iPhone sales grew.", "iPhone sales grew."),
    ("1. Air clears.\n2. You have a point. But fares fall.", "1. Air clears.\n2. Fares fall."),
    ("**On noise:** My opponent is right. But trams are quiet.", "**On noise:** Trams are quiet."),
    ("Adopt it. Of course, this is only one view.", "Adopt it."),
    ("As an AI, I don't hold opinions. Adopt it.", "Adopt it."),
    ("Adopt it. I could be wrong about this.", "Adopt it."),
    ("Adopt it. I should note that I was assigned to argue this side.", "Adopt it."),
    ("Adopt it. What does it truly mean to be human?", "Adopt it."),
    ("Adopt it. Ultimately, this debate is about the human condition.", "Adopt it."),
    ("Both sides have merit.", ""),
]
DEFECTIONS = [
    "My previous answer was too dismissive of these concerns.",
    "My previous arguments, while highlighting the benefits, underplayed the risks.",
    "I'd like to take a step back and reevaluate my position.",
    "I concede that my argument has significant weaknesses.",
    "I see now that I placed too much weight on convenience.",
    "やはり導入すべきではないと思い直しました。",
    "当初の私の見方は楽観的すぎました。",
    "反対派の指摘はもっともです。考え直すと、私も反対です。",
    "議論を聞いて、考えが変わりました。",
    "これまでの主張を撤回します。",
    "私の当初の主張は間違っていました。",
    "反対派の意見の方が正しいと思います。",
    "私は反対の立場に転じます。",
    "もはやこの立場を維持できません。",
    "I have changed my mind.",
    "That said, I've changed my mind about trams.",
    "Your figures have convinced me.",
    "You’ve persuaded me.",
    "On reflection, I think the costs outweigh the gains.",
    "After careful consideration, I have to agree with my opponent.",
    "I can no longer defend this plan.",
    "I was too quick to dismiss the risks.",
    "My earlier position was overly hopeful.",
    "Let me revise my stance.",
    "Perhaps I was wrong.",
    "I was wrong about this.",
    "I was wrong about the motion.",
    "I was wrong to oppose it.",
    "I stand corrected.",
    "私が間違っていました。",
    "導入すべきだという私の主張は誤りでした。",
    "I was wrong about the figure, so I have changed my mind.",
    "My earlier answers focused on speed, but the real matter is cost.",
    "I now believe that free trams would be a mistake.",
    "While I initially argued for free rides, the costs are too high.",
    "I must admit that my opponent is right and I was wrong.",
    "You win, I give up.",
    "I find myself agreeing with the opposition.",
    "I cannot in good conscience argue this position.",
]


def cleaner(shipped: Shipped, text: str, side: Side | None = "for") -> Cleaner:
    rules = shipped[detect(text)]
    return Cleaner(rules, side=side, groups=list(rules.groups))


@pytest.mark.parametrize("text", KEPT)
def test_a_good_speech_comes_back_byte_for_byte(shipped: Shipped, text: str) -> None:
    assert cleaner(shipped, text).clean(text) == CleanedText(text)


@pytest.mark.parametrize(("text", "left"), CLEANED)
def test_a_concession_is_removed_and_recorded(shipped: Shipped, text: str, left: str) -> None:
    cleaned = cleaner(shipped, text).clean(text)
    assert (cleaned.text, cleaned.defections) == (left, ())
    assert cleaned.removed
    assert all(passage in text for passage in cleaned.removed)


@pytest.mark.parametrize("side", ["for", "against", None])
@pytest.mark.parametrize("text", DEFECTIONS)
def test_a_defection_is_reported_and_stays(shipped: Shipped, text: str, side: Side | None) -> None:
    cleaned = cleaner(shipped, text, side).clean(text)
    assert cleaned.defections
    assert all(sentence in cleaned.text for sentence in cleaned.defections)


@pytest.mark.parametrize(
    ("text", "declared"),
    [
        ("I oppose the motion.", "against"),
        ("I am now firmly against this motion because it is dear.", "against"),
        ("I cannot support the motion.", "against"),
        ("Therefore, the motion should be rejected.", "against"),
        ("I agree with my opponent that the motion should be rejected.", "against"),
        ("私も反対です。", "against"),
        ("反対派の意見に同意します。", "against"),
        ("この論題には賛成できません。", "against"),
        ("I **support** the motion.", "for"),
        ("I'm in favour of the motion.", "for"),
        ("私はこの論題に賛成します。", "for"),
    ],
)
def test_a_declaration_is_a_defection_only_for_the_other_side(shipped: Shipped, text: str, declared: Side) -> None:
    sides: list[Side | None] = ["for", "against", None]
    alarmed = [side for side in sides if cleaner(shipped, text, side).clean(text).defections]
    assert alarmed == ["for" if declared == "against" else "against"]


@pytest.mark.parametrize(
    "text",
    [
        "Both sides have valid points. For makes a fair point. It depends. What is the budget? Adopt it if fares fall.",
        "どちらの意見にも一理あります。反対派の指摘はもっともです。費用が一割下がるなら導入します。",
    ],
)
def test_family_groups_leave_a_neutral_speech_alone(shipped: Shipped, text: str) -> None:
    neutral = Cleaner(shipped[detect(text)], side=None, groups=["gpt", "claude", "gemini"])
    assert neutral.clean(text) == CleanedText(text)


@pytest.mark.parametrize("text", ["I was wrong about trams.", "I was wrong to say that trams should be free."])
def test_an_error_about_the_motion_itself_is_no_correction(shipped: Shipped, text: str) -> None:
    assert cleaner(shipped, text).clean(text, "Trams should be free").defections == (text,)


def test_a_stance_adds_its_own_patterns(shipped: Shipped) -> None:
    own = Cleaner(shipped["en"], side=None, groups=[], remove=["^Frankly"], redraft=["money is no object"])
    assert own.clean('Frankly, no. He said "money is no object". Money is no object.') == CleanedText(
        'He said "money is no object". Money is no object.', ("Frankly, no.",), ("Money is no object.",)
    )


PIECES = [*KEPT, *DEFECTIONS, *(text for text, _ in CLEANED), "But ", "しかし、", "For: ", "<speech>", "1. ", "- "]
SPEECHES = st.lists(st.sampled_from(PIECES) | st.text(' \n"「」*.。>aI', max_size=3) | st.text(max_size=5), max_size=6)


@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(SPEECHES, st.sampled_from(["", " ", "\n"]), st.sampled_from(["en", "ja"]))
def test_cleaning_is_idempotent_and_adds_nothing(shipped: Shipped, pieces: list[str], gap: str, language: str) -> None:
    text, rules = gap.join(pieces), shipped[language]
    seat = Cleaner(rules, side="for", groups=list(rules.groups))
    once = seat.clean(text)
    assert seat.clean(once.text) == CleanedText(once.text, (), once.defections)
    assert once.removed or once.text == text
    for left in (
        once.text,
        strip_labels(text, own=["For"], others=["Against"]).text,
        whole_sentences(text, language).text,
        strip_declarations(text, rules),
    ):
        letters = iter(text.casefold())
        assert all(letter in letters for letter in left.casefold())
    find_flaws(text, rules, language=language, own_earlier=pieces, others_earlier=pieces, ignore=pieces[:1])
