"""Real Ollama and llama.cpp servers on 127.0.0.1, with SmolLM2-135M converted by this project.

The tests run where the model is on disk, and the program is on PATH or in a folder that DEBATE_TEST_SERVERS lists.
Under CI they fail instead of skipping.
"""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import anyio
import httpx2
import pytest

import debate
from debate.core.config.files import home
from debate.engine.log import RunListener
from debate.engine.planning.planning import make_run_options
from debate.engine.session import Session
from debate.errors import ContextError, InputError
from debate.models.local import download
from debate.models.protocol import Message, Observer, Request
from tests.models.support import RecordingObserver
from tests.support.user import write

WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"
LLAMACPP_CONTEXT = 2048
FILLER = "The harbour was quiet and the boats were tied up for the night. "  # 14 tokens
CAPITAL = (Message("user", "What is the capital of France?"),)
TEMPLATES = {
    "tiny": "",  # Ollama picks one, which closes every message
    "open": 'TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}'
    '{{ if ne .Role "assistant" }}<|im_end|>\n{{ end }}{{ end }}"""',
    "bare": "TEMPLATE {{ .Prompt }}",
}


def require(program):
    found, weights = shutil.which(program, path=os.environ.get("DEBATE_TEST_SERVERS")), download.on_disk(WEIGHTS)
    if not (found and weights):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program} and {WEIGHTS} on disk")
    return found, weights


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, ready_url, env):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=env, **quiet) as process, httpx2.Client(trust_env=False) as client:
        try:
            while process.poll() is None:
                try:
                    if client.get(ready_url).is_success:
                        break
                except httpx2.TransportError:
                    pass
                time.sleep(0.1)
            assert process.poll() is None, f"{command[0]} did not start"
            yield
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def ollama_url(tmp_path_factory):
    program, weights = require("ollama")
    folder, address = tmp_path_factory.mktemp("ollama"), f"127.0.0.1:{free_port()}"
    env = os.environ | {"HOME": str(folder), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    with serving([program, "serve"], f"http://{address}/api/version", env):
        for name, template in TEMPLATES.items():
            recipe = write(folder / "Modelfile", f"FROM {weights}\nPARAMETER num_thread 1\n{template}\n")
            subprocess.run([program, "create", name, "-f", recipe], env=env, check=True, capture_output=True)
        yield f"http://{address}/v1"


@pytest.fixture(scope="module")
def llamacpp_url():
    program, weights = require("llama-server")
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} --ctx-size {LLAMACPP_CONTEXT} --parallel 1 --threads 1 --offline"
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    with serving([program, "--model", weights, *options.split()], f"http://127.0.0.1:{port}/health", env):
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture(params=["ollama", "llamacpp"])
def model(request):
    url = request.getfixturevalue(f"{request.param}_url")
    write(
        home() / "config.yaml",
        f"endpoints: {{{request.param}: {{base_url: '{url}'}}}}\nprofiles: {{servers: {{words: 12}}}}",
    )
    return f"{request.param}:tiny"


def complete(model, observer=None, **fields):
    async def main():
        session = Session(make_run_options(use_cache=False), RunListener())
        try:
            request = Request(**{"system": "", "sampling": {"temperature": 0}} | fields)
            return await session.registry.get(model).complete(request, observer or Observer())
        finally:
            await session.aclose()

    return anyio.run(main)


def test_a_reply_continues_its_prefill_and_ends_at_a_stop(model):
    reply = complete(model, messages=CAPITAL, prefill="The capital of France is", stop=(".",), max_tokens=20)
    assert (reply.text, reply.truncated) == ("The capital of France is Paris", False)


def test_a_streamed_reply_shows_its_prefill_once(model):
    observer = RecordingObserver(streaming=True)
    reply = complete(model, observer, messages=CAPITAL, prefill="The capital of France is", stop=(".",), max_tokens=20)
    assert observer.shown == reply.text == "The capital of France is Paris"


@pytest.mark.parametrize("model", ["ollama"], indirect=True)
def test_ollama_reads_a_prompt_beyond_its_default_context_and_our_estimate_whole(model):
    reply = complete(model, messages=(Message("user", "1234567890" * 420),), max_tokens=1)
    assert reply.usage.input_tokens > 4200


@pytest.mark.parametrize("model", ["ollama"], indirect=True)
def test_ollama_continues_a_prefill_that_its_template_leaves_open(model):
    reply = complete("ollama:open", messages=CAPITAL, prefill="The capital of France is", stop=(".",), max_tokens=20)
    assert reply.text == "The capital of France is Paris"


@pytest.mark.parametrize("model", ["ollama"], indirect=True)
def test_an_ollama_model_without_a_chat_template_is_refused(model):
    with pytest.raises(InputError, match="ollama:bare has no chat template"):
        debate.run("Homework should be abolished", agents=[f"for={model}", "against=ollama:bare"])


def test_choices_get_their_token_odds(model):
    reply = complete(
        model, messages=CAPITAL, prefill="The capital of France is", choices=("Paris", "Rome"), max_tokens=1
    )
    assert reply.odds["Paris"] > 0.5 > reply.odds.get("Rome", 0)


def test_a_debate_takes_the_lean_path(model):
    seats = [f"for={model}", f"against={model}"]
    result = debate.run("Homework should be abolished", agents=seats, rounds=1, enforce="clean")
    assert result.status == "complete"
    assert [turn.attempts[0].anchor for turn in result.turns] == [
        "I speak for the motion.",
        "I speak against the motion.",
    ]
    assert all(turn.attempts[0].sent["temperature"] == 0.4 for turn in result.turns)


@pytest.mark.parametrize("model", ["llamacpp"], indirect=True)
def test_an_evaluation_records_the_profile_that_ran(model):
    result = debate.evaluate(["Homework should be abolished"], models=model, rounds=1, enforce="clean")
    assert result.provenance.settings["default"]["profiles"][model]["words"] == 12


@pytest.mark.parametrize("model", ["ollama"], indirect=True)
def test_ollama_refuses_a_prompt_beyond_the_context_of_its_model(model):
    with pytest.raises(ContextError):
        complete(model, messages=(Message("user", FILLER * 700),), max_tokens=1)


@pytest.mark.parametrize("model", ["ollama"], indirect=True)
def test_a_model_that_ollama_lacks_is_named_before_the_debate(model):
    with pytest.raises(InputError, match="absent"):
        debate.run("Homework should be abolished", agents=[f"for={model}", "against=ollama:absent"])


@pytest.mark.parametrize("model", ["llamacpp"], indirect=True)
def test_llamacpp_refuses_a_prompt_beyond_its_context(model):
    with pytest.raises(ContextError):
        complete(model, messages=(Message("user", FILLER * 200),), max_tokens=1)


@pytest.mark.parametrize("model", ["llamacpp"], indirect=True)
def test_documents_are_cut_to_the_context_of_llamacpp(model, tmp_path):
    lines = (f"Survey {number} found that homework took pupils {number} minutes a day.\n\n" for number in range(400))
    memo = write(tmp_path / "memo.txt", "".join(lines))
    seats = [f"for={model}", f"against={model}"]
    result = debate.run("Homework should be abolished", agents=seats, rounds=1, enforce="clean", sources=[memo])
    assert result.status == "complete"
