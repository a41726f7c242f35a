"""Write the safetensors checkpoint of a chat or embedding model as one quantised GGUF file, a tensor at a time."""

import base64
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from debate.errors import InputError

KINDS = ("Q4_0", "Q8_0")

# The chat models differ from Llama only in settings, so they share its tensors.
_ARCHITECTURES = {
    "llama": gguf.MODEL_ARCH.LLAMA,
    "granite": gguf.MODEL_ARCH.GRANITE,
    "smollm3": gguf.MODEL_ARCH.SMOLLM3,
    "bert": gguf.MODEL_ARCH.BERT,
    "xlm-roberta": gguf.MODEL_ARCH.BERT,
}
_PRE_TOKENIZERS = {"granite": "refact", "smollm3": "smaug-bpe"}
_DTYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_CHUNK_ROWS = 2048
# Four bits hurt the smallest models most, and those are quick enough at eight.
_MIN_PARAMETERS_FOR_Q4 = 1_000_000_000

Floats = NDArray[np.float32]


def require_convertible(folder: Path, source: object) -> dict[str, Any]:
    """The checkpoint's config. Raises `InputError` if `convert` does not support its architecture."""
    config: dict[str, Any] = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    if config.get("model_type") not in _ARCHITECTURES or config.get("quantization_config"):
        raise InputError(
            f"{source} cannot be converted: its type is {config.get('model_type')!r}, and only unquantised Llama, "
            "Granite, SmolLM3, BERT and XLM-RoBERTa checkpoints can. "
            "Use a GGUF file or repo of this model: local:OWNER/NAME-GGUF."
        )
    return config


def convert(folder: Path, target: Path, progress: Callable[[int, int], None], *, kind: str = "") -> None:
    """Convert the checkpoint in `folder`, to one of `KINDS` or else by size. `progress` gets (done, total)."""
    config = require_convertible(folder, folder)
    architecture = _ARCHITECTURES[config["model_type"]]
    is_encoder = architecture == gguf.MODEL_ARCH.BERT
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = {
        name: tensor for tensor in _tensors(folder) if (name := names.get_name(tensor.name, (".weight", ".bias")))
    }
    if is_encoder:  # the pooler is for classification
        tensors = {name: tensor for name, tensor in tensors.items() if not name.startswith("cls.")}
    if config["model_type"] == "xlm-roberta":  # its positions start after the padding token's
        tensors["position_embd.weight"] = tensors["position_embd.weight"].without_rows(config["pad_token_id"] + 1)
    large = sum(math.prod(tensor.shape) for tensor in tensors.values()) >= _MIN_PARAMETERS_FOR_Q4
    four_bits = kind.upper() == "Q4_0" if kind else large
    kinds = {name: _quantisation_type(name, tensor.shape, four_bits=four_bits) for name, tensor in tensors.items()}

    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    try:
        writer.add_embedding_length(config["hidden_size"])
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(config["num_attention_heads"])
        if is_encoder:
            writer.add_context_length(tensors["position_embd.weight"].shape[0])
            _add_encoder(writer, folder, config)
        else:
            _add_hyperparameters(writer, config)
            _add_tokenizer(writer, folder, config)
        for name, tensor in tensors.items():
            size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kinds[name]))
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, raw_dtype=kinds[name])
        rope = _rope_factors(config)
        if rope is not None:
            writer.add_tensor_info("rope_freqs.weight", rope.shape, rope.dtype, rope.nbytes)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, (name, tensor) in enumerate(tensors.items(), 1):
            writer.write_tensor_data(_quantised(name, tensor, kinds[name], config))
            progress(done, len(tensors))
        if rope is not None:
            writer.write_tensor_data(rope)
    finally:
        writer.close()


@dataclass(frozen=True)
class _Tensor:
    name: str
    file: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]

    def rows(self, start: int, count: int) -> Floats:
        width = math.prod(self.shape[1:])
        stored = np.dtype(_DTYPES[self.dtype])
        count = min(count, self.shape[0] - start)
        raw = np.fromfile(self.file, stored, count * width, offset=self.offset + start * width * stored.itemsize)
        values = (raw.astype(np.uint32) << 16).view(np.float32) if self.dtype == "BF16" else raw.astype(np.float32)
        return values.reshape(count, *self.shape[1:])

    def without_rows(self, count: int) -> "_Tensor":
        size = count * math.prod(self.shape[1:]) * np.dtype(_DTYPES[self.dtype]).itemsize
        return replace(self, offset=self.offset + size, shape=(self.shape[0] - count, *self.shape[1:]))


