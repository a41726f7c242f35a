"""What the page shows of documents, research and the verdict."""

import base64
import re
import threading

from debate.engine.planning.time_left import TimeLeft
from tests.app.web.browser.actions import PHONE, card, press, refused, unfold, upload
from tests.app.web.support import TIMEOUT_SECONDS
from tests.loopback import Page
from tests.support.cast import ballot, favouring, wanted
from tests.support.speeches import AGAINST, FOR, TOPIC

MEMO, SHEET = b"Pupils sleep six hours.\n\nMarks fell by 12% last year.", b"Region,Hours\nnorth,3\nsouth,4"
SOURCES = [
    {"name": name, "content": base64.b64encode(raw).decode()}
    for name, raw in (("memo.txt", MEMO), ("hours.csv", SHEET))
]
TOTAL = "SELECT SUM(Hours) AS total FROM hours"


def test_the_form_says_what_is_read_and_where_it_goes(visit, expect):
    page = visit()
    page.get_by_label("Topic").fill(TOPIC)
    upload(page, "memo.txt", MEMO)
    expect(page.locator(".expected p")).to_contain_text(
        ["Expected cost: $0.", "Read whole: memo.txt", "Sent to openai"]
    )

    upload(page, "copy.txt", MEMO)
    upload(
        page, "long.txt", "\n\n".join(f"The committee met in room {n} and approved it." for n in range(8000)).encode()
    )

    expect(page.locator(".expected")).to_contain_text("in extracts and searched: memo.txt, long.txt")
    expect(page.locator(".expected")).to_contain_text("copy.txt repeats another document")


def test_a_look_up_is_shown_and_each_citation_opens_its_source(visit, expect, site, cast, errors):
    release = threading.Event()
    cast["research"] = lambda request: wanted(queries=[TOTAL] * (request.model == "pro"))
    speech = f"{FOR[0]} It takes 7 hours [E1], and marks fell [memo.txt, line 3] [memo.txt, line 90] [E7]."
    cast["pro"] = lambda request: release.wait(TIMEOUT_SECONDS) and speech
    page = visit(f"/#/debates/{site.start(rounds=1, sources=SOURCES)}", **PHONE)
    expect(card(page, "For", 1).get_by_text(TOTAL)).to_be_visible()
    release.set()
    expect(page.locator(".outcome")).to_be_visible()

    def opened(speech, citation):
        speech.get_by_role("button", name=citation, exact=True).click()
        text = " ".join(page.get_by_role("dialog").inner_text().split())
        press(page, "Close")
        return text

    words = card(page, "For", 1).locator(".words")
    assert "no such place" in opened(words, "memo.txt, line 90")
    refused(errors, 404)
    for _ in ("the debate", "the report"):
        assert re.search(f"{re.escape(TOTAL)}.* 7", opened(words, "E1"))
        assert "Marks fell by 12%" in opened(words, "memo.txt, line 3")
        expect(words.get_by_role("button", name="E7")).to_have_count(0)
        page.get_by_role("link", name="Report", exact=True).click()
        words = page.locator("#transcript .speech").first


def test_the_time_left_is_shown_while_it_runs(visit, expect, site, gate, monkeypatch):
    monkeypatch.setattr(TimeLeft, "seconds", 300)
    page = visit(f"/#/debates/{site.start()}")
    expect(page.locator(".time-left")).to_have_text("about 5 min left")

    gate.set()

    expect(page.locator(".controls")).to_contain_text("Complete")
    expect(page.locator(".time-left")).to_be_empty()


def test_the_verdict_has_bars_beside_the_first_answer_and_its_figures(visit, expect, site, cast):
    cast["ballot"] = favouring("against", figures=[{"label": "Fall in marks", "value": "12%"}])
    page = visit(f"/#/debates/{site.start(rounds=1, sources=SOURCES[:1])}")

    expect(page.locator(".probabilities .bars")).to_have_text(["1. Against80%40%", "2. For20%60%"])
    assert [each.get_attribute("width") for each in page.locator(".probabilities .share").all()][:2] == ["80%", "40%"]
    expect(page.get_by_role("region", name="Key figures")).to_contain_text("Fall in marks12%")


def test_an_open_question_gets_its_seats_while_the_page_is_open(visit, expect, site, cast):
    release, answers = threading.Event(), {"pro": "Use idempotency keys", "con": "Retry only reads"}
    cast["proposal"] = lambda request: release.wait(TIMEOUT_SECONDS) and {"proposal": answers[request.model]}
    cast["ballot"] = lambda request: ballot("A" if "Side A holds: The best answer is: Retry" in request.user else "B")
    page = visit(f"/#/debates/{site.start(topic='How should we make retries safe?', rounds=1, judge='off')}")
    expect(page.get_by_text("Getting ready")).to_be_visible()

    release.set()

    expect(page.get_by_role("article").get_by_role("heading")).to_have_text(list(answers.values()))
    expect(card(page, "Retry only reads", 1)).to_contain_text(AGAINST[0])
    expect(page.locator(".probabilities strong")).to_have_text(["1. Retry only reads", "2. Use idempotency keys"])
    expect(page.locator(".debate > header")).to_contain_text(
        "as the models proposed them: Use idempotency keys / Retry"
    )


def test_the_web_is_searched_only_if_it_is_switched_on_and_a_citation_gives_the_link(visit, expect, cast, provider):
    address = "https://a.example/b/c"
    provider.on_search = lambda request: [Page(address, "Hours", "Homework takes 12 hours.")]
    it = iter(FOR)
    cast["pro"] = lambda request: f"{next(it)} It takes 12 hours [E1]."
    page = visit()
    page.get_by_label("Topic").fill(TOPIC)
    unfold(page, "Background and documents")
    expect(page.get_by_label("Search the web")).not_to_be_checked()
    page.get_by_label("Search the web").check()
    expect(page.locator(".expected")).to_contain_text(re.compile(r"Up to \d+ web searches go to \w+ \("))
    press(page, "Start the debate")
    expect(page.locator(".outcome")).to_be_visible()

    expect(card(page, "For", 1).locator(".lookups")).to_contain_text("Web search")
    card(page, "For", 1).locator(".words").get_by_role("button", name="E1").click()
    expect(page.get_by_role("dialog")).to_contain_text("Homework takes 12 hours.")
    expect(page.get_by_role("dialog").get_by_role("link")).to_have_attribute("href", address)
    press(page, "Close")
    page.get_by_role("link", name="Report", exact=True).click()
    expect(page.get_by_role("link", name="Hours", exact=True).first).to_have_attribute("href", address)
    page.get_by_role("link", name="New debate").click()
    expect(page.get_by_label("Search the web")).not_to_be_checked()


def test_an_extension_can_search_the_web_if_the_server_can(visit, expect, site, provider, monkeypatch):
    provider.on_search = lambda request: [Page("https://a.example/b/c", "Hours", "Homework takes 12 hours.")]
    page = visit(f"/#/debates/{site.start(rounds=1)}")
    unfold(page, "Add rounds")
    page.get_by_label("Search the web").check()
    press(page, "Go on debating")
    expect(card(page, "For", 2).locator(".lookups")).to_contain_text("E1")

    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    expect(visit().get_by_label("Search the web")).to_be_disabled()
