"""A real, tiny, randomly initialised Llama checkpoint, so that conversion and llama.cpp run with no download."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import constants

WIDTH = 64
SPECIAL = ["<|im_start|>", "<|im_end|>"]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m['role'] }}\n{{ m['content'] }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def byte_tokens():
    """The printable characters that byte-level tokenizers use for the 256 bytes."""
    plain = [*range(33, 127), *range(161, 173), *range(174, 256)]
    return [chr(code) for code in plain] + [chr(256 + index) for index in range(256 - len(plain))]


def write_checkpoint(folder):
    folder.mkdir(parents=True)
    vocab = {token: index for index, token in enumerate([*SPECIAL, *byte_tokens(), "ab"])}
    added = [{"id": vocab[token], "content": token, "special": True} for token in SPECIAL]
    files = {
        "config.json": {
            "model_type": "llama",
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "max_position_embeddings": 1024,
            "rms_norm_eps": 1e-5,
            "vocab_size": len(vocab),
            "bos_token_id": 0,
            "eos_token_id": 1,
        },
        "tokenizer.json": {
            "model": {"vocab": vocab, "merges": ["a b"]},
            "added_tokens": added,
            "pre_tokenizer": {"type": "ByteLevel"},
        },
        "tokenizer_config.json": {"chat_template": TEMPLATE, "eos_token": SPECIAL[1]},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))

    random = np.random.default_rng(0)
    head = np.zeros((len(vocab), WIDTH))
    head[[vocab[letter] for letter in "abcdefgh"]] = 1  # with positive states, it writes only these letters
    matrices = [f"self_attn.{x}_proj" for x in "qkvo"] + [f"mlp.{x}_proj" for x in ("gate", "up", "down")]
    tensors = {
        "model.embed_tokens": random.uniform(0.5, 1, (len(vocab), WIDTH)),
        "model.norm": np.ones(WIDTH),
        "lm_head": head,
        **{f"model.layers.{n}.{name}": random.normal(0, 0.01, (WIDTH, WIDTH)) for name in matrices for n in (0, 1)},
        **{f"model.layers.{n}.{x}_layernorm": np.ones(WIDTH) for x in ("input", "post_attention") for n in (0, 1)},
    }
    return write_weights(folder, {f"{name}.weight": values for name, values in tensors.items()})


def write_weights(folder, tensors):
    header, data = {}, b""
    for name, values in tensors.items():
        raw = (values.astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(raw)]
        header[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": offsets}
        data += raw
    encoded = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(encoded).to_bytes(8, "little") + encoded + data)
    return folder


@pytest.fixture
def checkpoint(tmp_path):
    return write_checkpoint(tmp_path / "tiny")


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """An empty model cache, and a hub that has only the repos put into the returned mapping (name: folder)."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    repos = {}

    def list_repo_files(repo):
        if repo not in repos:
            raise OSError("404 Repository not found")
        return sorted(path.name for path in repos[repo].iterdir())

    def hf_hub_download(repo, name, dry_run=False):
        target = tmp_path / "hub" / f"models--{repo.replace('/', '--')}" / "snapshots" / "0" / name
        if dry_run:
            return SimpleNamespace(file_size=(repos[repo] / name).stat().st_size, will_download=not target.exists())
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes((repos[repo] / name).read_bytes())
        return str(target)

    monkeypatch.setattr("debate.models.local.download._list_files", list_repo_files)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", hf_hub_download)
    return repos
