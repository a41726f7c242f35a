"""The moderator reads claims against the documents, and code checks what it says."""

import re

import pytest

from tests.loopback import Fault
from tests.support.cast import prompt
from tests.support.speeches import AGAINST, FOR
from tests.support.user import write

MEMO = "Complaints rose from 410 to 520 last term.\n\nIn the survey, 62% of parents opposed the change."
SURVEY = "62% of parents opposed the change"


def reader(status, quote="", calculation=""):
    def read(request):
        ids = re.findall(r'<claim id="(\d+)"', request.user)
        return {"claims": [{"id": int(id), "status": status, "quote": quote, "calculation": calculation} for id in ids]}

    return read


def check(user, cast, claim, part, **options):
    cast["pro"], cast["claims"] = f"{FOR[0]} {claim}", part
    return user.debate("--source", write("memo.md", MEMO), **options)


@pytest.mark.parametrize(
    ("claim", "part", "status"),
    [
        ("Fully 62% of parents are against it.", reader("supported", SURVEY), "supported"),
        ("Fully 62% of parents are for it.", reader("contradicted", SURVEY), "contradicted"),
        ("Complaints are up 27%.", reader("derived", calculation="(520 - 410) / 410 * 100"), "derived"),
        ("Grades rose by 41%.", reader("unsupported"), "unsupported"),
        ("Complaints are up 37%.", reader("derived", calculation="(520 - 410) / 410 * 100"), "unsupported"),
        ("Grades rose by 41%.", reader("supported", "Grades rose by 41% last term"), "unchecked"),
        ("Grades rose by 41%.", reader("contradicted", "Grades fell by 41% last term"), "unchecked"),
        ("Grades rose by 41%.", reader("supported", SURVEY), "unchecked"),
        ("Fully 62% of parents are against it.", "I cannot say.", "unchecked"),
    ],
)
def test_a_finding_counts_only_if_code_bears_it_out(user, cast, claim, part, status):
    (found,) = check(user, cast, claim, part).json["claims"]

    assert (found["text"], found["status"]) == (claim, status)
    assert bool(found["place"]) == (status in ("supported", "contradicted"))


def test_a_calculation_may_use_a_number_that_a_later_claim_works_out(user, cast):
    steps = enumerate(["110 / 410 * 100", "520 - 410"], 1)
    part = {"claims": [{"id": id, "status": "derived", "calculation": step} for id, step in steps]}

    done = check(user, cast, "Complaints are up 27%. That is 110 more complaints.", part)

    assert [claim["status"] for claim in done.json["claims"]] == ["derived", "derived"]


def test_a_failed_reading_leaves_claims_unchecked_and_the_verdict_stands(user, cast):
    done = check(user, cast, "Fully 62% of parents are against it.", Fault("refusal"))

    assert (done.code, done.json["claims"][0]["status"], done.json["verdict"]["winner"]) == (0, "unchecked", "for")


def test_a_copied_sentence_and_a_false_citation_need_no_call(user, cast):
    done = check(user, cast, "Complaints rose from 410 to 520 last term. Marks fell 9% [audit.pdf, p. 4].", "")

    assert [(claim["status"], claim["false_citation"]) for claim in done.json["claims"]] == [
        ("supported", None),
        ("unsupported", "audit.pdf, p. 4"),
    ]
    assert user.asked("claims") == []


def test_without_documents_nothing_is_read(user, cast):
    cast["pro"] = f"{FOR[0]} Grades rose by 41%."

    done = user.debate()

    assert ([claim["status"] for claim in done.json["claims"]], user.asked("claims")) == (["unchecked"], [])
    assert "No documents were given" in done.report


def test_the_moderator_and_the_report_lead_with_what_is_contradicted(user, cast):
    cast["con"] = [f"{text} Marks rose by {40 + number}%." for number, text in enumerate(AGAINST)]

    done = check(user, cast, "Fully 62% of parents are for it.", reader("contradicted", SURVEY), rounds=2)

    assert len(user.asked("claims")) == 1
    assert all('status="contradicted"' in prompt(request) for request in user.asked("ballot"))
    assert done.report.index("Claims not to rely on") < done.report.index("## Transcript")
    assert "memo.md, line 1-3" in done.report


def test_an_invented_quotation_leads_the_report(user, cast):
    done = check(user, cast, 'The memo says "teachers are quitting over this policy".', reader("unsupported"))

    assert "teachers are quitting" in done.report.partition("Claims not to rely on")[2].partition("\n## ")[0]


def test_the_reader_sees_the_context_and_the_notes_and_may_compute_with_them(user, cast):
    cast["claims"] = reader("derived", calculation="520 * 3.60 + 250")
    first = user.debate("--source", write("memo.md", MEMO), "--context", "The fixed fee is $250.")
    cast["pro"] = f"{FOR[1]} At $3.60 each, the complaints cost $2,122."

    done = user.command("extend", first.json["id"], "--note", "They now offer 3.60", "--json")

    (request,) = user.asked("claims")
    assert ("They now offer 3.60" in request.user, "The fixed fee is $250." in request.user) == (True, True)
    assert [claim["status"] for claim in done.json["claims"]] == ["derived"]


@pytest.mark.parametrize("quote", ["|Net|($40,000)|", "| Net | ($40,000) |", "Item: Net | 2026: ($40,000)"])
def test_a_row_is_found_as_the_prompt_shows_it_and_keeps_its_sign(user, cast, quote):
    cast["pro"] = f"{FOR[0]} We lost $40,000 in 2026. We gained $40,000 in 2026."
    cast["claims"] = reader("supported", quote)

    done = user.debate("--source", write("year.csv", 'Item,2026\nNet,"($40,000)"\nMargin,-4%\n'))

    assert [claim["status"] for claim in done.json["claims"]] == ["supported", "unchecked"]
