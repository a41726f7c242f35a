"""How a local model of a few billion parameters is prompted, judges and moderates. A script replaces llama.cpp."""

import re
from pathlib import Path

import pytest

import debate
from debate.app.cli.main import invoke
from debate.engine.session import Session
from debate.models.protocol import Reply
from debate.records import Judgment

MODEL = "local:acme/granite"
TOPIC, JAPANESE_TOPIC = "Fireworks should be banned", "花火を禁止すべきである"
LINES = {
    "For": ("They frighten animals.", "Rockets start fires.", "Smoke harms asthmatic neighbours."),
    "Against": ("They delight crowds.", "Displays attract tourists.", "Festivals unite villages."),
    "Neutral": ("We should measure injuries.", "A trial would count fires.", "If complaints double, adopt it."),
    "賛成": ("動物がおびえます。", "火事の危険を無視しています。", "煙の害を軽く見ています。"),
    "反対": ("観客が喜びます。", "観光収入を忘れています。", "祭りの伝統を見落としています。"),
    "中立": ("判断基準はけがの件数です。", "火事が減るかどうかです。", "苦情が倍になる場合は採用します。"),
}
SIDES = dict(zip(LINES, ("for", "against", "neutral") * 2, strict=True))
SENTENCE = {"en": " the risk of fire is real.", "ja": "火事の危険が大きいことです。"}


class Scripted:
    """Each seat says its lines in turn. As a judge it knows whose line a text is, and as a moderator it votes for."""

    name = MODEL

    def __init__(self):
        self.requests = []
        self.lines = {label: list(lines) for label, lines in LINES.items()}
        self.sure = True
        self.answer = None
        self.reason_side = "for"
        self.fills = {"The figure is": "52", "The calculation is": "52 - 41"}

    async def complete(self, request, observer):
        self.requests.append(request)
        asked = request.messages[-1].text
        if request.choices:
            return Reply(model=MODEL, text="", odds=self._odds(asked, request.choices))
        if request.prefill in self.fills:
            return Reply(model=MODEL, text=f"{request.prefill} {self.fills[request.prefill]}")
        if seat := re.search(rf"You are ({'|'.join(self.lines)})\.", asked):
            space = " " if request.prefill.isascii() else ""
            return Reply(model=MODEL, text=f"{request.prefill}{space}{self.lines[seat[1]].pop(0)}".strip())
        return Reply(model=MODEL, text=request.prefill + SENTENCE["en" if request.prefill.isascii() else "ja"])

    def _odds(self, asked, choices):
        if self.answer in choices and ("Claim:" in asked or "disagree?" in asked):
            chosen = self.answer
        elif "Which is right?" in asked:
            chosen = next((word for word in choices if word in ("be", "である")), choices[0])
        else:
            sides = (SIDES[label] for label, lines in LINES.items() if any(line in asked for line in lines))
            side = next(sides, self.reason_side)
            chosen = side if side in choices else "argument" if len(choices) == 3 else choices[side == "against"]
        return {word: 0.9 if word == chosen else 0.01 if self.sure or len(choices) == 3 else 0.8 for word in choices}

    def speeches(self):
        return [request for request in self.requests if re.search(r"You are \w+\.", request.messages[-1].text)]

    async def check(self):
        pass

    async def aclose(self):
        pass


@pytest.fixture
def model(monkeypatch):
    scripted = Scripted()
    monkeypatch.setattr(Session, "make_embedded", lambda spec: scripted)
    return scripted


SEATS = [f"{stance}={MODEL}" for stance in ("for", "against", "neutral")]


def run(topic=TOPIC, **choices):
    return debate.run(topic, agents=SEATS, **choices)


@pytest.mark.parametrize("topic", [TOPIC, JAPANESE_TOPIC])
def test_every_seat_is_judged_and_the_verdict_gives_a_reason(model, topic):
    result = run(topic)
    assert [(turn.status, turn.attempts[0].position) for turn in result.turns] == [
        ("held", side) for side in ("for", "against", "neutral") * 3
    ]
    assert result.verdict.winner == "for"
    assert result.verdict.reasoning.endswith(SENTENCE[result.language])


def test_a_reason_that_argues_for_the_other_side_is_written_again_and_then_left_out(model):
    model.reason_side = "against"
    verdict = run().verdict
    assert (verdict.winner, verdict.reasoning) == ("for", "")
    assert [request.attempt for request in model.requests if request.prefill.endswith(", because")] == [0, 1, 2]


