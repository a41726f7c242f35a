"""Who sits where, and which parameters each family is sent."""

import pytest

from debate.core.config.files import bundled, home, read_yaml
from debate.engine.log import RunListener
from debate.engine.planning.planning import DebateOptions, make_plan, make_run_options
from debate.engine.session import Session
from debate.errors import InputError, UnknownModelError
from debate.models.local import download
from tests.loopback import Fault
from tests.support.cast import prompt
from tests.support.speeches import FOR, JAPANESE_TOPIC, TOPIC
from tests.support.user import write

SHIPPED = read_yaml(bundled("config.yaml"))
KEY_VARIABLES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY", "google": "GOOGLE_API_KEY"}


def plan_for(topic=TOPIC, **debate_options):
    return make_plan(topic, DebateOptions(**debate_options), Session(make_run_options(), RunListener()))


def test_with_every_key_the_three_families_debate(user):
    outcome = user.command("run", TOPIC, "--json")

    models = [f"{name}:{provider['default']}" for name, provider in SHIPPED["providers"].items()]
    seats = list(zip(("for", "against", "neutral"), models, strict=True))
    assert outcome.code == 0
    assert [(turn["stance"], turn["model"]) for turn in outcome.json["turns"]] == seats * 3
    assert outcome.statuses == ["held"] * 9
    assert all(model in outcome.err for model in models)
    assert outcome.json["usage"]["calls"] == len(user.server.requests)
    assert outcome.json["usage"]["cost_usd"] > 0


@pytest.mark.parametrize(
    ("keyed", "expected"),
    [
        ("openai anthropic google", "openai anthropic google openai"),
        ("anthropic google", "anthropic google anthropic google"),
        ("google", "google google google google"),
    ],
)
def test_default_seats_take_the_providers_that_have_a_key(user, monkeypatch, keyed, expected):
    for name in KEY_VARIABLES.keys() - set(keyed.split()):
        monkeypatch.delenv(KEY_VARIABLES[name])

    plan = plan_for(agents=4)

    assert [seat.agent for seat in plan.seats] == ["for", "against", "neutral", "user-advocate"]
    assert [seat.model.partition(":")[0] for seat in plan.seats] == expected.split()
    assert {model.partition(":")[0] for model in plan.models} == set(keyed.split())


def test_the_default_moderator_argues_no_side_and_the_judge_is_cheap(user):
    plan = plan_for()

    assert plan.moderators == (plan.seats[2].model,)
    assert plan.judge == f"openai:{SHIPPED['providers']['openai']['cheap']}"


def test_a_debate_on_ones_own_server_stays_there_although_keys_are_set(user):
    assert user.debate().code == 0
    assert {request.provider for request in user.server.requests + user.server.lookups} == {"compatible"}


def test_without_keys_every_role_goes_to_the_embedded_model_on_disk(monkeypatch):
    on_disk = SHIPPED["local"]["models"][-1]
    monkeypatch.setattr(download, "is_downloaded", lambda name: name == on_disk)

    assert set(plan_for().models) == {f"local:{on_disk}"}


def test_a_language_that_the_embedded_model_lacks_is_refused_with_the_fix(monkeypatch):
    def unreachable(name):
        raise UnknownModelError(f"{name} cannot be reached.")

    write(home() / "config.yaml", "local: {models: [acme/multilingual, HuggingFaceTB/SmolLM2-1.7B-Instruct]}")
    monkeypatch.setattr(download, "is_downloaded", lambda name: "SmolLM2" in name)
    monkeypatch.setattr(download, "list_hub_files", unreachable)

    with pytest.raises(InputError, match=r"cannot write Japanese.*OPENAI_API_KEY"):
        plan_for(JAPANESE_TOPIC)


def test_seats_that_share_a_stance_are_told_apart(user):
    plan = plan_for(seats=["for=ollama:a", "for=ollama:b", "against=ollama:c"])

    assert [seat.agent for seat in plan.seats] == ["for-1", "for-2", "against"]
    assert plan.camps == ("for", "against")


@pytest.mark.parametrize(
    ("model", "profile", "sampling"),
    [
        ("openai:gpt-6.1-terra", "gpt", {"temperature": 0.3, "top_p": 0.8, "frequency_penalty": 0.5}),
        ("openai:gpt-6.1-sol", "gpt", {}),
        ("anthropic:claude-sonnet-5-5", "claude", {}),
        ("ollama:claude-relayed", "claude", {"temperature": 0.4, "top_p": 0.9}),
        ("google:gemini-2.5-flash", "gemini", {"temperature": 0.2, "top_p": 0.7}),
        ("google:gemini-4-hydrogen", "gemini", {}),
    ],
)
def test_each_family_gets_its_order_and_only_the_parameters_that_it_accepts(user, cast, model, profile, sampling):
    name = model.partition(":")[2]
    cast[name] = FOR

    outcome = user.debate(
        "--judge", "off", "--moderator", "ollama:chair", seats=("-a", f"for={model}", "-a", "against=ollama:con")
    )

    sent = outcome.turn("for")["attempts"][0]["sent"]
    (request,) = user.asked(name)
    assert {key: sent[key] for key in ("temperature", "top_p", "frequency_penalty") if key in sent} == sampling
    assert SHIPPED["profiles"][profile]["order"]["en"] in prompt(request)


def test_a_refused_parameter_is_dropped_once_with_a_notice(user, cast):
    speeches = iter(FOR)
    cast["gpt-x"] = lambda request: Fault("refused_parameter", "top_p") if "top_p" in request.body else next(speeches)

    outcome = user.debate(rounds=2, seats=("-a", "for=ollama:gpt-x", "-a", "against=ollama:con"))

    sent = outcome.turn("for", 2)["attempts"][0]["sent"]
    assert ["top_p" in request.body for request in user.asked("gpt-x")] == [True, False, False]
    assert "top_p" not in sent
    assert sent["temperature"] == 0.3
    assert sum("top_p" in notice for notice in outcome.json["notices"]) == 1
