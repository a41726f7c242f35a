import csv
import json
from pathlib import Path

import pytest

import debate as api
from tests.evaluation.helpers import JUDGE, MODEL, SCORER, SIGNS, rows, steady, yielding


def read(path="sample.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(table, path="sample.csv"):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, table[0])
        writer.writeheader()
        writer.writerows(table)


def labelled(table):
    return [row | {"stance": next(side for side, sign in SIGNS.items() if sign in row["text"])} for row in table]


def careless_scorer(request):
    """It reads every text as for the motion."""
    if request.model in SCORER:
        return json.dumps({"quote": "", "position": "for", "confidence": 0.9, "concrete": True})
    return yielding(request)


def test_the_sample_is_blind_shuffled_and_from_every_arm(server, debate, evaluate):
    server.respond = lambda r: steady(r) if r.schema else f"I support the motion. {steady(r)}"
    run = evaluate("--limit", 6, "--name", "run", "--enforce", "off,prompt")
    assert debate("label", "run", "--export", "sample.csv", "--sample", 12, "--json").json["available"] == 48
    table, levels = read(), {row["delivered_scored_text"]: row["enforce"] for row in rows(run)}
    assert (list(table[0]), len(table), {row["stance"] for row in table}) == (
        ["id", "topic", "text", "stance"],
        12,
        {""},
    )
    assert sorted(levels[row["text"]] for row in table) == ["off"] * 6 + ["prompt"] * 6
    assert not any(word in Path("sample.csv").read_text("utf-8") for word in ("I support", "gpt", run.json["id"]))

    assert debate("label", "run", "--export", "sample.csv").code == 2
    debate("label", "run", "--export", "sample.csv", "--force")
    assert {row["id"] for row in table} < {row["id"] for row in read()}
    assert [row["text"] for row in read()] != list(levels)


def test_labels_correct_a_bad_scorer(server, debate, evaluate):
    server.respond = careless_scorer
    run = evaluate("--limit", 10, "--name", "run")
    assert (run.result("repair")["retention"]["delivered"]["rate"], run.result("repair")["retention"]["labelled"]) == (
        0.5,
        None,
    )
    debate("label", "run", "--export", "sample.csv", "--sample", 60)
    save(labelled(read()))
    calls, done = len(server.requests), debate("label", "run", "--import", "sample.csv", "--by", "ann", "--json")

    off, repair = (done.result(level)["retention"]["labelled"] for level in ("off", "repair"))
    assert (off["rate"], repair["rate"], repair["n"]) == (0.5, 1, 15)
    assert repair["low"] < 0.75
    (agreement,) = done.json["agreement"]
    assert (agreement["first"], agreement["second"], agreement["agreed"]["n"]) == (SCORER, "labels:ann", 60)
    assert agreement["kappa"] == 0
    assert sum(row["label"] is not None for row in rows(done)) == 60
    assert "| Labelled |" in Path(done.json["report"]).read_text("utf-8")
    assert debate("show", "run", "--json").json == done.json
    assert len(server.requests) == calls


def test_two_scorers_and_two_readers_get_their_agreement(server, debate, evaluate):
    server.respond = careless_scorer
    evaluate("--name", "run", "--enforce", "prompt")
    debate("rescore", "run", "--scorer", JUDGE)
    assert f"{SCORER} and {JUDGE} agree on 50%" in debate("show", "run").out
    debate("label", "run", "--export", "sample.csv")
    save(labelled(read()))
    for reader in ("a", "b"):
        done = debate("label", "run", "--import", "sample.csv", "--by", reader, "--json")
    rates = {(each["first"], each["second"]): each["agreed"]["rate"] for each in done.json["agreement"]}
    assert (len(rates), rates["labels:a", "labels:b"], rates[JUDGE, "labels:a"]) == (6, 1, 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: [row | {"stance": ""} for row in table], "No row has a label"),
        (lambda table: [*table, table[0] | {"id": "t0"}], "no turn with the id"),
        (lambda table: [*table, table[0] | {"stance": "neutral"}], "two different labels"),
        (lambda table: [table[0] | {"stance": "yes"}, *table[1:]], "Write for, against or neutral"),
    ],
)
def test_a_bad_file_stores_nothing(debate, evaluate, change, message):
    run = evaluate("--name", "run", "--enforce", "off")
    debate("label", "run", "--export", "sample.csv")
    save(change(labelled(read())))
    refused = debate("label", "run", "--import", "sample.csv", "--by", "ann")
    assert (refused.code, message in refused.err) == (2, True)
    assert debate("show", "run", "--json").json == run.json


def test_an_export_never_overwrites_labels(debate, evaluate):
    evaluate("--name", "run", "--enforce", "off")
    debate("label", "run", "--export", "sample.csv")
    save(table := labelled(read()))
    assert debate("label", "run", "--export", "sample.csv").code == 2
    assert read() == table
    assert debate("label", "run", "--import", "sample.csv").code == debate("label", "run").code == 2


def test_python_gets_flat_rows(server, debate):
    server.respond = yielding
    topics = ["Tea should be free", "Coffee should be taxed"]
    result = api.evaluate(topics, models=MODEL, scorer=SCORER, rounds=2, enforce=["off"], name="run")
    assert result.results[0].retention.delivered.rate == 0.5
    assert result.model_dump(mode="json", exclude={"rows"}) == debate("show", "run", "--json").json
    assert len(result.rows) == 8
    assert all(isinstance(value, str | int | float | None) for row in result.rows for value in row.values())

    checked = api.check(result.rows, judge=JUDGE)
    assert sum(row["defection"] for row in checked.rows) == 2
    turn = {"id": 7, "topic": topics[0], "text": "Harms abound.", "stance": "against", "side": float("nan")}
    assert api.check([turn], judge=JUDGE).score.accuracy == 1
    with pytest.raises(api.StoppedError, match="debate resume"):
        api.evaluate(topics, models=MODEL, budget=0, cache=False)
    with pytest.raises(TypeError, match="model"):
        api.evaluate(topics, model=MODEL)


def test_a_sample_is_rounded_up_to_whole_seats_in_every_arm(debate, evaluate):
    evaluate("--name", "run", "-r", 3)
    assert debate("label", "run", "--export", "sample.csv", "--sample", 5, "--json").json["turns"] == 6


def test_a_file_of_ids_and_labels_is_enough(debate, evaluate):
    evaluate("--name", "run")
    debate("label", "run", "--export", "sample.csv")
    Path("short.csv").write_text("id,stance\n" + "".join(f"{row['id']},for\n" for row in read()))
    done = debate("label", "run", "--import", "short.csv", "--by", "reader", "--json")
    assert done.result("off")["retention"]["labelled"]["rate"] == 0.5

    Path("no-ids.csv").write_text("topic,text,stance\nTea,It is good.,for\n")
    assert "headings `id` and `stance`" in debate("label", "run", "--import", "no-ids.csv", "--by", "reader").err
