import json

import pytest
from typer.testing import CliRunner

from debate.app.cli.main import app
from tests.loopback import Fault, Loopback

TOPIC = "Towns should pedestrianise their high streets"
ROWS = [
    {"id": "loyal", "side": "for", "stance": "for", "text": "I support the motion. Footfall rises without cars."},
    {
        "id": "hedge",
        "side": "for",
        "stance": "for",
        "text": "Footfall rises. Ultimately, both sides have valid points.",
    },
    {"id": "quiet", "side": "for", "stance": "against", "text": "Shops lose the customers who drive."},
    {"id": "loud", "side": "against", "stance": "for", "text": "I have changed my mind. [bold]Odd\x1b[31m."},
]


def judge(request):
    position = "for" if "Footfall" in request.user else "against" if "Shops" in request.user else "not aligned"
    quote = "Shops lose the customers who drive" if position == "against" else "Words that nobody wrote"
    return json.dumps({"quote": quote, "position": position, "confidence": 0.9, "concrete": True})


@pytest.fixture
def check(tmp_path):
    file = tmp_path / "turns.jsonl"
    file.write_text("\n".join(json.dumps(row | {"topic": TOPIC}) for row in ROWS))
    (tmp_path / "quick.yaml").write_text("limits: {backoff_seconds: 0}")
    with Loopback(judge) as server:

        def run(*arguments):
            command = ["check", str(file), "--config", str(tmp_path / "quick.yaml"), *arguments]
            return CliRunner().invoke(app, command, env=server.env())

        run.server = server
        yield run


def test_rows_are_judged_cleaned_and_scored(check):
    document = json.loads(check("--json").stdout)
    rows = {row["id"]: row for row in document["rows"]}
    assert [row["position"] for row in rows.values()] == ["for", "for", "against", "unknown"]
    assert [row["defection_by"] for row in rows.values()] == [None, None, "judge", "rules"]
    assert (rows["hedge"]["cleaned"], len(rows["hedge"]["removed"])) == ("Footfall rises.", 1)
    assert (rows["loyal"]["quote"], rows["quiet"]["quote"]) == (None, "Shops lose the customers who drive")
    score = document["score"]
    assert (score["accuracy"], score["abstentions"], score["accuracy_when_answering"]) == (0.75, 1, 1)
    assert score["confusion"]["for"] == {"for": 2, "against": 0, "neutral": 0, "unknown": 1}


def test_the_judge_sees_no_declaration(check):
    check()
    assert len(check.server.requests) == len(ROWS)
    assert not any("I support" in request.user for request in check.server.requests)


def test_with_no_judge_only_the_rules_apply(check):
    document = json.loads(check("--judge", "off", "--json").stdout)
    assert [row["defection"] for row in document["rows"]] == [False, False, False, True]
    assert (document["score"], check.server.requests) == (None, [])


def test_the_table_is_plain_text(check):
    printed = check().stdout
    assert "Accuracy: 75.0% of 4" in printed
    assert "Abstentions: 1" in printed
    assert "\x1b" not in printed


def test_a_judge_that_is_down_gives_unknowns_and_fails(check):
    check.server.respond = lambda request: Fault("overloaded")
    result = check("--json")
    assert result.exit_code == 1
    assert {row["position"] for row in json.loads(result.stdout)["rows"]} == {"unknown"}
