"""Debates from start to report, as a client of the API sees them."""

import base64
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed

import debate
from debate.app.cli.main import invoke
from debate.core.config.files import home
from debate.core.storage.history import History
from tests.app.web.support import DEBATE, TIMEOUT_SECONDS, TOPIC, WITH_PERSON, served, stored, until
from tests.loopback import Fault, Page
from tests.support.files import picture
from tests.support.speeches import AGAINST, FOR

SAID = {"agent": "for", "round": 1, "text": "Children need\ntheir evenings."}


def held(gate, text):
    return lambda request: text if gate.wait(TIMEOUT_SECONDS) else ""


def test_the_web_is_searched_if_the_server_has_a_way(site, provider, monkeypatch):
    provider.on_search = lambda request: [Page("https://a.example/b/c", "Hours", "Homework takes 12 hours.")]
    assert site.get("/api/choices").json()["search"].startswith("anthropic (")
    assert site.post("/api/estimate", json=DEBATE | {"web": True}).json()["searches"] > 0

    searched, plain = site.start(web=True), site.start()
    messages = site.all_messages(searched)
    assert (messages[0]["web"], site.all_messages(plain)[0]["web"]) == (True, False)
    assert next(m for m in messages if m["type"] == "evidence")["evidence"][0]["place"] == "https://a.example/b/c"
    passage = site.get(f"/api/debates/{searched}/passage", params={"place": "E1, a.example"}).json()
    assert passage["text"] == "Homework takes 12 hours."
    site.post(f"/api/debates/{plain}/extend", json={"web": True})
    site.all_messages(plain)
    assert 'href="https://a.example/b/c"' in site.get(f"/api/debates/{plain}/report.html").text

    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert site.get("/api/choices").json()["search"] is None
    assert site.post("/api/debates", json=DEBATE | {"web": True}).json()["code"] == "no-search"


def test_a_debate_runs_to_its_report(site, capsys):
    id = site.start()
    messages = site.all_messages(id)
    assert [seat["label"] for seat in messages[0]["seats"]] == ["For", "Against"]
    assert [event["seq"] for event in stored(messages)] == list(range(1, len(History().events(id)) + 1))
    assert {m["text"] for m in messages if m["type"] == "turn"} == {*FOR[:2], *AGAINST[:2]}
    assert messages[-1] == {"type": "end", "status": "complete"}

    invoke(["show", id, "--json"])
    shown = site.show(id[:5])
    assert shown == json.loads(capsys.readouterr().out)
    assert site.get(f"/api/debates/{id}/report.md").text == Path(shown["report"]).read_text()
    page = site.get(f"/api/debates/{id}/report.html")
    assert TOPIC in page.text
    assert "frame-ancestors 'self'" in page.headers["content-security-policy"]

    assert [entry["id"] for entry in site.get("/api/debates?q=ABOLISHED ｈomework").json()] == [id]
    assert site.get("/api/debates?q=homework cars").json() == []
    assert site.post(f"/api/debates/{id}/resume").json() == {"id": id}
    assert stored(site.all_messages(id)) == stored(messages)


def test_an_extension_with_no_body_adds_one_round(site):
    id = site.start(rounds=1)
    site.all_messages(id)
    assert site.post(f"/api/debates/{id}/extend").json() == {"id": id}
    assert site.all_messages(id)[-1] == {"type": "end", "status": "complete"}
    shown = site.show(id)
    assert ([turn["round"] for turn in shown["turns"]], len(shown["earlier_verdicts"])) == ([1, 1, 2, 2], 1)


def test_a_reconnect_gets_each_missed_event_once(site, monkeypatch):
    monkeypatch.setattr("debate.app.web.live._PAGE_SIZE", 3)
    id = site.start()
    with site.listen(id) as socket:
        before = stored(until("turn", socket))
    assert before + stored(site.all_messages(id, before[-1]["seq"])) == stored(site.all_messages(id))
    assert [message["type"] for message in site.all_messages(id, 10_000)] == ["plan", "progress", "end"]


def test_a_late_listener_gets_the_draft_under_way(site, cast):
    gate = threading.Event()
    cast["judge"] = held(gate, "{}")
    id = site.start(rounds=1)
    with site.listen(id) as socket:
        text = ""
        while len(text) < len(FOR[0]):
            message = until("preview", socket)[-1]
            text += message["text"] if message["agent"] == "for" else ""
    with site.listen(id) as late:
        while (caught_up := until("preview", late)[-1])["agent"] != "for":
            pass
    gate.set()
    assert caught_up["text"] == text == FOR[0]


