"""What a released version left on a user's disk goes on working."""

import os
import shutil
from html import unescape
from pathlib import Path

import pytest

import debate
from tests.compatibility.scenarios import ADVICE, BENCH, NOTES, SEATS, SECOND_OPINION, SNAPSHOTS, SUMMARY, Models
from tests.compatibility.stored_home import ROOT, ReleasedHome
from tests.support.cast import prompt
from tests.support.speeches import ADVOCATE, AGAINST, FOR, NEUTRAL, TOPIC

COMPLETE = [(format, name) for format in (1, 2) for name in ("finished", "rejudged", "japanese", "sources")]
COMPLETE += [(2, "panel"), (2, "small")]
DEBATES = [*COMPLETE, (1, "stopped"), (2, "stopped")]
both_formats = pytest.mark.parametrize("format", [1, 2])


@pytest.fixture
def home(format):
    return ReleasedHome(format)


@pytest.fixture
def ids(home):
    return home.restore_history()


def assert_holds(now, then, path=""):
    """`now` has every field of `then`, with the same value."""
    if isinstance(then, dict):
        assert then.keys() <= now.keys(), path
        for key, value in then.items():
            assert_holds(now[key], value, f"{path}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), path
        for index, value in enumerate(then):
            assert_holds(now[index], value, f"{path}[{index}]")
    elif isinstance(then, float):
        assert now == pytest.approx(then), path
    elif isinstance(then, str):
        assert now == then.replace(ROOT, Path.cwd().parent.as_posix()), path
    else:
        assert now == then, path


def squeezed(text):
    return "".join(text.split())


@both_formats
def test_everything_is_listed(user, home, ids):
    listed = user.command("list").out

    assert all(id in listed for id in ids.values())
    assert_holds(user.command("list", "--json").json, home.read("shown/list.json"))


@pytest.mark.parametrize(("format", "name"), [*DEBATES, (1, "evaluation"), (2, "evaluation")])
def test_its_json_holds_all_that_it_held(user, home, ids, name):
    assert_holds(user.command("show", ids[name], "--json").json, home.read(f"shown/{name}.json"))
    assert user.server.requests == []


@pytest.mark.parametrize(("format", "name"), DEBATES)
def test_its_reports_hold_the_speeches_and_the_recommendation(user, home, ids, name):
    then = home.read(f"shown/{name}.json")
    texts = [then["topic"], *(turn["text"] for turn in then["turns"])]
    texts += [then["verdict"]["recommendation"] or ""] if then["verdict"] else []

    shown, written = user.command("show", ids[name]), user.command("export", ids[name], "page.html")

    assert (shown.code, written.code) == (0, 0)
    for report in (shown.out, unescape(Path("page.html").read_text(encoding="utf-8"))):
        assert [text for text in texts if squeezed(text) not in squeezed(report)] == []


@pytest.mark.parametrize(("format", "name"), COMPLETE)
def test_the_python_api_returns_a_complete_debate_with_no_call(user, home, ids, name):
    then = home.read(f"shown/{name}.json")
    del then["report"]  # the fixture has no report files, so a new one is written

    assert_holds(debate.resume(ids[name]).model_dump(mode="json"), then)
    assert user.server.requests == []


@both_formats
def test_the_stopped_debate_resumes_and_pays_only_for_what_it_lacks(user, cast, ids):
    cast["con"] = AGAINST[1]

    resumed = user.command("resume", ids["stopped"], "--json")

    assert (resumed.code, resumed.json["status"], resumed.json["verdict"]["winner"]) == (0, "complete", "for")
    assert [turn["text"] for turn in resumed.json["turns"]] == [FOR[0], AGAINST[0], FOR[1], AGAINST[1]]
    assert [request.model for request in user.asked("pro", "con")] == ["con"]
    assert AGAINST[1] in resumed.report


@both_formats
def test_a_debate_is_rejudged_with_its_stored_sources(user, ids):
    user.server.respond = Models(SECOND_OPINION)

    judged = user.command("rejudge", ids["sources"], "--moderator", "ollama:second", "--json").json

    assert (judged["earlier_verdicts"][0]["winner"], judged["verdict"]["winner"]) == ("for", "against")
    assert "Test scores fell by 2%." in prompt(user.asked("ballot")[0])


@both_formats
def test_the_evaluation_is_shown_and_rescored_without_debating_again(user, ids):
    shown = user.command("show", ids["evaluation"])
    rescored = user.command("rescore", ids["evaluation"], "--scorer", "ollama:second", "--json")

    assert (shown.code, rescored.code) == (0, 0)
    assert "ollama:scorer" in shown.out
    assert sorted(rescored.json["scorers"]) == ["ollama:scorer", "ollama:second"]
    assert {request.model for request in user.server.requests} == {"second"}
    assert "ollama:second" in rescored.report


@both_formats
def test_the_conversation_is_shown_and_goes_on(user, home, ids):
    assert_holds(user.command("coach", "--list", "--json").json, home.read("shown/conversations.json"))
    assert_holds(user.command("coach", "-c", "rent", "--show", "--json").json, home.read("shown/conversation.json"))

    advised = user.command("coach", "Me: And 920? / Them: Perhaps.", "-c", "rent", "--json")

    assert (advised.code, advised.json["score"]) == (0, ADVICE["score"])
    assert all(text in prompt(user.server.requests[0]) for text in ("950 is my limit.", NOTES["summary"]))


@both_formats
@pytest.mark.parametrize("name", ["finished", "japanese", "cross-exam", "coach"])
def test_init_copies_in_the_home_still_run(user, home, name):
    shutil.copytree(home.folder / "init", os.environ["DEBATE_HOME"], dirs_exist_ok=True)

    done = SNAPSHOTS[name].play(user.server, user.command)

    assert done.code == 0, done.err
    assert done.err.count("Ignoring the keys that are no longer used") == 1


@both_formats
def test_edits_to_init_copies_in_a_project_still_count(user, home):
    shutil.copytree(home.folder / "init", Path.cwd(), dirs_exist_ok=True)
    edits = {"config.yaml": ("rounds: 3", "rounds: 1"), "stances/for.yaml": ("en: For", "en: Proposer")}
    for name, (old, new) in edits.items():
        Path(name).write_text(Path(name).read_text(encoding="utf-8").replace(old, new), encoding="utf-8")

    done = user.command("run", TOPIC, *SEATS, *BENCH, "--json")

    assert (done.code, done.statuses) == (0, ["held", "held"])
    assert "Proposer" in done.report


@both_formats
def test_a_stored_debate_is_asked_extended_exported_and_deleted(user, home, ids):
    id, then = ids["sources"], home.read("shown/sources.json")
    user.server.respond = Models()

    asked = user.command("ask", id, "Why?", "--seat", "for")
    extended = user.command("extend", id, "--note", "The board said no", "--json").json

    assert_holds(extended["turns"][: len(then["turns"])], then["turns"])
    assert_holds(extended["earlier_verdicts"][-1], then["verdict"])
    assert (asked.code, extended["status"], extended["turns"][-1]["round"]) == (
        0,
        "complete",
        then["turns"][-1]["round"] + 1,
    )
    assert [user.command(*each).code for each in (("export", id, "a.docx"), ("delete", id, "--yes"))] == [0, 0]
    assert id not in user.command("list").out


@pytest.mark.parametrize("format", [2])
def test_an_extension_that_stopped_keeps_its_verdict_and_resumes(user, cast, home, ids):
    id, then = ids["stopped-extension"], home.read("shown/stopped-extension.json")
    then["verdict"] = then["earlier_verdicts"].pop()  # that release showed none until the extension had ended
    del then["analysis"]
    cast["con"] = AGAINST[1]

    assert_holds(user.command("show", id, "--json").json, then)
    resumed = user.command("resume", id, "--json").json

    assert (resumed["status"], resumed["earlier_verdicts"][0]["winner"]) == ("complete", "for")
    assert [request.model for request in user.asked("pro", "con")] == ["con"]


@pytest.mark.parametrize("format", [2])
def test_a_new_question_sees_the_stored_table_note_and_questions(user, cast, ids):
    cast["chair"] = "Hillside would gain the most."

    asked = user.command("ask", ids["sources"], "Which school gains?")

    stored = ("Riverside", "520", "ruled out a study room", "evening study room", "What if marking time doubles?")
    assert asked.code == 0
    assert [text for text in stored if text not in prompt(user.asked("chair")[0])] == []


@pytest.mark.parametrize(("format", "name"), [(2, "panel"), (2, "small")])
def test_a_panel_and_a_debate_of_small_models_are_extended(user, cast, home, ids, name):
    then = home.read(f"shown/{name}.json")
    for role, part in {
        "mid": NEUTRAL[1],
        "people": ADVOCATE[1],
        "smollm2-pro": FOR[4],
        "smollm2-con": AGAINST[4],
    }.items():
        cast[role] = part
    cast["smollm2-chair"] = SUMMARY

    extended = user.command("extend", ids[name], "--json").json

    assert (extended["status"], len(extended["turns"])) == ("complete", len(then["turns"]) + 2)
    assert_holds(extended["earlier_verdicts"], [then["verdict"]])


@pytest.mark.parametrize("format", [2])
def test_the_labels_and_the_variant_outlast_a_new_scorer(user, ids):
    rescored = user.command("rescore", "length", "--scorer", "ollama:second", "--json").json
    compared = user.command("compare", "length", ids["evaluation"], "--json")

    assert {arm["variant"] for arm in rescored["results"]} == {"default", "short"}
    assert {arm["retention"]["labelled"]["n"] for arm in rescored["results"]} == {4}
    assert (compared.code, compared.json["topics"]) == (0, 2)


@both_formats
def test_an_untouched_init_copy_in_a_project_does_not_undo_the_users_settings(user, home):
    shutil.copy(home.folder / "init/config.yaml", Path.cwd())
    user.configure(rounds=1)

    assert user.command("run", TOPIC, *SEATS, "--dry-run", "--json").json["rounds"] == 1
