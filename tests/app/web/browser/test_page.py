"""The page as a person uses it: real Chromium, the real server, and the loopback provider."""

import re
from pathlib import Path

import pytest

from tests.app.web.browser.actions import PHONE, card, press, refused, unfold
from tests.app.web.support import WITH_PERSON
from tests.coach.mentor import advice
from tests.loopback import Fault
from tests.support.cast import favouring, prompt
from tests.support.speeches import AGAINST, FOR, JAPANESE_TOPIC, TOPIC

MARKUP = '<img src="/nowhere" onerror="document.title=1"><b>bold</b> [link](/nowhere)'


def test_from_the_form_to_the_report_and_the_history(visit, expect, provider):
    page = visit()
    page.get_by_label("Topic").fill(TOPIC)
    unfold(page, "Seats")
    press(page, "Remove Seat 3")
    second = page.get_by_role("group", name="Seat 2")
    second.get_by_label("Speaker").select_option(label="Another model…")
    second.get_by_label("Model name").fill("anthropic:claude-haiku-5-5")
    unfold(page, "Rounds and format")
    page.get_by_label("Rounds").fill("2")
    unfold(page, "Background and documents")
    memo = {"name": "memo.txt", "mimeType": "text/plain", "buffer": b"Pupils spend 7 hours a week on homework."}
    page.locator("[type=file]").set_input_files(memo)
    unfold(page, "Budget")
    page.get_by_label("Budget").fill("5")
    expect(page.locator(".expected")).to_contain_text("Expected cost: $0.")
    press(page, "Start the debate")

    expect(page.locator(".outcome")).to_contain_text("Try it for a term.")
    expect(page.get_by_role("article")).to_have_count(4)
    expect(card(page, "For", 1)).to_contain_text(FOR[0])
    expect(card(page, "Against", 2)).to_contain_text("anthropic:claude-haiku-5-5")
    expect(card(page, "Against", 2).locator(".badge")).to_have_text("held")
    expect(page.locator(".cost")).to_have_text(re.compile(r"Cost \$0\.\d*[1-9]\d* / \$5\.00"))
    assert card(page, "For", 1).bounding_box()["y"] == card(page, "Against", 1).bounding_box()["y"]
    assert any("7 hours a week" in prompt(request) for request in provider.requests)

    page.get_by_role("link", name="Read the report").click()
    page.reload()
    expect(page.locator(".report")).to_contain_text("Results may dip at first.")
    page.locator("#grid a").last.click()
    expect(page.locator("#r2-s2")).to_be_focused()
    page.go_back()
    expect(page.locator("#grid a").last).to_be_in_viewport()
    for label, suffix in (("Download as Markdown", ".md"), ("Download as a web page", ".html")):
        with page.expect_download() as download:
            page.get_by_role("link", name=label).click()
        assert download.value.suggested_filename.endswith(suffix)
        assert AGAINST[1] in Path(download.value.path()).read_text("utf-8")

    page.get_by_role("link", name="History").click()
    page.get_by_role("searchbox").fill("cars")
    expect(page.get_by_text("Nothing matches that.")).to_be_visible()
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("cars")
    page.get_by_role("searchbox").fill("homework")
    page.get_by_role("link", name=TOPIC).click()
    expect(card(page, "For", 2)).to_contain_text(FOR[1])


def test_options_each_get_a_seat(visit, expect):
    page = visit()
    page.get_by_label("Topic").fill("Where should we live?")
    unfold(page, "Seats")
    page.get_by_label("Options to compare").fill("Town\nCountry")
    unfold(page, "Rounds and format")
    page.get_by_label("Rounds").fill("1")
    press(page, "Start the debate")
    expect(page.get_by_role("article").get_by_role("heading")).to_have_text(["Town", "Country"])


def test_a_repair_shows_its_rejected_draft_on_a_click(visit, expect, site, cast):
    cast["con"] = [FOR[4], *AGAINST]
    turn = card(visit(f"/#/debates/{site.start(rounds=1)}"), "Against", 1)
    expect(turn.locator(".badge")).to_have_text("held, repaired")
    expect(turn.get_by_text(FOR[4])).to_be_hidden()
    turn.get_by_text("1 rejected draft").click()
    expect(turn.get_by_text(FOR[4])).to_be_visible()
    expect(turn).to_contain_text("argued the other side")


