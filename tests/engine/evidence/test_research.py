from debate.core.storage.history import History
from debate.engine.session import Session
from debate.models.protocol import Reply
from tests.loopback import Fault
from tests.support.cast import prompt, wanted
from tests.support.speeches import AGAINST, FOR

NORTH = "SELECT SUM(Hours) AS hours FROM hours WHERE Region = 'north'"


def by_model(**replies):
    """Each model's replies in turn, and then a request for nothing."""
    left = {model: list(each) for model, each in replies.items()}
    return lambda request: left[request.model].pop(0) if left.get(request.model) else wanted()


def test_what_one_side_finds_is_shown_to_the_other_and_to_the_moderator(user, cast, handbook):
    user.configure(documents={"tokens": 2000})
    cast["research"] = by_model(pro=[wanted(searches=["zebras levy"])])

    done = user.debate("--source", handbook, "--moderator", "ollama:chair")

    found = done.json["evidence"][0]
    assert (found["id"], found["by"], found["kind"], found["request"]) == ("E1", "for", "passage", "zebras levy")
    assert "zebras owe" in found["text"] and found["place"].startswith("handbook.md, line ")
    for request in user.asked("pro", "con", "ballot"):
        assert "Only extracts" in request.system and 'id="E1"' in request.user and "zebras owe" in request.user
    [source] = done.json["sources"]
    assert source["read"] == "searched" and 0.1 < source["share"] < 0.3
    assert "extracts only" in done.report and "looks up: zebras levy" in done.err


def test_a_place_can_be_read(user, cast, handbook):
    user.configure(documents={"tokens": 2000})
    cast["research"] = by_model(con=[wanted(places=["handbook.md, line 601", "other.pdf, p. 3"])])

    first, second = user.debate("--source", handbook).json["evidence"]

    assert "zebras owe" in first["text"] and second["failed"]


def test_a_query_is_run_and_reported(user, cast, sheet):
    cast["research"] = by_model(chair=[wanted(queries=[NORTH, "SELECT 7 / 2 AS half"])])

    done = user.debate("--source", sheet, "--moderator", "ollama:chair")

    total, half = done.json["evidence"]
    assert (total["by"], total["kind"], half["place"]) == ("moderator", "query", None)
    assert "250" in total["text"] and "3.5" in half["text"]
    assert total["text"] in user.asked("ballot")[0].user
    assert NORTH in done.report


def test_a_failed_query_goes_back_to_the_model_for_at_most_three_steps(user, cast, sheet):
    cast["research"] = by_model(pro=[wanted(queries=[f"DELETE FROM hours WHERE Hours = {n}"]) for n in range(9)])

    done = user.debate("--source", sheet, "--moderator", "ollama:chair")

    steps = [request for request in user.asked("research") if request.model == "pro"]
    assert done.code == 0 and len(steps) == 3
    assert "The query failed" in steps[1].user
    assert [each["failed"] for each in done.json["evidence"]] == [True] * 3


def test_research_is_not_paid_for_again_on_resume(user, cast, sheet):
    cast["research"] = by_model(con=[wanted(queries=[NORTH])])
    cast["con"] = Fault("server_error")
    stopped = user.debate("--source", sheet, "--moderator", "ollama:chair", "--no-cache")
    cast["con"] = AGAINST
    user.server.requests.clear()

    resumed = user.command("resume", stopped.json["id"], "--json")

    assert (stopped.code, resumed.code) == (1, 0)
    assert [request.model for request in user.asked("research")] == ["chair"]
    assert resumed.json["evidence"] == stopped.json["evidence"] and NORTH in user.asked("con")[0].user


def test_a_rerun_comes_from_the_cache(user, cast, sheet):
    user.keep_cache()
    cast["research"] = lambda request: wanted(queries=[f"SELECT '{request.model}' AS asker"])
    first = user.debate("--source", sheet, "--moderator", "ollama:chair", rounds=2)

    second = user.debate("--source", sheet, "--moderator", "ollama:chair", rounds=2)

    assert [each["by"] for each in first.json["evidence"]] == ["for", "against", "moderator"]
    assert second.json["usage"]["calls"] == 0 and second.json["evidence"] == first.json["evidence"]


def test_a_seat_whose_research_fails_still_speaks(user, cast, sheet):
    cast["research"] = lambda request: Fault("server_error") if request.model == "pro" else "No JSON here."

    done = user.debate("--source", sheet, "--moderator", "ollama:chair")

    assert (done.code, done.json["evidence"]) == (0, [])
    assert any("The research of for stopped" in notice for notice in done.json["notices"])


