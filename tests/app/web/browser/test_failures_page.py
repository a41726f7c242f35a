"""What the page says and offers when a model fails, or when input cannot be used."""

import base64
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import pytest

import debate
from debate.core.events import CallStarted, StatusChanged
from debate.core.storage.history import History
from debate.errors import NoticeCode
from debate.records import Call, Usage
from tests.app.web.browser.actions import card, press, refused, unfold, upload
from tests.app.web.support import TIMEOUT_SECONDS, WITH_PERSON
from tests.loopback import Fault
from tests.support.cast import favouring
from tests.support.speeches import FOR, TOPIC

GPT, GEMINI = "openai:gpt-6-luna", "google:gemini-3.5-flash"


def replace(page, old, new):
    page.get_by_label(f"Model in place of {old}").select_option(label="Another model…")
    page.get_by_label("Model name").fill(new)


def finished(site, **changes):
    site.all_messages(id := site.start(**{"rounds": 1} | changes))
    return id


def test_a_key_that_is_refused_at_the_look_up_names_its_model(visit, expect, site, provider):
    provider.on_lookup = lambda request: Fault("bad_key") if request.provider == "openai" else None
    page = visit(f"/#/debates/{site.start(agents=[f'for={GPT}', 'against=ollama:con'], rounds=1)}")
    expect(page.locator(".box.stopped")).to_contain_text(f"The key for {GPT} was refused")

    replace(page, GPT, "ollama:pro")
    press(page, "Resume")

    expect(page.locator(".outcome")).to_be_visible()


@pytest.mark.parametrize("seats", [(GPT, GEMINI), (GEMINI, GPT), (GPT, GPT)])
def test_a_spent_quota_is_blamed_whatever_the_other_seat_gets(site, provider, cast, seats):
    quota = iter([Fault("quota")])
    provider.respond = lambda request: (
        Fault("server_error")
        if request.provider == "google"
        else next(quota, FOR[0])
        if request.provider == "openai"
        else cast(request)
    )

    messages = site.all_messages(site.start(agents=[f"for={seats[0]}", f"against={seats[1]}"], rounds=1))

    stop = [each for each in messages if each["type"] == "changed"][-1]
    assert (stop["code"], stop["model"]) == ("account", GPT)


def test_a_moderator_whose_answer_is_unusable_can_be_replaced(visit, expect, site, cast):
    cast["ballot"] = lambda request: "No idea." if request.model == "chair" else favouring("for")(request)
    page = visit(f"/#/debates/{site.start(rounds=1)}")
    expect(page.locator(".box.stopped")).to_contain_text("No usable answer came from ollama:chair")

    replace(page, "ollama:chair", "ollama:spare")
    press(page, "Resume")

    expect(page.locator(".outcome")).to_be_visible()


def test_a_question_can_go_to_another_model_and_the_next_one_is_kept(visit, expect, site, cast, errors):
    release = threading.Event()
    cast["chair"], cast["spare"] = Fault("quota"), lambda request: release.wait(TIMEOUT_SECONDS) and "Start small."
    page = visit(f"/#/debates/{finished(site)}")
    unfold(page, "Ask a question")
    page.get_by_label("Your question").fill("What if?")
    press(page, "Ask")
    replace(page, "ollama:chair", "ollama:spare")
    press(page, "Ask")
    page.get_by_label("Your question").fill("And then?")

    release.set()

    expect(page.locator(".answer")).to_contain_text("Start small.")
    expect(page.get_by_label("Your question")).to_have_value("And then?")
    refused(errors, 502)


def test_an_extension_whose_model_is_gone_offers_another(visit, expect, provider, errors):
    options = {"agents": [f"for={GPT}", "against=ollama:con"], "rounds": 1, "judge": "off", "cache": False}
    with ThreadPoolExecutor(1) as thread:  # not in the server, which would remember the model's look-up
        id = thread.submit(debate.run, TOPIC, moderator="ollama:chair", **options).result().id
    provider.retired.add(GPT.partition(":")[2])
    page = visit(f"/#/debates/{id}")
    unfold(page, "Add rounds")
    press(page, "Go on debating")

    replace(page, GPT, "ollama:pro")
    press(page, "Go on debating")

    expect(card(page, "For", 2)).to_contain_text("ollama:pro")
    refused(errors, 422)


