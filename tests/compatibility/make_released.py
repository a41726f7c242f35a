"""Write `released/` with the `debate` of commit eaddb62. The folder is a record: a later version must not remake it.

With the test extra installed, and a clean checkout of that commit in OLD:

    PYTHONPATH=OLD python tests/compatibility/make_released.py
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path
from types import SimpleNamespace

sys.path.append(str(Path(__file__).resolve().parents[2]))

import debate
from tests.compatibility.public_names import KINDS
from tests.compatibility.scenarios import SECOND_OPINION, SETTINGS, STORED, Scenario
from tests.compatibility.stored_home import RELEASED, ROOT, fixed_addresses
from tests.loopback import Loopback

COMMIT = "eaddb62"


def command(*arguments):
    done = subprocess.run([sys.executable, "-m", "debate", *arguments], capture_output=True, encoding="utf-8")
    assert done.stdout, done.stderr
    return SimpleNamespace(out=done.stdout, json=json.loads(done.stdout) if "--json" in arguments else None)


def dump(path, *changes):
    with closing(sqlite3.connect(path)) as original, closing(sqlite3.connect(":memory:")) as copy:
        original.backup(copy)
        for change in changes:
            copy.execute(change)
        version = copy.execute("PRAGMA user_version").fetchone()[0]
        return "\n".join(("PRAGMA journal_mode = WAL;", *copy.iterdump(), f"PRAGMA user_version = {version};"))


def make(root, server):
    def save(name, content):
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, indent=1)
        (RELEASED / name).parent.mkdir(parents=True, exist_ok=True)
        (RELEASED / name).write_text(text.replace(str(root), ROOT) + "\n", encoding="utf-8")

    (root / "home/config.yaml").write_text(json.dumps(SETTINGS))
    ids = {name: scenario.play(server, command).json.get("id") for name, scenario in STORED.items()}
    del ids["coach"]
    Scenario(("rejudge", ids["rejudged"], "--moderator", "ollama:second"), SECOND_OPINION).play(server, command)

    save("ids.json", ids)
    save("history.sql", dump(root / "home/history.sqlite3"))
    timeless = "UPDATE Cache SET store_time = 0, access_time = 0, expire_time = 0"
    save("cache.sql", dump(root / "home/cache/cache.db", timeless))
    for name, id in ids.items():
        save(f"shown/{name}.json", command("show", id, "--json").json)
    save("shown/list.json", command("list", "--json").json)
    save("shown/conversations.json", command("coach", "--list", "--json").json)
    save("shown/conversation.json", command("coach", "-c", "rent", "--show", "--json").json)
    command("init", str(RELEASED / "init"))
    for kind, collect in KINDS.items():
        save(f"names/{kind}.txt", "\n".join(sorted(collect(command, server, ids))))


def main():
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=7", "--exclude=*"]
    found = subprocess.run(describe, cwd=Path(debate.__file__).parent, capture_output=True, text=True).stdout.strip()
    if found != COMMIT:
        sys.exit(f"`debate` was imported from {debate.__file__}. Set PYTHONPATH to a clean checkout of {COMMIT}.")
    shutil.rmtree(RELEASED, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder, Loopback() as server:
        root = Path(folder).resolve()
        for name in ("home", "work"):
            (root / name).mkdir()
        os.environ.update(fixed_addresses(server), DEBATE_HOME=str(root / "home"), HF_HUB_OFFLINE="1")
        os.environ["PYTHONPATH"] = str(Path(debate.__file__).resolve().parents[1])
        with chdir(root / "work"):
            make(root, server)


if __name__ == "__main__":
    main()
