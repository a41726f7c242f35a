import pytest

from debate.documents.passages import excerpts_of
from debate.documents.sources import read_uploads


@pytest.fixture(scope="session")
def shown():
    """The place and text of each paragraph and table row. A notice fails the test unless `notices` collects it."""

    def read(name, raw, notices=None):
        (source,) = read_uploads([(name, raw)], notice=pytest.fail if notices is None else notices.append)
        return [(each.place, text) for each in excerpts_of(source) for text in each.text.split("\n\n")]

    return read


@pytest.fixture(scope="session")
def texts(shown):
    return lambda *arguments: [text for _, text in shown(*arguments)]
