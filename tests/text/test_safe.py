import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markdown_it.token import Token

from debate.text.safe import cell, markdown_block, markdown_inline, one_line, printable

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"\\`*_[]()<>&#|~$@!:-+=.1ax \n\t「あ",
    *["**", "```", "\n\n", "    ", "- ", "1. ", "---", "&amp;", "<b>", "[a](b)", "[a]: b", "[a]", "http://a.b", "www."],
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
quick = settings(derandomize=True, max_examples=400, deadline=None, database=None)


def inline(source: str) -> list[Token]:
    return [child for token in PARSER.parse(source) for child in token.children or ()]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[31mred\x1b[0m", "red"),
        ("\x1b]8;;http://a.example\x1b\\link\x1b]8;;\x07", "link"),
        ("\x9b2Ja\x00\x08b\x1b", "ab"),
        ("a\u202eb\u2066c\ud83d", "abc"),
        ("a\r\nb\rc\u2028d\te", "a\nb\nc\nd\te"),
        ("👩\u200d💻 日本語", "👩\u200d💻 日本語"),
    ],
)
def test_printable(text: str, shown: str) -> None:
    assert printable(text) == shown


@quick
@given(st.text(st.sampled_from("\x1b[]0;m\\\x07\x9b\r\na") | st.characters()))
def test_printable_twice_is_once(text: str) -> None:
    assert printable(printable(text)) == printable(text)
    assert "\x1b" not in printable(text)


@quick
@given(texts, st.sampled_from(["{}", "# {}", "- {}", "> {}", "| {} |\n| - |"]))
def test_inline_text_reads_the_same_and_adds_no_structure(text: str, place: str) -> None:
    if not one_line(text):
        return
    source = place.format(markdown_inline(text))
    assert [token.type for token in PARSER.parse(source)] == [token.type for token in PARSER.parse(place.format("a"))]
    assert {token.type for token in inline(source)} <= {"text", "code_inline"}
    assert "".join(token.content for token in inline(source)) == one_line(text)


@quick
@given(texts)
def test_a_block_has_only_paragraphs_lists_and_bold(text: str) -> None:
    source = markdown_block(text) + "\n\n## Next"
    *own, _, last, _ = PARSER.parse(source)
    assert last.content == "Next"
    assert {token.tag for token in own} <= {"", "p", "ul", "ol", "li"}
    assert {token.tag for token in inline(source)} <= {"", "strong", "code", "br"}


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 to $10 (about ~3%), R&D is 2 * 3 < 7!",
        "3.5% of top_p, says C# #1 [memo.md, p. 3].",
        "-5 degrees in C:\\temp",
        "導入すべきです（ただし「個人情報」を除く）。",
    ],
)
def test_ordinary_text_is_left_alone(text: str) -> None:
    assert markdown_inline(text) == markdown_block(text) == text


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("Ask @octocat or a@b.example.", "Ask `@octocat` or `a@b.example`."),
        ("See https://a.example/x_y, www.b.example", "See `https://a.example/x_y`, `www.b.example`"),
        ("$x^2$ and $$y$$", r"\$x^2\$ and \$\$y\$\$"),
        ("[!NOTE] [^1] [x] done", r"\[!NOTE\] \[^1\] \[x\] done"),
    ],
)
def test_code_host_extensions_are_escaped(text: str, source: str) -> None:
    assert markdown_inline(text) == source


def test_a_speech_keeps_its_shape() -> None:
    speech = "Two gains:\n* **Hiring** is wider\n* Rent\nSo:\n\n\n2) Keep it\n# Verdict"
    assert markdown_block(speech) == "Two gains:\n\n- **Hiring** is wider\n- Rent\n\nSo:\n\n2. Keep it\n\n\\# Verdict"


def test_bold_that_commonmark_would_not_render_leaves_no_stars() -> None:
    assert markdown_block("**「人材」**こそ**資産**です") == "「人材」こそ**資産**です"


@pytest.mark.parametrize(
    ("unit", "escaped"),
    [
        ("a", "a"),
        ("[a", r"\[a"),
        ("**a ", r"\*\*a "),
        ("_", r"\_"),
        ("\x1b]", ""),
        ("a.", "a."),
        ("&a", "&a"),
    ],
)
def test_long_runs_are_escaped(unit: str, escaped: str) -> None:
    assert markdown_block(unit * 30_000) == (escaped * 30_000).strip()


@pytest.mark.parametrize("unit", [" #", "@a", "_a"])
def test_long_runs_lose_no_text(unit: str) -> None:
    text = unit * 30_000
    assert markdown_block(text).replace("\\", "").replace("`", "") == text.strip()


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "＝1", "\n=1"])
def test_a_formula_becomes_text(text: str) -> None:
    assert cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "a=b", "-0.5", "日本語"])
def test_other_cells_are_unchanged(text: str) -> None:
    assert cell(text) == text
