"""The coach on the embedded model. A script replaces llama.cpp."""

import pytest

from debate.engine.session import Session
from debate.text.sentences import estimate_tokens
from tests.coach.mentor import CHAT, SmallMentor

MODEL = ("--model", SmallMentor.name)


@pytest.fixture
def model(monkeypatch):
    scripted = SmallMentor()
    monkeypatch.setattr(Session, "make_embedded", lambda spec: scripted)
    return scripted


def text(request):
    return request.system + request.messages[0].text


def test_advice_and_notes_come_as_plain_sentences_with_no_score(user, model):
    done = user.command("coach", CHAT, *MODEL, "--json", "--ask", "Can I refuse?").json

    assert (done["score"], done["intent"]) == (None, "They want sentence number 1.")
    assert [each["example"] for each in done["replies"]] == ["How about sentence number 3.", "I sentence number 4."]
    assert done["answer"] and done["improvements"] and done["notes"]["partner"] and done["notes"]["summary"]
    assert not any(request.schema for request in model.requests)


@pytest.mark.parametrize(
    "line", ["Let us discuss room {} of the flat. " * 3, "{}号室の修理について相談させてください。" * 20]
)
def test_the_first_request_is_short_and_the_others_open_with_it(user, model, line):
    user.configure(memory={"embedding": "off"})
    chat = "\n".join(f"{'Them' if n % 2 else 'Me'}: {line.replace('{}', str(n))}" for n in range(60))

    user.command("coach", chat, *MODEL, "--note", "partner=She owns it.")

    first, *later = map(text, model.requests)
    opening = first.rpartition("\n\n")[0]
    assert estimate_tokens(first) < 240 and "59" in opening
    assert all(each.startswith(opening) for each in later) and "She owns it." in later[-1]
    assert max(map(estimate_tokens, later)) < 1500


def test_each_part_is_printed_once_before_the_next_is_asked_for(user, model, capsys):
    printed = []
    model.before = lambda: printed.append(capsys.readouterr().out)

    printed.append(user.command("coach", CHAT, *MODEL).out)

    assert "They want sentence number 1." in printed[1]
    assert "".join(printed).count("How about") == "".join(printed).count("They want") == 1


def test_japanese_advice_on_an_english_chat_keeps_its_replies_in_english(user, model):
    done = user.command("coach", CHAT, *MODEL, "--json", "--lang", "ja").json

    assert not any(each.isascii() for each in (done["intent"], *done["improvements"], done["notes"]["summary"]))
    assert [each["example"].isascii() for each in done["replies"]] == [True, True]


def test_a_model_that_writes_nothing_usable_is_a_failure(user, model):
    model.words = lambda request: "ha" * 100

    done = user.command("coach", CHAT, *MODEL, "--json")

    assert (done.code, done.out, "wrote no reply" in done.err) == (1, "", True)


def test_the_users_own_limit_reaches_the_answer_but_no_reply(user, model):
    user.command("coach", CHAT, *MODEL, "--note", "user=My limit is 920.", "--ask", "Can I refuse?")

    assert [each.prefill for each in model.requests if "920" in text(each)] == ["You should"]
