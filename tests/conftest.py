"""No test sees the user's keys, services, settings or history, or writes into the checkout."""

import os
import signal
from collections.abc import Iterator

import pytest

_PREFIXES = ("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OLLAMA_", "OPENROUTER_", "MISTRAL_")
_NAMES = ("DEBATE_DEBUG", "FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE")


@pytest.fixture(scope="session", autouse=True)
def _no_accounts(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """For the whole session, since fixtures of a wider scope are set up before any test's own."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_PREFIXES) or name in _NAMES]:
            patch.delenv(name)
        patch.setenv("DEBATE_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _interruptible() -> None:
    """A script's background job ignores SIGINT, and so would the processes that tests start and interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    """Apart from `tmp_path`, which a test may expect to be empty."""
    root = tmp_path_factory.mktemp("user")
    (root / "work").mkdir()
    monkeypatch.setenv("DEBATE_HOME", str(root / "home"))
    monkeypatch.chdir(root / "work")
