"""The server's debates share models and limits, and stop when it does."""

import signal
import subprocess
import sys

import anyio

from debate.core.files import home
from debate.core.history import History
from debate.engine.log import RunListener
from debate.engine.planning import make_run_options
from debate.engine.session import open_session
from debate.models.protocol import Wrapper
from tests.app.web.rig import PATIENCE, WITH_PERSON, client, until


def adapter(model):
    return adapter(model.inner) if isinstance(model, Wrapper) else model


def test_all_work_gets_the_same_weights_and_accounts(tmp_path):
    (config := tmp_path / "other.yaml").write_text("rounds: 7")

    async def compare():
        async with open_session(make_run_options(), RunListener()) as session:
            setups = (
                make_run_options(budget_usd=1),
                make_run_options(use_cache=False),
                make_run_options(config=config),
            )
            pools = [session.beside(run_options, RunListener()).registry for run_options in setups]
            assert len({adapter(registry.get("local:some/model")) for registry in pools}) == 1
            assert adapter(pools[0].get("ollama:pro")) is adapter(pools[1].get("ollama:pro"))

    anyio.run(compare)


def test_the_command_serves_until_it_is_stopped(provider):
    command = [sys.executable, "-m", "debate", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(process.stdout.readline().removeprefix("http://127.0.0.1:").strip("/\n"))
            with client(port) as site, site.listen(id := site.start(**WITH_PERSON)) as socket:
                until("waiting", socket)
                process.send_signal(signal.SIGTERM)
                assert process.communicate(timeout=PATIENCE) == ("", "")
        finally:
            process.kill()
    assert History(home()).events(id)[-1].status == "interrupted"
