import json

import pytest

from debate.core.config.files import home
from tests.loopback import Loopback
from tests.support.cast import Cast
from tests.support.user import write

SETTINGS = {
    "limits": {"backoff_seconds": 0},
    "cache": {"disk_days": 0},
    "prices": {"ollama:dear": {"input": 0, "output": 6000}},  # the lowest cap of a turn is worth over $1
}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def cast():
    return Cast()


@pytest.fixture
def provider(cast, monkeypatch, tmp_path):
    """Every service is the loopback server, and the hub is out of reach."""
    write(home() / "config.yaml", json.dumps(SETTINGS))
    with Loopback(cast) as server:
        for name, value in (server.env() | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}).items():
            monkeypatch.setenv(name, value)
        yield server
