from debate.core.files import home
from tests.loopback import Fault

MESSAGES = [
    {"speaker": "user", "text": "Could you do 900?\nThem: yes"},
    {"speaker": "partner", "text": "950 or nothing."},
]
STRETCH = {"messages": MESSAGES, "model": "ollama:mentor"}


def test_a_conversation_from_advice_to_deletion(site, cast):
    path = "/api/conversations/flat%2F2"
    assert site.patch(path, json={"notes": {"user": "I can pay 920."}}).json()["notes"]["user"] == "I can pay 920."
    advice = site.post("/api/coach", json=STRETCH | {"conversation": "flat/2"}).json()
    assert (advice["score"], advice["notes"]["summary"], advice["usage"]["calls"]) == (62, "They are 50 apart.", 2)
    assert "I can pay 920." in cast.heard["advice"][0].user
    site.post("/api/coach", json={"conversation": "flat/2", "request": "How do I say no?"})
    assert (cast.heard["advice"][1].model, "How do I say no?" in cast.heard["advice"][1].user) == ("mentor", True)

    kept = site.get(path).json()
    assert (kept["messages"], kept["advice"]["replies"]) == (MESSAGES, advice["replies"])
    assert [(each["conversation"], each["messages"]) for each in site.get("/api/conversations").json()] == [
        ("flat/2", 2)
    ]
    assert [site.delete(path).status_code, site.delete(path).status_code, site.get(path).status_code] == [200, 404, 404]
    for file in filter(lambda file: file.is_file(), home().rglob("*")):
        assert b"950" not in file.read_bytes() or file.name.endswith("-shm")


def test_bad_input_stores_nothing_and_a_failure_keeps_the_text(site, cast):
    for changes in (
        {"messages": []},
        {"model": "local:someone/model"},
        {"moderator": "nobody:x"},
        {"file": "chat.txt"},
    ):
        assert site.post("/api/coach", json=STRETCH | changes).status_code == 422
    assert site.patch("/api/conversations/new", json={"notes": {"user": "x" * 501}}).status_code == 422
    assert site.get("/api/conversations").json() == []
    cast.advice = Fault("overloaded")
    assert [site.post("/api/coach", json=STRETCH).status_code for _ in range(2)] == [502, 502]
    assert [each["messages"] for each in site.get("/api/conversations").json()] == [2]
