"""Read a web page as it is shown: without scripts, menus, and hidden or struck text."""

import re
import uuid
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import cssselect2
import lxml.html
import tinycss2
from markdownify import markdownify

from debate.documents.formats.body import DocumentBody, SpannedCell, integer
from debate.documents.limits import MAX_HTML_CHARACTERS, too_large
from debate.errors import Coded, InputError
from debate.inputs.files import Notice
from debate.text.scripts import lowered, raised

_NOT_CONTENT = ("script", "style", "noscript", "template", "svg", "nav")
_GROUPS = ("table", "thead", "tbody", "tfoot")
_SCREEN = re.compile(r"(?:^|,)\s*(?:only\s+)?(?:screen|all)?\s*(?:,|$)", re.IGNORECASE)
_HIDING = {"display": "none", "visibility": "hidden|collapse", "text-decoration": "line-through"}
# A table with one column, or one that has no header cells and holds a page's headings or other tables.
_LAYOUT = "@role='presentation' or not(tr/*[2] | */tr/*[2]) or (.//h1 or .//h2 or .//table) and not(tr/th | */tr/th)"


def add_html(text: str, body: DocumentBody, notice: Notice) -> None:
    if len(text) > MAX_HTML_CHARACTERS:
        raise too_large(body.name, f"{MAX_HTML_CHARACTERS:,} characters of HTML")
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    # A browser also shows what follows these tags, which lxml drops.
    text = re.sub(r"(?i)</(?:body|html)\s*>", "", text) + "<p>"
    if (page := lxml.etree.fromstring(text.encode(errors="replace"), parser)) is None:
        return
    # A browser ends a cell at the next one, where lxml may nest them because of a tag that was never closed.
    for element in list(page.iter("tr", "td", "th")):
        parents = _GROUPS if element.tag == "tr" else (*_GROUPS, "tr")
        if (parent := next(element.iterancestors(*parents), None)) is not None:
            parent.append(element)
    mark = uuid.uuid4().hex  # stands for a table, so the page must not be able to hold it
    try:
        if _remove_unseen(page):
            notice(
                Coded(
                    f"{body.name}: text that the page's style sheet hides or strikes through is left out.",
                    "document-omission",
                    name=body.name,
                )
            )
        tables = iter(list(_take_tables(page, mark)))
        with warnings.catch_warnings(action="ignore"):  # that the text looks like XML or a file name
            markdown = markdownify(
                lxml.html.tostring(page, encoding="unicode"),
                strip=["a", "img", "b", "strong", "i", "em"],
                heading_style="atx",
                escape_asterisks=False,
                escape_underscores=False,
                bs4_options="lxml",
            )
    except RecursionError:
        raise InputError(f"{body.name} is nested too deeply. Print it to PDF, or save it as plain text.") from None
    for piece in re.split(rf"({mark})|\n[ \t>]*\n", markdown):
        if piece == mark:
            body.add_table(*next(tables))
        elif piece and piece.strip("> \n"):
            body.add(re.sub(r" +\n", "\n", piece), heading=bool(re.match(r"\s*#{1,6} ", piece)))


def _remove_unseen(page: Any) -> bool:
    """Returns whether a style sheet hid any text."""
    matcher, by_sheet = cssselect2.Matcher(), False
    for sheet in page.xpath("//style[not(ancestor::noscript or ancestor::template)]"):
        if _SCREEN.search(sheet.get("media", "")):
            _add_rules(matcher, sheet.text or "")
    lxml.etree.strip_elements(page, *_NOT_CONTENT, with_tail=False)
    # Matched before anything else is removed, since selectors count siblings.
    wrappers = cssselect2.ElementWrapper.from_html_root(page).iter_subtree()
    for element, matches in [(each.etree_element, matcher.match(each)) for each in wrappers]:
        inline = _declarations(element.get("style", ""))
        cascade = [each for *_, pseudo, declarations in matches if not pseudo for each in declarations] + inline
        hiding = {name: hides for _, name, hides in sorted(cascade, key=lambda each: each[0])}
        # A page that hides its whole body shows it again with a script.
        is_styled_out = any(hiding.values()) and element.tag not in ("html", "body")
        by_sheet |= is_styled_out and not any(hides for *_, hides in inline) and bool(element.text_content().strip())
        if (is_styled_out and hiding.get("display")) or "hidden" in element.attrib or element.tag == "head":
            element.clear(keep_tail=True)
            element.tag = "span"
        elif is_styled_out or element.tag in ("s", "del", "strike"):
            element.text = None
            for inner in element.iterdescendants():  # its cells keep their places
                inner.text = inner.tail = None
    for element in list(page.iter("sup", "sub")):
        text = (raised if element.tag == "sup" else lowered)("".join(filter(str.isprintable, element.text_content())))
        element.clear(keep_tail=True)
        element.tag, element.text = "span", text
    return by_sheet


def _add_rules(matcher: Any, css: Any) -> None:
    """Rules for print or for some sizes of screen are passed over, since other readers see what they hide."""
    for rule in tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            with suppress(cssselect2.SelectorError):
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    matcher.add_selector(selector, declarations)
        elif rule.type == "at-rule" and rule.content:
            is_screen = rule.lower_at_keyword == "media" and _SCREEN.search(tinycss2.serialize(rule.prelude))
            if is_screen or rule.lower_at_keyword == "layer":
                _add_rules(matcher, rule.content)


def _declarations(css: Any) -> list[tuple[bool, str, bool]]:
    """For each property that can hide text: whether it is important, its name, and whether it does hide."""
    return [
        (each.important, name, bool(re.search(_HIDING[name], tinycss2.serialize(each.value).lower())))
        for each in tinycss2.parse_blocks_contents(css)
        if each.type == "declaration" and (name := each.lower_name.removesuffix("-line")) in _HIDING
    ]


def _take_tables(parent: Any, mark: str) -> Iterator[tuple[list[list[SpannedCell]], str]]:
    """The rows and caption of each table of data, which `mark` replaces. A table for layout becomes plain blocks."""
    for element in parent:
        if element.tag == "table" and not element.xpath(f"boolean({_LAYOUT})"):
            groups = sorted([element, *element], key=lambda group: {"thead": -1, "tfoot": 1}.get(group.tag, 0))
            rows = [row for group in groups for row in _rows(group.xpath("tr | self::thead[th or td]"))]
            yield rows, " ".join(element.xpath("string(caption)").split())
            element.clear(keep_tail=True)
            element.tag, element.text = "p", mark
        else:
            if element.tag in (*_GROUPS, "tr", "td", "th"):
                element.tag = "div"
            yield from _take_tables(element, mark)


def _rows(group: list[Any]) -> Iterator[list[SpannedCell]]:
    """A span ends with its group of rows, and 0 means all of them."""
    for index, row in enumerate(group):
        cells, remaining = [], len(group) - index
        for cell in row.iterchildren("td", "th"):
            rows = min(integer(cell.get("rowspan")) or remaining, remaining)
            cells.append(SpannedCell(_text(cell), max(integer(cell.get("colspan")), 1), rows))
        yield cells


def _text(element: Any) -> str:
    text = (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
    return f" {text} " if element.tag == "br" or element.tag in lxml.html.defs.block_tags - {"ins"} else text
