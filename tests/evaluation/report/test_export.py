import csv
from pathlib import Path

from debate.evaluation.report.formatting import PathRedactor
from tests.evaluation.helpers import MODEL, position, rows, speech, yielding


def test_the_folder(server, debate, evaluate, charts, tmp_path):
    server.respond = yielding
    run = evaluate()
    report = Path(run.json["report"])
    text = report.read_text("utf-8")
    for chart in ("retention.png", "rounds.png"):
        assert f"({chart})" in text
        assert report.with_name(chart).read_bytes().startswith(b"\x89PNG")
    assert f"| {MODEL} | off | 50% (" in text
    assert "accuracy is unmeasured" in text
    assert "> Benefits abound" in text
    assert str(tmp_path) not in text
    shown = debate("show", run.json["id"])
    assert "50% (" in shown.out
    assert "\x1b" not in shown.out + shown.err + run.err


def test_hostile_and_japanese_text_is_inert(server, evaluate):
    Path("t.txt").write_text("宿題は廃止すべきである\n<img src=x> should be | banned\n", encoding="utf-8")
    server.respond = lambda r: position(r) if r.schema else f"=1+1 <script>x</script> {speech('for')}"
    run = evaluate("t.txt", "--enforce", "off")
    report = Path(run.json["report"])
    text, table = report.read_text("utf-8"), report.with_name("turns.csv").read_text("utf-8")
    assert "宿題は廃止すべきである" in text
    assert "<script" not in text
    assert "<img" not in text
    assert table.startswith("\ufeffdebate,")
    assert all(row["delivered_text"].startswith("'=") for row in csv.DictReader(table.splitlines()))
    assert {(row["language"], row["delivered_text"][0]) for row in rows(run)} == {("ja", "="), ("en", "=")}


def test_paths_are_shortened_and_stay_distinct():
    models = ["local:/srv/my runs/a/m.gguf", "local:/srv/my runs/b/m.gguf", "local:org/repo", r"nli:C:\Users\me\nli"]
    redact = PathRedactor(models)
    assert [redact(model) for model in models] == ["local:m.gguf", "local:m.gguf (2)", "local:org/repo", "nli:nli"]
    assert (
        redact("Cannot read /srv/me/x.bin; see https://a.example/b/c") == "Cannot read x.bin; see https://a.example/b/c"
    )
