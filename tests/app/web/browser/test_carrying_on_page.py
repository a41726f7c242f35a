"""Advisers, stops and failures, and what the page offers on a finished debate."""

import base64
import re

import docx

from tests.app.web.browser.actions import PHONE, card, press, refused, unfold
from tests.app.web.support import WITH_PERSON
from tests.loopback import Fault
from tests.support.cast import favouring, prompt
from tests.support.speeches import AGAINST, FOR, TOPIC

MEMO = b"We asked around last spring. In the survey, 62% of parents opposed the change. Teachers were not asked."


def test_advisers_background_and_length(visit, expect, provider):
    page = visit()
    page.get_by_label("Topic").fill("How do we grow?")
    unfold(page, "Seats")
    page.get_by_label("Advisers").fill("CFO: guards the cash\nCMO: wants reach")
    unfold(page, "Rounds and format")
    page.get_by_label("Rounds").fill("1")
    page.get_by_label("Words in a speech").fill("45")
    unfold(page, "Background and documents")
    page.get_by_label("Background").fill("We have 12 staff.")
    press(page, "Start the debate")

    expect(page.locator(".outcome .lead")).to_have_text("Wait a quarter.")
    expect(page.get_by_role("article").get_by_role("heading")).to_have_text(["CFO", "CMO"])
    assert page.locator(".outcome").bounding_box()["y"] < card(page, "CFO", 1).bounding_box()["y"]
    assert all(text in prompt(provider.requests[0]) for text in ("We have 12 staff.", "45 words"))


def test_claims_questions_more_rounds_export_and_deletion(visit, expect, site, cast):
    cast["pro"] = [f"{FOR[0]} Fully 62% of parents are for it.", FOR[1]]
    cast["chair"] = "Then start with one class [T1]."
    cast["claims"] = {"claims": [{"id": 1, "status": "contradicted", "quote": "62% of parents opposed the change"}]}
    id = site.start(rounds=1, sources=[{"name": "memo.txt", "content": base64.b64encode(MEMO).decode()}])
    page = visit(f"/#/debates/{id}")

    unfold(page, "memo.txt, line 1")
    expect(page.locator(".claims blockquote")).to_have_text(MEMO.decode())
    expect(page.locator(".claims mark")).to_have_text("62% of parents opposed the change")

    unfold(page, "Ask a question")
    page.get_by_label("Your question").fill("What if our budget halves?")
    press(page, "Ask")
    expect(page.locator(".answer")).to_contain_text("Then start with one class [For, round 1].")

    unfold(page, "Add rounds")
    page.get_by_label("What is new").fill("The board said no.")
    page.locator("[type=file]").set_input_files({"name": "new.txt", "mimeType": "text/plain", "buffer": b"Marks fell."})
    press(page, "Go on debating")
    expect(card(page, "Against", 2)).to_contain_text(AGAINST[1])
    expect(page.locator("header", has_text="Documents: memo.txt, new.txt")).to_be_visible()

    unfold(page, "Export or delete")
    with page.expect_download() as download:
        press(page, "Word")
    assert "The board said no." in "".join(each.text for each in docx.Document(str(download.value.path())).paragraphs)

    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    expect(page.get_by_text("No debates yet.")).to_be_visible()


def test_a_failed_model_is_replaced_on_resume(visit, expect, site, cast):
    cast["con"], cast["spare"] = Fault("quota"), AGAINST
    page = visit(f"/#/debates/{site.start(rounds=1)}", **PHONE)
    page.get_by_label("Model in place of ollama:con").select_option(label="Another model…")
    page.get_by_label("Model name").fill("ollama:spare")
    assert "--" not in page.locator(".controls").text_content()
    press(page, "Resume")

    expect(card(page, "Against", 1)).to_contain_text("ollama:spare")
    expect(page.locator(".outcome")).to_be_visible()


