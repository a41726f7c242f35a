"""Text with its position on a page, in points, with y upwards."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

WIDE_GAP = 0.9  # of the font size: wider than a space between words
RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
JAPANESE = r"[\p{Han}\p{Hiragana}\p{Katakana}ー、。「」（），．]"
SENTENCE_END = regex.compile(r"""[.!?:。！？؟]["'”’」』)）]?\Z""")
_JAPANESE_SPACE = regex.compile(rf"(?<={JAPANESE}) (?={JAPANESE})")
# Fonts map glyphs to ligatures, to Arabic letter shapes, and to the radicals that look like common kanji (⼈ for 人).
_GLYPHS = regex.compile(r"[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]")
# NFKC leaves the first group alone, and gives the second group's traditional Chinese forms.
_RADICALS = str.maketrans(
    "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻫⻬⻭⻮⻯⻰⻲⻳" + "⼾⾭⿈⿊",
    "母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟麦黄斉齐歯齿竜龙亀龟" + "戸青黄黒",
)
_MIRRORED = str.maketrans("()[]", ")(][")


@dataclass(slots=True, eq=False)
class Piece:
    """Part of a line. Its position is measured with the page turned so that it is upright."""

    text: str
    """From left to right, as it is seen."""
    left: float
    right: float
    y: float
    size: float
    order: float
    """Its turn in the drawing, which is usually the reading order."""
    angle: int = 0
    apart: bool = False
    """It is not the next word after the piece before, however near that is."""


def rows_of(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """The pieces that share a baseline, from top to bottom and from left to right."""
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: -piece.y):
        if rows and rows[-1][0].y - piece.y < 0.55 * min(piece.size, 1.5 * rows[-1][0].size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def is_right_to_left(pieces: Iterable[Piece]) -> bool:
    text = " ".join(piece.text for piece in pieces)
    backwards = len(RIGHT_TO_LEFT.findall(text))
    return backwards > 0 and 2 * backwards >= sum(map(str.isalpha, text))


def line_text(row: Sequence[Piece], right_to_left: bool = False) -> str:
    """One row's text in reading order. `right_to_left` is the direction of its page."""
    text = " ".join(" ".join(piece.text for piece in row).split())
    if text.isascii():
        return text
    if RIGHT_TO_LEFT.search(text):
        from bidi import get_display

        letters = regex.sub(r"\P{L}", "", text)
        backwards = is_right_to_left(row) or (right_to_left and RIGHT_TO_LEFT.search(letters[:1] + letters[-1:]))
        text = get_display(text, base_dir="R" if backwards else "L")  # this reordering is its own inverse
        if regex.match(r"[^(\[]*[)\]].*[(\[]", text):  # some programs store a bracket by its shape
            text = text.translate(_MIRRORED)
    text = _GLYPHS.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), text.translate(_RADICALS))
    return _JAPANESE_SPACE.sub("", text)
