import io
import json
import zipfile
from collections.abc import Callable
from pathlib import Path

import pytest

from debate.errors import InputError
from debate.inputs.topics import shipped_topics
from tests.inputs.helpers import read_topics

Save = Callable[[str, str | bytes], Path]
A, B = "Towns should plant trees", "Tea is better, on balance"

FORMS = [
    ("t.txt", f"{A}\r\n\r\n{B}"),
    ("t.txt", f"Debate topics for spring\n{A}\n# later\n{B}\n"),
    ("t.txt", f"Spring term\n\n{A}\n{B}\n"),
    ("t.txt", f"Here are two:\n1. **{A}**\n2) {B}\nGood luck!\n"),
    ("t.txt", f"1 {A}\n2 {B}\n"),
    ("t.txt", f"・{A}\n② {B}\n"),
    ("t.txt", f"- Towns should\n  plant trees\n  - a note\n- {B}\n"),
    ("t.txt", f'topic\n{A}\n"{B}"\n'),
    ("t.txt", f"No\tMotion\n1\t{A}\n2\t{B}\n"),
    ("t.txt", f"topics:\n  - {A}\n  - {B}\n"),
    ("t.txt", f'```json\n["{A}", "{B}"]\n```\n'),
    ("t.md", f"# Ideas\n\nWe may use these.\n\n- [ ] *{A}*\n  - why not\n- [{B}](x)\n"),
    ("t.md", f"- Cities\n  1. {A}\n- Food\n  1. {B}\n"),
    ("t.md", f"# Ideas\n## {A}\nIt is shady.\n## {B}\n- a note\n"),
    ("t.md", f"| # | Motion |\n|---|---|\n| 1 | {A} |\n| 2 | {B} |\n\n- a note\n"),
    ("t.md", f"# Ideas\n{A}\n{B}\n"),
    ("t.md", f"-\xa0{A}\x00\n\x1b[32m- {B}\x1b[0m\n"),
    ("t.txt", f'1,{A},city\n2,"{B}",food\n'),
    ("t.csv", f"topic\n{A}\n{B}\n"),
    ("t.csv", f"{A}\n{B}\n"),
    ("t.csv", f"Thema\n{A}\n{B}\n"),
    ("t.csv", f'1,{A},city\n2,"{B}",food\n'),
    ("t.csv", f'Topics\n1,{A}\n2,"{B}"\n'),
    ("t.csv", f'{A},motion\n"{B}",motion\n'),
    ("t.csv", f"sep=;\nTopics;\n;\n番号;ディベートの論題\n1;{A}\n# later\n2;{B}\n;\n"),
    ("t.csv", f'Title,Spring\n\nid,topic\n1,{A}\n2,"{B}"\n,Total: 2\n'),
    ("t.csv", f'topic_id, Topic Text\nx, {A}\ny, "{B}"\n'),
    ("t.csv", f"topic|text\nlife|{A}\nlife|{B}\n"),
    ("t.csv", f'Nr,Thema\n1,{A}\n2,"{B}"\n'),
    ("t.json", json.dumps({"title": "Spring", "topics": [A, B], "tags": ["x"]})),
    ("t.json", json.dumps([{"topic": "city", "motion": A}, {"motion": B, "topic": "food"}])),
    ("t.json", json.dumps({"city": [A], "food": [B]})),
    ("t.json", json.dumps({"1": A, "2": B})),
    ("t.json", json.dumps({"a": {"topic": A}, "b": {"topic": B}})),
    ("t.json", json.dumps([{"name": "city", "topics": [A]}, {"name": "food", "topics": [B]}])),
    ("t.json", json.dumps([{"topic": "city", "motions": [A]}, {"topic": "food", "motions": [B]}])),
    ("t.json", json.dumps([["id", "topic"], [1, A], [2, B]])),
    ("t.json", json.dumps({"data": [{"row": {"topic": A}}, {"row": {"topic": B}}]})),
    ("t.jsonl", f'{{"topic": "{A}"}}\n\n{{"topic": "{B}"}}\n'),
    ("t.jsonl", f'"{A}"\n"{B}"\n'),
    ("t.yaml", f"- topic: {A}\n  tags: [a]\n- topic: {B}\n"),
    ("t.yaml", f"topic: {A}\n---\ntopic: {B}\n"),
    ("t.yaml", f"- City:\n  - {A}\n- Food:\n  - {B}\n"),
]


@pytest.mark.parametrize(("name", "content"), FORMS)
def test_forms(save: Save, name: str, content: str) -> None:
    assert read_topics(save(name, content)) == [A, B]


@pytest.mark.parametrize("name", ["t.txt", "t.csv", "t.md"])
@pytest.mark.parametrize(
    "topic",
    [
        "16-year-olds should vote",
        "3.5% is enough",
        "1 in 5 jobs should be remote",
        "1984: a warning for today",
        "1、2年生の宿題は廃止すべきである",
        "A. Lincoln was overrated",
        "-5 degrees is too cold for school",
        "#MeToo changed offices",
        "Fines should start at 1,000 yen",
        '"Free" apps should be taxed',
        "Exam questions should be public",
        "Total war",
    ],
)
def test_topics_that_look_like_something_else(save: Save, name: str, topic: str) -> None:
    assert read_topics(save(name, f"{topic}\n{A}\n")) == [topic, A]
    assert read_topics(save(name, topic)) == [topic]