def test_a_question_is_researched(user, cast, sheet):
    id = user.debate("--source", sheet, "--moderator", "ollama:chair").json["id"]
    cast["research"] = by_model(chair=[wanted(queries=[NORTH])])
    cast["chair"] = "The north has 250 hours [E1]."

    answered = user.command("ask", id, "How many hours in the north?", "--json")

    assert "How many hours in the north?" in user.asked("research")[-1].user
    assert answered.code == 0 and NORTH in prompt(user.asked("chair")[-1])


def test_a_result_stays_text_in_the_report(user, cast, sheet, tmp_path):
    cast["research"] = by_model(pro=[wanted(queries=["SELECT '<script>x</script> | [a](http://b)' AS `<b>`"])])
    id = user.debate("--source", sheet, "--moderator", "ollama:chair").json["id"]

    user.command("export", id, str(tmp_path / "report.html"))

    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;x&lt;/script&gt; | [a]" in page and "<script>" not in page and 'href="http://b' not in page


def test_a_figure_from_a_query_or_a_total_is_derived(user, cast, sheet):
    cast["research"] = by_model(pro=[wanted(queries=[NORTH])])
    cast["pro"] = f"{FOR[0]} The north logs 250 hours [E1]. In all we log 450 hours. The south logs 900 hours [E7]."
    read = {"calculation": "", "status": "derived"}
    cast["claims"] = {"claims": [{"id": 1, "quote": "|250|", **read}, {"id": 2, "quote": "|450|100|", **read}]}

    north, total, south = user.debate("--source", sheet, "--moderator", "ollama:chair").json["claims"]

    assert (north["status"], north["calculation"]) == ("derived", NORTH)
    assert total["status"] == "derived"
    assert (south["status"], south["false_citation"]) == ("unsupported", "E7")


def test_a_seat_with_extracts_researches_before_every_speech(user, handbook):
    user.configure(documents={"tokens": 2000})

    user.debate("--source", handbook, "--moderator", "ollama:chair", rounds=2)

    assert sorted(request.model for request in user.asked("research")) == ["chair", "con", "con", "pro", "pro"]


def test_a_fallback_researches_for_the_seat_that_it_takes(user, cast, sheet):
    asking = by_model(spare=[wanted(queries=[NORTH])])
    cast["research"] = lambda request: Fault("quota") if request.model == "pro" else asking(request)
    cast["spare"] = FOR

    done = user.debate("--source", sheet, "--fallback", "ollama:spare")

    assert [(each["by"], each["request"]) for each in done.json["evidence"]] == [("for", NORTH)]


def test_a_lean_side_writes_one_constrained_search_and_query(user, monkeypatch, handbook, sheet):
    asked = []

    class Model:
        name = "local:a/b"

        async def check(self):
            pass

        aclose = check

        async def complete(self, request, observer):
            asked.append(request)
            line = {"Keywords:": " zebras", "SELECT": " Region, SUM(Hours) FROM hours GROUP BY Region;"}
            return Reply(model=self.name, text=request.prefill + line.get(request.prefill, " Pupils need the rest."))

    monkeypatch.setattr(Session, "make_embedded", lambda spec: Model())
    user.configure(memory={"embedding": "off"})
    seats = ("-a", "for=local:a/b", "-a", "against=local:a/b", "-a", "neutral=local:a/b")
    options = ("--source", handbook, "--source", sheet, "--moderator", "ollama:chair", "--enforce", "prompt")

    done = user.debate(*options, "--judge", "off", seats=seats, rounds=2)

    queries = [each for each in done.json["evidence"] if each["kind"] == "query"]
    assert [each["by"] for each in queries] == ["for", "against"] and "|north|250|" in queries[0]["text"]
    assert "WHERE region = 'north'" in next(request.grammar for request in asked if request.prefill == "SELECT")
    assert all(request.messages[0].text.count("zebras owe") == 1 for request in asked[-3:])
    searches = {each["request"] for each in done.json["evidence"] if each["kind"] == "passage"}
    assert searches == {f"{done.json['motion']} zebras"}


def test_the_budget_check_of_an_extension_buys_no_embedding_off_the_record(user, handbook):
    user.configure(documents={"tokens": 2000}, memory={"embedding": "ollama:vectors"})
    id = user.debate().json["id"]

    done = user.command("extend", id, "--source", handbook, "--budget", "1")

    with History() as history:
        calls = [each.call for each in history.debate(id).calls if each.purpose == "embedding"]
    assert done.code == 0
    assert sum(not call.cached for call in calls) == len(user.server.embeddings) > 0