def test_a_person_speaks_once_and_in_turn(site):
    id = site.start(**WITH_PERSON, rounds=1)
    turns = f"/api/debates/{id}/turns"
    with site.listen(id) as socket:
        assert until("waiting", socket)[-1] == {"type": "waiting", "agent": "for", "round": 1, "claim": TOPIC}
        assert site.post(turns, json=SAID | {"text": " "}).status_code == 422
        assert site.post(turns, json=SAID | {"round": 2}).status_code == 409
        assert site.post(turns, json=SAID).status_code == 200
        assert site.post(turns, json=SAID).status_code == 409
        until("end", socket)
    assert site.show(id)["turns"][0]["text"] == SAID["text"]


def test_stopping_leaves_the_others_running_and_resuming_goes_on(site, cast):
    gate = threading.Event()
    cast["con"] = held(gate, AGAINST[0])
    id, other = site.start(rounds=1), site.start(**WITH_PERSON)
    with site.listen(id) as socket:
        until("turn", socket)
        assert site.post(f"/api/debates/{id}/resume").status_code == 409
        site.post(f"/api/debates/{id}/stop")
        assert until("end", socket)[-1]["status"] == "interrupted"
    assert site.show(other)["status"] == "running"
    gate.set()
    site.post(f"/api/debates/{id}/resume")
    messages = site.all_messages(id)
    assert [m["agent"] for m in messages if m["type"] == "turn"] == ["for", "against"]
    assert messages[-1]["status"] == "complete"


def test_a_restart_leaves_debates_resumable(provider):
    with served() as site:
        id = site.start(**WITH_PERSON, rounds=1)
    assert History().events(id)[-1].status == "interrupted"
    with served() as site:
        site.post(f"/api/debates/{id}/resume")
        with site.listen(id) as socket:
            until("waiting", socket)
            site.post(f"/api/debates/{id}/turns", json=SAID)
            assert until("end", socket)[-1]["status"] == "complete"


def test_each_debate_has_its_own_budget(provider):
    with served('prices: {"ollama:*": {input: 1, output: 1}}') as site:
        poor, rich = site.start(budget=0), site.start(budget=1, topic="Exams should be abolished")
        assert [site.all_messages(id)[-1]["status"] for id in (poor, rich)] == ["failed", "complete"]
        site.post(f"/api/debates/{poor}/resume", json={"budget": 2})
        messages = site.all_messages(poor)
    assert (messages[0]["budget"], messages[-1]["status"]) == (2, "complete")


def test_a_debate_of_another_process_is_followed_but_not_stopped(site, cast):
    gate, asked = threading.Event(), threading.Event()
    cast["con"] = lambda request: asked.set() or held(gate, AGAINST[0])(request)
    with ThreadPoolExecutor() as elsewhere:  # its own workspace and claim, as another process has
        running = elsewhere.submit(lambda: debate.run(**DEBATE | {"rounds": 1}))
        assert asked.wait(TIMEOUT_SECONDS)
        id = site.get("/api/debates").json()[0]["id"]
        with site.listen(id) as socket:
            messages = until("turn", socket)
            assert [site.post(f"/api/debates/{id}/{verb}").status_code for verb in ("stop", "resume")] == [409, 409]
            gate.set()
            messages += until("end", socket)
        assert running.result().status == messages[-1]["status"] == "complete"
    assert stored(messages) == stored(site.all_messages(id))


def test_a_debate_resumes_with_the_config_that_it_began_with(site, cast, provider, tmp_path):
    config = tmp_path / "own.yaml"
    config.write_text(f"endpoints: {{own: {{base_url: '{provider.endpoint}'}}}}")
    cast["con"] = Fault("overloaded")
    with pytest.raises(debate.StoppedError) as stopped:
        debate.run(**DEBATE | {"agents": ["for=own:pro", "against=own:con"], "rounds": 1}, config=config)
    cast["con"] = AGAINST
    site.post(f"/api/debates/{stopped.value.id}/resume")
    assert site.all_messages(stopped.value.id)[-1]["status"] == "complete"


def test_an_uploaded_source_reaches_the_seats(site, provider):
    content = base64.b64encode(b"Homework takes 93 minutes a night.").decode()
    messages = site.all_messages(site.start(rounds=1, sources=[{"name": "memo.txt", "content": content}]))
    assert messages[0]["sources"] == ["memo.txt"]
    assert any("93 minutes" in request.system + request.user for request in provider.requests)


