"""Exactly what is sent and written today. A feature may change it on purpose; then update the files and read the diff:

UPDATE_SNAPSHOTS=1 python -m pytest tests/compatibility
"""

import re
from contextlib import closing
from pathlib import Path

import pytest

from debate.core.config.files import home
from debate.core.config.settings import CacheSettings
from debate.core.events import ModelCalled
from debate.core.storage.history import History
from debate.models.cache import ResponseCache
from tests.compatibility.scenarios import SNAPSHOTS
from tests.compatibility.snapshot import as_json, as_text, assert_matches, steady
from tests.compatibility.stored_home import ReleasedHome
from tests.support.speeches import AGAINST


@pytest.fixture
def ids():
    return ReleasedHome(1).restore_history()


@pytest.mark.parametrize("name", SNAPSHOTS)
def test_requests_json_and_reports(user, name):
    done = SNAPSHOTS[name].play(user.server, user.command)

    assert done.code == 0, done.err
    id = done.json.get("id")
    assert_matches(f"{name}/requests.txt", as_text(user.server.requests))
    assert_matches(f"{name}/result.json", steady(as_json(done.json), id))
    if name in ("finished", "japanese", "options", "sources", "evaluation"):
        assert_matches(f"{name}/report.md", steady(done.report, id))
    if name == "evaluation":
        for file in ("turns.csv", "turns.jsonl"):
            text = Path(done.json["report"]).with_name(file).read_text(encoding="utf-8")
            assert_matches(f"{name}/{file}", steady(text, id))


@pytest.mark.parametrize("name", ["finished", "stopped", "rejudged"])
def test_html_reports_of_the_stored_debates(user, ids, name):
    user.command("export", ids[name], "page.html")

    page = Path("page.html").read_text(encoding="utf-8")
    if name != "finished":  # one copy of the style sheet is enough
        page = re.sub(r"(?s)<style>.*</style>", "<style></style>", page)
    assert_matches(f"stored/{name}.html", steady(page, ids[name]))


def test_resuming_the_stopped_debate(user, cast, ids):
    cast["con"] = AGAINST[1]

    done = user.command("resume", ids["stopped"], "--json")

    assert_matches("resumed/requests.txt", as_text(user.server.requests))
    assert_matches("resumed/result.json", steady(as_json(done.json), ids["stopped"]))


def test_deleting_a_released_debate_erases_its_replies_from_the_released_cache(user):
    released = ReleasedHome(2)
    id = released.restore_history()["japanese"]
    released.restore_cache()
    with History() as history:
        keys = {event.cache_key for event in history.events(id) if isinstance(event, ModelCalled)}
    with closing(ResponseCache(home() / "cache", CacheSettings(memory_hours=0))) as cache:
        assert all(map(cache.get, keys))

        assert user.command("delete", id, "--yes").code == 0

        assert not any(map(cache.get, keys))
        assert cache.figures().entries
