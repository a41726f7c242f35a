import pytest

from tests.compatibility.scenarios import SETTINGS, Models
from tests.compatibility.stored_home import released, restore_history
from tests.support.fixtures import _no_embedded_model, user  # noqa: F401


@pytest.fixture
def cast():
    return Models()


@pytest.fixture(autouse=True)
def _settings(user):  # noqa: F811
    user.configure(**SETTINGS)


@pytest.fixture
def ids():
    """Restores the stored history, and gives the ids of its debates and its evaluation by name."""
    restore_history()
    return released("ids.json")
