"""Who is let in, and what a request may say."""

import logging
import socket

import anyio
import pytest
from websockets.exceptions import InvalidStatus

from debate.app.cli.main import invoke
from debate.app.web.guard import Access
from debate.core.config.files import home
from debate.errors import InputError
from debate.models.local.llama import EmbeddedModel
from tests.app.web.support import DEBATE, WITH_PERSON, served, until

TOKEN = "a-token-for-these-tests"


def test_bad_input_is_refused_before_anything_is_stored(site, provider, tmp_path):
    provider.retired.add("gone")
    (weights := tmp_path / "model.gguf").touch()
    cases = [
        ({"topic": " "}, "topic is empty"),
        ({"topic": 3}, "`topic` is wrong"),
        ({"rounds": 0}, "`rounds` is wrong"),
        ({"rounds": True}, "`rounds` is wrong"),
        ({"rounds": 51}, "at most 50 rounds"),
        ({"budget": -1}, "`budget` is wrong"),
        ({"agents": ["for=ollama:pro"]}, "2 to 4 seats"),
        ({"agents": ["../for=ollama:pro", "against"]}, "Unknown stance"),
        ({"format": "../for"}, "Unknown format"),
        ({"moderator": "ollama:gone"}, "gone"),
        ({"moderator": "human"}, "only take a seat"),
        ({"agents": ["for", f"against= local:{weights}"]}, "config lists"),
        ({"moderator": "local:someone/model"}, "config lists"),
        ({"judge": "nli:someone/model"}, "config lists"),
        ({"judge": "google:../files"}, "address, a path"),
        ({"judge": f"openai:{provider.url}"}, "address, a path"),
        *(({field: "secret"}, f"Unknown field `{field}`") for field in ("base_url", "api_key", "config", "out")),
        ({"sources": [str(weights)]}, "`sources.0` is wrong"),
        ({"sources": [{"name": str(weights), "content": "aGk="}]}, "name alone"),
        ({"sources": [{"name": "a.txt", "content": "é?"}]}, "not base64"),
        ({"sources": [{"name": "a.pdf", "content": "aGk="}]}, "not a readable .pdf"),
    ]
    for changes, expected in cases:
        response = site.post("/api/debates", json=DEBATE | changes)
        assert (response.status_code, expected in response.json()["detail"]) == (422, True), (changes, response.text)
        assert "secret" not in response.text
    for raw in (b"", b"{", b"[]", b"\xff", b'{"topic": "a", "judge": "\\ud800"}', b'{"topic": "a", "budget": NaN}'):
        response = site.post("/api/debates", content=raw, headers={"content-type": "application/json"})
        assert response.status_code in (400, 422), raw
    assert site.get("/api/debates").json() == provider.requests == []


def test_host_and_origin(site):
    id, port = site.start(**WITH_PERSON), site.base_url.port
    own = f"localhost:{port}"
    assert site.get("/api/debates", headers={"host": own, "origin": f"http://{own}"}).status_code == 200
    for host in ("other.example", "localhost.other.example", "other.example@localhost", "192.0.2.1"):
        assert site.get("/", headers={"host": host}).status_code == 403
    for origin in ("http://other.example", "null", f"http://127.0.0.1:{port + 1}"):
        assert site.post(f"/api/debates/{id}/stop", headers={"origin": origin}).status_code == 403
        with pytest.raises(InvalidStatus, match="403"), site.listen(id, origin=origin):
            pass
    with socket.create_connection(("127.0.0.1", port)) as plain:
        upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        upgrade += f"Sec-WebSocket-Key: {'A' * 22}==\r\nHost: other.example\r\n"
        plain.sendall(f"GET /api/debates/{id}/events HTTP/1.1\r\n{upgrade}\r\n".encode())
        assert plain.recv(12) == b"HTTP/1.1 403"