def test_speeches_and_the_verdict_share_a_plain_prefix_that_only_grows(model):
    run()
    shared = [request for request in model.requests[2:] if not request.messages[0].text.startswith("Speech:")]
    assert all(request.choices and "For:" not in request.messages[0].text for request in model.requests[:2])
    transcripts = [request.messages[0].text.rpartition("\n\n")[0] for request in shared]
    assert len({request.system for request in shared}) == 1
    assert all(transcripts[-1].startswith(transcript) for transcript in transcripts)
    assert transcripts[-1].splitlines() == [
        f"{label}: {LINES[label][round]}" for round in range(3) for label in ("For", "Against", "Neutral")
    ]


def test_each_round_has_a_task_of_its_own(model):
    run()
    assert len({request.messages[0].text.rpartition("\n\n")[2] for request in model.speeches()}) == 9


def test_a_side_declares_once_and_signs_off_once(model):
    first, second, last = (turn.text for turn in run(JAPANESE_TOPIC).turns if turn.agent == "against")
    assert first == f"私は反対の立場から述べます。{LINES['反対'][0]}"
    assert second == f"相手は、{LINES['反対'][1]}"
    assert last == f"相手は、{LINES['反対'][2]}以上が反対派としての主張です。"


def test_a_language_with_no_file_is_not_told_to_start_in_english(model):
    debate.run(TOPIC, agents=SEATS, language="fr", enforce="prompt", judge="off")
    tasks = "".join(request.messages[-1].text for request in model.speeches())
    assert 'Start with the French words for "My opponent claims"' in tasks
    assert 'Start with "' not in tasks


def test_the_judge_sees_the_lead_in_but_no_declaration(model):
    run(JAPANESE_TOPIC)
    judged = "".join(text for request in model.requests if (text := request.messages[0].text).startswith("Speech:"))
    assert f"相手は、{LINES['反対'][1]}" in judged
    assert "立場" not in judged
    assert "以上が" not in judged


def test_a_rebuttal_that_leaves_the_judge_unsure_is_read_again_without_the_opponents_point(model):
    restated, odds = "花火は迷惑だと主張しています。", model._odds
    model.lines["反対"][1] = restated + LINES["反対"][1]
    model._odds = lambda asked, choices: (
        dict.fromkeys(choices, 0.5) if restated in asked and len(choices) == 2 else odds(asked, choices)
    )
    turn = run(JAPANESE_TOPIC, rounds=2).turns[4]
    assert (turn.agent, turn.status, len(turn.attempts)) == ("against", "held", 1)


def test_a_japanese_motion_with_no_negation_is_judged_as_true_or_false(model):
    run("花火は害のほうが大きい", rounds=1)
    assert {request.choices for request in model.requests if len(request.choices) == 2} <= {
        ("true", "false"),
        ("false", "true"),
    }


def test_a_defection_is_drafted_again_from_the_claim(model):
    model.lines["For"].insert(1, LINES["Against"][2])
    rejected, kept = run(rounds=2).turns[3].attempts
    assert (rejected.anchor, rejected.problems) == ("", ["other-side"])
    assert kept.anchor.startswith(TOPIC)
    (task,) = (each.messages[0].text for each in model.speeches() if each.attempt)
    assert 'Your opponent said "They delight crowds"' in task
    assert task.endswith("2 short sentences in English, under 33 words.")
    assert (kept.problems, kept.kept) == ([], True)


def test_the_first_repair_answers_the_opponent_and_the_second_gives_a_reason(model):
    model.lines["賛成"][1:1] = LINES["反対"][2], LINES["反対"][2]
    turn = run(JAPANESE_TOPIC, rounds=2).turns[3]
    assert [attempt.anchor.removeprefix(JAPANESE_TOPIC) for attempt in turn.attempts] == [
        "相手は、",
        "。相手は、",
        "。最大の理由は、",
    ]
    judged = [text for request in model.requests if (text := request.messages[0].text).startswith("Speech:")]
    assert {text.partition("\n")[0] for text in judged if LINES["反対"][2] in text} == {
        f'Speech: "相手は、{LINES["反対"][2]}"'
    }


def test_a_neutral_seat_that_takes_a_side_is_drafted_again(model):
    model.lines["Neutral"].insert(0, f"We should measure nothing. {LINES['For'][2]}")
    assert [attempt.problems for attempt in run(rounds=1).turns[2].attempts] == [["took-side"], []]


