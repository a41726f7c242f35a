"""Time the default debate on the embedded model, then the same requests sent sequentially with no prefix reuse.

    python benchmarks/embedded.py [--model local] [--threads N] [--no-replay]

Each replayed request generates as many tokens as it did in the debate. Both times include loading the weights, but
not downloading them.
"""

import argparse
import json
import os
import resource
import tempfile
import time
from pathlib import Path
from unittest import mock

from measuring import table

import debate
from debate.engine.log import RunListener
from debate.engine.planning import make_run_options
from debate.engine.selection import validate_model
from debate.engine.session import Session
from debate.models import download
from debate.models.embedded import EmbeddedModel, _text

TOPIC = "Homework should be abolished"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="local")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--no-replay", action="store_true")
    options = parser.parse_args()
    sent, words, generate = [], [], EmbeddedModel._generate

    def recording(model, body, receive):
        def ask_human(chunk):
            if _text([chunk]):
                words.append(time.monotonic())
            if chunk.get("usage"):
                sent.append((body, chunk["usage"]))
            return receive(chunk)

        generate(model, body, ask_human)

    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, DEBATE_HOME=home):
        Path(home, "config.yaml").write_text(json.dumps({"local": {"threads": options.threads}}))
        session = Session(make_run_options(), RunListener())
        name = validate_model(options.model, ["en"], session)
        download.fetch(name.removeprefix("local:"))
        seats = [f"{stance}={name}" for stance in ("for", "against", "neutral")]
        start = time.monotonic()
        with mock.patch.object(EmbeddedModel, "_generate", recording):
            result = debate.run(TOPIC, agents=seats, out=home)
        took = time.monotonic() - start

    read, written = (sum(usage[key] for _, usage in sent) for key in ("prompt_tokens", "completion_tokens"))
    reused = sum(usage["prompt_tokens_details"]["cached_tokens"] for _, usage in sent)
    rows = [
        ("requests", f"{len(sent)}: {read:,} prompt tokens, {reused / read:.0%} reused; {written:,} generated"),
        ("turns", ", ".join(turn.status for turn in result.turns)),
        ("time to first word", f"{words[0] - start:.1f} s"),
        ("peak memory", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB"),
        ("the debate", f"{took:.1f} s"),
    ]
    if not options.no_replay:
        model, start, replayed = EmbeddedModel(name, session.settings.local), time.monotonic(), []
        for body, usage in sent:
            same = {"max_tokens": usage["completion_tokens"], "ignore_eos": "response_format" not in body}
            model._generate(body | same | {"cache_prompt": False}, lambda chunk: replayed.append(chunk.get("usage")))
        plain = time.monotonic() - start
        again = sum(usage["completion_tokens"] for usage in replayed if usage)
        rows += [("one at a time, no reuse", f"{plain:.1f} s, {again:,} tokens"), ("speed-up", f"{plain / took:.2f}")]
    table(name, rows)


if __name__ == "__main__":
    main()