def test_yaml_keeps_a_colon(save: Save) -> None:
    assert read_topics(save("t.yaml", f"- Resolved: {A}\n- {B}")) == [f"Resolved: {A}", B]
    assert read_topics(save("t.yaml", f"- Resolved: {A}\n- Resolved: {B}")) == [f"Resolved: {A}", f"Resolved: {B}"]


@pytest.mark.parametrize("column", ["second", "SECOND", "c", "3"])
def test_column(save: Save, column: str) -> None:
    path = save("t.csv", f'id,first,second\n1,"{B}",{A}\n')
    assert read_topics(path, column=column) == [A]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", f"id,first,second\n1,{A},{A}\n", "--column: 1 .*2 .*first"),
        ("t.csv", f"topic_en,topic_ja\n{A},町は木を植えるべきである\n", "--column"),
        ("t.csv", "id,category\n1,city\n2,food\n", "--column"),
        ("t.csv", f"id,topic\n1,{A}\n2,{B}\n", "line 3.*quotes"),
        ("t.csv", f'id,topic\n1,"{A}\n2,{A}\n', "line 2.*not closed"),
        ("t.csv", "番号\n1\n2\n", "--column"),
        ("t.md", "- Tea\n" * 20_001, "10,000 topics"),
        ("t.csv", "id,topic\n", "no topics"),
        ("t.json", f'["{A}",\n]', "line 2.*not valid JSON"),
        ("t.json", '["\\ud83d is cut"]', "half of a character"),
        ("t.json", '{"topic": "a", "topic": "b"}', "twice"),
        ("t.json", "[" * 5000, "too deeply"),
        ("t.yaml", "topic: a\ntopic: b\n", "not valid YAML"),
        ("t.yaml", "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "anchors"),
        ("t.txt", " \n", "empty"),
        ("t.txt", "a" * 2001, "2,000 characters"),
        ("t.txt", "".join(f"Plan {n} is good\n" for n in range(10_001)), "10,000 topics"),
        ("t.txt", b"a" * 10_000_001, "10 MB"),
        ("t.txt", bytes(range(256)), "binary"),
        ("t.pdf", b"%PDF-1.7", "PDF"),
        ("t.xls", b"\xd0\xcf\x11\xe0", "Save it as plain .xlsx"),
        ("t.xlsx", b"PK\x03\x04cut", "damaged"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_refusals(save: Save, name: str, content: str | bytes, message: str) -> None:
    with pytest.raises(InputError, match=message):
        read_topics(save(name, content))


def test_bad_paths_and_columns(save: Save, tmp_path: Path) -> None:
    with pytest.raises(InputError, match="folder"):
        read_topics(tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        read_topics(tmp_path / "none.txt")
    with pytest.raises(InputError, match="names no column"):
        read_topics(save("t.csv", f"id,topic\n1,{A}"), column="0")


def test_skipped_rows_are_reported(save: Save) -> None:
    notices: list[str] = []
    path = save("t.csv", f"Spring\nid,topic\n1,{A}\n2,{A.upper()}\n3,\n")
    assert read_topics(path, notice=notices.append) == [A]
    assert [notice.split("skipped as ")[1] for notice in notices] == [
        "titles: line 1 'Spring'.",
        "rows without a topic: line 5 '3'.",
        f"duplicates: line 4 '{A.upper()}'.",
    ]


def test_workbook(save: Save, workbook: Callable[..., bytes]) -> None:
    rows = [["Debate topics"], [], [None, "No", "論題"], [None, 1, A], [None, 2, B]]
    path = save("t.xlsx", workbook(notes=[["Title", "Spring"]], main=rows, hidden=[["topic"], ["Old"]]))
    assert read_topics(path) == [A, B]
    with pytest.raises(InputError, match=r"row 2.*formula"):
        read_topics(save("t.xlsx", workbook(main=[["topic"], ["=B1&C1"], [A]])))


def test_zip_bomb(save: Save, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("debate.inputs.tables.MAX_UNPACKED_BYTES", 1000)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 1001)
    with pytest.raises(InputError, match="unpacks"):
        read_topics(save("t.xlsx", buffer.getvalue()))


def test_standard_input(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("id,論題\n1,原発再稼働\n".encode("cp932"))))
    assert read_topics(Path("-")) == ["原発再稼働"]


@pytest.mark.parametrize(("language", "count"), [("en", 100), ("ja", 30)])
def test_shipped_topics(save: Save, language: str, count: int) -> None:
    topics = shipped_topics(language)
    assert len(topics) == count
    assert read_topics(save("t.txt", "\n".join(topics))) == topics


def test_no_shipped_topics_in_other_languages() -> None:
    with pytest.raises(InputError, match="Give a file"):
        shipped_topics("fr")


@pytest.mark.parametrize("indent", ["\t", "    "])
def test_an_indented_outline_gives_only_its_topics(tmp_path, indent):
    (path := tmp_path / "topics.txt").write_text(
        f"Transport\n{indent}Cities should ban cars\n{indent * 2}see the air study"
    )

    assert read_topics(path) == ["Cities should ban cars"]
