"""Someone at the command line, with the loopback server for every service."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from debate.app.cli.main import invoke
from debate.core.config.files import home, merge
from tests.loopback import Loopback, Received
from tests.support.cast import Cast, role_of
from tests.support.speeches import TOPIC

SEATS = ("-a", "for=ollama:pro", "-a", "against=ollama:con")
TIMEOUT_SECONDS = 120  # seconds; only a test that is failing waits so long


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self) -> Any:
        return json.loads(self.out)

    def turn(self, agent: str, round: int = 1) -> dict[str, Any]:
        return next(turn for turn in self.json["turns"] if (turn["agent"], turn["round"]) == (agent, round))

    @property
    def statuses(self) -> list[str]:
        return [turn["status"] for turn in self.json["turns"]]

    @property
    def report(self) -> str:
        return Path(self.json["report"]).read_text(encoding="utf-8")


class User:
    def __init__(self, server: Loopback, cast: Cast, capture: pytest.CaptureFixture[str]) -> None:
        self.server = server
        self.cast = cast
        self.processes: list[subprocess.Popen[bytes]] = []
        self._capture = capture
        self._settings: dict[str, Any] = {}
        # A disk cache is slow to set up, so only the tests that are about it have one.
        self.configure(limits={"backoff_seconds": 0}, cache={"disk_days": 0})

    def configure(self, **settings: Any) -> None:
        self._settings = merge(self._settings, settings)
        write(home() / "config.yaml", json.dumps(self._settings))

    def keep_cache(self) -> None:
        self.configure(cache={"disk_days": 7})

    def command(self, *arguments: str) -> Outcome:
        self._capture.readouterr()
        code = invoke(arguments)
        return Outcome(code, *self._capture.readouterr())

    def debate(self, *more: str, topic: str = TOPIC, rounds: int = 1, seats: tuple[str, ...] = SEATS) -> Outcome:
        return self.command("run", topic, *seats, "-r", str(rounds), "--json", *more)

    def start(self, *arguments: str, python: tuple[str, ...] = ("-m", "debate"), **env: str) -> subprocess.Popen[bytes]:
        command = [sys.executable, *python, *arguments]
        pipe = subprocess.PIPE
        self.processes.append(subprocess.Popen(command, stdout=pipe, stderr=pipe, env=os.environ | env))
        return self.processes[-1]

    def asked(self, *roles: str) -> list[Received]:
        return [request for request in self.server.requests if role_of(request) in roles]


def finish(process: subprocess.Popen[bytes], encoding: str = "utf-8") -> Outcome:
    out, err = process.communicate(timeout=TIMEOUT_SECONDS)
    return Outcome(process.returncode, (out or b"").decode(encoding), err.decode(encoding))


def write(path: str | Path, text: str) -> str:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding="utf-8")
    return str(path)
