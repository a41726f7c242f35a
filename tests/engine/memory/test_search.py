import anyio
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.documents.passages import SourceIndex, split_passages
from debate.documents.read import read_plain
from debate.engine.memory.embeddings import Embeddings
from debate.engine.memory.search import Search
from debate.records import Passage, Source, Table

NO_MODEL = Embeddings(None, None, None)
FILLER = "The kitchen on the second floor is cleaned every evening, and staff are asked to wash their own cups. " * 2
HANDBOOK = "\n\n".join(f"## Section {number}\n\n{FILLER}" for number in range(200))
RULE = "## Sabbaticals\n\nYou may take unpaid leave if:\n\n" + "\n".join(
    f"* condition {number} is met, as confirmed in writing by the head of your own department" for number in range(9)
)


def index_of(**texts):
    return SourceIndex(
        [Source(name=name, passages=split_passages(read_plain(text, name), "en")) for name, text in texts.items()], "en"
    )


def fill(index, query, budget):
    return anyio.run(Search(index, NO_MODEL).fill, query, budget)


def find(index, query, budget, skip=()):
    return anyio.run(lambda: Search(index, NO_MODEL).find(query, budget, skip=skip))


def text_of(index, positions):
    return "\n".join(index.excerpts[at].text for at in positions)


def test_everything_is_shown_if_it_fits():
    index = index_of(rule=RULE, note="Lunch is free.")
    assert fill(index, "zebra", 1000) == list(range(len(index.excerpts)))


def test_the_room_is_filled_when_little_or_nothing_matches():
    index = index_of(handbook=f"{HANDBOOK}\n\n{RULE}")
    for query in ("zebra", "sabbatical"):
        assert 2900 < index.cost(fill(index, query, 3000)) <= 3000


def test_a_rule_comes_with_its_heading_and_all_its_conditions():
    index = index_of(handbook=f"{HANDBOOK}\n\n{RULE}\n\n{HANDBOOK}")
    for query in ("unpaid leave", "8"):
        shown = text_of(index, find(index, query, 800))
        assert all(line in shown for line in RULE.splitlines())


def test_a_short_document_is_shown_though_nothing_in_it_matches():
    index = index_of(handbook=HANDBOOK, opinion="Counsel advises against it.")
    assert "Counsel advises against it." in text_of(index, fill(index, "kitchen cups", 500))


def test_every_long_document_gets_a_share():
    index = index_of(a=HANDBOOK, b="\n\n".join([RULE] * 9), c="\n\n".join([RULE] * 9))
    assert {index.excerpts[at].source for at in fill(index, "kitchen", 1000)} == {"a", "b", "c"}


def test_hundreds_of_documents_leave_most_of_the_room_to_matches():
    index = index_of(handbook=HANDBOOK, **{f"note{number}": "The lift is slow today." for number in range(300)})
    chosen = fill(index, "kitchen", 2000)
    assert index.cost(at for at in chosen if index.excerpts[at].source == "handbook") > 1000
    assert index.excerpts[chosen[-1]].source == "note299"


def test_a_search_gives_the_best_run_first_and_skips_what_was_shown():
    index = index_of(a="Parking is free.", b=HANDBOOK, c="Parking permits for bicycles are issued in May.")
    best, second = find(index, "parking permits for bicycles", 500)
    assert (index.excerpts[best].source, index.excerpts[second].source) == ("c", "a")
    assert find(index, "parking permits for bicycles", 500, skip={best}) == [second]
    assert find(index, "zebra", 500) == []


def with_table(rows):
    places = tuple(f"row {number}" for number in range(2, len(rows) + 2))
    table = Table(header=("Site", "Note"), rows=tuple(rows), places=places)
    return SourceIndex([Source(name="sites.csv", passages=(Passage(place="", text="", table=table),))], "en")


def test_a_large_table_gives_its_first_rows_and_a_few_matches():
    index = with_table([("York" if number > 900 else "Leeds", f"order {number}") for number in range(3000)])
    assert fill(index, "York", 5000) == [0, 1, 2, *range(901, 921)]
    assert fill(index, "zebra", 5000) == [0, 1, 2]


def test_a_long_row_is_chosen_whole_and_counted_once():
    index = with_table([("Leeds", "none")] * 400 + [("York", f"{FILLER * 4}Flooded.")])
    found = find(index, "flooded", 300)
    assert found == list(range(400, len(index.excerpts)))
    assert len(found) > 1
    assert index.cost(found) < 240


TEXT = st.lists(st.sampled_from(["rent ", "Desk. ", "離職率。", "\n\n# A\n\n", ":\n\n* b", "x" * 90]), max_size=60).map(
    "".join
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(TEXT, TEXT, TEXT, st.integers(0, 600))
def test_results_keep_their_budget(first, second, query, budget):
    index = index_of(a=first, b=second)
    filled, found = fill(index, query, budget), find(index, query, budget)
    assert filled == sorted(set(filled))
    assert len(found) == len(set(found))
    assert max(index.cost(filled), index.cost(found)) <= budget