def test_the_token(provider, monkeypatch, caplog, capfd):
    monkeypatch.setenv("DEBATE_TOKEN", TOKEN)
    caplog.set_level(logging.DEBUG, "uvicorn")
    bearer = {"authorization": f"Bearer {TOKEN}"}
    with served() as site:
        for path in ("/", "/?token=é", "/openapi.json", "/static/index.html", f"/api/debates?token={TOKEN}"):
            assert site.get(path, headers={"authorization": "Bearer wrong"}).status_code == 401
        id = site.post("/api/debates", json=DEBATE | WITH_PERSON, headers=bearer).json()["id"]
        with pytest.raises(InvalidStatus, match="403"), site.listen(id):
            pass
        entry = site.get(f"/?token={TOKEN}")
        cookie = entry.headers["set-cookie"]
        assert (entry.headers["location"], "HttpOnly" in cookie, TOKEN in cookie) == ("/", True, False)
        assert site.get("/api/debates").status_code == 200
        for headers in (bearer, {"cookie": cookie.partition(";")[0]}):
            with site.listen(id, additional_headers=headers) as listener:
                until("waiting", listener)
    assert TOKEN not in "".join(capfd.readouterr()) + caplog.text
    assert not any(TOKEN.encode() in file.read_bytes() for file in home().rglob("*") if file.is_file())


def test_any_other_address_gets_a_token(monkeypatch):
    monkeypatch.delenv("DEBATE_TOKEN", raising=False)
    near, far = Access.at("localhost", "::1", 80), Access.at("0.0.0.0", "0.0.0.0", 80)  # rules only: nothing is bound
    assert (near.is_authorised("", ""), far.is_authorised("", ""), far.is_authorised(f"Bearer {far.token}", "")) == (
        True,
        False,
        True,
    )
    assert far.page.endswith(f"?token={far.token}")
    assert far.token not in repr(far)
    for host in ("192.0.2.1:80", "proxy.example"):
        assert (near.allows_host(host, ["proxy.example"]), far.allows_host(host, ["proxy.example"])) == (False, True)
    assert not far.allows_host("other.example", [])
    monkeypatch.setenv("DEBATE_TOKEN", TOKEN)
    assert TOKEN not in Access.at("0.0.0.0", "0.0.0.0", 80).page
    monkeypatch.setenv("DEBATE_TOKEN", "short")
    with pytest.raises(InputError, match="16 or more"):
        Access.at("0.0.0.0", "0.0.0.0", 80)


def test_limits(provider):
    with served("web: {max_running: 1, max_body_megabytes: 0.001}") as site:
        for body in (b" " * 1001, iter([b" " * 600] * 2)):
            assert site.post("/api/debates", content=body).status_code == 413
        id = site.start(**WITH_PERSON)
        refused = site.post("/api/debates", json=DEBATE)
        assert (refused.status_code, "web.max_running" in refused.text) == (429, True)
        site.post(f"/api/debates/{id}/stop")
        site.start(**WITH_PERSON)


def test_the_page_and_the_description(site):
    for path in ("/", "/static/index.html"):
        response = site.get(path)
        policy = response.headers["content-security-policy"]
        assert (response.status_code, "default-src 'none'" in policy, "unsafe" in policy) == (200, True, False)
    assert [site.get(path).status_code for path in ("/docs", "/redoc", "/static/%2e%2e/app.py")] == [404] * 3
    assert "/api/debates/{id}/resume" in site.get("/openapi.json").json()["paths"]


def test_the_choices_and_debates_name_no_path(provider, tmp_path, monkeypatch):
    monkeypatch.setattr(EmbeddedModel, "complete", lambda *_: anyio.sleep_forever())  # the moderator's first answer
    (weights := tmp_path / "my models" / "own.gguf").parent.mkdir()
    weights.touch()
    with served(f"moderator: 'local:{weights}'") as site:
        choices = site.get("/api/choices")
        id = site.start(**WITH_PERSON, moderator=None)
        with site.listen(id) as listener:
            assert until("plan", listener)[0]["moderators"] == ["local:own.gguf"]
        assert "my models" not in choices.text + site.get(f"/api/debates/{id}/report.md").text
    assert choices.json()["stances"][0] == {"name": "for", "label": {"en": "For", "ja": "賛成"}}
    assert {"local", "openai:gpt-6-luna"} <= set(choices.json()["models"])


def test_a_taken_port_and_a_missing_extra(capsys, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert invoke(["serve", "--port", str(taken.getsockname()[1])]) == 2
    assert "is taken" in capsys.readouterr().err
    monkeypatch.setattr("debate.app.cli.tool_commands.find_spec", lambda name: None)
    assert invoke(["serve"]) == 2
    assert ".[web]" in capsys.readouterr().err
