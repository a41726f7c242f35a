"""A real scheduler and two worker processes, none of which may use any address but 127.0.0.1."""

import itertools
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.evaluation.accuracy.exam import answers, examinee, write_questions
from tests.evaluation.helpers import MODEL, OTHER, SCORER, CommandResult, assigned, is_enforced, position, rows, speech
from tests.loopback import Fault
from tests.support.cast import ballot, role_of
from tests.support.user import write

pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
OPTIONS = ["-m", MODEL, "--scorer", SCORER, "--limit", "4", "-r", "2", "--no-cache", "--json"]


def repeatable(request):
    if request.schema:
        return position(request)
    side = "for" if "<speech" in request.user and not is_enforced(request) else assigned(request)
    return speech(side, seed=request.system + request.user)


class Cluster:
    def __init__(self, stack, folder):
        self.strays, self._stack = folder / "strays.log", stack
        guard = {"PYTHONPATH": str(Path(__file__).with_name("loopback_only")), "STRAY_LOG": str(self.strays)}
        self._env = os.environ | guard | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
        self.keyless = {name: value for name, value in self._env.items() if not name.startswith("OPENAI")}
        file = folder / "scheduler.json"
        scheduler = self._start("dask_scheduler", "--port", "0", "--scheduler-file", file, env=self.keyless)
        self.workers = []
        for number in range(2):
            # The organisation tells the server which worker is asking.
            own = {"DEBATE_HOME": str(folder / f"worker-{number}"), "OPENAI_ORG_ID": str(number)}
            options = ("--scheduler-file", file, "--no-nanny", "--nthreads", "4")
            self.workers.append(self._start("dask_worker", *options, env=self._env | own))
        deadline = time.monotonic() + 90
        while sum("Registered to" in log.read_text() for log in folder.glob("dask_worker*.log")) < 2:
            assert scheduler.poll() is None, (folder / "dask_scheduler0.log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def _start(self, program, *options, env):
        log = self.strays.with_name(f"{program}{len(getattr(self, 'workers', []))}.log")
        command = [sys.executable, "-m", f"distributed.cli.{program}", *LOOPBACK, *map(str, options)]
        process = self._stack.enter_context(
            subprocess.Popen(command, env=env, stderr=self._stack.enter_context(log.open("w")))
        )
        self._stack.callback(process.kill)
        return process

    def debate(self, *arguments):
        command = [sys.executable, "-m", "debate", *arguments, "--cluster", self.address]
        done = subprocess.run(command, env=self.keyless, capture_output=True, text=True, timeout=120)
        return CommandResult(done.returncode, done.stdout, done.stderr)


@pytest.fixture
def cluster(server, tmp_path):
    with ExitStack() as stack:
        cluster = Cluster(stack, tmp_path)
        yield cluster
    assert not cluster.strays.exists(), cluster.strays.read_text()


def test_variants_and_verdicts_run_on_the_workers(server, cluster):
    write("short/config.yaml", "profiles: {gpt: {words: 33}}")
    write("short/stances/phrases/en.yaml", "prompts: {shared: Shout.}")
    server.respond = lambda r: json.dumps(ballot("A")) if role_of(r) == "ballot" else repeatable(r)
    more = ("--limit", "1", "--enforce", "prompt", "--variant", "short=short", "--opponent", OTHER, "--verdicts")
    run = cluster.debate("eval", *OPTIONS, *more, "--budget", "5")
    assert run.code == 0, run.err
    assert [(arm["variant"], arm["wins"]["n"]) for arm in run.json["results"]] == [("default", 2), ("short", 2)]
    speeches = [("33 words" in r.user, "Shout." in r.system) for r in server.requests if not r.schema]
    assert sorted(speeches) == [(False, False)] * 8 + [(True, True)] * 8


def test_accuracy_is_the_same_on_the_workers(server, cluster, debate):
    server.respond = examinee
    arguments = ("eval", write_questions(), "-m", MODEL, "-r", "2", "--no-cache", "--budget", "5", "--json")
    there, here = cluster.debate(*arguments), debate(*arguments)
    assert there.code == 0, there.err
    assert there.json["results"] == here.json["results"]
    assert [row | {"case": ""} for row in answers(there)] == [row | {"case": ""} for row in answers(here)]


def test_the_budget_holds_and_a_killed_worker_changes_nothing(server, cluster, debate):
    Path("config.yaml").write_text("profiles: {gpt: {words: 77}}")
    server.respond = repeatable
    stopped = cluster.debate("eval", *OPTIONS, "--budget", "0.008")
    assert stopped.code == 1, stopped.err
    assert 0 < stopped.json["usage"]["cost_usd"] <= 0.008
    assert stopped.json["usage"]["calls"] == len(server.requests)
    assert f"--cluster {cluster.address} --budget" in stopped.err

    killed, numbers = threading.Event(), itertools.count()

    def killing(request):
        if request.headers["openai-organization"] == "0" and next(numbers) == 1:
            cluster.workers[0].kill()
            killed.set()
            return Fault("stall")
        return repeatable(request)

    server.respond = killing
    there = cluster.debate("resume", stopped.json["id"], "--budget", "5", "--json")
    assert there.code == 0, there.err
    assert killed.is_set()
    assert "never came back" in there.err
    assert all("77 words" in request.user for request in server.requests if not request.schema)

    server.respond = repeatable
    here = debate("eval", *OPTIONS)
    assert [row | {"debate": ""} for row in rows(there)] == [row | {"debate": ""} for row in rows(here)]
    for level, figure in itertools.product(("off", "repair"), ("debates", "failed", "retention", "turns")):
        assert there.result(level)[figure] == here.result(level)[figure]
    assert not list(Path().glob("worker-*/history.sqlite3"))
