"""A tiny, randomly initialised XLM-RoBERTa, converted and run by llama.cpp."""

import json

import numpy as np
import pytest

from debate.errors import InputError, ModelError
from debate.models.embeddings import LocalEncoder, _unpack
from debate.models.protocol import Message, Observer, Request
from tests.models.local.conftest import WIDTH, write_weights

pytestmark = pytest.mark.anyio

PIECES = ["<s>", "<pad>", "</s>", "<unk>", "▁", "▁rent", "家賃", "家", "賃", *"rent"]
MATRICES = [f"attention.self.{name}" for name in ("query", "key", "value")]
MATRICES += [f"{name}.dense" for name in ("attention.output", "intermediate", "output")]


@pytest.fixture
def anyio_backend():
    return "asyncio"


def write_encoder(folder, tokenizer="Unigram"):
    (folder / "1_Pooling").mkdir(parents=True)
    files = {
        "config.json": {
            "model_type": "xlm-roberta",
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "max_position_embeddings": 514,
            "layer_norm_eps": 1e-5,
            "type_vocab_size": 1,
            "pad_token_id": 1,
            "vocab_size": len(PIECES),
        },
        "tokenizer.json": {
            "model": {"type": tokenizer, "vocab": [[piece, -1] for piece in PIECES]},
            "added_tokens": [{"id": index} for index in range(4)],
            "normalizer": {"type": "NFKC"},
        },
        "1_Pooling/config.json": {"pooling_mode_cls_token": False},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    random = np.random.default_rng(0)
    rows = {"word": len(PIECES), "position": 514, "token_type": 1}
    tensors = {f"embeddings.{name}_embeddings.weight": random.normal(size=(n, WIDTH)) for name, n in rows.items()}
    for name in (*(f"encoder.layer.0.{matrix}" for matrix in MATRICES), "pooler.dense"):
        tensors |= {f"{name}.weight": random.normal(0, 0.1, (WIDTH, WIDTH)), f"{name}.bias": np.zeros(WIDTH)}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        tensors |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}
    return write_weights(folder, tensors)


async def encode(encoder, *texts):
    request = Request(system="", messages=tuple(Message("user", text) for text in texts), max_tokens=0)
    return await encoder.complete(request, Observer())


async def test_a_checkpoint_gives_a_vector_for_any_text(tmp_path):
    encoder = LocalEncoder(f"local:{write_encoder(tmp_path / 'tiny')}", threads=1)

    short = await encode(encoder, "rent", "家賃")
    mixed = await encode(encoder, "㍿" * 2000, "家賃")

    assert short.usage.input_tokens == len(["<s>", "▁rent", "</s>", "<s>", "▁", "家賃", "</s>"])
    first, second = _unpack(short.text.split())
    assert first @ first == pytest.approx(1, abs=0.01)
    assert first @ second < 0.99
    assert mixed.text.split()[1] == short.text.split()[1]


async def test_another_tokenizer_is_refused(tmp_path):
    encoder = LocalEncoder(f"local:{write_encoder(tmp_path / 'tiny', 'WordPiece')}", threads=1)
    with pytest.raises(InputError, match="GGUF"):
        await encode(encoder, "rent")


async def test_a_chat_model_is_refused_and_can_be_freed_at_once(checkpoint):
    encoder = LocalEncoder(f"local:{checkpoint}", threads=1)
    with pytest.raises(ModelError, match="no embeddings"):
        await encode(encoder, "rent")
    await encoder.aclose()
