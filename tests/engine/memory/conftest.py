import pytest

from debate.engine.budget import Budget
from debate.engine.log import RunListener
from debate.engine.planning.planning import make_run_options
from debate.engine.session import Session
from tests.support.fixtures import _no_embedded_model, cast, user  # noqa: F401


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def events():
    return []


@pytest.fixture
async def ctx(user, events):  # noqa: F811
    """Makes a kit in a workspace of its own, as a new process would."""
    sessions = []

    def make(language="en", *, budget=None, **options):
        sessions.append(Session(make_run_options(), RunListener()))
        return sessions[-1].run_context(language, events.append, budget or Budget(None), **options)

    yield make
    for session in sessions:
        await session.aclose()
