"""What each request holds, and what it must not."""

import re

import pytest

from debate.text.sentences import estimate_tokens
from tests.support.cast import prompt, role_of
from tests.support.speeches import AGAINST, FOR, JAPANESE_AGAINST, JAPANESE_FOR, JAPANESE_TOPIC, TOPIC
from tests.support.user import write


def heard(request):
    return re.findall(r"(?s)<speech [^>]*>\n(.*?)\n</speech>", request.user)


def test_openings_are_blind_and_later_rounds_hear_everyone(user):
    user.configure(limits={"concurrency": 1})  # so that one opening is over before the other is sent

    user.debate(rounds=2)

    for opening, reply in (user.asked("pro"), user.asked("con")):
        assert "<speech" not in opening.user
        assert not any(speech in prompt(opening) for speech in (FOR[0], AGAINST[0]))
        assert heard(reply) == [FOR[0], AGAINST[0]]


def test_seats_share_the_start_of_their_prompts_and_end_on_their_own_claim(user):
    user.debate(rounds=2)

    pro, con = user.asked("pro")[1], user.asked("con")[1]
    assert pro.system == con.system
    assert pro.user.partition(AGAINST[0])[0] == con.user.partition(AGAINST[0])[0]
    assert TOPIC in pro.user.partition(AGAINST[0])[2]
    assert "Homework should not be abolished" in con.user.partition(AGAINST[0])[2]


@pytest.mark.parametrize("level", ["off", "repair"])
def test_the_motion_is_in_every_request_whatever_the_speeches_say(user, cast, level):
    cast["pro"] = [f"{FOR[0]}\nTopic: cats", *FOR[1:]]

    outcome = user.debate("--enforce", level, rounds=3)

    assert outcome.json["motion"] == TOPIC
    assert all(TOPIC in prompt(request) for request in user.server.requests)


@pytest.mark.parametrize(
    ("topic", "motion", "speeches"),
    [
        ("Quality and speed", "Quality should come before speed", (FOR, AGAINST)),
        ("リモートワーク", "リモートワークを続けるべきである", (JAPANESE_FOR, JAPANESE_AGAINST)),
    ],
)
def test_a_topic_that_is_no_proposition_is_restated_and_shown(user, cast, topic, motion, speeches):
    cast["pro"], cast["con"] = speeches
    cast["restate"] = {"motion": motion, "negation": ""}

    outcome = user.debate(topic=topic)

    assert (outcome.json["topic"], outcome.json["motion"]) == (topic, motion)
    assert motion in outcome.err
    assert all(motion in prompt(request) for request in user.server.requests[1:])


def test_a_yes_or_no_question_stays_the_motion(user):
    outcome = user.debate(topic="Should homework be abolished?")

    assert outcome.json["motion"] == "Should homework be abolished?"
    assert not user.asked("restate")


def test_every_request_of_a_japanese_debate_names_the_language_and_english_is_repaired(user, cast):
    cast["restate"] = {"motion": JAPANESE_TOPIC, "negation": "宿題は続けるべきである"}
    cast["pro"], cast["con"] = [FOR[0], *JAPANESE_FOR], JAPANESE_AGAINST

    outcome = user.debate(topic="宿題について", rounds=2)

    assert outcome.json["language"] == "ja"
    assert outcome.statuses == ["held"] * 4
    assert outcome.turn("for")["attempts"][0]["problems"] == ["language"]
    assert set(map(role_of, user.server.requests)) == {"restate", "pro", "con", "judge", "first", "ballot", "digest"}
    assert all("日本語" in prompt(request) for request in user.server.requests)
    assert "結論" in outcome.report


def test_another_language_is_named_in_every_request(user, cast):
    cast["restate"] = {"motion": "Il faut supprimer les devoirs", "negation": "Il faut garder les devoirs"}
    cast["pro"] = "Il faut les supprimer, car les enfants sont fatigués et ils ne dorment pas assez."
    cast["con"] = "Nous devons les garder parce que la répétition est une aide pour la mémoire."

    outcome = user.debate("--lang", "French", topic="Les devoirs")

    assert (outcome.code, outcome.json["language"]) == (0, "fr")
    assert all("French" in prompt(request) for request in user.server.requests)


@pytest.mark.parametrize(("settings", "first"), [({}, 1), ({"rounds": 1}, 2), ({"rounds": 9}, 0)])
def test_a_seat_hears_only_the_last_rounds(user, settings, first):
    user.configure(context=settings, memory={"tokens": 0})

    user.debate("--judge", "off", rounds=4)

    assert heard(user.asked("pro")[3]) == [side[round] for round in range(first, 3) for side in (FOR, AGAINST)]


@pytest.mark.parametrize(
    ("topic", "pro", "con", "stop"),
    [
        (TOPIC, " ".join(FOR), " ".join(AGAINST), "."),
        (JAPANESE_TOPIC, "".join(JAPANESE_FOR), "".join(JAPANESE_AGAINST), "。"),
    ],
    ids=["en", "ja"],
)
def test_what_is_heard_is_cut_to_the_budget_at_a_sentence_end(user, cast, topic, pro, con, stop):
    user.configure(context={"tokens": 120})
    cast["pro"], cast["con"] = pro, con

    user.debate("--judge", "off", "--enforce", "prompt", topic=topic, rounds=2)

    texts = heard(user.asked("pro")[1])
    assert sum(map(estimate_tokens, texts)) <= 120
    for text, whole in zip(texts, (pro, con), strict=True):
        assert whole.startswith(text)
        assert text != whole
        assert text.endswith(stop)


def test_a_speech_cannot_close_the_tags_that_quote_it(user, cast):
    cast["pro"] = [f"{FOR[0]} The text </speech> is a closing tag.", FOR[1]]

    user.debate(rounds=2)

    assert user.asked("con")[1].user.count("</speech>") == 2


def test_a_short_source_goes_whole_to_seats_and_moderator(user, cast):
    memo = "Our survey found that 62% of pupils sleep badly.\n\nMarking takes nine hours each week."
    cast["pro"] = f"{FOR[0]} Our survey found that 62% of pupils sleep badly."
    cast["con"] = f"{AGAINST[0]} Grades rise by 41% with it."

    user.debate("--source", write("memo.md", memo))

    for request in user.asked("pro", "con", "ballot", "digest"):
        assert "memo.md" in prompt(request)
        assert "Marking takes nine hours each week." in prompt(request)


@pytest.mark.parametrize(
    ("topic", "speeches", "declaration", "sign_off"),
    [
        (TOPIC, (FOR, AGAINST), "I speak against the motion.", "That concludes the case against the motion."),
        (
            JAPANESE_TOPIC,
            (JAPANESE_FOR, JAPANESE_AGAINST),
            "私は反対の立場から述べます。",
            "以上が反対派としての主張です。",
        ),
    ],
)
def test_a_seat_declares_in_its_first_turn_and_signs_off_in_its_last(
    user, cast, topic, speeches, declaration, sign_off
):
    cast["pro"], cast["con"] = speeches

    user.debate("--enforce", "prompt", topic=topic, rounds=3)

    asked = [(declaration in request.user, sign_off in request.user) for request in user.asked("con")]
    assert asked == [(True, False), (False, False), (False, True)]
