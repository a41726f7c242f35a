import pytest

from tests.coach.mentor import Mentor
from tests.loopback import Loopback
from tests.support.fixtures import _no_embedded_model  # noqa: F401


@pytest.fixture
def cast():
    return Mentor()


@pytest.fixture
def provider(cast, monkeypatch):
    monkeypatch.delenv("DEBATE_TOKEN", raising=False)
    with Loopback(cast) as server:
        for name, value in server.env().items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def site(provider):
    from tests.app.web.support import served

    with served() as site:
        yield site
