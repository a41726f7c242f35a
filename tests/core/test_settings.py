"""Which settings win, and which folders are trusted with keys."""

import json
from pathlib import Path

import pytest

from debate.core.config.files import home, read_yaml
from debate.core.config.settings import load_config
from debate.errors import InputError
from tests.loopback import Loopback
from tests.support.speeches import TOPIC
from tests.support.user import SEATS, write


def loaded(explicit=None):
    notices = []
    return load_config(explicit and Path(explicit), Path.cwd(), notices.append).settings, notices


def test_each_layer_overrides_only_what_it_names():
    write(home() / "config.yaml", "rounds: 4\nrepairs: 1\ncontext: {tokens: 500}")
    write("config.yaml", "rounds: 5\nagents: 2\ncontext: {rounds: 7}")

    nearby, _ = loaded()
    explicit, _ = loaded(write("other.yaml", "rounds: 6"))

    assert (nearby.rounds, nearby.repairs, nearby.context.rounds, nearby.context.tokens) == (5, 1, 7, 500)
    assert (explicit.rounds, explicit.repairs, explicit.agents) == (6, 1, 3)


def test_flags_win_over_files(user):
    write("config.yaml", "rounds: 3\njudge: off\nout: elsewhere")

    outcome = user.debate("-o", "chosen", rounds=1)

    assert outcome.statuses == ["unknown", "unknown"]
    assert Path(outcome.json["report"]).parent == Path.cwd() / "chosen"


@pytest.mark.parametrize("text", ["database: {host: db}\nport: 80", "- one\n- two", "service: !Ref {{ name }}"])
def test_another_programs_config_is_passed_over_with_a_notice(text):
    write("config.yaml", text)

    settings, (notice,) = loaded()

    assert settings.rounds == 3
    assert "config.yaml" in notice


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_editors_save_them(encoding):
    Path("config.yaml").write_bytes("rounds: 2\r\nout: 報告\r\ncontext:\r\n".encode(encoding))

    settings, _ = loaded()

    assert (settings.rounds, settings.out) == (2, "報告")


def test_scalars_are_read_as_in_yaml_1_2():
    path = Path(write("mine.yaml", "base: &b {a: [off, no, 1:30, true, ~, 010, 1e-3, 1_000]}\ncopy: {<<: *b}"))

    assert read_yaml(path)["copy"] == {"a": ["off", "no", "1:30", True, None, 10, 0.001, 1000]}


def test_anchors_may_have_any_name_and_be_defined_again():
    text = "a: &共通 {x: 1}\nb: *共通\nc: &v1.0 2\nd: &v1.0 3\ne: [*v1.0]\nf: Q &A. 2 *B."

    data = read_yaml(Path(write("mine.yaml", text)))

    assert (data["b"], data["e"], data["f"]) == ({"x": 1}, [3], "Q &A. 2 *B.")


def test_deep_nesting_is_refused():
    with pytest.raises(InputError, match="not valid YAML"):
        read_yaml(Path(write("mine.yaml", "[" * 500_000)))


def test_a_file_is_read_again_once_edited_and_callers_get_copies():
    path = Path(write("mine.yaml", "context: {rounds: 1}"))
    read_yaml(path)["context"].clear()

    assert read_yaml(path) == {"context": {"rounds": 1}}
    assert read_yaml(Path(write(path, "context: {rounds: 2}"))) == {"context": {"rounds": 2}}


@pytest.mark.parametrize("trusted", [False, True], ids=["nearby", "explicit"])
def test_only_a_file_that_the_user_named_says_where_a_key_goes(user, cast, trusted):
    with Loopback(cast) as other:
        endpoint = {"base_url": other.endpoint, "key_variable": "OPENAI_API_KEY", "host_variable": None}
        write("config.yaml", json.dumps({"endpoints": {"ollama": endpoint}}))

        outcome = user.debate(*(["--config", "config.yaml"] if trusted else []))

    assert outcome.code == 0
    assert bool(other.requests) is trusted
    assert ("`endpoints`" in outcome.err) is not trusted
    assert not any("loopback" in request.key for request in user.server.requests)


def test_a_nearby_file_cannot_rename_a_key_variable():
    write("config.yaml", "providers: {openai: {key_variables: [OTHER_SECRET]}}")

    settings, (notice,) = loaded()

    assert settings.providers["openai"].key_variables == ("OPENAI_API_KEY",)
    assert "--config" in notice


def test_init_writes_copies_that_work_and_overwrites_nothing(user):
    assert user.command("init", ".").code == 0
    stance = Path("stances/for.yaml")
    write(stance, "rules: [Rhyme throughout.]")

    assert user.command("init", ".").code == 0
    assert stance.read_text() == "rules: [Rhyme throughout.]"
    assert user.command("run", TOPIC, *SEATS, "-r", "1").code == 0
    assert "Rhyme throughout." in user.asked("pro")[0].user