def _tensors(folder: Path) -> Iterator[_Tensor]:
    # Read by hand because the safetensors package cannot hand bfloat16 to numpy.
    for file in sorted(folder.glob("model*.safetensors")):
        with file.open("rb") as stream:
            size = int.from_bytes(stream.read(8), "little")
            header = json.loads(stream.read(min(size, file.stat().st_size)))
        for name, entry in header.items():
            if name != "__metadata__":
                yield _Tensor(name, file, 8 + size + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"]))


def _quantisation_type(name: str, shape: tuple[int, ...], *, four_bits: bool) -> gguf.GGMLQuantizationType:
    if len(shape) == 1 or shape[-1] % 32 or name in ("position_embd.weight", "token_types.weight"):
        return gguf.GGMLQuantizationType.F32
    if four_bits and name.startswith("blk."):
        return gguf.GGMLQuantizationType.Q4_0
    return gguf.GGMLQuantizationType.Q8_0


def _quantised(name: str, tensor: _Tensor, kind: gguf.GGMLQuantizationType, config: dict[str, Any]) -> NDArray[Any]:
    if (".attn_q." in name or ".attn_k." in name) and _ARCHITECTURES[config["model_type"]] != gguf.MODEL_ARCH.BERT:
        # llama.cpp rotates neighbouring pairs within a head; the checkpoint keeps the two halves apart.
        values = tensor.rows(0, tensor.shape[0])
        halves = values.reshape(-1, 2, _head_size(config) // 2, *values.shape[1:])
        return gguf.quantize(halves.swapaxes(1, 2).reshape(values.shape), kind)
    starts = range(0, tensor.shape[0], _CHUNK_ROWS)
    return np.concatenate([gguf.quantize(tensor.rows(start, _CHUNK_ROWS), kind) for start in starts])


def _head_size(config: dict[str, Any]) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    stated = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return {"rope_theta": config.get("rope_theta", 10000.0), "rope_type": stated.get("type"), **stated}


def _add_hyperparameters(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    rope = _rope(config)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
    writer.add_key_length(_head_size(config))
    writer.add_value_length(_head_size(config))
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base(float(rope["rope_theta"]))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    if rope["rope_type"] == "linear":
        writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
        writer.add_rope_scaling_factor(rope["factor"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _rope_factors(config: dict[str, Any]) -> Floats | None:
    """Llama 3 stretches its long wavelengths, which llama.cpp reads from a tensor."""
    rope = _rope(config)
    if rope["rope_type"] != "llama3":
        return None
    size = _head_size(config)
    wavelengths = 2 * math.pi * rope["rope_theta"] ** (np.arange(0, size, 2) / size)
    low, high = rope["low_freq_factor"], rope["high_freq_factor"]
    blend = np.clip((rope["original_max_position_embeddings"] / wavelengths - low) / (high - low), 0, 1)
    return np.asarray(1 / ((1 - blend) / rope["factor"] + blend), dtype=np.float32)


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    size = config["vocab_size"]
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    sentencepiece = bool(tokenizer["model"].get("byte_fallback"))
    tokens = [f"[PAD{index}]" for index in range(size)]
    types = [gguf.TokenType.UNUSED] * size
    for token, index in tokenizer["model"]["vocab"].items():
        is_byte = sentencepiece and len(token) == 6 and token.startswith("<0x")
        tokens[index], types[index] = token, gguf.TokenType.BYTE if is_byte else gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        types[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    if sentencepiece:
        writer.add_tokenizer_model("llama")
        writer.add_token_scores([-float(index) for index in range(size)])  # earlier pieces merge first
    else:
        splitter = json.dumps(tokenizer["pre_tokenizer"])
        writer.add_tokenizer_model("gpt2")
        by_rule = "smollm" if "Digits" in splitter else "llama-bpe" if "{1,3}" in splitter else "gpt-2"
        writer.add_tokenizer_pre(_PRE_TOKENIZERS.get(config["model_type"], by_rule))
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    gguf.SpecialVocab(folder, load_merges=not sentencepiece, n_vocab=size).add_to_gguf(writer, quiet=True)


def _add_encoder(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    """The pooling and the tokenizer of an embedding model. Multilingual ones use XLM-RoBERTa's tokenizer."""
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    if tokenizer["model"]["type"] != "Unigram":
        raise InputError(f"{folder} cannot be converted: its tokenizer is not XLM-RoBERTa's. Use a GGUF file of it.")
    pooling = json.loads((folder / "1_Pooling" / "config.json").read_bytes())
    writer.add_pooling_type(gguf.PoolingType.CLS if pooling["pooling_mode_cls_token"] else gguf.PoolingType.MEAN)
    writer.add_causal_attention(False)
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_token_type_count(config["type_vocab_size"])
    pieces, special = tokenizer["model"]["vocab"], {added["id"] for added in tokenizer["added_tokens"]}
    unused = range(len(pieces), config["vocab_size"])
    types = [gguf.TokenType.CONTROL if index in special else gguf.TokenType.NORMAL for index in range(len(pieces))]
    writer.add_tokenizer_model("t5")
    writer.add_token_list([piece for piece, _ in pieces] + [f"[PAD{index}]" for index in unused])
    writer.add_token_scores([float(score) for _, score in pieces] + [0.0] * len(unused))
    writer.add_token_types(types + [gguf.TokenType.UNUSED] * len(unused))
    for step in tokenizer["normalizer"].get("normalizers", [tokenizer["normalizer"]]):
        if step["type"] == "Precompiled":
            writer.add_precompiled_charsmap(base64.b64decode(step["precompiled_charsmap"]))
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(True)
    writer.add_bos_token_id(0)
    writer.add_eos_token_id(2)
    writer.add_unk_token_id(3)
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)
