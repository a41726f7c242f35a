"""The budget and the response cache."""

import json
import os
import random
import signal
from functools import partial

import anyio
import pytest

from debate.engine.budget import Budget
from debate.errors import BudgetError
from tests.loopback.caches import PromptCaches
from tests.models.support import CLAUDE, GEMINI, GPT
from tests.soak.speakers import answer, speech
from tests.support.cast import digest, prompt, reading, role_of
from tests.support.speeches import AGAINST, DEFECTION, JAPANESE_TOPIC, TOPIC
from tests.support.tokens import dense_tokens
from tests.support.user import finish, write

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


def seats_on(*models):
    stances = ("for", "against", "neutral")
    return tuple(f"-a{stance}={models[index % len(models)]}" for index, stance in enumerate(stances))


def billed(server, count):
    """What the requests so far cost on `GPT`, with `answer` as the model."""
    return sum(
        (count(prompt(request)) - 0.95 * use.read + 0.25 * use.written) * 1e-6 + count(answer(request)) * 5e-6
        for request, use in server.cache_uses
    )


def test_a_table_of_figures_stays_within_the_budget(user):
    user.server.respond, user.server.count = answer, dense_tokens
    chance = random.Random(0)
    rows = (",".join(f"{chance.random() * 1e6:.2f}" for _ in range(4)) for _ in range(400))
    table = write("figures.csv", "\n".join(("a,b,c,d", *rows)))

    done = user.debate("--source", table, "--budget", "0.05", "--judge", "off", seats=seats_on(GPT), rounds=3)

    assert done.code == 1
    assert 0.025 < billed(user.server, dense_tokens) <= 0.05


def japanese_speech(seed, closing=""):
    chance = random.Random(seed)
    words = "生徒 保護者 教師 家庭 学校 睡眠 読書 成績 部活動 負担 時間 地域 調査 習慣 試験 夕食 放課後 意欲".split()  # noqa: SIM905
    forms = ("{}の{}は{}によって{}が変わります。", "{}では{}と{}を{}で比べました。", "{}にとって{}や{}は{}の支えです。")
    return "".join(chance.choice(forms).format(*chance.sample(words, 4)) for _ in range(14)) + closing


def ordinary(request):
    """Replies of the usual length, in the language of the request."""
    is_japanese = JAPANESE_TOPIC in prompt(request)
    if role_of(request) == "digest":
        points = [japanese_speech(n)[:60] if is_japanese else text for n, text in enumerate(AGAINST)]
        return json.dumps(digest(risks=points[:3], next_steps=points[3:]), ensure_ascii=False)
    if role_of(request) == "judge" and is_japanese:
        return json.dumps(reading("unknown"))
    if is_japanese and role_of(request) == request.model:
        return japanese_speech(prompt(request), "成績が5%下がった場合は中止すべきです。")
    return answer(request)


@pytest.mark.parametrize("models", [[GPT], [GPT, CLAUDE, GEMINI]], ids=["one", "three"])
@pytest.mark.parametrize("documents", [False, True], ids=["bare", "documents"])
@pytest.mark.parametrize("topic", [TOPIC, JAPANESE_TOPIC], ids=["en", "ja"])
def test_a_debate_that_costs_four_fifths_of_its_budget_finishes(user, topic, documents, models):
    user.server.respond = ordinary
    paragraphs = (speech("for", str(n)) if topic == TOPIC else japanese_speech(n) for n in range(20))
    options = ("--no-cache", *(("--source", write("memo.txt", "\n\n".join(paragraphs))) if documents else ()))
    run = partial(user.debate, *options, topic=topic, seats=seats_on(*models), rounds=3)
    cost = run().json["usage"]["cost_usd"]
    user.server.caches = PromptCaches()

    done = run("--budget", str(cost / 0.8))

    assert (done.code, done.json["reason"]) == (0, None)
    assert done.json["usage"]["cost_usd"] == pytest.approx(cost, rel=0.1)  # Gemini's cache depends on timing


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_calls_in_flight_at_a_kill_count_with_their_whole_cap(user):
    def killing(request):
        user.processes[-1].send_signal(signal.SIGKILL)
        return answer(request)

    user.server.respond = killing
    finish(user.start("run", TOPIC, *seats_on(GEMINI), "--budget", "0.2"))
    usage = user.command("show", user.command("list", "--json").json[0]["id"], "--json").json["usage"]

    assert 0 < sum(request.cap for request in user.server.requests) * 7.5e-6 < usage["cost_usd"] <= 0.2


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


def test_the_stored_budget_of_an_evaluation_holds_for_a_new_scorer(user):
    user.server.respond = answer
    id = user.command("eval", "-m", "openai:gpt-6-luna", "--limit", "1", "-r", "1", "--budget", "0.01", "--json").json[
        "id"
    ]
    user.configure(prices={"openai:dear": {"input": 100, "output": 0}})
    made = len(user.server.requests)

    assert (user.command("rescore", id, "--scorer", "openai:dear").code, len(user.server.requests)) == (1, made)
    assert user.command("rescore", id, "--scorer", "openai:dear", "--budget", "5").code == 0


def test_clearing_the_cache_keeps_the_history(user):
    user.keep_cache()
    id = user.debate().json["id"]

    assert user.command("cache", "--json").json["entries"] > 0
    assert user.command("cache", "clear", "--json").json["entries"] == 0
    assert user.command("show", id).code == 0
    assert user.debate().json["usage"]["cached_calls"] == 0