def test_a_person_takes_a_seat(visit, expect, provider):
    page = visit()
    page.get_by_label("Topic").fill(TOPIC)
    unfold(page, "Seats")
    page.get_by_label("Speaker").first.select_option(label="Me")
    press(page, "Start the debate")
    box = page.get_by_label("Your turn: For, round 1")
    box.fill("Evenings are for play.")
    page.reload()
    box.press("Control+End")
    box.press("Enter")
    page.keyboard.type("And for sleep.")
    expect(box).to_have_value("Evenings are for play.\nAnd for sleep.")
    box.press("Control+Enter")
    expect(card(page, "For", 1)).to_contain_text("And for sleep.")
    expect(page.get_by_label("Your turn: For, round 2")).to_be_focused()
    page.keyboard.type("Marking wastes time.")
    press(page, "Give my speech")
    expect(page.get_by_label("Your turn: For, round 3")).to_be_empty()
    assert any("Evenings are for play." in request.user for request in provider.requests)


def test_stop_and_resume(visit, expect, site, gate, provider):
    page = visit(f"/#/debates/{site.start()}")
    expect(card(page, "For", 2)).to_contain_text("held")
    expect(card(page, "Against", 2)).to_contain_text("speaking")
    press(page, "Stop")
    expect(page.get_by_text("This debate was interrupted")).to_be_visible()
    gate.set()
    press(page, "Resume")
    expect(page.locator(".controls")).to_contain_text("Complete")
    expect(page.get_by_text("This debate was interrupted")).to_be_hidden()
    expect(card(page, "Against", 2)).to_contain_text("held")
    assert sum(request.model == "pro" for request in provider.requests) == 2


def test_a_spent_budget_can_be_raised(visit, expect, site):
    seats = ["for=openai:gpt-6-luna", "against=anthropic:claude-haiku-5-5"]
    page = visit(f"/#/debates/{site.start(agents=seats, rounds=1, moderator=None, judge=None, budget=0.0001)}", **PHONE)
    expect(page.get_by_text("Paused at your budget")).to_be_in_viewport()
    expect(page.locator(".controls .bad, .controls .stopped")).to_have_count(0)
    page.locator(".controls").get_by_label("New budget").fill("2")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    press(page, "Resume")
    expect(page.locator(".outcome")).to_be_visible()
    expect(page.locator(".cost")).to_contain_text("/ $2.00")


def test_a_dropped_connection_goes_on_from_the_last_event(visit, expect, site, gate):
    page = visit("/#/history")
    page.evaluate("""() => {
        window.sockets = [];
        window.WebSocket = class extends WebSocket { constructor(url) { super(url); sockets.push(this); } };
    }""")
    id = site.start(agents=["for=openai:gpt-6-luna", "against=anthropic:claude-haiku-5-5"], moderator=None, judge=None)
    page.goto(f"/#/debates/{id}")
    expect(card(page, "For", 2)).to_contain_text("held")
    with page.expect_websocket() as again:
        page.evaluate("sockets[0].close()")
    assert not again.value.url.endswith("after=0")
    gate.set()
    expect(page.locator(".controls")).to_contain_text("Complete")
    expect(page.locator(".offline")).to_be_hidden()
    # An event that came twice would be counted twice.
    shown = float(page.locator(".cost").inner_text().partition("$")[2])
    assert shown == pytest.approx(site.show(id)["usage"]["cost_usd"], abs=0.0001)


def test_errors_are_shown_with_their_fix(visit, expect, site, cast, errors):
    page = visit()
    page.get_by_label("Topic").fill(TOPIC)
    unfold(page, "Seats")
    page.get_by_label("Speaker").first.select_option(label="Another model…")
    page.get_by_label("Model name").first.fill("nonsense")
    press(page, "Start the debate")
    expect(page.get_by_role("alert")).to_contain_text("“nonsense” is not a model that can be used here")
    expect(page.get_by_label("Topic")).to_have_value(TOPIC)
    refused(errors, 422)

    cast["con"] = Fault("quota")
    page.goto(f"/#/debates/{site.start()}")
    expect(page.get_by_text("This debate failed before its end")).to_be_visible()
    expect(page.locator(".box.stopped")).to_contain_text("The key for ollama:con was refused, or its quota")

    page.goto("/#/debates/nosuchid")
    expect(page.get_by_role("alert")).to_contain_text("That was not found.")
    refused(errors, 404)


def test_the_coach(visit, expect, cast):
    page = visit("/#/coach")
    page.get_by_label("About me").fill("I can pay 920 at most.")
    page.get_by_label("Me", exact=True).fill("Could you do 900?")
    page.get_by_label("Them", exact=True).fill("950 is my limit.")
    press(page, "Get advice")
    expect(page.get_by_role("region", name="Advice")).to_contain_text("Would 920 do for two years?")
    expect(page.get_by_label("About them")).to_have_value(re.compile("Wants 950"))
    expect(page.get_by_label("Me", exact=True)).to_be_empty()
    assert "I can pay 920 at most." in prompt(cast.heard["advice"][0])

    page.get_by_label("About them").fill("My landlord.")
    press(page, "Save notes")
    expect(page.get_by_text("Saved")).to_be_visible()
    page.reload()
    expect(page.get_by_label("About them")).to_have_value("My landlord.")
    expect(page.locator(".messages li")).to_have_text(["MeCould you do 900?✎", "Them950 is my limit.✎"])
    expect(page.locator(".score")).to_contain_text("62")

    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete this conversation")
    expect(page.locator(".messages li, .conversations")).to_have_count(0)


