import pytest

from debate.core.config.files import merge
from debate.models.registry import ModelRegistry
from tests.loopback import Loopback
from tests.models.support import RecordingObserver, Scripted, services


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def server(monkeypatch):
    for name in ("GEMINI_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENROUTER_API_KEY", "MISTRAL_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    with Loopback() as server:
        for name, value in server.env().items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
async def make_registry(server, tmp_path):
    """Makes registries that share one home, talk to `server` and do not wait between attempts."""
    registries = []

    def make(local=None, *, use_cache=True, share=1, **changes):
        settings = services(**merge({"limits": {"backoff_seconds": 0}}, changes))
        adapter = local or Scripted()
        registries.append(
            ModelRegistry(settings, home=tmp_path, use_cache=use_cache, embedded=lambda spec: adapter, share=share)
        )
        return registries[-1]

    yield make
    for registry in registries:
        await registry.aclose()


@pytest.fixture
def registry(make_registry):
    """Its cache is in memory only, which is quicker to set up."""
    return make_registry(cache={"disk_days": 0})


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def observer(request):
    return RecordingObserver(streaming=request.param)
