"""Load an NLI model and run it on the CPU."""

import warnings
from collections.abc import Callable
from typing import Any

from debate.errors import InputError
from debate.models.download import EXAMPLE, classifier_labels, classifier_languages, locate_classifier

# Two ways to make a transformer faster on a CPU. Where either does not apply, the model is left as it is.

_SMALLEST_SIDE = 256
"""Narrower layers, such as the output layer, gain nothing from 8 bits."""


def quantise_model(model: Any) -> None:
    """Run the wide linear layers in 8-bit integers."""
    import torch

    # Only the x86 kernels were measured, and torch has announced the removal of them all.
    if torch.backends.quantized.engine not in ("x86", "fbgemm") or not hasattr(torch.ops.quantized, "linear_dynamic"):
        return
    for layer in model.base_model.modules():
        if isinstance(layer, torch.nn.Linear) and min(layer.weight.shape) >= _SMALLEST_SIDE:
            layer.forward = _in_eight_bits(layer.weight.detach(), layer.bias)
            layer.weight = None


def trim_positions(model: Any) -> None:
    """Spare DeBERTa from projecting 512 relative positions in every layer when a short text uses a few dozen."""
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


def _in_eight_bits(weight: Any, bias: Any) -> Callable[[Any], Any]:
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


# Load an NLI model and run it on the CPU.

Odds = tuple[float, float]
"""Log-odds of entailment and of contradiction, each against neutrality. Two-way models give 0 for the second."""
Entail = Callable[[str, str], Odds]
"""The odds for a premise and a hypothesis."""

_MOST_TOKENS = 512


class NliModel:
    """An `Entail` function. Not thread-safe.

    Pairs run one at a time: on a CPU batches were no faster, and in 8 bits a pair's result would depend on its batch.
    """

    def __init__(self, name: str, *, threads: int | None = None, quantise: bool = False) -> None:
        try:
            import torch
            import transformers
        except ImportError:
            raise InputError(
                f'nli:{name} needs the nli extra. Install it with `pip install ".[nli]"` in the checkout.'
            ) from None
        folder = locate_classifier(name)
        self._yes, self._maybe, self._no = classifier_labels(folder, name)
        self.two_way = self._maybe is None or self._no is None
        if threads:
            torch.set_num_threads(threads)
        transformers.logging.set_verbosity_error()
        # Its disable_progress_bar would also hide the hub's download bars for the rest of the process.
        transformers.logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **{**options, "disable": True}))
        safely = {"local_files_only": True, "trust_remote_code": False}
        with warnings.catch_warnings(action="ignore"):
            try:
                self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, **safely)
                self._model, found = transformers.AutoModelForSequenceClassification.from_pretrained(
                    folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **safely
                )
                # The library fills in for missing files with random weights and an empty vocabulary.
                if found["missing_keys"]:
                    raise ValueError(f"the weights lack {min(found['missing_keys'])}")
                if len(self._tokenizer) <= len(self._tokenizer.all_special_tokens) + 2:
                    raise ValueError("the tokenizer's files are missing")
            except Exception as error:  # each of the libraries beneath has errors of its own for a damaged file
                cause = str(error).strip().partition("\n")[0].rstrip(".")
                raise InputError(f"Cannot load nli:{name} ({cause}). Fetch {folder} again, or use {EXAMPLE}.") from None
            trim_positions(self._model)
            if quantise:
                quantise_model(self._model)
        self.languages = classifier_languages(folder, name, len(self._tokenizer))
        positions = getattr(self._model.config, "max_position_embeddings", _MOST_TOKENS)
        self._limit = min(_MOST_TOKENS, positions, self._tokenizer.model_max_length)

    def __call__(self, premise: str, hypothesis: str) -> Odds:
        import torch

        # A literal "</s>" in a speech must stay text: BART would take it for the end of the input.
        for token in self._tokenizer.all_special_tokens:
            premise, hypothesis = premise.replace(token, " "), hypothesis.replace(token, " ")
        inputs = self._tokenizer(premise, hypothesis, truncation=True, max_length=self._limit, return_tensors="pt")
        with torch.inference_mode():
            logits: list[float] = self._model(**inputs).logits[0].tolist()
        if self._maybe is None or self._no is None:
            return logits[self._yes] - logits[(self._no if self._maybe is None else self._maybe) or 0], 0.0
        return logits[self._yes] - logits[self._maybe], logits[self._no] - logits[self._maybe]
