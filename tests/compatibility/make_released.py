"""Write a folder of `released/` with the `debate` of a release. It is a record: a later version must not remake it.

With the test extra installed, and a clean checkout of that commit in OLD:

    PYTHONPATH=OLD python tests/compatibility/make_released.py

For the next release, change `COMMIT` and `FOLDER`, and add what that release can store.
"""

import csv
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path
from types import SimpleNamespace

import debate
import tests

tests.__path__ = [str(Path(__file__).resolve().parents[1])]  # and not the tests of the old checkout

from tests.compatibility import scenarios as s  # noqa: E402
from tests.compatibility.public_names import KINDS, as_documented, last_word  # noqa: E402
from tests.compatibility.stored_home import RELEASED, ROOT, fixed_addresses  # noqa: E402
from tests.loopback import Fault, Loopback  # noqa: E402
from tests.support.speeches import ADVOCATE, AGAINST, FOR, NEUTRAL, TOPIC  # noqa: E402

COMMIT, FOLDER = "a4a4942", RELEASED / "format-2"
CHECKOUT = Path(debate.__file__).resolve().parents[1]

FILES = {
    "costs.csv": "School,Marking hours,Printing ($)\nHillside,410,1200\nRiverside,520,900\n",
    "opinion.md": "The school board will not fund an evening study room.\n",
    "short.yaml": "profiles: {short: {models: ['*'], words: 60}}\n",
}
FINDINGS = {
    "Hillside spends 410 hours on marking.": ("supported", "School: Hillside | Marking hours: 410", ""),
    "Together the schools spend 930 hours on marking.": ("derived", "", "410 + 520"),
    "Riverside spends only $90 on printing.": ("contradicted", "School: Riverside | Marking hours: 520", ""),
}


def read_claims(request):
    listed = re.findall(r'<claim id="(\d+)">\n(.*)', request.user)
    found = [(int(id), *FINDINGS[text]) for id, text in listed if text in FINDINGS]
    return {"claims": [dict(zip(("id", "status", "quote", "calculation"), each, strict=True)) for each in found]}


def command(*arguments):
    done = subprocess.run([sys.executable, "-m", "debate", *arguments], capture_output=True, encoding="utf-8")
    assert done.stdout, done.stderr
    return SimpleNamespace(out=done.stdout, json=json.loads(done.stdout) if "--json" in arguments else None)


def fill_home(server):
    """The ids by name."""

    def play(*arguments, **parts):
        return s.Scenario(arguments, parts).play(server, command).json.get("id")

    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")
    ids = {name: s.STORED[name].play(server, command).json["id"] for name in ("finished", "stopped", "japanese")}
    ids["rejudged"] = s.STORED["rejudged"].play(server, command).json["id"]
    play("rejudge", ids["rejudged"], "--moderator", "ollama:second", **s.SECOND_OPINION)

    debating = (*s.SEATS, *s.BENCH, "-r", "1")
    given = ("--source", "memo.md", "--source", "costs.csv", "--context", "We run two schools.", "--budget", "1")
    true, derived, false = FINDINGS
    cited = {"pro": f"{FOR[0]} {true} {derived}", "con": f"{AGAINST[0]} {false}", "claims": read_claims}
    id = ids["sources"] = play("run", "Our schools should end homework", *debating, *given, **cited)
    play("ask", id, "What if marking time doubles?", chair="Then the case in T1 grows stronger.")
    play("ask", id, "What would change your mind?", "--seat", "against", con="Only proof that skills last without it.")
    news = ("--note", "The board has ruled out a study room", "--source", "opinion.md")
    play("extend", id, *news, pro=FOR[1], con=AGAINST[1], claims=read_claims, **s.SECOND_OPINION)

    id = ids["stopped-extension"] = play("run", "Homework should end", *debating)
    play("extend", id, pro=FOR[1], con=Fault("quota"))

    advisers = ("--persona", "Head: guards the results", "--persona", "Parent: wants free evenings")
    seats = ("-a", "Head=ollama:mid", "-a", "Parent=ollama:people")
    ids["panel"] = play("run", TOPIC, *advisers, *seats, *s.BENCH, "-r", "1", mid=NEUTRAL, people=ADVOCATE)

    named = ("--name", "length", "--variant", "short=short.yaml", "--enforce", "repair")
    ids["evaluation"] = play(*s.STORED["evaluation"].arguments, *named, **s.STORED["evaluation"].parts)
    command("label", "length", "--export", "sample.csv")
    with Path("sample.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["id"], "for" if any(row["text"] in t for t in FOR) else "against") for row in csv.DictReader(file)]
    Path("labels.csv").write_text("id,stance\n" + "".join(f"{id},{side}\n" for id, side in rows), encoding="utf-8")
    command("label", "length", "--import", "labels.csv", "--by", "script")

    s.STORED["coach"].play(server, command)
    return ids


def dump(path, *changes):
    with closing(sqlite3.connect(path)) as original, closing(sqlite3.connect(":memory:")) as copy:
        original.backup(copy)
        for change in changes:
            copy.execute(change)
        version = copy.execute("PRAGMA user_version").fetchone()[0]
        return "\n".join(("PRAGMA journal_mode = WAL;", *copy.iterdump(), f"PRAGMA user_version = {version};"))


def make(root, server):
    def save(name, content):
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        (FOLDER / name).write_text(text.replace(str(root), ROOT) + "\n", encoding="utf-8")

    (root / "home/config.yaml").write_text(json.dumps(s.SETTINGS))
    save("ids.json", ids := fill_home(server))
    save("history.sql", dump(root / "home/history.sqlite3"))
    timeless = "UPDATE Cache SET store_time = 0, access_time = 0, expire_time = 0"
    save("cache.sql", dump(root / "home/cache/cache.db", timeless))
    for name, id in ids.items():
        save(f"shown/{name}.json", command("show", id, "--json").json)
    save("shown/list.json", command("list", "--json").json)
    save("shown/conversations.json", command("coach", "--list", "--json").json)
    save("shown/conversation.json", command("coach", "-c", "rent", "--show", "--json").json)
    command("init", str(FOLDER / "init"))

    pages = (CHECKOUT / "README.md", CHECKOUT / "config.yaml", *CHECKOUT.glob("docs/*.md"))
    manual = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    code = "\n".join(re.findall(r"(?s)```.*?```|`[^`]+`|\n *\w+:", manual))
    words = set(re.findall(r"[\w-]+", code))
    found = {kind: as_documented(collect(command, server, ids)) for kind, collect in KINDS.items()}
    save("names.json", {kind: sorted(name for name in found[kind] if last_word(name) in words) for kind in KINDS})


def main():
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=7", "--exclude=*"]
    if subprocess.run(describe, cwd=CHECKOUT, capture_output=True, text=True).stdout.strip() != COMMIT:
        sys.exit(f"`debate` was imported from {debate.__file__}. Set PYTHONPATH to a clean checkout of {COMMIT}.")
    shutil.rmtree(FOLDER, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder, Loopback() as server:
        root = Path(folder).resolve()
        for name in ("home", "work"):
            (root / name).mkdir()
        os.environ.update(fixed_addresses(server), DEBATE_HOME=str(root / "home"), HF_HUB_OFFLINE="1")
        os.environ["PYTHONPATH"] = str(CHECKOUT)
        with chdir(root / "work"):
            make(root, server)


if __name__ == "__main__":
    main()
