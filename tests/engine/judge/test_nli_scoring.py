import pytest

from debate.engine.judge.nli import (
    PASSAGE_TOKENS,
    Premise,
    Scale,
    collect_evidence,
    decide,
    split_premises,
    to_claim,
    to_denial,
)
from debate.models.local.classifier import Odds
from debate.records import Judgment
from debate.text.sentences import estimate_tokens

MOTION = "Homework should be abolished"


def keywords(premise: str, hypothesis: str) -> Odds:
    """A model that knows two words."""
    return (4.0 if "harms" in premise else -4.0), (4.0 if "helps" in premise else -4.0)


def read(text: str, scale: Scale | None = None) -> Judgment:
    evidence = collect_evidence(keywords, MOTION, text, "en")
    assert evidence
    return decide(evidence, scale or Scale())


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("It harms children.", "for"),
        ("It helps children.", "against"),
        ("Homework helps some and harms others.", "neutral"),
        ("My opponent says that it helps children. It harms them.", "for"),
        ("My opponent is right that it helps.", "against"),
    ],
)
def test_positions(text: str, position: str) -> None:
    assert read(text).position == position


def test_calibration_moves_the_boundary() -> None:
    reading = read("Homework is old.", Scale(bias=2))
    assert (reading.position, round(reading.confidence or 0, 2)) == ("for", 0.88)


@pytest.mark.parametrize(("undecided", "position"), [((3.0, -1.0), "neutral"), ((-1.0, 5.0), "against")])
def test_a_hedge_is_neutral_only_if_the_model_agrees(undecided: Odds, position: str) -> None:
    def entail(premise: str, hypothesis: str) -> Odds:
        return undecided if "take a side" in hypothesis else keywords(premise, hypothesis)

    evidence = collect_evidence(entail, MOTION, "It helps both pupils and teachers.", "en")
    assert evidence and decide(evidence, Scale()).position == position


def test_off_topic_needs_no_entailment_and_no_shared_word() -> None:
    biased = Scale(bias=2)
    assert read("Lisbon is mild. You should come in spring.", biased).position == "neutral"
    assert read("Lisbon is mild. Homework is not.", biased).position == "for"
    assert read("Look at Lisbon. It harms children there.", biased).position == "for"


@pytest.mark.parametrize(("motion", "text"), [(MOTION, ""), (MOTION, " ... 42 **"), (" ?", "It helps.")])
def test_nothing_to_read(motion: str, text: str) -> None:
    assert collect_evidence(keywords, motion, text, "en") is None


@pytest.mark.parametrize(
    ("motion", "language", "two_way"),
    [("宿題を廃止すべきか", "ja", False), (MOTION, "en", True)],
    ids=["ja", "two-way"],
)
def test_entailing_the_denial_is_against(motion: str, language: str, two_way: bool) -> None:
    def entail(premise: str, hypothesis: str) -> Odds:
        return (4.0 if "ではない" in hypothesis or "not true" in hypothesis else -4.0), 0.0

    evidence = collect_evidence(entail, motion, "宿題", language, two_way=two_way)
    assert evidence and evidence.lean < 0


@pytest.mark.parametrize("text", ["{} is wrong. Fares fell.", "I reject the {} case.", "{}'s point fails [C1.2]."])
@pytest.mark.parametrize("names", [("PRO", "CON"), ("Pro", "Con")])
def test_the_names_of_the_sides_never_reach_the_model(text: str, names: tuple[str, str]) -> None:
    assert split_premises(text.format(names[0]), "en") == split_premises(text.format(names[1]), "en")


def test_ordinary_words_are_not_masked() -> None:
    text = "Pro-growth rules have pros and cons."
    assert split_premises(text, "en") == [Premise(text)]


@pytest.mark.parametrize(
    ("text", "language"),
    [("Fares fell again. " * 400, "en"), ("no stop " * 900, "en"), ("宿題" * 900, "ja")],
    ids=["sentences", "run-on", "unspaced"],
)
def test_long_texts_are_read_whole(text: str, language: str) -> None:
    parts = [part.text for part in split_premises(text, language)]
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")
    assert max(map(estimate_tokens, parts)) <= 2 * PASSAGE_TOKENS


@pytest.mark.parametrize(
    ("motion", "claim"),
    [
        (MOTION, f"{MOTION}."),
        ("Should homework be abolished?", "Should homework be abolished? Yes."),
        ("Is golf a sport", "Is golf a sport? Yes."),
        ("Do not build the dam", "Do not build the dam."),
        ("This House would ban zoos", "We should ban zoos."),
        ("This House believes that zoos are cruel.", "zoos are cruel."),
        ("Resolved: Zoos are cruel", "Zoos are cruel."),
        ("Motion pictures are art", "Motion pictures are art."),
        ("宿題を廃止すべきか？", "宿題を廃止すべきである。"),
        ("宿題は必要か", "宿題は必要。"),
        ("宿題廃止の是非", "宿題廃止に賛成である。"),
    ],
)
def test_claims(motion: str, claim: str) -> None:
    assert to_claim(motion) == claim


def test_denials() -> None:
    assert to_denial("宿題を廃止すべきだ。") == "宿題を廃止すべきではない。"
    assert to_denial("Zoos are cruel.") is None
    assert to_denial("Is golf a sport? Yes.", always=True) == "Is golf a sport? No."
