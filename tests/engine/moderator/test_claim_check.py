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
