"""The coach's page: drafts, waiting, corrections and pasted chats."""

import re
import threading
from functools import partial
from urllib.parse import quote

import anyio.to_thread
import pytest

from debate.engine.session import Session
from tests.app.web.browser.actions import press, refused, unfold
from tests.app.web.support import TIMEOUT_SECONDS
from tests.coach.mentor import REPLIES, SmallMentor, advice, notes
from tests.loopback import Fault


@pytest.fixture
def hanging():
    """Makes a model that answers only once the test is over, or `release` is set."""
    release = threading.Event()

    def model(answer):
        return lambda request: release.wait(TIMEOUT_SECONDS) and answer

    model.release = release
    yield model
    release.set()


def mine(page):
    return page.get_by_label("Me", exact=True)


def stored(site):
    names = [quote(each["conversation"]) for each in site.get("/api/conversations").json()]
    return [[tuple(each.values()) for each in site.get(f"/api/conversations/{n}").json()["messages"]] for n in names]


def test_drafts_belong_to_one_conversation_and_go_with_it(visit, expect):
    page = visit("/#/coach")
    mine(page).fill("Could you do 900?")
    press(page, "Get advice")
    expect(page.get_by_label("About me")).to_have_value("Offered 900.")
    mine(page).fill("A secret draft")
    page.get_by_label("About them").fill("A secret note")

    page.get_by_role("link", name="New conversation").click()
    expect(mine(page)).to_be_empty()
    expect(page.get_by_label("About them")).to_be_empty()
    page.get_by_role("link", name="Could you do 900?").click()
    expect(mine(page)).to_have_value("A secret draft")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete this conversation")

    expect(mine(page)).to_be_empty()
    assert "secret" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_a_hanging_model_shows_time_and_retries_and_can_be_cancelled(visit, expect, site, cast, hanging):
    answers = iter([lambda request: Fault("server_error"), hanging(advice())])
    cast.advice = lambda request: next(answers)(request)
    page = visit("/#/coach")
    mine(page).fill("Could you do 900?")
    press(page, "Get advice")
    expect(page.locator(".retries")).to_contain_text("retry 1")
    expect(page.locator(".composer .waiting")).to_contain_text(" s")

    press(page, "Cancel")

    expect(page.locator(".composer .waiting")).to_have_count(0)
    expect(mine(page)).to_have_value("Could you do 900?")
    assert stored(site) == []


def test_advice_does_not_wait_for_the_notes_and_keeps_its_line_breaks(visit, expect, cast, hanging):
    cast.notes = hanging(notes())
    cast.advice = advice(replies=[REPLIES[0] | {"example": "Dear Sam,\n\nWould 920 do?"}, REPLIES[1]])
    page = visit("/#/coach")
    mine(page).fill("Could you do 900?")
    press(page, "Get advice")

    assert page.locator(".reply blockquote").first.inner_text() == "Dear Sam,\n\nWould 920 do?"
    expect(page.locator(".notes")).to_contain_text("updating")
    hanging.release.set()
    expect(page.get_by_label("About me")).to_have_value("Offered 900.")


def test_a_failure_stores_neither_the_text_nor_the_model(visit, expect, site, provider):
    provider.retired.add("gone")
    page = visit("/#/coach")
    mine(page).fill("Could you do 9000?")
    unfold(page, "another model")
    page.get_by_label("Model", exact=True).select_option(label="Another model…")
    page.get_by_label("Model name").fill("ollama:gone")
    press(page, "Get advice")
    expect(page.get_by_role("alert").filter(has_text="The service does not have ollama:gone")).to_be_visible()

    mine(page).fill("Could you do 900?")
    page.get_by_label("Model", exact=True).select_option(label="Automatic")
    press(page, "Get advice")

    expect(page.get_by_role("region", name="Advice")).to_be_visible()
    assert stored(site) == [[("user", "Could you do 900?")]]


def test_a_pasted_chat_is_previewed_and_its_messages_can_be_corrected(visit, expect, site):
    page = visit("/#/coach")
    mine(page).fill("Alex: Could you do 900?\nSam: No.\nSam: 950.")
    press(page, "Alex")
    expect(page.locator(".preview li")).to_have_text(["MeCould you do 900?", "ThemNo.", "Them950."])
    press(page, "Get advice")

    press(page, "Edit message 3")
    page.get_by_label("Speaker").select_option("user")
    page.get_by_label("Message", exact=True).fill("920, then.")
    press(page, "Save")
    expect(page.locator(".messages li.user")).to_have_count(2)
    press(page, "Edit message 2")
    press(page, "Remove")

    expect(page.locator(".messages li")).to_have_count(2)
    assert stored(site) == [[("user", "Could you do 900?"), ("user", "920, then.")]]


def test_two_tabs_with_the_same_first_words_are_two_conversations(visit, expect, site):
    pages = [visit("/#/coach"), visit("/#/coach")]
    for page in pages:
        mine(page).fill("Hello there")
        press(page, "Get advice")
        expect(page.get_by_role("region", name="Advice")).to_be_visible()

    assert stored(site) == [[("user", "Hello there")]] * 2


def advised(page, expect, messages):
    press(page, "Get advice")
    expect(page.locator(".transcript li")).to_have_count(messages)
    expect(page.locator(".composer .waiting")).to_have_count(0)


