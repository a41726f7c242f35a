"""Measure the embedded model's prompt processing and generation speed, by quantisation and threads.

python benchmarks/embedded_rates.py [HUB_REPO]
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from measuring import table

WRITTEN = 40
PROMPT = "Pupils who sleep longer read better, and parents argue less in the evening. " * 8


def timings(model, text=PROMPT):
    chunks = []
    body = {"messages": [{"role": "user", "content": text}], "max_tokens": WRITTEN, "ignore_eos": True}
    model._generate(body | {"stream": True, "cache_prompt": False}, chunks.append)
    return next(chunk["timings"] for chunk in reversed(chunks) if "timings" in chunk)


def rates(name, threads):
    from debate.core.config.settings import LocalSettings
    from debate.models.local.llama import EmbeddedModel

    model = EmbeddedModel(
        f"local:{name}", LocalSettings(models=(name,), context_tokens=2048, parallel=4, threads=threads)
    )
    alone = timings(model)
    with ThreadPoolExecutor(3) as seats:
        together = list(seats.map(timings, [model] * 3, "abc"))
    written = 3 * max(each["predicted_per_second"] for each in together)
    return tuple(f"{rate:.0f}" for rate in (alone["prompt_per_second"], alone["predicted_per_second"], written))


def main() -> None:
    repo, cores = sys.argv[1] if sys.argv[1:] else "ibm-granite/granite-3.3-2b-instruct", os.cpu_count() or 1
    choices = [("Q4_0", max(1, cores // 2)), ("Q4_0", cores), ("Q4_0", 2 * cores), ("Q8_0", cores)]
    rows = [(kind, threads, *rates(f"{repo}:{kind}", threads)) for kind, threads in choices]
    table("Tokens per second", [("", "threads", "prompt", "generation, one seat", "three batched"), *rows])


if __name__ == "__main__":
    main()
