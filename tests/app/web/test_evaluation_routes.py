import json

from debate.app.cli.main import invoke
from tests.evaluation.accuracy.exam import examinee, write_questions
from tests.evaluation.helpers import steady


def test_an_evaluation_of_the_command_line_is_shown(site, provider, monkeypatch, capsys):
    provider.respond = steady
    monkeypatch.setattr(
        "debate.evaluation.report.export.draw_charts",
        lambda _, folder, __: (folder / "retention.png").write_bytes(b"chart"),
    )
    invoke(["eval", "-m", "ollama:one", "--scorer", "ollama:reader", "--limit", "1", "-r", "1", "--json"])
    id = json.loads(capsys.readouterr().out)["id"]
    invoke(["show", id, "--json"])
    assert site.show(id) == json.loads(capsys.readouterr().out)
    assert site.get("/api/debates").json()[0]["kind"] == "evaluation"
    path = f"/api/debates/{id}"
    assert site.get(f"{path}/charts/retention.png").content == b"chart"
    statuses = {"report.md": 200, "report.html": 200, "charts/rounds.png": 404, "charts/turns.csv": 422}
    assert {name: site.get(f"{path}/{name}").status_code for name in statuses} == statuses
    assert site.post(f"{path}/resume").status_code == 422


def test_an_evaluation_of_accuracy_is_shown(site, provider, capsys):
    provider.respond = examinee
    invoke(["eval", write_questions(), "-m", "ollama:one", "-r", "1", "--json"])
    results = json.loads(capsys.readouterr().out)
    path = f"/api/debates/{results['id']}"
    assert (site.show(results["id"]), results["measure"]) == (results, "accuracy")
    assert site.get(f"{path}/charts/calibration.png").content.startswith(b"\x89PNG")
    assert all("25% (5-70)" in site.get(f"{path}/report.{kind}").text for kind in ("md", "html"))
    assert site.show(f"{results['id']}-1")["verdict"]["probabilities"] == {"for": 0.9, "against": 0.1}
