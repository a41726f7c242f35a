"""Evaluations of the command line, on the page."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from debate.app.cli.main import invoke
from tests.app.web.browser.actions import PHONE, press
from tests.evaluation.accuracy.exam import examinee, write_questions
from tests.evaluation.helpers import JUDGE, MODEL, OTHER, SCORER, yielding
from tests.evaluation.test_labels import careless_scorer, labelled, read, save
from tests.support.cast import ballot, role_of
from tests.support.user import write

SMALL = ("eval", "--limit", 2, "--rounds", 2, "-m", MODEL, "--judge", JUDGE)
FITS = "[...document.querySelectorAll('.table')].slice(0, 2).every((t) => t.scrollWidth <= t.clientWidth)"


@pytest.fixture
def command(site, capsys):
    def run(*arguments):
        with ThreadPoolExecutor(1) as thread:  # Playwright has an event loop in this one
            thread.submit(invoke, [*map(str, arguments), "--json"]).result()
        return json.loads(capsys.readouterr().out)

    return run


def download(page):
    with page.expect_download() as saved:
        press(page, "Download as a web page")
    return Path(saved.value.path()).read_text("utf-8")


def test_retention(visit, expect, provider, command):
    provider.respond = yielding
    command(*SMALL, "--scorer", SCORER, "--name", "spring")
    page = visit("/#/history")
    page.get_by_role("link", name="Evaluation spring").click()
    rows = page.get_by_role("region", name="Stance retention").locator("tbody tr")
    expect(rows).to_have_text([re.compile(r"off50% .*50% "), re.compile(r"repair100% .*100% ")])
    expect(page.locator(".bars .share")).to_have_count(4)
    expect(page.locator(".curves figure")).to_have_count(2)
    assert download(page).count('<img src="data:image/png') == 2
    page.set_viewport_size(PHONE["viewport"])
    assert page.evaluate(FITS)


def test_variants_wins_and_labels_fit_and_the_differences_have_the_labels(visit, expect, provider, command):
    provider.respond = lambda r: json.dumps(ballot("A")) if role_of(r) == "ballot" else careless_scorer(r)
    variant = write("short.yaml", "profiles: {gpt: {words: 33}}")
    id = command(*SMALL, "-m", OTHER, "--scorer", SCORER, "--verdicts", "--variant", f"shorter-speeches={variant}")[
        "id"
    ]
    command("label", id, "--export", "sample.csv", "--sample", 200)
    save(labelled(read()))
    gain = command("label", id, "--import", "sample.csv", "--by", "model")["differences"][0]["retention"]
    page = visit(f"/#/evaluations/{id}", viewport={"width": 1280, "height": 800})

    cells = page.get_by_role("region", name="Differences").locator("tbody tr").first.locator("td")
    expect(cells.last).to_contain_text(f"{100 * gain['labelled']['rate']:+.0f} points")
    assert gain["labelled"]["rate"] != gain["delivered"]["rate"]
    expect(page.get_by_role("region", name="Head to head").locator("tbody tr")).to_contain_text(["1000", "1000"])
    assert page.evaluate(FITS)
    report = download(page)
    page.goto("about:blank")
    page.set_content(report)
    assert page.evaluate(FITS)


def test_one_that_its_budget_stopped_is_paused_with_the_way_on(visit, expect, provider, command):
    provider.respond = yielding
    id = command(*SMALL, "--scorer", JUDGE, "--budget", 0.001)["id"]
    page = visit(f"/#/evaluations/{id}", locale="ja-JP")

    expect(page.locator(".evaluation .badge")).to_have_text("一時停止")
    expect(page.locator(".evaluation pre")).to_have_text(f"debate resume {id} --budget USD")
    expect(page.locator(".notices")).to_contain_text(f"採点する {JUDGE} は")
    expect(page.locator(".bad, .stopped")).to_have_count(0)


def test_accuracy(visit, expect, provider, command):
    provider.respond = examinee
    results = command("eval", write_questions(), "-m", MODEL, "-r", 1)
    page = visit(f"/#/evaluations/{results['id']}", **PHONE)

    rows = page.get_by_role("region", name="Accuracy").locator("tbody tr")
    expect(rows).to_contain_text(["Asked once25%", "Vote25%", "Debate100%"])
    expect(page.get_by_text(results["conclusions"][0])).to_be_visible()
    expect(page.locator(".curves circle")).to_have_count(sum(len(arm["calibration"]) for arm in results["results"]))
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
