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
from tests.inputs.helpers import read_topics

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
KEYS = st.sampled_from(["topic", "topics", "text", "id", "data", "side", "x", ""])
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
