import json

import pytest

from debate.errors import InputError
from tests.inputs.helpers import read_questions

CITIES = ("Leeds", "York", "Hull")


def one(save, **fields):
    (question,) = read_questions(save("q.jsonl", json.dumps({"question": "Which is it?"} | fields)))
    return question


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        *((each, "yes") for each in ("Yes", " YES. ", "y", "TRUE", True, 1, "1.0", "はい", "はい。", "○", "Ｙｅｓ")),
        *((each, "no") for each in ("No", "n", "False", False, 0, "いいえ", "×", "誤り", ["no"])),
    ],
)
def test_yes_and_no(save, written, answer):
    assert one(save, answer=written).answer == answer


@pytest.mark.parametrize("written", ["York", "york.", "B", "b", "(B)", "Option B", "B) York", 2, "２", "②", "イ"])
def test_an_option_by_its_text_letter_or_number(save, written):
    assert one(save, options=CITIES, answer=written).answer == "York"


@pytest.mark.parametrize(
    "written",
    [
        *(separator.join(CITIES) for separator in ("|", " | ", "; ", ", ", "\n", " / ", "、")),
        "A) Leeds B) York C) Hull",
        "A. Leeds\nB. York\nC. Hull",
        "['Leeds', 'York', 'Hull']",
        json.dumps(CITIES),
        dict(zip("ABC", CITIES, strict=True)),
        {"label": list("ABC"), "text": CITIES},
    ],
)
def test_options_in_one_cell(save, written):
    question = one(save, options=written, answer="B")
    assert (question.options, question.answer) == (CITIES, "York")


@pytest.mark.parametrize(
    ("options", "written", "answer"),
    [
        (["B", "A", "O"], "A", "A"),
        ([3, 2, 1], 1, "1"),
        (["C++", "C#", "C"], "C#", "C#"),
        ("1,200, 1,300", 1300, "1,300"),
        ("10%|12%", 0.12, "12%"),
        ("$1,200|$1,300", 1300, "$1,300"),
        ("Smith, J.|Doe, J.", "Doe, J.", "Doe, J."),
        ("None|Some", "None", "None"),
        ("No|Yes", "B", "yes"),
        ("Yes|No|Maybe", "TRUE", "Yes"),
    ],
)
def test_options_that_look_like_something_else(save, options, written, answer):
    assert one(save, options=options, answer=written).answer == answer


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"answer": "Paris"}, "neither yes nor no"),
        ({"answer": None}, "the answer is empty"),
        ({"answer": "yes", "question": ""}, "the question is empty"),
        ({"answer": ["Leeds", "York"], "options": CITIES}, "holds a list"),
        ({"answer": "D", "options": CITIES}, "none of the options"),
        ({"answer": "A) York", "options": CITIES}, "none of the options"),
        ({"answer": 0, "options": CITIES}, "counted from 1"),
        ({"answer": 1, "options": [2, 3, 4]}, "could mean several"),
        ({"answer": 1, "options": "No|Yes"}, "could mean several"),
        ({"answer": 1, "options": "50%|100%"}, "could mean several"),
        ({"answer": "Leeds", "options": "Leeds"}, "only one option"),
        ({"answer": "#N/A"}, "spreadsheet error"),
    ],
)
def test_a_doubtful_answer_is_refused(save, fields, problem):
    with pytest.raises(InputError, match=problem):
        one(save, **fields)


@pytest.mark.parametrize(("numbers", "doubts"), [((1, 2), 1), ((1, 3), 0), (("A", "B"), 0)])
def test_numbers_that_could_count_from_zero_get_a_notice(save, numbers, doubts):
    notices = []
    rows = "".join(f"Where is {number}?,Leeds|York|Hull,{number}\n" for number in numbers)

    read_questions(save("q.csv", f"question,options,answer\n{rows}"), notice=notices.append)

    assert sum("counted from 1" in text for text in notices) == doubts


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", "Quiz of May\n\nQuestion;Option A;Option B;Correct answer\nWhere is it?;Leeds;York;B\n;;;\n"),
        ("q.csv", "No.,問題,ア,イ,正解\n1,Where is it?,Leeds,York,イ\n".encode("cp932")),
        ("q.tsv", "ANSWER \tQuestion\tChoices\r\nYork\tWhere is it?\tLeeds, York\r\n".encode("utf-16")),
        ("q.md", "# Quiz\n\n| Question | A | B | Answer |\n|-|-|-|-|\n| Where is it? | Leeds | York | **B** |\n"),
        ("q.yaml", "questions:\n  - question: Where is it?\n    options: [Leeds, York]\n    answer: York\n"),
        ("q.json", '{"question": {"0": "Where is it?"}, "options": {"0": ["Leeds", "York"]}, "answer": {"0": "B"}}'),
    ],
)
def test_layouts(save, name, content):
    (question,) = read_questions(save(name, content))
    assert (question.text, question.options, question.answer) == ("Where is it?", ("Leeds", "York"), "York")


def test_a_workbook_with_typed_cells_and_several_sheets(save, workbook):
    first = [["Question", "Answer"], ["Is it open?", True], ["Is it free?", False]]
    second = [["Question", "Options", "Answer"], ["How many came?", "1,200|1,300", 1300]]

    questions = read_questions(save("q.xlsx", workbook(first=first, notes=[["Checked in May"]], second=second)))

    assert [each.answer for each in questions] == ["yes", "no", "1,300"]


def test_paths_are_split_unless_the_comma_is_in_a_name(save):
    save("May, June.md", "Sales rose.")

    question = one(save, answer="yes", sources="docs\\a.md, b.md; May, June.md")

    assert question.sources == ("docs/a.md", "b.md", "May, June.md")


def test_duplicates_and_unused_columns_are_reported(save):
    notices = []
    text = "question,context,answer,notes\nIs it free?,,yes,x\nis it free?,,TRUE,\nIs it free?,I am 70.,no,\n"

    questions = read_questions(save("q.csv", text), notice=notices.append)

    assert [(each.context, each.answer) for each in questions] == [("", "yes"), ("I am 70.", "no")]
    assert ["duplicates" in notices[0], "'notes'" in notices[1]] == [True, True]


def test_two_answers_to_one_question_are_refused(save):
    with pytest.raises(InputError, match=r"line 3: .* another answer in .*line 2"):
        read_questions(save("q.csv", "question,answer\nIs it free?,yes\nIs it free?,no\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "Is tea good?\nanswer\n"),
        ("t.csv", "topic,kind\nTea should be free,answer\n"),
        ("t.jsonl", '{"question": "Is tea good?"}'),
    ],
)
def test_topics_are_not_questions(save, name, content):
    assert read_questions(save(name, content)) is None
