"""`debate export`, and code in speeches."""

import json
from pathlib import Path

import docx
import pytest

from debate.errors import InputError
from debate.report import export, html, markdown
from tests.report.samples import debate, english, japanese, turn


def text_of(path):
    if path.suffix != ".docx":
        return path.read_text(encoding="utf-8")
    return "\n".join("".join(each.itertext()) for each in docx.Document(path).element.iter("{*}t"))


@pytest.mark.parametrize("suffix", [".md", ".html", ".docx", ".json"])
@pytest.mark.parametrize(
    ("sample", "advice", "speech"),
    [(english, "repair onboarding", "not for a lease"), (japanese, "立て直す", "メンター制度で解決")],
)
def test_the_brief_has_the_advice_and_the_whole_report_also_the_speeches(tmp_path, suffix, sample, advice, speech):
    whole, brief = tmp_path / "new" / f"whole{suffix}", tmp_path / f"brief{suffix}"

    export(sample(), whole)
    export(sample(), brief, brief=True)

    assert [advice in text_of(path) for path in (whole, brief)] == [True, True]
    assert [speech in text_of(path) for path in (whole, brief)] == [True, False]


def test_json_is_the_result(tmp_path):
    export(english(), path := tmp_path / "result.JSON")

    assert json.loads(text_of(path))["analysis"]["risks"] == ["Junior staff fall behind unnoticed."]


@pytest.mark.parametrize(("name", "message"), [("a.pdf", "print it to PDF"), ("a.txt", ".docx"), ("a", ".md")])
def test_another_suffix_gets_a_message_and_no_file(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        export(english(), tmp_path / name)
    assert not Path(tmp_path, name).exists()


def test_word_takes_control_characters_and_markup_as_text(tmp_path):
    export(debate(turn(1, "for", "A \x00\x0b\ufffe <w:b/> & b")), path := tmp_path / "a.docx")

    assert "<w:b/> & b" in text_of(path).replace("\n", "")


def test_code_stays_whole_and_inert(tmp_path):
    code = "if a < b:\n    # <script>x()</script>\n    y = a * b * c"
    spoken = debate(turn(1, "for", f"Use `__init__(*a, **b)` here.\n\n```python\n{code}\n```\n\nThat is all."))

    export(spoken, path := tmp_path / "a.docx")

    assert code in markdown(spoken)
    assert "<code>__init__(*a, **b)</code>" in html(spoken)
    assert "if a &lt; b:\n    # &lt;script&gt;" in html(spoken)
    assert "    y = a * b * c" in text_of(path)