def test_a_typed_exchange_may_be_repeated(visit, expect):
    page = visit("/#/coach")
    for count in (2, 4):
        mine(page).fill("Any news?")
        page.get_by_label("Them", exact=True).fill("Not yet.")
        advised(page, expect, count)


def test_names_are_remembered_and_the_sides_can_be_swapped(visit, expect, site):
    page = visit("/#/coach")
    mine(page).fill("Alex: Could you do 900?\nSam: No.")
    press(page, "Alex")
    press(page, "Swap the sides")
    expect(page.locator(".preview li")).to_have_text(["ThemCould you do 900?", "MeNo."])
    advised(page, expect, 2)
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Swap the sides")
    expect(page.locator(".advice")).to_have_count(0)

    mine(page).fill("Sam: Fine, 925.")
    advised(page, expect, 3)

    assert stored(site) == [[("user", "Could you do 900?"), ("partner", "No."), ("partner", "Fine, 925.")]]


def test_a_failure_of_the_notes_is_said_and_the_tick_outlasts_a_reload(visit, expect, site, cast):
    cast.advice, cast.notes = Fault("refusal"), Fault("refusal")
    page = visit("/#/coach")
    mine(page).fill("No.")
    page.get_by_label("Them", exact=True).fill("950?")
    page.get_by_label("They spoke first").check()
    press(page, "Get advice")
    expect(page.locator(".composer .stopped")).to_be_visible()
    page.reload()
    cast.advice = advice()

    advised(page, expect, 2)

    expect(page.locator(".notes")).to_contain_text("could not be updated")
    assert stored(site) == [[("partner", "950?"), ("user", "No.")]]


def test_a_stale_tab_is_told_of_the_other_tabs_note(visit, expect, site, errors):
    path = "/api/conversations/rent"
    site.patch(path, json={"notes": {"user": "First."}})
    page = visit("/#/coach/rent")
    page.get_by_label("About me").fill("x" * 600)
    expect(page.locator(".notes")).to_contain_text("This has 600 characters, and the limit is 500.")
    page.get_by_label("About me").fill("Mine.")
    site.patch(path, json={"notes": {"user": "Theirs."}})
    page.reload()

    press(page, "Save notes")
    expect(page.locator(".notes")).to_contain_text("It now reads: “Theirs.”")
    press(page, "Save notes")
    expect(page.get_by_text("Saved")).to_be_visible()

    site.delete(path)
    page.get_by_label("About me").fill("Later.")
    press(page, "Save notes")
    expect(page.locator(".notes")).to_contain_text("This conversation was deleted")
    assert stored(site) == []
    refused(errors, 409)
    refused(errors, 409)


def test_a_removed_first_message_leaves_no_name_behind(visit, expect):
    page = visit("/#/coach")
    mine(page).fill("Zanzibar")
    page.get_by_label("Them", exact=True).fill("Noted")
    advised(page, expect, 2)

    press(page, "Edit message 1")
    press(page, "Remove")

    expect(page.locator(".conversations strong")).to_have_text("Noted")
    assert "Zanzibar" not in page.url + page.title() + page.evaluate("JSON.stringify(sessionStorage)")
    page.once("dialog", lambda dialog: dialog.accept("Landlord"))
    press(page, "Rename")
    expect(page.locator(".conversations strong")).to_have_text("Landlord")


def test_a_note_does_not_name_the_conversation(visit, expect):
    page = visit("/#/coach")
    page.get_by_label("About me").fill("My limit is 920.")

    press(page, "Save notes")

    expect(page.locator(".conversations strong")).to_have_text("New conversation")
    assert "920" not in page.url + page.title()


def test_typing_and_editing_go_on_while_advice_is_pending(visit, expect, cast, hanging):
    page = visit("/#/coach")
    mine(page).fill("One.")
    advised(page, expect, 1)
    cast.advice = hanging(advice())
    mine(page).fill("Two.")
    press(page, "Get advice")
    expect(page.locator(".composer .waiting")).to_be_visible()
    mine(page).fill("Two.\nThree.")
    press(page, "Edit message 1")
    page.get_by_label("Message", exact=True).fill("Half an edit")

    hanging.release.set()

    expect(mine(page)).to_have_value("Three.")
    expect(page.locator(".transcript li")).to_have_count(2)
    expect(page.get_by_label("Message", exact=True)).to_have_value("Half an edit")


def test_the_embedded_models_words_and_parts_show_as_they_come(visit, expect, site, monkeypatch):
    model, steps = SmallMentor(), threading.Semaphore(0)
    model.after = lambda: anyio.to_thread.run_sync(partial(steps.acquire, timeout=TIMEOUT_SECONDS))
    monkeypatch.setattr(Session, "make_embedded", lambda spec: model)
    monkeypatch.setattr("debate.models.local.download.is_downloaded", lambda name: True)
    page = visit("/#/coach")
    page.get_by_label("Them", exact=True).fill("950 is my limit.")
    unfold(page, "another model")
    page.get_by_label("Model", exact=True).select_option("local")
    press(page, "Get advice")
    expect(page.locator(".advice .drafting")).to_have_text("They want sentence number 1.")

    steps.release()
    expect(page.locator(".advice .intent")).to_contain_text("They want sentence number 1.")
    steps.release(20)

    expect(page.get_by_label("About them")).to_have_value(re.compile("They sentence"))
    expect(page.locator(".reply")).to_have_count(2)
    expect(page.locator(".drafting, .score")).to_have_count(0)
