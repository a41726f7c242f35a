"""Services that fail: retries, fallbacks, and debates that stop and go on."""

from collections import Counter
from pathlib import Path

import anyio
import pytest

from debate.engine.budget import Budget
from debate.engine.log import RunListener
from debate.engine.planning.planning import make_run_options
from debate.engine.session import open_session
from debate.errors import ModelError
from tests.loopback import KEYS, Fault
from tests.models.support import ask
from tests.support.cast import favouring, prompt, role_of
from tests.support.speeches import AGAINST, FOR

WITH_OPENAI = ("-a", "for=ollama:pro", "-a", "against=openai:con")


@pytest.mark.parametrize(
    ("kind", "requests"), [("unavailable", 3), ("empty_text", 3), ("refusal", 1), ("quota", 1), ("unknown_model", 1)]
)
def test_a_model_that_keeps_failing_gives_way_to_the_fallbacks_in_order(user, cast, kind, requests):
    cast["con"], cast["spare"], cast["last"] = Fault(kind), Fault("refusal"), AGAINST

    outcome = user.debate("--fallback", "ollama:spare", "--fallback", "ollama:last")

    assert (outcome.code, outcome.turn("against")["model"]) == (0, "ollama:last")
    assert [request.model for request in user.asked("con", "spare", "last")] == [*["con"] * requests, "spare", "last"]
    assert any("ollama:con" in notice for notice in outcome.json["notices"])


def test_later_turns_give_a_model_that_is_down_one_attempt_and_use_it_when_it_is_back(user, cast):
    cast["con"], cast["spare"] = [*[Fault("unavailable")] * 4, AGAINST[2]], AGAINST

    outcome = user.debate("--fallback", "ollama:spare", rounds=3)

    assert [outcome.turn("against", round)["model"] for round in (1, 2, 3)] == ["ollama:spare"] * 2 + ["ollama:con"]
    assert (len(user.asked("con")), len(outcome.json["notices"])) == (5, 1)


def test_a_judge_that_is_down_is_waited_for_once_and_used_when_it_is_back(user):
    respond, refused = user.server.respond, Counter()

    def down_for_two_rounds(request):
        round = max(len(user.asked("pro")), len(user.asked("con")))
        if role_of(request) == "judge" and round < 3:
            refused[round] += 1
            return Fault("unavailable")
        return respond(request)

    user.server.respond = down_for_two_rounds
    outcome = user.debate(rounds=3)

    assert (outcome.code, outcome.statuses) == (0, ["unknown"] * 4 + ["held"] * 2)
    assert (refused[1] >= 8, refused[2]) == (True, 2)


@pytest.mark.parametrize("fallback", [(), ("ollama:spare",)])
@pytest.mark.parametrize("kind", ["unavailable", "refusal", "context", "bad_request", "quota"])
def test_an_error_names_the_model_that_failed(user, kind, fallback):
    user.server.respond = lambda request: Fault(kind)

    async def main():
        async with open_session(make_run_options(), RunListener()) as session:
            client = session.run_context("en", lambda event: None, Budget(None), fallback=fallback).client
            await client.ask("ollama:con", ask(), "speech")

    with pytest.raises(ModelError) as failed:
        anyio.run(main)
    assert failed.value.facts["model"] == "ollama:con"


def test_a_spent_account_is_not_asked_again_and_the_fallback_gets_its_own_profile(user, cast):
    cast["con"], cast["claude-x"] = Fault("quota"), AGAINST

    outcome = user.debate("--fallback", "ollama:claude-x", rounds=3)

    assert (outcome.code, len(user.asked("con"))) == (0, 1)
    assert [request.body["temperature"] for request in user.asked("claude-x")] == [0.4] * 3


def test_after_a_spent_quota_resume_pays_for_no_finished_turn_and_keeps_the_round_blind(user, cast):
    cast["con"] = [AGAINST[0], Fault("quota"), *AGAINST[1:]]

    stopped = user.debate("--no-cache", rounds=3)
    resumed = user.command("resume", stopped.json["id"], "--json")

    assert (stopped.code, stopped.json["status"], stopped.json["verdict"]) == (1, "failed", None)
    assert stopped.statuses == ["held", "held", "held", "failed"]
    assert "quota" in stopped.err
    assert f"debate resume {stopped.json['id']}" in stopped.err
    assert FOR[1] in stopped.report
    assert (resumed.code, resumed.statuses, resumed.json["reason"]) == (0, ["held"] * 6, None)
    assert (len(user.asked("pro")), len(user.asked("con"))) == (3, 4)
    assert FOR[1] not in prompt(user.asked("con")[2])
    assert resumed.json["usage"]["calls"] == len(user.server.requests)


