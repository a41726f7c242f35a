"""The server's debates share models and limits, and stop when it does."""

import signal
import subprocess
import sys

import anyio

from debate.core.storage.history import History
from debate.engine.log import RunListener
from debate.engine.planning.planning import make_run_options
from debate.engine.session import open_session
from debate.models.protocol import Wrapper
from tests.app.web.support import TIMEOUT_SECONDS, WITH_PERSON, client, until


def adapter(model):
    return adapter(model.inner) if isinstance(model, Wrapper) else model


def test_all_work_gets_the_same_weights_and_accounts(tmp_path):
    (config := tmp_path / "other.yaml").write_text("rounds: 7")

    async def compare():
        async with open_session(make_run_options(), RunListener()) as session:
            variants = (
                make_run_options(budget_usd=1),
                make_run_options(use_cache=False),
                make_run_options(config=config),
            )
            registries = []
            for run_options in variants:
                async with open_session(run_options, RunListener(), parent=session) as job:
                    registries.append(job.registry)
            assert len({adapter(registry.get("local:some/model")) for registry in registries}) == 1
            assert adapter(registries[0].get("ollama:pro")) is adapter(registries[1].get("ollama:pro"))

    anyio.run(compare)


def test_a_job_keeps_the_settings_and_cache_choice_that_the_server_started_with(tmp_path):
    (config := tmp_path / "own.yaml").write_text("rounds: 7")

    async def compare():
        async with open_session(make_run_options(config=config, use_cache=False), RunListener()) as session:
            config.write_text("rounds: [")
            async with open_session(make_run_options(config=config), RunListener(), parent=session) as job:
                assert (job.settings.rounds, job.registry.cache.enabled) == (7, False)
            assert session.history.entries() == []

    anyio.run(compare)


def test_the_command_serves_until_it_is_stopped(provider):
    command = [sys.executable, "-m", "debate", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(process.stdout.readline().removeprefix("http://127.0.0.1:").strip("/\n"))
            with client(port) as site, site.listen(id := site.start(**WITH_PERSON)) as socket:
                until("waiting", socket)
                process.send_signal(signal.SIGTERM)
                assert process.communicate(timeout=TIMEOUT_SECONDS) == ("", "")
        finally:
            process.kill()
    assert History().events(id)[-1].status == "interrupted"
