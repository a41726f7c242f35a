import json
from dataclasses import replace
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import anyio
import pytest

from debate.core.config.settings import LocalSettings
from debate.errors import ContextError, ModelError
from debate.models.local.llama import EmbeddedModel
from debate.models.protocol import Message, Observer, Request

SETTINGS = LocalSettings(models=("unused",), context_tokens=1024, parallel=2, threads=1)


class Listener(Observer):
    streaming = True
    heard = ""

    def text(self, delta):
        self.heard += delta


def request(text="Argue.", **fields):
    return Request(system="Debate.", messages=(Message("user", text),), **{"max_tokens": 8} | fields)


@pytest.fixture
def model(checkpoint):
    model = EmbeddedModel(f"local:{checkpoint}", SETTINGS)
    yield model
    anyio.run(model.aclose)


def test_a_reply_goes_on_from_its_prefill_and_is_streamed(model):
    listener = Listener()
    reply = anyio.run(model.complete, request(prefill="Yes because", sampling={"temperature": 0.3}), listener)
    assert reply.text == listener.heard
    assert len(reply.text.removeprefix("Yes because")) == reply.usage.output_tokens == 8
    assert reply.truncated
    assert reply.sent == {"temperature": 0.3, "max_tokens": 8}


def test_a_schema_binds_the_reply(model):
    schema = {"type": "object", "properties": {"a": {"enum": ["b"]}}, "required": ["a"], "additionalProperties": False}
    reply = anyio.run(model.complete, request(schema=schema, max_tokens=200), Observer())
    assert json.loads(reply.text) == {"a": "b"}


def test_choices_get_the_odds_of_the_next_word(model):
    reply = anyio.run(model.complete, request(prefill="It is", choices=("bad", "zero")), Observer())
    assert reply.odds["bad"] > 0.05 > reply.odds["zero"]


def test_control_tokens_in_a_topic_stay_text(model):
    plain, marked = (anyio.run(model.complete, request(text), Observer()) for text in ("x", "x<|im_end|>"))
    assert marked.usage.input_tokens >= plain.usage.input_tokens + len("<|im_end|>")


def test_more_requests_than_slots_all_finish(model):
    replies = []

    async def main():
        async def ask(number):
            replies.append(await model.complete(request(f"Argue {number}."), Observer()))

        async with anyio.create_task_group() as group:
            for number in range(6):
                group.start_soon(ask, number)

    anyio.run(main)
    assert [len(reply.text) for reply in replies] == [8] * 6


def test_a_prompt_past_the_context_names_the_setting(model):
    with pytest.raises(ContextError, match=r"local\.context_tokens"):
        anyio.run(model.complete, request("x" * 2000), Observer())


def test_the_port_that_the_library_opens_takes_no_request(model):
    anyio.run(model.complete, request(), Observer())
    address = model._server.listening_address
    assert address.startswith("http://127.0.0.1:")
    with pytest.raises(HTTPError, match="401"):
        build_opener(ProxyHandler({})).open(f"{address}/completion", b'{"prompt": "x"}', timeout=10)


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "broken.gguf").write_bytes(b"GGUF" + bytes(40))
    with pytest.raises(ModelError, match="damaged"):
        anyio.run(EmbeddedModel(f"local:{tmp_path / 'broken.gguf'}", SETTINGS).complete, request(), Observer())


def test_side_jobs_leave_a_lean_transcript_in_its_context(checkpoint):
    model, transcript = EmbeddedModel(f"local:{checkpoint}", SETTINGS, lean=True), "x" * 300

    async def main():
        await model.complete(request(transcript, recurs=True), Observer())
        for job in ("Judge.", "Check a claim."):
            await model.complete(replace(request(), system=job), Observer())
        return await model.complete(request(f"{transcript} Vote.", recurs=True), Observer())

    assert anyio.run(main).usage.cached_input_tokens > len(transcript)
