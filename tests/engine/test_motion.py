from functools import cache

import pytest

from debate.core.catalog import load_phrases
from debate.core.files import bundled
from debate.engine.motion import guess_proposition, is_proposition, parse_motion
from debate.inputs.topics import shipped_topics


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