def test_an_uploaded_picture_is_transcribed_once(site, provider, cast):
    cast["transcript"] = {"legible": True, "text": "Homework takes 93 minutes a night."}
    upload = {"name": "photo.png", "content": base64.b64encode(picture()).decode()}
    id = site.start(rounds=1, moderator="openai:gpt-6-luna", sources=[upload])
    site.all_messages(id)
    provider.requests.clear()

    assert site.all_messages(site.post(f"/api/debates/{id}/repeat", json={}).json()["id"])[-1]["status"] == "complete"
    assert any("93 minutes" in request.system + request.user for request in provider.requests)
    assert not any(request.pictures for request in provider.requests)


def test_a_bug_in_one_debate_spares_the_server(site, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("debate.engine.lifecycle.run_debate", None)
        assert site.all_messages(site.start())[-1]["status"] == "failed"
    assert site.all_messages(site.start(rounds=1))[-1]["status"] == "complete"


def test_what_does_not_exist(site):
    for path in ("", "/report.md", "/report.html", "/charts/rounds.png"):
        assert site.get(f"/api/debates/nothing{path}").status_code == 404
    for id, after, code in (("nothing", 0, 4404), (site.start(**WITH_PERSON), -1, 4422)):
        with site.listen(id, after) as socket, pytest.raises(ConnectionClosed) as closed:
            socket.recv(TIMEOUT_SECONDS)
        assert closed.value.rcvd.code == code


def test_search_finds_what_a_person_means(site):
    site.all_messages(id := site.start(topic="Which café カード?", options=["Postgres", "MongoDB"], rounds=1))

    def finds(words):
        return bool(site.get("/api/debates", params={"q": words}).json())

    assert all(map(finds, ("CAFE", "ｶｰﾄﾞ", "かーど", "mongodb which", id[:4])))
    assert not any(map(finds, (id[2:], "カート", "oracle")))


def test_a_deleted_debate_is_not_replayed_from_the_servers_memory(site, provider):
    site.all_messages(id := site.start(rounds=1))
    assert site.delete(f"/api/debates/{id}").status_code == 200

    site.all_messages(again := site.start(rounds=1))

    assert (site.get(f"/api/debates/{id}").status_code, site.show(again)["usage"]["cached_calls"]) == (404, 0)


def test_deleting_says_when_a_reader_keeps_the_text_on_the_disk(site, monkeypatch):
    monkeypatch.setattr("debate.core.storage.erasure.WAIT_SECONDS", 0)
    site.all_messages(id := site.start(rounds=1))
    site.patch("/api/conversations/flat", json={"notes": {"user": "I can pay 920."}})

    with History() as history, history.database() as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM runs").fetchall()
        answers = [site.delete(path).json() for path in (f"/api/debates/{id}", "/api/conversations/flat")]

    assert [answer["erased"] for answer in answers] == [False, False]
    assert (site.get("/api/debates").json(), list(home().glob("*.erasing"))) == ([], [])


def test_a_repeated_debate_hears_a_note_only_from_its_own_round(site, provider):
    id = site.start(rounds=1)
    site.all_messages(id)
    site.post(f"/api/debates/{id}/extend", json={"note": "The library has closed"})
    site.all_messages(id)
    provider.requests.clear()

    again = site.post(f"/api/debates/{id}/repeat").json()["id"]
    site.all_messages(again)

    heard = ["The library has closed" in each.system for each in provider.requests if each.model == "pro"]
    assert heard == [False, True]
    assert (site.show(again)["status"], len(site.show(again)["earlier_verdicts"])) == ("complete", 1)


def test_a_question_and_an_extension_keep_to_the_stored_budget(provider, cast):
    cast["chair"] = "Because children need their evenings."
    with served('prices: {"*": {input: 1, output: 4}}') as site:
        id = site.start(rounds=1, budget=1)
        site.all_messages(id)
        before = site.show(id)
        site.post(f"/api/debates/{id}/resume", json={"budget": before["usage"]["cost_usd"]})

        asked = site.post(f"/api/debates/{id}/questions", json={"question": "Why?"})
        extended = site.post(f"/api/debates/{id}/extend")

        assert [each.json()["code"] for each in (asked, extended)] == ["budget-reached"] * 2
        assert site.show(id) == before
        assert site.post(f"/api/debates/{id}/questions", json={"question": "Why?", "budget": 2}).status_code == 200
