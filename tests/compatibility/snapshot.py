"""Compare a text with its file in `snapshots/`, and write requests so that a diff of them can be read."""

import hashlib
import json
import os
import re
from pathlib import Path

from tests.compatibility.stored_home import ROOT

FOLDER = Path(__file__).with_name("snapshots")
_LONG = 120


def assert_matches(name, text):
    path, text = FOLDER / name, text.rstrip("\n") + "\n"
    if os.environ.get("UPDATE_SNAPSHOTS") == "1":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    hint = f"{name} differs. If that is meant: UPDATE_SNAPSHOTS=1 python -m pytest tests/compatibility"
    assert text.split("\n") == path.read_text(encoding="utf-8").split("\n"), hint


def steady(text, id=None):
    """`text` without what differs from run to run: the folder, the id, the date and the version."""
    text = text.replace(str(Path.cwd().parent), ROOT)
    text = text.replace(id, "<id>") if id else text
    text = re.sub(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d\+00:00)?)?", "<date>", text)
    return re.sub(r'\b(debate|python|openai|anthropic|google-genai)( |": ")\d+\.\d+\.\d+', r"\1\2<version>", text)


def as_json(value, indent=""):
    """JSON with each innermost record on one line."""
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    line = json.dumps(value, ensure_ascii=False)
    if len(line) <= _LONG or not any(isinstance(item, dict | list) for item in items):
        return line
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + as_json(item, inner) for item in value) + f"\n{indent}]"
    lines = (f"{inner}{json.dumps(key, ensure_ascii=False)}: {as_json(item, inner)}" for key, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def as_text(requests):
    """Every body in full. They are sorted, since seats speak at once, and a long paragraph is written only once."""
    seen = set()

    def once(paragraph):
        if len(paragraph) > _LONG and paragraph in seen:
            return f"[as above, {hashlib.sha256(paragraph.encode()).hexdigest()[:6]}] {paragraph[:40]!r}"
        seen.add(paragraph)
        return paragraph

    written = []
    for title, _, parts in sorted(map(_taken_apart, requests)):
        written.append(f"======== {title}")
        written += [f"---- {label}\n" + "\n\n".join(map(once, text.split("\n\n"))) for label, text in parts]
    return "\n".join(written)


def _taken_apart(request):
    parts = []

    def skeleton(value, key=""):
        if request.schema and value == request.schema:
            parts.append(("schema", json.dumps(value, ensure_ascii=False)))  # its order is the order of the answer
            return "<schema>"
        if isinstance(value, dict):
            return {name: skeleton(value[name], name) for name in sorted(value)}
        if isinstance(value, list):
            return [skeleton(item) for item in value]
        if isinstance(value, str) and key in ("content", "text", "system"):
            label = "system" if value == request.system else "user"
            parts.append((label, value))
            return f"<{label}>"
        return value

    body = json.dumps(skeleton(request.body), ensure_ascii=False)
    return f"{request.provider} {request.model}", request.cap, [("body", body), *sorted(parts)]
