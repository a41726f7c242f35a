import json

from debate.app.cli.main import invoke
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
