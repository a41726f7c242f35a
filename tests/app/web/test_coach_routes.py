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


def test_bad_input_and_a_failure_store_nothing(site, cast):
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
    assert site.post("/api/coach", json=STRETCH).status_code == 502
    assert site.get("/api/conversations").json() == []


def test_what_the_user_wrote_in_a_note_outlives_rewrites_until_they_change_it(site):
    path = "/api/conversations/rent"

    def note_after(text):
        stretch = {"conversation": "rent", "messages": [{"speaker": "user", "text": text}], "model": "ollama:mentor"}
        return site.post("/api/coach", json=stretch).json()["notes"]["user"]

    note_after("One.")
    site.patch(path, json={"notes": {"user": "Offered 900. I can pay 920."}})
    assert [note_after("Two."), note_after("Three.")] == ["I can pay 920. Offered 900."] * 2
    site.patch(path, json={"notes": {"user": "Offered 900."}})
    assert note_after("Four.") == "Offered 900."


def test_a_stale_page_changes_no_message(site):
    site.post("/api/coach", json=STRETCH | {"conversation": "rent"})
    change = {"number": 2, "was": "Something else", "speaker": "user", "text": ""}

    assert site.patch("/api/conversations/rent", json={"message": change}).status_code == 409
    assert site.get("/api/conversations/rent").json()["messages"] == MESSAGES


def test_only_a_model_that_answered_is_remembered(site, provider, cast):
    provider.retired.add("gone")
    site.post("/api/coach", json=STRETCH | {"conversation": "rent"})

    assert (
        site.post("/api/coach", json={"conversation": "rent", "model": "ollama:gone"}).json()["code"] == "unknown-model"
    )
    assert site.post("/api/coach", json={"conversation": "rent"}).status_code == 200
    assert cast.heard["advice"][-1].model == "mentor"
