"""Load an NLI model with transformers, from safetensors and with no remote code, and run it on the CPU."""

import json
import re
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from debate.errors import InputError
from debate.models.local.download import fetch_checkpoint, first_line, has_weights, repair_advice

_EXAMPLE = "nli:MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
_MULTILINGUAL_VOCABULARY = 200_000
"""XLM-R and mDeBERTa have 250,000 tokens; the largest English vocabulary, DeBERTa's, has 128,000."""
_MIN_QUANTISED_WIDTH = 256
"""Narrower layers, such as the output layer, gain nothing from 8 bits."""
Odds = tuple[float, float]
"""Log-odds of entailment and of contradiction, each against neutrality. Two-way models give 0 for the second."""
Entail = Callable[[str, str], Odds]
"""The odds for a premise and a hypothesis."""
_MAX_TOKENS = 512
_LOCAL_ONLY: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


class NliModel:
    """An `Entail` function. Not thread-safe.

    Pairs run one at a time: on a CPU batches were no faster, and in 8 bits a pair's result would depend on its batch.
    """

    def __init__(self, name: str, *, threads: int | None = None, quantise: bool = False) -> None:
        try:
            _set_up_torch(threads)
        except ImportError:
            fix = 'Install it with `pip install ".[nli]"` in the checkout.'
            raise InputError(f"nli:{name} needs the nli extra. {fix}") from None
        from transformers import AutoTokenizer

        folder = locate_classifier(name)
        self._entailment, self._neutral, self._contradiction = classifier_labels(folder, name)
        self.two_way = self._neutral is None or self._contradiction is None
        with warnings.catch_warnings(action="ignore"):
            try:
                self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, **_LOCAL_ONLY)
                self._model = _load_weights(folder)
                # Without its files, the tokenizer loads with an empty vocabulary.
                if len(self._tokenizer) <= len(self._tokenizer.all_special_tokens) + 2:
                    raise ValueError("the tokenizer's files are missing")
            except Exception as error:  # each library raises its own errors for a damaged file
                raise InputError(
                    f"Cannot load nli:{name} ({first_line(error)}). Use {_EXAMPLE}, or repair it. "
                    + repair_advice(name, *Path(folder).glob("*.safetensors"))
                ) from None
            trim_positions(self._model)
            if quantise:
                quantise_model(self._model)
        self.languages = classifier_languages(folder, name, len(self._tokenizer))
        positions = getattr(self._model.config, "max_position_embeddings", _MAX_TOKENS)
        self._limit = min(_MAX_TOKENS, positions, self._tokenizer.model_max_length)

    def __call__(self, premise: str, hypothesis: str) -> Odds:
        import torch

        # A literal "</s>" in a speech must stay text: BART would take it for the end of the input.
        for token in self._tokenizer.all_special_tokens:
            premise, hypothesis = premise.replace(token, " "), hypothesis.replace(token, " ")
        inputs = self._tokenizer(premise, hypothesis, truncation=True, max_length=self._limit, return_tensors="pt")
        with torch.inference_mode():
            logits: list[float] = self._model(**inputs).logits[0].tolist()
        if self._neutral is None or self._contradiction is None:
            opposite = self._neutral or self._contradiction or 0
            return logits[self._entailment] - logits[opposite], 0.0
        return logits[self._entailment] - logits[self._neutral], logits[self._contradiction] - logits[self._neutral]


def locate_classifier(name: str) -> Path:
    """The model's folder. A model that is not a classifier is rejected before its weights are downloaded."""
    folder = fetch_checkpoint(name, partial(classifier_labels, name=name))
    classifier_labels(folder, name)
    if not has_weights(folder):
        raise InputError(
            f"nli:{name} has no safetensors weights, and other formats can run code when loaded. "
            f"Convert the model, or use {_EXAMPLE}."
        )
    return folder


