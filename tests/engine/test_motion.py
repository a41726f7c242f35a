from functools import cache

import pytest

from debate.core.config.catalog import load_phrases
from debate.core.config.files import bundled
from debate.engine.motion import form_of, guess_proposition, is_proposition, parse_motion
from debate.inputs.topics import shipped_topics
from tests.support.cast import prompt
from tests.support.speeches import JAPANESE_AGAINST, JAPANESE_FOR, TOPIC


@cache
def phrases(language):
    return load_phrases(language, [bundled("stances")])


@pytest.mark.parametrize(
    ("language", "topic", "claim", "counterclaim"),
    [
        ("en", "Zoos should close.", "Zoos should close", "Zoos should not close"),
        ("en", "Zoos shouldn't close", "Zoos shouldn't close", "Zoos should close"),
        ("en", "Should our team keep standups?", "Our team should keep standups", "Our team should not keep standups"),
        ("en", "Should exam fees be lower?", "Exam fees should be lower", "Exam fees should not be lower"),
        ("en", "Is chess a sport?", "Chess is a sport", "Chess is not a sport"),
        ("en", "THW tax meat", "We should tax meat", "We should not tax meat"),
        (
            "en",
            "People who are rich must give",
            "People who are rich must give",
            'The motion "People who are rich must give" is wrong',
        ),
        ("en", "No child should work", "No child should work", 'The motion "No child should work" is wrong'),
        ("en", "Does art pay?", 'The answer to "Does art pay?" is yes', 'The answer to "Does art pay?" is no'),
        ("ja", "制服を廃止すべきか？", "制服を廃止すべきである", "制服を廃止すべきではない"),
        ("ja", "制服は不要だ。", "制服は不要だ", "制服は不要ではない"),
        ("ja", "制服を廃止すべきではない", "制服を廃止すべきではない", "制服を廃止すべきである"),
    ],
)
def test_each_side_gets_a_plain_claim(language, topic, claim, counterclaim):
    assert is_proposition(topic, phrases(language))
    motion = parse_motion(topic, phrases(language))
    assert (motion.text, motion.claim, motion.counterclaim) == (topic, claim, counterclaim)


@pytest.mark.parametrize(
    ("topic", "claim", "counterclaim"),
    [
        (
            "Tenants who will not recycle should be fined",
            "Tenants who will not recycle should be fined",
            "Tenants who will not recycle should not be fined",
        ),
        ("THBT that exams do more harm than good", "Exams do more harm than good", "Exams do more good than harm"),
        ("THR the rise of remote work", "We should regret the rise of remote work", None),
        ("THO dress codes", "We should oppose dress codes", "We should not oppose dress codes"),
        ("THS rent control", "We should support rent control", "We should not support rent control"),
        ("THP trains to planes", "We should prefer trains to planes", "We should not prefer trains to planes"),
    ],
)
def test_the_main_clause_is_the_one_negated(topic, claim, counterclaim):
    motion = parse_motion(topic, phrases("en"))
    assert (motion.claim, motion.counterclaim) == (claim, counterclaim or claim.replace("should", "should not"))


@pytest.mark.parametrize(
    ("language", "topic"),
    [
        ("en", "Towns should plant trees and should close roads"),
        ("en", "Some exams should stay on paper"),
        ("en", "Only adults should vote"),
        ("en", "Tax should rise because schools are poor"),
        ("ja", "一部の試験は紙で行うべきである"),
        ("ja", "木を植えるべきであり、道路を閉じるべきである"),
    ],
)
def test_the_whole_motion_is_denied_where_one_not_may_not_contradict_it(language, topic):
    assert parse_motion(topic, phrases(language)).counterclaim == phrases(language)("claim-not", claim=topic)


@pytest.mark.parametrize(
    ("language", "topic", "restated"),
    [
        ("en", "trains or planes?", "We should choose trains over planes"),
        ("en", "Should we use Go or Rust?", "We should choose Go over Rust"),
        ("en", "video games in schools", "We should embrace video games in schools"),
        ("en", "Ban fireworks", "We should ban fireworks"),
        ("en", "Money buys happiness", None),
        ("en", "What should we build?", None),
        ("ja", "週休三日制", "週休三日制を推進すべきである"),
        ("ja", "賃貸か持ち家か", "持ち家より賃貸を選ぶべきである"),
    ],
)
def test_other_topics_are_restated_by_rule_where_that_is_safe(language, topic, restated):
    assert not is_proposition(topic, phrases(language))
    assert guess_proposition(topic, phrases(language)) == restated


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_shipped_topic_is_a_proposition(language):
    assert [topic for topic in shipped_topics(language) if not is_proposition(topic, phrases(language))] == []


def test_japanese_has_every_prompt_that_english_has():
    """The lean instructions stay in English, which takes fewer tokens, as do the choices of a one-token question."""
    in_english = ("lean-", "claims", "claim-true", "claim-false")
    english, japanese = phrases("en").texts, phrases("ja").texts
    assert [key for key in english if english[key] == japanese[key] and not key.startswith(in_english)] == []


