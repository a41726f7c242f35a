import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.documents.passages import MAX_PASSAGE_TOKENS, SourceIndex, SourceParagraph, split_passages
from debate.documents.read import read_plain
from debate.records import Passage, Source
from debate.text.sentences import estimate_tokens


def source(name: str, *texts: str) -> Source:
    return Source(name=name, passages=tuple(Passage(place=str(at), text=text) for at, text in enumerate(texts)))


def test_relevant_passages_come_in_document_order() -> None:
    source_index = SourceIndex(
        [source("a", "Rent is high.", "Lunch is free.", "Rent and leases rise.", "Desks are old.")], "en"
    )
    assert [each.place for each in source_index.select("lease rent", 12)] == ["0", "2"]
    assert len(source_index.select("lease rent", 100)) == 4


def test_japanese_passages_are_found() -> None:
    source_index = SourceIndex([source("a", "賃料は高い。", "離職率は下がった。", "食堂は無料だ。")], "ja")
    assert [each.place for each in source_index.select("離職を防ぐには", 15)] == ["1"]


def test_every_document_starts_when_nothing_matches() -> None:
    source_index = SourceIndex([source(name, "First words.", "Later words.") for name in "ab"], "en")
    assert [(each.source, each.place) for each in source_index.select("zebra", 6)] == [("a", "0"), ("b", "0")]


def test_a_long_passage_is_cut_at_a_sentence_end() -> None:
    [excerpt] = SourceIndex([source("a", "The rent is far too high. " * 18)], "en").select("rent", 60)
    assert excerpt.text.endswith("high.")


TEXT = st.lists(st.sampled_from(["rent ", "Desk. ", "離職率", "。", "x" * 90]), min_size=1, max_size=40).map("".join)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(TEXT, min_size=1, max_size=6), TEXT, st.integers(0, 400))
def test_a_selection_keeps_its_budget(texts: list[str], query: str, budget: int) -> None:
    source_index = SourceIndex([source("a", *texts)], "en")
    chosen = source_index.select(query, budget)
    places = [int(each.place) for each in chosen]
    assert sum(estimate_tokens(each.text) for each in chosen) <= budget
    assert chosen or budget < 60
    assert places == sorted(set(places))
    assert all(texts[int(each.place)].startswith(each.text) for each in chosen)
    assert (sum(source_index.sizes) <= budget) == ([each.text for each in chosen] == texts)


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
