import io
from collections.abc import Callable
from pathlib import Path

import pytest

from debate.errors import InputError
from debate.inputs.turns import TurnRow, read_turns

Save = Callable[[str, str | bytes], Path]
TURN = TurnRow("7", "Tea wins", " Yes,\r\nit does. ", "for", "against", "ja")
OBJECT = (
    r'{"id": 7, "topic": "Tea wins", "text": " Yes,\r\nit does. ", "assigned": "PRO", "stance": "反対", "lang": "ja"}'
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.jsonl", OBJECT),
        ("t.json", f"[{OBJECT}]"),
        ("t.json", f'{{"rows": [{OBJECT}]}}'),
        ("t.csv", 'Export\n\nID,Topic,Text,Side,Stance,Lang,x\n7.0,Tea wins," Yes,\r\nit does. ",賛成,Con,ja-JP,y\n'),
        ("t.txt", 'lang\tid\ttopic\ttext\tside\tstance\nja\t7\tTea wins\t" Yes,\r\nit does. "\tfor\tagainst\n'),
    ],
)
def test_forms(save: Save, name: str, content: str) -> None:
    assert read_turns(save(name, content)) == [TURN]


def test_defaults_and_empty_text(save: Save, workbook: Callable[..., bytes]) -> None:
    expected = [TurnRow("1", "Tea", "Yes"), TurnRow("2", "Tea", "")]
    assert read_turns(save("t.csv", "topic,text,side\nTea,Yes,\n\nTea,,\n")) == expected
    assert read_turns(save("t.jsonl", '{"topic":"Tea","text":"Yes"}\n{"topic":"Tea","text":null}')) == expected
    book = workbook(notes=[["Spring"]], turns=[["topic", "text"], ["Tea", "Yes"], ["Tea"]])
    assert read_turns(save("t.xlsx", book)) == expected


def test_long_cell(save: Save) -> None:
    text = "Yes. " * 100_000
    assert read_turns(save("t.csv", f"topic,text\nTea,{text}\n"))[0].text == text


def test_standard_input(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(OBJECT.encode())))
    assert read_turns(Path("-")) == [TURN]


def test_duplicate_ids_are_reported(save: Save) -> None:
    notices: list[str] = []
    assert read_turns(save("t.jsonl", f"{OBJECT}\n{OBJECT}"), notice=notices.append) == [TURN, TURN]
    assert "2 rows share the id '7'" in notices[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.jsonl", f'{OBJECT}\n\n{{"topic": "Tea"}}', "line 3: `text` is missing"),
        ("t.jsonl", f'{OBJECT}\n{{"topic": "Tea"\n{OBJECT}', "line 2: this is not valid JSON"),
        ("t.jsonl", '{"topic": "Tea", "text": ["a"]}', "must be text"),
        ("t.jsonl", '{"topic": "Tea", "text": "", "side": "pro", "assigned": "con"}', "disagree"),
        ("t.csv", 'topic,text,side\nTea,"a\nb",for\nTea,c,maybe\n', "line 4: `side` is 'maybe'"),
        ("t.csv", "topic,text\nTea,Yes, it does\n", "line 2.*quotes"),
        ("t.csv", "topic,text\nTea,Yes\nit does\n", "line 3.*line break"),
        ("t.csv", "topic,text\n,Yes\n", "line 2: `topic`"),
        ("t.csv", "topic,text,text\nTea,a,b\n", "same heading"),
        ("t.csv", "topic,speech\nTea,Yes\n", "headings `topic` and `text`"),
        ("t.csv", "topic,text\n", "no turns"),
    ],
)
def test_refusals(save: Save, name: str, content: str, message: str) -> None:
    with pytest.raises(InputError, match=message):
        read_turns(save(name, content))
