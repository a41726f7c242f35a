"""Check labelled claims against their documents, as the moderator does before a verdict.

    python benchmarks/claim_check.py [FOLDER] [--model local] [--show] [--cache]

FOLDER has the documents and `claims.jsonl`, with `sources`, `text` and `label` on each line. The default is
`benchmarks/claims`, whose documents and claims are model-written and model-labelled. `--show` lists every claim, and
`--cache` reuses earlier replies.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

import anyio
from measuring import table

from debate.claims.statements import find_statements
from debate.documents.sources import read_sources
from debate.engine.budget import Budget
from debate.engine.log import RunListener
from debate.engine.planning.planning import make_run_options
from debate.engine.planning.selection import validate_model
from debate.engine.session import open_session
from debate.engine.verdict.claim_check import read_statements
from debate.text.language import detect

LABELS = ("supported", "derived", "contradicted", "unsupported", "not a claim")
STATUSES = (*LABELS, "unchecked")


async def check(row, folder, model, session):
    language = detect(row["text"])
    sources = read_sources([str(folder / name) for name in row["sources"]], notice=print)
    ctx = session.run_context(language, lambda event: None, Budget(None), sources=sources)
    statements = find_statements(row["text"], ctx.sources)
    if not statements:
        return "not a claim"
    if statements[0].false_citation:
        return "unsupported"
    findings = await read_statements(statements[:1], ctx.moderator(validate_model(model, [language], session)))
    return next((finding.status.replace("_", " ") for finding in findings.values()), "unchecked")


async def main(folder, model, show, cache):
    rows = [json.loads(line) for line in (folder / "claims.jsonl").read_text("utf-8").splitlines()]
    counts, start = Counter(), time.monotonic()
    async with open_session(make_run_options(use_cache=cache), RunListener()) as session:
        for row in rows:
            status = await check(row, folder, model, session)
            counts[row["label"], status] += 1
            if show:
                print(f"{row['label']:13}{status:13}{row['text']}", flush=True)
    cells = [[label, *(counts[label, status] for status in STATUSES)] for label in LABELS]
    table(f"{len(rows)} claims in {time.monotonic() - start:.0f} s", [["label \\ result", *STATUSES], *cells])
    for name, labels in (("true", LABELS[:2]), ("false", LABELS[2:4])):
        passed = sum(counts[label, status] for label in labels for status in LABELS[:2])
        print(f"{name} claims supported or derived: {passed} of {sum(row['label'] in labels for row in rows)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).with_name("claims"))
    parser.add_argument("--model", default="local")
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--cache", action="store_true")
    arguments = parser.parse_args()
    anyio.run(main, arguments.folder, arguments.model, arguments.show, arguments.cache)