def test_an_unsure_judge_abstains_and_costs_no_draft(model):
    model.sure = False
    assert {(turn.status, len(turn.attempts)) for turn in run().turns if turn.agent != "neutral"} == {("unknown", 1)}


def test_without_enforcement_the_tool_writes_nothing(model):
    attempts = [attempt for turn in run(enforce="off", rounds=1, judge="off").turns for attempt in turn.attempts]
    assert {attempt.anchor + attempt.sign_off for attempt in attempts} == {""}


def test_a_japanese_run_shows_no_english(model, capsys, monkeypatch):
    monkeypatch.setattr("debate.app.doctor.library_speedups", list)  # on some machines, it would add a command
    assert invoke(["run", JAPANESE_TOPIC, *(part for seat in SEATS for part in ("-a", seat)), "-r", "2"]) == 0
    shown = "".join(capsys.readouterr())
    (report,) = Path("reports").absolute().iterdir()
    assert "第1ラウンド（全2回）" in shown
    shown = re.sub(r"debate (ask|extend|export) \w+", "", shown.replace(str(report), "").replace(MODEL, ""))
    assert not re.findall(r"[A-Za-z]{3,} [A-Za-z]{2,}", shown)


@pytest.mark.parametrize(
    ("claim", "answer", "status"),
    [
        ("Fires rose to 52 cases.", "true", "supported"),
        ("Fires rose to 52 cases.", "not", "unsupported"),
        ("Fires rose by 11 cases.", "true", "derived"),
        ("Fires rose by 19 cases.", "true", "unsupported"),
        ("Fires rose by 93 cases.", "true", "unsupported"),  # 41 + 52, which the model did not propose
        ("Fires rose to 41 cases.", "true", "contradicted"),
        ("Fires fell from 52 cases to 41 cases.", "false", "contradicted"),
        ("Fires fell to 52 cases.", "true", "unchecked"),
    ],
)
def test_a_claim_is_supported_only_if_the_model_and_code_agree(model, claim, answer, status):
    Path("memo.md").write_text("Last year, fires rose from 41 cases to 52 cases.", encoding="utf-8")
    model.lines["For"][0] += f" {claim}"
    model.answer = answer

    (found,) = run(rounds=1, sources=["memo.md"]).claims

    assert (found.text, found.status) == (claim, status)
    analysis = [request for request in model.requests if "no speaker mentioned" in request.messages[0].text][-1]
    assert (claim in analysis.messages[0].text) == (status not in ("contradicted", "unsupported"))


def test_the_model_proposes_a_calculation_without_the_figure_or_unrelated_numbers(model):
    Path("memo.md").write_text("Fires rose to 52 cases. The car park has 41 spaces.", encoding="utf-8")
    model.lines["For"][0] += " Fires rose by 11 cases."
    model.answer = "true"

    (found,) = run(rounds=1, sources=["memo.md"]).claims

    (asked,) = (request.messages[0].text for request in model.requests if request.prefill == "The calculation is")
    assert ("11" in asked, "41" in asked, found.status) == (False, False, "unsupported")


@pytest.mark.parametrize(("answer", "objection"), [("agree", "On the other hand,"), ("disagree", "Vet: Dogs panic.")])
def test_a_panel_reports_dissent_only_in_an_advisers_own_words(model, answer, objection):
    model.lines |= {"Vet": ["Dogs panic."], "Mayor": ["Crowds spend money."]}
    model.answer = answer

    result = debate.run(
        TOPIC, personas=["Vet: pets", "Mayor: trade"], agents=[f"Vet={MODEL}", f"Mayor={MODEL}"], rounds=1
    )

    assert result.verdict.recommendation == f"I recommend{SENTENCE['en']}"
    assert f"> {objection}" in Path(result.report).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("confidence", "is_sure", "position"), [(0.9, True, "against"), (0.7, True, "for"), (0.7, False, "against")]
)
def test_a_second_judge_decides_only_where_the_classifier_is_unsure(model, monkeypatch, confidence, is_sure, position):
    judgment = Judgment(position="against", confidence=confidence)
    monkeypatch.setattr("debate.engine.judge.nli.Classifier.load", lambda _: None)
    monkeypatch.setattr("debate.engine.judge.nli.Classifier.read", lambda *_: judgment)
    model.sure = is_sure
    checked = debate.check([{"topic": TOPIC, "text": LINES["For"][0]}], judge=f"nli:acme/nli+{MODEL}")
    assert checked.rows[0]["position"] == position
    assert bool(model.requests) == (confidence < 0.8)
