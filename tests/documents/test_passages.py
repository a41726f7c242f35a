import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.documents.passages import MAX_PASSAGE_TOKENS, SourceIndex, SourceParagraph, index_of, split_passages
from debate.documents.read import read_plain
from debate.records import Passage, Source
from debate.text.sentences import estimate_tokens


def source(name: str, *texts: str) -> Source:
    return Source(name=name, passages=tuple(Passage(place=str(at), text=text) for at, text in enumerate(texts)))


def test_passages_are_ranked_by_shared_words() -> None:
    english = source("a", "Rent is high.", "Lunch is free.", "Rent and leases rise.", "Desks are old.")
    japanese = source("a", "賃料は高い。", "離職率は下がった。", "食堂は無料だ。")

    assert SourceIndex([english], "en").rank("lease rent") == [2, 0]
    assert SourceIndex([japanese], "ja").rank("離職を防ぐには") == [1]


TEXT = st.lists(st.sampled_from(["rent ", "Desk. ", "離職率", "。", "x" * 90]), min_size=1, max_size=40).map("".join)


def joined(passages) -> str:
    return "".join(passage.gap + passage.text for passage in passages).removeprefix("\n\n")


def test_code_keeps_its_indentation_and_blank_lines() -> None:
    body = "".join(f'    if size > {n}:\n        # Too large. Stop here.\n        return "{n}"\n\n' for n in range(30))
    code = f"import os\n\n\ndef check(size):\n{body}    return None"
    passages = split_passages(read_plain(code, "a.py"), "en")
    assert joined(passages) == code
    assert len(passages) > 3
    assert all(passage.text.startswith("    ") for passage in passages[1:])


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(["\n", "\n\n", "\n\n\n\n", "\n    ", "\n\n\t", "\n" + " " * 600]), TEXT)))
def test_passages_join_to_the_text_as_written(lines: list[tuple[str, str]]) -> None:
    text = "Start" + "".join(space + line.rstrip() for space, line in lines)
    passages = split_passages(read_plain(text, "a.txt"), "en")
    assert joined(passages) == text
    assert all(estimate_tokens(passage.text) <= MAX_PASSAGE_TOKENS for passage in passages)


@pytest.mark.parametrize(
    ("end", "start", "expected"),
    [
        ("2.1 A shortfall is", "charged in full.", [("p. 3-4", "2.1 A shortfall is charged in full.")]),
        (
            "第2条 最低数量に満たない場合には、不足",
            "分を支払う。",
            [("p. 3-4", "第2条 最低数量に満たない場合には、不足分を支払う。")],
        ),
        ("It is due.", "iPads are lent.", [("p. 3", "It is due."), ("p. 4", "iPads are lent.")]),
        ("Prices", "Rent is due.", [("p. 3", "Prices"), ("p. 4", "Rent is due.")]),
    ],
)
def test_a_sentence_that_runs_over_a_page_break_stays_whole(end: str, start: str, expected: list) -> None:
    paragraphs = [SourceParagraph(end, "p.", 3), SourceParagraph(start, "p.", 4), SourceParagraph("Next.", "p.", 4)]
    passages = split_passages(paragraphs[:2], "en")
    assert [(passage.place, passage.text) for passage in passages] == expected
    assert split_passages(paragraphs, "en")[-1].place == "p. 4"


def test_equal_documents_share_one_index():
    def sources(text):
        return (Source(name="memo.md", passages=(Passage(place="line 1", text=text),)),)

    assert index_of(sources("Rent is 900."), "en") is index_of(sources("Rent is 900."), "en")
    assert index_of(sources("Rent is 800."), "en").excerpts[0].text == "Rent is 800."
