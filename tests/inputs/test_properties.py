import csv
import io
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from debate.errors import InputError
from debate.inputs.topics import shipped_topics
from debate.inputs.turns import read_turns
from tests.inputs.helpers import read_questions, read_topics

Save = Callable[[str, str | bytes], Path]
quick = settings(derandomize=True, deadline=None, database=None, max_examples=150)

WESTERN = [*shipped_topics("en"), 'Cafés, "bars"; pubs | inns don’t matter', "3.5% is enough"]
SAMPLES = st.one_of(
    [
        st.tuples(st.lists(st.sampled_from(topics), min_size=1, max_size=6, unique=True), st.sampled_from(encodings))
        for topics, encodings in [
            (WESTERN, ["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
            (shipped_topics("ja"), ["utf-8", "utf-16", "utf-16-be", "cp932"]),
        ]
    ]
)
NAMES = st.sampled_from(["t.txt", "t.md", "t.csv", "t.json", "t.yaml", "t.xlsx"])
PIECES = [*'\n\n\r\t,,;|"[]{}:#\\\0 ', "topic", "text", "- ", "1. ", "Tea is good", "論題", "---", "sep=", "&a ", "*a"]
PIECES += ["question,answer\n", "answer", "yes"]
KEYS = st.sampled_from(["topic", "topics", "text", "id", "data", "side", "x", "", "question", "answer"])
TREES = st.recursive(
    st.sampled_from([None, True, 1, "", "topic", "Tea is good"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


def delimited(rows: list[list[str]], delimiter: str) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return buffer.getvalue()


@quick
@given(SAMPLES, st.sampled_from(",;\t|"))
def test_topics_round_trip(save: Save, sample: tuple[list[str], str], delimiter: str) -> None:
    topics, encoding = sample
    forms = {
        "t.txt": "".join(f"{topic}\r\n" for topic in topics),
        "t.md": "".join(f"{number}. {topic}\n" for number, topic in enumerate(topics, 1)),
        "t.csv": delimited([["id", "topic"], *(["x", topic] for topic in topics)], delimiter),
        "t.jsonl": "\n".join(json.dumps({"motion": topic}, ensure_ascii=False) for topic in topics),
        "t.yaml": "".join(f"- {topic}\n" for topic in topics),
    }
    for name, text in forms.items():
        assert read_topics(save(name, text.encode(encoding))) == topics


@quick
@given(st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from('\r\n\t",;')), min_size=1))
def test_turns_round_trip(save: Save, texts: list[str]) -> None:
    forms = {
        "t.csv": delimited([["topic", "text"], *(["Tea", text] for text in texts)], ","),
        "t.jsonl": "\n".join(json.dumps({"topic": "Tea", "text": text}, ensure_ascii=False) for text in texts),
    }
    for name, content in forms.items():
        assert [turn.text for turn in read_turns(save(name, content))] == texts


@settings(quick, max_examples=600)
@given(
    NAMES,
    st.binary() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | TREES.map(json.dumps),
    st.sampled_from([None, None, "B", "topic"]),
)
def test_any_content_is_read_or_refused(save: Save, name: str, content: str | bytes, column: str | None) -> None:
    path = save(name, content)
    with suppress(InputError):
        assert all(read_topics(path, column=column))
    with suppress(InputError):
        assert read_turns(path)
    with suppress(InputError):
        assert all(each.text and each.answer for each in read_questions(path, column=column) or ())


OPTIONS = st.lists(
    st.sampled_from(["York", "Smith, J.", "1,300", "12%", "4.5 million", "東京", 'The "old" one', "3/4", "Tea; milk"]),
    min_size=2,
    max_size=4,
    unique=True,
)


@st.composite
def known_answers(draw):
    """The options, the answer as it is written, and what that means."""
    if draw(st.booleans()):
        written = draw(st.sampled_from(["Yes", "TRUE", "はい", "1", "no", "False", "いいえ", "0"]))
        return [], written, "yes" if written in ("Yes", "TRUE", "はい", "1") else "no"
    options = draw(OPTIONS)
    place = draw(st.integers(0, len(options) - 1))
    written = [options[place], options[place].upper(), "ABCD"[place], f"({'abcd'[place]})", str(place + 1)]
    return options, draw(st.sampled_from(written)), options[place]


@settings(quick, max_examples=60)
@given(
    st.lists(known_answers(), min_size=1, max_size=5),
    st.permutations(["question", "options", "answer"]),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_questions_round_trip(save: Save, workbook, known, headings: list[str], delimiter: str, encoding: str) -> None:
    records = [
        {"question": f"What is right in case {number}?", "options": options, "answer": written}
        for number, (options, written, _) in enumerate(known)
    ]
    cells = [record | {"options": "|".join(record["options"])} for record in records]
    rows = [headings, *([record[heading] for heading in headings] for record in cells)]
    forms = {
        "q.csv": delimited(rows, delimiter).encode(encoding),
        "q.jsonl": "\n".join(json.dumps(record, ensure_ascii=False) for record in records).encode(encoding),
        "q.xlsx": workbook(quiz=rows),
    }
    for name, content in forms.items():
        read = [(each.text, [*each.options], each.answer) for each in read_questions(save(name, content))]
        assert read == [(r["question"], r["options"], meant) for r, (_, _, meant) in zip(records, known, strict=True)]


CELLS = st.lists(st.sampled_from([*"AB12|,;/[]{}'()%$. \n①", "yes", "York", "e9"]), max_size=8).map("".join) | TREES


@settings(quick, max_examples=400)
@given(CELLS, CELLS, CELLS)
def test_any_answer_is_one_of_the_outcomes_or_refused(save: Save, options, answer, sources) -> None:
    record = {"question": "Which is it?", "options": options, "answer": answer, "sources": sources}
    with suppress(InputError):
        (question,) = read_questions(save("q.jsonl", json.dumps(record)))
        assert question.answer in (question.options or ("yes", "no"))
