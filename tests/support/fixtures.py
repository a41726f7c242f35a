import pytest

from debate.documents import download as fetching
from debate.models.local import download
from debate.models.local.llama import EmbeddedModel
from tests.loopback import Loopback
from tests.support.cast import Cast
from tests.support.user import User
from tests.support.web import Web


@pytest.fixture(autouse=True)
def _no_embedded_model(monkeypatch, tmp_path):
    """A test that falls through to `local` must fail, not download and run a model."""

    def refuse(*arguments, **options):
        pytest.fail("The test reached the embedded model.")

    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(download, "is_downloaded", lambda name: False)
    monkeypatch.setattr(download, "list_hub_files", refuse)
    monkeypatch.setattr(EmbeddedModel, "check", refuse)
    monkeypatch.setattr(EmbeddedModel, "complete", refuse)


@pytest.fixture
def cast():
    return Cast()


@pytest.fixture
def user(cast, monkeypatch, capsys):
    with Loopback(cast) as server:
        for name, value in server.env().items():
            monkeypatch.setenv(name, value)
        user = User(server, cast, capsys)
        yield user
        for process in user.processes:
            with process:
                process.kill()


@pytest.fixture
def web(monkeypatch):
    """Every name under .example leads to this server. Nothing is looked up, and no other address can be fetched."""

    async def resolve(host):
        return ["127.0.0.1"] if host.endswith(".example") else []

    monkeypatch.setattr(fetching, "resolve", resolve)
    monkeypatch.setattr(fetching, "is_public", lambda address: address == "127.0.0.1")
    with Web() as server:
        monkeypatch.setattr(fetching, "_PORTS", (server.server_port,))
        yield server
