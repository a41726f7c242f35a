"""The budget and the response cache."""

import anyio
import pytest

from debate.engine.client import Budget
from debate.errors import BudgetError
from tests.support.speeches import AGAINST, DEFECTION, TOPIC
from tests.support.user import finish

PRICED = {"prices": {"ollama:*": {"input": 100, "output": 0}}}
REPORT_IMPORTS = """
import sys
from debate.app.cli.main import invoke
code = invoke(sys.argv[1:])
print("SDKs:", [name for name in ("openai", "anthropic", "google.genai") if name in sys.modules], file=sys.stderr)
sys.exit(code)
"""


def test_a_budget_stops_before_its_limit_persists_and_can_be_raised(user):
    user.configure(**PRICED)

    stopped = user.debate("--budget", "0.2", "--judge", "off", "--moderator", "ollama:mid", "--no-cache", rounds=6)
    id, made = stopped.json["id"], len(user.server.requests)

    assert stopped.code == 1
    assert 0 < stopped.json["usage"]["cost_usd"] <= 0.2
    assert f"debate resume {id} --budget" in stopped.err
    assert (user.command("resume", id).code, len(user.server.requests)) == (1, made)
    assert user.command("resume", id, "--budget", "5").code == 0
    assert len(user.asked("pro", "con")) == 12


@pytest.mark.parametrize(("settings", "code"), [({}, 0), (PRICED, 1)], ids=["free", "priced"])
def test_a_budget_of_nothing_allows_only_free_calls(user, settings, code):
    user.configure(**settings)

    outcome = user.debate("--budget", "0")

    assert (outcome.code, outcome.json["usage"]["cost_usd"]) == (code, 0)


def test_an_unknown_price_is_never_shown_as_nothing(user):
    outcome = user.debate(seats=("-a", "for=openai:pro", "-a", "against=ollama:con"))

    assert outcome.json["usage"]["cost_usd"] is None
    assert "cost unknown" in outcome.err


def test_calls_in_parallel_cannot_pass_the_limit_together():
    budget, refused = Budget(1.0), []

    async def call():
        try:
            await budget.reserve("model", 0.4)
        except BudgetError as error:
            refused.append(error)
        else:
            await anyio.lowlevel.checkpoint()
            budget.settle(0.4, 0.25)

    async def crowd():
        async with anyio.create_task_group() as group:
            for _ in range(10):
                group.start_soon(call)

    anyio.run(crowd)

    assert (budget.spent_usd, len(refused)) == (0.75, 7)


def test_a_rerun_replays_even_the_repairs_with_no_request_and_no_sdk(user, cast):
    user.keep_cache()
    cast["con"] = [DEFECTION, *AGAINST]
    arguments = ("run", TOPIC, "-r", "2", "--json")
    first = user.command(*arguments)
    user.server.requests.clear()
    user.server.lookups.clear()

    again = finish(user.start(*arguments, python=("-c", REPORT_IMPORTS)))

    assert (again.code, user.server.requests, user.server.lookups) == (0, [], [])
    assert "SDKs: []" in again.err
    assert (again.json["turns"], again.json["verdict"]) == (first.json["turns"], first.json["verdict"])
    usage = again.json["usage"]
    assert (usage["calls"], usage["cached_calls"], usage["cost_usd"]) == (0, first.json["usage"]["calls"], 0)
    assert again.json["report"] != first.json["report"]


def test_another_temperature_misses_the_cache_and_no_cache_skips_it(user):
    user.keep_cache()
    user.debate()
    user.configure(profiles={"mine": {"models": "ollama:pro", "sampling": {"temperature": 0.9}}})

    user.debate()
    assert (len(user.asked("pro")), len(user.asked("con"))) == (2, 1)
    assert user.debate("--no-cache").json["usage"]["cached_calls"] == 0


def test_clearing_the_cache_keeps_the_history(user):
    user.keep_cache()
    id = user.debate().json["id"]

    assert user.command("cache", "--json").json["entries"] > 0
    assert user.command("cache", "clear", "--json").json["entries"] == 0
    assert user.command("show", id).code == 0
    assert user.debate().json["usage"]["cached_calls"] == 0
