from hypothesis import given, settings
from hypothesis import strategies as st

from debate.documents.passages import SourceIndex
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