def test_resume_takes_a_fallback_and_works_from_another_folder(user, cast, monkeypatch, tmp_path):
    cast["con"], cast["spare"] = Fault("quota"), AGAINST
    id, started_in = user.debate().json["id"], Path.cwd()
    monkeypatch.chdir(tmp_path)

    resumed = user.command("resume", id[:6], "--fallback", "ollama:spare", "--json")

    assert resumed.turn("against")["model"] == "ollama:spare"
    assert Path(resumed.json["report"]).parent == started_in / "reports"


def test_resuming_a_complete_debate_makes_no_request_and_restores_a_lost_report(user):
    first = user.debate("--no-cache")
    made = len(user.server.requests)

    assert user.command("resume", first.json["id"], "--json").json == first.json
    Path(first.json["report"]).unlink()
    assert FOR[0] in user.command("resume", first.json["id"], "--json").report
    assert len(user.server.requests) == made


def test_a_refused_key_is_found_before_paying_and_a_good_one_resumes(user, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-a-mistyped-key-123456")
    stopped = user.debate(seats=WITH_OPENAI)

    assert (stopped.code, user.server.requests) == (1, [])
    assert "OPENAI_API_KEY" in stopped.err
    assert "mistyped" not in stopped.out + stopped.err

    monkeypatch.setenv("OPENAI_API_KEY", KEYS["openai"])
    assert user.command("resume", stopped.json["id"]).code == 0


def test_a_retired_moderator_is_found_before_the_debate_is_paid_for(user):
    user.server.retired.add("gpt-old")

    outcome = user.debate("--moderator", "openai:gpt-old")

    assert (outcome.code, user.server.requests) == (2, [])
    assert "gpt-old" in outcome.err


def test_a_moderator_that_retired_since_an_earlier_debate_is_found_before_a_new_one_is_paid_for(user):
    user.keep_cache()
    user.debate("--moderator", "openai:gpt-old")
    user.server.retired.add("gpt-old")
    user.server.requests.clear()

    outcome = user.debate("--moderator", "openai:gpt-old", topic="Exams should be abolished")

    assert not user.server.requests
    assert outcome.code != 0
    assert "gpt-old" in outcome.err


def test_when_the_verdict_fails_the_transcript_is_written_and_resume_asks_only_for_the_verdict(user, cast):
    cast["ballot"] = Fault("overloaded")
    stopped = user.debate("--no-cache", "--moderator", "ollama:pro", seats=WITH_OPENAI)
    cast["ballot"] = favouring("against")
    user.server.retired.add("con")  # it has nothing more to say
    resumed = user.command("resume", stopped.json["id"], "--json")

    assert (stopped.code, stopped.json["verdict"]) == (1, None)
    assert "ollama:pro" in stopped.json["reason"]
    assert AGAINST[0] in stopped.report
    assert resumed.json["verdict"]["winner"] == "against"
    assert len(user.asked("pro", "con", "judge")) == 4


def test_a_silently_truncated_prompt_is_warned_of(user, cast):
    cast["pro"] = [" ".join(FOR), Fault("short_prompt", "Evenings belong to families, so it must end.")]
    cast["con"] = [" ".join(AGAINST), "Drill is how arithmetic is learnt, so it must remain."]

    outcome = user.debate("--judge", "off", rounds=2)

    assert any("ollama:pro" in notice for notice in outcome.json["notices"])


def test_an_unexpected_error_still_says_how_to_resume(user, monkeypatch):
    async def broken(*arguments):
        raise RuntimeError("a bug")

    monkeypatch.setattr("debate.engine.rounds.loop.conclude", broken)

    outcome = user.debate()

    assert (outcome.code, outcome.json["status"]) == (1, "failed")
    assert "a bug" in outcome.err
    assert f"debate resume {outcome.json['id']}" in outcome.err
    assert "Traceback" not in outcome.err
