"""Run the default debate on the embedded model, on six English and six Japanese topics.

    python benchmarks/embedded.py [--model local] [--language en|ja] [--topic TEXT] [--topics N]
                                  [--baseline PYTHON] [--busy] [--server] [--out FOLDER]

Each debate runs in a new process with an empty cache, and its time includes loading the weights. The model's speed is
measured before and after each one. `limit` is the time that the debate's tokens take at that speed.
`judged` are the tokens that the trained judge read, in only a part of the layers.
`--baseline` names the interpreter of another release's installation, which holds each debate too, just before.
`--busy` repeats each debate's requests twice: alone, and while another process keeps one core busy.
`--server` sends them one by one to llama.cpp's own server: the same build and weights, with its default settings.
`--out` keeps the reports and the JSON results, to be read.
"""

import argparse
import json
import math
import multiprocessing
import os
import re
import resource
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

from embedded_rates import timings
from measuring import table

TOPICS = {  # the trained judge has seen none of them
    "en": (
        "Shops should be required to accept cash",
        "Members of parliament should serve no more than twelve years",
        "Unpaid internships should be illegal",
        "Children should learn a foreign language from their first year of school",
        "Cities should cap rent increases",
        "AI companies should pay the authors whose work trains their models",
    ),
    "ja": (
        "新築の住宅には太陽光パネルの設置を義務づけるべきである",
        "裁判員制度は廃止すべきである",
        "市街地に出たクマは原則として駆除すべきである",
        "旅行は団体ツアーより個人旅行のほうがよい",
        "飲食店は無断キャンセルに違約金を請求すべきである",
        "国は宇宙開発の予算を増やすべきである",
    ),
}
COLUMNS = {
    "seconds": ".0f",
    "baseline": ".0f",
    "read": ",.0f",
    "reused": ",.0f",
    "written": ",.0f",
    "judged": ",.0f",
    "read/s": ".1f",
    "written/s": ".1f",
    "over limit": ".2f",
    "first word": ".1f",
    "tool's words": ".0%",
    "unknown": ".2g",
    "drifted": ".2g",
    "repairs": ".2g",
    "GB": ".2f",
}
JUDGE_LAYERS = 24 / 40
STANCES = ("for", "against", "neutral")
BASELINE = "import debate, sys; debate.run(sys.argv[1], agents=sys.argv[3:], out=sys.argv[2], cache=False)"
COMPARED = ("seconds", "read", "written", "read/s", "written/s")


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def embedded_model(name):
    from debate.core.config.settings import load_config
    from debate.engine.session import Session
    from debate.models.spec import ModelSpec

    settings = load_config(None, Path.cwd(), print).settings
    return Session.make_embedded(ModelSpec(name, settings))


def prepare(model, language):
    from debate.engine.log import RunListener
    from debate.engine.planning.planning import make_run_options
    from debate.engine.planning.selection import validate_model
    from debate.engine.session import Session
    from debate.models.local import download

    name = validate_model(model, [language], Session(make_run_options(), RunListener()))
    download.fetch(name.removeprefix("local:"))
    return name


def speed(name):
    """Tokens read and written per second, for one request on its own."""
    measured = timings(embedded_model(name))
    return measured["prompt_per_second"], measured["predicted_per_second"]


def run_debate(name, topic, out):
    start = time.monotonic()
    import debate
    from debate.models.local.llama import EmbeddedModel, _text
    from debate.models.local.states import StateReader

    sent, first_word, judged, generate, read = [], [], [], EmbeddedModel._generate, StateReader.read

    def counting(reader, prompt):
        state, tokens = read(reader, prompt)
        judged.append(tokens)
        return state, tokens

    def recording(model, body, receive):
        prefill = body["messages"][-1]["content"] if body["messages"][-1]["role"] == "assistant" else ""
        chunks = []

        def note(chunk):
            chunks.append(chunk)
            if not first_word and "stop" in body and _text(chunks).removeprefix(prefill).strip():
                first_word.append(time.monotonic() - start)
            if chunk.get("usage"):
                sent.append((body, chunk["usage"]))
            return receive(chunk)

        generate(model, body, note)

    with mock.patch.object(EmbeddedModel, "_generate", recording), mock.patch.object(StateReader, "read", counting):
        result = debate.run(topic, agents=seats_of(name), out=out, cache=False)
    seconds = time.monotonic() - start
    Path(result.report).with_suffix(".json").write_text(result.model_dump_json(indent=1))
    reused = sum(usage["prompt_tokens_details"]["cached_tokens"] for _, usage in sent)
    kept = [attempt for turn in result.turns for attempt in turn.attempts if attempt.kept]
    by_tool = sum(length(attempt.anchor) + length(attempt.sign_off) for attempt in kept)
    return sent, {
        "seconds": seconds,
        "read": sum(usage["prompt_tokens"] for _, usage in sent) - reused,
        "reused": reused,
        "written": sum(usage["completion_tokens"] for _, usage in sent),
        "judged": sum(judged),
        "first word": first_word[0] if first_word else math.nan,
        "tool's words": by_tool / sum(length(turn.text) for turn in result.turns),
        "unknown": sum(turn.status == "unknown" for turn in result.turns),
        "drifted": sum(turn.status == "drifted" for turn in result.turns),
        "repairs": sum(len(turn.attempts) - 1 for turn in result.turns),
        "GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
    }


