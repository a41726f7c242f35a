"""Collect what a PDF page draws: pieces of text with their positions, ruled lines and the values of form fields."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFUnicodeNotDefined
from pdfminer.pdftypes import dict_value, list_value, resolve1
from pdfminer.psparser import PSLiteral
from pdfminer.utils import MATRIX_IDENTITY, apply_matrix_pt, decode_text, mult_matrix

from debate.documents.formats.pdf.pieces import RIGHT_TO_LEFT, WIDE_GAP, Piece
from debate.text.scripts import raised

# As shares of the font size.
_WORD_GAP, _CELL_GAP, _OVERPRINT = 0.1, 0.2, 0.15
_SUPERSCRIPT_SIZE, _SUPERSCRIPT_RISE = 0.85, 0.2
_SKEW = 10  # degrees by which the text layer of a scan may lean
_RULE_WIDTH, _BAND = 3, 8  # points
_HIDDEN_FIELD, _PASSWORD_FIELD, _PUSH_BUTTON = 1 << 1 | 1 << 5, 1 << 13, 1 << 16


class Drawing(PDFTextDevice):
    """Receives each glyph from pdfminer, whose own layout analysis is slower and takes a table by columns."""

    _spaces = 0
    """Spaces drawn, less gaps left within a string. Where it is positive, a gap between strings parts two cells."""

    def begin_page(self, page: Any, ctm: Any) -> None:
        self.pieces: list[Piece] = []
        self.rules: list[tuple[complex, complex]] = []
        self.has_picture = False
        self._page_matrix = ctm
        self._glyph = cache(_glyph)
        self._drawn: defaultdict[tuple[str, float], list[complex]] = defaultdict(list)
        self._after_space = False
        self._actual_text: str | None = None

    def begin_tag(self, tag: Any, props: Any = None) -> None:
        if isinstance(props, dict) and "ActualText" in props:  # the letters that the next glyphs stand for
            self._actual_text = _field_text(props["ActualText"])

    def end_tag(self) -> None:
        self._actual_text = None

    def render_image(self, name: str, stream: Any) -> None:
        self.has_picture = True

    def paint_path(self, graphicstate: Any, stroke: bool, fill: bool, evenodd: bool, path: Sequence[Any]) -> None:
        shapes: list[list[complex]] = [[]]
        for operator, *numbers in path:
            if operator not in "lh":
                shapes.append([])
            shapes[-1] += [_point(self.ctm, *numbers[-2:])] if numbers else shapes[-1][:1]
        for shape in filter(None, shapes):
            xs, ys = [point.real for point in shape], [point.imag for point in shape]
            if min(max(xs) - min(xs), max(ys) - min(ys)) < _RULE_WIDTH:
                self.rules.append((complex(min(xs), min(ys)), complex(max(xs), max(ys))))
            elif stroke:
                self.rules += pairwise(shape)

    def render_string(self, textstate: Any, seq: Any, ncs: Any, graphicstate: Any) -> None:
        a, b, c, d, _, _ = mult_matrix(textstate.matrix, self.ctm or MATRIX_IDENTITY)
        angle = round(math.degrees(math.atan2(b * textstate.fontsize, a * textstate.fontsize)))
        self._angle = round(angle / 90) * 90 % 360 if abs((angle + 45) % 90 - 45) < _SKEW else angle
        self._turn = cmath.rect(1, -math.radians(self._angle))
        self._rise = complex(c, d) * textstate.rise
        self._scale, self._size = math.hypot(a, b), abs(textstate.fontsize) * math.hypot(c, d) or 1
        self._starts_string = True
        super().render_string(textstate, seq, ncs, graphicstate)

    def render_char(
        self, matrix: Any, font: Any, fontsize: float, scaling: float, _: float, cid: int, *__: Any
    ) -> float:
        text, width = self._glyph(font, cid)
        advance = width * fontsize * scaling
        if self._actual_text is not None:
            text, self._actual_text = self._actual_text, ""
        if text.isspace():
            self._after_space, self._spaces = True, self._spaces + 1
            return advance
        at, width = (complex(matrix[4], matrix[5]) + self._rise) * self._turn, abs(advance) * self._scale
        if not self._is_overprint(text, at, min(0.7 * width, _OVERPRINT * self._size, _BAND / 2)):
            self._add(text, at.real, at.real + width, at.imag, self._size, self._angle)
        self._after_space = self._starts_string = False
        return advance

    def _is_overprint(self, text: str, at: complex, distance: float) -> bool:
        """Bold is often made by drawing a letter again, slightly shifted."""
        for earlier in self._drawn[text, at.real // _BAND]:
            if abs(earlier - at) < distance:
                return True
        for band in {(at.real - distance) // _BAND, (at.real + distance) // _BAND}:
            self._drawn[text, band].append(at)
        return False

    def _add(self, text: str, left: float, right: float, y: float, size: float, angle: int) -> None:
        is_backwards = text >= "\u0590" and RIGHT_TO_LEFT.match(text)
        text = text[::-1] if is_backwards else text  # a ligature's letters are listed in reading order
        last = self.pieces[-1] if self.pieces else None
        apart = False
        if last and last.angle == angle and abs(y - last.y) < 0.6 * (em := max(size, last.size)):
            if size < last.size * _SUPERSCRIPT_SIZE and y > last.y + last.size * _SUPERSCRIPT_RISE:
                text = raised(text)
            gap = (left - last.right) / em
            if left >= last.left and -1 < gap < (WIDE_GAP if self._after_space else _WORD_GAP):
                last.text += " " + text if self._after_space else text
                last.right = max(right, last.right)
                if size >= last.size:
                    last.y, last.size = y, size
                return
            if is_backwards and -_WORD_GAP < (before := (last.left - right) / em) < WIDE_GAP / 2:
                last.text, last.left = text + " " * (before > _WORD_GAP) + last.text, left
                return
            if not self._starts_string and gap < WIDE_GAP:
                self._spaces -= 1
            elif self._spaces > 0 and not self._after_space:
                # Word processors leave a quarter of a letter between Japanese and Latin text.
                apart = gap > (_CELL_GAP if (last.text[-1] < "\u3000") == (text < "\u3000") else 2 * _CELL_GAP)
        if text:
            self.pieces.append(Piece(text, left, right, y, size, len(self.pieces), angle, apart))

    def fields(self, page: Any) -> Iterator[tuple[str, str, complex, complex]]:
        """The name, value and two corners of each form field that shows a value."""
        for widget in map(dict_value, list_value(page.annots or [])):
            parent = dict_value(widget.get("Parent", {}))
            field = {**dict_value(parent.get("Parent", {})), **parent, **widget}
            kind, flags = _field_text(field.get("FT")), resolve1(field.get("Ff")) or 0
            if (resolve1(widget.get("F")) or 0) & _HIDDEN_FIELD or flags & (_PASSWORD_FIELD | _PUSH_BUTTON):
                continue
            value = _field_text(field.get("V"))
            if kind == "Btn":
                value = "☐" if _field_text(field.get("AS", field.get("V"))) in ("", "Off") else "☒"
            for option in map(resolve1, list_value(field.get("Opt", [])) if kind == "Ch" else ()):
                if isinstance(option, list) and _field_text(option[:1]) == value:  # a code, and what is shown
                    value = _field_text(option[1:])
            if kind and value and len(box := [resolve1(each) for each in list_value(widget.get("Rect", []))]) == 4:
                name = _field_text(field.get("TU") or field.get("T"))
                yield name, value, _point(self._page_matrix, *box[:2]), _point(self._page_matrix, *box[2:])


def _glyph(font: Any, cid: int) -> tuple[str, float]:
    try:
        return font.to_unichr(cid), font.char_width(cid)
    except PDFUnicodeNotDefined:
        return "\ufffd", font.char_width(cid)


def _point(matrix: Any, x: float = 0, y: float = 0) -> complex:
    return complex(*apply_matrix_pt(matrix, (x, y)))


def _field_text(reference: Any) -> str:
    value = resolve1(reference)
    if isinstance(value, list):
        return ", ".join(map(_field_text, value))
    if isinstance(value, PSLiteral):
        return str(value.name)
    return decode_text(value) if isinstance(value, bytes) else ""
