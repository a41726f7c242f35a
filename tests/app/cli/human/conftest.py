import pytest

from tests.coach.mentor import Mentor
from tests.support.fixtures import _no_embedded_model, user  # noqa: F401


@pytest.fixture
def cast():
    return Mentor()
