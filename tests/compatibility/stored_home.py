"""Put a home in `released/` back on disk, and reach the services at the addresses that its cache knows."""

import json
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

RELEASED = Path(__file__).with_name("released")
ROOT = "<root>"
"""Stands for the folder that holds `home` and `work`."""

_ADDRESS = "http://models.invalid"
_WEEK = 7 * 86400


def fixed_addresses(server):
    """A cache key holds the service's address. This one never changes, and the loopback server is its proxy."""
    env = {name: value.replace(server.url, _ADDRESS) for name, value in server.env().items()}
    proxies = {"http_proxy": server.url, "https_proxy": server.url, "all_proxy": server.url, "no_proxy": "127.0.0.1"}
    return env | proxies | {name.upper(): value for name, value in proxies.items()}


class ReleasedHome:
    def __init__(self, format):
        self.folder = RELEASED / f"format-{format}"

    def read(self, name):
        return json.loads((self.folder / name).read_text(encoding="utf-8"))

    def restore_history(self):
        """Returns the ids of its debates and its evaluation, by name."""
        root = json.dumps(Path.cwd().parent.as_posix())[1:-1]
        with closing(self._loaded("history.sql", "history.sqlite3")) as database, database:
            database.execute("UPDATE runs SET setup = replace(setup, ?, ?)", (ROOT, root))
            database.execute("UPDATE events SET body = replace(body, ?, ?)", (ROOT, root))
        return self.read("ids.json")

    def restore_cache(self):
        """As if every entry had just been written."""
        with closing(self._loaded("cache.sql", "cache/cache.db")) as database, database:
            now = time.time()
            times = (now, now, now + _WEEK)
            database.execute("UPDATE Cache SET store_time = ?, access_time = ?, expire_time = ?", times)

    def _loaded(self, dump, name):
        path = Path(os.environ["DEBATE_HOME"], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path)
        database.executescript((self.folder / dump).read_text(encoding="utf-8"))
        return database