def classifier_labels(folder: Path, name: str) -> tuple[int, int | None, int | None]:
    """Which outputs mean entailment, neutrality and contradiction. Two-way models lack the last."""
    try:
        listed = json.loads((folder / "config.json").read_text("utf-8"))["id2label"]
        names = {int(index): str(label).lower() for index, label in listed.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        names = {}

    def find(*prefixes: str) -> int | None:
        return next((index for index, label in names.items() if label.startswith(prefixes)), None)

    entailment, neutral, contradiction = find("entail"), find("neutral", "not", "non"), find("contradict")
    if entailment is None or (neutral is None and contradiction is None):
        raise InputError(
            f"nli:{name} is not an NLI classifier: its config.json names no `entailment` label and its opposite. "
            f"Use a model trained on MNLI or XNLI, such as {_EXAMPLE}."
        )
    return entailment, neutral, contradiction


def classifier_languages(folder: Path, name: str, vocabulary: int) -> frozenset[str] | None:
    """The supported languages, or None for all: from the model card, or else the name and vocabulary size."""
    from huggingface_hub import metadata_load

    try:
        stated = (metadata_load(folder / "README.md") or {}).get("language") or []
        codes = frozenset([stated] if isinstance(stated, str) else map(str, stated))
    except Exception:  # the card is optional, and free text
        codes = frozenset()
    # Cards of multilingual models list only the languages of their NLI data, though the others work too.
    if "multilingual" in codes or vocabulary >= _MULTILINGUAL_VOCABULARY:
        return None
    return codes or (None if re.search("multilingual|xnli", Path(name).name, re.IGNORECASE) else frozenset({"en"}))


def quantise_model(model: Any) -> None:
    """Run the wide linear layers in 8-bit integers, where torch supports that."""
    import torch

    # Only the x86 kernels were measured, and torch has announced the removal of them all.
    if torch.backends.quantized.engine not in ("x86", "fbgemm") or not hasattr(torch.ops.quantized, "linear_dynamic"):
        return
    for layer in model.base_model.modules():
        if isinstance(layer, torch.nn.Linear) and min(layer.weight.shape) >= _MIN_QUANTISED_WIDTH:
            layer.forward = _int8_forward(layer.weight.detach(), layer.bias)
            layer.weight = None


def trim_positions(model: Any) -> None:
    """Make DeBERTa project only the relative positions that the input uses, not all 512 in every layer."""
    encoder = getattr(model.base_model, "encoder", None)
    if model.config.model_type != "deberta-v2" or encoder is None or not hasattr(encoder, "get_rel_embedding"):
        return
    layers = [layer for layer in encoder.modules() if hasattr(layer, "pos_ebd_size")]
    if not layers:
        return
    table, middle = encoder.get_rel_embedding().detach(), layers[0].pos_ebd_size

    def trim(_: Any, inputs: tuple[Any, ...]) -> None:
        span = min(inputs[0].shape[1], middle)
        encoder.get_rel_embedding = lambda: table[middle - span : middle + span]
        for layer in layers:
            layer.pos_ebd_size = span

    encoder.register_forward_pre_hook(trim)


def _int8_forward(weight: Any, bias: Any) -> Callable[[Any], Any]:
    import torch

    steps = weight.abs().amax(dim=1).clamp(min=1e-8) / 127
    zeros = torch.zeros(len(steps), dtype=torch.long)
    packed = torch.ops.quantized.linear_prepack(torch.quantize_per_channel(weight, steps, zeros, 0, torch.qint8), None)

    def forward(values: Any) -> Any:
        # A few tokens carry huge activations. With torch's one scale for the whole batch, they round all the
        # others to nothing and DeBERTa answers at random; so each token gets a scale of its own.
        scale = values.abs().amax(dim=-1, keepdim=True).clamp_(min=1e-8)
        result = torch.ops.quantized.linear_dynamic(values / scale, packed, True).mul_(scale)
        return result if bias is None else result.add_(bias)

    return forward


def _set_up_torch(threads: int | None) -> None:
    """Raises `ImportError` without the nli extra, so call it before downloading anything."""
    import torch
    import transformers

    if threads:
        torch.set_num_threads(threads)
    transformers.logging.set_verbosity_error()
    # Its disable_progress_bar would also hide the hub's download bars for the rest of the process.
    transformers.logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **{**options, "disable": True}))


def _load_weights(folder: Path) -> Any:
    """Raises `ValueError` for missing weights, which the library would randomise."""
    from transformers import AutoModelForSequenceClassification

    model, info = AutoModelForSequenceClassification.from_pretrained(
        folder, use_safetensors=True, dtype="float32", output_loading_info=True, **_LOCAL_ONLY
    )
    if missing := info["missing_keys"]:
        raise ValueError(f"the weights lack {min(missing)}")
    return model
