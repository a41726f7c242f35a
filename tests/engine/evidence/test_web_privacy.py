"""No search holds the user's documents, context or notes, even if every model repeats all that it has seen."""

import json
import re

import pytest

from debate.core.config.files import home
from tests.app.web.support import served
from tests.loopback import Page
from tests.support.cast import prompt, wanted
from tests.support.speeches import AGAINST, FOR, TOPIC
from tests.support.user import write

MARKER = re.compile("zq[a-z]+", re.IGNORECASE)
PRIVATE = ("--context", "Our school is zqcontext.")


def seen(request):
    return " ".join(sorted(set(MARKER.findall(prompt(request)))))


@pytest.fixture(params=["searxng", "anthropic", "openai"])
def searched(request, user, cast, web, monkeypatch):
    """Returns a function that gives all that was sent to search, to fetch a page, or to write a query."""
    if request.param == "searxng":
        user.configure(searxng=web.searxng)
    elif request.param == "openai":
        monkeypatch.delenv("ANTHROPIC_API_KEY")
    user.server.on_search = lambda request: [Page(web.hours)]
    cast["web"] = lambda request: {"web_searches": [f"homework {len(request.user)} {seen(request)}"]}
    cast["research"] = lambda request: wanted(searches=[seen(request)])
    for role, speeches in (("pro", FOR), ("con", AGAINST)):
        cast[role] = lambda request, speeches=speeches: f"{speeches[0]} See {seen(request)}."

    def sent():
        searches = [each for each in user.server.requests if each.is_search]
        assert (web.searches if request.param == "searxng" else searches) and web.heard
        assert all(each.provider == request.param for each in searches)
        return "\n".join([*web.heard, *(json.dumps(each.body) for each in (*searches, *user.asked("web")))])

    return sent


def test_first_later_and_extended_searches_hold_nothing_private(user, searched):
    user.configure(documents={"tokens": 300})
    memo = write("zqname.md", "\n\n".join(f"Homework rule {n} of zqdocument applies to all." for n in range(99)))

    done = user.debate("--web", "--source", memo, *PRIVATE, "--enforce", "prompt", rounds=2)
    more = ("--note", "Now zqnote.", "--source", write("new.md", "Homework at zqadded."), "-r", "2", "--json")
    extended = user.command("extend", done.json["id"], "--web", *more)

    spoken = " ".join(turn["text"] for turn in extended.json["turns"])
    assert {"zqname", "zqdocument", "zqcontext", "zqnote", "zqadded"} <= set(MARKER.findall(spoken))
    assert len(user.asked("web")) == 8 and TOPIC in searched()
    assert not MARKER.search(searched())


@pytest.mark.parametrize("answers", [("Plan", "Scheme"), ("Plan", "Plan"), ("", "")], ids=["two", "one", "selected"])
@pytest.mark.parametrize("private", ["source", "context"])
def test_options_that_were_proposed_with_private_text_in_view_are_not_searched(user, cast, searched, answers, private):
    names = dict(zip(("pro", "con"), answers, strict=True))
    cast["proposal"] = lambda request: {"proposal": names[request.model] and f"{names[request.model]} {seen(request)}"}
    cast["select"] = lambda request: {
        "distinct": [1, 2],
        "alternatives": [] if answers[0] else [f"Plan {seen(request)}", f"Scheme {seen(request)}"],
    }
    given = ("--source", write("memo.md", "Our supplier is zqdocument.")) if private == "source" else PRIVATE

    done = user.debate("--web", *given, "--enforce", "prompt", topic="What should we do about homework?", rounds=2)

    assert MARKER.search(done.json["motion"]) and not MARKER.search(searched())
    assert {each["by"] for each in done.json["evidence"]} == {"moderator"} and "question alone" in done.err


@pytest.mark.parametrize("kind", ["subject", "statement"])
def test_a_motion_or_negation_that_was_worded_with_the_context_is_not_searched(user, cast, searched, kind):
    cast["restate"] = {"kind": kind, "motion": "Homework helps zqcontext.", "negation": "Homework harms zqcontext."}

    user.debate("--web", *PRIVATE, "--enforce", "prompt", topic="Homework in primary schools")

    assert "Homework harms zqcontext" in user.asked("con")[0].user and not MARKER.search(searched())


def test_an_adviser_searches_by_name_and_not_by_brief(user, searched):
    seats = ("--persona", "CFO: guards zqbrief", "--persona", "Teacher: likes zqbrief")

    user.debate("--web", "--enforce", "prompt", seats=(*seats, "-a", "CFO=ollama:pro", "-a", "Teacher=ollama:con"))

    assert "CFO" in searched() and "Teacher" in searched() and not MARKER.search(searched())


def test_given_options_and_those_proposed_from_the_question_alone_are_searched(user, cast, searched):
    cast["proposal"] = lambda request: {"proposal": {"pro": "Shorten it", "con": "Drop it"}[request.model]}
    options = ("--option", "Worksheets", "--option", "Projects", *PRIVATE)

    user.debate("--web", "--enforce", "prompt", topic="What should we do about homework?")
    seats = ("-a", "for=ollama:pro", "-a", "for=ollama:con")
    user.debate("--web", "--enforce", "prompt", *options, topic="Which homework?", seats=seats)

    assert all(option in searched() for option in ("Shorten it", "Drop it", "Worksheets", "Projects"))
    assert not MARKER.search(searched())


def test_nothing_is_searched_without_the_flag(user, web):
    user.configure(searxng=web.searxng)

    plain = user.debate(rounds=2)
    assert (plain.json["evidence"], web.heard) == ([], [])

    id = user.debate("--web").json["id"]
    web.heard.clear()
    assert user.command("extend", id, "-r", "2").code == user.command("ask", id, "Why?").code == 0
    assert web.heard == [] and not any(request.is_search for request in user.server.requests)


def test_a_config_in_the_working_folder_cannot_name_the_server(user, web):
    write("config.yaml", f"searxng: {web.searxng}")

    done = user.debate("--web")

    assert "Ignoring `searxng`" in done.err and web.heard == []


def test_the_servers_password_is_sent_to_it_and_kept_nowhere(user, web, caplog):
    caplog.set_level("INFO")
    user.configure(searxng=web.searxng.replace("//", "//me:hunter22@"))
    web.find = lambda query: [web.hours] if "benefits" in query else (403, "Forbidden")

    done = user.debate("--web")

    assert ["Authorization" in each for each in web.heard] == [each.startswith("/search") for each in web.heard]
    assert "HTTP 403" in done.report and "hunter22" not in done.out + done.err + done.report + caplog.text


def test_a_repeated_debate_proposes_anew_and_searches_for_no_private_option(user, cast, searched):
    cast["proposal"] = lambda request: {"proposal": f"Plan {request.model} {seen(request)}"}
    first = user.debate("--web", *PRIVATE, "--enforce", "prompt", topic="What should we do about homework?").json

    with served(searxng_line()) as site:
        again = site.post(f"/api/debates/{first['id']}/repeat").json()["id"]
        site.all_messages(again)
        assert (site.show(again)["status"], site.show(again)["options"]) == ("complete", first["options"])

    assert len(user.asked("proposal")) == 4 and not MARKER.search(searched())


def searxng_line():
    """`served` replaces the config."""
    return f"searxng: {json.dumps(json.loads((home() / 'config.yaml').read_text()).get('searxng'))}"
