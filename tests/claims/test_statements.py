"""What code does for the claim check: finding claims and evidence, arithmetic, and conflicting wordings."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.claims.arithmetic import work
from debate.claims.conflicts import has_conflict, has_false_comparison
from debate.claims.numbers import find_figures
from debate.claims.statements import (
    candidates,
    factual_clauses,
    find_statements,
    missing_figures,
    relevant_cells,
    verbatim,
)
from debate.documents.passages import SourceIndex
from debate.documents.sources import read_sources
from debate.records import Passage, Source
from debate.text.language import detect

MOTION = "Our 80-person company should keep remote work"
ROW = "Cost: Rent | 2024 ($ thousands): 310 | 2025 ($ thousands): 420"


def source_index(*texts):
    passages = tuple(Passage(place=f"line {number}", text=text) for number, text in enumerate(texts, start=1))
    return SourceIndex([Source(name="memo.md", passages=passages)] if texts else [], detect(" ".join(texts)))


def statement(speech, *texts):
    (found,) = find_statements(speech, source_index(*texts), given=MOTION)
    return found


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
        ("Run a 90-day trial. We should stop at 15%. Is it 40%?", []),
        ("Satisfaction is down 7 points. I make 3 points.", ["7 points"]),
        ("We should stop, because costs rose 12%.", ["12%"]),
        ("まず3か月間、5店舗で試すべきです。", []),
        ("Set `retries = 250` and it works.", []),
        ("まず借り上げ社宅で2名を採り、半年後に見直します。", []),
        ("まず借り上げ社宅で2名を採り、残り3名は来期に回すべきです。", []),
        ("5店舗で値上げを試し、結果を見るのがよいでしょう。", []),
        ("まず、昨年は5名を採りました。", ["5名"]),
        ("まず、この案で500万円を削減できます。", ["500万円"]),
        ("離職率が12%に上がり、対策をとるべきです。", ["12%"]),
        ("賃料に300万円を払っているため、2名を減らし、移転すべきです。", ["300万円"]),
        ("Fuel alone comes to ₹47,00,000 a year.", ["₹4,700,000"]),
        ("It costs Rs 2.5 crore, or 250 lakh rupees.", ["₹25 million", "₹25 million"]),
        ("Insurance adds €2.400.000, or 1.234,56 € a van, at 1.125%.", ["€2,400,000", "€1,234.56", "1.125%"]),
        ("It was $-40, or –4%, on 192.168.100.200.", ["-$40", "-4%"]),
    ],
)
def test_finds_the_figures_that_are_asserted(speech, figures):
    found = find_statements(speech, source_index(), given=MOTION)
    assert [figure.values for each in found for figure in each.figures] == [
        figure.values for text in figures for figure in find_figures(text)
    ]


@pytest.mark.parametrize(
    ("given", "speech", "is_claim"),
    [
        ("The voting age should be lowered to 16", "Even 16-year-olds know as much as 18-year-olds.", False),
        ("The voting age should be lowered to 16", "A vote at 16 empowers teenagers who are 16 years old.", False),
        ("選挙権年齢を16歳に引き下げるべきだ", "16歳と18歳の若者に差はありません。", False),
        ("They now offer 3.60", "The price is $3.60.", False),
        ("The voting age should be lowered to 16", "Turnout rose by 16%.", True),
        ("The voting age should be lowered to 16", "Already 16 countries allow it.", True),
    ],
)
def test_a_figure_that_repeats_the_user_is_no_claim(given, speech, is_claim):
    assert bool(find_statements(speech, source_index(), given=given)) == is_claim


def test_inline_code_is_kept():
    speech = 'Reading with `load("memo.md") .x` takes 40 ms'
    assert statement(f"{speech} [memo.md, line 1].", "It is slow.").content == f"{speech}."


@pytest.mark.parametrize(
    ("speech", "cited"),
    [
        ("Rent is $40 [E3].", ""),
        ("Rent is $40. (E3, E12)", ""),
        ("Rent is $40 (E3, E13).", "E13"),
        ("賃料は$40です【E4】。", "E4"),
        ("Petrol (E10) is $40.", ""),
    ],
)
def test_a_citation_of_evidence_is_no_figure_and_must_exist(speech, cited):
    (found,) = find_statements(speech, source_index("We buy E10."), evidence_ids=("E3", "E12"))
    assert ([figure.values for figure in found.figures], found.false_citation) == ([(40,)], cited)


@pytest.mark.parametrize(
    ("speech", "is_invented"),
    [
        ('The memo says "staff are leaving in droves this year".', True),
        ('According to your own report, "staff are leaving in droves this year".', True),
        ('"Staff are leaving in droves this year" [memo.md, line 1].', True),
        ('As memo.md puts it, "errors are rare … and staff are leaving".', True),
        ('The memo says "Errors are rare, and the staff are content".', False),
        ('The memo says "errors are rare … the staff are content".', False),
        ('The memo never says "staff are leaving in droves this year".', False),
        ('The proposal treats staff as "cogs in a big machine".', False),
        ('According to the union, "staff are leaving in droves this year".', False),
        ("資料には「誤りはまれで、職員は満足している」とあります。", False),
    ],
)
def test_a_quotation_that_the_document_lacks_is_a_false_citation(speech, is_invented):
    found = statement(speech, "Errors are rare and the staff are content.")
    assert found.false_citation.startswith("“") == is_invented


def test_an_invented_japanese_quotation_is_a_false_citation():
    document = "誤りはまれで、職員は満足している。"
    assert statement("メモには「職員の離職が止まらない状況である」とあります。", document).false_citation
    assert not statement("メモには「誤りはまれで、職員は満足している」とあります。", document).false_citation


@pytest.mark.parametrize(
    ("speech", "document", "is_there"),
    [
        ("Attrition fell twelve percent.", "Last year attrition fell by 12%.", True),
        ("The lease costs $1.2M a year.", "The office lease costs 1,200,000 dollars per year.", True),
        ("The lease costs $500k.", "The lease costs half a million dollars.", True),
        ("Two hundred and fifty customers complained.", "In May, 250 customers complained.", True),
        ("Attrition is about 27%.", "Attrition is 26.8%.", True),
        ("Rent is $420,000.", ROW, True),
        ("社員の3割が転職を検討しています。", "調査では社員の３０％が転職を検討している。", True),
        ("売上は1.2億円でした。", "売上は1億2,000万円だった。", True),
        ("Attrition fell 12%.", "Attrition fell 112%.", False),
        ("Attrition fell 12%.", "Attrition fell 0.12%.", False),
        ("Attrition fell 50%.", "Attrition fell 52%.", False),
        ("Attrition fell 12%.", "Attrition fell by 12 people.", False),
        ("The lease costs €500.", "The lease costs $500.", False),
        ("The lease costs $5.", "The lease costs $5 million.", False),
        ("賃料は200万円だ。", "賃料は1,200万円だ。", False),
    ],
)
def test_finds_the_same_figure_in_other_words(speech, document, is_there):
    assert bool(missing_figures(statement(speech, document), [document])) != is_there


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Waiting went from 7 hours to 3 hours.", "Waiting went from 3 hours to 7 hours."),
        ("Attrition fell 12%.", "Attrition rose 12%."),
        ("Attrition fell 12%.", "Attrition never fell 12%."),
        ("Attrition fell 12% in 2024.", "In 2019 attrition fell 12%."),
        ("We made a profit of $900.", "We made a loss of $900."),
        ("64% of staff supported it.", "64% of staff opposed it and 21% supported it."),
        ("We can move at least 40%.", "We can move at most 40%."),
        ("The lease costs $5,000 a month.", "The lease costs $5,000 a year."),
        ("It brings savings of $900.", "Damage would cost $900, which is more than the saving."),
        ("切り替えは90万円の節約になる。", "交換に90万円かかる。"),
        ("離職率は12%増加した。", "離職率は12%減少した。"),
        ("客の35%が賛成した。", "社員の7割が賛成し、客の35%が反対した。"),
    ],
)
def test_an_opposite_wording_is_a_conflict(claim, evidence):
    assert has_conflict(claim, evidence)
    assert not has_conflict(evidence, evidence)


def test_the_best_candidate_is_one_sentence_with_its_place():
    documents = source_index("Costs are flat.", "We measured it twice. Attrition fell by\n12% in all teams.")
    best = candidates(statement("Attrition dropped 12%."), documents, 2)[0]
    assert (best.citation, best.text) == ("memo.md, line 2", "Attrition fell by 12% in all teams.")


def test_a_claim_that_names_a_row_is_not_matched_to_another_by_its_figures():
    documents = source_index(ROW, "Cost: Fuel | 2024 ($ thousands): 96 | 2025 ($ thousands): 104")
    assert [each.text for each in candidates(statement("Rent rose to $104,000 in 2025."), documents, 4)] == [ROW]


def test_a_sentence_with_the_percentage_comes_before_a_row_with_the_same_number(tmp_path):
    (tmp_path / "memo.md").write_text("It damaged 3% of parcels.")
    (tmp_path / "weeks.csv").write_text("week,courier,damaged\n2,new,13\n3,new,14\n")
    documents = SourceIndex(read_sources([str(each) for each in tmp_path.iterdir()], notice=print), "en")

    near = candidates(statement("The new courier damaged 3%."), documents, 2)

    assert [each.text for each in near] == ["It damaged 3% of parcels.", "week: 3 | courier: new | damaged: 14"]


@pytest.mark.parametrize(
    "claim", ["$300 a month outweighs $500 a year.", "$300 does not exceed $500.", "Our 3% exceeds the $500 fee."]
)
def test_a_comparison_is_false_only_between_like_figures(claim):
    assert not has_false_comparison(claim)


def test_a_comparison_is_not_split_from_its_first_figure():
    compared = "the potential $5,480 monthly damage and delay costs at full volume outweigh the initial $3,200 savings."
    speech = f"Even if the new courier offers us a far lower upfront cost, {compared}"
    assert [each.content for each in factual_clauses(statement(speech))] == [compared]


def test_a_long_sentence_is_reduced_to_its_clauses_with_figures():
    speech = (
        "Moving out could cut our costs a great deal over time, as the landlord charges $40 a day, "
        "and fully 64% of our own staff, a majority, work from home."
    )
    assert [each.content for each in factual_clauses(statement(speech))] == [
        "the landlord charges $40 a day",
        "fully 64% of our own staff, a majority, work from home.",
    ]


def test_a_row_is_narrowed_to_the_year_of_the_claim():
    assert relevant_cells(statement("Rent was $420,000 in 2024."), ROW) == "Cost: Rent | 2024 ($ thousands): 310"
    assert relevant_cells(statement("Rent was $420,000."), ROW) == ROW


@pytest.mark.parametrize(
    ("speech", "is_copied"),
    [
        ("We have 45 employees [memo.md, line 1].", True),
        ("They have 45 employees.", False),
        ("It is false that we have 45 employees.", False),
        ("We have 4.5 employees.", False),
    ],
)
def test_only_a_whole_sentence_counts_as_copied(speech, is_copied):
    document = "We have 45 employees."
    assert bool(verbatim(statement(speech, document), source_index(document))) == is_copied


@pytest.mark.parametrize(
    ("speech", "cited"),
    [
        ("According to audit.pdf, errors doubled.", "audit.pdf"),
        ("Errors are rare [memo.md, line 90].", "memo.md, line 90"),
        ("Page 12 of memo.md says that errors are rare.", "memo.md, Page 12"),
        ("Errors are rare [memo.md, line 1].", ""),
    ],
)
def test_a_citation_of_what_does_not_exist_is_flagged(speech, cited):
    assert statement(speech, "Errors are rare.").false_citation == cited


def test_an_opponents_words_are_skipped_but_not_their_figures():
    heard, documents = ["Offices are a 40% waste of good money."], source_index("Costs are flat.")
    assert (
        find_statements('You said "waste of good money is all".', documents, heard=["Waste of good money is all."])
        == []
    )
    assert len(find_statements('You said "offices are a 40% waste of good money".', documents, heard=heard)) == 1


@pytest.mark.parametrize(
    ("expression", "written", "is_right"),
    [
        ("(520 - 410) / 410 * 100", "27%", True),
        ("520 − 410 = 110", "110 people", True),
        ("(520 - 410) / 410 * 100", "37%", False),
        ("(520 - 400) / 400 * 100", "30%", False),
        ("520 * 1", "520 people", False),
        ("520 / 0", "27%", False),
        ("__import__('os').getpid()", "27%", False),
        ("520 ** 410", "27%", False),
        ("520 - 410 = 110; 110 / 410 = 26.8%", "27%", True),
        ("rise: 520 - 410; share = 110 ÷ 410; 0.27 × 520", "140 people", True),
        ("520 - 410 = 120; 120 / 410", "29%", False),
        ("$520/month x 12 months", "$6,240", True),
        ("410 * 1.05 ^ 2", "452 people", True),
        ("5% * 520", "26 people", True),
        ("-410 + 520", "110 people", True),
        ("12 * 100", "1,200 people", False),
    ],
)
def test_a_calculation_must_use_the_documents_numbers_and_give_the_figure(expression, written, is_right):
    steps = work(expression, {Fraction(520), Fraction(410), Fraction(5)})
    assert any(step.gives(find_figures(written)[0]) for step in steps) == is_right


PARTS = [
    *'0129,.-/ %$割万億十三〇点・分の人年\n"「」٣@`€()*^',
    ".000",
    "a",
    " million",
    " point ",
    "one",
    " in ",
    "k",
    " to ",
    "ſix",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_any_jumble_of_numbers_is_read(text):
    documents = source_index(f"Rent {text}")
    assert all(step.value >= 0 for step in work(text, {Fraction(2), Fraction(9)}))
    for found in find_statements(f"Rent {text}", documents):
        assert found.text in f"Rent {text}"
        assert not has_conflict(found.content, found.content)
        assert all(each.source == "memo.md" for each in candidates(found, documents, 3))