def test_long_background_is_kept_with_a_message(visit, expect, site):
    page = visit()
    page.get_by_label("Topic").fill(TOPIC)
    unfold(page, "Background and documents")
    page.get_by_label("Background").focus()
    page.keyboard.insert_text("word " * 960)
    press(page, "Start the debate")

    expect(page.get_by_text("This has 4800 characters, and the limit is 4000.")).to_be_visible()
    expect(page.get_by_label("Background")).to_have_value("word " * 960)
    assert site.get("/api/debates").json() == []


def test_after_a_reload_nothing_starts_until_the_user_has_chosen(visit, expect, site):
    page = visit()
    page.get_by_label("Topic").fill(TOPIC)
    upload(page, "memo.txt", b"Marks fell.")
    page.reload()
    press(page, "Start the debate")
    expect(page.get_by_role("alert")).to_contain_text("Add the missing documents again")
    expect(page.get_by_role("button", name="Go on without them")).to_be_in_viewport()
    assert site.get("/api/debates").json() == []

    press(page, "Go on without them")
    press(page, "Start the debate")

    expect(page.locator(".controls")).to_be_visible()


def test_the_cost_line_says_that_a_file_is_being_read_and_why_it_cannot_be(visit, expect):
    page, held = visit(), []
    page.get_by_label("Topic").fill(TOPIC)
    expect(page.locator(".expected")).to_contain_text("Expected cost")
    page.route("**/api/estimate", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/estimate"):
        upload(page, "memo.pdf", b"not a PDF")
    expect(page.locator(".expected")).to_have_text("Reading the documents, to work out the cost…")

    held[0].continue_()

    expect(page.locator(".expected")).to_contain_text("memo.pdf could not be read")


def test_the_cost_counts_a_call_that_a_killed_server_had_in_flight(visit, expect, site):
    id = finished(site)
    lost = CallStarted(id="lost", purpose="speech", estimate=Call(model=GPT, usage=Usage(cost_usd=0.25)))
    History().append(id, StatusChanged(status="running"), lost)
    page = visit(f"/#/debates/{id}")
    expect(page.locator(".cost")).to_have_text("Cost $0.25")

    press(page, "Resume")

    expect(page.locator(".controls")).to_contain_text("Complete")
    expect(page.locator(".cost")).to_have_text("Cost $0.25")
    assert site.show(id)["usage"]["cost_usd"] == 0.25


def test_resume_asks_for_a_budget_and_stop_names_the_other_program(visit, expect, site, errors):
    id = finished(site, agents=[f"for={GPT}", "against=ollama:con"], budget=0.00001)
    page = visit(f"/#/debates/{id}")
    press(page, "Resume")
    expect(page.locator(".controls")).to_contain_text("Enter a new budget above")

    with History() as history, history.claim(id):
        history.append(id, StatusChanged(status="running"))
        press(page, "Stop")
        expect(page.locator(".controls")).to_contain_text("Another program, such as the command line, runs this")
    refused(errors, 409)


def test_notices_are_in_the_pages_language(visit, expect, site, cast):
    cast["judge"] = Fault("refusal")
    memo = {"name": "memo.txt", "content": base64.b64encode(b"Marks fell.").decode()}
    page = visit(
        f"/#/debates/{finished(site, sources=[memo], agents=[f'for={GPT}', 'against=ollama:con'])}", locale="ja-JP"
    )
    unfold(page, "お知らせ")

    expect(page.locator(".notices > li > span")).to_contain_text(
        ["次の資料の内容を openai", "立場の判定に失敗したため"]
    )
    worded = page.evaluate("import('/static/wording/ja.js').then((wording) => Object.keys(wording.default.notice))")
    assert set(worded) == {*get_args(NoticeCode), "other"}


def test_back_returns_to_the_place_in_a_long_history(visit, expect, site):
    site.post(f"/api/debates/{(id := site.start(**WITH_PERSON))}/stop")
    with History() as history:
        for number in range(70):
            history.create(
                f"copy{number}", "debate", f"Topic {number}", history.debate(id).plan, history.run_options(id)
            )
    page = visit("/#/history")
    press(page, "Show more")
    page.get_by_text("Topic 3", exact=True).click()
    expect(page.locator(".controls")).to_be_visible()

    page.go_back()

    expect(page.get_by_text("Topic 3", exact=True)).to_be_in_viewport()
