"""Load a checkpoint with the transformers library: safetensors only, no remote code and no console output."""

from pathlib import Path
from typing import Any

LOCAL_ONLY: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
NEEDS_EXTRA = 'needs the nli extra. Install it with `pip install ".[nli]"` in the checkout.'


def set_up_torch(threads: int | None) -> None:
    """Raises `ImportError` without the nli extra, so call it before downloading anything."""
    import torch
    import transformers

    if threads:
        torch.set_num_threads(threads)
    transformers.logging.set_verbosity_error()
    # Its disable_progress_bar would also hide the hub's download bars for the rest of the process.
    transformers.logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **{**options, "disable": True}))


def load_weights(auto_class: Any, folder: Path) -> Any:
    """Raises `ValueError` for missing weights, which the library would randomise."""
    model, info = auto_class.from_pretrained(
        folder, use_safetensors=True, dtype="float32", output_loading_info=True, **LOCAL_ONLY
    )
    if missing := info["missing_keys"]:
        raise ValueError(f"the weights lack {min(missing)}")
    return model
