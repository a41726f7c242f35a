import pytest

from tests.compatibility.scenarios import SETTINGS, Models
from tests.support.fixtures import _no_embedded_model, user  # noqa: F401


@pytest.fixture
def cast():
    return Models()


@pytest.fixture(autouse=True)
def _settings(user):  # noqa: F811
    user.configure(**SETTINGS)