def seats_of(name):
    return [f"{stance}={name}" for stance in STANCES]


def run_baseline(python, name, topic):
    """Seconds. It has a home of its own, since it may not read this release's history."""
    with tempfile.TemporaryDirectory() as home:
        start = time.monotonic()
        command = [python, "-c", BASELINE, topic, home, *seats_of(name)]
        subprocess.run(command, check=True, cwd=home, env=os.environ | {"DEBATE_HOME": home})
        return time.monotonic() - start


def length(text):
    """In words, or in characters for Japanese."""
    return len(re.findall(r"[\u3040-\u9fff]|[^\s\u3000-\u9fff]+", text))


def replay(name, sent):
    """The seconds that the same requests take again, each writing as many tokens as before."""
    model, start = embedded_model(name), time.monotonic()
    for body, usage in sent:
        model._generate(same_length(body, usage), lambda chunk: False)
    return time.monotonic() - start


def same_length(body, usage):
    return body | {"max_tokens": usage["completion_tokens"], "ignore_eos": True, "stop": [], "grammar": ""}


def replay_on_server(name, sent):
    """As `replay`, on a server that chooses its own slots and is tuned only by the threads and the context size.

    It is the embedded library's server, since a packaged `llama-server` may be built without vector instructions.
    """
    start = time.monotonic()
    import xllamacpp

    from debate.models.local import download

    params, chunks = xllamacpp.CommonParams(), []
    params.model.path = str(download.fetch(name.removeprefix("local:")))
    params.n_ctx = 8192
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = os.cpu_count()
    params.hostnames, params.api_keys = ["127.0.0.1"], [secrets.token_urlsafe(32)]
    params.ui, params.verbosity = False, -1
    server = xllamacpp.Server(params)
    for body, usage in sent:
        server.handle_chat_completions(same_length(body, usage) | {"id_slot": -1}, chunks.append)
    seconds = time.monotonic() - start
    counts = [chunk["timings"] for chunk in chunks if "timings" in chunk]
    if len(counts) != len(sent):
        raise RuntimeError(f"The server answered {len(counts)} of {len(sent)} requests.")
    read, written = (sum(count[key] for count in counts) for key in ("prompt_n", "predicted_n"))
    reading, writing = (sum(count[key] for count in counts) / 1000 for key in ("prompt_ms", "predicted_ms"))
    return dict(zip(COMPARED, (seconds, read, written, read / reading, written / writing), strict=True))


def slowdown(name, sent):
    alone = in_new_process(replay, name, sent)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            return alone, in_new_process(replay, name, sent)
        finally:
            busy.kill()


def measure(name, topics, options):
    rows, before = [], in_new_process(speed, name)
    for topic in topics:
        baseline = run_baseline(options.baseline, name, topic) if options.baseline else math.nan
        sent, row = in_new_process(run_debate, name, topic, options.out)
        row["baseline"] = baseline
        after = in_new_process(speed, name)
        row["read/s"], row["written/s"] = map(statistics.mean, zip(before, after, strict=True))
        read = row["read"] + JUDGE_LAYERS * row["judged"]
        row["over limit"] = row["seconds"] / (read / row["read/s"] + row["written"] / row["written/s"])
        rows.append(row)
        print(topic, json.dumps(row), file=sys.stderr, flush=True)
        if options.busy:
            alone, busy = slowdown(name, sent)
            table(
                topic, [("alone", "one core busy", "ratio"), (f"{alone:.0f} s", f"{busy:.0f} s", f"{busy / alone:.2f}")]
            )
        if options.server:
            theirs = in_new_process(replay_on_server, name, sent)
            lines = [(key, *(format(side[key], COLUMNS[key]) for side in (row, theirs))) for key in COMPARED]
            ratio = ("time over the server's", f"{row['seconds'] / theirs['seconds']:.2f}", "1")
            table(topic, [("", "debate", "the server"), *lines, ratio])
        before = after
    summaries = {
        how.__name__: {key: how(row[key] for row in rows) for key in COLUMNS} for how in (statistics.mean, max)
    }
    labelled = dict(zip(topics, rows, strict=True)) | summaries
    lines = [(*(format(row[key], form) for key, form in COLUMNS.items()), label) for label, row in labelled.items()]
    table(name, [(*COLUMNS, ""), *lines])
    if options.baseline:
        print(f"Time over the baseline's: {summaries['mean']['seconds'] / summaries['mean']['baseline']:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="local")
    parser.add_argument("--language", choices=TOPICS)
    parser.add_argument("--topic", action="append")
    parser.add_argument("--topics", type=int, help="take the first N of each language")
    parser.add_argument("--baseline")
    parser.add_argument("--busy", action="store_true")
    parser.add_argument("--server", action="store_true")
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, DEBATE_HOME=home):
        options.out = options.out or Path(home)
        for language in [options.language or "en"] if options.language or options.topic else TOPICS:
            topics = options.topic or TOPICS[language][: options.topics]
            measure(in_new_process(prepare, options.model, language), topics, options)


if __name__ == "__main__":
    main()