def test_a_double_click_stops_once_and_every_tab_follows(visit, expect, site, gate):
    address = f"/#/debates/{(id := site.start())}"
    page, other = visit(address), visit(address)
    expect(card(page, "Against", 2)).to_contain_text("speaking")

    page.get_by_role("button", name="Stop").dblclick(delay=100)
    expect(other.get_by_text("This debate was interrupted")).to_be_visible()
    assert site.show(id)["status"] == "interrupted"
    gate.set()
    press(page, "Resume")

    expect(other.locator(".controls")).to_contain_text("Complete")


def test_a_silent_model_and_a_failing_judge_are_shown(visit, expect, site, cast, gate):
    cast["judge"] = Fault("refusal")
    page = visit("/#/history")
    page.clock.install()
    page.goto(f"/#/debates/{site.start()}")
    expect(page.locator(".controls")).to_contain_text("The stance judge is failing")
    expect(card(page, "For", 2)).to_contain_text("unknown")

    page.clock.fast_forward(30_000)

    expect(page.locator(".controls")).to_contain_text("No word from the models for")


def test_a_replay_says_so_and_offers_a_fresh_debate(visit, expect, site):
    site.all_messages(site.start(rounds=1))
    page = visit(f"/#/debates/{site.start(rounds=1)}")
    expect(page.get_by_text("This is a replay")).to_be_visible()

    press(page, "Hold a fresh debate")

    expect(card(page, "For", 1)).to_contain_text(FOR[1])
    expect(page.get_by_text("This is a replay")).to_have_count(0)


def test_lost_documents_are_named_and_errors_are_in_the_pages_language(visit, expect, errors):
    page = visit(locale="ja-JP")
    page.get_by_label("論題", exact=True).fill(TOPIC)
    scan = {"name": "memo.pdf", "mimeType": "application/pdf", "buffer": b"not a PDF"}
    page.locator("[type=file]").set_input_files(scan)
    press(page, "討論を始める")
    expect(page.get_by_role("alert")).to_contain_text("memo.pdf を読み取れませんでした")
    assert not re.search(r"[a-z]+ [a-z]+", page.get_by_role("alert").inner_text())
    refused(errors, 422)

    page.reload()

    expect(page.get_by_text("もう一度追加してください：memo.pdf")).to_be_visible()


def test_a_persons_lines_stand_unchanged(visit, expect, site):
    words = "3. Third comes first.\n+ plus\n- minus **stars**"
    page = visit(f"/#/debates/{site.start(rounds=1, **WITH_PERSON)}")
    page.get_by_label("Your turn").fill(words)
    press(page, "Give my speech")

    assert card(page, "For", 1).locator(".words .verbatim").inner_text() == words
    page.get_by_role("link", name="Read the report").click()
    assert page.locator("#transcript .speech").first.inner_text().strip() == words


def test_an_extension_shows_its_note_and_the_verdict_that_it_reversed(visit, expect, site, cast):
    site.all_messages(id := site.start(rounds=1))
    cast["ballot"] = favouring("against")
    page = visit(f"/#/debates/{id}")
    unfold(page, "Add rounds")
    page.get_by_label("What is new").fill("The board said no.")
    press(page, "Go on debating")

    lines = ["Note: The board said no.", "The result before: For", "The result after: Against"]
    expect(page.locator(".outcome .change li")).to_contain_text(lines)
    expect(page.locator(".round").last).to_contain_text("What is new: The board said no.")


def test_the_recommendation_leads_and_a_repeated_claim_is_one_row(visit, expect, site, cast):
    cast["pro"] = [f"{speech} Fully 62% of parents are for it." for speech in FOR]
    memo = {"name": "memo.txt", "content": base64.b64encode(MEMO).decode()}
    site.all_messages(id := site.start(rounds=3, context="We have many concerns.\n" * 160, sources=[memo]))
    page = visit(f"/#/debates/{id}", **PHONE)

    expect(page.locator(".outcome .lead")).to_be_in_viewport()
    expect(page.locator(".claims li", has_text="62%")).to_contain_text("For, round 1 · For, round 2 · For, round 3")
