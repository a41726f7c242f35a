"""Start llama.cpp's server in this process."""

import os
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

from debate.errors import ModelError
from debate.models.local import download
from debate.models.local.requirements import import_llama_cpp


def start_server(source: str, file: Path, threads: int | None, configure: Callable[[Any], None]) -> Any:
    """Load `file`, the weights of the model `source`. `configure` sets the sizes in llama.cpp's parameters."""
    xllamacpp = import_llama_cpp()
    params = xllamacpp.CommonParams()
    params.model.path = str(file)
    configure(params)
    params.cache_ram_mib = 0  # otherwise up to 8 GB of old prompts are kept
    params.cache_idle_slots = False
    params.warmup = False
    if not xllamacpp.get_device_info()[1:]:  # on a CPU, flash attention slows generation by a third
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.verbosity = -1
    # Mapped weights would stay in memory beside the copy that is rearranged for the CPU.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    if threads := threads or _allowed_cores():
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    # The library always opens a loopback port. We call the library directly, so the key is never shared.
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [secrets.token_urlsafe(32)]
    params.cors_origins = "https://closed.invalid"
    params.ui = False
    params.endpoint_slots = False
    params.endpoint_metrics = True
    try:
        server = xllamacpp.Server(params)
        server.handle_metrics()  # waits for its loop to start: a server that is freed before then hangs
        return server
    except RuntimeError:
        raise ModelError(
            f"llama.cpp cannot load {file}. There is too little memory (choose a smaller model, or lower "
            f"local.context_tokens), or the file is damaged. {download.repair_advice(source, file)}"
        ) from None


def _allowed_cores() -> int | None:
    """llama.cpp counts the machine's cores, and is very slow if this process may use fewer."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    return allowed if allowed and (allowed <= 4 or allowed < (os.cpu_count() or 0)) else None