YES_OR_NO = [
    ("en", "Am I covered by the warranty?"),
    ("en", "Can I pay by card or cheque?"),
    ("en", "Shouldn't we wait?"),
    ("en", "does anyone know who signed it"),
    ("en", "Should we tell staff what the plan is?"),
    ("en", "Given how little cash we have, should we hire?"),
    ("en", "What do you think: should we sign or not?"),
    ("en", "We have 9 months of cash. Should we hire? If so, when?"),
    ("en", "Should we hire? Cash is short."),
    ("en", "Worth moving to Leeds?"),
    ("ja", "AとBはどちらも同じシリーズの作品ですか？"),
    ("ja", "AとBはいずれも国産ですか"),
    ("ja", "この講座は誰でも受けられますか。"),
    ("ja", "何か対策をとるべき？"),
    ("ja", "どちらの店も駅に近いの？"),
    ("ja", "誰が書いたかを公開すべきでしょうか"),
    ("ja", "『君たちはどう生きるか』は小説ですか？"),
    ("ja", "何度も値上げしてよいのか"),
    ("ja", "資金は九か月分です。営業を雇うべきですか？"),
    ("ja", "Should we hire?"),
    ("fr", "Est-ce que les devoirs sont utiles ?"),
    ("de", "Sollen wir die Hausaufgaben abschaffen?"),
    ("es", "¿Crees que debemos contratar a alguien?"),
    ("zh", "我们有什么理由取消作业吗？"),
]


@pytest.mark.parametrize(("language", "topic"), YES_OR_NO)
def test_a_yes_or_no_question_is_kept_and_gives_two_positions(language, topic):
    motion = parse_motion(topic, phrases(language))
    assert (form_of(topic, phrases(language)), motion.text) == ("yes-no", topic)
    assert motion.claim != motion.counterclaim
    assert not any(claim.endswith(("?", "？", "か")) for claim in (motion.claim, motion.counterclaim))


@pytest.mark.parametrize(
    ("language", "topic", "form"),
    [
        ("en", "The merger cut prices last year.", "statement"),
        ("en", "TH regrets open offices", "statement"),
        ("en", "Is it late? It is. What should we do?", "open"),
        ("en", "What, if anything, should we do?", "unknown"),
        ("en", "Which plan is best?", "open"),
        ("en", "Is light a wave or a particle?", "unknown"),
        ("ja", "両社はどちらも黒字でした。", "statement"),
        ("ja", "AとBのどちらが安いですか？", "open"),
        ("ja", "何から始めるべきか", "open"),
        ("ja", "価格はいくらですか", "open"),
        ("ja", "最も良い方法を教えてください。", "open"),
        ("ja", "借りるべきか、買うべきか？", "open"),
        ("fr", "Que faire ?", "unknown"),
        ("tr", "Ne yapmalıyız?", "unknown"),
    ],
)
def test_other_forms(language, topic, form):
    assert form_of(topic, phrases(language)) == form


@pytest.mark.parametrize("question", ["AとBはどちらも同じシリーズの作品ですか？", "AとBはいずれも国産ですか"])
def test_a_question_about_both_is_the_title_and_its_opposite_is_not_neither(user, cast, question):
    cast["pro"], cast["con"] = JAPANESE_FOR, JAPANESE_AGAINST

    outcome = user.debate(topic=question)

    assert not user.asked("restate")
    assert outcome.json["motion"] == question
    assert question in outcome.report.splitlines()[0]
    assert f"「{question}」への答えは「いいえ」" in prompt(user.asked("con")[0])


@pytest.mark.parametrize(
    ("topic", "kind"), [("Should pupils get essays or sums at home?", "yes-no"), ("Homework builds grit", "statement")]
)
def test_where_grammar_cannot_tell_the_moderator_may_keep_the_topic(user, cast, topic, kind):
    cast["restate"] = cast["kind"] = {"kind": kind, "motion": TOPIC, "negation": ""}

    assert user.debate(topic=topic).json["motion"] == topic


OPEN = "What should we do about homework?"
ONE_SIDE = ("-a", "for=ollama:pro", "-a", "neutral=ollama:mid")  # with two sides, an open question gets options


@pytest.mark.parametrize(
    "invented",
    [
        "Homework should go. It was banned in many places.",
        "Homework should go because it harms sleep",
        "Homework should go as it did in Finland in 2016",
        "Homework should be replaced by " + "long and varied outdoor play and " * 6 + "rest",
        "Zoos should close",
        OPEN,
    ],
)
def test_a_restatement_that_adds_anything_is_asked_for_again(user, cast, invented):
    answer = "Homework should be limited to 20 minutes"
    cast["restate"] = [{"motion": text, "negation": "It is good. Harvard says so."} for text in (invented, answer)]

    outcome = user.debate(topic=OPEN, seats=ONE_SIDE)

    assert outcome.json["motion"] == answer
    assert OPEN in outcome.report
    assert not any("Harvard" in prompt(request) for request in user.server.requests)


def test_a_question_that_cannot_be_restated_is_refused_with_the_fix(user, cast):
    cast["restate"] = {"motion": "Homework is old. Finland banned it in 2016.", "negation": ""}

    outcome = user.debate(topic=OPEN, seats=ONE_SIDE)

    assert (outcome.code, outcome.json["motion"]) == (1, None)
    assert "--option" in outcome.err
    assert not user.asked("pro", "con")
