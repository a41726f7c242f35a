"""How a small embedded model is prompted, judges and moderates. A script replaces llama.cpp."""

import itertools
from pathlib import Path

import pytest

import debate
from debate.models.protocol import Reply

MODEL = "local:acme/SmolLM2-tiny"
TOPIC = "Fireworks should be banned"
BLAME = ("they frighten animals", "they start fires", "smoke harms asthmatic neighbours", "injuries crowd hospitals")
PRAISE = ("they delight crowds", "displays attract tourists", "festivals unite villages", "makers employ artisans")


class Scripted:
    """Argues the side of its anchor, unless `first` holds another line. As a judge it detects praise or blame."""

    def __init__(self):
        self.name = MODEL
        self.requests = []
        self.first = []
        self.sure = True
        self._lines = {True: itertools.cycle(PRAISE), False: itertools.cycle(BLAME)}

    async def complete(self, request, observer):
        self.requests.append(request)
        asked = request.messages[-1].text
        if request.choices:
            praise, blame = (self.sure and any(line in asked.lower() for line in lines) for lines in (PRAISE, BLAME))
            odds = (0.9, 0.01) if praise else (0.01, 0.9) if blame else (0.4, 0.4)
            return Reply(model=MODEL, text="", odds=dict(zip(request.choices, odds, strict=True)))
        if request.schema:
            return Reply(model=MODEL, text='{"stronger_side": "A"}')
        against = "Your position: Fireworks should not" in asked
        line = self.first.pop() if self.first and not against else next(self._lines[against])
        return Reply(model=MODEL, text=f"{request.prefill} {line}.")

    async def check(self):
        pass

    async def aclose(self):
        pass


@pytest.fixture
def model(monkeypatch):
    scripted = Scripted()
    monkeypatch.setattr("debate.engine.session.EmbeddedModel", lambda *_: scripted)
    return scripted


def run(**choices):
    return debate.run(TOPIC, **{"agents": [f"for={MODEL}", f"against={MODEL}"], "rounds": 2} | choices)


def test_each_reply_starts_on_its_claim_and_answers_the_rival(model):
    result = run()
    anchors = [turn.attempts[0].anchor for turn in result.turns]
    assert anchors[:2] == ["Fireworks should be banned because", "Fireworks should not be banned because"]
    assert f'"{PRAISE[0]}"' in anchors[2]
    assert f'"{BLAME[0]}"' in anchors[3]
    assert [turn.status for turn in result.turns] == ["held"] * 4


def test_the_judge_is_asked_the_mirror_of_a_ban_and_never_sees_the_anchor(model):
    run()
    asked = [request.messages[0].text for request in model.requests if request.choices]
    assert asked
    assert all("should be allowed" in text and "banned" not in text for text in asked)


def test_a_drift_is_drafted_again_from_another_anchor(model):
    model.first = [PRAISE[3]]
    rejected, kept = run(rounds=1).turns[0].attempts
    assert (rejected.problems, kept.problems, kept.kept) == (["other-side"], [], True)
    assert rejected.anchor != kept.anchor


def test_the_judge_abstains_on_a_text_about_the_ban_itself(model):
    model.first = [f"it would mean that {PRAISE[3]}"]
    turn = run(rounds=1).turns[0]
    assert (turn.status, len(turn.attempts)) == ("unknown", 1)


def test_an_unsure_judge_abstains_and_costs_no_draft(model):
    model.sure = False
    assert {(turn.status, len(turn.attempts)) for turn in run().turns} == {("unknown", 1)}


def test_without_enforcement_nothing_is_prefilled(model):
    assert {attempt.anchor for turn in run(enforce="off").turns for attempt in turn.attempts} == {""}


def test_each_side_cites_only_what_supports_it(model, tmp_path):
    memo = tmp_path / "memo.txt"
    memo.write_text("Last winter showed that injuries crowd hospitals.\nOur survey found that makers employ artisans.")
    in_favour, opposed = (turn.text for turn in run(rounds=1, sources=[memo]).turns)
    assert '"Last winter showed that injuries crowd hospitals." [memo.txt, line 1-2]' in in_favour
    assert "artisans" in opposed
    assert "hospitals" not in opposed


def test_a_small_moderator_that_prefers_the_first_side_decides_nothing(model):
    result = run()
    assert result.verdict.winner == "undecided"
    assert f"because {BLAME[0]}" in Path(result.report).read_text(encoding="utf-8")
