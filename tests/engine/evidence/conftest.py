import pytest

from tests.support.fixtures import web  # noqa: F401
from tests.support.user import write


@pytest.fixture
def handbook():
    """About 12,000 tokens, with one rule in the middle that shares no word with the motion."""
    sections = [
        f"Section {n}. The homework committee met in room {n} and approved its minutes again." for n in range(600)
    ]
    sections[300] = "Keepers of zebras owe a levy of 77 dollars."
    return write("handbook.md", "\n\n".join(sections))


@pytest.fixture
def sheet():
    rows = [f"{'north' if n % 2 else 'south'},{n % 10},{'' if n == 3 else 'open'}" for n in range(1, 101)]
    return write("hours.csv", "\n".join(["Region,Hours,State", *rows]))
