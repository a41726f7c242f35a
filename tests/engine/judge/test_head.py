"""Which reader a name means, and what its odds become. A script replaces llama.cpp."""

import pytest

import debate
from debate.engine.session import Session
from debate.errors import InputError
from debate.models.local.heads import heads
from debate.models.protocol import Reply

GRANITE = "ibm-granite/granite-3.3-2b-instruct"
TOPIC = "Fireworks should be banned"
LINES = {
    "For": ["They frighten animals.", "Rockets start fires."],
    "Against": ["They delight crowds.", "Displays attract tourists."],
}


class Scripted:
    name = f"local:{GRANITE}"

    def __init__(self):
        self.jobs = []
        self.lines = {label: list(lines) for label, lines in LINES.items()}
        self.confidence = 0.9

    async def complete(self, request, observer):
        asked = request.messages[-1].text
        if not request.head:
            label = "For" if "You are For" in asked else "Against"
            return Reply(model=self.name, text=f"{request.prefill} {self.lines[label].pop(0)}")
        self.jobs.append(heads()[request.head].job)
        side = "for" if any(line in asked for line in LINES["For"]) else "against"
        rest = (1 - self.confidence) / 2
        return Reply(model=self.name, text="", odds=dict.fromkeys(request.choices, rest) | {side: self.confidence})

    async def check(self):
        pass

    async def aclose(self):
        pass


@pytest.fixture
def model(monkeypatch):
    scripted, made = Scripted(), []
    monkeypatch.setattr(Session, "make_embedded", lambda spec: made.append(spec.name) or scripted)
    monkeypatch.setattr("debate.models.local.download.is_downloaded", GRANITE.__eq__)
    monkeypatch.setattr("debate.evaluation.report.export.draw_charts", lambda *_: None)
    yield scripted
    assert set(made) <= {scripted.name}


@pytest.mark.parametrize(("judge", "job"), [("local", "judge"), ("local-scorer", "scorer")])
@pytest.mark.parametrize(("confidence", "position"), [(0.9, "against"), (0.4, "unknown")])
def test_a_text_is_read_once(model, judge, job, confidence, position):
    model.confidence = confidence
    checked = debate.check([{"topic": TOPIC, "text": LINES["Against"][0]}], judge=judge)
    assert (checked.judge, checked.rows[0]["position"], model.jobs) == (f"{judge}:{GRANITE}", position, [job])


def test_a_default_evaluation_is_scored_apart_from_its_repairs(model):
    result = debate.evaluate([TOPIC], rounds=2, enforce=["repair"])
    assert model.jobs == ["judge"] * 4 + ["scorer"] * 4
    assert (result.scorer, list(result.warnings)) == (f"local-scorer:{GRANITE}", [])
    assert result.results[0].retention.delivered.rate == 1
    assert result.scorer_accuracy


def test_the_scorer_takes_no_seat_and_needs_weights_that_it_was_trained_on(model):
    with pytest.raises(InputError, match="only classifies turns"):
        debate.run(TOPIC, agents=["for=local-scorer", "against=local"])
    with pytest.raises(InputError, match="No scorer is trained for acme/other"):
        debate.check([{"topic": TOPIC, "text": "No."}], judge="local-scorer:acme/other")


@pytest.mark.parametrize(("on_rival", "status"), [("against", "unknown"), ("for", "drifted")])
def test_a_speech_that_reads_as_against_every_option_is_not_a_lapse(model, monkeypatch, on_rival, status):
    async def complete(request, observer):
        if not request.choices:
            return Reply(
                model=model.name, text=f'{request.prefill} It keeps every order safe, as <source id="E1"> says.'
            )
        side = on_rival if "MongoDB" in request.messages[-1].text else "against"
        return Reply(model=model.name, text="", odds={each: float(each in (side, "A")) for each in request.choices})

    monkeypatch.setattr(model, "complete", complete)
    result = debate.run("Which database?", options=["Postgres", "MongoDB"], rounds=1, agents=2)

    assert result.turns[0].status == status
    assert "as [E1] says" in result.turns[0].text
