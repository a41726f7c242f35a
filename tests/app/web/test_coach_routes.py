import pytest

from debate.core.config.files import home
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


def said(*texts, **more):
    return [{"speaker": ("user", "partner")[at % 2], "text": text, **more} for at, text in enumerate(texts)]


def send(site, messages, **more):
    return site.post("/api/coach", json=STRETCH | {"conversation": "rent", "messages": messages} | more)


def texts(site, name="rent"):
    return [each["text"] for each in site.get(f"/api/conversations/{name}").json()["messages"]]


def test_only_pastes_overlap(site):
    again = ["Is there any news on the boiler?", "Not yet, I will ask them again."]
    for exchange in (again, ["When?", "Soon."], again, again):
        send(site, said(*exchange, typed=True))
    assert len(texts(site)) == 8

    send(site, said(*again) + said("Fine.", typed=True))
    assert texts(site)[6:] == [*again, "Fine."]


@pytest.mark.parametrize("numbers", [[1], [2], [4], [4, 3], [4, 3, 2, 1]])
@pytest.mark.parametrize("text", ["", "Corrected."])
def test_a_longer_paste_after_an_edit_adds_only_its_new_lines(site, numbers, text):
    chat = ["Could you do 900?", "No.", "Then 920?", "950.", "Fine.", "Good."]
    send(site, said(*chat[:4]))
    for number in numbers:
        change = {"number": number, "was": chat[number - 1], "speaker": "user", "text": text}
        site.patch("/api/conversations/rent", json={"message": change})
    before = texts(site)

    send(site, said(*chat[:5]))
    send(site, said(*chat))

    assert texts(site) == before + chat[4:]


def test_a_paste_may_have_one_message_as_corrected_and_another_that_was_removed(site):
    send(site, said("Could you do 90?", "No.", "Then 920?", "My PIN is 7731."))
    for number, was, text in ((1, "Could you do 90?", "Could you do 900?"), (4, "My PIN is 7731.", "")):
        site.patch(
            "/api/conversations/rent", json={"message": {"number": number, "was": was, "speaker": "user", "text": text}}
        )

    send(site, said("Could you do 900?", "No.", "Then 920?", "My PIN is 7731.", "Fine."))

    assert texts(site) == ["Could you do 900?", "No.", "Then 920?", "Fine."]


def test_a_stale_page_overwrites_no_note_and_revives_no_conversation(site):
    path, edit = "/api/conversations/rent", {"notes": {"user": "Mine."}, "was": {"user": "Old."}}
    site.patch(path, json={"notes": {"user": "The other tab's."}})
    assert site.patch(path, json=edit).json()["code"] == "note-changed"
    assert site.get(path).json()["notes"]["user"] == "The other tab's."

    site.delete(path)
    for response in (site.patch(path, json=edit), send(site, MESSAGES, existing=True)):
        assert (response.status_code, response.json()["code"]) == (409, "conversation-gone")
    assert site.get("/api/conversations").json() == []


def test_a_name_goes_with_the_message_that_it_was_made_from(site):
    private = "Zanzibar is my password, as I told you before."
    name = send(site, said(private, "Noted."), conversation=None, title=private).json()["conversation"]
    removal = {"message": {"number": 1, "was": private, "speaker": "user", "text": ""}}

    assert site.patch(f"/api/conversations/{name}", json=removal).json()["conversation"] == "Noted."
    assert not [path for path in home().rglob("*") if path.is_file() and b"Zanzibar" in path.read_bytes()]

    send(site, MESSAGES)
    assert site.patch("/api/conversations/Noted.", json={"name": "rent"}).json()["code"] == "name-taken"
    site.patch("/api/conversations/Noted.", json={"name": "flat"})
    assert texts(site, "flat") == ["Noted."]


def test_a_note_keeps_its_lines_and_the_prompts_mark_it_as_the_users(site, cast):
    lines = "Limit: 920\nMoving in May\nNo pets"
    site.patch("/api/conversations/rent", json={"notes": {"user": lines}})
    for text in ("One.", "Two."):
        assert send(site, said(text)).json()["notes"]["user"] == f"{lines}\nOffered 900."

    for request in (cast.heard["advice"][-1], cast.heard["notes"][-1]):
        coachs, own = request.user.split('Notes that "Me" wrote')
        assert lines in own and "Limit" not in coachs and "Offered 900." in coachs


def test_a_key_in_a_message_is_neither_sent_nor_stored(site, cast):
    key = "sk-ant-api03-" + "aB3dE6gH9jK2mN5p" * 5
    name = send(site, said(f"{key} is it"), conversation=None, title=key).json()["conversation"]

    assert "sk-ant" not in name + cast.heard["advice"][0].user + "".join(texts(site, name))
