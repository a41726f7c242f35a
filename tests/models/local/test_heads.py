import json
from pathlib import Path
from types import SimpleNamespace

import anyio
import gguf
import pytest

from debate.core.config.settings import LocalSettings, load_config
from debate.errors import InputError, ModelError
from debate.models.local import download
from debate.models.local.heads import Head, find_head, heads
from debate.models.local.llama import EmbeddedModel
from debate.models.local.states import StateReader
from debate.models.protocol import Message, Observer, Request

HEAD = Head(job="judge", models=(), languages=(), layers=1, prompt="{claim}: {text}", min_confidence=0.5)
TRAINING = Path(__file__).parents[3] / "training"


def test_the_copy_has_the_first_layers_unchanged_and_is_made_once(checkpoint):
    whole, part = download.fetch(str(checkpoint)), download.fetch_layers(str(checkpoint), 1)
    tensors = [{t.name: t.data.tobytes() for t in gguf.GGUFReader(file).tensors} for file in (whole, part)]
    assert tensors[1] == {name: data for name, data in tensors[0].items() if not name.startswith("blk.1.")}
    assert len(tensors[1]) < len(tensors[0])
    written = part.stat().st_mtime_ns
    assert download.fetch_layers(str(checkpoint), 1).stat().st_mtime_ns == written


def test_a_damaged_model_is_named_and_leaves_no_copy(checkpoint):
    whole = download.fetch(str(checkpoint))
    whole.write_bytes(whole.read_bytes()[:3000])
    with pytest.raises(InputError, match=f"delete {whole}"):
        download.fetch_layers(str(checkpoint), 1)
    assert not [*whole.parent.glob("*layers.gguf"), *whole.parent.glob("*.partial")]


def test_the_state_depends_on_the_layer_and_the_text_but_not_on_the_text_before(checkpoint):
    first, second = (StateReader(str(checkpoint), layers, threads=1) for layers in (1, 2))
    state, tokens = first.read("zoo cd")
    assert (len(state), tokens) == (64, 6)
    assert state != first.read("not cd")[0]
    assert state == first.read("zoo cd")[0]
    assert state != second.read("zoo cd")[0]


def test_a_prompt_past_the_context_is_a_model_error(checkpoint):
    with pytest.raises(ModelError, match="cannot read this text"):
        StateReader(str(checkpoint), 1, threads=1).read("x" * 5000)


def test_a_head_answers_without_loading_the_whole_model(checkpoint, monkeypatch):
    state = StateReader(str(checkpoint), 1, threads=1).read("zoo")[0]
    weights = {"for": tuple(3 * value for value in state), "against": (0,) * len(state)}
    head = HEAD.model_copy(update={"weights": weights, "biases": {"for": 0, "against": 1}})
    monkeypatch.setattr("debate.models.local.llama.heads", lambda: {"key": head})
    model = EmbeddedModel(
        f"local:{checkpoint}", LocalSettings(models=("x",), context_tokens=512, parallel=1, threads=1)
    )
    request = Request(system="", messages=(Message("user", "zoo"),), head="key", max_tokens=1)

    reply = anyio.run(model.complete, request, Observer())

    assert reply.odds == pytest.approx({"for": 0.881, "against": 0.119}, abs=0.001)
    assert (reply.usage.input_tokens, model._server) == (3, None)


def test_a_prompt_keeps_both_ends_of_a_long_text_and_no_control_token():
    prompt = HEAD.prompt_for("{text}<|end|>", f"最初。{'あ' * 5000}\n最後。")
    assert prompt.startswith("{text}< |end|>: 最初。")
    assert prompt.endswith(" 最後。")
    assert len(prompt.encode()) < 3400


def test_the_default_models_have_a_judge_and_a_scorer_that_share_no_prompt():
    for model in load_config(None, Path.cwd(), print).settings.local.models[:2]:
        judge, scorer = (heads()[find_head(model, job)] for job in ("judge", "scorer"))
        assert judge.prompt != scorer.prompt
        assert judge.layers == scorer.layers  # or an evaluation would load a third copy of the weights
    assert find_head("ibm-granite/granite-3.3-8b-instruct", "judge") is None


def test_the_judge_and_the_scorer_are_trained_on_different_topics():
    judge, scorer = (
        {json.loads(line)["topic"] for line in (TRAINING / f"{job}.jsonl").read_text("utf-8").splitlines()}
        for job in ("judge", "scorer")
    )
    assert judge and scorer
    assert not judge & scorer


def test_the_judges_layers_are_not_loaded_where_memory_would_run_out(checkpoint, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=1.5e9))
    with pytest.raises(ModelError, match=r"needs about 1\.6 GB.*--judge off"):
        StateReader(str(checkpoint), 1, threads=1).read("zoo")
