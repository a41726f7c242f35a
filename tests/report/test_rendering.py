"""The three renderings keep their structure whatever the text."""

import io
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console

from debate.core.events import Motion, Notice, Problem, StatusChanged
from debate.core.state import Debate
from debate.core.verdict import Analysis, Argument, Ballot, DecidingQuestion
from debate.report.render import html, markdown
from debate.report.summary import headline
from debate.report.terminal import print_report
from tests.report.samples import MODERATOR, attempt, debate, english, japanese, seats, turn, verdict

AWKWARD = [
    "<script>alert(1)</script> <img src=x> </details> <!--",
    "a\n# Verdict\n\n```\n| a | b |\n|---|---|\n---",
    "[a](http://a.example) ![b](c) [bold red]d[/] [/x] !",
    "\x1b[2Ja\x1b]0;b\x07\u202e\ud800 \\",
    "[a]: b",
    "1. *a* _b_ {c} {{ d }}",
]


def everywhere(text: str) -> Debate:
    """A debate with `text` in every place that a model or a user fills."""
    many = (text,)
    digest = Analysis(
        questions=(DecidingQuestion(question=text, evidence=text),),
        arguments=(Argument(camp="for", round=1, agent="for", point=text, quote=f"q {text}", fate="dropped"),),
        common_ground=many,
        risks=many,
    )
    ballot = Ballot(moderator=MODERATOR, order=(), winner="for", recommendation=text, conditions=many)
    rejected = attempt(text, problems=(Problem(kind="loop", evidence=text),))
    return debate(
        turn(1, "for", f"{text} a {text}", rejected=rejected, anchor=text, caveats=many, removed=(f"r {text}",)),
        Notice(text=text),
        verdict(ballots=(ballot,), digest=digest),
        StatusChanged(status="failed", reason=text),
        motion=Motion(text=text, claim=text, counterclaim=text),
        topic=f"t {text}",
        seats=seats([text, text]),
    )


def screen(shown: Debate) -> str:
    console = Console(file=(output := io.StringIO()), width=80, color_system=None)
    print_report(shown, console)
    return output.getvalue()


def on_a_code_host(shown: Debate) -> str:
    return str(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown(shown)))


@pytest.mark.parametrize("render", [html, on_a_code_host])
@pytest.mark.parametrize("text", AWKWARD)
def test_text_adds_no_element(render: Callable[[Debate], str], text: str) -> None:
    def elements(page: str) -> Counter[str]:
        return Counter(tag for tag in re.findall(r"<([!\w]+)", page) if tag not in ("p", "br", "code", "pre"))

    assert elements(render(everywhere(text))) == elements(render(everywhere("plain")))


@pytest.mark.parametrize("render", [html, markdown, screen, headline])
def test_no_control_character_gets_through(render: Callable[[Debate], str]) -> None:
    assert not re.search("[\x1b\x07\u202e\ud800]", render(everywhere(AWKWARD[3])))


@pytest.mark.parametrize("render", [html, on_a_code_host])
@pytest.mark.parametrize("sample", [english, japanese])
def test_every_link_has_its_target_and_no_mark_is_left(
    render: Callable[[Debate], str], sample: Callable[[], Debate]
) -> None:
    page = render(sample())
    targets = re.findall(r' id="([^"]+)"', page)
    assert len(targets) == len(set(targets))
    assert set() < set(re.findall(r'href="([^"]+)"', page)) <= {f"#{target}" for target in targets}
    assert not re.search(r"[*\\]", page.rpartition("</style>")[2])


def test_the_page_stands_alone() -> None:
    page = html(japanese())
    assert '<html lang="ja">' in page
    assert "default-src 'none'" in page
    assert not re.search(r"<script|<link|src=|url\(|@import|https?://", page)


@pytest.mark.parametrize("sample", [english, japanese])
def test_the_terminal_fits_80_columns_and_shows_no_markdown(sample: Callable[[], Debate]) -> None:
    text = screen(sample())
    assert max(map(cell_len, text.splitlines())) <= 80
    assert not re.search(r"<a |\]\(#|\*\*|\\", text)


def test_terminal_markup_is_shown_as_text() -> None:
    assert screen(everywhere("[red]a[/] :smile:")).count("[red]a[/] :smile:") > 10


def test_importing_is_light() -> None:
    heavy = {"jinja2", "markdown_it", "debate.claims.statements"}
    code = f"import sys, debate.report; sys.exit(bool({heavy} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
