import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.inputs.checks import SourceCheck, check_speech
from debate.inputs.passages import SourceIndex
from debate.records import Passage, Source
from debate.text.language import detect

MOTION = "Our 80-person company should keep remote work"


def source_index(*texts: str) -> SourceIndex:
    passages = tuple(Passage(place=f"line {number}", text=text) for number, text in enumerate(texts, start=1))
    return SourceIndex([Source(name="memo.md", passages=passages)] if texts else [], detect(" ".join(texts)))


def verified(speech: str, document: str) -> list[bool]:
    return [check.source is not None for check in check_speech(speech, source_index(document), known=[MOTION])]


@pytest.mark.parametrize(
    ("speech", "figures"),
    [
        ("It costs $1.2 million, or twelve percent of sales.", ["$1.2 million", "twelve percent"]),
        ("Output is 3x higher over 18 months for 45 remote engineers.", ["3x", "18 months", "45 remote engineers"]),
        ("Savings are 10-15%, and one in five agree.", ["10-15%", "one in five"]),
        ("It went from 18% to 12%.", ["18%", "12%"]),
        ("As Against 2 said, it rose 5% to $40.", ["5%", "$40"]),
        ("Rent is £40k [memo 2.md, line 30].", ["£40k"]),
        ("1. In round 2 and turn 14, I gave 3 reasons and two points.", []),
        ("One day in 2020, on March 3 at 10:30, COVID-19 hit (see p. 112).", []),
        ("Our 80 employees use Windows 11 and GPT-4 24/7.", []),
        ("費用は1,200万円で、社員の３割、つまり二十四人が対象です。", ["1,200万円", "３割", "二十四人"]),
        ("第2ラウンドの1点目は十分です。一部の人は2024年4月1日に一度、九州へ行きました。", []),
    ],
)
def test_lists_figures_without_documents(speech: str, figures: list[str]) -> None:
    checks = check_speech(speech, source_index(), known=[MOTION])
    assert [(check.text, check.source) for check in checks] == [(figure, None) for figure in figures]


@pytest.mark.parametrize(
    ("speech", "document"),
    [
        ("Attrition fell twelve percent.", "Last year attrition fell by 12%."),
        ("A 12% drop in attrition is a win for everyone.", "Attrition fell 12% after the policy began."),
        ("The lease costs $1.2M a year.", "The office lease costs 1,200,000 dollars per year."),
        ("Attrition dropped **12%**.", "We measured attrition. It fell 12%."),
        ("Attrition dropped 12%.", "Over the trial, attrition fell by\n12% in all teams."),
        ("Attrition is now 12%.", "Attrition fell from 18% to 12%."),
        ("The lease costs $500k.", "The lease costs half a million dollars."),
        ("Fully 62% of employees prefer to work at home.", "62% of staff prefer working at home."),
        ("Rent rose 30%.", "Attrition fell 12% and rent rose 30%."),
        ("Giving up the lease frees $420,000 for hiring.", "The downtown lease runs to $420,000."),
        ("Two hundred and fifty customers complained.", "In May, 250 customers complained."),
        ("社員の3割が転職を検討しています。", "調査では社員の３０％が転職を検討している。"),
        ("賃料は年間千二百万円です。", "オフィスの賃料は年間1,200万円である。"),
        ("売上は1.2億円でした。", "売上は1億2,000万円だった。"),
    ],
)
def test_verifies_the_same_figure_in_other_words(speech: str, document: str) -> None:
    assert verified(speech, document) == [True]


@pytest.mark.parametrize(
    "document",
    [
        "Attrition fell 112%.",
        "Attrition fell 0.12%.",
        "Attrition fell 3,12%.",
        "Attrition fell 12.5%.",
        "Attrition fell by 12 people.",
        "Attrition fell 12 percentage points.",
        "Attrition fell 8-12%.",
        "Attrition rose 12%.",
        "Attrition never fell 12%.",
        "In 2019 attrition fell 12%.",
        "Printing fell 12%.",
        "Attrition was studied. Printing fell 12%.",
        "Attrition fell 30% and printing fell 12%.",
        "With remote work, the memo shows, printing fell 12%.",
    ],
)
def test_does_not_verify_a_lookalike(document: str) -> None:
    assert verified("The memo shows that with remote work attrition fell 12% in 2024.", document) == [False]


@pytest.mark.parametrize(
    ("speech", "document"),
    [
        ("12% of staff want to quit.", "12% of staff live abroad."),
        ("The lease costs $5,000 a month.", "The lease costs $5,000 a year."),
        ("12% of managers want to quit.", "12% of engineers want to quit."),
        ("Hiring costs fell 12%.", "Printing costs fell 12%."),
        ("Hiring costs $420,000.", "The lease costs $420,000."),
        ("The lease costs a million dollars.", "The lease costs half a million dollars."),
        ("The lease costs $5.", "The lease costs $5 million."),
        ("The lease costs €500.", "The lease costs $500."),
        ("Margin was 4%.", "Margin was -4%."),
        ("離職率は12%増加した。", "離職率は12%減少した。"),
        ("賃料は200万円だ。", "賃料は1,200万円だ。"),
        ("社員の3割が転職を望む。", "社員の3割が海外に住む。"),
    ],
)
def test_does_not_verify_another_claim(speech: str, document: str) -> None:
    assert verified(speech, document) == [False]


def test_quotations_are_placed_even_across_passages() -> None:
    speech = 'It says “the pilot went well. Nobody asked to return”. This "success" is "the best we ever had".'
    documents = source_index("Costs are flat.", "In short, the pilot went well.", "Nobody asked to return.")
    assert [(check.kind, check.place) for check in check_speech(speech, documents)] == [
        ("quote", "line 2"),
        ("quote", None),
    ]
    assert check_speech(speech, source_index()) == []


def test_an_opponents_words_are_skipped_but_not_their_figures() -> None:
    speech = 'You said "offices are a 40% waste of money".'
    checks = check_speech(speech, source_index("Costs are flat."), known=[MOTION, "Offices are a 40% waste of money."])
    assert checks == [SourceCheck("figure", "40%", speech, None, None)]


PARTS = [*'0129,.-/ %$割万億十三〇点・分の人年\n"「」٣', "a", " million", " point ", "one", " in ", "k", " to ", "ſix"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_any_jumble_of_numbers_is_checked(text: str) -> None:
    for check in check_speech(f"Rent {text}", source_index(f"Rent {text}")):
        assert check.text in check.sentence


@pytest.mark.parametrize(
    ("speech", "expected"),
    [
        ("We have 45 employees.", True),
        ("The memo says we have 45 employees.", True),
        ("We have 54 employees.", False),
        ("They have 45 employees.", False),
        ("We lost 45 employees.", False),
    ],
)
def test_a_bare_count_is_verified_only_word_for_word(speech: str, expected: bool) -> None:
    assert verified(speech, "We have 45 employees.") == [expected]
