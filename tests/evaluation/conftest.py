import os

import pytest
from typer.testing import CliRunner

from debate.app.cli.console import err, out
from debate.app.cli.main import app
from debate.errors import DebateError, InputError
from tests.evaluation.helpers import MODEL, SCORER, CommandResult, steady
from tests.loopback import Loopback


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A loopback server with the only key, an empty home whose config never waits, and an empty folder."""
    for name in [name for name in os.environ if name.endswith(("_API_KEY", "_AUTH_TOKEN"))]:
        monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    (tmp_path / "home/config.yaml").write_text("limits: {backoff_seconds: 0}\n")
    monkeypatch.setenv("DEBATE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.chdir(tmp_path)
    with Loopback(steady) as server:
        for name, value in server.env().items():
            if name.startswith("OPENAI") or not name.endswith("KEY"):
                monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def charts():
    """With this fixture the charts are really drawn, which takes longer than the rest of a test."""


@pytest.fixture
def debate(server, request, monkeypatch):
    """The command line, in this process."""
    if "charts" not in request.fixturenames:
        monkeypatch.setattr("debate.evaluation.report.export.draw_charts", lambda *_: None)
        monkeypatch.setattr("debate.evaluation.accuracy.report.draw_calibration", lambda *_: None)

    def run(*arguments):
        out.cache_clear()
        err.cache_clear()
        result = CliRunner().invoke(app, [str(argument) for argument in arguments])
        if isinstance(error := result.exception, DebateError):
            return CommandResult(2 if isinstance(error, InputError) else 1, result.stdout, f"{result.stderr}{error}")
        if error and not isinstance(error, SystemExit):
            raise error
        return CommandResult(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def evaluate(debate):
    """A small evaluation as JSON. Options given later win."""
    return lambda *more: debate("eval", "-m", MODEL, "--scorer", SCORER, "--limit", 2, "-r", 2, "--json", *more)