def test_enter_and_japanese_input_send_nothing(visit, expect, site):
    page = visit(locale="ja-JP")
    # A submit event is raised within the key press, so that its absence needs no waiting.
    page.evaluate("() => { window.sent = 0; addEventListener('submit', () => sent++, true); }")
    topic, keyboard = page.get_by_label("論題", exact=True), page.context.new_cdp_session(page)
    topic.fill("宿題は")
    topic.press("Enter")
    expect(topic).to_have_value("宿題は\n")
    keyboard.send("Input.imeSetComposition", {"text": "はいし", "selectionStart": 3, "selectionEnd": 3})
    for modifiers in (0, 2):  # none, and Ctrl
        enter = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13, "modifiers": modifiers}
        keyboard.send("Input.dispatchKeyEvent", enter)
    keyboard.send("Input.insertText", {"text": "廃止すべきである"})
    topic.dispatch_event("keydown", {"key": "Enter", "keyCode": 229, "ctrlKey": True})  # as Safari confirms
    expect(topic).to_have_value("宿題は\n廃止すべきである")
    unfold(page, "ラウンドと形式")
    page.get_by_label("ラウンド数").press("Enter")
    assert page.evaluate("sent") == 0
    assert site.get("/api/debates").json() == []

    topic.fill(JAPANESE_TOPIC)
    topic.press("Control+Enter")
    expect(page.get_by_role("heading", name=JAPANESE_TOPIC)).to_be_visible()


def test_markup_stays_text(visit, expect, site, cast):
    cast["con"] = f"{MARKUP} {AGAINST[0]}"
    cast["ballot"] = favouring("against", recommendation=MARKUP)
    cast.advice = advice(intent=MARKUP)
    page = visit(f"/#/debates/{(id := site.start(topic=f'{TOPIC} {MARKUP}', rounds=1, **WITH_PERSON))}")
    page.get_by_label("Your turn").fill(f"{MARKUP} {FOR[0]}")
    press(page, "Give my speech")

    def is_text(*selectors):
        for selector in selectors:
            expect(page.locator(selector).first).to_contain_text("<b>bold</b>")
        expect(page.locator("main").locator("img, b, [href='/nowhere']")).to_have_count(0)

    is_text("h1", ".turn.seat-0", ".turn.seat-1", ".outcome")
    page.goto(f"/#/debates/{id}/report")
    is_text("#transcript")
    page.goto("/#/history")
    is_text(".entries")
    page.goto("/#/coach")
    page.get_by_label("Them", exact=True).fill(MARKUP)
    press(page, "Get advice")
    is_text(".messages", ".intent")


def test_language_and_theme_follow_the_browser_and_can_be_switched(visit, expect):
    page = visit(locale="ja-JP", color_scheme="dark", **PHONE)
    dark, light = "rgb(22, 24, 28)", "rgb(253, 252, 250)"
    expect(page.locator("html")).to_have_css("background-color", dark)
    page.get_by_label("論題", exact=True).fill(JAPANESE_TOPIC)
    unfold(page, "参加者")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    press(page, "English")
    press(page, "Light")
    page.reload()
    expect(page.get_by_label("Topic")).to_have_value(JAPANESE_TOPIC)
    expect(page.locator("html")).to_have_attribute("lang", "en")
    expect(page.locator("html")).to_have_css("background-color", light)

    english, japanese = page.evaluate("""() => Promise.all(["en", "ja"].map(async (code) =>
        Object.entries((await import(`/static/wording/${code}.js`)).default).flatMap(([section, phrases]) =>
            Object.entries(phrases).filter(([name]) => !name.endsWith("_one")).map(([name, text]) =>
                [section, name, ...(text.match(/{\\w+}/g) ?? []).sort()].join(" ")))))""")
    assert english == japanese


def test_a_prefilled_opening_is_set_apart(visit):
    """Only the embedded model is pre-filled, so the page's module is called directly."""
    shown = visit().evaluate("""async () => {
        const { speech } = await import("/static/debate/speech.js");
        const blocks = speech("It must go because it **tires** us.\\n\\n- One\\n- Two", "It must go because");
        return blocks.map((block) => block.innerHTML);
    }""")
    assert shown == [
        '<em class="prefilled" title="Written by the tool">It must go because</em> it <strong>tires</strong> us.',
        "<li>One</li><li>Two</li>",
    ]
